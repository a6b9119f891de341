//! What a timeout, a period or a delay may be written as.

use core::time::Duration;

/// A length of time, before a clock has put it into its own unit.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub enum Delay {
    /// In a model's unit of time, or in a machine's seconds. Infinity is never.
    Units(f64),
    /// A whole number of those units, which a machine counts without floating point.
    Whole(u64),
    /// In real time.
    Exact(Duration),
    /// For ever.
    Never,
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
    ([$($number:ty),*], |$value:ident| $delay:expr) => {$(
        #[diagnostic::do_not_recommend]
        impl IntoDelay for $number {
            #[inline]
            fn into_delay(self) -> Delay {
                let $value = self;
                $delay
            }
        }
    )*};
}

numbers_are_delays!([f64, f32], |units| Delay::Units(units as f64));
numbers_are_delays!([u8, u16, u32, u64], |units| Delay::Whole(units as u64));
numbers_are_delays!([u128, usize, i8, i16, i32, i64, i128, isize], |units| {
    u64::try_from(units).map_or(Delay::Units(units as f64), Delay::Whole)
});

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
        self.map_or(Delay::Never, T::into_delay)
    }
}
