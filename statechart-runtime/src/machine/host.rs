//! How the engine reads and changes a machine during one call.

#[cfg(feature = "alloc")]
use alloc::boxed::Box;
#[cfg(feature = "alloc")]
use core::any::Any;
use core::any::TypeId;
use core::cell::RefCell;

use statechart_macros::inlined;

use super::clock::{self, NEVER};
use super::context::{MachineCx, Outbox};
use super::state::{Awaited, MachineState, Subscription, next_sequence};
use super::world::{AnyWorld, WorldCell};
use crate::agent::backend::Backend;
use crate::agent::code::{ChartData, Leaves, RunsOn};
use crate::agent::event::TraceEvent;
#[cfg(feature = "alloc")]
use crate::agent::future::{self, StoredFuture};
#[cfg(feature = "tracing")]
use crate::agent::log;
use crate::agent::random::{Stream, StreamKey};
use crate::agent::{BorrowingWorld, Boxed, Chart, Cx, ErrorKind, MachineAgent};
use crate::chart::{Delay, EdgeId, Signal, SignalKey, Site, StateId, TriggerId, TriggerKind};
use crate::engine::{
    Flags, Guarded, Halt, Host, Mail, SMALL_CODE, Scratch, Sequence, Shape, StepResult,
    UNCHECKED_STEPS,
};
use crate::storage::{Blank, Len};

/// With `NOTIFIES` it tells observers and logs, and is driven by the chart's tables. Without, it is
/// unrolled, and spends nothing on them.
pub(super) struct MachineHost<'a, 'w, C: Chart + RunsOn<A>, A: MachineAgent, const NOTIFIES: bool> {
    /// Only `None` while a copy has them, [out of line](Host::out_of_line).
    borrowed: Option<(&'a mut MachineState<C, A>, &'a mut A::LentWorld<'w>)>,
    scratch: Scratch<C, ChartData<C, A>>,
    /// Of the present instant, with how many it may take before the limit is looked at.
    pub steps: (u64, u64),
    /// Why the call has halted, and in which state's code. Making an `Error` of that is left to the
    /// caller, so that a program which ignores it needs none of the chart's names.
    pub failure: Option<Boxed<(StateId, ErrorKind)>>,
}

#[inlined]
impl<'a, 'w, C: Chart + RunsOn<A>, A: MachineAgent, const NOTIFIES: bool>
    MachineHost<'a, 'w, C, A, NOTIFIES>
{
    pub const NO_STEPS: (u64, u64) = (0, UNCHECKED_STEPS);

    pub fn new(state: &'a mut MachineState<C, A>, world: &'a mut A::LentWorld<'w>) -> Self {
        Self {
            borrowed: Some((state, world)),
            scratch: Blank::BLANK,
            steps: Self::NO_STEPS,
            failure: None,
        }
    }

    pub fn state(&self) -> &MachineState<C, A> {
        let Some((state, _)) = &self.borrowed else { unreachable!() };
        state
    }

    pub fn state_mut(&mut self) -> &mut MachineState<C, A> {
        let Some((state, _)) = &mut self.borrowed else { unreachable!() };
        state
    }

    pub fn set_timer(&mut self, trigger: TriggerId, deadline: u64) {
        let state = self.state_mut();
        let timer = &mut state.timers[usize::from(C::LAYOUT.trigger(trigger).timer)];
        (timer.trigger, timer.deadline) = (Some(trigger), deadline);
        timer.started.fill(next_sequence(&mut state.sequence));
    }

    pub fn subscribe(&mut self, trigger: TriggerId, awaited: Awaited) {
        let slot = usize::from(C::LAYOUT.trigger(trigger).subscription);
        self.state_mut().subscriptions[slot] = Some(Subscription { trigger, awaited });
    }

    fn subscription(&self, trigger: TriggerId) -> Option<Subscription> {
        self.state().subscriptions[usize::from(C::LAYOUT.trigger(trigger).subscription)]
    }

    /// Runs code that is written in `state` with the next run of a stream.
    pub fn with_stream<T>(
        &mut self,
        state: StateId,
        stream: Option<u16>,
        code: impl FnOnce(&mut Self, &Stream) -> T,
    ) -> StepResult<T> {
        let Some(number) = stream.filter(|_| C::Streams::LEN > 0).map(usize::from) else {
            return Ok(code(self, &Stream::unused()));
        };
        let machine = self.state_mut();
        let (key, runs) = (machine.key[0], machine.runs[number]);
        machine.runs[number] += 1;
        let stream = key.unwrap_or(StreamKey(0)).stream(C::LAYOUT.streams[number], runs);
        let result = code(self, &stream);
        if key.is_none() && stream.has_drawn() {
            return Err(self.fail(state, ErrorKind::NoSeed));
        }
        Ok(result)
    }

    #[cfg(feature = "alloc")]
    #[cold]
    fn check_steps(&mut self) -> Result<u64, ErrorKind> {
        let (taken, state) = (self.steps.0, self.state_mut());
        let waiting = state.commands.first().map(|it| (it.queue.len(), it.delayed.len()));
        let (queued, delayed) = waiting.unwrap_or_default();
        let leaves = state.leaves;
        let states = Some((C::LAYOUT, leaves.lanes().iter().copied()));
        state.extras().step_limit.check(
            taken,
            queued + delayed,
            || [queued, delayed, 0, 0, 0],
            states,
        )
    }

    #[cfg(not(feature = "alloc"))]
    fn check_steps(&mut self) -> Result<u64, ErrorKind> {
        Err(ErrorKind::Loop { limit: UNCHECKED_STEPS })
    }

    #[cfg(feature = "alloc")]
    #[inline(never)]
    fn notify_observers(&mut self, event: TraceEvent) {
        use crate::agent::event::{ChartEvent, Origin};
        let state = self.state_mut();
        let time = clock::seconds(state.now());
        #[cfg(feature = "replay")]
        state.record_event(event);
        #[cfg(feature = "tracing")]
        log::event(time, || state.label(), C::LAYOUT, event);
        let chart_id = Some(TypeId::of::<C>());
        let origin = Origin { id: state.me(), type_id: None, type_name: A::TYPE_NAME, chart_id };
        for (_, observer) in state.extras.iter_mut().flat_map(|extras| &mut extras.observers) {
            observer(&ChartEvent::new(time, origin, Some(C::LAYOUT), event));
        }
    }
}

#[inlined]
impl<C: Chart + RunsOn<A>, A: MachineAgent, const NOTIFIES: bool> Host
    for MachineHost<'_, '_, C, A, NOTIFIES>
{
    type Agent = A;
    type Chart = C;
    const SHAPE: &'static Shape =
        &if NOTIFIES { Shape::plain(C::LAYOUT) } else { Shape::unrolled(C::LAYOUT) };

    fn flags(&self) -> Flags {
        self.state().flags
    }

    fn set_flags(&mut self, flags: Flags) {
        self.state_mut().flags = flags;
    }

    fn scratch(&mut self) -> &mut Scratch<C, ChartData<C, A>> {
        &mut self.scratch
    }

    fn leaves(&self) -> C::Leaves {
        self.state().leaves
    }

    fn deactivate(&mut self, state: StateId, leaf: StateId) {
        let lane = if Self::SHAPE.has_regions { C::LAYOUT.state(state).lane.into() } else { 0 };
        self.state_mut().leaves.lanes_mut()[lane] = leaf;
    }

    fn remembered(&self, slot: usize) -> StateId {
        self.state().history[slot]
    }

    fn remember(&mut self, slot: usize, leaf: StateId) {
        self.state_mut().history[slot] = leaf;
    }

    fn memo(&self, slot: u16) -> u64 {
        self.state().memos[usize::from(slot)]
    }

    fn set_memo(&mut self, slot: u16, value: u64) {
        self.state_mut().memos[usize::from(slot)] = value;
    }

    fn clear_states(&mut self) {
        let state = self.state_mut();
        (state.leaves, state.history, state.memos) = (Leaves::NONE, Blank::BLANK, Blank::BLANK);
    }

    fn agent(&self) -> Guarded<'_, Self> {
        (&self.state().agent, &self.state().data)
    }

