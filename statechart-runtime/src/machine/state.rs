//! A machine's memory. A part that the chart does not use has a length of zero.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, string::String, string::ToString, vec::Vec};
use core::cmp::Ordering;
use core::sync::atomic::AtomicU32;

use statechart_macros::inlined;

use super::clock::NEVER;
use crate::agent::code::{ChartData, Leaves, RunsOn};
use crate::agent::data::StateData;
use crate::agent::id::{RawAgentId, next_number};
use crate::agent::random::StreamKey;
use crate::agent::{Chart, Clock, Error, ErrorKind, Location, MachineAgent};
#[cfg(feature = "alloc")]
use crate::agent::{ChartEvent, ObserverId, id::Label};
use crate::chart::{SignalKey, StateId, TriggerId};
#[cfg(feature = "alloc")]
use crate::engine::StepLimit;
use crate::engine::{Flags, Mail, Sequence};
use crate::storage::{Blank, Len, PriorityQueue, Queue, Slots, SpareQueue};

/// A call has failed or panicked.
pub(super) const FAILED: Flags = Flags::for_host(0);
/// Commands may be queued.
pub(super) const QUEUED: Flags = Flags::for_host(1);
/// It has observers.
pub(super) const OBSERVED: Flags = Flags::for_host(2);

pub(super) struct MachineState<C: Chart + RunsOn<A>, A: MachineAgent> {
    pub agent: A,
    pub data: ChartData<C, A>,
    pub flags: Flags,
    pub leaves: C::Leaves,
    pub history: Slots<StateId, C::History>,
    pub memos: Slots<u64, C::Memos>,
    pub now: Slots<u64, C::Clock>,
    /// The last that was given out.
    pub sequence: Slots<Sequence, C::Order>,
    pub timers: Slots<Timer<C::Order>, C::Timers>,
    pub subscriptions: Slots<Option<Subscription>, C::Subscriptions>,
    /// Beside the subscriptions of `onAwait`s.
    pub futures: Slots<Option<C::Future>, C::Subscriptions>,
    pub key: Slots<Option<StreamKey>, <C::Streams as Len>::AtMostOne>,
    /// How often the code of each stream has run.
    pub runs: Slots<u64, C::Streams>,
    pub mailbox: Mail<A>,
    pub outputs: Queue<A::Output, A::OutputRoom>,
    pub commands: Slots<Commands<A>, C::Commands>,
    #[cfg(feature = "alloc")]
    pub extras: Option<Box<Extras>>,
}

impl Blank for StateId {
    const BLANK: Self = Self::ROOT;
}

pub(super) struct Timer<Order: Len> {
    /// `None` while it is off, which is not the same as running for ever.
    pub trigger: Option<TriggerId>,
    pub deadline: u64,
    pub started: Slots<Sequence, Order>,
}

impl<Order: Len> Timer<Order> {
    #[inlined]
    pub fn due(&self) -> (u64, Sequence) {
        (self.deadline, if let [started] = *self.started { started } else { Sequence(0) })
    }
}

impl<Order: Len> Blank for Timer<Order> {
    const BLANK: Self = Self { trigger: None, deadline: NEVER, started: Slots::BLANK };
}

impl<Order: Len> Clone for Timer<Order> {
    fn clone(&self) -> Self {
        Self { started: self.started.clone(), ..*self }
    }
}

