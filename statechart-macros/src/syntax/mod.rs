//! A chart as it was written. Every node keeps the user's tokens.

mod code;
mod data;
mod filter;
mod keyword;

use std::collections::BTreeSet;
use std::fmt;

use proc_macro2::{Ident, Span, TokenStream};
use syn::ext::IdentExt;

use crate::diagnostic::Place;
use crate::spelling;
pub use code::{Code, Names, Piece, Target, TargetKind};
pub use data::{Field, Given, Origin, Scope, Value};
pub use filter::{Alternative, Demand, Demands, Filter};
pub use keyword::{HookKind, Keyword, StateKeyword, TriggerKind};

/// A state's position in [`Chart::states`].
pub type StateId = usize;

/// The chart's own level.
pub const ROOT: StateId = 0;

pub struct Chart {
    /// The path of the runtime's hidden module.
    pub runtime: TokenStream,
    pub visibility: TokenStream,
    /// The parameters after the chart's name, and the `where` clause after the agent type.
    pub generics: syn::Generics,
    /// The agent type, or an error in its place.
    pub agent: TokenStream,
    /// The chart's own level, then every state in declaration order.
    pub states: Vec<State>,
    pub hooks: Vec<Hook>,
    /// Names in text that the parser had to skip, any of which may have been meant as a state.
    pub skipped_names: BTreeSet<String>,
}

impl Chart {
    pub fn name(&self) -> &Name {
        &self.states[ROOT].name
    }

    /// `state` and then its ancestors, from the inside out.
    pub fn outwards(&self, state: StateId) -> impl Iterator<Item = StateId> {
        std::iter::successors(Some(state), |&state| self.states[state].parent)
    }

    /// Whether `inner` is `outer` or lies in it.
    pub fn contains(&self, outer: StateId, inner: StateId) -> bool {
        (outer..self.states[outer].end).contains(&inner)
    }

    /// The direct substate of `outer` that is `inner` or contains it.
    pub fn substate_towards(&self, outer: StateId, inner: StateId) -> Option<StateId> {
        self.outwards(inner).find(|&state| self.states[state].parent == Some(outer))
    }

    /// "`Idle` or `Busy`"
    pub fn substate_list(&self, state: StateId) -> String {
        let substates = self.states[state].children.iter();
        spelling::one_of(substates.map(|&child| &self.states[child].name))
    }

    /// All of the user's code.
    pub fn code(&self) -> impl Iterator<Item = &Code> {
        let hooks = self.hooks.iter().map(|it| &it.block);
        let triggers = self.triggers().flat_map(|(_, trigger)| trigger.code());
        let values = self.states.iter().flat_map(|state| {
            let arguments = state.initials.iter().flat_map(|it| &it.arguments);
            state.fields.iter().filter_map(|it| Some(it.value()?.0)).chain(arguments)
        });
        triggers.chain(hooks).chain(values)
    }

    pub fn hooks(&self, kind: HookKind) -> impl Iterator<Item = &Hook> {
        self.hooks.iter().filter(move |it| it.kind == kind)
    }

    /// Every trigger with the state that it is written in.
    pub fn triggers(&self) -> impl Iterator<Item = (StateId, &Trigger)> {
        let states = self.states.iter().enumerate();
        states.flat_map(|(id, state)| state.triggers.iter().map(move |trigger| (id, trigger)))
    }

    /// For each state, the most that it and its substates can need at once, if each needs `own`.
    pub fn widths(&self, own: impl Fn(StateId) -> usize) -> Vec<usize> {
        let mut widths = vec![0; self.states.len()];
        for (id, state) in self.states.iter().enumerate().rev() {
            let inner = state.children.iter().map(|&child| widths[child]);
            let inner = if state.is_parallel() { inner.sum() } else { inner.max().unwrap_or(0) };
            widths[id] = own(id) + inner;
        }
        widths
    }

    /// The lint attributes in force in `state`, from the outside in.
    pub fn lints(&self, state: StateId) -> TokenStream {
        let path: Vec<_> = self.outwards(state).collect();
        let states = path.into_iter().rev().map(|id| &self.states[id]);
        states.flat_map(|state| state.attributes.lints.iter().cloned()).collect()
    }
}

/// The name of a chart or a state.
#[derive(Clone)]
pub struct Name {
    /// As in the enum, so `PayTrying` for a state of a part.
    pub ident: Ident,
    /// Without any `r#`, and `Pay.Trying` for a state of a part.
    pub text: String,
}

impl Name {
    /// This name among the states of the part that `outer` uses.
    pub fn within(&self, outer: &Self) -> Self {
        let text = format!("{}.{}", outer.text, self.text);
        Self { ident: Ident::new(&text.replace('.', ""), self.ident.span()), text }
    }

    /// The name of its variant, without any `r#`.
    pub fn variant(&self) -> String {
        self.text.replace('.', "")
    }
}

impl From<Ident> for Name {
    fn from(ident: Ident) -> Self {
        let text = ident.unraw().to_string();
        Self { ident, text }
    }
}

impl fmt::Display for Name {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if self.text.contains('.') { self.text.fmt(f) } else { self.ident.fmt(f) }
    }
}

