//! Agents and their handles.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;

/// The data of one kind of agent. Write `#[derive(Agent)]` to implement it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an agent",
    label = "not an agent",
    note = "put `#[derive(Agent)]` on the definition of `{Self}`"
)]
pub trait Agent: Sized + 'static {
    /// What its mailbox takes: `#[agent(message = ..)]`, or else [`NoMessage`].
    type Message: 'static;
    /// The shared state that it sees: `#[agent(world = ..)]`, or else [`NoWorld`].
    type World: 'static;
    /// The type's bare name, which errors show and random streams are derived from.
    const NAME: &'static str;
}

/// An agent that can join a model whose world is `W`.
///
/// `#[derive(Agent)]` implements it for the agent's own world, or for every world if it names none.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not an agent of the world `{W}`",
    label = "does not live in `{W}`",
    note = "agents have `#[derive(Agent)]`, and those that name a world with `#[agent(world = ..)]` must name the same one as their model and as the agent that spawns them"
)]
pub trait LivesIn<W>: Agent {}

/// The message type of an agent that takes no messages. It has no values.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum NoMessage {}

/// The world of an agent that names none.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct NoWorld;

/// Where an agent is stored: its type's number in the model, and its place within the type.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Who {
    pub kind: u16,
    pub index: u32,
}

impl Who {
    /// Stands for code outside every agent.
    pub const NOBODY: Self = Self { kind: u16::MAX, index: 0 };
    /// The kinds of listeners and conditions in the layers above, whose index is their key there.
    pub const PROCESSES: u16 = u16::MAX - 1;
    pub const RESOURCES: u16 = u16::MAX - 2;

    #[inline]
    pub fn is_agent(self) -> bool {
        self.kind < Self::RESOURCES
    }
}

/// An [`AgentId`] without its type.
#[derive(Clone, Copy)]
pub(crate) struct Address {
    pub index: u32,
    /// How many agents have held this index before.
    pub generation: u32,
    pub kind: u16,
    /// Tells an id from another model. It differs from run to run, so nothing else may look at it.
    pub model: u16,
}

impl Address {
    /// No model's tag is 0.
    pub const NOWHERE: Self = Self { index: 0, generation: 0, kind: 1, model: 0 };

    #[inline]
    pub fn key(self) -> (Who, u32) {
        (self.who(), self.generation)
    }

    #[inline]
    pub fn who(self) -> Who {
        Who { kind: self.kind, index: self.index }
    }
}

impl PartialEq for Address {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl fmt::Debug for Address {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.key().fmt(f)
    }
}

/// A handle to one agent of type `A`, valid in the model that gave it out.
///
/// The id of a despawned agent never reaches a later one.
pub struct AgentId<A> {
    pub(crate) address: Address,
    agent: PhantomData<fn() -> A>,
}

impl<A> AgentId<A> {
    #[inline]
    pub(crate) fn new(address: Address) -> Self {
        Self { address, agent: PhantomData }
    }

    /// A dense number among the agents of this type, from 0. A despawned agent's is used again.
    #[inline]
    pub fn index(self) -> usize {
        self.address.index as usize
    }
}

impl<A> Clone for AgentId<A> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<A> Copy for AgentId<A> {}

impl<A> PartialEq for AgentId<A> {
    fn eq(&self, other: &Self) -> bool {
        self.address == other.address
    }
}

impl<A> Eq for AgentId<A> {}

impl<A> PartialOrd for AgentId<A> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<A> Ord for AgentId<A> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.address.key().cmp(&other.address.key())
    }
}

impl<A> Hash for AgentId<A> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.address.key().hash(state);
    }
}

impl<A: Agent> fmt::Debug for AgentId<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let label = Label { name: None, kind: A::NAME, address: self.address };
        write!(f, "{label}")
    }
}

/// How errors and logs speak of an agent: `Press#3`, or `left press (Press#3)`.
pub(crate) struct Label<'a> {
    pub name: Option<&'a str>,
    pub kind: &'static str,
    pub address: Address,
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.name {
            return write!(f, "{name} ({})", Label { name: None, ..*self });
        }
        write!(f, "{}#{}", self.kind, self.address.index)?;
        match self.address.generation {
            0 => Ok(()),
            generation => write!(f, "v{generation}"),
        }
    }
}
