//! Requesting transitions, and their exits and entries.

use statechart_macros::inlined;

use super::code::{has_hook, react, run_hook};
use super::host::{Flags, Host, LeavesOf, StepResult, Tenure};
use super::route::{Route, remember};
use super::specialize::{
    BLOCKS, CASES, Case, LANES, ROUTE, STEPS, const_dispatch, resting_leaf, unroll,
};
use super::{arming, data, done};
use crate::agent::code::{Leaves, keep_apart};
use crate::agent::event::TraceEvent;
use crate::chart::{Edge, EdgeId, EdgeKind, Hook, StateId, StateKind, TriggerId, TriggerKind};

/// What is left of a step once its blocks have run.
#[must_use]
#[derive(Clone, Copy)]
pub(crate) enum NextAction {
    Settle,
    /// Perform this transition, and then settle.
    Perform(Case),
}

/// Deals with the request of a step's last block, which is performed on the spot if it is the only one.
#[inlined]
pub(super) fn conclude<H: Host>(host: &mut H, last: Option<Case>) -> NextAction {
    let obstacles = const {
        Flags::NONE
            .with_if(H::SHAPE.has_regions, Flags::PENDING)
            .with_if(H::SHAPE.may_leave, Flags::LEAVING)
    };
    debug_assert!(!host.flags().without(obstacles).any(Flags::PENDING | Flags::LEAVING));
    match last {
        Some(case) if !host.flags().any(obstacles) => {
            return NextAction::Perform(case);
        }
        Some(case) if const { H::SHAPE.has_regions } => _ = request(host, case.edge::<H>()),
        _ => host.scratch().arguments.latest = None,
    }
    NextAction::Settle
}

/// Records a request unless a pending one blocks it, and says whether it did.
#[inlined]
pub(super) fn request<H: Host>(host: &mut H, edge: EdgeId) -> bool {
    let from = |edge| H::LAYOUT.edge(edge).from;
    let scratch = host.scratch();
    let arguments = scratch.arguments.latest.take();
    for (slot, given) in scratch.requests.iter_mut().zip(scratch.arguments.pending.iter_mut()) {
        match *slot {
            Some(pending)
                if const { H::SHAPE.has_regions }
                    && H::LAYOUT.are_orthogonal(from(pending), from(edge)) => {}
            Some(_) => break,
            None => {
                (*slot, *given) = (Some(edge), arguments);
                host.raise(Flags::PENDING);
                return true;
            }
        }
    }
    false
}

/// Drops the requests written in a state that is being exited, both pending and in `round`.
fn drop_requests<H: Host>(host: &mut H, state: StateId, round: &mut [Option<EdgeId>]) {
    let is_dropped = |edge: &mut EdgeId| H::LAYOUT.edge(*edge).from == state;
    for slot in round {
        slot.take_if(is_dropped);
    }
    if host.flags().any(Flags::PENDING) {
        let scratch = host.scratch();
        let (pending, given) = (&mut *scratch.requests, &mut *scratch.arguments.pending);
        // Pending requests are orthogonal, so at most one is written in this state.
        if let Some(place) = pending.iter_mut().position(|slot| slot.take_if(is_dropped).is_some())
        {
            pending[place..].rotate_left(1);
            given[place] = None;
            given[place..].rotate_left(1);
        }
        if pending[0].is_none() {
            host.lower(Flags::PENDING);
        }
    }
}

/// Performs a transition that is the only one of its round.
#[inlined]
pub(super) fn perform<H: Host>(host: &mut H, case: Case) -> StepResult {
    let mut leaves = host.leaves();
    if const { !H::SHAPE.unrolls(CASES) } {
        return take_edge(host, leaves, case.edge::<H>(), &mut []);
    }
    const_dispatch::<H, CASES, _>(case.index(), move |case| {
        let (edge, leaf) = H::SHAPE.edge_and_leaf(case);
        leaves.lanes_mut()[0] = resting_leaf::<H>(leaf.index());
        take_edge(host, leaves, edge, &mut [])?;
        // An end shared with other cases would cost a jump, and turn constants into variables.
        keep_apart();
        Ok(())
    })
}

