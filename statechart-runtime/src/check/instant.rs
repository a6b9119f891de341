//! Follows a move of several steps, in every order that they can take, until all agents are quiet.

use alloc::boxed::Box;
use alloc::collections::VecDeque;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::host::{Armed, Stimulus};
use super::link::{LinkId, MessageId, Sent};
use super::moves::{Explorer, Interruption, Move, send};
use super::setup::MemberId;
use super::steps::Command;
use super::value::Set;
use super::verdict::{FailureKind, Fault};

/// Of all the orders of one move together.
const MOST_STEPS: usize = 1_000_000;
/// Most moves are over after fewer steps than this, and need not look for a loop.
const FEW_STEPS: u32 = 8;

/// A step or a loss, as a trace needs it.
#[derive(Clone, Copy)]
pub(super) struct Record {
    pub command: Command,
    /// Of a step.
    pub outcome: Option<usize>,
}

/// How the messages that are sent without a delay travel.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Pace {
    /// They are put on their links, and arrive in later moves.
    Later,
    /// As in a model, they arrive in their turn in this move, before any condition is tested. That
    /// only leads to something new if one overtakes what would otherwise have come first.
    AtOnce { has_overtaken: bool },
}

/// A move that is under way.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Instant {
    state: Vec<u64>,
    queue: VecDeque<Command>,
    pace: Pace,
}

/// The state that a move ends in, with one way to it.
type End = (Vec<u64>, Vec<Record>);

/// A position in [`Follower::records`].
type Last = Option<usize>;

struct Follower<'a, 'b> {
    explorer: &'a mut Explorer<'b>,
    /// Each with the one before it.
    records: Vec<(Record, Last)>,
    /// Those that have taken one step more than the present ones.
    next: Vec<(Instant, Last)>,
    ends: Vec<End>,
    has_sent_without_delay: bool,
}

impl Explorer<'_> {
    #[inline(never)]
    pub fn follow(&mut self, state: &[u64], next: &Move) -> Result<Vec<End>, Interruption> {
        let mut state = state.to_vec();
        if let Some((part, number)) = next.change {
            self.tables.packing.set(&mut state, part, number)?;
        }
        let starts =
            self.tables.setup.member_ids().map(|id| Command::Step(id, Stimulus::Start, None));
        let queue = next.command.map_or_else(|| starts.collect(), |command| [command].into());
        let first = Instant { state, queue, pace: Pace::Later };
        let mut follower = Follower {
            explorer: self,
            records: Vec::new(),
            next: Vec::new(),
            ends: Vec::new(),
            has_sent_without_delay: false,
        };
        follower.run(first.clone())?;
        if follower.has_sent_without_delay && follower.explorer.steps.allowed.cascades {
            follower.run(Instant { pace: Pace::AtOnce { has_overtaken: false }, ..first })?;
        }
        Ok(follower.ends)
    }
}

impl Follower<'_, '_> {
    fn run(&mut self, first: Instant) -> Result<(), Interruption> {
        let (is_at_once, limit) =
            (first.pace != Pace::Later, self.explorer.tables.setup.step_limit);
        let (mut present, mut seen) = (vec![(first, None)], Set::default());
        for steps in 0..=limit {
            for (instant, last) in present.drain(..) {
                self.advance(instant, last)?;
                if self.records.len() > MOST_STEPS {
                    let text = "the steps of one move can come in too many orders".into();
                    return Err(self.fault(Fault::new(FailureKind::NotFinished, text), None));
                }
            }
            core::mem::swap(&mut present, &mut self.next);
            // Messages may go round for ever, since on a link each takes time. Nothing else may.
            if !is_at_once {
                seen.clear();
            }
            if present.len() > 1 || is_at_once && steps > FEW_STEPS {
                present.retain(|(instant, _)| seen.insert(instant.clone()));
            }
            if present.is_empty() {
                return Ok(());
            }
        }
        Err(self.fault(Fault::endless("a move", limit), present[0].1))
    }

    /// Takes each step that can come next.
    fn advance(&mut self, mut instant: Instant, mut last: Last) -> Result<(), Interruption> {
        loop {
            match instant.queue.pop_front() {
                Some(Command::Fire(signal, by)) => {
                    let tables = &self.explorer.tables;
                    let listening = Armed::Signal(tables.signals.get(signal.0).key());
                    for agent in tables.setup.member_ids().rev() {
                        if tables
                            .unpack(&instant.state)
                            .local(agent)
                            .triggers(listening)
                            .next()
                            .is_some()
                        {
                            instant.queue.push_front(Command::Step(
                                agent,
                                Stimulus::Signal(signal),
                                by,
                            ));
                        }
                    }
                }
                Some(Command::Send { link, message, is_delayed }) => {
                    if !self.send(&mut instant, &mut last, link, message)? {
                        return Ok(());
                    } else if !is_delayed {
                        self.deliver_at_once(&mut instant, link, message)?;
                    }
                }
                Some(command @ Command::Lose(..)) => self.record(&mut last, command, None),
                Some(first @ Command::Step(agent, stimulus, by)) => {
                    // The listeners of a signal hear it in any order.
                    let is_heard = |it: &&_| matches!(it, Command::Step(_, Stimulus::Signal(_), _));
                    let others = instant.queue.iter().take_while(is_heard).count();
                    for place in 0..if is_heard(&&first) { others } else { 0 } {
                        let mut other = instant.clone();
                        if let Some(Command::Step(agent, ..)) = other.queue.remove(place) {
                            other.queue.push_front(first);
                            self.step(other, last, agent, stimulus, by)?;
                        }
                    }
                    return self.step(instant, last, agent, stimulus, by);
                }
                None => break,
            }
        }
        let holding = self.explorer.holding(&instant.state);
        for &(agent, condition) in &holding {
            self.step(instant.clone(), last, agent, condition, None)?;
        }
        if holding.is_empty() && instant.pace != (Pace::AtOnce { has_overtaken: false }) {
            let way = self.way_to(last);
            for outcome in way.iter().filter_map(|record| record.outcome) {
                self.explorer.steps.outcomes[outcome].is_taken = true;
            }
            self.ends.push((instant.state, way));
        }
        Ok(())
    }

