//! Wraps the user's expressions so that rustc's errors about them point at the user's tokens.

use proc_macro2::{Delimiter, Ident, Span, TokenStream};
use quote::{quote, quote_spanned};

use super::code::group;
use super::methods::context;
use super::{delays, hidden};
use crate::diagnostic::Place;
use crate::syntax::Code;

/// Written out so that a stray value at the end of a block is blamed on the keyword at `at`.
pub fn unit(at: Span) -> TokenStream {
    quote_spanned!(hidden(at)=> ())
}

pub fn boolean(at: Span) -> TokenStream {
    quote_spanned!(hidden(at)=> ::core::primitive::bool)
}

/// Where rustc points if `code` is unfinished.
fn semicolon(code: &Code) -> TokenStream {
    quote_spanned!(code.delimiters.close()=> ;)
}

/// A block that gives `value`. Parentheses would take the place of the user's span in errors.
pub fn annotated(code: &Code, value: TokenStream, of_type: &TokenStream) -> TokenStream {
    let end = semicolon(code);
    quote_spanned!(Span::mixed_site()=> { let __value: #of_type = #value #end __value })
}

pub fn delay(code: &Code, mut value: TokenStream, keyword: Span) -> TokenStream {
    // Nothing else would tell rustc what kind of delay a bare `None` is not.
    if value.to_string() == "None" {
        value.extend(quote!(::<::core::primitive::f64>));
    }
    let value = delays::in_delay(value.clone()).unwrap_or(value);
    let argument = group(Delimiter::Parenthesis, code.delimiters.close(), value);
    quote_spanned!(keyword=> { __statechart::IntoDelay::into_delay #argument })
}

/// The request is evaluated first, because it may need `cx` itself.
pub fn claim(code: &Code, value: TokenStream, keyword: Span) -> TokenStream {
    let request = Ident::new("__request", hidden(Place::of(&value, keyword).last));
    let (cx, end) = (context(code.into()), semicolon(code));
    quote_spanned!(keyword=> { let #request = #value #end __statechart::seize(#cx, #request) })
}
