//! Finds deadlocks, by reducing the graph of who waits for whom.
//!
//! Every request is assumed to end unless its owner can only go on after a grant. Those that could
//! then be granted are struck out, with all that their owners hold, and what remains is a deadlock.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use alloc::{format, vec};

use super::activity::{Activity, Holder, report};
use super::grants::{Resources, active_triggers};
use super::records::{Record, ServerId};
use super::request::RequestId;
use super::server::CapacityRule;
use super::table::ResourceTable;
use crate::agent::ErrorKind;
use crate::agent::id::AgentSlot;
use crate::chart::{Hook, Layout, StateId, StateKind, TriggerId, TriggerKind};
use crate::model::{ModelState, TaskId, WaitId};
use crate::storage::Map;

/// How many holders an error describes.
const MOST_NAMED: usize = 8;

/// A copy of a request, which outlasts the end of the run.
#[derive(Clone, Copy)]
struct Node {
    id: RequestId,
    server: ServerId,
    units: u32,
    /// With those of the other parts that it waits with in the same queue.
    units_in_queue: i64,
    is_granted: bool,
    priority: i32,
    preempts: bool,
    is_protected: bool,
    /// Its requester holds units, so no joint request blocks it.
    is_exempt: bool,
}

/// Whether a request that cannot be granted holds up those behind it at a server.
#[derive(Clone, Copy, PartialEq)]
enum HeldUp {
    Nobody,
    /// By this part of a joint request, which its other parts and those who hold units may pass.
    AllButExempt(RequestId),
    All,
}

/// Requests that stay as they are until one of those in `awaits` is granted or withdrawn.
struct Blocked {
    holder: Holder,
    requests: Vec<Node>,
    awaits: Vec<RequestId>,
}

#[derive(Default)]
pub(crate) struct WaitGraph {
    /// The waiting requests of each queue, in the order of service.
    queues: Vec<Vec<Node>>,
    /// The waiting requests of processes, by process and sequence number.
    of_processes: BTreeMap<(TaskId, u64), Node>,
    /// The parts of the joint request that each waiting part belongs to.
    joints: Map<RequestId, Rc<[RequestId]>>,
    /// The agents whose states have requests that wait.
    agents: BTreeSet<AgentSlot>,
    /// For the process of an `onAwait`, the requests that could move its chart on, and so cancel it.
    /// `None` if the chart has another way on.
    of_charts: BTreeMap<TaskId, Option<Vec<RequestId>>>,
    blocked: Vec<Blocked>,
    /// The calendar is not empty, so holders may yet be pre-empted.
    pub has_future: bool,
}

/// The processes that nothing but a grant can resume, by the `onAwait` that awaits each.
type AwaitedTasks = BTreeMap<(AgentSlot, TriggerId), TaskId>;

/// For each priority, the units that a resource's blocked holders have up to it, unless they are protected.
type Victims = BTreeMap<i32, i64>;

impl Node {
    fn of(table: &ResourceTable, id: RequestId) -> Self {
        let record @ Record { server, request, .. } = &table.records[id];
        let parts = table.waiting_joint(id).map_or(core::slice::from_ref(&id), |parts| parts);
        let parts = parts.iter().map(|&part| &table.records[part]);
        let in_queue = parts.filter(|part| part.server.queue == server.queue);
        Self {
            id,
            server: *server,
            units: request.units,
            units_in_queue: in_queue.map(|part| i64::from(part.request.units)).sum(),
            is_granted: record.is_granted(),
            priority: request.priority,
            preempts: request.has(|options| options.preempts),
            is_protected: request.has(|options| options.is_protected),
            is_exempt: table
                .holdings
                .as_ref()
                .is_some_and(|all| all.holds_units(record.requester.party())),
        }
    }
}

impl WaitGraph {
    /// The requests that wait now. The charts and processes that they block are added later.
    pub fn of(state: &ModelState) -> Self {
        let mut graph = Self { has_future: has_future(state), ..Self::default() };
        let Some(resources) = Resources::existing(state) else { return graph };
        let table = &*resources.table.borrow();
        for queue in &table.queues {
            let mut waiting: Vec<_> = queue.waiting.iter().map(|&id| Node::of(table, id)).collect();
            waiting.sort_by_key(|node| table.records[node.id].rank());
            for &node in &waiting {
                let record = &table.records[node.id];
                graph.joints.extend(table.waiting_joint(node.id).map(|all| (node.id, all.clone())));
                match record.holder {
                    Holder::Process(task) => {
                        graph.of_processes.insert((task, record.sequence), node);
                    }
                    Holder::State(slot, _) => _ = graph.agents.insert(slot),
                }
            }
            graph.queues.push(waiting);
        }
        graph
    }

