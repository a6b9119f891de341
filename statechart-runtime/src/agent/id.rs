//! Handles to agents.

use core::cmp::Ordering;
use core::fmt;
use core::hash::{Hash, Hasher};
use core::marker::PhantomData;
use core::sync::atomic::{AtomicU32, Ordering::Relaxed};

use super::MachineAgent;

/// An agent type's position among those of its model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TypeIndex(pub u16);

/// Where an agent is stored in its model. A despawned agent's slot is used again.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct AgentSlot {
    pub of_type: TypeIndex,
    pub index: u32,
}

/// How many agents have had a slot before.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct Generation(pub u32);

/// Tells one model's ids from another's. It differs from run to run, so no result may depend on it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ModelTag(pub u16);

impl ModelTag {
    /// Of every machine. Machines are told apart by the type and generation in their ids.
    pub const MACHINE: Self = Self(0);

    #[cfg(feature = "model")]
    pub fn unique() -> Self {
        static MODELS: AtomicU32 = AtomicU32::new(0);
        Self((next_number(&MODELS) % u32::from(u16::MAX)) as u16 + 1)
    }
}

/// Adds one to a counter, and gives what it was.
pub(crate) fn next_number(counter: &AtomicU32) -> u32 {
    #[cfg(target_has_atomic = "32")]
    return counter.fetch_add(1, Relaxed);
    // A Cortex-M0 can only load and store.
    #[cfg(not(target_has_atomic = "32"))]
    {
        let number = counter.load(Relaxed);
        counter.store(number.wrapping_add(1), Relaxed);
        number
    }
}

/// An [`AgentId`] without its Rust type.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct RawAgentId {
    pub index: u32,
    pub generation: Generation,
    pub of_type: TypeIndex,
    pub model: ModelTag,
}

impl RawAgentId {
    /// Belongs to no model and no machine.
    pub const NOBODY: Self = Self::of_machine(0);

    /// Of the agent of the machine that has this number, of which 48 bits count.
    pub const fn of_machine(number: u64) -> Self {
        Self {
            index: 0,
            generation: Generation(number as u32),
            of_type: TypeIndex((number >> 32) as u16),
            model: ModelTag::MACHINE,
        }
    }

    /// What tells it from the other ids of its model.
    #[inline]
    pub fn key(self) -> (AgentSlot, Generation) {
        (self.slot(), self.generation)
    }

    #[inline]
    pub fn slot(self) -> AgentSlot {
        AgentSlot { of_type: self.of_type, index: self.index }
    }
}

/// A handle to one agent of type `A`, valid in the model or machine that gave it out.
///
/// The id of a despawned agent never reaches a later one.
pub struct AgentId<A> {
    pub(crate) raw: RawAgentId,
    agent: PhantomData<fn() -> A>,
}

impl<A> AgentId<A> {
    #[inline]
    pub(crate) fn new(raw: RawAgentId) -> Self {
        Self { raw, agent: PhantomData }
    }

    /// A dense number among the agents of this type, from 0. A despawned agent's is used again.
    #[inline]
    pub fn index(self) -> usize {
        self.raw.index as usize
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
        self.raw.key() == other.raw.key()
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
        self.raw.key().cmp(&other.raw.key())
    }
}

impl<A> Hash for AgentId<A> {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.raw.key().hash(state);
    }
}

impl<A: MachineAgent> fmt::Debug for AgentId<A> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}", Label { name: None, type_name: A::TYPE_NAME, id: self.raw })
    }
}

#[cfg(feature = "serde")]
impl<A> serde::Serialize for AgentId<A> {
    fn serialize<S: serde::Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        (self.raw.of_type.0, self.raw.index, self.raw.generation.0).serialize(serializer)
    }
}

/// It equals the id that was written, and a machine's id works in the restored machine. A model
/// cannot tell whether it gave the id out, so to every model it is foreign.
#[cfg(feature = "serde")]
impl<'de, A> serde::Deserialize<'de> for AgentId<A> {
    fn deserialize<D: serde::Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let (of_type, index, generation) = serde::Deserialize::deserialize(deserializer)?;
        let (of_type, generation) = (TypeIndex(of_type), Generation(generation));
        Ok(Self::new(RawAgentId { index, generation, of_type, model: ModelTag::MACHINE }))
    }
}

/// How errors and logs speak of an agent: `Press#3`, or `left press (Press#3)`.
pub(crate) struct Label<'a> {
    pub name: Option<&'a str>,
    pub type_name: &'a str,
    pub id: RawAgentId,
}

impl fmt::Display for Label<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(name) = self.name {
            return write!(f, "{name} ({})", Label { name: None, ..*self });
        }
        write!(f, "{}#{}", self.type_name, self.id.index)?;
        if self.id.generation.0 > 0 && self.id.model != ModelTag::MACHINE {
            write!(f, "v{}", self.id.generation.0)?;
        }
        Ok(())
    }
}
