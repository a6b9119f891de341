//! Timeouts under many shapes of delay, beside a `BinaryHeap` that holds nothing but times.

use std::cmp::Reverse;
use std::collections::BinaryHeap;

use statechart::prelude::*;
use statechart::rand::{RngExt, SeedableRng};

use crate::{Row, length_for, operations, row};

/// The next delay of the agent with this number, from a uniform draw and the share of the run that
/// has passed.
type Shape = fn(number: u32, draw: f64, progress: f64) -> f64;

fn tail(number: u32) -> f64 {
    f64::from(number % 1000 + 1) / 1000.0
}

const SHAPES: [Shape; 8] = [
    |_, draw, _| 2.0 * draw,
    |_, _, _| 1.0,
    |_, draw, _| (draw * 3.0).floor(),
    |number, draw, _| 2.0 * draw * if number % 100 == 0 { 1e-2 } else { 1e4 },
    |_, draw, _| 0.1 / (1.0 - draw).powf(1.0 / 1.1),
    |_, draw, _| 0.1 * (draw * 20.0).ceil(),
    // The active population grows a thousandfold.
    |number, draw, progress| {
        0.3 * draw
            + if 1000f64.powf(progress - 1.0) < tail(number) * 0.999 { f64::NAN } else { 0.0 }
    },
    // It collapses a thousandfold.
    |number, draw, progress| {
        if 1000f64.powf(-progress) < tail(number) * 0.999 { f64::INFINITY } else { 0.3 * draw }
    },
];

/// NaN from a shape means that the agent sleeps until its turn to become active.
fn next_delay(shape: Shape, number: u32, draw: f64, now: f64, length: f64) -> f64 {
    let delay = shape(number, draw, now / length);
    let wakes_at = || length * (1.0 + tail(number).log(1000.0));
    if delay.is_nan() { wakes_at() - now + draw } else { delay }
}

#[derive(Agent)]
#[agent(world = u64)]
struct Ticker {
    number: u32,
    shape: u8,
    length: f64,
}

impl Ticker {
    fn delay(&self, cx: &Cx<Self>) -> f64 {
        let shape = SHAPES[usize::from(self.shape)];
        next_delay(shape, self.number, cx.rng().random(), cx.now(), self.length)
    }
}

statechart! {
    chart Ticking for Ticker {
        initial Waiting;
        state Waiting {
            onTimeout(self.delay(cx)) { *cx.world_mut() += 1; transitionTo(reenter(Waiting)); }
        }
    }
}

fn ours<const SHAPE: u8>(agents: u32) -> u64 {
    let (mut model, length) = (Model::new(0), length_for(agents));
    for number in 0..agents {
        model.add(Ticker { number, shape: SHAPE, length }, Ticking::CHART);
    }
    operations(model, length)
}

fn by_hand<const SHAPE: u8>(agents: u32) -> u64 {
    let (shape, length) = (SHAPES[usize::from(SHAPE)], length_for(agents));
    let mut rng = rand_xoshiro::Xoshiro256PlusPlus::seed_from_u64(1);
    let mut tickets = 0_u64..;
    let mut entry = |number, now: f64| {
        let time = now + next_delay(shape, number, rng.random(), now, length);
        Reverse((
            u128::from(time.to_bits()) << 64 | u128::from(tickets.next().unwrap_or(0)),
            number,
        ))
    };
    let mut heap: BinaryHeap<_> = (0..agents).map(|number| entry(number, 0.0)).collect();
    let mut events = 0;
    while let Some(Reverse((key, number))) = heap.pop() {
        let now = f64::from_bits((key >> 64) as u64);
        if now > length {
            break;
        }
        events += 1;
        heap.push(entry(number, now));
    }
    events
}

#[derive(Agent)]
#[agent(message = (), world = u64)]
struct Sentry;

statechart! {
    /// Every short timer strands the calendar entry of the far one.
    chart Watch for Sentry {
        initial Alive;
        ignore(());
        state Alive {
            initial Idle;
            onTimeout(1e12 + cx.uniform(0.0, 1e12)) => Retired;
            state Idle {
                onEntry { cx.send_after(cx.exponential(1.0), cx.me(), ()); }
                onMessage(()) { *cx.world_mut() += 1; transitionTo(Busy); }
            }
            state Busy { onTimeout(cx.exponential(1.0)) { *cx.world_mut() += 1; transitionTo(Idle); } }
        }
        final Retired;
    }
}

fn far_timers(agents: u32) -> u64 {
    let mut model = Model::new(0);
    (0..agents).for_each(|_| _ = model.add(Sentry, Watch::CHART));
    operations(model, length_for(agents))
}

fn short_runs(agents: u32) -> u64 {
    let (mut model, calls) = (Model::new(0), 2_000_000);
    let length = calls as f64 / f64::from(agents);
    for number in 0..agents {
        model.add(Ticker { number, shape: 0, length }, Ticking::CHART);
    }
    for call in 0..calls {
        model.run_until(call as f64 / f64::from(agents)).expect("nothing can fail");
    }
    calls
}

const SIZES: [u32; 2] = [100, 500_000];

const fn shape<const SHAPE: u8>(name: &'static str) -> Row {
    Row { by_hand: Some(by_hand::<SHAPE>), ..row(name, SIZES, ours::<SHAPE>) }
}

pub const ROWS: &[Row] = &[
    shape::<0>("delays: uniform"),
    shape::<1>("delays: all equal"),
    shape::<2>("delays: whole numbers"),
    shape::<3>("delays: two scales a million apart"),
    shape::<4>("delays: heavy tail"),
    shape::<5>("delays: tenths, with rounding noise"),
    shape::<6>("delays: population grows"),
    shape::<7>("delays: population collapses"),
    row("a far timer on every agent", SIZES, far_timers),
    row("run_until for one event each", SIZES, short_runs),
];
