//! Tokens to a syntax tree. After a slip the parser reports it, makes its best guess and goes on.

mod attributes;
mod code;
mod cursor;
mod demands;
mod filter;
mod future;
mod header;
mod item;
mod name;
mod recovery;
mod role;
mod trigger;

use proc_macro2::TokenStream;

use crate::diagnostic::Diagnostics;
use crate::syntax::{Chart, ROOT, State, StateId};
use cursor::Cursor;

/// `None` if not even the chart's name can be found.
pub fn chart(input: TokenStream, diagnostics: &mut Diagnostics) -> Option<Chart> {
    let (mut chart, body) = header::parse(input.clone(), diagnostics)?;
    // A stack and not recursion, so that no depth of nesting can crash the compiler.
    let mut open = vec![(ROOT, body)];
    while let Some((state, cursor)) = open.last_mut() {
        if cursor.is_empty() {
            chart.states[*state].end = chart.states.len();
            open.pop();
            continue;
        }
        let mut parser =
            Parser { chart: &mut chart, state: *state, source: &input, cursor, diagnostics };
        let substate = parser.item();
        open.extend(substate);
    }
    Some(chart)
}

/// Reads the items of one state.
struct Parser<'a> {
    chart: &'a mut Chart,
    state: StateId,
    /// The whole chart as it was written.
    source: &'a TokenStream,
    cursor: &'a mut Cursor,
    diagnostics: &'a mut Diagnostics,
}

impl Parser<'_> {
    fn state(&mut self) -> &mut State {
        &mut self.chart.states[self.state]
    }
}
