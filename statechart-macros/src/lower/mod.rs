//! A checked chart to the rows of the runtime's tables.

mod data;
mod slots;
mod uses;

use std::collections::BTreeMap;
use std::ops::Range;

use crate::graph::{Graph, Transition};
use crate::syntax::{
    Chart, Code, FutureKind, HookKind, ROOT, Reaction, StateId, TargetKind, Trigger, TriggerKind,
};
pub use data::{DataRow, Handover, Storage};
use slots::Slots;
use uses::Uses;

/// The runtime's `Layout`, with each row's link to the user's code.
pub struct Tables<'a> {
    pub graph: &'a Graph<'a>,
    pub states: Vec<StateRow>,
    pub triggers: Vec<TriggerRow<'a>>,
    pub edges: Vec<EdgeRow>,
    /// For each state, or empty if none has data.
    pub data: Vec<Option<DataRow>>,
    pub handovers: Vec<Handover<'a>>,
    pub needs: Needs,
    /// What each random stream is keyed by.
    pub streams: Vec<String>,
    /// For each [`HookKind`].
    pub hooks: [Option<Site>; 3],
    /// Of all the code together.
    pub uses: Uses,
    /// A parallel state in which two regions each contain an `onMessage`.
    pub shares_messages: Option<StateId>,
}

#[derive(Default)]
pub struct Needs {
    pub lanes: usize,
    pub timers: usize,
    pub subscriptions: usize,
    pub memos: usize,
    pub history: usize,
}

/// One block or expression.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Site {
    pub mentions_cx: bool,
    pub may_leave: bool,
    pub may_spawn: bool,
    pub stream: Option<usize>,
}

pub struct StateRow {
    pub lane: usize,
    pub lanes: usize,
    pub history: Option<usize>,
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
    pub subscription: usize,
    pub memo: Option<usize>,
    pub expression: Site,
    pub block: Site,
}

pub struct EdgeRow {
    pub trigger: usize,
    pub from: StateId,
    pub to: StateId,
    pub kind: TargetKind,
}

pub fn chart<'a>(graph: &'a Graph<'a>) -> Tables<'a> {
    use TriggerKind::{
        Await, Condition, Done, Entry, Every, Exit, Preempted, Rate, Seize, Signal, Timeout,
    };
    let chart = graph.chart;
    let mut timers =
        Slots::new(chart, |kind| matches!(kind, Timeout | Every | Rate | Seize | Await));
    let mut subscriptions =
        Slots::new(chart, |kind| matches!(kind, Rate | Condition | Signal | Seize | Await));
    let lanes = graph.lanes();
    let first_lanes = slots::offsets(chart, &lanes, |_| 0);
    let mut tables = Tables {
        graph,
        states: Vec::new(),
        triggers: Vec::new(),
        edges: Vec::new(),
        data: Vec::new(),
        handovers: Vec::new(),
        needs: Needs {
            lanes: lanes[0],
            timers: timers.total,
            subscriptions: subscriptions.total,
            ..Needs::default()
        },
        streams: Vec::new(),
        hooks: [None; 3],
        uses: Uses::default(),
        shares_messages: shares_messages(chart),
    };
    tables.hooks = HookKind::ALL.map(|kind| {
        let block = &chart.hooks(kind).next()?.block;
        Some(tables.add_site(Some(block), Uses::default(), || format!("/{kind}")))
    });
    for (id, remembered) in graph.remembered().into_iter().enumerate() {
        let mut group = |belongs: fn(TriggerKind) -> bool| {
            let start = tables.triggers.len();
            for trigger in chart.states[id].triggers.iter().filter(|it| belongs(it.kind)) {
                let (timer, subscription) =
                    (timers.take(id, trigger.kind), subscriptions.take(id, trigger.kind));
                tables.add_trigger(id, trigger, timer, subscription);
            }
            start..tables.triggers.len()
        };
        let (entries, exits) = (group(|kind| kind == Entry), group(|kind| kind == Exit));
        let armed = group(|kind| {
            !matches!(kind, Entry | Exit | Done | Preempted) && !kind.takes_messages()
        });
        group(|kind| matches!(kind, Done | Preempted));
        let row = StateRow {
            entries,
            exits,
            armed,
            messages: group(TriggerKind::takes_messages),
            lane: first_lanes[id],
            lanes: lanes[id],
            history: remembered.then(|| slots::claim(&mut tables.needs.history, lanes[id])),
        };
        tables.states.push(row);
    }
    tables.add_data();
    tables
}

impl<'a> Tables<'a> {
    fn add_trigger(
        &mut self,
        state: StateId,
        written: &'a Trigger,
        timer: usize,
        subscription: usize,
    ) {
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
        let is_paused = |grant: &Transition| self.graph.chart.contains(grant.to, state);
        let keeps_memo = written.kind == TriggerKind::Every
            || written.resume.is_some()
            || written.kind == TriggerKind::Timeout && self.graph.resumed_grants().any(is_paused);
        // Only names and positions go into a key, so that editing code or other states keeps it.
        let chart = self.graph.chart;
        let key = |part: &str| {
            let earlier =
                chart.states[state].triggers.iter().take_while(|it| !std::ptr::eq(*it, written));
            let position = earlier.filter(|it| it.kind == written.kind).count();
            let name = if state == ROOT { "" } else { &chart.states[state].name.text };
            format!("{name}/{}/{position}/{part}", written.kind)
        };
        // The runtime draws the firings of a rate from the stream of its expression.
        let implied = Uses {
            draws: written.kind == TriggerKind::Rate,
            offspring: written.future().is_some_and(|it| it.kind == FutureKind::Process),
            ..Uses::default()
        };
        let mut expression = self.add_site(written.expression(), implied, || key("expression"));
        // A request is made, and a process started, through `cx`.
        expression.mentions_cx |= written.kind == TriggerKind::Seize || implied.offspring;
        let block = if let Reaction::Block(code) = &written.reaction { Some(code) } else { None };
        let block = self.add_site(block, Uses::default(), || key("block"));
        self.triggers.push(TriggerRow {
            expression,
            block,
            written,
            state,
            edges: first_edge..self.edges.len(),
            requests,
            timer,
            subscription,
            memo: keeps_memo.then(|| slots::claim(&mut self.needs.memos, 1)),
        });
    }

    fn add_site(&mut self, code: Option<&Code>, implied: Uses, key: impl Fn() -> String) -> Site {
        let Some(code) = code else { return Site::default() };
        self.site(Uses::of(code) | implied, code.cx_token.is_some(), key)
    }

    fn site(&mut self, uses: Uses, mentions_cx: bool, key: impl Fn() -> String) -> Site {
        self.uses = self.uses | uses;
        let stream = (uses.draws || uses.offspring).then(|| {
            self.streams.push(key());
            self.streams.len() - 1
        });
        Site { mentions_cx, may_leave: uses.leaves, may_spawn: uses.offspring, stream }
    }
}

fn shares_messages(chart: &Chart) -> Option<StateId> {
    let is_handler = |trigger: &Trigger| trigger.kind == TriggerKind::Message;
    let handlers = chart.widths(|id| usize::from(chart.states[id].triggers.iter().any(is_handler)));
    chart.states.iter().position(|state| {
        let listening = state.children.iter().filter(|&&it| handlers[it] > 0);
        state.is_parallel() && listening.count() > 1
    })
}
