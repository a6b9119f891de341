//! Has rustc prove that every message is accounted for, with one `match`.
//!
//! Its scrutinee pairs a message with a configuration. Each composite is an enum of its substates,
//! whose variants hold the configuration of what is in them. The names are chosen for the error:
//! "`Duty_must_handle_defer_or_ignore(Order::Abort, InDuty::Up(InUp::Busy))` not covered".

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::messages::{check_arms, checked_message_type};
use super::{generated_at, hidden};
use crate::graph::{Graph, Open};
use crate::syntax::ROOT;

/// The types, and the statement that uses them.
pub fn emit(graph: &Graph) -> Option<(TokenStream, TokenStream)> {
    let root = graph.open.as_ref()?;
    let chart = graph.chart.name();
    let at = chart.ident.span();
    let pair = format_ident!("{}_must_handle_defer_or_ignore", chart.text, span = hidden(at));
    let mut proof = Proof { graph, pair: &pair, enums: Vec::new(), arms: Vec::new() };
    proof.cover(root, &quote!(_));
    let configuration = proof.choice(root, &|inner| inner, true);
    let Proof { enums, arms, .. } = proof;

    let declaration = quote_spanned!(hidden(at)=> pub struct #pair<M>(pub M, pub #configuration););
    let types = quote!(#[allow(nonstandard_style)] mod __in { #declaration #(#enums)* });
    // rustc would suggest adding an arm, unless the last two come from different places.
    let foreign_arm = quote_spanned!(at=> _ if false => {});
    let arms = quote!(#(#arms)* _ if false => {} #foreign_arm);
    let message = checked_message_type();
    let check = check_arms(graph.chart, &quote!(__in::#pair<#message>), at, arms);
    Some((types, quote!(#[allow(unreachable_patterns)] #check)))
}

/// Turns a pattern for one composite's enum into a pattern for the whole configuration.
type Within<'a> = &'a dyn Fn(TokenStream) -> TokenStream;

struct Proof<'a> {
    graph: &'a Graph<'a>,
    pair: &'a Ident,
    enums: Vec<TokenStream>,
    arms: Vec<TokenStream>,
}

impl Proof<'_> {
    /// Declares the enum of `composite`, and returns its name.
    fn choice(&mut self, composite: &Open, within: Within, outside_regions: bool) -> Ident {
        let text = &self.graph.name(composite.state).variant();
        let is_namesake = composite.state != ROOT && *text == self.graph.name(ROOT).text;
        let prefix = if is_namesake { "Inside" } else { "In" };
        let name = format_ident!("{prefix}{text}", span = Span::call_site());
        let substates = composite.inner.iter();
        let variants: Vec<_> =
            substates.map(|it| self.variant(&name, it, within, outside_regions)).collect();
        self.enums.push(quote!(pub enum #name { #(#variants),* }));
        name
    }

    fn variant(
        &mut self,
        owner: &Ident,
        open: &Open,
        within: Within,
        outside_regions: bool,
    ) -> TokenStream {
        let name = generated_at(&self.graph.name(open.state).ident);
        let here = within(quote!(__in::#owner::#name { .. }));
        self.cover(open, &here);
        let composites = self.composites(open);
        if let [only] = composites[..]
            && only.state == open.state
        {
            let within = |inner| within(quote!(__in::#owner::#name(#inner)));
            let choice = self.choice(only, &within, outside_regions);
            return quote!(#name(#choice));
        }
        // An arm that covers nothing, but makes rustc name this state and not print `_`. In
        // regions it would have rustc try every combination of their states.
        if outside_regions {
            let pair = self.pair;
            self.arms.push(quote!(__in::#pair(_, #here) if false => {}));
        }
        if composites.is_empty() {
            return quote!(#name);
        }
        let fields = composites.into_iter().map(|region| {
            let field = generated_at(&self.graph.name(region.state).ident);
            let within = |inner| within(quote!(__in::#owner::#name { #field: #inner, .. }));
            let choice = self.choice(region, &within, false);
            quote!(#field: #choice)
        });
        quote!(#name { #(#fields),* })
    }

    /// The composites that are active whenever `open` is: itself, or those among its regions.
    fn composites<'o>(&self, open: &'o Open<'o>) -> Vec<&'o Open<'o>> {
        if self.graph.chart.states[open.state].is_parallel() {
            open.inner.iter().flat_map(|it| self.composites(it)).collect()
        } else {
            Vec::from_iter((!open.inner.is_empty()).then_some(open))
        }
    }

    fn cover(&mut self, open: &Open, here: &TokenStream) {
        let pair = self.pair;
        let patterns = open.patterns.values().map(|it| &it.pattern);
        self.arms.extend(patterns.map(|pattern| quote!(__in::#pair(#pattern, #here) => {})));
    }
}