    fn data_mut(&mut self) -> &mut ChartData<C, A> {
        &mut self.state_mut().data
    }

    fn mailbox(&mut self) -> (&mut Mail<A>, Guarded<'_, Self>) {
        let state = self.state_mut();
        (&mut state.mailbox, (&state.agent, &state.data))
    }

    fn with_cx<T>(
        &mut self,
        written_in: StateId,
        site: Site,
        code: impl FnOnce(&mut A, Cx<'_, A>, &mut ChartData<C, A>) -> T,
    ) -> StepResult<T> {
        let (result, failure) = self.with_stream(written_in, site.stream, |host, stream| {
            let Some((state, world)) = &mut host.borrowed else { unreachable!() };
            let (now, me, leaves) = (state.now(), state.me(), state.leaves);
            let outbox = RefCell::new(Outbox {
                flags: &mut state.flags,
                sequence: &mut state.sequence,
                commands: &mut state.commands,
                outputs: &mut state.outputs,
                #[cfg(feature = "alloc")]
                extras: &mut state.extras,
                failure: None,
            });
            let chart = const { &(TypeId::of::<C>(), C::LAYOUT) };
            let stand_in = &mut BorrowingWorld;
            let (world, borrowing) = A::split_world(world, stand_in);
            let borrowing: Option<&dyn AnyWorld<A>> = match borrowing {
                Some(world) => Some(&WorldCell(RefCell::new(world))),
                None => None,
            };
            let leaves = leaves.lanes();
            let machine = MachineCx { now, me, chart, leaves, outbox: &outbox, world: borrowing };
            let result = code(
                &mut state.agent,
                Cx { world, stream, backend: Backend::Machine(machine) },
                &mut state.data,
            );
            (result, outbox.into_inner().failure)
        })?;
        match failure {
            Some(kind) if site.mentions_cx => Err(self.fail(written_in, kind)),
            _ => Ok(result),
        }
    }

    #[cfg_attr(not(feature = "alloc"), expect(clippy::useless_conversion))]
    fn fail(&mut self, state: StateId, kind: ErrorKind) -> Halt {
        core::hint::cold_path();
        self.failure = Some(From::from((state, kind)));
        Halt
    }

    fn count_step(&mut self) -> StepResult {
        if self.steps.0 >= if cfg!(feature = "alloc") { self.steps.1 } else { UNCHECKED_STEPS } {
            match self.check_steps() {
                Ok(next_check) => self.steps.1 = next_check,
                Err(endless) => return Err(self.fail(StateId::ROOT, endless)),
            }
        }
        self.steps.0 += 1;
        Ok(())
    }

    fn start_timer(&mut self, trigger: TriggerId, delay: Delay) -> Result<(), ErrorKind> {
        let (row, state, no_carry) = (C::LAYOUT.trigger(trigger), self.state_mut(), &mut 0);
        let now = state.now();
        let carry = match row.memo {
            Some(memo) if row.kind == TriggerKind::Every => &mut state.memos[usize::from(memo)],
            _ => no_carry,
        };
        if const { Self::SHAPE.has_rounds } && row.is_shuffled {
            // As in a model, a turn comes before the timeouts of its instant.
            let timer = &mut state.timers[usize::from(row.timer)];
            (timer.trigger, timer.deadline) = (Some(trigger), clock::next_multiple(now, delay)?);
            timer.started.fill(Sequence(0));
            return Ok(());
        }
        let deadline = clock::deadline(now, delay, row.kind, carry)?;
        self.set_timer(trigger, deadline);
        Ok(())
    }

    fn stop_timer(&mut self, trigger: TriggerId) -> Option<u64> {
        let state = self.state_mut();
        let timer = &mut state.timers[usize::from(C::LAYOUT.trigger(trigger).timer)];
        let deadline = core::mem::replace(&mut timer.deadline, NEVER);
        timer.trigger.take()?;
        Some(if deadline == NEVER { NEVER } else { deadline - state.now() + 1 })
    }

    fn resume_timer(&mut self, trigger: TriggerId, left: u64) {
        let deadline =
            if left == NEVER { NEVER } else { self.state().now().saturating_add(left - 1) };
        self.set_timer(trigger, deadline);
    }

    fn listen(&mut self, trigger: TriggerId, signal: Signal) {
        self.subscribe(trigger, Awaited::Signal(signal.key()));
    }

    fn listens(&self, trigger: TriggerId, signal: SignalKey) -> bool {
        matches!(self.subscription(trigger), Some(Subscription { awaited: Awaited::Signal(own), .. }) if own == signal)
    }

    fn watch(&mut self, trigger: TriggerId) {
        let awaited = match C::LAYOUT.trigger(trigger).kind {
            TriggerKind::Rate => Awaited::Rate(None),
            _ => Awaited::Condition(next_sequence(&mut self.state_mut().sequence)),
        };
        self.subscribe(trigger, awaited);
    }

    #[cfg(feature = "alloc")]
    fn begin_await(&mut self, trigger: TriggerId, it: future::Awaited) -> Result<(), ErrorKind> {
        let slot = usize::from(C::LAYOUT.trigger(trigger).subscription);
        self.state_mut().futures[slot] = C::Future::store(it);
        self.subscribe(trigger, Awaited::Future);
        Ok(())
    }

    #[cfg(feature = "alloc")]
    fn take_result(&mut self, trigger: TriggerId) -> Option<Box<dyn Any>> {
        let slot = usize::from(C::LAYOUT.trigger(trigger).subscription);
        let result = self.state_mut().futures[slot].as_mut()?.task().take_result();
        self.unsubscribe(trigger);
        result
    }

    fn is_subscribed(&self, trigger: TriggerId) -> bool {
        self.subscription(trigger).is_some()
    }

    fn unsubscribe(&mut self, trigger: TriggerId) {
        let (state, slot) = (self.state_mut(), C::LAYOUT.trigger(trigger).subscription);
        state.subscriptions[usize::from(slot)] = None;
        state.futures[usize::from(slot)] = None;
    }

    fn notify(&mut self, _event: TraceEvent) {
        #[cfg(feature = "alloc")]
        if NOTIFIES {
            self.notify_observers(_event);
        }
    }

    fn warn_of_exit_request(&mut self, _requested: EdgeId, _in_flight: StateId) {
        #[cfg(feature = "tracing")]
        {
            let (time, agent) = (clock::seconds(self.state().now()), self.state().label());
            log::exit_request(time, &agent, C::LAYOUT, _requested, _in_flight);
        }
    }

    fn out_of_line<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        if const { SMALL_CODE || cfg!(debug_assertions) || Self::SHAPE.has_regions } {
            return code(self);
        }
        let scratch = core::mem::replace(&mut self.scratch, Blank::BLANK);
        let mut copy =
            Self { borrowed: self.borrowed.take(), scratch, steps: self.steps, failure: None };
        let result = code(&mut copy);
        *self = copy;
        result
    }
}
