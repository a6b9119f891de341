//! The calendar gives exactly what a heap gives, whatever the delays look like.

use alloc::collections::{BTreeSet, BinaryHeap};
use core::cmp::Reverse;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use super::{Calendar, Entry, Preview};

const NEWEST: u64 = 1 << 40;

type Shape = fn(&mut Rng) -> f64;

const SHAPES: [Shape; 8] = [
    |rng| rng.random(),
    |_| 1.0,
    |rng| rng.random_range(0..4).into(),
    |rng| 0.1 * f64::from(rng.random_range(1..9)),
    |rng| rng.random::<f64>() * if rng.random() { 1e-3 } else { 1e3 },
    |rng| 1.0 / (rng.random::<f64>() * rng.random::<f64>() + 1e-12),
    |rng| {
        if rng.random_bool(0.01) { 1e300 } else { rng.random() }
    },
    |rng| rng.random::<f64>() * 1e-305,
];

#[derive(Default)]
struct Pair {
    calendar: Calendar,
    heap: BinaryHeap<Reverse<Entry>>,
    now: f64,
    pushed: u64,
}

impl Pair {
    fn push(&mut self, delay: f64, order: u64) {
        let entry = Entry::new(self.now + delay, order, order as u32, !order as u32);
        if order.is_multiple_of(2) {
            self.calendar.push(entry);
        } else {
            self.calendar.push_among_few(entry);
        }
        self.heap.push(Reverse(entry));
    }

    fn push_newest(&mut self, delay: f64) {
        self.pushed += 1;
        self.push(delay, NEWEST + self.pushed);
    }

    fn pop(&mut self, limit: f64) -> bool {
        let expected = self.heap.peek().map(|first| first.0);
        let expected = expected.filter(|first| first.time <= limit);
        let fields = |entry: Entry| (entry.time, entry.order, entry.index(), entry.extra());
        let popped = self.calendar.pop(limit);
        assert_eq!(popped.map(fields), expected.map(fields));
        match expected {
            Some(entry) => self.now = self.heap.pop().map_or(entry.time, |first| first.0.time),
            None if limit.is_finite() => self.now = limit,
            None => {}
        }
        assert_eq!(self.calendar.len(), self.heap.len());
        expected.is_some()
    }

    fn check_is_due(&self) {
        let is_due = self.heap.peek().is_some_and(|first| first.0.time <= self.now);
        assert_eq!(self.calendar.is_due(self.now), is_due);
    }
}

#[test]
fn agrees_with_a_heap_while_the_size_and_the_delays_change() {
    for seed in 0..12 {
        let (rng, mut pair) = (&mut Rng::seed_from_u64(seed), Pair::default());
        for _phase in 0..8 {
            let shape = SHAPES[rng.random_range(0..SHAPES.len())];
            let size = [1, 2, 10, 300, 12_000][rng.random_range(0..5)];
            for _ in 0..3 * size + 2000 {
                let wanted = if pair.heap.len() < size { 3 } else { rng.random_range(0..2) };
                for _ in 0..wanted {
                    pair.pushed += 1;
                    // A lazily restarted timer comes back with an order older than the newest.
                    let age = if rng.random_bool(0.1) { 0 } else { NEWEST };
                    pair.push(shape(rng), age + pair.pushed);
                }
                pair.check_is_due();
                let near = pair.now + shape(rng) / size as f64;
                let is_far = pair.heap.peek().is_some_and(|first| first.0.time > 1e200);
                pair.pop(if is_far || rng.random_bool(0.2) {
                    near.min(1e100)
                } else {
                    f64::INFINITY
                });
                pair.check_is_due();
            }
            while pair.pop(pair.now) {}
            pair.calendar.retain(|entry| entry.order % 5 != 0);
            pair.heap.retain(|entry| entry.0.order % 5 != 0);
        }
        while pair.pop(f64::INFINITY) {}
    }
}

#[test]
fn a_crowd_keeps_its_place_among_entries_pushed_while_it_is_served() {
    let (rng, mut pair) = (&mut Rng::seed_from_u64(2), Pair::default());
    (0..20_000).for_each(|_| pair.push_newest(rng.random()));
    for _ in 0..3 {
        // Far more than a bucket is meant for, within a small part of one.
        (0..9000).for_each(|_| pair.push_newest(0.1 + 1e-4 * rng.random::<f64>()));
        let end = pair.now + 0.2;
        while pair.pop(end) {
            if rng.random_bool(0.4) {
                pair.push_newest(0.05 * rng.random::<f64>().powi(4));
            }
            pair.check_is_due();
        }
    }
}

#[test]
fn entries_pushed_ahead_of_a_full_calendar_come_first() {
    for shape in SHAPES {
        let (rng, mut pair) = (&mut Rng::seed_from_u64(3), Pair::default());
        (0..2000).for_each(|_| pair.push_newest(5.0 + shape(rng)));
        (0..100).for_each(|_| pair.push_newest(5.0 * rng.random::<f64>()));
        while pair.pop(f64::INFINITY) {
            pair.check_is_due();
        }
    }
}

#[test]
fn entries_are_equal_only_if_time_and_order_both_are() {
    let at = |time, order| Entry { time, order, ..Entry::default() };
    assert_eq!(at(1.0, 1), at(1.0, 1));
    assert_ne!(at(1.0, 1), at(1.0, 2));
    assert_ne!(at(1.0, 1), at(2.0, 1));
}

#[test]
fn steady_random_delays_keep_out_of_the_heaps() {
    let (rng, mut pair) = (&mut Rng::seed_from_u64(1), Pair::default());
    for order in 0..30_000 {
        pair.push(rng.random::<f64>() * 7.0, order);
        if order >= 5000 {
            pair.pop(f64::INFINITY);
        }
    }
    let calendar = &pair.calendar;
    assert!(calendar.far.len() + calendar.late.iter().count() + calendar.due.len() < 20);
}

#[test]
fn a_preview_shows_nearly_every_entry_shortly_before_it_is_popped() {
    // The second makes crowded buckets. Its first instant lies in `late`, which is never shown.
    for (shape, least) in [(SHAPES[0], 19_000), (SHAPES[3], 17_500)] {
        let (rng, mut pair) = (&mut Rng::seed_from_u64(4), Pair::default());
        (0..20_000).for_each(|_| pair.push_newest(shape(rng)));
        let (mut preview, mut shown, mut foreseen) = (Preview::default(), BTreeSet::new(), 0);
        while let Some(Reverse(first)) = pair.heap.peek().copied() {
            pair.pop(f64::INFINITY);
            foreseen += usize::from(shown.remove(&first));
            if pair.calendar.has_moved_on() {
                preview = pair.calendar.preview();
            }
            while preview.lead(&pair.calendar) < 20
                && preview.show(&pair.calendar, 10, |entry| _ = shown.insert(*entry))
            {}
            assert!(shown.len() <= 60, "{}", shown.len());
        }
        assert!(foreseen > least, "{foreseen}");
    }
}
