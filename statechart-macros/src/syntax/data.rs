//! The data that states own, and the arguments that transitions give them.

use proc_macro2::{Group, Ident, TokenStream};

use super::{Chart, Code, Name, Piece, State, StateId};

/// A parameter or a `let` of a state.
pub struct Field {
    pub name: Ident,
    pub of_type: TokenStream,
    pub origin: Origin,
    /// Code sees it only if that is written in the same scope.
    pub scope: Scope,
}

pub enum Origin {
    Parameter,
    Let(Code),
    /// A parameter of a part, with the argument and the scope of the state that uses the part.
    PartArgument(Code, Scope),
}

/// The text that something is written in: the chart's, or that of the part which this state uses.
pub type Scope = StateId;

impl Field {
    pub fn is_parameter(&self) -> bool {
        matches!(self.origin, Origin::Parameter)
    }

    /// The expression that gives its value, and where that is written.
    pub fn value(&self) -> Option<(&Code, Scope)> {
        match &self.origin {
            Origin::Parameter => None,
            Origin::Let(code) => Some((code, self.scope)),
            Origin::PartArgument(code, scope) => Some((code, *scope)),
        }
    }

    /// A state that uses a part also sees the part's parameters in its own items.
    pub fn is_seen_from(&self, scope: Scope, is_own_state: bool) -> bool {
        self.scope == scope || is_own_state && matches!(self.origin, Origin::PartArgument(..))
    }
}

/// The `Open(ticket)` of a target.
pub struct Given {
    pub state: Name,
    pub parentheses: Group,
    pub values: Vec<Value>,
}

pub enum Value {
    Expression(Vec<Piece>),
    /// `move ticket`
    Move(Ident),
}

impl State {
    pub fn has_data(&self) -> bool {
        !self.fields.is_empty()
    }

    /// They come first among its fields.
    pub fn parameters(&self) -> &[Field] {
        &self.fields[..self.fields.iter().take_while(|it| it.is_parameter()).count()]
    }

    /// `(ticket: Ticket)`, or nothing.
    pub fn signature(&self) -> String {
        let parameters =
            self.parameters().iter().map(|it| format!("{}: {}", it.name, it.type_text()));
        let parameters: Vec<_> = parameters.collect();
        if parameters.is_empty() { String::new() } else { format!("({})", parameters.join(", ")) }
    }
}

impl Field {
    pub fn type_text(&self) -> String {
        let text = self.of_type.to_string().split_whitespace().collect::<Vec<_>>().join(" ");
        let tight = [
            (" <", "<"),
            ("< ", "<"),
            (" >", ">"),
            (" ::", "::"),
            (":: ", "::"),
            ("& ", "&"),
            (" ,", ","),
        ];
        tight.iter().fold(text, |text, (loose, tight)| text.replace(loose, tight))
    }
}

impl Chart {
    pub fn has_data(&self) -> bool {
        self.states.iter().any(State::has_data)
    }

    /// The fields that code in `state` sees, each with its owner, from the inside out.
    pub fn seen(&self, state: StateId, scope: Scope) -> impl Iterator<Item = (StateId, &Field)> {
        self.outwards(state).flat_map(move |owner| {
            let fields = self.states[owner].fields.iter().rev();
            let seen = fields.filter(move |it| it.is_seen_from(scope, owner == state));
            seen.map(move |field| (owner, field))
        })
    }

    /// Whether code in `state` mentions any data.
    pub fn reads_data(&self, state: StateId, scope: Scope, code: &Code) -> bool {
        self.seen(state, scope).any(|(_, field)| code.mentions(&field.name.to_string()))
    }
}
