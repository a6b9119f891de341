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
use crate::storage::cache::{Addresses, prefetch_range};

/// Cleaning goes through this many members at a time, so that a place among them is one byte.
const CHUNK: usize = 256;
/// In a long list, a place is fetched this many swaps before it is needed.
const LEAD: usize = 128;
/// Among this many, four places from one word are even to within one part in 2^16.
const FOUR_AT_A_TIME: usize = 1 << 12;

/// One armed trigger of one agent.
#[derive(Clone, Copy)]
pub(in crate::model) struct Member {
    /// Never 0. It is also the key of the turns' random streams, so that a turn needs no count of
    /// its own.
    pub ticket: u64,
    /// The trigger, the agent's type and its index. As two words, a member is quicker to move.
    packed: u64,
}

#[inlined]
impl AgentSlot {
    /// As the lower 48 bits of a word.
    pub(crate) fn to_bits(self) -> u64 {
        u64::from(self.of_type.0) << 32 | u64::from(self.index)
    }

    pub(crate) fn from_bits(bits: u64) -> Self {
        Self { of_type: TypeIndex((bits >> 32) as u16), index: bits as u32 }
    }
}

#[inlined]
impl Member {
    pub fn new(ticket: u64, slot: AgentSlot, trigger: TriggerId) -> Self {
        Self { ticket, packed: u64::from(trigger.0) << 48 | slot.to_bits() }
    }

    pub fn slot(self) -> AgentSlot {
        AgentSlot::from_bits(self.packed)
    }

    pub fn trigger(self) -> TriggerId {
        TriggerId((self.packed >> 48) as u16)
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
    members: &mut Vec<Member>,
    agents: &Agents,
    layout: &Layout,
    only_type: Option<TypeIndex>,
) {
    match only_type.map(|of_type| agents.columns(of_type)) {
        Some(columns) if layout.needs.memos == 1 => {
            // Memory is read far sooner in order than at random.
            let (addresses, slots) = (columns.memos.addresses(), columns.statuses.len());
            if members.len() > FEW_AGENTS.max(slots / 8) {
                prefetch_range(addresses.at(0)..addresses.at(slots as u32));
            }
            let memos = columns.memos.column(0);
            retain(members, |member| memos(member.slot().index) == member.ticket)
        }
        _ => retain(members, |member| member.is_armed(agents, layout)),
    }
}

/// How often an agent of a type, or else of any, has given up a ticket.
pub(super) fn departures(agents: &Agents, only_type: Option<TypeIndex>) -> u64 {
    match only_type {
        Some(of_type) => agents.columns(of_type).departures.get(),
        None => agents.columns.iter().map(|columns| columns.departures.get()).sum(),
    }
}

/// [`remove`]s the members that it does not keep. It does not branch on which those are, since
/// they are at random places.
#[inlined]
fn retain(members: &mut Vec<Member>, keeps: impl Fn(Member) -> bool) {
    let mut places = [0; CHUNK];
    for first in (0..members.len()).step_by(CHUNK).rev() {
        let (chunk, mut count) = (&members[first..members.len().min(first + CHUNK)], 0);
        for (place, &member) in chunk.iter().enumerate() {
            places[count % CHUNK] = place as u8;
            count += usize::from(!keeps(member));
        }
        remove(members, places[..count].iter().map(|&place| first + usize::from(place)));
    }
}

/// The places ascend. The order that is left depends on nothing else.
#[inlined]
pub(super) fn remove(members: &mut Vec<Member>, places: impl DoubleEndedIterator<Item = usize>) {
    places.rev().for_each(|place| _ = members.swap_remove(place));
}

/// Fisher and Yates's shuffle, with several places from each random word.
pub(super) fn shuffle(members: &mut [Member], dice: Dice<'_>) {
    let mut rest = Cell::from_mut(members).as_slice_of_cells();
    let draw = |dice: Dice<'_>, len: usize| dice.two_below(len as u32, len as u32 - 1);
    if rest.len() > FEW_AGENTS {
        let ahead = dice.0.after(LEAD as u64 / 2);
        while rest.len() > FEW_AGENTS {
            Addresses::of(rest, 1).fetch(<[u32; 2]>::from(draw(Dice(&ahead), rest.len() - LEAD)));
            rest = fill_last_two(rest, draw(dice, rest.len()));
        }
    }
    while rest.len() > FOUR_AT_A_TIME {
        rest = fill_last_two(rest, draw(dice, rest.len()));
    }
    while rest.len() >= 4 {
        let [first, second, third, fourth] = dice.falling_below(rest.len() as u32);
        rest = fill_last_two(fill_last_two(rest, (first, second)), (third, fourth));
    }
    while rest.len() >= 2 {
        rest = fill_last_two(rest, draw(dice, rest.len()));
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
