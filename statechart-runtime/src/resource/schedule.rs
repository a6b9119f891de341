//! Values that change in steps over time.

use alloc::format;
use alloc::string::String;
use alloc::sync::Arc;

use super::grants::Resources;
use crate::agent::{Cx, ErrorKind, Scope, View};
use crate::conditions::Source;
use crate::model::{Event, ModelState, Notice, ProcessEvent, time};

/// A value that changes in steps over time: a rate, or as a `Schedule<u32>`, a capacity.
///
/// Clones share their steps. A bad schedule is an error of the model that first uses it.
///
/// ```
/// # use statechart_runtime::Schedule;
/// let nurses = Schedule::new([(7.0, 5), (19.0, 2)]).repeat_every(24.0);
/// assert_eq!([3.0, 7.0, 30.0, 31.0].map(|time| nurses.at(time)), [2, 5, 2, 5].map(Some));
/// ```
#[derive(Clone, Debug, PartialEq)]
pub struct Schedule<T = f64> {
    steps: Arc<[(f64, T)]>,
    period: Option<f64>,
    /// The first step whose time is out of order, or is no time.
    misplaced: Option<usize>,
}

/// One step of a schedule, counted through all its repeats. Before the first it is negative.
#[derive(Clone, Copy)]
pub(super) struct Step(i64);

impl Step {
    pub fn next(self) -> Self {
        Self(self.0.saturating_add(1))
    }
}

impl<T: Copy> Schedule<T> {
    /// Each step is the time at which a value begins, in rising order from 0. The last lasts for ever.
    pub fn new(steps: impl IntoIterator<Item = (f64, T)>) -> Self {
        let steps: Arc<[_]> = steps.into_iter().collect();
        let misplaced = (0..steps.len()).find(|&index| {
            let time = steps[index].0;
            !(0.0..f64::INFINITY).contains(&time) || index > 0 && time <= steps[index - 1].0
        });
        Self { steps, period: None, misplaced }
    }

    /// Begins again after each period. The first step may then be later than 0, and until it the
    /// last one holds, as a night shift does.
    #[must_use]
    pub fn repeat_every(self, period: f64) -> Self {
        Self { period: Some(period), ..self }
    }

    /// Steps of one length, over and over: `Schedule::cycle(1.0, hourly_rates)`.
    pub fn cycle(length: f64, values: impl IntoIterator<Item = T>) -> Self {
        let start = |index: usize| time::snap(index as f64 * length, 0.0);
        let once = Self::new((0..).map(start).zip(values));
        let period = start(once.steps.len());
        once.repeat_every(period)
    }

    /// The value at a time. `None` if the time is negative or not finite, or the schedule is bad.
    pub fn at(&self, time: f64) -> Option<T> {
        let is_known = self.check().is_ok() && (0.0..f64::INFINITY).contains(&time);
        is_known.then(|| self.value(self.step_at(time)))
    }

    pub(crate) fn check(&self) -> Result<(), ErrorKind> {
        let bad = |text: String| Err(ErrorKind::BadArgument(format!("a schedule {text}")));
        let (Some(&(first, _)), Some(&(last, _))) = (self.steps.first(), self.steps.last()) else {
            return bad("has no steps".into());
        };
        match (self.misplaced, self.period) {
            (Some(index), _) => bad(format!(
                "has {} as the time of step {}, but its times must be finite, sorted, distinct \
                 and not negative",
                self.steps[index].0,
                index + 1
            )),
            (_, Some(period)) if !(period > last && period.is_finite()) => bad(format!(
                "repeats every {period}, but that must be finite and later than its last step, \
                 at {last}"
            )),
            (_, None) if first > 0.0 => {
                bad(format!("begins at {first}; unless it repeats, its first step must be at 0"))
            }
            _ => Ok(()),
        }
    }

    pub(super) fn values(&self) -> impl Iterator<Item = T> {
        self.steps.iter().map(|step| step.1)
    }

    pub(super) fn value(&self, Step(step): Step) -> T {
        self.steps[step.rem_euclid(self.steps.len() as i64) as usize].1
    }

    /// When a step begins. It is worked out afresh for each repeat, so that no rounding adds up.
    pub(super) fn start(&self, Step(step): Step) -> f64 {
        let len = self.steps.len() as i64;
        let offset = self.steps[step.rem_euclid(len) as usize].0;
        match (step.div_euclid(len), self.period) {
            (0, _) => offset,
            (..0, _) => 0.0,
            (_, None) => f64::INFINITY,
            (repeat, Some(period)) => time::snap(repeat as f64 * period + offset, 0.0),
        }
    }

