//! Follows the paths through a block, to tell which of its `transitionTo`s comes first on each.
//!
//! A request inside a macro, a closure or an async block is not followed, since there is no telling
//! when it runs.

use std::collections::BTreeSet;

use proc_macro2::{Group, TokenStream};
use quote::{ToTokens, format_ident};
use syn::visit::{self, Visit};
use syn::{Block, Expr, Label, Lifetime, Lit};

use super::comparison::Comparison;
use crate::syntax::{Code, Piece};
use crate::tokens::{flatten, is_word};

/// Stands for a `transitionTo`, with its position in [`Code::targets`] after it.
const REQUEST: &str = "__request_";

/// What can come of running a block.
pub struct Outcome {
    /// Each request that can be ignored, with an earlier one for another target that then wins.
    pub overruled: Vec<(usize, usize)>,
    pub always_requests: bool,
}

/// `None` if the block does not parse, which rustc will report.
pub fn outcome(code: &Code) -> Option<Outcome> {
    let block: Block = syn::parse2(tokens(&code.pieces)).ok()?;
    let mut walk = Walk {
        code,
        paths: Paths::from([None]),
        returned: Paths::new(),
        scopes: Vec::new(),
        known: Vec::new(),
        known_at: vec![Vec::new(); code.targets.len()],
        flags: BTreeSet::new(),
        overruled: BTreeSet::new(),
    };
    walk.visit_block(&block);
    let mut overruled = Vec::from_iter(walk.overruled);
    overruled.dedup_by_key(|it| it.0);
    let always_requests = !walk.paths.contains(&None) && !walk.returned.contains(&None);
    Some(Outcome { overruled, always_requests })
}

fn tokens(pieces: &[Piece]) -> TokenStream {
    let piece = |piece: &Piece| match piece {
        Piece::Verbatim(tokens) => tokens.clone(),
        Piece::Group(delimiter, _, inner) => {
            Group::new(*delimiter, tokens(inner)).to_token_stream()
        }
        Piece::Transition(_, at) => format_ident!("{REQUEST}{at}").to_token_stream(),
        Piece::IsIn(_, at) => format_ident!("__is_in_{at}").to_token_stream(),
    };
    pieces.iter().map(piece).collect()
}

/// The paths that come to one point, each by its first request so far, if it has made any.
type Paths = BTreeSet<Option<usize>>;

/// A loop or a labelled block, with the paths that jump to its end and to its start.
struct Scope {
    label: Option<Lifetime>,
    broken: Paths,
    continued: Paths,
}

struct Walk<'a> {
    code: &'a Code,
    paths: Paths,
    returned: Paths,
    scopes: Vec<Scope>,
    /// What the `if`s around this point have found to be true, and the same for each request.
    known: Vec<Comparison>,
    known_at: Vec<Vec<Comparison>>,
    /// What the block has set to `true` or `false`, perhaps to note that it has made a request.
    flags: BTreeSet<String>,
    overruled: BTreeSet<(usize, usize)>,
}

impl Walk<'_> {
    fn request(&mut self, later: usize) {
        self.known_at[later] = self.known.clone();
        let is_flagged = self.known.iter().any(|it| self.flags.contains(&it.subject));
        let target = |at: usize| (self.code.targets[at].kind, &self.code.targets[at].name.text);
        for &earlier in self.paths.iter().flatten() {
            let excludes = |it: &Comparison| self.known.iter().any(|other| it.excludes(other));
            let is_excluded = is_flagged || self.known_at[earlier].iter().any(excludes);
            if target(earlier) != target(later) && !is_excluded {
                self.overruled.insert((later, earlier));
            }
        }
        if self.paths.remove(&None) {
            self.paths.insert(Some(later));
        }
    }

    /// Walks a branch off the present point, and gives the paths that come out of it.
    fn branch(&mut self, walk: impl FnOnce(&mut Self)) -> Paths {
        let before = self.paths.clone();
        walk(self);
        std::mem::replace(&mut self.paths, before)
    }

    fn scoped(&mut self, label: &Option<Label>, walk: impl FnOnce(&mut Self)) -> Scope {
        let label = label.as_ref().map(|it| it.name.clone());
        self.scopes.push(Scope { label, broken: Paths::new(), continued: Paths::new() });
        walk(self);
        self.scopes.pop().expect("the walk leaves the scopes as it found them")
    }

    /// `before_turn` gives the paths that leave the loop in place of another turn.
    fn repeat(
        &mut self,
        label: &Option<Label>,
        body: &Block,
        before_turn: impl Fn(&mut Self) -> Paths,
    ) {
        let (mut at_start, mut left) = (Paths::new(), Paths::new());
        while !self.paths.is_subset(&at_start) {
            at_start.extend(&self.paths);
            left.extend(before_turn(self));
            let scope = self.scoped(label, |walk| walk.visit_block(body));
            left.extend(scope.broken);
            self.paths.extend(scope.continued);
        }
        self.paths = left;
    }

    fn jump(&mut self, label: &Option<Lifetime>, to: fn(&mut Scope) -> &mut Paths) {
        let paths = std::mem::take(&mut self.paths);
        let scope = self.scopes.iter_mut().rfind(|it| label.is_none() || it.label == *label);
        scope.into_iter().for_each(|scope| to(scope).extend(&paths));
    }
}

