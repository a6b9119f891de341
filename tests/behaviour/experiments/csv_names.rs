//! Which names get an apostrophe in the CSV files.

use statechart::prelude::*;

use super::program::{Folder, act_as_program};

/// By Excel, Gnumeric, LibreOffice, pandas, R or readr.
const MISREAD: &str = "None|NA|N/A|null|NaN|<NA>|#N/A|#DIV/0!|inf|Infinity|T|f|true|FALSE|5|.5|1e5|2D|\
    2+3i|0x1A|10%|(5)|$5|5 €|1/2|1 1/2|8:30|8 am|5 May|May 5|SEPT2|Mon 5 May|2024-01-05T10:00Z|\
    =1+1|+1 nurse|-x|@home|'tis| a";
const READ_WELL: &str = "2 nurses|24/7 cover|10% faster|2x2|2+2|8:00-17:00|8 h|5m|1a|8am-5pm|May|March|Monday 5|\
    none|na|yes|A1|E1|T2|2024-Q1|#1|(base)|<5|_base|$5 fee|été|日本|2 mayors";

#[test]
#[ignore = "a program that other tests start"]
fn main() {
    act_as_program(Experiment::new("names").length(1.0).scenario("only", |replication| {
        let mut model = replication.model(());
        MISREAD
            .split('|')
            .chain(READ_WELL.split('|'))
            .for_each(|name| model.record_value(name, 1.0));
        model
    }));
}

#[test]
fn only_a_name_that_would_be_misread_gets_one() {
    let folder = Folder::for_program("csv_names");
    folder.run("--out out").succeeds();
    let summary = folder.read("out/summary.csv");
    for (names, prefix) in [(MISREAD, "'"), (READ_WELL, "")] {
        for name in names.split('|') {
            assert!(summary.contains(&format!("only,{prefix}{name},10,")), "{name}");
        }
    }
}
