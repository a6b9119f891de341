//! What `cx` does in a model, and the calls of `cx` that only a model has.

use alloc::boxed::Box;
use alloc::string::String;
use core::any::{Any, TypeId, type_name};

use statechart_macros::inlined;

use super::agents::{AgentColumns, AnyPopulation, InFlight, Population, Transit};
use super::commands::{Birth, CommandBuffer, Stage};
use super::event::{Command, Event};
use super::prefetch::Pick;
use super::signals::Fired;
use super::state::ModelState;
use crate::agent::backend::{ChartHandle, Lifecycle, return_in_check};
use crate::agent::event::Observed;
use crate::agent::id::{AgentSlot, ModelTag, RawAgentId, TypeIndex};
use crate::agent::random::{Stream, StreamKey};
use crate::agent::{
    Agent, AgentId, ChartEvent, ChartFor, Cx, Dice, ErrorKind, LivesIn, MachineAgent, ObserverId,
    Scope, View,
};
use crate::chart::{Delay, Signal, StateId};
use crate::conditions::Source;
use crate::engine::Flags;

/// All of a model but the world and the acting agent, which are borrowed apart.
pub(crate) struct ModelCx<'a, S: Scope> {
    pub state: &'a ModelState,
    /// The populations before that of the acting agent, or all of them if no agent acts.
    pub(super) earlier: &'a [Box<dyn AnyPopulation>],
    pub(super) acting: Option<Acting<'a, S>>,
}

pub(super) struct Acting<'a, S: Scope> {
    pub slot: AgentSlot,
    pub known: Option<Known<'a>>,
    /// The number of the code's random stream.
    pub stream: Option<u16>,
    pub later: &'a [Box<dyn AnyPopulation>],
    /// The other agents of its own type.
    pub before: &'a [Option<S>],
    pub after: &'a [Option<S>],
    pub transit: &'a Transit<S::Acting>,
    pub buffer: Option<&'a CommandBuffer<S::Acting>>,
    pub own_type: &'a OwnType<S>,
}

/// What a host has at hand of the acting agent. The compiler can then tell that one `cx.me()` equals
/// another, and belongs to this model.
#[derive(Clone, Copy)]
pub(crate) struct Known<'a> {
    pub id: RawAgentId,
    pub columns: &'a AgentColumns,
}

/// What takes `S: 'static`, which a `Cx` cannot ask for since a machine's agent may borrow.
pub(super) struct OwnType<S: Scope> {
    pub id: TypeId,
    pub as_any: fn(&S) -> &dyn Any,
    pub transit_as_any: fn(&Transit<S::Acting>) -> &dyn Any,
    pub buffer_as_any: fn(&CommandBuffer<S::Acting>) -> &dyn Any,
}

#[inlined]
impl<'a, S: Scope> ModelCx<'a, S> {
    pub fn slot(&self) -> Option<AgentSlot> {
        self.acting.as_ref().map(|acting| acting.slot)
    }

