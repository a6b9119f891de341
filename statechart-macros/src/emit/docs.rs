//! The rustdoc of the generated enum.

use proc_macro2::TokenStream;
use quote::quote;

use crate::syntax::{Chart, Keyword, ROOT, State, Trigger};

/// For a chart or state without a doc comment.
pub fn summary(chart: &Chart, state: &State) -> TokenStream {
    let text = match state.parent {
        None => format!(" The states of the chart `{}`.", state.name.text),
        Some(ROOT) => format!(" The state `{}`.", state.name.text),
        Some(parent) => {
            format!(" The state `{}`, in `{}`.", state.name.text, chart.states[parent].name.text)
        }
    };
    quote!(#[doc = #text])
}

/// The state tree and its transitions, as plain text.
pub fn outline(chart: &Chart) -> TokenStream {
    let mut lines = Vec::new();
    for state in &chart.states {
        let indent = |depth: usize| "    ".repeat(depth);
        if let Some(depth) = state.depth.checked_sub(1) {
            let keyword = Keyword::State(state.keyword);
            let part = state.part.as_ref().map(|it| format!(" = {it}")).unwrap_or_default();
            let (name, signature) = (&state.name, state.signature());
            lines.push(format!("{}{keyword} {name}{signature}{part}", indent(depth)));
        }
        let initials = state.initials.iter().map(|it| format!("initial {}", it.name));
        let fields = state.fields[state.parameters().len()..].iter();
        let fields = fields.map(|it| format!("let {}: {}", it.name, it.type_text()));
        let items = fields.chain(initials).chain(state.triggers.iter().map(describe));
        lines.extend(items.map(|item| indent(state.depth) + &item));
    }
    // Each line begins with a keyword, so nothing that the user wrote can close the fence. The
    // leading space is the one that `///` leaves.
    let text = format!(" # Chart\n\n ```text\n {}\n ```", lines.join("\n "));
    quote!(#[doc = ""] #[doc = #text])
}

fn describe(trigger: &Trigger) -> String {
    let mut line = trigger.kind.to_string();
    if !trigger.text.is_empty() {
        line += &format!("({})", trigger.text);
    }
    let mut targets: Vec<_> = trigger.targets().iter().map(ToString::to_string).collect();
    targets.dedup();
    if !targets.is_empty() {
        line += &format!(" => {}", targets.join(" | "));
    }
    line
}
