//! What `statechart!` implements: a chart's tables, together with the user's code.

use core::cell::Cell;
use core::convert::Infallible;

use statechart_macros::inlined;

use super::data::StateData;
#[cfg(feature = "alloc")]
use super::future::Phase;
use super::future::StoredFuture;
use super::{Agent, Cx, MachineAgent, View};
use crate::chart::{Delay, EdgeId, Layout, Signal, StateId, TriggerId};
use crate::storage::Len;

/// The enum that `statechart!` generates. A value is one state, and the type stands for the chart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a chart or one of its states",
    label = "expected the enum that `statechart!` generates, as in `Duty` or `Duty::Busy`"
)]
pub trait Chart: Copy + Sizes + RunsOn<<Self as Chart>::Agent> + 'static {
    /// The agent type that the chart is written for, or [`AnyAgent`](crate::AnyAgent) if the chart is generic.
    type Agent: Agent;
    /// The chart's structure.
    const LAYOUT: &'static Layout;
    /// Every state, in declaration order.
    const STATES: &'static [Self];

    /// This state's position in [`Layout::states`].
    fn id(self) -> StateId;
}

/// The value that stands for a state.
#[inlined]
pub fn variant<C: Chart>(state: StateId) -> C {
    C::STATES[state.index() - 1]
}

/// A chart that is written for agents of type `A`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a chart for `{A}`",
    label = "expected a chart declared `for {A}`, or one of its states"
)]
pub trait RunsOn<A: MachineAgent>: 'static {
    /// The data of its states. It has a method for each state that has any, named as the state is,
    /// which gives a struct of the state's parameters and `let`s while that is active.
    type Data: StateData;

    #[doc(hidden)]
    fn actions<'a>() -> &'a Actions<'a, A, Self::Data>
    where
        A: 'a;
}

/// The data of the states of the chart `C`, where it runs on `A`.
pub type ChartData<C, A> = <C as RunsOn<A>>::Data;

/// The lengths of a machine's arrays. The first six repeat the layout's `Needs`.
pub trait Sizes {
    /// The active leaf of each lane.
    type Leaves: Leaves;
    /// Timer slots.
    type Timers: Len;
    /// Subscription slots.
    type Subscriptions: Len;
    /// Memos.
    type Memos: Len;
    /// Remembered leaves.
    type History: Len;
    /// As many as there are lanes, which is how many transitions can be pending at once.
    type Requests: Len;
    /// The random streams, or none if no code may draw.
    type Streams: Len;
    /// One if the chart has timers, or its code may read the clock.
    type Clock: Len;
    /// One if two things can be due or armed together, and so need an order.
    type Order: Len;
    /// One if its code may ask for its own id, send, fire, start or stop.
    type Commands: Len;
    /// As many as there are lanes if the chart has an `onDone`.
    type Finished: Len;
    /// The most states that can be active, or have a timeout to resume, at once.
    type SavedStates: Len;
    /// The most triggers that a snapshot lists for one state.
    type SavedTriggers: Len;
    /// What a subscription slot keeps for an `onAwait`.
    type Future: StoredFuture;
}

/// The active leaf of each lane. A lane whose region is not active holds the root.
pub trait Leaves: Copy + Send + Sync + 'static {
    /// No state is active.
    const NONE: Self;

    /// As a slice.
    fn lanes(&self) -> &[StateId];
    /// As a slice, to change.
    fn lanes_mut(&mut self) -> &mut [StateId];
}

#[inlined]
impl<const N: usize> Leaves for [StateId; N] {
    const NONE: Self = [StateId::ROOT; N];

    fn lanes(&self) -> &[StateId] {
        self
    }

    fn lanes_mut(&mut self) -> &mut [StateId] {
        self
    }
}

/// An agent whose messages can wait in a mailbox.
#[diagnostic::on_unimplemented(
    message = "the messages of `{Self}` borrow, so they cannot be deferred",
    label = "a deferred message would outlive the `send` that lent it",
    note = "handle or `ignore` it here, and copy what must wait into the agent"
)]
pub trait KeepsMail {}

/// Stands beside each `defer`, for its bound.
#[inline(always)]
pub fn keeps_mail<A: KeepsMail>() {}

/// Does nothing, but the compiler cannot merge the branch that it stands in with others.
#[inlined]
pub fn keep_apart() {
    #[cfg(not(any(debug_assertions, optimize_for_size)))]
    core::hint::black_box(());
}

