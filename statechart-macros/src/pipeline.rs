//! The stages of `statechart!`, in order.

use proc_macro2::TokenStream;

use crate::diagnostic::Diagnostics;
use crate::{check, emit, lower, parse};

/// A chart with mistakes is still emitted, so that its users compile and editors keep working.
pub fn expand(input: TokenStream) -> TokenStream {
    let mut diagnostics = Diagnostics::default();
    let items = parse::chart(input, &mut diagnostics).map(|chart| {
        match check::chart(&chart, &mut diagnostics) {
            Some(graph) => emit::chart(&lower::chart(&graph)),
            None => emit::placeholder(&chart),
        }
    });
    let mut output = diagnostics.into_tokens();
    output.extend(items);
    output
}
