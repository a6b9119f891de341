//! Follows moves, in every order that their steps can take, until all agents are quiet.

use alloc::collections::VecDeque;
use alloc::vec::Vec;

use super::command::{Action, Command};
use super::local::Armed;
use super::packing::{Change, Numbers, PartId};
use super::state::Unpacked;
use super::steps::Steps;
use super::value::{Ordered, Set};
use super::verdict::{FailureKind, Fault};
use crate::chart::Signal;

/// Of all the orders of one move together.
const MOST_STEPS: usize = 1_000_000;
/// Most moves are over after fewer commands than this, and need not look for orders that meet.
const FEW_COMMANDS: usize = 12;

/// A command, and the place of the outcome that it has.
pub(super) type Record = (Command, usize);

/// How the messages that are sent without a delay travel.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
enum Pace {
    /// None has been sent yet.
    #[default]
    Open,
    /// They stay on their links, and arrive in later moves.
    Later,
    /// As in a model, they arrive in their turn in this move, before any condition is tested.
    /// Separate moves would do the same, so this order does not count yet.
    AtOnce,
    /// One of those has overtaken what would otherwise have come first.
    Overtaking,
}

/// One order of a move, as far as it has got.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
struct Instant {
    state: Numbers,
    queue: VecDeque<Command>,
    pace: Pace,
    /// Since a message last came off a link. Messages may go round for ever, as each takes time.
    steps: u32,
}

#[derive(Default)]
pub(super) struct Follower {
    /// What the moves change, each with the last record of a way to that.
    pub ends: Ordered<Change, Option<usize>>,
    /// The last record of the order that is being followed, or that has failed.
    pub last: Option<usize>,
    /// What can be next in that order.
    choices: Vec<Record>,
    /// The orders that are still to be followed, each with its last record and its next.
    open: Vec<(Instant, Option<usize>, Record)>,
    /// Those of all orders, each with the one before it.
    records: Vec<(Record, Option<usize>)>,
    /// Where they have been, so that orders which meet are followed once.
    seen: Set<Instant>,
}

impl Follower {
    /// Finds the ends of the moves that begin with one part, depth first.
    pub fn follow(
        &mut self,
        steps: &mut Steps<'_>,
        start: &Numbers,
        part: PartId,
    ) -> Result<(), Fault> {
        self.last = None;
        self.ends.clear();
        self.open.clear();
        self.records.clear();
        self.seen.clear();
        let queue = [Command::new(Action::Begin, 0, part)].into();
        self.branch(steps, start, Instant { state: start.clone(), queue, ..Instant::default() });
        while let Some((mut now, last, next)) = self.open.pop() {
            self.last = last;
            if self.take(steps, &mut now, next)? {
                self.branch(steps, start, now);
            }
        }
        Ok(())
    }

    /// A record, and all before it.
    pub fn backwards(&self, last: Option<usize>) -> impl Iterator<Item = Record> {
        let places = core::iter::successors(last, |&later| self.records[later].1);
        places.map(|place| self.records[place].0)
    }

    fn note_taken(&self, steps: &mut Steps<'_>) {
        self.backwards(self.last).for_each(|(_, outcome)| steps.outcomes[outcome].is_taken = true);
    }

    /// Opens an order for each thing that can be next, or ends the move. The first command is next,
    /// except that the listeners of a signal hear it in any order. After the last, any timeout of
    /// zero is, and then any condition that holds.
    fn branch(&mut self, steps: &mut Steps<'_>, start: &Numbers, now: Instant) {
        let (Instant { state, queue, .. }, choices) = (&now, &mut self.choices);
        choices.clear();
        let listeners = queue.iter().take_while(|it| it.action == Action::Hear).count();
        for &command in queue.iter().take(listeners.max(1)) {
            choices.extend(steps.find(state, command).map(|outcome| (command, outcome)));
        }
        if queue.is_empty() {
            choices.extend(steps.holding(state));
        }
        if let [first, ref others @ ..] = choices[..] {
            self.open.extend(others.iter().rev().map(|&other| (now.clone(), self.last, other)));
            self.open.push((now, self.last, first));
        } else if queue.is_empty() && now.pace != Pace::AtOnce {
            self.note_taken(steps);
            if let Some(change) = steps.parts.packing.change(start, state) {
                self.ends.entry(change).or_insert(self.last);
            }
        }
    }