/// `round` holds the requests that are still to be performed in the same round.
#[inlined]
pub(super) fn take_edge<H: Host>(
    host: &mut H,
    leaves: LeavesOf<H>,
    id: EdgeId,
    round: &mut [Option<EdgeId>],
) -> StepResult {
    let edge = H::LAYOUT.edge(id);
    let arguments = &mut host.scratch().arguments;
    arguments.in_flight = arguments.latest.take();
    let is_regained = const { H::SHAPE.has(TriggerKind::Preempted) }
        && H::LAYOUT.trigger(edge.trigger).kind == TriggerKind::Seize
        && H::LAYOUT.state(edge.to).history.is_some()
        && H::LAYOUT.contains(edge.from, edge.to)
        && host.tenure(edge.trigger) == Tenure::Regained;
    if const { has_hook::<H>(Hook::BeforeTransition) } {
        run_hook(host, Hook::BeforeTransition, [leaf_left::<H>(leaves, edge), edge.to])?;
    }
    travel(host, leaves, edge.to, if is_regained { EdgeKind::Regained } else { edge.kind }, round)?;
    host.scratch().arguments.in_flight = None;
    let left = leaf_left::<H>(leaves, edge);
    if const { has_hook::<H>(Hook::AfterTransition) } {
        run_hook(host, Hook::AfterTransition, [left, edge.to])?;
    }
    host.notify(TraceEvent::Transition { edge: id, left });
    Ok(())
}

/// With regions, it is the leaf of the target's region if that was active.
#[inlined]
fn leaf_left<H: Host>(before: LeavesOf<H>, edge: &Edge) -> StateId {
    let lanes = before.lanes();
    if const { !H::SHAPE.has_regions } {
        return lanes[0];
    }
    let stays_within = H::LAYOUT.are_orthogonal(edge.from, edge.to);
    let beside = H::LAYOUT.state(if stays_within { edge.to } else { edge.from });
    let leaf = lanes[usize::from(beside.lane)];
    if leaf == StateId::ROOT { lanes[0] } else { leaf }
}

#[inlined]
pub(super) fn enter_initial<H: Host>(host: &mut H) -> StepResult {
    match H::LAYOUT.state(StateId::ROOT).initial {
        Some(initial) => travel(host, Leaves::NONE, initial, EdgeKind::Plain, &mut []),
        None => Ok(()),
    }
}

#[inlined]
fn travel<H: Host>(
    host: &mut H,
    before: LeavesOf<H>,
    to: StateId,
    kind: EdgeKind,
    round: &mut [Option<EdgeId>],
) -> StepResult {
    if const { H::SHAPE.unrolls(CASES) } {
        exit_and_enter(host, before, to, kind, round)
    } else {
        // One copy serves all callers.
        host.out_of_line(
            #[inline(never)]
            |host| exit_and_enter(host, before, to, kind, round),
        )
    }
}

