//! `#[inlined]`, with which the runtime marks the code that a chart's tables are folded into.

use proc_macro2::TokenStream;
use quote::ToTokens;
use syn::visit_mut::{self, VisitMut};
use syn::{Attribute, Expr, ImplItem, parse_quote};

pub fn expand(input: TokenStream) -> TokenStream {
    if let Ok(mut block) = syn::parse2::<syn::ItemImpl>(input.clone()) {
        for item in &mut block.items {
            if let ImplItem::Fn(function) = item {
                inline_with_closures(function);
            }
        }
        return block.into_token_stream();
    }
    match syn::parse2(input) {
        Ok(mut function) => {
            inline_with_closures(&mut function);
            function.into_token_stream()
        }
        Err(error) => error.into_compile_error(),
    }
}

fn inline_with_closures(function: &mut syn::ImplItemFn) {
    if inline(&mut function.attrs) {
        Closures.visit_block_mut(&mut function.block);
    }
}

/// Says whether it has added the attribute, which it does unless there is one about inlining.
fn inline(attributes: &mut Vec<Attribute>) -> bool {
    let is_decided =
        |it: &Attribute| ["inline", "cold", "cfg_attr"].iter().any(|name| it.path().is_ident(name));
    let is_open = !attributes.iter().any(is_decided);
    if is_open {
        // A debug build would only get slower to compile, and use more stack.
        attributes.push(parse_quote!(#[cfg_attr(not(debug_assertions), inline(always))]));
    }
    is_open
}

/// Stable Rust allows an attribute on a closure only where that is an argument.
struct Closures;

fn inline_arguments<'a>(arguments: impl Iterator<Item = &'a mut Expr>) {
    for argument in arguments {
        if let Expr::Closure(closure) = argument {
            inline(&mut closure.attrs);
        }
    }
}

impl VisitMut for Closures {
    fn visit_local_init_mut(&mut self, init: &mut syn::LocalInit) {
        if let Expr::Closure(closure) = &*init.expr {
            *init.expr = parse_quote!(::core::convert::identity(#closure));
        }
        visit_mut::visit_local_init_mut(self, init);
    }

    fn visit_expr_call_mut(&mut self, call: &mut syn::ExprCall) {
        inline_arguments(call.args.iter_mut());
        visit_mut::visit_expr_call_mut(self, call);
    }

    fn visit_expr_method_call_mut(&mut self, call: &mut syn::ExprMethodCall) {
        inline_arguments(call.args.iter_mut());
        visit_mut::visit_expr_method_call_mut(self, call);
    }
}