    fn step(
        &mut self,
        instant: Instant,
        last: Last,
        agent: MemberId,
        stimulus: Stimulus,
        by: Option<MemberId>,
    ) -> Result<(), Interruption> {
        let Explorer { steps, tables, .. } = &mut *self.explorer;
        let outcomes = steps.find(tables, &instant.state, agent, stimulus).range();
        let copies = core::iter::repeat_n((instant, last), outcomes.len());
        'outcomes: for (outcome, (mut instant, mut last)) in outcomes.zip(copies) {
            self.record(&mut last, Command::Step(agent, stimulus, by), Some(outcome));
            if let Some(fault) = &self.explorer.steps.outcomes[outcome].fault {
                // Without overtaking, separate moves find the same fault.
                if instant.pace == (Pace::AtOnce { has_overtaken: false }) {
                    continue;
                }
                return Err(self.fault(Fault::clone(fault), last));
            }
            self.explorer.take(&mut instant.state, outcome)?;
            for place in 0..self.explorer.steps.outcomes[outcome].commands.len() {
                let command = self.explorer.steps.outcomes[outcome].commands[place];
                match command {
                    Command::Send { link, message, is_delayed } if instant.pace == Pace::Later => {
                        self.has_sent_without_delay |= !is_delayed;
                        if !self.send(&mut instant, &mut last, link, message)? {
                            continue 'outcomes;
                        }
                    }
                    Command::Send { link, .. } if self.is_crowded(&instant, link) => {
                        continue 'outcomes;
                    }
                    _ => instant.queue.push_back(command),
                }
            }
            self.next.push((instant, last));
        }
        Ok(())
    }

    /// Gives `false` if the move has to wait for room.
    fn send(
        &mut self,
        instant: &mut Instant,
        last: &mut Last,
        link: LinkId,
        message: MessageId,
    ) -> Result<bool, Interruption> {
        match send(&mut self.explorer.tables, &mut instant.state, link, message)? {
            Sent::UnderWay(_) => {}
            Sent::Lost => self.record(last, Command::Lose(link, message), None),
            Sent::Overflows if instant.pace != (Pace::AtOnce { has_overtaken: false }) => {
                let tables = &self.explorer.tables;
                let link = &tables.links[link.0 as usize];
                let text = format!(
                    "{} has room for {}, and {} does not fit; give it more room, loss or back \
                     pressure, or let timers wait for messages",
                    tables.link_name(link),
                    link.link.capacity,
                    tables.message_text(message),
                );
                return Err(self.fault(Fault::new(FailureKind::LinkFull, text), *last));
            }
            Sent::Waits | Sent::Overflows => return Ok(false),
        }
        Ok(true)
    }

    /// Messages that wait for their turn count against their link's capacity too.
    fn is_crowded(&mut self, instant: &Instant, id: LinkId) -> bool {
        let is_on_link = |it: &&_| matches!(it, Command::Send { link, .. } if *link == id);
        let link = &mut self.explorer.tables.links[id.0 as usize];
        let is_crowded = instant.queue.iter().filter(is_on_link).count() >= link.link.capacity;
        link.has_been_full |= is_crowded;
        is_crowded
    }

    /// Makes a message that has just been sent the next step, unless its link holds it back.
    fn deliver_at_once(
        &mut self,
        instant: &mut Instant,
        link: LinkId,
        message: MessageId,
    ) -> Result<(), Interruption> {
        let tables = &mut self.explorer.tables;
        let link = &mut tables.links[link.0 as usize];
        let (from, to, part) = (link.from, link.to, link.part);
        let mut exits = link.exits(tables.packing.get(&instant.state, part)).iter();
        if let Some(exit) = exits.rfind(|exit| exit.message == message && !exit.is_loss) {
            tables.packing.set(&mut instant.state, part, exit.rest)?;
            let has_overtaken = instant.pace == Pace::AtOnce { has_overtaken: true }
                || instant.queue.iter().any(|command| !matches!(command, Command::Send { .. }))
                || !self.explorer.holding(&instant.state).is_empty();
            instant.pace = Pace::AtOnce { has_overtaken };
            instant.queue.push_front(Command::Step(to, Stimulus::Message(message), Some(from)));
        }
        Ok(())
    }

    fn record(&mut self, last: &mut Last, command: Command, outcome: Option<usize>) {
        self.records.push((Record { command, outcome }, last.replace(self.records.len())));
    }

    fn way_to(&self, last: Last) -> Vec<Record> {
        let backwards = core::iter::successors(last, |&later| self.records[later].1);
        let mut way: Vec<_> = backwards.map(|place| self.records[place].0).collect();
        way.reverse();
        way
    }

    fn fault(&self, fault: Fault, last: Last) -> Interruption {
        Interruption::Fault(Box::new((fault, self.way_to(last))))
    }
}