    fn acting(&self) -> &Acting<'a, S> {
        self.acting.as_ref().unwrap_or_else(|| unreachable!("this is only called for an agent"))
    }

    pub fn fail(&self, kind: ErrorKind) {
        self.state.fail(self.slot(), kind);
    }

    pub fn me(&self) -> RawAgentId {
        self.known_id().unwrap_or_else(|| self.state.agents.id(self.acting().slot))
    }

    /// The id of the acting agent, if that takes no look-up.
    fn known_id(&self) -> Option<RawAgentId> {
        Some(self.known()?.id)
    }

    pub fn known(&self) -> Option<Known<'a>> {
        self.acting.as_ref()?.known
    }

    fn tag(&self) -> ModelTag {
        self.known_id().map_or(self.state.agents.tag, |me| me.model)
    }

    fn own_columns(&self) -> &'a AgentColumns {
        let Acting { known, slot, .. } = *self.acting();
        known.map_or_else(|| self.state.agents.columns(slot.of_type), |known| known.columns)
    }

    fn is_me(&self, id: RawAgentId) -> bool {
        match self.known_id() {
            Some(me) => me.key() == id.key(),
            None => self.slot() == Some(id.slot()) && self.state.agents.is_alive(id),
        }
    }

    pub fn has_issued(&self, id: RawAgentId) -> bool {
        id.model == self.tag()
    }

    pub fn now(&self) -> f64 {
        self.state.now()
    }

    pub fn time_after(&self, delay: Delay) -> Result<f64, ErrorKind> {
        self.state.agenda.time_after(delay)
    }

    pub fn note_world_borrowed(&self, is_mutable: bool) {
        let reads = &self.state.reads;
        if size_of::<S::World>() > 0 {
            if is_mutable { &reads.is_world_written } else { &reads.is_world_borrowed }.set(true);
        }
    }

    pub fn is_in(&self, id: RawAgentId, chart: TypeId, state: StateId) -> bool {
        self.state.agents.is_in(id, chart, state)
    }

    pub fn count(&self, chart: TypeId, state: StateId) -> usize {
        self.state.agents.count(chart, state)
    }

    fn deliver_event<M: 'static>(&self, to: RawAgentId, message: M) -> Event {
        let own = self.acting.as_ref().filter(|acting| acting.slot.of_type == to.of_type);
        let key = match own
            .and_then(|own| (&own.transit.messages as &dyn Any).downcast_ref::<InFlight<M>>())
        {
            Some(messages) => messages.put(to.generation, message),
            None => {
                self.state.agents.types.borrow().messages(to.of_type).put(to.generation, message)
            }
        };
        Event::Deliver(to.slot(), key)
    }

    pub fn send<M: 'static>(&self, to: RawAgentId, message: M) {
        self.state.prefetcher.note_send(&self.state.agents, to.slot());
        self.state.agenda.enqueue(self.deliver_event(to, message));
    }

    pub fn send_after<M: 'static>(
        &self,
        delay: Delay,
        to: RawAgentId,
        message: M,
    ) -> Result<(), ErrorKind> {
        let time = self.time_after(delay)?;
        if time < f64::INFINITY {
            self.state.agenda.schedule(time, self.deliver_event(to, message));
        }
        Ok(())
    }

    #[inline]
    pub fn fire(&self, signal: Signal) {
        let (at, by) = (self.state.agenda.next_sequence(), self.state.extensions.running_process());
        self.state.signals.borrow_mut().fire(Fired { signal: signal.key(), at, by });
        self.state.agenda.enqueue(Event::Broadcast);
    }

    pub fn change(&self, id: RawAgentId, change: Lifecycle) {
        if matches!(change, Lifecycle::Stop) && self.is_me(id) {
            self.note_leaving();
        }
        self.state.change(id, change);
    }

    /// The acting agent has asked to be stopped or despawned, and so settles no further.
    fn note_leaving(&self) {
        self.own_columns().statuses[self.acting().slot.index as usize].raise(Flags::LEAVING);
    }

    fn buffer(&self) -> Option<&'a CommandBuffer<S::Acting>> {
        self.acting.as_ref()?.buffer
    }

    fn spawn<B: Agent>(
        &self,
        agent: B,
        chart: Option<&'static ChartHandle>,
        key: StreamKey,
    ) -> RawAgentId {
        let agenda = &self.state.agenda;
        if let Some(Acting { slot, buffer: Some(buffer), own_type, .. }) = self.acting_as::<B>()
            && let Some(buffer) =
                (own_type.buffer_as_any)(buffer).downcast_ref::<CommandBuffer<B>>()
            && chart.is_some_and(|chart| chart.id == buffer.chart)
        {
            if buffer.has_room(Stage::Birth, agenda)
                && let Some((index, generation)) = self.own_columns().turnover.reserve()
            {
                let id = RawAgentId { index, generation, of_type: slot.of_type, model: self.tag() };
                buffer.put_birth(Birth { id, key, agent }, agenda);
                return id;
            }
            core::hint::cold_path();
        }
        let own = self.own_transit();
        let id = self.state.spawn(agent, chart, key, own);
        // Saying these again lets the compiler skip their tests.
        RawAgentId { of_type: own.map_or(id.of_type, |own| own.0), model: self.tag(), ..id }
    }

    fn despawn(&self, id: RawAgentId) {
        let agenda = &self.state.agenda;
        let is_taken = if self.is_me(id) {
            self.note_leaving();
            self.buffer().is_some_and(|buffer| buffer.offer_departure(Command::Despawn, agenda))
        } else {
            self.buffer().is_some_and(|buffer| buffer.offer_victim(id, agenda))
        };
        if !is_taken {
            self.state.command(id, Command::Despawn);
        }
    }

    pub fn set_name(&self, id: RawAgentId, name: String) {
        self.state.agents.set_name(id, name);
    }

    pub fn emit(&self, output: <S::Acting as MachineAgent>::Output, stream: &Stream) {
        let Acting { slot, transit, .. } = self.acting();
        if !transit.is_routed.get() {
            return self.fail(ErrorKind::Unrouted);
        }
        transit.outputs.borrow_mut().push_back((self.me(), stream.offspring(), output));
        self.state.agenda.enqueue(Event::Route(slot.of_type));
    }

    /// The acting agent, if it is of type `B`.
    fn acting_as<B: Agent>(&self) -> Option<&Acting<'a, S>> {
        self.acting.as_ref().filter(|acting| acting.own_type.id == TypeId::of::<B>())
    }

    /// The index and the transit of the type `B`, if that is the acting agent's own.
    fn own_transit<B: Agent>(&self) -> Option<(TypeIndex, &'a Transit<B>)> {
        let Acting { slot, transit, own_type, .. } = self.acting_as::<B>()?;
        Some((slot.of_type, (own_type.transit_as_any)(transit).downcast_ref()?))
    }

    /// The agents of a type other than the acting agent's own.
    #[inline]
    fn population<B: Agent>(&self, of_type: TypeIndex) -> &'a [Option<B>] {
        let place = usize::from(of_type.0);
        let later = || self.acting.as_ref()?.later.get(place.checked_sub(self.earlier.len() + 1)?);
        let population = self
            .earlier
            .get(place)
            .or_else(later)
            .and_then(|any| Population::<B>::of(any.as_ref()));
        population.map_or(&[], |population| &population.agents)
    }

    /// The data of a live agent other than the acting one.
    #[inline]
    fn other<B: Agent>(&self, id: RawAgentId) -> Option<&'a B> {
        let index = self.state.agents.is_alive(id).then_some(id.index as usize)?;
        let Some(acting) = self.acting_as::<B>() else {
            return self.population(id.of_type).get(index)?.as_ref();
        };
        let agent = match index.checked_sub(acting.before.len()) {
            None => &acting.before[index],
            Some(further) => acting.after.get(further.checked_sub(1)?)?,
        };
        (acting.own_type.as_any)(agent.as_ref()?).downcast_ref()
    }

    /// [`other`](Self::other) for many agents, with the work that they share done once.
    #[cfg(feature = "space")]
    pub fn data_of_others<B: Agent>(&self) -> impl Fn(RawAgentId) -> Option<&'a B> + use<'a, S, B>
    where
        S: 'static,
    {
        let (state, is_own) = (self.state, TypeId::of::<S>() == TypeId::of::<B>());
        let own = self.acting.as_ref().filter(|_| is_own);
        let of_type =
            own.map(|own| own.slot.of_type).or_else(|| state.agents.type_index(TypeId::of::<B>()));
        let generations = of_type.map(|of_type| state.agents.generations(of_type));
        let (generations, tag) = (generations.unwrap_or_default(), state.agents.tag);
        let (before, after) = own.map_or((&[][..], &[][..]), |own| (own.before, own.after));
        let foreign =
            of_type.filter(|_| !is_own).map_or(&[][..], |of_type| self.population::<B>(of_type));
        let may_be_gone =
            of_type.is_some_and(|of_type| state.agents.columns(of_type).turnover.is_kept());
        move |id| {
            let index = id.index as usize;
            if id.model != tag {
                state.fail(None, ErrorKind::ForeignId);
                return None;
            } else if may_be_gone {
                core::hint::cold_path();
                (generations.of(id.index) == id.generation).then_some(())?;
            }
            if !is_own {
                return foreign.get(index)?.as_ref();
            }
            let later = after.get(index.wrapping_sub(before.len() + 1));
            let place =
                core::hint::select_unpredictable(index < before.len(), before.get(index), later);
            (place?.as_ref()? as &dyn Any).downcast_ref()
        }
    }

    #[inline]
    pub fn others<B: Agent>(&self) -> impl Iterator<Item = (AgentId<B>, &'a B)> + use<'a, S, B> {
        let agents = &self.state.agents;
        let of_type = agents.type_index(TypeId::of::<B>()).unwrap_or(TypeIndex(u16::MAX));
        let own = self.acting_as::<B>().map(|&Acting { before, after, own_type, .. }| {
            let all = (0..).zip(before).chain((before.len() as u32 + 1..).zip(after));
            all.filter_map(|(index, agent)| {
                Some((index, (own_type.as_any)(agent.as_ref()?).downcast_ref()?))
            })
        });
        let foreign = (0..)
            .zip(self.population::<B>(of_type))
            .filter_map(|(index, agent)| Some((index, agent.as_ref()?)));
        let with_id =
            move |(index, agent)| (AgentId::new(agents.id(AgentSlot { of_type, index })), agent);
        own.into_iter().flatten().chain(foreign).map(with_id)
    }

    /// A uniformly random live agent of a type, which `is_of_others` is the acting agent's own.
    fn pick(&self, of_type: TypeIndex, is_of_others: bool, stream: &Stream) -> Option<RawAgentId> {
        let (columns, progress) = (self.state.agents.columns(of_type), stream.progress());
        let except = self.slot().filter(|_| is_of_others).map(|slot| slot.index);
        let picked = AgentSlot { of_type, index: columns.pick(except, Dice(stream))? };
        self.state.prefetcher.note_pick(|| {
            let acting = self.acting.as_ref()?;
            Some(Pick { by: acting.slot, picked, is_of_others, stream: acting.stream?, progress })
        });
        Some(self.state.agents.id_of(picked, columns.generation(picked.index)))
    }

    pub fn read_world(&self) {
        if size_of::<S::World>() > 0 {
            self.state.reads.note_world(self.acting.is_none());
        }
        if <S::Acting as MachineAgent>::WORLD_HAS_CELLS {
            self.state.reads.note_cells(type_name::<S::World>());
        }
    }

    /// Nothing about an agent changes once it is gone.
    pub fn read_agent(&self, id: RawAgentId) {
        if self.state.agents.is_alive(id) {
            self.state.reads.note(Source::Agent(id.slot()));
        }
    }

    fn read_data_of<B: Agent>(&self) {
        if B::HAS_CELLS {
            self.state.reads.note_cells(type_name::<B>());
        }
    }

    pub fn read_count(&self, chart: TypeId, state: StateId) {
        self.state.reads.note(Source::Count(chart, state));
    }

    pub fn read_identity(&self) {
        self.state.reads.note_identity();
    }
}

