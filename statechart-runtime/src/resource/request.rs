//! What users write to be a resource, and to ask for one.

use alloc::rc::Rc;
use core::any::Any;
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use statechart_macros::inlined;

use super::server::look_at;
use crate::agent::id::{AgentSlot, ModelTag, RawAgentId, TypeIndex};
use crate::agent::{Agent, AgentId, Cx, View};
use crate::model::Simulation;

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
        request.met_default_hook.set(true);
    }

    /// A step of this agent, taken when a request has given its units back, or lost them to
    /// pre-emption.
    fn on_release(&mut self, cx: &mut Cx<'_, Self>, request: &Request) {
        let _ = cx;
        request.met_default_hook.set(true);
    }

    /// Whether to serve a request. One that is refused keeps its place without blocking others, and
    /// is asked about again when anything that this has read changes.
    fn should_grant(&self, cx: &View<'_, Self>, request: &Request) -> bool {
        let _ = cx;
        request.met_default_hook.set(true);
        true
    }
}

/// A queue's position among those of its model.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
pub(super) struct QueueId(pub u32);

/// The key of a request, from when it is made until it is withdrawn or released. It is then reused.
#[derive(Clone, Copy, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct RequestId(pub u32);

/// A queue that several resources of type `R` share, from [`Model::add_queue`](crate::Model::add_queue).
pub struct Queue<R> {
    pub(super) id: QueueId,
    pub(super) model: ModelTag,
    pub(super) resource: PhantomData<fn() -> R>,
}

impl<R> Clone for Queue<R> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<R> Copy for Queue<R> {}

impl<R> PartialEq for Queue<R> {
    fn eq(&self, other: &Self) -> bool {
        self.id == other.id
    }
}

impl<R> Eq for Queue<R> {}

impl<R> fmt::Debug for Queue<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Queue#{}", self.id.0)
    }
}

/// What few requests have.
#[derive(Clone, Default)]
pub(crate) struct Options {
    tag: Option<Rc<dyn Any>>,
    pub key: Option<Key>,
    pub preempts: bool,
    pub is_protected: bool,
    pub restarts: bool,
    /// It asks one member of a shared queue, which it goes back to if it is pre-empted.
    pub names_member: bool,
}

pub(super) type SharedOptions = Rc<Options>;
pub(super) type Key = Rc<dyn Fn(&mut Simulation, AgentSlot) -> f64>;

/// A request as the hooks of an [`AgentResource`] see it.
#[derive(Clone)]
pub struct Request {
    pub(super) units: u32,
    pub(crate) priority: i32,
    pub(super) made_at: f64,
    pub(super) options: Option<SharedOptions>,
    /// Lets a hook that was not overridden say so, and be skipped from then on.
    pub(super) met_default_hook: Cell<bool>,
}

impl Request {
    /// How many units it is for.
    pub fn units(&self) -> u32 {
        self.units
    }

    /// Its priority, which is 0 unless one was given. The highest is served first.
    pub fn priority(&self) -> i32 {
        self.priority
    }

    /// The time at which it was made.
    pub fn made_at(&self) -> f64 {
        self.made_at
    }

    /// The value that it was tagged with, if that is a `T`.
    pub fn tag<T: Any>(&self) -> Option<&T> {
        self.options.as_ref()?.tag.as_deref()?.downcast_ref()
    }

    #[inline]
    pub(super) fn for_one_unit() -> Self {
        Self {
            units: 1,
            priority: 0,
            made_at: 0.0,
            options: None,
            met_default_hook: Cell::new(false),
        }
    }

    pub(super) fn has(&self, option: impl FnOnce(&Options) -> bool) -> bool {
        self.options.as_deref().is_some_and(option)
    }

    pub(super) fn options_mut(&mut self) -> &mut Options {
        Rc::make_mut(self.options.get_or_insert_default())
    }

    /// Overwrites this request with one that is made now, but for its options.
    #[inline(always)]
    pub(super) fn copy_from(&mut self, other: &Demand, now: f64) {
        debug_assert!(self.options.is_none(), "options are dropped when their request is closed");
        (self.units, self.priority, self.made_at) = (other.units, other.priority, now);
    }
}

/// What a request names: a resource by its agent's type and index, or a shared queue by its id.
/// It is one word, since loading one that has just been stored in parts stalls.
#[derive(Clone, Copy)]
pub(crate) struct Target(u64);

#[inlined]
impl Target {
    /// The type of a queue, which no type of agent has.
    pub const QUEUE: TypeIndex = TypeIndex(u16::MAX);

    fn new(model: ModelTag, slot: AgentSlot) -> Self {
        Self(u64::from(model.0) << 48 | slot.to_bits())
    }

    pub fn agent(id: RawAgentId) -> Self {
        Self::new(id.model, id.slot())
    }

    pub fn model(self) -> ModelTag {
        ModelTag((self.0 >> 48) as u16)
    }

    pub fn slot(self) -> AgentSlot {
        AgentSlot::from_bits(self.0)
    }
}

/// A request that has yet to be made, without the type of its resource.
#[derive(Clone)]
pub struct Demand {
    pub(super) target: Target,
    pub(super) units: u32,
    pub(super) priority: i32,
    pub(super) options: Option<SharedOptions>,
}

impl Demand {
    pub(crate) fn set_priority(&mut self, priority: i32) {
        self.priority = priority;
    }

    pub(crate) fn options(&mut self) -> &mut Options {
        Rc::make_mut(self.options.get_or_insert_default())
    }

