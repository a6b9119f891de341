//! The results of a query. They are gathered before the caller sees the first, so it may move
//! agents as it goes through them. The buffers are used again, so that no query allocates.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::cell::{Cell, RefCell};
use core::fmt;
use core::mem::ManuallyDrop;

use statechart_macros::inlined;

use super::Point;
use super::access::Access;
use crate::agent::id::{ModelTag, RawAgentId, TypeIndex};
use crate::agent::{Agent, AgentId, Cx, Scope, View};
use crate::model::Generations;

/// This many results can be open at once, as in nested loops, without a first allocation.
const PREPARED_BUFFERS: usize = 2;

/// An agent that has been found in a plane.
#[non_exhaustive]
pub struct Near<B> {
    /// Who it is.
    pub id: AgentId<B>,
    /// The shortest vector from the centre of the query to it, which may cross an edge.
    pub offset: Point,
}

impl<B> Near<B> {
    /// How far it is from the centre of the query.
    #[inline]
    pub fn distance(&self) -> f64 {
        self.offset.length()
    }
}

impl<B> Clone for Near<B> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<B> Copy for Near<B> {}

impl<B: Agent> fmt::Debug for Near<B> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:?} at {}", self.id, self.offset)
    }
}

/// One result of a query: an [`AgentId`] or a [`Near`].
pub trait Finding: Copy {
    /// The type of the agent.
    type Agent: Agent;

    /// The agent.
    fn id(self) -> AgentId<Self::Agent>;
}

impl<B: Agent> Finding for AgentId<B> {
    type Agent = B;

    #[inlined]
    fn id(self) -> Self {
        self
    }
}

impl<B: Agent> Finding for Near<B> {
    type Agent = B;

    #[inlined]
    fn id(self) -> AgentId<B> {
        self.id
    }
}

impl<'a, S: Scope + 'static> Cx<'a, S> {
    /// Pairs the results of a query with the agents' data. As [`others`](Self::others) does, it leaves
    /// out the acting agent, whose data is `self`, and agents that were spawned in this very step.
    #[inlined]
    pub fn with_data<F: Finding>(
        &self,
        found: impl IntoIterator<Item = F>,
    ) -> impl Iterator<Item = (F, &'a F::Agent)> {
        let data = self.backend.model().map(|model| model.data_of_others::<F::Agent>());
        let mut found = found.into_iter();
        // Without LTO, `filter_map` would leave a call for each.
        core::iter::from_fn(move || {
            loop {
                let next = found.next()?;
                if let Some(agent) = data.as_ref()?(next.id().raw) {
                    return Some((next, agent));
                }
            }
        })
    }
}

impl<'a, S: Scope> View<'a, S> {
    /// As [`Cx::with_data`]. The condition is then also tested again after each step of those agents.
    pub fn with_data<F: Finding>(
        &self,
        found: impl IntoIterator<Item = F>,
    ) -> impl Iterator<Item = (F, &'a F::Agent)> {
        self.note(|model| model.read_identity());
        let me = self.backend.model().and_then(|model| model.slot());
        let others = found.into_iter().filter(move |found| Some(found.id().raw.slot()) != me);
        others.filter_map(|found| Some((found, self.agent(found.id())?)))
    }
}

#[derive(Clone, Copy, Default)]
pub(super) struct Hit {
    pub offset: Point,
    pub index: u32,
}

/// Results that are not open. They are boxed, so that lending one moves a word.
#[derive(Default)]
pub(super) struct Buffers {
    first: Cell<Option<Box<Hits>>>,
    #[expect(clippy::vec_box, reason = "they move in and out of `first`")]
    others: RefCell<Vec<Box<Hits>>>,
}

#[inlined]
impl Buffers {
    /// A space now has this many agents of one type, and a query may find them all.
    pub fn prepare(&self, agents: usize) {
        if agents.is_power_of_two() {
            self.reserve(2 * agents);
        }
    }

    fn take(&self) -> Box<Hits> {
        self.first.take().unwrap_or_else(|| self.take_other())
    }

    fn give_back(&self, hits: Option<Box<Hits>>) {
        if let Some(other) = self.first.replace(hits) {
            self.keep_other(other);
        }
    }

    #[cold]
    #[inline(never)]
    fn take_other(&self) -> Box<Hits> {
        self.others.borrow_mut().pop().unwrap_or_default()
    }

