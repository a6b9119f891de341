//! From what is stored to a machine's memory. Nothing that is stored is trusted.

use alloc::format;
use alloc::vec::Vec;
use core::time::Duration;

use super::data::{self, Loaded};
use super::format::{
    Bits, Counted, DelayedMessage, History, Owned, Progress, Record, StateTriggers, Status,
};
use super::names::{self, Misfit};
use crate::agent::code::{ChartData, Leaves, RunsOn};
use crate::agent::random::StreamKey;
use crate::agent::{Chart, Clock, Error, ErrorKind, MachineAgent, capacity};
use crate::chart::{Layout, SignalKey, StateId, TriggerId, TriggerKind};
use crate::engine::{self, Flags, Sequence};
use crate::machine::clock::{self, NEVER};
use crate::machine::host::MachineHost;
use crate::machine::run::Call;
use crate::machine::state::{Awaited, Delayed, MachineState, Subscription};

pub(super) fn machine<C: Chart + RunsOn<A>, A: MachineAgent>(
    record: Owned<A, ChartData<C, A>>,
    world: &mut A::Shared,
) -> Result<MachineState<C, A>, Error> {
    let Record { progress, agent, mailbox, delayed, outputs, data: Loaded(data), .. } = record;
    let mut state = MachineState::<C, A>::new(agent);
    state.data = data;
    let loaded = state.load(&progress).and_then(|new_triggers| {
        let states = (state.leaves.lanes(), &*state.history);
        data::fit(C::LAYOUT, &mut state.data, states, progress.is_running)?;
        state.load_queues(mailbox, delayed, outputs).map(|()| new_triggers)
    });
    let new_triggers = loaded.map_err(|misfit| {
        let kind = ErrorKind::BadSnapshot(format!("the snapshot {misfit}"));
        Error::new(kind, Clock::Nanos(state.now()), Some(state.label()), None)
    })?;
    let has_changed = progress.fingerprint != names::fingerprint(C::LAYOUT);
    if progress.is_running && (has_changed || !new_triggers.is_empty()) {
        state.identify();
        let mut host = MachineHost::<C, A, false>::new(&mut state, world);
        let is_done = |&trigger: &TriggerId| C::LAYOUT.trigger(trigger).kind == TriggerKind::Done;
        let (outcomes, others): (Vec<_>, Vec<_>) = new_triggers.into_iter().partition(is_done);
        let _ = (others.into_iter().try_for_each(|trigger| engine::arm(&mut host, trigger)))
            .and_then(|()| engine::catch_up(&mut host, &outcomes));
        if let Some((written_in, kind)) = host.failure.map(|failure| *failure) {
            return Err(state.error(written_in, kind));
        }
        // To a running chart, this only settles it and finishes the instant.
        state.call(world, Call::Start).map_err(|(error, _)| error)?;
    }
    Ok(state)
}

impl<C: Chart + RunsOn<A>, A: MachineAgent> MachineState<C, A> {
    /// Gives the triggers of active states that have to be armed afresh.
    fn load(&mut self, saved: &Progress) -> Result<Vec<TriggerId>, Misfit> {
        let (layout, now) = (C::LAYOUT, clock::nanos(saved.now));
        if now == NEVER {
            return Err("has a clock that is past 584 years".into());
        }
        self.now.fill(now);
        if saved.name.is_some() {
            self.extras().name.clone_from(&saved.name);
        }
        self.commands.iter_mut().for_each(|commands| commands.me = saved.id.raw);
        self.key.fill(saved.seed.map(|seed| StreamKey(seed.0)));
        for (runs, &key) in self.runs.iter_mut().zip(layout.streams) {
            *runs = saved.streams.iter().find(|it| it.0 == Bits(key)).map_or(0, |it| it.1.0);
        }

        let active = names::find_combination(layout, StateId::ROOT, &saved.active)?;
        for &state in &active {
            self.leaves.lanes_mut()[usize::from(layout.state(state).lane)] = state;
        }
        if !saved.is_running {
            return Ok(Vec::new());
        }
        names::check_at_rest(layout, &active)?;
        self.flags = Flags::RUNNING;
        load_history(layout, &saved.history, &mut self.history)?;

        let mut new_triggers = Vec::new();
        for (trigger, status) in statuses(layout, &saved.triggers)? {
            let is_active = layout.is_active(self.leaves.lanes(), layout.trigger(trigger).state);
            match status.filter(|status| !matches!(status, Status::Awaiting)) {
                Some(status) => self.load_trigger(trigger, is_active, status).ok_or_else(|| {
                    let row = layout.trigger(trigger);
                    format!("is damaged at `{row}` in `{}`", layout.state(row.state).name)
                })?,
                None if is_active => new_triggers.push(trigger),
                None => {}
            }
        }
        Ok(new_triggers)
    }

