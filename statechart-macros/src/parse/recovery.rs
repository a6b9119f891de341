//! Guessing what a slip was meant to be, and finding the next item after it.

use proc_macro2::{Delimiter, Ident, TokenTree};

use super::Parser;
use crate::spelling;
use crate::syntax::{Keyword, Name, StateKeyword};
use crate::tokens::{flatten, is_group, is_punct};

/// Words from other notations, and the keyword that does their job here.
const SYNONYMS: [(&str, &str); 14] = [
    ("entry", "onEntry"),
    ("enter", "onEntry"),
    ("onEnter", "onEntry"),
    ("exit", "onExit"),
    ("onLeave", "onExit"),
    ("after", "onTimeout"),
    ("timeout", "onTimeout"),
    ("when", "onCondition"),
    ("on", "onMessage"),
    ("onEvent", "onMessage"),
    ("await", "onAwait"),
    ("init", "initial"),
    ("region", "state"),
    ("finalState", "final"),
];

fn intended(word: &str) -> Option<Keyword> {
    let keywords = Keyword::ALL.map(|row| row.1).into_iter();
    let nearest = spelling::nearest(word, keywords.chain(SYNONYMS.map(|row| row.0)))?;
    let synonym = SYNONYMS.iter().find(|row| row.0 == nearest);
    Keyword::spelt(synonym.map_or(nearest, |row| row.1))
}

impl Parser<'_> {
    /// The keyword that the next item begins with, or was meant to. Without one, skips the item.
    pub(super) fn keyword(&mut self) -> Option<Keyword> {
        let Some(TokenTree::Ident(word)) = self.cursor.peek().cloned() else {
            self.diagnostics
                .error(self.cursor.here(), "expected a state or a trigger")
                .help("an item begins with a keyword such as `state`, `initial` or `onMessage`");
            self.cursor.take_if(|it| !is_group(it, Delimiter::Brace));
            self.skip_item();
            return None;
        };
        let text = word.to_string();
        if let Some(keyword) = Keyword::spelt(&text) {
            self.cursor.next();
            return Some(keyword);
        }
        let declares = |next: &TokenTree| is_group(next, Delimiter::Brace) || is_punct(next, ';');
        if text.starts_with(char::is_uppercase)
            && !text.starts_with("OnE")
            && self.cursor.peek_at(1).is_some_and(declares)
        {
            self.diagnostics
                .error(&word, format!("expected a keyword before `{word}`"))
                .help(format!("write `state {word}`"));
            return Some(Keyword::State(StateKeyword::State));
        }
        self.cursor.next();
        let guess = intended(&text);
        self.unknown_keyword(&word, guess);
        guess
    }

    fn unknown_keyword(&mut self, word: &Ident, guess: Option<Keyword>) {
        let unknown = format!("unknown keyword `{word}`");
        if let Some(keyword) = guess {
            self.diagnostics.error(word, unknown).help(format!("did you mean `{keyword}`?"));
            return;
        }
        match word.to_string().as_str() {
            "transitionTo" => self
                .diagnostics
                .error(word, "`transitionTo` must be inside an action block")
                .help("give it a trigger, as in `onTimeout(5.0) { transitionTo(..); }`"),
            "pub" => {
                self.cursor.group(Delimiter::Parenthesis);
                self.diagnostics
                    .error(word, "a state is as visible as its chart")
                    .help("remove `pub` here, and write `pub chart`");
                return;
            }
            "self" | "cx" | "if" | "for" | "match" | "fn" | "const" | "use" => self
                .diagnostics
                .error(word, "Rust code cannot stand directly in a chart or a state")
                .help("put a statement in a block such as `onEntry { .. }`, and an item outside"),
            _ => {
                let keywords = Keyword::ALL.map(|row| format!("`{}`", row.1));
                let (first, second) = keywords.split_at(keywords.len() / 2);
                self.diagnostics.error(word, unknown).help(format!(
                    "an item begins with {},\n      {}",
                    first.join(", "),
                    second.join(", ")
                ))
            }
        };
        self.skip_item();
    }

    /// Reports that `what` is missing from an item, and skips the rest of it.
    pub(super) fn expected(&mut self, what: &str, keyword: Keyword) {
        let at_symbol = matches!(self.cursor.peek(), Some(TokenTree::Punct(_)));
        let span = if at_symbol || self.at_item_end() {
            self.cursor.previous()
        } else {
            self.cursor.here()
        };
        self.diagnostics
            .error(span, format!("`{keyword}` needs {what}"))
            .help(format!("write it as in `{}`", keyword.example()));
        self.skip_item();
    }

    pub(super) fn semicolon(&mut self) {
        if self.cursor.symbol(";") {
            return;
        }
        if self.cursor.symbol(",") {
            self.diagnostics.error(self.cursor.previous(), "expected `;`, found `,`");
        } else if self.at_item_end() {
            self.diagnostics.error(self.cursor.previous(), "expected `;` after this");
        } else {
            self.diagnostics.error(self.cursor.here(), "expected `;`");
            self.skip_item();
        }
    }

    pub(super) fn at_body(&self) -> bool {
        let next = self.cursor.peek();
        next.is_some_and(|it| is_group(it, Delimiter::Brace))
    }

    /// Whether the current item has no more tokens.
    pub(super) fn at_item_end(&self) -> bool {
        match self.cursor.peek() {
            None => true,
            Some(TokenTree::Ident(word)) => Keyword::spelt(&word.to_string()).is_some(),
            Some(token) => [';', ',', '#'].iter().any(|&it| is_punct(token, it)),
        }
    }

    pub(super) fn skip_item(&mut self) {
        self.state().damaged = true;
        let mut skipped = Vec::new();
        while !self.at_item_end() || self.cursor.at_symbol(",") {
            let last = self.at_body();
            skipped.extend(self.cursor.next());
            if last {
                break;
            }
        }
        for token in flatten(skipped) {
            if let TokenTree::Ident(ident) = token {
                self.chart.skipped_names.insert(Name::from(ident).text);
            }
        }
    }
}
