//! The user's code, with `transitionTo` and `isIn` rewritten.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::{ToTokens, format_ident, quote, quote_spanned};

use super::{delays, hidden, number};
use crate::diagnostic::Place;
use crate::lower::Tables;
use crate::syntax::{Code, Piece};

/// The block's `Control`. The name is what a closure that outlives the block is said to borrow.
pub fn control(at: Span) -> Ident {
    Ident::new("this_block", hidden(at))
}

pub struct Rewriter<'a> {
    pub tables: &'a Tables<'a>,
    /// The edge of each target in the code.
    pub requests: &'a [Option<usize>],
}

impl Rewriter<'_> {
    pub fn rewrite(&self, code: &Code) -> TokenStream {
        let tokens = self.pieces(code, &code.pieces);
        code.cx_token.and_then(|_| delays::in_sends(tokens.clone())).unwrap_or(tokens)
    }

    // An unknown state has been reported, so whichever number stands for it will never be used.
    pub(super) fn pieces(&self, code: &Code, pieces: &[Piece]) -> TokenStream {
        let rewrite = |piece: &Piece| match piece {
            Piece::Verbatim(tokens) => tokens.clone(),
            Piece::Group(delimiter, span, inner) => {
                group(*delimiter, *span, self.pieces(code, inner))
            }
            Piece::Transition(place, at) => match self.arguments(code, &code.targets[*at]) {
                Some(given) => {
                    call(*place, "request_with", "EdgeId", self.requests[*at], Some(given))
                }
                None => request(*place, self.requests[*at]),
            },
            Piece::IsIn(place, at) => {
                call(*place, "is_in", "StateId", self.tables.graph.find(&code.tested[*at]), None)
            }
        };
        pieces.iter().map(rewrite).collect()
    }
}

pub fn request(place: Place, edge: Option<usize>) -> TokenStream {
    call(place, "request", "EdgeId", edge, None)
}

/// Its ends have the user's spans, so that errors in a larger expression point at it.
fn call(
    place: Place,
    method: &str,
    id_type: &str,
    id: Option<usize>,
    last: Option<TokenStream>,
) -> TokenStream {
    let control = control(place.first);
    let method = Ident::new(method, place.first);
    let (id_type, id) = (format_ident!("{id_type}"), number(id.unwrap_or_default()));
    let last = last.iter();
    let arguments = quote!(#control, __statechart::#id_type(#id) #(, #last)*);
    let arguments = group(Delimiter::Parenthesis, place.last, arguments);
    quote_spanned!(place.first=> __statechart::Control::#method #arguments)
}

pub fn group(delimiter: Delimiter, span: Span, inside: TokenStream) -> TokenStream {
    let mut group = Group::new(delimiter, inside);
    group.set_span(span);
    group.into_token_stream()
}
