//! Processes: async closures on the model's calendar.

use std::cell::{Cell, RefCell};
use std::future::{pending, poll_fn};
use std::rc::Rc;
use std::task::{Poll, Waker};

use futures_util::future::join_all;
use statechart::prelude::*;
use statechart::rand_distr::Uniform;

const BELL: Signal = Signal::new("bell");

/// A world that notes what happens, and when.
#[derive(Default)]
pub struct Diary {
    pub lines: Vec<String>,
    pub level: u32,
}

pub fn note(p: &Process<Diary>, what: impl std::fmt::Display) {
    p.with(|cx| cx.world_mut().lines.push(format!("{} {what}", p.now())));
}

/// Runs to the end, and gives the diary.
pub fn lines(mut model: Model<Diary>) -> Vec<String> {
    model.run().unwrap();
    model.world().lines.clone()
}

pub fn error_of(mut model: Model<Diary>) -> String {
    model.run().unwrap_err().to_string()
}

pub fn model() -> Model<Diary> {
    Model::new(Diary::default())
}

#[derive(Agent)]
#[agent(message = u32, world = Diary)]
struct Inbox;

statechart! {
    chart Picky for Inbox {
        initial Open;
        state Open {
            onMessage(0) {
                cx.process(async |p| {
                    p.delay(2).await;
                    note(p, "started by a chart");
                });
            }
            defer(_);
        }
    }
}

#[test]
fn processes_start_in_order_and_interleave_by_time() {
    let mut model = model();
    model.process(async |p| {
        p.process(async |p| note(p, "child"));
        note(p, "first");
        p.delay(2.0).await;
        note(p, "first again");
    });
    model.process(async |p| {
        note(p, "second");
        p.delay(1.5).await;
        note(p, "second again");
    });
    let expected = ["0 first", "0 second", "0 child", "1.5 second again", "2 first again"];
    assert_eq!(lines(model), expected);
}

#[test]
fn a_process_receives_what_it_wants_and_the_chart_defers() {
    let mut model = model();
    let inbox = model.add(Inbox, Picky::CHART);
    model.process(async move |p| {
        for number in [1, 0, 4, 3, 6, 8] {
            p.send(inbox, number);
            p.delay(1).await;
        }
    });
    for name in ["a", "b"] {
        model.process(async move |p| {
            let even = p.receive(inbox, |number| number % 2 == 0).await;
            note(p, format!("{name} got {even}"));
        });
    }
    model.process(async move |p| {
        p.delay(10).await;
        while let Some(number) = p.receive(inbox, |_| true).within(0.0).await {
            note(p, format!("left {number}"));
        }
    });
    let expected =
        ["2 a got 4", "3 started by a chart", "4 b got 6", "10 left 1", "10 left 3", "10 left 8"];
    assert_eq!(lines(model), expected);
}

#[test]
fn a_message_at_the_very_deadline_is_in_time() {
    let mut model = model();
    let inbox = model.add(Inbox, None);
    model.process(async move |p| {
        let first = p.receive(inbox, |_| true).within(5.0).await;
        let second = p.receive(inbox, |_| true).within(5.0).await;
        note(p, format!("{first:?} {second:?}"));
    });
    model.process(async move |p| {
        p.delay(1).await;
        p.with(|cx| cx.send_after(4, inbox, 7));
    });
    assert_eq!(lines(model), ["10 Some(7) None"]);
}

#[test]
fn a_listening_process_hears_each_of_two_signals_fired_in_one_step() {
    let mut model = model();
    model.process(async |p| {
        loop {
            p.signal(BELL).await;
            note(p, "heard");
        }
    });
    model.schedule(1.0, |cx| {
        cx.fire(BELL);
        cx.fire(BELL.at(0));
        cx.fire(BELL);
    });
    assert_eq!(lines(model), ["1 heard", "1 heard"]);
}

#[test]
fn until_is_tested_only_when_what_it_read_changes() {
    let (mut model, tests) = (model(), Rc::new(Cell::new(0)));
    let inbox = model.add(Inbox, Picky::CHART);
    let counted = tests.clone();
    model.process(async move |p| {
        let is_full = move |cx: &View<Outside<Diary>>| {
            counted.set(counted.get() + 1);
            cx.world().level >= 2
        };
        p.until(is_full).unpolled().await;
        note(p, "full");
    });
    model.process(async move |p| {
        for step in 1..=100_000 {
            p.delay(1).await;
            p.send(inbox, 1);
            if step % 50_000 == 0 {
                p.with(|cx| cx.world_mut().level += 1);
            }
        }
    });
    assert_eq!(lines(model), ["100000 full"]);
    assert!(tests.get() < 10_000, "tested {} times", tests.get());
}

