//! The list of a round's members: cleaning it and shuffling it.

use alloc::vec::Vec;
use core::cell::Cell;

use statechart_macros::inlined;

use crate::agent::Dice;
use crate::agent::id::{AgentSlot, TypeIndex};
use crate::agent::random::StreamKey;
use crate::chart::{Layout, TriggerId};
use crate::model::agents::Agents;
use crate::model::prefetch::FEW_AGENTS;
use crate::storage::cache::Addresses;

/// In a long list, what a member needs is prefetched this many members before it.
const AHEAD: usize = 32;

/// Tickets are odd, and a memo without one is 0, so no memo ever holds this.
const STRUCK_OFF: u64 = 2;

pub(super) type Members = Vec<Cell<Member>>;

/// One armed trigger of one agent.
#[derive(Clone, Copy)]
pub(in crate::model) struct Member {
    /// It is also the key of the turns' random streams, so that a turn needs no count of
    /// its own.
    pub ticket: u64,
    /// The trigger, the agent's type and its index. As two words, a member is quicker to move.
    packed: u64,
}

#[inlined]
impl Member {
    pub fn new(ticket: u64, slot: AgentSlot, trigger: TriggerId) -> Self {
        Self {
            ticket,
            packed: u64::from(trigger.0) << 48
                | u64::from(slot.of_type.0) << 32
                | u64::from(slot.index),
        }
    }

    pub fn slot(self) -> AgentSlot {
        AgentSlot { of_type: TypeIndex((self.packed >> 32) as u16), index: self.packed as u32 }
    }

    pub fn trigger(self) -> TriggerId {
        TriggerId((self.packed >> 48) as u16)
    }

    pub(super) fn struck_off(self) -> Self {
        Self { ticket: STRUCK_OFF, ..self }
    }

    /// Where the ticket of a trigger is kept.
    pub fn memo(layout: &Layout, trigger: TriggerId) -> usize {
        layout.trigger(trigger).memo.unwrap_or_default().into()
    }

    pub(super) fn is_armed(self, agents: &Agents, layout: &Layout) -> bool {
        self.held(agents, layout).get() == self.ticket
    }

    /// It has to be armed.
    pub(super) fn reseed(&mut self, agents: &Agents, layout: &Layout, salt: StreamKey) {
        self.ticket = StreamKey(self.ticket).derive(salt.0).0 | 1;
        self.held(agents, layout).set(self.ticket);
    }

    /// The ticket that its trigger holds.
    fn held<'a>(self, agents: &'a Agents, layout: &Layout) -> &'a Cell<u64> {
        let memos = &agents.columns(self.slot().of_type).memos;
        memos.cell(self.slot().index, Self::memo(layout, self.trigger()))
    }
}

/// Drops the members that have left. `only_type` is that of them all, if they have just one.
pub(super) fn clean(
    members: &mut Members,
    agents: &Agents,
    layout: &Layout,
    only_type: Option<TypeIndex>,
) {
    match only_type.map(|of_type| agents.columns(of_type).memos.column(0)) {
        Some(memos) if layout.needs.memos == 1 => {
            retain(members, |member| memos(member.slot().index) == member.ticket)
        }
        _ => retain(members, |member| member.is_armed(agents, layout)),
    }
}

/// [`clean`], if all that have left have been struck off.
pub(super) fn drop_struck_off(members: &mut Members) {
    retain(members, |member| member.ticket != STRUCK_OFF);
}

/// How often an agent of a type, or else of any, has given up a ticket.
pub(super) fn departures(agents: &Agents, only_type: Option<TypeIndex>) -> u64 {
    match only_type {
        Some(of_type) => agents.columns(of_type).departures.get(),
        None => agents.columns.iter().map(|columns| columns.departures.get()).sum(),
    }
}

/// It does not branch on which it keeps, since those are at random places.
#[inlined]
fn retain(members: &mut Members, keeps: impl Fn(Member) -> bool) {
    let (all, mut kept) = (&members[..], 0);
    for member in all {
        let is_kept = keeps(member.get());
        all[kept].set(member.get());
        kept += usize::from(is_kept);
    }
    members.truncate(kept);
}

/// Fisher and Yates's shuffle, two places at a time.
pub(super) fn shuffle(mut rest: &[Cell<Member>], dice: Dice<'_>) {
    let draw = |len: usize| dice.two_below(len as u32, len as u32 - 1);
    // In a long list, a batch of places is drawn and fetched before any is needed.
    while rest.len() > FEW_AGENTS {
        let pairs: [_; AHEAD / 2] = core::array::from_fn(|pair| draw(rest.len() - 2 * pair));
        Addresses::of(rest, 1).fetch(pairs.into_iter().flat_map(<[u32; 2]>::from));
        rest = pairs.into_iter().fold(rest, fill_last_two);
    }
    while rest.len() >= 2 {
        rest = fill_last_two(rest, draw(rest.len()));
    }
}

/// Swaps the last two members with those at these places, and gives the others.
#[inlined]
fn fill_last_two(members: &[Cell<Member>], (first, second): (u32, u32)) -> &[Cell<Member>] {
    let [earlier @ .., last_but_one, last] = members else { return &[] };
    last.set(members[first as usize].replace(last.get()));
    last_but_one.set(members[second as usize].replace(last_but_one.get()));
    earlier
}
