//! Stores of items.

use std::rc::Rc;

use statechart::prelude::*;

use super::{Desk, failure};
use crate::processes::{Diary, lines, model, note};

fn with_store(capacity: impl Into<Option<usize>>) -> (Model<Diary>, Store<u32>) {
    let mut model = model();
    let store = model.add_store("buffer", capacity);
    (model, store)
}

/// Puts each item at its time, or as soon after as there is room.
fn supply(model: &mut Model<Diary>, store: Store<u32>, items: &'static [(f64, u32)]) {
    for &(time, item) in items {
        model.process(async move |p| {
            p.delay(time).await;
            p.put(store, item).await;
        });
    }
}

#[test]
fn a_put_waits_for_room_and_a_get_for_an_item() {
    let cases = [
        (Some(0), "2 got 1, 2 put 1, 4 got 2, 4 put 2, 6 got 3, 6 put 3"),
        (Some(1), "0 put 1, 2 got 1, 2 put 2, 4 got 2, 4 put 3, 6 got 3"),
        (None, "0 put 1, 0 put 2, 0 put 3, 2 got 1, 4 got 2, 6 got 3"),
    ];
    for (capacity, expected) in cases {
        let (mut model, store) = with_store(capacity);
        model.process(async move |p| {
            for item in 1..=3 {
                p.put(store, item).await;
                note(p, format!("put {item}"));
            }
        });
        model.process(async move |p| {
            loop {
                p.delay(2.0).await;
                note(p, format!("got {}", p.get(store).await));
            }
        });
        model.run().unwrap();
        model.finish().unwrap();
        assert_eq!(model.world().lines.join(", "), expected);
    }
}

#[test]
fn items_and_waiters_go_by_priority_and_then_in_order() {
    let (mut model, store) = with_store(None);
    for (name, priority) in [("a", 0), ("b", 1), ("c", 0), ("d", 1)] {
        model.process(async move |p| {
            note(p, format!("{name}{}", p.get(store).priority(priority).await))
        });
    }
    model.process(async move |p| {
        for (item, priority) in [(1, 0), (2, -1), (3, 5), (4, 0)] {
            p.put(store, item).priority(priority).await;
        }
    });
    assert_eq!(lines(model), ["0 b3", "0 d1", "0 a4", "0 c2"]);
}

#[test]
fn a_get_for_a_match_takes_the_first_and_blocks_nobody() {
    for capacity in [None, Some(0)] {
        let (mut model, store) = with_store(capacity);
        for (name, start, divisor) in [("fives", 0.0, 5), ("evens", 0.0, 2), ("threes", 9.0, 3)] {
            model.process(async move |p| {
                p.delay(start).await;
                note(
                    p,
                    format!("{name} {}", p.get_if(store, move |item| item % divisor == 0).await),
                );
            });
        }
        supply(&mut model, store, &[(1.0, 7), (2.0, 9), (3.0, 4), (4.0, 3), (5.0, 10)]);
        assert_eq!(lines(model), ["3 evens 4", "5 fives 10", "9 threes 9"]);
    }
}

#[test]
fn a_batch_goes_when_it_is_whole_or_its_time_from_the_first_item_is_up() {
    for capacity in [None, Some(3), Some(0)] {
        let (mut model, store) = with_store(capacity);
        model.process(async move |p| {
            loop {
                note(p, format!("{:?}", p.get_batch(store, 3, 5.0).await));
            }
        });
        supply(&mut model, store, &[(1.0, 1), (2.0, 2), (3.0, 3), (10.0, 4), (15.0, 5), (16.0, 6)]);
        assert_eq!(lines(model), ["3 [1, 2, 3]", "15 [4, 5]", "21 [6]"]);
    }
}

#[test]
fn a_batch_keeps_later_gets_waiting_and_leaves_its_items_if_it_is_cancelled() {
    let (mut model, store) = with_store(None);
    model.process(async move |p| assert_eq!(p.within(4.0, p.get_batch(store, 3, 9.0)).await, None));
    model.process(async move |p| note(p, p.get(store).await));
    supply(&mut model, store, &[(1.0, 1), (2.0, 2)]);
    model.run().unwrap();
    assert_eq!(
        (&model.world().lines[..], model.store(store).try_get()),
        (&["4 1".into()][..], Some(2))
    );
}

