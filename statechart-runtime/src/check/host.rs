//! How the engine takes a step from an agent's local state.

use alloc::boxed::Box;
use alloc::vec;
use alloc::vec::Vec;
use core::any::{Any, TypeId};

use super::command::{Action, Command, Values};
use super::context::{CheckCx, Role, Run};
use super::local::{Armed, Local};
use super::value::{Explorable, Value};
use crate::agent::backend::Backend;
use crate::agent::code::{ChartData, Leaves, RunsOn};
use crate::agent::data::StateData;
use crate::agent::event::TraceEvent;
use crate::agent::future::Awaited;
#[cfg(feature = "tracing")]
use crate::agent::log;
use crate::agent::random::Stream;
use crate::agent::{Agent, Chart, Cx, ErrorKind};
use crate::chart::{Delay, EdgeId, Signal, SignalKey, Site, StateId, TriggerId, TriggerKind};
use crate::engine::{self, Flags, Guarded, Halt, Host, Mail, NextAction, Offer};
use crate::engine::{Scratch, Shape, StepResult};
use crate::model::world_of;
use crate::storage::Blank;

struct CheckHost<'a, C: Chart + RunsOn<A>, A: Agent> {
    run: &'a Run<'a>,
    /// Its data and mail are from before the step. The next three fields stand in for them.
    local: Local,
    agent: A,
    data: ChartData<C, A>,
    mailbox: Mail<A>,
    world: &'a mut A::World,
    scratch: Scratch<C, ChartData<C, A>>,
    steps: u32,
}

/// Runs a step or a route, and gives the local state and the world that follow. `None` if it fails,
/// or if its trigger does not hold.
pub(super) fn step<C, A, W: Explorable>(run: &Run<'_>, command: Command) -> Option<Values>
where
    C: Chart + RunsOn<A, Data: Explorable>,
    A: Agent<Message: Explorable> + Explorable,
{
    if command.action == Action::Route {
        let output = run.state.0.payload(command.subject);
        let world = (run.setup.routes[&TypeId::of::<A>()].run)(run, &output);
        return Some(vec![(run.setup.world_part(), world)]);
    }
    let mut world: Box<dyn Any> = Box::new(run.state.get::<W>(run.setup.world_part()).clone());
    let before = run.state.local(run.agent);
    let mut host = CheckHost::<C, A> {
        run,
        local: before.clone(),
        agent: before.data.get::<A>().clone(),
        data: before.state_data.as_ref().map(Value::get).cloned().unwrap_or(StateData::EMPTY),
        mailbox: Blank::BLANK,
        world: world_of(&mut world),
        scratch: Blank::BLANK,
        steps: 0,
    };
    before.mail.iter().for_each(|mail| host.mailbox.push(mail.get::<A::Message>().clone()));
    let next = host.begin(command).ok()??;
    engine::settle(&mut host, next).ok()?;
    let CheckHost { mut local, agent, data, mailbox, .. } = host;
    local.data = Value::new(agent);
    local.state_data = (!C::LAYOUT.owners.is_empty()).then(|| Value::new(data));
    local.mail = mailbox.iter().cloned().map(Value::new).collect();
    Some(vec![(run.agent, Value::new(local)), (run.setup.world_part(), Value::unbox::<W>(world))])
}

impl<C: Chart + RunsOn<A>, A: Agent<Message: Clone>> CheckHost<'_, C, A> {
    /// `None` for a condition that does not hold, or a rate of zero.
    fn begin(&mut self, command: Command) -> StepResult<Option<NextAction>> {
        let (run, leaf) = (self.run, self.local.leaves[0]);
        let payload = || run.state.0.payload(command.subject);
        match command.action {
            Action::Start => engine::start(self)?,
            Action::Stop => engine::stop(self),
            Action::Deliver if !run.keeps_late_mail && self.local.has_completed(C::LAYOUT) => {
                self.notify(TraceEvent::Ignored);
            }
            Action::Deliver => {
                let message = A::from_mail(payload().get::<A::Message>().clone());
                match engine::offer::<_, false>(self, &message) {
                    Offer::Taken(first) => {
                        return engine::handle::<_, false>(self, first, message).map(Some);
                    }
                    Offer::Ignored => {}
                    Offer::Unwanted => {
                        let kept = engine::keep(self, message);
                        kept.map_err(|_| self.fail(leaf, ErrorKind::MailboxFull))?;
                    }
                }
            }
            Action::Hear => {
                return engine::receive_signal(self, payload().get::<Signal>().key()).map(Some);
            }
            Action::Trigger => {
                let trigger = TriggerId(command.subject as u16);
                return match C::LAYOUT.trigger(trigger).kind {
                    TriggerKind::Condition if !engine::condition_holds(self, trigger)? => Ok(None),
                    TriggerKind::Condition => engine::fire_condition(self, trigger).map(Some),
                    TriggerKind::Rate if engine::current_rate(self, trigger)? == 0.0 => Ok(None),
                    _ => engine::fire_timer(self, trigger).map(Some),
                };
            }
            _ => unreachable!("the other commands run no code"),
        }
        Ok(Some(NextAction::Settle))
    }
}

/// All that a `#[resume]` timeout can have left. Its memo has the place here, counted from 1.
const TIME_LEFT: [Armed; 3] = [Armed::Timer, Armed::Idle, Armed::Due];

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
        let role = Role::Agent {
            as_any: |agent| agent,
            box_output: |output| (TypeId::of::<A>(), Box::new(output)),
        };
        let backend = Backend::Check(CheckCx { run, state, leaves: &self.local.leaves, role });
        let result = code(
            &mut self.agent,
            Cx { world: self.world, stream: &Stream::unused(), backend },
            &mut self.data,
        );
        let effects = &run.log.borrow().effects;
        if effects.commands.iter().any(|it| (it.action, it.agent) == (Action::Stop, run.agent)) {
            self.raise(Flags::LEAVING);
        }
        if effects.fault.is_some() { Err(Halt) } else { Ok(result) }
    }

    fn fail(&mut self, state: StateId, kind: ErrorKind) -> Halt {
        self.run.fail(state, kind);
        Halt
    }

    fn count_step(&mut self) -> StepResult {
        self.steps += 1;
        let limit = self.run.setup.step_limit;
        if self.steps <= limit {
            return Ok(());
        }
        let endless = ErrorKind::Loop { limit: limit.into(), states: Vec::new() };
        Err(self.fail(self.local.leaves[0], endless))
    }

    fn start_timer(&mut self, trigger: TriggerId, delay: Delay) -> Result<(), ErrorKind> {
        self.local.arm(trigger, self.run.timer(delay, C::LAYOUT.trigger(trigger).kind)?);
        Ok(())
    }

    fn stop_timer(&mut self, trigger: TriggerId) -> Option<u64> {
        let how = self.local.disarm(trigger)?;
        TIME_LEFT.iter().position(|&left| left == how).map(|place| place as u64 + 1)
    }

    fn resume_timer(&mut self, trigger: TriggerId, left: u64) {
        self.local.arm(trigger, TIME_LEFT[left as usize - 1]);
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
        self.run.log.borrow_mut().effects.events.push(event);
    }

    fn warn_of_exit_request(&mut self, _requested: EdgeId, _in_flight: StateId) {
        #[cfg(feature = "tracing")]
        log::exit_request(0.0, &self.run.member().name, C::LAYOUT, _requested, _in_flight);
    }

    fn out_of_line<T>(&mut self, code: impl FnOnce(&mut Self) -> T) -> T {
        code(self)
    }
}
