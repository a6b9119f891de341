//! What a model's calendar entries stand for.

use crate::chart::TriggerId;
use crate::sim::agent::Who;
use crate::sim::calendar::Entry;

/// An entry's `order` is its ticket, then this many bits that say what it is.
pub(crate) const TAG_BITS: u32 = 16;
const VARIANT_BITS: u32 = 3;
pub(super) const MOST_KINDS: usize = 1 << (TAG_BITS - VARIANT_BITS);

#[derive(Clone, Copy)]
pub(crate) enum Event {
    /// The earliest of an agent's timers, unless that has changed since.
    Timer(Who, TriggerId),
    Letter(Who, u32),
    Closure(u32),
    /// The next firing among agents that share a rate.
    Hazard(u32),
    /// The end of a process's wait, with two numbers of its layer.
    Wake(u32, u32),
}

impl Event {
    #[inline]
    pub fn at(self, time: f64, ticket: u64) -> Entry {
        let (variant, kind, index, extra) = match self {
            Self::Timer(who, trigger) => (0, who.kind, who.index, trigger.0.into()),
            Self::Letter(who, letter) => (2, who.kind, who.index, letter),
            Self::Closure(key) => (3, 0, key, 0),
            Self::Hazard(group) => (4, 0, group, 0),
            Self::Wake(key, extra) => (5, 0, key, extra),
        };
        Entry {
            time,
            order: ticket << TAG_BITS | u64::from(kind << VARIANT_BITS | variant),
            index,
            extra,
        }
    }

    #[inline]
    pub fn of(entry: &Entry) -> Self {
        let who = Who { kind: entry.order as u16 >> VARIANT_BITS, index: entry.index };
        match entry.order % (1 << VARIANT_BITS) {
            0 => Self::Timer(who, TriggerId(entry.extra as u16)),
            2 => Self::Letter(who, entry.extra),
            3 => Self::Closure(entry.index),
            4 => Self::Hazard(entry.index),
            _ => Self::Wake(entry.index, entry.extra),
        }
    }

    #[inline]
    pub fn agent_of(entry: &Entry) -> Option<Who> {
        match Self::of(entry) {
            Self::Timer(who, _) | Self::Letter(who, _) => Some(who),
            _ => None,
        }
    }
}
