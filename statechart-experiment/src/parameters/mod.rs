//! A struct of parameters, and the scenarios that come from setting and varying its fields.

mod design_file;
mod fields;
mod levels;
mod sample;
mod sweep;

pub(crate) use fields::{Fields, Shared};
pub(crate) use levels::{Levels, MOST_SCENARIOS};
pub use sweep::Parameter;
pub(crate) use sweep::{Factor, Sweep};
