//! The function of an `onAwait`, which holds both its expression and its block.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::code::{group, request};
use super::emitter::Emitter;
use super::expressions::unit;
use super::hidden;
use super::methods::{Access, Method, context};
use crate::lower::TriggerRow;
use crate::syntax::{Future, FutureKind, Names, Reaction};

impl<'a> Emitter<'a> {
    pub fn awaiter(&mut self, row: &'a TriggerRow, future: &Future) -> TokenStream {
        let (keyword, pattern) = (row.written.keyword, &future.pattern);
        let [phase, of_type] = ["__phase", "__type"].map(|it| Ident::new(it, Span::mixed_site()));
        let names = Names::of(row.written.code());
        let (value, cx) = (self.rewriter(row).rewrite(&future.code), context(names));
        let (function, rest) = match future.kind {
            FutureKind::Send => (quote_spanned!(hidden(keyword)=> Phase::await_send), None),
            FutureKind::Local => (quote_spanned!(hidden(keyword)=> Phase::await_local), None),
            FutureKind::Process => {
                (quote_spanned!(keyword=> await_process::<Self, _>), Some(quote!(, #cx)))
            }
        };
        let arguments = quote!(#phase, #of_type, #value #rest);
        let arguments = group(Delimiter::Parenthesis, future.code.delimiters.close(), arguments);
        let arm = quote_spanned!(keyword=> __statechart::#function #arguments);
        let end = quote_spanned!(future.code.delimiters.close()=> ;);
        let block = match &row.written.reaction {
            Reaction::Block(code) => self.rewriter(row).rewrite(code),
            Reaction::Go(target) => request(target.place, row.requests[0]),
            Reaction::None => quote!(()),
        };
        self.methods.add(Method {
            lints: self.lints(row),
            access: Access::Act(names),
            bindings: self.bindings(row),
            parameters: vec![(quote!(#phase), quote!(&mut __statechart::Phase))],
            output: unit(keyword),
            body: quote!({
                let #of_type = ::core::marker::PhantomData;
                if #phase.is_arming() {
                    return #arm;
                }
                #[allow(clippy::let_unit_value)]
                let #pattern = #phase.result(#of_type) #end
                match () { () => #block }
            }),
        })
    }
}
