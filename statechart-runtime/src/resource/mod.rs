//! Resources: agents with a capacity, which processes and charts seize.
//!
//! This file has the calls on a model and a context. A request waits in a `queue` of the `table`
//! until `grants` finds it a `server`.

mod deadlock;
mod grants;
mod order;
mod queue;
mod request;
mod server;
mod table;

use alloc::string::String;
use core::any::TypeId;
use core::marker::PhantomData;
use core::ops::Deref;

pub(crate) use self::deadlock::WaitGraph;
pub(crate) use self::grants::Resources;
use self::grants::active_triggers;
use self::queue::ServerId;
pub(crate) use self::request::RequestId;
use self::request::Target;
pub use self::request::{AgentResource, Queue, Request, Seizable, Seize};
use self::server::{Hooks, Server};
pub(crate) use self::table::Holder;
use self::table::NOT_A_RESOURCE;
use crate::agent::MachineAgent;
use crate::agent::backend::Backend;
use crate::agent::code::Claim;
use crate::agent::{Agent, AgentId, ChartFor, Cx, ErrorKind, LivesIn, Scope, View};
use crate::chart::TriggerId;
use crate::model::{Model, ModelState, flags};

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
        let state = &self.sim.state;
        Queue {
            id: Resources::of(state).table.borrow_mut().add_queue(name, state.now()),
            model: state.agents.tag,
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
            self.sim.state.fail(None, ErrorKind::Misuse(late));
        }
        let id = self.add(agent, chart);
        let (state, slot) = (&self.sim.state, id.raw.slot());
        if capacity == 0 {
            let text = "a resource's capacity is 0, but must be positive";
            state.fail(Some(slot), ErrorKind::BadArgument(text.into()));
        }
        if queue.model == state.agents.tag {
            state.agents.status(slot).raise(flags::PERMANENT);
            let server = Server::new(id.raw, capacity, Hooks::of::<R>(), state.now());
            Resources::of(state).table.borrow_mut().add_server(queue.id, server);
        } else {
            state.fail(Some(slot), ErrorKind::ForeignId);
        }
        id
    }

    /// A resource, to read or to take off shift.
    pub fn resource<R: AgentResource>(&self, id: AgentId<R>) -> ResourceControl<'_> {
        ResourceControl(Resource::in_model(&self.sim.state, id))
    }

    /// As [`Resource::queue_len`], for a shared queue.
    pub fn queue_len<R: AgentResource>(&self, queue: Queue<R>) -> usize {
        Resource::in_model(&self.sim.state, queue).queue_len()
    }

    /// Changes the queue that serves a request. If there is none, the run ends with an error.
    #[cfg(feature = "stats")]
    pub(crate) fn with_queue<T>(
        &self,
        what: impl Seizable,
        change: impl FnOnce(&mut queue::WaitQueue) -> T,
    ) -> Option<T> {
        let Found { resources, server, .. } = Resource::in_model(&self.sim.state, what).0?;
        Some(change(&mut resources.table.borrow_mut().queues[server.queue.0 as usize]))
    }
}

/// A resource's present state. Asking about an agent that is not a resource ends the run.
#[derive(Clone, Copy)]
pub struct Resource<'a>(Option<Found<'a>>);

#[derive(Clone, Copy)]
struct Found<'a> {
    state: &'a ModelState,
    resources: &'a Resources,
    server: ServerId,
    /// The condition that reads it has to be tested again when it changes.
    is_in_condition: bool,
}

impl<'a> Resource<'a> {
    fn find(
        state: &'a ModelState,
        target: Target,
        is_in_condition: bool,
    ) -> Result<Self, ErrorKind> {
        let resources = Resources::existing(state).ok_or(NOT_A_RESOURCE)?;
        let server = resources.table.borrow().find(state, target)?;
        Ok(Self(Some(Found { state, resources, server, is_in_condition })))
    }

    fn in_model(state: &'a ModelState, what: impl Seizable) -> Self {
        let found = Self::find(state, what.into_seize().target, false);
        found.map_err(|kind| state.fail(None, kind)).unwrap_or(Self(None))
    }

    fn in_context<S: Scope>(
        backend: &Backend<'a, S>,
        what: impl Seizable,
        is_in_condition: bool,
    ) -> Self {
        let Some(model) = backend.model_for("a resource") else { return Self(None) };
        let found = Self::find(model.state, what.into_seize().target, is_in_condition);
        found.map_err(|kind| backend.fail(kind)).unwrap_or(Self(None))
    }

