//! Everything in a model but the user's data. Blocks reach it through shared references.

use alloc::collections::VecDeque;
use alloc::rc::Rc;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::{Cell, OnceCell, RefCell};
use core::sync::atomic::{AtomicU16, Ordering};
use core::time::Duration;

use super::audience::Audience;
use super::clock::Clock;
use super::lookahead::Lookahead;
use super::metering::OwnMeters;
use super::observers::Observers;
use super::office::{Newcomer, Office};
use super::roster::{ALIVE, Roster, Status};
use super::{Event, Layer, Program};
use crate::chart::{Delay, Flags, Layout, Signal, StateId, TriggerKind};
use crate::sim::agent::{Address, Label, Who};
use crate::sim::calendar::{Calendar, Entry};
use crate::sim::stage::check_delay;
use crate::sim::stream::Stream;
use crate::sim::watch::{Reads, Watches};
use crate::sim::{Agent, Error, ErrorKind, Lifecycle, Map, NoWorld, log};

/// Something that a step has queued.
#[derive(Clone, Copy)]
pub(crate) enum Call {
    Deliver(Who, u32),
    Fire(Signal),
    Lifecycle(Address, Lifecycle),
    /// Despawns an agent whose chart has completed, unless it has gone on to another.
    Retire(Address),
    /// Lets the guards and conditions of an agent see a change made from outside.
    Settle(Address),
    /// Starts a process of the layer above.
    Launch(u32),
    /// Tells a resource of the layer above that a request has been released.
    Release(u32),
    /// Tells the layer above of a delivery that it waits for.
    Mail(Who),
    /// Admits the agents that have been spawned.
    Admit,
}

/// A chart that some agent of the model has been given.
pub(crate) struct ChartRecord {
    pub program: &'static Program,
    pub kind: u16,
    /// The agents in each state.
    pub counts: Vec<Cell<usize>>,
}

#[derive(Default)]
pub(crate) struct Core {
    pub clock: Clock,
    /// The time that the call under way runs to.
    pub horizon: f64,
    pub live_agents: usize,
    /// The indices in use or vacant, over all kinds.
    pub places: usize,
    pub tag: u16,
    pub time_unit: Option<Duration>,
    pub rosters: Vec<Roster>,
    pub charts: Vec<ChartRecord>,
    /// More steps are to come before the next calendar event, although none is queued.
    pub is_in_batch: bool,
    /// What is cancelled or released now is cut short by the end of the run.
    pub is_finishing: bool,
    /// A subscriber wants this run's entries, exits and transitions.
    pub is_logged: bool,

    tickets: Cell<u64>,
    pub calendar: RefCell<Calendar>,
    pub lookahead: Lookahead,
    /// About how many calendar entries stand for nothing any more.
    pub stranded: Cell<usize>,
    /// How many of each agent's transition events a `stop` has overtaken.
    pub cancelled: RefCell<Map<Who, u32>>,
    pub queue: RefCell<VecDeque<Call>>,
    pub office: RefCell<Office>,
    pub audience: RefCell<Audience>,
    pub watches: RefCell<Watches>,
    pub reads: Reads,
    pub is_world_written: Cell<bool>,
    /// Conditions, rates or the layer above have something to do when an instant is quiet.
    /// The layer shares it, to ask for that even when the model is out of its reach.
    pub wants_quiet: Rc<Cell<bool>>,
    pub layer: OnceCell<Rc<dyn Layer>>,
    pub observers: RefCell<Observers>,
    pub meters: OwnMeters,
    /// What the layer of statistics keeps.
    #[cfg(feature = "stats")]
    pub ledger: OnceCell<alloc::boxed::Box<dyn core::any::Any>>,
    pub names: RefCell<Map<(Who, u32), String>>,
    pub dead_letters: Cell<u64>,
    pub has_failed: Cell<bool>,
    error: RefCell<Option<Error>>,
}

impl Core {
    pub fn new() -> Self {
        static MODELS: AtomicU16 = AtomicU16::new(0);
        Self {
            tag: MODELS.fetch_add(1, Ordering::Relaxed) % u16::MAX + 1,
            ..Self::default()
        }
    }

    /// A number that is greater than every one before, and never 0.
    #[inline(always)]
    pub fn ticket(&self) -> u64 {
        self.tickets.update(|last| last + 1);
        self.tickets.get()
    }

    #[inline(always)]
    pub fn push(&self, entry: Entry) {
        self.calendar.borrow_mut().push(entry);
    }

    #[inline(never)]
    pub fn schedule(&self, time: f64, event: Event) {
        self.push(event.at(time, self.ticket()));
    }

    #[inline(always)]
    pub fn schedule_immediate(&self, event: Event) {
        let entry = event.at(self.now(), self.ticket());
        self.calendar.borrow_mut().push_immediate(entry);
    }

