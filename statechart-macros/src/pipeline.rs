//! The stages of `statechart!`, in order.

use proc_macro2::TokenStream;

use crate::diagnostic::Diagnostics;
use crate::{check, emit, lower, parse};

/// A chart with mistakes is still emitted, so that its users compile and editors keep working.
pub fn expand(input: TokenStream) -> TokenStream {
    let mut diagnostics = Diagnostics::default();
    let Some(chart) = parse::chart(input.clone(), &mut diagnostics) else {
        return diagnostics.errors();
    };
    let graph = check::chart(&chart, &mut diagnostics);
    let tables = graph.as_ref().map(lower::chart);
    emit::chart(&chart, tables.as_ref(), emit::Report::new(input, diagnostics))
}
