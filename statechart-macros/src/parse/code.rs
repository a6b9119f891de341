//! Finds `transitionTo`, `isIn`, `self` and `cx` in the user's Rust, without parsing the rest.

use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

use super::cursor::{is_punct, is_word, mentions};
use super::name;
use crate::diagnostic::{Diagnostics, Place};
use crate::syntax::{Code, Name, Piece, TriggerKind};

/// What a piece of code is for, which decides what it may use.
#[derive(Clone, Copy)]
pub enum Role {
    Action,
    Completion,
    /// An expression that is evaluated when its state is armed.
    Arming(TriggerKind),
    /// A condition or a rate.
    Watched(TriggerKind),
    Guard {
        binds_cx: bool,
    },
}

const DRAWS: [&str; 6] = [
    "exponential",
    "uniform",
    "chance",
    "sample",
    "pick",
    "pick_other",
];

pub fn parse(tokens: TokenStream, span: Span, role: Role, diagnostics: &mut Diagnostics) -> Code {
    let mut scanner = Scanner {
        code: Code {
            pieces: Vec::new(),
            span,
            self_token: None,
            cx_token: None,
            targets: Vec::new(),
            tested: Vec::new(),
        },
        role,
        diagnostics,
    };
    let pieces = scanner.scan(tokens.clone());
    Code {
        pieces: pieces.unwrap_or_else(|| vec![Piece::Verbatim(tokens)]),
        ..scanner.code
    }
}

struct Scanner<'a> {
    code: Code,
    role: Role,
    diagnostics: &'a mut Diagnostics,
}

impl Scanner<'_> {
    /// `None` if there is nothing to rewrite, so that the tokens can be passed on untouched.
    fn scan(&mut self, tokens: TokenStream) -> Option<Vec<Piece>> {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let verbatim = |run: &[TokenTree]| Piece::Verbatim(run.iter().cloned().collect());
        let mut pieces = Vec::new();
        let (mut copied, mut at) = (0, 0);
        while at < tokens.len() {
            let (before, rest) = tokens.split_at(at);
            match self.rewrite(before, rest) {
                Some((piece, length)) => {
                    pieces.extend([verbatim(&tokens[copied..at]), piece]);
                    at += length;
                    copied = at;
                }
                None => at += 1,
            }
        }
        (copied > 0).then(|| {
            pieces.push(verbatim(&tokens[copied..]));
            pieces
        })
    }

    /// What replaces the first tokens of `rest`, and how many of them.
    fn rewrite(&mut self, before: &[TokenTree], rest: &[TokenTree]) -> Option<(Piece, usize)> {
        match rest {
            [TokenTree::Group(group), ..] if !is_nested_chart(group) => {
                let pieces = self.scan(group.stream())?;
                Some((Piece::Group(group.delimiter(), group.span(), pieces), 1))
            }
            _ if is_member(before) => None,
            [TokenTree::Ident(word), TokenTree::Group(parentheses), ..]
                if parentheses.delimiter() == Delimiter::Parenthesis
                    && (word == "transitionTo" || word == "isIn") =>
            {
                let place = Place {
                    first: word.span(),
                    last: parentheses.span(),
                };
                let piece = if word == "isIn" {
                    self.is_in(place, parentheses)
                } else {
                    self.transition(place, parentheses)
                };
                Some((piece, 2))
            }
            [token, after @ ..] => {
                if mentions(token, "self") {
                    self.code.self_token.get_or_insert(token.span());
                }
                if !is_word(token, "cx") {
                    return None;
                }
                self.code.cx_token.get_or_insert(token.span());
                Some((self.refused_context(token.span(), after)?, 1))
            }
            [] => None,
        }
    }

    fn transition(&mut self, place: Place, parentheses: &Group) -> Piece {
        let misplaced = |place_name: &str| format!("`transitionTo` cannot be used in {place_name}");
        let error = match self.role {
            Role::Action => match name::whole(parentheses, |it| name::target(it, self.diagnostics)) {
                Some(target) => {
                    self.code.targets.push(target);
                    return Piece::Transition(place, self.code.targets.len() - 1);
                }
                None => self
                    .diagnostics
                    .error(inside(parentheses), "expected a target, spelled out")
                    .note(name::TARGET_FORMS)
                    .help("to choose among targets, write `if .. { transitionTo(A) } else { transitionTo(B) }`"),
            },
            Role::Completion => self
                .diagnostics
                .error(place, misplaced("`onCompletion`"))
                .note("the chart has already stopped when this block runs")
                .help("to go on, make the `final` state an ordinary one; to start afresh, call `cx.use_statechart(cx.me(), ..)`"),
            Role::Arming(kind) | Role::Watched(kind) => self
                .diagnostics
                .error(place, misplaced(&format!("the expression of `{kind}`")))
                .help("move it into the block after the parentheses"),
            Role::Guard { .. } => self
                .diagnostics
                .error(place, misplaced("a guard"))
                .help("move it into the block of an `onMessage`"),
        };
        Piece::Verbatim(error.as_expression())
    }

    fn is_in(&mut self, place: Place, parentheses: &Group) -> Piece {
        let form = |name: &Name| format!("isIn({name})");
        if let Some(name) = name::enclosed(parentheses, self.diagnostics, &form) {
            self.code.tested.push(name);
            return Piece::IsIn(place, self.code.tested.len() - 1);
        }
        let error = self
            .diagnostics
            .error(inside(parentheses), "`isIn` takes the name of one state")
            .help("combine several as in `isIn(A) || isIn(B)`; for another agent, use `cx.is_in(id, state)`");
        Piece::Verbatim(error.as_expression())
    }

    /// The error that stands in for a `cx` that is not allowed here.
    fn refused_context(&mut self, cx: Span, after: &[TokenTree]) -> Option<Piece> {
        let error = match (self.role, after) {
            (Role::Guard { binds_cx: false }, _) => self
                .diagnostics
                .error(cx, "a guard cannot use `cx`")
                .note("a waiting message is looked at again only when its own agent changes, so a guard on anything else could leave it stuck")
                .help("test the message, `self` and `isIn(..)` here, and the rest in the block of an `onMessage`"),
            (Role::Watched(kind), [dot, TokenTree::Ident(method), ..]) if is_punct(dot, '.') => {
                let (text, reason, advice) = refused_reading(kind, method)?;
                let place = Place {
                    first: cx,
                    last: method.span(),
                };
                self.diagnostics.error(place, text).note(reason).help(advice)
            }
            _ => return None,
        };
        Some(Piece::Verbatim(error.as_expression()))
    }
}

