//! Telling observers and logs what agents' charts do.

use alloc::boxed::Box;
use alloc::vec::Vec;

use super::roster::OBSERVED;
use super::{Change, ChartEvent, Core, Model};
use crate::chart::{Layout, Occurrence};
use crate::sim::agent::{Address, Who};
use crate::sim::{Agent, AgentId, LivesIn, Map, log};

/// An attached observer, to give to [`Model::unobserve`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObserverId {
    subject: Subject,
    model: u16,
    ticket: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Subject {
    Everyone,
    Kind(u16),
    Agent(Who),
}

type Hear = Box<dyn FnMut(&ChartEvent, &Core)>;

struct Observer {
    ticket: u64,
    hear: Hear,
}

#[derive(Default)]
pub(crate) struct Observers {
    of_agents: Map<Who, Vec<Observer>>,
    of_kinds: Vec<Vec<Observer>>,
    of_everyone: Vec<Observer>,
}

impl Observers {
    fn of(&mut self, subject: Subject) -> &mut Vec<Observer> {
        match subject {
            Subject::Agent(who) => self.of_agents.entry(who).or_default(),
            Subject::Kind(kind) => {
                let kinds = self.of_kinds.len().max(usize::from(kind) + 1);
                self.of_kinds.resize_with(kinds, Vec::new);
                &mut self.of_kinds[usize::from(kind)]
            }
            Subject::Everyone => &mut self.of_everyone,
        }
    }
}

impl Core {
    /// Tells whoever listens to this agent.
    #[inline]
    pub fn announce(&self, who: Who, occurrence: Occurrence) {
        if self.roster(who).is_heard || self.status(who).has(OBSERVED) {
            self.tell(who, occurrence);
        }
    }

    /// [`announce`](Self::announce), for a caller that knows that somebody listens.
    #[inline(never)]
    pub(super) fn tell(&self, who: Who, occurrence: Occurrence) {
        let (roster, is_observed) = (self.roster(who), self.status(who).has(OBSERVED));
        for meter in self.meters_of(who) {
            meter.note(self.now(), self.status(who).chart, occurrence);
        }
        let (layout, address) = (self.layout(who), self.address(who));
        if let Some(layout) = layout.filter(|_| self.is_logged && log::covers(occurrence)) {
            log::occurrence(self.now(), &self.label(address), layout, occurrence);
        }
        let Some(change) = Change::of(occurrence, layout) else {
            return;
        };
        let event = ChartEvent {
            time: self.now(),
            change,
            chart: layout.map(Layout::name),
            kind: roster.id,
            address,
            occurrence,
        };
        let observers = &mut *self.observers.borrow_mut();
        let tell_each = |observers: Option<&mut Vec<Observer>>| {
            for observer in observers.map_or(&mut [][..], Vec::as_mut_slice) {
                (observer.hear)(&event, self);
            }
        };
        if is_observed {
            tell_each(observers.of_agents.get_mut(&who));
        }
        tell_each(observers.of_kinds.get_mut(usize::from(who.kind)));
        tell_each(Some(&mut observers.of_everyone));
    }

    /// Works out anew which kinds have a listener for all their agents.
    pub(super) fn update_hearing(&mut self) {
        let observers = self.observers.get_mut();
        let hears_all = self.is_logged || !observers.of_everyone.is_empty();
        for (kind, roster) in (0..).zip(&mut self.rosters) {
            roster.is_told =
                hears_all || observers.of_kinds.get(kind).is_some_and(|own| !own.is_empty());
            roster.is_heard = roster.is_told || roster.meter.is_some();
        }
    }

    pub(super) fn drop_observers(&mut self, who: Who) {
        if self.status(who).has(OBSERVED) {
            self.meters.living.remove(&who);
            self.observers.get_mut().of_agents.remove(&who);
        }
    }

    fn attach(&mut self, subject: Subject, hear: Option<Hear>) -> ObserverId {
        let ticket = self.ticket();
        if let Some(hear) = hear {
            self.observers.get_mut().of(subject).push(Observer { ticket, hear });
        }
        ObserverId { subject, model: self.tag, ticket }
    }

    pub fn listen_to(&mut self, address: Address, hear: Hear) -> ObserverId {
        let (who, is_local) = (address.who(), self.is_local(address));
        if is_local {
            self.status(who).raise(OBSERVED);
        }
        self.attach(Subject::Agent(who), is_local.then_some(hear))
    }

    /// Listens to the agents of one kind, or of every kind.
    pub fn listen_to_all(&mut self, kind: Option<u16>, hear: Hear) -> ObserverId {
        let id = self.attach(kind.map_or(Subject::Everyone, Subject::Kind), Some(hear));
        self.update_hearing();
        id
    }

    pub(crate) fn is_local(&self, address: Address) -> bool {
        self.accepts(address) && self.is_alive(address)
    }
}

impl<W: 'static> Model<W> {
    /// Attaches an observer to one agent, until it is detached or the agent is despawned.
    pub fn observe<A: Agent>(
        &mut self,
        id: AgentId<A>,
        mut observer: impl FnMut(&ChartEvent) + 'static,
    ) -> ObserverId {
        self.sim.core.listen_to(id.address, Box::new(move |event, _| observer(event)))
    }

    /// Attaches an observer to all agents of a type, those added or spawned later included.
    /// It hears of each event after the agent's own observers.
    pub fn observe_all<A: LivesIn<W>>(
        &mut self,
        mut observer: impl FnMut(&ChartEvent) + 'static,
    ) -> ObserverId {
        let kind = self.sim.enrol::<A>();
        self.sim.core.listen_to_all(Some(kind), Box::new(move |event, _| observer(event)))
    }

    /// Detaches an observer, and says whether it was attached. Doing so twice is harmless.
    pub fn unobserve(&mut self, observer: ObserverId) -> bool {
        let core = &mut self.sim.core;
        if observer.model != core.tag {
            return false;
        }
        let observers = core.observers.get_mut().of(observer.subject);
        let detached = observers.extract_if(.., |other| other.ticket == observer.ticket).count();
        if observers.is_empty() {
            match observer.subject {
                Subject::Agent(who) => {
                    core.observers.get_mut().of_agents.remove(&who);
                    if detached > 0 && core.own_meter(who).is_none() {
                        core.status(who).lower(OBSERVED);
                    }
                }
                Subject::Kind(_) | Subject::Everyone => core.update_hearing(),
            }
        }
        detached > 0
    }

    /// How many observers are attached, to single agents and to types.
    pub fn observer_count(&self) -> usize {
        let observers = self.sim.core.observers.borrow();
        let lists = observers.of_agents.values().chain(&observers.of_kinds);
        lists.chain([&observers.of_everyone]).map(Vec::len).sum()
    }
}
