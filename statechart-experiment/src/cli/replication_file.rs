//! The JSON Lines in which a shard or an interrupted run keeps its replications.

use std::collections::{BTreeMap, BTreeSet};
use std::hash::Hasher;
use std::io::{self, Write};
use std::sync::Arc;

use serde::{Deserialize, Serialize};
use statechart_runtime::experiment_support::{Outline, Shape, Sketch, Slot, Snapshot};

use super::header::Header;
use super::shard::Shard;
use crate::experiment::replication::{Finished, Job, Measured};

/// Any line after the header.
#[derive(Serialize, Deserialize)]
struct Line {
    /// Shows up a changed digit, which nothing else would. Spacing and escapes do not affect it.
    check: String,
    entry: Entry,
}

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum Entry {
    /// The names of the statistics, and where each is among the values. Later lines refer to it by
    /// this number.
    Outline {
        number: usize,
        statistics: Outline,
    },
    Replication {
        scenario: usize,
        number: u64,
        end: Numbers,
        samples: Vec<Numbers>,
    },
    Failure {
        scenario: usize,
        number: u64,
        message: String,
    },
}

#[derive(Serialize, Deserialize)]
struct Numbers {
    outline: usize,
    values: Vec<Option<f64>>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    sketches: Vec<Sketch>,
}

pub(super) struct Contents {
    pub header: Header,
    /// By the number of their outline.
    pub shapes: BTreeMap<usize, Arc<Shape>>,
    /// In order.
    pub finished: Vec<Finished>,
}

/// Writes the lines of one file.
pub(super) struct Writer {
    /// Those whose outlines the file has, by number.
    shapes: BTreeMap<usize, Arc<Shape>>,
    /// How often it writes the header and each outline.
    copies: usize,
}

/// Writes a whole file at once.
pub(super) fn write(
    header: &Header,
    finished: &[Finished],
    file: &mut dyn Write,
) -> io::Result<()> {
    let mut writer = Writer { shapes: BTreeMap::new(), copies: 1 };
    writer.begin(header, file)?;
    finished.iter().try_for_each(|one| writer.add(one, file))
}

impl Writer {
    /// A journal has two copies of each line that others depend on, so that one damaged line never
    /// costs more than itself.
    pub fn for_journal(shapes: impl Into<BTreeMap<usize, Arc<Shape>>>) -> Self {
        Self { shapes: shapes.into(), copies: 2 }
    }

    pub fn begin(&self, header: &Header, file: &mut dyn Write) -> io::Result<()> {
        write_line(header, self.copies, file)
    }

    pub fn add(&mut self, finished: &Finished, file: &mut dyn Write) -> io::Result<()> {
        let Job { replication: number, scenario } = finished.job;
        let entry = match &finished.outcome {
            Ok(Measured { end, samples }) => Entry::Replication {
                scenario,
                number,
                end: self.numbers(end, file)?,
                samples: samples
                    .iter()
                    .map(|one| self.numbers(one, file))
                    .collect::<io::Result<_>>()?,
            },
            Err(message) => Entry::Failure { scenario, number, message: message.clone() },
        };
        write_line(&Line::new(entry), 1, file)
    }

    /// Also writes the snapshot's outline, if that is new.
    fn numbers(&mut self, snapshot: &Snapshot, file: &mut dyn Write) -> io::Result<Numbers> {
        let Snapshot { shape, numbers, sketches } = snapshot;
        let outline = match self.shapes.iter().rfind(|(_, known)| Arc::ptr_eq(known, shape)) {
            Some((&number, _)) => number,
            None => {
                let number = self.shapes.keys().next_back().map_or(0, |last| last + 1);
                let entry = Entry::Outline { number, statistics: shape.outline.clone() };
                write_line(&Line::new(entry), self.copies, file)?;
                self.shapes.insert(number, shape.clone());
                number
            }
        };
        let values = numbers.iter().map(|&value| (!value.is_nan()).then_some(value));
        Ok(Numbers { outline, values: values.collect(), sketches: sketches.to_vec() })
    }
}

/// One call to the system, so that a kill seldom leaves half a line.
fn write_line(line: &impl Serialize, copies: usize, file: &mut dyn Write) -> io::Result<()> {
    let line = serde_json::to_string(line)? + "\n";
    file.write_all(line.repeat(copies).as_bytes())
}

impl Line {
    fn new(entry: Entry) -> Self {
        Self { check: entry.checksum(), entry }
    }
}

impl Entry {
    fn checksum(&self) -> String {
        let mut hasher = fnv::FnvHasher::default();
        hasher.write(&serde_json::to_vec(self).unwrap_or_default());
        format!("{:016x}", hasher.finish())
    }
}

impl Contents {
    /// Refuses a file with any damage. An error names the line.
    pub fn parse(text: &str) -> Result<Self, String> {
        let (contents, damage) = Self::salvage(text, |_| true)?;
        damage.into_iter().next().map_or(Ok(contents), Err)
    }

