//! The items of a state, other than its triggers.

use proc_macro2::{Delimiter, Span, TokenStream};
use syn::Attribute;

use super::code;
use super::cursor::Cursor;
use super::role::Role;
use super::{Items, Parser, attributes, data, name};
use crate::syntax::{
    Field, Hook, HookKind, Initial, Keyword, Name, Origin, ROOT, State, StateKeyword,
};

impl Parser<'_> {
    /// Reads one item. If it is a state, gives the items of that, in order.
    pub(super) fn item(&mut self) -> Option<Vec<Items>> {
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
            Keyword::Let => {
                attributes::of_item(written, Keyword::Let, self.diagnostics);
                self.field(span);
            }
            Keyword::Trigger(kind) => self.trigger(kind, span, written),
            Keyword::Hook(kind) => self.hook(kind, span, written),
        }
        None
    }

    fn substate(&mut self, keyword: StateKeyword, written: Vec<Attribute>) -> Option<Vec<Items>> {
        let attributes = attributes::of_declaration(written, self.diagnostics);
        let name = self.name_after(Keyword::State(keyword))?;
        if !name::is_declarable(&name, self.diagnostics) {
            self.chart.skipped_names.insert(name.text);
            self.skip_item();
            return None;
        }
        let (id, scope) = (self.chart.states.len(), self.scope);
        let name = if scope == ROOT { name } else { name.within(&self.chart.states[scope].name) };
        let mut state = State::new(attributes, keyword, name.clone());
        (state.parent, state.depth, state.scope) =
            (Some(self.state), self.state().depth + 1, scope);
        if let Some(parentheses) = self.cursor.group(Delimiter::Parenthesis) {
            let parameters = data::parameters(&parentheses, self.diagnostics);
            state.damaged = parameters.is_none();
            for (name, of_type) in parameters.into_iter().flatten() {
                state.fields.push(Field { name, of_type, origin: Origin::Parameter, scope });
            }
        }
        self.state().children.push(id);
        self.chart.states.push(state);

        let mut items = Vec::new();
        if keyword == StateKeyword::State && !self.cursor.at_symbol("=>") && self.cursor.symbol("=")
        {
            items.extend(self.use_part(id).map(|cursor| Items { state: id, scope: id, cursor }));
            self.chart.states[id].damaged |= items.is_empty();
        }
        if !self.at_body() && !self.at_item_end() {
            self.diagnostics
                .error(self.cursor.here(), format!("expected `{{` or `;` after `{name}`"))
                .help(format!(
                    "write `state {name}(name: Type)` for data, or `state {name} = Part`"
                ));
            while !self.at_body() && !self.at_item_end() {
                self.cursor.next();
            }
        } else if !self.at_body() {
            self.semicolon();
        }
        let body = self.cursor.group(Delimiter::Brace);
        let own = body.map_or_else(TokenStream::new, |body| body.stream());
        items.push(Items { state: id, scope, cursor: Cursor::new(own, self.cursor.previous()) });
        Some(items)
    }

    fn initial(&mut self, keyword: Span, written: Vec<Attribute>) {
        attributes::of_item(written, Keyword::Initial, self.diagnostics);
        if let Some(name) = self.name_after(Keyword::Initial) {
            let (arguments, scope) = (self.entry_arguments(), self.scope);
            self.state().initials.push(Initial { keyword, name, arguments, scope });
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

    fn hook(&mut self, kind: HookKind, keyword: Span, written: Vec<Attribute>) {
        let marks = attributes::of_item(written, Keyword::Hook(kind), self.diagnostics);
        let (count, names, when) = match kind {
            HookKind::Completion => (
                1,
                "one name for the final state",
                "when the whole chart has ended in a `final` state",
            ),
            _ => {
                (2, "two names, for the state that is left and the target", "for every transition")
            }
        };
        if self.state != ROOT {
            self.diagnostics
                .error(keyword, format!("`{kind}` belongs at the chart's own level"))
                .note(format!("it runs {when}"))
                .help("move it out of all states, or use `onExit` to act when this state is left");
        }
        let mut parameters = Vec::new();
        if let Some(parentheses) = self.cursor.group(Delimiter::Parenthesis) {
            let read = |inside: &mut Cursor| {
                (0..count)
                    .map(|at| (at == 0 || inside.symbol(",")).then(|| inside.ident())?)
                    .collect()
            };
            let Some(read) = name::whole(&parentheses, read) else {
                let example = Keyword::Hook(kind).example();
                self.diagnostics
                    .error(parentheses.span(), format!("expected {names}"))
                    .help(format!("write `{example}` or `{kind} {{ .. }}`"));
                return self.skip_item();
            };
            parameters = read;
        }
        let Some(braces) = self.cursor.group(Delimiter::Brace) else {
            return self.expected("a block", Keyword::Hook(kind));
        };
        let block = code::block(braces, Role::Hook(kind), self.source, self.diagnostics);
        if self.state == ROOT {
            self.chart.hooks.push(Hook { kind, keyword, lints: marks.lints, parameters, block });
        }
    }
}
