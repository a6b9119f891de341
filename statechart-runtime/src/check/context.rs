//! What `cx` does in a check: it notes what the code reads and asks for, and steers its chances.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::RefCell;

use super::setup::{Member, MemberId, Setup};
use super::state::Unpacked;
use super::store::Part;
use super::value::Value;
use super::verdict::Fault;
use crate::agent::backend::Lifecycle;
use crate::agent::event::TraceEvent;
use crate::agent::id::RawAgentId;
use crate::agent::random::{Stream, StreamKey};
use crate::agent::{Agent, AgentId, Dice, ErrorKind, MachineAgent, Scope};
use crate::chart::{Delay, Signal, StateId, TriggerKind};
use crate::engine::check_delay;

/// A step that asks for more random numbers than this is taken to be in a loop over them.
const MOST_DRAWS: usize = 256;

/// What a step has asked to happen once it has ended.
#[derive(PartialEq, Eq, Hash)]
pub(super) enum Request {
    Send { to: MemberId, message: Value, is_delayed: bool },
    Fire(Signal),
    Start(MemberId),
    Stop(MemberId),
}

/// Which way a `chance` or a `pick` goes.
#[derive(Clone, Copy)]
pub(super) struct Choice {
    pub taken: usize,
    pub of: usize,
}

/// A continuous draw or a look at the clock, which may decide nothing but a delay.
#[derive(Clone, Copy)]
pub(super) struct Sample {
    pub is_clock: bool,
    pub state: StateId,
    /// It is made between the parentheses of a timer.
    pub is_for_timer: bool,
}

#[derive(Clone, Copy)]
pub(super) enum Extreme {
    Low,
    High,
}

#[derive(Default)]
pub(super) struct Log {
    /// The other parts of the state that the step has read, in that order.
    pub reads: Vec<Part>,
    /// Those that are given at the start are followed, and later ones go the first way.
    pub choices: Vec<Choice>,
    pub choices_made: usize,
    pub samples: Vec<Sample>,
    /// Of each `send_after`.
    pub delays: Vec<Delay>,
    pub requests: Vec<Request>,
    pub events: Vec<TraceEvent>,
    pub fault: Option<Fault>,
}

/// One run of one agent's step, from one state.
pub(super) struct Run<'a> {
    pub state: Unpacked<'a>,
    pub agent: MemberId,
    /// Whether a chart that has completed keeps the messages that reach it.
    pub keeps_late_mail: bool,
    /// Which sample is to come out at an extreme.
    pub extreme: Option<(usize, Extreme)>,
    pub log: RefCell<Log>,
}

impl<'a> Run<'a> {
    pub fn setup(&self) -> &'a Setup {
        self.state.tables.setup
    }

    pub fn member(&self) -> &'a Member {
        self.setup().member(self.agent)
    }

    /// Ends the step with an error about code in `state`, unless it has ended.
    pub fn fail(&self, state: StateId, kind: ErrorKind) {
        self.log.borrow_mut().fault.get_or_insert_with(|| Fault::of(self.member(), state, kind));
    }

    fn read(&self, part: Part) {
        let reads = &mut self.log.borrow_mut().reads;
        if !reads.contains(&part) {
            reads.push(part);
        }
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

/// Whether a delay ever ends. One that has been drawn is not judged, since its value is made up.
pub(super) fn ends(delay: Delay, kind: TriggerKind, is_drawn: bool) -> Result<bool, ErrorKind> {
    let length = length_of(delay);
    Ok(if is_drawn { length } else { check_delay(length, kind, || 0.0)? } != f64::INFINITY)
}

/// What the acting agent has emitted.
pub(super) struct Outputs<A: MachineAgent>(pub RefCell<Vec<A::Output>>);

pub(crate) struct CheckCx<'a, S: Scope> {
    pub(super) run: &'a Run<'a>,
    /// Where the code is written.
    pub(super) state: StateId,
    /// The stepping agent's, as they are now.
    pub(super) leaves: &'a [StateId],
    pub(super) role: Role<'a, S>,
}

