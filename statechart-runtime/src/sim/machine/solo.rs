//! What `cx` does in a machine.

use alloc::collections::VecDeque;
use alloc::string::String;
use core::any::{Any, TypeId};
use core::cell::Cell;

use super::clock::{self, Due, Letter, NEVER};
use crate::chart::{Delay, Flags, Layout, Signal, StateId, TriggerKind};
use crate::sim::agent::Address;
use crate::sim::{Chart, ErrorKind, Lifecycle};

/// There may be queued calls or delayed messages.
pub(super) const CALLS: Flags = Flags::for_host(0);
/// The tray holds a fault.
pub(super) const FAULT: Flags = Flags::for_host(1);

/// What a step has asked for, apart from messages, whose type this does not know.
pub(super) enum Call {
    /// Delivers the first of the [`Sent`] messages.
    Send,
    /// Puts the first of the [`Sent`] messages into the calendar.
    SendAt(Due),
    Fire(Signal),
    Lifecycle(Lifecycle),
}

pub(super) type Sent<M> = VecDeque<M>;

/// Where a block leaves things for the machine.
#[derive(Default)]
pub(super) struct Tray {
    pub calls: VecDeque<Call>,
    pub fault: Option<ErrorKind>,
    pub name: Option<String>,
}

/// A machine's fields, lent to one block as cells. The machine itself has none, and so is `Sync`.
pub(crate) struct Solo<'a> {
    pub(super) now: u64,
    pub(super) flags: &'a Cell<Flags>,
    pub(super) tickets: &'a Cell<u64>,
    pub(super) tray: &'a Cell<Tray>,
    /// A `Cell<Sent<M>>`.
    pub(super) sent: &'a dyn Any,
    pub(super) chart: TypeId,
    pub(super) layout: &'static Layout,
    pub(super) tips: &'a [StateId],
}

fn edit<T: Default>(cell: &Cell<T>, change: impl FnOnce(&mut T)) {
    let mut value = cell.take();
    change(&mut value);
    cell.set(value);
}

impl Solo<'_> {
    /// The id of every machine's agent.
    pub const ADDRESS: Address = Address { kind: 0, ..Address::NOWHERE };

    #[inline]
    pub fn is_at(address: Address) -> bool {
        address.model == Self::ADDRESS.model && address == Self::ADDRESS
    }

    #[inline]
    pub fn seconds(&self) -> f64 {
        clock::seconds(self.now)
    }

    #[inline]
    pub fn is_in<C: Chart>(&self, state: C) -> bool {
        TypeId::of::<C>() == self.chart && self.layout.is_active(self.tips, state.id())
    }

    #[inline(always)]
    pub fn fail(&self, kind: ErrorKind) {
        #[cold]
        fn leave(tray: &Cell<Tray>, kind: ErrorKind) {
            edit(tray, |tray| _ = tray.fault.get_or_insert(kind));
        }
        leave(self.tray, kind);
        self.flags.update(|flags| flags | FAULT);
    }

    fn queue(&self, call: Call) {
        edit(self.tray, |tray| tray.calls.push_back(call));
        self.flags.update(|flags| flags | CALLS);
    }

    fn queue_with<M: 'static>(&self, call: Call, message: M) {
        let Some(sent) = self.sent.downcast_ref::<Cell<Sent<M>>>() else {
            return self.fail(ErrorKind::ForeignId);
        };
        edit(sent, |sent| sent.push_back(message));
        self.queue(call);
    }

    pub fn send<M: 'static>(&self, message: M) {
        self.queue_with(Call::Send, message);
    }

    pub fn send_after<M: 'static>(&self, delay: Delay, message: M) -> Result<(), ErrorKind> {
        let delay = clock::nanos(delay, TriggerKind::Message, &mut 0.0)?;
        let time = self.now.saturating_add(delay);
        if time != NEVER {
            let ticket = self.tickets.replace(self.tickets.get() + 1);
            self.queue_with(Call::SendAt(Due { time, ticket }), message);
        }
        Ok(())
    }

    pub fn fire(&self, signal: Signal) {
        self.queue(Call::Fire(signal));
    }

    pub fn lifecycle(&self, change: Lifecycle) {
        match change {
            Lifecycle::Despawn => self.fail(ErrorKind::NeedsModel("`despawn`")),
            Lifecycle::Select(program) if program.id != self.chart => {
                self.fail(ErrorKind::NeedsModel("`use_statechart` with another chart"));
            }
            _ => self.queue(Call::Lifecycle(change)),
        }
        if change.is_leaving() {
            self.flags.update(|flags| flags | Flags::LEAVING);
        }
    }

    pub fn set_name(&self, name: String) {
        edit(self.tray, |tray| tray.name = Some(name));
    }
}

/// Delayed messages, earliest first.
pub(super) type Letters<M> = alloc::collections::BinaryHeap<Letter<M>>;
