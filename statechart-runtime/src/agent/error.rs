//! Why a run ended early.

#[cfg(all(feature = "alloc", not(target_has_atomic = "ptr")))]
use alloc::rc::Rc as Arc;
#[cfg(all(feature = "alloc", target_has_atomic = "ptr"))]
use alloc::sync::Arc;
#[cfg(feature = "alloc")]
use alloc::{boxed::Box, format, string::String, vec::Vec};
use core::fmt;
use core::ops::Deref;

use statechart_macros::inlined;

use crate::chart::{Layout, StateId};

/// What ended a run, with the agent, the state and the time.
///
/// A model or machine that has given one refuses to run on, and can still be read.
#[derive(Clone)]
#[non_exhaustive]
pub struct Error(Boxed<Details>);

/// Keeps what is rare out of the way, where there is an allocator.
#[cfg(feature = "alloc")]
pub(crate) type Boxed<T> = Box<T>;
#[cfg(not(feature = "alloc"))]
pub(crate) type Boxed<T> = T;

/// Without an allocator nothing can be formatted, so an agent has only the name of its type.
#[cfg(feature = "alloc")]
type Words = String;
#[cfg(not(feature = "alloc"))]
type Words = &'static str;

#[derive(Clone)]
struct Details {
    kind: ErrorKind,
    time: Clock,
    agent: Option<Words>,
    location: Option<Location>,
}

/// A time as its clock counts it, so that a machine needs no floating point to fail.
#[derive(Clone, Copy)]
pub(crate) enum Clock {
    #[cfg(feature = "model")]
    Units(f64),
    Nanos(u64),
}

impl Clock {
    #[inline]
    pub fn as_f64(self) -> f64 {
        match self {
            #[cfg(feature = "model")]
            Self::Units(units) => units,
            Self::Nanos(nanos) => nanos as f64 / 1e9,
        }
    }
}

