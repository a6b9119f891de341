//! The agent type, and what the chart requires of it.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::{hidden, provided};
use crate::diagnostic::Place;
use crate::syntax::{Chart, TriggerKind};

fn span(chart: &Chart) -> Span {
    Place::of(&chart.agent, chart.name().ident.span()).first
}

pub fn is_generic(chart: &Chart) -> bool {
    !chart.generics.params.is_empty()
}

/// The agent type for generated code to use. It is only valid within [`implement`].
pub fn name(chart: &Chart) -> TokenStream {
    if is_generic(chart) { chart.agent.clone() } else { quote!(__Agent) }
}

/// `impl` with the chart's parameters, what is given, and the chart's `where` clause.
pub fn implement(chart: &Chart, what: TokenStream) -> TokenStream {
    let (parameters, _, bounds) = chart.generics.split_for_impl();
    quote!(impl #parameters #what #bounds)
}

/// The agent type as the user wrote it. The tokens appear once, so a misspelling is one error.
fn written(chart: &Chart) -> TokenStream {
    quote_spanned!(span(chart)=> __Written)
}

/// The agent type, provided that it fits the chart.
fn checked(chart: &Chart) -> TokenStream {
    let check = quote_spanned!(span(chart)=> __FITS_THE_CHART);
    provided(check, &written(chart), span(chart))
}

/// The item of the `Chart` trait, where rustc points if the agent is less visible than the chart.
pub fn associated_type(chart: &Chart) -> TokenStream {
    let agent = if is_generic(chart) { quote!(__statechart::AnyAgent) } else { checked(chart) };
    quote_spanned!(span(chart)=> #[doc(hidden)] type Agent = #agent;)
}

/// `CHART` and `machine`, which users call.
pub fn entry_points(chart: &Chart) -> TokenStream {
    let (name, visibility) = (&chart.name().ident, &chart.visibility);
    let (parameters, _, bounds) = chart.generics.split_for_impl();
    let agent = self::name(chart);
    let (of_type, value) = if is_generic(chart) {
        (quote!(GenericChart<Self>), quote!(GenericChart::NEW))
    } else {
        (quote!(Statechart<__Written>), quote!(Statechart::<__Agent>::of::<Self>()))
    };
    let stand_in = is_generic(chart).then(|| {
        quote! {
            #[automatically_derived]
            impl __statechart::RunsOn<__statechart::AnyAgent> for #name {
                type Data = ();

                fn actions<'a>() -> &'a __statechart::Actions<'a, __statechart::AnyAgent, ()> {
                    ::core::unreachable!("`AnyAgent` has no values")
                }
            }
        }
    });
    // A state of that name would hide the function.
    let is_free = chart.states.iter().all(|state| state.name.text != "machine");
    let machine = is_free.then(|| quote! {
        /// A machine that runs this chart for an agent. It has not started, and keeps no world.
        #[allow(dead_code, private_interfaces, private_bounds)]
        #visibility const fn machine #parameters(agent: #agent) -> __statechart::Machine<Self, #agent, __statechart::NoWorld> #bounds {
            __statechart::Machine::<Self, #agent>::without_world(agent)
        }
    });
    quote! {
        impl #name {
            /// The chart's static tables, to give to a model or to inspect.
            #visibility const CHART: __statechart::#of_type = __statechart::#value;
            #machine
        }
        #stand_in
    }
}

/// Declares `__Written` and `__Agent`, which a generic chart has to do without.
pub fn alias(chart: &Chart) -> Option<TokenStream> {
    let (agent, written, checked) = (&chart.agent, written(chart), checked(chart));
    let takes_messages =
        takes_messages(chart, &provided(quote!(__IS_AGENT), &written, span(chart)));
    (!is_generic(chart)).then(|| {
        quote! {
            type __Written = #agent;
            const __IS_AGENT: ::core::primitive::usize = {
                let _ = <#written as __statechart::MachineAgent>::TYPE_NAME;
                0
            };
            const __FITS_THE_CHART: ::core::primitive::usize = { #takes_messages __IS_AGENT };
            type __Agent = #checked;
        }
    })
}

/// An inherent constant wins over a trait's, which tells `NoMessage` from every other type.
fn takes_messages(chart: &Chart, agent: &TokenStream) -> Option<TokenStream> {
    let mut triggers = chart.triggers().map(|(_, trigger)| trigger);
    let first = triggers.find(|it| {
        it.kind == TriggerKind::Message || it.filter().is_some_and(|it| !it.matches_all())
    })?;
    let text = format!(
        "`{}` takes no messages\n\
         help: name their type with `#[agent(message = ..)]`, below its `#[derive(Agent)]`",
        chart.agent
    );
    let refusal = quote_spanned!(hidden(first.keyword)=> ::core::panic!("{}", #text));
    Some(quote! {
        struct __Mailbox<M>(M);
        impl __Mailbox<__statechart::NoMessage> { const ABSENT: ::core::primitive::bool = true; }
        trait __Present { const ABSENT: ::core::primitive::bool = false; }
        impl<M> __Present for __Mailbox<M> {}
        if __Mailbox::<__statechart::Input<'static, #agent>>::ABSENT { #refusal }
    })
}
