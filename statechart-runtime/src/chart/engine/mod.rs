//! The rules of how a chart runs, written once for every host.
//!
//! Each public function here is one step of one agent, and ends by settling it, or gives
//! the [`Rest`] of it to [`finish`].

mod arming;
mod messages;
mod requests;
mod route;
mod settle;
mod transition;
mod triggers;

use super::fold::Case;
use super::{Control, EdgeId, Flags, Flow, Host, Occurrence, StateId, TriggerId};

pub(crate) use messages::deliver;
pub(crate) use settle::settle;
pub(crate) use triggers::{fire_condition, fire_timer, receive_signal};

/// Starts a chart afresh, unless it is running.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn start<H: Host>(host: &mut H) -> Flow {
    if host.flags().any(Flags::RUNNING) {
        return Ok(());
    }
    host.forget();
    host.raise(Flags::RUNNING);
    host.announce(Occurrence::Started);
    arming::arm_state(host, StateId::ROOT)?;
    transition::enter_initial(host)?;
    settle(host)
}

/// Stops a chart where it is, without exit actions.
pub(crate) fn stop<H: Host>(host: &mut H) {
    if !host.flags().any(Flags::RUNNING) {
        return;
    }
    let tips = host.tips();
    let mut next = Some(tips.as_ref()[0]);
    while let Some(state) = next {
        arming::disarm_state(host, state);
        next = H::LAYOUT.next_outwards(tips.as_ref(), state);
    }
    host.lower(Flags::RUNNING | Flags::PENDING | Flags::FINAL);
    host.announce(Occurrence::Stopped);
}

/// Stops a running chart and runs the exit blocks of its active states, whose requests are ignored.
#[inline(never)]
pub(crate) fn wind_up<H: Host>(host: &mut H) -> Flow {
    stop(host);
    let tips = host.tips();
    for (lane, &tip) in tips.as_ref().iter().enumerate().rev() {
        let outwards = H::LAYOUT.state(tip).path.iter().rev().map(|&id| H::LAYOUT.state(id));
        for state in outwards.filter(|state| usize::from(state.lane) == lane) {
            for block in state.exits.0..state.exits.1 {
                react(host, TriggerId(block), None)?;
            }
        }
    }
    Ok(())
}

/// Runs user code with `isIn` and `transitionTo` at hand.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn with_control<H: Host, T>(
    host: &mut H,
    code: impl FnOnce(&mut H, &Control<'_>) -> T,
) -> T {
    let tips = host.tips();
    code(host, &Control::new(H::LAYOUT, tips.as_ref()))
}

/// Runs a trigger's reaction, and gives the transition that it asks for.
#[cfg_attr(not(debug_assertions), inline(always))]
fn react<H: Host>(
    host: &mut H,
    trigger: TriggerId,
    message: Option<H::Message>,
) -> Flow<Option<EdgeId>> {
    let tips = host.tips();
    let control = Control::new(H::LAYOUT, tips.as_ref());
    host.react(trigger, message, &control)?;
    let can_request = H::LAYOUT.trigger(trigger).edges.len() > 0;
    Ok(control.requested().filter(|_| can_request))
}

/// What is left of a step once its blocks have run.
#[must_use]
#[derive(Clone, Copy)]
pub(crate) enum Rest {
    Nothing,
    Settle,
    /// Perform this transition, and then settle.
    Perform(Case),
}

/// Deals with the request of a step's last block, which is performed on the spot if it is the only one.
#[cfg_attr(not(debug_assertions), inline(always))]
fn conclude<H: Host>(host: &mut H, request: Option<Case>) -> Rest {
    match request {
        Some(case) if host.flags().is_receptive() => Rest::Perform(case),
        Some(case) => {
            requests::accept(host, case.edge::<H>());
            Rest::Settle
        }
        None => Rest::Settle,
    }
}

/// Finishes a step. It is apart from the steps, so that a host needs few copies of the
/// transitions.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn finish<H: Host>(host: &mut H, mut rest: Rest) -> Flow {
    loop {
        match rest {
            Rest::Nothing => return Ok(()),
            Rest::Settle => {}
            Rest::Perform(case) => transition::perform(host, case)?,
        }
        if !settle::is_needed(host) {
            return Ok(());
        }
        rest = host.apart(settle::work_off)?;
    }
}

/// [`finish`], with the settling out of line. Without the loop,
/// the compiler can go from a handler straight to its transition.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(crate) fn finish_without_backlog<H: Host>(host: &mut H, rest: Rest) -> Flow {
    match rest {
        Rest::Nothing => return Ok(()),
        Rest::Settle => {}
        Rest::Perform(case) => transition::perform(host, case)?,
    }
    settle(host)
}
