//! A chart's tables together with the user's code: what `statechart!` implements.

use super::{Agent, Claim, Cx, Delay, View};
use crate::chart::{Control, Lanes, Layout, Signal, StateId, TriggerId};

/// The enum that `statechart!` generates. A value is one state, and the type stands for the chart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a chart or one of its states",
    label = "expected the enum that `statechart!` generates, as in `Duty` or `Duty::Busy`"
)]
pub trait Chart: Copy + 'static {
    /// The agent type that the chart is written for.
    type Agent: Agent;
    /// The chart's structure.
    const LAYOUT: &'static Layout;
    /// Every state, in declaration order.
    const STATES: &'static [Self];

    /// This state's position in [`Layout::states`].
    fn id(self) -> StateId;

    /// `[StateId; LAYOUT.needs.lanes]`
    #[doc(hidden)]
    type Lanes: Lanes;
    #[doc(hidden)]
    const ACTIONS: &'static Actions<Self::Agent>;
}

type Message<A> = <A as Agent>::Message;

/// User code that may change the agent and use the full context.
pub type Block<A, T = ()> = fn(&mut A, &mut Cx<'_, A>, &Control<'_>) -> T;

/// User code that only reads.
pub type Reading<A, T> = fn(&A, &View<'_, A>, &Control<'_>) -> T;

/// Finds the first of one state's `onMessage`, `defer` and `ignore` items that matches.
pub type Selector<A> = fn(&A, &Message<A>, &Control<'_>) -> Option<TriggerId>;

/// The `onCompletion` block, which is given the final state.
pub type Completion<A> = fn(&mut A, &mut Cx<'_, A>, &Control<'_>, StateId);

/// `Clone::clone` of the message type.
pub type Cloner<A> = fn(&Message<A>) -> Message<A>;

/// The user's code, row by row beside the [`Layout`].
pub struct Actions<A: Agent> {
    /// One for each trigger.
    pub expressions: &'static [Expression<A>],
    /// One for each trigger.
    pub reactions: &'static [Reaction<A>],
    /// One for each state; `None` where it has no message items.
    pub selectors: &'static [Option<Selector<A>>],
    /// Matches what the unguarded `ignore` items at the chart's own level match.
    pub ignored_when_stopped: Option<fn(&Message<A>) -> bool>,
    /// The `onCompletion` block.
    pub completion: Option<Completion<A>>,
    /// Present when two regions of one parallel state each contain an `onMessage`.
    pub clone_message: Option<Cloner<A>>,
}

/// What stands between a trigger's parentheses.
pub enum Expression<A: Agent> {
    /// Entry and exit blocks and message items have none.
    None,
    /// Of `onTimeout` and `every`.
    Delay(Block<A, Delay>),
    /// Of `onSignal`.
    Signal(Block<A, Signal>),
    /// Of `seize`, which the block passes through `__private::seize(cx, expression)`.
    Claim(Block<A, Claim>),
    /// Of `onCondition`.
    Condition(Reading<A, bool>),
    /// Of `onRate`.
    Rate(Reading<A, f64>),
}

/// What a trigger does when it fires.
pub enum Reaction<A: Agent> {
    /// `defer` and `ignore` do nothing.
    None,
    /// `=> target;` requests the trigger's one edge.
    Go,
    /// A block, of any trigger but `onMessage`.
    Block(Block<A>),
    /// The block of an `onMessage`, which is only given messages that its selector chose it for.
    Handler(fn(&mut A, &mut Cx<'_, A>, &Control<'_>, Message<A>)),
}
