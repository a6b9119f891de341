//! The enum that users see.

use std::collections::BTreeSet;

use proc_macro2::TokenStream;
use quote::quote;

use super::{docs, generated_at};
use crate::graph::Graph;
use crate::syntax::{Chart, ROOT, State};

/// Every state, less those whose names were refused.
pub fn variants(chart: &Chart) -> impl Iterator<Item = &State> {
    let mut taken = BTreeSet::from(["CHART".to_owned()]);
    chart.states[1..].iter().filter(move |state| taken.insert(state.name.variant()))
}

/// `state` as an integer. An enum without variants cannot be cast.
pub fn position(chart: &Chart, state: TokenStream) -> TokenStream {
    match variants(chart).next() {
        Some(_) => state,
        None => quote!(0),
    }
}

pub fn declare(chart: &Chart, outline: Option<TokenStream>) -> TokenStream {
    let attributes = |state: &State| {
        let summary = (!state.attributes.documented).then(|| docs::summary(chart, state));
        let (forwarded, lints) = (&state.attributes.forwarded, &state.attributes.lints);
        quote!(#summary #forwarded #(#lints)*)
    };
    let variants = variants(chart).map(|state| {
        let (attributes, name) = (attributes(state), &state.name.ident);
        quote!(#attributes #name)
    });
    let attributes = attributes(&chart.states[ROOT]);
    let (visibility, name) = (&chart.visibility, &chart.name().ident);
    quote! {
        #[derive(
            ::core::clone::Clone,
            ::core::marker::Copy,
            ::core::cmp::PartialEq,
            ::core::cmp::Eq,
            ::core::cmp::PartialOrd,
            ::core::cmp::Ord,
            ::core::hash::Hash,
        )]
        #attributes
        #outline
        #visibility enum #name { #(#variants,)* }
    }
}

/// Mentions each name where the chart does, so that an editor can follow and rename it.
pub fn links(graph: &Graph) -> TokenStream {
    let chart = graph.chart;
    let initials = chart.states.iter().flat_map(|it| &it.initials).map(|it| &it.name);
    let targets = graph.transitions.iter().flat_map(|it| {
        let given = it.target.given.iter().map(|it| &it.state);
        given.filter(|state| state.text != it.target.name.text).chain([&it.target.name])
    });
    let tested = chart.code().flat_map(|code| &code.tested);
    let outcomes = chart.triggers().filter_map(|(_, trigger)| trigger.outcome());
    let names = initials.chain(targets).chain(tested).chain(outcomes);
    let known =
        names.filter(|it| graph.find(it).is_some() && it.text != "CHART").map(|it| &it.ident);
    let name = generated_at(&chart.name().ident);
    quote!(const _: &[#name] = &[#(#name::#known),*];)
}

pub fn formatting(chart: &Chart) -> TokenStream {
    let name = &chart.name().ident;
    let names = variants(chart).map(|state| &state.name.text);
    let position = position(chart, quote!(*self));
    quote! {
        #[automatically_derived]
        impl ::core::fmt::Display for #name {
            fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                const NAMES: &[&::core::primitive::str] = &[#(#names),*];
                __formatter.pad(NAMES[#position as ::core::primitive::usize])
            }
        }

        #[automatically_derived]
        impl ::core::fmt::Debug for #name {
            fn fmt(&self, __formatter: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Display::fmt(self, __formatter)
            }
        }
    }
}
