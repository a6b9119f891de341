//! What a process does with a tank.

use alloc::format;
use core::cmp::Reverse;

use super::turns::{Operation, Turn, Visit, awaitable};
use super::{Process, Wait};
use crate::agent::ErrorKind;
use crate::resource::{Fluid, Side, Stock, Tank};

impl<W: 'static> Process<W> {
    /// Waits for room for an amount in a tank, and adds it all at once. Later fills wait behind it.
    pub fn fill(&self, tank: Tank, amount: f64) -> Wait<'_, Turn<'_, Amount>> {
        self.turn(tank.0, Amount(Side::Put, amount))
    }

    /// Waits until a tank has an amount, and takes it all at once. Later drains wait behind it.
    pub fn drain(&self, tank: Tank, amount: f64) -> Wait<'_, Turn<'_, Amount>> {
        self.turn(tank.0, Amount(Side::Get, amount))
    }

    /// Waits until a tank's level is at least this. If a flow takes it there, it is then exactly this.
    pub fn rises_to(&self, tank: Tank, level: f64) -> Wait<'_, Turn<'_, Amount>> {
        self.turn(tank.0, Amount(Side::RiseTo(level.abs().to_bits()), level))
    }

    /// Waits until a tank's level is at most this, and is as exact.
    pub fn falls_to(&self, tank: Tank, level: f64) -> Wait<'_, Turn<'_, Amount>> {
        self.turn(tank.0, Amount(Side::FallTo(Reverse(level.abs().to_bits())), level))
    }
}

/// Of the waits on a [`Tank`].
pub struct Amount(Side, f64);

impl Operation for Amount {
    type Contents = Fluid;
    type Output = ();

    fn side(&self) -> Side {
        self.0
    }

    fn check(&self, stock: &Stock<Fluid>) -> Result<(), ErrorKind> {
        let (amount, name, capacity) = (self.1, &stock.name, stock.contents.capacity);
        if amount.is_finite() && (0.0..=capacity).contains(&amount) {
            return Ok(());
        }
        Err(ErrorKind::BadArgument(format!(
            "a wait on `{name}` is for {amount}, but that tank can only ever hold from 0 to {capacity}"
        )))
    }

    fn need(&self, _: &Fluid) -> f64 {
        self.1
    }

    fn attempt(&mut self, stock: &mut Stock<Fluid>, visit: Visit) -> Option<()> {
        let Self(side, amount) = *self;
        let is_lot = matches!(side, Side::Put | Side::Get);
        // Those who wait for the present level must see it before a lot changes it.
        if is_lot && stock.contents.has_reached_awaited(&stock.waiters, visit.now) {
            return None;
        }
        stock.contents.allows(side, amount, visit.now).then(|| {
            stock.contents.serve(side, amount, visit.now);
            stock.count(side, visit.now - visit.since);
        })
    }
}

awaitable!([] Amount => ());
