//! The shape of a model's statistics, which is the same for one run and for many.

use alloc::borrow::Cow;
use alloc::vec::Vec;

/// A name, which is borrowed from a chart's tables unless it was made or read at run time.
pub(crate) type Text = Cow<'static, str>;

/// Everything that a model has measured.
///
/// Each statistic is a `V`: a [`Reading`] for one run, or an estimate for an experiment's many.
/// Totals and means cover the time since the warm-up.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Statistics<V = Reading> {
    /// Your tallies, levels and counters, in the order made, and then those of stores and tanks.
    pub measures: Vec<Measure<V>>,
    /// More of each tally and level than its mean, and of each queue for which that was asked.
    #[cfg_attr(
        feature = "serde",
        serde(default = "Vec::new", skip_serializing_if = "Vec::is_empty")
    )]
    pub distributions: Vec<Distribution<V>>,
    /// The recorded agents that are resources.
    pub resources: Vec<ResourceStatistics<V>>,
    /// The recorded agents and types of agent.
    pub agents: Vec<AgentStatistics<V>>,
    /// How many messages were dropped because their receiver had been despawned.
    pub dead_letters: V,
    /// The times of the samples that time-weighted statistics have.
    pub sample_times: Vec<f64>,
    /// How many seconds the model's unit of time lasts, if it has said so.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub time_unit: Option<f64>,
}

/// One statistic of one run.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct Reading {
    /// `None` if there was nothing to observe, as for a tally that was given no value.
    pub value: Option<f64>,
    /// If it is weighted by time, its level at each of [`Statistics::sample_times`].
    /// That is `None` before it was recorded.
    pub samples: Vec<Option<f64>>,
}

/// One of your own statistics, or one of a store or a tank.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Measure<V = Reading> {
    /// The name that it was made with.
    pub name: Text,
    /// What its value means.
    pub kind: MeasureKind,
    /// What it is a measure of.
    #[cfg_attr(feature = "serde", serde(default, skip_serializing_if = "MeasureSource::is_own"))]
    pub source: MeasureSource,
    /// A tally's mean, a level's mean over time, or a counter's total. A level is sampled.
    pub value: V,
}

/// The kinds of statistic that you can add.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "lowercase"))]
#[non_exhaustive]
pub enum MeasureKind {
    /// A [`Tally`](super::Tally).
    Tally,
    /// A [`Level`](super::Level).
    Level,
    /// A [`Counter`](super::Counter).
    Counter,
}

/// Where a [`Measure`] comes from.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum MeasureSource {
    /// You have made it.
    #[default]
    Own,
    /// What a store or a tank holds.
    Contents,
    /// The puts or the gets of a store or a tank.
    Transfers,
}

#[cfg(feature = "serde")]
impl MeasureSource {
    fn is_own(&self) -> bool {
        *self == Self::Own
    }
}

/// How the values of a tally, a level or a queue are spread.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Distribution<V = Reading> {
    /// The name of their mean.
    pub name: Text,
    /// Whether they are counted, as for a tally, or weighted by time, as for a level.
    pub kind: MeasureKind,
    /// The minimum and the maximum, and then what has been asked for. One whose name is that of a
    /// measure of your own is left out.
    pub parts: Vec<Part<V>>,
}

/// One statistic of a distribution.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct Part<V = Reading> {
    /// What it is.
    pub kind: PartKind,
    /// Absent if there was no value.
    pub value: V,
}

/// The statistics of a distribution. As text, each is what follows the distribution's name.
#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[cfg_attr(feature = "serde", serde(rename_all = "snake_case"))]
#[non_exhaustive]
pub enum PartKind {
    /// The least value. A level that lasts no time does not count.
    Min,
    /// The greatest.
    Max,
    /// The least value with this percentage of all at or below it.
    Percentile(f64),
    /// The share that is less than this limit.
    ShareBelow(f64),
    /// The share in one bin of a histogram.
    Bin {
        /// Its lower edge, which it includes. The first bin has none.
        from: Option<f64>,
        /// Its upper edge. The last bin has none.
        to: Option<f64>,
    },
    /// The mean in one period and its repeats.
    Period {
        /// From 0.
        number: u32,
        /// How long each period lasts.
        length: f64,
    },
}

