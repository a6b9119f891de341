//! What a diagram shows, whichever program draws it.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;

use super::keyword;
use crate::chart::{Edge, EdgeKind, Layout, StateId, Trigger, TriggerKind};

/// Something that an arrow can touch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct Node {
    pub state: StateId,
    pub role: Role,
}

/// Neither Mermaid nor Graphviz draws an arrow between a box and itself or its contents, so such
/// arrows use a marker that stands in for the box.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Role {
    State,
    /// Inside a state, for the triggers that apply whichever substate is active.
    Anywhere,
    /// Inside a state, as the target of its own substates.
    Beginning,
    /// Beside a state, on the way out of it and back in.
    Reentry,
    History,
    DeepHistory,
}

impl Role {
    fn of(self, state: StateId) -> Node {
        Node { state, role: self }
    }

    /// What tells a marker's identifier from its state's.
    pub fn suffix(self) -> &'static str {
        match self {
            Self::State => "",
            Self::Anywhere => "_any",
            Self::Beginning => "_anew",
            Self::Reentry => "_reenter",
            Self::History => "_history",
            Self::DeepHistory => "_deep",
        }
    }
}

/// Where the marker of a state's history goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum HistoryMarker {
    Inside,
    /// With an arrow to the state. Mermaid's layout suffers from each arrow that crosses a border.
    Beside,
}

pub(super) struct Picture {
    history: HistoryMarker,
    /// Whether a state is named as the chart is.
    has_namesake: bool,
    pub layout: &'static Layout,
    /// Triggers that join the same two nodes share an arrow, with a label for each.
    pub arrows: BTreeMap<(Node, Node), Vec<String>>,
    /// The triggers that lead to no other state.
    notes: BTreeMap<Node, Vec<String>>,
    /// By the state whose box holds them.
    markers: BTreeMap<StateId, BTreeSet<Node>>,
}

impl Picture {
    pub fn of(layout: &'static Layout, history: HistoryMarker) -> Self {
        let mut picture = Self {
            history,
            has_namesake: layout.states[1..].iter().any(|state| state.name == layout.name()),
            layout,
            arrows: BTreeMap::new(),
            notes: BTreeMap::new(),
            markers: BTreeMap::new(),
        };
        layout.edges.iter().for_each(|edge| picture.add_edge(edge));
        for trigger in layout.triggers {
            let is_block = matches!(trigger.kind, TriggerKind::Entry | TriggerKind::Exit);
            if trigger.edges.len() == 0 && !is_block {
                let node = picture.within(trigger.state);
                picture.place(node);
                let notes = picture.notes.entry(node).or_default();
                notes.push(label(trigger));
            }
        }
        picture
    }

    fn add_edge(&mut self, edge: &Edge) {
        let layout = self.layout;
        let leads_outwards = layout.contains(edge.to, edge.from) && self.is_box(edge.to);
        let target = match edge.kind {
            EdgeKind::History => Role::History,
            EdgeKind::DeepHistory | EdgeKind::Regained => Role::DeepHistory,
            EdgeKind::Reenter if leads_outwards => Role::Reentry,
            EdgeKind::Plain if leads_outwards => Role::Beginning,
            EdgeKind::Reenter | EdgeKind::Plain => Role::State,
        };
        let to = target.of(edge.to);
        let from = if layout.contains(edge.from, self.holder(to)) {
            self.waiting_state(edge).map_or(self.within(edge.from), Node::from)
        } else {
            Role::State.of(edge.from)
        };
        let mut label = label(layout.trigger(edge.trigger));
        if self.stands_beside(to) {
            self.arrows.entry((to, edge.to.into())).or_default();
        } else if edge.kind == EdgeKind::Reenter {
            label += " => reenter";
        }
        self.place(from);
        self.place(to);
        self.arrows.entry((from, to)).or_default().push(label);
    }

    /// The one substate in which a `seize` can be waiting for the grant that leads to the other.
    fn waiting_state(&self, edge: &Edge) -> Option<StateId> {
        let layout = self.layout;
        let initial = layout.state(edge.from).initial?;
        let is_grant = layout.trigger(edge.trigger).kind == TriggerKind::Seize;
        let others = layout.substates(edge.from).filter(|&other| other != edge.to);
        (is_grant && edge.to != edge.from && others.eq([initial])).then_some(initial)
    }

    fn within(&self, state: StateId) -> Node {
        if self.is_box(state) { Role::Anywhere.of(state) } else { Role::State.of(state) }
    }

    fn place(&mut self, node: Node) {
        if node.role != Role::State {
            let holder = self.holder(node);
            self.markers.entry(holder).or_default().insert(node);
        }
    }

    /// The state whose box a node is drawn in.
    fn holder(&self, node: Node) -> StateId {
        let parent = self.layout.state(node.state).parent();
        let is_outside = node.role == Role::State || self.stands_beside(node);
        parent.filter(|_| is_outside).unwrap_or(node.state)
    }

    fn stands_beside(&self, marker: Node) -> bool {
        match marker.role {
            Role::Reentry => true,
            Role::History | Role::DeepHistory => {
                self.history == HistoryMarker::Beside && !self.layout.is_region(marker.state)
            }
            Role::State | Role::Anywhere | Role::Beginning => false,
        }
    }

    /// Whether a state is drawn around others.
    pub fn is_box(&self, state: StateId) -> bool {
        self.layout.substates(state).next().is_some()
    }

    /// The name that identifiers are made from, unless it is the chart's and a state has it too.
    pub fn unique_name(&self, state: StateId) -> Option<&'static str> {
        let name = self.layout.state(state).name;
        let is_taken = state == StateId::ROOT && self.has_namesake;
        (!is_taken).then_some(name)
    }

    pub fn markers_in(&self, state: StateId) -> impl Iterator<Item = Node> {
        self.markers.get(&state).into_iter().flatten().copied()
    }

    pub fn notes(&self, node: Node) -> &[String] {
        self.notes.get(&node).map_or(&[], Vec::as_slice)
    }

    pub fn title(&self, node: Node) -> String {
        let name = self.layout.state(node.state).name;
        match node.role {
            Role::State => {
                format!("{name}{}", self.layout.owner(node.state).map_or("", |it| it.signature))
            }
            Role::Anywhere if node.state == StateId::ROOT => "in any state".into(),
            Role::Anywhere => format!("anywhere in {name}"),
            Role::Beginning => format!("start of {name}"),
            Role::Reentry => "reenter".into(),
            Role::History => "H".into(),
            Role::DeepHistory => "H*".into(),
        }
    }
}

fn label(trigger: &Trigger) -> String {
    trigger.to_string().replacen(trigger.kind.keyword(), keyword(trigger), 1)
}

impl From<StateId> for Node {
    fn from(state: StateId) -> Self {
        Role::State.of(state)
    }
}
