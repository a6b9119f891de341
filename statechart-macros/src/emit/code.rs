//! The user's code, with `transitionTo` and `isIn` rewritten.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, quote_spanned};

use super::{hidden, number};
use crate::diagnostic::Place;
use crate::graph::Graph;
use crate::syntax::{Code, Piece};

/// The block's `Control`. The name is what a closure that outlives the block is said to borrow.
pub fn control(at: Span) -> Ident {
    Ident::new("this_block", hidden(at))
}

pub struct Rewriter<'a> {
    pub graph: &'a Graph<'a>,
    /// The edge of each target in the code.
    pub requests: &'a [Option<usize>],
}

impl Rewriter<'_> {
    pub fn expression(&self, code: &Code) -> TokenStream {
        self.pieces(code, &code.pieces)
    }

    /// In the user's own braces.
    pub fn block(&self, code: &Code) -> TokenStream {
        group(Delimiter::Brace, code.span, self.expression(code))
    }

    // An unknown state has been reported, so whichever number stands for it will never be used.
    fn pieces(&self, code: &Code, pieces: &[Piece]) -> TokenStream {
        let rewrite = |piece: &Piece| match piece {
            Piece::Verbatim(tokens) => tokens.clone(),
            Piece::Group(delimiter, span, inner) => {
                group(*delimiter, *span, self.pieces(code, inner))
            }
            Piece::Transition(place, at) => call(*place, "request", "EdgeId", self.requests[*at]),
            Piece::IsIn(place, at) => call(
                *place,
                "is_in",
                "StateId",
                self.graph.find(&code.tested[*at]),
            ),
        };
        pieces.iter().map(rewrite).collect()
    }
}

fn call(place: Place, method: &str, id_type: &str, id: Option<usize>) -> TokenStream {
    let control = control(place.first);
    let [method, id_type] = [method, id_type].map(|name| Ident::new(name, control.span()));
    let id = number(id.unwrap_or_default());
    quote_spanned!(hidden(place.last)=> #control.#method(__statechart::#id_type(#id)))
}

pub fn group(delimiter: Delimiter, span: Span, inside: TokenStream) -> TokenStream {
    let mut group = Group::new(delimiter, inside);
    group.set_span(span);
    group.into_token_stream()
}