#[test]
fn until_on_a_cell_that_it_owns_is_polled_and_else_an_error() {
    let build = |is_polled: bool| {
        let (mut model, flag) = (model(), Rc::new(Cell::new(false)));
        let seen = flag.clone();
        model.process(async move |p| {
            let wait = p.until(move |_| seen.get());
            if is_polled {
                wait.await
            } else {
                wait.unpolled().await
            }
            note(p, "seen");
        });
        model.schedule(3.0, move |_| flag.set(true));
        model
    };
    assert_eq!(lines(build(true)), ["3 seen"]);
    assert!(error_of(build(false)).contains("`until(..).polled()`"));
}

#[test]
fn the_loser_of_a_race_is_cancelled() {
    let mut model = model();
    model.process(async |p| {
        let first = p.race(p.delay(100), p.signal(BELL)).await;
        let second = p.race(p.delay(1), p.signal(BELL)).await;
        let third = p.within(1, async { p.delay(2).await }).await;
        note(p, format!("{first:?} {second:?} {third:?}"));
    });
    model.schedule(2.0, |cx| cx.fire(BELL));
    model.schedule(3.5, |cx| cx.fire(BELL));
    model.run().unwrap();
    assert_eq!(model.world().lines, ["4 Second(()) First(()) None"]);
    assert_eq!(model.now(), 4.0);
}

#[test]
fn arrivals_stop_at_their_limit_in_number_or_time() {
    let every_two = || Arrivals::with_gaps(Uniform::new_inclusive(2.0, 2.0).unwrap());
    let mut model = model();
    model.arrivals(every_two().limit(2), async |p| note(p, "counted"));
    model.arrivals(every_two().until(6.0), async |p| note(p, "timed"));
    assert_eq!(lines(model), ["2 counted", "2 timed", "4 counted", "4 timed", "6 timed"]);
}

#[test]
fn another_process_does_not_shift_the_arrivals() {
    let arrivals = |extra_draws: u32| {
        let mut model = model();
        model.arrivals(Arrivals::exponential(1.0).limit(20), async move |p| {
            note(p, "");
            (0..extra_draws).for_each(|_| _ = p.exponential(1.0));
            p.process(async |_| {});
        });
        lines(model)
    };
    assert_eq!(arrivals(0), arrivals(5));
}

#[test]
fn suspended_processes_are_dropped_and_can_still_reach_the_world() {
    struct Farewell<'a>(&'a Process<Diary>, Rc<Cell<u32>>);
    impl Drop for Farewell<'_> {
        fn drop(&mut self) {
            note(self.0, "dropped");
            self.1.set(self.1.get() + 1);
        }
    }
    let drops = Rc::new(Cell::new(0));
    let build = || {
        let (mut model, drops) = (model(), drops.clone());
        model.process(async move |p| {
            let _farewell = Farewell(p, drops);
            p.delay(100).await;
        });
        model.run_until(7.0).unwrap();
        model
    };
    let mut finished = build();
    finished.finish().unwrap();
    assert_eq!(finished.world().lines, ["7 dropped"]);
    drop(build());
    assert_eq!((drops.get(), Rc::strong_count(&drops)), (2, 1));
}

#[test]
fn foreign_combinators_work_with_their_own_wakers() {
    let mut model = model();
    model.process(async |p| {
        join_all((1..=100).map(|delay| p.delay(delay))).await;
        note(p, "all done");
    });
    assert_eq!(lines(model), ["100 all done"]);
}

/// A process that waits until the waker that it leaves behind has been taken.
fn sleeper(model: &mut Model<Diary>) -> Rc<RefCell<Option<Waker>>> {
    let (left, mut is_first) = (Rc::new(RefCell::new(None)), true);
    let shelf = left.clone();
    model.process(async move |p| {
        let nap = poll_fn(|context| {
            if std::mem::take(&mut is_first) {
                shelf.replace(Some(context.waker().clone()));
            }
            shelf.borrow().as_ref().map_or(Poll::Ready(()), |_| Poll::Pending)
        });
        nap.await;
        note(p, "woken");
    });
    left
}

#[test]
fn a_foreign_future_can_be_woken_from_within_the_model() {
    let mut model = model();
    let waker = sleeper(&mut model);
    model.schedule(4.0, move |_| waker.take().unwrap().wake());
    assert_eq!(lines(model), ["4 woken"]);
}

#[test]
fn a_foreign_future_that_nothing_can_wake_is_an_error() {
    let mut forgotten = model();
    forgotten.process(async |p| {
        p.delay(3).await;
        pending::<()>().await;
    });
    forgotten.schedule(9.0, |_| {});
    let error = error_of(forgotten);
    assert!(error.starts_with("at time 3, the process started at tests"), "{error}");
    assert!(error.contains("nothing in the model can wake"), "{error}");

    let mut never_woken = model();
    let _kept = sleeper(&mut never_woken);
    assert!(error_of(never_woken).contains("nothing in the model can wake"));

    let mut threaded = model();
    let waker = sleeper(&mut threaded);
    threaded.schedule(1.0, move |_| {
        let waker = waker.take().unwrap();
        std::thread::spawn(|| waker.wake()).join().unwrap();
    });
    assert!(error_of(threaded).contains("another thread"));
}

