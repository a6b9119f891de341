//! What `cx` does in a machine.

#[cfg(feature = "alloc")]
use alloc::{boxed::Box, string::String};
use core::any::{Any, TypeId};
use core::cell::RefCell;

use statechart_macros::inlined;

use super::clock::{self, NEVER};
#[cfg(feature = "alloc")]
use super::state::Extras;
use super::state::{Command, Commands, Delayed, QUEUED, next_sequence};
use super::world::AnyWorld;
use crate::agent::backend::Lifecycle;
use crate::agent::id::RawAgentId;
use crate::agent::random::Stream;
use crate::agent::{ErrorKind, MachineAgent, capacity};
use crate::chart::{Delay, Layout, Signal, StateId, TriggerKind};
use crate::engine::{Flags, Sequence};
use crate::storage::Queue;

/// The parts of a machine that one block can change. They are behind a shared reference only while
/// the block runs, so that the machine itself has no cells, and is `Sync`.
pub(super) struct Outbox<'a, A: MachineAgent> {
    pub flags: &'a mut Flags,
    pub sequence: &'a mut [Sequence],
    /// Empty if the macro has seen that the chart has no use for it.
    pub commands: &'a mut [Commands<A>],
    pub outputs: &'a mut Queue<A::Output, A::OutputRoom>,
    #[cfg(feature = "alloc")]
    pub extras: &'a mut Option<Box<Extras>>,
    pub failure: Option<ErrorKind>,
}

/// Shortens the lifetime of an [`Outbox`], which a `RefCell` alone would not allow.
pub(super) trait AnyOutbox<A: MachineAgent> {
    fn edit(&self, change: &mut dyn FnMut(&mut Outbox<'_, A>));
}

#[inlined]
impl<A: MachineAgent> AnyOutbox<A> for RefCell<Outbox<'_, A>> {
    fn edit(&self, change: &mut dyn FnMut(&mut Outbox<'_, A>)) {
        change(&mut self.borrow_mut());
    }
}

pub(crate) struct MachineCx<'a, A: MachineAgent> {
    pub(super) now: u64,
    pub(super) me: RawAgentId,
    pub(super) chart: &'static (TypeId, &'static Layout),
    pub(super) leaves: &'a [StateId],
    pub(super) outbox: &'a dyn AnyOutbox<A>,
    /// If it borrows.
    pub(super) world: Option<&'a dyn AnyWorld<A>>,
}

/// The same message, since an id that this machine has issued is of its own agent's type.
#[inlined]
fn own_message<M: 'static, Own: 'static>(message: M) -> Result<Own, ErrorKind> {
    let mut message = Some(message);
    let own = (&mut message as &mut dyn Any).downcast_mut::<Option<Own>>();
    own.and_then(Option::take).ok_or(ErrorKind::ForeignId)
}

#[inlined]
impl<A: MachineAgent> MachineCx<'_, A> {
    /// Makes a change, or ends the run with the error that prevents it.
    fn edit(&self, change: impl FnOnce(&mut Outbox<'_, A>) -> Result<(), ErrorKind>) {
        let mut change = Some(change);
        self.outbox.edit(&mut |outbox| {
            if let Some(Err(kind)) = change.take().map(|change| change(outbox)) {
                outbox.failure.get_or_insert(kind);
            }
        });
    }

    pub fn fail(&self, kind: ErrorKind) {
        self.edit(|_| Err(kind));
    }

    pub fn me(&self) -> RawAgentId {
        self.me
    }

    pub fn has_issued(&self, id: RawAgentId) -> bool {
        id == self.me && id != RawAgentId::NOBODY
    }

    pub fn now(&self) -> f64 {
        clock::seconds(self.now)
    }

    pub fn time_after(&self, delay: Delay) -> Result<f64, ErrorKind> {
        let time = clock::deadline(self.now, delay, TriggerKind::Timeout, &mut 0)?;
        Ok(if time == NEVER { f64::INFINITY } else { clock::seconds(time) })
    }

    /// A machine tests every condition in every call, so it need not know.
    pub fn note_world_borrowed(&self, _is_mutable: bool) {}

    pub fn is_in(&self, _: RawAgentId, chart: TypeId, state: StateId) -> bool {
        chart == self.chart.0 && self.chart.1.is_active(self.leaves, state)
    }

    pub fn count(&self, chart: TypeId, state: StateId) -> usize {
        self.is_in(self.me, chart, state).into()
    }

    #[inline]
    fn queue(&self, command: Result<Command<A::Mail>, ErrorKind>) {
        self.edit(|outbox| {
            let queue = &mut outbox.commands[0].queue;
            if queue.is_full() {
                return Err(ErrorKind::MailboxFull);
            }
            let command = command?;
            *outbox.flags =
                (*outbox.flags | QUEUED).with_if(matches!(command, Command::Stop), Flags::LEAVING);
            queue.push(command);
            Ok(())
        });
    }

    #[inline]
    pub fn send<M: 'static>(&self, _: RawAgentId, message: M) {
        self.queue(own_message(message).map(Command::Deliver));
    }

    #[inline]
    pub fn send_after<M: 'static>(
        &self,
        delay: Delay,
        _: RawAgentId,
        message: M,
    ) -> Result<(), ErrorKind> {
        let time = clock::deadline(self.now, delay, TriggerKind::Message, &mut 0)?;
        if time != NEVER {
            self.edit(|outbox| {
                let delayed = &mut outbox.commands[0].delayed;
                if delayed.len() >= capacity(A::MAILBOX) {
                    return Err(ErrorKind::MailboxFull);
                }
                let due = (time, next_sequence(outbox.sequence));
                delayed.push(Delayed { due, message: own_message(message)? });
                Ok(())
            });
        }
        Ok(())
    }

    #[inline]
    pub fn fire(&self, signal: Signal) {
        self.queue(Ok(Command::Fire(signal.key())));
    }

    #[inline]
    pub fn change(&self, _: RawAgentId, change: Lifecycle) {
        self.queue(match change {
            Lifecycle::Start => Ok(Command::Start),
            Lifecycle::Stop => Ok(Command::Stop),
            Lifecycle::Select(Some(chart)) if chart.id == self.chart.0 => Ok(Command::Select),
            Lifecycle::Select(_) => {
                Err(ErrorKind::NeedsModel("`use_statechart` with another chart"))
            }
        });
    }

    pub fn emit(&self, output: A::Output, _: &Stream) {
        self.edit(|outbox| {
            if outbox.outputs.len() >= capacity(A::OUTPUTS) {
                return Err(ErrorKind::OutputsFull);
            }
            outbox.outputs.push(output);
            Ok(())
        });
    }

    #[cfg(feature = "alloc")]
    #[inline]
    pub fn set_name(&self, _: RawAgentId, name: String) {
        self.edit(|outbox| {
            outbox.extras.get_or_insert_default().name = Some(name);
            Ok(())
        });
    }
}
