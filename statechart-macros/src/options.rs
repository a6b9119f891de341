//! The settings in `#[agent(..)]` and `#[statechart(..)]`.

use std::collections::BTreeMap;

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Ident, LitStr, Token, Type};

use crate::diagnostic::Diagnostics;
use crate::spelling;

/// The settings whose values are numbers. All others are types or paths.
const CAPACITIES: [&str; 2] = ["mailbox", "outputs"];

/// Each setting's value, exactly as the user wrote it.
#[derive(Default)]
pub struct Settings(BTreeMap<String, TokenStream>);

impl Settings {
    /// Reads the `known` settings of all `attributes`. After a mistake, the sound ones still count.
    pub fn read<'a>(
        attributes: impl IntoIterator<Item = &'a Attribute>,
        known: &[&str],
        diagnostics: &mut Diagnostics,
    ) -> Self {
        let mut settings = Self::default();
        for attribute in attributes {
            let parser = |input: ParseStream| {
                Punctuated::<_, Token![,]>::parse_terminated_with(input, parse_setting)
            };
            match attribute.parse_args_with(parser) {
                Ok(parsed) => {
                    parsed.into_iter().for_each(|it| settings.add(it, known, diagnostics))
                }
                Err(error) => diagnostics.adopt(error),
            }
        }
        settings
    }

    fn add(
        &mut self,
        (name, value): (Ident, Value),
        known: &[&str],
        diagnostics: &mut Diagnostics,
    ) {
        let text = name.to_string();
        if !known.contains(&text.as_str()) {
            let advice = match spelling::nearest(&text, known.iter().copied()) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => format!("write {}", spelling::one_of(known)),
            };
            diagnostics.error(&name, format!("there is no setting `{name}`")).help(advice);
            return;
        }
        let value = match value {
            Value::Plain(tokens) => tokens,
            Value::Quoted(quoted) => {
                diagnostics
                    .error(quoted.span(), "this is written without quotes")
                    .help(format!("write `{name} = {}`", quoted.value()));
                let Ok(meant) = quoted.parse::<Type>() else { return };
                meant.into_token_stream()
            }
        };
        if self.0.contains_key(&text) {
            diagnostics.error(&name, format!("`{name}` is set twice")).help("keep one of them");
        }
        self.0.entry(text).or_insert(value);
    }

    pub fn get(&self, name: &str) -> Option<TokenStream> {
        self.0.get(name).cloned()
    }

    /// The path of the hidden module that generated code goes through.
    pub fn runtime_path(&self) -> TokenStream {
        let krate = self.get("crate").unwrap_or_else(|| quote!(::statechart));
        quote!(#krate::__private)
    }
}

enum Value {
    Plain(TokenStream),
    Quoted(LitStr),
}

fn parse_setting(input: ParseStream) -> syn::Result<(Ident, Value)> {
    let name = Ident::parse_any(input)?;
    input.parse::<Token![=]>().map_err(|_| {
        let text = format!("`{name}` needs a value\nhelp: write `{name} = ..`");
        syn::Error::new(name.span(), text)
    })?;
    let value = if input.peek(LitStr) {
        Value::Quoted(input.parse()?)
    } else if CAPACITIES.iter().any(|it| name == it) || input.peek(syn::LitInt) {
        Value::Plain(input.parse::<Expr>()?.into_token_stream())
    } else {
        Value::Plain(input.parse::<Type>()?.into_token_stream())
    };
    Ok((name, value))
}
