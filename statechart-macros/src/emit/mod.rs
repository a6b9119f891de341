//! Tables and the user's code to tokens.
//!
//! Everything but the enum goes in an anonymous constant, where `__statechart` is the runtime's
//! hidden module and `__Agent` is the agent type.

mod actions;
mod agent;
mod code;
mod coverage;
mod docs;
mod enumeration;
mod expressions;
mod layout;
mod messages;
mod methods;
mod patterns;
mod report;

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
    let items = tables.map_or_else(|| implement(chart, 1, refused(), refused()), contents);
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
    let layout = layout::emit(tables);
    let implementation = implement(tables.graph.chart, tables.needs.lanes, layout, actions);
    let patterns = patterns::emit(tables.graph);
    let links = enumeration::links(tables.graph);
    quote!(#methods #implementation #patterns #links)
}

fn implement(
    chart: &Chart,
    lanes: usize,
    layout: TokenStream,
    actions: TokenStream,
) -> TokenStream {
    let name = &chart.name().ident;
    let visibility = &chart.visibility;
    let variants = enumeration::variants(chart).map(|state| generated_at(&state.name.ident));
    let position = enumeration::position(chart, quote!(self));
    let agent = agent::associated_type(chart);
    quote! {
        impl #name {
            /// The chart's static tables, to give to a model or to inspect.
            #visibility const CHART: __statechart::Statechart<__Written> =
                __statechart::Statechart::<__Agent>::of::<Self>();
        }

        #[automatically_derived]
        impl __statechart::Chart for #name {
            #agent
            type Lanes = [__statechart::StateId; #lanes];
            const LAYOUT: &'static __statechart::Layout = &#layout;
            const ACTIONS: &'static __statechart::Actions<__Agent> = &#actions;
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

fn option(value: Option<impl ToTokens>) -> TokenStream {
    match value {
        Some(value) => quote!(::core::option::Option::Some(#value)),
        None => quote!(::core::option::Option::None),
    }
}
