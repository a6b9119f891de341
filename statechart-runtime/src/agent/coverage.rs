//! Which of a chart's states and edges a test has reached.

use alloc::sync::Arc;
use alloc::vec::Vec;
use core::any::TypeId;
use core::fmt;
use core::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::event::TraceEvent;
use super::{Chart, ChartEvent};
use crate::chart::{Edge, Layout};

/// Notes the states that have been entered and the edges that have been taken, in any number of
/// machines and models. It prints as a list of what is missing.
///
/// Give its [`observer`](Self::observer) to `Machine::observe`, `Model::observe` or `observe_all`.
#[derive(Clone)]
pub struct Coverage {
    chart: TypeId,
    layout: &'static Layout,
    states: Arc<[AtomicBool]>,
    edges: Arc<[AtomicBool]>,
}

fn unreached<'a, T>(
    rows: &'static [T],
    marks: &'a [AtomicBool],
) -> impl Iterator<Item = &'static T> + use<'a, T> {
    rows.iter().zip(marks).filter(|(_, mark)| !mark.load(Relaxed)).map(|(row, _)| row)
}

impl Coverage {
    /// Of a chart that has not run yet.
    pub fn of<C: Chart>() -> Self {
        let marks = |len| (0..len).map(|_| AtomicBool::new(false)).collect();
        Self {
            chart: TypeId::of::<C>(),
            layout: C::LAYOUT,
            states: marks(C::LAYOUT.states.len()),
            edges: marks(C::LAYOUT.edges.len()),
        }
    }

    /// An observer that adds to this coverage, and passes over the events of other charts.
    pub fn observer(&self) -> impl FnMut(&ChartEvent) + Send + Sync + use<> {
        let coverage = self.clone();
        move |event| {
            if event.origin.chart_id == Some(coverage.chart) {
                coverage.note(event.raw);
            }
        }
    }

    pub(crate) fn note(&self, event: TraceEvent) {
        match event {
            TraceEvent::Entered(state) => self.states[state.index()].store(true, Relaxed),
            TraceEvent::Transition { edge, .. } => self.edges[edge.index()].store(true, Relaxed),
            _ => {}
        }
    }

    /// The names of the states that have never been entered.
    pub fn missing_states(&self) -> Vec<&'static str> {
        unreached(&self.layout.states[1..], &self.states[1..]).map(|state| state.name).collect()
    }

    /// The edges that have never been taken.
    pub fn missing_edges(&self) -> Vec<&'static Edge> {
        unreached(self.layout.edges, &self.edges).collect()
    }

    /// Whether every state has been entered and every edge taken.
    pub fn is_complete(&self) -> bool {
        self.missing_states().is_empty() && self.missing_edges().is_empty()
    }
}

impl fmt::Display for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (layout, states, edges) = (self.layout, self.missing_states(), self.missing_edges());
        let (all_states, all_edges) = (layout.states.len() - 1, layout.edges.len());
        write!(f, "{}: {} of {all_states} states", layout.name(), all_states - states.len())?;
        write!(f, " and {} of {all_edges} edges", all_edges - edges.len())?;
        for state in states {
            write!(f, "\nnever entered: {state}")?;
        }
        for edge in edges {
            let (from, to) = (layout.state(edge.from).name, layout.state(edge.to).name);
            write!(f, "\nnever taken: {from} {} => {to}", layout.trigger(edge.trigger))?;
        }
        Ok(())
    }
}

impl fmt::Debug for Coverage {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}
