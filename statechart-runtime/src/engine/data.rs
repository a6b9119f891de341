//! Making, keeping and dropping the data of states, and carrying arguments to them.

use statechart_macros::inlined;

use super::code::actions;
use super::host::{ArgumentsOf, DataOf, Host, StepResult};
use super::route::history_slots;
use crate::agent::code::{Control, Leaves};
use crate::agent::data::StateData;
use crate::chart::{Layout, StateId, StateKind};
use crate::storage::{Blank, Len, Slots};

/// The arguments of requests, on their way. Without parameters it has no size.
pub(crate) struct Arguments<G, Lanes: Len> {
    /// Of the request that a block has just made, until that is recorded, performed or ignored.
    pub(super) latest: Option<G>,
    /// Beside the pending requests.
    pub(super) pending: Slots<Option<G>, Lanes>,
    /// Of the transition that is under way.
    pub(super) in_flight: Option<G>,
}

impl<G, Lanes: Len> Blank for Arguments<G, Lanes> {
    const BLANK: Self = Self { latest: None, pending: Slots::BLANK, in_flight: None };
}

#[inlined]
pub(super) const fn has_data<H: Host>() -> bool {
    !H::LAYOUT.owners.is_empty()
}

/// The outermost state that `reenter` leaves: the first that it gives arguments to, or its target.
#[inlined]
pub(super) fn reentered<H: Host>(host: &mut H, to: StateId) -> StateId {
    host.scratch().arguments.in_flight.as_ref().map_or(to, DataOf::<H>::outermost)
}

/// Whether the history of `to` still counts. Entering a state with data around it forgets that.
#[inline]
pub(super) fn can_recall(layout: &Layout, leaves: &[StateId], to: StateId) -> bool {
    let mut around = layout.state(to).path.iter().filter(|&&state| state != to);
    around.all(|&state| layout.owner(state).is_none() || layout.is_active(leaves, state))
}

/// Gives a state that is being entered its data, before its entry blocks.
#[inlined]
pub(super) fn enter<H: Host>(host: &mut H, id: StateId, is_restored: bool) -> StepResult {
    let Some(owner) = H::LAYOUT.owner(id) else { return Ok(()) };
    if owner.is_kept && is_restored {
        host.data_mut().restore(id);
        return Ok(());
    } else if owner.is_kept {
        host.out_of_line(|host| forget(host, id));
    }
    let Some(construct) = actions::<H>().constructors[id.index()] else { return Ok(()) };
    let leaves = host.leaves();
    let control = Control::<ArgumentsOf<H>>::new(H::LAYOUT, leaves.lanes());
    control.arguments.set(host.scratch().arguments.in_flight.take());
    host.with_cx(id, owner.site, |agent, mut cx, data| construct(agent, &mut cx, &control, data))?;
    host.scratch().arguments.in_flight = control.arguments.take();
    Ok(())
}

/// Deals with the data of a state that is being left, after its exit blocks.
#[inlined]
pub(super) fn exit<H: Host>(host: &mut H, id: StateId) {
    let Some(owner) = H::LAYOUT.owner(id) else { return };
    if owner.has_history && !owner.is_kept {
        host.out_of_line(|host| forget_inside(host, id));
    }
    let mut arguments = host.scratch().arguments.in_flight.take();
    host.data_mut().exit(id, &mut arguments);
    host.scratch().arguments.in_flight = arguments;
}

fn forget<H: Host>(host: &mut H, id: StateId) {
    forget_inside(host, id);
    host.data_mut().discard(id);
}

/// Forgets all history of what was active in a state, and drops the data that was kept for that.
fn forget_inside<H: Host>(host: &mut H, id: StateId) {
    let (layout, own_lane) = (H::LAYOUT, usize::from(H::LAYOUT.state(id).lane));
    for inner in layout.within(id).rev() {
        history_slots(layout, inner).for_each(|(slot, _)| host.remember(slot, StateId::ROOT));
        if inner != id {
            host.data_mut().discard(inner);
        }
    }
    for (slot, lane) in layout.state(id).path.iter().flat_map(|&it| history_slots(layout, it)) {
        if layout.contains(id, host.remembered(slot)) {
            host.remember(slot, if lane == own_lane { id } else { StateId::ROOT });
        }
    }
}

/// Drops the data of a state that a completion or a despawn leaves. A final state keeps its own.
#[inlined]
pub(super) fn discard<H: Host>(host: &mut H, id: StateId) {
    if const { has_data::<H>() } && H::LAYOUT.state(id).kind != StateKind::Final {
        host.data_mut().discard(id);
    }
}

/// Drops whatever data is left, inner states first, but for that of an active final state.
pub(super) fn discard_all<H: Host>(host: &mut H) {
    if const { has_data::<H>() } {
        let leaf = host.leaves().lanes()[0];
        let is_spared = |id| id == leaf && H::LAYOUT.state(id).kind == StateKind::Final;
        let all = H::LAYOUT.within(StateId::ROOT).rev();
        all.filter(|&id| !is_spared(id)).for_each(|id| host.data_mut().discard(id));
    }
}

/// Drops the data of all but these active states, and gives one of them that lacks its own.
pub(super) fn keep_only<H: Host>(host: &mut H, leaves: &[StateId]) -> Option<StateId> {
    let (data, mut bare) = (host.data_mut(), None);
    for id in H::LAYOUT.within(StateId::ROOT).rev().filter(|&id| H::LAYOUT.owner(id).is_some()) {
        if !H::LAYOUT.is_active(leaves, id) {
            data.discard(id);
        } else if data.holds(id) {
            data.restore(id);
        } else {
            bare = Some(id);
        }
    }
    bare
}
