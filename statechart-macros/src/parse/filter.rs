//! `pattern if guard`

use proc_macro2::extra::DelimSpan;
use proc_macro2::{Delimiter, Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::Pat;
use syn::parse::Parser;

use super::code;
use super::demands::{self, takes_any};
use super::role::Role;
use crate::diagnostic::{Diagnostics, Place};
use crate::syntax::{Alternative, Filter};
use crate::tokens::{flatten, is_group, is_punct, is_word, mentions};

pub fn parse(
    mut tokens: Vec<TokenTree>,
    delimiters: DelimSpan,
    source: &TokenStream,
    diagnostics: &mut Diagnostics,
) -> Option<Filter> {
    let guard_at = tokens.iter().position(|it| is_word(it, "if"));
    let guard = tokens.split_off(guard_at.unwrap_or(tokens.len()));
    // An unfinished path is left to rustc, so that an editor can offer the variants.
    if let [.., first, last] = tokens.as_slice()
        && is_punct(first, ':')
        && is_punct(last, ':')
    {
        tokens.push(Ident::new("__unfinished", last.span()).into());
    }
    let pattern: TokenStream = tokens.into_iter().collect();
    let Ok(parsed) = Pat::parse_multi_with_leading_vert.parse2(pattern.clone()) else {
        diagnostics
            .error(Place::of(pattern, delimiters.open()), "expected a pattern")
            .help("write it as in a `match` arm: `Order::Job { size } if size > 3`")
            .help("for several messages, write `Order::Start | Order::Stop`");
        return None;
    };
    let alternatives = match &parsed {
        Pat::Or(or) => or.cases.iter().map(alternative).collect(),
        only => vec![alternative(only)],
    };
    let mut filter = Filter {
        pattern,
        alternatives,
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
        [_, guard @ ..] => add_guard(&mut filter, guard, delimiters, source, diagnostics),
    }
    Some(filter)
}

fn alternative(pattern: &Pat) -> Alternative {
    let (path, whole_variant) = match pattern {
        Pat::Path(it) => (Some(&it.path), false),
        Pat::TupleStruct(it) => {
            (Some(&it.path), it.qself.is_none() && it.elems.iter().all(takes_any))
        }
        Pat::Struct(it) => {
            (Some(&it.path), it.qself.is_none() && it.fields.iter().all(|it| takes_any(&it.pat)))
        }
        _ => (None, false),
    };
    let (demands, pattern) = (demands::of(pattern), pattern.to_token_stream());
    let last = path.filter(|it| it.segments.len() > 1).and_then(|it| it.segments.last());
    Alternative {
        meaning: match path {
            Some(path) if whole_variant => format!("{} {{ .. }}", path.to_token_stream()),
            _ => pattern.to_string(),
        },
        // A name in capitals is a constant, which may equal any variant.
        variant: last.map(|it| it.ident.to_string()).filter(|it| it.contains(char::is_lowercase)),
        pattern,
        demands,
    }
}

fn add_guard(
    filter: &mut Filter,
    guard: &[TokenTree],
    delimiters: DelimSpan,
    source: &TokenStream,
    diagnostics: &mut Diagnostics,
) {
    let mut bindings = Vec::new();
    find_bindings(filter.pattern.clone(), &mut bindings);
    let alternatives = flatten(filter.pattern.clone()).any(|it| is_punct(&it, '|'));
    filter.guard_binds = guard.iter().any(|it| is_word(it, "let"));
    filter.guard_chooses = alternatives && !bindings.is_empty();
    let role = Role::Guard { binds_cx: bindings.iter().any(|it| it == "cx") };
    let guard: TokenStream = guard.iter().cloned().collect();
    let words: Vec<_> = flatten(guard.clone()).collect();
    bindings.retain(|binding| {
        let name = binding.to_string();
        words.iter().any(|it| mentions(it, &name))
    });
    filter.guard_reads = bindings;
    filter.guard = Some(code::parse(guard, delimiters, role, source, diagnostics));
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
                let reserved = ["_", "ref", "mut", "true", "false"].iter().any(|it| ident == it);
                if !in_path && !continues && !reserved {
                    bindings.push(ident.clone());
                }
            }
            _ => {}
        }
    }
}
