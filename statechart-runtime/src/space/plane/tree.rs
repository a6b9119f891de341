//! Finds the points near a point, however they are spread.
//!
//! The plane is cut into tiles of a few points each, and most queries read the tiles around them.
//! A crowded tile is split into quarters, again and again. Above the tiles, levels of ever larger
//! blocks say where there are points at all, so that a wide search passes over empty land.

use alloc::vec;
use alloc::vec::Vec;
use core::mem::take;

use statechart_macros::inlined;

use super::axis::Axis;
use super::extent::Extent;
use super::search::is_within;
use crate::space::Point;
use crate::space::found::{Hit, SPARE_HITS, Unfinished};
use crate::storage::cache::{Addresses, CACHE_LINE, prefetch};

/// Tiles are made for this many points each, and are made anew at twice as many.
const POINTS_PER_TILE: f64 = 3.0;
/// A leaf has more points than this only if they coincide, or if it is too small to split.
const MOST_IN_LEAF: usize = SPARE_HITS;
/// Quarters are joined again when they have no more than this between them.
const FEW_IN_BRANCH: u32 = 32;
/// In tiles.
const SMALLEST_SIDE: f64 = 1.0 / (1u64 << 30) as f64;
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
pub(super) struct Entry {
    pub at: Point,
    pub index: u32,
}

#[derive(Clone)]
struct Node {
    entries: Vec<Entry>,
    /// The first of its four, or `NONE` for a leaf.
    quarters: u32,
    parent: u32,
    /// The points in its quarters.
    below: u32,
}

impl Node {
    const fn leaf(parent: u32) -> Self {
        Self { entries: Vec::new(), quarters: NONE, parent, below: 0 }
    }

    #[inlined]
    fn is_empty(&self) -> bool {
        self.entries.is_empty() && self.quarters == NONE
    }
}

#[derive(Clone, Copy)]
struct Spot {
    node: u32,
    rank: u32,
}

/// Measured in tiles, so that halving it is exact.
#[derive(Clone, Copy)]
struct Square {
    corner: Point,
    side: f64,
}

impl Square {
    fn tile(x: u32, y: u32) -> Self {
        Self { corner: Point::new(x.into(), y.into()), side: 1.0 }
    }

    fn quarter(self, number: u32) -> Self {
        let side = self.side / 2.0;
        Self {
            corner: self.corner + Point::new((number % 2).into(), (number / 2).into()) * side,
            side,
        }
    }

    fn quarter_of(self, point: Point) -> u32 {
        let middle = self.quarter(3).corner;
        u32::from(point.x >= middle.x) + 2 * u32::from(point.y >= middle.y)
    }
}

/// The blocks of one size.
struct Level {
    columns: usize,
    /// How many of each block's quarters have points.
    filled: Vec<u8>,
}

/// A block of a level, or a node.
#[derive(Clone, Copy)]
enum Part {
    Block(usize),
    Node(u32),
}

/// Is shown the leaves that a search comes to.
pub(super) trait Visitor {
    /// How far from the centre points are still of interest.
    fn reach(&self) -> f64;
    /// If `coincide`, the entries are all at one point.
    fn visit(&mut self, entries: &[Entry], coincide: bool);
}

pub(super) struct Tree {
    extent: Extent,
    columns: u32,
    rows: u32,
    /// Tiles to a unit of length.
    scale: Point,
    across: Axis,
    up: Axis,
    rounding: f64,
    widest_scan: f64,
    /// The tiles row by row, and then quarters.
    nodes: Vec<Node>,
    spare_quarters: Vec<u32>,
    /// From blocks of two by two tiles up to one block for all.
    levels: Vec<Level>,
    /// By the index of the agent.
    spots: Vec<Spot>,
    pub len: usize,
    made_for: usize,
}