    /// Reads the lines that are intact, and says what is wrong with each of the others. Should the
    /// two copies of a journal's header differ, it takes the one that `is_expected`.
    pub fn salvage(
        text: &str,
        is_expected: impl Fn(&Header) -> bool,
    ) -> Result<(Self, Vec<String>), String> {
        let lines = (1..).zip(text.trim_start_matches('\u{feff}').lines());
        let lines: Vec<(usize, _)> = lines.filter(|(_, line)| !line.trim().is_empty()).collect();
        let headers =
            lines.iter().take(2).map(|&(number, line)| (number, line, Header::parse(line)));
        let best = headers.min_by_key(|(.., header)| {
            header.as_ref().map_or(2, |one| u8::from(!is_expected(one)))
        });
        let (number, header_line, header) = best.ok_or("it is empty")?;
        let header = header.map_err(|fault| format!("line {number}: {fault}"))?;

        let mut contents = Self { header, shapes: BTreeMap::new(), finished: Vec::new() };
        let (mut intact, mut damage) = (BTreeSet::from([header_line]), Vec::new());
        for (number, line) in lines {
            // Copies are skipped.
            if !intact.contains(line) {
                match contents.add(line) {
                    Ok(()) => _ = intact.insert(line),
                    Err(fault) => damage.push(format!("line {number}: {fault}")),
                }
            }
        }
        contents.finished.sort_by_key(|one| one.job);
        match contents.finished.array_windows().find(|[one, next]| one.job == next.job) {
            Some([twice, _]) => Err(format!("it has {} twice", contents.describe(twice.job))),
            None => Ok((contents, damage)),
        }
    }

    pub fn describe(&self, job: Job) -> String {
        let scenario = &self.header.settings.scenarios[job.scenario];
        format!("replication {} of scenario `{scenario}`", job.replication)
    }

    fn add(&mut self, line: &str) -> Result<(), String> {
        let damaged = |error: serde_json::Error| {
            // The position that serde gives is within this line.
            let fault = error.to_string().replace(" at line 1 column ", " at column ");
            format!("it is damaged ({fault})")
        };
        let Line { check, entry } = serde_json::from_str(line).map_err(damaged)?;
        if check != entry.checksum() {
            return Err("it has been changed since it was written".into());
        }
        self.enter(entry)
    }

    fn enter(&mut self, entry: Entry) -> Result<(), String> {
        let (scenario, replication, outcome) = match entry {
            Entry::Outline { number, statistics } => {
                if self.shapes.contains_key(&number) || !is_well_formed(&statistics) {
                    return Err("the outline is damaged or repeated".into());
                }
                self.shapes.insert(number, Arc::new(Shape::new(statistics)?));
                return Ok(());
            }
            Entry::Replication { scenario, number, end, samples } => {
                let measured = self.measured(number, end, samples);
                (scenario, number, Ok(measured.ok_or("its values do not fit their outline")?))
            }
            Entry::Failure { scenario, number, message } => (scenario, number, Err(message)),
        };
        let Header { settings, shard, .. } = &self.header;
        let is_own =
            |shard: Shard| shard.has(replication) && settings.numbers().contains(&replication);
        if scenario >= settings.scenarios.len() || !shard.is_none_or(is_own) {
            return Err(format!(
                "replication {replication} of scenario {scenario} does not belong in this file"
            ));
        }
        self.finished.push(Finished { job: Job { replication, scenario }, outcome });
        Ok(())
    }

    fn measured(&self, replication: u64, end: Numbers, samples: Vec<Numbers>) -> Option<Measured> {
        let snapshot = |numbers: Numbers, index: fn(&Slot) -> Option<u32>| {
            let shape = self.shapes.get(&numbers.outline)?.clone();
            let sketches = numbers.sketches.into();
            let numbers: Vec<_> =
                numbers.values.iter().map(|value| value.unwrap_or(f64::NAN)).collect();
            (numbers.len() == shape.width(index)).then_some(Snapshot { shape, numbers, sketches })
        };
        let expected = self.header.settings.sample_times_of(replication).len();
        let samples = (samples.len() == expected).then_some(samples)?.into_iter();
        Some(Measured {
            end: snapshot(end, |slot| Some(slot.last_value()))?,
            samples: samples
                .map(|sample| snapshot(sample, |slot| slot.level))
                .collect::<Option<_>>()?,
        })
    }
}

/// Whether every position in it is that of a state, with parents before their substates.
fn is_well_formed(outline: &Outline) -> bool {
    let mut charts = outline.agents.iter().flat_map(|agents| &agents.charts);
    charts.all(|chart| {
        let mut states = chart.states.iter().enumerate();
        !chart.states.is_empty()
            && states.all(|(place, state)| state.parent.map_or(place == 0, |parent| parent < place))
            && chart.edges.iter().all(|edge| edge.from.max(edge.to) < chart.states.len())
    })
}
