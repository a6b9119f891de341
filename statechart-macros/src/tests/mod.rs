//! Tests that need the stages' own data. What users see is tested in the `statechart` crate.

mod checks;
mod dead_code;
mod docs;
mod editing;
mod header;
mod mutation;
mod parts;
mod reachability;
mod seize;
mod slots;

use proc_macro2::TokenStream;

use crate::diagnostic::Diagnostics;
use crate::lower::Tables;
use crate::{check, lower, parse};

/// Gives `inspect` the tables and warnings of `input`, unless it has errors.
fn accepted<T>(input: TokenStream, inspect: impl FnOnce(&Tables, String) -> T) -> Option<T> {
    let mut diagnostics = Diagnostics::default();
    let chart = parse::chart(input, &mut diagnostics)?;
    let graph = check::chart(&chart, &mut diagnostics)?;
    let warnings = diagnostics.warnings().to_string();
    (!diagnostics.has_errors()).then(|| inspect(&lower::chart(&graph), warnings))
}