impl Tree {
    pub fn new(extent: Extent, made_for: usize) -> Self {
        let (tiles, size) = ((made_for as f64 / POINTS_PER_TILE).max(1.0), extent.size);
        let along = |own: f64, other: f64| (tiles * (own / other)).sqrt().clamp(1.0, tiles) as u32;
        let (columns, rows) = (along(size.x, size.y), along(size.y, size.x));
        let (mut levels, mut blocks) = (Vec::new(), (columns as usize, rows as usize));
        while blocks != (1, 1) {
            blocks = (blocks.0.div_ceil(2), blocks.1.div_ceil(2));
            levels.push(Level { columns: blocks.0, filled: vec![0; blocks.0 * blocks.1] });
        }
        let across = Axis::new(columns, 1, size.x, extent.edges);
        let up = Axis::new(rows, columns, size.y, extent.edges);
        Self {
            rounding: extent.rounding(),
            widest_scan: across.most_reach.min(up.most_reach) - extent.rounding(),
            across,
            up,
            extent,
            columns,
            rows,
            scale: Point::new(f64::from(columns) / size.x, f64::from(rows) / size.y),
            nodes: vec![Node::leaf(NONE); (columns * rows) as usize],
            spare_quarters: Vec::new(),
            levels,
            spots: Vec::new(),
            len: 0,
            made_for,
        }
    }

    pub fn addresses(&self) -> Addresses {
        Addresses::of(&self.spots, 1)
    }

    pub fn entries(&self) -> impl Iterator<Item = Entry> {
        self.nodes.iter().flat_map(|node| &node.entries).copied()
    }

    #[inlined]
    fn spot(&self, index: u32) -> Option<Spot> {
        self.spots.get(index as usize).copied().filter(|spot| spot.node != NONE)
    }

    #[inlined]
    pub fn position(&self, index: u32) -> Option<Point> {
        let Spot { node, rank } = self.spot(index)?;
        Some(self.nodes[node as usize].entries[rank as usize].at)
    }

    #[inlined]
    fn in_tiles(&self, at: Point) -> Point {
        Point::new(at.x * self.scale.x, at.y * self.scale.y)
    }

    #[inlined]
    fn tile_of(&self, at: Point) -> (u32, u32) {
        let Point { x, y } = self.in_tiles(at);
        ((x as u32).min(self.columns - 1), (y as u32).min(self.rows - 1))
    }

    /// Adds or moves a point, and gives where it was.
    #[inlined]
    pub fn put(&mut self, index: u32, at: Point) -> Option<Point> {
        let (x, y) = self.tile_of(at);
        if let Some(Spot { node, rank }) = self.spot(index)
            && node == y * self.columns + x
            && let entries = &mut self.nodes[node as usize].entries
            && entries.len() <= MOST_IN_LEAF
        {
            return Some(core::mem::replace(&mut entries[rank as usize].at, at));
        }
        let old = self.remove(index);
        self.insert(Entry { at, index });
        old
    }

    fn insert(&mut self, entry: Entry) {
        if self.len >= 2 * self.made_for {
            let old = core::mem::replace(self, Self::new(self.extent, self.len));
            old.entries().for_each(|entry| self.insert(entry));
        }
        if self.spots.len() <= entry.index as usize {
            self.spots.resize(entry.index as usize + 1, Spot { node: NONE, rank: 0 });
        }
        self.len += 1;
        let (x, y) = self.tile_of(entry.at);
        let tile = y * self.columns + x;
        if self.nodes[tile as usize].is_empty() {
            self.mark(tile, true);
        }
        self.insert_below(tile, Square::tile(x, y), entry);
    }

    fn insert_below(&mut self, mut node: u32, mut square: Square, entry: Entry) {
        loop {
            let Node { entries, quarters, below, .. } = &mut self.nodes[node as usize];
            if *quarters != NONE {
                *below += 1;
                let first = *quarters;
                let quarter = square.quarter_of(self.in_tiles(entry.at));
                (node, square) = (first + quarter, square.quarter(quarter));
                continue;
            }
            let unchecked = if entries.len() > MOST_IN_LEAF { &entries[..1] } else { &entries[..] };
            if entries.len() < MOST_IN_LEAF
                || square.side <= SMALLEST_SIDE
                || unchecked.iter().all(|other| other.at == entry.at)
            {
                return self.push(node, entry);
            }
            self.split(node, square);
        }
    }

    #[inlined]
    fn push(&mut self, node: u32, entry: Entry) {
        let entries = &mut self.nodes[node as usize].entries;
        self.spots[entry.index as usize] = Spot { node, rank: entries.len() as u32 };
        entries.push(entry);
    }

