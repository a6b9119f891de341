//! Starts a process at each of a series of times.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use core::future::poll_fn;
use core::panic::Location;
use core::pin::Pin;
use core::task::Poll;

use rand::distr::Distribution;

use super::Process;
use super::causes::Reach;
use crate::agent::{Dice, ErrorKind};
use crate::chart::{Delay, IntoDelay, TriggerKind};
use crate::model::{Model, ModelState, time};
use crate::resource::Schedule;

/// Gives the time of the next arrival, which is infinite if there is none.
type NextTime = Box<dyn FnMut(Dice<'_>, &ModelState) -> Result<f64, ErrorKind>>;

/// When customers arrive, for [`Model::arrivals`].
#[must_use = "nobody arrives until this is given to `Model::arrivals`"]
pub struct Arrivals {
    next_time: NextTime,
    /// It is a Poisson process, so the next time can be drawn again at any moment.
    is_memoryless: bool,
    count: u64,
    last_time: f64,
    name: String,
}

impl Arrivals {
    /// Exponential gaps with this mean, which is a Poisson process. The first comes after one gap.
    pub fn exponential(mean_gap: f64) -> Self {
        Self::poisson(move |dice, state| {
            let gap = dice.exponential(mean_gap, |bad| _ = state.fail(None, bad));
            state.agenda.time_after(Delay::Units(gap))
        })
    }

    /// Gaps from any `rand_distr` distribution. The first comes after one gap.
    pub fn with_gaps(gaps: impl Distribution<f64> + 'static) -> Self {
        Self::new(move |mut dice, state| {
            state.agenda.time_after(Delay::Units(gaps.sample(&mut dice)))
        })
    }

    /// A fixed gap, which must be positive. The first comes after one gap.
    pub fn every(gap: impl IntoDelay) -> Self {
        let (gap, mut carry) = (gap.into_delay(), 0.0);
        Self::new(move |_, state| {
            let gap = state.agenda.units(gap, TriggerKind::Every)?;
            Ok(time::after_period(state.now(), gap, &mut carry))
        })
    }

    /// One at each of these times, which must be sorted. Equal times bring several at once.
    pub fn at(times: impl IntoIterator<Item = f64, IntoIter: 'static>) -> Self {
        let mut times = times.into_iter();
        Self::new(move |_, state| {
            let time = times.next().unwrap_or(f64::INFINITY);
            state.agenda.time_at(time).map_err(|_| {
                let text = format!("an arrival at {time} is not sorted, or is not a time to come");
                ErrorKind::BadArgument(text)
            })
        })
    }

    /// A Poisson process whose rate, in arrivals for each unit of time, follows a schedule exactly.
    pub fn scheduled(rates: Schedule) -> Self {
        let checked = rates.check_rates();
        Self::poisson(move |dice, state| {
            let time = rates.reach(state.now(), dice.unit_exponential(), checked.clone()?);
            state.agenda.time_at(time)
        })
    }

    fn poisson(
        next: impl FnMut(Dice<'_>, &ModelState) -> Result<f64, ErrorKind> + 'static,
    ) -> Self {
        Self { is_memoryless: true, ..Self::new(next) }
    }

    fn new(next: impl FnMut(Dice<'_>, &ModelState) -> Result<f64, ErrorKind> + 'static) -> Self {
        let next_time = Box::new(next);
        Self {
            next_time,
            is_memoryless: false,
            count: u64::MAX,
            last_time: f64::INFINITY,
            name: String::new(),
        }
    }

    /// Derives the random streams of these arrivals and their customers from a name, and not from
    /// how many arrivals were added before.
    pub fn named(self, name: impl Into<String>) -> Self {
        Self { name: name.into(), ..self }
    }

    /// Stops after this many.
    pub fn limit(self, count: u64) -> Self {
        Self { count, ..self }
    }

    /// Lets none arrive after this time.
    pub fn until(self, last_time: f64) -> Self {
        Self { last_time, ..self }
    }
}

impl<W: 'static> Model<W> {
    /// Starts a copy of `customer` as a process at each arrival.
    #[track_caller]
    pub fn arrivals(
        &mut self,
        mut arrivals: Arrivals,
        customer: impl AsyncFnOnce(&Process<W>) + Clone + 'static,
    ) {
        let origin = Location::caller();
        let key = self.sim.seeds.next("stream of arrivals", &arrivals.name);
        self.launch((key, origin), async move |p| {
            if arrivals.last_time.is_nan() {
                return p.handle.executor.fail(ErrorKind::BadTime(arrivals.last_time));
            }
            let last_time = time::snap(arrivals.last_time, 0.0).min(f64::MAX);
            let (executor, is_memoryless) = (&p.handle.executor, arrivals.is_memoryless);
            executor.memoryless.borrow_mut().extend(is_memoryless.then_some(p.handle.task.id));
            while arrivals.count > 0 {
                let next = (arrivals.next_time)(p.rng(), &executor.borrow_model().state);
                let mut wait = p.wait(Reach(match next {
                    Ok(time) if time <= last_time => time,
                    Ok(_) if is_memoryless => f64::INFINITY,
                    Ok(_) => return,
                    Err(bad) => return executor.fail(bad),
                }));
                let reseedings = executor.reseedings.get();
                let has_arrived = poll_fn(|context| {
                    if is_memoryless && executor.reseedings.get() != reseedings {
                        return Poll::Ready(false);
                    }
                    Pin::new(&mut wait).poll(context).map(|()| true)
                });
                if has_arrived.await {
                    arrivals.count -= 1;
                    p.process_from(origin, customer.clone());
                }
            }
        });
    }
}
