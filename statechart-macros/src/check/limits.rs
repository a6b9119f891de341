//! Refuses a chart that is past the limits.

use crate::diagnostic::{Diagnostics, Place};
use crate::graph::Graph;
use crate::limits::{LEVELS, ROWS, STATES};
use crate::syntax::Chart;

pub fn check_size(chart: &Chart, diagnostics: &mut Diagnostics) -> Option<()> {
    let states = &chart.states[1..];
    let too_deep = states.iter().find(|state| state.depth > LEVELS);
    let mut targets = chart.triggers().flat_map(|(_, trigger)| trigger.targets());
    let excesses = [
        (states.get(STATES).map(|it| (&it.name.ident).into()), STATES, "states"),
        (too_deep.map(|it| (&it.name.ident).into()), LEVELS, "levels of states"),
        (chart.triggers().nth(ROWS).map(|it| it.1.keyword.into()), ROWS, "triggers"),
        (targets.nth(ROWS).map(|it| it.place), ROWS, "transitions"),
    ];
    let mut verdict = Some(());
    for (first_too_many, limit, what) in excesses {
        if let Some(place) = first_too_many {
            refuse(place, limit, what, diagnostics);
            verdict = None;
        }
    }
    verdict
}

pub fn check_memory(graph: &Graph, diagnostics: &mut Diagnostics) -> Option<()> {
    let mut total = 0;
    for (state, (lanes, remembered)) in
        graph.lanes().into_iter().zip(graph.remembered()).enumerate()
    {
        total += if remembered { lanes } else { 0 };
        if total > ROWS {
            let place = (&graph.name(state).ident).into();
            refuse(place, ROWS, "regions that history remembers", diagnostics);
            return None;
        }
    }
    Some(())
}

fn refuse(place: Place, limit: usize, what: &str, diagnostics: &mut Diagnostics) {
    diagnostics
        .error(
            place,
            format!("a chart can have at most {limit} {what}, and this is past the limit"),
        )
        .help("split the chart among several agents, or keep what varies in a field of the agent");
}
