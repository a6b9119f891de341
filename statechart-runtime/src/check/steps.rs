//! Remembers every way that a step can go, so that users' code runs once for each.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::RefCell;
use core::ops::Range;
use std::panic::{AssertUnwindSafe, catch_unwind};

use statechart_macros::inlined;

use super::context::{Choice, Extreme, Log, Request, Run, Sample};
use super::host::{Local, SignalId, Stimulus};
use super::link::{LinkId, MessageId};
use super::setup::MemberId;
use super::state::{Tables, Unpacked};
use super::store::Part;
use super::value::{Map, Set, Value};
use super::verdict::Fault;
use crate::agent::ErrorKind;
use crate::agent::event::TraceEvent;
use crate::chart::{Delay, StateId};

const MOST_WAYS: usize = 1 << 16;

/// Something that is to be done before a move ends.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Command {
    /// With the agent that has caused it, unless that is the outside or a timer.
    Step(MemberId, Stimulus, Option<MemberId>),
    Send {
        link: LinkId,
        message: MessageId,
        is_delayed: bool,
    },
    Lose(LinkId, MessageId),
    Fire(SignalId, Option<MemberId>),
}

/// One way that a step can go.
pub(super) struct Outcome {
    pub agent: MemberId,
    pub local: u32,
    /// If it has changed.
    pub world: Option<u32>,
    pub commands: Box<[Command]>,
    pub events: Box<[TraceEvent]>,
    pub fault: Option<Box<Fault>>,
    /// A move has gone this way.
    pub is_taken: bool,
}

/// A step is looked up by its agent's local state, and then by each part that it goes on to read.
#[derive(Clone, Copy)]
enum Node {
    /// Its branches are found by this number and the part's.
    Reads(Part, u32),
    Ends(Outcomes),
}

#[derive(Clone, Copy)]
pub(super) struct Outcomes {
    start: u32,
    end: u32,
    /// None of them changes or asks for anything.
    pub are_idle: bool,
}

impl Outcomes {
    #[inline]
    pub fn range(self) -> Range<usize> {
        self.start as usize..self.end as usize
    }
}

/// An [`Outcome`] before its values have numbers.
#[derive(PartialEq, Eq, Hash)]
struct Way {
    local: Local,
    world: Option<Value>,
    requests: Vec<Request>,
    events: Vec<TraceEvent>,
    fault: Option<Fault>,
}

/// What can only be ruled out by a search that allows for it from the start. The first search does
/// not, and gives way to another when it meets a need for one of these.
#[derive(Clone, Copy, Default, PartialEq)]
pub(super) struct Allowances {
    /// A chart that has completed may be started again, and so has to keep its messages.
    pub restarts: bool,
    /// A step may lead to others in the same move, which a message without delay could overtake.
    pub cascades: bool,
}

pub(super) struct Steps {
    pub outcomes: Vec<Outcome>,
    pub allowed: Allowances,
    pub needed: Allowances,
    /// For each agent.
    roots: Vec<Map<u64, Node>>,
    branches: Map<(u32, u32), Node>,
    /// For each agent and local state, a bit for each of the first 64 messages: it is known to do
    /// nothing there. With duplication, most deliveries are of such messages.
    idle_messages: Vec<Vec<u64>>,
    heap_bytes: usize,
}

#[inline]
fn root_key(local: u32, stimulus: Stimulus) -> u64 {
    let (kind, number) = match stimulus {
        Stimulus::Start => (0, 0),
        Stimulus::Stop => (0, 1),
        Stimulus::Message(message) => (1, message.0),
        Stimulus::Signal(signal) => (2, signal.0),
        Stimulus::Trigger(trigger) => (3, trigger.0.into()),
    };
    u64::from(local) << 32 | u64::from(number) << 2 | kind
}

impl Steps {
    pub fn new(agents: usize, allowed: Allowances) -> Self {
        let (roots, branches) = (alloc::vec![Map::default(); agents], Map::default());
        let (outcomes, idle_messages) = (Vec::new(), alloc::vec![Vec::new(); agents]);
        Self { outcomes, allowed, needed: allowed, roots, branches, idle_messages, heap_bytes: 0 }
    }

