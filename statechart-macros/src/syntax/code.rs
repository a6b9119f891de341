//! The user's Rust, kept as tokens so that it need not parse.

use std::fmt;

use proc_macro2::extra::DelimSpan;
use proc_macro2::{Delimiter, Ident, Span, TokenStream};

use super::{Given, Name, Value};
use crate::diagnostic::Place;
use crate::tokens::{flatten, mentions};

/// A block with its braces, an expression or a guard.
pub struct Code {
    pub pieces: Vec<Piece>,
    /// The braces or parentheses around it. Generated tokens take the span of one of the two,
    /// because an editor would confuse a token that spans both with each token between them.
    pub delimiters: DelimSpan,
    /// The first `self`, whose hygiene the generated one must share.
    pub self_token: Option<Span>,
    /// The first `cx`, likewise.
    pub cx_token: Option<Span>,
    /// The target of each `transitionTo`.
    pub targets: Vec<Target>,
    /// The state of each `isIn`.
    pub tested: Vec<Name>,
    /// It was written `=> target;`, and is a block for the sake of the target's arguments.
    pub is_arrow: bool,
}

impl Code {
    /// The pieces of the arguments of its targets.
    pub fn arguments(&self) -> impl Iterator<Item = &[Piece]> {
        let values = self.targets.iter().flat_map(|it| &it.given).flat_map(|it| &it.values);
        values.filter_map(|value| match value {
            Value::Expression(pieces) => Some(&pieces[..]),
            Value::Move(_) => None,
        })
    }

    pub fn mentions(&self, name: &str) -> bool {
        fn search(pieces: &[Piece], name: &str) -> bool {
            pieces.iter().any(|piece| match piece {
                Piece::Verbatim(tokens) => flatten(tokens.clone()).any(|it| mentions(&it, name)),
                Piece::Group(_, _, inner) => search(inner, name),
                Piece::Transition(..) | Piece::IsIn(..) => false,
            })
        }
        search(&self.pieces, name)
    }
}

/// Where the parameters of a function have to be declared for its code to see them.
#[derive(Clone, Copy)]
pub struct Names {
    pub self_token: Option<Span>,
    pub cx_token: Option<Span>,
    /// For those that the code does not mention.
    pub otherwise: Span,
}

impl Names {
    pub fn of<'a>(all: impl IntoIterator<Item = &'a Code>) -> Self {
        let all: Vec<_> = all.into_iter().collect();
        Self {
            self_token: all.iter().find_map(|it| it.self_token),
            cx_token: all.iter().find_map(|it| it.cx_token),
            otherwise: all.first().map_or(Span::call_site(), |it| it.delimiters.open()),
        }
    }
}

impl From<&Code> for Names {
    fn from(code: &Code) -> Self {
        Self::of([code])
    }
}

pub enum Piece {
    Verbatim(TokenStream),
    /// A group with something to rewrite in it.
    Group(Delimiter, Span, Vec<Piece>),
    /// A `transitionTo`, by its position in [`Code::targets`].
    Transition(Place, usize),
    /// An `isIn`, by its position in [`Code::tested`].
    IsIn(Place, usize),
}

pub struct Target {
    pub kind: TargetKind,
    pub name: Name,
    /// The states that it gives arguments to, from the outside in.
    pub given: Vec<Given>,
    pub place: Place,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum TargetKind {
    Plain,
    Reenter,
    History,
    DeepHistory,
}

impl TargetKind {
    /// The kinds that are written as `word(Name)`.
    pub const WRAPPERS: [(&str, Self); 3] = [
        ("reenter", Self::Reenter),
        ("history", Self::History),
        ("deepHistory", Self::DeepHistory),
    ];

    pub fn is_history(self) -> bool {
        matches!(self, Self::History | Self::DeepHistory)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match TargetKind::WRAPPERS.iter().find(|it| it.1 == self.kind) {
            Some((word, _)) => write!(f, "{word}({})", self.path()),
            None => self.path().fmt(f),
        }
    }
}

impl Target {
    /// `Open(ticket).Preparing`, on one line.
    pub fn path(&self) -> String {
        let given = self.given.iter().map(|it| format!("{}{}", it.state, it.parentheses));
        let is_given = self.given.last().is_some_and(|it| it.state.text == self.name.text);
        let steps: Vec<_> = given.chain((!is_given).then(|| self.name.to_string())).collect();
        steps.join(".").split_whitespace().collect::<Vec<_>>().join(" ")
    }

    /// Each `move` among its arguments: the state, the position and the name.
    pub fn moves(&self) -> impl Iterator<Item = (&Name, usize, &Ident)> {
        self.given.iter().flat_map(|given| {
            given.values.iter().enumerate().filter_map(|(position, value)| match value {
                Value::Move(name) => Some((&given.state, position, name)),
                Value::Expression(_) => None,
            })
        })
    }
}
