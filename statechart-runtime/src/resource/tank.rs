//! Tanks: amounts that change by lots, or flow at a rate.

use alloc::format;
use alloc::string::String;
use core::cmp::Reverse;
use core::ops::Deref;

use super::stock::{Access, Contents, StockId, Stocks, Trend};
use super::waiters::{Place, Side, Waiter, Waiters};
use crate::agent::{Cx, ErrorKind, Scope, View};
use crate::model::{Model, WaitId, time};

/// An amount of something, such as fuel or cash, from [`Model::add_tank`].
///
/// The default value is a placeholder, as for a [`Store`](crate::Store).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Tank(pub(crate) StockId);

pub(crate) struct Fluid {
    pub capacity: f64,
    /// The level at the time `since`.
    level: f64,
    since: f64,
    /// In, and out.
    flows: [f64; 2],
    /// The next level that is awaited, and when the flow reaches it. At that time it is exactly that.
    awaited: Option<(f64, f64)>,
    /// How far rounding may have taken `level` since it was last empty.
    slack: f64,
}

/// How far rounding can take a sum of amounts of this size.
fn rounding(size: f64) -> f64 {
    2.0 * f64::EPSILON * size
}

/// The most roundings that are taken to add up. Beyond that a real shortfall might pass for them.
const MOST_ROUNDINGS: f64 = 2000.0;

/// A sum that stays a short decimal if its terms are, so that ten lots of 0.1 empty a tank of 1.
fn decimal_sum(one: f64, other: f64) -> f64 {
    let sum = one + other;
    let decimal = (sum * 1e9).round() / 1e9;
    let is_near = (decimal - sum).abs() <= rounding(one.abs().max(other.abs()));
    // A larger sum has no ninth decimal, and would only be spoilt.
    if is_near && sum.abs() < (1 << 23) as f64 { decimal } else { sum }
}

impl Fluid {
    fn slope(&self) -> f64 {
        decimal_sum(self.flows[0], -self.flows[1])
    }

    pub fn level(&self, now: f64) -> f64 {
        match self.awaited {
            Some((level, time)) if time == now => level,
            _ if self.flows[0] == self.flows[1] => self.level + 0.0,
            _ => {
                let (slope, flowed) = (self.slope(), time::between(self.since, now));
                // A product of decimals is a decimal too.
                decimal_sum(self.level, slope * flowed).max(0.0).min(self.capacity) + 0.0
            }
        }
    }

    /// The level that a waiter needs, and whether it needs at least that or else at most.
    fn target(&self, side: Side, amount: f64) -> (f64, bool) {
        match side {
            Side::Put => (decimal_sum(self.capacity, -amount), false),
            Side::FallTo(_) => (amount, false),
            Side::Get | Side::RiseTo(_) => (amount, true),
        }
    }

    /// How far the level is from what a waiter needs, and that level.
    fn shortfall(&self, side: Side, amount: f64, level: f64) -> (f64, f64) {
        let (target, is_least) = self.target(side, amount);
        (if is_least { target - level } else { level - target }, target)
    }

    pub fn allows(&self, side: Side, amount: f64, now: f64) -> bool {
        let level = self.level(now);
        let size = level.max(amount).max(self.size_of_flow(now));
        self.shortfall(side, amount, level).0 <= rounding(size) + self.slack
    }

    /// Does what it [`allows`](Self::allows), having made up what rounding has left it short of.
    pub fn serve(&mut self, side: Side, amount: f64, now: f64) {
        let (shortfall, target) = self.shortfall(side, amount, self.level(now));
        if shortfall > 0.0 {
            (self.level, self.since, self.awaited) = (target, now, None);
        }
        match side {
            Side::Put => self.add(amount, now),
            Side::Get => self.add(-amount, now),
            Side::RiseTo(_) | Side::FallTo(_) => {}
        }
    }

