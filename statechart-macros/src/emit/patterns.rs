//! What rustc checks about the message patterns, in functions that never run: that they cover
//! every message, and that none is hidden by an earlier one.

use std::collections::BTreeSet;

use proc_macro2::{Span, TokenStream};
use quote::{format_ident, quote};

use super::messages::{check_arms, checked_message_type, if_matches, message};
use super::{agent, coverage};
use crate::graph::Graph;
use crate::syntax::{Chart, State, StateId};

pub fn emit(graph: &Graph) -> Option<TokenStream> {
    let chart = graph.chart;
    let (types, coverage) = coverage::emit(graph).unzip();
    let orders = (0..chart.states.len()).filter_map(|state| order(chart, state));
    let checks: Vec<_> = coverage.into_iter().chain(orders).collect();
    if checks.is_empty() {
        return None;
    }
    let names: Vec<_> =
        (0..checks.len()).map(|it| format_ident!("__statechart_check_{it}")).collect();
    let well_typed = well_typed(chart);
    let agent = agent::name(chart);
    let head = agent::implement(chart, quote!(__StatechartPatterns for #agent));
    Some(quote! {
        #types
        // Without `Sized`, rustc looks up source text for these functions that its incremental
        // cache does not track, and crashes after an edit that keeps the chart's length.
        trait __StatechartPatterns: ::core::marker::Sized {
            const __WELL_TYPED: ::core::primitive::usize;
            #(fn #names();)*
        }
        // The copies of these patterns that do run raise whatever lints are due.
        #[allow(unused_variables, unused_mut, deprecated, nonstandard_style)]
        #[allow(clippy::all, clippy::pedantic)]
        #head {
            const __WELL_TYPED: ::core::primitive::usize = #well_typed;
            #(fn #names() { #checks })*
        }
    })
}

/// Repeats each distinct pattern exactly as its selector has it, so that rustc finds the same
/// type errors here, and shows them once.
fn well_typed(chart: &Chart) -> TokenStream {
    let mut seen = BTreeSet::new();
    let tests = chart.triggers().filter_map(|(_, trigger)| {
        let filter = trigger.filter().filter(|it| seen.insert(it.pattern.to_string()))?;
        let test = if_matches(trigger, filter, quote!(), quote!(true && return));
        let (message, of_type) = (message(trigger.keyword), checked_message_type());
        Some(quote!(let _ = |#message: &#of_type| { #test };))
    });
    quote!({ #(#tests)* 0 })
}

/// One `match` with a state's patterns in their order, for the lint `unreachable_patterns`.
fn order(chart: &Chart, id: StateId) -> Option<TokenStream> {
    let state = &chart.states[id];
    if is_plainly_disjoint(state) {
        return None;
    }
    let lints = chart.lints(id);
    let arms = state.triggers.iter().filter_map(|trigger| {
        let (filter, own_lints) = (trigger.filter()?, &trigger.lints);
        let pattern = &filter.pattern;
        let guard = filter.guard.as_ref().map(|_| quote!(if true && return));
        Some(quote!(#lints #(#own_lints)* #[allow(unused_variables)] #pattern #guard => {}))
    });
    Some(check_arms(chart, &checked_message_type(), Span::mixed_site(), quote!(#(#arms)* _ => {})))
}

/// Whether there is one pattern at most, or each names another variant. Most states are so, and
/// checking them would only cost time.
fn is_plainly_disjoint(state: &State) -> bool {
    let filters = state.triggers.iter().filter_map(|it| it.filter());
    let alternatives: Vec<_> = filters.flat_map(|it| &it.alternatives).collect();
    let variants: BTreeSet<_> = alternatives.iter().filter_map(|it| it.variant.as_ref()).collect();
    alternatives.len() < 2 || variants.len() == alternatives.len()
}
