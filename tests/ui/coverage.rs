//! The check that every message is accounted for, against a count of all configurations.

use std::collections::BTreeSet;

use fastrand::Rng;

use crate::compiler::{Compiler, diagnostics};

/// Patterns over the four values of `Note`, each with the values that it covers as bits.
const PATTERNS: [(&str, u8); 9] = [
    ("Note::A", 0b0001),
    ("Note::B", 0b0010),
    ("Note::C(true)", 0b0100),
    ("Note::C(false)", 0b1000),
    ("Note::C(_)", 0b1100),
    ("Note::C(flag)", 0b1100),
    ("Note::A | Note::B", 0b0011),
    ("_ if true", 0b0000),
    ("_", 0b1111),
];

/// A state's source, and what each of its configurations covers.
struct Sample {
    source: String,
    covered: BTreeSet<u8>,
}

fn state(rng: &mut Rng, name: &str, depth: u32) -> Sample {
    let parallel = depth > 0 && rng.bool();
    let keyword = if parallel { "parallel" } else { "state" };
    let mut sample = items(rng, name, depth, parallel);
    sample.source = format!("{keyword} {name} {{ {} }}", sample.source);
    sample
}

fn items(rng: &mut Rng, name: &str, depth: u32, parallel: bool) -> Sample {
    let mut source = String::new();
    let mut covered = BTreeSet::from([0]);
    if depth > 0 {
        if !parallel {
            source += &format!("initial {name}0;");
            covered.clear();
        }
        for index in 0..rng.u32(2..=3) {
            let depth = rng.u32(..depth);
            let inner = state(rng, &format!("{name}{index}"), depth);
            source += &inner.source;
            if parallel {
                let with = |own: u8| inner.covered.iter().map(move |it| own | it);
                covered = covered.into_iter().flat_map(with).collect();
            } else {
                covered.extend(inner.covered);
            }
        }
    }
    for _ in 0..rng.u32(..=2) {
        let (pattern, bits) = rng.choice(PATTERNS).unwrap();
        source += &format!("{}({pattern});", rng.choice(["defer", "ignore"]).unwrap());
        covered = covered.iter().map(|it| it | bits).collect();
    }
    Sample { source, covered }
}

#[test]
fn exactly_the_charts_with_a_gap_are_refused() {
    const CHARTS: usize = 150;
    let mut rng = Rng::with_seed(1);
    let mut source = "#![allow(warnings)]
        enum Note { A, B, C(bool) }
        #[derive(statechart::Agent)] #[agent(message = Note)] struct Probe;"
        .to_owned();
    let mut gaps = Vec::new();
    for number in 0..CHARTS {
        let chart = items(&mut rng, "S", 4, false);
        source += &format!(
            "\nstatechart::statechart! {{ chart C{number} for Probe {{ {} }} }}",
            chart.source
        );
        if chart.covered != BTreeSet::from([0b1111]) {
            gaps.push(format!("non-exhaustive patterns: `C{number}"));
        }
    }
    assert!((30..CHARTS - 30).contains(&gaps.len()), "{} have gaps", gaps.len());

    let mut rustc = Compiler::new("dev").command("coverage", &source, "statechart");
    let errors = diagnostics(rustc.args(["--edition=2024", "--crate-type=lib", "--emit=metadata"]));
    let refused: Vec<_> = errors.iter().flat_map(|it| it.split("_must_handle").next()).collect();
    assert_eq!(refused, gaps);
}
