//! A lamp that blinks until a button pauses it, on any output pin of `embedded-hal`.

use core::time::Duration;

use embedded_hal::digital::OutputPin;
use statechart::prelude::*;

const HALF_PERIOD: Duration = Duration::from_millis(500);

pub struct Button;

#[derive(Agent)]
#[agent(message = Button)]
pub struct Lamp<P>(pub P);

statechart! {
    pub chart Blink<P: OutputPin> for Lamp<P> {
        initial Blinking;
        state Blinking {
            initial On;
            onMessage(Button) => Paused;
            state On {
                onEntry { if self.0.set_high().is_err() { cx.fail("the lamp cannot be lit"); } }
                onExit { if self.0.set_low().is_err() { cx.fail("the lamp cannot be put out"); } }
                onTimeout(HALF_PERIOD) => Off;
            }
            state Off { onTimeout(HALF_PERIOD) => On; }
        }
        state Paused { onMessage(Button) => Blinking; }
    }
}
