//! `pattern if guard`

use proc_macro2::{Delimiter, Ident, Span, TokenStream, TokenTree};
use syn::Pat;
use syn::parse::Parser;

use super::code::{self, Role};
use super::cursor::{flatten, is_group, is_punct, is_word, mentions};
use crate::diagnostic::{Diagnostics, Place};
use crate::syntax::Filter;

pub fn parse(
    mut tokens: Vec<TokenTree>,
    span: Span,
    diagnostics: &mut Diagnostics,
) -> Option<Filter> {
    let guard_at = tokens.iter().position(|it| is_word(it, "if"));
    let guard = tokens.split_off(guard_at.unwrap_or(tokens.len()));
    let pattern: TokenStream = tokens.into_iter().collect();
    if Pat::parse_multi_with_leading_vert
        .parse2(pattern.clone())
        .is_err()
    {
        diagnostics
            .error(Place::of(pattern, span), "expected a pattern")
            .help("write it as in a `match` arm, such as `Order::Job { size } if size > 3` or `Order::Start | Order::Stop`");
        return None;
    }
    let mut filter = Filter {
        pattern,
        guard: None,
        guard_reads: Vec::new(),
        guard_binds: false,
        guard_chooses: false,
    };
    match guard.as_slice() {
        [] => {}
        [word] => {
            diagnostics.error(word.span(), "expected a guard after `if`");
        }
        [_, guard @ ..] => add_guard(&mut filter, guard, span, diagnostics),
    }
    Some(filter)
}

fn add_guard(filter: &mut Filter, guard: &[TokenTree], span: Span, diagnostics: &mut Diagnostics) {
    let mut bindings = Vec::new();
    find_bindings(filter.pattern.clone(), &mut bindings);
    let alternatives = flatten(filter.pattern.clone()).any(|it| is_punct(&it, '|'));
    filter.guard_binds = guard.iter().any(|it| is_word(it, "let"));
    filter.guard_chooses = alternatives && !bindings.is_empty();
    let role = Role::Guard {
        binds_cx: bindings.iter().any(|it| it == "cx"),
    };
    let guard: TokenStream = guard.iter().cloned().collect();
    let words: Vec<_> = flatten(guard.clone()).collect();
    bindings.retain(|binding| {
        let name = binding.to_string();
        words.iter().any(|it| mentions(it, &name))
    });
    filter.guard_reads = bindings;
    filter.guard = Some(code::parse(guard, span, role, diagnostics));
}

/// The names that stand alone: not part of a path, a field's label or a keyword.
fn find_bindings(pattern: TokenStream, bindings: &mut Vec<Ident>) {
    let tokens: Vec<_> = pattern.into_iter().collect();
    for (at, token) in tokens.iter().enumerate() {
        match token {
            TokenTree::Group(group) => find_bindings(group.stream(), bindings),
            TokenTree::Ident(ident) => {
                let in_path =
                    matches!(&tokens[..at], [.., a, b] if is_punct(a, ':') && is_punct(b, ':'));
                let continues = tokens.get(at + 1).is_some_and(|next| {
                    is_punct(next, ':')
                        || is_punct(next, '!')
                        || is_group(next, Delimiter::Parenthesis)
                        || is_group(next, Delimiter::Brace)
                });
                let reserved = ["_", "ref", "mut", "true", "false"]
                    .iter()
                    .any(|it| ident == it);
                if !in_path && !continues && !reserved {
                    bindings.push(ident.clone());
                }
            }
            _ => {}
        }
    }
}
