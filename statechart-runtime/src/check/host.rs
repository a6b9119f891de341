//! One agent's part of a state, and how the engine takes a step from it.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};
use core::any::{Any, TypeId};
use core::cell::RefCell;

use super::context::{CheckCx, Outputs, Request, Role, Run, ends};
use super::link::MessageId;
use super::setup::Member;
use super::value::{Explorable, Value};
use super::verdict::listed;
use crate::agent::backend::Backend;
use crate::agent::code::{ChartData, Claim, Leaves, RunsOn};
use crate::agent::data::StateData;
use crate::agent::event::TraceEvent;
use crate::agent::future::Awaited;
use crate::agent::random::Stream;
use crate::agent::{Agent, Chart, Cx, ErrorKind};
use crate::chart::{
    Delay, EdgeId, Layout, Signal, SignalKey, Site, StateId, StateKind, TriggerId, TriggerKind,
};
use crate::engine::{self, Flags, Guarded, Halt, Host, Mail, NextAction, Offer};
use crate::engine::{Scratch, Shape, StepResult};
use crate::model::world_of;
use crate::storage::Blank;

/// A signal's number among all that have been fired.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct SignalId(pub u32);

/// What begins a step.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Stimulus {
    Start,
    Stop,
    Message(MessageId),
    Signal(SignalId),
    /// A timeout, an `every`, a rate or a condition.
    Trigger(TriggerId),
}

/// All that there is to one agent between steps. It has no clock and no random streams.
#[derive(Clone, PartialEq, Eq, Hash)]
pub(super) struct Local {
    pub data: Value,
    /// Of its states, if its chart has any and has started.
    state_data: Option<Value>,
    pub flags: Flags,
    pub leaves: Vec<StateId>,
    pub mail: Vec<Value>,
    history: Vec<StateId>,
    memos: Vec<u64>,
    /// In the order of their triggers.
    pub armed: Vec<(TriggerId, Armed)>,
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Armed {
    /// A timer or a rate.
    Timer,
    /// A timer whose delay never ends.
    Idle,
    Condition,
    Signal(SignalKey),
}

impl Local {
    pub fn unstarted(member: &Member) -> Self {
        let needs = member.layout.needs;
        Self {
            data: member.data.clone(),
            state_data: None,
            flags: Flags::NONE,
            leaves: vec![StateId::ROOT; needs.lanes.into()],
            mail: Vec::new(),
            history: vec![StateId::ROOT; needs.history.into()],
            memos: vec![0; needs.memos.into()],
            armed: Vec::new(),
        }
    }

    pub fn state_data(&self) -> Option<&Value> {
        self.state_data.as_ref()
    }

    pub fn heap_bytes(&self) -> usize {
        let mail: usize = self.mail.iter().map(|message| 16 + message.bytes()).sum();
        let states = 2 * (self.leaves.len() + self.history.len()) + 8 * self.memos.len();
        let data = self.data.bytes() + self.state_data.as_ref().map_or(0, Value::bytes);
        96 + data + mail + states + size_of_val(&self.armed[..])
    }

    /// The triggers that are armed in this way.
    #[inline]
    pub fn triggers(&self, how: Armed) -> impl Iterator<Item = TriggerId> {
        self.armed.iter().filter(move |armed| armed.1 == how).map(|armed| armed.0)
    }

    pub fn leaf_names(&self, layout: &Layout) -> Vec<&'static str> {
        let active = self.leaves.iter().filter(|&&leaf| leaf != StateId::ROOT);
        active.map(|&leaf| layout.state(leaf).name).collect()
    }

    /// Its own data, and that of its states.
    pub fn data_text(&self) -> String {
        let of_states = self.state_data.as_ref().map(|data| format!(" and {data:?}"));
        format!("{:?}{}", self.data, of_states.unwrap_or_default())
    }

    /// Its states, data and mail, in words.
    pub fn describe(&self, layout: &Layout) -> String {
        let mut text =
            format!("{} with {}", self.leaf_names(layout).join(" and "), self.data_text());
        if !self.mail.is_empty() {
            text += &format!(", and in its mailbox {}", listed(self.mail.iter()));
        }
        text
    }

    pub fn has_completed(&self, layout: &Layout) -> bool {
        !self.flags.any(Flags::RUNNING) && layout.state(self.leaves[0]).kind == StateKind::Final
    }

    fn arm(&mut self, trigger: TriggerId, how: Armed) {
        self.disarm(trigger);
        self.armed.insert(self.armed.partition_point(|armed| armed.0 < trigger), (trigger, how));
    }

    fn disarm(&mut self, trigger: TriggerId) -> Option<Armed> {
        let place = self.armed.iter().position(|armed| armed.0 == trigger)?;
        Some(self.armed.remove(place).1)
    }
}