impl<'a, S: Scope> Cx<'a, S> {
    /// A uniformly random live agent of type `B`, which may be the caller.
    #[inlined]
    pub fn pick<B: Agent>(&self) -> Option<AgentId<B>> {
        return_in_check!(self.backend, check => check.pick(true));
        let Some(model) = self.backend.model() else {
            return self.backend.only_agent::<B>().map(AgentId::new);
        };
        let of_type = match model.acting_as::<B>() {
            Some(acting) => acting.slot.of_type,
            None => model.state.agents.type_index(TypeId::of::<B>())?,
        };
        model.pick(of_type, false, self.stream).map(AgentId::new)
    }

    /// Another agent's data, or `None` if it has been despawned or was spawned in this very step.
    /// The acting agent's data is `self`, and asking for it here is an error.
    #[inline]
    pub fn agent<B: Agent>(&self, id: AgentId<B>) -> Option<&'a B> {
        return_in_check!(self.backend, check => check.agent(id, None));
        match self.backend.model() {
            _ if !self.backend.accepts(id.raw) => None,
            Some(model) if !model.is_me(id.raw) => model.other(id.raw),
            _ => {
                self.backend.fail(ErrorKind::OwnData);
                None
            }
        }
    }

    /// Every live agent of type `B` but the acting one, by index.
    pub fn others<B: Agent>(&self) -> impl Iterator<Item = (AgentId<B>, &'a B)> + use<'a, S, B> {
        self.backend.others()
    }

    /// Adds a transient agent as this step ends, and starts its chart at this instant.
    /// It is despawned when the chart completes, unless `onCompletion` selects another.
    #[inlined]
    pub fn spawn<B: LivesIn<S::World>>(&self, agent: B, chart: impl ChartFor<B>) -> AgentId<B> {
        let chart = chart.into_chart().map(|chart| chart.handle);
        AgentId::new(match self.backend.model_for("`spawn`") {
            Some(model) => model.spawn(agent, chart, self.stream.offspring()),
            None => RawAgentId::NOBODY,
        })
    }

    /// Runs the exit blocks of a running chart, and removes the agent. Does nothing if it is gone.
    #[inlined]
    pub fn despawn<B: Agent>(&self, id: AgentId<B>) {
        if let Some(model) = self.backend.model_for("`despawn`")
            && self.backend.accepts(id.raw)
        {
            model.despawn(id.raw);
        }
    }

    /// As [`Model::observe`](crate::Model::observe), from now on.
    pub fn observe<B: Agent>(
        &self,
        id: AgentId<B>,
        mut observer: impl FnMut(&ChartEvent) + 'static,
    ) -> ObserverId {
        match self.backend.model_for("`cx.observe`").filter(|_| self.backend.accepts(id.raw)) {
            Some(model) => {
                model.state.observe_agent(id.raw, Box::new(move |event, _| observer(event)))
            }
            None => ObserverId::new(Observed::Everyone),
        }
    }

    /// As [`Model::observe_all`](crate::Model::observe_all), from now on.
    pub fn observe_all<B: LivesIn<S::World>>(
        &self,
        mut observer: impl FnMut(&ChartEvent) + 'static,
    ) -> ObserverId {
        let Some(ModelCx { state, .. }) = self.backend.model_for("`cx.observe_all`") else {
            return ObserverId::new(Observed::Everyone);
        };
        let of_type = state.agents.types.borrow_mut().register::<B>();
        state.observe(Observed::Type(of_type), Box::new(move |event, _| observer(event)))
    }

    /// As [`Model::unobserve`](crate::Model::unobserve).
    pub fn unobserve(&self, observer: ObserverId) -> bool {
        self.backend
            .model_for("`cx.unobserve`")
            .is_some_and(|model| model.state.unobserve(observer))
    }
}