    #[cold]
    fn split(&mut self, node: u32, square: Square) {
        let first = self.spare_quarters.pop().unwrap_or_else(|| {
            self.nodes.extend([const { Node::leaf(NONE) }; 4]);
            self.nodes.len() as u32 - 4
        });
        self.nodes[first as usize..][..4].iter_mut().for_each(|quarter| quarter.parent = node);
        self.nodes[node as usize].quarters = first;
        for entry in take(&mut self.nodes[node as usize].entries) {
            self.insert_below(node, square, entry);
        }
    }

    /// Gives where it was.
    pub fn remove(&mut self, index: u32) -> Option<Point> {
        let Spot { mut node, rank } = self.spot(index)?;
        let entries = &mut self.nodes[node as usize].entries;
        self.spots[entries[entries.len() - 1].index as usize].rank = rank;
        self.spots[index as usize].node = NONE;
        let removed = entries.swap_remove(rank as usize);
        if entries.capacity() > 4 * entries.len().max(MOST_IN_LEAF) {
            entries.shrink_to(2 * entries.len());
        }
        self.len -= 1;
        while self.nodes[node as usize].parent != NONE {
            node = self.nodes[node as usize].parent;
            self.nodes[node as usize].below -= 1;
            if self.nodes[node as usize].below <= FEW_IN_BRANCH {
                self.join(node);
            }
        }
        if self.nodes[node as usize].is_empty() {
            self.mark(node, false);
        }
        Some(removed.at)
    }

    /// Its quarters are leaves, since each would have been joined before it.
    #[cold]
    fn join(&mut self, node: u32) {
        let first = core::mem::replace(&mut self.nodes[node as usize].quarters, NONE);
        self.nodes[node as usize].below = 0;
        for quarter in first..first + 4 {
            debug_assert!(self.nodes[quarter as usize].quarters == NONE);
            take(&mut self.nodes[quarter as usize].entries)
                .into_iter()
                .for_each(|entry| self.push(node, entry));
        }
        self.spare_quarters.push(first);
    }

    /// A tile has got its first point, or has lost its last.
    fn mark(&mut self, tile: u32, is_filled: bool) {
        let (mut x, mut y) = ((tile % self.columns) as usize, (tile / self.columns) as usize);
        for level in &mut self.levels {
            (x, y) = (x / 2, y / 2);
            let filled = &mut level.filled[y * level.columns + x];
            *filled = if is_filled { *filled + 1 } else { *filled - 1 };
            if *filled != u8::from(is_filled) {
                break;
            }
        }
    }

    /// Puts the points within `radius` into `room`, if the tiles there are few and none is crowded.
    #[inlined]
    pub fn scan(
        &mut self,
        centre: Point,
        radius: f64,
        except: Option<u32>,
        room: &mut [Hit],
    ) -> Result<usize, Unfinished> {
        // A point that is near to nothing spares the scan a test of each.
        let spot = except.and_then(|index| self.spot(index));
        let swap = |tree: &mut Self, Spot { node, rank }, at| {
            core::mem::replace(&mut tree.nodes[node as usize].entries[rank as usize].at, at)
        };
        let hidden = spot.map(|spot| (spot, swap(self, spot, Point::new(f64::NAN, f64::NAN))));
        let scanned = self.scan_all(centre, radius, room);
        hidden.map(|(spot, at)| swap(self, spot, at));
        scanned
    }

