//! What is asked of a resource, and of which.

use alloc::rc::Rc;
use core::any::Any;
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use super::AgentResource;
use crate::sim::AgentId;
use crate::sim::agent::Address;

/// A queue that several resources of type `R` share, from [`Model::add_queue`](crate::Model::add_queue).
pub struct Queue<R> {
    pub(super) number: u32,
    pub(super) model: u16,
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
        self.number == other.number
    }
}

impl<R> Eq for Queue<R> {}

impl<R> fmt::Debug for Queue<R> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Queue#{}", self.number)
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
    met_default_hook: Cell<bool>,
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

    #[inline(always)]
    pub(super) fn for_one_unit() -> Self {
        Self { units: 1, priority: 0, made_at: 0.0, tag: None, met_default_hook: Cell::new(false) }
    }

    pub(crate) fn set_tag(&mut self, tag: impl Any) {
        self.tag = Some(Rc::new(tag));
    }

    /// Becomes a request that is made now. This one must have no tag.
    #[inline(always)]
    pub(super) fn take_from(&mut self, other: &mut Self, now: f64) {
        (self.units, self.priority, self.made_at) = (other.units, other.priority, now);
        if other.tag.is_some() {
            core::mem::swap(&mut self.tag, &mut other.tag);
        }
    }

    pub(super) fn note_default_hook(&self) {
        self.met_default_hook.set(true);
    }

    pub(super) fn has_met_default_hook(&self) -> bool {
        self.met_default_hook.get()
    }
}

/// A resource by its agent's kind and index, or a queue by its number.
#[derive(Clone, Copy)]
#[repr(align(8))]
pub(crate) struct Target {
    pub index: u32,
    pub kind: u16,
    pub model: u16,
}

impl Target {
    /// No agent is of this kind.
    pub const QUEUE: u16 = u16::MAX;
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
        let Address { index, kind, model, .. } = self.address;
        Seize::one_from(Target { index, kind, model })
    }
}

impl<R: AgentResource> Seizable for Queue<R> {
    type Resource = R;

    #[inline]
    fn into_seize(self) -> Seize<R> {
        Seize::one_from(Target { index: self.number, kind: Target::QUEUE, model: self.model })
    }
}

impl<R: AgentResource> Seizable for Seize<R> {
    type Resource = R;

    fn into_seize(self) -> Self {
        self
    }
}
