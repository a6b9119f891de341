//! The results as aligned text.

use std::collections::BTreeSet;

use comfy_table::{CellAlignment, Table, presets};

use super::hidden_rows::{self, Detail};
use super::messages::printable;
use crate::experiment::{Comparison, Estimate, Failure, Results, ScenarioResults};
use crate::report::overview::{self, Overview};
use crate::report::time::TimeUnit;

const MOST_SEARCH_ROWS: usize = 15;
const MOST_SWEEP_ROWS: usize = 30;
/// The lines that the tables of the scenarios and their differences may take together.
const SCREEN: usize = 40;
const SCREEN_WIDTH: usize = 120;
const KINDS_OF_FAILURE_SHOWN: usize = 5;
/// Follows a waiting time that leaves out requests.
const FOOTNOTE: &str = " *";

/// Unless `is_full`, it has as much as fits a screen. For a sweep or a search that is always a line
/// for each scenario.
pub(super) fn render(results: &Results, is_full: bool) -> String {
    let (mut parts, overview) = (vec![heading(results)], Overview::of(results));
    if is_full {
        parts.extend(details(results, Detail::All));
    } else if overview.is_none() {
        parts.extend(one_screen(results));
    }
    parts.extend(overview.map(|overview| at_a_glance(results, &overview, is_full)));
    parts.extend(
        overview::conclusion(results).map(|lines| lines.map(|line| printable(&line)).join("\n")),
    );
    parts.join("\n\n") + "\n"
}

/// The first of several ever shorter forms that fits, or else the shortest.
fn one_screen(results: &Results) -> Vec<String> {
    let fits = |parts: &Vec<String>| {
        parts.iter().map(|part| part.lines().count() + 1).sum::<usize>() <= SCREEN
    };
    let mut forms = vec![details(results, Detail::WithAgents), details(results, Detail::Results)];
    let overview = Overview::of_any(results);
    if results.scenarios.len() > 1 && !overview.columns.is_empty() {
        let (glance, hidden) =
            (at_a_glance(results, &overview, false), hidden_rows::beyond(results, Detail::Results));
        let later = results
            .scenarios
            .iter()
            .skip(1)
            .take(SCREEN)
            .map(|one| differences(results, one, &hidden));
        forms.extend([[glance.clone()].into_iter().chain(later).collect(), vec![glance]]);
    }
    forms.swap_remove(forms.iter().position(fits).unwrap_or(forms.len() - 1))
}

/// Unless `is_full`, it has the search's columns and as many more as fit.
fn at_a_glance(results: &Results, overview: &Overview<'_>, is_full: bool) -> String {
    let fewest = if is_full { usize::MAX } else { overview.searched.max(2) };
    let with = |count| rows_of_scenarios(results, overview, &overview.columns[..count], is_full);
    let fits = |text: &String| text.lines().all(|line| line.chars().count() <= SCREEN_WIDTH);
    let most = overview.columns.len();
    (fewest..=most).rev().map(with).find(fits).unwrap_or_else(|| with(fewest.min(most)))
}

fn rows_of_scenarios(
    results: &Results,
    overview: &Overview<'_>,
    columns: &[&str],
    is_full: bool,
) -> String {
    let is_search = results.best.is_some();
    let most = if is_full {
        usize::MAX
    } else if is_search {
        MOST_SEARCH_ROWS
    } else {
        MOST_SWEEP_ROWS
    };
    let mut misleading = 0;
    let rows = overview.rows.iter().take(most).map(|scenario| {
        let is_misleading = scenario.left_waiting().iter().any(|queue| queue.is_misleading);
        misleading += usize::from(is_misleading);
        let flagged = waiting_times_with_gaps([scenario]);
        let mut cells = vec![printable(&scenario.name) + if is_misleading { " !" } else { "" }];
        cells.extend(columns.iter().map(|&name| {
            let estimate = scenario.estimate(name).unwrap_or_default();
            estimate.to_string() + if flagged.contains(name) { FOOTNOTE } else { "" }
        }));
        cells.push(scenario.replications.len().to_string());
        cells.extend(scenario.verdict.iter().map(|verdict| printable(&verdict.to_string())));
        cells
    });
    let rows: Vec<_> = rows.collect();
    let has_footnote =
        rows.iter().any(|cells| cells[1..].iter().any(|cell| cell.ends_with(FOOTNOTE)));
    let headings = ["scenario"].iter().chain(columns).chain(&["replications"]);
    let headings: Vec<_> =
        headings.chain(is_search.then_some(&"verdict")).map(|name| printable(name)).collect();
    let mut text = table(&headings, columns.len() + 1, rows.into_iter());
    if has_footnote {
        text += &format!("\n{FOOTNOTE} leaves out requests still waiting at the end");
    }
    if misleading > 0 {
        text += "\n ! so many were left waiting at the end that its times are MISLEADING";
    }
    if let more @ 1.. = overview.rows.len().saturating_sub(most) {
        text += &format!("\nAnd {more} more scenarios.");
    }
    if !is_full {
        text += "\n--full-table prints every statistic of every scenario.";
    }
    text
}

