//! Tables with a row for each name and a column for each scenario, cut to a readable length.

use std::collections::BTreeMap;

use maud::{Markup, html};
use statechart_runtime::stats::{AgentStatistics, Distribution, PartKind, ResourceStatistics};

use crate::experiment::{Results, ScenarioResults, Statistic};

/// A model may record each of a million agents by itself, or give each a measure.
const MOST_SUBJECTS: usize = 12;
const MOST_MEASURES: usize = 40;

/// The statistic, resource or agent of one name, in every scenario.
pub(super) struct Row<'a, T> {
    pub name: &'a str,
    /// One for each scenario.
    pub cells: Vec<Option<T>>,
}

impl<'a, T: Copy> Row<'a, T> {
    /// The scenarios that have it, each with its position.
    pub fn present(&self) -> impl Iterator<Item = (usize, T)> {
        let cells = self.cells.iter().enumerate();
        cells.filter_map(|(scenario, &cell)| Some((scenario, cell?)))
    }

    /// A row made of one part of each cell.
    pub fn part<U>(&self, name: &'a str, part: impl Fn(T) -> Option<U>) -> Row<'a, U> {
        let cells = self.cells.iter().map(|cell| cell.and_then(&part)).collect();
        Row { name, cells }
    }
}

pub(super) struct ByScenario<'a, T> {
    pub rows: Vec<Row<'a, T>>,
    left_out: usize,
}

impl<'a, T> ByScenario<'a, T> {
    /// The first `most` names that `items` gives for any scenario, in the order met.
    pub fn of<I: IntoIterator<Item = (&'a str, T)>>(
        results: &'a Results,
        most: usize,
        items: impl Fn(&'a ScenarioResults) -> I,
    ) -> Self {
        let (mut rows, mut positions) = (Vec::new(), BTreeMap::new());
        for (place, scenario) in results.scenarios.iter().enumerate() {
            for (name, item) in items(scenario) {
                let next = positions.len();
                let position = *positions.entry(name).or_insert(next);
                if position == rows.len() && position < most {
                    let cells = results.scenarios.iter().map(|_| None).collect();
                    rows.push(Row { name, cells });
                }
                if let Some(row) = rows.get_mut(position) {
                    row.cells[place] = Some(item);
                }
            }
        }
        let left_out = positions.len() - rows.len();
        Self { rows, left_out }
    }

    /// Says how many rows were left out, if any.
    pub fn remainder(&self) -> Markup {
        html! {
            @if self.left_out > 0 {
                p.note { "And " (self.left_out) " more, which summary.csv and results.json list." }
            }
        }
    }
}

pub(super) fn measures(results: &Results) -> ByScenario<'_, &Statistic> {
    ByScenario::of(results, MOST_MEASURES, |scenario| {
        scenario.asked_for().into_iter().map(|one| (&*one.name, one))
    })
}

/// Those with a histogram or periods.
pub(super) fn distributions(results: &Results) -> ByScenario<'_, &Distribution<Statistic>> {
    ByScenario::of(results, MOST_SUBJECTS, |scenario| {
        let is_plotted = |kind| matches!(kind, PartKind::Bin { .. } | PartKind::Period { .. });
        let all = scenario.statistics.distributions.iter();
        let plotted = all.filter(move |one| one.parts.iter().any(|part| is_plotted(part.kind)));
        plotted.map(|one| (&*one.name, one))
    })
}

/// The minimum and the maximum of each distribution in which they differ.
pub(super) fn extremes(results: &Results) -> ByScenario<'_, &Statistic> {
    ByScenario::of(results, 2 * MOST_MEASURES, |scenario| {
        let all = scenario.statistics.distributions.iter().map(|one| {
            let parts =
                one.parts.iter().filter(|part| matches!(part.kind, PartKind::Min | PartKind::Max));
            parts.map(|part| &part.value).collect::<Vec<_>>()
        });
        let varied = all.filter(|both| both.iter().any(|one| one.values != both[0].values));
        varied.flatten().map(|one| (&*one.name, one))
    })
}

/// Some statistics of each resource. Those of a shared queue have one name, and so one row.
pub(super) fn of_resources<'a, const N: usize, S: Into<Option<&'a Statistic>>>(
    results: &'a Results,
    parts: impl Fn(&'a ResourceStatistics<Statistic>) -> [S; N] + Copy,
) -> ByScenario<'a, &'a Statistic> {
    ByScenario::of(results, MOST_SUBJECTS * N, |scenario| {
        scenario
            .statistics
            .resources
            .iter()
            .flat_map(parts)
            .filter_map(Into::into)
            .map(|one| (&*one.name, one))
    })
}

/// Those with a chart or a mailbox, and whole populations before single agents.
pub(super) fn agents(results: &Results) -> ByScenario<'_, &AgentStatistics<Statistic>> {
    ByScenario::of(results, MOST_SUBJECTS, |scenario| {
        let shown = scenario
            .agents()
            .filter_map(|(one, is_resource)| (!is_resource).then_some(one))
            .filter(|one| !one.charts.is_empty() || one.messages.is_some());
        let (populations, singles): (Vec<_>, Vec<_>) = shown.partition(|one| one.is_population);
        populations.into_iter().chain(singles).map(|one| (&*one.name, one))
    })
}