impl<A: Agent> Cx<'_, A> {
    /// A uniformly random live agent of the caller's type, other than the caller.
    #[inlined]
    pub fn pick_other(&self) -> Option<AgentId<A>> {
        return_in_check!(self.backend, check => check.pick(false));
        let model = self.backend.model()?;
        model.pick(model.acting().slot.of_type, true, self.stream).map(AgentId::new)
    }
}

impl<'a, S: Scope> View<'a, S> {
    /// Tells a model what is being read.
    #[inlined]
    pub(crate) fn note(&self, read: impl FnOnce(&ModelCx<'a, S>)) {
        return_in_check!(self.backend, _);
        self.backend.model().map(read);
    }

    /// An agent's data, or `None` if it has been despawned.
    #[inline]
    pub fn agent<B: Agent>(&self, id: AgentId<B>) -> Option<&'a B> {
        return_in_check!(self.backend, check => check.agent(id, self.own));
        if !self.backend.accepts(id.raw) {
            return None;
        }
        let Some(model) = self.backend.model() else {
            let own = self.own?.acting()?.as_any().and_then(<dyn Any>::downcast_ref);
            return own.ok_or(ErrorKind::OwnData).map_err(|kind| self.backend.fail(kind)).ok();
        };
        model.read_agent(id.raw);
        model.read_data_of::<B>();
        if model.is_me(id.raw) {
            (model.acting().own_type.as_any)(self.own?).downcast_ref()
        } else {
            model.other(id.raw)
        }
    }

    /// Every live agent of type `B` but the one that this condition is tested for, by index.
    pub fn others<B: Agent>(&self) -> impl Iterator<Item = (AgentId<B>, &'a B)> + use<'a, S, B> {
        self.note(|model| {
            model.state.reads.note(Source::Type(TypeId::of::<B>()));
            model.read_data_of::<B>();
            model.acting_as::<B>().inspect(|_| model.read_identity());
        });
        self.backend.others()
    }
}
