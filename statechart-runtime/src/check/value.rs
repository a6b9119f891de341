//! Users' values without their types, and tables that give each distinct value a number.

use alloc::boxed::Box;
use alloc::rc::Rc;
use core::any::Any;
use core::fmt::{self, Debug};
use core::hash::{Hash, Hasher};

use foldhash::fast::FixedState;

pub(super) type Map<K, V> = hashbrown::HashMap<K, V, FixedState>;
pub(super) type Set<T> = indexmap::IndexSet<T, FixedState>;

/// What agents, messages and worlds have to be for a check: `Clone`, `Eq` and `Hash` to be part of
/// a state, and `Debug` to be shown in a trace.
pub trait Explorable: Clone + Eq + Hash + Debug + 'static {}

impl<T: Clone + Eq + Hash + Debug + 'static> Explorable for T {}

trait AnyValue: Any + Debug {
    fn equals(&self, other: &dyn Any) -> bool;
    fn hash_into(&self, hasher: &mut dyn Hasher);
    fn to_box(&self) -> Box<dyn Any>;
}

impl<T: Explorable> AnyValue for T {
    fn equals(&self, other: &dyn Any) -> bool {
        other.downcast_ref() == Some(self)
    }

    fn hash_into(&self, mut hasher: &mut dyn Hasher) {
        self.hash(&mut hasher);
    }

    fn to_box(&self) -> Box<dyn Any> {
        Box::new(self.clone())
    }
}

/// An agent's data, a message or a world.
#[derive(Clone)]
pub(super) struct Value(Rc<dyn AnyValue>);

/// [`Value::unbox`] for some type.
pub(super) type Unbox = fn(Box<dyn Any>) -> Value;

impl Value {
    pub fn new(value: impl Explorable) -> Self {
        Self(Rc::new(value))
    }

    pub fn unbox<T: Explorable>(boxed: Box<dyn Any>) -> Self {
        Self::new(*boxed.downcast::<T>().expect("ids are typed"))
    }

    pub fn to_box(&self) -> Box<dyn Any> {
        self.0.as_ref().to_box()
    }

    pub fn get<T: 'static>(&self) -> &T {
        <dyn Any>::downcast_ref(&*self.0).expect("ids are typed")
    }

    /// `None` while it is shared, which it is only during a search.
    pub fn get_mut<T: 'static>(&mut self) -> Option<&mut T> {
        <dyn Any>::downcast_mut(Rc::get_mut(&mut self.0)?)
    }

    /// Roughly how much memory it takes. What it keeps on the heap shows in how much it hashes.
    pub fn bytes(&self) -> usize {
        struct Counter(usize);
        impl Hasher for Counter {
            fn write(&mut self, bytes: &[u8]) {
                self.0 += bytes.len();
            }

            fn finish(&self) -> u64 {
                self.0 as u64
            }
        }
        let mut counter = Counter(32 + size_of_val(&*self.0));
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

/// Distinct values, numbered from 0 in the order that they were first seen.
pub(super) struct Numbering<T> {
    values: Set<T>,
    heap_bytes_of: fn(&T) -> usize,
    heap_bytes: usize,
}

impl<T: Eq + Hash> Numbering<T> {
    pub fn new(first: impl IntoIterator<Item = T>, heap_bytes_of: fn(&T) -> usize) -> Self {
        Self { values: first.into_iter().collect(), heap_bytes_of, heap_bytes: 0 }
    }

    pub fn number(&mut self, value: T) -> u32 {
        let (number, is_new) = self.values.insert_full(value);
        if is_new {
            self.heap_bytes += (self.heap_bytes_of)(&self.values[number]);
        }
        number as u32
    }

    #[inline]
    pub fn get(&self, number: u32) -> &T {
        &self.values[number as usize]
    }

    pub fn len(&self) -> usize {
        self.values.len()
    }

    pub fn bytes(&self) -> usize {
        self.heap_bytes + self.values.capacity() * (size_of::<T>() + 20)
    }
}
