//! The scheduler's short cuts cannot be told from the rules.

use std::cell::RefCell;
use std::future::poll_fn;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use allocation_counter::measure;
use futures_util::FutureExt;
use futures_util::future::{join, join3};
use statechart::LivesIn;
use statechart::prelude::*;

use crate::processes::{Diary, error_of, lines, model, note};

const BELL: Signal = Signal::new("bell");

#[derive(Agent)]
#[agent(message = u32)]
struct Desk;
impl AgentResource for Desk {}

/// Takes all comers, but has to be asked.
#[derive(Agent)]
#[agent(message = u32)]
struct Counter;

impl AgentResource for Counter {
    fn should_grant(&self, _: &View<Self>, _: &Request) -> bool {
        true
    }
}

/// Whole-numbered times make for many ties between grants, starts, signals and deadlines.
async fn wander<R: AgentResource<Message = u32>>(
    p: &Process<Diary>,
    name: u32,
    desks: [AgentId<R>; 2],
) {
    let below = |most| p.uniform(0.0, most).floor();
    for round in 0..30 {
        let desk = desks[below(2.0) as usize];
        let outcome = match below(6.0) as u32 {
            0 => p.signal(BELL).within(below(3.0)).await.is_some(),
            1 => p.receive(desk, |_| true).within(below(2.0)).await.is_some(),
            2 => {
                p.process(async move |p| note(p, format!("child of {name}")));
                p.send(desk, name);
                p.fire(BELL);
                p.delay(below(2.0)).map(|()| true).await
            }
            _ => {
                let request = p.seize(desk, 1 + below(2.0) as u32).priority(below(1.3) as i32);
                let held = request.within(below(4.0)).await;
                p.delay(below(3.0)).await;
                held.is_some()
            }
        };
        let queued = p.with(|cx| cx.resource(desk).queue_len());
        note(p, format!("{name} {round} {outcome} {queued}"));
    }
}

fn wanderings<R: AgentResource<Message = u32> + LivesIn<Diary>>(
    seed: u64,
    desk: fn() -> R,
    is_watched: bool,
) -> Vec<String> {
    let mut model = Model::with_seed(Diary::default(), seed);
    let desks = [2, 3].map(|capacity| model.add_resource(desk(), None, capacity));
    for name in 0..8 {
        model.process(async move |p| wander(p, name, desks).await);
    }
    if is_watched {
        // An armed condition sends every quiet instant through the main loop.
        model.process(async |p| p.until(|_| false).await);
    }
    lines(model)
}

#[test]
fn neither_a_condition_nor_a_search_for_each_grant_changes_a_run() {
    for seed in 0..20 {
        let plain = wanderings(seed, || Desk, false);
        assert!(plain.len() > 8 * 30);
        assert_eq!(plain, wanderings(seed, || Desk, true));
        assert_eq!(plain, wanderings(seed, || Counter, false));
    }
}

#[test]
fn customers_of_several_types_allocate_nothing_in_a_steady_state() {
    let mut model = Model::new(0);
    let desk = model.add_resource(Desk, None, 2);
    model.process(async move |p| {
        loop {
            p.process(async move |p| {
                let _held = p.seize(desk, 1).within(5.0).await;
                p.delay(0.5).await;
                p.with(|cx| *cx.world_mut() += 1);
            });
            p.process(async |p| p.delay(2.5).await);
            p.delay(1.0).await;
        }
    });
    model.run_until(5000.0).unwrap();
    let allocations = measure(|| model.run_until(10_000.0).unwrap()).count_total;
    assert_eq!((allocations, *model.world()), (0, 10_000));
}

#[test]
fn the_cancelled_wait_of_a_process_does_not_wake_the_next_in_its_place() {
    let mut model = model();
    model.process(async |p| {
        for limit in [1, 20] {
            p.process(async move |p| {
                let outcome = p.delay(10).within(limit).await;
                note(p, format!("{outcome:?}"));
            });
            p.delay(2).await;
        }
    });
    assert_eq!(lines(model), ["1 None", "12 Some(())"]);
}

