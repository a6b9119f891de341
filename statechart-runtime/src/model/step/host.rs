//! How the engine reads and changes one agent of a model during a step.

use alloc::boxed::Box;
use core::any::{Any, TypeId, type_name};
use core::cell::Cell;

use statechart_macros::inlined;

use super::borrow::{AgentBorrow, DataBorrow};
use super::commands::has_buffer;
use crate::agent::code::{ChartData, Claim, Leaves, RunsOn};
use crate::agent::data::StateData;
use crate::agent::event::TraceEvent;
use crate::agent::future::Awaited;
use crate::agent::id::{AgentSlot, Generation, ModelTag, RawAgentId};
use crate::agent::random::Stream;
use crate::agent::{Agent, Chart, Cx, Dice, ErrorKind};
use crate::calendar::Entry;
use crate::chart::{
    Delay, EdgeId, Polling, Signal, SignalKey, Site, StateId, TriggerId, TriggerKind,
};
use crate::conditions::{Owner, Watch, WatchKey};
use crate::engine::{self, Flags, Guarded, Halt, Host, Mail, Scratch, Shape, StepResult};
use crate::model::agents::{
    AgentColumns, ChartIndex, Generations, MessageKey, Row, RowShape, Status, Subscription, flags,
};
use crate::model::commands::CommandBuffer;
use crate::model::context::Known;
use crate::model::event::Command;
use crate::model::extensions::{self, TypeTotals};
use crate::model::rounds::Turn;
use crate::model::signals::{Listener, ListenerKey};
use crate::model::state::{ModelState, Simulation};
use crate::model::time;
use crate::storage::{Blank, Rows};

const FOREIGN_FUTURE: &str = "`onAwait` was given a future that is not the model's, which has no \
    place in simulated time; await a process, as in `onAwait(x = async move |p| { .. })`";

pub(super) struct ModelHost<'a, C: Chart + RunsOn<A>, A: Agent> {
    pub agent: AgentBorrow<'a, A>,
    data: DataBorrow<'a, ChartData<C, A>>,
    pub columns: &'a AgentColumns,
    /// These two are not kept up in a chart with rounds, since a turn seldom needs them.
    status: &'a Status,
    row: &'a [Cell<u64>],
    /// Some of the columns, at hand for a [switch](Self::switch_agent).
    statuses: &'a [Status],
    rows: Rows<'a, u64>,
    generations: Generations<'a>,
    tag: ModelTag,
    /// The agents that it can [switch](Self::switch_agent) to have this chart.
    pub chart: ChartIndex,
    pub counts: &'a [Cell<usize>],
    totals: Option<TypeTotals<'a>>,
    /// Agents with one of these flags have something to do when a step ends. All are `ALIVE`.
    ends_slowly: Flags,
    scratch: Scratch<C, ChartData<C, A>>,
    has_set_timers: bool,
    pub turn: Turn,
    pub buffer: CommandBuffer<A>,
    /// The rate that has fired in this step, and has to draw its next firing.
    fired_rate: Option<WatchKey>,
}

#[inlined]
impl<'a, C: Chart + RunsOn<A>, A: Agent> ModelHost<'a, C, A> {
    const HAS_CELLS: bool = A::HAS_CELLS || <ChartData<C, A>>::HAS_CELLS;
    pub const HAS_BUFFER: bool = has_buffer::<A>(C::LAYOUT);
    /// Of the code that runs out of line, only that of completion is likely to need it.
    const LENDS_BUFFER: bool = Self::HAS_BUFFER && Self::SHAPE.has_final;
    const ROW: RowShape = Row::shape(C::LAYOUT);
    pub const HAS_TIMERS: bool = Self::ROW.0 > 0;
    const ROW_WIDTH: usize = Row::width(Self::ROW);

