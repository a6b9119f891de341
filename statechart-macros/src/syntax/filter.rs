//! The messages that an `onMessage`, `defer` or `ignore` applies to.

use std::collections::BTreeMap;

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
    pub demands: Demands,
}

impl Alternative {
    /// Whether the text shows that it matches every message that `other` does.
    pub fn covers(&self, other: &Self) -> bool {
        let is_whole_variant = self.variant.is_some() && self.demands.len() == 1;
        self.demands.is_empty()
            || self.meaning == other.meaning
            || is_whole_variant && self.variant == other.variant
    }
}

/// What a pattern asks of each part of a message, by a path such as `.0.size`. Text alone cannot
/// tell that exactly, so it serves only for estimates.
pub type Demands = BTreeMap<String, Demand>;

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Demand {
    /// An integer from the first to the second.
    Between(i128, i128),
    /// A variant's name, or any other text, which is taken to differ from all others.
    Spelt(String),
}