fn details(results: &Results, detail: Detail) -> Vec<String> {
    let (scenarios, trivial) = (&results.scenarios, hidden_rows::trivial(results));
    let hidden = &trivial | &hidden_rows::beyond(results, detail);
    let mut parts = Vec::new();
    parts.extend(scenarios.iter().map(|one| estimates(one, &hidden)));
    if detail == Detail::All && !trivial.is_empty() {
        let plural = if trivial.len() == 1 { " that is" } else { "s that are" };
        parts.push(format!(
            "Left out: {} statistic{plural} always 0 or always 100%. --out writes them all.",
            trivial.len()
        ));
    }
    let later = scenarios.iter().skip(1);
    parts.extend(later.map(|one| differences(results, one, &hidden)));
    if detail != Detail::All && !hidden.is_empty() {
        parts.push(format!(
            "Left out: {} of the statistics. --full-table prints more, and --out writes them all.",
            hidden.len()
        ));
    }
    parts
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
    if let Some(unit) = TimeUnit::of(results) {
        heading += &format!(", time in {}", unit.plural());
    }
    if let Some(number) = settings.only {
        heading += &format!(", only replication {number}");
    }
    let fixed = settings.parameters.iter().filter(|one| !one.is_varied());
    let fixed: Vec<_> =
        fixed.map(|one| printable(&format!("{}={}", one.name, one.value(0)))).collect();
    if !fixed.is_empty() {
        heading += &format!("\nwith {}", fixed.join(", "));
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
    let warm_up = settings.warm_up;
    let mut unsettled = results
        .scenarios
        .iter()
        .filter_map(|one| Some((one.unsettled(warm_up).first()?.name, one)));
    if let Some((name, scenario)) = unsettled.next() {
        let more = match unsettled.count() {
            0 => String::new(),
            more => format!(", and {more} more of the scenarios"),
        };
        let [name, scenario] = [name, &scenario.name].map(printable);
        heading += &format!("\nThe warm-up looks too short for `{name}` in `{scenario}`{more}.");
    }
    heading
}

fn estimates(scenario: &ScenarioResults, hidden: &BTreeSet<&str>) -> String {
    let flagged = waiting_times_with_gaps([scenario]);
    let shown = scenario.statistics.iter().filter(|(name, _)| !hidden.contains(name.as_str()));
    let rows = shown.map(|(name, statistic)| row(&name, statistic.estimate, &flagged));
    let table = table(&["statistic", "mean", "half-width", "replications"], 3, rows);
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
    let measures: BTreeSet<_> = scenario.asked_for().into_iter().map(|one| &*one.name).collect();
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
    let table = table(&["statistic", "difference", "half-width", "pairs", "verdict"], 3, rows);
    let baseline = &results.scenarios[0].name;
    format!("Scenario {} minus {}\n{table}", printable(&scenario.name), printable(baseline))
}

fn row(name: &str, estimate: Estimate, flagged: &BTreeSet<&str>) -> Vec<String> {
    let (mean, half_width) = estimate.rounded();
    let name = printable(name) + if flagged.contains(name) { FOOTNOTE } else { "" };
    [name, mean, half_width, estimate.replications.to_string()].into()
}

/// The first column has names, and so many after it have numbers.
fn table(
    columns: &[impl ToString],
    numeric: usize,
    rows: impl Iterator<Item = Vec<String>>,
) -> String {
    let mut table = Table::new();
    table
        .load_style(presets::NOTHING)
        .set_header(columns.iter().map(ToString::to_string))
        .add_rows(rows);
    for numbers in table.column_iter_mut().skip(1).take(numeric) {
        numbers.set_cell_alignment(CellAlignment::Right);
    }
    table.trim_fmt()
}