    #[cold]
    #[inline(never)]
    fn keep_other(&self, hits: Box<Hits>) {
        self.others.borrow_mut().push(hits);
    }

    #[cold]
    #[inline(never)]
    fn reserve(&self, room: usize) {
        for mut hits in [(); PREPARED_BUFFERS].map(|()| self.take()) {
            // Growing it would copy it, and so take memory that most queries never use.
            if hits.buffer.capacity() < room {
                hits.buffer = Vec::with_capacity(room);
            }
            self.give_back(Some(hits));
        }
    }
}

/// Agents of one type.
pub(super) struct Found<'a> {
    home: &'a Buffers,
    of_type: TypeIndex,
    model: ModelTag,
    generations: Generations<'a>,
    /// It is only `None` once it has been given back, which leaves nothing to drop.
    hits: ManuallyDrop<Option<Box<Hits>>>,
    next: usize,
}

#[derive(Default)]
pub(super) struct Hits {
    /// What lies beyond `len` is left from earlier queries.
    buffer: Vec<Hit>,
    pub len: usize,
}

#[inlined]
impl<'a> Found<'a> {
    pub fn new(access: Access<'a>, of_type: TypeIndex) -> Self {
        let home = &access.spaces().buffers;
        let mut hits = home.take();
        hits.len = 0;
        let (model, generations) =
            (access.state.agents.tag, access.state.agents.generations(of_type));
        Self { home, of_type, model, generations, hits: ManuallyDrop::new(Some(hits)), next: 0 }
    }

    pub fn hits(&mut self) -> &mut Hits {
        self.hits.as_mut().unwrap_or_else(|| unreachable!())
    }

    fn near<B>(&self, hit: Hit) -> Near<B> {
        let (&Self { of_type, model, generations, .. }, index) = (self, hit.index);
        let id = RawAgentId { index, generation: generations.of(index), of_type, model };
        Near { id: AgentId::new(id), offset: hit.offset }
    }
}

#[inlined]
impl Hits {
    pub fn as_mut_slice(&mut self) -> &mut [Hit] {
        &mut self.buffer[..self.len]
    }

    #[cold]
    #[inline(never)]
    fn lengthen(&mut self, len: usize) {
        self.buffer.resize(len, Hit::default());
    }

    /// So many places after the last result.
    fn room(&mut self, hits: usize) -> &mut [Hit] {
        if self.buffer.len() < self.len + hits {
            self.lengthen(self.len + hits);
        }
        &mut self.buffer[self.len..self.len + hits]
    }

    /// Adds those that come with `true`. It does not branch on that, which no processor can predict.
    pub fn add(&mut self, candidates: impl ExactSizeIterator<Item = (Hit, bool)>) {
        let (mut added, room) = (0, self.room(candidates.len()));
        for (hit, is_wanted) in candidates {
            room[added] = hit;
            added += usize::from(is_wanted);
        }
        self.len += added;
    }

    pub fn add_all_but(&mut self, indices: &[u32], except: Option<u32>) {
        self.add(
            indices.iter().map(|&index| (Hit { index, ..Hit::default() }, Some(index) != except)),
        );
    }
}

impl Drop for Found<'_> {
    #[inlined]
    fn drop(&mut self) {
        self.home.give_back(self.hits.take());
    }
}

/// What a query gives, which is nothing if it has failed or the space has no such agents.
pub(super) struct Results<'a, B>(Option<Found<'a>>, core::marker::PhantomData<fn() -> B>);

#[inlined]
impl<'a, B> Results<'a, B> {
    pub fn of(found: Option<Found<'a>>) -> Self {
        Self(found, core::marker::PhantomData)
    }

    pub fn ids(self) -> impl ExactSizeIterator<Item = AgentId<B>> + use<'a, B> {
        self.map(|near| near.id)
    }
}

#[inlined]
impl<B> Iterator for Results<'_, B> {
    type Item = Near<B>;

    fn next(&mut self) -> Option<Near<B>> {
        let found = self.0.as_mut()?;
        let hits = found.hits.as_ref()?;
        let hit = *hits.buffer.get(..hits.len)?.get(found.next)?;
        found.next += 1;
        Some(found.near(hit))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let left = self
            .0
            .as_ref()
            .and_then(|found| Some(found.hits.as_ref()?.len - found.next))
            .unwrap_or(0);
        (left, Some(left))
    }
}

impl<B> ExactSizeIterator for Results<'_, B> {}
