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

/// A table's rows, for a caller that looks up many.
#[derive(Clone, Copy)]
pub(crate) struct Rows<'a, T: Copy> {
    cells: &'a [Cell<T>],
    width: u32,
}

impl<'a, T: Copy> Rows<'a, T> {
    /// The first cells of a row, for a caller that knows how many as a constant.
    #[inline(always)]
    pub fn start_of(self, index: u32, cells: usize) -> &'a [Cell<T>] {
        self.get(index, cells).unwrap_or_else(|| unreachable!("each agent has a row"))
    }

    #[inline(always)]
    pub fn get(self, index: u32, cells: usize) -> Option<&'a [Cell<T>]> {
        let first = index as usize * self.width as usize;
        self.cells.get(first..first + cells)
    }
}

impl<T: Copy> Table<T> {
    pub fn new(width: usize, blank: T) -> Self {
        Self { cells: Vec::new(), padding: 0, width, blank }
    }

    #[inline(always)]
    pub fn rows(&self) -> Rows<'_, T> {
        Rows { cells: &self.cells[self.padding..], width: self.width as u32 }
    }

    #[inline(always)]
    pub fn row(&self, index: u32) -> &[Cell<T>] {
        let first = self.padding + index as usize * self.width;
        &self.cells[first..first + self.width]
    }

    #[inline]
    pub fn cell(&self, index: u32, column: usize) -> &Cell<T> {
        &self.cells[self.padding + index as usize * self.width + column]
    }

    /// Reads one column by the index of the row, for a caller that looks up many.
    #[inline(always)]
    pub fn column(&self, column: usize) -> impl Fn(u32) -> T + Copy {
        let (cells, width) =
            (self.cells.get(self.padding + column..).unwrap_or_default(), self.width);
        move |index| cells[index as usize * width].get()
    }

    #[inline(always)]
    pub fn clear_row(&self, index: u32) {
        match self.width {
            0 => {}
            1 => self.cell(index, 0).set(self.blank),
            _ => self.clear_wide_row(index),
        }
    }

    #[inline(never)]
    fn clear_wide_row(&self, index: u32) {
        self.row(index).iter().for_each(|cell| cell.set(self.blank));
    }

    pub fn addresses(&self) -> Addresses {
        Addresses::of(&self.cells[self.padding..], self.width)
    }

    /// Adds blank rows.
    pub fn add_rows(&mut self, rows: usize) {
        let more = rows * self.width;
        if self.cells.len() + more > self.cells.capacity() {
            self.grow(more);
        }
        self.cells.resize(self.cells.len() + more, Cell::new(self.blank));
    }

    #[cold]
    fn grow(&mut self, more: usize) {
        self.cells.reserve(more + CACHE_LINE / size_of::<T>());
        let padding = self.cells.as_ptr().addr().wrapping_neg() % CACHE_LINE / size_of::<T>();
        let old = core::mem::replace(&mut self.padding, padding);
        self.cells.splice(..old, core::iter::repeat_n(Cell::new(self.blank), padding));
    }

    pub fn widen(&mut self, width: usize, rows: usize) {
        if width > self.width {
            let narrow = core::mem::replace(self, Self::new(width, self.blank));
            self.add_rows(rows);
            for index in 0..rows as u32 {
                let cells = self.row(index).iter().zip(narrow.row(index));
                cells.for_each(|(new, old)| new.set(old.get()));
            }
        }
    }
}
