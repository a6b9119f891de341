//! Users' values without their types.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::any::Any;
use core::fmt::{self, Debug};
use core::hash::{Hash, Hasher};

/// Numbers its items from 0, in the order first seen.
pub(super) type Set<T> = indexmap::IndexSet<T, foldhash::fast::FixedState>;
pub(super) type Ordered<K, V> = indexmap::IndexMap<K, V, foldhash::fast::FixedState>;

/// What agents, messages and worlds have to be for a check: `Clone`, `Eq` and `Hash` to be part of
/// a state, and `Debug` to be shown in a trace.
pub trait Explorable: Clone + Eq + Hash + Debug + 'static {}

impl<T: Clone + Eq + Hash + Debug + 'static> Explorable for T {}

trait AnyValue: Any + Debug {
    fn equals(&self, other: &dyn Any) -> bool;
    fn hash_into(&self, hasher: &mut dyn Hasher);
}

impl<T: Explorable> AnyValue for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn hash_into(&self, mut hasher: &mut dyn Hasher) {
        self.hash(&mut hasher);
    }
}

/// Anything [`Explorable`]. Those who read it know its type.
#[derive(Clone)]
pub(super) struct Value(Rc<dyn AnyValue>);

impl Value {
    pub fn new(value: impl Explorable) -> Self {
        Self(Rc::new(value))
    }

    pub fn unbox<T: Explorable>(boxed: Box<dyn Any>) -> Self {
        Self::new(*boxed.downcast::<T>().expect("ids are typed"))
    }

    #[inline]
    pub fn get<T: 'static>(&self) -> &T {
        <dyn Any>::downcast_ref(&*self.0).expect("ids are typed")
    }

    pub fn get_mut<T: 'static>(&mut self) -> &mut T {
        let value = Rc::get_mut(&mut self.0).expect("only a search shares values");
        <dyn Any>::downcast_mut(value).expect("ids are typed")
    }

    /// Roughly how much memory it takes. What it keeps on the heap shows in how much it hashes.
    pub fn bytes(&self) -> usize {
        let mut counter = ByteCounter(64 + size_of_val(&*self.0));
        self.hash(&mut counter);
        counter.0
    }
}

impl PartialEq for Value {
    fn eq(&self, other: &Self) -> bool {
        self.0.as_ref().equals(&*other.0)
    }
}

impl Eq for Value {}

impl Hash for Value {
    fn hash<H: Hasher>(&self, hasher: &mut H) {
        self.0.as_ref().hash_into(hasher);
    }
}

impl Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

struct ByteCounter(usize);

impl Hasher for ByteCounter {
    fn write(&mut self, bytes: &[u8]) {
        self.0 += bytes.len().max(size_of::<usize>());
    }

    fn finish(&self) -> u64 {
        self.0 as u64
    }
}
