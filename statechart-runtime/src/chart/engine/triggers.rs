//! Timers, signals and conditions that fire.

use super::arming::{self, is};
use super::settle::settle;
use super::{Rest, conclude, react, requests, with_control};
use crate::chart::fold::{Case, fold, given};
use crate::chart::shape::TRIGGERS;
use crate::chart::{Flow, Host, Signal, StateId, Tables, TriggerId, TriggerKind};

/// A timer has fallen due.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn fire_timer<H: Host>(host: &mut H, trigger: TriggerId) -> Flow<Rest> {
    let request = fold::<H, TRIGGERS, _>(
        trigger.index(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |trigger| {
            let trigger = TriggerId(trigger as u16);
            let is = |kind| is::<H>(trigger, kind);
            let repeats = is(TriggerKind::Every) || is(TriggerKind::Rate);
            given(repeats || is(TriggerKind::Timeout) || is(TriggerKind::Seize));
            host.spend_timer(trigger);
            let request = react(host, trigger, None)?;
            if is(TriggerKind::Every) && request.is_some() {
                // The next period is only asked for if the state outlives the transition.
                host.apart(|host| arming::put_off(host, trigger.0..trigger.0 + 1));
            } else if const { H::SHAPE.has(TriggerKind::Every) || H::SHAPE.has(TriggerKind::Rate) }
                && repeats
            {
                arming::arm(host, trigger)?;
            }
            Ok(request.map(
                #[cfg_attr(not(debug_assertions), inline(always))]
                |edge| Case::of(host, edge),
            ))
        },
    )?;
    Ok(conclude(host, request))
}

/// A signal that the agent listens for has been fired.
pub(crate) fn receive_signal<H: Host>(host: &mut H, signal: Signal) -> Flow {
    if host.flags().is_receptive() {
        offer_signal(host, signal)?;
        return settle(host);
    }
    Ok(())
}

fn armed_of_kind<T: Tables>(state: StateId, kind: TriggerKind) -> impl Iterator<Item = TriggerId> {
    let armed = T::LAYOUT.state(state).armed;
    let triggers = (armed.0..armed.1).map(TriggerId);
    triggers.filter(move |&trigger| is::<T>(trigger, kind))
}

fn react_and_request<H: Host>(host: &mut H, trigger: TriggerId) -> Flow {
    if let Some(edge) = react(host, trigger, None)? {
        requests::accept(host, edge);
    }
    Ok(())
}

/// Runs the handlers of the innermost state that has any, in each region.
fn offer_signal<H: Host>(host: &mut H, signal: Signal) -> Flow {
    let tips = host.tips();
    let (mut next, mut matched) = (Some(tips.as_ref()[0]), None);
    while let Some(state) = next {
        if !matched.is_some_and(|matched| H::LAYOUT.contains(state, matched)) {
            for trigger in armed_of_kind::<H>(state, TriggerKind::Signal) {
                if host.listens(trigger, signal) {
                    matched = Some(state);
                    react_and_request(host, trigger)?;
                }
            }
        } else if !H::SHAPE.has_regions {
            break;
        }
        next = H::LAYOUT.next_outwards(tips.as_ref(), state);
    }
    Ok(())
}

/// A condition holds at its turn: runs the innermost one that holds in its state or below it.
pub(crate) fn fire_condition<H: Host>(host: &mut H, holding: TriggerId) -> Flow {
    let (layout, tips) = (H::LAYOUT, host.tips());
    let outer = layout.trigger(holding).state;
    let mut next = Some(tips.as_ref()[usize::from(layout.state(outer).lane)]);
    let mut innermost = holding;
    while let Some(state) = next.filter(|&state| state != outer) {
        if let Some(inner) = armed_of_kind::<H>(state, TriggerKind::Condition).next()
            && host.is_watching(inner)
            && with_control(host, |host, control| host.holds(inner, control))?
        {
            innermost = inner;
            break;
        }
        next = layout.next_outwards(tips.as_ref(), state);
    }
    host.release(innermost);
    react_and_request(host, innermost)?;
    settle(host)
}
