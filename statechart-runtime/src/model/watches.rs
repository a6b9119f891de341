//! Evaluates the conditions and rates that [`Conditions`](crate::conditions::Conditions) says are
//! due, tells it what has changed, and audits the ones that it holds to be up to date.

use alloc::boxed::Box;

use statechart_macros::inlined;

use super::agenda::EndOfInstant;
use super::agents::flags;
use super::event::Event;
#[cfg(feature = "process")]
use super::extensions;
use super::state::{ModelState, Simulation};
use crate::agent::ErrorKind;
use crate::agent::id::AgentSlot;
use crate::agent::random::Stream;
use crate::calendar::Entry;
use crate::chart::{Layout, Polling, StateId, TriggerId};
use crate::conditions::{GroupKey, Owner, RateTimers, Sharing, Source, Watch, WatchKey};
use crate::engine::StepResult;

/// Tests count towards the step limit, so that a loop which makes many is stopped as soon as any
/// other. They count for less than a step, so that a long cascade of conditions is not.
const TESTS_PER_STEP: u64 = 16;
/// While the model runs, an audit of guards looks at this many of the waiting messages.
const AUDITED_MESSAGES: usize = 64;

impl ModelState {
    pub fn arm(&self, watch: Watch, sharing: Option<Sharing>) -> WatchKey {
        self.look_at_watches();
        self.agenda.mark_nothing_done();
        self.conditions.borrow_mut().arm(watch, sharing, self.agenda.next_sequence())
    }

    /// Has the conditions and rates looked at when an instant ends, until they are idle.
    #[inlined]
    fn look_at_watches(&self) {
        self.agenda.pending.raise(EndOfInstant::Conditions);
        self.agenda.pending.raise(EndOfInstant::Rates);
    }

    /// The agent with these watches has taken a step, in which this rate may have fired.
    #[inlined]
    pub(super) fn note_own_step(
        &self,
        watches: impl Iterator<Item = WatchKey>,
        fired: Option<WatchKey>,
    ) {
        for key in watches {
            self.conditions.borrow_mut().note_own_step(key);
            self.look_at_watches();
        }
        if let Some(key) = fired {
            self.conditions.borrow_mut().redraw(key);
            self.look_at_watches();
        }
    }

    pub(super) fn redraw_rates(&self) {
        self.conditions.borrow_mut().redraw_all();
        self.look_at_watches();
    }

    /// Idle watches see no end of an instant, so now and then they are given one to be audited in.
    pub(super) fn call_for_audit(&self) {
        if self.conditions.borrow_mut().call_for_audit() {
            self.look_at_watches();
        }
    }

    /// An agent has taken a step, or has come or gone.
    #[inline]
    pub fn note_step(&self, slot: AgentSlot) {
        let (columns, status) = (self.agents.columns(slot.of_type), self.agents.status(slot));
        if status.has(flags::WATCHED) {
            status.lower(flags::WATCHED);
            self.note_change(Source::Agent(slot));
        }
        if columns.is_watched.take() {
            self.note_change(Source::Type(columns.type_id));
        }
    }

    pub fn note_change(&self, source: Source) {
        self.agenda.mark_nothing_done();
        self.conditions.borrow_mut().note_change(source);
    }

    /// Has the agents that an evaluation has read report their next step.
    #[inlined]
    fn flag_what_was_read(&self) {
        self.reads.each_source(|source| match source {
            Source::Agent(slot) => self.agents.status(slot).raise(flags::WATCHED),
            Source::Type(type_id) => {
                self.agents
                    .type_index(type_id)
                    .inspect(|&of_type| self.agents.columns(of_type).is_watched.set(true));
            }
            _ => {}
        });
    }

    #[inlined]
    fn notice_changes(&self) {
        let count = |chart, state| self.agents.count(chart, state);
        self.conditions.borrow_mut().notice_changes(&self.reads, count);
    }

    /// If a rate fires, its timer is then due. Gives the entry for that, if it would be next anyway.
    pub(super) fn sound_alarm(&self, group: GroupKey, entry: &Entry) -> Option<Entry> {
        let mut conditions = self.conditions.borrow_mut();
        if !conditions.is_alarm(group, entry) {
            self.agenda.count_stale(-1);
            return None;
        }
        let (agent, trigger) = conditions.sound_alarm(self, group, entry.time)?;
        if self.agenda.would_be_next(entry.time) {
            return self.set_timer_to_run(agent, trigger, entry.time);
        }
        self.set_timer(agent, trigger, entry.time);
        None
    }

    fn layout_of_armed(&self, slot: AgentSlot) -> &'static Layout {
        self.agents.layout(slot).unwrap_or_else(|| unreachable!("only a chart arms a trigger"))
    }
}

#[inlined]
impl RateTimers for ModelState {
    fn now(&self) -> f64 {
        self.agenda.now()
    }

    fn stream(&self, agent: AgentSlot, trigger: TriggerId) -> Stream {
        let layout = self.layout_of_armed(agent);
        let number = layout
            .trigger(trigger)
            .expression
            .stream
            .unwrap_or_else(|| unreachable!("a rate has a stream"));
        self.agents.next_stream(agent, self.agents.row(agent), layout, number)
    }

    fn set_timer(&self, agent: AgentSlot, trigger: TriggerId, deadline: f64) {
        Self::set_timer(self, agent, trigger, deadline);
    }

    fn set_alarm(&self, group: GroupKey, time: f64, is_set: bool) -> Entry {
        let entry = Event::Alarm(group).at(time, self.agenda.next_sequence());
        self.agenda.count_stale(is_set.into());
        self.agenda.push(entry);
        entry
    }

    fn prefetches(&self) -> bool {
        self.prefetcher.is_on.get()
    }