#[test]
fn a_process_may_have_any_number_of_waits_and_collect_them_late() {
    let mut model = model();
    model.process(async |p| {
        let mut early = pin!(p.delay(1));
        assert!(early.as_mut().now_or_never().is_none());
        let noted = async |delay: u32| p.delay(delay).map(|()| note(p, delay)).await;
        join3(noted(4), noted(2), noted(3)).await;
        early.await;
        note(p, "done");
    });
    assert_eq!(lines(model), ["2 2", "3 3", "4 4", "4 done"]);
}

#[test]
fn requests_made_in_one_step_are_all_in_before_the_first_grant() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 1);
    model.process(async move |p| {
        let visit = async |priority| {
            let _held = p.seize(desk, 1).priority(priority).await;
            note(p, priority);
            p.delay(1).await;
        };
        join(visit(0), visit(5)).await;
    });
    assert_eq!(lines(model), ["0 5", "1 0"]);
}

#[test]
fn a_grant_that_is_never_collected_is_given_back() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 1);
    model.process(async move |p| {
        let busy = || note(p, p.with(|cx| cx.resource(desk).busy()));
        let mut request = Box::pin(p.seize(desk, 1));
        assert!(request.as_mut().now_or_never().is_none());
        p.delay(1).await;
        busy();
        drop(request);
        busy();
    });
    assert_eq!(lines(model), ["1 1", "1 0"]);
}

#[test]
fn a_tag_may_own_an_allocation() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 2);
    model.process(async move |p| {
        let first = p.seize(desk, 1).await;
        p.seize(desk, 1).tag(first).await.release();
        p.delay(1).await;
        note(p, p.with(|cx| cx.resource(desk).busy()));
    });
    assert_eq!(lines(model), ["1 0"]);
}

#[test]
fn a_future_that_wakes_itself_goes_on_in_the_same_instant() {
    let mut model = model();
    for name in ["a", "b"] {
        model.process(async move |p| {
            let mut turns = 0;
            let yielding = poll_fn(|context| {
                turns += 1;
                context.waker().wake_by_ref();
                if turns < 3 { Poll::Pending } else { Poll::Ready(()) }
            });
            yielding.await;
            note(p, name);
            p.delay(1).await;
            note(p, name);
        });
    }
    assert_eq!(lines(model), ["0 a", "0 b", "1 a", "1 b"]);
}

#[test]
fn the_waker_of_a_process_that_has_ended_wakes_no_other() {
    let (mut model, kept) = (model(), Rc::new(RefCell::new(None)));
    model.process(async move |p| {
        for is_first in [true, false] {
            let kept = kept.clone();
            p.process(async move |p| {
                let mut delay = pin!(p.delay(if is_first { 1 } else { 5 }));
                let counted = poll_fn(|context| {
                    note(p, "polled");
                    kept.borrow_mut().get_or_insert(context.waker().clone());
                    delay.as_mut().poll(context)
                });
                counted.await;
            });
            p.delay(2).await;
        }
        kept.take().unwrap().wake();
    });
    assert_eq!(lines(model), ["0 polled", "1 polled", "2 polled", "7 polled"]);
}

#[test]
fn a_process_sees_an_agent_that_was_spawned_later_in_the_step_that_started_it() {
    let mut model = model();
    model.process(async |p| {
        p.process(async |p| note(p, p.with(|cx| cx.others::<Desk>().count())));
        p.with(|cx| cx.spawn(Desk, None));
    });
    assert_eq!(lines(model), ["0 1"]);
}

#[test]
fn a_wait_that_is_polled_inside_with_is_an_error() {
    let mut model = model();
    model.process(async |p| _ = p.with(|_| p.delay(1).now_or_never()));
    assert!(error_of(model).contains("inside `p.with`"));
}
