//! Telling observers and logs what agents' charts do.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::TypeId;

use super::roster::OBSERVED;
use super::{Core, Model};
use crate::chart::{Layout, Occurrence};
use crate::sim::agent::{Address, Who};
use crate::sim::{Agent, AgentId, LivesIn, Map, log};

/// What an observer is told.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct ChartEvent {
    /// When it happened.
    pub time: f64,
    /// What happened.
    pub change: Change,
    /// The name of the agent's chart, if it has one.
    pub chart: Option<&'static str>,
    kind: TypeId,
    pub(crate) address: Address,
    pub(crate) occurrence: Occurrence,
}

impl ChartEvent {
    /// The agent that it happened to, if that is of type `A`.
    pub fn agent<A: Agent>(&self) -> Option<AgentId<A>> {
        (self.kind == TypeId::of::<A>()).then(|| AgentId::new(self.address))
    }
}

/// What happened to an agent. Names are those of states, or of the chart for its own level.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Change {
    /// A state's entry blocks have run.
    Entered(&'static str),
    /// A state's exit blocks have run.
    Exited(&'static str),
    /// A transition's exits and entries are done.
    Transition {
        /// The state in which the request is written.
        from: &'static str,
        /// The target as named.
        to: &'static str,
    },
    /// A message has arrived.
    Delivered,
    /// A message is about to be handled.
    Consumed,
    /// A message has been dropped by `ignore`.
    Ignored,
    /// The chart is about to enter its initial states.
    Started,
    /// The chart has been stopped, or has completed.
    Stopped,
    /// The agent is about to be removed, together with any messages that are waiting.
    Despawned,
}

impl Change {
    fn of(occurrence: Occurrence, layout: Option<&Layout>) -> Option<Self> {
        let name = |state| Some(layout?.state(state).name);
        Some(match occurrence {
            Occurrence::Entered(state) => Self::Entered(name(state)?),
            Occurrence::Exited(state) => Self::Exited(name(state)?),
            Occurrence::Transition(edge) => Self::Transition {
                from: name(layout?.edge(edge).from)?,
                to: name(layout?.edge(edge).to)?,
            },
            Occurrence::Delivered => Self::Delivered,
            Occurrence::Consumed => Self::Consumed,
            Occurrence::Ignored => Self::Ignored,
            Occurrence::Started => Self::Started,
            Occurrence::Stopped => Self::Stopped,
            Occurrence::Despawned => Self::Despawned,
        })
    }
}

/// An attached observer, to give to [`Model::unobserve`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct ObserverId {
    subject: Subject,
    model: u16,
    ticket: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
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
    by_subject: Map<Subject, Vec<Observer>>,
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
        let by_subject = &mut self.observers.borrow_mut().by_subject;
        let own = is_observed.then_some(Subject::Agent(who));
        let shared = roster
            .is_told
            .then_some([Subject::Kind(who.kind), Subject::Everyone]);
        for subject in own.into_iter().chain(shared.into_iter().flatten()) {
            for observer in by_subject.get_mut(&subject).into_iter().flatten() {
                (observer.hear)(&event, self);
            }
        }
    }

    /// Works out anew which kinds have a listener for all their agents.
    pub(super) fn update_hearing(&mut self) {
        let by_subject = &self.observers.get_mut().by_subject;
        let hears_all = self.is_logged || by_subject.contains_key(&Subject::Everyone);
        for (kind, roster) in (0..).zip(&mut self.rosters) {
            roster.is_told = hears_all || by_subject.contains_key(&Subject::Kind(kind));
            roster.is_heard = roster.is_told || roster.meter.is_some();
        }
    }

    pub(super) fn drop_observers(&mut self, who: Who) {
        if self.status(who).has(OBSERVED) {
            self.meters.living.remove(&who);
            self.observers
                .get_mut()
                .by_subject
                .remove(&Subject::Agent(who));
        }
    }

    fn attach(&mut self, subject: Subject, hear: Option<Hear>) -> ObserverId {
        let ticket = self.ticket();
        if let Some(hear) = hear {
            let observers = self
                .observers
                .get_mut()
                .by_subject
                .entry(subject)
                .or_default();
            observers.push(Observer { ticket, hear });
        }
        ObserverId {
            subject,
            model: self.tag,
            ticket,
        }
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
        self.sim
            .core
            .listen_to(id.address, Box::new(move |event, _| observer(event)))
    }

    /// Attaches an observer to all agents of a type, those added or spawned later included.
    /// It hears of each event after the agent's own observers.
    pub fn observe_all<A: LivesIn<W>>(
        &mut self,
        mut observer: impl FnMut(&ChartEvent) + 'static,
    ) -> ObserverId {
        let kind = self.sim.enrol::<A>();
        self.sim
            .core
            .listen_to_all(Some(kind), Box::new(move |event, _| observer(event)))
    }

    /// Detaches an observer, and says whether it was attached. Doing so twice is harmless.
    pub fn unobserve(&mut self, observer: ObserverId) -> bool {
        let core = &mut self.sim.core;
        let by_subject = &mut core.observers.get_mut().by_subject;
        let observers = by_subject.get_mut(&observer.subject);
        let Some(observers) = observers.filter(|_| observer.model == core.tag) else {
            return false;
        };
        let detached = observers
            .extract_if(.., |other| other.ticket == observer.ticket)
            .count();
        if observers.is_empty() {
            by_subject.remove(&observer.subject);
            match observer.subject {
                Subject::Agent(who) if core.own_meter(who).is_some() => {}
                Subject::Agent(who) => core.status(who).lower(OBSERVED),
                Subject::Kind(_) | Subject::Everyone => core.update_hearing(),
            }
        }
        detached > 0
    }

    /// How many observers are attached, to single agents and to types.
    pub fn observer_count(&self) -> usize {
        self.sim
            .core
            .observers
            .borrow()
            .by_subject
            .values()
            .map(Vec::len)
            .sum()
    }
}
