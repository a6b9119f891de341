//! The geometry of a grid: its cells by number, neighbourhoods, and paths.

use alloc::vec::Vec;
use core::f64::consts::SQRT_2;
use core::ops::Range;

use statechart_macros::inlined;

use crate::space::paths::nearest_first;
use crate::storage::Map;

use crate::agent::Dice;
use crate::agent::random::{Stream, StreamKey};
use crate::space::Edges;

/// The cells around one, up to a radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Neighbourhood {
    /// A square: `Moore(1)` is the eight adjacent cells.
    Moore(u32),
    /// A diamond: `VonNeumann(1)` is the four cells that share a side.
    VonNeumann(u32),
}

impl Neighbourhood {
    #[inlined]
    pub(super) fn radius(self) -> u32 {
        let (Self::Moore(radius) | Self::VonNeumann(radius)) = self;
        radius
    }
}

/// The steps to the eight adjacent cells. Every other one is to a cell that shares a side.
const ADJACENT: [[i32; 8]; 2] = [[1, 1, 0, -1, -1, -1, 0, 1], [0, 1, 1, 1, 0, -1, -1, -1]];

/// Cells are numbered row by row.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub width: u32,
    pub height: u32,
    pub edges: Edges,
    /// Just under 2^64 over the width. Multiplying the next number by it is as exact as dividing, and
    /// far quicker.
    reciprocal: u64,
    /// The greatest radius whose square is no wider and no higher than the grid.
    widest: u32,
}

/// What a rare call gives. An `Option` would be merged with that of the quick case, which would then
/// be tested again.
pub(super) struct MaybeCell(u32);

#[inlined]
impl MaybeCell {
    pub fn new(cell: Option<u32>) -> Self {
        Self(cell.unwrap_or(u32::MAX))
    }

    pub fn cell(self) -> Option<u32> {
        match self.0 {
            u32::MAX => None,
            number => Some(number),
        }
    }
}

/// A rectangle of cells.
#[derive(Clone, Copy)]
pub(super) struct Block {
    /// The cells with which its first and its last row begin.
    pub first: u32,
    pub last_row: u32,
    pub columns: u32,
}

/// A neighbourhood with its centre. On a small torus, each cell is still in it once.
#[derive(Clone, Copy)]
pub(super) struct Area {
    lattice: Lattice,
    x: u32,
    y: u32,
    /// How far its box reaches from the centre, towards lower and towards higher coordinates.
    columns: (u32, u32),
    rows: (u32, u32),
    diamond: Option<u32>,
}

#[inlined]
impl Lattice {
    pub const ONE_CELL: Self = Self::new((1, 1), Edges::Wrapped);

    pub const fn new((width, height): (u32, u32), edges: Edges) -> Self {
        let reciprocal = if width == 0 { 0 } else { u64::MAX / width as u64 };
        let widest = (if width < height { width } else { height }).saturating_sub(1) / 2;
        Self { width, height, edges, reciprocal, widest }
    }

