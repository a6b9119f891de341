//! What `cx` does in a check: it notes what the code reads and asks for, and steers its chances.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::RefCell;
use core::mem::take;

use super::command::{Action, Command, Effects};
use super::local::Armed;
use super::packing::PartId;
use super::setup::{Member, Setup};
use super::state::Unpacked;
use super::value::{Set, Value};
use super::verdict::Fault;
use crate::agent::backend::Lifecycle;
use crate::agent::id::RawAgentId;
use crate::agent::random::Stream;
use crate::agent::{Agent, AgentId, Dice, ErrorKind, MachineAgent, Scope};
use crate::chart::{Delay, Signal, StateId, TriggerKind};
use crate::engine::check_delay;

/// A step that takes more chances than this is taken to be in a loop over them.
const MOST_CHOICES: usize = 256;

/// Which way a `chance` or a `pick` goes.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Choice {
    pub taken: usize,
    pub of: usize,
}

#[derive(Default)]
pub(super) struct Log {
    /// The other parts of the state that the step has read, in that order.
    pub reads: Set<PartId>,
    /// Those that are given at the start are followed, and later ones go the first way.
    pub choices: Vec<Choice>,
    pub choices_made: usize,
    /// The delay that is being worked out rests on a value that has been made up.
    pub is_made_up: bool,
    pub has_zero_timeout: bool,
    pub effects: Effects,
}

/// One run of one agent's step, from one state.
pub(super) struct Run<'a> {
    pub setup: &'a Setup,
    pub state: Unpacked<'a>,
    pub agent: PartId,
    /// Whether a chart that has completed keeps the messages that reach it.
    pub keeps_late_mail: bool,
    pub log: RefCell<Log>,
}

impl<'a> Run<'a> {
    pub fn member(&self) -> &'a Member {
        self.setup.member(self.agent)
    }

    /// Ends the step with an error about code in `state`, unless it has ended.
    pub fn fail(&self, state: StateId, kind: ErrorKind) {
        let fault = &mut self.log.borrow_mut().effects.fault;
        fault.get_or_insert_with(|| Fault::of(self.member(), state, kind));
    }

    /// Notes that the step depends on a part, and gives the state to read it from.
    fn read(&self, part: PartId) -> Unpacked<'a> {
        self.log.borrow_mut().reads.insert(part);
        self.state
    }

    /// A drawn delay may have any length, so one stands for all. A made-up value that gives no end
    /// says nothing of the others.
    fn stand_in_for(&self, delay: Delay) -> Result<Delay, ErrorKind> {
        match take(&mut self.log.borrow_mut().is_made_up) {
            true if length_of(delay) == f64::INFINITY => {
                Err(ErrorKind::NeedsModel("a delay that draws or reads the clock, and never ends,"))
            }
            true => Ok(Delay::Whole(1)),
            false => Ok(delay),
        }
    }

    /// How a delay arms a timer. A timeout of zero is tried both as that and as any other length.
    pub fn timer(&self, delay: Delay, kind: TriggerKind) -> Result<Armed, ErrorKind> {
        let length = check_delay(length_of(self.stand_in_for(delay)?), kind, || 0.0)?;
        if length == 0.0 && kind == TriggerKind::Timeout && self.choose(StateId::ROOT, 2) == 0 {
            self.log.borrow_mut().has_zero_timeout = true;
            return Ok(Armed::Due);
        }
        Ok(if length.is_finite() { Armed::Timer } else { Armed::Idle })
    }

    /// One of so many ways, for code in `state`.
    fn choose(&self, state: StateId, of: usize) -> usize {
        let made = self.log.borrow().choices_made;
        if made >= MOST_CHOICES {
            // The user's code may never end by itself.
            self.fail(state, ErrorKind::NeedsModel("a loop that draws until it likes the result"));
            std::panic::resume_unwind(Box::new(()));
        }
        let log = &mut *self.log.borrow_mut();
        if made == log.choices.len() {
            log.choices.push(Choice { taken: 0, of });
        }
        log.choices_made += 1;
        log.choices[made].taken.min(of - 1)
    }
}

