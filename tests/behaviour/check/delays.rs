//! The draws and readings of the clock that a check allows.

use std::time::Duration;

use statechart::DrawnDelay;
use statechart::check::Times;
use statechart::prelude::*;
use statechart::rand::RngExt;
use statechart::rand_distr::Normal;

use super::{check, values};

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
                    2 => cx.send_after(Duration::from_millis(cx.rng().random_range(1..9) << 2), me, None),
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