#[test]
fn a_race_between_two_stores_takes_from_one_only() {
    let (mut model, left) = with_store(None);
    let right = model.add_store("right", None);
    model.process(async move |p| note(p, format!("{:?}", p.race(p.get(left), p.get(right)).await)));
    model.process(async move |p| {
        p.delay(1.0).await;
        p.put(right, 2).await;
        p.put(left, 1).await;
    });
    model.run().unwrap();
    assert_eq!(model.world().lines, ["1 Second(2)"]);
    assert_eq!([left, right].map(|store| model.store(store).len()), [1, 0]);
}

#[test]
fn a_cancelled_put_gives_its_item_back() {
    for capacity in [0, 1] {
        let (mut model, store) = with_store(capacity);
        let _ = model.store(store).try_put(1);
        model.process(async move |p| {
            let mut item = Some(7);
            let outcome = p.put_from(store, &mut item).within(2.0).await;
            note(p, format!("{outcome:?} {item:?}"));
            p.with(|cx| cx.store(store).try_get());
            assert_eq!(p.get(store).within(1.0).await, None);
        });
        assert_eq!(lines(model), ["2 None Some(7)"]);
    }
}

#[test]
fn reserved_room_is_kept_until_it_is_used_or_dropped() {
    for (is_used, expected) in [(true, "9 7, 9 1"), (false, "9 1")] {
        let (mut model, store) = with_store(1);
        model.process(async move |p| {
            let room = p.reserve(store).await;
            p.delay(5.0).await;
            assert!(p.with(|cx| cx.store(store).is_full() && cx.store(store).is_empty()));
            if is_used {
                room.put(7);
            }
        });
        supply(&mut model, store, &[(1.0, 1)]);
        model.process(async move |p| {
            p.delay(9.0).await;
            loop {
                note(p, p.get(store).await);
            }
        });
        assert_eq!(lines(model).join(", "), expected);
    }
}

#[derive(Agent)]
#[agent(world = Diary)]
struct Packer(Store<u32>);

statechart! {
    chart Packing for Packer {
        initial Idle;
        state Idle { onCondition(cx.store(self.0).count(|&item| item > 1) >= 2) => Fetching; }
        state Fetching {
            onAwait(item = { let store = self.0; async move |p| p.get(store).await }) {
                let line = format!("{} {item}", cx.now());
                cx.world_mut().lines.push(line);
                transitionTo(reenter(Fetching));
            }
            onTimeout(2.0) => Home;
        }
        final Home;
    }
}

#[test]
fn a_chart_watches_and_awaits_a_store_and_takes_nothing_once_it_has_left() {
    let (mut model, store) = with_store(None);
    model.add(Packer(store), Packing::CHART);
    supply(&mut model, store, &[(1.0, 1), (2.0, 2), (3.0, 3), (4.0, 4), (7.0, 5)]);
    model.run().unwrap();
    assert_eq!(model.world().lines, ["3 1", "3 2", "3 3", "4 4"]);
    assert_eq!(model.store(store).try_get(), Some(5));
}

#[test]
fn a_state_that_is_left_at_the_instant_of_an_item_does_not_lose_it() {
    for steps_later in 0..4 {
        let (mut model, store) = with_store(None);
        model.add(Packer(store), Packing::CHART);
        (2..4).for_each(|item| model.store(store).try_put(item).unwrap());
        model.process(async move |p| {
            for _ in 0..steps_later {
                p.delay(0.5).await;
            }
            p.delay(2.0 - 0.5 * f64::from(steps_later)).await;
            p.put(store, 9).await;
        });
        model.run().unwrap();
        assert_eq!(model.world().lines.len() + model.store(store).len(), 3, "{steps_later}");
    }
}

#[cfg(feature = "stats")]
#[test]
fn a_store_is_recorded() {
    let (mut model, store) = with_store(1);
    model.record(store);
    supply(&mut model, store, &[(1.0, 1), (2.0, 2)]);
    model.process(async move |p| {
        p.delay(5.0).await;
        loop {
            p.get(store).await;
            p.delay(1.0).await;
        }
    });
    model.run_until(10.0).unwrap();
    let names = ["contents", "waiting to put", "time to put", "puts", "waiting to get", "gets"];
    let values = |model: &_| names.map(|what| super::statistic(model, &format!("buffer: {what}")));
    assert_eq!(values(&model), [0.5, 0.3, 1.5, 2.0, 0.3, 2.0]);
    model.clear_statistics();
    supply(&mut model, store, &[(1.0, 3)]);
    model.run_until(14.0).unwrap();
    assert_eq!(values(&model), [0.0, 0.0, 0.0, 1.0, 0.75, 1.0]);
}