    #[inline(never)]
    fn scan_all(&self, centre: Point, radius: f64, room: &mut [Hit]) -> Result<usize, Unfinished> {
        let reach = radius + self.rounding;
        if reach >= self.widest_scan {
            return Err(Unfinished::Unsuited);
        }
        let (middle, reach) = (self.in_tiles(centre), self.in_tiles(Point::new(reach, reach)));
        let (columns, rows) =
            (self.across.span(middle.x, reach.x), self.up.span(middle.y, reach.y));
        let (nodes, mut len) = (&self.nodes[..], 0);
        for row in rows {
            for column in columns {
                let node = &nodes[(row.first_tile + column.first_tile) as usize];
                if node.quarters != NONE || node.entries.len() > MOST_IN_LEAF {
                    return Err(Unfinished::Unsuited);
                }
                let free = room.get_mut(len..).and_then(<[_]>::first_chunk_mut::<SPARE_HITS>);
                let (free, mut added) = (free.ok_or(Unfinished::NoRoom)?, 0);
                // It does not branch on who is near, which no processor can predict.
                for &Entry { at, index } in &node.entries {
                    let offset = at - centre + Point::new(column.shift, row.shift);
                    free[added % SPARE_HITS] = Hit { offset, index };
                    added += usize::from(is_within(offset, radius));
                }
                len += added;
            }
        }
        Ok(len)
    }

    /// Fetches the first points of the tiles around a point.
    #[inlined]
    pub fn prefetch_around(&self, index: u32) {
        let (tile, columns) =
            (self.spot(index).map_or(0, |spot| spot.node) as usize, self.columns as usize);
        for row in 0..3 {
            let first = (tile + row * columns).saturating_sub(columns + 1);
            for node in
                self.nodes.get(first..).and_then(<[_]>::first_chunk::<3>).into_iter().flatten()
            {
                (0..3).for_each(|line| prefetch(node.entries.as_ptr().addr() + line * CACHE_LINE));
            }
        }
    }

    /// Shows a visitor every leaf that is within its reach, the nearer quarters first.
    pub fn search(&self, centre: Point, visitor: &mut dyn Visitor) {
        let top = self.levels.len().checked_sub(1).map_or(Part::Node(0), Part::Block);
        let all = Square { corner: Point::ZERO, side: (1u64 << self.levels.len()) as f64 };
        self.descend(top, all, centre, visitor);
    }

    fn descend(&self, part: Part, square: Square, centre: Point, visitor: &mut dyn Visitor) {
        if let Part::Node(node) = part
            && let Node { entries, quarters: NONE, .. } = &self.nodes[node as usize]
        {
            return visitor
                .visit(entries, entries.len() > MOST_IN_LEAF && square.side > SMALLEST_SIDE);
        }
        let mut quarters = [0, 1, 2, 3].map(|number| {
            let square = square.quarter(number);
            let part = self.filled_quarter(part, number, square);
            (part.map_or(0.0, |_| self.gap(centre, square)), part, square)
        });
        quarters.sort_unstable_by(|one, other| one.0.total_cmp(&other.0));
        for (gap, part, square) in quarters {
            if let Some(part) = part.filter(|_| gap <= visitor.reach() + self.extent.rounding()) {
                self.descend(part, square, centre, visitor);
            }
        }
    }

    /// One quarter of a part, which has this `square`, unless it has no points.
    #[inlined]
    fn filled_quarter(&self, of: Part, number: u32, square: Square) -> Option<Part> {
        let (x, y) = (square.corner.x as u32, square.corner.y as u32);
        let node = match of {
            Part::Node(node) => self.nodes[node as usize].quarters + number,
            _ if x >= self.columns || y >= self.rows => return None,
            Part::Block(0) => y * self.columns + x,
            Part::Block(above) => {
                let Level { columns, filled } = &self.levels[above - 1];
                let is_filled = filled[(y >> above) as usize * columns + (x >> above) as usize] > 0;
                return is_filled.then_some(Part::Block(above - 1));
            }
        };
        (!self.nodes[node as usize].is_empty()).then_some(Part::Node(node))
    }

    /// The distance from a point to the nearest of a square.
    #[inlined]
    fn gap(&self, from: Point, square: Square) -> f64 {
        let gap = |at: f64, low: f64, scale: f64, size: f64| {
            let (low, high) = (low / scale, ((low + square.side) / scale).min(size));
            let direct = (low - at).max(at - high).max(0.0);
            if self.extent.wraps() {
                direct.min(size - (high - at).max(at - low)).max(0.0)
            } else {
                direct
            }
        };
        let (corner, scale, size) = (square.corner, self.scale, self.extent.size);
        Point::new(gap(from.x, corner.x, scale.x, size.x), gap(from.y, corner.y, scale.y, size.y))
            .length()
    }
}
