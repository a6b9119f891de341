//! Runs random charts under random scripts, and compares every action and every change of state
//! with what a plain interpreter of the rules gives.
//!
//! Charts have to be compiled, so the generator's output is kept in `charts.rs`. To write it anew,
//! after a change to the generator or to try other charts, name their numbers and run twice:
//!
//! ```sh
//! WRITE_CHARTS=0..48 cargo test --test random_charts compiled_charts
//! cargo test --test random_charts
//! ```

#![cfg(all(feature = "process", feature = "serde"))]

mod blueprint;
mod compiled;
mod draws;
mod generator;
mod interpreter;
mod mind;
mod puppet;
mod script;
mod snapshots;
mod source;
mod tokens;
mod unrolling;

use blueprint::Blueprint;
use compiled::{Compiled, Trace};
use generator::generate;
use interpreter::Firings;
use script::{Fact, Line, Script};

const SCRIPTS_PER_CHART: u64 = 40;

#[test]
fn the_compiled_charts_are_those_that_the_generator_makes() {
    if let Ok(numbers) = std::env::var("WRITE_CHARTS") {
        let (first, end) = numbers.split_once("..").expect("a range such as 0..48");
        let text = source::file(first.parse().unwrap()..end.parse().unwrap());
        return std::fs::write("tests/random_charts/charts.rs", text).unwrap();
    }
    let text = source::file(compiled::NUMBERS);
    let is_current = text.lines().eq(include_str!("charts.rs").lines());
    assert!(is_current, "charts.rs is out of date; main.rs says how to write it");
}

#[test]
fn many_charts_are_small_enough_to_have_each_transition_unrolled() {
    let unrolled = Compiled::ALL.iter().filter(|it| unrolling::fits(&generate(it.number)));
    assert!(unrolled.count() > Compiled::ALL.len() / 4);
}

#[test]
fn the_charts_use_data_outcomes_parts_and_processes() {
    let text = include_str!("charts.rs");
    let forms =
        ["let t", ": Token)", "(move t", "token()).", "onDone(", "onDone {", "onAwait", "part "];
    for form in forms {
        assert!(text.matches(form).count() >= 3, "too few charts have `{form}`");
    }
}

/// The scripts that a chart is run under.
fn scripts(number: u64, chart: &Blueprint) -> impl Iterator<Item = Script> {
    (0..SCRIPTS_PER_CHART).map(move |n| Script::draw(number * SCRIPTS_PER_CHART + n, chart))
}

/// What has been compared, in models or in machines.
#[derive(Debug, Default)]
struct Totals {
    scripts: u64,
    firings: Firings,
}

#[test]
fn models_and_machines_do_what_the_interpreter_does() {
    let (mut totals, mut failures) = (<[Totals; 2]>::default(), Vec::new());
    for compiled in Compiled::ALL {
        let chart = generate(compiled.number);
        let failure = scripts(compiled.number, &chart).find_map(|script| {
            let failure = check(compiled, &chart, &script, &mut totals).err()?;
            Some(format!("script {}, {failure}", script.seed))
        });
        failures.extend(failure.map(|failure| source::whole(&chart) + &failure));
    }
    let shortest = failures.iter().min_by_key(|failure| failure.len());
    if let Some(failure) = shortest {
        panic!("{} charts differ; the smallest is\n{failure}", failures.len());
    }
    let drawn = Compiled::ALL.len() as u64 * SCRIPTS_PER_CHART;
    let [models, machines] = &totals;
    println!("of {drawn} scripts, in models: {models:?}, in machines: {machines:?}");
    assert!(models.scripts > drawn * 3 / 4, "too many scripts loop endlessly");
    assert!(machines.scripts > drawn / 8, "too few scripts suit a machine");
    let has_rates = models.firings.expected > 1000.0 && machines.firings.expected > 10.0;
    assert!(has_rates, "too few rates are armed");
    // Each firing has been found legal. That none is missing can only be told from their number.
    for Totals { firings: Firings { count, expected }, .. } in totals {
        assert!((count - expected).abs() < 5.0 * expected.sqrt(), "{count} firings for {expected}");
    }
}

fn check(
    compiled: &Compiled,
    chart: &Blueprint,
    script: &Script,
    totals: &mut [Totals; 2],
) -> Result<(), String> {
    let [models, machines] = totals;
    let interpret = |real: &Trace, totals: &mut Totals, is_machine| {
        let (lines, firings) = interpreter::interpret(chart, script, &real.lines, is_machine)?;
        totals.scripts += 1;
        totals.firings.count += firings.count;
        totals.firings.expected += firings.expected;
        Some(lines)
    };
    let observed = compiled.in_model(script, compiled::observe);
    if let Some(mut expected) = interpret(&observed, models, false) {
        compare("an observed model", observed, &expected)?;
        // The engine takes short cuts when nobody listens.
        expected.retain(|line| !matches!(line.2, Fact::Heard(_)));
        compare("a model", compiled.in_model(script, |_| {}), &expected)?;
        let plain = compiled.in_model(script, statechart::Model::avoid_short_cuts);
        compare("a model without short cuts", plain, &expected)?;
    }
    if script.suits_a_machine
        && let Some(real) = compiled.in_machine.map(|run| run(script))
        && let Some(mut expected) = interpret(&real, machines, true)
    {
        expected.retain(|line| !matches!(line.2, Fact::Heard(_) | Fact::Tools(..)));
        compare("a machine", real, &expected)?;
    }
    Ok(())
}

fn compare(host: &str, real: Trace, expected: &[Line]) -> Result<(), String> {
    real.outcome.map_err(|error| format!("in {host}: {error}"))?;
    let got = real.lines;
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
