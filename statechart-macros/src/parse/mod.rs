//! Tokens to a syntax tree. After a slip the parser reports it, makes its best guess and goes on.

mod arguments;
mod attributes;
mod code;
mod cursor;
mod data;
mod demands;
mod filter;
mod future;
mod header;
mod item;
mod name;
mod part;
mod recovery;
mod role;
mod scopes;
mod trigger;

use proc_macro2::{Span, TokenStream};

use crate::diagnostic::Diagnostics;
use crate::syntax::{Chart, ROOT, Scope, State, StateId};
use cursor::Cursor;
pub use part::Parts;

/// The text of one `statechart!`, from which its charts are read in turn.
pub struct Source {
    whole: TokenStream,
    cursor: Cursor,
    pub parts: Parts,
}

impl Source {
    pub fn new(input: TokenStream, diagnostics: &mut Diagnostics) -> Self {
        let (parts, charts) = Parts::extract(input.clone(), diagnostics);
        Self { whole: input, cursor: Cursor::new(charts, Span::call_site()), parts }
    }

    pub fn has_more(&self) -> bool {
        self.cursor.find_word("chart").is_some()
    }

    /// `None` if not even the chart's name can be found.
    pub fn chart(&mut self, diagnostics: &mut Diagnostics) -> Option<Chart> {
        let (mut chart, cursor) = header::parse(&mut self.cursor, diagnostics)?;
        // A stack and not recursion, so that no depth of nesting can crash the compiler.
        let (mut open, mut expanded) = (vec![Items { state: ROOT, scope: ROOT, cursor }], (0, 0));
        while let Some(&mut Items { state, scope, ref mut cursor }) = open.last_mut() {
            if cursor.is_empty() {
                chart.states[state].end = chart.states.len();
                open.pop();
                continue;
            }
            let mut parser = Parser {
                chart: &mut chart,
                state,
                scope,
                source: &self.whole,
                parts: &mut self.parts,
                expanded: &mut expanded,
                cursor,
                diagnostics,
            };
            let inner = parser.item();
            open.extend(inner.into_iter().flatten().rev());
        }
        scopes::qualify(&mut chart);
        Some(chart)
    }
}

/// The first chart of `input`.
#[cfg(test)]
pub fn chart(input: TokenStream, diagnostics: &mut Diagnostics) -> Option<Chart> {
    Source::new(input, diagnostics).chart(diagnostics)
}

/// Items that are still to be read: a state's own, or those of its part.
struct Items {
    state: StateId,
    scope: Scope,
    cursor: Cursor,
}

/// Reads the items of one state.
struct Parser<'a> {
    chart: &'a mut Chart,
    state: StateId,
    scope: Scope,
    /// The whole `statechart!` as it was written.
    source: &'a TokenStream,
    parts: &'a mut Parts,
    /// The states and other items that parts have brought into the chart.
    expanded: &'a mut (usize, usize),
    cursor: &'a mut Cursor,
    diagnostics: &'a mut Diagnostics,
}

impl Parser<'_> {
    fn state(&mut self) -> &mut State {
        &mut self.chart.states[self.state]
    }
}
