//! Telling observers, the log and the statistics what agents do.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::agents::flags;
use super::extensions;
use super::state::ModelState;
use crate::agent::event::{ChartEvent, Observed, ObserverId, Origin, TraceEvent};
use crate::agent::id::{AgentSlot, RawAgentId, TypeIndex};
use crate::engine::Flags;
use crate::storage::Map;

pub(crate) type Observer = Box<dyn FnMut(&ChartEvent, &ModelState)>;

type List = Vec<(ObserverId, Observer)>;

#[derive(Default)]
pub(crate) struct Observers {
    of_agents: Map<AgentSlot, List>,
    of_types: Vec<List>,
    of_everyone: List,
    /// A subscriber wants this run's entries, exits and transitions.
    is_logged: bool,
}

impl Observers {
    fn list(&mut self, observed: Observed) -> &mut List {
        match observed {
            Observed::Agent(slot) => self.of_agents.entry(slot).or_default(),
            Observed::Type(of_type) => {
                let place = usize::from(of_type.0);
                self.of_types.resize_with(self.of_types.len().max(place + 1), Vec::new);
                &mut self.of_types[place]
            }
            Observed::Everyone => &mut self.of_everyone,
        }
    }

    fn hear_all_of(&self, of_type: TypeIndex) -> bool {
        let of_type = self.of_types.get(usize::from(of_type.0));
        self.is_logged
            || !self.of_everyone.is_empty()
            || of_type.is_some_and(|list| !list.is_empty())
    }

    #[inline]
    pub fn has_own(&self, slot: AgentSlot) -> bool {
        !self.of_agents.is_empty() && self.of_agents.contains_key(&slot)
    }

    /// An agent has been despawned.
    pub fn forget(&mut self, slot: AgentSlot) {
        self.of_agents.remove(&slot);
    }

    pub fn count(&self) -> usize {
        self.of_agents.values().chain(&self.of_types).chain([&self.of_everyone]).map(Vec::len).sum()
    }

    #[inline]
    pub fn has_any_own(&self) -> bool {
        !self.of_agents.is_empty()
    }

    /// Those that hear of one agent: its own, its type's and everyone's.
    pub fn count_of(&self, slot: AgentSlot) -> usize {
        let lists = [
            self.of_agents.get(&slot),
            self.of_types.get(usize::from(slot.of_type.0)),
            Some(&self.of_everyone),
        ];
        lists.into_iter().flatten().map(Vec::len).sum()
    }
}

impl ModelState {
    #[inline]
    pub fn notify(&self, slot: AgentSlot, event: TraceEvent) {
        if self.agents.status(slot).has(flags::OBSERVED | flags::RECORDED) {
            self.notify_all(slot, event);
        }
    }

    #[inline(never)]
    pub(super) fn notify_all(&self, slot: AgentSlot, event: TraceEvent) {
        extensions::record(self, slot, event);
        let (agents, observers) = (&self.agents, &mut *self.observers.borrow_mut());
        let (id, chart, columns) =
            (agents.id(slot), agents.chart(slot), agents.columns(slot.of_type));
        let layout = chart.map(|chart| chart.layout);
        #[cfg(feature = "tracing")]
        if let Some(layout) = layout.filter(|_| observers.is_logged) {
            crate::agent::log::event(self.now(), || agents.label(id), layout, event);
        }
        let origin = Origin {
            id,
            type_id: Some(columns.type_id),
            type_name: "",
            chart_id: chart.map(|chart| chart.id),
        };
        let event = ChartEvent::new(self.now(), origin, layout, event);
        let own = if observers.has_own(slot) { observers.of_agents.get_mut(&slot) } else { None };
        let lists = [
            own,
            observers.of_types.get_mut(usize::from(slot.of_type.0)),
            Some(&mut observers.of_everyone),
        ];
        for list in lists.into_iter().flatten() {
            list.iter_mut().for_each(|(_, observer)| observer(&event, self));
        }
    }

    pub fn observe(&self, observed: Observed, observer: Observer) -> ObserverId {
        let id = ObserverId::new(observed);
        self.observers.borrow_mut().list(observed).push((id, observer));
        self.update_flags(observed);
        id
    }

    /// An observer of an agent that is gone is not kept.
    pub fn observe_agent(&self, id: RawAgentId, observer: Observer) -> ObserverId {
        let observed = Observed::Agent(id.slot());
        if self.accepts(id) && self.agents.exists(id) {
            self.observe(observed, observer)
        } else {
            ObserverId::new(observed)
        }
    }

    pub fn unobserve(&self, id: ObserverId) -> bool {
        let mut observers = self.observers.borrow_mut();
        let list = observers.list(id.observed);
        let detached = list.extract_if(.., |(other, _)| *other == id).next();
        if let (Observed::Agent(slot), true) = (id.observed, list.is_empty()) {
            observers.forget(slot);
        }
        drop(observers);
        detached.inspect(|_| self.update_flags(id.observed)).is_some()
    }

    /// A subscriber may have come or gone since the last call.
    pub(super) fn follow_log_level(&mut self) {
        #[cfg(feature = "tracing")]
        if self.observers.get_mut().is_logged != crate::agent::log::is_wanted() {
            self.observers.get_mut().is_logged ^= true;
            self.update_flags(Observed::Everyone);
        }
    }

    fn update_flags(&self, observed: Observed) {
        let types = self.agents.type_indices();
        match observed {
            Observed::Everyone => types.for_each(|of_type| self.update_observed(of_type)),
            Observed::Type(one) => types
                .filter(|&of_type| of_type == one)
                .for_each(|of_type| self.update_observed(of_type)),
            // One that has only just been spawned gets its flag when it is inserted.
            Observed::Agent(slot) => {
                let columns = self.agents.columns.get(usize::from(slot.of_type.0));
                if columns.is_some_and(|columns| (slot.index as usize) < columns.statuses.len()) {
                    self.update_own_flag(slot);
                }
            }
        }
    }

    /// Flags all the agents of a type as observed, or ceases to.
    pub(super) fn update_observed(&self, of_type: TypeIndex) {
        let (common, is_heard) = (
            &self.agents.columns(of_type).common_flags,
            self.observers.borrow().hear_all_of(of_type),
        );
        if common.get().any(flags::OBSERVED) != is_heard {
            common.set(common.get().without(flags::OBSERVED).with_if(is_heard, flags::OBSERVED));
            self.agents.slots_of(of_type).for_each(|slot| self.update_own_flag(slot));
        }
    }

    pub fn update_own_flag(&self, slot: AgentSlot) {
        let (status, common) =
            (self.agents.status(slot), self.agents.columns(slot.of_type).common_flags.get());
        let has_own = self.observers.borrow().has_own(slot) || self.extensions.has_own_totals(slot);
        if status.has(flags::ALIVE) {
            status.lower(flags::OBSERVED);
            status.raise(common | Flags::NONE.with_if(has_own, flags::OBSERVED));
        }
    }
}
