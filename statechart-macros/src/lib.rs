//! The macros of the `statechart` crate.
