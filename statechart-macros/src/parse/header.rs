//! `attributes visibility chart Name for Type { .. }`

use std::collections::BTreeSet;

use darling::FromMeta;
use proc_macro2::{Delimiter, Span, TokenStream, TokenTree};

use super::cursor::Cursor;
use super::{attributes, name};
use crate::diagnostic::{Diagnostics, Place, refused};
use crate::options::{self, Written};
use crate::syntax::{Chart, Name, State, StateKeyword};
use crate::tokens::{is_group, is_word};

const FORM: &str = "a chart is written `chart Name for AgentType { .. }`";

#[derive(Default, FromMeta)]
struct Settings {
    #[darling(rename = "crate")]
    krate: Option<Written>,
}

/// The chart without its items, and a cursor on those.
pub fn parse(input: TokenStream, diagnostics: &mut Diagnostics) -> Option<(Chart, Cursor)> {
    let mut cursor = Cursor::new(input, Span::call_site());
    let mut written = attributes::parse(&mut cursor, diagnostics);
    let settings = written.extract_if(.., |it| it.path().is_ident("statechart"));
    let settings: Settings = options::read(&settings.collect::<Vec<_>>(), diagnostics);
    let attributes = attributes::of_declaration(written, diagnostics);
    let visibility = visibility(&mut cursor);
    let name = chart_name(&mut cursor, diagnostics)?;
    let agent = agent(&mut cursor, &name, diagnostics);

    let mut root = State::new(attributes, StateKeyword::State, name);
    let body = cursor.group(Delimiter::Brace);
    if body.is_none() {
        root.damaged = true;
        if !diagnostics.has_errors() {
            diagnostics.error(cursor.here(), "expected the chart's states in braces").help(FORM);
        }
    }
    while cursor.symbol(";") || cursor.symbol(",") {}
    if let Some(extra) = cursor.peek() {
        diagnostics
            .error(extra.span(), "unexpected text after the chart")
            .help("give each chart a `statechart!` of its own, and put other items outside it");
    }
    let chart = Chart {
        runtime: options::runtime_path(settings.krate),
        visibility,
        agent,
        states: vec![root],
        completions: Vec::new(),
        skipped_names: BTreeSet::new(),
    };
    let items = body.map(|body| body.stream()).unwrap_or_default();
    Some((chart, Cursor::new(items, cursor.previous())))
}

fn visibility(cursor: &mut Cursor) -> TokenStream {
    let mut tokens = TokenStream::new();
    tokens.extend(cursor.take_if(|it| is_word(it, "pub") || is_group(it, Delimiter::None)));
    if !tokens.is_empty() {
        tokens.extend(cursor.group(Delimiter::Parenthesis));
    }
    tokens
}

fn chart_name(cursor: &mut Cursor, diagnostics: &mut Diagnostics) -> Option<Name> {
    if !cursor.word("chart") {
        diagnostics.error(cursor.here(), "expected `chart`").help(FORM);
        let name_at = cursor.find_word("chart").map(|at| at + 1);
        for _ in 0..name_at.or_else(|| cursor.find_word("for")?.checked_sub(1))? {
            cursor.next();
        }
    }
    let at_for = cursor.peek().is_some_and(|it| is_word(it, "for"));
    let here = cursor.here();
    let name = (!at_for).then(|| name::parse(cursor, diagnostics, &|it| format!("chart {it}")));
    let Some(name) = name.flatten() else {
        diagnostics.error(here, "expected the chart's name").help(FORM);
        return None;
    };
    name::is_declarable(&name, diagnostics).then_some(name)
}

fn agent(cursor: &mut Cursor, name: &Name, diagnostics: &mut Diagnostics) -> TokenStream {
    let generic = cursor.at_symbol("<").then(|| cursor.here());
    let introduced = cursor.word("for");
    let mut tokens = TokenStream::new();
    while let Some(token) = cursor.peek()
        && !is_body(token, cursor.peek_at(1))
    {
        tokens.extend(cursor.next());
    }
    if let Some(bracket) = generic {
        let example = format!("chart {name} for Buffer<u8>");
        diagnostics
            .error(bracket, "a chart cannot be generic")
            .help(format!("name one instance of the agent type, as in `{example}`"));
    } else if !introduced || tokens.is_empty() {
        diagnostics
            .error(&name.ident, format!("`{name}` does not say which agent type it is for"))
            .help(format!("write `chart {name} for AgentType {{ .. }}`"));
    } else if syn::parse2::<syn::Type>(tokens.clone()).is_err() {
        diagnostics.error(Place::of(tokens, cursor.here()), "expected one agent type").help(FORM);
    } else {
        return tokens;
    }
    refused()
}

/// Braces in the type, as in `Buffer<{ N + 1 }>`, are followed by `>` or `,`.
fn is_body(token: &TokenTree, next: Option<&TokenTree>) -> bool {
    let in_type = matches!(next, Some(TokenTree::Punct(it)) if ">,".contains(it.as_char()));
    is_group(token, Delimiter::Brace) && !in_type
}
