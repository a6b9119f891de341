//! Marks the draws and readings of the clock whose values go into a delay and nowhere else.
//!
//! An exhaustive check allows only those. The mark changes nothing in a model or a machine.

use proc_macro2::{TokenStream, TokenTree};
use quote::ToTokens;
use syn::parse::Parser;
use syn::punctuated::Punctuated;
use syn::{BinOp, Block, Expr, ExprMethodCall, Stmt, Token, parse_quote_spanned};

use super::code::group;
use super::hidden;
use crate::tokens::{flatten, is_punct, is_word};

/// The methods of `cx` that the runtime's `DelayCx` has too.
const DRAWS: &str = "exponential uniform sample rng now time_after";
/// Methods of numbers, durations and generators that only compute their result.
const FORMULAS: &str = "abs ceil clamp exp floor ln max min powf powi random random_range \
                        rem_euclid round sqrt";
/// Functions that only make a delay of their argument.
const WRAPPERS: &str = "Some from from_hours from_micros from_millis from_mins from_nanos \
                        from_secs from_secs_f32 from_secs_f64";

/// Marks those of a timer's expression, or of the first of some arguments. `None` if there are none.
pub fn in_delay(arguments: TokenStream) -> Option<TokenStream> {
    flatten(arguments.clone()).find(|token| is_word(token, "cx"))?;
    let mut arguments = Punctuated::<Expr, Token![,]>::parse_terminated.parse2(arguments).ok()?;
    mark(arguments.first_mut()?).then(|| arguments.into_token_stream())
}

/// Marks those in the delay of each `cx.send_after`. `None` if there are none.
pub fn in_sends(code: TokenStream) -> Option<TokenStream> {
    let (mut tokens, mut has_marked) = (Vec::from_iter(code), false);
    for at in 0..tokens.len() {
        let TokenTree::Group(old) = &tokens[at] else { continue };
        let mut new = in_sends(old.stream());
        if let [.., cx, dot, method] = &tokens[..at]
            && is_word(cx, "cx")
            && is_punct(dot, '.')
            && is_word(method, "send_after")
        {
            new = in_delay(new.clone().unwrap_or_else(|| old.stream())).or(new);
        }
        if let Some(new) = new {
            has_marked = true;
            tokens.splice(at..=at, group(old.delimiter(), old.span(), new));
        }
    }
    has_marked.then(|| tokens.into_iter().collect())
}

/// Goes only into parts whose value has no effect but on the whole: not into a condition, a
/// statement, or an argument of the user's own function.
fn mark(delay: &mut Expr) -> bool {
    use BinOp::{Add, Div, Mul, Rem, Shl, Sub};
    match delay {
        Expr::Binary(it)
            if matches!(it.op, Add(_) | Sub(_) | Mul(_) | Div(_) | Rem(_) | Shl(_)) =>
        {
            mark(&mut it.left) | mark(&mut it.right)
        }
        Expr::Unary(it) => mark(&mut it.expr),
        Expr::Cast(it) => mark(&mut it.expr),
        Expr::Paren(it) => mark(&mut it.expr),
        Expr::Group(it) => mark(&mut it.expr),
        Expr::Block(it) => mark_tail(&mut it.block),
        Expr::If(it) => {
            mark_tail(&mut it.then_branch)
                | mark_all(it.else_branch.iter_mut().map(|it| &mut *it.1))
        }
        Expr::Match(it) => mark_all(it.arms.iter_mut().map(|arm| &mut *arm.body)),
        Expr::Call(it) => {
            let Expr::Path(function) = &*it.func else { return false };
            function.path.segments.last().is_some_and(|last| is_among(&last.ident, WRAPPERS))
                && it.args.len() == 1
                && mark_all(&mut it.args)
        }
        Expr::MethodCall(it) => mark_method(it),
        _ => false,
    }
}

fn mark_method(call: &mut ExprMethodCall) -> bool {
    let ExprMethodCall { receiver, method, args, .. } = call;
    if let Expr::Path(path) = &**receiver
        && let Some(cx) = path.path.get_ident().filter(|&name| name == "cx")
        && is_among(method, DRAWS)
    {
        **receiver = parse_quote_spanned!(hidden(cx.span())=> #cx.__for_delay());
        mark_all(args);
        true
    } else if is_among(method, FORMULAS) {
        // A receiver that is not drawn may be the user's, with a method of the same name.
        mark(receiver).then(|| mark_all(args)).is_some()
    } else if matches!(&**receiver, Expr::Path(it) if it.path.is_ident("self")) {
        // The agent's methods are the user's, whatever their names.
        false
    } else if let Some(Expr::Closure(lazy)) = args.first_mut() {
        method == "then" && mark(&mut lazy.body)
    } else {
        is_among(method, "mul_f64 then_some") && mark_all(args)
    }
}

fn mark_tail(block: &mut Block) -> bool {
    let Some(Stmt::Expr(tail, None)) = block.stmts.last_mut() else { return false };
    mark(tail)
}

fn mark_all<'a>(parts: impl IntoIterator<Item = &'a mut Expr>) -> bool {
    parts.into_iter().map(mark).filter(|&has_marked| has_marked).count() > 0
}

fn is_among(name: &syn::Ident, names: &str) -> bool {
    names.split(' ').any(|known| name == known)
}