    pub(super) fn step_at(&self, time: f64) -> Step {
        let len = self.steps.len() as i64;
        let repeat = self.period.map_or(0, |period| (time / period) as i64);
        // The division may be out by one repeat, so those on either side are searched too.
        let mut begun = repeat.saturating_sub(1).saturating_mul(len).saturating_sub(1);
        let mut later = begun.saturating_add(3 * len + 1);
        while later - begun > 1 {
            let middle = begun + (later - begun) / 2;
            *if self.start(Step(middle)) <= time { &mut begun } else { &mut later } = middle;
        }
        Step(begun)
    }
}

impl Schedule {
    /// Checks it as a schedule of rates. If it repeats, gives its period and its integral over one.
    pub(crate) fn check_rates(&self) -> Result<Option<(f64, f64)>, ErrorKind> {
        self.check()?;
        let is_bad = |step: &&(f64, f64)| !(0.0..f64::INFINITY).contains(&step.1);
        if let Some((time, rate)) = self.steps.iter().find(is_bad) {
            return Err(ErrorKind::BadArgument(format!(
                "a schedule has the rate {rate} at {time}, but a rate must be finite and not negative"
            )));
        }
        let steps = (0..self.steps.len() as i64).map(Step);
        let areas = steps.map(|one| self.value(one) * (self.start(one.next()) - self.start(one)));
        Ok(self.period.map(|period| (period, areas.sum())))
    }

    /// The time at which the integral from `time` on reaches `area`, which may be never.
    /// `repeat` is from [`check_rates`](Self::check_rates).
    pub(crate) fn reach(&self, mut time: f64, mut area: f64, repeat: Option<(f64, f64)>) -> f64 {
        if let Some((period, of_period)) = repeat {
            time += (area / of_period).floor() * period;
            area %= of_period;
        }
        if !time.is_finite() {
            return f64::INFINITY;
        }
        let mut step = self.step_at(time);
        // What is left lies within one repeat, unless rounding has swallowed the steps.
        for _ in 0..2 * self.steps.len() + 1 {
            let (rate, end) = (self.value(step), self.start(step.next()));
            let reached = time + area / rate;
            if reached < end || end == f64::INFINITY {
                return if rate > 0.0 { reached } else { end };
            }
            (area, time, step) = ((area - rate * (end - time)).max(0.0), end, step.next());
        }
        time
    }
}

impl<S: Scope> Cx<'_, S> {
    /// The value that a schedule has now.
    pub fn scheduled<T: Copy + Default>(&self, schedule: &Schedule<T>) -> T {
        let _ = schedule.check().map_err(|bad| self.backend.fail(bad));
        schedule.at(self.now()).unwrap_or_default()
    }
}

impl<S: Scope> View<'_, S> {
    /// The value that a schedule has now. The rate or condition is evaluated again at its next step:
    /// `onRate(cx.scheduled(&cx.world().demand))`.
    pub fn scheduled<T: Copy + Default>(&self, schedule: &Schedule<T>) -> T {
        let model = self.backend.model_for("a schedule in a condition or rate");
        let checked = schedule.check().map_err(|bad| self.backend.fail(bad));
        let (Some(model), Ok(())) = (model, checked) else { return T::default() };
        let (state, step) = (model.state, schedule.step_at(model.now()));
        let end = schedule.start(step.next());
        if end < f64::INFINITY {
            state.reads.note(Source::Time(end.to_bits()));
            if Resources::of(state).awaited_steps.borrow_mut().insert(end.to_bits()) {
                state.agenda.schedule(end, Event::Process(ProcessEvent::Notice(Notice::Step)));
            }
        }
        schedule.value(step)
    }
}

/// The time has come at which a schedule that has been read takes a step. If its readers have all
/// gone, the clock stays where it is.
pub(crate) fn take_step(state: &ModelState, time: f64) {
    let source = Source::Time(time.to_bits());
    Resources::of(state).awaited_steps.borrow_mut().remove(&time.to_bits());
    if state.conditions.borrow_mut().is_read(source) {
        state.agenda.advance_to(time);
        state.note_change(source);
    }
}
