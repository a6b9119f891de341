//! Every Mermaid diagram in the README and the page on diagrams is generated from a chart on the same page.

use std::fs;
use std::path::{Path, PathBuf};

use super::press::Duty;
use super::washer::Cycle;

/// The source and the diagram of each chart that a page may draw.
fn known_charts() -> Vec<(&'static str, String)> {
    vec![
        (include_str!("press.rs"), Duty::CHART.to_mermaid()),
        (include_str!("washer.rs"), Cycle::CHART.to_mermaid()),
    ]
}

/// From the keyword `chart` to the end of the file, without comments and white space.
fn chart_in(source: &str) -> String {
    let (_, chart) = source.split_once("pub chart ").unwrap();
    bare(chart)
}

fn bare(code: &str) -> String {
    let lines = code.lines().filter_map(|line| line.split("//").next());
    lines.flat_map(str::split_whitespace).collect()
}

fn pages() -> Vec<PathBuf> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    ["README.md", "docs/diagrams-and-reports.md"].map(|page| root.join(page)).into()
}

#[test]
fn diagrams_are_those_of_the_charts_beside_them() {
    for path in pages() {
        let page = fs::read_to_string(&path).unwrap().replace('\r', "");
        let blocks = page.split("```mermaid\n").skip(1);
        let drawn: Vec<_> = blocks.filter_map(|rest| rest.split("```").next()).collect();
        let mut expected = known_charts();
        expected.retain(|(source, _)| bare(&page).contains(&chart_in(source)));
        let expected: Vec<_> = expected.into_iter().map(|(_, diagram)| diagram).collect();
        assert!(
            !expected.is_empty(),
            "{} shows none of the charts in tests/behaviour/diagrams; keep the two alike",
            path.display()
        );
        assert!(
            drawn == expected,
            "the diagrams in {} should be:\n\n{}",
            path.display(),
            expected.join("\n")
        );
    }
}
