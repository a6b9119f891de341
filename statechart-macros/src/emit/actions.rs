//! The runtime's `Actions`: the user's code, row by row beside the layout.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::code::Rewriter;
use super::data::Owner;
use super::emitter::Emitter;
use super::expressions::{annotated, boolean, claim, delay, unit};
use super::messages::cloner;
use super::methods::{Access, Method};
use super::{agent, data, hidden, number, option};
use crate::lower::{Tables, TriggerRow};
use crate::syntax::{Hook, HookKind, ROOT, Reaction, TriggerKind};

/// The constant expression, and the items that it refers to.
pub fn emit(tables: &Tables) -> (TokenStream, TokenStream) {
    let chart = tables.graph.chart;
    let mut emitter = Emitter::new(tables);
    let (expressions, reactions): (Vec<_>, Vec<_>) = (tables.triggers.iter())
        .map(|row| (emitter.expression(row), emitter.reaction(row)))
        .unzip();
    let selectors: Vec<_> =
        (0..chart.states.len()).map(|it| option(emitter.selector(it))).collect();
    let ignored_when_stopped = option(emitter.ignored_when_stopped());
    let hooks = HookKind::ALL.map(|kind| {
        // A second one has been refused, but is still compiled for the editor's sake.
        option(chart.hooks(kind).map(|it| emitter.hook(it)).reduce(|first, _| first))
    });
    let clone_message =
        option(tables.shares_messages.map(|it| cloner(chart, tables.graph.name(it))));
    let constructors: Vec<_> = (0..tables.data.len())
        .map(|id| option(Owner::of(tables, id).map(|it| emitter.constructor(it))))
        .collect();
    let (agent, (data, _)) = (agent::name(chart), data::types(Some(tables)));
    let actions = quote! {
        __statechart::Actions::<#agent, #data> {
            expressions: &[#(__statechart::Expression::#expressions),*],
            reactions: &[#(__statechart::Reaction::<#agent, #data>::#reactions),*],
            selectors: &[#(#selectors),*],
            constructors: &[#(#constructors),*],
            ignored_when_stopped: #ignored_when_stopped,
            hooks: [#(#hooks),*],
            clone_message: #clone_message,
        }
    };
    (actions, emitter.methods.into_tokens())
}

impl<'a> Emitter<'a> {
    fn expression(&mut self, row: &'a TriggerRow) -> TokenStream {
        let written = row.written;
        if let Some(future) = written.future() {
            let path = self.awaiter(row, future);
            return quote!(Await(#path));
        } else if let Some(outcome) = written.outcome() {
            let id = number(self.tables.graph.find(outcome).unwrap_or_default());
            return quote!(Outcome(__statechart::StateId(#id)));
        }
        let Some(code) = written.expression() else {
            return quote!(None);
        };
        let value = self.rewriter(row).rewrite(code);
        // What a type error says the value was "expected due to" is then the trigger's keyword.
        let keyword = hidden(written.keyword);
        let (variant, output) = match written.kind {
            TriggerKind::Condition => (quote!(Condition), boolean(keyword)),
            TriggerKind::Rate => (quote!(Rate), quote_spanned!(keyword=> ::core::primitive::f64)),
            TriggerKind::Signal => (quote!(Signal), quote_spanned!(keyword=> __statechart::Signal)),
            TriggerKind::Seize => (quote!(Claim), quote!(__statechart::Claim)),
            _ => (quote!(Delay), quote!(__statechart::Delay)),
        };
        let body = match written.kind {
            TriggerKind::Seize => claim(code, value, keyword),
            TriggerKind::Timeout | TriggerKind::Every => delay(code, value, keyword),
            _ => annotated(code, value, &output),
        };
        let path = self.methods.add_with_few_callers(Method {
            lints: self.lints(row),
            access: if written.kind.is_watched() {
                Access::Watch(code.into())
            } else {
                Access::Act(code.into())
            },
            bindings: self.bindings(row),
            parameters: Vec::new(),
            output,
            body,
        });
        quote!(#variant(#path))
    }

    fn reaction(&mut self, row: &'a TriggerRow) -> TokenStream {
        match (&row.written.reaction, row.written.filter()) {
            (Reaction::None, _) => quote!(None),
            _ if row.written.kind == TriggerKind::Await => quote!(None),
            (Reaction::Go(_), _) => quote!(Go),
            (Reaction::Block(code), Some(filter)) => {
                let path = self.handler(row, filter, code);
                quote!(Handler(#path))
            }
            // Without its pattern, which was refused, the block would miss its variables.
            (Reaction::Block(_), None) if row.written.kind.takes_messages() => quote!(None),
            (Reaction::Block(code), None) => {
                let method = Method {
                    lints: self.lints(row),
                    access: Access::Act(code.into()),
                    bindings: self.bindings(row),
                    parameters: Vec::new(),
                    output: unit(row.written.keyword),
                    body: self.rewriter(row).rewrite(code),
                };
                let path = match row.written.kind {
                    TriggerKind::Entry | TriggerKind::Exit => self.methods.add(method),
                    _ => self.methods.add_with_few_callers(method),
                };
                quote!(Block(#path))
            }
        }
    }

    fn hook(&mut self, hook: &Hook) -> TokenStream {
        let graph = self.tables.graph;
        let block = Rewriter { tables: self.tables, requests: &[] }.rewrite(&hook.block);
        let states = Ident::new("__states", Span::mixed_site());
        let (name, parameters) = (&graph.chart.name().ident, &hook.parameters);
        let mut lints = graph.chart.lints(ROOT);
        lints.extend(hook.lints.iter().cloned());
        self.methods.add(Method {
            lints,
            access: Access::Act((&hook.block).into()),
            bindings: TokenStream::new(),
            parameters: vec![(quote!(#states), quote!([__statechart::StateId; 2]))],
            output: unit(hook.keyword),
            body: quote!({
                match #states.map(__statechart::variant::<#name>) {
                    [#(#parameters,)* ..] => #block
                }
            }),
        })
    }
}