    #[inline]
    pub fn is_known_idle(&self, agent: MemberId, local: u32, message: MessageId) -> bool {
        let bits = self.idle_messages[agent.index()].get(local as usize);
        message.0 < u64::BITS && bits.is_some_and(|bits| bits >> message.0 & 1 == 1)
    }

    /// There are none if the stimulus is a condition that does not hold, or a rate of zero.
    #[inlined]
    pub fn find(
        &mut self,
        tables: &mut Tables<'_>,
        state: &[u64],
        agent: MemberId,
        stimulus: Stimulus,
    ) -> Outcomes {
        let key = root_key(tables.packing.get(state, agent.part()), stimulus);
        let mut node = self.roots[agent.index()].get(&key);
        loop {
            node = match node {
                Some(&Node::Ends(outcomes)) => return outcomes,
                Some(&Node::Reads(part, fork)) => {
                    self.branches.get(&(fork, tables.packing.get(state, part)))
                }
                None => return self.learn(tables, state, agent, stimulus),
            };
        }
    }

    #[cold]
    fn learn(
        &mut self,
        tables: &mut Tables<'_>,
        state: &[u64],
        agent: MemberId,
        stimulus: Stimulus,
    ) -> Outcomes {
        let keeps_late_mail = self.allowed.restarts;
        let mut trial = Trial {
            state: tables.unpack(state),
            agent,
            stimulus,
            keeps_late_mail,
            reads: Vec::new(),
        };
        let layout = tables.setup.member(agent).layout;
        self.needed.restarts |=
            stimulus == Stimulus::Start && trial.state.local(agent).has_completed(layout);
        let (ways, reads) = (trial.every_way(), trial.reads);

        let (before, start) = (tables.packing.get(state, agent.part()), self.outcomes.len());
        ways.into_iter().for_each(|way| self.add_outcome(tables, agent, way));
        let is_idle = |it: &Outcome| {
            it.local == before && it.world.is_none() && it.commands.is_empty() && it.fault.is_none()
        };
        let are_idle = self.outcomes[start..].iter().all(is_idle);
        self.outcomes[start..].iter_mut().for_each(|outcome| outcome.is_taken = are_idle);
        let outcomes = Outcomes { start: start as u32, end: self.outcomes.len() as u32, are_idle };

        if let Stimulus::Message(MessageId(bit @ ..64)) = stimulus
            && are_idle
            && reads.is_empty()
        {
            let idle = &mut self.idle_messages[agent.index()];
            idle.resize(tables.locals[agent.index()].len(), 0);
            idle[before as usize] |= 1 << bit;
        }

        // Numbers of forks only have to differ, and each new fork adds a branch.
        let mut next_fork = self.branches.len() as u32;
        let mut node_for = |part: Option<&Part>| {
            next_fork += 1;
            part.map_or(Node::Ends(outcomes), |&part| Node::Reads(part, next_fork))
        };
        let root = self.roots[agent.index()].entry(root_key(before, stimulus));
        let mut node = *root.or_insert_with(|| node_for(reads.first()));
        let mut later = reads.iter().skip(1);
        while let Node::Reads(part, fork) = node {
            let (branch, next) = ((fork, tables.packing.get(state, part)), later.next());
            node = *self.branches.entry(branch).or_insert_with(|| node_for(next));
        }
        outcomes
    }

    fn add_outcome(&mut self, tables: &mut Tables<'_>, agent: MemberId, way: Way) {
        let step = |on, stimulus| Command::Step(on, stimulus, Some(agent));
        let commands = way.requests.into_iter().map(|request| match request {
            Request::Send { to, message, is_delayed } => {
                let message = MessageId(tables.messages.number(message));
                if to == agent && !is_delayed {
                    return step(to, Stimulus::Message(message));
                }
                Command::Send { link: tables.link_between(agent, to), message, is_delayed }
            }
            Request::Fire(signal) => {
                Command::Fire(SignalId(tables.signals.number(signal)), Some(agent))
            }
            Request::Start(other) => step(other, Stimulus::Start),
            Request::Stop(other) => step(other, Stimulus::Stop),
        });
        let commands: Box<[_]> = commands.collect();
        self.needed.cascades |= commands.iter().any(|it| !matches!(it, Command::Send { .. }));
        self.heap_bytes += 32 + size_of_val(&*commands) + size_of_val(&*way.events);
        self.outcomes.push(Outcome {
            agent,
            local: tables.locals[agent.index()].number(way.local),
            world: way.world.map(|world| tables.worlds.number(world)),
            commands,
            events: way.events.into(),
            fault: way.fault.map(Box::new),
            is_taken: false,
        });
    }