    pub fn cells(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// The number of a cell that needs no wrapping.
    pub fn inside(self, (x, y): (i32, i32)) -> Option<u32> {
        ((x as u32) < self.width && (y as u32) < self.height)
            .then(|| y as u32 * self.width + x as u32)
    }

    /// `None` if it is outside.
    pub fn number(self, (x, y): (i32, i32)) -> Option<u32> {
        let wrapped = || (x.rem_euclid(self.width as i32), y.rem_euclid(self.height as i32));
        self.inside((x, y)).or_else(|| self.inside((self.edges == Edges::Wrapped).then(wrapped)?))
    }

    pub fn cell(self, number: u32) -> (i32, i32) {
        let (x, y) = self.column_and_row(number);
        (x as i32, y as i32)
    }

    pub fn column_and_row(self, number: u32) -> (u32, u32) {
        let row = ((u128::from(u64::from(number) + 1) * u128::from(self.reciprocal)) >> 64) as u32;
        (number.wrapping_sub(row.wrapping_mul(self.width)), row)
    }

    pub fn area(self, centre: u32, around: Neighbourhood) -> Area {
        let (radius, diamond) = match around {
            Neighbourhood::Moore(radius) => (radius, None),
            Neighbourhood::VonNeumann(radius) => (radius, Some(radius)),
        };
        let reach = |at: u32, size: u32| match self.edges {
            Edges::Bounded => (radius.min(at), radius.min(size - 1 - at)),
            Edges::Wrapped => (radius.min((size - 1) / 2), radius.min(size / 2)),
        };
        let (x, y) = self.column_and_row(centre);
        let (columns, rows) = (reach(x, self.width), reach(y, self.height));
        Area { lattice: self, x, y, columns, rows, diamond }
    }

    /// Whether the square of a radius is no wider and no higher than the grid.
    fn has_room_for(&self, radius: u32) -> bool {
        radius <= self.widest
    }

    /// The square around a cell as far as it is in the grid, unless it crosses an edge of a torus.
    pub fn block(&self, centre: u32, radius: u32) -> Option<Block> {
        let Self { width, height, edges, .. } = *self;
        let (x, y) = self.column_and_row(centre);
        let (left, right) = (x.saturating_sub(radius), x + radius.min(width - 1 - x));
        let (top, bottom) = (y.saturating_sub(radius), y + radius.min(height - 1 - y));
        let is_whole = (right - left).min(bottom - top) / 2 == radius;
        let (first, last_row, columns) =
            (top * width + left, bottom * width + left, right - left + 1);
        (is_whole || edges == Edges::Bounded).then_some(Block { first, last_row, columns })
    }

    /// The step to one of the cells of a neighbourhood as it would be without edges, each as likely as
    /// another. `None` if the neighbourhood is of no such simple shape.
    fn aim(&self, around: Neighbourhood, key: StreamKey) -> Option<(i32, i32)> {
        let adjacent = |way: u32| (ADJACENT[0][way as usize], ADJACENT[1][way as usize]);
        Some(match around {
            Neighbourhood::Moore(1) if self.has_room_for(1) => adjacent(key.below(8)),
            Neighbourhood::VonNeumann(1) if self.has_room_for(1) => adjacent(2 * key.below(4)),
            Neighbourhood::Moore(radius @ 2..) if self.has_room_for(radius) => {
                let side = 2 * radius + 1;
                let draw = key.below(side * side - 1);
                let place = draw + u32::from(draw >= side * side / 2);
                ((place % side) as i32 - radius as i32, (place / side) as i32 - radius as i32)
            }
            _ => return None,
        })
    }

    /// [`random_cell_around`](Self::random_cell_around), if it is quick. Only the test of the result
    /// needs the centre's column, so what follows does not wait for that.
    pub fn first_try(&self, centre: u32, around: Neighbourhood, key: StreamKey) -> Option<u32> {
        let (across, up) = self.aim(around, key)?;
        let number = centre.wrapping_add_signed(up * self.width as i32 + across);
        let (x, y) = self.column_and_row(number);
        (x.wrapping_sub(across as u32) < self.width && y < self.height).then_some(number)
    }

    /// Any of the cells around one, each as likely as another. `key` decides which.
    pub fn random_cell_around(
        &self,
        centre: u32,
        around: Neighbourhood,
        key: StreamKey,
    ) -> Option<u32> {
        if let Some(number) = self.first_try(centre, around, key) {
            return Some(number);
        }
        core::hint::cold_path();
        self.try_until_inside(centre, around, key).cell()
    }

    #[inline(never)]
    fn try_until_inside(&self, centre: u32, around: Neighbourhood, key: StreamKey) -> MaybeCell {
        let (stream, (x, y)) = (Stream::new(key), self.cell(centre));
        let mut aimed = self.aim(around, key);
        while let Some((across, up)) = aimed {
            if let number @ Some(_) = self.number((x + across, y + up)) {
                return MaybeCell::new(number);
            }
            aimed = self.aim(around, Dice(&stream).fork());
        }
        let cell = self.area(centre, around).random_cell(Dice(&stream));
        MaybeCell::new(cell.and_then(|cell| self.number(cell)))
    }

    /// The columns and the rows between two cells, the shorter way round.
    fn gaps(self, from: u32, to: u32) -> (u32, u32) {
        let gap = |from: i32, to: i32, size: u32| match self.edges {
            Edges::Bounded => from.abs_diff(to),
            Edges::Wrapped => from.abs_diff(to).min(size - from.abs_diff(to)),
        };
        let (from, to) = (self.cell(from), self.cell(to));
        (gap(from.0, to.0, self.width), gap(from.1, to.1, self.height))
    }
}

impl Lattice {
    /// Pairs every cell with each of the cells around it. It shows runs of centres, each with the run
    /// that lies a certain way from it.
    pub fn for_each_shift(
        self,
        around: Neighbourhood,
        mut visit: impl FnMut(Range<usize>, Range<usize>),
    ) {
        let (width, height) = (i64::from(self.width), i64::from(self.height));
        let (wraps, radius) = (self.edges == Edges::Wrapped, i64::from(around.radius()));
        // On a small torus, each cell is still in a neighbourhood once.
        let steps = |size: i64| match self.edges {
            Edges::Bounded => -radius.min(size - 1)..=radius.min(size - 1),
            Edges::Wrapped => -radius.min((size - 1) / 2)..=radius.min(size / 2),
        };
        let run = |row: i64, first: i64, len: i64| {
            (row * width + first) as usize..(row * width + first + len) as usize
        };
        for y in 0..height {
            for up in steps(height).filter(|up| wraps || (0..height).contains(&(y + up))) {
                let row = wrap(y + up, self.height).into();
                for across in steps(width) {
                    let is_outside = matches!(around, Neighbourhood::VonNeumann(_))
                        && across.abs() + up.abs() > radius;
                    if is_outside || (across, up) == (0, 0) {
                        continue;
                    }
                    let (from, to, beyond) = ((-across).max(0), across.max(0), across.abs());
                    visit(run(y, from, width - beyond), run(row, to, width - beyond));
                    if wraps {
                        let (from, to) =
                            if across < 0 { (0, width - beyond) } else { (width - beyond, 0) };
                        visit(run(y, from, beyond), run(row, to, beyond));
                    }
                }
            }
        }
    }