/// What a selector gives when an `onMessage` matches. Each match stays a branch of its own, which the
/// compiler can join to its handler. It would otherwise compute the id, and then branch on that.
#[inlined]
pub fn handler(trigger: u16) -> Option<TriggerId> {
    keep_apart();
    Some(TriggerId(trigger))
}

/// A handler has been given a message that its pattern or guard no longer takes.
#[cold]
#[track_caller]
pub fn verdict_changed() -> ! {
    unreachable!("a guard changed its verdict on one message")
}

/// The key of the random stream whose place in its chart is spelt so.
pub const fn stream_key(place: &str) -> u64 {
    super::random::StreamKey::from_seed(crate::chart::hash_name(place)).0
}

/// An agent's messages as they wait.
pub type MailOf<A> = <A as MachineAgent>::Mail;

/// An agent's messages as its handlers get them.
pub type Input<'m, A> = <A as MachineAgent>::Input<'m>;

/// User code that may change the agent and use the full context.
pub type Block<A, D, T = ()> = fn(&mut A, &mut Cx<'_, A>, &ControlOf<'_, D>, &mut D) -> T;

/// User code that only reads.
pub type Query<A, D, T> = fn(&A, &View<'_, A>, &ControlOf<'_, D>, &D) -> T;

/// Finds the first of one state's `onMessage`, `defer` and `ignore` items that matches.
pub type Selector<A, D> = fn(&A, &Input<'_, A>, &ControlOf<'_, D>, &D) -> Option<TriggerId>;

/// A block of the whole chart. It is given the leaf and the target of a transition, or the final state.
pub type HookBlock<A, D> = fn(&mut A, &mut Cx<'_, A>, &ControlOf<'_, D>, &mut D, [StateId; 2]);

/// The block of an `onMessage`.
pub type Handler<A, D> = fn(&mut A, &mut Cx<'_, A>, &ControlOf<'_, D>, &mut D, Input<'_, A>);

/// The function of an `onAwait`.
#[cfg(feature = "alloc")]
pub type Awaiter<A, D> = fn(&mut A, &mut Cx<'_, A>, &ControlOf<'_, D>, &mut D, &mut Phase);

/// The [`Control`] of a chart whose states have the data `D`.
pub type ControlOf<'a, D> = Control<'a, <D as StateData>::Arguments>;

/// `Clone::clone` of the message type. The last parameter only names the lifetime.
pub type Cloner<A> = for<'m> fn(&Input<'m, A>, &'m ()) -> Input<'m, A>;

/// The user's code, row by row beside the [`Layout`].
pub struct Actions<'a, A: MachineAgent, D: StateData> {
    /// One for each trigger.
    pub expressions: &'a [Expression<A, D>],
    /// One for each trigger.
    pub reactions: &'a [Reaction<A, D>],
    /// One for each state; `None` where it has no message items.
    pub selectors: &'a [Option<Selector<A, D>>],
    /// What makes each state's data, if any state has some.
    pub constructors: &'a [Option<Block<A, D>>],
    /// Matches what the unguarded `ignore` items at the chart's own level match.
    pub ignored_when_stopped: Option<fn(&Input<'_, A>) -> bool>,
    /// Beside the layout's.
    pub hooks: [Option<HookBlock<A, D>>; 3],
    /// Present when two regions of one parallel state each contain an `onMessage`.
    pub clone_message: Option<Cloner<A>>,
}

/// What stands between a trigger's parentheses.
pub enum Expression<A: MachineAgent, D: StateData> {
    /// Entry and exit blocks and message items have none.
    None,
    /// Of `onTimeout` and `every`.
    Delay(Block<A, D, Delay>),
    /// Of `onSignal`.
    Signal(Block<A, D, Signal>),
    /// Of `seize`, which the block passes through `__private::seize(cx, expression)`.
    Claim(Block<A, D, Claim>),
    /// Of `onCondition`.
    Condition(Query<A, D, bool>),
    /// Of `onRate`.
    Rate(Query<A, D, f64>),
    /// Of `onAwait`, together with its block.
    #[cfg(feature = "alloc")]
    Await(Awaiter<A, D>),
    /// Of an `onDone` that names its outcome.
    Outcome(StateId),
}

/// What a trigger does when it fires.
pub enum Reaction<A: MachineAgent, D: StateData> {
    /// `defer` and `ignore` do nothing, and the block of an `onAwait` is part of its expression.
    None,
    /// `=> target;` requests the trigger's one edge.
    Go,
    /// A block, of any trigger but `onMessage`.
    Block(Block<A, D>),
    /// The block of an `onMessage`, which is only given messages that its selector chose it for.
    Handler(Handler<A, D>),
}

/// The request that a state's `seize` has made, by its key among the model's requests.
/// `None` if it was refused, which has ended the run.
pub struct Claim(pub(crate) Option<u32>);

/// What `transitionTo` and `isIn` are rewritten to. It is apart from `self` and `cx`, so that using
/// it borrows neither.
pub struct Control<'a, G = Infallible> {
    layout: &'static Layout,
    leaves: &'a [StateId],
    request: Cell<Option<EdgeId>>,
    /// Those of the block's request, or those that a state's data is being made from.
    pub(crate) arguments: Cell<Option<G>>,
    has_read_self: Cell<bool>,
}

