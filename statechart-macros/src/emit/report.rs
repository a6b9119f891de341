//! Errors and warnings, emitted so that they cause no others.
//!
//! rustc says nothing about a name that is missing from a module with a `compile_error!` in it.
//! So the errors go in the module `__mistakes`, and a name in it can stand in for refused code.

use std::collections::BTreeMap;

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;

use super::generated_at;
use crate::diagnostic::Diagnostics;
use crate::tokens::flatten;

/// rustc searches for suggestions for each name that it does not find, which takes time.
const MENTIONED_NAMES: usize = 200;

pub struct Report {
    /// For all the generated code. What an error left out of it must not make the rest look unused.
    pub lints: Option<TokenStream>,
    pub messages: TokenStream,
}

impl Report {
    pub fn new(input: TokenStream, diagnostics: Diagnostics) -> Self {
        let mut messages = diagnostics.warnings();
        let lints = diagnostics.has_errors().then(|| quote!(#[allow(unused)]));
        if diagnostics.has_errors() {
            let (errors, names) = (diagnostics.errors(), names_in(input));
            // Importing the chart's names again keeps those of skipped code from looking unused.
            messages.extend(quote! {
                #[allow(deprecated)]
                mod __mistakes {
                    #errors
                    use super::*;
                    use self::{#(#names as _),*};
                }
            });
        }
        Self { lints, messages }
    }
}

fn names_in(input: TokenStream) -> Vec<Ident> {
    let mut names = BTreeMap::new();
    for token in flatten(input) {
        if let TokenTree::Ident(ident) = token
            && names.len() < MENTIONED_NAMES
            && syn::parse2::<Ident>(quote!(#ident)).is_ok()
        {
            names.entry(ident.to_string()).or_insert(ident);
        }
    }
    names.values().map(generated_at).collect()
}
