//! What stands between the parentheses after a state's name in a target.

use proc_macro2::{Group, TokenStream, TokenTree};

use crate::syntax::{Piece, Value};
use crate::tokens::{is_punct, is_word, joined};

/// The tokens of each argument. A comma may also be part of one, as in `f::<A, B>()`.
pub fn split(parentheses: &Group) -> Vec<TokenStream> {
    let mut tokens: Vec<_> = parentheses.stream().into_iter().collect();
    tokens.pop_if(|it| is_punct(it, ','));
    let (mut arguments, mut rest) = (Vec::new(), &tokens[..]);
    while !rest.is_empty() {
        let commas = (0..rest.len()).filter(|&at| is_punct(&rest[at], ','));
        let mut ends = commas.chain([rest.len()]).peekable();
        // An unfinished expression is left to rustc, and to an editor.
        let nearest = ends.peek().copied().unwrap_or(rest.len());
        let is_whole = |&end: &usize| syn::parse2::<syn::Expr>(joined(&rest[..end])).is_ok();
        let end = ends.find(is_whole).unwrap_or(nearest);
        arguments.push(joined(&rest[..end]));
        rest = rest.get(end + 1..).unwrap_or_default();
    }
    arguments
}

/// An expression is left as it is written, for the code around it to scan.
pub fn value(tokens: TokenStream) -> Value {
    match tokens.clone().into_iter().collect::<Vec<_>>().as_slice() {
        [word, TokenTree::Ident(name)] if is_word(word, "move") => Value::Move(name.clone()),
        _ => Value::Expression(vec![Piece::Verbatim(tokens)]),
    }
}