#[inlined]
impl<'a, G> Control<'a, G> {
    pub(crate) fn new(layout: &'static Layout, leaves: &'a [StateId]) -> Self {
        Self {
            layout,
            leaves,
            request: Cell::new(None),
            arguments: Cell::new(None),
            has_read_self: Cell::new(false),
        }
    }

    /// `transitionTo`. The first request of a block wins.
    pub fn request(&self, edge: EdgeId) {
        if self.request.get().is_none() {
            self.request.set(Some(edge));
        }
    }

    /// `transitionTo` with arguments, which are dropped unless it is the first.
    pub fn request_with(&self, edge: EdgeId, arguments: G) {
        if self.request.get().is_none() {
            self.request.set(Some(edge));
            self.arguments.set(Some(arguments));
        }
    }

    /// Takes a state's own arguments out of those of the transition that enters it.
    pub fn take_given<T>(&self, take: impl FnOnce(&mut G) -> Option<T>) -> Option<T> {
        let mut arguments = self.arguments.take();
        let own = arguments.as_mut().and_then(take);
        self.arguments.set(arguments);
        own
    }

    /// `isIn`.
    pub fn is_in(&self, state: StateId) -> bool {
        self.layout.is_active(self.leaves, state)
    }

    /// Always true. Precedes each guard that mentions `self` or data, whose verdict may change later.
    pub fn reads_self(&self) -> bool {
        self.has_read_self.set(true);
        true
    }

    pub(crate) fn requested(&self) -> Option<EdgeId> {
        self.request.get()
    }

    pub(crate) fn has_read_self(&self) -> bool {
        self.has_read_self.get()
    }
}

/// The clock of a chart that never uses time. With an allocator, the caller can still read it.
#[cfg(feature = "alloc")]
pub type IdleClock = crate::storage::Count<1>;
/// The clock of a chart that never uses time. With an allocator, the caller can still read it.
#[cfg(not(feature = "alloc"))]
pub type IdleClock = crate::storage::Zero;

/// The `Refusal` of an agent that states no capacity, and whose messages can wait.
#[cfg(feature = "alloc")]
pub type DefaultRefusal<M> = <M as Unused>::Error;
/// The `Refusal` of an agent that states no capacity, and whose messages can wait.
#[cfg(not(feature = "alloc"))]
pub type DefaultRefusal<M> = super::SendError<M>;

/// Lets a type alias have a parameter that it does not need.
pub trait Unused {
    /// Always the same.
    type Error;
}

impl<M> Unused for M {
    type Error = super::Error;
}

/// `Cells::<T>::PRESENT` tells whether `T` may change behind a shared reference. The inherent
/// constant wins over the trait's wherever its bound is known to hold.
pub struct Cells<T: ?Sized>(core::marker::PhantomData<T>);

impl<T: core::panic::RefUnwindSafe + ?Sized> Cells<T> {
    /// It has no `UnsafeCell`, but for those of a `Mutex` or an atomic.
    pub const PRESENT: bool = false;
}

/// See [`Cells`].
pub trait MayHaveCells {
    /// Nothing is known.
    const PRESENT: bool = true;
}

impl<T: ?Sized> MayHaveCells for Cells<T> {}

/// `Probe(value).debug()` gives a value as `Debug` if it is known to be, as [`Cells`] tells of cells.
pub struct Probe<'a, T>(pub &'a T);

impl<'a, T: core::fmt::Debug> Probe<'a, T> {
    /// It is.
    #[inline]
    pub fn debug(self) -> Option<&'a dyn core::fmt::Debug> {
        Some(self.0)
    }
}

/// See [`Probe`].
pub trait MayLackDebug: Sized {
    /// Nothing is known.
    #[inline]
    fn debug(self) -> Option<&'static dyn core::fmt::Debug> {
        None
    }
}

impl<T> MayLackDebug for Probe<'_, T> {}
