//! What a check ends with.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::any::Any;
use core::fmt::{self, Debug, Display, Formatter};

use super::setup::{Claim, Member, Property};
use super::steps::Steps;
use super::trace::Trace;
use crate::agent::{Coverage, ErrorKind};
use crate::chart::StateId;
use crate::storage::Map;

/// How far a search has got.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Progress {
    /// The distinct states that it has found.
    pub states: u64,
    /// The moves that it has made from one state to another.
    pub moves: u64,
    /// An estimate of the memory that it takes.
    pub bytes: usize,
}

impl Display for Progress {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "{} states and {} moves", grouped(self.states), grouped(self.moves))
    }
}

/// Every state has been visited, and all properties hold. It prints as a report.
#[derive(Clone)]
pub struct Pass {
    progress: Progress,
    /// What holds, and what that rests on.
    findings: Vec<String>,
    coverage: Vec<Coverage>,
}

impl Pass {
    pub(super) fn new(progress: Progress, steps @ Steps { parts, .. }: &Steps<'_>) -> Self {
        let setup = parts.setup;
        let claims = setup.properties.iter().filter_map(|Property { claim, name, .. }| {
            let claim = match claim {
                Claim::Always => "always holds, for all delays",
                Claim::Sometimes => "holds in some state, for some delays",
                Claim::CanAlwaysReach => "can always be reached, for some delays",
                Claim::AcceptedEnd => return None,
            };
            Some(format!("{name:?} {claim}"))
        });
        let notes = [
            (true, "there is a move from every state but the accepted ends, for some delays"),
            (
                setup.timers_wait,
                "only delays count at which timers wait for the messages under way",
            ),
            (
                !steps.watchers.is_empty(),
                "only delays count at which no two moves fall on the very same time",
            ),
            (
                parts.has_drawn_delays.get(),
                "draws and the clock decide only delays, which are taken to be above zero and to end",
            ),
        ];
        let notes = notes.into_iter().filter(|note| note.0).map(|note| note.1.into());
        let full = parts.all.iter().filter(|link| link.has_been_full);
        let full = full
            .map(|it| format!("{} is full at times, so more room may give more states", it.name));
        let mut coverage = Map::default();
        for outcome in
            steps.outcomes.iter().filter(|it| it.is_taken && !it.effects.events.is_empty())
        {
            let member = setup.member(outcome.part);
            let of_chart = coverage.entry(member.chart).or_insert_with(member.coverage);
            outcome.effects.events.iter().for_each(|&event| of_chart.note(event));
        }
        let coverage = setup.members.iter().filter_map(|it| coverage.remove(&it.chart)).collect();
        Self { progress, findings: claims.chain(notes).chain(full).collect(), coverage }
    }

    /// How many distinct states there are.
    pub fn states(&self) -> u64 {
        self.progress.states
    }

    /// How many moves lead from one state to another.
    pub fn moves(&self) -> u64 {
        self.progress.moves
    }

    /// What has been reached of each chart, in the order first added.
    pub fn coverage(&self) -> &[Coverage] {
        &self.coverage
    }
}

impl Display for Pass {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        write!(f, "passed: {}", self.progress)?;
        self.findings.iter().try_for_each(|finding| write!(f, "\n  {finding}"))?;
        self.coverage.iter().try_for_each(|coverage| write!(f, "\n{coverage}"))
    }
}

impl Debug for Pass {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

/// Why a check has not passed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum FailureKind {
    /// A property that must [always](super::Check::always) hold does not.
    Always,
    /// A property that must [sometimes](super::Check::sometimes) hold never does.
    Sometimes,
    /// From some state, a goal [cannot be reached](super::Check::can_always_reach).
    CanAlwaysReach,
    /// No move changes a state, and it is not an accepted end.
    Deadlock,
    /// `cx.fail`, or anything else that would end a model's run with an error.
    Error,
    /// A block or a property has panicked.
    Panic,
    /// The steps of one move never end.
    EndlessInstant,
    /// A message does not fit on a link that has neither loss nor back pressure.
    LinkFull,
    /// A chart does something that cannot be explored, so nothing is known.
    Unexplorable,
    /// The search has reached a limit, so nothing is known.
    NotFinished,
}

#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Fault {
    pub kind: FailureKind,
    text: String,
}

impl Fault {
    pub fn new(kind: FailureKind, text: impl Into<String>) -> Self {
        Self { kind, text: text.into() }
    }

    /// An error of code that is written in `state`.
    pub fn of(member: &Member, state: StateId, error: ErrorKind) -> Self {
        let (layout, mut who) = (member.layout, member.name.clone());
        if state != StateId::ROOT {
            who += &format!(" in state {}::{}", layout.name(), layout.state(state).name);
        }
        match error {
            ErrorKind::NeedsModel(what) => {
                Self::new(FailureKind::Unexplorable, format!("{who}: {what} cannot be explored"))
            }
            ErrorKind::Loop { limit, .. } => Self::endless(&who, limit as u32),
            ErrorKind::Unrouted => {
                let advice = "nobody routes its output; say where it goes with `check.route(..)`";
                Self::new(FailureKind::Error, format!("{who}: {advice}"))
            }
            error => Self::new(FailureKind::Error, format!("{who}: {error}")),
        }
    }

    pub fn of_panic(who: &str, panic: &(dyn Any + Send)) -> Self {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        let text = text.or(panic.downcast_ref::<&str>().copied()).unwrap_or("no message");
        Self::new(FailureKind::Panic, format!("{who} has panicked: {text}"))
    }

    pub fn endless(who: &str, limit: u32) -> Self {
        let text = format!(
            "{who} is not quiet after {} steps in one instant; give the loop a delay, or raise \
             `set_step_limit` if it ends",
            grouped(limit.into())
        );
        Self::new(FailureKind::EndlessInstant, text)
    }
}

/// A check that has failed or has not finished. It prints with the shortest way to the failure.
#[derive(Clone)]
pub struct Failure {
    pub(super) fault: Fault,
    pub(super) trace: Option<Box<Trace>>,
    pub(super) progress: Progress,
}

impl Failure {
    /// What has gone wrong.
    pub fn kind(&self) -> FailureKind {
        self.fault.kind
    }

    /// The same in words, with the name of the property, agent or link.
    pub fn message(&self) -> &str {
        &self.fault.text
    }

    /// A way to the failure with the fewest moves. There is none to something that never holds,
    /// or to a limit.
    pub fn trace(&self) -> Option<&Trace> {
        self.trace.as_deref()
    }

    /// How far the search had got.
    pub fn progress(&self) -> Progress {
        self.progress
    }
}

impl Display for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let word = if self.kind() == FailureKind::NotFinished { "not finished" } else { "failed" };
        write!(f, "{word}: {}", self.message())?;
        self.trace.iter().try_for_each(|trace| write!(f, "\n\n{trace}"))
    }
}

/// Shows the story, since this is what `unwrap` and a test's `?` print.
impl Debug for Failure {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        Display::fmt(self, f)
    }
}

impl core::error::Error for Failure {}

/// With commas between the thousands.
pub(super) fn grouped(number: u64) -> String {
    match number {
        ..1000 => number.to_string(),
        _ => format!("{},{:03}", grouped(number / 1000), number % 1000),
    }
}

/// The first few of some messages.
pub(super) fn listed(mut messages: impl Iterator<Item: Debug>) -> String {
    let shown: Vec<_> = messages.by_ref().take(8).map(|message| format!("{message:?}")).collect();
    match messages.count() {
        0 => shown.join(", "),
        more => format!("{} and {} more", shown.join(", "), grouped(more as u64)),
    }
}
