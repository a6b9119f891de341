//! Exits and entries.

use super::route::{Route, remember};
use super::{arming, react, requests};
use crate::chart::fold::{Case, fold, given, unroll};
use crate::chart::shape::{BLOCKS, CASES, ROUTE, STATES, STEPS};
use crate::chart::{
    EdgeId, EdgeKind, Flags, Flow, Host, Lanes, Occurrence, StateId, StateKind, Tables, TriggerId,
};

/// Performs the one pending transition.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn perform<H: Host>(host: &mut H, case: Case) -> Flow {
    let mut tips = host.tips();
    if const { !H::SHAPE.unrolls(CASES) } {
        return take_edge(host, tips, case.edge::<H>(), &mut []);
    }
    fold::<H, CASES, _>(
        case.index(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        move |case| {
            let (edge, tip) = H::SHAPE.edge_and_tip(case);
            tips.as_mut()[0] = resting_place::<H>(tip.index());
            take_edge(host, tips, edge, &mut [])
        },
    )
}

/// `batch` holds the requests that the same event has still to perform.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn take_edge<H: Host>(
    host: &mut H,
    tips: H::Lanes,
    id: EdgeId,
    batch: &mut [StateId],
) -> Flow {
    let edge = H::LAYOUT.edge(id);
    travel(host, tips, edge.to, edge.kind, batch)?;
    host.announce(Occurrence::Transition(id));
    Ok(())
}

#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn enter_initial<H: Host>(host: &mut H) -> Flow {
    match H::LAYOUT.state(StateId::ROOT).initial {
        Some(initial) => travel(host, H::Lanes::VACANT, initial, EdgeKind::Plain, &mut []),
        None => Ok(()),
    }
}

/// A state that is a tip between steps. Saying which can be spares the compiler the others.
#[cfg_attr(not(debug_assertions), inline(always))]
pub(super) fn resting_place<T: Tables>(tip: usize) -> StateId {
    let state = &T::LAYOUT.states[tip];
    // A descent only ever stops at a leaf, or where an entry block has made a request.
    let entries = &T::LAYOUT.triggers[state.entries.0.into()..state.entries.1.into()];
    let may_stop = entries
        .first()
        .zip(entries.last())
        .is_some_and(|(first, last)| first.edges.0 < last.edges.1);
    given(!T::SHAPE.unrolls(STATES) || state.end.index() == tip + 1 || may_stop);
    StateId(tip as u16)
}

#[cfg_attr(not(debug_assertions), inline(always))]
fn travel<H: Host>(
    host: &mut H,
    before: H::Lanes,
    to: StateId,
    kind: EdgeKind,
    batch: &mut [StateId],
) -> Flow {
    if const { H::SHAPE.unrolls(STEPS) } {
        // One copy serves all callers.
        host.apart(
            #[inline(never)]
            |host| exit_and_enter(host, before, to, kind, batch),
        )
    } else {
        exit_and_enter(host, before, to, kind, batch)
    }
}

/// Lanes are numbered in declaration order, so going through them backwards for the exits and
/// forwards for the entries visits the states in the order that the rules ask for.
#[cfg_attr(not(debug_assertions), inline(always))]
fn exit_and_enter<H: Host>(
    host: &mut H,
    before: H::Lanes,
    to: StateId,
    kind: EdgeKind,
    batch: &mut [StateId],
) -> Flow {
    let layout = H::LAYOUT;
    let route = Route::new(host, &before, to, kind);
    let lanes = before.as_ref().len();
    let mut tips = before;
    for lane in (0..lanes).rev() {
        let tip = &mut tips.as_mut()[lane];
        unroll::<H, ROUTE>(
            0,
            layout.state(*tip).depth(),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |_| {
                if *tip == StateId::ROOT || route.keeps(layout, *tip) {
                    return Ok(false);
                }
                *tip = fold::<H, STEPS, _>(
                    tip.index(),
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |state| exit(host, StateId(state as u16), before.as_ref(), to, batch),
                )?;
                Ok(true)
            },
        )?;
    }
    let mut stopped_at = None;
    for lane in 0..lanes {
        let path = layout.state(route.goal.as_ref()[lane]).path;
        unroll::<H, ROUTE>(
            layout.state(tips.as_ref()[lane]).depth() + 1,
            path.len(),
            #[cfg_attr(not(debug_assertions), inline(always))]
            |depth| {
                let state = path[depth];
                if H::SHAPE.has_regions {
                    if usize::from(layout.state(state).lane) != lane {
                        return Ok(true);
                    }
                    if stopped_at.is_some_and(|stopped| layout.contains(stopped, state)) {
                        return Ok(false);
                    }
                }
                let goes_on = fold::<H, STEPS, _>(
                    state.index(),
                    #[cfg_attr(not(debug_assertions), inline(always))]
                    |state| enter(host, StateId(state as u16), &route),
                )?;
                if !goes_on {
                    stopped_at = Some(state);
                }
                Ok(goes_on)
            },
        )?;
    }
    Ok(())
}

/// Exits one state, and gives the new tip of its lane.
#[cfg_attr(not(debug_assertions), inline(always))]
fn exit<H: Host>(
    host: &mut H,
    id: StateId,
    before: &[StateId],
    in_flight: StateId,
    batch: &mut [StateId],
) -> Flow<StateId> {
    let state = H::LAYOUT.state(id);
    arming::disarm_state(host, id);
    if H::SHAPE.has_regions {
        requests::drop_from(host, id, batch);
    }
    if H::SHAPE.has_history {
        remember(host, id, before);
    }
    if state.kind == StateKind::Final {
        host.lower(Flags::FINAL);
    }
    unroll::<H, BLOCKS>(
        state.exits.0.into(),
        state.exits.1.into(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |block| {
            if let Some(edge) = react(host, TriggerId(block as u16), None)?
                && requests::accept(host, edge)
            {
                host.apart(|host| host.warn_of_exit_request(edge, in_flight));
            }
            Ok(true)
        },
    )?;
    let parent = state.parent().unwrap_or(StateId::ROOT);
    let leaves_lane = H::SHAPE.has_regions && H::LAYOUT.state(parent).lane != state.lane;
    let tip = if leaves_lane { StateId::ROOT } else { parent };
    host.set_tip(state.lane.into(), tip);
    host.count(id, false);
    host.announce(Occurrence::Exited(id));
    Ok(tip)
}

/// Enters one state, and says whether the descent goes on below it.
#[cfg_attr(not(debug_assertions), inline(always))]
fn enter<H: Host>(host: &mut H, id: StateId, route: &Route<H::Lanes>) -> Flow<bool> {
    let state = H::LAYOUT.state(id);
    host.set_tip(state.lane.into(), id);
    host.count(id, true);
    if state.kind == StateKind::Final {
        host.raise(Flags::FINAL);
    }
    if H::SHAPE.has_history && !route.restores(H::LAYOUT, id) {
        arming::forget_time_left(host, id);
    }
    let mut goes_on = true;
    unroll::<H, BLOCKS>(
        state.entries.0.into(),
        state.entries.1.into(),
        #[cfg_attr(not(debug_assertions), inline(always))]
        |block| {
            if let Some(edge) = react(host, TriggerId(block as u16), None)? {
                goes_on &= !requests::accept(host, edge);
            }
            Ok(true)
        },
    )?;
    host.announce(Occurrence::Entered(id));
    arming::arm_state(host, id)?;
    Ok(goes_on)
}
