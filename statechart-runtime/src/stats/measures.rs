//! Users' own statistics: tallies, levels and counters.

use alloc::format;

use super::account::Account;
use super::ledger::Ledger;
use super::{MeasureKind, Text};
use crate::sim::agent::Who;
use crate::sim::context::Place;
use crate::{Cx, ErrorKind, Model, Scope};

/// The mean of observations, such as times in the system. [`Model::tally`] makes one.
///
/// The default value is a placeholder for a field that is set later, and using it is an error.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tally(Handle);

/// The mean over time of a quantity, such as a stock. [`Model::level`] makes one.
///
/// The default value is a placeholder, as for a [`Tally`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Level(Handle);

/// How often something happened, such as a lost sale. [`Model::counter`] makes one.
///
/// The default value is a placeholder, as for a [`Tally`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Counter(Handle);

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Handle {
    account: u32,
    /// No model's tag is 0.
    model: u16,
}

impl<W: 'static> Model<W> {
    /// The tally of this name, which is made if it is new. [`Cx::tally`] adds to it.
    pub fn tally(&mut self, name: impl Into<Text>) -> Tally {
        Tally(self.measure(name.into(), MeasureKind::Tally))
    }

    /// The level of this name, which is made at 0 if it is new.
    /// [`Cx::set_level`] and [`Cx::change_level`] move it.
    pub fn level(&mut self, name: impl Into<Text>) -> Level {
        Level(self.measure(name.into(), MeasureKind::Level))
    }

    /// The counter of this name, which is made if it is new. [`Cx::increment`] adds to it.
    pub fn counter(&mut self, name: impl Into<Text>) -> Counter {
        Counter(self.measure(name.into(), MeasureKind::Counter))
    }

    /// Adds one observation to the tally of this name: a fact about the whole run, such as a cost.
    /// Unlike those of [`Cx::tally`], it outlasts the warm-up.
    pub fn record_value(&mut self, name: impl Into<Text>, value: f64) {
        let (Tally(handle), core) = (self.tally(name), &self.sim.core);
        if let Err(bad) = Ledger::of(core).accounts[handle.account as usize].observe_for_good(value)
        {
            core.fail(Who::NOBODY, bad);
        }
    }

    fn measure(&mut self, name: Text, kind: MeasureKind) -> Handle {
        let core = &mut self.sim.core;
        let (now, model) = (core.now(), core.tag);
        let Ledger { accounts, places, .. } = Ledger::of_mut(core);
        let place = *places.entry(name).or_insert_with_key(|name| {
            accounts.push(Account::new(name.clone(), kind, now));
            accounts.len() - 1
        });
        let Account { name, kind: known, .. } = &accounts[place];
        if *known != kind {
            let text =
                format!("`{name}` is already the name of a {known:?}, so a {kind:?} needs another");
            core.fail(Who::NOBODY, ErrorKind::BadArgument(text));
        }
        Handle { account: place as u32, model }
    }
}

/// A [`Machine`](crate::Machine) keeps no statistics, so there each of these calls is an error.
impl<S: Scope> Cx<'_, S> {
    /// Adds an observation to a tally. It must be finite.
    #[inline]
    pub fn tally(&self, tally: Tally, value: f64) {
        self.book(tally.0, |account| account.observe(value));
    }

    /// Sets a level from now on. It must be finite.
    #[inline]
    pub fn set_level(&self, level: Level, value: f64) {
        self.book(level.0, |account| account.set_level(self.now(), value));
    }

    /// Raises a level from now on, or lowers it if `change` is negative.
    #[inline]
    pub fn change_level(&self, level: Level, change: f64) {
        self.book(level.0, |account| account.set_level(self.now(), account.gauge.level() + change));
    }

    /// Adds to a counter.
    #[inline]
    pub fn increment(&self, counter: Counter, by: u64) {
        self.book(counter.0, |account| account.increment(by));
    }

    #[inline]
    fn book(&self, handle: Handle, entry: impl FnOnce(&Account) -> Result<(), ErrorKind>) {
        let booked = match &self.place {
            Place::Model(crowd) => {
                let account = Ledger::of(crowd.core).accounts.get(handle.account as usize);
                let account = account.filter(|_| handle.model == crowd.core.tag);
                account.ok_or_else(foreign_handle).and_then(entry)
            }
            Place::Machine(_) => Err(ErrorKind::NeedsModel("a tally, level or counter")),
        };
        if let Err(bad) = booked {
            self.place.refuse(bad);
        }
    }
}

#[cold]
fn foreign_handle() -> ErrorKind {
    ErrorKind::BadArgument(
        "a tally, level or counter is a default value or comes from another model; \
         make it with this model's `tally`, `level` or `counter`"
            .into(),
    )
}
