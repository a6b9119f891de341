//! Who listens for which signal.

use alloc::vec::Vec;

use slab::Slab;

use crate::chart::Signal;
use crate::sim::Map;
use crate::sim::agent::Who;

const END: u32 = u32::MAX;

/// For each signal that has listeners, a list of them from the newest to the oldest.
#[derive(Default)]
pub(crate) struct Audience {
    newest: Map<Signal, u32>,
    listeners: Slab<Listener>,
}

struct Listener {
    signal: Signal,
    who: Who,
    newer: u32,
    older: u32,
}

impl Audience {
    pub fn join(&mut self, signal: Signal, who: Who) -> u32 {
        let key = self.listeners.vacant_key() as u32;
        let older = self.newest.insert(signal, key).unwrap_or(END);
        if let Some(older) = self.listeners.get_mut(older as usize) {
            older.newer = key;
        }
        self.listeners.insert(Listener { signal, who, newer: END, older });
        key
    }

    pub fn leave(&mut self, key: u32) {
        let left = self.listeners.remove(key as usize);
        if let Some(older) = self.listeners.get_mut(left.older as usize) {
            older.newer = left.newer;
        }
        match self.listeners.get_mut(left.newer as usize) {
            Some(newer) => newer.older = left.older,
            None if left.older == END => _ = self.newest.remove(&left.signal),
            None => _ = self.newest.insert(left.signal, left.older),
        }
    }

    #[inline]
    pub fn signal(&self, key: u32) -> Signal {
        self.listeners[key as usize].signal
    }

    /// Collects the listeners for a signal that `admit` accepts, newest first.
    pub fn collect(&self, signal: Signal, into: &mut Vec<Who>, mut admit: impl FnMut(Who) -> bool) {
        let mut key = self.newest.get(&signal).copied().unwrap_or(END);
        while let Some(listener) = self.listeners.get(key as usize) {
            if admit(listener.who) {
                into.push(listener.who);
            }
            key = listener.older;
        }
    }
}
