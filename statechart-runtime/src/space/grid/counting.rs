//! Counts the cells around one that have a certain value in a layer.
//!
//! Most models count far more often than they change a cell. A layer then keeps a *tally*: the
//! answer for every cell, which each change brings up to date.

use alloc::vec;
use alloc::vec::Vec;
use core::cell::Cell;
use core::hint::select_unpredictable;
use core::ops::Range;

use statechart_macros::inlined;

use super::lattice::{Block, Lattice};
use super::{LayerValue, Neighbourhood};
use crate::storage::cache::Addresses;

/// A row of a small square is handled as this many bytes, which takes a few vector instructions.
const WINDOW: usize = 16;
/// Up to this radius, a row fits into a window and a count into a byte.
const MOST_RADIUS: u32 = 7;
/// A tally is kept for this many values at most.
const MOST_VALUES: usize = 4;
/// Stands for the start of counts that are not kept. No index from there on is in bounds.
const NOT_KEPT: usize = i32::MAX as usize;

/// The values of a layer.
pub(super) struct Values<T> {
    /// With spare ones at the end, so that a window can begin at any cell.
    pub cells: Vec<Cell<T>>,
    /// Those that its tally counts.
    tallied: [Cell<T>; MOST_VALUES],
}

impl<T: LayerValue> Values<T> {
    pub fn new(cells: usize, initial: T) -> Self {
        Self { cells: vec![Cell::new(initial); cells + WINDOW - 1], tallied: Default::default() }
    }
}

pub(super) struct Tally {
    around: Cell<Neighbourhood>,
    /// Where the counts of each tallied value begin. Those that are kept come first.
    starts: [Cell<usize>; MOST_VALUES],
    counts: Vec<Cell<u8>>,
    /// The counts that it has saved, less the updates that it has made. It is given up at zero.
    credit: Cell<u64>,
    /// So many counts are made without it before it takes up a value, and this many have been.
    patience: Cell<u64>,
    missed: Cell<u64>,
}

#[inlined]
impl Tally {
    pub fn new(cells: usize) -> Self {
        // As plain zeros, the counts take no memory until they are used.
        let zeros = vec![0; MOST_VALUES * cells + WINDOW - 1];
        Self {
            around: Cell::new(Neighbourhood::Moore(0)),
            starts: [NOT_KEPT; MOST_VALUES].map(Cell::new),
            counts: zeros.into_iter().map(Cell::new).collect(),
            credit: Cell::new(0),
            patience: Cell::new(cells as u64 / 16 + 1),
            missed: Cell::new(0),
        }
    }

    pub fn is_kept(&self) -> bool {
        self.starts[0].get() != NOT_KEPT
    }

    /// Takes no value up during some changes that it is not told of. It must not be kept.
    pub fn stand_by(&self, change: impl FnOnce()) {
        let patience = self.patience.replace(u64::MAX);
        change();
        self.patience.set(patience);
    }

    /// Of the counts of each value.
    pub fn addresses(&self) -> impl Iterator<Item = Addresses> {
        let kept = self.starts.iter().map_while(|start| self.counts.get(start.get()..));
        kept.map(|counts| Addresses::of(counts, 1))
    }

    /// It does not branch on the value, which mostly differs from one agent to the next.
    fn start_of<T: LayerValue>(&self, values: &Values<T>, wanted: T) -> usize {
        let choose = |other, (value, start): (&Cell<T>, &Cell<usize>)| {
            select_unpredictable(value.get() == wanted, start.get(), other)
        };
        values.tallied.iter().zip(&self.starts).rfold(NOT_KEPT, choose)
    }

    /// The count, if it is kept.
    pub fn get<T: LayerValue>(
        &self,
        values: &Values<T>,
        centre: u32,
        around: Neighbourhood,
        wanted: T,
    ) -> Option<usize> {
        let count = self.counts.get(self.start_of(values, wanted) + centre as usize)?;
        (around == self.around.get()).then(|| {
            self.credit.update(|credit| credit + 1);
            count.get().into()
        })
    }

    /// Counts without the tally, and takes the value up once that has been done often enough.
    #[inline(never)]
    pub fn count_afresh<T: LayerValue>(
        &self,
        values: &Values<T>,
        lattice: &Lattice,
        centre: u32,
        around: Neighbourhood,
        wanted: T,
    ) -> usize {
        self.missed.update(|missed| missed + 1);
        if self.missed >= self.patience {
            self.take_up(values, lattice, around, wanted);
        }
        let is_wanted = |value: &Cell<T>| value.get() == wanted;
        let with_centre = match small_square(lattice, centre, around) {
            Some(block) if size_of::<T>() == 1 => {
                let mut sums = [0_u8; WINDOW];
                for_each_window(&values.cells, lattice, block, |window| {
                    for column in 0..WINDOW {
                        sums[column] = sums[column].wrapping_add(is_wanted(&window[column]).into());
                    }
                });
                let mask = mask(block);
                (0..WINDOW).fold(0_u8, |all, at| all.wrapping_add(sums[at] & mask[at])).into()
            }
            _ => count_in_runs(&values.cells, lattice, centre, around, wanted),
        };
        with_centre - usize::from(is_wanted(&values.cells[centre as usize]))
    }

