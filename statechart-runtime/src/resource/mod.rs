//! Resources: agents with a capacity, which processes and charts seize.

mod access;
mod deadlock;
mod grants;
mod hooks;
mod ledger;
mod line;
mod pool;
mod record;
mod request;
mod search;
mod server;
mod states;
mod verdicts;
mod waiting;

use alloc::string::String;
use core::marker::PhantomData;

pub use self::access::{Resource, ResourceControl};
pub(crate) use self::deadlock::WaitGraph;
pub(crate) use self::grants::Resources;
use self::hooks::Hooks;
pub(crate) use self::record::Holder;
pub use self::request::{Queue, Request, Seizable, Seize};
pub use self::states::seize;
use crate::sim::agent::Who;
use crate::sim::model::PERMANENT;
use crate::sim::{Agent, AgentId, ChartFor, Cx, ErrorKind, LivesIn, Model, View};

/// An agent that can be seized, such as a forklift, a nurse or a crew. Every hook is optional.
///
/// Units are granted when an instant is otherwise quiet, one request at a time: by priority, and
/// then first come, first served. A request that does not fit blocks those behind it.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a resource",
    label = "not a resource",
    note = "write `impl AgentResource for {Self} {{}}`, and add it with `model.add_resource`"
)]
pub trait AgentResource: Agent {
    /// A step of this agent, taken when a request has been granted and before its holder goes on.
    fn on_seize(&mut self, cx: &mut Cx<'_, Self>, request: &Request) {
        let _ = cx;
        request.note_default_hook();
    }

    /// A step of this agent, taken when a request has given its units back.
    fn on_release(&mut self, cx: &mut Cx<'_, Self>, request: &Request) {
        let _ = cx;
        request.note_default_hook();
    }

    /// Whether to serve a request. One that is refused keeps its place without blocking others, and
    /// is asked about again when anything that this has read changes.
    fn should_grant(&self, cx: &View<'_, Self>, request: &Request) -> bool {
        let _ = cx;
        request.note_default_hook();
        true
    }
}

impl<W: 'static> Model<W> {
    /// Adds a resource with a queue of its own, during set-up. Its capacity must be positive.
    pub fn add_resource<R: AgentResource + LivesIn<W>>(
        &mut self,
        agent: R,
        chart: impl ChartFor<R>,
        capacity: u32,
    ) -> AgentId<R> {
        let queue = self.new_queue(None);
        self.add_resource_to(queue, agent, chart, capacity)
    }

    /// [`add_resource`](Self::add_resource) with the default capacity, which is one.
    pub fn add_single_resource<R: AgentResource + LivesIn<W>>(
        &mut self,
        agent: R,
        chart: impl ChartFor<R>,
    ) -> AgentId<R> {
        self.add_resource(agent, chart, 1)
    }

    /// Makes a queue for several resources to share. A request to it is served by whichever of them
    /// can, and if several can, by the one that was added first.
    pub fn add_queue<R: AgentResource>(&mut self, name: impl Into<String>) -> Queue<R> {
        self.new_queue(Some(name.into()))
    }

    fn new_queue<R>(&mut self, name: Option<String>) -> Queue<R> {
        let core = &self.sim.core;
        Queue {
            number: Resources::of(core).ledger.borrow_mut().add_line(name, core.now()),
            model: core.tag,
            resource: PhantomData,
        }
    }

    /// Adds a resource that serves a shared queue, during set-up. Its capacity must be positive.
    pub fn add_resource_to<R: AgentResource + LivesIn<W>>(
        &mut self,
        queue: Queue<R>,
        agent: R,
        chart: impl ChartFor<R>,
        capacity: u32,
    ) -> AgentId<R> {
        if self.sim.has_begun() {
            let late = "resources are added during set-up only, before the model first runs";
            self.sim.core.fail(Who::NOBODY, ErrorKind::Misuse(late));
        }
        let id = self.add(agent, chart);
        let (core, who) = (&self.sim.core, id.address.who());
        if capacity == 0 {
            core.fail(
                who,
                ErrorKind::BadArgument("a resource's capacity is 0, but must be positive".into()),
            );
        }
        if queue.model == core.tag {
            core.status(who).raise(PERMANENT);
            Resources::of(core).ledger.borrow_mut().add_server(
                id.address,
                queue.number,
                capacity,
                Hooks::of::<R>(),
                core.now(),
            );
        } else {
            core.fail(who, ErrorKind::ForeignId);
        }
        id
    }
}
