//! The geometry of a grid: its cells by number, neighbourhoods, and paths.

use alloc::vec::Vec;
use core::f64::consts::SQRT_2;
use core::ops::Range;

use statechart_macros::inlined;

use crate::space::paths::nearest_first;
use crate::storage::Map;

use crate::agent::Dice;
use crate::space::Edges;

/// The cells around one, up to a radius.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Neighbourhood {
    /// A square: `Moore(1)` is the eight adjacent cells.
    Moore(u32),
    /// A diamond: `VonNeumann(1)` is the four cells that share a side.
    VonNeumann(u32),
}

/// Cells are numbered row by row.
#[derive(Clone, Copy)]
pub(super) struct Lattice {
    pub width: u32,
    pub height: u32,
    pub edges: Edges,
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
    pub fn cells(self) -> usize {
        self.width as usize * self.height as usize
    }

    /// `None` if it is outside.
    pub fn number(self, (x, y): (i32, i32)) -> Option<u32> {
        if (x as u32) < self.width && (y as u32) < self.height {
            return Some(y as u32 * self.width + x as u32);
        }
        core::hint::cold_path();
        let (x, y) = (x.rem_euclid(self.width as i32), y.rem_euclid(self.height as i32));
        (self.edges == Edges::Wrapped).then_some(y as u32 * self.width + x as u32)
    }

    pub fn cell(self, number: u32) -> (i32, i32) {
        ((number % self.width) as i32, (number / self.width) as i32)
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
        let (x, y) = (centre % self.width, centre / self.width);
        let (columns, rows) = (reach(x, self.width), reach(y, self.height));
        Area { lattice: self, x, y, columns, rows, diamond }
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

    /// Its first cell, its width and its height, if it is a box that crosses no edge.
    pub fn as_box(self) -> Option<(u32, u32, u32)> {
        let Self { lattice, x, y, columns, rows, diamond } = self;
        let is_inside = lattice.edges == Edges::Bounded
            || (columns.0 <= x && x + columns.1 < lattice.width)
                && (rows.0 <= y && y + rows.1 < lattice.height);
        (is_inside && diamond.is_none()).then(|| {
            ((y - rows.0) * lattice.width + x - columns.0, self.box_width(), rows.0 + rows.1 + 1)
        })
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

    /// Any of its cells but the centre, each as likely as another.
    pub fn random_cell(self, dice: Dice<'_>) -> Option<(i32, i32)> {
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
                let (x, y) = (self.x as i32 + across, self.y as i32 + up);
                let Lattice { width, height, edges } = self.lattice;
                return Some(match edges {
                    Edges::Bounded => (x, y),
                    Edges::Wrapped => (wrap(x.into(), width) as i32, wrap(y.into(), height) as i32),
                });
            }
        }
    }
}
