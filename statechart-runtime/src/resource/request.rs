//! What users write to be a resource, and to ask for one.

use crate::agent::id::{ModelTag, RawAgentId, TypeIndex};
use crate::agent::{Agent, AgentId, Cx, View};
use alloc::rc::Rc;
use core::any::Any;
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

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

    /// A step of this agent, taken when a request has given its units back.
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
#[derive(Clone, Copy, Default, PartialEq)]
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

pub(crate) type Tag = Rc<dyn Any>;

/// A request as the hooks of an [`AgentResource`] see it.
#[derive(Clone)]
pub struct Request {
    pub(super) units: u32,
    pub(crate) priority: i32,
    pub(super) made_at: f64,
    pub(super) tag: Option<Tag>,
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
        self.tag.as_deref()?.downcast_ref()
    }

    #[inline]
    pub(super) fn for_one_unit() -> Self {
        Self { units: 1, priority: 0, made_at: 0.0, tag: None, met_default_hook: Cell::new(false) }
    }

    pub(crate) fn set_tag(&mut self, tag: impl Any) {
        self.tag = Some(Rc::new(tag));
    }

    /// Overwrites this request with one that is made now, and takes over its tag.
    #[inline(always)]
    pub(super) fn take_from(&mut self, other: &mut Self, now: f64) {
        debug_assert!(self.tag.is_none(), "a tag is dropped when its request is closed");
        (self.units, self.priority, self.made_at) = (other.units, other.priority, now);
        if other.tag.is_some() {
            core::mem::swap(&mut self.tag, &mut other.tag);
        }
    }
}

/// What a request names: a resource by its agent's type and index, or a shared queue by its id.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub(crate) struct Target {
    pub index: u32,
    pub of_type: TypeIndex,
    pub model: ModelTag,
}

impl Target {
    /// The type of a queue, which no type of agent has.
    pub const QUEUE: TypeIndex = TypeIndex(u16::MAX);

    #[inline]
    pub fn agent(RawAgentId { index, of_type, model, .. }: RawAgentId) -> Self {
        Self { index, of_type, model }
    }
}

/// A request for a state's `seize(..)` that says more than which resource:
/// `seize(Seize::new(self.crews, 2).priority(1))`.
#[must_use = "a request is only made by `seize`"]
pub struct Seize<R> {
    pub(crate) target: Target,
    pub(crate) request: Request,
    resource: PhantomData<fn() -> R>,
}

impl<R> Seize<R> {
    /// Asks a resource, or any member of a queue, for some units. All come from one resource.
    #[inline]
    pub fn new(from: impl Seizable<Resource = R>, units: u32) -> Self {
        let mut seize = from.into_seize();
        seize.request.units = units;
        seize
    }

    #[inline]
    fn one_from(target: Target) -> Self {
        let request = Request::for_one_unit();
        Self { target, request, resource: PhantomData }
    }

    /// The highest priority is served first. The default is 0.
    pub fn priority(mut self, priority: i32) -> Self {
        self.request.priority = priority;
        self
    }

    /// Attaches a value for the resource's hooks to read with [`Request::tag`].
    pub fn tag(mut self, tag: impl Any) -> Self {
        self.request.set_tag(tag);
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
        Seize::one_from(Target { index: self.id.0, of_type: Target::QUEUE, model: self.model })
    }
}

impl<R: AgentResource> Seizable for Seize<R> {
    type Resource = R;

    fn into_seize(self) -> Self {
        self
    }
}