    /// Adds the states that hold or want units, and that only a grant could make their charts leave.
    pub fn add_charts(&mut self, state: &ModelState, awaited: &AwaitedTasks) {
        let Some(resources) = Resources::existing(state) else { return };
        let table = &*resources.table.borrow();
        for (&trigger, &task) in awaited {
            self.of_charts.insert(task, self.needed_to_leave(state, table, awaited, trigger));
            self.agents.insert(trigger.0);
        }
        for slot in core::mem::take(&mut self.agents) {
            for (trigger, request) in active_triggers(state, slot) {
                let Some(id) = request else { continue };
                let awaits = self.needed_to_leave(state, table, awaited, (slot, trigger));
                if let Some(awaits) = awaits.filter(|awaits| !awaits.is_empty()) {
                    let requests = table.parts(id).map(|part| Node::of(table, part)).collect();
                    self.blocked.push(Blocked {
                        holder: table.records[id].holder,
                        requests,
                        awaits,
                    });
                }
            }
        }
    }

    /// The requests whose grant could make a chart leave the state of a trigger, or `None` if
    /// something else could.
    fn needed_to_leave(
        &self,
        state: &ModelState,
        table: &ResourceTable,
        awaited: &AwaitedTasks,
        (slot, own): (AgentSlot, TriggerId),
    ) -> Option<Vec<RequestId>> {
        let (layout, mut awaits) = (state.agents.layout(slot)?, Vec::new());
        let is_granted = |id: RequestId| table.records[id].is_granted();
        for (trigger, request) in active_triggers(state, slot) {
            let row = layout.trigger(trigger);
            if is_confined(layout, row.state, layout.trigger(own).state) {
                continue;
            }
            if let Some(&task) = awaited.get(&(slot, trigger)) {
                awaits.extend(self.waiting_of(task).map(|node| node.id));
                continue;
            }
            let parts = request.into_iter().flat_map(|id| table.parts(id));
            awaits.extend(parts.filter(|&id| !is_granted(id)));
            let could_leave = match row.kind {
                TriggerKind::Timeout | TriggerKind::Seize => {
                    state.agents.row(slot).deadline(row.timer).is_some_and(f64::is_finite)
                }
                TriggerKind::Preempted => {
                    let is_held = |(seize, request): (TriggerId, Option<RequestId>)| {
                        layout.trigger(seize).state == row.state
                            && request.is_some_and(|id| table.parts(id).all(is_granted))
                    };
                    has_future(state) && active_triggers(state, slot).any(is_held)
                }
                _ => row.edges.len() > 0 || row.block.may_leave,
            };
            if could_leave {
                return None;
            }
        }
        Some(awaits)
    }

    fn waiting_of(&self, task: TaskId) -> impl Iterator<Item = Node> {
        self.of_processes.range((task, 0)..(task, u64::MAX)).map(|(_, &node)| node)
    }

    pub fn has_no_requests(&self) -> bool {
        self.queues.iter().all(Vec::is_empty)
    }

    /// Whether this wait of a process is a request that has not been granted.
    pub fn is_request(&self, WaitId { task, sequence }: WaitId) -> bool {
        self.of_processes.contains_key(&(task, sequence))
    }

    /// Adds a process that nothing but a grant can resume, with the requests that it holds.
    pub fn add_process(&mut self, table: &ResourceTable, task: TaskId, held: &[RequestId]) {
        let of_chart = self.of_charts.remove(&task).unwrap_or(Some(Vec::new()));
        let Some(mut awaits) = of_chart else { return };
        awaits.extend(self.waiting_of(task).map(|node| node.id));
        // At the end of a run they have just been released.
        let held = held.iter().map(|&id| Node { is_granted: true, ..Node::of(table, id) });
        let requests = held.chain(self.waiting_of(task)).collect();
        self.blocked.push(Blocked { holder: Holder::Process(task), requests, awaits });
    }

    /// Ends the run if there is a deadlock.
    pub fn check(mut self, state: &ModelState, name_process: impl Fn(TaskId) -> String) {
        let holds = |blocked: &Blocked| blocked.requests.iter().any(|node| node.is_granted);
        let resources = Resources::existing(state).filter(|_| self.blocked.iter().any(holds));
        let Some(resources) = resources else { return };
        let table = &*resources.table.borrow();
        self.reduce(table, has_future(state));
        if self.blocked.iter().any(holds) {
            let stuck = self.blocked.iter().filter(|blocked| holds(blocked));
            stuck.for_each(|blocked| report(state, Activity::Deadlocked(blocked.holder)));
            state.fail(None, ErrorKind::Deadlock(self.describe(state, table, name_process)));
        }
    }

