//! Arming and disarming a state's triggers.

use core::ops::Range;

use super::with_control;
use crate::chart::fold::unroll;
use crate::chart::shape::ARMED;
use crate::chart::{Flags, Flow, Host, StateId, Tables, TriggerId, TriggerKind};

/// Arms a state that has just been entered, or puts that off while a request is pending.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn arm_state<H: Host>(host: &mut H, state: StateId) -> Flow {
    let armed = H::LAYOUT.state(state).armed;
    if armed.len() > 0 && host.flags().any(Flags::PENDING) {
        core::hint::cold_path();
        host.apart(|host| put_off(host, armed.0..armed.1));
        return Ok(());
    }
    unroll::<H, ARMED>(
        armed.0.into(),
        armed.1.into(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |trigger| arm(host, TriggerId(trigger as u16)).map(|()| true),
    )
}

/// Leaves triggers to be armed when the agent next settles.
#[inline(never)]
pub(super) fn put_off<H: Host>(host: &mut H, triggers: Range<u16>) {
    host.backlog().0.unarmed.extend(triggers.map(TriggerId));
    host.raise(Flags::UNARMED);
}

/// Arms what was put off, in declaration order.
pub(super) fn catch_up<H: Host>(host: &mut H) -> Flow {
    let unarmed = &mut host.backlog().0.unarmed;
    unarmed.sort_unstable_by(|one, other| other.cmp(one));
    while let Some(trigger) = host.backlog().0.unarmed.pop() {
        arm(host, trigger)?;
    }
    host.lower(Flags::UNARMED);
    Ok(())
}

/// Whether a trigger is of this kind, which is known to be false in a chart that has none.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn is<T: Tables>(trigger: TriggerId, kind: TriggerKind) -> bool {
    T::SHAPE.has(kind) && T::LAYOUT.trigger(trigger).kind == kind
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn arm<H: Host>(host: &mut H, trigger: TriggerId) -> Flow {
    let is = |kind| is::<H>(trigger, kind);
    if is(TriggerKind::Timeout) || is(TriggerKind::Every) {
        if resumes::<H>(trigger) && host.resume_timer(trigger) {
            return Ok(());
        }
        let delay = with_control(
            host,
            #[cfg_attr(not(debug_assertions), inline(always))]
            |host, control| host.delay(trigger, control),
        )?;
        host.start_timer(trigger, delay)?;
    } else if const { H::SHAPE.has(TriggerKind::Signal) } && is(TriggerKind::Signal) {
        let signal = with_control(host, |host, control| host.signal(trigger, control))?;
        host.listen(trigger, signal);
    } else if const { H::SHAPE.has(TriggerKind::Seize) } && is(TriggerKind::Seize) {
        with_control(host, |host, control| host.claim(trigger, control))?;
    } else if const { H::SHAPE.has_watches() } {
        host.watch(trigger);
    }
    Ok(())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn disarm_state<H: Host>(host: &mut H, state: StateId) {
    let armed = H::LAYOUT.state(state).armed;
    if armed.len() > 0 && host.flags().any(Flags::UNARMED) {
        core::hint::cold_path();
        host.apart(|host| cancel_put_off(host, state));
    }
    let _ = unroll::<H, ARMED>(
        armed.0.into(),
        armed.1.into(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |trigger| {
            let trigger = TriggerId(trigger as u16);
            let is = |kind| is::<H>(trigger, kind);
            let has_both = is(TriggerKind::Rate) || is(TriggerKind::Seize);
            let is_timer = is(TriggerKind::Timeout) || is(TriggerKind::Every);
            if const { H::LAYOUT.needs.timers > 0 } && (is_timer || has_both) {
                host.stop_timer(trigger);
            }
            if const { H::LAYOUT.needs.handles > 0 } && !is_timer {
                host.release(trigger);
            }
            Ok(true)
        },
    );
}

#[inline(never)]
fn cancel_put_off<H: Host>(host: &mut H, state: StateId) {
    let unarmed = &mut host.backlog().0.unarmed;
    unarmed.retain(|&trigger| H::LAYOUT.trigger(trigger).state != state);
    if unarmed.is_empty() {
        host.lower(Flags::UNARMED);
    }
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn resumes<T: Tables>(trigger: TriggerId) -> bool {
    T::SHAPE.has_history
        && is::<T>(trigger, TriggerKind::Timeout)
        && T::LAYOUT.trigger(trigger).note.is_some()
}

/// Makes a state's `#[resume]` timeout start afresh.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn forget_time_left<H: Host>(host: &mut H, state: StateId) {
    let armed = H::LAYOUT.state(state).armed;
    for trigger in (armed.0..armed.1).map(TriggerId) {
        if resumes::<H>(trigger) {
            host.clear_note(trigger);
        }
    }
}