    fn expect(&self, agent: AgentSlot) {
        self.prefetcher.fetch_agent(&self.agents, agent);
    }
}

impl Simulation {
    /// Tests conditions until one holds, and runs that. The sweep goes on when the agenda says so.
    #[inline(never)]
    pub(super) fn test_conditions(self: &mut Box<Self>) -> StepResult {
        self.state.notice_changes();
        for tests in 1.. {
            let state = &mut self.state;
            let Some(turn) =
                state.conditions.get_mut().next_condition(|| state.agenda.next_sequence())
            else {
                break;
            };
            let agent = match turn.watch.owner {
                Owner::Trigger(slot, _) | Owner::Guards(slot) => Some(slot),
                #[cfg(feature = "process")]
                _ => None,
            };
            if tests % TESTS_PER_STEP == 0 {
                state.count_step(agent)?;
            }
            let most_messages = if turn.watch.cells.is_some() { usize::MAX } else { 0 };
            let holds = self.holds(&turn.watch, most_messages)?;
            let state = &mut self.state;
            state.flag_what_was_read();
            let count = |chart, id| state.agents.count(chart, id);
            if state.conditions.get_mut().conclude(turn, holds, &state.reads, count) {
                state.count_step(agent)?;
                return self.fire(turn.watch.owner);
            }
        }
        self.state.agenda.mark_done(EndOfInstant::Conditions);
        if self.state.agenda.has_only_watches() { self.update_rates() } else { Ok(()) }
    }

    #[inlined]
    fn holds(&mut self, watch: &Watch, most_messages: usize) -> StepResult<bool> {
        self.state.reads.begin(watch);
        match watch.owner {
            Owner::Trigger(slot, trigger) => (self.vtable(slot).holds)(self, slot, trigger),
            Owner::Guards(slot) => (self.vtable(slot).would_take)(self, slot, most_messages),
            #[cfg(feature = "process")]
            owner => extensions::holds(self, owner),
        }
    }

    #[inlined]
    fn rate(&mut self, watch: &Watch) -> StepResult<f64> {
        self.state.reads.begin(watch);
        let Owner::Trigger(slot, trigger) = watch.owner else {
            unreachable!("only charts have rates")
        };
        (self.vtable(slot).rate)(self, slot, trigger)
    }

    fn fire(self: &mut Box<Self>, owner: Owner) -> StepResult {
        match owner {
            Owner::Trigger(slot, trigger) => {
                (self.vtable(slot).fire_condition)(self, slot, trigger)
            }
            Owner::Guards(slot) => {
                self.forget_verdicts(slot);
                self.settle(slot)
            }
            #[cfg(feature = "process")]
            owner => extensions::fire(self, owner),
        }
    }

    fn vtable(&self, slot: AgentSlot) -> &'static super::ChartVTable {
        &self
            .state
            .agents
            .chart(slot)
            .unwrap_or_else(|| unreachable!("only a chart arms a trigger"))
            .vtable
    }

    /// The last thing in an instant: evaluates the rates that may have changed, and audits.
    pub(super) fn update_rates(&mut self) -> StepResult {
        while let Some(turn) = self.state.conditions.get_mut().next_rate() {
            let rate = self.rate(&turn.watch)?;
            let state = &self.state;
            state.flag_what_was_read();
            let count = |chart, id| state.agents.count(chart, id);
            state.conditions.borrow_mut().update_rate(turn, rate, &state.reads, count, state);
        }
        let state = &self.state;
        let mut conditions = state.conditions.borrow_mut();
        conditions.draw_firings(state);
        if let Some(_type_name) = conditions.much_polling() {
            #[cfg(feature = "tracing")]
            crate::agent::log::much_polling(state.now(), _type_name);
        }
        let due = conditions.next_audit();
        if conditions.is_idle() {
            state.agenda.pending.lower(EndOfInstant::Conditions);
            state.agenda.pending.lower(EndOfInstant::Rates);
        }
        state.agenda.mark_done(EndOfInstant::Rates);
        drop(conditions);
        due.map_or(Ok(()), |key| self.audit(key, AUDITED_MESSAGES))
    }

    pub(super) fn audit_all(&mut self) -> StepResult {
        self.state.notice_changes();
        self.state
            .conditions
            .get_mut()
            .keys()
            .into_iter()
            .try_for_each(|key| self.audit(key, usize::MAX))
    }

    /// Evaluates a watch that is held to be up to date, and ends the run if it is not.
    fn audit(&mut self, key: WatchKey, most_messages: usize) -> StepResult {
        let Some((watch, rate)) = self.state.conditions.get_mut().up_to_date(key) else {
            return Ok(());
        };
        let is_right = match rate {
            _ if watch.polling == Polling::Always => true,
            Some(rate) => self.rate(&watch)? == rate,
            None => !self.holds(&watch, most_messages)?,
        };
        let state = &self.state;
        let (slot, trigger) = match watch.owner {
            _ if is_right => return Ok(()),
            Owner::Trigger(slot, trigger) => (slot, state.layout_of_armed(slot).trigger(trigger)),
            Owner::Guards(slot) => {
                let layout = state.layout_of_armed(slot);
                let states = [StateId::ROOT].into_iter().chain(state.agents.active_states(slot));
                let items = states.flat_map(|id| layout.state(id).messages.triggers());
                let innermost =
                    items.map(|id| layout.trigger(id)).filter(|item| item.is_guarded).last();
                (
                    slot,
                    innermost.unwrap_or_else(|| unreachable!("only a guard changes its verdict")),
                )
            }
            #[cfg(feature = "process")]
            owner => return Err(extensions::report_missed(state, owner)),
        };
        state.fail(Some(slot), ErrorKind::MissedChange(trigger.text));
        Err(state.failure.set_state(trigger.state))
    }
}
