//! What a model's agenda holds, and how that is packed into a calendar entry.

use statechart_macros::inlined;

use super::agents::MessageKey;
use crate::agent::id::{AgentSlot, Generation, TypeIndex};
use crate::calendar::Entry;
use crate::chart::TriggerId;
use crate::conditions::GroupKey;
use crate::engine::Sequence;
use crate::storage::key;

key!(
    /// Of a closure that has been scheduled.
    ClosureKey(u32)
);

/// A process's slot in the executor, which a later process may use again.
#[cfg(feature = "process")]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(crate) struct TaskId(pub u32);

/// One wait of a process.
#[cfg(feature = "process")]
#[derive(Clone, Copy)]
pub(crate) struct WaitId {
    pub task: TaskId,
    pub sequence: u64,
}

/// An entry's `order` is its sequence number, then this many bits for a type and a variant.
pub(super) const TAG_BITS: u32 = 16;
const VARIANT_BITS: u32 = 5;
pub(super) const MOST_TYPES: usize = 1 << (TAG_BITS - VARIANT_BITS);

#[derive(Clone, Copy)]
pub(crate) enum Event {
    /// The earliest of an agent's timers, unless that has changed since.
    Timer(AgentSlot, TriggerId),
    Deliver(AgentSlot, MessageKey),
    /// The signal that is being broadcast reaches an agent.
    Hear(AgentSlot),
    /// Broadcasts the oldest of the signals that have been fired.
    Broadcast,
    /// Starts this many agents that were added one after another during set-up.
    StartAdded(AgentSlot, u32),
    /// Does something to an agent, unless that is gone.
    Command(AgentSlot, Generation, Command),
    /// Routes the oldest output of a type's agents.
    Route(TypeIndex),
    Closure(ClosureKey),
    /// The next firing among agents that share a rate.
    Alarm(GroupKey),
    /// Runs the rounds that are due.
    Rounds,
    #[cfg(feature = "process")]
    Process(ProcessEvent),
}

#[derive(Clone, Copy, PartialEq)]
pub(crate) enum Command {
    Start,
    Stop,
    /// Gives it the oldest of the charts that have been selected.
    Select,
    Despawn,
    /// An agent whose chart has completed leaves its spaces, and is despawned if it was spawned,
    /// unless it has gone on to another chart.
    Retire,
    /// Lets its guards see a change made from outside.
    Settle,
}

/// For processes and resources, which know what the numbers are.
#[cfg(feature = "process")]
#[derive(Clone, Copy)]
pub(crate) enum ProcessEvent {
    /// Polls a process: for its first step, or so that it sees that something has changed.
    Start(TaskId),
    /// A delay ends. The entry has the wait's sequence number.
    Wake(TaskId),
    /// The same for a time limit.
    Deadline(TaskId),
    /// The signal that is being broadcast reaches a wait.
    Hear(u32),
    /// A message has arrived in a mailbox that processes wait on.
    Mail(AgentSlot),
    /// A request has been released whose resource has an `on_release`.
    Release(u32),
    Notice(Notice),
}

/// The rarer events of resources, which share one variant of an entry.
#[cfg(feature = "process")]
#[derive(Clone, Copy)]
pub(crate) enum Notice {
    /// A request of a process has been pre-empted.
    Loss(u32),
    /// A process no longer waits to have some units back.
    Regain(TaskId),
    /// A store or tank has changed, so a waiter may be able to go on.
    Offer(u32),
    /// A flowing tank reaches a level that is awaited.
    Alarm(u32),
    /// A schedule that a condition or rate has read takes a step.
    Step,
    /// A resource has been spawned.
    Joined(AgentSlot),
    /// A resource's schedule takes a step, or a late break ends.
    Restaff(AgentSlot),
}

const COMMANDS: [Command; 6] = [
    Command::Start,
    Command::Stop,
    Command::Select,
    Command::Despawn,
    Command::Retire,
    Command::Settle,
];
const FIRST_COMMAND: u16 = 16;

