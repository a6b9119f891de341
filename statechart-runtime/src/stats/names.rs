//! The one walk through a tree of statistics, which gives each its name.

use alloc::collections::{BTreeMap, BTreeSet};
use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt;

use super::tree::{
    AgentStatistics, ChartStatistics, Distribution, EdgeStatistics, Measure, MessageStatistics,
    Part, PartKind, ResourceStatistics, StateStatistics, Statistics,
};

/// What a statistic is called: `time in system`, `Desk#0: served` or `Press: Duty.Busy share`.
#[derive(Clone, Copy)]
pub struct Name<'a> {
    pub subject: Option<&'a str>,
    pub chart: Option<&'a str>,
    /// Within a chart, what follows the chart's name.
    pub what: &'a str,
    pub is_share: bool,
    /// It belongs to a shared queue, and an earlier member has had it already.
    pub is_repeat: bool,
}

impl<'a> Name<'a> {
    pub fn new(subject: Option<&'a str>, what: &'a str) -> Self {
        Self { subject, chart: None, what, is_share: false, is_repeat: false }
    }

    /// Of the live agents, which every recorded agent or type has.
    pub fn mean_count(subject: Option<&'a str>) -> Self {
        Self::new(subject, "mean count")
    }
}

impl fmt::Display for Name<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        if let Some(subject) = self.subject {
            write!(f, "{subject}: ")?;
        }
        write!(f, "{}{}", self.chart.unwrap_or_default(), self.what)
    }
}

impl fmt::Display for PartKind {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match *self {
            Self::Min => f.write_str("min"),
            Self::Max => f.write_str("max"),
            Self::Percentile(percent) => write!(f, "p{percent}"),
            Self::ShareBelow(limit) => write!(f, "share below {limit}"),
            Self::Bin { from: Some(from), to: Some(to) } => write!(f, "histogram {from} to {to}"),
            Self::Bin { from: Some(from), to: None } => write!(f, "histogram from {from}"),
            Self::Bin { from: None, to } => {
                write!(f, "histogram below {}", to.unwrap_or(f64::INFINITY))
            }
            Self::Period { number, .. } => write!(f, "in period {number}"),
        }
    }
}

type Visit<'v, 'a, V, U> = &'v mut dyn FnMut(Name<'_>, &'a V) -> U;

impl Statistics {
    /// The value of the statistic of this name, unless it is absent or there is none.
    pub fn value(&self, name: &str) -> Option<f64> {
        self.get(name)?.value
    }
}

impl<V> Statistics<V> {
    /// The statistic of this name, such as `time in system` or `Press: Duty.Busy share`.
    /// It goes through all of them, so [`iter`](Self::iter) is the way to read many.
    pub fn get(&self, name: &str) -> Option<&V> {
        self.iter().find(|named| named.0 == name).map(|named| named.1)
    }

    /// Every statistic with its name: your own, then those of distributions, resources and agents.
    pub fn iter(&self) -> impl Iterator<Item = (String, &V)> {
        let mut all = Vec::new();
        self.map(&mut |name, value| {
            if !name.is_repeat {
                all.push((name.to_string(), value));
            }
        });
        all.into_iter()
    }

    /// The same tree with other values. It is public only for `statechart-experiment`.
    #[doc(hidden)]
    pub fn map<'a, U>(&'a self, visit: Visit<'_, 'a, V, U>) -> Statistics<U> {
        let measures = self.measures.iter().map(|measure| Measure {
            name: measure.name.clone(),
            kind: measure.kind,
            source: measure.source,
            value: visit(Name::new(None, &measure.name), &measure.value),
        });
        let mut queues = BTreeSet::new();
        Statistics {
            measures: measures.collect(),
            distributions: self.distributions.iter().map(|one| one.map(visit)).collect(),
            resources: self.resources.iter().map(|one| one.map(&mut queues, visit)).collect(),
            agents: self.agents.iter().map(|one| one.map(visit)).collect(),
            dead_letters: visit(Name::new(None, "dead letters"), &self.dead_letters),
            sample_times: self.sample_times.clone(),
            time_unit: self.time_unit,
        }
    }
}

impl<V> Distribution<V> {
    fn map<'a, U>(&'a self, visit: Visit<'_, 'a, V, U>) -> Distribution<U> {
        let parts = self.parts.iter().map(|Part { kind, value }| Part {
            kind: *kind,
            value: visit(Name::new(None, &format!("{} {kind}", self.name)), value),
        });
        Distribution { name: self.name.clone(), kind: self.kind, parts: parts.collect() }
    }
}