/// Where in its chart an agent was.
#[derive(Clone, Copy)]
pub(crate) struct Location {
    pub layout: &'static Layout,
    /// Where the code that failed is written.
    pub state: StateId,
    pub leaf: StateId,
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
    #[cfg(feature = "alloc")]
    BadArgument(String),
    /// Something was used in a way that cannot work. The text says how to mend it.
    /// Without an allocator, this also stands for a bad argument and for `fail`.
    Misuse(&'static str),
    /// Processes or charts wait for resources that only they could release. The text names them.
    #[cfg(feature = "alloc")]
    Deadlock(String),
    /// A snapshot is damaged, or does not fit the chart. With an allocator, the text says where.
    #[cfg(feature = "serde")]
    BadSnapshot(Words),
    /// A message had to wait, and there was no room for it.
    MailboxFull,
    /// `emit` was called when a machine had no room for another output.
    OutputsFull,
    /// An agent emitted an output in a model that routes none of its type.
    Unrouted,
    /// A machine drew a random number without a seed, and without `std` to give it one.
    NoSeed,
    /// A model was given a `Duration` before its unit of time was set.
    NoTimeUnit,
    /// `use_statechart` named an agent whose chart is running.
    ChartIsRunning,
    /// An agent asked for its own data through `cx.agent`.
    OwnData,
    /// An id was used with another model or machine than the one that gave it out.
    ForeignId,
    /// A [`Machine`](crate::Machine) was asked for what only a model can do.
    NeedsModel(&'static str),
    /// The clock stood still for too many steps.
    #[cfg_attr(not(feature = "alloc"), non_exhaustive)]
    Loop {
        /// The number of steps that this instant was allowed.
        limit: u64,
        /// The states that the last steps began in, as `Chart::State`.
        #[cfg(feature = "alloc")]
        states: Vec<String>,
    },
    /// A condition, rate or guard changed although nothing that the model keeps track of did.
    MissedChange(&'static str),
    /// User code called `fail`.
    #[cfg(feature = "alloc")]
    Failed(Arc<dyn core::error::Error + Send + Sync>),
    /// User code panicked in an earlier call.
    Panicked,
    /// An earlier call failed, and there is no allocator to keep its error.
    FailedEarlier,
}

impl ErrorKind {
    /// A call has broken its `rule`, which begins with its name in backticks.
    #[cold]
    #[cfg_attr(not(feature = "alloc"), expect(unused_variables))]
    pub(crate) fn bad_call(name: &str, arguments: &[f64], rule: &'static str) -> Self {
        #[cfg(not(feature = "alloc"))]
        return Self::Misuse(rule);
        #[cfg(feature = "alloc")]
        {
            let list = format!("{arguments:?}");
            let call = format!("{name}({})", list.trim_matches(['[', ']']));
            Self::BadArgument(rule.replacen(name, &call, 1))
        }
    }
}

impl Error {
    #[inlined]
    #[cfg_attr(not(feature = "alloc"), expect(clippy::useless_conversion))]
    pub(crate) fn new(
        kind: ErrorKind,
        time: Clock,
        agent: Option<Words>,
        location: Option<Location>,
    ) -> Self {
        Self(Details { kind, time, agent, location }.into())
    }

    /// Names the state whose code failed, which need not be the leaf.
    #[cfg(feature = "model")]
    pub(crate) fn set_state(&mut self, state: StateId) {
        if let Some(location) = &mut self.0.location {
            location.state = state;
        }
    }

    /// The cause.
    pub fn kind(&self) -> &ErrorKind {
        &self.0.kind
    }

    /// The time at which it happened; for a machine, in seconds.
    pub fn time(&self) -> f64 {
        self.0.time.as_f64()
    }

    /// The agent or process that it happened to, as the message names it.
    pub fn agent(&self) -> Option<&str> {
        self.0.agent.as_ref().map(|name| &name[..])
    }

    /// The state whose code failed, or else the agent's leaf.
    pub fn state(&self) -> Option<&'static str> {
        let Location { layout, state, leaf } = self.0.location?;
        let named = [state, leaf].into_iter().find(|&id| id != StateId::ROOT)?;
        Some(layout.state(named).name)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "at time {}", self.time())?;
        if let Some(agent) = &self.0.agent {
            write!(f, ", {agent}")?;
        }
        if let (Some(Location { layout, state, leaf }), Some(name)) =
            (self.0.location, self.state())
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
            #[cfg(feature = "alloc")]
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
            #[cfg(feature = "alloc")]
            Self::BadArgument(text) | Self::Deadlock(text) => f.write_str(text),
            #[cfg(feature = "serde")]
            Self::BadSnapshot(text) => f.write_str(text),
            Self::MailboxFull => f.write_str(
                "a message has to wait, and there is no room for it; give it more with \
                 `#[agent(mailbox = ..)]`, unless the message borrows and so can never wait",
            ),
            Self::OutputsFull => f.write_str(
                "there is no room for another output; drain `machine.outputs()` after each call, \
                 or make more room with `#[agent(outputs = ..)]`",
            ),
            Self::Unrouted => f.write_str(
                "it emitted an output that nobody routes; say where this type's outputs go with \
                 `model.route(..)`",
            ),
            Self::NoSeed => f.write_str(
                "a random number was drawn without a seed; call `machine.set_seed(..)` first",
            ),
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
            Self::Loop { limit, .. } => {
                write!(f, "the clock has not advanced for {limit} steps")?;
                #[cfg(feature = "alloc")]
                if let Self::Loop { states, .. } = self
                    && !states.is_empty()
                {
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
                 as a plain field, or mark a condition or rate `#[poll]`",
            ),
            #[cfg(feature = "alloc")]
            Self::Failed(error) => write!(f, "{error}"),
            Self::Panicked => f.write_str("an earlier call panicked, so the run cannot go on"),
            Self::FailedEarlier => f.write_str("an earlier call failed, so the run cannot go on"),
        }
    }
}

/// Why a machine did not take a message. It has the methods of [`Error`], and `?` turns it into one.
pub struct SendError<M> {
    error: Error,
    refused: Option<M>,
}

impl<M> SendError<M> {
    /// The message, if the machine refused it: there was no room for it to wait, or the machine had
    /// already failed. `None` if the machine took the message and then failed.
    pub fn into_message(self) -> Option<M> {
        self.refused
    }
}

impl<M> Deref for SendError<M> {
    type Target = Error;

    fn deref(&self) -> &Error {
        &self.error
    }
}

impl<M> From<SendError<M>> for Error {
    fn from(failure: SendError<M>) -> Self {
        failure.error
    }
}

impl<M> fmt::Display for SendError<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<M> fmt::Debug for SendError<M> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(&self.error, f)
    }
}

impl<M> core::error::Error for SendError<M> {
    fn source(&self) -> Option<&(dyn core::error::Error + 'static)> {
        self.error.source()
    }
}

/// What sending a message of type `M` to a machine can fail with: [`Error`] or [`SendError`].
pub trait SendFailure<M>: Into<Error> + core::error::Error {
    #[doc(hidden)]
    fn new(error: Error, refused: Option<M>) -> Self;
}

#[inlined]
impl<M> SendFailure<M> for Error {
    fn new(error: Error, _: Option<M>) -> Self {
        error
    }
}

#[inlined]
impl<M> SendFailure<M> for SendError<M> {
    fn new(error: Error, refused: Option<M>) -> Self {
        Self { error, refused }
    }
}
