//! Stores and tanks, with as many processes waiting at them as the size.

use statechart::prelude::*;

use crate::processes::repeating;
use crate::{Row, row};

/// One process serves `size` that wait, about once each in a unit of time.
fn waiting(
    mut model: Model<u64>,
    size: u32,
    wait: impl AsyncFn(&Process<u64>) + Copy + 'static,
    serve: impl AsyncFn(&Process<u64>) + 'static,
) -> u64 {
    model.process(async move |p| {
        loop {
            p.delay(p.exponential(1.0 / f64::from(size))).await;
            serve(p).await;
        }
    });
    repeating(model, size, wait)
}

fn gets(size: u32) -> u64 {
    let mut model = Model::new(0);
    let store = model.add_store("store", None);
    waiting(model, size, async move |p| p.get(store).await, async move |p| p.put(store, ()).await)
}

fn puts(size: u32, capacity: usize) -> u64 {
    let mut model = Model::new(0);
    let store = model.add_store("store", capacity);
    waiting(model, size, async move |p| p.put(store, ()).await, async move |p| p.get(store).await)
}

fn drains(size: u32) -> u64 {
    let mut model = Model::new(0);
    let tank = model.add_tank("tank", 10.0, 0.0);
    waiting(
        model,
        size,
        async move |p| p.drain(tank, 1.0).await,
        async move |p| p.fill(tank, 1.0).await,
    )
}

const SIZES: [u32; 2] = [100, 1_000_000];

pub const ROWS: &[Row] = &[
    row("store: gets that wait", SIZES, gets),
    row("store: puts that wait", SIZES, |size| puts(size, 10)),
    row("store: direct hand-overs", SIZES, |size| puts(size, 0)),
    row("tank: drains that wait", SIZES, drains),
];