    /// A checked delay in the model's unit.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn units(&self, delay: Delay, kind: TriggerKind) -> Result<f64, ErrorKind> {
        let units = match delay {
            Delay::Units(units) => units,
            Delay::Exact(exact) => {
                exact.div_duration_f64(self.time_unit.ok_or(ErrorKind::NoTimeUnit)?)
            }
        };
        check_delay(units, kind)
    }

    /// Ends the run, unless it has already ended.
    #[cold]
    pub fn fail(&self, who: Who, kind: ErrorKind) {
        let mut error = Error::new(kind, self.now());
        if who != Who::NOBODY {
            error = error.by(self.label(self.address(who)));
            if let Some(layout) = self.layout(who) {
                error = error.in_chart(layout, self.status(who).tip.get());
            }
        } else if let Some(process) = self.layer.get().and_then(|layer| layer.acting()) {
            error = error.by(process);
        }
        self.has_failed.set(true);
        self.error.borrow_mut().get_or_insert(error);
    }

    #[cold]
    pub fn blame(&self, state: StateId) {
        if let Some(error) = &mut *self.error.borrow_mut() {
            error.blame(state);
        }
    }

    pub fn error(&self) -> Option<Error> {
        self.error.borrow().clone()
    }

    /// Whether an id comes from this model. If not, the run ends with an error.
    pub fn accepts(&self, address: Address) -> bool {
        if address.model != self.tag {
            self.fail(Who::NOBODY, ErrorKind::ForeignId);
        }
        address.model == self.tag
    }

    #[inline]
    pub fn note_world_written<W: 'static>(&self) {
        if TypeId::of::<W>() != TypeId::of::<NoWorld>() {
            self.is_world_written.set(true);
        }
    }
}

/// Finding agents.
impl Core {
    #[inline]
    pub fn roster(&self, who: Who) -> &Roster {
        &self.rosters[usize::from(who.kind)]
    }

    #[inline]
    pub fn status(&self, who: Who) -> &Status {
        &self.roster(who).statuses[who.index as usize]
    }

    #[inline]
    pub fn program(&self, who: Who) -> Option<&'static Program> {
        Some(
            self.charts
                .get(usize::from(self.status(who).chart))?
                .program,
        )
    }

    #[inline]
    pub fn layout(&self, who: Who) -> Option<&'static Layout> {
        Some(self.program(who)?.layout)
    }

    pub fn tips(&self, who: Who) -> impl Iterator<Item = StateId> {
        let further = self.roster(who).tips.row(who.index).iter();
        core::iter::once(self.status(who).tip.get()).chain(further.map(|tip| StateId(tip.get())))
    }

    #[inline]
    pub fn kind_of<A: Agent>(&self) -> Option<u16> {
        let kind = self
            .rosters
            .iter()
            .position(|roster| roster.id == TypeId::of::<A>());
        kind.map(|kind| kind as u16)
    }

    /// The address of whoever is at an index now.
    #[inline]
    pub fn address(&self, who: Who) -> Address {
        self.address_of(who, self.roster(who).generation(who.index))
    }

    #[inline]
    pub fn address_of(&self, who: Who, generation: u32) -> Address {
        Address {
            index: who.index,
            generation,
            kind: who.kind,
            model: self.tag,
        }
    }

    #[inline]
    pub fn is_alive(&self, address: Address) -> bool {
        self.rosters
            .get(usize::from(address.kind))
            .is_some_and(|roster| {
                let status = roster.statuses.get(address.index as usize);
                status.is_some_and(|status| status.has(ALIVE))
                    && roster.generation(address.index) == address.generation
            })
    }

    #[inline]
    pub fn is_in(&self, address: Address, chart: TypeId, state: StateId) -> bool {
        let who = address.who();
        let program = self.is_alive(address).then(|| self.program(who)).flatten();
        program
            .filter(|program| program.id == chart)
            .is_some_and(|Program { layout, .. }| {
                let tip = self.tips(who).nth(layout.state(state).lane.into());
                tip.is_some_and(|tip| layout.contains(state, tip))
            })
    }

    #[inline]
    pub fn count(&self, chart: TypeId, state: StateId) -> usize {
        let record = self.charts.iter().find(|record| record.program.id == chart);
        record.map_or(0, |record| record.counts[state.index()].get())
    }

    pub fn set_name(&self, address: Address, name: String) {
        let roster = self.rosters.get(usize::from(address.kind));
        if roster.is_none_or(|roster| roster.generation(address.index) == address.generation) {
            self.names.borrow_mut().insert(address.key(), name);
        }
    }

    pub fn name(&self, address: Address) -> Option<String> {
        self.names.borrow().get(&address.key()).cloned()
    }

    pub fn label(&self, address: Address) -> String {
        let names = self.names.borrow();
        let label = Label {
            name: names.get(&address.key()).map(String::as_str),
            kind: self.roster(address.who()).name,
            address,
        };
        label.to_string()
    }
}

/// The queued calls.
impl Core {
    #[inline(always)]
    pub fn enqueue(&self, call: Call) {
        self.queue.borrow_mut().push_back(call);
    }

    #[cold]
    pub fn note_dead_letter(&self, to: Address) {
        self.dead_letters.update(|count| count + 1);
        let label = Label {
            name: None,
            kind: self.roster(to.who()).name,
            address: to,
        };
        log::dead_letter(self.now(), &label);
    }

    #[inline]
    pub fn fire(&self, signal: Signal) {
        self.enqueue(Call::Fire(signal));
    }

    pub fn lifecycle(&self, caller: Who, address: Address, change: Lifecycle) {
        if change.is_leaving() && caller == address.who() && self.is_alive(address) {
            self.status(caller).raise(Flags::LEAVING);
        }
        self.enqueue(Call::Lifecycle(address, change));
    }

    pub fn spawn<A: Agent>(
        &self,
        agent: A,
        program: Option<&'static Program>,
        stream: Stream,
    ) -> Address {
        let mut office = self.office.borrow_mut();
        let (who, generation) = office.reserve::<A>();
        if office.expected.is_empty() {
            self.queue.borrow_mut().push_front(Call::Admit);
        }
        office.expected.push_back(who.kind);
        office
            .post(who.kind)
            .newcomers
            .borrow_mut()
            .push_back(Newcomer {
                index: who.index,
                agent,
                program,
                stream,
            });
        let address = self.address_of(who, generation);
        self.enqueue(Call::Lifecycle(address, Lifecycle::Start));
        address
    }
}
