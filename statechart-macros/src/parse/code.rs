//! Finds `transitionTo`, `isIn`, `self` and `cx` in the user's Rust, without parsing the rest.

use proc_macro2::extra::DelimSpan;
use proc_macro2::{Delimiter, Group, Ident, Spacing, Span, TokenStream, TokenTree};

use super::name;
use super::role::Role;
use crate::diagnostic::{Diagnostics, Place, refused};
use crate::spelling;
use crate::syntax::{Code, Keyword, Name, Piece, Target, Value};
use crate::tokens::{flatten, is_punct, is_word, mentions};

pub fn block(
    braces: Group,
    role: Role,
    source: &TokenStream,
    diagnostics: &mut Diagnostics,
) -> Code {
    let delimiters = braces.delim_span();
    parse(TokenTree::from(braces).into(), delimiters, role, source, diagnostics)
}

/// `source` is the whole chart.
pub fn parse(
    tokens: TokenStream,
    delimiters: DelimSpan,
    role: Role,
    source: &TokenStream,
    diagnostics: &mut Diagnostics,
) -> Code {
    let mut scanner = Scanner { code: empty(delimiters), role, source, diagnostics };
    Code { pieces: scanner.pieces(tokens), ..scanner.code }
}

/// The block that `=> target;` stands for, where the target has arguments.
pub fn arrow(
    target: Target,
    delimiters: DelimSpan,
    source: &TokenStream,
    diagnostics: &mut Diagnostics,
) -> Code {
    let mut scanner = Scanner { code: empty(delimiters), role: Role::Action, source, diagnostics };
    let request = scanner.request(target.place, target);
    let pieces = vec![Piece::Group(Delimiter::Brace, Span::mixed_site(), vec![request])];
    Code { pieces, is_arrow: true, ..scanner.code }
}

fn empty(delimiters: DelimSpan) -> Code {
    Code {
        pieces: Vec::new(),
        delimiters,
        self_token: None,
        cx_token: None,
        targets: Vec::new(),
        tested: Vec::new(),
        is_arrow: false,
    }
}

struct Scanner<'a> {
    code: Code,
    role: Role,
    source: &'a TokenStream,
    diagnostics: &'a mut Diagnostics,
}

