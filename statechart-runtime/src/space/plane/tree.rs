//! Finds the points near a point, however they are spread.
//!
//! The plane is cut into tiles of a few points each, and most queries read the tiles around them.
//! A crowded tile is split into quarters, again and again. Above the tiles, levels of ever larger
//! blocks say where there are points at all, so that a wide search passes over empty land.

use alloc::vec;
use alloc::vec::Vec;
use core::hint::select_unpredictable;
use core::mem::{replace, take};

use statechart_macros::inlined;

use super::extent::Extent;
use super::leaves::{Entry, Leaf, Leaves};
use super::search::squared_limit;
use crate::space::Point;
use crate::space::found::{Hit, Hits};
use crate::storage::cache::{Addresses, CACHE_LINE, prefetch};

/// Tiles are made for this many points each, and are made anew at twice as many.
const POINTS_PER_TILE: f64 = 3.0;
/// A leaf has more points than this only if they coincide, or if it is too small to split.
const MOST_IN_LEAF: u32 = 128;
/// Quarters are joined again when they have no more than this between them.
const FEW_IN_BRANCH: u32 = 32;
/// In tiles.
const SMALLEST_SIDE: f64 = 1.0 / (1u64 << 30) as f64;
/// A query that is wider than this many tiles goes down through the blocks.
const MOST_TILES_ACROSS: u32 = 8;
/// A scan lists the places of this many entries at a time, whether or not a tile has so many.
const LISTED_AT_ONCE: usize = 16;
/// Numbers of this size have no fraction, and their lowest bits count up from it. So adding it rounds,
/// far sooner than a cast or a call.
const WHOLE: f64 = (3_u64 << 51) as f64;
const NONE: u32 = u32::MAX;

#[derive(Clone)]
struct Node {
    leaf: Leaf,
    /// The first of its four, or `NONE` for a leaf.
    quarters: u32,
    parent: u32,
    /// The points in its quarters.
    below: u32,
}

impl Node {
    fn leaf(parent: u32) -> Self {
        Self { leaf: Leaf::default(), quarters: NONE, parent, below: 0 }
    }

    #[inlined]
    fn is_empty(&self) -> bool {
        self.leaf.len == 0 && self.quarters == NONE
    }
}

#[derive(Clone, Copy)]
struct Spot {
    node: u32,
    /// Among the entries of all leaves.
    place: u32,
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

/// Some neighbouring columns or rows, which may go on across the edge of a torus.
#[derive(Clone, Copy)]
struct Span {
    first: u32,
    count: u32,
    /// How many the plane has.
    of: u32,
}

#[inlined]
impl Span {
    /// `middle` and `reach` are measured in tiles.
    fn new(middle: f64, reach: f64, of: u32, extent: Extent) -> Self {
        // This rounds down, though it may take one off a whole number.
        let line = |at: f64| (at - 0.5 + WHOLE).to_bits() as i32;
        let (mut first, mut last) = (line(middle - reach), line(middle + reach));
        if !extent.wraps() {
            [first, last] = [first, last].map(|line| line.min(of as i32 - 1).max(0));
        }
        let count = (last - first + 1) as u32;
        Self { first: select_unpredictable(first < 0, first + of as i32, first) as u32, count, of }
    }

    fn crosses_edge(self) -> bool {
        self.first + self.count > self.of
    }

