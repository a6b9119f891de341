//! Decimal and clock fractions of time add up exactly.

use std::time::Duration;

use statechart::ErrorKind;
use statechart::prelude::*;
use statechart::rand_distr::Uniform;

use crate::probe::*;

#[test]
fn sums_of_decimals_are_the_decimals_that_they_look_like() {
    let mut model = Model::new(());
    model.process(async |p| {
        let mut millionths = 0;
        for step in (1..20_000).map(|n: u64| n * n * 7919 % 2_000_000) {
            p.delay(step as f64 / 1e6).await;
            millionths += step;
            assert_eq!(p.now(), millionths as f64 / 1e6);
        }
    });
    model.run().unwrap();
    assert!(model.now() > 10_000.0);
}

#[test]
fn thousandths_still_add_up_after_two_million_units() {
    let mut model = Model::new(());
    model.process(async |p| {
        p.delay(1_000_000_000).await;
        for _ in 0..1000 {
            p.delay(0.001).await;
        }
    });
    model.run().unwrap();
    assert_eq!(model.now(), 1_000_000_001.0);
}

#[test]
fn two_timeouts_tie_with_their_sum_and_the_one_armed_first_wins() {
    statechart! {
        chart Race for Probe {
            initial Running;
            ignore(_);
            state Running {
                initial First;
                onTimeout(0.3) { say(cx, "whole"); }
                state First { onTimeout(0.1) => Second; }
                state Second { onTimeout(0.2) { say(cx, "parts"); } }
            }
        }
    }
    assert_eq!(play::<Race>(&[]).last().unwrap(), "0.3: whole parts");
}

#[test]
fn the_unit_of_time_changes_no_count() {
    statechart! {
        chart Day for Probe {
            initial Open;
            ignore(_);
            state Open {
                initial Serving;
                onTimeout(Duration::from_hours(7)) => Shut;
                every(Duration::from_secs(20)) { self.count += 1000; }
                state Serving {
                    onTimeout(Duration::from_mins(5)) {
                        self.count += 1;
                        transitionTo(reenter(Serving));
                    }
                }
            }
            state Shut;
        }
    }
    for seconds in [1, 60, 3600, 86_400, 7 * 86_400] {
        let (mut model, [id]) = crowd(Day::CHART);
        model.set_time_unit(Duration::from_secs(seconds));
        model.run().unwrap();
        // Closing was armed first, so it comes before the last tick and the last customer.
        assert_eq!(model.agent(id).unwrap().count, 1259 * 1000 + 83, "in units of {seconds} s");
    }
}

#[test]
fn a_resumed_timeout_ends_on_the_decimal() {
    statechart! {
        chart Job for Probe {
            initial On;
            ignore(_);
            state On {
                initial Working;
                onTimeout(0.7) => Paused;
                state Working { #[resume] onTimeout(1.1) => Done; }
            }
            state Paused { onTimeout(0.1) => history(On); }
            state Done;
        }
    }
    assert_eq!(play::<Job>(&[]).last().unwrap(), "1.2: -Working -On +Done");
}

#[test]
fn ticks_arrivals_closures_and_the_end_of_a_run_agree() {
    statechart! {
        chart Tick for Probe {
            initial On;
            ignore(_);
            state On { every(0.1) { self.count += 1; } }
        }
    }
    let (mut model, [id]) = crowd(Tick::CHART);
    let gaps = Arrivals::with_gaps(Uniform::new_inclusive(0.1, 0.1).unwrap()).until(0.7);
    model.arrivals(gaps, async |p| p.with(|cx| cx.world_mut().level += 1.0));
    model.schedule(0.1 * 3.0, |cx| say(cx, "scheduled"));
    assert_eq!(trace_until(&mut model, 0.3), ["0.3: scheduled"]);
    assert_eq!((model.agent(id).unwrap().count, model.world().level), (3, 3.0));
    model.run_until(0.1 * 7.0).unwrap();
    assert_eq!((model.agent(id).unwrap().count, model.world().level), (7, 7.0));
    model.run_until(1000.0).unwrap();
    assert_eq!((model.agent(id).unwrap().count, model.world().level), (10_000, 7.0));
}

#[test]
fn time_after_is_the_calendars_sum_and_rounding_makes_no_delay_negative() {
    statechart! {
        chart Due for Probe {
            initial Early;
            ignore(_);
            state Early { onTimeout(0.1) => Waiting; }
            state Waiting {
                onEntry {
                    say(cx, cx.time_after(0.7));
                    cx.world_mut().level = cx.now() + 0.7;
                }
                onTimeout(0.7) => Late;
            }
            state Late { onTimeout(cx.world().level - cx.now()) { say(cx, "due"); } }
        }
    }
    let trace = play::<Due>(&[]);
    assert_eq!(trace[1..], ["0.1: -Early 0.8 +Waiting", "0.8: -Waiting +Late due"]);
}

#[test]
fn a_delay_that_is_negative_by_more_than_rounding_is_an_error() {
    let mut model = Model::new(());
    model.process(async |p| {
        p.delay(1).await;
        p.delay(-1e-12).await;
    });
    assert!(matches!(model.run().unwrap_err().kind(), ErrorKind::BadDelay(_)));
}
