//! Visits every state breadth first, so that the first failure found has a shortest way to it.

use alloc::boxed::Box;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::cmp::Reverse;
use core::mem::take;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Instant;

use super::instant::Follower;
use super::memo::Memo;
use super::moves::Moves;
use super::packing::{Numbers, PartId};
use super::setup::{Claim, Property, Setup};
use super::state::Unpacked;
use super::steps::{Allowances, Steps};
use super::store::{Store, UNSTARTED};
use super::trace::Trace;
use super::verdict::{Failure, FailureKind, Fault, Pass, Progress, grouped};

/// The ends of moves are stored, and the memory and the time looked at, after this many states.
const BATCH: u32 = 64;

struct Search<'a> {
    setup: &'a Setup,
    steps: Steps<'a>,
    moves: Moves,
    store: Store,
    /// The state that is being visited, or that is at fault.
    at: u32,
    state: Numbers,
    /// The fault is in a move from that state.
    ends_in_move: bool,
    /// For each property that needs it, the states in which it has been seen to hold.
    witnesses: Vec<Vec<u32>>,
    /// Each time that the states have doubled: how many values each part had taken.
    sizes: Vec<Vec<usize>>,
    last_progress: Instant,
}

pub(super) fn search(setup: &Setup, allowed: Allowances) -> Result<Pass, Failure> {
    let steps = Steps::new(setup, allowed);
    let mut search = Search {
        setup,
        moves: Moves {
            follower: Follower::default(),
            known: steps.watchers.is_empty().then(Memo::new),
        },
        steps,
        store: Store::new(setup.properties.iter().any(|it| it.claim == Claim::CanAlwaysReach)),
        at: UNSTARTED,
        state: Numbers::default(),
        ends_in_move: false,
        witnesses: vec![Vec::new(); setup.properties.len()],
        sizes: Vec::new(),
        last_progress: Instant::now(),
    };
    let (result, needed, progress) = (search.visit_all(), search.steps.needed, search.progress());
    if needed != search.steps.allowed {
        drop(search);
        return self::search(setup, needed);
    }
    match result.and_then(|()| search.judge_reachability()) {
        Ok(()) => Ok(Pass::new(progress, &search.steps)),
        Err(fault) => Err(Failure { trace: search.trace(&fault).map(Box::new), fault, progress }),
    }
}

