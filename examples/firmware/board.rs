//! The main loop on a microcontroller. It is for no chip in particular: the three statics, the pin
//! and the entry point stand for what your chip's HAL and `cortex-m-rt` provide.

use core::convert::Infallible;
use core::hint::black_box;
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use core::time::Duration;

use embedded_hal::digital::{ErrorType, OutputPin};
use statechart::Error;

use crate::chart::{Blink, Button, Lamp};

static MILLISECONDS: AtomicU32 = AtomicU32::new(0);
static BUTTON_IS_DOWN: AtomicBool = AtomicBool::new(false);
static LAMP_IS_LIT: AtomicBool = AtomicBool::new(false);

struct Pin;

impl ErrorType for Pin {
    type Error = Infallible;
}

impl OutputPin for Pin {
    fn set_low(&mut self) -> Result<(), Infallible> {
        LAMP_IS_LIT.store(false, SeqCst);
        Ok(())
    }

    fn set_high(&mut self) -> Result<(), Infallible> {
        LAMP_IS_LIT.store(true, SeqCst);
        Ok(())
    }
}

fn run() -> Result<Infallible, Error> {
    let mut blink = Blink::machine(Lamp(Pin));
    blink.start()?;
    let (mut earlier, mut was_down) = (MILLISECONDS.load(SeqCst), false);
    loop {
        let (now, is_down) = (MILLISECONDS.load(SeqCst), BUTTON_IS_DOWN.load(SeqCst));
        blink.advance(Duration::from_millis(now.wrapping_sub(earlier).into()))?;
        if is_down && !was_down {
            blink.send(Button)?;
        }
        (earlier, was_down) = (now, is_down);
    }
}

#[unsafe(no_mangle)]
extern "C" fn _start() -> ! {
    // Otherwise the compiler sees that nothing else uses them.
    black_box((&MILLISECONDS, &BUTTON_IS_DOWN, &LAMP_IS_LIT));
    _ = run();
    panic!()
}

#[panic_handler]
fn halt(_: &core::panic::PanicInfo) -> ! {
    loop {}
}
