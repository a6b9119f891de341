//! How the user's code meets a state's data: it sees it by name, gives it as arguments, and makes it.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use super::code::{Rewriter, control};
use super::data::Owner;
use super::emitter::Emitter;
use super::expressions::annotated;
use super::methods::{Access, Method};
use super::{generated_at, number, option};
use crate::diagnostic::refused;
use crate::lower::Tables;
use crate::syntax::{Code, Field, Names, Scope, StateId, Target, Value};

/// The parameter through which a function reaches the chart's data.
pub fn data() -> Ident {
    Ident::new("__data", Span::mixed_site())
}

/// Statements that bind each field which `is_wanted` and code in `state` sees. They are `&mut` or
/// `&`, as the parameter is.
pub fn bindings(
    tables: &Tables,
    (state, scope): (StateId, Scope),
    is_wanted: impl Fn(StateId) -> bool,
) -> TokenStream {
    let around: Vec<_> = tables.graph.chart.outwards(state).filter(|&it| is_wanted(it)).collect();
    let owners = around.into_iter().rev().filter_map(|it| Owner::of(tables, it));
    let bind =
        |owner: Owner| {
            let is_seen = |name: &&Ident| {
                let field = owner.state.fields.iter().find(|it| it.name == **name);
                field.is_some_and(|it| it.is_seen_from(scope, owner.id == state))
            };
            let names: Vec<_> = owner.fields().map(|it| it.0).filter(is_seen).collect();
            let (data, record, place) = (data(), owner.record(), owner.place());
            let active = owner.active(quote!(#record { #(#names,)* .. }));
            (!names.is_empty()).then(|| quote! {
            #[allow(unused_variables, clippy::shadow_unrelated)]
            let __Data { #place: #active, .. } = #data else { __statechart::without_data() };
        })
        };
    owners.filter_map(bind).collect()
}

impl Rewriter<'_> {
    /// The `__Arguments` of a target. `None` if it has none, or they have been refused.
    pub fn arguments(&self, code: &Code, target: &Target) -> Option<TokenStream> {
        let (tables, graph) = (self.tables, self.tables.graph);
        let outermost = number(graph.find(&target.given.first()?.state)?);
        let mut levels =
            vec![quote!(__Argument::None(::core::marker::PhantomData)); tables.levels()];
        for given in &target.given {
            let owner = Owner::of(tables, graph.find(&given.state)?);
            let parameters = owner.map_or(&[][..], |it| it.state.parameters());
            if parameters.len() != given.values.len() {
                return None;
            }
            let Some(owner) = owner.filter(|_| !parameters.is_empty()) else { continue };
            let values = given.values.iter().zip(parameters).map(|(value, Field { of_type, .. })| match value {
                Value::Move(_) => quote!(::core::option::Option::None),
                Value::Expression(pieces) => {
                    let (value, end) = (self.pieces(code, pieces), given.parentheses.span_close());
                    let end = quote::quote_spanned!(end=> ;);
                    let name = Ident::new("__value", Span::mixed_site());
                    quote!({ let #name: #of_type = #value #end ::core::option::Option::Some(#name) })
                }
            });
            let variant = owner.variant();
            levels[owner.row.level] = quote!(__Argument::#variant(#(#values),*));
        }
        let handover = tables.handovers.iter().position(|it| std::ptr::eq(it.target, target));
        let handover = option(handover.map(number));
        (!levels.is_empty()).then(|| quote! {
            __Arguments { outermost: __statechart::StateId(#outermost), handover: #handover, levels: [#(#levels),*] }
        })
    }
}

impl Emitter<'_> {
    /// The function that makes a state's data, from its arguments and `let`s.
    pub fn constructor(&mut self, owner: Owner) -> TokenStream {
        let (tables, fields) = (self.tables, &owner.state.fields);
        let locals: Vec<_> = (0..fields.len())
            .map(|it| format_ident!("__field{it}", span = Span::mixed_site()))
            .collect();
        // An expression sees the states around this one, and the fields that it has made so far.
        let evaluate = |code: &Code, scope: Scope, field: &Field, made: usize| {
            let outer = bindings(tables, (owner.id, scope), |it| it != owner.id);
            let own =
                fields[..made].iter().zip(&locals).filter(|it| it.0.is_seen_from(scope, true));
            let own = own.map(|(Field { name, .. }, local)| quote!(#[allow(unused_variables)] let #name = &mut #local;));
            let value =
                annotated(code, Rewriter { tables, requests: &[] }.rewrite(code), &field.of_type);
            quote!({ #outer #(#own)* #value })
        };
        let (parameters, names) = (owner.state.parameters(), Names::of(tables.values(owner.id)));
        let mut statements = Vec::new();
        if !parameters.is_empty() {
            let otherwise = match tables.graph.initial_of(owner.id) {
                Some(initial) if initial.arguments.len() == parameters.len() => {
                    let values = initial.arguments.iter().zip(parameters);
                    let values =
                        values.map(|(code, field)| evaluate(code, initial.scope, field, 0));
                    quote!((#(#values,)*))
                }
                Some(_) => refused(),
                None => quote!(__statechart::without_data()),
            };
            let (own, variant, level) =
                (&locals[..parameters.len()], owner.variant(), owner.row.level);
            let control = control(names.otherwise);
            statements.push(quote! {
                #[allow(unused_mut)]
                let (#(mut #own,)*) = match #control.take_given(|__given| match &mut __given.levels[#level] {
                    __Argument::#variant(#(#own),*) => ::core::option::Option::Some((#(#own.take()?,)*)),
                    _ => ::core::option::Option::None,
                }) {
                    ::core::option::Option::Some(__given) => __given,
                    ::core::option::Option::None => #otherwise,
                };
            });
        }
        for (position, (field, local)) in fields.iter().zip(&locals).enumerate() {
            if let Some((code, scope)) = field.value() {
                // The arguments of a part do not see each other.
                let made = if scope == field.scope { position } else { parameters.len() };
                let value = evaluate(code, scope, field, made);
                statements.push(quote!(#[allow(unused_mut)] let mut #local = #value;));
            }
        }
        let members = owner.fields().filter_map(|(name, _)| {
            let (local, name) =
                (&locals[fields.iter().position(|it| it.name == *name)?], generated_at(name));
            Some(quote!(#name: #local))
        });
        let (data, place, record) = (data(), owner.place(), owner.record());
        let active = owner.active(quote!(#record { #(#members),* }));
        self.methods.add(Method {
            lints: tables.graph.chart.lints(owner.id),
            access: Access::Act(names),
            bindings: TokenStream::new(),
            parameters: Vec::new(),
            output: quote!(()),
            body: quote!({ #(#statements)* #data.#place = #active; }),
        })
    }
}