    /// The size of the amounts whose rounding has gone into the flow until now. The times at which
    /// that begins and ends are rounded too, unless they are whole.
    fn size_of_flow(&self, now: f64) -> f64 {
        if self.flows[0] == self.flows[1] || now == self.since {
            return 0.0;
        }
        let is_whole = self.since.fract() == 0.0 && now.fract() == 0.0;
        self.level.max(if is_whole { 0.0 } else { self.slope().abs() * now })
    }

    /// Allows for one more rounding of an amount of this size.
    fn slacken(&mut self, size: f64) {
        let error = rounding(size);
        self.slack = self.slack.max((self.slack + error).min(MOST_ROUNDINGS * error));
    }

    /// Whether someone waits for a level that it is at, and has yet to be told.
    pub fn has_reached_awaited(&self, waiters: &Waiters<f64>, now: f64) -> bool {
        let mut for_levels = Self::heads(waiters).filter(|(place, _)| place.0.line().is_none());
        !waiters.for_levels.is_empty()
            && for_levels.any(|(place, head)| self.allows(place.0, head.need, now))
    }

    /// Changes the level by a lot, or by nothing before the flows change.
    fn add(&mut self, change: f64, now: f64) {
        let mut level = self.level(now);
        if level != self.level {
            self.slacken(level.max(self.size_of_flow(now)));
        }
        if change != 0.0 {
            if level.fract() != 0.0 || change.fract() != 0.0 {
                self.slacken(level.max(change.abs()));
            }
            level = decimal_sum(level, change);
        }
        if level <= self.slack && change <= 0.0 {
            (level, self.slack) = (0.0, 0.0);
        }
        (self.level, self.since, self.awaited) = (level.min(self.capacity), now, None);
    }

    /// The first waiter of each kind, those for a level first, since the others change it.
    fn heads(waiters: &Waiters<f64>) -> impl Iterator<Item = (Place, &Waiter<f64>)> {
        let kinds = [Side::RiseTo(0), Side::FallTo(Reverse(u64::MAX)), Side::Get, Side::Put];
        kinds.into_iter().filter_map(|side| waiters.first(side))
    }
}

impl Contents for Fluid {
    /// An amount or a level.
    type Need = f64;

    const CAN_FLOW: bool = true;

    fn first_ready(&mut self, waiters: &Waiters<f64>, now: f64) -> Option<(Place, WaitId)> {
        let mut heads = Self::heads(waiters);
        let (place, head) = heads.find(|(place, head)| self.allows(place.0, head.need, now))?;
        Some((place, head.wait))
    }

    #[inline]
    fn may_allow(&self, waiters: &Waiters<f64>) -> bool {
        let fits = |side| {
            waiters.first(side).is_some_and(|(_, one)| self.allows(side, one.need, self.since))
        };
        self.flows[0] != self.flows[1]
            || !waiters.for_levels.is_empty()
            || fits(Side::Get)
            || fits(Side::Put)
    }

    fn trend(&self, now: f64) -> Trend {
        Trend { level: self.level(now), slope: self.slope(), bound: self.capacity }
    }

    fn next_due(&mut self, waiters: &Waiters<f64>, now: f64) -> Option<f64> {
        if self.awaited.is_some_and(|(_, time)| time == now) {
            self.add(0.0, now);
        }
        let slope = self.slope();
        let targets = Self::heads(waiters).map(|(place, head)| self.target(place.0, head.need));
        let ahead = targets.filter(|&(_, is_least)| slope != 0.0 && is_least == (slope > 0.0));
        let distance = |level: f64| (level - self.level) / slope;
        let next =
            ahead.map(|target| target.0).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
        let timed = next.map(|level| {
            let error = (rounding(level.max(self.level)) + self.slack) / slope.abs();
            (level, time::snap_within(error, self.since + distance(level), now).max(now))
        });
        self.awaited = timed.filter(|awaited| awaited.1.is_finite());
        self.awaited.map(|awaited| awaited.1)
    }
}

/// What a tank holds now.
#[derive(Clone, Copy)]
pub struct TankView<'a> {
    access: Access<'a, Fluid>,
    is_in_condition: bool,
}