    fn lines(self) -> impl Iterator<Item = u32> {
        (self.first..self.first + self.count).map(move |line| line.min(line.wrapping_sub(self.of)))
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
    rounding: f64,
    /// A scan that reaches less far has few tiles, and on a torus each of them once.
    widest_scan: f64,
    /// The tiles row by row, and then quarters.
    nodes: Vec<Node>,
    spare_quarters: Vec<u32>,
    leaves: Leaves,
    /// The places of the entries that a scan looks at.
    candidates: Vec<u32>,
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
        let widest = |size: f64, tiles: u32| {
            let most = MOST_TILES_ACROSS.min(if extent.wraps() { tiles } else { u32::MAX });
            size / f64::from(tiles) * f64::from(most - 1) / 2.0 - extent.rounding()
        };
        let most_candidates =
            (2 * made_for).min((MOST_TILES_ACROSS.pow(2) * MOST_IN_LEAF) as usize);
        Self {
            rounding: extent.rounding(),
            widest_scan: widest(size.x, columns).min(widest(size.y, rows)),
            leaves: Leaves::default(),
            candidates: vec![0; most_candidates + LISTED_AT_ONCE],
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
        self.nodes.iter().flat_map(|node| self.leaves.of(node.leaf)).copied()
    }

    #[inlined]
    fn spot(&self, index: u32) -> Option<Spot> {
        self.spots.get(index as usize).copied().filter(|spot| spot.node != NONE)
    }

    #[inlined]
    pub fn position(&self, index: u32) -> Option<Point> {
        Some(self.leaves.entries[self.spot(index)?.place as usize].at)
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
        if let Some(Spot { node, place }) = self.spot(index)
            && node == y * self.columns + x
            && self.nodes[node as usize].leaf.len <= MOST_IN_LEAF
        {
            return Some(replace(&mut self.leaves.entries[place as usize].at, at));
        }
        let old = self.remove(index);
        self.insert(Entry { at, index });
        old
    }

    fn insert(&mut self, entry: Entry) {
        if self.len >= 2 * self.made_for {
            let old = replace(self, Self::new(self.extent, self.len));
            old.entries().for_each(|entry| self.insert(entry));
        }
        if self.spots.len() <= entry.index as usize {
            self.spots.resize(entry.index as usize + 1, Spot { node: NONE, place: 0 });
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
            let Node { leaf, quarters, below, .. } = &mut self.nodes[node as usize];
            if *quarters != NONE {
                *below += 1;
                let first = *quarters;
                let quarter = square.quarter_of(self.in_tiles(entry.at));
                (node, square) = (first + quarter, square.quarter(quarter));
                continue;
            }
            let entries = self.leaves.of(*leaf);
            let unchecked = if leaf.len > MOST_IN_LEAF { &entries[..1] } else { entries };
            if leaf.len < MOST_IN_LEAF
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
        let leaf = self.nodes[node as usize].leaf;
        let place = self.fit(node, leaf.len + 1).places().end;
        self.nodes[node as usize].leaf.len += 1;
        self.leaves.entries[place as usize] = entry;
        self.spots[entry.index as usize] = Spot { node, place };
    }

    /// Gives a leaf the right room for so many entries.
    #[inlined]
    fn fit(&mut self, node: u32, len: u32) -> Leaf {
        if let Some(room) = self.nodes[node as usize].leaf.better_room(len) {
            self.relocate(node, room);
        }
        self.nodes[node as usize].leaf
    }

    #[cold]
    fn relocate(&mut self, node: u32, room: u32) {
        let leaf = &mut self.nodes[node as usize].leaf;
        *leaf = self.leaves.relocate(*leaf, room);
        for (place, entry) in leaf.places().zip(self.leaves.of(*leaf)) {
            self.spots[entry.index as usize].place = place;
        }
    }

    /// Takes the entries out of a leaf, and has `put` find each another.
    fn empty(&mut self, node: u32, put: impl Fn(&mut Self, Entry)) {
        let leaf = take(&mut self.nodes[node as usize].leaf);
        leaf.places().for_each(|place| put(self, self.leaves.entries[place as usize]));
        self.leaves.free(leaf);
    }

    #[cold]
    fn split(&mut self, node: u32, square: Square) {
        let first = self.spare_quarters.pop().unwrap_or_else(|| {
            self.nodes.extend([NONE; 4].map(Node::leaf));
            self.nodes.len() as u32 - 4
        });
        self.nodes[first as usize..][..4].iter_mut().for_each(|quarter| quarter.parent = node);
        self.nodes[node as usize].quarters = first;
        self.empty(node, |tree, entry| tree.insert_below(node, square, entry));
    }

    /// Gives where it was.
    pub fn remove(&mut self, index: u32) -> Option<Point> {
        let Spot { mut node, place } = self.spot(index)?;
        let leaf = &mut self.nodes[node as usize].leaf;
        leaf.len -= 1;
        let (last, len) = (self.leaves.entries[leaf.places().end as usize], leaf.len);
        let removed = replace(&mut self.leaves.entries[place as usize], last);
        self.spots[last.index as usize].place = place;
        self.spots[index as usize].node = NONE;
        self.fit(node, len);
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
        let first = replace(&mut self.nodes[node as usize].quarters, NONE);
        self.nodes[node as usize].below = 0;
        for quarter in first..first + 4 {
            debug_assert!(self.nodes[quarter as usize].quarters == NONE);
            self.empty(quarter, |tree, entry| tree.push(node, entry));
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

    /// Adds the points within `radius`, if the tiles there are few and none is crowded. Says whether it has.
    #[inline(never)]
    pub fn scan(
        &mut self,
        centre: Point,
        radius: f64,
        except: Option<u32>,
        found: &mut Hits,
    ) -> bool {
        let reach = radius + self.rounding;
        if reach >= self.widest_scan {
            return false;
        }
        let (middle, reach, extent) =
            (self.in_tiles(centre), self.in_tiles(Point::new(reach, reach)), self.extent);
        let columns = Span::new(middle.x, reach.x, self.columns, extent);
        let rows = Span::new(middle.y, reach.y, self.rows, extent);
        let Some(count) = self.list_candidates(columns, rows) else { return false };
        // A point that is near to nothing spares the loop a test of each.
        let own = except.and_then(|index| self.spot(index)).map(|spot| spot.place as usize);
        let entries = &mut self.leaves.entries[..];
        let hidden =
            own.map(|own| (own, replace(&mut entries[own].at, Point::new(f64::NAN, f64::NAN))));
        let candidates = self.candidates[..count].iter().map(|&place| entries[place as usize]);
        let limit = squared_limit(radius);
        let judge =
            |offset: Point, index| (Hit { offset, index }, offset.length_squared() <= limit);
        if columns.crosses_edge() | rows.crosses_edge() {
            // Within the radius, this is the extent's own offset, and it takes no branch.
            let wrap = |gap: f64, size: f64| gap - (gap * size.recip() + WHOLE - WHOLE) * size;
            let wrap =
                |gap: Point| Point::new(wrap(gap.x, extent.size.x), wrap(gap.y, extent.size.y));
            found.add(candidates.map(|Entry { at, index }| judge(wrap(at - centre), index)));
        } else {
            found.add(candidates.map(|Entry { at, index }| judge(at - centre, index)));
        }
        if let Some((own, at)) = hidden {
            entries[own].at = at;
        }
        true
    }

    /// Lists the entries of some tiles, unless one is crowded, and gives how many they are. A loop
    /// over those of each tile would end where the processor cannot foresee it.
    #[inlined]
    fn list_candidates(&mut self, columns: Span, rows: Span) -> Option<usize> {
        let (nodes, candidates, mut count) = (&self.nodes[..], &mut self.candidates[..], 0);
        let mut list = |from: usize, first: u32| {
            let places: [_; LISTED_AT_ONCE] =
                core::array::from_fn(|rank| first.wrapping_add(rank as u32));
            candidates[from..from + LISTED_AT_ONCE].copy_from_slice(&places);
        };
        for row in rows.lines() {
            for column in columns.lines() {
                let Node { leaf, quarters, below, .. } =
                    nodes[(row * columns.of + column) as usize];
                list(count as usize, leaf.start);
                // A node with quarters has more points below it than this.
                if leaf.len + below > LISTED_AT_ONCE as u32 {
                    core::hint::cold_path();
                    if quarters != NONE || leaf.len > MOST_IN_LEAF {
                        return None;
                    }
                    for rank in (LISTED_AT_ONCE as u32..leaf.len).step_by(LISTED_AT_ONCE) {
                        list((count + rank) as usize, leaf.start + rank);
                    }
                }
                count += leaf.len;
            }
        }
        Some(count as usize)
    }

    /// Fetches the first points of the tiles around a point.
    #[inlined]
    pub fn prefetch_around(&self, index: u32) {
        let (tile, columns) =
            (self.spot(index).map_or(0, |spot| spot.node) as usize, self.columns as usize);
        let entries = Addresses::of(&self.leaves.entries, 1);
        for row in 0..3 {
            let first = (tile + row * columns).saturating_sub(columns + 1);
            for node in
                self.nodes.get(first..).and_then(<[_]>::first_chunk::<3>).into_iter().flatten()
            {
                (0..3).for_each(|line| prefetch(entries.at(node.leaf.start) + line * CACHE_LINE));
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
            && let Node { leaf, quarters: NONE, .. } = self.nodes[node as usize]
        {
            return visitor.visit(
                self.leaves.of(leaf),
                leaf.len > MOST_IN_LEAF && square.side > SMALLEST_SIDE,
            );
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
