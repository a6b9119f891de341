//! Why a run ended early.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::sync::Arc;
use alloc::vec::Vec;
use core::fmt;

use crate::chart::{Layout, StateId};

/// What ended a run, with the agent, the state and the time.
///
/// A model or machine that has given one refuses to run on, and can still be read.
#[derive(Clone)]
#[non_exhaustive]
pub struct Error(Box<Details>);

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    time: f64,
    agent: Option<String>,
    whereabouts: Option<Whereabouts>,
}

#[derive(Clone, Copy)]
struct Whereabouts {
    layout: &'static Layout,
    /// Where the code that failed is written.
    state: StateId,
    leaf: StateId,
}

/// The cause of an [`Error`].
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum ErrorKind {
    /// A delay is negative or NaN.
    BadDelay(f64),
    /// The period of an `every` is not positive.
    BadPeriod(f64),
    /// The rate of an `onRate` is negative, infinite or NaN.
    BadRate(f64),
    /// A time is in the past, or NaN.
    BadTime(f64),
    /// A call was given a value that it cannot take. The text shows the call and what it takes.
    BadArgument(String),
    /// A process or a resource was used in a way that cannot work. The text says how to mend it.
    Misuse(&'static str),
    /// A model was given a `Duration` before its unit of time was set.
    NoTimeUnit,
    /// `use_statechart` named an agent whose chart is running.
    ChartIsRunning,
    /// An agent asked for its own data through `cx.agent`.
    OwnData,
    /// An id was used with another model than the one that gave it out.
    ForeignId,
    /// A [`Machine`](crate::Machine) was asked for what only a model can do.
    NeedsModel(&'static str),
    /// The clock stood still for too many steps.
    Loop {
        /// The number of steps that this instant was allowed.
        limit: u64,
        /// The states that the last steps began in, as `Chart::State`.
        states: Vec<String>,
    },
    /// Processes or charts wait for resources that only they could release. The text names them.
    Deadlock(String),
    /// A condition or rate changed although nothing that the model keeps track of did.
    MissedChange(&'static str),
    /// User code called `fail`.
    Failed(Arc<dyn core::error::Error + Send + Sync>),
    /// User code panicked in an earlier call.
    Panicked,
}

impl Error {
    pub(crate) fn new(kind: ErrorKind, time: f64) -> Self {
        Self(Box::new(Details { kind, time, agent: None, whereabouts: None }))
    }

    pub(crate) fn by(mut self, agent: String) -> Self {
        self.0.agent = Some(agent);
        self
    }

    pub(crate) fn in_chart(mut self, layout: &'static Layout, leaf: StateId) -> Self {
        let state = leaf;
        self.0.whereabouts = Some(Whereabouts { layout, state, leaf });
        self
    }

    /// Names the state whose code failed, which need not be the leaf.
    pub(crate) fn blame(&mut self, state: StateId) {
        if let Some(whereabouts) = &mut self.0.whereabouts {
            whereabouts.state = state;
        }
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The time at which it happened; for a machine, in seconds.
    pub fn time(&self) -> f64 {
        self.0.time
    }

    /// The agent or process that it happened to, as the message names it.
    pub fn agent(&self) -> Option<&str> {
        self.0.agent.as_deref()
    }

    /// The state whose code failed, or else the agent's leaf.
    pub fn state(&self) -> Option<&'static str> {
        let Whereabouts { layout, state, leaf } = self.0.whereabouts?;
        let named = [state, leaf].into_iter().find(|&id| id != StateId::ROOT)?;
        Some(layout.state(named).name)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at time {}", self.0.time)?;
        if let Some(agent) = &self.0.agent {
            write!(f, ", {agent}")?;
        }
        if let (Some(Whereabouts { layout, state, leaf }), Some(name)) =
            (self.0.whereabouts, self.state())
        {
            write!(f, " in state {}::{name}", layout.name())?;
            if state != leaf && state != StateId::ROOT && layout.contains(state, leaf) {
                write!(f, " (substate {})", layout.state(leaf).name)?;
            }
        }
        write!(f, ": {}", self.0.kind)
    }
}

/// Shows the message, since this is what `unwrap` and `main` print.
impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl core::error::Error for Error {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        match &self.0.kind {
            ErrorKind::Failed(error) => error.source(),
            _ => None,
        }
    }
}

impl fmt::Display for ErrorKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::BadDelay(delay) => write!(f, "a delay is {delay}, but must be zero or more"),
            Self::BadPeriod(period) => {
                write!(f, "the period of `every` is {period}, but must be positive")
            }
            Self::BadRate(rate) => {
                write!(f, "the rate of `onRate` is {rate}, but must be finite and zero or more")
            }
            Self::BadTime(time) if time.is_nan() => f.write_str("a time is NaN"),
            Self::BadTime(time) => write!(f, "the time {time} is in the past"),
            Self::BadArgument(text) | Self::Deadlock(text) => f.write_str(text),
            Self::Misuse(text) => f.write_str(text),
            Self::NoTimeUnit => f.write_str(
                "a delay is a `Duration`, but the model has no unit of time; \
                 call `model.set_time_unit(..)` with how long a delay of 1.0 lasts",
            ),
            Self::ChartIsRunning => f.write_str(
                "`use_statechart` was called while its chart is running; \
                 `stop` it first, or choose the next chart in `onCompletion`",
            ),
            Self::OwnData => f.write_str(
                "`cx.agent(..)` was given the acting agent's own id, `cx.me()`; its data is `self`",
            ),
            Self::ForeignId => f.write_str("an agent id from another model or machine was used"),
            Self::NeedsModel(call) => {
                write!(f, "{call} needs a `Model`; a `Machine` runs one chart for one agent")
            }
            Self::Loop { limit, states } => {
                write!(f, "the clock has not advanced for {limit} steps")?;
                if !states.is_empty() {
                    write!(f, ", in a loop through {}", states.join(", "))?;
                }
                f.write_str(
                    "; give the loop a delay, or raise `set_step_limit` if this much is meant \
                     to happen in one instant",
                )
            }
            Self::MissedChange(expression) => write!(
                f,
                "`{expression}` changed unnoticed, so its trigger may have been missed; it reads \
                 data behind a `Cell`, `Mutex`, atomic or static, so move that data into the world \
                 as a plain field, or mark the trigger `#[poll]`",
            ),
            Self::Failed(error) => write!(f, "{error}"),
            Self::Panicked => f.write_str("an earlier call panicked, so the run cannot go on"),
        }
    }
}
