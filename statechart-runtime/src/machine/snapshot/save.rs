//! From a machine's memory to what is stored.

use core::time::Duration;

use super::data::Saved;
use super::format::{
    Borrowed, Counted, DelayedMessage, History, Progress, Record, SavedTrigger, StateTriggers,
    Status, Version,
};
use super::names::{all_states, fingerprint, listed_triggers, name_of};
use super::values::{Bits, List, Text};
use crate::agent::code::{Leaves, RunsOn};
use crate::agent::{AgentId, Chart, MachineAgent};
use crate::chart::{Layout, StateId, TriggerId, TriggerKind};
use crate::engine::Flags;
use crate::machine::clock::NEVER;
use crate::machine::state::{Awaited, MachineState};
use crate::storage::Len;

impl<C: Chart + RunsOn<A>, A: MachineAgent> MachineState<C, A> {
    pub(super) fn save(&self) -> Borrowed<'_, C, A> {
        let delayed = self.delayed().map(|it| DelayedMessage {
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

    fn progress(&self) -> Progress<C> {
        let (layout, leaves) = (C::LAYOUT, self.leaves.lanes());
        let is_running = self.flags.any(Flags::RUNNING);
        // A chart that is not running can only start afresh.
        let states = || all_states(layout).filter(|_| is_running);
        let used = layout.streams.iter().zip(self.runs.iter()).filter(|&(_, &runs)| runs > 0);
        Progress {
            fingerprint: fingerprint(layout),
            id: AgentId::new(self.me()),
            #[cfg(feature = "alloc")]
            name: self.extras.as_ref().and_then(|extras| extras.name.clone()),
            #[cfg(not(feature = "alloc"))]
            name: None,
            now: Duration::from_nanos(self.now()),
            is_running,
            active: names(layout, layout.active_states(leaves.iter().copied())),
            history: states().filter_map(|state| self.history_of(state)).collect(),
            triggers: states().filter_map(|state| self.triggers_of(state)).collect(),
            seed: self.key.first().copied().flatten().map(|key| Bits(key.0)),
            streams: used.map(|(&key, &runs)| (Bits(key), Counted(runs))).collect(),
        }
    }

    fn history_of(&self, id: StateId) -> Option<History<C>> {
        let (layout, state) = (C::LAYOUT, C::LAYOUT.state(id));
        let leaves = &self.history[state.history?.into()..][..state.lanes.into()];
        let lanes = (state.lane.into()..).zip(leaves);
        let active = lanes.flat_map(|(lane, &leaf)| layout.lane_states(lane, leaf));
        let remembered = names(layout, active.filter(|&inner| inner > id));
        (remembered.len() > 0).then(|| History { state: name_of(layout, id).into(), remembered })
    }

    fn triggers_of(&self, state: StateId) -> Option<StateTriggers<C>> {
        let layout = C::LAYOUT;
        let armed = || listed_triggers(layout, state);
        let is_active = layout.is_active(self.leaves.lanes(), state);
        armed().find(|&it| is_active || matches!(self.status(it), Status::Paused { .. }))?;
        let triggers = armed().map(|trigger| SavedTrigger {
            keyword: layout.trigger(trigger).kind.keyword().into(),
            text: layout.trigger(trigger).text.into(),
            status: self.status(trigger),
        });
        Some(StateTriggers { state: name_of(layout, state).into(), triggers: triggers.collect() })
    }

    fn status(&self, trigger: TriggerId) -> Status {
        let row = C::LAYOUT.trigger(trigger);
        let memo = row.memo.map_or(0, |slot| self.memos[usize::from(slot)]);
        let timer = self.timers.iter().find(|it| it.trigger == Some(trigger)).map(|it| {
            let left = Duration::from_nanos(it.deadline - self.now());
            ((it.deadline != NEVER).then_some(left), Counted(it.due().1.0))
        });
        let subscription = self.subscriptions.iter().flatten().find(|it| it.trigger == trigger);
        match (timer, subscription.map(|it| it.awaited)) {
            #[cfg(feature = "alloc")]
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

fn names<N: Len>(layout: &Layout, states: impl Iterator<Item = StateId>) -> List<Text, N> {
    states.map(|state| name_of(layout, state).into()).collect()
}
