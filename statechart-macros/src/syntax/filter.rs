//! The messages that an `onMessage`, `defer` or `ignore` applies to.

use proc_macro2::{Ident, TokenStream};

use super::Code;

pub struct Filter {
    pub pattern: TokenStream,
    /// The pattern, split at its outermost `|`s.
    pub alternatives: Vec<Alternative>,
    pub guard: Option<Code>,
    /// The pattern's variables that the guard mentions.
    pub guard_reads: Vec<Ident>,
    /// Whether the guard binds variables of its own, with `let`.
    pub guard_binds: bool,
    /// Whether the guard decides which alternative of an or-pattern binds the variables.
    pub guard_chooses: bool,
}

impl Filter {
    /// Whether the pattern is `_`. A bare name may be a constant, which only rustc can tell.
    pub fn matches_all(&self) -> bool {
        self.alternatives.iter().any(|it| it.meaning == "_")
    }
}

pub struct Alternative {
    pub pattern: TokenStream,
    /// Equal only for patterns that match the same messages, such as `Tick(n)` and `Tick(_)`.
    pub meaning: String,
    /// The `Job` of `Order::Job { .. }`.
    pub variant: Option<String>,
}
