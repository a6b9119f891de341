//! The rules of the language. Every broken one is reported.

mod combinations;
mod comparison;
mod coverage;
mod data;
mod dead_code;
mod history;
mod limits;
mod names;
mod outcomes;
mod preemption;
mod reachable;
mod requests;
mod seize;
mod states;
mod transitions;
mod triggers;
mod ungranted;

use crate::diagnostic::Diagnostics;
use crate::graph::Graph;
use crate::syntax::Chart;

/// `None` if the chart is too large to go on with.
pub fn chart<'a>(chart: &'a Chart, diagnostics: &mut Diagnostics) -> Option<Graph<'a>> {
    limits::check_size(chart, diagnostics)?;
    let mut graph = names::resolve(chart, diagnostics);
    limits::check_memory(&graph, diagnostics)?;
    states::check(&graph, diagnostics);
    triggers::check(chart, diagnostics);
    transitions::check(&graph, diagnostics);
    data::check(&graph, diagnostics);
    outcomes::check(&graph, diagnostics);
    history::check(&graph, diagnostics);
    seize::check(&graph, diagnostics);
    preemption::check(&graph, diagnostics);
    dead_code::check(&graph, diagnostics);
    let open = coverage::open_states(&graph);
    graph.open = open.filter(|root| combinations::are_few(chart, root, diagnostics));
    Some(graph)
}
