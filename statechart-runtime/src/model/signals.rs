//! Who listens for which signal, and the signals that are on their way.

use alloc::collections::VecDeque;

use slab::Slab;

use crate::agent::id::AgentSlot;
use crate::chart::SignalKey;
use crate::engine::Sequence;
use crate::storage::{Map, key};

key!(
    /// Of one armed `onSignal`, or one wait for a signal.
    ListenerKey(u32)
);

#[derive(Clone, Copy)]
pub(crate) enum Listener {
    Agent(AgentSlot),
    /// A process's wait, by the executor's key for it.
    #[cfg(feature = "process")]
    Process(u32),
}

#[derive(Clone, Copy)]
pub(crate) struct Fired {
    pub signal: SignalKey,
    /// When `fire` was called, and the key of the process that called it, if one did.
    pub at: Sequence,
    pub by: Option<u32>,
}

/// For each signal that has listeners, a list of them from the newest to the oldest.
#[derive(Default)]
pub(crate) struct Signals {
    newest: Map<SignalKey, ListenerKey>,
    listeners: Slab<Link>,
    fired: VecDeque<Fired>,
    /// The signal whose listeners are hearing it, and when they were chosen.
    broadcast: Option<(Fired, Sequence)>,
}

struct Link {
    signal: SignalKey,
    listener: Listener,
    newer: Option<ListenerKey>,
    older: Option<ListenerKey>,
}

impl Signals {
    pub fn listen(&mut self, signal: SignalKey, listener: Listener) -> ListenerKey {
        let key = ListenerKey::at(self.listeners.vacant_key());
        let older = self.newest.insert(signal, key);
        if let Some(older) = older {
            self.listeners[older.index()].newer = Some(key);
        }
        self.listeners.insert(Link { signal, listener, newer: None, older });
        key
    }

    pub fn stop_listening(&mut self, key: ListenerKey) {
        let Link { signal, newer, older, .. } = self.listeners.remove(key.index());
        if let Some(older) = older {
            self.listeners[older.index()].newer = newer;
        }
        match (newer, older) {
            (Some(newer), _) => self.listeners[newer.index()].older = older,
            (None, Some(older)) => _ = self.newest.insert(signal, older),
            (None, None) => _ = self.newest.remove(&signal),
        }
    }

    #[inline]
    pub fn signal_of(&self, key: ListenerKey) -> SignalKey {
        self.listeners[key.index()].signal
    }

    pub fn fire(&mut self, fired: Fired) {
        self.fired.push_back(fired);
    }

    /// Begins to broadcast the oldest signal that has been fired. Gives its listeners, newest first.
    pub fn begin_broadcast(&mut self, now: Sequence) -> impl Iterator<Item = Listener> {
        self.broadcast = self.fired.pop_front().map(|fired| (fired, now));
        let link = |key: Option<ListenerKey>| key.map(|key| &self.listeners[key.index()]);
        let newest = link(self.newest.get(&self.broadcast().0.signal).copied());
        core::iter::successors(newest, move |newer| link(newer.older)).map(|link| link.listener)
    }

    #[inline]
    pub fn broadcast(&self) -> (Fired, Sequence) {
        self.broadcast.unwrap_or_else(|| unreachable!("a signal is heard only after it is fired"))
    }
}
