//! The static tables that describe a chart.
//!
//! `statechart!` emits them as `const` data. Hidden fields are worked out by the macro for the
//! engine alone.

use core::fmt;

/// A state's position in [`Layout::states`]. States are numbered in declaration order.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct StateId(#[doc(hidden)] pub u16);

impl StateId {
    /// The chart's own level, which contains every state.
    pub const ROOT: Self = Self(0);

    /// The position in [`Layout::states`].
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// A trigger's position in [`Layout::triggers`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TriggerId(#[doc(hidden)] pub u16);

impl TriggerId {
    /// The position in [`Layout::triggers`].
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// An edge's position in [`Layout::edges`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct EdgeId(#[doc(hidden)] pub u16);

impl EdgeId {
    /// The position in [`Layout::edges`].
    #[inline]
    pub const fn index(self) -> usize {
        self.0 as usize
    }
}

/// Consecutive rows of a table: the first, and one past the last.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Rows(pub u16, pub u16);

impl Rows {
    #[inline]
    pub(crate) const fn len(self) -> usize {
        (self.1 - self.0) as usize
    }

    #[inline]
    pub(crate) fn triggers(self) -> impl Iterator<Item = TriggerId> {
        (self.0..self.1).map(TriggerId)
    }
}

/// A chart's structure, without its actions.
#[derive(Debug)]
pub struct Layout {
    /// The chart's own level, named after the chart, then every state in declaration order.
    pub states: &'static [State],
    /// Every block and trigger, grouped by state.
    pub triggers: &'static [Trigger],
    /// Every `transitionTo` and `=> target`, grouped by trigger.
    pub edges: &'static [Edge],
    /// For each state, or empty if none has data.
    #[doc(hidden)]
    pub owners: &'static [Option<Owner>],
    #[doc(hidden)]
    pub needs: Needs,
    /// The key of each random stream: a hash of where its code stands, by name and position.
    #[doc(hidden)]
    pub streams: &'static [u64],
    /// For each `Hook`.
    #[doc(hidden)]
    pub hooks: [Option<Site>; 3],
}

/// A block that belongs to the whole chart.
#[derive(Clone, Copy)]
pub(crate) enum Hook {
    Completion,
    BeforeTransition,
    AfterTransition,
}

/// How much memory each agent needs to run a chart.
///
/// A *lane* holds the active leaf of one region, or the root while that region is not active.
/// A *slot* is shared by triggers whose
/// states are never active together: a state's slots follow its parent's, the substates of a
/// composite overlap, and the regions of a parallel state follow each other.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Needs {
    /// At least 1.
    pub lanes: u16,
    /// Slots for [`Trigger::timer`].
    pub timers: u16,
    /// Slots for [`Trigger::subscription`].
    pub subscriptions: u16,
    /// One for each [`Trigger::memo`]; never shared.
    pub memos: u16,
    /// [`State::lanes`] for each state with a [`State::history`]; never shared.
    pub history: u16,
}

/// A state that has parameters or `let`s.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Owner {
    /// Its parameters in their parentheses, if it has any.
    pub signature: &'static str,
    /// The code that makes its data.
    pub site: Site,
    /// Whether history can bring it back, so that its data outlasts its exit.
    pub is_kept: bool,
    /// Whether that holds of it or of a state inside it.
    pub has_history: bool,
}

/// What the macro has seen of one block or expression.
#[doc(hidden)]
#[derive(Clone, Copy, Debug)]
pub struct Site {
    /// Code that does not mention `cx` cannot end the run.
    pub mentions_cx: bool,
    /// It may stop or despawn its own agent.
    pub may_leave: bool,
    /// It may spawn an agent or a process, or emit.
    pub may_spawn: bool,
    /// Its position in [`Layout::streams`], if it may draw, spawn or emit.
    pub stream: Option<u16>,
}

impl Site {
    /// Of code that does none of these things.
    pub const PLAIN: Self =
        Self { mentions_cx: false, may_leave: false, may_spawn: false, stream: None };
}

/// Whether a model evaluates a condition or rate after every instant.
#[doc(hidden)]
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Polling {
    /// Only if it reads a type that can change behind a shared reference.
    Unmarked,
    /// `#[poll]`
    Always,
    /// `#[poll(false)]`
    Never,
}

/// What a state may contain.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum StateKind {
    /// A state without substates.
    Leaf,
    /// A state in which one substate is active at a time. The chart's own level is one.
    Composite,
    /// A state whose substates are all active together.
    Parallel,
    /// A state that ends the chart.
    Final,
    /// A state that finishes its parent.
    Done,
}

/// One state of a chart.
#[derive(Debug)]
pub struct State {
    /// The name as declared, without any `r#`.
    pub name: &'static str,
    /// What it may contain.
    pub kind: StateKind,
    /// Its ancestors from [`StateId::ROOT`] inwards, then itself.
    pub path: &'static [StateId],
    /// A composite's `initial`.
    pub initial: Option<StateId>,
    /// One past its last descendant.
    #[doc(hidden)]
    pub end: StateId,
    /// The leaf reached through `initial`s and first regions; itself, for a leaf.
    #[doc(hidden)]
    pub default_leaf: StateId,
    /// Its parent's lane, plus the `lanes` of the earlier regions if the parent is parallel.
    #[doc(hidden)]
    pub lane: u16,
    /// 1 for a leaf, the largest of its substates' for a composite, their sum for a parallel state.
    #[doc(hidden)]
    pub lanes: u16,
    /// Where its lanes are remembered, if some `history` or `deepHistory` names it.
    #[doc(hidden)]
    pub history: Option<u16>,
    /// Its `onEntry` blocks. This and the next three follow each other in [`Layout::triggers`],
    /// each in declaration order, with `onDone` and `onPreempted` between the last two.
    #[doc(hidden)]
    pub entries: Rows,
    /// Its `onExit` blocks.
    #[doc(hidden)]
    pub exits: Rows,
    /// Its `onTimeout`, `every`, `onRate`, `onCondition`, `onSignal`, `seize` and `onAwait` triggers.
    #[doc(hidden)]
    pub armed: Rows,
    /// Its `onMessage`, `defer` and `ignore` items.
    #[doc(hidden)]
    pub messages: Rows,
}

