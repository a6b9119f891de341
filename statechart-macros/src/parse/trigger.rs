//! `keyword(argument) reaction`

use proc_macro2::{Delimiter, Group, Span, TokenStream, TokenTree};
use syn::parse::Parser as _;
use syn::punctuated::Punctuated;
use syn::{Attribute, Expr, Token};

use super::code;
use super::role::Role;
use super::{Parser, attributes, filter, name};
use crate::diagnostic::Place;
use crate::syntax::{Argument, Keyword, Name, Reaction, Trigger, TriggerKind};
use crate::tokens::{is_punct, is_word};

impl Parser<'_> {
    pub(super) fn trigger(&mut self, kind: TriggerKind, keyword: Span, written: Vec<Attribute>) {
        let marks = attributes::of_item(written, Keyword::Trigger(kind), self.diagnostics);
        let parentheses = self.cursor.group(Delimiter::Parenthesis);
        let takes_none =
            matches!(kind, TriggerKind::Entry | TriggerKind::Exit | TriggerKind::Preempted);
        let argument = match &parentheses {
            None if takes_none || kind == TriggerKind::Done => Argument::None,
            None => return self.expected("parentheses", Keyword::Trigger(kind)),
            Some(parentheses) if takes_none => {
                self.diagnostics
                    .error(parentheses.span(), format!("`{kind}` takes no parentheses"))
                    .help(format!("write `{kind} {{ .. }}`"));
                Argument::None
            }
            Some(parentheses) => self.argument(kind, parentheses, marks.is_local),
        };
        self.misplaced_guard(kind);
        let reaction = self.reaction(kind);
        let scope = self.scope;
        self.state().triggers.push(Trigger {
            kind,
            keyword,
            scope,
            lints: marks.lints,
            allows_dead_code: marks.allows_dead_code,
            resume: marks.resume,
            polling: marks.polling,
            is_shuffled: marks.is_shuffled,
            text: parentheses.map(|it| one_line(&it)).unwrap_or_default(),
            argument,
            reaction,
        });
    }

    fn argument(&mut self, kind: TriggerKind, parentheses: &Group, is_local: bool) -> Argument {
        let delimiters = parentheses.delim_span();
        let mut tokens: Vec<_> = parentheses.stream().into_iter().collect();
        tokens.pop_if(|it| is_punct(it, ','));
        let wanted = if kind.takes_messages() { "pattern" } else { "expression" };
        if kind == TriggerKind::Done {
            let form = |name: &Name| format!("onDone({name})");
            if let Some(outcome) = name::enclosed(parentheses, self.diagnostics, &form) {
                return Argument::Outcome(outcome);
            }
            self.diagnostics
                .error(parentheses.span(), "`onDone` takes the name of one `done` state")
                .help("write `onDone(Paid)` for one outcome, or `onDone` for all the others");
        } else if tokens.is_empty() || !kind.takes_messages() && is_list(&tokens) {
            self.diagnostics
                .error(parentheses.span(), format!("`{kind}` takes one {wanted}"))
                .help(format!("write it as in `{}`", Keyword::Trigger(kind).example()));
        } else if kind == TriggerKind::Await {
            return Argument::Future(self.future(&tokens, delimiters, is_local));
        } else if !kind.takes_messages() {
            let role = if kind.is_watched() { Role::Watched(kind) } else { Role::Arming(kind) };
            let tokens = tokens.into_iter().collect();
            return Argument::Expression(code::parse(
                tokens,
                delimiters,
                role,
                self.source,
                self.diagnostics,
            ));
        } else if let Some(filter) =
            filter::parse(tokens, delimiters, self.source, self.diagnostics)
        {
            return Argument::Filter(filter);
        }
        self.state().damaged = true;
        Argument::None
    }

    /// `onMessage(pattern) if guard => ..`, as a `match` arm would have it.
    fn misplaced_guard(&mut self, kind: TriggerKind) {
        let Some(word) = self.cursor.take_if(|it| is_word(it, "if")) else {
            return;
        };
        while !self.cursor.at_symbol("=>") && !self.at_body() && !self.at_item_end() {
            self.cursor.next();
        }
        let place = Place { first: word.span(), last: self.cursor.previous() };
        if kind.takes_messages() {
            self.diagnostics
                .error(place, "a guard goes inside the parentheses")
                .help(format!("write `{kind}(pattern if guard)`"));
        } else {
            self.diagnostics
                .error(place, format!("`{kind}` takes no guard"))
                .help("test in its block: `{ if .. { transitionTo(..); } }`");
        }
    }

    fn reaction(&mut self, kind: TriggerKind) -> Reaction {
        let keyword = Keyword::Trigger(kind);
        let passive = matches!(kind, TriggerKind::Defer | TriggerKind::Ignore);
        let first = self.cursor.here();
        if passive {
            if self.at_body() || self.cursor.at_symbol("=>") {
                self.skip_item();
                let last = self.cursor.previous();
                self.diagnostics
                    .error(Place { first, last }, format!("`{kind}` cannot act on a message"))
                    .help("end it with `;`, or write `onMessage` to act");
            } else {
                self.semicolon();
            }
            return Reaction::None;
        }
        let arrow = ["=>", "->", "="].into_iter().find(|it| self.cursor.symbol(it));
        let last = self.cursor.previous();
        if let Some(braces) = self.cursor.group(Delimiter::Brace) {
            if let Some(arrow) = arrow {
                self.diagnostics
                    .error(Place { first, last }, format!("a block needs no `{arrow}`"))
                    .help("remove it: a trigger ends in either `{ .. }` or `=> Target;`");
            }
            let block = code::block(braces, Role::Action, self.source, self.diagnostics);
            return Reaction::Block(block);
        }
        if matches!(kind, TriggerKind::Entry | TriggerKind::Exit) {
            self.expected("a block", keyword);
            return Reaction::None;
        }
        match arrow {
            None => {
                self.expected("a block or `=> Target;`", keyword);
                return Reaction::None;
            }
            Some("=>") => {}
            Some(other) => {
                self.diagnostics
                    .error(Place { first, last }, format!("expected `=>`, found `{other}`"));
            }
        }
        self.go()
    }

    /// What follows `=>`.
    fn go(&mut self) -> Reaction {
        let missing = self.at_item_end();
        let span = if missing { self.cursor.previous() } else { self.cursor.here() };
        let target = (!missing).then(|| name::target(self.cursor, self.diagnostics));
        let Some(target) = target.flatten() else {
            self.diagnostics.error(span, "expected a target after `=>`").help(name::TARGET_FORMS);
            self.skip_item();
            return Reaction::None;
        };
        if self.at_body() {
            self.diagnostics
                .error(self.cursor.here(), "a trigger has either a target or a block")
                .help(format!(
                    "remove `=> {target}` and end the block with `transitionTo({target});`"
                ));
            self.skip_item();
        } else {
            self.semicolon();
        }
        match target.given.first().map(|it| it.parentheses.delim_span()) {
            Some(around) => {
                Reaction::Block(code::arrow(target, around, self.source, self.diagnostics))
            }
            None => Reaction::Go(target),
        }
    }
}

/// Whether `tokens` are several expressions. A comma may also be part of one, as in `f::<A, B>()`.
fn is_list(tokens: &[TokenTree]) -> bool {
    let parse =
        |tokens: TokenStream| Punctuated::<Expr, Token![,]>::parse_terminated.parse2(tokens);
    tokens.iter().any(|it| is_punct(it, ','))
        && parse(tokens.iter().cloned().collect()).is_ok_and(|list| list.len() > 1)
}

fn one_line(parentheses: &Group) -> String {
    let text = parentheses.stream().to_string();
    let lines: Vec<_> = text.split(['\n', '\r']).map(str::trim).collect();
    lines.join(" ").trim_end_matches(',').to_owned()
}
