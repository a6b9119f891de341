//! The general rule for what a queue grants next. A plain queue has a short cut, in `grants`.
//!
//! Each member looks only at the first request that it is willing to serve. If that is part of a
//! joint request, it also looks at the requests of those who already hold units, up to the first
//! that is not joint. Of all that could then be granted whole, the one of the best rank is.

use alloc::vec::Vec;
use core::cell::Ref;

use super::answers::Candidate;
use super::grants::Resources;
use super::members::{Lanes, Member};
use super::order::Rank;
use super::queue::WaitQueue;
use super::records::{Record, ServerId};
use super::request::{Key, MOST_PARTS, QueueId, Request, RequestId};
use super::table::ResourceTable;
use crate::agent::ErrorKind;
use crate::conditions::{Owner, Watch};
use crate::engine::StepResult;
use crate::model::Simulation;

/// The member for each part of a request, and the holders who have to make room.
#[derive(Default)]
pub(super) struct Plan {
    pub grants: Vec<Candidate>,
    pub victims: Vec<Candidate>,
}

/// The table is borrowed only briefly, since `should_grant` and keys are user code that may read it.
pub(super) struct Search<'a> {
    pub resources: &'a Resources,
    pub sim: &'a mut Simulation,
    pub plan: &'a mut Plan,
}

type Found = Option<(Rank, RequestId)>;

