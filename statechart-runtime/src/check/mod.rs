//! Checks every order of events, on the charts that ship. The manual's `check.md` explains it.
//!
//! Each distinct local state of an agent gets a number, and so does each world and each content of
//! a link. A state of the whole system is those numbers, packed. Each step is run once and
//! remembered, so most of a search is look-ups.
//!
//! Each of these asks the next for what it does not know yet:
//!
//! - `search` visits the states, which `store` keeps;
//! - `moves` has the moves of a state;
//! - `instant` follows a move from command to command;
//! - `steps` has the outcomes of a command, which for a link or an input come from `parts`;
//! - `trial` runs a step in every way, through the engine's `host` and the users' `context`.

mod command;
mod context;
mod host;
mod instant;
mod link;
mod local;
mod memo;
mod moves;
mod packing;
mod parts;
mod search;
mod setup;
mod state;
mod steps;
mod store;
mod trace;
mod trial;
mod value;
mod verdict;

use alloc::boxed::Box;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::any::TypeId;
use core::marker::PhantomData;
use core::time::Duration;
use std::io::Write;

use self::command::{Action, Command};
pub(crate) use self::context::CheckCx;
use self::context::{Role, Run};
pub use self::link::Link;
use self::local::Local;
use self::packing::PartId;
pub use self::setup::Times;
use self::setup::{Claim, Member, Property, Route, Setup};
pub use self::state::State;
pub use self::trace::{Cause, Step, Trace};
pub use self::value::Explorable;
use self::value::Value;
pub use self::verdict::{Failure, FailureKind, Pass, Progress};
use crate::agent::backend::Backend;
use crate::agent::code::RunsOn;
use crate::agent::id::{Generation, Label, ModelTag, RawAgentId, TypeIndex};
use crate::agent::random::Stream;
use crate::agent::{Agent, AgentId, Chart, Coverage, Cx, LivesIn, Outside};
use crate::chart::Signal;

/// A few agents that share a world `W`, what may happen to them, and what must hold.
///
/// Its methods panic if they are given the id of an agent that has not been added to it.
pub struct Check<W = ()> {
    setup: Setup,
    world: PhantomData<W>,
}

impl<W: Explorable> Check<W> {
    /// With the link that messages take from each agent to each other one.
    pub fn new(world: W, link: Link) -> Self {
        let setup = Setup {
            tag: ModelTag::unique(),
            members: Vec::new(),
            types: Default::default(),
            world: Value::new(world),
            usual_link: link,
            links: Default::default(),
            routes: Default::default(),
            inputs: Vec::new(),
            payloads: Default::default(),
            timers_wait: false,
            properties: Vec::new(),
            state_limit: 50_000_000,
            memory_limit: 1 << 30,
            step_limit: 10_000,
            progress_every: Duration::from_secs(5),
            // A test would hold back what `eprintln!` writes.
            on_progress: Box::new(|progress| {
                let megabytes = progress.bytes / 1_000_000;
                let _ = writeln!(std::io::stderr(), "checking: {progress} in {megabytes} MB");
            }),
        };
        Self { setup, world: PhantomData }
    }

    /// Adds an agent with its chart: `check.add::<Duty>(guard)`. Charts start in the order added.
    pub fn add<C: Chart<Data: Explorable>>(&mut self, agent: C::Agent) -> AgentId<C::Agent>
    where
        C::Agent: LivesIn<W, Message: Explorable> + Explorable,
    {
        self.add_generic::<C, _>(agent)
    }

    /// [`add`](Self::add) for a generic chart: `check.add_generic::<Blink, _>(lamp)`.
    pub fn add_generic<C: Chart + RunsOn<A, Data: Explorable>, A>(&mut self, agent: A) -> AgentId<A>
    where
        A: LivesIn<W, Message: Explorable> + Explorable,
    {
        let Setup { members, types, tag, .. } = &mut self.setup;
        let of_type = types.entry(TypeId::of::<A>());
        let (of_type, peers) = (TypeIndex(of_type.index() as u16), of_type.or_default());
        let (index, generation) = (peers.len() as u32, Generation(0));
        let id = RawAgentId { index, generation, of_type, model: *tag };
        peers.push(PartId::at(members.len()));
        members.push(Member {
            id,
            name: Label { name: None, type_name: A::NAME, id }.to_string(),
            data: Value::new(agent),
            chart: TypeId::of::<C>(),
            layout: C::LAYOUT,
            step: host::step::<C, A, W>,
            unbox_message: Value::unbox::<A::Message>,
            coverage: Coverage::of::<C>,
        });
        AgentId::new(id)
    }

    #[track_caller]
    fn member_mut<A>(&mut self, id: AgentId<A>) -> &mut Member {
        let member = self.setup.find(id.raw);
        &mut self.setup.members[member.index()]
    }

    /// The data that an agent starts with, to tell it of agents that were added later.
    #[track_caller]
    pub fn agent_mut<A: Agent>(&mut self, id: AgentId<A>) -> &mut A {
        self.member_mut(id).data.get_mut()
    }

