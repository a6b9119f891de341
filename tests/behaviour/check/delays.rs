//! The delays that a check allows: drawn, read from the clock, or of no time.

use std::time::Duration;

use statechart::DrawnDelay;
use statechart::check::{Check, FailureKind, Link, Times};
use statechart::prelude::*;
use statechart::rand::RngExt;
use statechart::rand_distr::Normal;

use super::{check, failure, values};

#[derive(Agent, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[agent(message = Option<u8>)]
struct Sleeper {
    has_woken: bool,
}

impl Sleeper {
    fn nap(&self, cx: &Cx<Self>) -> DrawnDelay {
        cx.draw_delay(
            |cx| if cx.now() < 8.0 && !self.has_woken { cx.uniform(1.0, 2.0) } else { 1.0 },
        )
    }
}

statechart! {
    chart Sleep for Sleeper {
        initial Asleep;
        onMessage(None) { self.has_woken = true; }
        state Asleep {
            onMessage(Some(form)) {
                let (me, normal) = (cx.me(), Normal::new(-5.0_f64, 1.0).unwrap());
                match form {
                    0 => cx.send_after(24.0 - cx.now() % 24.0, me, None),
                    1 => cx.send_after(cx.sample(&normal).max(cx.uniform(0.0, cx.time_after(1))), me, None),
                    2 => cx.send_after(Duration::from_mins(cx.rng().random_range(1..9) << 2), me, None),
                    3 => cx.send_after(Duration::from_secs(1).mul_f64(cx.exponential(1.0)), me, None),
                    4 => cx.send_after(if isIn(Asleep) { Some(cx.now() as u32) } else { None }, me, None),
                    5 => cx.send_after(match form { 0 => 1.0, _ => -(cx.sample(&normal)) }, me, None),
                    6 => cx.send_after((form > 0).then(|| cx.exponential(1.0)), me, None),
                    7 => cx.send_after((form > 0).then_some(cx.exponential(1.0)), me, None),
                    8 => [self.nap(cx), self.nap(cx)].into_iter().for_each(|it| cx.send_after(it, me, None)),
                    9 => transitionTo(Dozing),
                    10 => transitionTo(Napping),
                    11 => cx.send_after((form == 0).then(|| cx.exponential(1.0)), me, None),
                    _ => cx.send_after(cx.draw_delay(|_| f64::INFINITY), me, None),
                }
            }
        }
        state Dozing {
            ignore(_);
            onTimeout({ let mean = 2.0; cx.exponential(mean) }) { self.has_woken = true; }
        }
        state Napping {
            ignore(_);
            every(self.nap(cx)) { self.has_woken = true; }
        }
    }
}

#[test]
fn a_delay_may_be_drawn_in_its_own_formula_or_by_draw_delay() {
    for form in 0..=12 {
        let mut check = check();
        let sleeper = check.add::<Sleep>(Sleeper::default());
        check.may_send(sleeper, Some(form), Times::Once);
        let seen = values(check, move |state| state.agent(sleeper).has_woken);
        assert_eq!(seen.contains(&true), form <= 10, "form {form}");
    }
}

#[test]
fn draw_delay_gives_a_model_the_draws_that_cx_would() {
    let arrival = |delay: fn(&Cx<Outside<f64>>) -> f64| {
        let mut model = Model::with_seed(0.0, 7);
        model.schedule(3.0, move |cx| *cx.world_mut() = delay(cx));
        model.run_until(4.0).unwrap();
        *model.world()
    };
    assert_eq!(
        arrival(|cx| cx.time_after(cx.now() + cx.exponential(1.0) + cx.uniform(0.0, 1.0))),
        arrival(|cx| {
            cx.time_after(cx.draw_delay(|cx| cx.now() + cx.exponential(1.0) + cx.uniform(0.0, 1.0)))
        }),
    );
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
struct Caller {
    backoff: u8,
}

statechart! {
    chart Retry for Caller {
        initial Waiting;
        state Waiting {
            onTimeout(self.backoff) { self.backoff = (2 * self.backoff).min(8); transitionTo(reenter(Waiting)); }
        }
    }
}

#[test]
fn a_loop_of_timeouts_that_come_out_as_zero_is_an_endless_instant() {
    let retrying = |backoff| {
        let mut check = check();
        check.add::<Retry>(Caller { backoff });
        check.accept_end(|_| true);
        check
    };
    assert_eq!(retrying(1).run().unwrap().states(), 4);
    assert_eq!(failure(&retrying(0)).0, FailureKind::EndlessInstant);
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(world = String)]
struct Flasher(u8);

statechart! {
    chart Flash for Flasher {
        initial Lit;
        state Lit {
            onTimeout(self.0) { cx.world_mut().push('t'); }
            onCondition(!cx.world().contains('c')) { cx.world_mut().push('c'); }
        }
    }
}

#[test]
fn a_timeout_of_zero_may_come_before_a_condition_as_in_a_model() {
    let orders = |delay| {
        let mut model = Model::new(String::new());
        model.add(Flasher(delay), Flash::CHART);
        model.run().unwrap();
        let mut check = Check::new(String::new(), Link::any_order(1));
        check.add::<Flash>(Flasher(delay));
        (model.world().clone(), values(check, |state| state.world().clone()).join(" "))
    };
    assert_eq!(orders(1), ("ct".into(), "c ct".into()));
    assert_eq!(orders(0), ("tc".into(), "c ct tc".into()));
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
struct Waker(AgentId<Sleeper>, u8);

statechart! {
    chart Wake for Waker {
        initial Calling;
        state Calling {
            onEntry { cx.send(self.0, None); }
            onTimeout(self.1) => Gone;
        }
        final Gone;
    }
}

#[test]
fn a_timeout_of_zero_waits_for_messages_if_timers_do() {
    for timers_wait in [false, true] {
        let mut check = check();
        let sleeper = check.add::<Sleep>(Sleeper::default());
        let waker = check.add::<Wake>(Waker(sleeper, 0));
        if timers_wait {
            check.timers_wait_for_messages();
        }
        let seen = values(check, move |it| (it.is_running(waker), it.agent(sleeper).has_woken));
        assert_eq!(seen.contains(&(false, false)), !timers_wait);
        assert!(seen.contains(&(false, true)));
    }
}
