//! Timers, signals and conditions that fire.

use statechart_macros::inlined;

use super::arming;
use super::code::{condition_holds, react};
use super::host::{Host, Sequence, StepResult, Tenure};
use super::specialize::{Case, TRIGGERS, assert_shape, const_dispatch, is_kind};
use super::transition::{NextAction, conclude, request};
use crate::agent::ErrorKind;
use crate::agent::code::Leaves;
use crate::chart::TriggerKind::{
    self, Await, Condition, Every, Preempted, Rate, Seize, Signal, Timeout,
};
use crate::chart::{SignalKey, StateId, TriggerId};

/// Refuses a negative or NaN delay, and for an `every` also zero. A delay that is negative by no
/// more than `rounding` gives is taken as zero, since a time minus the clock can come out so.
#[inlined]
pub(crate) fn check_delay(
    delay: f64,
    kind: TriggerKind,
    rounding: impl FnOnce() -> f64,
) -> Result<f64, ErrorKind> {
    match kind {
        Every if delay > 0.0 => Ok(delay),
        Every => Err(ErrorKind::BadPeriod(delay)),
        _ if delay >= 0.0 => Ok(delay),
        _ => {
            core::hint::cold_path();
            if delay >= -rounding() { Ok(0.0) } else { Err(ErrorKind::BadDelay(delay)) }
        }
    }
}

/// A timer has fallen due.
#[inlined]
pub(crate) fn fire_timer<H: Host>(host: &mut H, trigger: TriggerId) -> StepResult<NextAction> {
    const_dispatch::<H, TRIGGERS, _>(trigger.index(), |trigger| {
        let trigger = TriggerId(trigger as u16);
        let is = |kind| is_kind::<H>(trigger, kind);
        assert_shape(is(Timeout) || is(Every) || is(Rate) || is(Seize) || is(Await));
        host.stop_timer(trigger);
        #[cfg(feature = "alloc")]
        if const { H::SHAPE.has(Await) } && is(Await) {
            let last = host.out_of_line(|host| super::awaiting::fire(host, trigger))?;
            return Ok(conclude(host, Case::of(host, last)));
        }
        if const { H::SHAPE.has(Preempted) }
            && is(Seize)
            && host.tenure(trigger) == Tenure::Preempted
            && let Some(handler) = H::LAYOUT.on_preempted(trigger)
        {
            let last = host.out_of_line(|host| react(host, handler, None))?;
            return Ok(conclude(host, Case::of(host, last)));
        }
        let last = react(host, trigger, None)?;
        if is(Every) && last.is_some() {
            // The next period is only asked for if the state outlives the transition.
            arming::put_off(host, trigger);
        } else if const { H::SHAPE.has(Every) || H::SHAPE.has(Rate) }
            && (is(Every) || is(Rate))
            && !host.stays_armed(trigger)
        {
            arming::arm(host, trigger)?;
        }
        Ok(conclude(host, Case::of(host, last)))
    })
}

fn armed_of_kind<H: Host>(state: StateId, kind: TriggerKind) -> impl Iterator<Item = TriggerId> {
    H::LAYOUT.state(state).armed.triggers().filter(move |&trigger| is_kind::<H>(trigger, kind))
}

/// A signal has been fired: runs the handlers of the innermost state that has any, in each region.
pub(crate) fn receive_signal<H: Host>(host: &mut H, signal: SignalKey) -> StepResult<NextAction> {
    let leaves = host.leaves();
    let mut next = host.flags().is_receptive().then_some(leaves.lanes()[0]);
    let mut matched = None;
    while let Some(state) = next {
        if !matched.is_some_and(|matched| H::LAYOUT.contains(state, matched)) {
            for trigger in armed_of_kind::<H>(state, Signal) {
                if host.listens(trigger, signal) {
                    matched = Some(state);
                    if let Some(edge) = react(host, trigger, None)? {
                        request(host, edge);
                    }
                }
            }
        } else if const { !H::SHAPE.has_regions } {
            break;
        }
        next = H::LAYOUT.next_outwards(leaves.lanes(), state);
    }
    Ok(NextAction::Settle)
}

/// A condition holds at its turn: runs the innermost one that holds in its state or below it.
pub(crate) fn fire_condition<H: Host>(host: &mut H, holding: TriggerId) -> StepResult<NextAction> {
    let (layout, leaves) = (H::LAYOUT, host.leaves());
    let outer = layout.trigger(holding).state;
    let mut next = Some(leaves.lanes()[usize::from(layout.state(outer).lane)]);
    let mut innermost = holding;
    while let Some(state) = next.filter(|&state| state != outer) {
        if let Some(inner) = armed_of_kind::<H>(state, Condition).next()
            && host.is_subscribed(inner)
            && condition_holds(host, inner)?
        {
            innermost = inner;
            break;
        }
        next = layout.next_outwards(leaves.lanes(), state);
    }
    host.unsubscribe(innermost);
    let last = react(host, innermost, None)?;
    Ok(conclude(host, Case::of(host, last)))
}

/// How far the testing of conditions has got. A sweep visits those that were armed when it began,
/// in the order armed, and sweeps repeat until one runs nothing.
#[derive(Clone, Copy)]
pub(crate) struct Sweep {
    /// The conditions that are still to be visited were armed between these two.
    visited: Sequence,
    end: Sequence,
    has_run_any: bool,
}

impl Sweep {
    /// `now` is greater than the sequence number of every armed condition.
    pub fn begin(now: Sequence) -> Self {
        Self { visited: Sequence(0), end: now, has_run_any: false }
    }

    #[cfg(feature = "model")]
    #[inline]
    pub fn visited(self) -> Sequence {
        self.visited
    }

    #[inline]
    pub fn will_visit(self, armed: Sequence) -> bool {
        self.visited < armed && armed < self.end
    }

    #[inline]
    pub fn visit(&mut self, armed: Sequence, holds: bool) {
        self.visited = armed;
        self.has_run_any |= holds;
    }

    /// Whether another sweep follows this one, which has nothing left to visit.
    #[inline]
    pub fn repeats(self) -> bool {
        self.has_run_any
    }
}
