//! Errors and warnings, collected so that one compile reports them all.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Display;

use proc_macro2::{Ident, LineColumn, Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

/// A run of the user's tokens. Stable Rust cannot join two spans, so both ends are kept.
#[derive(Clone, Copy)]
pub struct Place {
    pub first: Span,
    pub last: Span,
}

impl Place {
    /// The whole of `tokens`, or `fallback` if there are none.
    pub fn of(tokens: impl ToTokens, fallback: Span) -> Self {
        let mut spans = tokens.into_token_stream().into_iter().map(|it| it.span());
        let first = spans.next().unwrap_or(fallback);
        let last = spans.last().unwrap_or(first);
        Self { first, last }
    }
}

impl From<Span> for Place {
    fn from(span: Span) -> Self {
        Self { first: span, last: span }
    }
}

impl From<&Ident> for Place {
    fn from(ident: &Ident) -> Self {
        ident.span().into()
    }
}

/// One mistake: where it is, what is wrong, and how to mend it.
#[derive(Clone)]
pub struct Error {
    place: Place,
    text: String,
    related: Option<(Place, String)>,
}

impl Error {
    pub fn help(&mut self, advice: impl Display) -> &mut Self {
        self.text += &format!("\nhelp: {advice}");
        self
    }

    pub fn note(&mut self, reason: impl Display) -> &mut Self {
        self.text += &format!("\nnote: {reason}");
        self
    }

    /// A further line of the last `help` or `note`.
    pub fn continued(&mut self, rest: impl Display) -> &mut Self {
        self.text += &format!("\n      {rest}");
        self
    }

    /// Shows the other party to a conflict, right after the error.
    pub fn related(&mut self, place: impl Into<Place>, text: impl Display) -> &mut Self {
        self.related = Some((place.into(), format!("...{text}")));
        self
    }
}

/// Stands in for an expression or a type that has been reported. Nothing around it fails in turn.
pub fn refused() -> TokenStream {
    quote!(__mistakes::Refused)
}

fn compile_error(place: Place, text: &str) -> TokenStream {
    let mut tokens = quote_spanned!(place.first=> ::core::compile_error!);
    tokens.extend(quote_spanned!(place.last=> (#text)));
    tokens
}

struct Warning {
    span: Span,
    name: &'static str,
    text: String,
    lints: TokenStream,
}

impl ToTokens for Warning {
    /// Using a deprecated item is the only warning that a macro can raise on stable Rust.
    fn to_tokens(&self, tokens: &mut TokenStream) {
        let Self { text, lints, .. } = self;
        let declared = Ident::new(self.name, Span::call_site());
        let used = Ident::new(self.name, self.span);
        tokens.extend(quote! {
            #lints
            const _: () = {
                #[deprecated(note = #text)]
                macro_rules! #declared { () => {} }
                #used!();
            };
        });
    }
}

/// Everything that there is to say about one chart.
#[derive(Default)]
pub struct Diagnostics {
    errors: Vec<Error>,
    warnings: Vec<Warning>,
}

impl Diagnostics {
    pub fn error(&mut self, place: impl Into<Place>, text: impl Display) -> &mut Error {
        self.errors.push_mut(Error { place: place.into(), text: text.to_string(), related: None })
    }

    /// Reports what syn found.
    pub fn adopt(&mut self, errors: syn::Error) {
        for error in errors {
            self.error(error.span(), &error);
        }
    }

    /// `lints` are the user's lint attributes that are in force at `span`.
    pub fn warn(&mut self, span: Span, name: &'static str, text: String, lints: TokenStream) {
        self.warnings.push(Warning { span, name, text, lints });
    }

    pub fn has_errors(&self) -> bool {
        !self.errors.is_empty()
    }

    /// In the order of the source.
    pub fn errors(mut self) -> TokenStream {
        self.errors.sort_by_cached_key(|error| error.place.first.start());
        let parts = self.errors.into_iter();
        let parts = parts.flat_map(|error| [Some((error.place, error.text)), error.related]);
        let errors = parts.flatten().map(|(place, text)| compile_error(place, &text));
        quote!(#(#errors;)*)
    }

    pub fn warnings(&self) -> TokenStream {
        let warnings = &self.warnings;
        quote!(#(#warnings)*)
    }
}

/// Sees to it that a mistake in a part is reported once, however often the part is used.
pub struct Repeats {
    parts: Vec<Span>,
    errors: BTreeMap<LineColumn, Error>,
    warnings: BTreeSet<(LineColumn, &'static str)>,
}

impl Repeats {
    pub fn within(parts: Vec<Span>) -> Self {
        Self { parts, errors: BTreeMap::new(), warnings: BTreeSet::new() }
    }

    /// A later chart needs the error too, so it gets the very same one, which rustc shows once.
    pub fn merge(&mut self, diagnostics: &mut Diagnostics) {
        let in_part = |span: Span| {
            let at = span.start();
            self.parts.iter().any(|it| (it.start()..it.end()).contains(&at)).then_some(at)
        };
        let mut seen = BTreeSet::new();
        diagnostics.errors.retain_mut(|error| {
            let Some(at) = in_part(error.place.first) else { return true };
            *error = self.errors.entry(at).or_insert(error.clone()).clone();
            seen.insert(at)
        });
        let is_new =
            |it: &Warning| in_part(it.span).is_none_or(|at| self.warnings.insert((at, it.name)));
        diagnostics.warnings.retain(is_new);
    }
}
