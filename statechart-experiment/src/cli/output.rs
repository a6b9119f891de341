//! The files that `--out` writes.

use std::borrow::Cow;
use std::fs::{self, File};
use std::io::{self, BufWriter, Write};
use std::path::Path;
use std::process;

use serde::Serialize;

use super::messages::cannot;
use crate::experiment::{Estimate, Results};

/// Of `results.json` and of shards. It rises when a reader of the old form could misread the new.
pub(super) const VERSION: u32 = 1;

type Writer = fn(&Results, &mut dyn Write) -> io::Result<()>;

const FILES: &[(&str, Writer)] = &[
    ("summary.csv", summary),
    ("replications.csv", replications),
    ("comparisons.csv", comparisons),
    ("results.json", json),
    ("report.html", |results, file| file.write_all(results.to_html().as_bytes())),
];

/// Writes every file under another name first, so that a full disk replaces none of an earlier run's.
pub(super) fn write(results: &Results, folder: &Path) -> Result<(), String> {
    fs::create_dir_all(folder).map_err(cannot("create the folder", folder))?;
    let draft = |name| folder.join(format!(".{name}.{}.tmp", process::id()));
    let drafted = FILES.iter().try_for_each(|(name, writer)| {
        let written = File::create(draft(name)).and_then(|file| {
            let mut file = BufWriter::new(file);
            writer(results, &mut file)?;
            file.into_inner()?.sync_all()
        });
        written.map_err(cannot("write", &folder.join(name)))
    });
    let published = drafted.and_then(|()| {
        FILES.iter().try_for_each(|(name, _)| {
            let path = folder.join(name);
            fs::rename(draft(name), &path).map_err(cannot("replace", &path))
        })
    });
    published.inspect_err(|_| FILES.iter().for_each(|(name, _)| _ = fs::remove_file(draft(name))))
}

fn summary(results: &Results, file: &mut dyn Write) -> io::Result<()> {
    let mut table = table(file, "scenario,statistic,replications,mean,half_width,std_dev")?;
    for scenario in &results.scenarios {
        for (name, statistic) in scenario.statistics.iter() {
            table.serialize((text(&scenario.name), text(&name), statistic.estimate))?;
        }
    }
    table.flush()
}

fn replications(results: &Results, file: &mut dyn Write) -> io::Result<()> {
    let mut table = table(file, "scenario,statistic,replication,value")?;
    for scenario in &results.scenarios {
        for (name, statistic) in scenario.statistics.iter() {
            let names = (text(&scenario.name), text(&name));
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
            .map(|name| text(name));
        let Estimate { replications, mean, half_width, .. } = comparison.difference;
        table.serialize((names, replications, mean, half_width, comparison.is_significant()))?;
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

/// A name, with an apostrophe before it if a spreadsheet might take it for a formula, a number, a
/// date or a truth value.
fn text(name: &str) -> Cow<'_, str> {
    const WORDS: &str = "true false january february march april may june july august september \
                         october november december";
    let word = name.trim_end_matches(|letter: char| !letter.is_alphabetic()).to_lowercase();
    let is_value = word.len() >= 3 && WORDS.split(' ').any(|known| known.starts_with(&word));
    if name.starts_with(char::is_alphabetic) && !is_value {
        name.into()
    } else {
        format!("'{name}").into()
    }
}