impl Visit<'_> for Walk<'_> {
    fn visit_expr(&mut self, expression: &Expr) {
        match expression {
            Expr::If(it) => {
                self.visit_expr(&it.cond);
                let known = self.known.len();
                self.known.extend(Comparison::all_in(&it.cond));
                let taken = self.branch(|walk| walk.visit_block(&it.then_branch));
                self.known.truncate(known);
                it.else_branch.iter().for_each(|(_, otherwise)| self.visit_expr(otherwise));
                self.paths.extend(taken);
            }
            Expr::Match(it) => {
                self.visit_expr(&it.expr);
                let arms = it.arms.iter().flat_map(|arm| self.branch(|walk| walk.visit_arm(arm)));
                self.paths = arms.collect();
            }
            Expr::Loop(it) => self.repeat(&it.label, &it.body, |_| Paths::new()),
            Expr::While(it) => self.repeat(&it.label, &it.body, |walk| {
                walk.visit_expr(&it.cond);
                walk.paths.clone()
            }),
            Expr::ForLoop(it) => {
                self.visit_expr(&it.expr);
                self.repeat(&it.label, &it.body, |walk| walk.paths.clone());
            }
            Expr::Block(it) if it.label.is_some() => {
                let scope = self.scoped(&it.label, |walk| walk.visit_block(&it.block));
                self.paths.extend(scope.broken);
            }
            Expr::Closure(_) | Expr::Async(_) => {}
            _ => visit::visit_expr(self, expression),
        }
        match expression {
            Expr::Path(it) => {
                let name = it.path.get_ident().map(ToString::to_string).unwrap_or_default();
                let at = name.strip_prefix(REQUEST).and_then(|it| it.parse().ok());
                at.filter(|&at| at < self.known_at.len())
                    .into_iter()
                    .for_each(|at| self.request(at));
            }
            Expr::Assign(it) if matches!(&*it.right, Expr::Lit(it) if matches!(it.lit, Lit::Bool(_))) =>
            {
                self.flags.insert(it.left.to_token_stream().to_string());
            }
            Expr::Return(_) => self.returned.append(&mut self.paths),
            Expr::Break(it) => self.jump(&it.label, |scope| &mut scope.broken),
            Expr::Continue(it) => self.jump(&it.label, |scope| &mut scope.continued),
            _ => {}
        }
    }

    /// The `else` of a `let` never comes back.
    fn visit_local_init(&mut self, init: &syn::LocalInit) {
        self.visit_expr(&init.expr);
        if let Some((_, otherwise)) = &init.diverge {
            self.branch(|walk| walk.visit_expr(otherwise));
        }
    }

    fn visit_macro(&mut self, call: &syn::Macro) {
        let name = &call.path.segments.last().expect("a path has a segment").ident;
        let jumps = |token| ["return", "break", "continue"].iter().any(|it| is_word(&token, it));
        if ["panic", "todo", "unimplemented", "unreachable"].iter().any(|it| name == it) {
            self.paths.clear();
        } else if flatten(call.tokens.clone()).any(jumps) {
            self.returned.append(&mut self.paths);
        }
    }

    fn visit_item(&mut self, _: &syn::Item) {}
}
