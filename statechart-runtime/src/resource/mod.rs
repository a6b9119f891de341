//! Resources: agents with a capacity, which processes and charts seize.
//!
//! This file has the calls on a model and a context. A request waits in a `queue` of the `table`
//! until `grants` finds it a `server`, by a `search` unless the queue is plain. Stores and tanks,
//! whose goods are not given back, are two kinds of `stock`.

mod activity;
mod alarm;
mod answers;
mod breaks;
mod chains;
mod deadlock;
mod grants;
mod holdings;
mod joints;
mod losses;
mod members;
mod order;
mod queue;
mod records;
mod request;
mod roster;
mod schedule;
mod search;
mod server;
mod stock;
mod store;
mod table;
mod tank;
mod waiters;

use alloc::string::String;
use core::any::TypeId;
use core::marker::PhantomData;
use core::ops::Deref;

pub(crate) use self::activity::{Activity, Holder, Subject, Tracer, report};
pub(crate) use self::deadlock::WaitGraph;
pub(crate) use self::grants::Resources;
use self::grants::{active_triggers, subscription};
pub(crate) use self::order::{Rank, ServiceOrder};
pub(crate) use self::records::Requester;
use self::records::ServerId;
use self::request::Target;
pub use self::request::{AgentResource, Queue, Request, Seizable, SeizableParts, Seize};
pub(crate) use self::request::{Demand, RequestId, for_each_tuple};
pub use self::schedule::Schedule;
pub(crate) use self::schedule::take_step;
pub use self::server::CapacityRule;
use self::server::{Hooks, Server};
pub(crate) use self::stock::{Contents, Stock, StockId, Stocks, foreign_stock};
pub(crate) use self::store::{Filter, Items, Need};
pub use self::store::{Store, StoreControl, StoreView};
use self::table::NOT_A_RESOURCE;
pub(crate) use self::tank::Fluid;
pub use self::tank::{Tank, TankControl, TankView};
pub(crate) use self::waiters::Side;
use crate::agent::MachineAgent;
use crate::agent::backend::Backend;
use crate::agent::code::Claim;
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::agent::{Agent, AgentId, ChartFor, Cx, ErrorKind, LivesIn, Scope, View};
use crate::chart::TriggerId;
use crate::model::{Event, Model, ModelState, Notice, ProcessEvent, Subscription, flags};

impl<W: 'static> Model<W> {
    /// Adds a resource with a queue of its own. Its capacity must be positive.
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

    fn new_queue<R: AgentResource>(&mut self, name: Option<String>) -> Queue<R> {
        let state = &self.sim.state;
        Queue {
            id: Resources::of(state).table.borrow_mut().add_queue(
                state,
                name,
                Hooks::should_grant::<R>(),
            ),
            model: state.agents.tag,
            resource: PhantomData,
        }
    }

    /// Adds a resource that serves a shared queue. Its capacity must be positive.
    pub fn add_resource_to<R: AgentResource + LivesIn<W>>(
        &mut self,
        queue: Queue<R>,
        agent: R,
        chart: impl ChartFor<R>,
        capacity: u32,
    ) -> AgentId<R> {
        if self.sim.has_begun() {
            // Its chart starts at once, and so it has to be a resource by then.
            return self.with(|cx| cx.spawn_resource(queue, agent, chart, capacity));
        }
        let id = self.add(agent, chart);
        join_queue(&self.sim.state, queue, id.raw, capacity);
        make_permanent(&self.sim.state, id.raw.slot());
        id
    }

    /// A resource, to read or to take off shift.
    pub fn resource<R: AgentResource>(&self, id: AgentId<R>) -> ResourceControl<'_> {
        ResourceControl(Resource::in_model(&self.sim.state, id))
    }

    /// The resources that serve a shared queue, in the order in which they joined it.
    pub fn members<R: AgentResource>(&self, queue: Queue<R>) -> alloc::vec::Vec<AgentId<R>> {
        let Some(found) = Resource::in_model(&self.sim.state, queue).0 else { return [].into() };
        let table = found.resources.table.borrow();
        table.queue(queue.id).servers.iter().map(|server| AgentId::new(server.agent)).collect()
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
        let queue = &mut resources.table.borrow_mut().queues[server.queue.0 as usize];
        queue.expect_followers();
        Some(change(queue))
    }
}

