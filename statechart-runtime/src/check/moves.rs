//! The moves that a state allows, and the states that they lead to.

use alloc::vec::Vec;

use super::host::{Armed, SignalId, Stimulus};
use super::instant::Record;
use super::link::{Exit, LinkId, MessageId, Sent};
use super::setup::{Input, MemberId, Setup, Times};
use super::state::Tables;
use super::steps::{Allowances, Command, Steps};
use super::store::{Part, TooNarrow, are_equal};
use super::verdict::Fault;

/// A timer, a delivery, a loss or an input.
#[derive(Clone, Copy)]
pub(super) struct Move {
    /// `None` starts every chart.
    pub command: Option<Command>,
    /// What it does to its link, or to the count of its input.
    pub change: Option<(Part, u32)>,
}

impl Move {
    pub const START: Self = Self { command: None, change: None };
}

/// Why a move has not been followed to its end.
pub(super) enum Interruption {
    TooNarrow(Part),
    /// With the steps that have led to it.
    Fault(alloc::boxed::Box<(Fault, Vec<Record>)>),
}

impl From<TooNarrow> for Interruption {
    fn from(TooNarrow(part): TooNarrow) -> Self {
        Self::TooNarrow(part)
    }
}

pub(super) struct Explorer<'a> {
    pub tables: Tables<'a>,
    pub steps: Steps,
    pub has_conditions: bool,
    /// What each input begins with.
    inputs: Vec<Command>,
}

impl<'a> Explorer<'a> {
    pub fn new(setup: &'a Setup, mut allowed: Allowances) -> Self {
        let mut tables = Tables::new(setup);
        let inputs = setup.inputs.iter().map(|(input, _)| match input {
            Input::Message(to, message) => {
                let message = MessageId(tables.messages.number(message.clone()));
                Command::Step(*to, Stimulus::Message(message), None)
            }
            Input::Signal(signal) => Command::Fire(SignalId(tables.signals.number(*signal)), None),
        });
        let inputs = inputs.collect();
        let mut triggers = setup.members.iter().flat_map(|member| member.layout.triggers);
        let has_conditions = triggers.any(|it| it.kind == crate::chart::TriggerKind::Condition);
        allowed.cascades |= has_conditions;
        Self { tables, steps: Steps::new(setup.members.len(), allowed), has_conditions, inputs }
    }

    pub fn list_moves(&mut self, state: &[u64], moves: &mut Vec<Move>) {
        let Tables { setup, packing, links, locals, .. } = &mut self.tables;
        for (input, (&command, (_, times))) in self.inputs.iter().zip(&setup.inputs).enumerate() {
            let part = setup.input_part(input);
            let change = match (*times, packing.get(state, part)) {
                (Times::Forever, _) => None,
                (Times::Once, 0) => Some((part, 1)),
                (Times::UpTo(most), given) if given < most => Some((part, given + 1)),
                _ => continue,
            };
            moves.push(Move { command: Some(command), change });
        }
        let timers_wait = setup.timers_wait
            && links.iter().filter(|link| link.from != link.to).any(|link| {
                link.contents.get(packing.get(state, link.part)).iter().any(|it| !it.has_arrived)
            });
        for (id, link) in (0..).map(LinkId).zip(links) {
            let (contents, (from, to, part)) =
                (packing.get(state, link.part), (link.from, link.to, link.part));
            if contents == 0 || timers_wait && from == to {
                continue;
            }
            let local = packing.get(state, to.part());
            for &Exit { message, is_loss, rest } in link.exits(contents) {
                if rest == contents && self.steps.is_known_idle(to, local, message) {
                    continue;
                }
                let delivery = Command::Step(to, Stimulus::Message(message), Some(from));
                let command = Some(if is_loss { Command::Lose(id, message) } else { delivery });
                moves.push(Move { command, change: (rest != contents).then_some((part, rest)) });
            }
        }
        for agent in setup.member_ids().filter(|_| !timers_wait) {
            let local = locals[agent.index()].get(packing.get(state, agent.part()));
            for trigger in local.triggers(Armed::Timer) {
                let command = Command::Step(agent, Stimulus::Trigger(trigger), None);
                moves.push(Move { command: Some(command), change: None });
            }
        }
    }

