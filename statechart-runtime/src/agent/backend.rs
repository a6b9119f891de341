//! What stands behind a `cx`: a machine, a model or a check.
//!
//! The same user code runs in all, so this file has to name them. It is the only one here that does.

use core::any::TypeId;
#[cfg(feature = "model")]
use core::any::type_name;

use statechart_macros::inlined;

use super::code::RunsOn;
use super::id::RawAgentId;
use super::{Agent, AgentId, Chart, ErrorKind, Scope};
use crate::chart::Layout;
#[cfg(feature = "check")]
use crate::check::CheckCx;
use crate::machine::MachineCx;
#[cfg(feature = "model")]
use crate::model::{ChartVTable, ModelCx};

pub(crate) enum Backend<'a, S: Scope> {
    Machine(MachineCx<'a, S::Acting>),
    #[cfg(feature = "model")]
    Model(ModelCx<'a, S>),
    #[cfg(feature = "check")]
    Check(CheckCx<'a, S>),
}

/// Evaluates an expression for whichever backend there is. They have methods of the same names.
macro_rules! on_backend {
    ($backend:expr, $name:ident => $expression:expr) => {
        match &$backend {
            $crate::agent::backend::Backend::Machine($name) => $expression,
            #[cfg(feature = "model")]
            $crate::agent::backend::Backend::Model($name) => $expression,
            #[cfg(feature = "check")]
            $crate::agent::backend::Backend::Check($name) => {
                core::hint::cold_path();
                $expression
            }
        }
    };
}

/// Returns if the backend is a check, with the value of an expression if there is one.
macro_rules! return_in_check {
    ($backend:expr, $name:pat $(=> $expression:expr)?) => {
        #[cfg(feature = "check")]
        if let Some($name) = $backend.check() {
            return $($expression)?;
        }
    };
}

pub(super) use on_backend;
pub(crate) use return_in_check;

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

    #[cfg(feature = "check")]
    pub fn check(&self) -> Option<&CheckCx<'a, S>> {
        if let Self::Check(check) = self { Some(check) } else { None }
    }

    /// The model, for a call that has an answer in a machine too. A check has other agents, so a
    /// machine's answer would be wrong there, and it refuses the call.
    #[cfg(feature = "model")]
    pub fn model(&self) -> Option<&ModelCx<'a, S>> {
        return_in_check!(self, check => check.refuse("a call about resources or space"));
        if let Self::Model(model) = self { Some(model) } else { None }
    }

    /// The agents of type `B` but the acting one. A machine has none.
    #[cfg(feature = "model")]
    pub fn others<B: Agent>(&self) -> impl Iterator<Item = (AgentId<B>, &'a B)> + use<'a, S, B> {
        let others = if let Self::Model(model) = self { Some(model.others()) } else { None };
        let others = others.into_iter().flatten();
        #[cfg(feature = "check")]
        let others = others.chain(self.check().map(CheckCx::others).unwrap_or_default());
        others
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
        return_in_check!(self, check => check.refuse(call));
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
