//! Comparing two machines.

use super::Machine;
use super::state::{Awaited, FAILED, MachineState, Subscription, Timer};
use crate::agent::code::{Leaves, RunsOn};
use crate::agent::future::NoFuture;
use crate::agent::{Chart, MachineAgent};
use crate::chart::TriggerId;
use crate::engine::{Flags, Sequence};

/// Machines are equal if their agents, worlds, states, data, history, clocks, armed triggers, messages
/// and outputs are. Ids, names, random streams and observers do not count.
impl<
    C: Chart<Future = NoFuture> + RunsOn<A, Data: PartialEq>,
    A: MachineAgent<Mail: PartialEq, Output: PartialEq> + PartialEq,
    W: PartialEq,
> PartialEq for Machine<C, A, W>
{
    fn eq(&self, other: &Self) -> bool {
        let (one, two) = (&self.state, &other.state);
        (&one.agent, &self.world, &one.data) == (&two.agent, &other.world, &two.data)
            && (one.leaves.lanes(), one.now()) == (two.leaves.lanes(), two.now())
            && [Flags::RUNNING, FAILED].iter().all(|&it| one.flags.any(it) == two.flags.any(it))
            // A chart that is not running can only start afresh.
            && (!self.is_running() || *one.history == *two.history && *one.memos == *two.memos)
            && one.ranked_timers().eq(two.ranked_timers())
            && one.ranked_subscriptions().eq(two.ranked_subscriptions())
            && one.mailbox.iter().eq(two.mailbox.iter())
            && one.delayed().map(|it| (it.due.0, &it.message)).eq(two.delayed().map(|it| (it.due.0, &it.message)))
            && one.outputs.iter().eq(two.outputs.iter())
    }
}

impl<
    C: Chart<Future = NoFuture> + RunsOn<A, Data: Eq>,
    A: MachineAgent<Mail: Eq, Output: Eq> + Eq,
    W: Eq,
> Eq for Machine<C, A, W>
{
}

/// Sequence numbers tell how much has happened before, so these give only the order among them.
impl<C: Chart + RunsOn<A>, A: MachineAgent> MachineState<C, A> {
    /// Each running timer with its deadline, and how many timers and messages come before it.
    fn ranked_timers(&self) -> impl Iterator<Item = (TriggerId, u64, usize)> {
        let all = || {
            self.timers
                .iter()
                .filter(|it| it.trigger.is_some())
                .map(Timer::due)
                .chain(self.delayed().map(|it| it.due))
        };
        self.timers.iter().filter_map(move |timer| {
            let is_earlier = |due: &(u64, Sequence)| due.0 == timer.deadline && *due < timer.due();
            Some((timer.trigger?, timer.deadline, all().filter(is_earlier).count()))
        })
    }

    fn ranked_subscriptions(&self) -> impl Iterator<Item = (TriggerId, Awaited)> {
        let all = || self.subscriptions.iter().flatten();
        all().map(move |&Subscription { trigger, awaited }| {
            let Awaited::Condition(own) = awaited else { return (trigger, awaited) };
            let earlier =
                all().filter(|it| matches!(it.awaited, Awaited::Condition(it) if it < own));
            (trigger, Awaited::Condition(Sequence(earlier.count() as u64)))
        })
    }
}
