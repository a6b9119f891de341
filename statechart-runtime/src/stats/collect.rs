//! Reads a model's running totals into an outline and its numbers.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::Cell;
use core::ops::Bound;

use super::accumulator::Accumulator;
use super::agent_totals::{ChartTotals, Gauge, Totals};
use super::recorder::{Recorded, RecordedAgents, Recorder};
use super::sketch::Sketch;
use super::snapshot::{Outline, Pool, Shapes, Slot, Snapshot};
use super::tree::{
    AgentStatistics, ChartStatistics, Distribution, EdgeStatistics, Measure, MeasureKind,
    MeasureSource, MessageStatistics, Part, PartKind, StateStatistics, Text,
};
use crate::agent::id::RawAgentId;
use crate::chart::{Layout, StateId, StateKind};
use crate::model::ModelState;

/// Gathers the numbers of a snapshot. A mean of nothing is 0 / 0, which marks it absent.
struct SnapshotBuilder<'a> {
    state: &'a ModelState,
    values: Vec<f64>,
    levels: Vec<f64>,
    sketches: Vec<Sketch>,
}

impl Recorder {
    /// The values of all statistics now.
    pub fn values(state: &ModelState, shapes: &mut Shapes) -> Result<Snapshot, String> {
        let (mut outline, mut builder) = SnapshotBuilder::fill(state)?;
        outline.distributions = builder.distributions();
        let (numbers, sketches) = (builder.values, builder.sketches.into());
        Ok(Snapshot { shape: shapes.of(outline)?, numbers, sketches })
    }

    /// The present levels of those that are weighted by time.
    pub fn sample(state: &ModelState, shapes: &mut Shapes) -> Result<Snapshot, String> {
        let (outline, builder) = SnapshotBuilder::fill(state)?;
        Ok(Snapshot { shape: shapes.of(outline)?, numbers: builder.levels, sketches: [].into() })
    }
}

impl<'a> SnapshotBuilder<'a> {
    fn fill(state: &'a ModelState) -> Result<(Outline, Self), String> {
        let (recorder, now) = (&state.extensions.recorder, state.now());
        let (values, levels) = (Vec::with_capacity(32), Vec::with_capacity(8));
        let mut builder = Self { state, values, levels, sketches: Vec::new() };
        if let Some(accumulator) = recorder.accumulators.iter().find(|one| one.has_overflowed(now))
        {
            return Err(format!("the total of `{}` has overflowed", accumulator.name));
        }
        let own = recorder.accumulators.iter().filter(|one| !one.is_of_queue);
        let measures = own.map(|accumulator| Measure {
            name: accumulator.name.clone(),
            kind: accumulator.kind,
            source: MeasureSource::Own,
            value: match accumulator.kind {
                MeasureKind::Level => {
                    builder.level(accumulator.value(now), accumulator.gauge.level())
                }
                _ => builder.value(accumulator.value(now)),
            },
        });
        #[cfg_attr(not(feature = "process"), expect(unused_mut))]
        let mut measures: Vec<_> = measures.collect();
        #[cfg(feature = "process")]
        measures.extend(stocks(&mut builder));
        let dead_letters = state.agents.dead_letters.get() - recorder.earlier_dead_letters.get();
        let outline = Outline {
            measures,
            distributions: Vec::new(),
            #[cfg(feature = "process")]
            resources: resources(&mut builder)?,
            #[cfg(not(feature = "process"))]
            resources: Vec::new(),
            agents: recorder.recorded.iter().map(|one| builder.agents(one)).collect(),
            dead_letters: builder.value(dead_letters as f64),
            sample_times: Vec::new(),
            time_unit: state.agenda.time_unit.map(|unit| unit.as_secs_f64()),
        };
        Ok((outline, builder))
    }

    fn distributions(&mut self) -> Vec<Distribution<Slot>> {
        let state = self.state;
        let all = state.extensions.recorder.accumulators.iter();
        let own = all.filter(|one| !one.is_of_queue && one.kind != MeasureKind::Counter);
        let named = own.map(|one| (one.name.clone(), one));
        #[cfg(feature = "process")]
        let named = named.chain(
            super::queues::accumulators(state).into_iter().map(|(name, one)| (name.into(), one)),
        );
        named.map(|(name, one)| self.distribution(name, one)).collect()
    }