    pub(crate) fn set_tag(&mut self, tag: impl Any) {
        self.options().tag = Some(Rc::new(tag));
    }

    pub(crate) fn set_key<R: AgentResource>(
        &mut self,
        key: impl Fn(&R, &View<'_, R>) -> f64 + 'static,
    ) {
        self.options().key = Some(Rc::new(move |sim, slot| look_at(sim, slot, &key)));
    }
}

/// A request for a state's `seize(..)` that says more than which resource:
/// `seize(Seize::new(self.crews, 2).priority(1))`.
#[must_use = "a request is only made by `seize`"]
pub struct Seize<R> {
    pub(crate) demand: Demand,
    resource: PhantomData<fn() -> R>,
}

impl<R> Seize<R> {
    /// Asks a resource, or any member of a queue, for some units. All come from one resource.
    #[inline]
    pub fn new(from: impl Seizable<Resource = R>, units: u32) -> Self {
        let mut seize = from.into_seize();
        seize.demand.units = units;
        seize
    }

    #[inline]
    fn one_from(target: Target) -> Self {
        Self {
            demand: Demand { target, units: 1, priority: 0, options: None },
            resource: PhantomData,
        }
    }

    /// The highest priority is served first. The default is 0.
    pub fn priority(mut self, priority: i32) -> Self {
        self.demand.set_priority(priority);
        self
    }

    /// Attaches a value for the resource's hooks to read with [`Request::tag`].
    pub fn tag(mut self, tag: impl Any) -> Self {
        self.demand.set_tag(tag);
        self
    }

    /// If too few units are free, takes them from holders of lower priority: the lowest first, and
    /// among equals the one served last. They go back to the head of their priority.
    pub fn preempting(mut self) -> Self {
        self.demand.options().preempts = true;
        self
    }

    /// Its units are never taken by pre-emption.
    pub fn protected(mut self) -> Self {
        self.demand.options().is_protected = true;
        self
    }

    /// After a pre-emption, the work starts again from its beginning, and not where it stopped.
    pub fn restarting(mut self) -> Self {
        self.demand.options().restarts = true;
        self
    }

    /// Of the members of a shared queue that could serve it, takes the one with the least key, such
    /// as its distance. The key is given each member, and the context of that member.
    pub fn by_key(mut self, key: impl Fn(&R, &View<'_, R>) -> f64 + 'static) -> Self
    where
        R: AgentResource,
    {
        self.demand.set_key(key);
        self
    }
}

/// The id of a resource, a shared [`Queue`], or a [`Seize`] that names one.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be seized",
    label = "expected a resource's id, a `Queue`, or a `Seize`",
    note = "an agent type becomes a resource with `impl AgentResource for .. {{}}`"
)]
pub trait Seizable {
    /// The type of the resource that will serve.
    type Resource: AgentResource;

    /// The request that this stands for, which is for one unit unless it says otherwise.
    fn into_seize(self) -> Seize<Self::Resource>;
}

impl<R: AgentResource> Seizable for AgentId<R> {
    type Resource = R;

    #[inline]
    fn into_seize(self) -> Seize<R> {
        Seize::one_from(Target::agent(self.raw))
    }
}

impl<R: AgentResource> Seizable for Queue<R> {
    type Resource = R;

    #[inline]
    fn into_seize(self) -> Seize<R> {
        Seize::one_from(Target::new(
            self.model,
            AgentSlot { index: self.id.0, of_type: Target::QUEUE },
        ))
    }
}

impl<R: AgentResource> Seizable for Seize<R> {
    type Resource = R;

    fn into_seize(self) -> Self {
        self
    }
}

/// What a state's `seize(..)` takes: one [`Seizable`], or a tuple of up to six that are granted
/// all at once.
#[diagnostic::on_unimplemented(
    message = "`{Self}` cannot be seized",
    label = "expected a resource's id, a `Queue`, or a `Seize`",
    note = "an agent type becomes a resource with `impl AgentResource for .. {{}}`"
)]
pub trait SeizableParts {
    #[doc(hidden)]
    type Parts: AsMut<[Demand]> + Unpin;

    #[doc(hidden)]
    fn into_parts(self) -> Self::Parts;
}

impl<S: Seizable> SeizableParts for S {
    type Parts = [Demand; 1];

    #[inline]
    fn into_parts(self) -> Self::Parts {
        [self.into_seize().demand]
    }
}

/// Of a joint request.
pub(super) const MOST_PARTS: usize = 6;

/// Calls a macro with the size, and the name and index of each part, of every joint request.
macro_rules! for_each_tuple {
    ($implement:ident) => {
        $implement!(2: A 0, B 1);
        $implement!(3: A 0, B 1, C 2);
        $implement!(4: A 0, B 1, C 2, D 3);
        $implement!(5: A 0, B 1, C 2, D 3, E 4);
        $implement!(6: A 0, B 1, C 2, D 3, E 4, F 5);
    };
}

pub(crate) use for_each_tuple;

macro_rules! tuple_has_parts {
    ($len:literal: $($part:ident $index:tt),*) => {
        #[diagnostic::do_not_recommend]
        impl<$($part: Seizable),*> SeizableParts for ($($part,)*) {
            type Parts = [Demand; $len];

            fn into_parts(self) -> Self::Parts {
                [$(self.$index.into_seize().demand),*]
            }
        }
    };
}

for_each_tuple!(tuple_has_parts);