    pub fn new(simulation: &'a mut Simulation, slot: AgentSlot) -> Self {
        let (agent, data) = AgentBorrow::with_data(simulation, slot);
        let (state, columns) = (agent.state, agent.state.agents.columns(slot.of_type));
        let status = &columns.statuses[slot.index as usize];
        let chart = status.chart.get();
        Self {
            agent,
            data,
            columns,
            status,
            row: columns.rows.rows().start_of(slot.index, Self::ROW_WIDTH),
            statuses: &columns.statuses,
            rows: columns.rows.rows(),
            generations: columns.turnover.generations(),
            tag: state.agents.tag,
            chart: if state.agenda.avoids_short_cuts { ChartIndex::UNUSED } else { chart },
            counts: &state.agents.charts[chart.index()].counts[..C::LAYOUT.states.len()],
            totals: state.extensions.type_totals(slot.of_type, chart),
            ends_slowly: (flags::WATCHED | flags::HAS_MAILBOX)
                .with_if(columns.is_watched.get(), flags::ALIVE),
            scratch: Blank::BLANK,
            has_set_timers: false,
            turn: Turn::NONE,
            buffer: CommandBuffer::new(TypeId::of::<C>(), false),
            fired_rate: None,
        }
    }

    /// Becomes the host of another agent of its type, if that has the same chart.
    pub fn switch_agent(&mut self, index: u32) -> bool {
        let is_alike = self.statuses[index as usize].chart.get() == self.chart;
        if is_alike {
            self.switch_to_alike(index);
        }
        is_alike
    }

    /// Becomes the host of an agent that is known to have the same type and chart.
    pub fn switch_to_alike(&mut self, index: u32) {
        self.switch_to(index);
        debug_assert!(self.status().chart.get() == self.chart);
    }

    /// The same for an agent that is about to be given the chart.
    pub fn switch_to(&mut self, index: u32) {
        self.agent.slot.index = index;
        if const { !Self::SHAPE.has_rounds } {
            self.status = &self.statuses[index as usize];
            self.row = self.rows.start_of(index, Self::ROW_WIDTH);
        }
    }