    fn distribution(&mut self, name: Text, accumulator: &Accumulator) -> Distribution<Slot> {
        let (extremes, all) = accumulator.distribution(self.state.now());
        let (least, greatest) = extremes.unwrap_or((f64::NAN, f64::NAN));
        // A program may well have a measure of its own that is called `wait max`.
        let taken = &self.state.extensions.recorder.by_name;
        let after = (Bound::Excluded(&*name), Bound::Unbounded);
        let may_clash =
            taken.range::<str, _>(after).next().is_some_and(|next| next.0.starts_with(&*name));
        let mut parts = Vec::with_capacity(2);
        let mut add = |kind, numbers: &[f64], pool| {
            if !(may_clash && taken.contains_key(&*format!("{name} {kind}"))) {
                parts.push(Part {
                    kind,
                    value: Slot { pool, ..Slot::at(self.values.len() as u32) },
                });
                self.values.extend(numbers);
            }
        };
        add(PartKind::Min, &[least], None);
        add(PartKind::Max, &[greatest], None);
        if !all.percents.is_empty() {
            let (sketch, pool) =
                (all.sketch.build(extremes), Pool::Quantile(self.sketches.len() as u32));
            for &percent in &all.percents {
                let share = percent / 100.0;
                let value = sketch.quantile(share).unwrap_or(f64::NAN);
                add(PartKind::Percentile(percent), &[value, share], Some(pool));
            }
            self.sketches.push(sketch);
        }
        let mut add_ratio =
            |kind, sum, weight| add(kind, &[sum / weight, sum, weight], Some(Pool::Ratio));
        for &(limit, below) in &all.limits {
            add_ratio(PartKind::ShareBelow(limit), below, all.weight);
        }
        if let Some(histogram) = &all.histogram {
            let edge = |at: usize| histogram.edges.get(at).copied();
            for (at, &weight) in histogram.weights.iter().enumerate() {
                let kind = PartKind::Bin { from: at.checked_sub(1).and_then(edge), to: edge(at) };
                add_ratio(kind, weight, all.weight);
            }
        }
        if let Some(periods) = &all.periods {
            for (number, &(sum, weight)) in (0..).zip(&periods.totals) {
                add_ratio(PartKind::Period { number, length: periods.length }, sum, weight);
            }
        }
        Distribution { name, kind: accumulator.kind, parts }
    }

    fn value(&mut self, value: f64) -> Slot {
        self.values.push(value);
        Slot::at(self.values.len() as u32 - 1)
    }

    fn level(&mut self, mean: f64, present: f64) -> Slot {
        self.levels.push(present);
        Slot { level: Some(self.levels.len() as u32 - 1), ..self.value(mean) }
    }

    fn count(&mut self, count: &Cell<u64>) -> Slot {
        self.value(count.get() as f64)
    }

    /// The sum of some of the gauges.
    fn gauges(&mut self, all: &Totals, gauges: &[&Gauge]) -> Slot {
        let now = self.state.now();
        let area: f64 = gauges.iter().map(|gauge| gauge.area(now)).sum();
        let present = gauges.iter().map(|gauge| gauge.level()).sum();
        self.level(area / (now - all.since.get()), present)
    }

    fn agents(&mut self, agents: &RecordedAgents) -> AgentStatistics<Slot> {
        let (state, all) = (self.state, agents.totals(self.state));
        let (name, agent) = match agents.who {
            Recorded::Type(of_type) => (state.agents.columns(of_type).type_name.clone(), None),
            Recorded::Agent(index) => {
                let id = state.extensions.totals.of_agents[index].0;
                let last_name = all.last_name.clone();
                (last_name.map_or_else(|| name_of(state, id), Into::into), Some(id))
            }
        };
        // One agent's totals have room for all charts of its type, of which it may have had few.
        let has_had = |number: u16, chart: &ChartTotals| match (chart.states.first(), agent) {
            (Some(root), Some(agent)) => {
                root.entries.get() > 0
                    || root.living.area(state.now()) + root.retired.level() > 0.0
                    || (state.agents.is_alive(agent)
                        && state.agents.status(agent.slot()).chart.get().0 == number)
            }
            (root, _) => root.is_some(),
        };
        let charts = (0..).zip(all.charts.iter().zip(&state.agents.charts));
        let charts = charts.filter(|(number, (chart, _))| has_had(*number, chart));
        AgentStatistics {
            name,
            is_population: agent.is_none(),
            mean_count: self.gauges(all, &[&all.agents]),
            charts: charts
                .map(|(_, (chart, record))| self.chart(all, chart, record.handle.layout))
                .collect(),
            messages: agents.takes_messages.then(|| MessageStatistics {
                received: self.count(&all.received),
                consumed: self.count(&all.consumed),
                ignored: self.count(&all.ignored),
                discarded: self.count(&all.discarded),
                left_waiting: self.value(all.mailbox.level()),
                mailbox_length: self.gauges(all, &[&all.mailbox]),
            }),
        }
    }