/// An armed trigger that waits for something other than a deadline.
#[derive(Clone, Copy)]
pub(super) struct Subscription {
    pub trigger: TriggerId,
    pub awaited: Awaited,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Awaited {
    Signal(SignalKey),
    /// With when it was armed.
    Condition(Sequence),
    /// With the rate that its timer was drawn for, unless that has yet to be drawn.
    Rate(Option<f64>),
    #[cfg(feature = "alloc")]
    Future,
}

/// What a chart does to its own agent through `cx`.
pub(super) struct Commands<A: MachineAgent> {
    /// Given at the first start.
    pub me: RawAgentId,
    pub queue: SpareQueue<Command<A::Mail>, A::MailboxRoom>,
    pub delayed: PriorityQueue<Delayed<A::Mail>, A::MailboxRoom>,
}

impl<A: MachineAgent> Blank for Commands<A> {
    const BLANK: Self = Self { me: RawAgentId::NOBODY, queue: Blank::BLANK, delayed: Blank::BLANK };
}

impl<A: MachineAgent<Mail: Clone>> Clone for Commands<A> {
    fn clone(&self) -> Self {
        Self { me: self.me, queue: self.queue.clone(), delayed: self.delayed.clone() }
    }
}

#[derive(Clone)]
pub(super) enum Command<M> {
    Deliver(M),
    Fire(SignalKey),
    Start,
    Stop,
    /// `use_statechart` with the machine's own chart.
    Select,
}

/// A message that arrives later.
#[derive(Clone)]
pub(super) struct Delayed<M> {
    pub due: (u64, Sequence),
    pub message: M,
}

impl<M> Ord for Delayed<M> {
    fn cmp(&self, other: &Self) -> Ordering {
        self.due.cmp(&other.due)
    }
}

impl<M> PartialOrd for Delayed<M> {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl<M> PartialEq for Delayed<M> {
    fn eq(&self, other: &Self) -> bool {
        self.due == other.due
    }
}

impl<M> Eq for Delayed<M> {}

/// What few machines need, and so is allocated when one does.
#[cfg(feature = "alloc")]
#[derive(Default)]
pub(super) struct Extras {
    pub name: Option<String>,
    pub error: Option<Error>,
    pub step_limit: StepLimit,
    pub observers: Vec<(ObserverId, Observer)>,
    #[cfg(feature = "replay")]
    pub recorder: Option<Box<super::recorder::Recorder>>,
}

#[cfg(feature = "alloc")]
pub(super) type Observer = Box<dyn FnMut(&ChartEvent) + Send + Sync>;

/// What falls due.
#[derive(Clone, Copy)]
pub(super) enum Due {
    Timer(TriggerId),
    Message,
}

impl<C: Chart + RunsOn<A>, A: MachineAgent> MachineState<C, A> {
    pub const fn new(agent: A) -> Self {
        Self {
            agent,
            data: StateData::EMPTY,
            flags: Flags::NONE,
            leaves: Leaves::NONE,
            history: Blank::BLANK,
            memos: Blank::BLANK,
            now: Blank::BLANK,
            sequence: Blank::BLANK,
            timers: Blank::BLANK,
            subscriptions: Blank::BLANK,
            futures: Blank::BLANK,
            key: Blank::BLANK,
            runs: Blank::BLANK,
            mailbox: Blank::BLANK,
            outputs: Blank::BLANK,
            commands: Blank::BLANK,
            #[cfg(feature = "alloc")]
            extras: None,
        }
    }

    /// Takes it back to before its first start, but for its data, outputs, clock, id and streams.
    pub fn reset(&mut self) {
        self.flags = Flags::NONE.with_if(self.flags.any(OBSERVED), OBSERVED);
        self.leaves = Leaves::NONE;
        (self.timers, self.subscriptions, self.mailbox) =
            (Blank::BLANK, Blank::BLANK, Blank::BLANK);
        (self.futures, self.data) = (Blank::BLANK, StateData::EMPTY);
        for commands in self.commands.iter_mut() {
            *commands = Commands { me: commands.me, ..Blank::BLANK };
        }
        #[cfg(feature = "alloc")]
        if let Some(extras) = &mut self.extras {
            extras.error = None;
        }
    }

    /// Gives it an id and a seed, if it needs them and has none. That waits for the start, so that
    /// the clones of a machine that has not started differ.
    #[inlined]
    pub fn identify(&mut self) {
        static MACHINES: AtomicU32 = AtomicU32::new(1);
        if let [commands] = &mut *self.commands
            && commands.me == RawAgentId::NOBODY
        {
            // A restored machine has the id that another program gave it, so a count is not enough.
            let number = next_number(&MACHINES).into();
            commands.me = RawAgentId::of_machine(entropy().unwrap_or(number));
        }
        if let [key @ None] = &mut *self.key {
            *key = entropy().map(StreamKey);
        }
    }

    #[inlined]
    pub fn now(&self) -> u64 {
        if let [now] = *self.now { now } else { 0 }
    }

    #[inlined]
    pub fn me(&self) -> RawAgentId {
        if let [commands] = &*self.commands { commands.me } else { RawAgentId::NOBODY }
    }

    #[inlined]
    pub fn has_completed(&self) -> bool {
        let leaf = C::LAYOUT.state(self.leaves.lanes()[0]);
        !self.flags.any(Flags::RUNNING) && leaf.kind == crate::chart::StateKind::Final
    }

