//! A model's statistics as bare numbers, and how to line those up across times and runs.
//!
//! Charts join a model when their first agent does, so two snapshots need not have the same shape.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::string::{String, ToString};
use alloc::sync::Arc;
use alloc::vec::Vec;

use super::names::Name;
use super::sketch::Sketch;
use super::tree::Statistics;

/// Where a snapshot has a statistic.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
pub struct Slot {
    /// Among its values.
    pub value: u32,
    /// Among its levels, if the statistic is weighted by time.
    pub level: Option<u32>,
    /// How runs are pooled, unless that is by the mean of their values.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub pool: Option<Pool>,
}

/// What a snapshot has of a statistic that takes the observations of all runs together.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
pub enum Pool {
    /// Its numerator and its denominator follow its value.
    Ratio,
    /// Its share, such as 0.9, follows its value. This is the position of its sketch.
    Quantile(u32),
}

/// What one run adds to a pooled statistic.
#[derive(Clone, Copy)]
pub enum Contribution<'a> {
    Ratio { sum: f64, weight: f64 },
    Quantile { share: f64, sketch: &'a Sketch },
}

impl Slot {
    pub fn at(value: u32) -> Self {
        Self { value, level: None, pool: None }
    }

    /// The last of the values that belong to it.
    pub fn last_value(&self) -> u32 {
        self.value
            .saturating_add(self.pool.map_or(0, |pool| if pool == Pool::Ratio { 2 } else { 1 }))
    }
}

pub type Outline = Statistics<Slot>;

/// Either the values of all statistics, or a sample of the levels. NaN stands for absent.
pub struct Snapshot {
    pub shape: Arc<Shape>,
    pub numbers: Vec<f64>,
    pub sketches: Box<[Sketch]>,
}

/// An outline whose statistics can be found by name.
pub struct Shape {
    pub outline: Outline,
    slots: BTreeMap<String, Slot>,
    /// The totals of transitions that an outline of version 0.1.0 lacks, each with its edges.
    sums: BTreeMap<String, Vec<Slot>>,
}

/// Where the snapshots of one shape have a statistic, or what it is if they do not.
#[derive(Clone, Copy)]
enum Lookup<'a> {
    At(Slot),
    Sum(&'a [Slot]),
    /// It belongs to a chart that none of the recorded agents has had.
    Zero,
    /// The same for a share, which also needs the count of agents in this slot to be positive.
    ZeroShare(Slot),
    Absent,
}

impl Shape {
    /// Refuses an outline in which two statistics have one name.
    pub fn new(outline: Outline) -> Result<Self, String> {
        let mut slots = BTreeMap::new();
        for (name, &slot) in outline.iter() {
            if slots.contains_key(&name) {
                return Err(format!(
                    "two statistics are both called `{name}`; give the agents, charts or measures different names"
                ));
            }
            slots.insert(name, slot);
        }
        let mut sums = BTreeMap::new();
        for agents in &outline.agents {
            for chart in agents.charts.iter().filter(|chart| chart.transitions.is_none()) {
                let edges = chart.edges.iter().map(|edge| edge.transitions).collect();
                sums.insert(format!("{}: {} transitions", agents.name, chart.name), edges);
            }
        }
        Ok(Self { outline, slots, sums })
    }

    /// How many numbers a snapshot needs for the indices that `index` picks.
    #[cfg(feature = "experiment")]
    pub fn width(&self, index: fn(&Slot) -> Option<u32>) -> usize {
        let last = self.slots.values().filter_map(index).max();
        last.map_or(0, |last| last as usize + 1)
    }

    fn look_up(&self, name: Name<'_>) -> Lookup<'_> {
        let text = name.to_string();
        if let Some(&slot) = self.slots.get(&text) {
            return Lookup::At(slot);
        } else if let Some(edges) = self.sums.get(&text) {
            return Lookup::Sum(edges);
        }
        let agents = name.chart.map(|_| Name::mean_count(name.subject).to_string());
        match agents.and_then(|agents| self.slots.get(&agents)) {
            Some(&agents) if name.is_share => Lookup::ZeroShare(agents),
            Some(_) => Lookup::Zero,
            None => Lookup::Absent,
        }
    }
}

/// The shapes met so far, so that equal ones are built and kept once.
#[derive(Default)]
pub struct Shapes(Vec<Arc<Shape>>);

impl Shapes {
    pub fn of(&mut self, outline: Outline) -> Result<Arc<Shape>, String> {
        if let Some(known) = self.0.iter().rfind(|shape| shape.outline == outline) {
            return Ok(known.clone());
        }
        let shape = Arc::new(Shape::new(outline)?);
        self.0.push(shape.clone());
        Ok(shape)
    }
}

/// Snapshots as the rows of a table, whose columns are statistics.
pub struct Rows<'a> {
    shapes: Vec<&'a Shape>,
    /// Each with its position in `shapes`, and its numbers, which saves a cache miss for each cell.
    rows: Vec<(usize, &'a [f64], &'a Snapshot)>,
}

