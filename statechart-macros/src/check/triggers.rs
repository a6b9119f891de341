//! Where triggers may stand, how many of them, and which literals make sense in them.

use proc_macro2::{Delimiter, TokenStream, TokenTree};

use crate::diagnostic::{Diagnostics, Place};
use crate::syntax::{Chart, HookKind, Piece, ROOT, State, Trigger, TriggerKind};

pub fn check(chart: &Chart, diagnostics: &mut Diagnostics) {
    for trigger in &chart.states[ROOT].triggers {
        at_chart_level(trigger, diagnostics);
    }
    for state in chart.states[1..].iter().filter(|state| !state.is_final()) {
        let advice = "keep one; a substate can have a timeout of its own, and `every(..)` repeats";
        at_most_one(state, TriggerKind::Timeout, advice, diagnostics);
        let advice = "join the two with `||`, and choose the target with an `if` in the block";
        at_most_one(state, TriggerKind::Condition, advice, diagnostics);
        let advice = "keep one, which serves every `seize` of its state";
        at_most_one(state, TriggerKind::Preempted, advice, diagnostics);
    }
    for (_, trigger) in chart.triggers() {
        literal(trigger, diagnostics);
    }
    for kind in HookKind::ALL {
        let advice = match kind {
            HookKind::Completion => {
                "merge the two; `onCompletion(state) { .. }` tells the final states apart"
            }
            _ => "merge the two",
        };
        let mut hooks = chart.hooks(kind);
        let Some(first) = hooks.next() else { continue };
        for other in hooks {
            diagnostics
                .error(other.keyword, format!("`{}` has a second `{kind}`", chart.name()))
                .help(advice)
                .related(first.keyword, format!("the first `{kind}` is here"));
        }
    }
}

fn at_chart_level(trigger: &Trigger, diagnostics: &mut Diagnostics) {
    let kind = trigger.kind;
    if kind.takes_messages() || kind == TriggerKind::Signal {
        return;
    }
    let error = diagnostics
        .error(trigger.keyword, format!("`{kind}` cannot be used at the chart's own level"))
        .help(
            "move it into a state; to have it apply throughout, wrap all states in one outer state",
        );
    if kind == TriggerKind::Exit {
        error.help("to act when the chart ends, use `onCompletion`");
    }
}

fn at_most_one(state: &State, kind: TriggerKind, advice: &str, diagnostics: &mut Diagnostics) {
    let mut triggers = state.triggers.iter().filter(|it| it.kind == kind);
    let Some(first) = triggers.next() else { return };
    for other in triggers {
        diagnostics
            .error(other.keyword, format!("`{}` has a second `{kind}`", state.name))
            .help(advice)
            .related(first.keyword, format!("the first `{kind}` is here"));
    }
}

fn literal(trigger: &Trigger, diagnostics: &mut Diagnostics) {
    let Some(code) = trigger.expression() else {
        return;
    };
    let [Piece::Verbatim(tokens)] = code.pieces.as_slice() else {
        return;
    };
    let Some(value) = number(tokens.clone()) else {
        return;
    };
    let (text, advice) = match trigger.kind {
        TriggerKind::Timeout if value <= 0.0 => (
            "a timeout must be positive",
            "to move on at once, write `onEntry { transitionTo(..); }`",
        ),
        TriggerKind::Every if value <= 0.0 => (
            "the period of `every` must be positive",
            "to act as soon as something holds, use `onCondition(..)`",
        ),
        TriggerKind::Rate if value < 0.0 => (
            "a rate cannot be negative",
            "give the mean number of firings per unit of time; `0.0` pauses it",
        ),
        _ => return,
    };
    diagnostics.error(Place::of(tokens, code.delimiters.open()), text).help(advice);
}

/// The value of a numeric literal, perhaps negated or in parentheses.
pub fn number(tokens: TokenStream) -> Option<f64> {
    match tokens.into_iter().collect::<Vec<_>>().as_slice() {
        [TokenTree::Punct(sign), rest] if sign.as_char() == '-' => {
            Some(-number(rest.clone().into())?)
        }
        [TokenTree::Group(group)] if group.delimiter() != Delimiter::Bracket => {
            number(group.stream())
        }
        [literal @ TokenTree::Literal(_)] => match syn::parse2(literal.clone().into()).ok()? {
            syn::Lit::Int(int) => int.base10_parse().ok(),
            syn::Lit::Float(float) => float.base10_parse().ok(),
            _ => None,
        },
        _ => None,
    }
}