    /// Strikes out every request that could end. Shifts and today's capacities play no part, since they
    /// may change.
    fn reduce(&mut self, table: &ResourceTable, has_future: bool) {
        let capacities =
            table.queues.iter().map(|queue| queue.servers.iter().map(|s| i64::from(s.expected)));
        let mut obtainable: Vec<Vec<_>> = capacities.map(Iterator::collect).collect();
        let (mut stuck, mut awaited_by) = (BTreeSet::new(), Map::<_, Vec<_>>::default());
        let (mut victims, mut could_fit) = (Map::<_, Victims>::default(), BTreeSet::new());
        // What a request cannot take at a server, since nobody pre-empts their own units.
        let mut spared = Map::<_, i64>::default();
        for (index, blocked) in self.blocked.iter().enumerate() {
            let preempting =
                Vec::from_iter(blocked.requests.iter().filter(|it| it.preempts && !it.is_granted));
            blocked.awaits.iter().for_each(|&id| awaited_by.entry(id).or_default().push(index));
            stuck.extend(blocked.requests.iter().map(|node| node.id));
            for node in blocked.requests.iter().filter(|node| node.is_granted) {
                obtainable[node.server.queue.0 as usize][node.server.member.index()] -=
                    i64::from(node.units);
                if !node.is_protected {
                    let key = (node.server.queue.0 as usize, node.server.member.index());
                    *victims.entry(key).or_default().entry(node.priority).or_default() +=
                        i64::from(node.units);
                    for own in preempting.iter().filter(|own| own.priority > node.priority) {
                        *spared.entry((own.id, key.0, key.1)).or_default() += i64::from(node.units);
                    }
                }
            }
        }
        for by_priority in victims.values_mut() {
            by_priority.values_mut().fold(0, |lower, units| {
                *units += lower;
                *units
            });
        }
        let mut ended: Vec<_> =
            awaited_by.keys().copied().filter(|id| !stuck.contains(id)).collect();
        let mut changed: BTreeSet<_> = (0..self.queues.len()).collect();
        loop {
            while let Some(id) = ended.pop() {
                let freed = awaited_by.remove(&id).into_iter().flatten();
                for node in
                    freed.flat_map(|index| core::mem::take(&mut self.blocked[index].requests))
                {
                    let units = &mut obtainable[node.server.queue.0 as usize];
                    if node.is_granted {
                        units[node.server.member.index()] += i64::from(node.units);
                    }
                    stuck.remove(&node.id);
                    ended.push(node.id);
                    changed.insert(node.server.queue.0 as usize);
                }
            }
            let Some(queue) = changed.pop_first() else { return };
            let servers = &table.queues[queue].servers;
            // The parts of a joint request need room together, unless pre-emption may make more.
            let may_preempt = self.queues[queue].iter().any(|node| node.preempts)
                || servers.iter().any(|server| server.rule == CapacityRule::Preempt);
            let free = obtainable[queue].iter().map(|&units| units.max(0));
            let in_all = if may_preempt { i64::MAX } else { free.sum() };
            let expected: i64 = servers.iter().map(|server| i64::from(server.expected)).sum();
            let mut held_up = vec![HeldUp::Nobody; servers.len()];
            self.queues[queue].retain(|node| stuck.contains(&node.id));
            for node in &self.queues[queue] {
                let named = node.server.member.index();
                let members =
                    if named < servers.len() { named..named + 1 } else { 0..servers.len() };
                let joint = self.joints.get(&node.id);
                for member in members.filter(|&member| node.units <= servers[member].largest) {
                    let server = &servers[member];
                    let lower = victims
                        .get(&(queue, member))
                        .and_then(|all| all.range(..node.priority).next_back());
                    let own = spared.get(&(node.id, queue, member)).unwrap_or(&0);
                    // Under that rule, a cut may yet take the units of any holder.
                    let could_preempt = lower.is_some_and(|(_, &units)| {
                        has_future && server.rule == CapacityRule::Preempt
                            || node.preempts
                                && obtainable[queue][member] + units - own >= node.units.into()
                    });
                    let has_turn = match held_up[member] {
                        HeldUp::Nobody => true,
                        HeldUp::AllButExempt(first) => {
                            node.is_exempt || joint.is_some_and(|parts| parts.contains(&first))
                        }
                        HeldUp::All => false,
                    };
                    // A resource that has closed for good is no deadlock.
                    let fits = i64::from(node.units) <= obtainable[queue][member]
                        && (node.units_in_queue <= in_all || node.units_in_queue > expected)
                        || node.units > server.expected;
                    if has_turn && (fits || could_preempt) {
                        could_fit.insert(node.id);
                        let parts = joint.map_or(core::slice::from_ref(&node.id), |parts| parts);
                        if parts.iter().all(|part| could_fit.contains(part)) {
                            ended.extend(parts);
                            break;
                        }
                    }
                    // With a `should_grant` it may yet be refused, and would then hold up nobody.
                    if has_turn && table.queues[queue].should_grant.is_none() {
                        held_up[member] = match (joint, held_up[member]) {
                            (None, _) => HeldUp::All,
                            (Some(_), HeldUp::Nobody) => HeldUp::AllButExempt(node.id),
                            (Some(_), before) => before,
                        };
                    }
                }
            }
        }
    }

