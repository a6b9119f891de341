//! What stands behind a `cx`: a machine or a model.
//!
//! The same user code runs in both, so this file has to name both. It is the only one here that does.

use core::any::TypeId;
#[cfg(feature = "model")]
use core::any::type_name;

use statechart_macros::inlined;

use super::code::RunsOn;
use super::id::RawAgentId;
use super::{Agent, Chart, ErrorKind, Scope};
use crate::chart::Layout;
use crate::machine::MachineCx;
#[cfg(feature = "model")]
use crate::model::{ChartVTable, ModelCx};

pub(crate) enum Backend<'a, S: Scope> {
    Machine(MachineCx<'a, S::Acting>),
    #[cfg(feature = "model")]
    Model(ModelCx<'a, S>),
}

/// Evaluates an expression for whichever backend there is. The two have methods of the same names.
macro_rules! on_backend {
    ($backend:expr, $name:ident => $expression:expr) => {
        match &$backend {
            $crate::agent::backend::Backend::Machine($name) => $expression,
            #[cfg(feature = "model")]
            $crate::agent::backend::Backend::Model($name) => $expression,
        }
    };
}

pub(super) use on_backend;

#[inlined]
impl<'a, S: Scope> Backend<'a, S> {
    /// Ends the run with an error, unless it has ended.
    pub fn fail(&self, kind: ErrorKind) {
        on_backend!(*self, host => host.fail(kind));
    }

    /// Whether an id comes from this model or machine. If not, the run ends with an error.
    pub fn accepts(&self, id: RawAgentId) -> bool {
        let is_own = on_backend!(*self, host => host.has_issued(id));
        if !is_own {
            self.fail(ErrorKind::ForeignId);
        }
        is_own
    }

    #[cfg(feature = "model")]
    pub fn model(&self) -> Option<&ModelCx<'a, S>> {
        match self {
            Self::Model(model) => Some(model),
            Self::Machine(_) => None,
        }
    }

    /// A machine's agent, if it is of type `B`. One that borrows has no `TypeId`, so this goes by name.
    #[cfg(feature = "model")]
    pub fn only_agent<B: Agent>(&self) -> Option<RawAgentId> {
        match self {
            Self::Machine(machine) if type_name::<B>() == type_name::<S>() => Some(machine.me()),
            _ => None,
        }
    }

    /// The model, for a call that is an error in a machine.
    #[cfg(feature = "model")]
    pub fn model_for(&self, call: &'static str) -> Option<&ModelCx<'a, S>> {
        if self.model().is_none() {
            self.fail(ErrorKind::NeedsModel(call));
        }
        self.model()
    }
}

/// A queued change to whether an agent's chart runs.
#[derive(Clone, Copy)]
pub(crate) enum Lifecycle {
    Start,
    Stop,
    /// `use_statechart`.
    Select(Option<&'static ChartHandle>),
}

/// A chart for one type of agent, without the Rust type of either.
pub(crate) struct ChartHandle {
    pub id: TypeId,
    pub layout: &'static Layout,
    #[cfg(feature = "model")]
    pub vtable: ChartVTable,
}

impl ChartHandle {
    pub const fn of<C: Chart + RunsOn<A>, A: Agent>() -> Self {
        Self {
            id: TypeId::of::<C>(),
            layout: C::LAYOUT,
            #[cfg(feature = "model")]
            vtable: ChartVTable::of::<C, A>(),
        }
    }

    /// For a chart that is only looked at.
    pub const fn without_code<C: Chart>() -> Self {
        Self {
            id: TypeId::of::<C>(),
            layout: C::LAYOUT,
            #[cfg(feature = "model")]
            vtable: ChartVTable::ABSENT,
        }
    }
}