    fn read<T: Default>(self, value: impl FnOnce(&Server) -> T) -> T {
        self.0.map_or_else(T::default, |found| {
            let table = found.resources.table.borrow();
            let server = &table.queue(found.server.queue).servers[found.server.member.index()];
            if found.is_in_condition {
                server.note_read(found.state);
            }
            value(server)
        })
    }

    /// Whether it is off shift, and so grants nothing.
    pub fn is_off_shift(self) -> bool {
        self.read(|server| server.is_off_shift)
    }

    /// How many units it has when on shift.
    pub fn capacity(self) -> u32 {
        self.read(|server| server.capacity)
    }

    /// How many of its units are held.
    pub fn busy(self) -> u32 {
        self.read(|server| server.busy)
    }

    /// How many requests wait in its queue. A request counts only once it has been passed over.
    pub fn queue_len(self) -> usize {
        self.0.map_or(0, |found| {
            let table = found.resources.table.borrow();
            let queue = table.queue(found.server.queue);
            if found.is_in_condition {
                queue.note_read(found.state);
            }
            queue.queued
        })
    }
}

/// A [`Resource`] whose shift can also be changed.
#[derive(Clone, Copy)]
pub struct ResourceControl<'a>(Resource<'a>);

impl<'a> Deref for ResourceControl<'a> {
    type Target = Resource<'a>;

    fn deref(&self) -> &Resource<'a> {
        &self.0
    }
}

impl ResourceControl<'_> {
    /// From now on it grants nothing. Requests wait, and the units in use finish normally.
    pub fn go_off_shift(self) {
        self.set_shift(true);
    }

    /// It has its capacity again.
    pub fn go_on_shift(self) {
        self.set_shift(false);
    }

    fn set_shift(self, is_off_shift: bool) {
        if let Some(found) = self.0.0 {
            let mut table = found.resources.table.borrow_mut();
            table.set_shift(found.state, found.server, is_off_shift);
        }
    }
}

impl<'a, S: Scope> Cx<'a, S> {
    /// A resource, to read or to take off shift.
    pub fn resource<R: AgentResource>(&self, id: AgentId<R>) -> ResourceControl<'a> {
        ResourceControl(Resource::in_context(&self.backend, id, false))
    }

    /// As [`Resource::queue_len`], for a shared queue.
    pub fn queue_len<R: AgentResource>(&self, queue: Queue<R>) -> usize {
        Resource::in_context(&self.backend, queue, false).queue_len()
    }
}

impl<R: AgentResource> Cx<'_, R> {
    /// Takes this resource [off shift](ResourceControl::go_off_shift), if it is not already.
    pub fn go_off_shift(&self) {
        self.resource(self.me()).go_off_shift();
    }

    /// Puts this resource back [on shift](ResourceControl::go_on_shift), if it is not already.
    pub fn go_on_shift(&self) {
        self.resource(self.me()).go_on_shift();
    }
}

impl<'a, S: Scope> View<'a, S> {
    /// A resource, to read.
    pub fn resource<R: AgentResource>(&self, id: AgentId<R>) -> Resource<'a> {
        Resource::in_context(&self.backend, id, true)
    }

    /// As [`Resource::queue_len`], for a shared queue.
    pub fn queue_len<R: AgentResource>(&self, queue: Queue<R>) -> usize {
        Resource::in_context(&self.backend, queue, true).queue_len()
    }
}

/// Makes the request of a state's `seize`. The model then tells it which trigger it belongs to.
pub fn seize<A: MachineAgent>(cx: &Cx<'_, A>, what: impl Seizable) -> Claim {
    let mut seize = what.into_seize();
    let Some(model) = cx.backend.model_for("`seize`") else { return Claim(None) };
    let (state, holder) = (model.state, Holder::State(model.me().slot(), TriggerId(0)));
    let request = Resources::existing(state).ok_or(NOT_A_RESOURCE).and_then(|all| {
        all.table.borrow_mut().enqueue(state, &mut seize, holder, state.agenda.next_sequence().0)
    });
    Claim(request.map(|id| id.0).map_err(|kind| model.fail(kind)).ok())
}

impl<A: Agent> Cx<'_, A> {
    /// The resource of type `R` that the `seize` of an active state has been granted by.
    /// If several have, it is that of the state declared last, so the innermost.
    pub fn held<R: AgentResource>(&self) -> Option<AgentId<R>> {
        let model = self.backend.model()?;
        let (state, slot) = (model.state, model.slot()?);
        let resources = Resources::existing(state)?;
        let held =
            active_triggers(state, slot).filter_map(|(_, request)| resources.granted_by(request?));
        held.filter(|server| state.agents.columns(server.of_type).type_id == TypeId::of::<R>())
            .last()
            .map(AgentId::new)
    }
}
