//! A chart as nested boxes in HTML, for the report and the replay.

use alloc::vec::Vec;
use alloc::{format, vec};

use maud::{Markup, html};

/// The style sheet of the boxes. A state is shaded by its `--shade`, from 0 to 1.
pub const STYLE: &str = include_str!("boxes.css");

/// One state. The first of a chart is the chart's own level.
pub struct StateBox<'a> {
    /// As declared.
    pub name: &'a str,
    /// The position of the state around it.
    pub parent: Option<usize>,
    /// Whether its substates are regions.
    pub is_parallel: bool,
    /// Whether it ends the chart.
    pub is_final: bool,
    /// Whether to mark it as never entered.
    pub is_unvisited: bool,
    /// From 0 for white to 1.
    pub shade: f64,
    /// What follows its name.
    pub remark: Markup,
}

/// One transition, which is listed in the state that it is written in.
pub struct EdgeLine<'a> {
    /// The positions of its states.
    pub ends: (usize, usize),
    /// That of its trigger.
    pub keyword: &'a str,
    /// What stands in its trigger's parentheses.
    pub trigger: &'a str,
    /// What follows its target.
    pub remark: Markup,
}

/// The contents of a chart's own level. States come in declaration order.
pub fn draw(states: &[StateBox<'_>], edges: &[EdgeLine<'_>]) -> Markup {
    let mut boxes = Boxes {
        states,
        substates: vec![Vec::new(); states.len()],
        edges: vec![Vec::new(); states.len()],
    };
    for (id, state) in states.iter().enumerate() {
        state.parent.inspect(|&parent| boxes.substates[parent].push(id));
    }
    edges.iter().for_each(|edge| boxes.edges[edge.ends.0].push(edge));
    boxes.contents(0)
}

struct Boxes<'a> {
    states: &'a [StateBox<'a>],
    substates: Vec<Vec<usize>>,
    edges: Vec<Vec<&'a EdgeLine<'a>>>,
}

impl Boxes<'_> {
    fn state(&self, id: usize) -> Markup {
        let state = &self.states[id];
        let is_region = state.parent.is_some_and(|parent| self.states[parent].is_parallel);
        html! {
            .state.composite[!self.substates[id].is_empty()].region[is_region].final[state.is_final]
                .unvisited[state.is_unvisited] style={ "--shade:" (format!("{:.2}", state.shade)) } {
                .head {
                    b { (state.name) @if state.is_parallel { small { " parallel" } } }
                    (state.remark)
                }
                (self.contents(id))
            }
        }
    }

    fn contents(&self, id: usize) -> Markup {
        html! {
            @if !self.edges[id].is_empty() {
                ul.edges { @for edge in &self.edges[id] { li {
                    span { "→ " (self.states[edge.ends.1].name) " " (edge.remark) }
                    " " code { (edge.keyword) @if !edge.trigger.is_empty() { "(" (edge.trigger) ")" } }
                } } }
            }
            @if !self.substates[id].is_empty() {
                .substates { @for &substate in &self.substates[id] { (self.state(substate)) } }
            }
        }
    }
}