impl Scanner<'_> {
    fn pieces(&mut self, tokens: TokenStream) -> Vec<Piece> {
        let rewritten = self.scan(tokens.clone());
        rewritten.unwrap_or_else(|| vec![Piece::Verbatim(tokens)])
    }

    /// `None` if there is nothing to rewrite, so that the tokens can be passed on untouched.
    fn scan(&mut self, tokens: TokenStream) -> Option<Vec<Piece>> {
        let tokens: Vec<_> = tokens.into_iter().collect();
        let verbatim = |run: &[TokenTree]| Piece::Verbatim(run.iter().cloned().collect());
        let mut pieces = Vec::new();
        let (mut copied, mut at) = (0, 0);
        while at < tokens.len() {
            let (before, rest) = tokens.split_at(at);
            match self.rewrite(before, rest) {
                Some((piece, length)) => {
                    pieces.extend([verbatim(&tokens[copied..at]), piece]);
                    at += length;
                    copied = at;
                }
                None => at += 1,
            }
        }
        (copied > 0).then(|| {
            pieces.push(verbatim(&tokens[copied..]));
            pieces
        })
    }

    /// What replaces the first tokens of `rest`, and how many of them.
    fn rewrite(&mut self, before: &[TokenTree], rest: &[TokenTree]) -> Option<(Piece, usize)> {
        match rest {
            [TokenTree::Group(group), after @ ..] if loses_precedence(before, group, after) => {
                let pieces = self.pieces(group.stream());
                let span = Span::mixed_site().located_at(group.span());
                Some((Piece::Group(Delimiter::Parenthesis, span, pieces), 1))
            }
            [TokenTree::Group(group), ..] if !is_nested_chart(group) => {
                let pieces = self.scan(group.stream())?;
                Some((Piece::Group(group.delimiter(), group.span(), pieces), 1))
            }
            _ if is_member(before) => None,
            [TokenTree::Ident(word), TokenTree::Group(parentheses), ..]
                if parentheses.delimiter() == Delimiter::Parenthesis
                    && (word == "transitionTo" || word == "isIn") =>
            {
                Some((self.form(&word.to_string(), word.span(), parentheses), 2))
            }
            [TokenTree::Ident(word), TokenTree::Group(parentheses), ..]
                if let Some(meant) = self.meant_form(word, parentheses) =>
            {
                self.diagnostics
                    .error(word, format!("a chart has no `{word}`"))
                    .help(format!("did you mean `{meant}`?"));
                Some((self.form(meant, word.span(), parentheses), 2))
            }
            // `cx.` before a well-spelt form is an unfinished line, which an editor is to complete.
            [cx, dot, TokenTree::Ident(word), TokenTree::Group(parentheses), ..]
                if is_word(cx, "cx")
                    && is_punct(dot, '.')
                    && word != "transitionTo"
                    && let Some(meant) = self.meant_form(word, parentheses) =>
            {
                self.diagnostics
                    .error(
                        Place { first: cx.span(), last: word.span() },
                        format!("a chart has no `cx.{word}` for its own states"),
                    )
                    .help(format!("did you mean `{meant}`, without `cx.`?"));
                Some((self.form(meant, cx.span(), parentheses), 4))
            }
            [token, after @ ..] => {
                if mentions(token, "self") {
                    self.code.self_token.get_or_insert(token.span());
                }
                if !is_word(token, "cx") {
                    return None;
                }
                self.code.cx_token.get_or_insert(token.span());
                let allowed = self.role.allows_context(token.span(), after, self.diagnostics);
                (!allowed).then(|| (Piece::Verbatim(refused()), 1))
            }
            [] => None,
        }
    }

    fn form(&mut self, word: &str, first: Span, parentheses: &Group) -> Piece {
        let place = Place { first, last: parentheses.span_close() };
        match word {
            "isIn" => self.is_in(place, parentheses),
            _ => self.transition(place, parentheses),
        }
    }

    /// The form that a call such as `transition_to(Busy)` stands for. Unless it is given the bare
    /// name of one of the chart's states, it is taken for a function of the user's.
    fn meant_form(&self, word: &Ident, parentheses: &Group) -> Option<&'static str> {
        let meant = match word.to_string().as_str() {
            "is_in" | "isin" | "IsIn" => "isIn",
            other => spelling::nearest(other, ["transitionTo"])?,
        };
        let mut slips = Diagnostics::default();
        let target = name::whole(parentheses, |it| name::target(it, &mut slips))?;
        let words: Vec<_> = flatten(self.source.clone()).collect();
        let declares = |words: &[TokenTree]| {
            matches!(Keyword::spelt(&words[0].to_string()), Some(Keyword::State(_)))
                && is_word(&words[1], &target.name.to_string())
        };
        (!slips.has_errors() && words.windows(2).any(declares)).then_some(meant)
    }

    fn transition(&mut self, place: Place, parentheses: &Group) -> Piece {
        if !self.role.allows_transition(place, self.diagnostics) {
            return Piece::Verbatim(refused());
        }
        if let Some(target) = name::whole(parentheses, |it| name::target(it, self.diagnostics)) {
            return self.request(place, target);
        }
        self.diagnostics
            .error(inside(parentheses), "expected a target, spelled out")
            .note(name::TARGET_FORMS)
            .help("to choose, write `if .. { transitionTo(A) } else { transitionTo(B) }`");
        Piece::Verbatim(refused())
    }

    fn request(&mut self, place: Place, mut target: Target) -> Piece {
        for value in target.given.iter_mut().flat_map(|it| &mut it.values) {
            if let Value::Expression(pieces) = value
                && let [Piece::Verbatim(tokens)] = pieces.as_slice()
            {
                *pieces = self.pieces(tokens.clone());
            }
        }
        self.code.targets.push(target);
        Piece::Transition(place, self.code.targets.len() - 1)
    }

    fn is_in(&mut self, place: Place, parentheses: &Group) -> Piece {
        let form = |name: &Name| format!("isIn({name})");
        if let Some(name) = name::enclosed(parentheses, self.diagnostics, &form) {
            self.code.tested.push(name);
            return Piece::IsIn(place, self.code.tested.len() - 1);
        }
        self.diagnostics
            .error(inside(parentheses), "`isIn` takes the name of one state")
            .help("for several, write `isIn(A) || isIn(B)`")
            .help("for another agent, write `cx.is_in(id, state)`");
        Piece::Verbatim(refused())
    }
}

fn inside(parentheses: &Group) -> Place {
    Place::of(parentheses.stream(), parentheses.span())
}

/// Whether the next token follows `.`, `::` or `fn`. The `..` of a range is not a `.`.
fn is_member(before: &[TokenTree]) -> bool {
    let joined = |token: &TokenTree, wanted| match token {
        TokenTree::Punct(it) => it.as_char() == wanted && it.spacing() == Spacing::Joint,
        _ => false,
    };
    match before {
        [.., first, last] if is_punct(last, '.') => !joined(first, '.'),
        [.., first, last] if is_punct(last, ':') => joined(first, ':'),
        [.., last] => is_word(last, "fn"),
        [] => false,
    }
}

/// rustc ignores the invisible group around a `macro_rules!` fragment once it has been through
/// a procedural macro, which would turn `$delay * 2` into `1 + 1 * 2`.
fn loses_precedence(before: &[TokenTree], fragment: &Group, after: &[TokenTree]) -> bool {
    use syn::Expr::{Assign, Binary, Cast, Closure, Range, Reference, Unary};
    let separates = |token: &TokenTree| is_punct(token, ',') || is_punct(token, ';');
    let stands_alone = before.last().is_none_or(separates) && after.first().is_none_or(separates);
    fragment.delimiter() == Delimiter::None
        && !stands_alone
        && matches!(
            syn::parse2(fragment.stream()),
            Ok(Assign(_) | Binary(_) | Cast(_) | Closure(_) | Range(_) | Reference(_) | Unary(_))
        )
}

/// The body of a `statechart!` in a block, whose `transitionTo`s are its own.
fn is_nested_chart(group: &Group) -> bool {
    let tokens: Vec<_> = group.stream().into_iter().collect();
    let is_header = |words: &[TokenTree]| {
        is_word(&words[0], "chart")
            && matches!(words[1], TokenTree::Ident(_))
            && (is_word(&words[2], "for") || is_punct(&words[2], '<'))
    };
    tokens.windows(3).any(is_header)
}