impl<'a> Rows<'a> {
    pub fn new(snapshots: impl IntoIterator<Item = &'a Snapshot>) -> Self {
        let (mut shapes, mut positions) = (Vec::new(), BTreeMap::new());
        let rows = snapshots.into_iter().map(|snapshot| {
            let position = positions.entry(Arc::as_ptr(&snapshot.shape));
            let position = position.or_insert_with(|| {
                shapes.push(&*snapshot.shape);
                shapes.len() - 1
            });
            (*position, &snapshot.numbers[..], snapshot)
        });
        let rows = rows.collect();
        Self { shapes, rows }
    }

    /// An outline with every statistic that some row has. Its slots only tell which are levels or pooled.
    #[cfg(feature = "experiment")]
    pub fn union(&self) -> Outline {
        let mut outlines = self.shapes.iter().map(|shape| &shape.outline);
        let mut union = outlines.next().cloned().unwrap_or(Outline {
            measures: Vec::new(),
            distributions: Vec::new(),
            resources: Vec::new(),
            agents: Vec::new(),
            dead_letters: Slot::at(0),
            sample_times: Vec::new(),
            time_unit: None,
        });
        for outline in outlines {
            if *outline == union {
                continue;
            }
            unite(&mut union.measures, &outline.measures, |one| &one.name, |_, _| {});
            unite(
                &mut union.distributions,
                &outline.distributions,
                |one| &one.name,
                |known, same| {
                    for part in &same.parts {
                        if known.parts.iter().all(|one| one.kind != part.kind) {
                            known.parts.push(part.clone());
                        }
                    }
                },
            );
            unite(
                &mut union.resources,
                &outline.resources,
                |one| &one.name,
                |known, same| {
                    known.left_waiting = known.left_waiting.or(same.left_waiting);
                    known.oldest_wait = known.oldest_wait.or(same.oldest_wait);
                    known.preempted = known.preempted.or(same.preempted);
                    known.queue_utilisation = known.queue_utilisation.or(same.queue_utilisation);
                },
            );
            unite(
                &mut union.agents,
                &outline.agents,
                |one| &one.name,
                |known, same| {
                    unite(&mut known.charts, &same.charts, |one| &one.name, |_, _| {});
                },
            );
        }
        for chart in union.agents.iter_mut().flat_map(|agents| &mut agents.charts) {
            chart.transitions.get_or_insert(Slot::at(0));
        }
        union
    }

    /// What each row adds to a pooled statistic, if it has that.
    #[cfg(feature = "experiment")]
    pub fn contributions(&self, name: Name<'_>) -> Vec<Option<Contribution<'a>>> {
        let lookups: Vec<_> = self.shapes.iter().map(|shape| shape.look_up(name)).collect();
        let cell = |&(shape, numbers, row): &(usize, &[f64], &'a Snapshot)| {
            let Lookup::At(slot) = lookups[shape] else { return None };
            let after = |places| numbers[slot.value as usize + places];
            Some(match slot.pool? {
                Pool::Ratio => Contribution::Ratio { sum: after(1), weight: after(2) },
                Pool::Quantile(at) => Contribution::Quantile {
                    share: after(1),
                    sketch: row.sketches.get(at as usize)?,
                },
            })
        };
        self.rows.iter().map(cell).collect()
    }

    /// A column, from rows that hold values.
    pub fn values(&self, name: Name<'_>) -> Vec<Option<f64>> {
        self.column(name, |slot| Some(slot.value))
    }

    /// A column, from rows that are samples.
    pub fn levels(&self, name: Name<'_>) -> Vec<Option<f64>> {
        self.column(name, |slot| slot.level)
    }

    fn column(&self, name: Name<'_>, index: impl Fn(Slot) -> Option<u32>) -> Vec<Option<f64>> {
        let lookups: Vec<_> = self.shapes.iter().map(|shape| shape.look_up(name)).collect();
        if let [Lookup::At(slot)] = lookups[..]
            && let Some(at) = index(slot)
        {
            // Nearly always all rows have one shape. Without branches, their cache misses overlap.
            let numbers = self.rows.iter().map(|row| row.1[at as usize]);
            return numbers.map(|number| (!number.is_nan()).then_some(number)).collect();
        }
        let cell = |&(shape, numbers, _): &(usize, &[f64], _)| {
            let at = |slot| Some(numbers[index(slot)? as usize]).filter(|number| !number.is_nan());
            match lookups[shape] {
                Lookup::At(slot) => at(slot),
                Lookup::Sum(slots) => {
                    slots.iter().try_fold(0.0, |sum, &slot| Some(sum + at(slot)?))
                }
                Lookup::Zero => Some(0.0),
                Lookup::ZeroShare(agents) => (at(agents)? > 0.0).then_some(0.0),
                Lookup::Absent => None,
            }
        };
        self.rows.iter().map(cell).collect()
    }
}

/// Appends the items of `more` whose names are new, and merges each other one into its namesake.
#[cfg(feature = "experiment")]
fn unite<T: Clone>(
    all: &mut Vec<T>,
    more: &[T],
    name: fn(&T) -> &super::tree::Text,
    merge: fn(&mut T, &T),
) {
    let places: BTreeMap<_, _> = all.iter().map(name).cloned().zip(0..).collect();
    for item in more {
        match places.get(name(item)) {
            Some(&place) => merge(&mut all[place], item),
            None => all.push(item.clone()),
        }
    }
}
