//! The data that a chart's states own, as `statechart!` generates it.

use core::convert::Infallible;

use statechart_macros::inlined;

use crate::chart::StateId;
use crate::storage::{Len, Zero};

/// Is given a field's name with its state's, and its value if that is `Debug`.
pub type ShowField<'a> = &'a mut dyn FnMut(&str, Option<&dyn core::fmt::Debug>);

/// The data of all the states of one chart, for one agent. It is `()` if they have none.
pub trait StateData: Sized {
    /// No state has data.
    const EMPTY: Self;
    /// Whether some of it may change behind a shared reference.
    const HAS_CELLS: bool;
    /// One if any state has data.
    type Presence: Len;
    /// What a request gives to the states that it enters. Without parameters it has no values.
    type Arguments;

    /// The outermost state that is given arguments.
    fn outermost(arguments: &Self::Arguments) -> StateId;
    /// Whether a state has its data, active or not.
    fn holds(&self, state: StateId) -> bool;
    /// Shows the fields of the active states.
    fn each_field(&self, _show: ShowField<'_>) {}
    /// Makes the data that was kept for a state active again.
    fn restore(&mut self, state: StateId);
    /// Keeps a state's data for history, or drops all that the arguments do not `move`.
    fn exit(&mut self, state: StateId, arguments: &mut Option<Self::Arguments>);
    /// Drops a state's data, if it has any.
    fn discard(&mut self, state: StateId);
}

#[inlined]
impl StateData for () {
    const EMPTY: Self = ();
    const HAS_CELLS: bool = false;
    type Presence = Zero;
    type Arguments = Infallible;

    fn outermost(arguments: &Infallible) -> StateId {
        match *arguments {}
    }

    fn holds(&self, _: StateId) -> bool {
        false
    }

    fn restore(&mut self, _: StateId) {}

    fn exit(&mut self, _: StateId, _: &mut Option<Infallible>) {}

    fn discard(&mut self, _: StateId) {}
}

/// The data of a state that history can bring back.
#[derive(Clone)]
pub enum Kept<T> {
    /// It has none.
    Empty,
    /// The state is active.
    Active(T),
    /// The state has been left.
    Left(T),
}

impl<T> Kept<T> {
    /// The state is being entered, or left.
    #[inline]
    pub fn set_active(&mut self, is_active: bool) {
        if let Self::Active(data) | Self::Left(data) = core::mem::replace(self, Self::Empty) {
            *self = if is_active { Self::Active(data) } else { Self::Left(data) };
        }
    }
}

/// What generated code calls where the macro's checks rule out that data is missing.
#[cold]
pub fn without_data() -> ! {
    unreachable!("an active state has its data")
}
