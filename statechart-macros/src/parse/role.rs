//! What a piece of the user's code may use, given where it stands.

use proc_macro2::{Ident, Span, TokenTree};

use crate::diagnostic::{Diagnostics, Place};
use crate::syntax::{HookKind, TriggerKind};
use crate::tokens::is_punct;

#[derive(Clone, Copy)]
pub enum Role {
    Action,
    Hook(HookKind),
    /// A `let`, or an argument of an `initial` or a part.
    Value,
    /// An expression that is evaluated when its state is armed.
    Arming(TriggerKind),
    /// A condition or a rate.
    Watched(TriggerKind),
    Guard {
        binds_cx: bool,
    },
}

impl Role {
    /// Whether a `transitionTo` can stand here. If not, reports it.
    pub fn allows_transition(self, place: Place, diagnostics: &mut Diagnostics) -> bool {
        let misplaced = |here: &str| format!("`transitionTo` cannot be used in {here}");
        match self {
            Self::Action => return true,
            Self::Hook(HookKind::Completion) => diagnostics
                .error(place, misplaced("`onCompletion`"))
                .note("the chart has already stopped when this block runs")
                .help("to go on, declare the `final` state with `state`")
                .help("to start afresh, call `cx.use_statechart(cx.me(), ..)`"),
            Self::Hook(kind) => diagnostics
                .error(place, misplaced(&format!("`{kind}`")))
                .note("it would run again for the transition that it asks for")
                .help("move it into the `onEntry` of the target"),
            Self::Arming(kind) | Self::Watched(kind) => diagnostics
                .error(place, misplaced(&format!("the expression of `{kind}`")))
                .help("move it into the block after the parentheses"),
            Self::Value => diagnostics
                .error(place, misplaced("the value of a state's data"))
                .help("move it into `onEntry`"),
            Self::Guard { .. } => diagnostics
                .error(place, misplaced("a guard"))
                .help("move it into the block of an `onMessage`"),
        };
        false
    }

    /// Whether a `cx` can stand here, with the tokens `after` it. If not, reports it.
    pub fn allows_context(
        self,
        cx: Span,
        after: &[TokenTree],
        diagnostics: &mut Diagnostics,
    ) -> bool {
        match (self, after) {
            (Self::Guard { binds_cx: false }, _) => {
                diagnostics
                    .error(cx, "a guard cannot use `cx`")
                    .note("a waiting message is tried again only when its own agent changes,")
                    .continued("so a guard on anything else could leave it stuck")
                    .help("test the message, `self` and `isIn(..)` here, and the rest in a block");
                false
            }
            (Self::Watched(kind), [dot, TokenTree::Ident(method), ..]) if is_punct(dot, '.') => {
                allows_reading(kind, cx, method, diagnostics)
            }
            _ => true,
        }
    }
}

fn allows_reading(
    kind: TriggerKind,
    cx: Span,
    method: &Ident,
    diagnostics: &mut Diagnostics,
) -> bool {
    let (subject, on_time) = match kind {
        TriggerKind::Rate => {
            ("rate", "keep the rate in a field, and update it with `every(period) { .. }`")
        }
        _ => ("condition", "to act at a certain time, write `onTimeout(time - cx.now())`"),
    };
    let (what, reason, advice) = match method.to_string().as_str() {
        "now" => (
            "read the clock",
            "it is evaluated only when something happens, so it would notice the time late",
            on_time,
        ),
        "exponential" | "uniform" | "chance" | "sample" | "pick" | "pick_other" => (
            "draw random numbers",
            "the outcome would depend on how often it is evaluated",
            "draw in `onEntry`, keep the result in a field of `self`, and use that here",
        ),
        "world_mut" => (
            "change the world",
            "it may be evaluated any number of times",
            "read the world with `cx.world()`",
        ),
        _ => return true,
    };
    let place = Place { first: cx, last: method.span() };
    diagnostics.error(place, format!("a {subject} cannot {what}")).note(reason).help(advice);
    false
}