    /// A shortest path with both its ends. `is_open` is not asked about the start.
    pub fn path(
        self,
        (from, to): (u32, u32),
        has_diagonals: bool,
        mut is_open: impl FnMut(u32) -> bool,
    ) -> Option<Vec<u32>> {
        let steps = |at| {
            let (x, y) = self.cell(at);
            let mut open =
                |dx, dy| self.number((x + dx, y + dy)).filter(|&to| to == from || is_open(to));
            let sides = [open(-1, 0), open(1, 0), open(0, -1), open(0, 1)];
            let corners = [(0, 2), (1, 2), (0, 3), (1, 3)].map(|(across, up)| {
                sides[across].and(sides[up]).filter(|_| has_diagonals)?;
                open(2 * across as i32 - 1, 2 * up as i32 - 5)
            });
            let costing = |cells: [Option<u32>; 4], cost| {
                cells.into_iter().flatten().map(move |cell| (cell, cost))
            };
            costing(sides, 1.0).chain(costing(corners, SQRT_2))
        };
        let least_left = |at| {
            let (columns, rows) = self.gaps(at, to);
            let saved =
                if has_diagonals { (2.0 - SQRT_2) * f64::from(columns.min(rows)) } else { 0.0 };
            f64::from(columns + rows) - saved
        };
        let mut previous = Map::default();
        nearest_first(from, steps, least_left).find(|reached| {
            previous.insert(reached.node, reached.previous);
            reached.node == to
        })?;
        let back = |at: &u32| (*at != from).then(|| previous[at]);
        let mut path: Vec<_> = core::iter::successors(Some(to), back).collect();
        path.reverse();
        Some(path)
    }
}

/// A coordinate that is less than one size outside, as it is inside.
#[inlined]
fn wrap(at: i64, size: u32) -> u32 {
    let size = i64::from(size);
    (if at < 0 {
        at + size
    } else if at >= size {
        at - size
    } else {
        at
    }) as u32
}

#[inlined]
impl Area {
    pub fn centre(self) -> u32 {
        self.y * self.lattice.width + self.x
    }

    fn box_width(self) -> u32 {
        self.columns.0 + self.columns.1 + 1
    }

    /// The cells of the smallest box around it.
    pub fn box_size(self) -> u32 {
        self.box_width() * (self.rows.0 + self.rows.1 + 1)
    }

    pub fn contains(self, cell: u32) -> bool {
        let (columns, rows) = self.lattice.gaps(self.centre(), cell);
        columns <= self.columns.0.max(self.columns.1)
            && rows <= self.rows.0.max(self.rows.1)
            && self.diamond.is_none_or(|radius| columns + rows <= radius)
    }

    /// Its cells, the centre included, as runs of numbers: two for each row, since an edge may cut that.
    pub fn runs(self) -> impl Iterator<Item = Range<u32>> {
        let Lattice { width, height, .. } = self.lattice;
        (-i64::from(self.rows.0)..i64::from(self.rows.1) + 1).flat_map(move |up| {
            let reach = self.diamond.map_or(u32::MAX, |radius| radius - up.unsigned_abs() as u32);
            let (left, right) = (self.columns.0.min(reach), self.columns.1.min(reach));
            let row = wrap(i64::from(self.y) + up, height) * width;
            let first = wrap(i64::from(self.x) - i64::from(left), width);
            let end = first + left + right + 1;
            [row + first..row + end.min(width), row..row + end.saturating_sub(width)]
        })
    }

    /// Its cells, without the centre.
    pub fn around(self) -> impl Iterator<Item = u32> {
        self.runs().flatten().filter(move |&cell| cell != self.centre())
    }

    /// Any of its cells but the centre, each as likely as another, and not yet wrapped.
    fn random_cell(self, dice: Dice<'_>) -> Option<(i32, i32)> {
        let (columns, rows) = (self.box_width(), self.rows.0 + self.rows.1 + 1);
        if columns == 1 && rows == 1 {
            return None;
        }
        loop {
            let (column, row) = dice.two_below(columns, rows);
            let (across, up) =
                (column as i32 - self.columns.0 as i32, row as i32 - self.rows.0 as i32);
            let steps = across.unsigned_abs() + up.unsigned_abs();
            if (across | up) != 0 && self.diamond.is_none_or(|radius| steps <= radius) {
                return Some((self.x as i32 + across, self.y as i32 + up));
            }
        }
    }
}