/// How one resource was used since the warm-up, or since it was recorded if that is later.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ResourceStatistics<V = Reading> {
    /// The name given to `set_name`, or else as in `Desk#0`.
    pub name: Text,
    /// The name of its queue, if that is shared. The statistics of the queue then go by this
    /// name, and are the same for every member.
    pub shared_queue: Option<Text>,
    /// Busy unit-time on shift over staffed unit-time. Absent if it was never on shift.
    pub utilisation: V,
    /// The mean number of requests in its queue. Sampled.
    pub queue_length: V,
    /// The mean time from request to first grant, over the requests that its queue has granted.
    pub waiting_time: V,
    /// How many requests have given its units back.
    pub served: V,
    /// How many requests left its queue without a grant, or after a pre-emption without another.
    pub given_up: V,
    /// How many requests are still in its queue, which the waiting time leaves out.
    /// `None` only in results that version 0.1.0 stored.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub left_waiting: Option<V>,
    /// How long the oldest of those has waited, or 0 if there is none. `None` as above.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub oldest_wait: Option<V>,
    /// The unit-time that it worked while off shift.
    pub off_shift_work: V,
    /// How often its units were taken from a holder. `None` as above.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub preempted: Option<V>,
    /// The utilisation of all members of its queue together. `None` as above, or if the queue is its own.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub queue_utilisation: Option<V>,
}

/// What one agent did, or all agents of one type together.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct AgentStatistics<V = Reading> {
    /// The type's name. For one agent, the name given to `set_name`, or else as in `Press#3`.
    pub name: Text,
    /// Whether these are all agents of a type.
    pub is_population: bool,
    /// The mean number of live agents. Sampled.
    pub mean_count: V,
    /// The charts that they have had.
    pub charts: Vec<ChartStatistics<V>>,
    /// `None` for agents without a message type.
    pub messages: Option<MessageStatistics<V>>,
}

/// Where agents spent their time in one chart.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct ChartStatistics<V = Reading> {
    /// The chart's name.
    pub name: Text,
    /// The chart's own level, then every state in declaration order, as in its `Layout`.
    pub states: Vec<StateStatistics<V>>,
    /// Every edge, as in its `Layout`.
    pub edges: Vec<EdgeStatistics<V>>,
    /// How often they were taken in all. `None` only in results that version 0.1.0 stored.
    #[cfg_attr(feature = "serde", serde(skip_serializing_if = "Option::is_none"))]
    pub transitions: Option<V>,
}

/// One state, or a chart's own level.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct StateStatistics<V = Reading> {
    /// The state's name.
    pub name: Text,
    /// The position of the state that contains it; `None` for the chart's own level.
    pub parent: Option<usize>,
    /// Whether its substates are regions.
    pub is_parallel: bool,
    /// Whether it ends the chart.
    pub is_final: bool,
    /// Its share of the time that the agents were alive. Absent if none was.
    pub share: V,
    /// The mean over time of [`Model::count`](crate::Model::count) for these agents. Sampled.
    pub mean_count: V,
    /// How often it was entered, or for the chart's own level started.
    pub entries: V,
}

/// One transition that a trigger can request.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct EdgeStatistics<V = Reading> {
    /// The position of the state that it is written in.
    pub from: usize,
    /// The position of its target.
    pub to: usize,
    /// Its trigger's keyword, such as `onTimeout`.
    pub keyword: Text,
    /// What stands between its trigger's parentheses.
    pub trigger: Text,
    /// How often it was taken.
    pub transitions: V,
}

/// What became of agents' messages.
#[derive(Clone, Debug, PartialEq)]
#[cfg_attr(feature = "serde", derive(serde::Serialize, serde::Deserialize))]
#[non_exhaustive]
pub struct MessageStatistics<V = Reading> {
    /// How many arrived.
    pub received: V,
    /// How many were handled.
    pub consumed: V,
    /// How many were dropped by `ignore`.
    pub ignored: V,
    /// How many were waiting when their agent was despawned.
    pub discarded: V,
    /// How many are waiting at the end.
    pub left_waiting: V,
    /// The mean number waiting, in all the agents' mailboxes together. Sampled.
    pub mailbox_length: V,
}
