//! Tables and the user's code to tokens.
//!
//! Everything but the enum goes in an anonymous constant, where `__statechart` is the runtime's
//! hidden module and `__Agent` is the agent type, unless the chart is generic.

mod actions;
mod agent;
mod code;
mod coverage;
mod data;
mod delays;
mod docs;
mod emitter;
mod enumeration;
mod expressions;
mod fields;
mod futures;
mod layout;
mod messages;
mod methods;
mod patterns;
mod report;
mod snapshots;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use crate::diagnostic::refused;
use crate::lower::Tables;
use crate::syntax::Chart;
pub use report::Report;

/// A chart that is past the limits has no `tables`, but its users still find the enum and `CHART`.
pub fn chart(chart: &Chart, tables: Option<&Tables>, report: Report) -> TokenStream {
    let declaration = enumeration::declare(chart, tables.map(|_| docs::outline(chart)));
    let formatting = enumeration::formatting(chart);
    let agent = agent::alias(chart);
    let items = tables.map_or_else(|| implement(chart, None, refused()), contents);
    let Report { lints, messages } = report;
    let runtime = &chart.runtime;
    // The user's code comes first. To complete a name, an editor expands the chart with a word
    // inserted, and needs all the output before that word to stay the same.
    quote! {
        #lints
        const _: () = {
            #items
            use #runtime as __statechart;
            #agent
            #formatting
            #messages
        };
        #declaration
    }
}

fn contents(tables: &Tables) -> TokenStream {
    let (actions, methods) = actions::emit(tables);
    let implementation = implement(tables.graph.chart, Some(tables), actions);
    let patterns = patterns::emit(tables.graph);
    let links = enumeration::links(tables.graph);
    let data = data::declare(tables);
    quote!(#methods #data #implementation #patterns #links)
}

fn implement(chart: &Chart, tables: Option<&Tables>, actions: TokenStream) -> TokenStream {
    let name = &chart.name().ident;
    let variants = enumeration::variants(chart).map(|state| generated_at(&state.name.ident));
    let position = enumeration::position(chart, quote!(self));
    let (layout, sizes) = (tables.map_or_else(refused, layout::emit), layout::sizes(tables));
    let (agent, agent_item) = (agent::name(chart), agent::associated_type(chart));
    let (data, _) = data::types(tables);
    let entry_points = agent::entry_points(chart);
    let runs_on = agent::implement(chart, quote!(__statechart::RunsOn<#agent> for #name));
    quote! {
        #entry_points

        #[automatically_derived]
        #runs_on {
            type Data = #data;

            #[inline(always)]
            fn actions<'__a>() -> &'__a __statechart::Actions<'__a, #agent, #data> where #agent: '__a {
                const { &#actions }
            }
        }

        #[automatically_derived]
        impl __statechart::Sizes for #name { #sizes }

        #[automatically_derived]
        impl __statechart::Chart for #name {
            #agent_item
            const LAYOUT: &'static __statechart::Layout = &#layout;
            const STATES: &'static [Self] = &[#(Self::#variants),*];

            #[inline]
            fn id(self) -> __statechart::StateId {
                __statechart::StateId(#position as ::core::primitive::u16 + 1)
            }
        }
    }
}

/// The type `of_type`, provided that the `usize` constant `check` compiles.
///
/// Otherwise it is rustc's error type, about which rustc says nothing more. So one mistake gives
/// one error, however much generated code it affects.
fn provided(check: TokenStream, of_type: &TokenStream, at: Span) -> TokenStream {
    quote_spanned!(at=> <[#of_type; #check] as ::core::iter::IntoIterator>::Item)
}

/// A span that points at the user's token but counts as generated: lints leave it alone, and
/// the user's code cannot name a variable that has it.
fn hidden(at: Span) -> Span {
    Span::mixed_site().located_at(at)
}

fn generated_at(ident: &Ident) -> Ident {
    let mut ident = ident.clone();
    ident.set_span(hidden(ident.span()));
    ident
}

fn number(value: usize) -> Literal {
    Literal::usize_unsuffixed(value)
}

pub fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