#[derive(Default)]
pub struct Attributes {
    /// What goes on the enum or the variant, doc comments included.
    pub forwarded: TokenStream,
    pub documented: bool,
    /// `allow`, `warn` and the like, which also go on the user's code.
    pub lints: Vec<TokenStream>,
    /// Whether they allow `dead_code`, which the macro's own warnings answer to.
    pub allows_dead_code: bool,
}

pub struct State {
    pub attributes: Attributes,
    pub keyword: StateKeyword,
    pub name: Name,
    pub parent: Option<StateId>,
    /// 0 for the chart's own level.
    pub depth: usize,
    pub children: Vec<StateId>,
    /// One past its last descendant.
    pub end: StateId,
    pub initials: Vec<Initial>,
    /// Its parameters, then those of its part, then its `let`s.
    pub fields: Vec<Field>,
    /// The `Retry` of `state Pay = Retry(5)`.
    pub part: Option<Ident>,
    /// Where it is declared.
    pub scope: Scope,
    pub triggers: Vec<Trigger>,
    /// Some of its text could not be read, so nothing can be said to be missing from it.
    pub damaged: bool,
}

impl State {
    pub fn new(attributes: Attributes, keyword: StateKeyword, name: Name) -> Self {
        Self {
            attributes,
            keyword,
            name,
            parent: None,
            depth: 0,
            children: Vec::new(),
            end: 0,
            initials: Vec::new(),
            fields: Vec::new(),
            part: None,
            scope: ROOT,
            triggers: Vec::new(),
            damaged: false,
        }
    }

    pub fn is_parallel(&self) -> bool {
        self.keyword == StateKeyword::Parallel
    }

    pub fn is_final(&self) -> bool {
        self.keyword == StateKeyword::Final
    }

    pub fn is_done(&self) -> bool {
        self.keyword == StateKeyword::Done
    }

    pub fn is_leaf(&self) -> bool {
        self.children.is_empty()
    }
}

pub struct Initial {
    pub keyword: Span,
    pub name: Name,
    pub arguments: Vec<Code>,
    pub scope: Scope,
}

pub struct Trigger {
    pub kind: TriggerKind,
    pub keyword: Span,
    pub scope: Scope,
    pub lints: Vec<TokenStream>,
    /// Whether its own lint levels allow `dead_code`.
    pub allows_dead_code: bool,
    /// Where `#[resume]` is written.
    pub resume: Option<Place>,
    pub is_shuffled: bool,
    pub polling: Polling,
    /// What stands between its parentheses, on one line.
    pub text: String,
    pub argument: Argument,
    pub reaction: Reaction,
}

impl Trigger {
    pub fn expression(&self) -> Option<&Code> {
        match &self.argument {
            Argument::Expression(code) | Argument::Future(Future { code, .. }) => Some(code),
            _ => None,
        }
    }

    /// The `done` state that an `onDone` names.
    pub fn outcome(&self) -> Option<&Name> {
        match &self.argument {
            Argument::Outcome(name) => Some(name),
            _ => None,
        }
    }

    pub fn future(&self) -> Option<&Future> {
        match &self.argument {
            Argument::Future(future) => Some(future),
            _ => None,
        }
    }

    pub fn filter(&self) -> Option<&Filter> {
        match &self.argument {
            Argument::Filter(filter) => Some(filter),
            _ => None,
        }
    }

    pub fn guard(&self) -> Option<&Code> {
        self.filter()?.guard.as_ref()
    }

    /// All of the user's code in it.
    pub fn code(&self) -> impl Iterator<Item = &Code> {
        let block = match &self.reaction {
            Reaction::Block(code) => Some(code),
            _ => None,
        };
        self.expression().or(self.guard()).into_iter().chain(block)
    }

    /// Whether its reaction is written `=> target;`.
    pub fn is_arrow(&self) -> bool {
        match &self.reaction {
            Reaction::None => false,
            Reaction::Go(_) => true,
            Reaction::Block(code) => code.is_arrow,
        }
    }

    pub fn targets(&self) -> &[Target] {
        match &self.reaction {
            Reaction::None => &[],
            Reaction::Go(target) => std::slice::from_ref(target),
            Reaction::Block(code) => &code.targets,
        }
    }
}

/// Whether a condition or rate is evaluated after every instant, whatever it has read.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Polling {
    #[default]
    Unmarked,
    /// `#[poll]`
    Always,
    /// `#[poll(false)]`
    Never,
}

/// What stands between a trigger's parentheses.
pub enum Argument {
    /// It takes none, or it could not be read.
    None,
    Expression(Code),
    Filter(Filter),
    Future(Future),
    Outcome(Name),
}

/// `pattern = future`
pub struct Future {
    pub pattern: TokenStream,
    pub code: Code,
    pub kind: FutureKind,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum FutureKind {
    Send,
    /// `#[local]`
    Local,
    /// The code gives an async closure, which a model runs as a process.
    Process,
}

pub enum Reaction {
    None,
    Go(Target),
    Block(Code),
}

pub struct Hook {
    pub kind: HookKind,
    pub keyword: Span,
    pub lints: Vec<TokenStream>,
    /// The names of the states that it is given, or none.
    pub parameters: Vec<Ident>,
    pub block: Code,
}
