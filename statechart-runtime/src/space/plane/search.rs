//! The agents of one type in a plane, standing or travelling, and the search for those that are near.

use core::cmp::Ordering;

use statechart_macros::inlined;

use super::extent::Extent;
use super::leaves::Entry;
use super::tree::{Tree, Visitor};
use crate::space::Point;
use crate::space::found::{Hit, Hits};
use crate::space::trip::Trip;
use crate::storage::Map;

/// A tree is first made for this many points.
const FEW_POINTS: usize = 6;

/// A trip along a straight line.
#[derive(Clone, Copy)]
pub(super) struct Flight {
    pub trip: Trip,
    pub from: Point,
    pub to: Point,
}

impl Flight {
    pub fn position(self, extent: Extent, now: f64) -> Point {
        let share = self.trip.share(now);
        let on_the_way = || extent.admit(self.from + extent.offset(self.from, self.to) * share);
        if share < 1.0 { on_the_way().unwrap_or(self.to) } else { self.to }
    }
}

pub(super) struct Population {
    pub standing: Tree,
    /// Travellers where they were at some time since `indexed_at`. A search among them reaches as
    /// much further as the fastest can have gone.
    travelling: Tree,
    pub flights: Map<u32, Flight>,
    indexed_at: f64,
    top_speed: f64,
    /// How many travellers searches have looked at since then. Indexing anew costs about one each.
    looked_at: usize,
}

/// The `most` nearest within `radius`.
#[derive(Clone, Copy)]
pub(super) struct Query {
    pub centre: Point,
    pub radius: f64,
    pub most: Option<usize>,
    pub except: Option<u32>,
}

/// The greatest squared length whose root is no more than the radius. All searches decide by this,
/// and so agree with [`Point::length`]. The radius's own square can be rounded to one step less.
#[inlined]
pub(super) fn squared_limit(radius: f64) -> f64 {
    let (square, next) = (radius * radius, (radius * radius).next_up());
    if next.sqrt() <= radius { next } else { square }
}

fn nearer_first(one: &Hit, other: &Hit) -> Ordering {
    let key = |hit: &Hit| (hit.offset.length_squared().to_bits(), hit.index);
    key(one).cmp(&key(other))
}

struct Search<'a> {
    query: Query,
    extent: Extent,
    found: &'a mut Hits,
    /// The square of the distance beyond which nobody is wanted any more.
    limit: f64,
    /// While it is among travellers: their flights, and how far they may be from their entries.
    moving: Option<(&'a Map<u32, Flight>, f64)>,
    now: f64,
    looked_at: usize,
}

impl Visitor for Search<'_> {
    fn reach(&self) -> f64 {
        self.limit.sqrt() + self.moving.map_or(0.0, |(_, drift)| drift)
    }

    fn visit(&mut self, mut entries: &[Entry], coincide: bool) {
        let Self { query, extent, limit, moving, now, .. } = *self;
        let candidate = |entry: &Entry| {
            let at =
                moving.map_or(entry.at, |(flights, _)| flights[&entry.index].position(extent, now));
            let offset = extent.offset(query.centre, at);
            (Hit { offset, index: entry.index }, offset.length_squared() <= limit)
        };
        if coincide && moving.is_none() {
            let wanted =
                query.most.map_or(entries.len(), |most| most.saturating_add(1).min(entries.len()));
            entries = &entries[..if candidate(&entries[0]).1 { wanted } else { 0 }];
        }
        self.looked_at += entries.len();
        let candidates = entries.iter().map(candidate);
        self.found.add(
            candidates.map(|(hit, is_near)| (hit, is_near && Some(hit.index) != query.except)),
        );
        // Sorting out is put off until there are twice as many, so that it takes linear time in all.
        if let Some(most) = query.most
            && self.found.len >= if limit < f64::INFINITY { most.saturating_mul(2) } else { most }
        {
            let (_, last, _) =
                self.found.as_mut_slice().select_nth_unstable_by(most - 1, nearer_first);
            (self.limit, self.found.len) = (last.offset.length_squared(), most);
        }
    }
}

impl Population {
    pub fn new(extent: Extent) -> Self {
        let [standing, travelling] = [(); 2].map(|()| Tree::new(extent, FEW_POINTS));
        Self {
            standing,
            travelling,
            flights: Map::default(),
            indexed_at: 0.0,
            top_speed: 0.0,
            looked_at: 0,
        }
    }

    pub fn take_off(&mut self, extent: Extent, index: u32, flight: Flight) {
        let now = flight.trip.start;
        if self.flights.is_empty() {
            (self.indexed_at, self.top_speed, self.looked_at) = (now, 0.0, 0);
        }
        self.standing.remove(index);
        self.flights.insert(index, flight);
        self.index(extent, index, flight, now);
    }

    fn index(&mut self, extent: Extent, index: u32, flight: Flight, now: f64) {
        self.travelling.put(index, flight.position(extent, now));
        if now < flight.trip.end {
            let speed = extent.offset(flight.from, flight.to).length()
                / (flight.trip.end - flight.trip.start);
            self.top_speed = self.top_speed.max(speed);
        }
    }

    /// Leaves a traveller nowhere.
    #[inlined]
    pub fn end_flight(&mut self, index: u32) -> Option<Flight> {
        if self.flights.is_empty() {
            return None;
        }
        self.travelling.remove(index);
        self.flights.remove(&index)
    }

    #[inlined]
    pub fn find(&mut self, extent: &Extent, now: f64, query: Query, found: &mut Hits) {
        let Query { centre, radius, most, except } = query;
        let has_scanned = most.is_none() && self.standing.scan(centre, radius, except, found);
        if !has_scanned || !self.flights.is_empty() {
            core::hint::cold_path();
            self.search(*extent, now, Query { centre, radius, most, except }, found, has_scanned);
        }
    }

    #[inline(never)]
    fn search(
        &mut self,
        extent: Extent,
        now: f64,
        query: Query,
        found: &mut Hits,
        has_scanned: bool,
    ) {
        if self.looked_at > 2 * self.flights.len() && now > self.indexed_at {
            (self.indexed_at, self.top_speed, self.looked_at) = (now, 0.0, 0);
            let flights = core::mem::take(&mut self.flights);
            flights.iter().for_each(|(&index, &flight)| self.index(extent, index, flight, now));
            self.flights = flights;
        }
        let limit = squared_limit(query.radius);
        let mut search = Search { query, extent, found, limit, moving: None, now, looked_at: 0 };
        if !has_scanned {
            self.standing.search(query.centre, &mut search);
        }
        let standing = search.found.len;
        if !self.flights.is_empty() {
            let drift = self.top_speed * (now - self.indexed_at) + extent.rounding();
            (search.moving, search.looked_at) = (Some((&self.flights, drift)), 0);
            self.travelling.search(query.centre, &mut search);
            self.looked_at += search.looked_at;
        }
        match query.most {
            Some(most) => {
                found.as_mut_slice().sort_unstable_by(nearer_first);
                found.len = found.len.min(most);
            }
            // Otherwise their order would depend on when they were indexed, and so on who has looked.
            None => found.as_mut_slice()[standing..].sort_unstable_by_key(|hit| hit.index),
        }
    }
}