/// Why a condition or a rate cannot call `method`, and what to write instead.
fn refused_reading(
    kind: TriggerKind,
    method: &Ident,
) -> Option<(String, &'static str, &'static str)> {
    let is_rate = kind == TriggerKind::Rate;
    let (what, reason, advice) = if method == "now" {
        let advice = if is_rate {
            "keep the rate in a field, and update that with `every(period) { .. }`"
        } else {
            "to act at a time, write `onTimeout(time - cx.now())`"
        };
        (
            "read the clock",
            "it is evaluated only when something happens, so it would notice the time late",
            advice,
        )
    } else if DRAWS.iter().any(|draw| method == draw) {
        let advice =
            "draw once in `onEntry`, keep the result in a field of `self`, and use that here";
        (
            "draw random numbers",
            "the outcome would depend on how often it is evaluated",
            advice,
        )
    } else if method == "world_mut" {
        (
            "change the world",
            "it may be evaluated any number of times",
            "read it with `cx.world()`",
        )
    } else {
        return None;
    };
    let subject = if is_rate { "rate" } else { "condition" };
    Some((format!("a {subject} cannot {what}"), reason, advice))
}

fn inside(parentheses: &Group) -> Place {
    Place::of(parentheses.stream(), parentheses.span())
}

/// Whether the next token follows `.`, `::` or `fn`. The `..` of a range is not a `.`.
fn is_member(before: &[TokenTree]) -> bool {
    let joined = |token: &TokenTree, wanted| matches!(token, TokenTree::Punct(it) if it.as_char() == wanted && it.spacing() == Spacing::Joint);
    match before {
        [.., first, last] if is_punct(last, '.') => !joined(first, '.'),
        [.., first, last] if is_punct(last, ':') => joined(first, ':'),
        [.., last] => is_word(last, "fn"),
        [] => false,
    }
}

/// The body of a `statechart!` in a block, whose `transitionTo`s are its own.
fn is_nested_chart(group: &Group) -> bool {
    let tokens: Vec<_> = group.stream().into_iter().collect();
    let is_header = |words: &[TokenTree]| {
        is_word(&words[0], "chart")
            && matches!(words[1], TokenTree::Ident(_))
            && is_word(&words[2], "for")
    };
    tokens.windows(3).any(is_header)
}
