//! Turns what happens in spaces into a replay's rows.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;

use serde_json::{Value, json};

use super::{Follower, Inbox};
use crate::agent::id::RawAgentId;
use crate::model::ModelState;
use crate::recording::Table;
use crate::replay::surroundings::Space;
use crate::space::{
    Edges, Location, Movement, NodeIndex, Position, Shape, SpaceEvent, SpaceId, SpaceInfo,
};
use crate::storage::Map;

/// A [`SpaceEvent`] that borrows nothing.
pub(super) struct Note(SpaceId, Change);

enum Change {
    /// With the columns of a row of [`Space::moves`].
    Move(RawAgentId, [f64; 4], f64),
    Value((i32, i32), String),
    Link(NodeIndex, NodeIndex, bool),
}

#[derive(Default)]
pub(super) struct Known {
    /// The position of each space in the recording, and whether its links lead one way.
    spaces: Map<SpaceId, (u32, bool)>,
    /// The position of each layer, and the width of its grid.
    layers: Map<SpaceId, (u32, u32)>,
}

fn columns(from: Position, to: Option<Position>) -> [f64; 4] {
    let point = |position| match position {
        Position::Cell((x, y)) => [x.into(), y.into()],
        Position::Point(point) => [point.x, point.y],
        Position::Location(_) => unreachable!("a way stays in its space"),
    };
    let Position::Location(from) = from else {
        let ([x, y], [u, v]) = (point(from), to.map_or([0.0; 2], point));
        return [x, y, u, v];
    };
    let to = if let Some(Position::Location(to)) = to { to } else { from };
    let (behind, ahead) = match (from, to) {
        (Location::Between { from, to, .. }, _) | (_, Location::Between { from, to, .. }) => {
            (from, to)
        }
        (Location::At(from), Location::At(to)) => (from, to),
    };
    let share = |location| match location {
        Location::At(node) => f64::from(u8::from(node != behind)),
        Location::Between { from, share, .. } if from == behind => share,
        Location::Between { share, .. } => 1.0 - share,
    };
    [behind.index() as f64, ahead.index() as f64, share(from), share(to)]
}

pub(super) fn follow(state: &ModelState, inbox: Inbox) {
    state.observe_spaces(move |event: &SpaceEvent<'_>| {
        let moved = |columns, until| Some(Change::Move(event.agent?.0, columns, until));
        let change = || match event.movement {
            Movement::Placed(at) => moved(columns(at, None), 0.0),
            Movement::Travels { to, until, .. } if until <= event.time => {
                moved(columns(to, None), 0.0)
            }
            Movement::Travels { from, to, until } => moved(columns(from, Some(to)), until),
            Movement::Removed => moved([f64::NAN, 0.0, 0.0, 0.0], 0.0),
            Movement::Value(cell, value) => Some(Change::Value(cell, format!("{value:?}"))),
            Movement::Link(from, to, length) => Some(Change::Link(from, to, length.is_some())),
            // The nodes are listed when the recording ends.
            Movement::NodeAdded(_) => None,
        };
        if let Some(change) = inbox.0.upgrade().and_then(|_| change()) {
            inbox.push(|| super::Note::Space(Note(event.space, change)));
        }
    });
}

fn describe(SpaceInfo { name, shape, .. }: &SpaceInfo) -> Value {
    match shape {
        Shape::Grid { size, edges, .. } => {
            json!({ "name": name, "kind": "grid", "size": size, "isWrapped": *edges == Edges::Wrapped })
        }
        Shape::Plane { size, edges } => {
            let size = [size.x, size.y];
            json!({ "name": name, "kind": "plane", "size": size, "isWrapped": *edges == Edges::Wrapped })
        }
        Shape::Network { nodes, .. } => {
            let nodes: Vec<_> = nodes.iter().map(|node| node.map(|at| [at.x, at.y])).collect();
            json!({ "name": name, "kind": "network", "nodes": nodes })
        }
    }
}

impl Follower {
    /// Records the links and cells of any space or layer that has been added since the last step.
    pub(super) fn add_new_spaces(&mut self, state: &ModelState) {
        if self.spaces.spaces.len() + self.spaces.layers.len() == state.extensions.spaces.len() {
            return;
        }
        for space in state.spaces() {
            let next = self.around.spaces.len() as u32;
            let is_directed = matches!(space.shape, Shape::Network { is_directed: true, .. });
            let (number, _) = *self.spaces.spaces.entry(space.id).or_insert((next, is_directed));
            if number == next {
                self.around
                    .spaces
                    .push(Space { description: describe(&space), moves: Table::default() });
            }
            match space.shape {
                Shape::Network { links, .. } if number == next => {
                    for (from, to, _) in links {
                        self.add_movement(state, Note(space.id, Change::Link(from, to, true)));
                    }
                }
                Shape::Grid { size, layers, .. } => {
                    for (id, name) in layers {
                        self.add_layer(state, (id, name), (number, size.0));
                    }
                }
                _ => {}
            }
        }
    }

    fn add_layer(
        &mut self,
        state: &ModelState,
        (id, name): (SpaceId, String),
        (grid, width): (u32, u32),
    ) {
        let (around, recording) = (&mut self.around, &mut self.recording);
        let number = around.layers.len() as u32;
        if self.spaces.layers.try_insert(id, (number, width)).is_err() {
            return;
        }
        let mut fill = None;
        for (cell, value) in (0..).zip(state.layer_values(id)) {
            let text = recording.texts.add(value);
            if *fill.get_or_insert(text) != text && recording.has_room() {
                around.cells.push(&mut recording.steps, number, [cell, text], []);
            }
        }
        around.layers.extend(fill.map(|fill| (name, grid as usize, fill)));
    }

    pub(super) fn add_movement(&mut self, state: &ModelState, Note(space, change): Note) {
        match change {
            Change::Move(id, columns, until) => {
                let Some(agent) = self.number(state, id) else { return };
                let moves = &mut self.around.spaces[self.spaces.spaces[&space].0 as usize].moves;
                let words = columns.map(|column| (column as f32).to_bits());
                moves.push(&mut self.recording.steps, agent.0, words, [until]);
            }
            Change::Value((x, y), value) => {
                let (layer, width) = self.spaces.layers[&space];
                let words = [y as u32 * width + x as u32, self.recording.texts.add(value)];
                self.around.cells.push(&mut self.recording.steps, layer, words, []);
            }
            Change::Link(from, to, exists) => {
                let (network, is_directed) = self.spaces.spaces[&space];
                let (from, to) = if is_directed || from < to { (from, to) } else { (to, from) };
                let words = [from.index() as u32, to.index() as u32, exists.into()];
                self.around.links.push(&mut self.recording.steps, network, words, []);
            }
        }
    }

    /// Networks may have gained nodes, and points to draw them at.
    pub(super) fn describe_spaces_again(&mut self, state: &ModelState) {
        for space in state.spaces() {
            if let Some(&(number, _)) = self.spaces.spaces.get(&space.id) {
                self.around.spaces[number as usize].description = describe(&space);
            }
        }
    }
}
