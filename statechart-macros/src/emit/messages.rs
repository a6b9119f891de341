//! Matching messages: the selector of a state, its guards and its handlers.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{quote, quote_spanned};

use super::code::{control, group};
use super::emitter::Emitter;
use super::expressions::{annotated, boolean, unit};
use super::methods::{Access, Method, Parameter};
use super::{agent, fields, hidden, number, provided};
use crate::lower::TriggerRow;
use crate::syntax::{Chart, Code, Filter, Name, ROOT, Reaction, StateId, Trigger, TriggerKind};

const MOST_IN_TURN: usize = 6;

pub fn message(at: Span) -> Ident {
    Ident::new("__message", hidden(at))
}

fn message_type() -> TokenStream {
    quote!(__statechart::Input<'_, Self>)
}

/// For the checks of patterns, which never run.
pub fn checked_message_type() -> TokenStream {
    quote!(__statechart::Input<'static, Self>)
}

fn borrowed_message() -> Parameter {
    let (name, of_type) = (message(Span::call_site()), message_type());
    (quote!(#name), quote!(&#of_type))
}

impl<'a> Emitter<'a> {
    fn filters(
        &self,
        state: StateId,
    ) -> impl Iterator<Item = (usize, &'a TriggerRow<'a>, &'a Filter)> + use<'a> {
        let tables = self.tables;
        tables.states[state].messages.clone().filter_map(|id| {
            let row = &tables.triggers[id];
            Some((id, row, row.written.filter()?))
        })
    }

    /// Whether a state's patterns are faster one after another than as a table of jumps: they are
    /// few, and no state around or inside it adds handlers of its own.
    fn tests_in_turn(&self, state: StateId) -> bool {
        let chart = self.tables.graph.chart;
        let mut around = chart.outwards(state).skip(1).flat_map(|it| &chart.states[it].triggers);
        self.tables.states[state].messages.len() <= MOST_IN_TURN
            && chart.states[state].is_leaf()
            && around.all(|it| it.kind != TriggerKind::Message)
    }

    pub fn selector(&mut self, state: StateId) -> Option<TokenStream> {
        let agent = Ident::new("__agent", Span::mixed_site());
        let (message, control) = (message(Span::call_site()), control(Span::call_site()));
        let (data, mut tests) = (fields::data(), Vec::new());
        let (is_in_turn, last) =
            (self.tests_in_turn(state), self.tables.states[state].messages.end);
        for (id, row, filter) in self.filters(state) {
            let (stands_apart, id) = (is_in_turn && id + 1 < last, number(id));
            let found = match row.written.kind {
                TriggerKind::Message if !stands_apart => quote!(return __statechart::handler(#id)),
                _ => quote!(return ::core::option::Option::Some(__statechart::TriggerId(#id))),
            };
            if row.written.kind == TriggerKind::Defer {
                tests.push(quote_spanned!(hidden(row.written.keyword)=> __statechart::keeps_mail::<Self>();));
            }
            tests.push(match &filter.guard {
                None => self.test(row, filter, quote!(true && #found)),
                Some(guard) => {
                    let path = self.guard(row, filter, guard);
                    quote!(if #path(#agent, #message, #control, #data) { #found; })
                }
            });
            tests.extend(stands_apart.then(|| quote!(__statechart::keep_apart();)));
        }
        (!tests.is_empty()).then(|| {
            self.methods.add(Method {
                lints: TokenStream::new(),
                access: Access::Nothing,
                bindings: TokenStream::new(),
                parameters: vec![
                    (quote!(#agent), quote!(&Self)),
                    borrowed_message(),
                    self.methods.control_parameter(Span::call_site()),
                    self.methods.data_parameter(quote!(&)),
                ],
                output: quote!(::core::option::Option<__statechart::TriggerId>),
                body: quote!({ #(#tests)* ::core::option::Option::None }),
            })
        })
    }

    /// Each guard has a function of its own, because each may mean another `self` by hygiene.
    fn guard(&mut self, row: &'a TriggerRow, filter: &Filter, guard: &Code) -> TokenStream {
        let control = control(guard.delimiters.open());
        let reads_data = self.tables.graph.chart.reads_data(row.state, row.written.scope, guard);
        let reads_self =
            (guard.self_token.is_some() || reads_data).then(|| quote!(#control.reads_self() &&));
        let holds = self.guard_expression(row, filter, guard);
        let test = self.test(row, filter, quote!(#reads_self #holds && return true));
        self.methods.add(Method {
            lints: TokenStream::new(),
            access: Access::Guard(guard.into()),
            bindings: self.bindings(row),
            parameters: vec![
                borrowed_message(),
                self.methods.control_parameter(guard.delimiters.open()),
                self.methods.data_parameter(quote!(&)),
            ],
            output: boolean(Span::call_site()),
            body: quote!({ #test false }),
        })
    }

    fn guard_expression(&self, row: &'a TriggerRow, filter: &Filter, guard: &Code) -> TokenStream {
        let holds = self.rewriter(row).rewrite(guard);
        if filter.guard_binds {
            holds
        } else {
            annotated(guard, holds, &boolean(row.written.keyword))
        }
    }

    fn test(&self, row: &TriggerRow, filter: &Filter, leave: TokenStream) -> TokenStream {
        let mut lints = self.lints(row);
        // A variable is unused only if the handler, where there is one, says so.
        if matches!(row.written.reaction, Reaction::Block(_)) {
            lints.extend(quote!(#[allow(unused_variables)]));
        }
        if_matches(row.written, filter, lints, leave)
    }

    pub fn handler(&mut self, row: &'a TriggerRow, filter: &Filter, block: &Code) -> TokenStream {
        let message = message(row.written.keyword);
        let pattern = &filter.pattern;
        let repeated = filter.guard.as_ref().filter(|_| filter.guard_binds || filter.guard_chooses);
        let guard = repeated.map(|guard| self.guard_expression(row, filter, guard));
        let guard = guard.iter();
        let guard_reads = filter.guard_reads.iter();
        let (body, of_type) = (self.rewriter(row).rewrite(block), message_type());
        self.methods.add_with_few_callers(Method {
            lints: self.lints(row),
            access: Access::Act(block.into()),
            bindings: self.bindings(row),
            parameters: vec![(quote!(mut #message), of_type)],
            output: unit(row.written.keyword),
            body: quote!({
                match #message {
                    #pattern #(if #guard)* => match (#(&#guard_reads,)*) { _ => #body },
                    _ => __statechart::verdict_changed(),
                }
            }),
        })
    }

    pub fn ignored_when_stopped(&mut self) -> Option<TokenStream> {
        let tests: Vec<_> = (self.filters(ROOT))
            .filter(|(_, row, filter)| {
                row.written.kind == TriggerKind::Ignore && filter.guard.is_none()
            })
            .map(|(_, row, filter)| self.test(row, filter, quote!(true && return true)))
            .collect();
        (!tests.is_empty()).then(|| {
            self.methods.add(Method {
                lints: TokenStream::new(),
                access: Access::Nothing,
                bindings: TokenStream::new(),
                parameters: vec![borrowed_message()],
                output: boolean(Span::call_site()),
                body: quote!({ #(#tests)* false }),
            })
        })
    }
}

/// A statement that evaluates the condition `leave` if the borrowed message matches. That must
/// end in `&& return`: leaving from the guard gives the variables their by-value types, yet
/// moves nothing.
pub fn if_matches(
    trigger: &Trigger,
    filter: &Filter,
    lints: TokenStream,
    leave: TokenStream,
) -> TokenStream {
    let message = message(trigger.keyword);
    let scrutinee = quote_spanned!(message.span()=> *#message);
    let pattern = immutable(filter.pattern.clone());
    quote! {
        #[allow(clippy::diverging_sub_expression)]
        match #scrutinee {
            #lints #pattern if #leave => {}
            _ => {}
        };
    }
}

/// A statement that has rustc check `arms` against `of_type`, unless some pattern has a type error.
pub fn check_arms(
    chart: &Chart,
    of_type: &TokenStream,
    at: Span,
    arms: TokenStream,
) -> TokenStream {
    let well_typed = quote!(<__Agent as __StatechartPatterns>::__WELL_TYPED);
    // The length of an array cannot depend on a parameter.
    let of_type = if agent::is_generic(chart) {
        of_type.clone()
    } else {
        provided(well_typed, of_type, Span::call_site())
    };
    let scrutinee = quote_spanned!(at=> __scrutinee);
    quote!(let _ = |mut #scrutinee: #of_type| match #scrutinee { #arms };)
}

/// `Clone::clone`, with an error that says why the state `parallel` needs it.
pub fn cloner(chart: &Chart, parallel: &Name) -> TokenStream {
    let label = format!(
        "two regions of `{}` have an `onMessage`, and each needs its own copy",
        parallel.text
    );
    let agent = agent::name(chart);
    let message = quote_spanned!(hidden(parallel.ident.span())=> <#agent as __statechart::MachineAgent>::Input<'_>);
    quote!({
        #[diagnostic::on_unimplemented(
            message = "the message type `{Self}` must be `Clone`",
            label = #label,
            note = "put `#[derive(Clone)]` on `{Self}`, or handle messages in one region only"
        )]
        trait __SharedByRegions { fn copy(&self) -> Self; }
        #[diagnostic::do_not_recommend]
        impl<M: ::core::clone::Clone> __SharedByRegions for M {
            #[inline]
            fn copy(&self) -> Self { ::core::clone::Clone::clone(self) }
        }
        |message, _| <#message as __SharedByRegions>::copy(message)
    })
}

/// The pattern without `mut` on its variables, as a borrowed message needs it.
fn immutable(pattern: TokenStream) -> TokenStream {
    let mut after_ampersand = false;
    let convert = |token: TokenTree| {
        let is_ampersand = matches!(&token, TokenTree::Punct(it) if it.as_char() == '&');
        let keep = std::mem::replace(&mut after_ampersand, is_ampersand);
        match token {
            TokenTree::Ident(word) if word == "mut" && !keep => TokenStream::new(),
            TokenTree::Group(it) => group(it.delimiter(), it.span(), immutable(it.stream())),
            other => other.into(),
        }
    };
    pattern.into_iter().map(convert).collect()
}
