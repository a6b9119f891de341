//! What a model's recording has beside its agents: spaces, resources and levels.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde_json::Value;

use crate::recording::{Steps, Table};

/// Further levels and counters are not recorded, since each is looked at after every step.
pub(super) const MOST_LEVELS: usize = 100;

#[derive(Default)]
pub(super) struct Surroundings {
    pub spaces: Vec<Space>,
    /// The names of the layers of all grids, with the position of their grid and the text of a cell
    /// that has no row.
    pub layers: Vec<(String, usize, u32)>,
    /// By layer: a cell, counted row by row, and the text of its value.
    pub cells: Table<2, 0>,
    /// By space: two nodes, and 1 if they are linked from now on.
    pub links: Table<3, 0>,
    /// The names of resources, shared queues, stores and tanks, each with its agent.
    pub stations: Vec<(String, u32)>,
    /// By station: who makes the request, what it does, and the step in which that ends.
    pub requests: Table<3, 0>,
    pub series: Vec<Series>,
    /// By series.
    pub values: Table<0, 1>,
    pub levels_left_out: usize,
}

pub(super) struct Space {
    /// Its name, kind and extent, as the page reads them.
    pub description: Value,
    /// By agent: four `f32`s, and the time of arrival or 0 if it stands. In a network they are two
    /// nodes and the share of their link at each end of the way, and elsewhere two points.
    /// The first is NaN once it has left.
    pub moves: Table<4, 1>,
}

/// A quantity over time, which is 0 before its first row.
pub(super) struct Series {
    pub name: String,
    pub station: Option<u32>,
    last: f64,
}

impl Surroundings {
    pub fn add_series(&mut self, name: &str, station: Option<u32>) -> usize {
        self.series.push(Series { name: name.into(), station, last: 0.0 });
        self.series.len() - 1
    }

    /// A level that flows needs a row even for a value that it has had.
    pub fn set(&mut self, steps: &mut Steps, series: usize, value: f64, is_forced: bool) {
        if core::mem::replace(&mut self.series[series].last, value) != value || is_forced {
            self.values.push(steps, series as u32, [], [value]);
        }
    }

    pub fn warnings(&self) -> Option<String> {
        let count = self.levels_left_out;
        (count > 0).then(|| {
            format!(
                "the first {MOST_LEVELS} levels and counters are recorded, and {count} are left out"
            )
        })
    }
}
