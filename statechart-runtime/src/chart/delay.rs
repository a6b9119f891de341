//! What a timeout, a period or a delay may be written as.

use core::time::Duration;

/// A length of time, before a clock has put it into its own unit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Delay {
    /// In a model's unit of time, or in a machine's seconds. Infinity is never.
    Units(f64),
    /// In real time.
    Exact(Duration),
}

/// A number, a [`Duration`], or an [`Option`] of one, where `None` is never.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a delay",
    label = "expected a length of time",
    note = "a delay is an `f64`, an integer, a `Duration`, or an `Option` of one, where `None` is never"
)]
pub trait IntoDelay {
    /// The delay that this value stands for.
    fn into_delay(self) -> Delay;
}

macro_rules! numbers_are_delays {
    ($($number:ty)*) => {$(
        #[diagnostic::do_not_recommend]
        impl IntoDelay for $number {
            #[inline]
            fn into_delay(self) -> Delay {
                Delay::Units(self as f64)
            }
        }
    )*};
}

numbers_are_delays!(f64 f32 u8 u16 u32 u64 u128 usize i8 i16 i32 i64 i128 isize);

#[diagnostic::do_not_recommend]
impl IntoDelay for Duration {
    #[inline]
    fn into_delay(self) -> Delay {
        Delay::Exact(self)
    }
}

#[diagnostic::do_not_recommend]
impl<T: IntoDelay> IntoDelay for Option<T> {
    #[inline]
    fn into_delay(self) -> Delay {
        self.map_or(Delay::Units(f64::INFINITY), T::into_delay)
    }
}
