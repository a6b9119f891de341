//! State names and targets.

use proc_macro2::{Delimiter, Group, Ident, TokenTree};
use quote::ToTokens;

use super::arguments;
use super::cursor::Cursor;
use crate::diagnostic::{Diagnostics, Place};
use crate::spelling;
use crate::syntax::{Given, Name, Target, TargetKind};
use crate::tokens::is_group;

/// Shows the right way to write a name where it stands.
pub type Form<'a> = &'a dyn Fn(&Name) -> String;

/// Reads a name, also one that is wrongly in quotes or parentheses or has a path before it.
/// Reports nothing if there is no name at all.
pub fn parse(cursor: &mut Cursor, diagnostics: &mut Diagnostics, form: Form) -> Option<Name> {
    let first = cursor.here();
    let (name, slip) = match cursor.peek()? {
        TokenTree::Ident(_) => {
            let mut name = cursor.ident()?;
            let mut slip = None;
            while cursor.symbol("::") {
                name = cursor.ident()?;
                slip = Some("a state is named without a path here");
            }
            (name, slip)
        }
        token => {
            let (name, slip) = unwrap(token)?;
            cursor.next();
            (name, Some(slip))
        }
    };
    let mut name = Name::from(name);
    while cursor.at_symbol(".") && matches!(cursor.peek_at(1), Some(TokenTree::Ident(_))) {
        cursor.next();
        name = Name::from(cursor.ident()?).within(&name);
    }
    if let Some(slip) = slip {
        let last = cursor.previous();
        diagnostics.error(Place { first, last }, slip).help(format!("write `{}`", form(&name)));
    }
    Some(name)
}

/// The name in `"Idle"`, `("Idle")` or `(Idle)`, and what is wrong with that.
fn unwrap(token: &TokenTree) -> Option<(Ident, &'static str)> {
    match token {
        TokenTree::Literal(literal) => {
            let quoted: syn::LitStr = syn::parse2(literal.to_token_stream()).ok()?;
            let words = quoted.value();
            let words = words.split(|it: char| !it.is_alphanumeric() && it != '_');
            let mut name: Ident = syn::parse_str(&words.collect::<String>()).ok()?;
            name.set_span(literal.span());
            Some((name, "a name is written without quotes"))
        }
        TokenTree::Group(group) if group.delimiter() == Delimiter::Parenthesis => {
            let mut inside = Cursor::inside(group);
            match (inside.next()?, inside.next()) {
                (TokenTree::Ident(name), None) => {
                    Some((name, "a name is written without parentheses"))
                }
                (literal @ TokenTree::Literal(_), None) => unwrap(&literal),
                _ => None,
            }
        }
        _ => None,
    }
}

/// Whether Rust takes `name` for an enum or a variant.
pub fn is_declarable(name: &Name, diagnostics: &mut Diagnostics) -> bool {
    if name.text.contains('.') {
        diagnostics.error(&name.ident, "a name is declared without a `.`");
        return false;
    }
    let usable = syn::parse2::<Ident>(name.ident.to_token_stream()).is_ok();
    if !usable {
        diagnostics
            .error(&name.ident, format!("`{name}` is a keyword of Rust, so it cannot be a name"))
            .help("choose another name");
    }
    usable
}

/// Reads a name that is all there is in `parentheses`.
pub fn enclosed(parentheses: &Group, diagnostics: &mut Diagnostics, form: Form) -> Option<Name> {
    whole(parentheses, |inside| parse(inside, diagnostics, form))
}

/// Applies `parse` to the inside of `parentheses`, which it must use up.
pub fn whole<T>(parentheses: &Group, parse: impl FnOnce(&mut Cursor) -> Option<T>) -> Option<T> {
    let mut inside = Cursor::inside(parentheses);
    let parsed = parse(&mut inside)?;
    inside.symbol(",");
    inside.is_empty().then_some(parsed)
}

/// Reports nothing if there is no target at all.
pub fn target(cursor: &mut Cursor, diagnostics: &mut Diagnostics) -> Option<Target> {
    let first = cursor.here();
    let wrapped = cursor.peek_at(1).is_some_and(|it| is_group(it, Delimiter::Parenthesis));
    let is_lower = cursor.peek().is_some_and(|it| it.to_string().starts_with(char::is_lowercase));
    let (kind, (name, given)) = if wrapped && is_lower && is_wrapper(cursor.peek()?) {
        let word = cursor.ident()?;
        let parentheses = cursor.group(Delimiter::Parenthesis)?;
        if word == "transitionTo" {
            let target = whole(&parentheses, |inside| target(inside, diagnostics))?;
            diagnostics
                .error(&word, "`transitionTo` is not needed here")
                .help(format!("write only the target, `{target}`"));
            return Some(target);
        }
        let (spelling, kind) = wrapper(&word, diagnostics)?;
        let form = |name: &Name| format!("{spelling}({name})");
        (kind, whole(&parentheses, |inside| path(inside, diagnostics, &form))?)
    } else {
        (TargetKind::Plain, path(cursor, diagnostics, &Name::to_string)?)
    };
    let last = cursor.previous();
    let place = Place { first, last };
    Some(Target { kind, name, given, place })
}

/// `Open(ticket).Preparing`: the last state, and those with arguments.
fn path(
    cursor: &mut Cursor,
    diagnostics: &mut Diagnostics,
    form: Form,
) -> Option<(Name, Vec<Given>)> {
    let mut given = Vec::new();
    loop {
        let name = parse(cursor, diagnostics, form)?;
        let Some(parentheses) = cursor.group(Delimiter::Parenthesis) else {
            return Some((name, given));
        };
        let values = arguments::split(&parentheses).into_iter().map(arguments::value).collect();
        given.push(Given { state: name.clone(), parentheses, values });
        if !cursor.symbol(".") {
            return Some((name, given));
        }
    }
}

/// Whether a word is one of the forms around a target, or is meant to be.
fn is_wrapper(word: &TokenTree) -> bool {
    let forms = TargetKind::WRAPPERS.map(|it| it.0).into_iter().chain(["transitionTo"]);
    spelling::nearest(&word.to_string(), forms).is_some()
}

fn wrapper(word: &Ident, diagnostics: &mut Diagnostics) -> Option<(&'static str, TargetKind)> {
    let nearest = spelling::nearest(&word.to_string(), TargetKind::WRAPPERS.map(|it| it.0))?;
    if word != nearest {
        diagnostics
            .error(word, format!("unknown kind of target `{word}`"))
            .help(format!("did you mean `{nearest}`?"));
    }
    TargetKind::WRAPPERS.into_iter().find(|it| it.0 == nearest)
}

pub const TARGET_FORMS: &str = "a target is `Name`, `Name(arguments)`, `reenter(Name)`, `history(Name)` or `deepHistory(Name)`";
