//! From a machine's memory to what is stored.

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use super::data::Saved;
use super::format::{
    Bits, Borrowed, Counted, DelayedMessage, History, Progress, Record, SavedTrigger,
    StateTriggers, Status, Version,
};
use super::names::{all_states, fingerprint, listed_triggers, name_of};
use crate::agent::code::{ChartData, Leaves, RunsOn};
use crate::agent::{AgentId, Chart, MachineAgent};
use crate::chart::{Layout, StateId, TriggerId, TriggerKind};
use crate::engine::Flags;
use crate::machine::clock::NEVER;
use crate::machine::state::{Awaited, MachineState};

impl<C: Chart + RunsOn<A>, A: MachineAgent> MachineState<C, A> {
    pub(super) fn save(&self) -> Borrowed<'_, A, ChartData<C, A>> {
        let mut delayed: Vec<_> = self.commands.iter().flat_map(|it| it.delayed.iter()).collect();
        delayed.sort();
        let delayed = delayed.into_iter().map(|it| DelayedMessage {
            left: Duration::from_nanos(it.due.0 - self.now()),
            order: Counted(it.due.1.0),
            message: &it.message,
        });
        Record {
            version: Version,
            progress: self.progress(),
            agent: &self.agent,
            mailbox: self.mailbox.iter().collect(),
            delayed: delayed.collect(),
            outputs: self.outputs.iter().collect(),
            data: Saved(&self.data),
        }
    }

    fn progress(&self) -> Progress {
        let (layout, leaves) = (C::LAYOUT, self.leaves.lanes());
        let is_running = self.flags.any(Flags::RUNNING);
        // A chart that is not running can only start afresh.
        let (history, triggers) = if is_running {
            (history(layout, &self.history), triggers(layout, leaves, &|it| self.status(it)))
        } else {
            Default::default()
        };
        let used = layout.streams.iter().zip(self.runs.iter()).filter(|&(_, &runs)| runs > 0);
        Progress {
            fingerprint: fingerprint(layout),
            id: AgentId::new(self.me()),
            name: self.extras.as_ref().and_then(|extras| extras.name.clone()),
            now: Duration::from_nanos(self.now()),
            is_running,
            active: names(layout, layout.active_states(leaves.iter().copied())),
            history,
            triggers,
            seed: self.key.first().copied().flatten().map(|key| Bits(key.0)),
            streams: used.map(|(&key, &runs)| (Bits(key), Counted(runs))).collect(),
        }
    }

    fn status(&self, trigger: TriggerId) -> Status {
        let row = C::LAYOUT.trigger(trigger);
        let memo = row.memo.map_or(0, |slot| self.memos[usize::from(slot)]);
        let timer = self.timers.iter().find(|it| it.trigger == Some(trigger)).map(|it| {
            let left = Duration::from_nanos(it.deadline - self.now());
            let order = it.started.first().copied().unwrap_or_default();
            ((it.deadline != NEVER).then_some(left), Counted(order.0))
        });
        let subscription = self.subscriptions.iter().flatten().find(|it| it.trigger == trigger);
        match (timer, subscription.map(|it| it.awaited)) {
            (_, Some(Awaited::Future)) => Status::Awaiting,
            (Some((left, order)), Some(Awaited::Rate(Some(rate)))) => {
                Status::Rate { left, order, rate: Bits(rate.to_bits()) }
            }
            (Some((left, order)), _) if row.kind == TriggerKind::Every => {
                Status::Every { left, order, carry: Bits(memo) }
            }
            (Some((left, order)), _) => Status::Timeout { left, order },
            (_, Some(Awaited::Condition(armed))) => Status::Condition { order: Counted(armed.0) },
            (_, Some(Awaited::Signal(key))) => Status::Signal {
                name_hash: Bits(key.name_hash),
                number: key.number.map(|number| Bits(number as u64)),
            },
            // The memo is one more than the time left, since zero stands for none.
            _ if memo != 0 => {
                Status::Paused { left: (memo != NEVER).then(|| Duration::from_nanos(memo - 1)) }
            }
            _ => Status::Off,
        }
    }
}

fn names(layout: &Layout, states: impl Iterator<Item = StateId>) -> Vec<String> {
    states.map(|state| name_of(layout, state).into()).collect()
}

fn history(layout: &Layout, slots: &[StateId]) -> Vec<History> {
    let of_state = |id| {
        let state = layout.state(id);
        let leaves = &slots[state.history?.into()..][..state.lanes.into()];
        let lanes = (state.lane.into()..).zip(leaves);
        let active = lanes.flat_map(|(lane, &leaf)| layout.lane_states(lane, leaf));
        let remembered = names(layout, active.filter(|&inner| inner > id));
        (!remembered.is_empty()).then(|| History { state: name_of(layout, id).into(), remembered })
    };
    all_states(layout).filter_map(of_state).collect()
}

fn triggers(
    layout: &Layout,
    leaves: &[StateId],
    status: &dyn Fn(TriggerId) -> Status,
) -> Vec<StateTriggers> {
    let of_state = |state| {
        let armed = || listed_triggers(layout, state);
        let is_active = layout.is_active(leaves, state);
        armed().find(|&it| is_active || matches!(status(it), Status::Paused { .. }))?;
        let triggers = armed().map(|trigger| SavedTrigger {
            keyword: layout.trigger(trigger).kind.keyword().into(),
            text: layout.trigger(trigger).text.into(),
            status: status(trigger),
        });
        Some(StateTriggers { state: name_of(layout, state).into(), triggers: triggers.collect() })
    };
    all_states(layout).filter_map(of_state).collect()
}
