//! What the user's code may do with `cx`, so that a chart pays only for that.

use std::ops::BitOr;

use proc_macro2::TokenTree;

use crate::syntax::{Code, Piece};
use crate::tokens::{is_punct, is_word};

/// Where `cx` is handed on, or its method is not known here, all of these are true.
#[derive(Clone, Copy, Default)]
pub struct Uses {
    pub clock: bool,
    pub draws: bool,
    /// It gives something else a random stream, derived from its own.
    pub offspring: bool,
    /// It asks for its own id, sends, fires, starts or stops.
    pub commands: bool,
    /// It stops or despawns an agent, which may be its own.
    pub leaves: bool,
}

const NOTHING: Uses =
    Uses { clock: false, draws: false, offspring: false, commands: false, leaves: false };
const ANYTHING: Uses =
    Uses { clock: true, draws: true, offspring: true, commands: true, leaves: true };

impl BitOr for Uses {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self {
            clock: self.clock | other.clock,
            draws: self.draws | other.draws,
            offspring: self.offspring | other.offspring,
            commands: self.commands | other.commands,
            leaves: self.leaves | other.leaves,
        }
    }
}

impl Uses {
    pub fn of(code: &Code) -> Self {
        code.arguments().map(in_pieces).fold(in_pieces(&code.pieces), Self::bitor)
    }

    fn of_method(name: &str) -> Self {
        match name {
            "world" | "world_mut" | "count" | "is_in" | "agent" | "others" | "fail"
            | "set_name" | "held" | "resource" | "queue_len" | "tally" | "set_level"
            | "change_level" | "increment" | "end_run" => NOTHING,
            "now" | "time_after" => Self { clock: true, ..NOTHING },
            "exponential" | "uniform" | "chance" | "sample" | "rng" | "pick_other" => {
                Self { draws: true, ..NOTHING }
            }
            "draw_delay" => Self { clock: true, draws: true, ..NOTHING },
            "grid" | "plane" | "network" => Self { draws: true, ..NOTHING },
            "with_data" | "with_world" => NOTHING,
            "pick" => Self { draws: true, commands: true, ..NOTHING },
            "emit" | "spawn" | "process" => Self { offspring: true, ..NOTHING },
            "me" | "send" | "fire" | "start" | "use_statechart" => {
                Self { commands: true, ..NOTHING }
            }
            "stop" => Self { commands: true, leaves: true, ..NOTHING },
            "despawn" => Self { leaves: true, ..NOTHING },
            "send_after" => Self { clock: true, commands: true, ..NOTHING },
            _ => ANYTHING,
        }
    }
}

fn in_pieces(pieces: &[Piece]) -> Uses {
    let uses = pieces.iter().map(|piece| match piece {
        Piece::Verbatim(tokens) => in_tokens(tokens.clone().into_iter().collect()),
        Piece::Group(_, _, inner) => in_pieces(inner),
        Piece::Transition(..) | Piece::IsIn(..) => NOTHING,
    });
    uses.fold(NOTHING, Uses::bitor)
}

fn in_tokens(tokens: Vec<TokenTree>) -> Uses {
    let uses = (0..tokens.len()).map(|at| match &tokens[at..] {
        [TokenTree::Group(group), ..] => in_tokens(group.stream().into_iter().collect()),
        [cx, dot, TokenTree::Ident(method), ..] if is_word(cx, "cx") && is_punct(dot, '.') => {
            Uses::of_method(&method.to_string())
        }
        [cx, ..] if is_word(cx, "cx") => ANYTHING,
        _ => NOTHING,
    });
    uses.fold(NOTHING, Uses::bitor)
}