impl TankView<'_> {
    /// The amount in it. A condition or rate may not read this while it flows.
    pub fn level(self) -> f64 {
        self.access.read(|stock, state| {
            if self.is_in_condition && stock.contents.slope() != 0.0 {
                let text = format!(
                    "a condition or rate reads the level of `{}` while it flows, and so would act \
                     late; wait for the level with `p.rises_to` or `p.falls_to`",
                    stock.name
                );
                state.fail(None, ErrorKind::BadArgument(text));
            }
            stock.contents.level(state.now())
        })
    }

    /// The most that it can hold, which may be infinite.
    pub fn capacity(self) -> f64 {
        self.access.read(|stock, _| stock.contents.capacity)
    }

    /// The rate at which it is set to fill.
    pub fn inflow(self) -> f64 {
        self.access.read(|stock, _| stock.contents.flows[0])
    }

    /// The rate at which it is set to drain.
    pub fn outflow(self) -> f64 {
        self.access.read(|stock, _| stock.contents.flows[1])
    }
}

/// A [`TankView`] whose flows can also be set.
#[derive(Clone, Copy)]
pub struct TankControl<'a>(TankView<'a>);

impl<'a> Deref for TankControl<'a> {
    type Target = TankView<'a>;

    fn deref(&self) -> &TankView<'a> {
        &self.0
    }
}

impl TankControl<'_> {
    /// Fills it at this rate from now on. While it is full, no more flows in than out.
    pub fn set_inflow(self, rate: f64) {
        self.set_flow(0, rate);
    }

    /// Drains it at this rate from now on. While it is empty, no more flows out than in.
    pub fn set_outflow(self, rate: f64) {
        self.set_flow(1, rate);
    }

    fn set_flow(self, which: usize, rate: f64) {
        self.0.access.change(|stock, state| {
            if (0.0..f64::INFINITY).contains(&rate) {
                stock.contents.add(0.0, state.now());
                stock.contents.flows[which] = rate;
            } else {
                let name = &stock.name;
                let text = format!(
                    "`{name}` is given the rate {rate}, but a rate must be finite and not negative"
                );
                state.fail(None, ErrorKind::BadArgument(text));
            }
        });
    }
}

impl<W: 'static> Model<W> {
    /// Adds a tank for this amount, or with `None` for any, that starts at `level`.
    pub fn add_tank(
        &mut self,
        name: impl Into<String>,
        capacity: impl Into<Option<f64>>,
        level: f64,
    ) -> Tank {
        let (name, capacity) = (name.into(), capacity.into().unwrap_or(f64::INFINITY));
        if !(capacity > 0.0 && level.is_finite() && (0.0..=capacity).contains(&level)) {
            let text = format!(
                "`{name}` has the capacity {capacity} and the level {level}, but a tank's capacity \
                 must be positive, and its level from 0 to that"
            );
            self.sim.state.fail(None, ErrorKind::BadArgument(text));
        }
        let fluid = Fluid {
            capacity,
            level,
            since: self.now(),
            flows: [0.0; 2],
            awaited: None,
            slack: 0.0,
        };
        Tank(Stocks::add(&self.sim.state, name, fluid))
    }

    /// A tank, to read or to set flowing.
    pub fn tank(&self, tank: Tank) -> TankControl<'_> {
        let access = Access::in_model(&self.sim.state, tank.0);
        TankControl(TankView { access, is_in_condition: false })
    }
}

impl<'a, S: Scope> Cx<'a, S> {
    /// A tank, to read or to set flowing.
    pub fn tank(&self, tank: Tank) -> TankControl<'a> {
        let access = Access::in_context(&self.backend, tank.0);
        TankControl(TankView { access, is_in_condition: false })
    }
}

impl<'a, S: Scope> View<'a, S> {
    /// A tank, to read.
    pub fn tank(&self, tank: Tank) -> TankView<'a> {
        TankView {
            access: Access::in_context(&self.backend, tank.0).noted(),
            is_in_condition: true,
        }
    }
}