impl<'a> Search<'a> {
    fn table(&self) -> Ref<'a, ResourceTable> {
        self.resources.table.borrow()
    }

    fn queue(&self, id: QueueId) -> Ref<'a, WaitQueue> {
        Ref::map(self.table(), |table| table.queue(id))
    }

    /// Says whether the queue can grant a request, and if so leaves the plan for it.
    pub fn run(&mut self, id: QueueId) -> StepResult<bool> {
        let Some((front, &first)) = self.queue(id).waiting.first_from(Rank::FRONT) else {
            return Ok(false);
        };
        if self.queue(id).is_full() {
            return Ok(false);
        } else if self.plan_whole(first)? {
            return Ok(true);
        }
        let (mut from, is_selective) = (front.next(), self.queue(id).should_grant.is_some());
        let mut chosen = if is_selective { self.choices_of_members(id)? } else { Vec::new() };
        loop {
            while chosen.pop_if(|choice| choice.0 < from).is_some() {}
            let heads =
                if is_selective { chosen.last().copied() } else { self.next_head(id, from) };
            let queue = self.queue(id);
            let joint = queue.exempt.as_ref().and_then(|all| all.joint.range(from..).next());
            let next = heads.into_iter().chain(joint.map(|(&rank, &id)| (rank, id))).min();
            drop(queue);
            let Some((rank, request)) = next else { return Ok(false) };
            if self.plan_whole(request)? {
                return Ok(true);
            }
            from = rank.next();
        }
    }

    /// The next request that may be the first for some member, where none refuses any.
    fn next_head(&self, id: QueueId, from: Rank) -> Found {
        let queue = self.queue(id);
        // A request that every member would serve hides all behind it.
        let head = |lanes: &Lanes| {
            let last = lanes.first_for(Member::ANY, queue.smallest_capacity, Rank::FRONT);
            lanes.next_head(from).filter(|head| last.is_none_or(|last| head.0 <= last.0))
        };
        let exempt = queue.exempt.as_ref().filter(|exempt| !exempt.single.is_empty());
        let exempt = exempt.and_then(|exempt| head(&exempt.single));
        queue.lanes.as_deref().and_then(head).into_iter().chain(exempt).min()
    }

    /// The first requests that each member is willing to serve, the best last.
    fn choices_of_members(&mut self, id: QueueId) -> StepResult<Vec<(Rank, RequestId)>> {
        let (mut choices, mut from) = (Vec::new(), Member(0));
        let units = u32::from(self.queue(id).preempting == 0);
        while let Some(member) = { self.queue(id).first_with(units, from) } {
            let server = ServerId { queue: id, member };
            let first = self.first_willing(server)?;
            if first.is_some_and(|first| self.table().waiting_joint(first.1).is_some()) {
                choices.extend(self.first_exempt(server)?);
            }
            choices.extend(first);
            from = Member(member.0 + 1);
        }
        choices.sort_unstable_by(|one, other| other.cmp(one));
        Ok(choices)
    }

    fn is_willing(&mut self, queue: QueueId, candidate: Candidate) -> StepResult<bool> {
        if self.queue(queue).should_grant.is_none() {
            return Ok(true);
        }
        if let Some(grants) = self.table().answers.grants(candidate) {
            return Ok(grants);
        }
        let grants = self.resources.should_grant(self.sim, candidate)?;
        if self.queue(queue).should_grant.is_some() {
            self.resources.table.borrow_mut().answers.insert(&self.sim.state, candidate, grants);
        }
        Ok(grants)
    }

    fn first_willing(&mut self, ServerId { queue, member }: ServerId) -> StepResult<Found> {
        loop {
            let found =
                self.resources.table.borrow_mut().queues[queue.0 as usize].first_for(member);
            match found {
                Some((rank, request))
                    if !self.is_willing(queue, Candidate { request, member })? =>
                {
                    self.resources.table.borrow_mut().queues[queue.0 as usize].skip(member, rank)
                }
                _ => return Ok(found),
            }
        }
    }

    /// The same among the requests that are not joint, of those who hold units.
    fn first_exempt(&mut self, ServerId { queue, member }: ServerId) -> StepResult<Found> {
        let (size, mut from) = (self.queue(queue).largest(member), Rank::FRONT);
        loop {
            let found = (self.queue(queue).exempt.as_ref())
                .and_then(|exempt| exempt.single.first_for(member, size, from));
            match found {
                Some((rank, request))
                    if !self.is_willing(queue, Candidate { request, member })? =>
                {
                    from = rank.next()
                }
                _ => return Ok(found),
            }
        }
    }

    /// Whether a member is willing to serve a request, and no other request blocks it there.
    fn has_turn(&mut self, queue: QueueId, candidate: Candidate) -> StepResult<bool> {
        let (server, request) = (ServerId { queue, member: candidate.member }, candidate.request);
        let Some((_, first)) = self.first_willing(server)? else { return Ok(false) };
        let table = self.table();
        let Some(joint) = table.waiting_joint(first).filter(|_| first != request) else {
            return Ok(first == request);
        };
        let (record, is_own) = (&table.records[request], joint.contains(&request));
        let holds =
            table.holdings.as_ref().is_some_and(|all| all.holds_units(record.requester.party()));
        let rank = record.rank();
        drop(table);
        let passes =
            is_own || holds && self.first_exempt(server)?.is_none_or(|first| first.0 >= rank);
        Ok(passes && self.is_willing(queue, candidate)?)
    }

    fn plan_whole(&mut self, request: RequestId) -> StepResult<bool> {
        self.plan.grants.clear();
        self.plan.victims.clear();
        let Some(joint) = self.table().waiting_joint(request).cloned() else {
            return self.plan_part(request, &[], true);
        };
        // Those with the least choice go first, so that the others do not take their member.
        let mut parts = [request; MOST_PARTS];
        let parts = &mut parts[..joint.len()];
        parts.copy_from_slice(&joint);
        parts.sort_by_key(|&part| {
            let record = &self.table().records[part];
            (record.server.member == Member::ANY, core::cmp::Reverse(record.request.units))
        });
        if self.plan_parts(parts, false)? {
            return Ok(true);
        }
        let preempts =
            |&part: &RequestId| self.table().records[part].request.has(|options| options.preempts);
        let has_plan = parts.iter().any(preempts) && self.plan_parts(parts, true)?;
        self.spare_across_parts();
        Ok(has_plan)
    }

    /// One part's victim may leave enough for another part.
    fn spare_across_parts(&mut self) {
        let table = self.table();
        let server_of =
            |one: &Candidate| ServerId { member: one.member, ..table.records[one.request].server };
        let units = |victim: &Candidate| u64::from(table.records[victim.request].request.units);
        for part in 0..self.plan.grants.len() {
            let server = server_of(&self.plan.grants[part]);
            let lacking =
                self.units_among(&self.plan.victims, server).saturating_sub(self.spare(server));
            let mut here =
                self.plan.victims.extract_if(.., |one| server_of(one) == server).collect();
            spare_needless(&mut here, lacking, units);
            self.plan.victims.extend(here);
        }
    }

    /// A part gives way if it has taken the only member that would serve a later one. Each later
    /// part can spoil only one of its members, so it need not try more than one beyond those.
    fn plan_parts(&mut self, parts: &[RequestId], may_preempt: bool) -> StepResult<bool> {
        let Some((&part, later)) = parts.split_first() else { return Ok(true) };
        let asked = |part| self.table().records[part].server;
        let rivals = later.iter().filter(|&&other| asked(other).queue == asked(part).queue).count();
        let (mut tried, victims) = ([Member::ANY; MOST_PARTS], self.plan.victims.len());
        for attempt in 0..=rivals {
            let planned = self.plan.grants.len();
            if !self.plan_part(part, &tried[..attempt], may_preempt)? {
                break;
            } else if self.plan_parts(later, may_preempt)? {
                return Ok(true);
            }
            tried[attempt] = self.plan.grants[planned].member;
            self.plan.grants.truncate(planned);
            self.plan.victims.truncate(victims);
        }
        Ok(false)
    }

    /// The units of a server that some of the plan's grants or victims stand for.
    #[inline]
    fn units_among(&self, planned: &[Candidate], server: ServerId) -> u64 {
        if planned.is_empty() {
            return 0;
        }
        let table = self.table();
        let here = planned.iter().filter(|one| one.member == server.member);
        let records = here.map(|one| &table.records[one.request]);
        let records = records.filter(|record| record.server.queue == server.queue);
        records.map(|record| u64::from(record.request.units)).sum()
    }

    /// The units that a server would have free after the plan so far.
    #[inline]
    fn spare(&self, server: ServerId) -> u64 {
        let free = self.queue(server.queue).servers[server.member.index()].free;
        (u64::from(free) + self.units_among(&self.plan.victims, server))
            .saturating_sub(self.units_among(&self.plan.grants, server))
    }

    /// The same, less the units that are off shift. A victim may have had those.
    #[inline]
    fn spare_on_shift(&self, server: ServerId) -> u64 {
        let excess = self.queue(server.queue).servers[server.member.index()].excess();
        self.spare(server).saturating_sub(excess.into())
    }

    /// Finds it a member other than those `tried`.
    fn plan_part(
        &mut self,
        request: RequestId,
        tried: &[Member],
        may_preempt: bool,
    ) -> StepResult<bool> {
        let table = self.table();
        let (asked, wanted) = (table.records[request].server, &table.records[request].request);
        let (units, preempts) =
            (wanted.units, may_preempt && wanted.has(|options| options.preempts));
        let key = wanted.options.as_ref().and_then(|options| options.key.clone());
        drop(table);
        let is_named = asked.member != Member::ANY;
        let (mut next, mut best) = (is_named.then_some(asked.member), None);
        if !is_named {
            next = self.queue(asked.queue).first_with(units, Member(0));
        }
        while let Some(member) = next {
            let candidate = Candidate { request, member };
            if !tried.contains(&member)
                && self.spare_on_shift(ServerId { member, ..asked }) >= units.into()
                && self.has_turn(asked.queue, candidate)?
            {
                let value = self.key_of(key.as_ref(), ServerId { member, ..asked })?;
                if best.is_none_or(|(least, _)| value < least) {
                    best = Some((value, candidate));
                }
                if key.is_none() {
                    break;
                }
            }
            let after = Member(member.0 + 1);
            next = if is_named { None } else { self.queue(asked.queue).first_with(units, after) };
        }
        self.plan.grants.extend(best.map(|best| best.1));
        Ok(best.is_some() || preempts && self.plan_preemption(request, key.as_ref(), tried)?)
    }

    #[inline]
    fn key_of(&mut self, key: Option<&Key>, server: ServerId) -> StepResult<f64> {
        let Some(key) = key else { return Ok(0.0) };
        let slot = self.queue(server.queue).servers[server.member.index()].agent.slot();
        // What the key reads is noted, as for a condition, but nothing waits on it.
        self.sim.state.reads.begin(&Watch::of(Owner::Answer(0)));
        self.sim.state.reads.is_used_once.set(true);
        let value = key(self.sim, slot);
        self.sim.state.reads.is_used_once.set(false);
        if value.is_nan() {
            let text = "the key that chooses a member of a queue is NaN for this one";
            self.sim.state.fail(Some(slot), ErrorKind::BadArgument(text.into()));
        }
        self.sim.state.failure.check().map(|()| value)
    }

    /// Tries the members in the order in which their holders are to be pre-empted. A key chooses
    /// among those whose holders are equally low.
    fn plan_preemption(
        &mut self,
        request: RequestId,
        key: Option<&Key>,
        tried: &[Member],
    ) -> StepResult<bool> {
        let Record { server: asked, request: Request { priority, .. }, .. } =
            self.table().records[request];
        let (mut below, mut after, mut best) = (priority, None, None::<(f64, _, _)>);
        loop {
            after = self.table().holdings.as_ref().and_then(|all| all.next_victim(asked, after));
            let Some((lower, victim)) = after.filter(|&(lower, _)| lower < below) else { break };
            let server = self.table().records[victim].server;
            let candidate = Candidate { request, member: server.member };
            if !tried.contains(&server.member)
                && let Some(victims) = self.victims_for(request, server)
                && self.has_turn(asked.queue, candidate)?
            {
                let value = self.key_of(key, server)?;
                if best.as_ref().is_none_or(|(least, ..)| value < *least) {
                    best = Some((value, candidate, victims));
                }
                below = lower + 1;
            }
            if server == asked || best.is_some() && key.is_none() {
                break;
            }
        }
        let Some((_, candidate, victims)) = best else { return Ok(false) };
        self.plan.victims.extend(victims);
        self.plan.grants.push(candidate);
        Ok(true)
    }

    /// The holders that a request would have to pre-empt on one server, if there are enough.
    fn victims_for(&self, request: RequestId, server: ServerId) -> Option<Vec<Candidate>> {
        let table = self.table();
        let (record, member) = (&table.records[request], server.member);
        let (holdings, priority) = (table.holdings.as_ref()?, record.request.priority);
        let (wanted, spare) = (u64::from(record.request.units), self.spare(server));
        // Units that are busy beyond the capacity are off shift. The lowest holders are taken to
        // have those, so there must be that many more of them.
        let excess = table.queue(server.queue).servers[member.index()].excess();
        let [lacking, needed] =
            [0, excess].map(|more| (wanted + u64::from(more)).saturating_sub(spare));
        if needed == 0 {
            // The victim of another part leaves enough.
            return Some(Vec::new());
        } else if !holdings.has_units_below(server, priority, needed) {
            return None;
        }
        let units = |victim: &Candidate| u64::from(table.records[victim.request].request.units);
        let (mut victims, mut found) = (Vec::new(), 0);
        for (_, request) in holdings.victims(server).take_while(|&(lower, _)| lower < priority) {
            let victim = Candidate { request, member };
            if table.records[request].requester.party() == record.requester.party()
                || self.plan.victims.contains(&victim)
            {
                continue;
            }
            if found < lacking {
                victims.push(victim);
            }
            found += units(&victim);
            if found >= needed {
                spare_needless(&mut victims, lacking, units);
                return Some(victims);
            }
        }
        None
    }
}

/// A large holder may make up for smaller ones before it. Of those, the last are spared first.
pub(super) fn spare_needless(
    victims: &mut Vec<Candidate>,
    lacking: u64,
    units: impl Fn(&Candidate) -> u64,
) {
    let mut surplus = victims.iter().map(&units).sum::<u64>().saturating_sub(lacking);
    victims.reverse();
    victims
        .retain(|victim| surplus.checked_sub(units(victim)).map(|less| surplus = less).is_none());
    victims.reverse();
}