    /// `None` if such a trigger cannot have that status.
    fn load_trigger(&mut self, trigger: TriggerId, is_active: bool, status: Status) -> Option<()> {
        use TriggerKind::{Await, Condition, Done, Every, Rate, Signal, Timeout};
        let row = C::LAYOUT.trigger(trigger);
        let (mut timer, mut awaited, mut memo) = (None, None, 0);
        match (row.kind, status) {
            (_, Status::Off) if !is_active => {}
            (Timeout, Status::Paused { left }) if !is_active => {
                memo = left.map_or(NEVER, clock::nanos).saturating_add(1);
            }
            _ if !is_active => return None,
            (Timeout | Condition | Await | Done, Status::Off) => {}
            (Timeout, Status::Timeout { left, order }) => timer = Some((left, order)),
            (Every, Status::Every { left, order, carry })
                if f64::from_bits(carry.0).abs() <= 0.5 =>
            {
                (timer, memo) = (Some((left, order)), carry.0);
            }
            (Rate, Status::Rate { left, order, rate }) => {
                timer = Some((left, order));
                awaited = Some(Awaited::Rate(Some(f64::from_bits(rate.0))));
            }
            (Condition, Status::Condition { order }) if order.0 > 0 => {
                awaited = Some(Awaited::Condition(self.take_order(order)));
            }
            (Signal, Status::Signal { name_hash, number }) => {
                let number = number.map(|it| usize::try_from(it.0)).transpose().ok()?;
                awaited = Some(Awaited::Signal(SignalKey { name_hash: name_hash.0, number }));
            }
            _ => return None,
        }
        if let Some((left, order)) = timer {
            let deadline = left.map_or(NEVER, |left| self.deadline(left));
            let order = self.take_order(order);
            let timer = &mut self.timers[usize::from(row.timer)];
            (timer.trigger, timer.deadline) = (Some(trigger), deadline);
            timer.started.fill(order);
        }
        if let Some(awaited) = awaited {
            self.subscriptions[usize::from(row.subscription)] =
                Some(Subscription { trigger, awaited });
        }
        if let Some(slot) = row.memo {
            self.memos[usize::from(slot)] = memo;
        }
        Some(())
    }

    fn load_queues(
        &mut self,
        mailbox: Vec<A::Mail>,
        delayed: Vec<DelayedMessage<A::Mail>>,
        outputs: Vec<A::Output>,
    ) -> Result<(), Misfit> {
        // A chart that never sends to itself keeps no queue for that.
        let delayed_room = if self.commands.is_empty() { 0 } else { capacity(A::MAILBOX) };
        check_room("waiting messages", mailbox.len(), capacity(A::MAILBOX))?;
        check_room("messages from `send_after`", delayed.len(), delayed_room)?;
        check_room("outputs", outputs.len(), capacity(A::OUTPUTS))?;
        self.flags = self.flags.with_if(!mailbox.is_empty(), Flags::MAIL);
        mailbox.into_iter().for_each(|message| self.mailbox.push(message));
        outputs.into_iter().for_each(|output| self.outputs.push(output));
        for DelayedMessage { left, order, message } in delayed {
            let due = (self.deadline(left), self.take_order(order));
            self.commands[0].delayed.push(Delayed { due, message });
        }
        Ok(())
    }

    fn deadline(&self, left: Duration) -> u64 {
        self.now().saturating_add(clock::nanos(left))
    }

    /// Sees to it that whatever is armed later comes after this.
    fn take_order(&mut self, order: Counted) -> Sequence {
        self.sequence.iter_mut().for_each(|last| last.0 = last.0.max(order.0));
        Sequence(order.0)
    }
}

fn check_room(what: &str, count: usize, room: usize) -> Result<(), Misfit> {
    if count > room {
        return Err(format!("has more {what} than there is room for: {count}, where {room} fit"));
    }
    Ok(())
}

fn load_history(layout: &Layout, saved: &[History], slots: &mut [StateId]) -> Result<(), Misfit> {
    for History { state, remembered } in saved {
        let outer = names::find_state(layout, state)?;
        let row = layout.state(outer);
        let Some(first_slot) = row.history else { continue };
        let leaves = &mut slots[first_slot.into()..][..row.lanes.into()];
        leaves.fill(StateId::ROOT);
        for inner in names::find_combination(layout, outer, remembered)? {
            leaves[usize::from(layout.state(inner).lane - row.lane)] = inner;
        }
    }
    Ok(())
}

/// Every trigger that the chart can arm, in declaration order, with its status if one is saved.
fn statuses(
    layout: &Layout,
    saved: &[StateTriggers],
) -> Result<Vec<(TriggerId, Option<Status>)>, Misfit> {
    let mut by_state = alloc::vec![&[][..]; layout.states.len()];
    for StateTriggers { state, triggers } in saved {
        by_state[names::find_state(layout, state)?.index()] = triggers;
    }
    let states = names::all_states(layout).zip(by_state);
    Ok(states.flat_map(|(state, saved)| names::match_triggers(layout, state, saved)).collect())
}
