//! `part Name(parameters) { .. }`. Its items are kept as tokens, and read anew for each use.

use std::collections::BTreeMap;

use proc_macro2::{Delimiter, Group, Ident, TokenStream, TokenTree};

use super::cursor::Cursor;
use super::{Parser, data};
use crate::diagnostic::Diagnostics;
use crate::limits::{LEVELS, ROWS, STATES};
use crate::spelling;
use crate::syntax::{Field, Keyword, Origin, StateId};
use crate::tokens::{is_group, is_punct, is_word};

/// The parts of one `statechart!`.
#[derive(Default)]
pub struct Parts {
    declared: Vec<Part>,
    sizes: BTreeMap<usize, Result<Size, Refusal>>,
}

struct Part {
    name: Ident,
    parameters: Option<Group>,
    body: Group,
    allows_dead_code: bool,
    is_used: bool,
}

/// What a part expands to, counted from its keywords.
#[derive(Clone, Copy, Default)]
struct Size {
    states: usize,
    others: usize,
}

#[derive(Clone)]
enum Refusal {
    /// The use that leads back to a part which is being expanded.
    Circle(Ident),
    TooLarge,
}

impl Parts {
    /// Takes the parts out of `input`, and gives the rest.
    pub fn extract(input: TokenStream, diagnostics: &mut Diagnostics) -> (Self, TokenStream) {
        let (mut parts, mut rest) = (Self::default(), Vec::new());
        let mut cursor = Cursor::new(input, proc_macro2::Span::call_site());
        while let Some(token) = cursor.next() {
            let is_next =
                |at, delimiter| cursor.peek_at(at).is_some_and(|it| is_group(it, delimiter));
            let body_at = 1 + usize::from(is_next(1, Delimiter::Parenthesis));
            if is_word(&token, "part")
                && is_next(body_at, Delimiter::Brace)
                && let Some(name) = cursor.ident()
                && let parameters = cursor.group(Delimiter::Parenthesis)
                && let Some(body) = cursor.group(Delimiter::Brace)
            {
                let allows_dead_code = take_attributes(&mut rest, diagnostics);
                parts.add(
                    Part { name, parameters, body, allows_dead_code, is_used: false },
                    diagnostics,
                );
            } else {
                rest.push(token);
            }
        }
        (parts, rest.into_iter().collect())
    }

    fn add(&mut self, part: Part, diagnostics: &mut Diagnostics) {
        match self.find(&part.name) {
            Some(first) => {
                diagnostics
                    .error(&part.name, format!("the part `{}` is declared twice", part.name))
                    .related(&self.declared[first].name, "it is first declared here");
            }
            None => self.declared.push(part),
        }
    }

    fn find(&self, name: &Ident) -> Option<usize> {
        self.declared.iter().position(|it| it.name == *name)
    }

    /// The braces and parentheses of each, in which a mistake is to be reported once.
    pub fn texts(&self) -> Vec<proc_macro2::Span> {
        let groups = self.declared.iter().flat_map(|it| it.parameters.iter().chain([&it.body]));
        groups.map(Group::span).collect()
    }

    pub fn warn_of_unused(&self, diagnostics: &mut Diagnostics) {
        for Part { name, .. } in
            self.declared.iter().filter(|it| !it.is_used && !it.allows_dead_code)
        {
            let text = format!(
                "no chart uses the part `{name}`, so it is not checked\n\
                 help: use it with `state .. = {name}`, or put `#[allow(dead_code)]` on it"
            );
            diagnostics.warn(name.span(), "unused_part", text, TokenStream::new());
        }
    }

    /// `open` are the parts that this one is being measured for.
    fn size(&mut self, part: usize, open: &mut Vec<usize>) -> Result<Size, Refusal> {
        if let Some(known) = self.sizes.get(&part) {
            return known.clone();
        } else if open.len() > LEVELS {
            return Err(Refusal::TooLarge);
        }
        open.push(part);
        let size = self.measure(self.declared[part].body.clone(), open);
        open.pop();
        self.sizes.insert(part, size.clone());
        size
    }