#[test]
fn a_process_left_waiting_on_nothing_of_the_model_fails_the_end_of_the_run() {
    let mut model = model();
    model.schedule(99.0, |_| {});
    let _kept = sleeper(&mut model);
    model.run_until(10.0).unwrap();
    assert!(model.finish().unwrap_err().to_string().contains("nothing in the model can wake"));
}

#[tokio::test]
async fn channels_between_processes_deliver_everything_inside_a_tokio_task() {
    let mut model = Model::new(0);
    let (first, mut middle) = tokio::sync::mpsc::channel(4);
    let (second, mut last) = tokio::sync::mpsc::unbounded_channel();
    model.process(async move |p| {
        while last.recv().await.is_some() {
            p.with(|cx| *cx.world_mut() += 1);
        }
    });
    model.process(async move |_| {
        while let Some(item) = middle.recv().await {
            second.send(item).unwrap();
        }
    });
    model.process(async move |p| {
        loop {
            p.delay(1).await;
            p.within(0.5, first.send(())).await.unwrap().unwrap();
        }
    });
    model.run_until(900.0).unwrap();
    assert_eq!(*model.world(), 900);
    // Both readers are left waiting, but on a process of the model's.
    model.finish().unwrap();
}

#[test]
fn bad_input_in_a_process_ends_the_run_there() {
    let fails = |mistake: fn(&Process<Diary>) -> f64, expected: &str| {
        let mut model = model();
        model.process(async move |p| {
            p.delay(2).await;
            p.delay(mistake(p)).await;
            note(p, "went on");
        });
        let error = model.run().unwrap_err().to_string();
        assert!(error.starts_with("at time 2, the process") && error.contains(expected), "{error}");
        assert!(model.world().lines.is_empty());
    };
    fails(|_| -1.0, "a delay is -1");
    fails(|p| p.exponential(-3.0), "`exponential(-3.0)`");
    fails(|p| p.with(|_| p.uniform(2.0, 1.0)), "`uniform(2.0, 1.0)`");
}

#[test]
fn a_process_that_never_lets_the_clock_advance_is_stopped() {
    let mut model = model();
    model.set_step_limit(10_000);
    model.process(async |p| {
        loop {
            p.delay(0).await;
        }
    });
    assert!(error_of(model).contains("the clock has not advanced for 10000 steps"));
}

#[test]
fn a_model_can_be_read_after_a_process_has_panicked() {
    let mut model = model();
    model.process(async |p| {
        note(p, "before");
        p.with(|_| panic!("on purpose"));
    });
    let run = std::panic::AssertUnwindSafe(|| model.run());
    assert!(std::panic::catch_unwind(run).is_err());
    assert_eq!(model.world().lines, ["0 before"]);
    assert!(error_of(model).contains("panicked"));
}

#[test]
fn a_machine_cannot_start_a_process() {
    let mut machine = Machine::<Picky>::new(Inbox);
    machine.start().unwrap();
    assert!(machine.send(0).unwrap_err().to_string().contains("needs a `Model`"));
}

#[test]
fn a_process_hears_only_what_is_fired_once_it_listens_or_by_another() {
    let mut model = model();
    model.process(async |p| {
        p.process(async |p| {
            p.signal(BELL).await;
            note(p, "the other hears it");
        });
        p.fire(BELL);
        p.signal(BELL).await;
        note(p, "it hears the second");
    });
    model.schedule(2.0, |cx| cx.fire(BELL));
    assert_eq!(lines(model), ["0 the other hears it", "2 it hears the second"]);
}

#[test]
fn a_chart_has_its_turn_at_a_message_in_the_state_that_the_one_before_leads_to() {
    statechart! {
        chart Shop for Inbox {
            initial Shut;
            defer(_);
            state Shut { onMessage(1) => Open; }
            state Open { onMessage(2) { cx.world_mut().lines.push("chart".into()); } }
        }
    }
    let mut model = model();
    let inbox = model.add(Inbox, Shop::CHART);
    model.process(async move |p| note(p, p.receive(inbox, |&number| number > 1).await));
    model.schedule(1.0, move |cx| [1, 2, 3].into_iter().for_each(|number| cx.send(inbox, number)));
    assert_eq!(lines(model), ["chart", "1 3"]);
}

#[test]
fn untils_that_capture_nothing_share_one_test_and_end_in_order() {
    thread_local!(static TESTS: Cell<u32> = const { Cell::new(0) });
    let mut model = model();
    for number in 0..500 {
        model.process(async move |p| {
            let has_stock = |cx: &View<Outside<Diary>>| {
                TESTS.set(TESTS.get() + 1);
                cx.world().level > 0
            };
            p.until(has_stock).await;
            p.with(|cx| cx.world_mut().level -= 1);
            note(p, number);
        });
        model.schedule(f64::from(number), |cx| cx.world_mut().level += 1);
    }
    assert_eq!(lines(model), Vec::from_iter((0..500).map(|number| format!("{number} {number}"))));
    assert!(TESTS.get() < 500 * 5, "{} tests", TESTS.get());
}
