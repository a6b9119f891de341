//! `#[derive(Agent)]`.

use darling::FromMeta;
use proc_macro2::TokenStream;
use quote::quote;
use syn::ext::IdentExt;
use syn::{DeriveInput, parse_quote};

use crate::diagnostic::Diagnostics;
use crate::options::{self, Written};

#[derive(Default, FromMeta)]
struct Settings {
    message: Option<Written>,
    world: Option<Written>,
    #[darling(rename = "crate")]
    krate: Option<Written>,
}

pub fn expand(input: TokenStream) -> TokenStream {
    let input: DeriveInput = match syn::parse2(input) {
        Ok(input) => input,
        Err(error) => return error.into_compile_error(),
    };
    let mut diagnostics = Diagnostics::default();
    let attributes = input.attrs.iter().filter(|it| it.path().is_ident("agent"));
    let settings = options::read(attributes, &mut diagnostics);
    if let Some(borrowed) = input.generics.lifetimes().next() {
        diagnostics
            .error(borrowed.lifetime.span(), "an agent cannot borrow")
            .note("a model owns its agents for as long as it runs")
            .help("let the agent own this data, or keep it in the world");
    }
    let mut output = diagnostics.errors();
    output.extend(implement(input, settings));
    output
}

fn implement(input: DeriveInput, settings: Settings) -> TokenStream {
    let DeriveInput { ident, mut generics, .. } = input;
    let runtime = options::runtime_path(settings.krate);
    let name = ident.unraw().to_string();
    let message = settings.message.map_or_else(|| quote!(#runtime::NoMessage), |written| written.0);

    if !generics.params.is_empty() {
        let bounds = &mut generics.make_where_clause().predicates;
        bounds.push(parse_quote!(Self: 'static));
    }
    let mut resident = generics.clone();
    let (world, home) = match settings.world {
        Some(Written(world)) => (world.clone(), world),
        None => {
            resident.params.push(parse_quote!(__World));
            (quote!(#runtime::NoWorld), quote!(__World))
        }
    };
    let (parameters, arguments, bounds) = generics.split_for_impl();
    let (resident_parameters, ..) = resident.split_for_impl();
    quote! {
        #[automatically_derived]
        impl #parameters #runtime::Agent for #ident #arguments #bounds {
            type Message = #message;
            type World = #world;
            const NAME: &'static ::core::primitive::str = #name;
        }

        #[automatically_derived]
        impl #resident_parameters #runtime::LivesIn<#home> for #ident #arguments #bounds {}
    }
}
