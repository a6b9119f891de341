//! Visits every state breadth first, so that the first failure found has a shortest way to it.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::time::Duration;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use super::instant::Record;
use super::moves::{Explorer, Interruption, Move};
use super::setup::Setup;
use super::state::Unpacked;
use super::steps::Allowances;
use super::store::{StateIndex, Store, UNSTARTED};
use super::trace::Trace;
use super::verdict::{Failure, FailureKind, Fault, Pass, Progress, grouped};

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Claim {
    Always,
    Sometimes,
    CanAlwaysReach,
    AcceptedEnd,
}

pub(super) struct Property {
    pub claim: Claim,
    pub name: String,
    pub holds: Box<dyn Fn(Unpacked<'_>) -> bool>,
}

pub(super) struct Limits {
    pub states: u64,
    pub bytes: usize,
    pub progress_every: Duration,
    pub on_progress: Box<dyn Fn(Progress)>,
}

/// A fault in a state, or in a move from it.
struct Found {
    at: StateIndex,
    fault: Fault,
    last_move: Option<Vec<Record>>,
}

impl Found {
    fn new(at: StateIndex, kind: FailureKind, text: String) -> Self {
        Self { at, fault: Fault::new(kind, text), last_move: None }
    }
}

struct Search<'a> {
    properties: &'a [Property],
    limits: &'a Limits,
    explorer: Explorer<'a>,
    store: Store,
    moves: u64,
    /// For each property that needs it, the states in which it has been seen to hold.
    witnesses: Vec<Vec<StateIndex>>,
    /// Only kept if some property needs them.
    edges: Option<Edges>,
    /// Each time that the states have doubled: how many values each part had taken.
    sizes: Vec<Vec<usize>>,
    last_progress: Instant,
    /// Kept between states to save allocations.
    listed: Vec<Move>,
    ends: Vec<u64>,
    /// The state before, with its ends. They wait to be added until their slots have been fetched.
    waiting: (Option<StateIndex>, Vec<u64>),
}

/// The moves of each state in turn.
#[derive(Default)]
struct Edges {
    counts: Vec<u32>,
    targets: Vec<StateIndex>,
}

pub(super) fn search(
    setup: &Setup,
    properties: &[Property],
    limits: &Limits,
) -> Result<Pass, Failure> {
    let mut allowed = Allowances::default();
    loop {
        let mut search = Search {
            properties,
            limits,
            explorer: Explorer::new(setup, allowed),
            store: Store::new(),
            moves: 0,
            witnesses: vec![Vec::new(); properties.len()],
            edges: properties
                .iter()
                .any(|it| it.claim == Claim::CanAlwaysReach)
                .then(Edges::default),
            sizes: Vec::new(),
            last_progress: Instant::now(),
            listed: Vec::new(),
            ends: Vec::new(),
            waiting: (None, Vec::new()),
        };
        let result = search.visit_all();
        allowed = search.explorer.steps.needed;
        if allowed == search.explorer.steps.allowed {
            return match result.and_then(|()| search.judge_reachability()) {
                Ok(()) => Ok(Pass::new(search.progress(), properties, &search.explorer)),
                Err(found) => Err(search.explain(found)),
            };
        }
    }
}

