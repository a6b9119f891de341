//! The chart on a pin that is only a variable, with no waiting.

use std::convert::Infallible;
use std::time::Duration;

use embedded_hal::digital::{ErrorType, OutputPin};
use statechart::Error;

use crate::chart::{Blink, Button, Lamp};

struct Pin {
    is_high: bool,
}

impl ErrorType for Pin {
    type Error = Infallible;
}

impl OutputPin for Pin {
    fn set_low(&mut self) -> Result<(), Infallible> {
        self.is_high = false;
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        self.is_high = true;
        Ok(())
    }
}

/// The level in each tenth of a second. The button is pressed after 1.2 and after 2.5 seconds.
pub fn levels() -> Result<String, Error> {
    let mut blink = Blink::machine(Lamp(Pin { is_high: false }));
    blink.start()?;
    let mut levels = String::new();
    for tenth in 0..40 {
        if tenth == 12 || tenth == 25 {
            blink.send(Button)?;
        }
        levels.push(if blink.agent().0.is_high { '#' } else { '_' });
        blink.advance(Duration::from_millis(100))?;
    }
    Ok(levels)
}

#[test]
fn a_pause_puts_the_lamp_out_and_blinking_begins_afresh_after_it() {
    assert_eq!(levels().unwrap(), "#####_____##_____________#####_____#####");
}