    fn chart(
        &mut self,
        all: &Totals,
        chart: &ChartTotals,
        layout: &Layout,
    ) -> ChartStatistics<Slot> {
        let now = self.state.now();
        let lifetime = all.agents.area(now);
        let states = layout.states.iter().zip(&chart.states);
        let states = states.map(|(state, totals)| StateStatistics {
            name: state.name.into(),
            parent: state.parent().map(StateId::index),
            is_parallel: state.kind == StateKind::Parallel,
            is_final: state.kind == StateKind::Final,
            // The two sums are rounded differently.
            share: self.value((totals.living.area(now) / lifetime).clamp(0.0, 1.0)),
            mean_count: self.gauges(all, &[&totals.living, &totals.retired]),
            entries: self.count(&totals.entries),
        });
        let states = states.collect();
        let edges = layout.edges.iter().zip(&chart.edges);
        let edges = edges.map(|(edge, count)| EdgeStatistics {
            from: edge.from.index(),
            to: edge.to.index(),
            keyword: layout.trigger(edge.trigger).kind.keyword().into(),
            trigger: layout.trigger(edge.trigger).text.into(),
            transitions: self.count(count),
        });
        let edges = edges.collect();
        let transitions = Some(self.value(chart.edges.iter().map(Cell::get).sum::<u64>() as f64));
        ChartStatistics { name: layout.name().into(), states, edges, transitions }
    }
}

#[cfg(feature = "process")]
fn resources(
    builder: &mut SnapshotBuilder<'_>,
) -> Result<Vec<super::tree::ResourceStatistics<Slot>>, String> {
    let state = builder.state;
    let Some(resources) = crate::resource::Resources::existing(state) else {
        return Ok(Vec::new());
    };
    let resources = resources.table.borrow();
    let mut names: Vec<_> = resources.queues.iter().flat_map(|queue| &queue.name).collect();
    names.sort_unstable();
    if let Some([name, _]) = names.array_windows().find(|[one, next]| one == next) {
        return Err(format!("two queues are both called `{name}`; give them different names"));
    }
    let servers = resources.queues.iter().flat_map(|queue| {
        let of_all = queue.name.as_ref().map(|_| queue.utilisation(state.now()));
        queue.servers.iter().map(move |server| ((queue, of_all), server))
    });
    let recorded = servers
        .filter(|(_, server)| state.extensions.totals.of(server.agent.slot()).next().is_some());
    let statistics = recorded.map(|((queue, of_all), server)| {
        let (work, usage) = (server.usage_at(state.now()), queue.usage_at(state.now()));
        let [on_shift, off_shift] = work.worked;
        super::tree::ResourceStatistics {
            name: name_of(state, server.agent),
            shared_queue: queue.name.clone().map(Into::into),
            utilisation: builder.value(on_shift / work.staffed),
            queue_length: builder
                .level(usage.length / (state.now() - usage.since), queue.len() as f64),
            waiting_time: builder.value(usage.waited / usage.granted as f64),
            served: builder.value(work.served as f64),
            given_up: builder.value(usage.given_up as f64),
            left_waiting: Some(builder.value((queue.waiting.len() + queue.aside.len()) as f64)),
            oldest_wait: Some(builder.value(resources.oldest_wait(queue, state.now()))),
            off_shift_work: builder.value(off_shift),
            preempted: Some(builder.value(work.preempted as f64)),
            queue_utilisation: of_all.map(|share| builder.value(share)),
        }
    });
    Ok(statistics.collect())
}

/// The statistics of the recorded stores and tanks.
#[cfg(feature = "process")]
fn stocks(builder: &mut SnapshotBuilder<'_>) -> Vec<Measure<Slot>> {
    use MeasureKind::{Counter, Level, Tally};
    let (mut measures, now) = (Vec::new(), builder.state.now());
    for stock in crate::resource::Stocks::all(builder.state) {
        let Some(usage) = stock.usage_at(now) else { continue };
        let (name, time) = (stock.name(), now - usage.since);
        let measure = |what: &str, kind, source, value| Measure {
            name: format!("{name}: {what}").into(),
            kind,
            source,
            value,
        };
        let contents = builder.level(usage.contents / time, usage.trend.level);
        measures.push(measure("contents", Level, MeasureSource::Contents, contents));
        let mut add = |what: &str, kind, value| {
            measures.push(measure(what, kind, MeasureSource::Transfers, value))
        };
        for (verb, side) in ["put", "get"].into_iter().zip(usage.sides) {
            let waiting = builder.level(side.length / time, side.waiting as f64);
            add(&format!("waiting to {verb}"), Level, waiting);
            add(&format!("time to {verb}"), Tally, builder.value(side.waited / side.done as f64));
            add(&format!("{verb}s"), Counter, builder.value(side.done as f64));
        }
    }
    measures
}

pub(super) fn name_of(state: &ModelState, agent: RawAgentId) -> Text {
    state.agents.name(agent).unwrap_or_else(|| state.agents.label(agent)).into()
}