    pub fn state(&self) -> &'a ModelState {
        self.agent.state
    }

    pub fn slot(&self) -> AgentSlot {
        self.agent.slot
    }

    pub fn takes_short_cuts(&self) -> bool {
        self.chart != ChartIndex::UNUSED
    }

    pub fn generation_of(&self, index: u32) -> Generation {
        self.generations.of(index)
    }

    pub fn status(&self) -> &'a Status {
        if const { Self::SHAPE.has_rounds } {
            return &self.statuses[self.slot().index as usize];
        }
        self.status
    }

    pub fn row(&self) -> Row<'a> {
        if const { Self::SHAPE.has_rounds } {
            return self.row_of(self.slot().index);
        }
        Row::new(&self.row[..Self::ROW_WIDTH], Self::ROW)
    }

    pub fn row_of(&self, index: u32) -> Row<'a> {
        Row::new(self.rows.start_of(index, Self::ROW_WIDTH), Self::ROW)
    }

    /// Whether an entry that has fallen due is a timer that is on. It is then the earliest.
    pub fn take_entry(&mut self, entry: &Entry) -> bool {
        let is_current = self.row().has_timer_of(entry);
        if is_current {
            self.row().forget_entry();
            self.has_set_timers = true;
        }
        is_current
    }

    /// An entry that has fallen due at this time is no timer that is on.
    pub fn pass_over(&self, time: f64) {
        self.state().reschedule(self.slot(), self.row(), time);
    }

    /// A message that was on its way, unless the agent that it was meant for is gone.
    pub fn receive(&self, key: MessageKey) -> Option<A::Message> {
        let (generation, message) = self.agent.transit.messages.take(key);
        if generation == self.generation_of(self.slot().index) {
            return message;
        }
        let agents = &self.state().agents;
        agents.note_dead_letter(agents.id_of(self.slot(), generation), self.state().now());
        None
    }

    /// Brings the calendar and the conditions up to date with the step that has been taken.
    pub fn end_step(&mut self) {
        let (state, slot) = (self.state(), self.slot());
        self.schedule_timers();
        if const { Self::SHAPE.has_watches() } {
            let own = self.watches().filter(|_| Self::SHAPE.has_own_watches);
            state.note_own_step(own, self.fired_rate.take());
        }
        if self.status().has(self.ends_slowly) {
            core::hint::cold_path();
            state.note_step(slot);
            if self.status().has(flags::HAS_MAILBOX) {
                self.out_of_line(Self::tidy_mailbox);
            }
        }
    }

    /// [`end_step`](Self::end_step), for a step that the agenda has given as an event of its own.
    pub fn end_event(&mut self) -> StepResult {
        if const { Self::SHAPE.has_watches() } {
            self.schedule_timers();
            let is_alone = self.takes_short_cuts()
                && !self.has_commands()
                && !self.status().has(self.ends_slowly);
            if is_alone && self.state().agenda.is_instant_over() && self.update_watches()? {
                return Ok(());
            }
        }
        self.end_step();
        Ok(())
    }

    fn schedule_timers(&mut self) {
        if const { Self::HAS_TIMERS } && core::mem::take(&mut self.has_set_timers) {
            self.state().schedule_timers(self.slot(), self.row());
        }
    }

    fn watches(&self) -> impl Iterator<Item = WatchKey> + use<'a, C, A> {
        self.subscriptions().iter().filter_map(|cell| cell.get().watch())
    }

    fn subscriptions(&self) -> &'a [Cell<Subscription>] {
        let slots = C::LAYOUT.needs.subscriptions.into();
        self.columns.subscriptions.rows().start_of(self.slot().index, slots)
    }

    /// A short cut for a step that is the last of its instant: does on the spot what the end of the
    /// instant would do for the agent's conditions and rates. Says false, having changed nothing,
    /// if a condition holds or a watch may read more than its agent.
    fn update_watches(&mut self) -> StepResult<bool> {
        let state = self.state();
        let own = |key| state.conditions.borrow().trigger_if_own(key);
        for subscription in if Self::SHAPE.has_own_watches { self.subscriptions() } else { &[] } {
            let Some(trigger) = subscription.get().watch().and_then(own) else { continue };
            let row = C::LAYOUT.trigger(trigger);
            let is_condition =
                Self::SHAPE.has(TriggerKind::Condition) && row.kind == TriggerKind::Condition;
            if row.expression.mentions_cx || is_condition && engine::condition_holds(self, trigger)?
            {
                return Ok(false);
            }
        }
        if const { Self::SHAPE.has(TriggerKind::Rate) } {
            let fired = self.fired_rate.take();
            for key in self.watches() {
                let Some((trigger, old)) = state.conditions.borrow().rate_of(key) else { continue };
                let is_own = Self::SHAPE.has_own_watches && own(key).is_some();
                let rate = if is_own { engine::current_rate(self, trigger)? } else { old };
                if rate != old {
                    state.conditions.borrow_mut().set_own_rate(key, rate);
                }
                if rate != old || fired == Some(key) {
                    let number = C::LAYOUT.trigger(trigger).expression.stream.unwrap_or_default();
                    let stream =
                        state.agents.next_stream(self.slot(), self.row(), C::LAYOUT, number);
                    self.set_timer(trigger, state.now() + Dice(&stream).wait_at(rate));
                }
            }
            self.schedule_timers();
        }
        Ok(true)
    }

    /// Watches the guards while messages wait, and gives the mailbox back when none does.
    #[inline(never)]
    fn tidy_mailbox(&mut self) {
        let (state, slot, has_mail) = (self.state(), self.slot(), self.status().has(Flags::MAIL));
        match &mut self.agent.mailbox().0.watch {
            watch @ None if Self::SHAPE.has_guards && has_mail => {
                let reads_self =
                    C::LAYOUT.triggers.iter().any(|item| item.is_guarded && item.reads_self);
                let cells = (Self::HAS_CELLS && reads_self).then(type_name::<A>);
                *watch = Some(state.arm(Watch { cells, ..Watch::of(Owner::Guards(slot)) }, None));
            }
            watch if !has_mail => {
                watch.take().into_iter().for_each(|key| state.conditions.borrow_mut().disarm(key))
            }
            _ => {}
        }
        // A process that waits on the mailbox remembers how far it has read.
        if !has_mail && !self.status().has(flags::AWAITED) {
            self.status().lower(flags::HAS_MAILBOX);
            self.agent.give_mailbox_back();
        }
    }

    fn set_timer(&mut self, trigger: TriggerId, deadline: f64) {
        let sequence = self.state().agenda.next_sequence();
        self.row().start_timer(C::LAYOUT.trigger(trigger).timer, trigger, deadline, sequence);
        self.has_set_timers = true;
    }

    fn subscription(&self, trigger: TriggerId) -> &'a Cell<Subscription> {
        self.columns
            .subscriptions
            .cell(self.slot().index, C::LAYOUT.trigger(trigger).subscription.into())
    }

    fn leaf_cell(&self, state: StateId) -> &'a Cell<StateId> {
        match C::LAYOUT.state(state).lane.checked_sub(1).filter(|_| Self::SHAPE.has_regions) {
            Some(further) => self.columns.further_leaves.cell(self.slot().index, further.into()),
            None => &self.status().leaf,
        }
    }

    #[inline(never)]
    fn arm_watch(state: &ModelState, slot: AgentSlot, trigger: TriggerId) -> WatchKey {
        let row = C::LAYOUT.trigger(trigger);
        let (is_rate, reads_own) =
            (row.kind == TriggerKind::Rate, row.reads_self || row.reads_states);
        // Without short cuts, a condition is tested for each agent at every instant.
        let is_plain = state.agenda.avoids_short_cuts && !is_rate;
        let polling = if is_plain { Polling::Always } else { row.polling };
        let cells = (Self::HAS_CELLS && row.reads_self).then(type_name::<A>);
        let sharing =
            (!reads_own && !is_plain).then_some((TypeId::of::<C>(), Some((slot.of_type, trigger))));
        state.arm(
            Watch { owner: Owner::Trigger(slot, trigger), is_rate, reads_own, polling, cells },
            sharing,
        )
    }
}