struct CheckHost<'a, C: Chart + RunsOn<A>, A: Agent> {
    run: &'a Run<'a>,
    /// Its data and mail are those from before the step, and the next three fields stand in for them.
    local: Local,
    agent: A,
    data: ChartData<C, A>,
    mailbox: Mail<A>,
    world: &'a mut A::World,
    outputs: Outputs<A>,
    scratch: Scratch<C, ChartData<C, A>>,
    steps: u32,
    /// How many samples had been made when the latest piece of code began.
    earlier_samples: usize,
}

/// Runs a step, and routes its outputs. `None` if it fails, or if its trigger does not hold.
pub(super) fn step<
    C: Chart + RunsOn<A, Data: Explorable>,
    A: Agent<Message: Explorable> + Explorable,
>(
    run: &Run<'_>,
    stimulus: Stimulus,
    world: &mut Box<dyn Any>,
) -> Option<Local> {
    let before = run.state.local(run.agent);
    let mut host = CheckHost::<C, A> {
        run,
        local: before.clone(),
        agent: before.data.get::<A>().clone(),
        data: before
            .state_data
            .as_ref()
            .map_or(StateData::EMPTY, |it| it.get::<ChartData<C, A>>().clone()),
        mailbox: Blank::BLANK,
        world: world_of(world),
        outputs: Outputs(RefCell::default()),
        scratch: Blank::BLANK,
        steps: 0,
        earlier_samples: 0,
    };
    before.mail.iter().for_each(|mail| host.mailbox.push(mail.get::<A::Message>().clone()));
    let next = host.begin(stimulus).ok()??;
    engine::settle(&mut host, next).ok()?;
    let CheckHost { mut local, agent, data, mailbox, outputs, .. } = host;
    local.data = Value::new(agent);
    local.state_data = (!C::LAYOUT.owners.is_empty()).then(|| Value::new(data));
    local.mail = mailbox.iter().cloned().map(Value::new).collect();
    for output in outputs.0.into_inner() {
        match run.setup().routes.get(&TypeId::of::<A>()) {
            Some(route) => route(run, &local, world, Box::new(output)),
            None => run.fail(local.leaves[0], ErrorKind::Unrouted),
        }
    }
    Some(local)
}

impl<C: Chart + RunsOn<A>, A: Agent<Message: Clone>> CheckHost<'_, C, A> {
    /// `None` for a condition that does not hold, or a rate of zero.
    fn begin(&mut self, stimulus: Stimulus) -> StepResult<Option<NextAction>> {
        let tables = self.run.state.tables;
        match stimulus {
            Stimulus::Start => engine::start(self)?,
            Stimulus::Stop => engine::stop(self),
            Stimulus::Message(_)
                if !self.run.keeps_late_mail && self.local.has_completed(C::LAYOUT) =>
            {
                self.notify(TraceEvent::Ignored);
            }
            Stimulus::Message(message) => {
                let message = tables.messages.get(message.0).get::<A::Message>().clone();
                let message = A::from_mail(message);
                match engine::offer::<_, false>(self, &message) {
                    Offer::Taken(first) => {
                        return engine::handle::<_, false>(self, first, message).map(Some);
                    }
                    Offer::Ignored => {}
                    Offer::Unwanted => {
                        let kept = engine::keep(self, message);
                        kept.map_err(|_| self.fail(self.local.leaves[0], ErrorKind::MailboxFull))?;
                    }
                }
            }
            Stimulus::Signal(signal) => {
                return engine::receive_signal(self, tables.signals.get(signal.0).key()).map(Some);
            }
            Stimulus::Trigger(trigger) => {
                return match C::LAYOUT.trigger(trigger).kind {
                    TriggerKind::Condition if !engine::condition_holds(self, trigger)? => Ok(None),
                    TriggerKind::Condition => engine::fire_condition(self, trigger).map(Some),
                    TriggerKind::Rate if engine::current_rate(self, trigger)? == 0.0 => Ok(None),
                    _ => engine::fire_timer(self, trigger).map(Some),
                };
            }
        }
        Ok(Some(NextAction::Settle))
    }
}

/// What a `#[resume]` timeout has left, which is only ever some time or for ever.
const SOME_TIME: u64 = 1;
const FOR_EVER: u64 = 2;