    pub fn bytes(&self) -> usize {
        let roots: usize = self.roots.iter().map(Map::allocation_size).sum();
        roots + self.branches.allocation_size() + size_of_val(&self.outcomes[..]) + self.heap_bytes
    }
}

/// Runs the user's code for one step.
struct Trial<'a> {
    state: Unpacked<'a>,
    agent: MemberId,
    stimulus: Stimulus,
    keeps_late_mail: bool,
    /// Of all its runs.
    reads: Vec<Part>,
}

impl Trial<'_> {
    /// Counts through the choices as an odometer does.
    fn every_way(&mut self) -> Set<Way> {
        let (mut ways, mut choices) = (Set::default(), Vec::new());
        for count in 1.. {
            let (Some(mut way), log) = self.run(&choices, None) else { break };
            let member = self.state.tables.setup.member(self.agent);
            let refuse = |state, what| Some(Fault::of(member, state, ErrorKind::NeedsModel(what)));
            if let Some(sample) = self.telling_sample(&way, &log) {
                let clock = "the clock, other than for a delay,";
                let draw = "a draw other than `chance` and `pick` that is not only for a delay";
                way.fault = refuse(sample.state, if sample.is_clock { clock } else { draw });
            } else if count > MOST_WAYS {
                way.fault = refuse(StateId::ROOT, "a step that can go more than 65,536 ways");
            }
            let has_failed = way.fault.is_some();
            ways.insert(way);
            choices = log.choices;
            while choices.pop_if(|last| last.taken + 1 == last.of).is_some() {}
            match choices.last_mut() {
                Some(last) if !has_failed => last.taken += 1,
                _ => break,
            }
        }
        ways
    }

    /// Finds a sample that is not just for a delay, by running the step with each at its extremes.
    /// That has to change a delay, and nothing else.
    fn telling_sample(&mut self, way: &Way, log: &Log) -> Option<Sample> {
        if way.fault.as_ref().is_some_and(Fault::is_refusal) {
            return None;
        }
        // Unlike the delays themselves, their text is equal when they are NaN.
        let text = |delays: &[Delay]| alloc::format!("{delays:?}");
        let mut samples = log.samples.iter().copied().enumerate();
        let telling = samples.find(|&(number, sample)| {
            let runs = [Extreme::Low, Extreme::High];
            let runs = runs.map(|extreme| self.run(&log.choices, Some((number, extreme))));
            let moves_delay = runs.iter().any(|run| text(&run.1.delays) != text(&log.delays));
            runs.iter().any(|run| run.0.as_ref() != Some(way))
                || !(sample.is_for_timer || moves_delay || way.fault.is_some())
        });
        telling.map(|(_, sample)| sample)
    }

    fn run(&mut self, choices: &[Choice], extreme: Option<(usize, Extreme)>) -> (Option<Way>, Log) {
        let Self { state, agent, stimulus, keeps_late_mail, .. } = *self;
        let reads = core::mem::take(&mut self.reads);
        let log = RefCell::new(Log { reads, choices: choices.into(), ..Log::default() });
        let run = Run { state, agent, keeps_late_mail, extreme, log };
        let (member, setup, mut world) = (run.member(), run.setup(), state.world().to_box());
        let after = catch_unwind(AssertUnwindSafe(|| (member.step)(&run, stimulus, &mut world)));
        let (before, mut log) = (state.local(agent), run.log.into_inner());
        self.reads = core::mem::take(&mut log.reads);
        let (local, fault) = match (after, log.fault.take()) {
            (Ok(None), None) => return (None, log),
            (Ok(Some(local)), None) => (local, None),
            (Err(panic), None) => (before.clone(), Some(Fault::of_panic(&member.name, &*panic))),
            (_, fault) => (before.clone(), fault),
        };
        let world = Some((setup.unbox_world)(world)).filter(|world| world != state.world());
        let (requests, events) =
            (core::mem::take(&mut log.requests), core::mem::take(&mut log.events));
        (Some(Way { local, world, requests, events, fault }), log)
    }
}
