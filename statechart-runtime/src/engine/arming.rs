//! Arming and disarming a state's triggers.

use statechart_macros::inlined;

use super::code::{evaluate, expression};
use super::host::{Flags, Host, StepResult};
use super::specialize::{ARMED, is_kind, unroll};
use crate::agent::code::Expression;
use crate::chart::TriggerKind::{Await, Every, Preempted, Rate, Seize, Signal, Timeout};
use crate::chart::{Delay, StateId, TriggerId};

/// The time left of a timeout that has fired, and so is not to fire again after a pre-emption.
const SPENT: u64 = u64::MAX;

/// Arms a state that has just been entered, or puts that off while a request is pending.
#[inlined]
pub(super) fn arm_state<H: Host>(host: &mut H, state: StateId) -> StepResult {
    let armed = H::LAYOUT.state(state).armed;
    let is_pending = host.flags().any(Flags::PENDING);
    unroll::<H, ARMED>(armed.0.into(), armed.1.into(), |trigger| {
        let trigger = TriggerId(trigger as u16);
        if const { H::SHAPE.may_redirect } && is_pending {
            put_off(host, trigger)
        } else {
            arm(host, trigger)?
        }
        Ok(true)
    })
}

#[inlined]
pub(crate) fn arm<H: Host>(host: &mut H, trigger: TriggerId) -> StepResult {
    match *expression::<H>(trigger) {
        Expression::Delay(delay) if const { H::LAYOUT.needs.timers > 0 } => {
            if let Some(left) = take_time_left(host, trigger) {
                if const { !H::SHAPE.has(Preempted) } || left != SPENT {
                    host.resume_timer(trigger, left);
                }
            } else {
                let delay = evaluate(host, trigger, delay)?;
                if const { H::SHAPE.shares_timer_code } {
                    start_timer_out_of_line(host, trigger, delay)?;
                } else {
                    start_timer(host, trigger, delay)?;
                }
            }
        }
        Expression::Signal(signal) if const { H::SHAPE.has(Signal) } => {
            let signal = evaluate(host, trigger, signal)?;
            host.listen(trigger, signal);
        }
        Expression::Claim(claim) if const { H::SHAPE.has(Seize) } => {
            let claim = evaluate(host, trigger, claim)?;
            host.hold(trigger, claim);
        }
        #[cfg(feature = "alloc")]
        Expression::Await(_) if const { H::SHAPE.has(Await) } => {
            host.out_of_line(|host| super::awaiting::arm(host, trigger))?;
        }
        _ if const { H::SHAPE.has_watches() } => host.watch(trigger),
        _ => {}
    }
    Ok(())
}

#[inlined]
fn start_timer<H: Host>(host: &mut H, trigger: TriggerId, delay: Delay) -> StepResult {
    host.start_timer(trigger, delay).map_err(|bad| host.fail(H::LAYOUT.trigger(trigger).state, bad))
}

#[inline(never)]
fn start_timer_out_of_line<H: Host>(host: &mut H, trigger: TriggerId, delay: Delay) -> StepResult {
    start_timer(host, trigger, delay)
}

#[inlined]
pub(super) fn disarm_state<H: Host>(host: &mut H, state: StateId) {
    let armed = H::LAYOUT.state(state).armed;
    let _ = unroll::<H, ARMED>(armed.0.into(), armed.1.into(), |trigger| {
        disarm(host, TriggerId(trigger as u16));
        Ok(true)
    });
}

#[inlined]
fn disarm<H: Host>(host: &mut H, trigger: TriggerId) {
    let is = |kind| is_kind::<H>(trigger, kind);
    let mut was_armed = true;
    if const { H::SHAPE.may_put_off_arming() } {
        was_armed = unarmed_slot(host, trigger).take().is_none();
    }
    if has_timer::<H>(trigger) {
        match (H::LAYOUT.trigger(trigger).memo, host.stop_timer(trigger)) {
            (Some(memo), _) if is(Every) => host.set_memo(memo, 0),
            // A timeout that was never armed keeps the time that an earlier exit left it.
            (Some(memo), Some(left)) if is(Timeout) => host.set_memo(memo, left),
            (Some(memo), None) if const { H::SHAPE.has(Preempted) } && is(Timeout) && was_armed => {
                host.set_memo(memo, SPENT)
            }
            _ => {}
        }
    }
    if const { H::LAYOUT.needs.subscriptions > 0 } && !is(Timeout) && !is(Every) {
        host.unsubscribe(trigger);
    }
}

#[inlined]
fn has_timer<H: Host>(trigger: TriggerId) -> bool {
    let is = |kind| is_kind::<H>(trigger, kind);
    is(Timeout) || is(Every) || is(Rate) || is(Seize) || is(Await)
}

#[inlined]
fn unarmed_slot<H: Host>(host: &mut H, trigger: TriggerId) -> &mut Option<TriggerId> {
    let (row, scratch) = (H::LAYOUT.trigger(trigger), host.scratch());
    if has_timer::<H>(trigger) {
        &mut scratch.unarmed_timers[usize::from(row.timer)]
    } else {
        &mut scratch.unarmed_subscriptions[usize::from(row.subscription)]
    }
}

/// Leaves a trigger to be armed when the agent settles, if its state is still active then.
#[inlined]
pub(super) fn put_off<H: Host>(host: &mut H, trigger: TriggerId) {
    *unarmed_slot(host, trigger) = Some(trigger);
    host.raise(Flags::UNARMED);
}

/// Arms what was put off, in declaration order.
pub(super) fn arm_the_rest<H: Host>(host: &mut H) -> StepResult {
    host.lower(Flags::UNARMED);
    loop {
        let scratch = host.scratch();
        let slots =
            scratch.unarmed_timers.iter_mut().chain(scratch.unarmed_subscriptions.iter_mut());
        let Some(trigger) = slots.filter(|slot| slot.is_some()).min().and_then(Option::take) else {
            return Ok(());
        };
        arm(host, trigger)?;
    }
}

/// Takes the time that a `#[resume]` timeout had left when its state was last exited.
#[inlined]
fn take_time_left<H: Host>(host: &mut H, trigger: TriggerId) -> Option<u64> {
    if const { !H::SHAPE.has_history } || !is_kind::<H>(trigger, Timeout) {
        return None;
    }
    let memo = H::LAYOUT.trigger(trigger).memo?;
    let left = host.memo(memo);
    host.set_memo(memo, 0);
    (left != 0).then_some(left)
}

/// History restores a state, but not after a pre-emption, so only `#[resume]` timeouts keep their time.
pub(super) fn forget_unless_marked<H: Host>(host: &mut H, state: StateId) {
    for trigger in H::LAYOUT.state(state).armed.triggers() {
        let row = H::LAYOUT.trigger(trigger);
        if !row.resumes || row.memo.is_some_and(|memo| host.memo(memo) == SPENT) {
            take_time_left(host, trigger);
        }
    }
}

/// Makes a state's timeouts start afresh.
#[inlined]
pub(super) fn forget_time_left<H: Host>(host: &mut H, state: StateId) {
    for trigger in H::LAYOUT.state(state).armed.triggers() {
        take_time_left(host, trigger);
    }
}