impl<C: Chart + RunsOn<A>, A: Agent> Host for CheckHost<'_, C, A> {
    type Agent = A;
    type Chart = C;
    const SHAPE: &'static Shape = &Shape::plain(C::LAYOUT);

    fn flags(&self) -> Flags {
        self.local.flags
    }

    fn set_flags(&mut self, flags: Flags) {
        self.local.flags = flags;
    }

    fn scratch(&mut self) -> &mut Scratch<C, ChartData<C, A>> {
        &mut self.scratch
    }

    fn leaves(&self) -> C::Leaves {
        let mut leaves = C::Leaves::NONE;
        leaves.lanes_mut().copy_from_slice(&self.local.leaves);
        leaves
    }

    fn activate(&mut self, state: StateId) {
        self.deactivate(state, state);
    }

    fn deactivate(&mut self, state: StateId, leaf: StateId) {
        self.local.leaves[usize::from(C::LAYOUT.state(state).lane)] = leaf;
    }

    fn remembered(&self, slot: usize) -> StateId {
        self.local.history[slot]
    }

    fn remember(&mut self, slot: usize, leaf: StateId) {
        self.local.history[slot] = leaf;
    }

    fn memo(&self, slot: u16) -> u64 {
        self.local.memos[usize::from(slot)]
    }

    fn set_memo(&mut self, slot: u16, value: u64) {
        self.local.memos[usize::from(slot)] = value;
    }

    fn clear_states(&mut self) {
        self.local = Local { flags: self.local.flags, ..Local::unstarted(self.run.member()) };
    }

    fn agent(&self) -> Guarded<'_, Self> {
        (&self.agent, &self.data)
    }

    fn data_mut(&mut self) -> &mut ChartData<C, A> {
        &mut self.data
    }

    fn mailbox(&mut self) -> (&mut Mail<A>, Guarded<'_, Self>) {
        (&mut self.mailbox, (&self.agent, &self.data))
    }

    fn with_cx<T>(
        &mut self,
        state: StateId,
        _: Site,
        code: impl FnOnce(&mut A, Cx<'_, A>, &mut ChartData<C, A>) -> T,
    ) -> StepResult<T> {
        let run = self.run;
        self.earlier_samples = run.log.borrow().samples.len();
        let role = Role::Agent { outputs: &self.outputs, as_any: |agent| agent };
        let backend = Backend::Check(CheckCx { run, state, leaves: &self.local.leaves, role });
        let result = code(
            &mut self.agent,
            Cx { world: self.world, stream: &Stream::unused(), backend },
            &mut self.data,
        );
        let log = run.log.borrow();
        if log.requests.contains(&Request::Stop(run.agent)) {
            self.raise(Flags::LEAVING);
        }
        if log.fault.is_some() { Err(Halt) } else { Ok(result) }
    }

    fn fail(&mut self, state: StateId, kind: ErrorKind) -> Halt {
        self.run.fail(state, kind);
        Halt
    }

    fn count_step(&mut self) -> StepResult {
        self.steps += 1;
        let limit = self.run.setup().step_limit;
        if self.steps <= limit {
            return Ok(());
        }
        let endless = ErrorKind::Loop { limit: limit.into(), states: Vec::new() };
        Err(self.fail(self.local.leaves[0], endless))
    }

    fn start_timer(&mut self, trigger: TriggerId, delay: Delay) -> Result<(), ErrorKind> {
        let samples = &mut self.run.log.borrow_mut().samples[self.earlier_samples..];
        samples.iter_mut().for_each(|sample| sample.is_for_timer = true);
        let ends = ends(delay, C::LAYOUT.trigger(trigger).kind, !samples.is_empty())?;
        self.resume_timer(trigger, if ends { SOME_TIME } else { FOR_EVER });
        Ok(())
    }

    fn stop_timer(&mut self, trigger: TriggerId) -> Option<u64> {
        self.local.disarm(trigger).map(|how| if how == Armed::Idle { FOR_EVER } else { SOME_TIME })
    }

    fn resume_timer(&mut self, trigger: TriggerId, left: u64) {
        self.local.arm(trigger, if left == FOR_EVER { Armed::Idle } else { Armed::Timer });
    }

    fn listen(&mut self, trigger: TriggerId, signal: Signal) {
        self.local.arm(trigger, Armed::Signal(signal.key()));
    }

    fn listens(&self, trigger: TriggerId, signal: SignalKey) -> bool {
        self.local.armed.contains(&(trigger, Armed::Signal(signal)))
    }

    fn watch(&mut self, trigger: TriggerId) {
        let is_rate = C::LAYOUT.trigger(trigger).kind == TriggerKind::Rate;
        self.local.arm(trigger, if is_rate { Armed::Timer } else { Armed::Condition });
    }

    /// `seize` has already been refused.
    fn hold(&mut self, _: TriggerId, _: Claim) {}

    fn begin_await(&mut self, _: TriggerId, _: Awaited) -> Result<(), ErrorKind> {
        Err(ErrorKind::NeedsModel("`onAwait`"))
    }

    fn take_result(&mut self, _: TriggerId) -> Option<Box<dyn Any>> {
        None
    }

    fn is_subscribed(&self, trigger: TriggerId) -> bool {
        self.local.armed.iter().any(|armed| armed.0 == trigger)
    }

    fn unsubscribe(&mut self, trigger: TriggerId) {
        self.local.disarm(trigger);
    }

    fn notify(&mut self, event: TraceEvent) {
        self.run.log.borrow_mut().events.push(event);
    }

    fn warn_of_exit_request(&mut self, _requested: EdgeId, _in_flight: StateId) {
        #[cfg(feature = "tracing")]
        crate::agent::log::exit_request(
            0.0,
            &self.run.member().name,
            C::LAYOUT,
            _requested,
            _in_flight,
        );
    }

    fn completed(&mut self) {}

    fn out_of_line<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        code(self)
    }
}
