//! The agent type, and what the chart requires of it.

use proc_macro2::{Span, TokenStream};
use quote::{quote, quote_spanned};

use super::{hidden, provided};
use crate::diagnostic::Place;
use crate::syntax::{Chart, TriggerKind};

fn span(chart: &Chart) -> Span {
    Place::of(&chart.agent, chart.name().ident.span()).first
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
    let checked = checked(chart);
    quote_spanned!(span(chart)=> #[doc(hidden)] type Agent = #checked;)
}

/// Declares `__Written` and `__Agent`.
pub fn alias(chart: &Chart) -> TokenStream {
    let (agent, written, checked) = (&chart.agent, written(chart), checked(chart));
    let takes_messages =
        takes_messages(chart, &provided(quote!(__IS_AGENT), &written, span(chart)));
    quote! {
        type __Written = #agent;
        const __IS_AGENT: ::core::primitive::usize = {
            let _ = <#written as __statechart::Agent>::NAME;
            0
        };
        const __FITS_THE_CHART: ::core::primitive::usize = { #takes_messages __IS_AGENT };
        type __Agent = #checked;
    }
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
        if __Mailbox::<<#agent as __statechart::Agent>::Message>::ABSENT { #refusal }
    })
}