fn join_queue<R: AgentResource>(
    state: &ModelState,
    queue: Queue<R>,
    id: RawAgentId,
    capacity: u32,
) {
    let bad = if queue.model != state.agents.tag {
        ErrorKind::ForeignId
    } else {
        let server = Server::new(id, capacity, Hooks::of::<R>(), state.now());
        Resources::of(state).table.borrow_mut().add_server(state, queue.id, server);
        if capacity > 0 {
            return;
        }
        ErrorKind::BadArgument("a resource's capacity is 0, but must be positive".into())
    };
    state.fail(Some(id.slot()).filter(|_| state.agents.is_alive(id)), bad);
}

/// A resource can neither be despawned, nor goes when its chart completes.
pub(crate) fn make_permanent(state: &ModelState, slot: AgentSlot) {
    state.agents.status(slot).raise(flags::PERMANENT);
    state.agents.status(slot).lower(flags::SPAWNED);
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
        let found = Self::find(state, what.into_seize().demand.target, false);
        found.map_err(|kind| state.fail(None, kind)).unwrap_or(Self(None))
    }

    fn in_context<S: Scope>(
        backend: &Backend<'a, S>,
        what: impl Seizable,
        is_in_condition: bool,
    ) -> Self {
        let Some(model) = backend.model_for("a resource") else { return Self(None) };
        let found = Self::find(model.state, what.into_seize().demand.target, is_in_condition);
        found.map_err(|kind| backend.fail(kind)).unwrap_or(Self(None))
    }

    fn read<T: Default>(self, value: impl FnOnce(&Server) -> T) -> T {
        self.0.map_or_else(T::default, |found| {
            let table = found.resources.table.borrow();
            let queue = table.queue(found.server.queue);
            let server = &queue.servers[found.server.member.index()];
            if found.is_in_condition {
                queue.expect_followers();
                server.note_read(found.state);
            }
            value(server)
        })
    }

    /// Whether it is off shift, and so grants nothing.
    pub fn is_off_shift(self) -> bool {
        self.read(|server| server.is_off_shift)
    }

    /// How many units it has when on shift, with those that are still on a late break.
    pub fn capacity(self) -> u32 {
        self.read(|server| server.capacity)
    }

    /// What becomes of work in hand when its capacity falls.
    pub fn rule(self) -> CapacityRule {
        self.read(|server| server.rule)
    }

    /// How many of its units are held, which is more than its capacity while work outlasts a cut.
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
            queue.len()
        })
    }
}

/// A [`Resource`] whose shift and capacity can also be changed.
#[derive(Clone, Copy)]
pub struct ResourceControl<'a>(Resource<'a>);

impl<'a> Deref for ResourceControl<'a> {
    type Target = Resource<'a>;

    fn deref(&self) -> &Resource<'a> {
        &self.0
    }
}

