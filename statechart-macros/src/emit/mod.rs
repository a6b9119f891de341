//! Tables and the user's code to tokens.
//!
//! Everything but the enum goes in an anonymous constant, where `__statechart` is the runtime's
//! hidden module.

mod actions;
mod code;
mod coverage;
mod docs;
mod enumeration;
mod layout;
mod messages;
mod methods;

use proc_macro2::{Ident, Literal, Span, TokenStream};
use quote::{ToTokens, quote};

use crate::lower::Tables;
use crate::syntax::Chart;

pub fn chart(tables: &Tables) -> TokenStream {
    let chart = tables.graph.chart;
    let implementation = chart.agent.as_ref().map(|agent| {
        let (actions, methods) = actions::emit(tables, agent);
        let coverage = coverage::emit(chart, agent);
        let chart_impl = implement(
            chart,
            agent,
            tables.needs.lanes,
            layout::emit(tables),
            actions,
        );
        quote!(#chart_impl #methods #coverage)
    });
    assemble(chart, docs::outline(chart), implementation)
}

/// Stands in for a chart that is past the limits, so that its users raise no further errors.
pub fn placeholder(chart: &Chart) -> TokenStream {
    let implementation = chart.agent.as_ref().map(|agent| {
        let actions = quote! {
            __statechart::Actions {
                expressions: &[],
                reactions: &[],
                selectors: &[],
                ignored_when_stopped: ::core::option::Option::None,
                completion: ::core::option::Option::None,
                clone_message: ::core::option::Option::None,
            }
        };
        implement(chart, agent, 1, layout::empty(), actions)
    });
    assemble(chart, TokenStream::new(), implementation)
}

fn assemble(
    chart: &Chart,
    outline: TokenStream,
    implementation: Option<TokenStream>,
) -> TokenStream {
    let declaration = enumeration::declare(chart, outline);
    let formatting = enumeration::formatting(chart);
    let runtime = &chart.runtime;
    quote! {
        #declaration
        const _: () = {
            use #runtime as __statechart;
            #formatting
            #implementation
        };
    }
}

fn implement(
    chart: &Chart,
    agent: &TokenStream,
    lanes: usize,
    layout: TokenStream,
    actions: TokenStream,
) -> TokenStream {
    let name = &chart.name().ident;
    let visibility = &chart.visibility;
    let variants = enumeration::variants(chart).map(|state| generated_at(&state.name.ident));
    let position = enumeration::position(chart, quote!(self));
    quote! {
        impl #name {
            /// The chart's static tables, to give to a model or to inspect.
            #visibility const CHART: __statechart::Statechart<#agent> =
                __statechart::Statechart::<#agent>::of::<Self>();
        }

        #[automatically_derived]
        impl __statechart::Chart for #name {
            type Agent = #agent;
            type Lanes = [__statechart::StateId; #lanes];
            const LAYOUT: &'static __statechart::Layout = &#layout;
            const ACTIONS: &'static __statechart::Actions<#agent> = &#actions;
            const STATES: &'static [Self] = &[#(Self::#variants),*];

            #[inline]
            fn id(self) -> __statechart::StateId {
                __statechart::StateId(#position as ::core::primitive::u16 + 1)
            }
        }
    }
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

fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