    /// Gives `false` if the order goes no further.
    fn take(
        &mut self,
        steps: &mut Steps<'_>,
        now: &mut Instant,
        record: Record,
    ) -> Result<bool, Fault> {
        let (command, outcome) = (record.0, &steps.outcomes[record.1]);
        if command.action == Action::Send && now.pace == Pace::Open && steps.allowed.cascades {
            self.open.push((Instant { pace: Pace::AtOnce, ..now.clone() }, self.last, record));
            now.pace = Pace::Later;
        }
        self.records.push((record, self.last.replace(self.records.len())));
        if let Some(place) = now.queue.iter().position(|&waiting| waiting == command) {
            now.queue.remove(place);
        }
        now.state.apply(&outcome.changes);
        now.queue.extend(&outcome.effects.commands);
        now.steps += u32::from(command.is_step());

        let is_at_once = matches!(now.pace, Pace::AtOnce | Pace::Overtaking);
        let limit = steps.parts.setup.step_limit;
        let endless = || (now.steps > limit).then(|| Fault::endless("a move", limit));
        if let Some(fault) = outcome.effects.fault.clone().or_else(endless) {
            // Without overtaking, separate moves find the same fault.
            return if now.pace == Pace::AtOnce { Ok(false) } else { Err(fault) };
        } else if self.records.len() > MOST_STEPS {
            let text = "the steps of one move can come in too many orders";
            return Err(Fault::new(FailureKind::NotFinished, text));
        } else if command.action == Action::Fire {
            now.call_listeners(steps, command);
        } else if is_at_once && command.is_send() && !now.deliver_at_once(steps, command) {
            return Ok(false);
        }
        let is_new = self.records.len() < FEW_COMMANDS || self.seen.insert(now.clone());
        if !is_new {
            self.note_taken(steps);
        }
        Ok(is_new)
    }
}

impl Instant {
    fn call_listeners(&mut self, Steps { parts, reads, .. }: &mut Steps<'_>, fire: Command) {
        let listening = Armed::Signal(parts.payload(fire.subject).get::<Signal>().key());
        for agent in parts.setup.agents().rev() {
            reads.push(agent);
            let local = Unpacked(parts, &self.state).local(agent);
            if local.commands(agent, listening).next().is_some() {
                self.queue.push_front(Command { action: Action::Hear, agent, ..fire });
            }
        }
    }

    /// Makes a message that has just been sent the next step, unless its delay or its link holds it
    /// back. Gives `false` if more wait for their turn than their link has room for.
    fn deliver_at_once(&mut self, steps: &mut Steps<'_>, send: Command) -> bool {
        let Self { state, queue, pace, steps: count } = self;
        let (part, link) = steps.parts.link_of(send);
        let waiting = queue.iter().filter(|it| (it.from, it.agent) == (send.from, send.agent));
        if waiting.filter(|it| it.is_send()).count() >= link.capacity {
            steps.parts.all[part.index()].has_been_full = true;
            return false;
        }
        let delivery = Command { action: Action::Deliver, ..send };
        let exits = steps.find(state, Command::new(Action::Begin, 0, part));
        let exit = steps.outcomes[exits].iter().rfind(|exit| exit.effects.commands == [delivery]);
        if let Some(exit) = exit.filter(|_| send.action == Action::Send) {
            state.apply(&exit.changes);
            if queue.iter().any(Command::is_step) || !steps.holding(state).is_empty() {
                *pace = Pace::Overtaking;
            }
            queue.push_front(delivery);
            *count = 0;
        }
        true
    }
}