impl<V> ResourceStatistics<V> {
    fn map<'a, U>(
        &'a self,
        queues: &mut BTreeSet<&'a str>,
        visit: Visit<'_, 'a, V, U>,
    ) -> ResourceStatistics<U> {
        let shared = self.shared_queue.as_deref();
        let is_repeat = shared.is_some_and(|name| !queues.insert(name));
        let own = |what| Name::new(Some(&self.name), what);
        let queue = |what| Name { subject: shared.or(Some(&self.name)), is_repeat, ..own(what) };
        ResourceStatistics {
            name: self.name.clone(),
            shared_queue: self.shared_queue.clone(),
            queue_length: visit(queue("queue length"), &self.queue_length),
            waiting_time: visit(queue("waiting time"), &self.waiting_time),
            given_up: visit(queue("given up"), &self.given_up),
            left_waiting: self.left_waiting.as_ref().map(|one| visit(queue("left waiting"), one)),
            oldest_wait: self.oldest_wait.as_ref().map(|one| visit(queue("oldest wait"), one)),
            queue_utilisation: self
                .queue_utilisation
                .as_ref()
                .map(|one| visit(queue("utilisation"), one)),
            utilisation: visit(own("utilisation"), &self.utilisation),
            served: visit(own("served"), &self.served),
            off_shift_work: visit(own("off-shift work"), &self.off_shift_work),
            preempted: self.preempted.as_ref().map(|one| visit(own("pre-empted"), one)),
        }
    }
}

impl<V> AgentStatistics<V> {
    /// As [`Statistics::map`].
    #[doc(hidden)]
    pub fn map<'a, U>(&'a self, visit: Visit<'_, 'a, V, U>) -> AgentStatistics<U> {
        let (name, charts) = (&*self.name, self.charts.iter());
        AgentStatistics {
            name: self.name.clone(),
            is_population: self.is_population,
            mean_count: visit(Name::mean_count(Some(name)), &self.mean_count),
            charts: charts.map(|chart| chart.map(name, visit)).collect(),
            messages: self.messages.as_ref().map(|all| all.map(name, visit)),
        }
    }
}

impl<V> MessageStatistics<V> {
    fn map<'a, U>(&'a self, subject: &str, visit: Visit<'_, 'a, V, U>) -> MessageStatistics<U> {
        let mut visit = |what, value| visit(Name::new(Some(subject), what), value);
        MessageStatistics {
            received: visit("messages received", &self.received),
            consumed: visit("messages consumed", &self.consumed),
            ignored: visit("messages ignored", &self.ignored),
            discarded: visit("messages discarded", &self.discarded),
            left_waiting: visit("messages left waiting", &self.left_waiting),
            mailbox_length: visit("mailbox length", &self.mailbox_length),
        }
    }
}

impl<V> ChartStatistics<V> {
    fn map<'a, U>(&'a self, subject: &str, visit: Visit<'_, 'a, V, U>) -> ChartStatistics<U> {
        let mut visit = |place: &str, what: &str, value| {
            let name = Name {
                subject: Some(subject),
                chart: Some(&self.name),
                what: &format!("{place} {what}"),
                is_share: what == "share",
                is_repeat: false,
            };
            visit(name, value)
        };
        let place = |state: &StateStatistics<V>| match state.parent {
            Some(_) => format!(".{}", state.name),
            None => String::new(),
        };
        let states = self.states.iter().map(|state| StateStatistics {
            name: state.name.clone(),
            parent: state.parent,
            is_parallel: state.is_parallel,
            is_final: state.is_final,
            share: visit(&place(state), "share", &state.share),
            mean_count: visit(&place(state), "mean count", &state.mean_count),
            entries: visit(&place(state), "entries", &state.entries),
        });
        let states = states.collect();
        let mut with_same_ends = BTreeMap::new();
        let edges = self.edges.iter().map(|edge| {
            let (from, to) = (place(&self.states[edge.from]), &self.states[edge.to].name);
            let number = with_same_ends.entry((edge.from, edge.to)).or_insert(0);
            *number += 1;
            let ends = match number {
                1 => format!("{from} -> {to}"),
                _ => format!("{from} -> {to} ({number})"),
            };
            EdgeStatistics {
                from: edge.from,
                to: edge.to,
                keyword: edge.keyword.clone(),
                trigger: edge.trigger.clone(),
                transitions: visit(&ends, "transitions", &edge.transitions),
            }
        });
        let edges = edges.collect();
        let transitions = self.transitions.as_ref().map(|total| visit("", "transitions", total));
        ChartStatistics { name: self.name.clone(), states, edges, transitions }
    }
}
