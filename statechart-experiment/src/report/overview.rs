//! A sweep or a search at a glance: a row for each scenario, and the few statistics that matter.

use std::collections::BTreeSet;

use statechart_runtime::stats::MeasureSource;

use super::numbers::exact;
use crate::experiment::search::{Direction, Search};
use crate::experiment::{Best, Results, ScenarioResults, Verdict};

const MOST_COLUMNS: usize = 5;

pub(crate) struct Overview<'a> {
    /// The search's statistics, then the modeller's own, then those of resources, stores and tanks.
    pub columns: Vec<&'a str>,
    /// How many of those are the search's.
    #[cfg_attr(
        not(feature = "cli"),
        expect(dead_code, reason = "only the terminal has to choose")
    )]
    pub searched: usize,
    /// In a search, the chosen and the undecided come first, and then those whose objective is nearest.
    pub rows: Vec<&'a ScenarioResults>,
}

impl<'a> Overview<'a> {
    /// `None` for an experiment that neither varies a parameter nor searches.
    pub fn of(results: &'a Results) -> Option<Self> {
        let search = results.settings.search.as_ref().filter(|_| results.best.is_some());
        let is_sweep = results.settings.parameters.iter().any(|one| one.is_varied());
        (search.is_some() || is_sweep).then(|| Self::of_any(results))
    }

    pub fn of_any(results: &'a Results) -> Self {
        let search = results.settings.search.as_ref().filter(|_| results.best.is_some());
        let all = results.scenarios.iter().map(|scenario| &scenario.statistics);
        // A store or tank has seven measures, which would crowd out all the rest.
        let from = |source| {
            let measures = all.clone().flat_map(|one| &one.measures);
            measures.filter(move |one| one.source == source).map(|one| &*one.name)
        };
        let of_stocks = from(MeasureSource::Contents).chain(from(MeasureSource::Transfers));
        let later: BTreeSet<_> = of_stocks.clone().collect();
        let asked_for = results.scenarios.iter().flat_map(ScenarioResults::asked_for);
        let measures = asked_for.map(|one| &*one.name).filter(|name| !later.contains(name));
        let resources = all.clone().flat_map(|one| &one.resources);
        let resources = resources.flat_map(|one| [&*one.waiting_time.name, &*one.utilisation.name]);
        let searched = || search.into_iter().flat_map(Search::statistics);
        let (mut columns, most) = (Vec::new(), MOST_COLUMNS.max(searched().count()));
        for name in searched().chain(measures).chain(resources).chain(of_stocks) {
            if columns.len() < most && !columns.contains(&name) {
                columns.push(name);
            }
        }
        let mut rows: Vec<_> = results.scenarios.iter().collect();
        if let Some(objective) = search.and_then(|search| search.objective.as_ref()) {
            let rank = |one: &ScenarioResults| {
                let mean = one.estimate(&objective.statistic).and_then(|estimate| estimate.mean);
                let is_out = !matches!(one.verdict, Some(Verdict::Chosen | Verdict::Contender));
                (is_out, mean.map_or(f64::INFINITY, |mean| objective.direction.orient(mean)))
            };
            let mut ranked: Vec<_> = rows.iter().map(|&one| (rank(one), one)).collect();
            ranked.sort_by(|(a, _), (b, _)| a.0.cmp(&b.0).then(a.1.total_cmp(&b.1)));
            let lead = ranked.first().filter(|(rank, _)| !rank.0).map(|(rank, _)| rank.1);
            if let Some(lead) = lead {
                let distance =
                    |(is_out, mean): (bool, f64)| if is_out { (mean - lead).abs() } else { -1.0 };
                ranked.sort_by(|(a, _), (b, _)| distance(*a).total_cmp(&distance(*b)));
            }
            rows = ranked.into_iter().map(|(_, one)| one).collect();
        }
        let searched = columns.iter().filter(|&&name| searched().any(|one| one == name)).count();
        Self { columns, searched, rows }
    }
}

/// What the search has found, and then what that rests on.
pub(crate) fn conclusion(results: &Results) -> Option<[String; 2]> {
    let search = results.settings.search.as_ref()?;
    let objective = search.objective.as_ref()?;
    let count = |is_such: fn(&Verdict) -> bool| {
        results.scenarios.iter().filter(|one| one.verdict.as_ref().is_some_and(is_such)).count()
    };
    let limits = search.constraints.iter().map(|one| {
        let side = if one.direction == Direction::Low { "at most" } else { "at least" };
        format!(
            "{} {side} {} (give or take {})",
            one.statistic,
            exact(one.limit),
            exact(one.tolerance)
        )
    });
    let limits = limits.collect::<Vec<_>>().join(" and ");
    let sure = format!("With {}% confidence", exact(results.settings.confidence * 100.0));
    let (headline, mut reason) = match results.best.as_ref()? {
        Best::Scenario(name) => {
            let extreme = if objective.direction == Direction::Low { "lowest" } else { "highest" };
            let among =
                if limits.is_empty() { limits } else { format!(", of those with {limits}") };
            let (statistic, within) = (&objective.statistic, exact(objective.within));
            (
                format!("The best scenario is {name}."),
                format!("{sure} it has the {extreme} {statistic}, to within {within}{among}."),
            )
        }
        Best::NoneFeasible => {
            ("No scenario is feasible.".into(), format!("{sure} none has {limits}."))
        }
        Best::Undecided => {
            let reason = match count(|verdict| *verdict == Verdict::Contender) {
                0 => "No scenario that could be judged is feasible.".into(),
                left => format!(
                    "It ended with {left} undecided. Allow more replications, or wider differences and tolerances."
                ),
            };
            ("The search cannot tell which scenario is best.".into(), reason)
        }
    };
    if let unjudged @ 1.. = count(|verdict| matches!(verdict, Verdict::Failed | Verdict::Lacks(_)))
    {
        reason += &format!(
            " That leaves out {unjudged} in which a replication failed or lacked a statistic."
        );
    }
    let chosen = results.scenarios.iter().filter(|one| one.verdict == Some(Verdict::Chosen));
    for queue in chosen.flat_map(ScenarioResults::left_waiting).filter(|queue| queue.is_misleading)
    {
        reason += &format!(
            " But beware: its {} leaves out requests that were stuck at the end.",
            queue.waiting_time
        );
    }
    Some([headline, reason])
}