    fn describe(
        &self,
        state: &ModelState,
        table: &ResourceTable,
        name_process: impl Fn(TaskId) -> String,
    ) -> String {
        let name_resource = |node: &Node| {
            let queue = &table.queues[node.server.queue.0 as usize];
            let name = match queue.servers.get(node.server.member.index()) {
                Some(server) => state.agents.label(server.agent),
                None => format!("the queue `{}`", queue.name.as_deref().unwrap_or_default()),
            };
            if node.units > 1 { format!("{} units of {name}", node.units) } else { name }
        };
        let mut by_owner = BTreeMap::<_, (_, Vec<Node>)>::new();
        for blocked in self.blocked.iter().filter(|blocked| !blocked.requests.is_empty()) {
            let (key, name) = match blocked.holder {
                Holder::Process(task) => ((None, Some(task)), name_process(task)),
                Holder::State(slot, _) => {
                    ((Some(slot), None), state.agents.label(state.agents.id(slot)))
                }
            };
            by_owner.entry(key).or_insert((name, Vec::new())).1.extend(&blocked.requests);
        }
        // Those that hold something come first, and equal descriptions are counted.
        let mut counts = BTreeMap::<_, usize>::new();
        for (name, requests) in by_owner.values() {
            let parts = [("holds", true), ("waits for", false)].map(|(verb, is_granted)| {
                let nodes = requests.iter().filter(|node| node.is_granted == is_granted);
                let names: Vec<_> = nodes.map(name_resource).collect();
                (!names.is_empty()).then(|| format!("{verb} {}", names.join(", ")))
            });
            let holds_nothing = parts[0].is_none();
            let parts: Vec<_> = parts.into_iter().flatten().collect();
            *counts
                .entry((holds_nothing, format!("{name} {}", parts.join(" and "))))
                .or_default() += 1;
        }
        let mut text = String::from("deadlock: ");
        for ((_, line), &count) in counts.iter().take(MOST_NAMED) {
            text +=
                &if count > 1 { format!("{line} ({count} such); ") } else { format!("{line}; ") };
        }
        let unnamed: usize = counts.values().skip(MOST_NAMED).sum();
        if unnamed > 0 {
            text += &format!("{unnamed} more are stuck; ");
        }
        text + "seize resources in one order everywhere, or give a wait a time limit"
    }
}

fn has_future(state: &ModelState) -> bool {
    state.agenda.calendar.borrow().len() > 0
}

/// Whether `state` lies in another region than `other`, and no transition leads out of that region,
/// nor can a block in it give units back in another way.
fn is_confined(layout: &Layout, state: StateId, other: StateId) -> bool {
    let region = layout.state(state).path.iter().find(|&&id| layout.are_orthogonal(id, other));
    let hooks =
        [Hook::BeforeTransition, Hook::AfterTransition].map(|hook| layout.hooks[hook as usize]);
    let has_hook_that_may_leave = hooks.iter().flatten().any(|site| site.may_leave);
    region.filter(|_| !has_hook_that_may_leave).is_some_and(|&region| {
        let mut edges = layout.edges.iter().filter(|edge| layout.contains(region, edge.from));
        edges.all(|edge| {
            layout.contains(region, edge.to) && layout.state(edge.to).kind != StateKind::Final
        }) && !layout
            .triggers
            .iter()
            .any(|row| row.block.may_leave && layout.contains(region, row.state))
    })
}
