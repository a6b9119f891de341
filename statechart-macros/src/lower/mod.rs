//! A checked chart to the rows of the runtime's tables.

mod slots;

use std::collections::BTreeMap;
use std::ops::Range;

use crate::graph::Graph;
use crate::syntax::{Chart, StateId, TargetKind, Trigger, TriggerKind};
use slots::Slots;

/// The runtime's `Layout`, with each row's link to the user's code.
pub struct Tables<'a> {
    pub graph: &'a Graph<'a>,
    pub states: Vec<StateRow>,
    pub triggers: Vec<TriggerRow<'a>>,
    pub edges: Vec<EdgeRow>,
    pub needs: Needs,
    /// A parallel state in which two regions each contain an `onMessage`.
    pub shares_messages: Option<StateId>,
}

#[derive(Default)]
pub struct Needs {
    pub lanes: usize,
    pub timers: usize,
    pub handles: usize,
    pub notes: usize,
    pub memory: usize,
}

pub struct StateRow {
    pub lane: usize,
    pub lanes: usize,
    pub memory: Option<usize>,
    pub entries: Range<usize>,
    pub exits: Range<usize>,
    pub armed: Range<usize>,
    pub messages: Range<usize>,
}

pub struct TriggerRow<'a> {
    pub written: &'a Trigger,
    pub state: StateId,
    pub edges: Range<usize>,
    /// The edge of each of its targets as written; `None` for an unknown state.
    pub requests: Vec<Option<usize>>,
    pub timer: usize,
    pub handle: usize,
    pub note: Option<usize>,
}

pub struct EdgeRow {
    pub trigger: usize,
    pub from: StateId,
    pub to: StateId,
    pub kind: TargetKind,
}

pub fn chart<'a>(graph: &'a Graph<'a>) -> Tables<'a> {
    use TriggerKind::{Condition, Entry, Every, Exit, Rate, Seize, Signal, Timeout};
    let chart = graph.chart;
    let mut timers = Slots::new(chart, |kind| matches!(kind, Timeout | Every | Rate | Seize));
    let mut handles = Slots::new(chart, |kind| matches!(kind, Rate | Condition | Signal | Seize));
    let lanes = graph.lanes();
    let first_lanes = slots::offsets(chart, &lanes, |_| 0);
    let mut tables = Tables {
        graph,
        states: Vec::new(),
        triggers: Vec::new(),
        edges: Vec::new(),
        needs: Needs {
            lanes: lanes[0],
            timers: timers.total,
            handles: handles.total,
            ..Needs::default()
        },
        shares_messages: shares_messages(chart),
    };
    for (id, remembered) in graph.remembered().into_iter().enumerate() {
        let mut group = |belongs: fn(TriggerKind) -> bool| {
            let start = tables.triggers.len();
            for trigger in chart.states[id].triggers.iter().filter(|it| belongs(it.kind)) {
                let (timer, handle) =
                    (timers.take(id, trigger.kind), handles.take(id, trigger.kind));
                tables.add_trigger(id, trigger, timer, handle);
            }
            start..tables.triggers.len()
        };
        let row = StateRow {
            entries: group(|kind| kind == Entry),
            exits: group(|kind| kind == Exit),
            armed: group(|kind| !matches!(kind, Entry | Exit) && !kind.takes_messages()),
            messages: group(TriggerKind::takes_messages),
            lane: first_lanes[id],
            lanes: lanes[id],
            memory: remembered.then(|| slots::claim(&mut tables.needs.memory, lanes[id])),
        };
        tables.states.push(row);
    }
    tables
}

impl<'a> Tables<'a> {
    fn add_trigger(&mut self, state: StateId, written: &'a Trigger, timer: usize, handle: usize) {
        let first_edge = self.edges.len();
        let mut distinct = BTreeMap::new();
        let requests = written.targets().iter().map(|target| {
            let (to, kind) = (self.graph.find(&target.name)?, target.kind);
            Some(*distinct.entry((to, kind)).or_insert_with(|| {
                self.edges.push(EdgeRow { trigger: self.triggers.len(), from: state, to, kind });
                self.edges.len() - 1
            }))
        });
        let requests = requests.collect();
        let keeps_note = written.kind == TriggerKind::Every || written.resume.is_some();
        self.triggers.push(TriggerRow {
            written,
            state,
            edges: first_edge..self.edges.len(),
            requests,
            timer,
            handle,
            note: keeps_note.then(|| slots::claim(&mut self.needs.notes, 1)),
        });
    }
}

fn shares_messages(chart: &Chart) -> Option<StateId> {
    let is_handler = |trigger: &Trigger| trigger.kind == TriggerKind::Message;
    let handlers = chart.widths(|state| usize::from(state.triggers.iter().any(is_handler)));
    chart.states.iter().position(|state| {
        let listening = state.children.iter().filter(|&&it| handlers[it] > 0);
        state.is_parallel() && listening.count() > 1
    })
}
