//! A queue that mostly has one item at most, which then takes a store to add and a load to take.

use alloc::collections::VecDeque;

use statechart_macros::inlined;

pub(crate) struct Fifo<T> {
    /// If there is none, there are no others.
    first: Option<T>,
    others: VecDeque<T>,
}

#[inlined]
impl<T> Fifo<T> {
    pub fn new() -> Self {
        Self { first: None, others: VecDeque::new() }
    }

    pub fn push(&mut self, item: T) {
        match self.first {
            None => self.first = Some(item),
            Some(_) => self.push_other(item),
        }
    }

    pub fn pop(&mut self) -> Option<T> {
        let first = self.first.take();
        if !self.others.is_empty() {
            self.move_up();
        }
        first
    }

    #[cold]
    #[inline(never)]
    fn push_other(&mut self, item: T) {
        self.others.push_back(item);
    }

    #[cold]
    #[inline(never)]
    fn move_up(&mut self) {
        self.first = self.others.pop_front();
    }
}
