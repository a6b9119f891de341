//! The largest chart that the tables can describe.

pub const STATES: usize = 10_000;
pub const LEVELS: usize = 64;
/// Of triggers, of transitions and of remembered regions, which are numbered in 16 bits.
pub const ROWS: usize = 60_000;
