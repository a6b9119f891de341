//! The settings in `#[agent(..)]` and `#[statechart(..)]`.

use darling::FromMeta;
use darling::ast::NestedMeta;
use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::parse::ParseStream;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Ident, Meta, MetaNameValue, Token, Type};

use crate::diagnostic::Diagnostics;

/// A type or path, exactly as the user wrote it.
pub struct Written(pub TokenStream);

impl FromMeta for Written {
    fn from_expr(expr: &Expr) -> darling::Result<Self> {
        Ok(Self(expr.to_token_stream()))
    }
}

/// The path of the hidden module that generated code goes through.
pub fn runtime_path(krate: Option<Written>) -> TokenStream {
    let krate = krate.map_or_else(|| quote!(::statechart), |written| written.0);
    quote!(#krate::__private)
}

/// Reads the settings of all `attributes`. After a mistake, those that are sound still count.
pub fn read<'a, T: FromMeta + Default>(
    attributes: impl IntoIterator<Item = &'a Attribute>,
    diagnostics: &mut Diagnostics,
) -> T {
    let mut settings = Vec::new();
    for attribute in attributes {
        let parser = |input: ParseStream| {
            Punctuated::<_, Token![,]>::parse_terminated_with(input, parse_setting)
        };
        match attribute.parse_args_with(parser) {
            Ok(parsed) => settings.extend(parsed),
            Err(error) => diagnostics.adopt(error),
        }
    }
    let mut sound = Vec::new();
    for setting in settings {
        sound.extend(setting.into_meta(diagnostics));
        if let Err(error) = T::from_list(&sound) {
            diagnostics.adopt(error);
            sound.pop();
        }
    }
    T::from_list(&sound).unwrap_or_default()
}

struct Setting {
    name: Ident,
    equals: Token![=],
    value: Value,
}

enum Value {
    Type(Box<Type>),
    Quoted(syn::LitStr),
}

/// darling reads a value as an expression, which `Vec<u8>` is not.
fn parse_setting(input: ParseStream) -> syn::Result<Setting> {
    let name = Ident::parse_any(input)?;
    let equals = input.parse().map_err(|_| {
        let text = format!("`{name}` needs a value\nhelp: write `{name} = ..`");
        syn::Error::new(name.span(), text)
    })?;
    let value = if input.peek(syn::LitStr) {
        Value::Quoted(input.parse()?)
    } else {
        Value::Type(input.parse()?)
    };
    Ok(Setting { name, equals, value })
}

impl Setting {
    fn into_meta(self, diagnostics: &mut Diagnostics) -> Option<NestedMeta> {
        let value =
            match self.value {
                Value::Type(written) => written.to_token_stream(),
                Value::Quoted(quoted) => {
                    diagnostics
                        .error(quoted.span(), "this is written without quotes")
                        .help(format!("write `{} = {}`", self.name, quoted.value()));
                    quoted.parse::<Type>().ok()?.into_token_stream()
                }
            };
        Some(NestedMeta::Meta(Meta::NameValue(MetaNameValue {
            path: self.name.into(),
            eq_token: self.equals,
            value: Expr::Verbatim(value),
        })))
    }
}
