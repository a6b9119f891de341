//! Rows of cells, all of one width that is only known at run time.

use alloc::vec::Vec;
use core::cell::Cell;

use super::cache::{Addresses, CACHE_LINE};

pub(crate) struct Table<T> {
    cells: Vec<Cell<T>>,
    /// Unused cells that make the first row begin a cache line, so that fewer rows straddle two.
    padding: usize,
    width: usize,
    blank: T,
}

impl<T: Copy> Table<T> {
    pub fn new(width: usize, blank: T) -> Self {
        Self { cells: Vec::new(), padding: 0, width, blank }
    }

    #[inline]
    pub fn width(&self) -> usize {
        self.width
    }

    #[inline(always)]
    pub fn row(&self, index: u32) -> &[Cell<T>] {
        self.row_start(index, self.width)
    }

    /// The first cells of a row, for a caller that knows how many as a constant.
    #[inline(always)]
    pub fn row_start(&self, index: u32, width: usize) -> &[Cell<T>] {
        let first = self.padding + index as usize * self.width;
        &self.cells[first..first + width]
    }

    #[inline]
    pub fn cell(&self, index: u32, column: usize) -> &Cell<T> {
        &self.cells[self.padding + index as usize * self.width + column]
    }

    #[inline]
    pub fn clear_row(&self, index: u32) {
        self.row(index).iter().for_each(|cell| cell.set(self.blank));
    }

    pub fn addresses(&self) -> Addresses {
        Addresses::of(&self.cells[self.padding..], self.width)
    }

    #[inline(always)]
    pub fn add_row(&mut self) {
        if self.cells.len() + self.width > self.cells.capacity() {
            self.grow();
        }
        self.cells.resize(self.cells.len() + self.width, Cell::new(self.blank));
    }

    #[cold]
    fn grow(&mut self) {
        self.cells.reserve(self.width + CACHE_LINE / size_of::<T>());
        let padding = self.cells.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<T>();
        let old = core::mem::replace(&mut self.padding, padding);
        self.cells.splice(..old, core::iter::repeat_n(Cell::new(self.blank), padding));
    }

    pub fn widen(&mut self, width: usize, rows: usize) {
        if width > self.width {
            let narrow = core::mem::replace(self, Self::new(width, self.blank));
            for index in 0..rows as u32 {
                self.add_row();
                let cells = self.row(index).iter().zip(narrow.row(index));
                cells.for_each(|(new, old)| new.set(old.get()));
            }
        }
    }
}
