//! Queues that grow on the heap if there is one, and otherwise hold `N` items in place.
//!
//! Neither refuses an item: the caller knows the capacity that the user has stated, and asks first.

#[cfg(feature = "alloc")]
pub(crate) use growing::{PriorityQueue, Queue, Queue as SpareQueue};
#[cfg(not(feature = "alloc"))]
pub(crate) use in_place::{PriorityQueue, Queue, SpareQueue};

#[cfg(feature = "alloc")]
mod growing {
    use alloc::collections::{BinaryHeap, VecDeque};
    use alloc::vec::Vec;
    use core::cmp::Reverse;
    use core::marker::PhantomData;

    use crate::storage::Blank;

    /// First in, first out.
    pub(crate) struct Queue<T, N>(VecDeque<T>, PhantomData<fn() -> N>);

    impl<T, N> Blank for Queue<T, N> {
        const BLANK: Self = Self(VecDeque::new(), PhantomData);
    }

    impl<T: Clone, N> Clone for Queue<T, N> {
        fn clone(&self) -> Self {
            Self(self.0.clone(), PhantomData)
        }
    }

    impl<T, N> Queue<T, N> {
        pub fn len(&self) -> usize {
            self.0.len()
        }

        #[inline]
        pub fn is_full(&self) -> bool {
            false
        }

        pub fn push(&mut self, item: T) {
            self.0.push_back(item);
        }

        pub fn pop(&mut self) -> Option<T> {
            self.0.pop_front()
        }

        pub fn iter(&self) -> impl Iterator<Item = &T> {
            self.0.iter()
        }
    }

    /// The least item first.
    pub(crate) struct PriorityQueue<T, N>(BinaryHeap<Reverse<T>>, PhantomData<fn() -> N>);

    impl<T: Ord, N> Blank for PriorityQueue<T, N> {
        const BLANK: Self = Self(BinaryHeap::new(), PhantomData);
    }

    impl<T: Clone, N> Clone for PriorityQueue<T, N> {
        fn clone(&self) -> Self {
            Self(self.0.clone(), PhantomData)
        }
    }

    impl<T: Ord, N> PriorityQueue<T, N> {
        pub fn len(&self) -> usize {
            self.0.len()
        }

        pub fn push(&mut self, item: T) {
            self.0.push(Reverse(item));
        }

        pub fn first(&self) -> Option<&T> {
            self.0.peek().map(|first| &first.0)
        }

        pub fn pop(&mut self) -> Option<T> {
            self.0.pop().map(|first| first.0)
        }

        pub fn iter(&self) -> impl Iterator<Item = &T> {
            let mut items: Vec<_> = self.0.iter().map(|item| &item.0).collect();
            items.sort();
            items.into_iter()
        }
    }
}

#[cfg(not(feature = "alloc"))]
mod in_place {
    use statechart_macros::inlined;

    use crate::storage::{Blank, Count, Len, Slots};

    #[derive(Clone, Copy)]
    struct Span {
        first: usize,
        len: usize,
    }

    impl Blank for Span {
        const BLANK: Self = Self { first: 0, len: 0 };
    }

    /// First in, first out, in a ring buffer.
    pub(crate) struct Queue<T, N: Len> {
        items: Slots<Option<T>, N>,
        /// Absent if there is no room, so that such a queue takes no memory.
        span: Slots<Span, N::AtMostOne>,
    }

    impl<T, N: Len> Blank for Queue<T, N> {
        const BLANK: Self = Self { items: Slots::BLANK, span: Slots::BLANK };
    }

    impl<T: Clone, N: Len> Clone for Queue<T, N> {
        fn clone(&self) -> Self {
            Self { items: self.items.clone(), span: self.span.clone() }
        }
    }

    impl<T, N: Len> Queue<T, N> {
        #[inlined]
        pub fn len(&self) -> usize {
            self.span.first().map_or(0, |span| span.len)
        }

        /// Where the item with this many before it is kept.
        fn place(&self, position: usize) -> usize {
            let place = self.span[0].first + position;
            place.checked_sub(N::LEN).unwrap_or(place)
        }

        pub fn push(&mut self, item: T) {
            debug_assert!(self.len() < N::LEN, "the caller checks for room");
            let place = self.place(self.len());
            self.items[place] = Some(item);
            self.span[0].len += 1;
        }

        pub fn pop(&mut self) -> Option<T> {
            self.remove(0)
        }

        pub fn remove(&mut self, position: usize) -> Option<T> {
            if position >= self.len() {
                return None;
            }
            for earlier in (0..position).rev() {
                let places = (self.place(earlier), self.place(earlier + 1));
                self.items.swap(places.0, places.1);
            }
            let first = self.place(0);
            self.span[0] = Span { first: self.place(1), len: self.len() - 1 };
            self.items[first].take()
        }

        pub fn iter(&self) -> impl Iterator<Item = &T> {
            (0..self.len()).filter_map(|position| self.items[self.place(position)].as_ref())
        }
    }

    const SPARE: usize = 4;

    /// A [`Queue`] with a few places more than `N`. It is in two parts, since stable Rust cannot add
    /// to a length that is a parameter. The back is empty until the front is full.
    pub(crate) struct SpareQueue<T, N: Len> {
        front: Queue<T, Count<SPARE>>,
        back: Queue<T, N>,
    }

    impl<T, N: Len> Blank for SpareQueue<T, N> {
        const BLANK: Self = Self { front: Queue::BLANK, back: Queue::BLANK };
    }

    impl<T: Clone, N: Len> Clone for SpareQueue<T, N> {
        fn clone(&self) -> Self {
            Self { front: self.front.clone(), back: self.back.clone() }
        }
    }

    impl<T, N: Len> SpareQueue<T, N> {
        pub fn is_full(&self) -> bool {
            self.front.len() + self.back.len() == SPARE + N::LEN
        }

        pub fn push(&mut self, item: T) {
            if self.front.len() < SPARE { self.front.push(item) } else { self.back.push(item) }
        }

        pub fn pop(&mut self) -> Option<T> {
            let first = self.front.pop();
            if let Some(next) = self.back.pop() {
                self.front.push(next);
            }
            first
        }

        pub fn iter(&self) -> impl Iterator<Item = &T> {
            self.front.iter().chain(self.back.iter())
        }
    }

    /// The least item first. It is kept sorted, which suits the few items that fit in place.
    pub(crate) struct PriorityQueue<T, N: Len>(Queue<T, N>);

    impl<T, N: Len> Blank for PriorityQueue<T, N> {
        const BLANK: Self = Self(Queue::BLANK);
    }

    impl<T: Clone, N: Len> Clone for PriorityQueue<T, N> {
        fn clone(&self) -> Self {
            Self(self.0.clone())
        }
    }

    impl<T: Ord, N: Len> PriorityQueue<T, N> {
        pub fn len(&self) -> usize {
            self.0.len()
        }

        pub fn push(&mut self, item: T) {
            let queue = &mut self.0;
            queue.push(item);
            for position in (1..queue.len()).rev() {
                let (earlier, later) = (queue.place(position - 1), queue.place(position));
                if queue.items[earlier] <= queue.items[later] {
                    break;
                }
                queue.items.swap(earlier, later);
            }
        }

        pub fn first(&self) -> Option<&T> {
            self.iter().next()
        }

        pub fn iter(&self) -> impl Iterator<Item = &T> {
            self.0.iter()
        }

        pub fn pop(&mut self) -> Option<T> {
            self.0.pop()
        }
    }
}
