//! Starting, stopping and completing a chart.

use statechart_macros::inlined;

use super::code::{has_hook, react, run_hook};
use super::host::{DataOf, Flags, Host, StepResult};
use super::route::Route;
use super::{arming, data, transition};
use crate::agent::ErrorKind;
use crate::agent::code::Leaves;
use crate::agent::event::TraceEvent;
use crate::chart::{EdgeKind, Hook, StateId, TriggerKind};
use crate::storage::Blank;

/// Starts a chart afresh, unless it is running. The caller then has to settle it.
#[inlined]
pub(crate) fn start<H: Host>(host: &mut H) -> StepResult {
    if host.flags().any(Flags::RUNNING) {
        return Ok(());
    }
    host.clear_states();
    data::discard_all(host);
    host.raise(Flags::RUNNING);
    host.notify(TraceEvent::Started);
    arming::arm_state(host, StateId::ROOT)?;
    transition::enter_initial(host)
}

/// Starts a chart afresh in `to` and its `initial`s, without exit or entry blocks. Other regions
/// stay where they are. `give` supplies the data of the states. The caller then has to settle it.
pub(crate) fn start_in<H: Host>(
    host: &mut H,
    to: StateId,
    give: impl FnOnce(&mut DataOf<H>),
) -> StepResult {
    let before = if host.flags().any(Flags::RUNNING) { host.leaves() } else { Leaves::NONE };
    let goal = Route::new(host, &before, to, EdgeKind::Plain).goal;
    let active = || H::LAYOUT.active_states(goal.lanes().iter().copied());
    // History is forgotten, and with it the data that was kept for it.
    let reported = host.leaves();
    data::keep_only(host, reported.lanes());
    give(host.data_mut());
    if let Some(bare) = data::keep_only(host, goal.lanes()) {
        let rule = "a state that is set has no data; give it with `set_state_with`";
        return Err(host.fail(bare, ErrorKind::Misuse(rule)));
    }
    stop(host);
    host.clear_states();
    host.raise(Flags::RUNNING);
    host.notify(TraceEvent::Started);
    for state in active() {
        transition::activate(host, state);
        host.notify(TraceEvent::Entered(state));
    }
    [StateId::ROOT].into_iter().chain(active()).try_for_each(|state| arming::arm_state(host, state))
}

/// Stops a chart where it is, without exit blocks.
pub(crate) fn stop<H: Host>(host: &mut H) {
    host.lower(Flags::LEAVING);
    if !host.flags().any(Flags::RUNNING) {
        return;
    }
    let leaves = host.leaves();
    let mut next = Some(leaves.lanes()[0]);
    while let Some(state) = next {
        arming::disarm_state(host, state);
        next = H::LAYOUT.next_outwards(leaves.lanes(), state);
    }
    *host.scratch() = Blank::BLANK;
    host.lower(Flags::RUNNING | Flags::PENDING | Flags::FINAL | Flags::UNARMED | Flags::DONE);
    host.notify(TraceEvent::Stopped);
}

/// Stops a running chart and runs the exit blocks of its active states, whose requests are ignored.
/// It goes on reporting those states.
#[inline(never)]
pub(crate) fn leave_states<H: Host>(host: &mut H) -> StepResult {
    stop(host);
    if const { !H::SHAPE.has(TriggerKind::Exit) && !data::has_data::<H>() } {
        return Ok(());
    }
    for (lane, &leaf) in host.leaves().lanes().iter().enumerate().rev() {
        let outwards = H::LAYOUT.state(leaf).path.iter().rev().map(|&id| (id, H::LAYOUT.state(id)));
        for (id, state) in outwards.filter(|(_, state)| usize::from(state.lane) == lane) {
            for block in state.exits.triggers() {
                react(host, block, None)?;
                host.scratch().arguments.latest = None;
            }
            data::discard(host, id);
        }
    }
    data::discard_all(host);
    Ok(())
}

/// A final state is active.
pub(super) fn complete<H: Host>(host: &mut H) -> StepResult {
    leave_states(host)?;
    if const { has_hook::<H>(Hook::Completion) } {
        run_hook(host, Hook::Completion, [host.leaves().lanes()[0]; 2])?;
    }
    host.completed();
    Ok(())
}
