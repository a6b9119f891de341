//! From what is stored to a machine's memory. Nothing that is stored is trusted.

use core::time::Duration;

use super::data::{self, Loaded};
use super::format::{
    Counted, DelayedMessage, History, Owned, Progress, Record, SavedTrigger, StateTriggers, Status,
};
use super::names::{self, misfit};
use super::values::{Bits, List};
use crate::agent::code::{Leaves, RunsOn};
use crate::agent::random::StreamKey;
use crate::agent::{Chart, Clock, Error, ErrorKind, MachineAgent, capacity};
use crate::chart::{SignalKey, StateId, TriggerId, TriggerKind};
use crate::engine::{self, Flags, Sequence};
use crate::machine::clock::{self, NEVER};
use crate::machine::run::Call;
use crate::machine::state::{Awaited, Delayed, MachineState, Subscription};

pub(super) fn machine<C: Chart + RunsOn<A>, A: MachineAgent>(
    record: Owned<C, A>,
    world: &mut A::LentWorld<'_>,
) -> Result<MachineState<C, A>, Error> {
    let Record { progress, agent, mailbox, delayed, outputs, data: Loaded(data), .. } = record;
    let mut state = MachineState::<C, A>::new(agent);
    state.data = data;
    let loaded = state.load(&progress).and_then(|()| {
        let states = (state.leaves.lanes(), &*state.history);
        data::fit(C::LAYOUT, &mut state.data, states)?;
        state.load_queues(mailbox, delayed, outputs)
    });
    loaded
        .map_err(|kind| Error::new(kind, Clock::Nanos(state.now()), Some(state.label()), None))?;

    let (leaves, row) = (state.leaves, |trigger| C::LAYOUT.trigger(trigger));
    let new_triggers = || {
        let unsaved = progress.statuses().filter(|it| it.1.is_none()).map(|it| it.0);
        unsaved.filter(|&it| C::LAYOUT.is_active(leaves.lanes(), row(it).state))
    };
    let has_changed = progress.fingerprint != names::fingerprint(C::LAYOUT);
    if progress.is_running {
        // Its blocks may have come to need an id or a seed, which the fingerprint does not show.
        state.identify();
    }
    if progress.is_running && (has_changed || new_triggers().next().is_some()) {
        state.with_host::<false, _>(world, |host| {
            let is_outcome = |it: &TriggerId| row(*it).kind == TriggerKind::Done;
            new_triggers().filter(|it| !is_outcome(it)).try_for_each(|it| engine::arm(host, it))?;
            engine::catch_up(host, new_triggers().filter(is_outcome))
        })?;
        // To a running chart, this only settles it and finishes the instant.
        state.call(world, Call::Start).map_err(|(error, _)| error)?;
    }
    Ok(state)
}

impl<C: Chart> Progress<C> {
    /// Every trigger that the chart can arm, in declaration order, with its status unless it has to
    /// be armed afresh.
    fn statuses(&self) -> impl DoubleEndedIterator<Item = (TriggerId, Option<Status>)> {
        names::all_states(C::LAYOUT).flat_map(|state| {
            let saved =
                self.triggers.iter().find(|it| it.state == names::name_of(C::LAYOUT, state));
            names::listed_triggers(C::LAYOUT, state).map(move |trigger| {
                let status =
                    saved.and_then(|it| names::saved_status(C::LAYOUT, trigger, &it.triggers));
                (trigger, status.filter(|it| !matches!(it, Status::Awaiting)))
            })
        })
    }
}

impl<C: Chart + RunsOn<A>, A: MachineAgent> MachineState<C, A> {
    fn load(&mut self, saved: &Progress<C>) -> Result<(), ErrorKind> {
        let (layout, now) = (C::LAYOUT, clock::nanos(saved.now));
        if now == NEVER {
            return misfit(format_args!("has a clock that is past 584 years"));
        }
        self.now.fill(now);
        #[cfg(feature = "alloc")]
        if saved.name.is_some() {
            self.extras().name.clone_from(&saved.name);
        }
        self.commands.iter_mut().for_each(|commands| commands.me = saved.id.raw);
        self.key.fill(saved.seed.map(|seed| StreamKey(seed.0)));
        for (runs, &key) in self.runs.iter_mut().zip(layout.streams) {
            *runs = saved.streams.iter().find(|it| it.0 == Bits(key)).map_or(0, |it| it.1.0);
        }

        names::find_leaves(layout, StateId::ROOT, &saved.active, self.leaves.lanes_mut())?;
        if !saved.is_running {
            return Ok(());
        }
        names::check_at_rest(layout, self.leaves.lanes())?;
        self.flags = Flags::RUNNING;
        for History { state, remembered } in saved.history.iter() {
            let outer = names::find_state(layout, state)?;
            let Some(first_slot) = layout.state(outer).history else { continue };
            let slots = &mut self.history[first_slot.into()..][..layout.state(outer).lanes.into()];
            names::find_leaves(layout, outer, remembered, slots)?;
        }

        // A state that has only paused timeouts is not active, and so may be gone.
        let is_idle = |it: &SavedTrigger| matches!(it.status, Status::Off | Status::Paused { .. });
        let is_idle_state = |it: &&StateTriggers<C>| it.triggers.iter().all(is_idle);
        for active in saved.triggers.iter().filter(|it| !is_idle_state(it)) {
            names::find_state(layout, &active.state)?;
        }
        for (trigger, status) in saved.statuses().filter_map(|it| Some((it.0, it.1?))) {
            let row = layout.trigger(trigger);
            let is_active = layout.is_active(self.leaves.lanes(), row.state);
            if self.load_trigger(trigger, is_active, status).is_none() {
                let state = layout.state(row.state).name;
                return misfit(format_args!("is damaged at `{row}` in `{state}`"));
            }
        }
        Ok(())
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
        mailbox: List<A::Mail, A::MailboxRoom>,
        delayed: List<DelayedMessage<A::Mail>, A::MailboxRoom>,
        outputs: List<A::Output, A::OutputRoom>,
    ) -> Result<(), ErrorKind> {
        // A chart that never sends to itself keeps no queue for that.
        let delayed_room = if self.commands.is_empty() { 0 } else { capacity(A::MAILBOX) };
        check_room("waiting messages", mailbox.len(), capacity(A::MAILBOX))?;
        check_room("messages from `send_after`", delayed.len(), delayed_room)?;
        check_room("outputs", outputs.len(), capacity(A::OUTPUTS))?;
        self.flags = self.flags.with_if(mailbox.len() > 0, Flags::MAIL);
        mailbox.drain().for_each(|message| self.mailbox.push(message));
        outputs.drain().for_each(|output| self.outputs.push(output));
        for DelayedMessage { left, order, message } in delayed.drain() {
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

fn check_room(what: &str, count: usize, room: usize) -> Result<(), ErrorKind> {
    if count > room {
        return misfit(format_args!(
            "has more {what} than there is room for: {count}, where {room} fit"
        ));
    }
    Ok(())
}
