//! A chart as a value.

use core::any::TypeId;
use core::fmt;
use core::marker::PhantomData;
use core::ops::Deref;

use super::backend::ChartHandle;
use super::code::RunsOn;
use super::{Agent, AnyAgent, Chart};
use crate::chart::Layout;

/// A chart for agents of type `A`, such as `Duty::CHART`.
///
/// It refers to static tables, so it is free to copy, and all charts for one agent type are
/// interchangeable values.
pub struct Statechart<A> {
    pub(crate) handle: &'static ChartHandle,
    agent: PhantomData<fn() -> A>,
}

impl<A: Agent> Statechart<A> {
    /// The same as `C::CHART`, for code that is generic over charts.
    pub const fn of<C: Chart<Agent = A>>() -> Self {
        Self::instance::<C>()
    }

    const fn instance<C: Chart + RunsOn<A>>() -> Self {
        Self { handle: const { &ChartHandle::of::<C, A>() }, agent: PhantomData }
    }
}

impl<A> Statechart<A> {
    /// The chart's name.
    pub const fn name(self) -> &'static str {
        self.layout().name()
    }

    /// The tables of its states, triggers and edges.
    pub const fn layout(self) -> &'static Layout {
        self.handle.layout
    }

    /// The names of all its states, in declaration order.
    pub fn state_names(self) -> impl ExactSizeIterator<Item = &'static str> {
        self.layout().states[1..].iter().map(|state| state.name)
    }

    pub(crate) fn id(self) -> TypeId {
        self.handle.id
    }
}

impl<A> Clone for Statechart<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for Statechart<A> {}

impl<A> PartialEq for Statechart<A> {
    fn eq(&self, other: &Self) -> bool {
        self.id() == other.id()
    }
}

impl<A> Eq for Statechart<A> {}

impl<A> fmt::Debug for Statechart<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}::CHART", self.name())
    }
}

/// The `CHART` of a generic chart. A model takes it for any agent type that the chart fits, and it
/// has the methods of a [`Statechart`].
#[derive(Clone, Copy, Debug)]
pub struct GenericChart<C>(PhantomData<C>);

impl<C> GenericChart<C> {
    #[doc(hidden)]
    pub const NEW: Self = Self(PhantomData);
}

impl<C: Chart> Deref for GenericChart<C> {
    type Target = Statechart<AnyAgent>;

    fn deref(&self) -> &Self::Target {
        const { &Statechart { handle: &ChartHandle::without_code::<C>(), agent: PhantomData } }
    }
}

/// A chart for `A`, or an [`Option`] of one, where `None` is an agent without a chart.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a chart for `{A}`",
    label = "expected a chart declared `for {A}`",
    note = "pass the `CHART` constant of a `chart .. for {A}`, or `None` for an agent without a chart"
)]
pub trait ChartFor<A> {
    /// The chart, if there is one.
    fn into_chart(self) -> Option<Statechart<A>>;
}

#[diagnostic::do_not_recommend]
impl<A> ChartFor<A> for Statechart<A> {
    fn into_chart(self) -> Option<Statechart<A>> {
        Some(self)
    }
}

#[diagnostic::do_not_recommend]
impl<A> ChartFor<A> for Option<Statechart<A>> {
    fn into_chart(self) -> Option<Statechart<A>> {
        self
    }
}

#[diagnostic::do_not_recommend]
impl<A: Agent, C: Chart + RunsOn<A>> ChartFor<A> for GenericChart<C> {
    fn into_chart(self) -> Option<Statechart<A>> {
        Some(Statechart::instance::<C>())
    }
}
