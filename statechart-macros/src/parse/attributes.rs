//! Attributes on the chart, its states and its triggers.

use proc_macro2::{Delimiter, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{Attribute, LitBool, Meta, Path, Token};

use super::cursor::Cursor;
use crate::diagnostic::{Diagnostics, Place};
use crate::spelling;
use crate::syntax::{Attributes, Keyword, Polling, TriggerKind};
use crate::tokens::{flatten, is_punct, is_word};

/// What the generated enum implements without being asked.
const IMPLEMENTED: [&str; 8] =
    ["Clone", "Copy", "Debug", "PartialEq", "Eq", "PartialOrd", "Ord", "Hash"];

pub fn parse(cursor: &mut Cursor, diagnostics: &mut Diagnostics) -> Vec<Attribute> {
    let mut attributes = Vec::new();
    while let Some(hash) = cursor.take_if(|it| is_punct(it, '#')) {
        let inner = cursor.symbol("!");
        match cursor.group(Delimiter::Bracket) {
            None => _ = diagnostics.error(hash.span(), "expected an attribute, as in `#[resume]`"),
            Some(brackets) if inner => {
                diagnostics
                    .error(
                        Place::of(quote!(#hash #brackets), hash.span()),
                        "a chart takes no inner attributes",
                    )
                    .help("write `#[..]` or `///` before the chart or the state");
            }
            Some(brackets) => match Attribute::parse_outer.parse2(quote!(#hash #brackets)) {
                Ok(parsed) => attributes.extend(parsed),
                Err(error) => diagnostics.adopt(error),
            },
        }
    }
    attributes
}

pub fn place(attribute: &Attribute) -> Place {
    Place::of(attribute, attribute.pound_token.span)
}

fn name(attribute: &Attribute) -> String {
    let ident = attribute.path().get_ident();
    ident.map(ToString::to_string).unwrap_or_default()
}

/// An `expect` becomes an `allow`, because it is copied to code that will not all raise the lint.
fn as_lint(attribute: &Attribute) -> Option<TokenStream> {
    match (name(attribute).as_str(), &attribute.meta) {
        ("expect", Meta::List(list)) => {
            let lints = &list.tokens;
            Some(quote!(#[allow(#lints)]))
        }
        ("allow" | "warn" | "deny" | "forbid", _) => Some(attribute.to_token_stream()),
        _ => None,
    }
}

fn allows_dead_code(attribute: &Attribute) -> bool {
    let covers = |token: TokenTree| is_word(&token, "dead_code") || is_word(&token, "unused");
    matches!(name(attribute).as_str(), "allow" | "expect")
        && flatten(attribute.meta.to_token_stream()).any(covers)
}

/// Sorts the attributes of the chart or of a state.
pub fn of_declaration(written: Vec<Attribute>, diagnostics: &mut Diagnostics) -> Attributes {
    let mut sorted = Attributes::default();
    for attribute in written {
        if let Some(lint) = as_lint(&attribute) {
            sorted.allows_dead_code |= allows_dead_code(&attribute);
            sorted.lints.push(lint);
            continue;
        }
        match name(&attribute).as_str() {
            "cfg" | "resume" | "poll" | "local" | "shuffle" | "statechart" => {
                refuse(&attribute, diagnostics)
            }
            "derive" => sorted.forwarded.extend(further_derives(&attribute)),
            other => {
                sorted.documented |= other == "doc";
                attribute.to_tokens(&mut sorted.forwarded);
            }
        }
    }
    sorted
}

/// Deriving out of habit what is already there should not be a conflict.
fn further_derives(attribute: &Attribute) -> TokenStream {
    let Ok(paths) = attribute.parse_args_with(Punctuated::<Path, Token![,]>::parse_terminated)
    else {
        return attribute.to_token_stream();
    };
    let is_new = |path: &&Path| !IMPLEMENTED.iter().any(|name| path.is_ident(name));
    let paths = paths.iter().filter(is_new);
    quote!(#[derive(#(#paths),*)])
}

/// What the attributes of an item other than a state say.
#[derive(Default)]
pub struct Marks {
    pub lints: Vec<TokenStream>,
    pub allows_dead_code: bool,
    pub resume: Option<Place>,
    pub polling: Polling,
    pub is_local: bool,
    pub is_shuffled: bool,
}

pub fn of_item(written: Vec<Attribute>, keyword: Keyword, diagnostics: &mut Diagnostics) -> Marks {
    let mut marks = Marks::default();
    for attribute in written {
        marks.allows_dead_code |= allows_dead_code(&attribute);
        let bare = matches!(attribute.meta, Meta::Path(_));
        match (name(&attribute).as_str(), keyword) {
            ("doc", _) => {}
            ("resume", Keyword::Trigger(TriggerKind::Timeout)) if bare => {
                marks.resume = Some(place(&attribute));
            }
            ("local", Keyword::Trigger(TriggerKind::Await)) if bare => marks.is_local = true,
            ("shuffle", Keyword::Trigger(TriggerKind::Every)) if bare => marks.is_shuffled = true,
            ("poll", Keyword::Trigger(kind)) if kind.is_watched() => {
                marks.polling = polling(&attribute, marks.polling, diagnostics);
            }
            _ => match as_lint(&attribute) {
                Some(lint) => marks.lints.push(lint),
                None => refuse(&attribute, diagnostics),
            },
        }
    }
    marks
}

/// What a `#[poll]` says, given what any earlier one on its trigger said.
fn polling(attribute: &Attribute, earlier: Polling, diagnostics: &mut Diagnostics) -> Polling {
    let is_on = match attribute.meta {
        Meta::Path(_) => Some(true),
        _ => attribute.parse_args::<LitBool>().ok().map(|it| it.value),
    };
    let polling = if is_on == Some(false) { Polling::Never } else { Polling::Always };
    if is_on.is_none() {
        diagnostics
            .error(place(attribute), "`#[poll]` cannot be used like this")
            .help("write `#[poll]` or `#[poll(false)]`");
    } else if earlier != Polling::Unmarked && earlier != polling {
        diagnostics
            .error(place(attribute), "this trigger has both `#[poll]` and `#[poll(false)]`")
            .help("keep one");
    }
    polling
}

fn refuse(attribute: &Attribute, diagnostics: &mut Diagnostics) {
    let name = name(attribute);
    let misplaced = format!("`#[{name}]` cannot be used like this");
    let (text, advice) = match name.as_str() {
        "cfg" => (
            "a part of a chart cannot be conditional".into(),
            "put `#[cfg(..)]` before `statechart!`, or on a statement in a block".into(),
        ),
        "resume" => (misplaced, "write `#[resume]` directly before an `onTimeout`".into()),
        "poll" => {
            (misplaced, "write `#[poll]` directly before an `onCondition` or an `onRate`".into())
        }
        "local" => (misplaced, "write `#[local]` directly before an `onAwait`".into()),
        "shuffle" => (misplaced, "write `#[shuffle]` directly before an `every`".into()),
        "statechart" => (misplaced, "write it before `chart`".into()),
        _ => (
            "unknown attribute".into(),
            match spelling::nearest(&name, ["resume", "poll", "local", "shuffle"]) {
                Some(nearest) => format!("did you mean `#[{nearest}]`?"),
                None => "a trigger takes `#[resume]`, `#[poll]`, `#[local]`, `#[shuffle]` and lint levels".into(),
            },
        ),
    };
    diagnostics.error(place(attribute), text).help(advice);
}
