//! Containers that work with and without an allocator. They know nothing of the rules.

#[cfg(feature = "model")]
pub(crate) mod cache;
mod mailbox;
mod queue;
mod slots;
#[cfg(feature = "model")]
mod table;

pub(crate) use mailbox::{Mailbox, Verdict};
pub(crate) use queue::{PriorityQueue, Queue, SpareQueue};
pub(crate) use slots::Slots;
pub use slots::{Blank, Count, Len, Zero};
#[cfg(feature = "model")]
pub(crate) use table::{Rows, Table};

/// Its hasher is fixed, so nothing about it differs from run to run.
#[cfg(feature = "model")]
pub(crate) type Map<K, V> = hashbrown::HashMap<K, V, foldhash::fast::FixedState>;

/// Declares a newtype for a position in a vector or slab.
#[cfg(feature = "model")]
macro_rules! key {
    ($(#[$docs:meta])* $name:ident($number:ty)) => {
        $(#[$docs])*
        #[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
        pub(crate) struct $name(pub $number);

        impl $name {
            #[inline]
            pub fn at(index: usize) -> Self {
                debug_assert!(<$number>::try_from(index).is_ok());
                Self(index as $number)
            }

            #[inline]
            pub fn index(self) -> usize {
                self.0 as usize
            }
        }
    };
}

#[cfg(feature = "model")]
pub(crate) use key;
