//! The results as aligned text.

use std::collections::BTreeSet;

use comfy_table::{CellAlignment, Table, presets};

use super::hidden_rows;
use super::messages::printable;
use crate::experiment::{Comparison, Estimate, Failure, Results, ScenarioResults};

const KINDS_OF_FAILURE_SHOWN: usize = 5;
/// Follows a waiting time that leaves out requests.
const FOOTNOTE: &str = " *";

pub(super) fn render(results: &Results) -> String {
    let (scenarios, hidden) = (&results.scenarios, hidden_rows::find(results));
    let mut parts = vec![heading(results)];
    parts.extend(scenarios.iter().map(|one| estimates(one, &hidden)));
    if !hidden.is_empty() {
        let plural = if hidden.len() == 1 { " that is" } else { "s that are" };
        parts.push(format!(
            "Left out: {} statistic{plural} always 0 or always 100%. --out writes them all.",
            hidden.len()
        ));
    }
    let later = scenarios.iter().skip(1);
    parts.extend(later.map(|one| differences(results, one, &hidden)));
    parts.join("\n\n") + "\n"
}

fn heading(results: &Results) -> String {
    let settings = &results.settings;
    let length = settings
        .length
        .map_or("until no event is left".into(), |length| format!("length {length}"));
    let mut heading = format!(
        "{}: {length}, warm-up {}, seed {}, {}% confidence",
        printable(&settings.name),
        settings.warm_up,
        settings.seed,
        (settings.confidence * 1e8).round() / 1e6,
    );
    if let Some(number) = settings.only {
        heading += &format!(", only replication {number}");
    }
    if results.is_interrupted {
        heading += "\nINCOMPLETE: the run was interrupted";
    }
    if !results.failures.is_empty() {
        heading += &format!(
            "\nINCOMPLETE: the estimates leave out the replications that failed ({})",
            results.failures.len()
        );
    }
    for (failure, count) in Failure::by_kind(&results.failures).iter().take(KINDS_OF_FAILURE_SHOWN)
    {
        heading += &format!("\n  {count} like: {}", printable(&failure.to_string()));
    }
    if let Some(reason) = results.why_not_precise() {
        heading += &format!("\nIMPRECISE: {}", printable(&reason));
    }
    heading
}

fn estimates(scenario: &ScenarioResults, hidden: &BTreeSet<&str>) -> String {
    let flagged = waiting_times_with_gaps([scenario]);
    let shown = scenario.statistics.iter().filter(|(name, _)| !hidden.contains(name.as_str()));
    let rows = shown.map(|(name, statistic)| row(&name, statistic.estimate, &flagged));
    let table = table(&["statistic", "mean", "half-width", "replications"], rows);
    let mut text = format!("Scenario {}\n{table}", printable(&scenario.name));
    for queue in scenario.left_waiting() {
        text += &format!(
            "\n{FOOTNOTE} {} leaves out {} requests still waiting at the end, the oldest for {}{}",
            printable(queue.waiting_time),
            queue.requests.rounded().0,
            queue.oldest_wait.rounded().0,
            if queue.is_misleading { ", so it is MISLEADING" } else { "" },
        );
    }
    text
}

/// The names of those that leave out requests in any of these scenarios.
fn waiting_times_with_gaps<const N: usize>(scenarios: [&ScenarioResults; N]) -> BTreeSet<&str> {
    let queues = scenarios.into_iter().flat_map(ScenarioResults::left_waiting);
    queues.map(|queue| queue.waiting_time).collect()
}

/// Those of the user's own statistics if there are any, as the design is judged by them.
fn differences(results: &Results, scenario: &ScenarioResults, hidden: &BTreeSet<&str>) -> String {
    let measures = scenario.statistics.measures.iter();
    let measures: BTreeSet<_> = measures.map(|measure| &*measure.name).collect();
    let is_shown = |comparison: &&Comparison| {
        let name = comparison.statistic.as_str();
        // A state may be paired with that of another chart, which goes by another name.
        let differs = comparison.difference.mean.is_some_and(|mean| mean != 0.0);
        comparison.scenario == scenario.name
            && (measures.is_empty() && (differs || !hidden.contains(name))
                || measures.contains(name))
    };
    let flagged = waiting_times_with_gaps([scenario, &results.scenarios[0]]);
    let rows = results.comparisons.iter().filter(is_shown).map(|comparison| {
        let verdict = match comparison.difference {
            Estimate { half_width: None, .. } => "too few to tell",
            _ if !comparison.is_significant() => "no clear difference",
            Estimate { mean: Some(..0.0), .. } => "lower",
            _ => "higher",
        };
        [row(&comparison.statistic, comparison.difference, &flagged), [verdict.into()].into()]
            .concat()
    });
    let table = table(&["statistic", "difference", "half-width", "pairs", "verdict"], rows);
    let baseline = &results.scenarios[0].name;
    format!("Scenario {} minus {}\n{table}", printable(&scenario.name), printable(baseline))
}

fn row(name: &str, estimate: Estimate, flagged: &BTreeSet<&str>) -> Vec<String> {
    let (mean, half_width) = estimate.rounded();
    let name = printable(name) + if flagged.contains(name) { FOOTNOTE } else { "" };
    [name, mean, half_width, estimate.replications.to_string()].into()
}

fn table(columns: &[&str], rows: impl Iterator<Item = Vec<String>>) -> String {
    let mut table = Table::new();
    table.load_style(presets::NOTHING).set_header(columns).add_rows(rows);
    for numbers in table.column_iter_mut().skip(1).take(3) {
        numbers.set_cell_alignment(CellAlignment::Right);
    }
    table.trim_fmt()
}