    /// Whether it has completed, and has not asked to start again.
    #[inline]
    pub fn stays_completed(&self) -> bool {
        let mut queued = self.commands.iter().flat_map(|commands| commands.queue.iter());
        self.has_completed() && !queued.any(|it| matches!(it, Command::Start | Command::Select))
    }

    /// The messages from `send_after`, earliest first.
    pub fn delayed(&self) -> impl Iterator<Item = &Delayed<A::Mail>> {
        self.commands.iter().flat_map(|commands| commands.delayed.iter())
    }

    /// The earliest timer or delayed message, and its time.
    #[inlined]
    pub fn next_due(&self) -> Option<(u64, Due)> {
        let (mut first, mut due) = ((NEVER, Sequence(0)), None);
        for timer in self.timers.iter() {
            let key = timer.due();
            if key < first {
                (first, due) = (key, timer.trigger.map(Due::Timer));
            }
        }
        if let [commands] = &*self.commands
            && let Some(delayed) = commands.delayed.first().filter(|delayed| delayed.due < first)
        {
            (first, due) = (delayed.due, Some(Due::Message));
        }
        due.map(|due| (first.0, due))
    }

    #[cfg(feature = "alloc")]
    pub fn extras(&mut self) -> &mut Extras {
        self.extras.get_or_insert_default()
    }

    /// An observer or the recorder has been detached.
    #[cfg(feature = "alloc")]
    pub fn update_observed(&mut self) {
        let is_observed = !self.extras().observers.is_empty();
        #[cfg(feature = "replay")]
        let is_observed = is_observed || self.extras().recorder.is_some();
        self.flags = self.flags.without(OBSERVED).with_if(is_observed, OBSERVED);
    }

    /// For later calls to give again.
    #[cfg(feature = "alloc")]
    #[cold]
    pub fn keep_error(&mut self, error: &Error) {
        self.extras().error = Some(error.clone());
    }

    #[cfg(feature = "alloc")]
    pub fn label(&self) -> String {
        let name = self.extras.as_ref().and_then(|extras| extras.name.as_deref());
        Label { name, type_name: A::TYPE_NAME, id: self.me() }.to_string()
    }

    #[cfg(not(feature = "alloc"))]
    #[inlined]
    pub fn label(&self) -> &'static str {
        A::TYPE_NAME
    }

    /// An error about code in `state`.
    #[cfg_attr(feature = "alloc", cold, inline(never))]
    #[cfg_attr(not(feature = "alloc"), inline(always))]
    pub fn error(&self, state: StateId, kind: ErrorKind) -> Error {
        let location = Location { layout: C::LAYOUT, state, leaf: self.leaves.lanes()[0] };
        Error::new(kind, Clock::Nanos(self.now()), Some(self.label()), Some(location))
    }
}

/// The sequence number after `last`, in a chart that keeps any.
#[inlined]
pub(super) fn next_sequence(last: &mut [Sequence]) -> Sequence {
    let [last] = last else { return Sequence(0) };
    last.0 += 1;
    *last
}

/// A number that differs from call to call and from program to program, if there is a system to ask.
#[inlined]
fn entropy() -> Option<u64> {
    #[cfg(feature = "std")]
    #[expect(clippy::disallowed_types, reason = "this is meant to differ from run to run")]
    return Some(core::hash::BuildHasher::hash_one(&std::hash::RandomState::new(), ()));
    #[cfg(not(feature = "std"))]
    None
}

impl<
    C: Chart<Future: Clone> + RunsOn<A, Data: Clone>,
    A: MachineAgent<Mail: Clone, Output: Clone> + Clone,
> Clone for MachineState<C, A>
{
    fn clone(&self) -> Self {
        Self {
            agent: self.agent.clone(),
            data: self.data.clone(),
            flags: self.flags.without(OBSERVED),
            leaves: self.leaves,
            history: self.history.clone(),
            memos: self.memos.clone(),
            now: self.now.clone(),
            sequence: self.sequence.clone(),
            timers: self.timers.clone(),
            subscriptions: self.subscriptions.clone(),
            futures: self.futures.clone(),
            key: self.key.clone(),
            runs: self.runs.clone(),
            mailbox: self.mailbox.clone(),
            outputs: self.outputs.clone(),
            commands: self.commands.clone(),
            #[cfg(feature = "alloc")]
            extras: self.extras.as_deref().map(|Extras { name, error, step_limit, .. }| {
                let (name, error, step_limit) = (name.clone(), error.clone(), step_limit.clone());
                Box::new(Extras { name, error, step_limit, ..Extras::default() })
            }),
        }
    }
}
