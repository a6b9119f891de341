//! Tells from their text that two tests cannot both hold, such as `n < 0` and `n > 9`.

use std::cmp::Ordering::{self, Equal, Greater, Less};

use quote::ToTokens;
use syn::{BinOp, Expr, UnOp};

use super::triggers::number;

/// A test as `subject == value` or the like. A plain `test` is `test == true`.
#[derive(Clone)]
pub struct Comparison {
    pub subject: String,
    /// How the subject may compare with the value.
    allowed: &'static [Ordering],
    value: String,
    number: Option<f64>,
}

impl Comparison {
    /// What holds whenever `test` does.
    pub fn all_in(test: &Expr) -> Vec<Self> {
        match test {
            Expr::Paren(it) => Self::all_in(&it.expr),
            Expr::Binary(it) if matches!(it.op, BinOp::And(_)) => {
                [Self::all_in(&it.left), Self::all_in(&it.right)].concat()
            }
            Expr::Binary(it) if let Some(allowed) = orderings(it.op) => {
                vec![Self::new(&it.left, allowed, &it.right)]
            }
            Expr::Unary(it) if matches!(it.op, UnOp::Not(_)) => {
                vec![Self::new(&it.expr, &[Equal], false)]
            }
            Expr::Let(it) => vec![Self::new(&it.expr, &[Equal], &it.pat)],
            _ => vec![Self::new(test, &[Equal], true)],
        }
    }

    fn new(subject: &Expr, allowed: &'static [Ordering], value: impl ToTokens) -> Self {
        let (subject, value) = (subject.to_token_stream().to_string(), value.to_token_stream());
        Self { subject, allowed, value: value.to_string(), number: number(value) }
    }

    /// Values that are written differently are taken to differ.
    pub fn excludes(&self, other: &Self) -> bool {
        let apart = |low: &Self, high: &Self| {
            !low.allowed.contains(&Greater) && !high.allowed.contains(&Less)
        };
        let order = match self.number.zip(other.number) {
            Some((own, other)) => own.partial_cmp(&other),
            None => (self.value == other.value).then_some(Equal),
        };
        self.subject == other.subject
            && match order {
                Some(Equal) => !self.allowed.iter().any(|it| other.allowed.contains(it)),
                Some(Less) => apart(self, other),
                Some(Greater) => apart(other, self),
                None => apart(self, other) || apart(other, self),
            }
    }
}

fn orderings(operator: BinOp) -> Option<&'static [Ordering]> {
    Some(match operator {
        BinOp::Eq(_) => &[Equal],
        BinOp::Ne(_) => &[Less, Greater],
        BinOp::Lt(_) => &[Less],
        BinOp::Le(_) => &[Less, Equal],
        BinOp::Gt(_) => &[Greater],
        BinOp::Ge(_) => &[Equal, Greater],
        _ => return None,
    })
}
