//! Who is served when.

use statechart::prelude::*;

use super::{Desk, customer, starts};
use crate::processes::{Diary, error_of, lines, model, note};

#[test]
fn the_highest_priority_goes_first_even_if_it_asks_later_in_the_instant() {
    let mut model = model();
    let desk = model.add_single_resource(Desk, None);
    for (name, priority) in [("low", -1), ("plain", 0), ("urgent", 2), ("also plain", 0)] {
        customer(&mut model, name, (0.0, 1.0), Seize::new(desk, 1).priority(priority), 1);
    }
    assert_eq!(starts(model), ["0 urgent", "1 plain", "2 also plain", "3 low"]);
}

#[test]
fn a_request_that_does_not_fit_blocks_those_behind_it() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 3);
    customer(&mut model, "first", (0.0, 5.0), desk, 2);
    customer(&mut model, "large", (1.0, 1.0), desk, 3);
    customer(&mut model, "small", (2.0, 1.0), desk, 1);
    assert_eq!(starts(model), ["0 first", "5 large", "6 small"]);
}

#[test]
fn a_blocking_request_that_gives_up_lets_the_next_through() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 3);
    customer(&mut model, "first", (0.0, 9.0), desk, 2);
    model.process(async move |p| {
        p.delay(1).await;
        assert!(p.seize(desk, 3).within(3.0).await.is_none());
    });
    customer(&mut model, "small", (2.0, 1.0), desk, 1);
    assert_eq!(starts(model), ["0 first", "4 small"]);
}

fn impatient(patience: f64) -> Vec<String> {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 1);
    model.process(async move |p| {
        p.delay(0.5).await;
        loop {
            match p.seize(desk, 1).priority(2).within(patience - 0.5).await {
                Some(held) => break held.release(),
                None => note(p, "gives up"),
            }
        }
        note(p, "is served");
    });
    model.process(async move |p| {
        let _held = p.seize(desk, 1).await;
        // Its release is scheduled after the deadline, and is still in time.
        p.delay(9).await;
        p.delay(1).await;
    });
    lines(model)
}

#[test]
fn a_customer_gives_up_asks_again_and_is_served() {
    assert_eq!(impatient(8.0), ["8 gives up", "10 is served"]);
}

#[test]
fn a_unit_released_at_the_very_deadline_goes_to_the_waiter() {
    assert_eq!(impatient(10.0), ["10 is served"]);
}

#[test]
fn within_zero_means_only_if_free_now() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 1);
    for _ in 0..2 {
        model.process(async move |p| {
            let held = p.seize(desk, 1).within(0.0).await;
            note(p, held.is_some());
            p.delay(1).await;
        });
    }
    assert_eq!(lines(model), ["0 true", "0 false"]);
}

#[test]
fn a_request_counts_as_queued_only_once_passed_over() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 1);
    customer(&mut model, "a", (1.0, 5.0), desk, 1);
    customer(&mut model, "b", (2.0, 1.0), desk, 1);
    model.process(async move |p| {
        p.until(move |cx| cx.resource(desk).queue_len() > 0).await;
        note(p, "a queue");
        p.until(move |cx| cx.resource(desk).busy() == 0 && cx.resource(desk).queue_len() == 0)
            .await;
        note(p, "idle");
    });
    let expected = ["1 a starts", "2 a queue", "6 a ends", "6 b starts", "7 b ends", "7 idle"];
    assert_eq!(lines(model), expected);
}

#[test]
fn a_shared_queue_is_served_by_whichever_member_can() {
    let mut model = model();
    let queue = model.add_queue("desks");
    let small = model.add_resource_to(queue, Desk, None, 1);
    model.add_resource_to(queue, Desk, None, 2);
    for (units, service) in [(2, 4), (1, 9), (1, 1)] {
        model.process(async move |p| {
            let held = p.seize(queue, units).await;
            note(p, format!("{units} from {:?}", held.resource()));
            p.delay(service).await;
        });
    }
    customer(&mut model, "fussy", (1.0, 1.0), small, 1);
    model.run_until(2.0).unwrap();
    assert_eq!((model.queue_len(queue), model.resource(small).queue_len()), (2, 2));
    let expected = [
        "0 2 from Desk#1",
        "0 1 from Desk#0",
        "4 1 from Desk#1",
        "9 fussy starts",
        "10 fussy ends",
    ];
    assert_eq!(lines(model), expected);
}

#[test]
fn an_allocation_kept_in_the_world_is_released_when_it_is_dropped_there() {
    let mut model = Model::new((None::<Allocation<Desk>>, 0.0));
    let desk = model.add_resource(Desk, None, 1);
    for _ in 0..2 {
        model.process(async move |p| {
            let held = p.seize(desk, 1).await;
            p.with(|cx| *cx.world_mut() = (Some(held), p.now()));
        });
    }
    model.schedule(3.0, |cx| cx.world_mut().0 = None);
    model.run().unwrap();
    assert_eq!((model.world().1, model.resource(desk).busy()), (3.0, 1));
}

#[test]
fn a_process_may_end_as_soon_as_it_is_served() {
    let mut model = model();
    let desk = model.add_resource(Desk, None, 1);
    for service in [0, 2, 0] {
        model.process(async move |p| {
            let _held = p.seize(desk, 1).await;
            if service > 0 {
                p.delay(service).await;
            }
            note(p, service);
        });
    }
    assert_eq!(lines(model), ["0 0", "2 2", "2 0"]);
}

#[test]
fn mistakes_end_the_run() {
    let fails = |mistake: fn(&mut Model<Diary>, AgentId<Desk>), expected: &str| {
        let mut model = model();
        let desk = model.add_resource(Desk, None, 2);
        mistake(&mut model, desk);
        let error = error_of(model);
        assert!(error.contains(expected), "{error}");
    };
    fails(|model, desk| customer(model, "", (0.0, 1.0), desk, 0), "asks for 0 units");
    fails(|model, desk| customer(model, "", (0.0, 1.0), desk, 3), "at most 2");
    fails(
        |model, desk| {
            model.process(async move |p| {
                drop(p.seize(desk, 1).await);
                note(p, "served");
                p.delay(1).await;
            });
        },
        "never held",
    );
    fails(|model, _| _ = model.add_resource(Desk, None, 0), "capacity is 0");
    fails(|model, desk| model.with(|cx| cx.despawn(desk)), "cannot be despawned");
    fails(
        |model, _| {
            let plain = model.add(Desk, None);
            customer(model, "", (0.0, 1.0), plain, 1);
        },
        "not added as one",
    );
}

#[test]
fn ten_servers_at_ninety_percent_wait_as_erlang_c_says() {
    let mut model = Model::with_seed((0.0, 0.0), 1);
    let desk = model.add_resource(Desk, None, 10);
    model.arrivals(Arrivals::exponential(1.0 / 9.0).limit(400_000), async move |p| {
        let arrived = p.now();
        let _held = p.seize(desk, 1).await;
        p.with(|cx| {
            let (waited, served) = cx.world_mut();
            (*waited, *served) = (*waited + p.now() - arrived, *served + 1.0);
        });
        p.delay(p.exponential(1.0)).await;
    });
    model.run().unwrap();
    let (waited, served) = *model.world();
    // The standard error of a run this long is about 0.025.
    assert!((waited / served - 0.6687_f64).abs() < 0.075, "{}", waited / served);
}