#[inlined]
impl Event {
    pub fn at(self, time: f64, sequence: Sequence) -> Entry {
        let no_agent = |index| AgentSlot { of_type: TypeIndex(0), index };
        let (variant, slot, extra) = match self {
            Self::Timer(slot, trigger) => (0, slot, trigger.0.into()),
            Self::Deliver(slot, message) => (1, slot, message.0),
            Self::Hear(slot) => (2, slot, 0),
            Self::Broadcast => (3, no_agent(0), 0),
            Self::StartAdded(first, count) => (4, first, count),
            Self::Route(of_type) => (5, AgentSlot { of_type, index: 0 }, 0),
            Self::Closure(key) => (6, no_agent(key.0), 0),
            Self::Alarm(group) => (7, no_agent(group.0), 0),
            Self::Rounds => (13, no_agent(0), 0),
            #[cfg(feature = "process")]
            Self::Process(event) => match event {
                ProcessEvent::Start(task) => (8, no_agent(task.0), 0),
                ProcessEvent::Wake(task) => (9, no_agent(task.0), 0),
                ProcessEvent::Deadline(task) => (14, no_agent(task.0), 0),
                ProcessEvent::Hear(wait) => (10, no_agent(wait), 0),
                ProcessEvent::Mail(slot) => (11, slot, 0),
                ProcessEvent::Release(request) => (12, no_agent(request), 0),
                ProcessEvent::Notice(notice) => match notice {
                    Notice::Regain(task) => (15, no_agent(task.0), 0),
                    Notice::Offer(stock) => (15, no_agent(stock), 1),
                    Notice::Alarm(stock) => (15, no_agent(stock), 2),
                    Notice::Step => (15, no_agent(0), 3),
                    Notice::Loss(request) => (15, no_agent(request), 4),
                    Notice::Joined(slot) => (15, slot, 5),
                    Notice::Restaff(slot) => (15, slot, 6),
                },
            },
            Self::Command(slot, generation, command) => {
                (FIRST_COMMAND + command as u16, slot, generation.0)
            }
        };
        let tag = slot.of_type.0 << VARIANT_BITS | variant;
        Entry::new(time, sequence.0 << TAG_BITS | u64::from(tag), slot.index, extra)
    }

    pub fn of(entry: &Entry) -> Self {
        let (order, index, extra) = (entry.order, entry.index(), entry.extra());
        let slot = AgentSlot { of_type: TypeIndex(order as u16 >> VARIANT_BITS), index };
        match order as u16 % (1 << VARIANT_BITS) {
            0..=2 => Self::of_trigger(entry, slot),
            3 => Self::Broadcast,
            4 => Self::StartAdded(slot, extra),
            5 => Self::Route(slot.of_type),
            6 => Self::Closure(ClosureKey(index)),
            7 => Self::Alarm(GroupKey(index)),
            #[cfg(feature = "process")]
            8 => Self::Process(ProcessEvent::Start(TaskId(index))),
            #[cfg(feature = "process")]
            9 => Self::Process(ProcessEvent::Wake(TaskId(index))),
            #[cfg(feature = "process")]
            14 => Self::Process(ProcessEvent::Deadline(TaskId(index))),
            #[cfg(feature = "process")]
            10 => Self::Process(ProcessEvent::Hear(index)),
            #[cfg(feature = "process")]
            11 => Self::Process(ProcessEvent::Mail(slot)),
            #[cfg(feature = "process")]
            12 => Self::Process(ProcessEvent::Release(index)),
            #[cfg(feature = "process")]
            15 => Self::Process(ProcessEvent::Notice(match extra {
                0 => Notice::Regain(TaskId(index)),
                1 => Notice::Offer(index),
                2 => Notice::Alarm(index),
                3 => Notice::Step,
                4 => Notice::Loss(index),
                5 => Notice::Joined(slot),
                _ => Notice::Restaff(slot),
            })),
            13 => Self::Rounds,
            command => {
                let command = COMMANDS[usize::from(command % FIRST_COMMAND) % COMMANDS.len()];
                Self::Command(slot, Generation(extra), command)
            }
        }
    }

    /// The agent whose chart an entry is a trigger for, if it is a timer, a message or a signal.
    pub fn trigger_for(entry: &Entry) -> Option<AgentSlot> {
        let tag = entry.order as u16;
        let slot = AgentSlot { of_type: TypeIndex(tag >> VARIANT_BITS), index: entry.index() };
        (tag % (1 << VARIANT_BITS) <= 2).then_some(slot)
    }

    /// Whether [`trigger_for`](Self::trigger_for) gives an agent of this type.
    pub fn is_trigger_for(entry: &Entry, of_type: TypeIndex) -> bool {
        (entry.order as u16).wrapping_sub(of_type.0 << VARIANT_BITS) <= 2
    }

    /// [`of`](Self::of), for an entry that is known to be a trigger for this agent.
    pub fn of_trigger(entry: &Entry, slot: AgentSlot) -> Self {
        match entry.order % 4 {
            0 => Self::Timer(slot, TriggerId(entry.extra() as u16)),
            1 => Self::Deliver(slot, MessageKey(entry.extra())),
            _ => Self::Hear(slot),
        }
    }

    /// Whose an entry is, if it is this kind of event, such as `ProcessEvent::Wake`.
    #[cfg(feature = "process")]
    pub fn task_for(entry: &Entry, kind: fn(TaskId) -> ProcessEvent) -> Option<TaskId> {
        let (task, tag) = (TaskId(entry.index()), entry.order as u16);
        (Self::Process(kind(task)).at(0.0, Sequence(0)).order == u64::from(tag)).then_some(task)
    }

    pub fn sequence(entry: &Entry) -> Sequence {
        Sequence(entry.order >> TAG_BITS)
    }
}
