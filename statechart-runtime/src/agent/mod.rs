//! What user code implements and is given: agents, ids, charts as values, `cx` and errors.

pub(crate) mod backend;
pub(crate) mod code;
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
mod coverage;
mod cx;
pub(crate) mod data;
mod drawn_delay;
mod error;
pub(crate) mod event;
pub(crate) mod future;
pub(crate) mod id;
#[cfg(feature = "tracing")]
pub(crate) mod log;
pub(crate) mod random;
mod statechart;
mod traits;
mod ziggurat;

pub use code::Chart;
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
pub use coverage::Coverage;
pub use cx::{Cx, View};
pub use drawn_delay::{DelayCx, DrawnDelay};
pub(crate) use error::{Boxed, Clock, Location};
pub use error::{Error, ErrorKind, SendError, SendFailure};
#[cfg(feature = "alloc")]
pub use event::{Change, ChartEvent, ObserverId};
pub use id::AgentId;
pub use random::Dice;
pub use statechart::{ChartFor, GenericChart, Statechart};
pub(crate) use traits::capacity;
pub use traits::{
    Agent, AnyAgent, BorrowingWorld, LivesIn, MachineAgent, NoMessage, NoOutput, NoWorld, Outside,
    Scope,
};