#[test]
fn what_is_left_in_a_store_is_dropped_with_the_model() {
    let (mut model, token) = (model(), Rc::new(()));
    let (desk, store) = (model.add_resource(Desk, None, 2), model.add_store("carts", 1));
    for token in [token.clone(), token.clone()] {
        model.process(async move |p| p.put(store, (p.seize(desk, 1).await, token)).await);
    }
    model.run().unwrap();
    assert_eq!(Rc::strong_count(&token), 3);
    drop(model);
    assert_eq!(Rc::strong_count(&token), 1);
}

#[test]
fn misuse_of_a_store_is_an_error_that_names_it() {
    fn fails(
        capacity: usize,
        body: impl AsyncFnOnce(&Process<Diary>, Store<u32>) + 'static,
    ) -> String {
        let (mut model, store) = with_store(capacity);
        model.process(async move |p| body(p, store).await);
        failure(model)
    }
    assert!(
        fails(0, async |p, store| drop(p.reserve(store).await)).contains("`buffer` has capacity 0")
    );
    let too_many = fails(2, async |p, store| drop(p.get_batch(store, 3, f64::INFINITY).await));
    assert!(too_many.contains("a batch of 3 is asked of `buffer`"));
    assert!(fails(1, async |p, _| p.put(Store::default(), 1).await).contains("default value"));
    assert!(fails(1, async |p, _| p.put(with_store(1).1, 1).await).contains("another model"));
    assert!(fails(1, async |p, store| p.put_from(store, &mut None).await).contains("no item"));
    let (mut model, store) = with_store(None);
    model.set_step_limit(1000);
    model.process(async move |p| {
        loop {
            p.put(store, 1).await;
        }
    });
    assert!(failure(model).contains("1000"));
    let (mut model, _) = with_store(None);
    model.add_tank("buffer", 1.0, 0.0);
    assert!(failure(model).contains("both called `buffer`"));
}

#[test]
fn two_stations_pass_as_much_as_theory_says_for_their_buffer() {
    for buffer in [0, 1, 4] {
        let mut model = Model::with_seed(0.0, 2);
        let store = model.add_store("buffer", buffer);
        model.process(async move |p| {
            loop {
                p.delay(p.exponential(1.0)).await;
                p.put(store, ()).await;
            }
        });
        model.process(async move |p| {
            loop {
                p.get(store).await;
                p.delay(p.exponential(1.0)).await;
                p.with(|cx| *cx.world_mut() += 1.0);
            }
        });
        model.run_until(50_000.0).unwrap();
        let (rate, expected) =
            (model.world() / 50_000.0, (buffer + 2) as f64 / (buffer + 3) as f64);
        assert!((rate - expected).abs() < 0.01, "{rate} with a buffer of {buffer}");
    }
}

/// Takes a desk from whoever holds it, from 1 to 10.
fn break_down(model: &mut Model<Diary>) -> AgentId<Desk> {
    let desk = model.add_resource(Desk, None, 1);
    model.process(async move |p| {
        p.delay(1).await;
        let _held = p.seize(desk, 1).priority(1).preempting().await;
        p.delay(9).await;
    });
    desk
}

#[test]
fn try_get_passes_a_get_for_a_match_only_while_that_has_none() {
    let (mut model, store) = with_store(5);
    model.process(async move |p| note(p, p.get_if(store, |&item| item == 9).await));
    model.run().unwrap();
    let taken = model.with(|cx| {
        [1, 9].map(|item| {
            cx.store(store).try_put(item).unwrap();
            cx.store(store).try_get()
        })
    });
    assert_eq!(taken, [Some(1), None]);
    assert_eq!(lines(model), ["0 9"]);
}