    /// Adds the other states that a move can lead to, one after another.
    #[inline]
    pub fn make(
        &mut self,
        state: &[u64],
        next: &Move,
        ends: &mut Vec<u64>,
    ) -> Result<(), Interruption> {
        let start = ends.len();
        if !self.make_simply(state, next, ends)? {
            ends.truncate(start);
            let others = self.follow(state, next)?.into_iter().filter(|end| end.0 != state);
            ends.extend(others.flat_map(|end| end.0));
        }
        Ok(())
    }

    /// A short cut for the usual move, which is a loss or one step that only sends. Gives up with
    /// `false` on any other.
    #[inline]
    fn make_simply(
        &mut self,
        state: &[u64],
        next: &Move,
        ends: &mut Vec<u64>,
    ) -> Result<bool, TooNarrow> {
        let (outcomes, is_idle) = match next.command {
            Some(Command::Step(agent, stimulus, _)) => {
                let outcomes = self.steps.find(&mut self.tables, state, agent, stimulus);
                (outcomes.range(), outcomes.are_idle)
            }
            Some(Command::Lose(..)) => (0..0, true),
            _ => return Ok(false),
        };
        let begin = |tables: &Tables<'_>, ends: &mut Vec<u64>| {
            let start = ends.len();
            ends.extend(state.iter().copied());
            next.change
                .map_or(Ok(()), |(part, to)| tables.packing.set(&mut ends[start..], part, to))?;
            Ok(start)
        };
        if is_idle {
            if next.change.is_some() {
                begin(&self.tables, ends)?;
            }
            return Ok(true);
        }
        for number in outcomes {
            let start = begin(&self.tables, ends)?;
            let (end, outcome) = (&mut ends[start..], &self.steps.outcomes[number]);
            if outcome.fault.is_some() {
                return Ok(false);
            }
            for &command in &outcome.commands {
                let Command::Send { link, message, is_delayed } = command else { return Ok(false) };
                if self.steps.allowed.cascades && !is_delayed
                    || matches!(
                        send(&mut self.tables, end, link, message)?,
                        Sent::Waits | Sent::Overflows
                    )
                {
                    return Ok(false);
                }
            }
            self.take(end, number)?;
            if self.has_conditions && !self.holding(end).is_empty() {
                return Ok(false);
            }
            self.steps.outcomes[number].is_taken = true;
            if are_equal(end, state) {
                ends.truncate(start);
            }
        }
        Ok(true)
    }

    /// Changes the agent and the world as an outcome says.
    #[inline]
    pub fn take(&self, state: &mut [u64], outcome: usize) -> Result<(), TooNarrow> {
        let (outcome, Tables { packing, setup, .. }) =
            (&self.steps.outcomes[outcome], &self.tables);
        packing.set(state, outcome.agent.part(), outcome.local)?;
        outcome.world.map_or(Ok(()), |world| packing.set(state, setup.world_part(), world))
    }

    /// The armed conditions that hold.
    pub fn holding(&mut self, state: &[u64]) -> Vec<(MemberId, Stimulus)> {
        let mut holding = Vec::new();
        for agent in self.tables.setup.member_ids().filter(|_| self.has_conditions) {
            for place in 0.. {
                let local = self.tables.unpack(state).local(agent);
                let Some(trigger) = local.triggers(Armed::Condition).nth(place) else { break };
                let stimulus = Stimulus::Trigger(trigger);
                if !self.steps.find(&mut self.tables, state, agent, stimulus).range().is_empty() {
                    holding.push((agent, stimulus));
                }
            }
        }
        holding
    }
}

/// Puts a message on a link, if there is room.
#[inline]
pub(super) fn send(
    tables: &mut Tables<'_>,
    state: &mut [u64],
    link: LinkId,
    message: MessageId,
) -> Result<Sent, TooNarrow> {
    let link = &mut tables.links[link.0 as usize];
    let sent = link.send(tables.packing.get(state, link.part), message);
    if let Sent::UnderWay(contents) = sent {
        tables.packing.set(state, link.part, contents)?;
    }
    Ok(sent)
}
