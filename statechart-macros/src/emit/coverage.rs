//! Has rustc prove that every message is accounted for, with one `match` that never runs.
//!
//! Its scrutinee pairs a message with a configuration: an enum for each composite, whose variant
//! holds the configuration of a substate, or one for each region of a parallel substate.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::{generated_at, hidden};
use crate::lower::coverage::{Open, open_states};
use crate::syntax::Chart;

pub fn emit(chart: &Chart, agent: &TokenStream) -> Option<TokenStream> {
    let root = open_states(chart)?;
    let mut proof = Proof {
        chart,
        types: Vec::new(),
        arms: Vec::new(),
    };
    let configuration = proof.visit(&root, &|inner| inner, true);
    let Proof { types, arms, .. } = proof;
    let scrutinee = Ident::new("__case", hidden(chart.name().ident.span()));
    let other_hygiene = quote_spanned!(chart.name().ident.span()=> _ if false => {});
    Some(quote! {
        #[allow(warnings, clippy::all, clippy::pedantic)]
        const _: () = {
            #(#types)*
            struct __Unhandled<M, S>(M, S);
            trait __Coverage: __statechart::Agent {
                fn __check(_: __Unhandled<<Self as __statechart::Agent>::Message, #configuration>);
            }
            impl __Coverage for #agent {
                fn __check(mut #scrutinee: __Unhandled<<Self as __statechart::Agent>::Message, #configuration>) {
                    match #scrutinee { #(#arms)* _ if false => {} #other_hygiene }
                }
            }
        };
    })
}

struct Proof<'a> {
    chart: &'a Chart,
    types: Vec<TokenStream>,
    arms: Vec<TokenStream>,
}

impl Proof<'_> {
    fn visit(
        &mut self,
        open: &Open,
        within: &dyn Fn(TokenStream) -> TokenStream,
        named: bool,
    ) -> TokenStream {
        let here = within(quote!(_));
        for pattern in &open.patterns {
            self.arms.push(quote!(__Unhandled(#pattern, #here) => {}));
        }
        let state = &self.chart.states[open.state];
        if state.is_parallel() || open.inner.is_empty() {
            if named {
                self.arms.push(quote!(__Unhandled(_, #here) if false => {}));
            }
            let count = open.inner.len();
            let regions: Vec<_> = open
                .inner
                .iter()
                .enumerate()
                .map(|(at, region)| {
                    self.visit(
                        region,
                        &|inner| {
                            let fields = (0..count)
                                .map(|it| if it == at { inner.clone() } else { quote!(_) });
                            within(quote!((#(#fields,)*)))
                        },
                        false,
                    )
                })
                .collect();
            return quote!((#(#regions,)*));
        }
        let name = Ident::new(&format!("__In{}", open.state), Span::call_site());
        let variants: Vec<_> = open
            .inner
            .iter()
            .map(|substate| {
                let _ = generated_at;
                let variant = Ident::new(
                    &format!(
                        "{}_{}",
                        self.chart.states[substate.state].name.text, substate.state
                    ),
                    Span::call_site(),
                );
                let inner = self.visit(
                    substate,
                    &|inner| within(quote!(#name::#variant(#inner))),
                    named,
                );
                quote!(#variant(#inner))
            })
            .collect();
        self.types.push(quote!(enum #name { #(#variants),* }));
        quote!(#name)
    }
}