#[test]
fn a_preempted_put_hands_nothing_over_until_it_goes_on() {
    let cases =
        [(5, "3 refused 8, 5 None Some(7)"), (20, "3 refused 8, 10 got 7, 10 Some(()) None")];
    for (patience, expected) in cases {
        let (mut model, store) = with_store(0);
        let desk = break_down(&mut model);
        model.process(async move |p| {
            let (_held, mut item) = (p.seize(desk, 1).await, Some(7));
            let outcome = p.put_from(store, &mut item).within(patience).await;
            note(p, format!("{outcome:?} {item:?}"));
        });
        model.process(async move |p| {
            p.delay(2).await;
            note(p, format!("got {}", p.get_if(store, |&item| item == 7).await));
        });
        model.process(async move |p| {
            p.delay(2).await;
            assert_eq!(p.put(store, 8).within(1).await, None);
            note(p, "refused 8");
        });
        assert_eq!(lines(model).join(", "), expected);
    }
}

#[test]
fn a_preempted_batch_keeps_nobody_waiting_and_has_its_place_again() {
    let (mut model, store) = with_store(5);
    let desk = break_down(&mut model);
    supply(&mut model, store, &[(0.0, 1), (11.0, 2), (12.0, 3)]);
    model.process(async move |p| {
        let _held = p.seize(desk, 1).await;
        note(p, format!("{:?}", p.get_batch(store, 2, 100).await));
    });
    model.process(async move |p| {
        p.delay(2).await;
        loop {
            note(p, p.get(store).await);
        }
    });
    assert_eq!(lines(model), ["2 1", "12 [2, 3]"]);
}

#[test]
fn a_race_of_two_direct_puts_hands_over_one_item() {
    let (mut model, left) = with_store(0);
    let right = model.add_store("other", 0);
    for store in [left, right] {
        model.process(async move |p| note(p, format!("got {}", p.get(store).await)));
    }
    model.process(async move |p| {
        p.delay(1).await;
        note(p, format!("{:?}", p.race(p.put(left, 1), p.put(right, 2)).await));
    });
    assert_eq!(lines(model), ["1 got 1", "1 First(())"]);
}

#[test]
fn one_process_cannot_take_both_items_of_a_race_of_direct_puts() {
    let (mut model, left) = with_store(0);
    let right = model.add_store("other", 0);
    model.process(async move |p| _ = p.race(p.put(left, 1), p.put(right, 2)).await);
    model.process(async move |p| {
        p.delay(1).await;
        note(p, format!("{:?}", (p.get(left).await, p.get(right).within(1).await)));
    });
    assert_eq!(lines(model), ["2 (1, None)"]);
}

#[test]
fn a_put_whose_item_has_been_taken_is_not_cancelled() {
    const STOP: Signal = Signal::new("stop");
    let (mut model, store) = with_store(0);
    model.process(async move |p| {
        note(p, format!("{:?}", p.race(p.signal(STOP), p.put(store, 7)).await));
    });
    model.process(async move |p| {
        p.delay(1).await;
        p.fire(STOP);
        note(p, p.get(store).await);
    });
    assert_eq!(lines(model), ["1 7", "1 Second(())"]);
}

/// The items whose put has ended, and those that a get has given.
type Ledger = [Vec<u32>; 2];

/// One operation at whole times, so that ties are common. Gives whether `item` was put, and what was got.
async fn operate(
    p: &Process<Ledger>,
    [store, other]: [Store<u32>; 2],
    item: u32,
) -> (bool, Vec<u32>) {
    let below = |limit: f64| p.uniform(0.0, limit).floor();
    let (priority, limit) = (below(3.0) as i32, below(4.0));
    let put = |is_put: bool| (is_put, Vec::new());
    let got = |item: Option<u32>| (false, Vec::from_iter(item));
    match below(9.0) as u32 {
        0 | 1 => put(p.put(store, item).priority(priority).within(limit).await.is_some()),
        2 => put(p.race(p.delay(limit), p.put(store, item)).await == Winner::Second(())),
        3 => put(p.within(limit, p.race(p.put(store, item), p.put(other, item))).await.is_some()),
        4 => got(p.get(store).priority(priority).within(limit).await),
        5 => got(p.get_if(store, |item| item % 2 == 0).within(limit).await),
        6 => (false, p.within(limit, p.get_batch(store, 3, below(3.0))).await.unwrap_or_default()),
        7 => got(p.get(other).within(limit).await),
        _ => put(p.with(|cx| cx.store(store).try_put(item)).is_ok()),
    }
}

