//! The items of a state, other than its triggers.

use proc_macro2::{Delimiter, Span, TokenStream};
use syn::Attribute;

use super::code;
use super::cursor::Cursor;
use super::role::Role;
use super::{Parser, attributes, name};
use crate::syntax::{Completion, Initial, Keyword, Name, ROOT, State, StateId, StateKeyword};

impl Parser<'_> {
    /// Reads one item. If it is a state, returns that with a cursor on its own items.
    pub(super) fn item(&mut self) -> Option<(StateId, Cursor)> {
        if self.cursor.symbol(";") || self.cursor.symbol(",") {
            return None;
        }
        let written = attributes::parse(self.cursor, self.diagnostics);
        if self.cursor.is_empty() {
            self.diagnostics
                .error(
                    attributes::place(written.last()?),
                    "nothing follows this attribute or doc comment",
                )
                .help("put it before the item that it describes");
            return None;
        }
        let span = self.cursor.here();
        match self.keyword()? {
            Keyword::State(keyword) => return self.substate(keyword, written),
            Keyword::Initial => self.initial(span, written),
            Keyword::Trigger(kind) => self.trigger(kind, span, written),
            Keyword::Completion => self.completion(span, written),
        }
        None
    }

    fn substate(
        &mut self,
        keyword: StateKeyword,
        written: Vec<Attribute>,
    ) -> Option<(StateId, Cursor)> {
        let attributes = attributes::of_declaration(written, self.diagnostics);
        let name = self.name_after(Keyword::State(keyword))?;
        if !name::is_declarable(&name, self.diagnostics) {
            self.chart.skipped_names.insert(name.text);
            self.skip_item();
            return None;
        }
        let mut state = State::new(attributes, keyword, name);
        if !self.at_body() && !self.at_item_end() {
            self.diagnostics
                .error(self.cursor.here(), format!("expected `{{` or `;` after `{}`", state.name))
                .note("a state is only a name; its data belongs in the agent");
            while !self.at_body() && !self.at_item_end() {
                self.cursor.next();
            }
        } else if !self.at_body() {
            self.semicolon();
        }
        let body = self.cursor.group(Delimiter::Brace);
        let items = body.map_or_else(TokenStream::new, |body| body.stream());

        let id = self.chart.states.len();
        state.parent = Some(self.state);
        state.depth = self.state().depth + 1;
        self.state().children.push(id);
        self.chart.states.push(state);
        Some((id, Cursor::new(items, self.cursor.previous())))
    }

    fn initial(&mut self, keyword: Span, written: Vec<Attribute>) {
        attributes::of_item(written, Keyword::Initial, self.diagnostics);
        if let Some(name) = self.name_after(Keyword::Initial) {
            self.state().initials.push(Initial { keyword, name });
            self.semicolon();
        }
    }

    fn name_after(&mut self, keyword: Keyword) -> Option<Name> {
        let form = |name: &Name| format!("{keyword} {name}");
        let first = self.cursor.here();
        if ["=>", "->", "=", ":"].iter().any(|it| self.cursor.symbol(it)) {
            self.diagnostics
                .error(first, format!("the name comes directly after `{keyword}`"))
                .help(format!("write it as in `{}`", keyword.example()));
        }
        let name = name::parse(self.cursor, self.diagnostics, &form);
        if name.is_none() {
            self.expected("a state's name", keyword);
        }
        name
    }

    fn completion(&mut self, keyword: Span, written: Vec<Attribute>) {
        let marks = attributes::of_item(written, Keyword::Completion, self.diagnostics);
        if self.state != ROOT {
            self.diagnostics
                .error(keyword, "`onCompletion` belongs at the chart's own level")
                .note("it runs when the whole chart has ended in a `final` state")
                .help("move it out of all states, or use `onExit` to act when this state is left");
        }
        let mut parameter = None;
        if let Some(parentheses) = self.cursor.group(Delimiter::Parenthesis) {
            parameter = name::whole(&parentheses, Cursor::ident);
            if parameter.is_none() {
                self.diagnostics
                    .error(parentheses.span(), "expected one name for the final state")
                    .help("write `onCompletion(state) { .. }` or `onCompletion { .. }`");
                return self.skip_item();
            }
        }
        let Some(braces) = self.cursor.group(Delimiter::Brace) else {
            return self.expected("a block", Keyword::Completion);
        };
        let block = code::block(braces, Role::Completion, self.source, self.diagnostics);
        if self.state == ROOT {
            self.chart.completions.push(Completion {
                keyword,
                lints: marks.lints,
                parameter,
                block,
            });
        }
    }
}