/// The keyword that a trigger was written with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TriggerKind {
    /// `onEntry`
    Entry,
    /// `onExit`
    Exit,
    /// `onTimeout`
    Timeout,
    /// `every`
    Every,
    /// `onRate`
    Rate,
    /// `onCondition`
    Condition,
    /// `onSignal`
    Signal,
    /// `seize`
    Seize,
    /// `onMessage`
    Message,
    /// `defer`
    Defer,
    /// `ignore`
    Ignore,
    /// `onAwait`
    Await,
    /// `onDone`
    Done,
    /// `onPreempted`
    Preempted,
}

impl TriggerKind {
    pub(crate) fn keyword(self) -> &'static str {
        match self {
            Self::Entry => "onEntry",
            Self::Exit => "onExit",
            Self::Timeout => "onTimeout",
            Self::Every => "every",
            Self::Rate => "onRate",
            Self::Condition => "onCondition",
            Self::Signal => "onSignal",
            Self::Seize => "seize",
            Self::Message => "onMessage",
            Self::Defer => "defer",
            Self::Ignore => "ignore",
            Self::Await => "onAwait",
            Self::Done => "onDone",
            Self::Preempted => "onPreempted",
        }
    }
}

/// One block or trigger of a state.
#[derive(Debug)]
pub struct Trigger {
    /// Its keyword.
    pub kind: TriggerKind,
    /// The state that it is written in.
    pub state: StateId,
    /// What stands between its parentheses, on one line; empty if it has none.
    pub text: &'static str,
    /// The transitions that it can request, as rows of [`Layout::edges`].
    #[doc(hidden)]
    pub edges: Rows,
    /// The timer slot of `onTimeout`, `every`, `onRate`, `seize` and `onAwait`; otherwise 0.
    #[doc(hidden)]
    pub timer: u16,
    /// The subscription slot of `onRate`, `onCondition`, `onSignal`, `seize` and `onAwait`;
    /// otherwise 0.
    #[doc(hidden)]
    pub subscription: u16,
    /// Where `every` keeps its rounding error, and a timeout that can resume the time that it had left.
    #[doc(hidden)]
    pub memo: Option<u16>,
    /// What stands between its parentheses.
    #[doc(hidden)]
    pub expression: Site,
    #[doc(hidden)]
    pub block: Site,
    /// Whether it is a message item with a guard.
    #[doc(hidden)]
    pub is_guarded: bool,
    /// Whether a condition, rate or guard mentions `self` or the data of a state.
    #[doc(hidden)]
    pub reads_self: bool,
    /// Whether a condition, rate or guard mentions `isIn`.
    #[doc(hidden)]
    pub reads_states: bool,
    #[doc(hidden)]
    pub polling: Polling,
    /// Whether it is a `#[shuffle] every`. In a model, its memo holds its ticket for the round.
    #[doc(hidden)]
    pub is_shuffled: bool,
    /// Whether it is shuffled and its period is a literal.
    #[doc(hidden)]
    pub has_fixed_period: bool,
    /// Whether it is marked `#[resume]`. Other timeouts resume only after a pre-emption.
    #[doc(hidden)]
    pub resumes: bool,
}

impl Trigger {
    /// The values of the fields that the macro leaves out.
    #[doc(hidden)]
    pub const PLAIN: Self = Self {
        kind: TriggerKind::Entry,
        state: StateId::ROOT,
        text: "",
        edges: Rows(0, 0),
        timer: 0,
        subscription: 0,
        memo: None,
        expression: Site::PLAIN,
        block: Site::PLAIN,
        is_guarded: false,
        reads_self: false,
        reads_states: false,
        polling: Polling::Unmarked,
        is_shuffled: false,
        has_fixed_period: false,
        resumes: false,
    };
}

/// The keyword and what follows it in parentheses, such as `onTimeout(self.minutes)`.
impl fmt::Display for Trigger {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.text {
            "" => f.write_str(self.kind.keyword()),
            text => write!(f, "{}({text})", self.kind.keyword()),
        }
    }
}

/// How a transition treats its target.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum EdgeKind {
    /// `Target`
    Plain,
    /// `reenter(Target)`
    Reenter,
    /// `history(Target)`
    History,
    /// `deepHistory(Target)`
    DeepHistory,
    /// No edge has this kind, but that of a grant is taken so after a pre-emption: as deep history,
    /// with the time that every timeout had left.
    #[doc(hidden)]
    Regained,
}

/// One transition that a trigger can request. A trigger has one edge for each distinct target.
#[derive(Debug)]
pub struct Edge {
    /// The trigger that it is written in.
    pub trigger: TriggerId,
    /// The state that it is written in.
    pub from: StateId,
    /// The target as named.
    pub to: StateId,
    /// How it treats the target.
    pub kind: EdgeKind,
}

impl Layout {
    /// The `onPreempted` that stands beside a `seize`.
    pub(crate) fn on_preempted(&self, seize: TriggerId) -> Option<TriggerId> {
        let state = self.state(self.trigger(seize).state);
        let mut rows = (state.armed.1..state.messages.0).map(TriggerId);
        rows.find(|&row| self.trigger(row).kind == TriggerKind::Preempted)
    }
}