#[test]
fn under_random_preemption_and_cancellation_each_item_that_is_put_is_got_once_or_kept() {
    for seed in 0..400 {
        let mut model = Model::with_seed(Ledger::default(), seed);
        let capacities = [("one", seed % 3), ("other", seed / 3 % 2)];
        let stores = capacities.map(|(name, capacity)| model.add_store(name, capacity as usize));
        for worker in 0..6 {
            let desk = model.add_resource(Desk, None, 1);
            model.arrivals(Arrivals::every(4 + worker).limit(3), async move |p| {
                let _held = p.seize(desk, 1).priority(1).preempting().await;
                p.delay(p.uniform(0.0, 4.0).floor()).await;
            });
            model.process(async move |p| {
                let _held = p.seize(desk, 1).await;
                for item in worker * 100..worker * 100 + 15 {
                    let (is_put, got) = operate(p, stores, item).await;
                    p.with(|cx| cx.world_mut()[0].extend(is_put.then_some(item)));
                    p.with(|cx| cx.world_mut()[1].extend(got));
                }
            });
        }
        model.run().unwrap();
        let [mut put, mut got] = model.world().clone();
        for store in stores {
            got.extend(std::iter::from_fn(|| model.store(store).try_get()));
        }
        put.sort_unstable();
        got.sort_unstable();
        assert!(!put.is_empty() && put == got, "seed {seed}: {put:?} were put, and {got:?} got");
    }
}

#[test]
fn a_process_that_offers_or_takes_is_paired_only_with_another() {
    let mut model = model();
    let counter = model.add_store("counter", 0);
    for (name, arrival) in [("first", 0.0), ("second", 3.0)] {
        model.process(async move |p| {
            p.delay(arrival).await;
            let outcome = p.race(p.get(counter), p.put(counter, name)).await;
            note(p, format!("{name}: {outcome:?}"));
        });
    }
    assert_eq!(lines(model), ["3 first: First(\"second\")", "3 second: Second(())"]);
}

/// Its taker holds a desk, which is pre-empted from 2 to 6.
fn interrupted(
    take: impl AsyncFnOnce(&Process<Diary>, Store<u32>) + 'static,
) -> (Model<Diary>, Store<u32>) {
    let (mut model, store) = with_store(None);
    let desk = model.add_resource(Desk, None, 1);
    model.process(async move |p| {
        let _held = p.seize(desk, 1).await;
        take(p, store).await;
    });
    super::urgent(&mut model, (2.0, 4.0), desk, 1);
    (model, store)
}

#[test]
fn a_batch_whose_items_went_during_a_pause_counts_its_limit_from_the_next() {
    let (mut model, store) =
        interrupted(async |p, store| note(p, format!("{:?}", p.get_batch(store, 3, 2.0).await)));
    supply(&mut model, store, &[(1.0, 1), (7.0, 2), (8.0, 3)]);
    model.schedule(4.0, move |cx| assert_eq!(cx.store(store).try_get(), Some(1)));
    assert_eq!(lines(model).last().unwrap(), "9 [2, 3]");
}

#[cfg(feature = "stats")]
#[test]
fn a_get_that_stands_aside_counts_as_waiting() {
    let (mut model, store) = interrupted(async |p, store| _ = p.get(store).await);
    model.record(store);
    supply(&mut model, store, &[(8.0, 1)]);
    model.run_until(10.0).unwrap();
    assert_eq!(super::statistic(&model, "buffer: waiting to get"), 0.8);
}

#[test]
fn a_condition_may_read_a_store_while_it_counts_in_it() {
    let (mut model, shelf) = with_store(None);
    for (time, order) in [(1.0, 7), (2.0, 8), (3.0, 7)] {
        model.schedule(time, move |cx| cx.store(shelf).try_put(order).unwrap());
    }
    model.process(async move |p| {
        p.until(move |cx| {
            cx.store(shelf).count(|one| cx.store(shelf).count(|other| one == other) > 1) > 0
        })
        .await;
        note(p, "pair");
    });
    assert_eq!(lines(model), ["3 pair"]);
}
