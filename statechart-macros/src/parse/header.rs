//! `attributes visibility chart Name<Parameters> for Type where Bounds { .. }`

use std::collections::BTreeSet;

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use syn::Generics;

use super::cursor::Cursor;
use super::{attributes, name};
use crate::diagnostic::{Diagnostics, Place, refused};
use crate::options::Settings;
use crate::syntax::{Chart, Name, State, StateKeyword};
use crate::tokens::{is_group, is_punct, is_word};

const FORM: &str = "a chart is written `chart Name for AgentType { .. }`";

/// The chart without its items, and a cursor on those.
pub fn parse(cursor: &mut Cursor, diagnostics: &mut Diagnostics) -> Option<(Chart, Cursor)> {
    let mut written = attributes::parse(cursor, diagnostics);
    let settings = written.extract_if(.., |it| it.path().is_ident("statechart"));
    let settings = Settings::read(&settings.collect::<Vec<_>>(), &["crate"], diagnostics);
    let attributes = attributes::of_declaration(written, diagnostics);
    let visibility = visibility(cursor);
    let name = chart_name(cursor, diagnostics)?;
    let (generics, agent) = agent(cursor, &name, diagnostics);

    let mut root = State::new(attributes, StateKeyword::State, name);
    let body = cursor.group(Delimiter::Brace);
    if body.is_none() {
        root.damaged = true;
        if !diagnostics.has_errors() {
            diagnostics.error(cursor.here(), "expected the chart's states in braces").help(FORM);
        }
    }
    while cursor.symbol(";") || cursor.symbol(",") {}
    if let Some(extra) = cursor.peek().filter(|_| cursor.find_word("chart").is_none()) {
        diagnostics
            .error(extra.span(), "unexpected text after the chart")
            .help("a `statechart!` holds only charts and parts; put other items outside it");
    }
    let chart = Chart {
        runtime: settings.runtime_path(),
        visibility,
        generics,
        agent,
        states: vec![root],
        hooks: Vec::new(),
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

/// The chart's parameters and its agent type. After a mistake there are no parameters, because
/// nothing would use them.
fn agent(
    cursor: &mut Cursor,
    name: &Name,
    diagnostics: &mut Diagnostics,
) -> (Generics, TokenStream) {
    let parameters = parameters(cursor);
    let introduced = cursor.word("for");
    let agent = before_body(cursor, |token| !is_word(token, "where"));
    let bounds = before_body(cursor, |_| true);
    let place = |tokens| Place::of(tokens, cursor.here());
    match (syn::parse2::<Generics>(parameters.clone()), syn::parse2(bounds.clone())) {
        (Err(_), _) => diagnostics
            .error(place(parameters), "expected generic parameters")
            .help(format!("write them as on an `impl`: `chart {name}<T: Clone> for Buffer<T>`")),
        _ if !introduced || agent.is_empty() => diagnostics
            .error(&name.ident, format!("`{name}` does not say which agent type it is for"))
            .help(format!("write `chart {name} for AgentType {{ .. }}`")),
        _ if syn::parse2::<syn::Type>(agent.clone()).is_err() => {
            diagnostics.error(place(agent), "expected one agent type").help(FORM)
        }
        (_, Err(_)) => diagnostics
            .error(place(bounds), "expected bounds after `where`")
            .help("write them as on an `impl`: `where T: Clone, U: Default`"),
        (Ok(generics), Ok(where_clause)) => return (Generics { where_clause, ..generics }, agent),
    };
    (Generics::default(), refused())
}

/// From a `<` to its `>`, if there is one.
fn parameters(cursor: &mut Cursor) -> TokenStream {
    let (mut depth, mut follows_dash) = (0, false);
    before_body(cursor, |token| {
        depth += usize::from(is_punct(token, '<'));
        let is_inside = depth > 0;
        // The `>` of `Fn() -> T` closes nothing.
        depth -= usize::from(is_inside && is_punct(token, '>') && !follows_dash);
        follows_dash = is_punct(token, '-');
        is_inside
    })
}

/// Takes tokens for as long as they are `wanted`, and stops at the chart's body.
fn before_body(cursor: &mut Cursor, mut wanted: impl FnMut(&TokenTree) -> bool) -> TokenStream {
    let mut tokens = TokenStream::new();
    while let Some(token) = cursor.peek()
        && !is_body(token, cursor.peek_at(1))
        && wanted(token)
    {
        tokens.extend(cursor.next());
    }
    tokens
}

/// Braces in the type, as in `Buffer<{ N + 1 }>`, are followed by `>` or `,`.
fn is_body(token: &TokenTree, next: Option<&TokenTree>) -> bool {
    let in_type = matches!(next, Some(TokenTree::Punct(it)) if ">,".contains(it.as_char()));
    is_group(token, Delimiter::Brace) && !in_type
}