fn length_of(delay: Delay) -> f64 {
    match delay {
        Delay::Never => f64::INFINITY,
        Delay::Units(units) => units,
        Delay::Whole(units) => units as f64,
        Delay::Exact(duration) => duration.as_secs_f64(),
    }
}

pub(crate) struct CheckCx<'a, S: Scope> {
    pub(super) run: &'a Run<'a>,
    /// Where the code is written.
    pub(super) state: StateId,
    /// The stepping agent's, as they are now.
    pub(super) leaves: &'a [StateId],
    pub(super) role: Role<'a, S>,
}

/// An output, with the type of the agent that has emitted it.
type AnyOutput = (TypeId, Box<dyn Any>);

pub(super) enum Role<'a, S: Scope> {
    /// The stepping agent's own code.
    Agent {
        as_any: fn(&S) -> &dyn Any,
        box_output: fn(<S::Acting as MachineAgent>::Output) -> AnyOutput,
    },
    /// The route of its outputs, with its data.
    Route(&'a Value),
}

impl<'a, S: Scope + 'a> CheckCx<'a, S> {
    pub fn fail(&self, kind: ErrorKind) {
        self.run.fail(self.state, kind);
    }

    pub fn refuse<T>(&self, call: &'static str) -> Option<T> {
        self.fail(ErrorKind::NeedsModel(call));
        None
    }

    pub fn me(&self) -> RawAgentId {
        self.run.member().id
    }

    pub fn has_issued(&self, id: RawAgentId) -> bool {
        id.model == self.run.setup.tag
    }

    pub fn now(&self) -> f64 {
        self.refuse("the clock, other than in a delay's own formula or in `cx.draw_delay`,")
            .unwrap_or(0.0)
    }

    pub fn time_after(&self, _: Delay) -> Result<f64, ErrorKind> {
        Ok(self.now())
    }

    pub fn dice(&self, stream: &'a Stream) -> Dice<'a> {
        let draw = "a draw other than `chance` and `pick`, unless in a delay's own formula or in \
                    `cx.draw_delay`,";
        self.refuse(draw).unwrap_or(Dice(stream))
    }

    /// Gives a value for a draw or the clock, which can only go into a delay.
    pub fn made_up<T>(&self, value: T) -> T {
        self.run.log.borrow_mut().is_made_up = true;
        self.run.state.0.has_drawn_delays.set(true);
        value
    }

    pub fn made_up_time(&self, after: Delay) -> f64 {
        self.made_up(length_of(after))
    }

    pub fn stand_in_for(&self, delay: Delay) -> Delay {
        self.run.stand_in_for(delay).map_err(|bad| self.fail(bad)).unwrap_or(delay)
    }

    pub fn chance(&self, probability: f64) -> bool {
        if 0.0 < probability && probability < 1.0 {
            return self.run.choose(self.state, 2) == 1;
        }
        Dice(&Stream::unused()).chance(probability, |bad| self.fail(bad))
    }

    /// The agents of a type, with or without the one whose code this is.
    fn all<B: Agent>(&self, with_own: bool) -> Vec<AgentId<B>> {
        let Run { setup, agent: own, .. } = *self.run;
        let with_own = with_own || matches!(self.role, Role::Route(_));
        let all = setup.of_type::<B>().iter().filter(|&&agent| with_own || agent != own);
        all.map(|&agent| AgentId::new(setup.member(agent).id)).collect()
    }

    pub fn pick<B: Agent>(&self, with_own: bool) -> Option<AgentId<B>> {
        let all = self.all(with_own);
        (!all.is_empty()).then(|| all[self.run.choose(self.state, all.len())])
    }

    pub fn note_world_borrowed(&self, _is_mutable: bool) {
        if size_of::<S::World>() > 0 {
            self.run.read(self.run.setup.world_part());
        }
    }

    fn member_is_in(&self, id: PartId, chart: TypeId, state: StateId) -> bool {
        let member = self.run.setup.member(id);
        if member.chart != chart || id == self.run.agent {
            return member.chart == chart && member.layout.is_active(self.leaves, state);
        }
        self.run.read(id).is_in(id, chart, state)
    }

    pub fn is_in(&self, id: RawAgentId, chart: TypeId, state: StateId) -> bool {
        self.member_is_in(self.run.setup.find(id), chart, state)
    }

    pub fn count(&self, chart: TypeId, state: StateId) -> usize {
        self.run.setup.agents().filter(|&id| self.member_is_in(id, chart, state)).count()
    }

    /// `own` is `self` in code that only reads it.
    pub fn agent<B: Agent>(&self, id: AgentId<B>, own: Option<&'a S>) -> Option<&'a B> {
        let (run, is_own) = (self.run, self.has_issued(id.raw));
        let error = match (is_own.then(|| run.setup.find(id.raw)), &self.role, own) {
            (None, ..) => ErrorKind::ForeignId,
            (Some(id), ..) if id != run.agent => return Some(run.read(id).local(id).data.get()),
            (_, Role::Route(data), _) => return Some(data.get()),
            (_, Role::Agent { as_any, .. }, Some(own)) => return as_any(own).downcast_ref(),
            (_, Role::Agent { .. }, None) => ErrorKind::OwnData,
        };
        self.fail(error);
        None
    }

    pub fn others<B: Agent>(&self) -> Vec<(AgentId<B>, &'a B)> {
        self.all(false).into_iter().filter_map(|id| Some((id, self.agent(id, None)?))).collect()
    }

    fn request(&self, action: Action, subject: Option<Value>, to: RawAgentId) {
        let Run { setup, state, agent, ref log, .. } = *self.run;
        let subject = subject.map_or(0, |payload| state.0.payload_id(payload));
        let command = Command { action, subject, agent: setup.find(to), from: Some(agent) };
        log.borrow_mut().effects.commands.push(command);
    }

    #[inline(never)]
    fn post(&self, action: Action, message: Box<dyn Any>, to: RawAgentId) {
        let receiver = self.run.setup.member(self.run.setup.find(to));
        self.request(action, Some((receiver.unbox_message)(message)), to);
    }

    pub fn send<M: 'static>(&self, to: RawAgentId, message: M) {
        let action = if to == self.me() { Action::Deliver } else { Action::Send };
        self.post(action, Box::new(message), to);
    }

    #[inline(never)]
    pub fn send_after<M: 'static>(
        &self,
        delay: Delay,
        to: RawAgentId,
        message: M,
    ) -> Result<(), ErrorKind> {
        if self.run.timer(delay, TriggerKind::Message)? != Armed::Idle {
            self.post(Action::SendAfter, Box::new(message), to);
        }
        Ok(())
    }

    pub fn fire(&self, signal: Signal) {
        self.request(Action::Fire, Some(Value::new(signal)), self.me());
    }

    pub fn change(&self, id: RawAgentId, change: Lifecycle) {
        match change {
            Lifecycle::Start => self.request(Action::Start, None, id),
            Lifecycle::Stop => self.request(Action::Stop, None, id),
            Lifecycle::Select(_) => _ = self.refuse::<()>("`use_statechart`"),
        }
    }

    /// A name is no part of a state.
    pub fn set_name(&self, _: RawAgentId, _: String) {}

    pub fn emit(&self, output: <S::Acting as MachineAgent>::Output, _: &Stream) {
        let Role::Agent { box_output, .. } = self.role else { unreachable!("only agents emit") };
        let (of_type, output) = box_output(output);
        match self.run.setup.routes.get(&of_type) {
            Some(route) => {
                self.request(Action::Route, Some((route.unbox_output)(output)), self.me())
            }
            None => self.fail(ErrorKind::Unrouted),
        }
    }
}
