//! The files that `--out` writes.

use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::csv_names::escape;
use super::disk::Draft;
use crate::experiment::{Estimate, Results};

pub(super) const JSON: &str = "results.json";
/// Of `results.json`. It rises when a reader of the old form could misread the new.
pub(super) const VERSION: u32 = 1;

type Writer = fn(&Results, &mut dyn Write) -> io::Result<()>;

/// The JSON is last, since a later run takes it to speak for all of them.
const FILES: &[(&str, Writer)] = &[
    ("summary.csv", summary),
    ("replications.csv", replications),
    ("comparisons.csv", comparisons),
    ("report.html", |results, file| file.write_all(results.to_html().as_bytes())),
    (JSON, json),
];

pub(super) fn file_names() -> impl Iterator<Item = &'static str> {
    FILES.iter().map(|(name, _)| *name)
}

pub(super) fn draft(results: &Results, folder: &Path) -> Result<Vec<Draft>, String> {
    FILES
        .iter()
        .map(|(name, write)| Draft::write(folder, name, |file| write(results, file)))
        .collect()
}

fn summary(results: &Results, file: &mut dyn Write) -> io::Result<()> {
    let mut table = table(file, "scenario,statistic,replications,mean,half_width,std_dev")?;
    for scenario in &results.scenarios {
        for (name, statistic) in scenario.statistics.iter() {
            table.serialize((escape(&scenario.name), escape(&name), statistic.estimate))?;
        }
    }
    table.flush()
}

fn replications(results: &Results, file: &mut dyn Write) -> io::Result<()> {
    let mut table = table(file, "scenario,statistic,replication,value")?;
    for scenario in &results.scenarios {
        for (name, statistic) in scenario.statistics.iter() {
            let names = (escape(&scenario.name), escape(&name));
            for row in scenario.replications.iter().zip(&statistic.values) {
                table.serialize((&names, row))?;
            }
        }
    }
    table.flush()
}

fn comparisons(results: &Results, file: &mut dyn Write) -> io::Result<()> {
    let mut table =
        table(file, "scenario,baseline,statistic,replications,difference,half_width,significant")?;
    for comparison in &results.comparisons {
        let names = [&comparison.scenario, &comparison.baseline, &comparison.statistic]
            .map(|name| escape(name));
        let Estimate { replications, mean, half_width, .. } = comparison.difference;
        // R takes only capitals for truth values.
        let verdict = if comparison.is_significant() { "TRUE" } else { "FALSE" };
        table.serialize((names, replications, mean, half_width, verdict))?;
    }
    table.flush()
}

fn json(results: &Results, file: &mut dyn Write) -> io::Result<()> {
    #[derive(Serialize)]
    struct Versioned<'a> {
        format: &'static str,
        version: u32,
        #[serde(flatten)]
        results: &'a Results,
    }
    let versioned = Versioned { format: "statechart results", version: VERSION, results };
    serde_json::to_writer_pretty(&mut *file, &versioned)?;
    writeln!(file)
}

fn table<W: Write>(file: W, columns: &str) -> io::Result<csv::Writer<W>> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(file);
    table.write_record(columns.split(','))?;
    Ok(table)
}
