//! The functions that hold the user's code.
//!
//! They belong to a private trait of the agent type, so that `self` and `Self` are the agent.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::agent;
use super::code::control;
use crate::syntax::{Chart, Names};

/// Up to this many states, the engine gains from inlining the user's code.
const INLINED_STATES: usize = 64;
/// Up to this many, it also gains from insisting on that where there are few callers.
const ALWAYS_INLINED_STATES: usize = 16;

/// A parameter's name in the implementation, and its type.
pub type Parameter = (TokenStream, TokenStream);

/// What a function takes before its own parameters.
pub enum Access {
    /// `&mut self`, the full context and the control.
    Act(Names),
    /// `&self`, the view and the control.
    Watch(Names),
    /// `&self` if the guard mentions it.
    Guard(Names),
    /// None of the user's code runs in it.
    Nothing,
}

pub struct Method {
    pub lints: TokenStream,
    pub access: Access,
    pub parameters: Vec<Parameter>,
    pub output: TokenStream,
    /// With its braces.
    pub body: TokenStream,
}

pub struct Methods<'a> {
    chart: &'a Chart,
    states: usize,
    declarations: Vec<TokenStream>,
    definitions: Vec<TokenStream>,
}

impl<'a> Methods<'a> {
    pub fn new(chart: &'a Chart) -> Self {
        Self {
            chart,
            states: chart.states.len() - 1,
            declarations: Vec::new(),
            definitions: Vec::new(),
        }
    }

    /// Returns the function's path.
    pub fn add(&mut self, method: Method) -> TokenStream {
        let inline = (self.states <= INLINED_STATES).then(|| quote!(#[inline]));
        self.define(method, inline)
    }

    /// [`add`](Self::add), for code that the engine calls from few places, or that is mostly short.
    pub fn add_with_few_callers(&mut self, method: Method) -> TokenStream {
        if self.states <= ALWAYS_INLINED_STATES {
            self.define(method, Some(quote!(#[inline(always)])))
        } else {
            self.add(method)
        }
    }

    fn define(&mut self, method: Method, inline: Option<TokenStream>) -> TokenStream {
        let Method { lints, access, parameters, output, body } = method;
        let name = format_ident!("__statechart_{}", self.definitions.len());
        let (receiver, leading) = access.parameters();
        let (names, types): (Vec<_>, Vec<_>) = leading.into_iter().chain(parameters).unzip();
        let body = match access {
            // Outside a closure, rustc would answer a write to `self` with an edit of the chart
            // that makes no sense.
            Access::Watch(_) | Access::Guard(_) => quote!({ (move || #body)() }),
            Access::Act(_) | Access::Nothing => body,
        };
        self.declarations.push(quote!(fn #name(#receiver #(_: #types),*) -> #output;));
        self.definitions
            .push(quote!(#inline #lints fn #name(#receiver #(#names: #types),*) -> #output #body));
        let agent = agent::name(self.chart);
        quote!(<#agent as __StatechartCode>::#name)
    }

    pub fn into_tokens(self) -> TokenStream {
        let Self { chart, declarations, definitions, .. } = self;
        let agent = agent::name(chart);
        let head = agent::implement(chart, quote!(__StatechartCode for #agent));
        quote! {
            #head { #(#definitions)* }
            // With one lifetime, a closure that outlives its block is one error.
            type __Control<'a> = &'a __statechart::Control<'a>;
            trait __StatechartCode: __statechart::MachineAgent { #(#declarations)* }
        }
    }
}

impl Access {
    /// `self` and `cx` take the spans of the user's own, which makes them visible to the code
    /// whichever macro it came through.
    fn parameters(&self) -> (TokenStream, Vec<Parameter>) {
        let with_context = |code: Names, of_type| {
            let cx = context(code);
            vec![
                (quote!(#[allow(unused_variables)] #cx), of_type),
                control_parameter(code.otherwise),
            ]
        };
        // Code that seems not to read its agent is not given it, so that it cannot do so unseen.
        let reader = |code: Names| match code.self_token {
            Some(span) => quote_spanned!(span=> &self,),
            None => quote!(_: &Self,),
        };
        match *self {
            Self::Act(code) => (
                quote_spanned!(code.self_token.unwrap_or(code.otherwise)=> &mut self,),
                with_context(code, quote!(&mut __statechart::Cx<'_, Self>)),
            ),
            Self::Watch(code) => {
                (reader(code), with_context(code, quote!(&__statechart::View<'_, Self>)))
            }
            Self::Guard(code) => (reader(code), Vec::new()),
            Self::Nothing => (TokenStream::new(), Vec::new()),
        }
    }
}

pub fn context(code: Names) -> Ident {
    Ident::new("cx", code.cx_token.unwrap_or(code.otherwise))
}

pub fn control_parameter(at: Span) -> Parameter {
    let name = control(at);
    (quote!(#name), quote_spanned!(name.span()=> __Control<'_>))
}