pub(super) enum Role<'a, S: Scope> {
    /// The stepping agent's own code.
    Agent { outputs: &'a Outputs<S::Acting>, as_any: fn(&S) -> &dyn Any },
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
        id.model == self.run.setup().tag
    }

    /// Leaves the user's code if it may never end by itself.
    fn limit_draws(&self, draws: usize) {
        if draws >= MOST_DRAWS {
            self.refuse::<()>("a loop that draws until it likes the result");
            std::panic::resume_unwind(Box::new(()));
        }
    }

    /// Gives the sample's number, and the extreme that it has to take, if any.
    fn sample(&self, is_clock: bool) -> (usize, Option<Extreme>) {
        let number = self.run.log.borrow().samples.len();
        self.limit_draws(number);
        let sample = Sample { is_clock, state: self.state, is_for_timer: false };
        self.run.log.borrow_mut().samples.push(sample);
        (number, self.run.extreme.filter(|it| it.0 == number).map(|it| it.1))
    }

    pub fn now(&self) -> f64 {
        // The late time is no multiple of a likely period.
        if let (_, Some(Extreme::High)) = self.sample(true) { 1e9 + 0.37 } else { 0.0 }
    }

    pub fn time_after(&self, delay: Delay) -> Result<f64, ErrorKind> {
        Ok(self.now() + length_of(delay))
    }

    pub fn dice(&self, stream: &'a Stream) -> Dice<'a> {
        // Samplers scale by a word's high bits, and ziggurats reach their tail if the rest are 0.
        stream.rig(match self.sample(false) {
            (_, Some(Extreme::Low)) => 1 << 11,
            (_, Some(Extreme::High)) => u64::MAX << 11,
            (number, None) => StreamKey::from_seed(number as u64).0,
        });
        Dice(stream)
    }

    fn choose(&self, of: usize) -> usize {
        let made = self.run.log.borrow().choices_made;
        self.limit_draws(made);
        let log = &mut *self.run.log.borrow_mut();
        if made == log.choices.len() {
            log.choices.push(Choice { taken: 0, of });
        }
        log.choices_made += 1;
        log.choices[made].taken.min(of - 1)
    }

    pub fn chance(&self, probability: f64) -> bool {
        if 0.0 < probability && probability < 1.0 {
            return self.choose(2) == 1;
        }
        Dice(&Stream::unused()).chance(probability, |bad| self.fail(bad))
    }

    /// The agents of a type, with or without the one whose code this is.
    fn all<B: Agent>(
        &self,
        with_own: bool,
    ) -> impl Iterator<Item = MemberId> + Clone + use<'a, S, B> {
        let own = matches!(self.role, Role::Agent { .. }).then_some(self.run.agent);
        let all = self.run.setup().of_type(TypeId::of::<B>()).iter().copied();
        all.filter(move |&id| with_own || Some(id) != own)
    }

    pub fn pick<B: Agent>(&self, with_own: bool) -> Option<AgentId<B>> {
        let mut all = self.all::<B>(with_own);
        let count = Some(all.clone().count()).filter(|&count| count > 0)?;
        all.nth(self.choose(count)).map(|id| AgentId::new(self.run.setup().member(id).id))
    }

    pub fn note_world_borrowed(&self, _is_mutable: bool) {
        if size_of::<S::World>() > 0 {
            self.run.read(self.run.setup().world_part());
        }
    }

    fn member_is_in(&self, id: MemberId, chart: TypeId, state: StateId) -> bool {
        let member = self.run.setup().member(id);
        if member.chart != chart || id == self.run.agent {
            return member.chart == chart && member.layout.is_active(self.leaves, state);
        }
        self.run.read(id.part());
        self.run.state.is_in(id, chart, state)
    }

    pub fn is_in(&self, id: RawAgentId, chart: TypeId, state: StateId) -> bool {
        self.member_is_in(self.run.setup().find(id), chart, state)
    }

    pub fn count(&self, chart: TypeId, state: StateId) -> usize {
        self.run.setup().member_ids().filter(|&id| self.member_is_in(id, chart, state)).count()
    }

    /// `own` is `self` in code that only reads it.
    pub fn agent<B: Agent>(&self, id: AgentId<B>, own: Option<&'a S>) -> Option<&'a B> {
        let fail = |kind| {
            self.fail(kind);
            None
        };
        if !self.has_issued(id.raw) {
            return fail(ErrorKind::ForeignId);
        }
        let id = self.run.setup().find(id.raw);
        match (&self.role, own) {
            _ if id != self.run.agent => {
                self.run.read(id.part());
                Some(self.run.state.local(id).data.get())
            }
            (Role::Route(data), _) => Some(data.get()),
            (Role::Agent { as_any, .. }, Some(own)) => as_any(own).downcast_ref(),
            (Role::Agent { .. }, None) => fail(ErrorKind::OwnData),
        }
    }

    pub fn others<B: Agent>(&self) -> Vec<(AgentId<B>, &'a B)> {
        let ids = self.all::<B>(false).map(|id| AgentId::new(self.run.setup().member(id).id));
        ids.filter_map(|id| Some((id, self.agent(id, None)?))).collect()
    }

    fn request(&self, request: Request) {
        self.run.log.borrow_mut().requests.push(request);
    }

    #[inline(never)]
    fn post(&self, to: RawAgentId, message: Box<dyn Any>, is_delayed: bool) {
        let to = self.run.setup().find(to);
        let message = (self.run.setup().member(to).unbox_message)(message);
        self.request(Request::Send { to, message, is_delayed });
    }

    pub fn send<M: 'static>(&self, to: RawAgentId, message: M) {
        self.post(to, Box::new(message), false);
    }

    #[inline(never)]
    pub fn send_after<M: 'static>(
        &self,
        delay: Delay,
        to: RawAgentId,
        message: M,
    ) -> Result<(), ErrorKind> {
        let is_drawn = self.run.log.borrow().samples.iter().any(|sample| !sample.is_for_timer);
        self.run.log.borrow_mut().delays.push(delay);
        if ends(delay, TriggerKind::Message, is_drawn)? {
            self.post(to, Box::new(message), true);
        }
        Ok(())
    }

    pub fn fire(&self, signal: Signal) {
        self.request(Request::Fire(signal));
    }

    pub fn change(&self, id: RawAgentId, change: Lifecycle) {
        match change {
            Lifecycle::Start => self.request(Request::Start(self.run.setup().find(id))),
            Lifecycle::Stop => self.request(Request::Stop(self.run.setup().find(id))),
            Lifecycle::Select(_) => _ = self.refuse::<()>("`use_statechart`"),
        }
    }

    /// A name is no part of a state.
    pub fn set_name(&self, _: RawAgentId, _: String) {}

    pub fn emit(&self, output: <S::Acting as MachineAgent>::Output, _: &Stream) {
        let Role::Agent { outputs, .. } = self.role else { unreachable!("only agents emit") };
        outputs.0.borrow_mut().push(output);
    }
}