    fn measure(&mut self, body: Group, open: &mut Vec<usize>) -> Result<Size, Refusal> {
        let (mut size, mut bodies) = (Size::default(), vec![body]);
        while let Some(body) = bodies.pop() {
            let tokens: Vec<_> = Cursor::inside(&body).collect();
            // Whether the tokens are those between a state's keyword and its body.
            let mut in_head = false;
            for (at, token) in tokens.iter().enumerate() {
                match (token, Keyword::spelt(&word(token))) {
                    (_, Some(Keyword::State(_))) => {
                        (size.states, in_head) = (size.states + 1, true)
                    }
                    (_, Some(_)) => (size.others, in_head) = (size.others + 1, false),
                    (TokenTree::Group(inner), _)
                        if in_head && is_group(token, Delimiter::Brace) =>
                    {
                        bodies.push(inner.clone());
                    }
                    (TokenTree::Ident(name), _) if in_head && is_punct(&tokens[at - 1], '=') => {
                        let Some(used) = self.find(name) else { continue };
                        if open.contains(&used) {
                            return Err(Refusal::Circle(name.clone()));
                        }
                        let inner = self.size(used, open)?;
                        size.states += inner.states;
                        size.others += inner.others;
                    }
                    _ => {}
                }
            }
            if size.states > STATES || size.others > 2 * ROWS {
                return Err(Refusal::TooLarge);
            }
        }
        Ok(size)
    }
}

fn word(token: &TokenTree) -> String {
    if let TokenTree::Ident(word) = token { word.to_string() } else { String::new() }
}

/// Removes the attributes and any `pub` before a part, and says whether they allow `dead_code`.
fn take_attributes(before: &mut Vec<TokenTree>, diagnostics: &mut Diagnostics) -> bool {
    if let Some(word) = before.pop_if(|it| is_word(it, "pub")) {
        diagnostics
            .error(word.span(), "a part cannot be `pub`")
            .note("it serves the charts of its own `statechart!`");
    }
    let mut start = before.len();
    while let [.., hash, brackets] = &before[..start]
        && is_punct(hash, '#')
        && is_group(brackets, Delimiter::Bracket)
    {
        start -= 2;
    }
    let mut cursor = Cursor::new(before.drain(start..).collect(), proc_macro2::Span::call_site());
    let written = super::attributes::parse(&mut cursor, diagnostics);
    super::attributes::of_declaration(written, diagnostics).allows_dead_code
}

impl Parser<'_> {
    /// Reads the `Retry(5)` after the `=` of the state `user`, and gives the part's items.
    pub(super) fn use_part(&mut self, user: StateId) -> Option<Cursor> {
        let Some(name) = self.cursor.ident() else {
            self.diagnostics
                .error(self.cursor.previous(), "expected the name of a part after `=`")
                .help("write it as in `state Pay = Retry(5);`");
            return None;
        };
        let arguments = self.entry_arguments();
        self.chart.states[user].part = Some(name.clone());
        let part = self.expandable(&name)?;
        let Part { parameters, body, .. } = &self.parts.declared[part];
        let parameters = match parameters {
            Some(parentheses) => data::parameters(parentheses, self.diagnostics)?,
            None => Vec::new(),
        };
        if parameters.len() != arguments.len() {
            let wanted = spelling::counted(parameters.len(), "argument");
            let text =
                format!("the part `{name}` takes {wanted}, but is given {}", arguments.len());
            self.diagnostics.error(&name, text);
            return None;
        }
        for ((name, of_type), code) in parameters.into_iter().zip(arguments) {
            let origin = Origin::PartArgument(code, self.scope);
            self.chart.states[user].fields.push(Field { name, of_type, origin, scope: user });
        }
        Some(Cursor::inside(body))
    }

    fn expandable(&mut self, name: &Ident) -> Option<usize> {
        let Some(part) = self.parts.find(name) else {
            let names: Vec<_> = self.parts.declared.iter().map(|it| it.name.to_string()).collect();
            let advice = match spelling::nearest(&name.to_string(), names.iter().map(|it| &**it)) {
                Some(nearest) => format!("did you mean `{nearest}`?"),
                None => format!("declare it with `part {name} {{ .. }}`, beside the chart"),
            };
            let text = format!("there is no part `{name}` in this `statechart!`");
            self.diagnostics.error(name, text).help(advice);
            return None;
        };
        self.parts.declared[part].is_used = true;
        let size = self.parts.size(part, &mut Vec::new());
        // A part inside another has been counted with that.
        let (states, others) = if self.scope == crate::syntax::ROOT {
            self.expanded.0 += size.as_ref().map_or(0, |it| it.states);
            self.expanded.1 += size.as_ref().map_or(0, |it| it.others);
            *self.expanded
        } else {
            (0, 0)
        };
        match size {
            Ok(_) if states <= STATES && others <= 2 * ROWS => return Some(part),
            Err(Refusal::Circle(used)) => self
                .diagnostics
                .error(&used, format!("the part `{used}` contains itself"))
                .note("parts are expanded at compile time, so this would never end"),
            _ => self
                .diagnostics
                .error(name, format!("`{name}` would take the chart past its limits"))
                .note(format!("it can have {STATES} states, {LEVELS} levels and {ROWS} triggers")),
        };
        None
    }
}