    #[cold]
    #[inline(never)]
    fn take_up<T: LayerValue>(
        &self,
        values: &Values<T>,
        lattice: &Lattice,
        around: Neighbourhood,
        wanted: T,
    ) {
        self.missed.set(0);
        let free = self.starts.iter().position(|start| start.get() == NOT_KEPT);
        let Some(place) = free.filter(|&place| place == 0 || around == self.around.get()) else {
            return;
        };
        if around.radius() > MOST_RADIUS {
            return;
        }
        let counts = &self.counts[place * lattice.cells()..][..lattice.cells()];
        counts.iter().for_each(|count| count.set(0));
        lattice.for_each_shift(around, |centres, neighbours| {
            for (count, value) in counts[centres].iter().zip(&values.cells[neighbours]) {
                count.set(count.get().wrapping_add((value.get() == wanted).into()));
            }
        });
        values.tallied[place].set(wanted);
        self.starts[place].set(place * lattice.cells());
        self.around.set(around);
        self.credit.set(lattice.cells() as u64);
    }

    /// A cell has been given another value.
    pub fn note_change<T: LayerValue>(
        &self,
        values: &Values<T>,
        lattice: &Lattice,
        cell: u32,
        [old, new]: [T; 2],
    ) {
        if old == new {
            return;
        }
        // A long calm must not pay for any number of updates after it.
        let credit = self.credit.get().min(self.counts.len() as u64).saturating_sub(1);
        for (value, step) in [(old, u8::MAX), (new, 1)] {
            if let Some(counts) = self.counts.get(self.start_of(values, value)..) {
                add_around(counts, lattice, cell, self.around.get(), step);
            }
        }
        self.credit.set(credit);
        if credit == 0 {
            self.give_up();
        }
    }

    #[cold]
    #[inline(never)]
    fn give_up(&self) {
        self.starts.iter().for_each(|start| start.set(NOT_KEPT));
        self.patience.update(|patience| patience.saturating_mul(4));
    }
}

#[inlined]
fn small_square(lattice: &Lattice, centre: u32, around: Neighbourhood) -> Option<Block> {
    let Neighbourhood::Moore(radius @ ..=MOST_RADIUS) = around else { return None };
    lattice.block(centre, radius)
}

/// All ones for the columns of a window that are in the block.
#[inlined]
fn mask(block: Block) -> &'static [u8; WINDOW] {
    const EDGE: &[[u8; WINDOW]; 2] = &[[u8::MAX; WINDOW], [0; WINDOW]];
    let ones = (block.columns as usize).min(WINDOW);
    EDGE.as_flattened()[WINDOW - ones..].first_chunk().unwrap_or(&EDGE[0])
}

/// Shows the window with which each row of a block begins.
#[inlined]
fn for_each_window<T>(
    cells: &[T],
    lattice: &Lattice,
    block: Block,
    mut visit: impl FnMut(&[T; WINDOW]),
) {
    let (cells, mut end) =
        (&cells[..block.last_row as usize + WINDOW], block.first as usize + WINDOW);
    while let Some(window) = cells.get(..end).and_then(<[_]>::last_chunk) {
        visit(window);
        end += lattice.width as usize;
    }
}

#[inlined]
fn part<T>(cells: &[T], run: Range<u32>) -> &[T] {
    &cells[run.start as usize..run.end as usize]
}

#[inline(never)]
fn count_in_runs<T: LayerValue>(
    cells: &[Cell<T>],
    lattice: &Lattice,
    centre: u32,
    around: Neighbourhood,
    wanted: T,
) -> usize {
    let count = |run| part(cells, run).iter().filter(|value| value.get() == wanted).count();
    lattice.area(centre, around).runs().map(count).sum()
}

/// A cell is around another if that is around it, so these are the counts that it is part of.
#[inline(never)]
fn add_around(counts: &[Cell<u8>], lattice: &Lattice, cell: u32, around: Neighbourhood, step: u8) {
    if let Some(block) = small_square(lattice, cell, around) {
        let steps = mask(block).map(|mask| mask & step);
        for_each_window(counts, lattice, block, |window| {
            for column in 0..WINDOW {
                window[column].set(window[column].get().wrapping_add(steps[column]));
            }
        });
    } else {
        add_in_runs(counts, lattice, cell, around, step);
    }
    counts[cell as usize].update(|count| count.wrapping_sub(step));
}

#[inline(never)]
fn add_in_runs(counts: &[Cell<u8>], lattice: &Lattice, cell: u32, around: Neighbourhood, step: u8) {
    for run in lattice.area(cell, around).runs() {
        part(counts, run).iter().for_each(|count| count.set(count.get().wrapping_add(step)));
    }
}
