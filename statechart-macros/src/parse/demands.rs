//! What a pattern asks of each part of a message.

use quote::ToTokens;
use syn::{Expr, Pat, Path, RangeLimits};

use crate::syntax::{Demand, Demands};

/// `_`, `..` or a variable. rustc warns of a constant in a pattern that is named like one.
pub fn takes_any(field: &Pat) -> bool {
    match field {
        Pat::Wild(_) | Pat::Rest(_) => true,
        Pat::Ident(it) => it.subpat.is_none() && !it.ident.to_string().contains(char::is_uppercase),
        _ => false,
    }
}

pub fn of(pattern: &Pat) -> Demands {
    let mut demands = Demands::new();
    collect(pattern, "", &mut demands);
    demands
}

fn collect(pattern: &Pat, part: &str, demands: &mut Demands) {
    let variant = |path: &Path| path.segments.last().map(|it| spelt(&it.ident));
    let mut field = |name: &dyn ToTokens, inner| {
        collect(inner, &format!("{part}.{}", name.to_token_stream()), demands);
    };
    let demand = match pattern {
        _ if takes_any(pattern) => None,
        Pat::Ident(syn::PatIdent { subpat: Some((_, inner)), .. }) => {
            return collect(inner, part, demands);
        }
        Pat::Path(it) => variant(&it.path),
        Pat::Tuple(it) => {
            (0..).zip(&it.elems).for_each(|(at, it)| field(&at, it));
            None
        }
        Pat::TupleStruct(it) => {
            (0..).zip(&it.elems).for_each(|(at, it)| field(&at, it));
            variant(&it.path)
        }
        Pat::Struct(it) => {
            it.fields.iter().for_each(|it| field(&it.member, &it.pat));
            variant(&it.path)
        }
        _ => integers(pattern).or_else(|| Some(spelt(pattern))),
    };
    demands.extend(demand.map(|it| (part.to_owned(), it)));
}

fn spelt(tokens: impl ToTokens) -> Demand {
    Demand::Spelt(tokens.to_token_stream().to_string())
}

/// A literal integer, or a range between such.
fn integers(pattern: &Pat) -> Option<Demand> {
    fn value(tokens: impl ToTokens) -> Option<i128> {
        let literal: syn::LitInt = syn::parse2(tokens.to_token_stream()).ok()?;
        literal.base10_parse().ok()
    }
    let Pat::Range(range) = pattern else {
        return value(pattern).map(|it| Demand::Between(it, it));
    };
    let bound = |end: Option<&Expr>, otherwise| end.map_or(Some(otherwise), value);
    let first = bound(range.start.as_deref(), i128::MIN)?;
    let end = bound(range.end.as_deref(), i128::MAX)?;
    let excluded = matches!(range.limits, RangeLimits::HalfOpen(_));
    Some(Demand::Between(first, end.saturating_sub(excluded.into())))
}