    /// The world that the agents start in.
    pub fn world_mut(&mut self) -> &mut W {
        self.setup.world.get_mut()
    }

    /// Gives an agent a name for traces to use.
    #[track_caller]
    pub fn set_name<A: Agent>(&mut self, id: AgentId<A>, name: impl Into<String>) {
        self.member_mut(id).name = name.into();
    }

    /// Gives the messages from one agent to another a link of their own kind. What an agent sends to
    /// itself takes no link, so for that this does nothing.
    #[track_caller]
    pub fn set_link<A: Agent, B: Agent>(&mut self, from: AgentId<A>, to: AgentId<B>, link: Link) {
        self.setup.links.insert((self.setup.find(from.raw), self.setup.find(to.raw)), link);
    }

    /// Says what becomes of all that agents of type `A` emit, as [`Model::route`](crate::Model::route)
    /// does. What the closure sends takes the link from the agent that has emitted.
    pub fn route<A: LivesIn<W, Output: Explorable>>(
        &mut self,
        route: impl Fn(&mut Cx<'_, Outside<W>>, AgentId<A>, A::Output) + 'static,
    ) {
        let run = Box::new(move |run: &Run<'_>, output: &Value| {
            let Local { leaves, data, .. } = run.state.local(run.agent);
            let backend =
                Backend::Check(CheckCx { run, state: leaves[0], leaves, role: Role::Route(data) });
            let world = &mut run.state.get::<W>(run.setup.world_part()).clone();
            let mut cx = Cx { world, stream: &Stream::unused(), backend };
            route(&mut cx, AgentId::new(run.member().id), output.get::<A::Output>().clone());
            Value::new(world.clone())
        });
        self.setup
            .routes
            .insert(TypeId::of::<A>(), Route { unbox_output: Value::unbox::<A::Output>, run });
    }

    /// The outside may give an agent this message at any moment. It takes no link.
    #[track_caller]
    pub fn may_send<A: Agent<Message: Explorable>>(
        &mut self,
        to: AgentId<A>,
        message: A::Message,
        times: Times,
    ) {
        self.add_input(Action::Deliver, self.setup.find(to.raw), Value::new(message), times);
    }

    /// The outside may fire this signal at any moment.
    pub fn may_fire(&mut self, signal: Signal, times: Times) {
        self.add_input(Action::Fire, PartId(0), Value::new(signal), times);
    }

    fn add_input(&mut self, action: Action, agent: PartId, payload: Value, times: Times) {
        let subject = self.setup.payloads.insert_full(payload).0 as u32;
        self.setup.inputs.push((Command::new(action, subject, agent), times));
    }

    /// No timer fires while a message is under way that has not been delivered once.
    pub fn timers_wait_for_messages(&mut self) {
        self.setup.timers_wait = true;
    }

    fn claim(&mut self, claim: Claim, name: &str, holds: impl Fn(&State<'_, W>) -> bool + 'static) {
        let holds =
            Box::new(move |state: state::Unpacked<'_>| holds(&State { state, world: PhantomData }));
        self.setup.properties.push(Property { claim, name: name.into(), holds });
    }

    /// This must hold in every state.
    pub fn always(&mut self, name: &str, holds: impl Fn(&State<'_, W>) -> bool + 'static) {
        self.claim(Claim::Always, name, holds);
    }

    /// This must hold in at least one state.
    pub fn sometimes(&mut self, name: &str, holds: impl Fn(&State<'_, W>) -> bool + 'static) {
        self.claim(Claim::Sometimes, name, holds);
    }

    /// From every state, some moves must lead to one in which this holds.
    pub fn can_always_reach(
        &mut self,
        name: &str,
        holds: impl Fn(&State<'_, W>) -> bool + 'static,
    ) {
        self.claim(Claim::CanAlwaysReach, name, holds);
    }

    /// A state in which this holds is no deadlock. Nor is one in which no chart is running.
    pub fn accept_end(&mut self, holds: impl Fn(&State<'_, W>) -> bool + 'static) {
        self.claim(Claim::AcceptedEnd, "accept_end", holds);
    }

    /// The search is not finished if it finds more states than this: 50 million by default, and
    /// 1,000 million at most.
    pub fn set_state_limit(&mut self, states: u64) {
        self.setup.state_limit = states.min(1_000_000_000);
    }

    /// The search is not finished if it takes more memory than about this: 1 GiB by default.
    pub fn set_memory_limit(&mut self, bytes: usize) {
        self.setup.memory_limit = bytes;
    }

    /// A move that takes more steps than this is an endless instant: 10,000 by default.
    pub fn set_step_limit(&mut self, steps: u32) {
        self.setup.step_limit = steps;
    }

    /// Calls a closure this often during a search, in place of a line on stderr every 5 seconds.
    pub fn on_progress(&mut self, every: Duration, show: impl Fn(Progress) + 'static) {
        (self.setup.progress_every, self.setup.on_progress) = (every, Box::new(show));
    }

    /// Visits every state that the agents can reach together.
    pub fn run(&self) -> Result<Pass, Failure> {
        search::search(&self.setup, Default::default())
    }
}
