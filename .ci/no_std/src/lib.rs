//! Proves on the host that charts and `Machine` need no `std`: if anything linked it, its panic
//! handler would clash with the one here (E0152).

#![no_std]

use core::time::Duration;

use statechart::prelude::*;

#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

const OVERHEAT: Signal = Signal::new("overheat");

#[derive(Clone)]
pub enum Button {
    Power,
}

#[derive(Agent, Default)]
#[agent(message = Button)]
pub struct Heater {
    blinks: u32,
}

statechart! {
    pub chart Panel for Heater {
        initial Off;

        state Off { onMessage(Button::Power) => deepHistory(On); }
        parallel On {
            onMessage(Button::Power) => Off;
            onSignal(OVERHEAT) => Broken;
            onCondition(self.blinks > 100) => Off;

            state Element {
                initial Heating;
                state Heating { #[resume] onTimeout(Duration::from_secs(30)) => Resting; }
                state Resting { onRate(0.1) => Heating; }
            }
            state Lamp { every(cx.uniform(0.4, 0.6)) { self.blinks += 1; } }
        }
        final Broken;
    }
}

pub fn run_for_a_minute() -> Result<Option<Panel>, Error> {
    let mut panel = Machine::<Panel>::new(Heater::default());
    panel.start()?;
    panel.send(Button::Power)?;
    panel.advance(Duration::from_secs(60))?;
    panel.fire(OVERHEAT)?;
    Ok(panel.state())
}
