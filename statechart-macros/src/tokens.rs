//! Questions about raw tokens.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

pub fn is_word(token: &TokenTree, word: &str) -> bool {
    matches!(token, TokenTree::Ident(ident) if ident == word)
}

pub fn is_punct(token: &TokenTree, wanted: char) -> bool {
    matches!(token, TokenTree::Punct(punct) if punct.as_char() == wanted)
}

pub fn is_group(token: &TokenTree, delimiter: Delimiter) -> bool {
    matches!(token, TokenTree::Group(group) if group.delimiter() == delimiter)
}

pub fn joined(tokens: &[TokenTree]) -> TokenStream {
    tokens.iter().cloned().collect()
}

/// Every token that is not a group, at any depth, in order.
pub fn flatten(tokens: impl IntoIterator<Item = TokenTree>) -> impl Iterator<Item = TokenTree> {
    let mut open = vec![tokens.into_iter().collect::<TokenStream>().into_iter()];
    std::iter::from_fn(move || {
        loop {
            match open.last_mut()?.next() {
                Some(TokenTree::Group(group)) => open.push(group.stream().into_iter()),
                Some(token) => return Some(token),
                None => drop(open.pop()),
            }
        }
    })
}

/// Whether `token` is the variable `name`, or a format string that may capture it.
pub fn mentions(token: &TokenTree, name: &str) -> bool {
    match token {
        TokenTree::Literal(literal) => {
            let text = literal.to_string();
            let captures = |rest: &str| {
                rest.strip_prefix(name).is_some_and(|rest| rest.starts_with(['}', ':']))
            };
            text.split('{').skip(1).any(captures)
        }
        _ => is_word(token, name),
    }
}