#[inlined]
impl<C: Chart + RunsOn<A>, A: Agent> Host for ModelHost<'_, C, A> {
    type Agent = A;
    type Chart = C;
    const SHAPE: &'static Shape = &Shape::unrolled(C::LAYOUT);

    fn flags(&self) -> Flags {
        self.status().flags.get()
    }

    fn set_flags(&mut self, flags: Flags) {
        self.status().flags.set(flags);
    }

    fn scratch(&mut self) -> &mut Scratch<C, ChartData<C, A>> {
        &mut self.scratch
    }

    fn leaves(&self) -> C::Leaves {
        let mut leaves = C::Leaves::NONE;
        if let [first, further @ ..] = leaves.lanes_mut() {
            // Without a way to panic, this costs nothing where it is not used.
            let status = || self.statuses.get(self.slot().index as usize);
            let status = if Self::SHAPE.has_rounds { status() } else { Some(self.status) };
            *first = status.map_or(StateId::ROOT, |status| status.leaf.get());
            for (lane, leaf) in further.iter_mut().enumerate() {
                *leaf = self.columns.further_leaves.cell(self.slot().index, lane).get();
            }
        }
        leaves
    }

    fn activate(&mut self, state: StateId) {
        self.leaf_cell(state).set(state);
        self.counts[state.index()].update(|count| count + 1);
    }

    fn deactivate(&mut self, state: StateId, leaf: StateId) {
        self.leaf_cell(state).set(leaf);
        self.counts[state.index()].update(|count| count - 1);
    }

    fn remembered(&self, slot: usize) -> StateId {
        self.columns.history.cell(self.slot().index, slot).get()
    }

    fn remember(&mut self, slot: usize, leaf: StateId) {
        self.columns.history.cell(self.slot().index, slot).set(leaf);
    }

    fn memo(&self, slot: u16) -> u64 {
        self.columns.memos.cell(self.slot().index, slot.into()).get()
    }

    fn set_memo(&mut self, slot: u16, value: u64) {
        let old = self.columns.memos.cell(self.slot().index, slot.into()).replace(value);
        if const { Self::SHAPE.has_rounds } && old != 0 {
            self.columns.note_departure();
            self.turn.listed.take_if(|(trigger, _)| C::LAYOUT.trigger(*trigger).memo == Some(slot));
        }
    }

    fn clear_states(&mut self) {
        if self.status().leaf.get() != StateId::ROOT {
            core::hint::cold_path();
            self.state().clear_states(self.slot());
        }
    }

    fn agent(&self) -> Guarded<'_, Self> {
        (self.agent.agent(), self.data.get(self.slot()))
    }

    fn data_mut(&mut self) -> &mut ChartData<C, A> {
        self.data.get_mut(self.agent.slot)
    }

    fn mailbox(&mut self) -> (&mut Mail<A>, Guarded<'_, Self>) {
        self.status().raise(flags::HAS_MAILBOX);
        let data = self.data.get(self.agent.slot);
        let (mailbox, agent) = self.agent.mailbox();
        (&mut mailbox.messages, (agent, data))
    }

    fn with_cx<T>(
        &mut self,
        written_in: StateId,
        site: Site,
        code: impl FnOnce(&mut A, Cx<'_, A>, &mut ChartData<C, A>) -> T,
    ) -> StepResult<T> {
        let state = self.state();
        let stream = match site.stream {
            Some(_)
                if const { Self::SHAPE.has_rounds }
                    && let Some((key, run)) = self.turn.stream.take() =>
            {
                key.stream(0, run)
            }
            Some(number) if const { Self::ROW.1 > 0 } => {
                state.agents.next_stream(self.slot(), self.row(), C::LAYOUT, number)
            }
            _ => Stream::unused(),
        };
        let AgentSlot { of_type, index } = self.slot();
        let known = Self::SHAPE.has_rounds.then(|| Known {
            id: RawAgentId {
                index,
                generation: self.generation_of(index),
                of_type,
                model: self.tag,
            },
            columns: self.columns,
        });
        let data = self.data.get_mut(self.agent.slot);
        let buffer = Self::HAS_BUFFER.then_some(&self.buffer);
        let (agent, cx) = self.agent.split_as(known, buffer, &stream, site.stream);
        let result = code(agent, cx, data);
        if site.mentions_cx && state.failure.check().is_err() {
            return Err(state.failure.set_state(written_in));
        }
        Ok(result)
    }

    fn fail(&mut self, written_in: StateId, kind: ErrorKind) -> Halt {
        self.state().fail(Some(self.slot()), kind);
        self.state().failure.set_state(written_in)
    }

    fn count_step(&mut self) -> StepResult {
        self.state().count_step(self.slot())
    }

    fn start_timer(&mut self, trigger: TriggerId, delay: Delay) -> Result<(), ErrorKind> {
        let (row, agenda) = (C::LAYOUT.trigger(trigger), &self.state().agenda);
        if const { Self::SHAPE.has_rounds } && row.is_shuffled {
            return self.arm_for_round(trigger, agenda.units(delay, row.kind)?);
        }
        let deadline = match row.memo {
            Some(memo)
                if const { Self::SHAPE.has(TriggerKind::Every) }
                    && row.kind == TriggerKind::Every =>
            {
                let mut carry = f64::from_bits(self.memo(memo));
                let deadline =
                    time::after_period(agenda.now(), agenda.units(delay, row.kind)?, &mut carry);
                self.set_memo(memo, carry.to_bits());
                deadline
            }
            _ => agenda.time_after(delay)?,
        };
        self.set_timer(trigger, deadline);
        Ok(())
    }

    fn stop_timer(&mut self, trigger: TriggerId) -> Option<u64> {
        if const { Self::SHAPE.has_rounds } && C::LAYOUT.trigger(trigger).is_shuffled {
            return None;
        }
        let slot = C::LAYOUT.trigger(trigger).timer;
        let row = self.row();
        let deadline = row.deadline(slot);
        row.stop_timer(slot);
        Some((deadline? - self.state().now()).to_bits() + 1)
    }

    fn stays_armed(&self, trigger: TriggerId) -> bool {
        (const { Self::SHAPE.has_rounds })
            && C::LAYOUT.trigger(trigger).has_fixed_period
            && self.turn.listed.is_some_and(|(listed, _)| listed == trigger)
    }

    fn resume_timer(&mut self, trigger: TriggerId, left: u64) {
        let now = self.state().now();
        self.set_timer(trigger, time::snap(now + f64::from_bits(left - 1), now));
    }

    fn listen(&mut self, trigger: TriggerId, signal: Signal) {
        let key =
            self.state().signals.borrow_mut().listen(signal.key(), Listener::Agent(self.slot()));
        self.subscription(trigger).set(Subscription::new(key.0, false));
    }

    fn listens(&self, trigger: TriggerId, signal: SignalKey) -> bool {
        let key = self.subscription(trigger).get().key();
        key.is_some_and(|key| self.state().signals.borrow().signal_of(ListenerKey(key)) == signal)
    }

    fn watch(&mut self, trigger: TriggerId) {
        let subscription = self.subscription(trigger);
        match subscription.get().key() {
            Some(key) => self.fired_rate = Some(WatchKey(key)),
            None => subscription.set(Subscription::new(
                Self::arm_watch(self.state(), self.slot(), trigger).0,
                true,
            )),
        }
    }

    fn hold(&mut self, _trigger: TriggerId, _claim: Claim) {
        #[cfg(feature = "process")]
        if let Some(request) = _claim.0 {
            self.state().extensions.hold(request, self.slot(), _trigger);
            self.subscription(_trigger).set(Subscription::new(request, false));
        }
    }

    fn begin_await(&mut self, trigger: TriggerId, awaited: Awaited) -> Result<(), ErrorKind> {
        let Awaited::Process(key) = awaited else { return Err(ErrorKind::Misuse(FOREIGN_FUTURE)) };
        extensions::assign_awaited(self.state(), key, self.slot(), trigger);
        self.subscription(trigger).set(Subscription::new(key, false));
        Ok(())
    }

    fn take_result(&mut self, trigger: TriggerId) -> Option<Box<dyn Any>> {
        extensions::take_result(self.state(), self.subscription(trigger).take().key()?)
    }

    #[cfg(feature = "process")]
    fn tenure(&self, trigger: TriggerId) -> crate::engine::Tenure {
        let request = self.subscription(trigger).get().key();
        self.state().extensions.tenure(request)
    }

    fn is_subscribed(&self, trigger: TriggerId) -> bool {
        self.subscription(trigger).get().key().is_some()
    }

    fn unsubscribe(&mut self, trigger: TriggerId) {
        let (state, Some(key)) = (self.state(), self.subscription(trigger).take().key()) else {
            return;
        };
        match C::LAYOUT.trigger(trigger).kind {
            TriggerKind::Signal => state.signals.borrow_mut().stop_listening(ListenerKey(key)),
            #[cfg(feature = "process")]
            TriggerKind::Seize => extensions::withdraw(state, key),
            TriggerKind::Await if const { Self::SHAPE.has(TriggerKind::Await) } => {
                extensions::cancel_awaited(state, key);
            }
            _ => {
                self.fired_rate.take_if(|fired| fired.0 == key);
                state.conditions.borrow_mut().disarm(WatchKey(key));
            }
        }
    }

    fn notify(&mut self, event: TraceEvent) {
        if self.status().has(flags::OBSERVED | flags::RECORDED) {
            core::hint::cold_path();
            match self.totals {
                Some(totals) if !self.status().has(flags::OBSERVED) => {
                    totals.record(self.state().now(), event)
                }
                _ => self.state().notify_all(self.slot(), event),
            }
        }
    }

    #[cold]
    fn warn_of_exit_request(&mut self, _requested: EdgeId, _in_flight: StateId) {
        #[cfg(feature = "tracing")]
        {
            let (agents, time) = (&self.state().agents, self.state().now());
            let agent = agents.label(agents.id(self.slot()));
            crate::agent::log::exit_request(time, &agent, C::LAYOUT, _requested, _in_flight);
        }
    }

    fn completed(&mut self) {
        let state = self.state();
        if (self.status().has(flags::SPAWNED) || state.extensions.has_spaces())
            && !(Self::HAS_BUFFER && self.buffer.offer_departure(Command::Retire, &state.agenda))
        {
            state.command(state.agents.id(self.slot()), Command::Retire);
        }
    }

    fn out_of_line<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        if const { cfg!(debug_assertions) || Self::SHAPE.has_regions } {
            return code(self);
        }
        let scratch = core::mem::replace(&mut self.scratch, Blank::BLANK);
        let data = core::mem::replace(&mut self.data, Blank::BLANK);
        let mut buffer = CommandBuffer::new(TypeId::of::<C>(), false);
        if const { Self::LENDS_BUFFER } {
            buffer = core::mem::replace(&mut self.buffer, buffer);
        }
        let mut copy = Self { agent: self.agent.lend(), data, scratch, buffer, ..*self };
        let result = code(&mut copy);
        if const { Self::LENDS_BUFFER } {
            self.buffer = copy.buffer;
        }
        (self.scratch, self.has_set_timers) = (copy.scratch, copy.has_set_timers);
        if const { Self::SHAPE.has(TriggerKind::Rate) } {
            self.fired_rate = copy.fired_rate;
        }
        self.agent.take_back(copy.agent);
        self.data = copy.data;
        result
    }
}
