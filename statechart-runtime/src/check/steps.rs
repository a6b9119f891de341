//! Remembers every way that a command can go, so that users' code runs once for each.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::ops::Range;

use super::command::{Action, Command, Effects, Way};
use super::context::Run;
use super::instant::Record;
use super::local::{Armed, Local};
use super::memo::Memo;
use super::packing::{Numbers, PartId};
use super::parts::Parts;
use super::setup::Setup;
use super::state::Unpacked;
use super::trial::every_way;
use super::value::Set;
use crate::chart::TriggerKind;

/// A [`Way`] whose values have numbers.
pub(super) struct Outcome {
    /// The agent whose step it is, or else the link or input that it is about.
    pub part: PartId,
    pub changes: Box<[(PartId, u32)]>,
    pub effects: Effects,
    /// A move has gone this way.
    pub is_taken: bool,
}

/// What can only be ruled out by a search that allows for it from the start. The first search does
/// not, and gives way to another when it meets a need for one of these.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Allowances {
    /// A chart that has completed may be started again, and so has to keep its messages.
    pub restarts: bool,
    /// A step may lead to others in the same move, which a message without delay could overtake.
    pub cascades: bool,
    /// A timeout may be zero, so that each move has to look for those that are due.
    pub zero_timeouts: bool,
}

pub(super) struct Steps<'a> {
    pub parts: Parts<'a>,
    /// The first does nothing, and is that of every loss and of every `fire`.
    pub outcomes: Vec<Outcome>,
    /// The places of the outcomes of each action and subject.
    pub known: Memo<(u32, u32), Range<usize>>,
    /// The parts that have been looked at to find outcomes, since this was last cleared.
    pub reads: Vec<PartId>,
    pub allowed: Allowances,
    pub needed: Allowances,
    /// The agents that may have a condition, or a timeout that is due.
    pub watchers: Vec<PartId>,
}

impl<'a> Steps<'a> {
    pub fn new(setup: &'a Setup, mut allowed: Allowances) -> Self {
        let kinds = |agent| setup.member(agent).layout.triggers.iter().map(|it| it.kind);
        let watches = |&agent: &_| kinds(agent).any(|kind| kind == TriggerKind::Condition);
        let watchers = setup.agents().filter(|it| allowed.zero_timeouts || watches(it));
        let watchers = Vec::from_iter(watchers);
        let has_signals = setup.inputs.iter().any(|input| input.0.action == Action::Fire);
        allowed.cascades |= has_signals || !watchers.is_empty();
        let (changes, effects, reads) = Default::default();
        let outcomes = vec![Outcome { part: PartId(0), changes, effects, is_taken: false }];
        let (parts, known) = (Parts::new(setup), Memo::new());
        Self { parts, outcomes, known, reads, allowed, needed: allowed, watchers }
    }

    /// Gives the places of a command's outcomes. There are none if it cannot happen in this state.
    #[inline]
    pub fn find(&mut self, state: &Numbers, command: Command) -> Range<usize> {
        let part = match command.action {
            Action::Lose | Action::Fire => return 0..1,
            Action::Send | Action::SendAfter => self.parts.link_of(command).0,
            _ => command.agent,
        };
        let root = (part, (command.action as u32, command.subject));
        self.reads.push(part);
        loop {
            if let Some(outcomes) = self.known.find(state, root, |it| self.reads.push(it)) {
                return outcomes.clone();
            }
            let (start, reads) = (self.outcomes.len(), self.learn(state, part, command));
            self.known.insert(state, root, reads, start..self.outcomes.len());
        }
    }

    /// Every way that a timeout which is due can run, or if there is none, a condition.
    pub fn holding(&mut self, state: &Numbers) -> Vec<Record> {
        let may_be_due =
            self.allowed.zero_timeouts && !Unpacked(&self.parts, state).holds_timers_back();
        let due = may_be_due.then(|| self.firings(state, Armed::Due));
        due.filter(|due| !due.is_empty()).unwrap_or_else(|| self.firings(state, Armed::Condition))
    }

    fn firings(&mut self, state: &Numbers, how: Armed) -> Vec<Record> {
        let mut firings = Vec::new();
        for place in 0..self.watchers.len() {
            let agent = self.watchers[place];
            let local = self.parts.value(agent, state.get(agent)).clone();
            for trigger in local.get::<Local>().commands(agent, how) {
                firings.extend(self.find(state, trigger).map(|outcome| (trigger, outcome)));
            }
        }
        firings
    }

    /// Adds a command's outcomes, and gives the other parts that they depend on.
    #[cold]
    fn learn(&mut self, state: &Numbers, part: PartId, command: Command) -> Set<PartId> {
        let (ways, reads) = match command.action {
            Action::Begin => (self.parts.beginnings(part, state.get(part)), Set::default()),
            Action::Send | Action::SendAfter => (self.parts.send(state, command), Set::default()),
            _ => self.run_code(state, command),
        };
        for Way { values, effects } in ways {
            let items = effects.commands.capacity() + effects.events.capacity();
            self.parts.bytes += size_of::<Outcome>() + 64 + 16 * items;
            let after =
                values.into_iter().map(|(part, value)| (part, self.parts.number(part, value)));
            let changes = after.filter(|&(part, number)| number != state.get(part)).collect();
            self.outcomes.push(Outcome { part, changes, effects, is_taken: false });
        }
        reads
    }

    fn run_code(&mut self, state: &Numbers, command: Command) -> (Vec<Way>, Set<PartId>) {
        let state = Unpacked(&self.parts, state);
        let (local, member) = (state.local(command.agent), state.0.setup.member(command.agent));
        self.needed.restarts |=
            command.action == Action::Start && local.has_completed(member.layout);
        let (setup, keeps_late_mail, log) =
            (state.0.setup, self.allowed.restarts, Default::default());
        let run = Run { setup, state, agent: command.agent, keeps_late_mail, log };
        let ways = Vec::from_iter(every_way(&run, command));
        self.needed.cascades |=
            !ways.iter().flat_map(|it| &it.effects.commands).all(Command::is_send);
        let log = run.log.into_inner();
        self.needed.zero_timeouts |= log.has_zero_timeout;
        (ways, log.reads)
    }
}
