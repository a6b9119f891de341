//! The functions that hold the user's code.
//!
//! They belong to a private trait of the agent type, so that `self` and `Self` are the agent.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};

use super::code::control;
use super::{agent, data, fields};
use crate::lower::Tables;
use crate::syntax::{Chart, Names};

/// Up to this many states, the engine gains from inlining the user's code.
const INLINED_STATES: usize = 64;
/// Up to this many, it also gains from insisting on that where there are few callers.
const ALWAYS_INLINED_STATES: usize = 16;

/// A parameter's name in the implementation, and its type.
pub type Parameter = (TokenStream, TokenStream);

/// What a function takes before its own parameters.
pub enum Access {
    /// `&mut self`, the full context, the control and the data.
    Act(Names),
    /// `&self`, the view, the control and the data.
    Watch(Names),
    /// `&self` if the guard mentions it.
    Guard(Names),
    /// None of the user's code runs in it.
    Nothing,
}

pub struct Method {
    pub lints: TokenStream,
    pub access: Access,
    /// Statements that name the data which the code sees.
    pub bindings: TokenStream,
    pub parameters: Vec<Parameter>,
    pub output: TokenStream,
    /// With its braces.
    pub body: TokenStream,
}

pub struct Methods<'a> {
    chart: &'a Chart,
    /// The chart's `StateData` and `Arguments`, if it has data.
    data_types: Option<(TokenStream, TokenStream)>,
    states: usize,
    declarations: Vec<TokenStream>,
    definitions: Vec<TokenStream>,
}

impl<'a> Methods<'a> {
    pub fn new(tables: &Tables<'a>) -> Self {
        let chart = tables.graph.chart;
        Self {
            chart,
            data_types: chart.has_data().then(|| data::types(Some(tables))),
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

    pub fn control_parameter(&self, at: Span) -> Parameter {
        let name = control(at);
        let arguments = self.data_types.as_ref().map(|_| quote!(, Self::__Arguments));
        (quote!(#name), quote_spanned!(name.span()=> __Control<'_ #arguments>))
    }

    /// `reference` is `&` or `&mut`.
    pub fn data_parameter(&self, reference: TokenStream) -> Parameter {
        let name = fields::data();
        let of_type = if self.data_types.is_some() { quote!(Self::__Data) } else { quote!(()) };
        (quote!(#name), quote!(#reference #of_type))
    }

    fn define(&mut self, method: Method, inline: Option<TokenStream>) -> TokenStream {
        let Method { lints, access, bindings, parameters, output, body } = method;
        let name = format_ident!("__statechart_{}", self.definitions.len());
        let (receiver, leading) = access.parameters(self);
        let (names, types): (Vec<_>, Vec<_>) = leading.into_iter().chain(parameters).unzip();
        // As the last thing in another block, the user's would be said to have needless braces.
        let body =
            if bindings.is_empty() { body } else { quote!({ #bindings match () { () => #body } }) };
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
        let Self { chart, data_types, declarations, definitions, .. } = self;
        let agent = agent::name(chart);
        let head = agent::implement(chart, quote!(__StatechartCode for #agent));
        let declared = data_types.as_ref().map(|_| {
            quote!(
                type __Data;
                type __Arguments;
            )
        });
        let defined =
            data_types.map(|(data, given)| quote!(type __Data = #data; type __Arguments = #given;));
        quote! {
            #head { #(#definitions)* #defined }
            // With one lifetime, a closure that outlives its block is one error.
            type __Control<'a, G = ::core::convert::Infallible> = &'a __statechart::Control<'a, G>;
            trait __StatechartCode: __statechart::MachineAgent { #declared #(#declarations)* }
        }
    }
}

impl Access {
    /// `self` and `cx` take the spans of the user's own, which makes them visible to the code
    /// whichever macro it came through.
    fn parameters(&self, methods: &Methods) -> (TokenStream, Vec<Parameter>) {
        let with_context = |code: Names, of_type, reference| {
            let cx = context(code);
            vec![
                (quote!(#[allow(unused_variables)] #cx), of_type),
                methods.control_parameter(code.otherwise),
                methods.data_parameter(reference),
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
                with_context(code, quote!(&mut __statechart::Cx<'_, Self>), quote!(&mut)),
            ),
            Self::Watch(code) => {
                (reader(code), with_context(code, quote!(&__statechart::View<'_, Self>), quote!(&)))
            }
            Self::Guard(code) => (reader(code), Vec::new()),
            Self::Nothing => (TokenStream::new(), Vec::new()),
        }
    }
}

pub fn context(code: Names) -> Ident {
    Ident::new("cx", code.cx_token.unwrap_or(code.otherwise))
}
