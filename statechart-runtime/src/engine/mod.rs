//! Every rule of a step, written once for a machine and a model.
//!
//! A step begins at one of the functions that this module exports. Those that give a
//! [`NextAction`] leave it to the caller to [`finish`] or [`settle`] the step, so that a host needs
//! only one inlined copy of the transitions.

mod arming;
#[cfg(feature = "alloc")]
mod awaiting;
mod code;
mod data;
mod done;
mod host;
mod lifecycle;
mod messages;
mod route;
mod settle;
mod specialize;
mod step_limit;
mod transition;
mod triggers;

#[cfg(feature = "serde")]
pub(crate) use arming::arm;
pub(crate) use code::{condition_holds, current_rate};
#[cfg(feature = "serde")]
pub(crate) use done::catch_up;
pub(crate) use host::{Flags, Guarded, Halt, Host, Mail, Scratch, Sequence, StepResult, Tenure};
pub(crate) use lifecycle::{leave_states, start, start_in, stop};
#[cfg(feature = "model")]
pub(crate) use messages::would_take;
pub(crate) use messages::{Offer, handle, keep, offer};
pub(crate) use settle::{finish, settle};
pub(crate) use specialize::{SMALL_CODE, Shape};
#[cfg(feature = "alloc")]
pub(crate) use step_limit::StepLimit;
pub(crate) use step_limit::UNCHECKED_STEPS;
pub(crate) use transition::NextAction;
pub(crate) use triggers::{Sweep, check_delay, fire_condition, fire_timer, receive_signal};
