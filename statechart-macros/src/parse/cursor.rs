//! A position in one level of a token stream.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream, TokenTree};

use crate::tokens::{is_group, is_punct, is_word};

pub struct Cursor {
    /// What is left, with the next token last.
    ahead: Vec<TokenTree>,
    previous: Span,
}

impl Cursor {
    /// `start` is where to point if the first token is missing.
    pub fn new(tokens: TokenStream, start: Span) -> Self {
        let mut ahead: Vec<_> = tokens.into_iter().map(unwrap_fragment).collect();
        ahead.reverse();
        Self { ahead, previous: start }
    }

    pub fn inside(group: &Group) -> Self {
        Self::new(group.stream(), group.span())
    }

    pub fn peek(&self) -> Option<&TokenTree> {
        self.ahead.last()
    }

    pub fn peek_at(&self, distance: usize) -> Option<&TokenTree> {
        self.ahead.iter().nth_back(distance)
    }

    /// How far ahead `word` is.
    pub fn find_word(&self, word: &str) -> Option<usize> {
        self.ahead.iter().rev().position(|it| is_word(it, word))
    }

    pub fn is_empty(&self) -> bool {
        self.ahead.is_empty()
    }

    /// The token that was taken last.
    pub fn previous(&self) -> Span {
        self.previous
    }

    /// The next token, or the last one if there is none.
    pub fn here(&self) -> Span {
        self.peek().map_or(self.previous, TokenTree::span)
    }

    pub fn take_if(&mut self, wanted: impl FnOnce(&TokenTree) -> bool) -> Option<TokenTree> {
        let token = self.ahead.pop_if(|token| wanted(token))?;
        self.previous = token.span();
        Some(token)
    }

    pub fn ident(&mut self) -> Option<Ident> {
        match self.take_if(|token| matches!(token, TokenTree::Ident(_)))? {
            TokenTree::Ident(ident) => Some(ident),
            _ => None,
        }
    }

    pub fn group(&mut self, delimiter: Delimiter) -> Option<Group> {
        match self.take_if(|token| is_group(token, delimiter))? {
            TokenTree::Group(group) => Some(group),
            _ => None,
        }
    }

    pub fn word(&mut self, word: &str) -> bool {
        self.take_if(|token| is_word(token, word)).is_some()
    }

    /// Takes all the characters of `symbol`, or none.
    pub fn symbol(&mut self, symbol: &str) -> bool {
        let found = self.at_symbol(symbol);
        if found {
            self.nth(symbol.len() - 1);
        }
        found
    }

    pub fn at_symbol(&self, symbol: &str) -> bool {
        let mut wanted = symbol.chars().enumerate();
        wanted.all(|(at, wanted)| self.peek_at(at).is_some_and(|it| is_punct(it, wanted)))
    }
}

impl Iterator for Cursor {
    type Item = TokenTree;

    fn next(&mut self) -> Option<TokenTree> {
        self.take_if(|_| true)
    }
}

/// `macro_rules!` wraps what it captured, such as a `$body:block`, in an invisible group.
fn unwrap_fragment(token: TokenTree) -> TokenTree {
    if let TokenTree::Group(group) = &token
        && group.delimiter() == Delimiter::None
        && let mut inside = group.stream().into_iter()
        && let (Some(only), None) = (inside.next(), inside.next())
    {
        return unwrap_fragment(only);
    }
    token
}
