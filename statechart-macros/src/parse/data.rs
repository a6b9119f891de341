//! A state's parameters and `let`s, and the arguments that are evaluated as it is entered.

use proc_macro2::{Delimiter, Group, Ident, Span, TokenStream};
use quote::ToTokens;
use syn::parse::{ParseStream, Parser as _};
use syn::{Token, Type};

use super::role::Role;
use super::{Parser, arguments, code};
use crate::diagnostic::{Diagnostics, Place, refused};
use crate::syntax::{Code, Field, Keyword, Origin, ROOT, Value};
use crate::tokens::{is_punct, joined};

/// The names and types in `(ticket: Ticket, attempt: u32)`. `None` after a mistake.
pub fn parameters(
    parentheses: &Group,
    diagnostics: &mut Diagnostics,
) -> Option<Vec<(Ident, TokenStream)>> {
    let one = |input: ParseStream| {
        let (name, _, of_type): (Ident, Token![:], Type) =
            (input.parse()?, input.parse()?, input.parse()?);
        Ok((name, of_type.into_token_stream()))
    };
    let all = |input: ParseStream| input.parse_terminated(one, Token![,]);
    let parsed = all.parse2(parentheses.stream()).ok();
    if parsed.is_none() {
        diagnostics
            .error(parentheses.span(), "expected parameters, each with its type")
            .help("write them as in `state Trying(attempt: u32)`");
    }
    Some(parsed?.into_iter().collect())
}

impl Parser<'_> {
    /// What follows `let`.
    pub(super) fn field(&mut self, keyword: Span) {
        self.cursor.word("mut");
        let Some(name) = self.cursor.ident() else { return self.expected("a name", Keyword::Let) };
        let has_colon = self.cursor.symbol(":");
        let tokens: Vec<_> =
            std::iter::from_fn(|| self.cursor.take_if(|it| !is_punct(it, ';'))).collect();
        self.semicolon();
        let ends_type = |&at: &usize| {
            is_punct(&tokens[at], '=') && syn::parse2::<Type>(joined(&tokens[..at])).is_ok()
        };
        let (of_type, value) = match (0..tokens.len()).find(ends_type) {
            _ if self.state == ROOT => {
                self.diagnostics
                    .error(keyword, "`let` cannot be used at the chart's own level")
                    .help("move it into a state, or keep the value in a field of the agent");
                return;
            }
            Some(at) if has_colon && at + 1 < tokens.len() => {
                (joined(&tokens[..at]), joined(&tokens[at + 1..]))
            }
            _ => {
                self.diagnostics
                    .error(&name, "the `let` of a state needs a type and a value")
                    .help(format!("write it as in `{}`", Keyword::Let.example()))
                    .help("a statement goes in a block such as `onEntry { .. }`");
                (refused(), refused())
            }
        };
        let mut around = Group::new(Delimiter::Parenthesis, TokenStream::new());
        around.set_span(self.cursor.previous());
        let origin = Origin::Let(self.value(value, &around));
        let scope = self.scope;
        self.state().fields.push(Field { name, of_type, origin, scope });
    }

    /// Those of an `initial` or of a part, if there are parentheses.
    pub(super) fn entry_arguments(&mut self) -> Vec<Code> {
        let Some(parentheses) = self.cursor.group(Delimiter::Parenthesis) else {
            return Vec::new();
        };
        let argument = |mut tokens: TokenStream| {
            if let Value::Move(name) = arguments::value(tokens.clone()) {
                self.diagnostics
                    .error(Place::of(&tokens, name.span()), "only a transition can `move` data")
                    .note("this is evaluated on entry, when the states around it stay active");
                tokens = refused();
            }
            self.value(tokens, &parentheses)
        };
        arguments::split(&parentheses).into_iter().map(argument).collect()
    }

    fn value(&mut self, tokens: TokenStream, around: &Group) -> Code {
        code::parse(tokens, around.delim_span(), Role::Value, self.source, self.diagnostics)
    }
}
