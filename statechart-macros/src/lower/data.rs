//! Where each state's data is kept, and what hands it on.

use super::{Site, Tables, Uses, slots};
use crate::syntax::{Code, StateId, Target};

pub struct DataRow {
    pub storage: Storage,
    /// Its place among the arguments of a request: how many states around it have parameters.
    pub level: usize,
    /// Whether history can bring back it or a state inside it.
    pub has_history: bool,
    /// The code that makes the data.
    pub site: Site,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Storage {
    /// Shared with states that are never active together.
    Slot(usize),
    /// Its own, because history can bring the state back.
    Kept,
}

/// A target with a `move`, and the fields that it takes.
pub struct Handover<'a> {
    pub target: &'a Target,
    pub moves: Vec<Move<'a>>,
}

pub struct Move<'a> {
    pub owner: StateId,
    pub field: &'a proc_macro2::Ident,
    pub to: StateId,
    pub position: usize,
}

impl<'a> Tables<'a> {
    /// The expressions that are evaluated to make a state's data.
    pub fn values(&self, id: StateId) -> impl Iterator<Item = &'a Code> + use<'a> {
        let graph = self.graph;
        let defaults = graph.initial_of(id).into_iter().flat_map(|it| &it.arguments);
        defaults.chain(graph.chart.states[id].fields.iter().filter_map(|it| Some(it.value()?.0)))
    }

    pub(super) fn add_data(&mut self) {
        let (graph, chart) = (self.graph, self.graph.chart);
        if !chart.has_data() {
            return;
        }
        let restorable = graph.restorable();
        let own = |id: StateId| usize::from(chart.states[id].has_data() && !restorable[id]);
        let first_slots = slots::offsets(chart, &chart.widths(own), own);
        for (id, state) in chart.states.iter().enumerate() {
            let row = state.has_data().then(|| {
                let uses = self.values(id).map(Uses::of).fold(Uses::default(), |all, it| all | it);
                let mentions_cx = self.values(id).any(|it| it.cx_token.is_some());
                let around = chart.outwards(id).skip(1);
                DataRow {
                    storage: if restorable[id] {
                        Storage::Kept
                    } else {
                        Storage::Slot(first_slots[id])
                    },
                    level: around.filter(|&it| !chart.states[it].parameters().is_empty()).count(),
                    has_history: restorable[id..state.end].contains(&true),
                    site: self.site(uses, mentions_cx, || format!("{}/let", state.name.text)),
                }
            });
            self.data.push(row);
        }
        for transition in &graph.transitions {
            let (from, scope) = (transition.from, transition.trigger.scope);
            let moves = transition.target.moves().filter_map(|(to, position, name)| {
                let (owner, _) = chart.seen(from, scope).find(|it| it.1.name == *name)?;
                Some(Move { owner, field: name, to: graph.find(to)?, position })
            });
            let moves: Vec<_> = moves.collect();
            if !moves.is_empty() {
                self.handovers.push(Handover { target: transition.target, moves });
            }
        }
    }

    pub fn data(&self, id: StateId) -> Option<&DataRow> {
        self.data.get(id)?.as_ref()
    }

    /// How many states can be given arguments by one request.
    pub fn levels(&self) -> usize {
        let states = self.graph.chart.states.iter().zip(&self.data);
        let with_parameters = states.filter(|it| !it.0.parameters().is_empty());
        with_parameters.filter_map(|it| Some(it.1.as_ref()?.level + 1)).max().unwrap_or(0)
    }
}
