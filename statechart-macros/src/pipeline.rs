//! The stages of `statechart!`, in order.

use proc_macro2::TokenStream;

use crate::diagnostic::{Diagnostics, Repeats};
use crate::parse::Source;
use crate::{check, emit, lower};

/// A chart with mistakes is still emitted, so that its users compile and editors keep working.
pub fn expand(input: TokenStream) -> TokenStream {
    let (mut output, mut diagnostics) = (TokenStream::new(), Diagnostics::default());
    let mut source = Source::new(input.clone(), &mut diagnostics);
    let (mut repeats, mut is_whole) = (Repeats::within(source.parts.texts()), true);
    loop {
        let Some(chart) = source.chart(&mut diagnostics) else {
            output.extend(diagnostics.errors());
            return output;
        };
        let graph = check::chart(&chart, &mut diagnostics);
        let tables = graph.as_ref().map(lower::chart);
        is_whole &= !diagnostics.has_errors();
        if is_whole && !source.has_more() {
            source.parts.warn_of_unused(&mut diagnostics);
        }
        repeats.merge(&mut diagnostics);
        let report = emit::Report::new(input.clone(), std::mem::take(&mut diagnostics));
        output.extend(emit::chart(&chart, tables.as_ref(), report));
        if !source.has_more() {
            return output;
        }
    }
}
