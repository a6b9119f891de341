//! The first spawn and despawns of a step, which stay with its host instead of joining the queue.
//!
//! Mostly they are all that the step asks for, and the host then carries them out on the spot. They
//! count as the head of the queue, so the buffer only takes them while that is empty.

use core::any::TypeId;
use core::cell::Cell;

use statechart_macros::inlined;

use super::agenda::Agenda;
use super::event::{Command, Event};
use crate::agent::id::RawAgentId;
use crate::agent::random::StreamKey;

/// A command buffer has one place for each of these, and they can only be filled in this order.
#[derive(Clone, Copy, PartialEq, PartialOrd)]
pub(super) enum Stage {
    Victim,
    Birth,
    Departure,
    /// The buffer is full or closed.
    None,
}

/// A spawned agent with the type and chart of its parent, for which there is a vacant slot.
pub(super) struct Birth<A> {
    pub id: RawAgentId,
    pub key: StreamKey,
    pub agent: A,
}

pub(super) struct CommandBuffer<A> {
    pub chart: TypeId,
    pub is_used: Cell<bool>,
    first_free: Cell<Stage>,
    /// The agenda's [jumps](Agenda::jumps) when it last took anything.
    jumps: Cell<usize>,
    /// Another agent that is to be despawned.
    pub victim: Cell<Option<RawAgentId>>,
    pub birth: Cell<Option<Birth<A>>>,
    /// The acting agent is to be despawned, or to retire.
    pub departure: Cell<Option<Command>>,
}

#[inlined]
impl<A> CommandBuffer<A> {
    pub fn new(chart: TypeId, is_open: bool) -> Self {
        let first_free = Cell::new(if is_open { Stage::Victim } else { Stage::None });
        let (is_used, jumps, victim, birth, departure) = Default::default();
        Self { chart, is_used, first_free, jumps, victim, birth, departure }
    }

    pub fn close(&self) {
        self.is_used.set(false);
        self.first_free.set(Stage::None);
    }

    pub fn has_room(&self, stage: Stage, agenda: &Agenda) -> bool {
        let has_room = self.first_free.get() <= stage && !agenda.has_queued_or_spawned();
        if !has_room {
            core::hint::cold_path();
        }
        has_room
    }

    fn fill_up_to(&self, first_free: Stage, agenda: &Agenda) {
        self.is_used.set(true);
        self.first_free.set(first_free);
        self.jumps.set(agenda.jumps.get());
    }

    /// There has to be [room](Self::has_room).
    pub fn put_birth(&self, birth: Birth<A>, agenda: &Agenda) {
        self.fill_up_to(Stage::Departure, agenda);
        self.birth.set(Some(birth));
    }

    /// Says whether it has taken the despawn of another agent.
    pub fn offer_victim(&self, id: RawAgentId, agenda: &Agenda) -> bool {
        let has_room = self.has_room(Stage::Victim, agenda);
        if has_room {
            self.fill_up_to(Stage::Birth, agenda);
            self.victim.set(Some(id));
        }
        has_room
    }

    /// Says whether it has taken a command by which the acting agent leaves.
    pub fn offer_departure(&self, command: Command, agenda: &Agenda) -> bool {
        let has_room = self.has_room(Stage::Departure, agenda);
        if has_room {
            self.fill_up_to(Stage::None, agenda);
            self.departure.set(Some(command));
        }
        has_room
    }

    /// Whether nothing has come to be ahead of what it has taken.
    pub fn is_next(&self, agenda: &Agenda) -> bool {
        if agenda.has_queued_or_spawned() {
            core::hint::cold_path();
            return !agenda.has_spawned() && self.jumpers(agenda) == 0;
        }
        true
    }

    /// How many events have been put at the head of the queue since it has taken anything.
    pub fn jumpers(&self, agenda: &Agenda) -> usize {
        agenda.jumps.get().wrapping_sub(self.jumps.get())
    }
}

/// Queues commands from a command buffer where they would have been: behind so many `jumpers`.
#[cold]
#[inline(never)]
pub(super) fn hand_over(
    agenda: &Agenda,
    jumpers: usize,
    commands: [Option<(RawAgentId, Command)>; 3],
) {
    let events = commands.into_iter().flatten();
    let events = events.map(|(id, command)| Event::Command(id.slot(), id.generation, command));
    if jumpers == 0 {
        return events.rev().for_each(|event| agenda.enqueue_first(event));
    }
    let later = agenda.take_queued_after(jumpers);
    events.chain(later.iter().map(Event::of)).for_each(|event| agenda.enqueue(event));
}
