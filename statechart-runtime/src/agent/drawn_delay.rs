//! Draws and readings of the clock that can decide nothing but a delay, which a check allows.

use rand::distr::Distribution;
use statechart_macros::inlined;

use super::backend::return_in_check;
use super::{Cx, Dice, Scope};
use crate::chart::{Delay, IntoDelay};

#[inlined]
impl<'a, S: Scope> Cx<'a, S> {
    /// A delay that is drawn or read from the clock, in a form that an exhaustive check accepts
    /// anywhere: `cx.draw_delay(|cx| 1.0 + cx.exponential(2.0))`. The draws are those that `cx`
    /// itself would give.
    ///
    /// The closure is `Fn` and `Sync`, so that it can neither change the agent nor use the outer `cx`:
    ///
    /// ```compile_fail,E0277
    /// fn wait(outer: &statechart_runtime::Cx<impl statechart_runtime::Scope>) {
    ///     outer.draw_delay(|_| outer.now());
    /// }
    /// ```
    pub fn draw_delay<D: IntoDelay>(
        &self,
        draw: impl Fn(&DelayCx<'_, 'a, S>) -> D + Sync,
    ) -> DrawnDelay {
        let delay = draw(&DelayCx(self)).into_delay();
        return_in_check!(self.backend, check => DrawnDelay(check.stand_in_for(delay)));
        DrawnDelay(delay)
    }

    /// The macro puts this before a draw that it has seen to go only into a delay.
    #[doc(hidden)]
    pub fn __for_delay(&self) -> DelayCx<'_, 'a, S> {
        DelayCx(self)
    }
}

/// What [`Cx::draw_delay`] gives, for a timer or a `send_after`.
#[derive(Clone, Copy)]
pub struct DrawnDelay(Delay);

#[diagnostic::do_not_recommend]
impl IntoDelay for DrawnDelay {
    #[inline]
    fn into_delay(self) -> Delay {
        self.0
    }
}

/// What `cx` is in the closure of [`Cx::draw_delay`].
pub struct DelayCx<'c, 'a, S: Scope>(&'c Cx<'a, S>);

#[inlined]
impl<'c, 'a, S: Scope> DelayCx<'c, 'a, S> {
    /// As [`Cx::world`].
    pub fn world(&self) -> &'c S::World {
        self.0.world()
    }

    /// As [`Cx::now`].
    pub fn now(&self) -> f64 {
        return_in_check!(self.0.backend, check => check.made_up(0.0));
        self.0.now()
    }

    /// As [`Cx::time_after`].
    pub fn time_after(&self, delay: impl IntoDelay) -> f64 {
        return_in_check!(self.0.backend, check => check.made_up_time(delay.into_delay()));
        self.0.time_after(delay)
    }

    /// As [`Cx::exponential`].
    pub fn exponential(&self, mean: f64) -> f64 {
        self.rng().exponential(mean, |bad| self.0.backend.fail(bad))
    }

    /// As [`Cx::uniform`].
    pub fn uniform(&self, low: f64, high: f64) -> f64 {
        self.rng().uniform(low, high, |bad| self.0.backend.fail(bad))
    }

    /// As [`Cx::sample`].
    pub fn sample<T>(&self, distribution: &impl Distribution<T>) -> T {
        distribution.sample(&mut self.rng())
    }

    /// As [`Cx::rng`].
    pub fn rng(&self) -> Dice<'a> {
        return_in_check!(self.0.backend, check => check.made_up(Dice(self.0.stream)));
        self.0.rng()
    }
}