impl Search<'_> {
    /// Also stops once it needs more than it has allowed for.
    fn visit_all(&mut self) -> Result<(), Fault> {
        let mut level = UNSTARTED..UNSTARTED + 1;
        while !level.is_empty() && self.steps.needed == self.steps.allowed {
            // A state of this level that is at fault is nearer than a move from it that is.
            let mut faulty_move = None;
            for at in level.clone() {
                self.load(at);
                self.test_properties()?;
                let mut is_end = true;
                let made = self.moves.make(&mut self.steps, &self.state, |change, _| {
                    is_end = false;
                    faulty_move.is_none().then(|| self.store.offer(at, change));
                });
                match made {
                    Ok(()) if is_end => self.judge_end()?,
                    Ok(()) => {}
                    Err(fault) => _ = faulty_move.get_or_insert((at, fault)),
                }
                if faulty_move.is_none() {
                    self.keep_to_limits()?;
                }
            }
            if let Some((at, fault)) = faulty_move {
                (self.at, self.ends_in_move) = (at, true);
                return Err(fault);
            }
            self.store.admit();
            level = level.end..self.store.len;
        }
        Ok(())
    }

    fn load(&mut self, at: u32) {
        self.at = at;
        self.steps.parts.packing.unpack(self.store.get(at), &mut self.state);
    }

    fn holds(&self, Property { name, holds, .. }: &Property) -> Result<bool, Fault> {
        catch_unwind(AssertUnwindSafe(|| holds(Unpacked(&self.steps.parts, &self.state))))
            .map_err(|panic| Fault::of_panic(&format!("the property {name:?}"), &*panic))
    }

    fn test_properties(&mut self) -> Result<(), Fault> {
        for (number, property) in self.setup.properties.iter().enumerate() {
            match property.claim {
                _ if self.at == UNSTARTED => {}
                Claim::Always if !self.holds(property)? => {
                    return Err(property.fault(FailureKind::Always, "does not always hold"));
                }
                Claim::Sometimes if !self.witnesses[number].is_empty() => {}
                Claim::Sometimes | Claim::CanAlwaysReach if self.holds(property)? => {
                    self.witnesses[number].push(self.at);
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// No move changes this state.
    fn judge_end(&self) -> Result<(), Fault> {
        if self.at == UNSTARTED {
            let text = "nothing can start: there are no agents, or their links are too small";
            return Err(Fault::new(FailureKind::Deadlock, text));
        }
        let state = Unpacked(&self.steps.parts, &self.state);
        let mut is_accepted = !self.setup.agents().any(|agent| state.local(agent).is_running());
        for property in self.setup.properties.iter().filter(|it| it.claim == Claim::AcceptedEnd) {
            is_accepted = is_accepted || self.holds(property)?;
        }
        let text = "deadlock: no move changes the state, and it is not an accepted end";
        if is_accepted { Ok(()) } else { Err(Fault::new(FailureKind::Deadlock, text)) }
    }

    fn judge_reachability(&mut self) -> Result<(), Fault> {
        for (property, witnesses) in self.setup.properties.iter().zip(take(&mut self.witnesses)) {
            if property.claim == Claim::Sometimes && witnesses.is_empty() {
                return Err(property.fault(FailureKind::Sometimes, "holds in no state"));
            } else if property.claim == Claim::CanAlwaysReach
                && let Some(stuck) = self.store.first_that_cannot_reach(witnesses)
            {
                self.at = stuck;
                return Err(property.fault(FailureKind::CanAlwaysReach, "can no longer be reached"));
            }
        }
        Ok(())
    }

    fn progress(&self) -> Progress {
        let witnesses: usize = self.witnesses.iter().map(|states| size_of_val(&states[..])).sum();
        let memos = self.steps.known.bytes() + self.moves.known.as_ref().map_or(0, Memo::bytes);
        let bytes = self.store.bytes() + self.steps.parts.bytes + memos + witnesses;
        Progress { states: u64::from(self.store.len) - 1, moves: self.store.moves, bytes }
    }

    fn keep_to_limits(&mut self) -> Result<(), Fault> {
        let Setup { state_limit, memory_limit, progress_every, ref on_progress, .. } = *self.setup;
        if u64::from(self.store.len) >> self.sizes.len() > 0 {
            self.sizes.push(self.steps.parts.all.iter().map(|part| part.values.len()).collect());
        }
        if u64::from(self.store.len) - 1 > state_limit {
            return Err(self.not_finished(state_limit, "states"));
        } else if self.at.is_multiple_of(BATCH) {
            self.store.admit();
            if self.progress().bytes > memory_limit {
                return Err(self.not_finished(memory_limit as u64, "bytes"));
            } else if self.last_progress.elapsed() >= progress_every {
                on_progress(self.progress());
                self.last_progress = Instant::now();
            }
        }
        Ok(())
    }

    /// Names the three parts that have grown most of late, unless by far less than the first.
    fn not_finished(&self, limit: u64, unit: &str) -> Fault {
        let (parts, earlier) = (&self.steps.parts, self.sizes.iter().rev().nth(1));
        let earlier = |part| *earlier.and_then(|sizes| sizes.get(part)).unwrap_or(&1);
        let grown = |part: usize| parts.all[part].values.len() - earlier(part);
        let mut growing: Vec<_> = (0..parts.all.len()).filter(|&part| grown(part) > 0).collect();
        growing.sort_by_key(|&part| Reverse(grown(part)));
        let mut text = format!("it has passed its limit of {} {unit}", grouped(limit));
        for &part in growing.iter().take(3).filter(|&&it| grown(it) * 4 >= grown(growing[0])) {
            let (name, count) = (&parts.all[part].name, parts.all[part].values.len());
            let latest = parts.describe(PartId::at(part), count as u32 - 1);
            text += &format!("\n  {name} keeps growing: it has {} states,", grouped(count as u64));
            text += &format!(" and the latest is {latest:.300}");
        }
        if growing.is_empty() {
            text += "\n  no agent or link keeps growing; their combinations do";
        }
        Fault::new(FailureKind::NotFinished, text)
    }

    /// Makes the moves to a fault again, from the last to the first.
    fn trace(&mut self, fault: &Fault) -> Option<Trace> {
        let has_none = matches!(fault.kind, FailureKind::Sometimes | FailureKind::NotFinished);
        if has_none || self.at == UNSTARTED && !self.ends_in_move {
            return None;
        }
        self.moves.known = None;
        self.load(self.at);
        let (end, mut ways) = (self.state.clone(), Vec::<Vec<_>>::new());
        if self.ends_in_move {
            _ = self.moves.make(&mut self.steps, &end, |_, _| {});
            ways.push(self.moves.follower.backwards(self.moves.follower.last).collect());
        }
        while self.at != UNSTARTED {
            let (later, mut found) = (self.state.clone(), Vec::new());
            self.load(self.store.parents[self.at as usize]);
            let wanted = self.steps.parts.packing.change(&self.state, &later);
            _ = self.moves.make(&mut self.steps, &self.state, |change, follower| {
                if Some(change) == wanted.as_ref() {
                    found.push(follower.backwards(follower.ends[change]).collect());
                }
            });
            ways.push(found.into_iter().min_by_key(Vec::len).expect("a parent leads to its state"));
        }
        Some(Trace::new(&self.steps, &ways, &end, self.ends_in_move))
    }
}