impl Search<'_> {
    /// Also stops once it needs more than it has allowed for.
    fn visit_all(&mut self) -> Result<(), Found> {
        let mut level = UNSTARTED..UNSTARTED + 1;
        while !level.is_empty() {
            // A state of this level that is at fault is nearer than a move from it that is.
            let mut faulty_move = None;
            for at in level.clone() {
                self.test_properties(at)?;
                match self.retry(at, Self::make_moves) {
                    Ok(()) if self.ends.is_empty() => self.judge_end(at)?,
                    Ok(()) => {}
                    Err(found) => _ = faulty_move.get_or_insert(found),
                }
                if self.explorer.steps.needed != self.explorer.steps.allowed {
                    return Ok(());
                } else if faulty_move.is_none() {
                    self.ends
                        .chunks_exact(self.store.width)
                        .for_each(|end| self.store.prefetch(end));
                    self.add_waiting();
                    self.waiting.0 = Some(at);
                    core::mem::swap(&mut self.waiting.1, &mut self.ends);
                    self.keep_to_limits(at)?;
                }
            }
            faulty_move.map_or(Ok(()), Err)?;
            self.add_waiting();
            level = level.end..self.store.len();
        }
        Ok(())
    }

    /// Works on a state, and begins again whenever a number has outgrown its part.
    #[inline]
    fn retry<T>(
        &mut self,
        at: StateIndex,
        work: impl Fn(&mut Self, StateIndex) -> Result<T, Interruption>,
    ) -> Result<T, Found> {
        loop {
            match work(self, at) {
                Ok(done) => return Ok(done),
                Err(Interruption::TooNarrow(part)) => {
                    self.add_waiting();
                    self.store.widen(&mut self.explorer.tables.packing, part);
                }
                Err(Interruption::Fault(fault)) => {
                    return Err(Found { at, fault: fault.0, last_move: Some(fault.1) });
                }
            }
        }
    }

    fn list_moves(&mut self, at: StateIndex) {
        self.listed.clear();
        match at {
            UNSTARTED => self.listed.push(Move::START),
            _ => self.explorer.list_moves(self.store.get(at), &mut self.listed),
        }
    }

    fn make_moves(&mut self, at: StateIndex) -> Result<(), Interruption> {
        self.list_moves(at);
        self.ends.clear();
        let state = self.store.get(at);
        self.listed.iter().try_for_each(|next| self.explorer.make(state, next, &mut self.ends))
    }

    fn add_waiting(&mut self) {
        let Some(from) = self.waiting.0.take() else { return };
        let mut count = 0;
        self.store.insert(&self.waiting.1, from, |to| {
            count += 1;
            self.edges.iter_mut().for_each(|edges| edges.targets.push(to));
        });
        self.edges.iter_mut().for_each(|edges| edges.counts.push(count));
        self.moves += if from == UNSTARTED { 0 } else { count.into() };
    }

    fn holds(&self, property: &Property, at: StateIndex) -> Result<bool, Found> {
        let state = self.explorer.tables.unpack(self.store.get(at));
        catch_unwind(AssertUnwindSafe(|| (property.holds)(state))).map_err(|panic| {
            let fault = Fault::of_panic(&format!("the property {:?}", property.name), &*panic);
            Found { at, fault, last_move: None }
        })
    }

    fn test_properties(&mut self, at: StateIndex) -> Result<(), Found> {
        for (number, property) in self.properties.iter().enumerate().filter(|_| at != UNSTARTED) {
            match property.claim {
                Claim::Always if !self.holds(property, at)? => {
                    let text = format!("{:?} does not always hold", property.name);
                    return Err(Found::new(at, FailureKind::Always, text));
                }
                Claim::Sometimes if !self.witnesses[number].is_empty() => {}
                Claim::Sometimes | Claim::CanAlwaysReach if self.holds(property, at)? => {
                    self.witnesses[number].push(at);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// No move changes this state.
    fn judge_end(&self, at: StateIndex) -> Result<(), Found> {
        let deadlock = |text: &str| Err(Found::new(at, FailureKind::Deadlock, text.into()));
        if at == UNSTARTED {
            return deadlock(
                "nothing can start: there are no agents, or their links are too small",
            );
        }
        let state = self.explorer.tables.unpack(self.store.get(at));
        let mut is_accepted = !state.tables.setup.member_ids().any(|id| state.is_running(id));
        for property in self.properties.iter().filter(|it| it.claim == Claim::AcceptedEnd) {
            is_accepted = is_accepted || self.holds(property, at)?;
        }
        if is_accepted {
            return Ok(());
        }
        deadlock("deadlock: no move changes the state, and it is not an accepted end")
    }

    fn judge_reachability(&mut self) -> Result<(), Found> {
        let sources = self.edges.take().map(|edges| edges.reversed());
        for (property, witnesses) in self.properties.iter().zip(&mut self.witnesses) {
            let name = &property.name;
            if property.claim == Claim::Sometimes && witnesses.is_empty() {
                let text = format!("{name:?} holds in no state");
                return Err(Found::new(UNSTARTED, FailureKind::Sometimes, text));
            }
            let Some((starts, sources)) = &sources else { continue };
            if property.claim == Claim::CanAlwaysReach {
                let mut can_reach = vec![false; self.store.len() as usize];
                witnesses.iter().for_each(|&at| can_reach[at as usize] = true);
                while let Some(at) = witnesses.pop() {
                    let earlier = &sources[starts[at as usize]..starts[at as usize + 1]];
                    let is_new =
                        |&&from: &&_| !core::mem::replace(&mut can_reach[from as usize], true);
                    witnesses.extend(earlier.iter().filter(is_new));
                }
                if let Some(at) = (1..self.store.len()).find(|&at| !can_reach[at as usize]) {
                    let text = format!("{name:?} can no longer be reached");
                    return Err(Found::new(at, FailureKind::CanAlwaysReach, text));
                }
            }
        }
        Ok(())
    }

    fn progress(&self) -> Progress {
        let Explorer { tables, steps, .. } = &self.explorer;
        let witnesses: usize = self.witnesses.iter().map(|states| size_of_val(&states[..])).sum();
        // The edges will be needed in both directions.
        let edges = self.edges.as_ref().map_or(0, |it| 8 * it.targets.len() + 12 * it.counts.len());
        let bytes = self.store.bytes() + tables.bytes() + steps.bytes() + witnesses + edges;
        Progress { states: u64::from(self.store.len()) - 1, moves: self.moves, bytes }
    }

    fn keep_to_limits(&mut self, at: StateIndex) -> Result<(), Found> {
        let (tables, mut limit) = (&self.explorer.tables, None);
        if u64::from(self.store.len()) >> self.sizes.len() > 0 {
            self.sizes.push(tables.sizes());
        }
        if u64::from(self.store.len()) - 1 > self.limits.states {
            limit = Some(format!("{} states", grouped(self.limits.states)));
        } else if at.is_multiple_of(64) {
            let progress = self.progress();
            if progress.bytes > self.limits.bytes {
                limit = Some(format!("{} bytes", grouped(self.limits.bytes as u64)));
            } else if self.last_progress.elapsed() >= self.limits.progress_every {
                (self.limits.on_progress)(progress);
                self.last_progress = Instant::now();
            }
        }
        let Some(limit) = limit else { return Ok(()) };
        let earlier = self.sizes.iter().rev().nth(1).map_or(&[][..], |sizes| sizes);
        let text = format!("it has passed its limit of {limit}{}", tables.growth(earlier));
        Err(Found::new(UNSTARTED, FailureKind::NotFinished, text))
    }

    fn explain(&mut self, Found { at, fault, last_move }: Found) -> Failure {
        let (mut moves, mut to) = (Vec::new(), at);
        while to != UNSTARTED {
            let from = self.store.parents[to as usize];
            let way = self.retry(from, |search, from| search.way_between(from, to));
            moves.push(way.unwrap_or_else(|_| unreachable!("these moves have been made before")));
            to = from;
        }
        moves.reverse();
        let is_in_move = last_move.is_some();
        moves.extend(last_move);
        let state = self.explorer.tables.unpack(self.store.get(at));
        let has_trace = !moves.is_empty() && fault.kind != FailureKind::NotFinished;
        let trace = has_trace.then(|| Trace::new(&self.explorer, &moves, state, is_in_move));
        Failure::new(fault, trace, self.progress())
    }

    /// The fewest steps that make a move from one state to the other.
    fn way_between(
        &mut self,
        from: StateIndex,
        to: StateIndex,
    ) -> Result<Vec<Record>, Interruption> {
        self.list_moves(from);
        let mut ends = Vec::new();
        for next in &self.listed {
            ends.extend(self.explorer.follow(self.store.get(from), next)?);
        }
        let ways = ends.into_iter().filter(|end| end.0 == self.store.get(to)).map(|end| end.1);
        Ok(ways.min_by_key(Vec::len).expect("a state is reached from its parent"))
    }
}

impl Edges {
    /// The sources of the moves into each state in turn, and where each state's begin.
    fn reversed(self) -> (Vec<usize>, Vec<StateIndex>) {
        let mut starts = vec![0; self.counts.len() + 1];
        self.targets.iter().for_each(|&to| starts[to as usize] += 1);
        (1..starts.len()).for_each(|at| starts[at] += starts[at - 1]);
        let mut sources = vec![UNSTARTED; self.targets.len()];
        let each_from = (0..)
            .zip(self.counts)
            .flat_map(|(from, count)| core::iter::repeat_n(from, count as usize));
        for (from, to) in each_from.zip(self.targets) {
            starts[to as usize] -= 1;
            sources[starts[to as usize]] = from;
        }
        (starts, sources)
    }
}
