//! Runs random charts under random scripts, and compares every action and every change of state
//! with what a plain interpreter of the rules gives.
//!
//! Charts have to be compiled, so the generator's output is kept in `charts.rs`. To write it anew,
//! after a change to the generator or to try other charts, name their numbers and run twice:
//!
//! ```sh
//! WRITE_CHARTS=0..24 cargo test --test random_charts compiled_charts
//! cargo test --test random_charts
//! ```

mod blueprint;
mod compiled;
mod draws;
mod generator;
mod interpreter;
mod mind;
mod puppet;
mod script;
mod source;

use statechart::Error;

use blueprint::ROOT;
use compiled::Compiled;
use generator::generate;
use script::{Fact, Line, Script};

const SCRIPTS_PER_CHART: u64 = 60;

#[test]
fn the_compiled_charts_are_those_that_the_generator_makes() {
    if let Ok(numbers) = std::env::var("WRITE_CHARTS") {
        let (first, end) = numbers.split_once("..").expect("a range such as 0..24");
        let text = source::file(first.parse().unwrap()..end.parse().unwrap());
        return std::fs::write("tests/random_charts/charts.rs", text).unwrap();
    }
    let first = Compiled::ALL[0].number;
    let text = source::file(first..first + Compiled::ALL.len() as u64);
    let is_current = text.lines().eq(include_str!("charts.rs").lines());
    assert!(is_current, "charts.rs is out of date; main.rs says how to write it");
}

#[test]
fn models_and_machines_do_what_the_interpreter_does() {
    let (mut compared, mut in_machines, mut failures) = (0, 0, Vec::new());
    for compiled in Compiled::ALL {
        let chart = generate(compiled.number);
        let seeds = (0..SCRIPTS_PER_CHART).map(|n| compiled.number * SCRIPTS_PER_CHART + n);
        let failure = seeds.into_iter().find_map(|seed| {
            let script = Script::draw(seed);
            let expected = interpreter::interpret(&chart, &script)?;
            compared += 1;
            in_machines += u64::from(script.suits_a_machine());
            Some(format!("script {seed}, {}", check(compiled, &script, expected).err()?))
        });
        failures.extend(failure.map(|failure| source::level(&chart, ROOT) + &failure));
    }
    let shortest = failures.iter().min_by_key(|failure| failure.len());
    if let Some(failure) = shortest {
        panic!("{} charts differ; the smallest is\n{failure}", failures.len());
    }
    let drawn = Compiled::ALL.len() as u64 * SCRIPTS_PER_CHART;
    println!("compared {compared} of {drawn} scripts, {in_machines} of them in machines too");
    assert!(compared > drawn * 3 / 4, "too many scripts loop endlessly");
    assert!(in_machines > drawn / 3, "too few scripts suit a machine");
}

fn check(compiled: &Compiled, script: &Script, mut expected: Vec<Line>) -> Result<(), String> {
    compare("an observed model", compiled.in_model(script, true), &expected)?;
    // The engine takes short cuts when nobody listens.
    expected.retain(|line| !matches!(line.2, Fact::Heard(_)));
    compare("a model", compiled.in_model(script, false), &expected)?;
    if script.suits_a_machine() {
        compare("a machine", (compiled.in_machine)(script), &expected)?;
    }
    Ok(())
}

fn compare(host: &str, got: Result<Vec<Line>, Error>, expected: &[Line]) -> Result<(), String> {
    let got = got.map_err(|error| format!("in {host}: {error}"))?;
    let Some(at) = (0..=got.len()).find(|&at| got.get(at) != expected.get(at)) else {
        return Ok(());
    };
    let show = |lines: &[Line], from, count| -> String {
        let lines = lines.iter().skip(from).take(count);
        lines.map(|line| format!("    {line:?}\n")).collect()
    };
    Err(format!(
        "in {host}, after\n{}expected\n{}but got\n{}",
        show(expected, at.saturating_sub(25), at.min(25)),
        show(expected, at, 4),
        show(&got, at, 4),
    ))
}