/// Lanes are numbered in declaration order, so going through them backwards for the exits and
/// forwards for the entries visits the states in the order that the rules ask for.
#[inlined]
fn exit_and_enter<H: Host>(
    host: &mut H,
    before: LeavesOf<H>,
    to: StateId,
    kind: EdgeKind,
    round: &mut [Option<EdgeId>],
) -> StepResult {
    let layout = H::LAYOUT;
    let route = Route::new(host, &before, to, kind);
    let (first, end) = route.lanes;
    let mut leaves = before;
    unroll::<H, LANES>(0, end - first, |from_last| {
        let leaf = &mut leaves.lanes_mut()[end - 1 - from_last];
        unroll::<H, ROUTE>(0, layout.state(*leaf).depth(), |_| {
            if *leaf == StateId::ROOT || route.keeps(layout, *leaf) {
                return Ok(false);
            }
            let state = *leaf;
            *leaf = const_dispatch::<H, STEPS, _>(state.index(), |state| {
                exit(host, StateId(state as u16), before.lanes(), to, round)
            })?;
            host.notify(TraceEvent::Exited(state));
            Ok(true)
        })?;
        Ok(true)
    })?;
    let mut stopped_at = None;
    unroll::<H, LANES>(first, end, |lane| {
        let path = layout.state(route.goal.lanes()[lane]).path;
        unroll::<H, ROUTE>(layout.state(leaves.lanes()[lane]).depth() + 1, path.len(), |depth| {
            let state = path[depth];
            if const { H::SHAPE.has_regions } {
                if usize::from(layout.state(state).lane) != lane {
                    return Ok(true);
                }
                if stopped_at.is_some_and(|stopped| layout.contains(stopped, state)) {
                    return Ok(false);
                }
            }
            let goes_on = const_dispatch::<H, STEPS, _>(state.index(), |state| {
                enter(host, StateId(state as u16), &route)
            })?;
            if !goes_on {
                stopped_at = Some(state);
            }
            Ok(goes_on)
        })?;
        Ok(true)
    })
}

/// Exits one state, and gives the new leaf of its lane.
#[inlined]
fn exit<H: Host>(
    host: &mut H,
    id: StateId,
    before: &[StateId],
    in_flight: StateId,
    round: &mut [Option<EdgeId>],
) -> StepResult<StateId> {
    let state = H::LAYOUT.state(id);
    arming::disarm_state(host, id);
    if const { H::SHAPE.has_regions } {
        drop_requests(host, id, round);
    }
    if const { H::SHAPE.has_history } {
        remember(host, id, before);
    }
    if state.kind == StateKind::Final {
        host.lower(Flags::FINAL);
    }
    done::note(host, id, false);
    unroll::<H, BLOCKS>(state.exits.0.into(), state.exits.1.into(), |block| {
        if let Some(edge) = react(host, TriggerId(block as u16), None)?
            && const { H::SHAPE.may_redirect }
            && request(host, edge)
        {
            host.out_of_line(|host| host.warn_of_exit_request(edge, in_flight));
        }
        Ok(true)
    })?;
    if const { data::has_data::<H>() } {
        data::exit(host, id);
    }
    let parent = state.parent().unwrap_or(StateId::ROOT);
    let ends_lane = const { H::SHAPE.has_regions } && H::LAYOUT.state(parent).lane != state.lane;
    let leaf = if ends_lane { StateId::ROOT } else { parent };
    host.deactivate(id, leaf);
    Ok(leaf)
}

#[inlined]
pub(super) fn activate<H: Host>(host: &mut H, id: StateId) {
    host.activate(id);
    if const { H::SHAPE.has_final } && H::LAYOUT.state(id).kind == StateKind::Final {
        host.raise(Flags::FINAL);
    }
    done::note(host, id, true);
}

/// Enters one state, and says whether the descent goes on below it.
#[inlined]
fn enter<H: Host>(host: &mut H, id: StateId, route: &Route<LeavesOf<H>>) -> StepResult<bool> {
    let state = H::LAYOUT.state(id);
    activate(host, id);
    if const { H::SHAPE.has_history } && !route.restores(H::LAYOUT, id) {
        arming::forget_time_left(host, id);
    } else if const { H::SHAPE.has(TriggerKind::Preempted) } && route.kind != EdgeKind::Regained {
        arming::forget_unless_marked(host, id);
    }
    if const { data::has_data::<H>() } {
        data::enter(host, id, H::SHAPE.has_history && route.restores(H::LAYOUT, id))?;
    }
    let mut goes_on = true;
    unroll::<H, BLOCKS>(state.entries.0.into(), state.entries.1.into(), |block| {
        if let Some(edge) = react(host, TriggerId(block as u16), None)?
            && const { H::SHAPE.may_redirect }
        {
            goes_on &= !request(host, edge);
        }
        Ok(true)
    })?;
    host.notify(TraceEvent::Entered(id));
    arming::arm_state(host, id)?;
    Ok(goes_on)
}
