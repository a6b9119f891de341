//! The files that `--out` writes.

use std::borrow::Cow;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

use super::csv_names::escape;
use super::disk::Draft;
use crate::Parameter;
use crate::experiment::{Estimate, Results};

pub(super) const JSON: &str = "results.json";
/// Of `results.json`. It rises when a reader of the old form could misread the new.
pub(super) const VERSION: u32 = 1;

/// The columns of all the tables, whose names no parameter's column may take in any of them.
const RESERVED: &str = "scenario baseline statistic replications replication mean half_width std_dev value difference significant";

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
    let mut table =
        table(file, "scenario,statistic,replications,mean,half_width,std_dev", results)?;
    for (position, scenario) in results.scenarios.iter().enumerate() {
        let parameters = parameters(results, position);
        for (name, statistic) in scenario.statistics.iter() {
            table.serialize((
                escape(&scenario.name),
                escape(&name),
                statistic.estimate,
                &parameters,
            ))?;
        }
    }
    table.flush()
}

fn replications(results: &Results, file: &mut dyn Write) -> io::Result<()> {
    let mut table = table(file, "scenario,statistic,replication,value", results)?;
    for (position, scenario) in results.scenarios.iter().enumerate() {
        let parameters = parameters(results, position);
        for (name, statistic) in scenario.statistics.iter() {
            let names = (escape(&scenario.name), escape(&name));
            for row in scenario.replications.iter().zip(&statistic.values) {
                table.serialize((&names, row, &parameters))?;
            }
        }
    }
    table.flush()
}

fn comparisons(results: &Results, file: &mut dyn Write) -> io::Result<()> {
    let mut table = table(
        file,
        "scenario,baseline,statistic,replications,difference,half_width,significant",
        results,
    )?;
    let positions: BTreeMap<_, _> = results.settings.scenarios.iter().zip(0..).collect();
    for comparison in &results.comparisons {
        let names = [&comparison.scenario, &comparison.baseline, &comparison.statistic]
            .map(|name| escape(name));
        let Estimate { replications, mean, half_width, .. } = comparison.difference;
        // R takes only capitals for truth values.
        let verdict = if comparison.is_significant() { "TRUE" } else { "FALSE" };
        let parameters = parameters(results, positions[&comparison.scenario]);
        table.serialize((names, replications, mean, half_width, verdict, parameters))?;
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

/// Begins a table with these columns, and then one for each parameter.
fn table<W: Write>(file: W, columns: &str, results: &Results) -> io::Result<csv::Writer<W>> {
    let mut table = csv::WriterBuilder::new().has_headers(false).from_writer(file);
    let parameters = results.settings.parameters.iter().map(|Parameter { name, .. }| {
        let is_taken = RESERVED.split(' ').any(|column| column == name);
        if is_taken || name.starts_with(['=', '+', '-', '@']) {
            format!("parameter.{name}")
        } else {
            name.clone()
        }
    });
    table.write_record(columns.split(',').map(String::from).chain(parameters))?;
    Ok(table)
}

/// The cells of a scenario's parameters.
fn parameters(results: &Results, scenario: usize) -> Vec<Cow<'_, str>> {
    let cells =
        results.settings.parameters.iter().map(|parameter| match parameter.value(scenario) {
            text if parameter.is_text => escape(text),
            "none" => "".into(),
            text @ ("true" | "false") => text.to_uppercase().into(),
            text if text.parse::<f64>().is_ok() => text.into(),
            text => escape(text),
        });
    cells.collect()
}