impl ResourceControl<'_> {
    /// From now on it grants nothing. Requests wait, and work in hand follows its [`CapacityRule`].
    pub fn go_off_shift(self) {
        self.restaff(|server| server.is_off_shift = true);
    }

    /// It has its capacity again.
    pub fn go_on_shift(self) {
        self.restaff(|server| server.is_off_shift = false);
    }

    /// Gives it this many units from now on, which may be none. Work in hand beyond that follows its
    /// [`CapacityRule`].
    pub fn set_capacity(self, capacity: u32) {
        self.restaff(|server| server.capacity = capacity);
    }

    /// Says what becomes of work in hand when its capacity falls or it goes off shift.
    pub fn set_rule(self, rule: CapacityRule) {
        self.restaff(|server| server.rule = rule);
    }

    fn restaff(self, change: impl FnOnce(&mut Server)) {
        if let Some(found) = self.0.0 {
            found.resources.table.borrow_mut().restaff(found.state, found.server, change);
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

    /// [Spawns](Self::spawn) a resource that serves a shared queue. Its capacity must be positive.
    pub fn spawn_resource<R: AgentResource + LivesIn<S::World>>(
        &self,
        queue: Queue<R>,
        agent: R,
        chart: impl ChartFor<R>,
        capacity: u32,
    ) -> AgentId<R> {
        let id = self.spawn(agent, chart);
        if let Some(model) = self.backend.model() {
            join_queue(model.state, queue, id.raw, capacity);
            let notice = Notice::Joined(id.raw.slot());
            model.state.agenda.enqueue_first(Event::Process(ProcessEvent::Notice(notice)));
        }
        id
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
pub fn seize<A: MachineAgent>(cx: &Cx<'_, A>, what: impl SeizableParts) -> Claim {
    let mut parts = what.into_parts();
    let Some(model) = cx.backend.model_for("`seize`") else { return Claim(None) };
    let me = model.me().slot();
    let requester = Requester { process: 0, agent: Some(me) };
    let (state, holder) = (model.state, (Holder::State(me, TriggerId(0)), requester));
    let request = Resources::existing(state).ok_or(NOT_A_RESOURCE).and_then(|all| {
        let (mut table, sequence) = (all.table.borrow_mut(), state.agenda.next_sequence().0);
        match parts.as_mut() {
            [sole] => table.enqueue(state, sole, holder, sequence),
            parts => table.enqueue_all(state, parts, holder, sequence),
        }
    });
    Claim(request.map(|id| id.0).map_err(|kind| model.fail(kind)).ok())
}

impl<A: Agent> Cx<'_, A> {
    /// The resource of type `R` that the `seize` of an active state has been granted by.
    /// If several have, it is that of the state declared last, so the innermost.
    pub fn held<R: AgentResource>(&self) -> Option<AgentId<R>> {
        let model = self.backend.model()?;
        let of_type = |id: RawAgentId| model.state.agents.columns(id.of_type).type_id;
        let held = held_by(model.state, model.slot()?, |id| of_type(id) == TypeId::of::<R>());
        held.map(|(_, _, id)| AgentId::new(id))
    }

    /// Releases one part of what an active state has seized together, as `seize((bed, nurse))` does.
    /// The last part is released by leaving the state.
    pub fn release<R: AgentResource>(&self, resource: AgentId<R>) {
        let Some(model) = self.backend.model_for("`release`") else { return };
        let (state, slot) = (model.state, model.me().slot());
        let Some((trigger, part, _)) = held_by(state, slot, |id| id == resource.raw) else {
            if is_excused_by_preemption(state, slot, resource.raw) {
                return;
            }
            return model
                .fail(ErrorKind::Misuse("`release` names a resource that no active state holds"));
        };
        let resources = Resources::of(state);
        let mut table = resources.table.borrow_mut();
        let kept = table.parts(part).find(|&other| other != part);
        let (Some(kept), Some(cell)) = (kept, subscription(state, slot, trigger)) else {
            return model.fail(ErrorKind::Misuse(
                "`release` names all that a state holds; leave the state to release that",
            ));
        };
        cell.set(Subscription::new(kept.0, false));
        table.give_up_part(state, part, resource.raw);
        drop(table);
        resources.withdraw(state, part);
        // An exit block may release a part after the loss that restarts the work.
        resources.table.borrow_mut().reclaim_released(state, kept);
    }
}

/// Whether pre-emption explains why an agent releases a resource that it does not hold: the exit
/// block of its work names what has just been taken, or an entry block is run again.
fn is_excused_by_preemption(state: &ModelState, slot: AgentSlot, resource: RawAgentId) -> bool {
    let table = &*Resources::of(state).table.borrow();
    let Some(holdings) = &table.holdings else { return false };
    let requests = active_triggers(state, slot).filter_map(|(_, id)| id);
    requests.flat_map(|id| table.parts(id)).any(|id| {
        let details = holdings.details(id);
        let has_released = details.released.iter().any(|part| part.resource == resource);
        details.was_preempted && (has_released || table.granted_by(id) == Some(resource))
    })
}

/// The innermost of an agent's granted requests whose resource is `wanted`, with its trigger.
fn held_by(
    state: &ModelState,
    slot: AgentSlot,
    wanted: impl Fn(RawAgentId) -> bool,
) -> Option<(TriggerId, RequestId, RawAgentId)> {
    let table = &*Resources::existing(state)?.table.borrow();
    let requests = active_triggers(state, slot).filter_map(|(trigger, id)| Some((trigger, id?)));
    let parts = requests.flat_map(|(trigger, id)| table.parts(id).map(move |part| (trigger, part)));
    let held = parts.filter(|&(_, part)| table.records[part].is_granted());
    let held = held.filter_map(|(trigger, part)| Some((trigger, part, table.granted_by(part)?)));
    held.filter(|held| wanted(held.2)).last()
}
