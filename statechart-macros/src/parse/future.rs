//! `pattern = future`

use proc_macro2::TokenTree;
use proc_macro2::extra::DelimSpan;
use quote::quote;
use syn::parse::Parser as _;
use syn::{Expr, Pat, Stmt};

use super::role::Role;
use super::{Parser, code};
use crate::syntax::{Future, FutureKind, TriggerKind};
use crate::tokens::{is_punct, is_word, joined};

/// The methods of `cx` that give the body of a process.
const JOURNEYS: [&str; 2] = ["travel", "summon"];

impl Parser<'_> {
    pub(super) fn future(
        &mut self,
        tokens: &[TokenTree],
        delimiters: DelimSpan,
        is_local: bool,
    ) -> Future {
        let ends_pattern = |&at: &usize| {
            is_punct(&tokens[at], '=') && Pat::parse_single.parse2(joined(&tokens[..at])).is_ok()
        };
        let (pattern, value) = match (0..tokens.len()).find(ends_pattern) {
            Some(at) => (joined(&tokens[..at]), &tokens[at + 1..]),
            None => (quote!(_), tokens),
        };
        let (kind, value) = match value {
            [cx, dot, method, TokenTree::Group(body)]
                if is_word(cx, "cx") && is_punct(dot, '.') && is_word(method, "process") =>
            {
                let mut body: Vec<_> = body.stream().into_iter().collect();
                body.pop_if(|it| is_punct(it, ','));
                (FutureKind::Process, joined(&body))
            }
            [cx, dot, method, TokenTree::Group(_)]
                if is_word(cx, "cx")
                    && is_punct(dot, '.')
                    && JOURNEYS.iter().any(|it| is_word(method, it)) =>
            {
                (FutureKind::Process, joined(value))
            }
            _ if gives_async_closure(value) => (FutureKind::Process, joined(value)),
            _ if is_local => (FutureKind::Local, joined(value)),
            _ => (FutureKind::Send, joined(value)),
        };
        let role = Role::Arming(TriggerKind::Await);
        let code = code::parse(value, delimiters, role, self.source, self.diagnostics);
        Future { pattern, code, kind }
    }
}

/// Whether the tokens are one, or a block that ends in one. Its body may be unfinished.
fn gives_async_closure(tokens: &[TokenTree]) -> bool {
    let begins_closure = |tokens: &[TokenTree]| match tokens {
        [word, by_move, bar, ..] if is_word(by_move, "move") => {
            is_word(word, "async") && is_punct(bar, '|')
        }
        [word, bar, ..] => is_word(word, "async") && is_punct(bar, '|'),
        _ => false,
    };
    let [TokenTree::Group(group)] = tokens else { return begins_closure(tokens) };
    match syn::Block::parse_within.parse2(group.stream()).as_deref() {
        Ok([.., Stmt::Expr(Expr::Closure(last), None)]) => last.asyncness.is_some(),
        Ok(_) => false,
        Err(_) => {
            let inside: Vec<_> = group.stream().into_iter().collect();
            inside.rsplit(|it| is_punct(it, ';')).next().is_some_and(begins_closure)
        }
    }
}
