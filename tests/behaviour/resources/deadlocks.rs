//! Waits that only the waiting could end fail the run, and no others do.

use statechart::prelude::*;
use statechart::{ErrorKind, Seizable};

use super::Desk;

type Id = AgentId<Desk>;

/// A model whose calendar is never empty, with a bed and a nurse.
fn ward<W: 'static>(world: W, capacity: u32) -> (Model<W>, Id, Id) {
    let mut model = Model::new(world);
    model.schedule(1000.0, |_| {});
    let [bed, nurse] = ["bed", "nurse"].map(|name| {
        let id = model.add_resource(Desk, None, capacity);
        model.set_name(id, name);
        id
    });
    (model, bed, nurse)
}

/// Takes `first` at 0, and asks for `second` at 1.
fn both(
    model: &mut Model<()>,
    (first, held): (impl Seizable + 'static, u32),
    (second, wanted): (impl Seizable + 'static, u32),
    patience: f64,
) {
    model.process(async move |p| {
        let _first = p.seize(first, held).await;
        p.delay(1).await;
        let _second = p.seize(second, wanted).within(patience).await;
        p.delay(500).await;
    });
}

const FOREVER: f64 = f64::INFINITY;

fn deadlock<W: 'static>(mut model: Model<W>) -> Option<String> {
    model.run_until(10.0).unwrap();
    model.finish().err().map(|error| match error.kind() {
        ErrorKind::Deadlock(text) => text.clone(),
        _ => panic!("{error}"),
    })
}

fn crossed(patience: f64) -> Model<()> {
    let (mut model, bed, nurse) = ward((), 1);
    both(&mut model, (bed, 1), (nurse, 1), FOREVER);
    both(&mut model, (nurse, 1), (bed, 1), patience);
    model
}

#[test]
fn the_error_names_the_holders_and_the_resources() {
    let text = deadlock(crossed(FOREVER)).unwrap();
    assert!(text.starts_with("deadlock: the process started at tests"), "{text}");
    let parts: Vec<_> = text.split("; ").collect();
    let has = |part: &str, held, wanted| {
        part.split_once(" and waits for ")
            .is_some_and(|(a, b)| a.contains(held) && b.contains(wanted))
    };
    assert!(has(parts[0], "bed", "nurse") && has(parts[1], "nurse", "bed"), "{text}");
}

#[test]
fn a_run_that_has_nothing_left_to_do_fails_without_finish() {
    let error = crossed(FOREVER).run().unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Deadlock(_)), "{error}");
}

#[test]
fn a_deadlock_fails_its_replication() {
    let experiment = Experiment::new("ward").length(10.0).scenario("today", |run| {
        let mut model = run.model(());
        let desk = model.add_resource(Desk, None, 1);
        model.schedule(99.0, |_| {});
        both(&mut model, (desk, 1), (desk, 1), FOREVER);
        model
    });
    let error = experiment.run().err().unwrap().to_string();
    assert!(error.contains("deadlock") && error.contains("holds Desk#0"), "{error}");
}

#[test]
fn a_deadline_frees_everyone() {
    assert_eq!(deadlock(crossed(50.0)), None);
}

#[test]
fn a_circle_is_no_deadlock_while_an_outsider_holds_enough_units() {
    for (wanted, is_deadlock) in [(1, false), (2, true)] {
        let (mut model, bed, nurse) = ward((), 2);
        both(&mut model, (bed, 2), (nurse, wanted), FOREVER);
        both(&mut model, (nurse, 1), (bed, 1), FOREVER);
        model.process(async move |p| {
            let _held = p.seize(nurse, 1).await;
            p.delay(500).await;
        });
        assert_eq!(deadlock(model).is_some(), is_deadlock);
    }
}

#[test]
fn a_large_request_at_the_front_is_part_of_a_deadlock_unless_it_gives_up() {
    for (patience, is_deadlock) in [(FOREVER, true), (50.0, false)] {
        let (mut model, bed, _) = ward((), 2);
        both(&mut model, (bed, 1), (bed, 1), FOREVER);
        model.process(async move |p| _ = p.seize(bed, 2).within(patience).await);
        let text = deadlock(model);
        assert_eq!(text.is_some_and(|text| text.contains("waits for 2 units of")), is_deadlock);
    }
}

#[test]
fn a_pool_deadlocks_only_if_no_member_is_off_shift_with_a_unit_to_give() {
    for has_relief in [false, true] {
        let (mut model, ..) = ward((), 1);
        let crew = model.add_queue("crew");
        for _ in 0..2 {
            model.add_resource_to(crew, Desk, None, 1);
            both(&mut model, (crew, 1), (crew, 1), FOREVER);
        }
        if has_relief {
            let relief = model.add_resource_to(crew, Desk, None, 1);
            model.resource(relief).go_off_shift();
        }
        let text = deadlock(model);
        assert_eq!(text.is_some_and(|text| text.contains("the queue `crew`")), !has_relief);
    }
}

#[test]
fn units_that_were_handed_on_belong_to_their_new_owner() {
    let cards = || {
        let (mut model, card, _) = ward(Vec::new(), 2);
        model.process(async move |p| {
            loop {
                let held = p.seize(card, 1).await;
                p.with(|cx| cx.world_mut().push(held));
            }
        });
        model
    };
    assert_eq!(deadlock(cards()), None);
    cards().run().unwrap();

    let (mut model, bed, _) = ward((), 1);
    model.process(async move |p| {
        let held = p.seize(bed, 1).await;
        p.process(async move |p| drop((p.seize(bed, 1).await, held)));
    });
    assert!(deadlock(model).is_some());
}

#[derive(Agent)]
#[agent(message = u32)]
struct Patient {
    first: Id,
    second: Id,
    patience: f64,
}

statechart! {
    chart Stay for Patient {
        initial Ward;
        ignore(_);
        parallel Ward {
            state Care {
                initial Admitted;
                state Admitted {
                    initial Arriving;
                    seize(self.first) => Settling;
                    state Arriving;
                    state Settling { onTimeout(1.0) => Calling; }
                    state Calling {
                        initial Waiting;
                        seize(self.second) => Treated;
                        state Waiting { onTimeout(self.patience) => Left; }
                        state Treated;
                    }
                }
                state Left;
            }
            state Pulse {
                initial Beat;
                state Beat { onTimeout(3.0) => Rest; }
                state Rest { onTimeout(3.0) => Beat; }
            }
        }
    }
}

statechart! {
    chart Recallable for Patient {
        ignore(_);
        initial Admitted;
        state Admitted {
            initial Arriving;
            seize(self.first) => Calling;
            onMessage(_) => Left;
            state Arriving;
            state Calling {
                initial Waiting;
                seize(self.second) => Treated;
                state Waiting;
                state Treated;
            }
        }
        state Left;
    }
}

#[test]
fn charts_deadlock_although_another_region_goes_on_unless_a_timeout_frees_one() {
    for (patience, is_deadlock) in [(FOREVER, true), (50.0, false)] {
        let (mut model, bed, nurse) = ward((), 1);
        model.add(Patient { first: bed, second: nurse, patience: FOREVER }, Stay::CHART);
        model.add(Patient { first: nurse, second: bed, patience }, Stay::CHART);
        let names =
            |text: String| text.contains("Patient#0 holds") && text.contains("Patient#1 holds");
        assert_eq!(deadlock(model).is_some_and(names), is_deadlock);
    }
}

#[test]
fn a_chart_and_a_process_deadlock_unless_a_message_could_free_the_chart() {
    for (chart, is_deadlock) in [(Stay::CHART, true), (Recallable::CHART, false)] {
        let (mut model, bed, nurse) = ward((), 1);
        both(&mut model, (nurse, 1), (bed, 1), FOREVER);
        model.run_until(0.0).unwrap();
        model.add(Patient { first: bed, second: nurse, patience: FOREVER }, chart);
        assert_eq!(deadlock(model).is_some(), is_deadlock);
    }
}

/// Six processes that each take three random requests in turn. The world counts those that end.
fn random_model(seed: u64) -> Model<u32> {
    let mut model = Model::with_seed(0, seed);
    let pool = model.add_queue("pool");
    let members = [2, 3].map(|capacity| model.add_resource_to(pool, Desk, None, capacity));
    let [small, large] = [4, 6].map(|capacity| model.add_resource(Desk, None, capacity));
    for _ in 0..6 {
        model.process(async move |p| {
            let (below, mut held) = (|most| p.uniform(0.0, most).floor(), Vec::new());
            p.delay(below(8.0)).await;
            for _ in 0..3 {
                let units = 1 + below(2.0) as u32;
                let request = match [small, large, members[1]].get(below(4.0) as usize) {
                    Some(&one) => p.seize(one, units),
                    None => p.seize(pool, units),
                };
                let patience = if p.chance(0.1) { 4.0 } else { FOREVER };
                held.push(request.priority(below(1.3) as i32).within(patience).await);
                p.delay(1.0 + below(2.0)).await;
            }
            p.with(|cx| *cx.world_mut() += 1);
        });
    }
    model
}

#[test]
fn random_models_deadlock_exactly_if_some_process_never_ends() {
    let mut deadlocks = 0;
    for seed in 0..300 {
        let mut whole = random_model(seed);
        let has_failed = whole.run().is_err();
        assert_eq!(has_failed, *whole.world() < 6, "seed {seed}");
        deadlocks += u32::from(has_failed);
        for end in [3.0, 6.0, 9.0, 12.0] {
            let mut part = random_model(seed);
            let has_failed_early = part.run_until(end).and_then(|()| part.finish()).is_err();
            assert!(has_failed || !has_failed_early, "a false alarm at {end} for seed {seed}");
        }
    }
    assert!((50..250).contains(&deadlocks), "{deadlocks}");
}

#[test]
fn units_that_were_put_into_reserved_room_are_no_longer_their_seizers() {
    let mut model = Model::new(());
    let (cards, buffer) = (model.add_resource(Desk, None, 2), model.add_store("buffer", 5));
    model.process(async move |p| {
        loop {
            let card = p.seize(cards, 1).await;
            let room = p.reserve(buffer).await;
            p.delay(1).await;
            room.put(card);
        }
    });
    model.run().unwrap();
    assert_eq!(model.store(buffer).len(), 2);
    model.finish().unwrap();
}

/// Takes `first` at 0, and asks for `second` at 1.
#[derive(Agent)]
#[agent(message = ())]
struct Job {
    first: Id,
    second: Id,
    /// Only a part of a joint request can be released early.
    spare: Id,
}

fn work<W: 'static>(held: Option<Id>, wanted: Id) -> impl AsyncFnOnce(&Process<W>) {
    async move |p| {
        let _held = if let Some(id) = held { Some(p.seize(id, 1).await) } else { None };
        p.delay(1).await;
        let _wanted = p.seize(wanted, 1).await;
    }
}

statechart! {
    chart AwaitsBoth for Job {
        initial Working;
        ignore(_);
        state Working { onAwait(cx.process(work(Some(self.first), self.second))) => Finished; }
        final Finished;
    }

    chart AwaitsSecond for Job {
        initial Holding;
        ignore(_);
        state Holding {
            initial Waiting;
            seize(self.first) => Working;
            state Waiting;
            state Working { onAwait(cx.process(work(None, self.second))) => Finished; }
        }
        final Finished;
    }

    chart Abortable for Job {
        initial Working;
        state Working {
            onAwait(cx.process(work(Some(self.first), self.second))) => Finished;
            onMessage(()) => Finished;
        }
        final Finished;
    }

    chart Despawning for Job {
        initial Working;
        state Working {
            onAwait(cx.process(work(Some(self.first), self.second))) => Finished;
            onMessage(()) { cx.despawn(cx.me()); }
        }
        final Finished;
    }

    chart Releasing for Job {
        initial Holding;
        state Holding {
            initial Waiting;
            seize((self.first, self.spare)) => Working;
            onMessage(()) { cx.release(self.first); }
            state Waiting;
            state Working { onAwait(cx.process(work(None, self.second))) => Finished; }
        }
        final Finished;
    }
}

/// A job with this chart, and one that takes the same resources in the other order.
fn crossed_jobs(chart: Statechart<Job>, is_idle: bool) -> (Model<()>, [AgentId<Job>; 2]) {
    let mut model = Model::new(());
    if !is_idle {
        model.schedule(1000.0, |_| {});
    }
    let [first, second, spare] = [(); 3].map(|()| model.add_resource(Desk, None, 1));
    let one = model.add(Job { first, second, spare }, chart);
    let other = model.add(Job { first: second, second: first, spare }, AwaitsBoth::CHART);
    (model, [one, other])
}

#[test]
fn a_deadlock_is_found_through_the_processes_that_charts_await() {
    for chart in [AwaitsBoth::CHART, AwaitsSecond::CHART] {
        let error = crossed_jobs(chart, true).0.run().unwrap_err();
        assert!(error.to_string().contains("holds Desk#1 and waits for Desk#0"), "{error}");
        let text = deadlock(crossed_jobs(chart, false).0).unwrap();
        assert!(text.contains("holds Desk#1 and waits for Desk#0"), "{text}");
    }
}

#[test]
fn a_handler_that_leaves_despawns_or_releases_is_a_way_out_of_a_jam() {
    for chart in [Abortable::CHART, Despawning::CHART, Releasing::CHART] {
        assert_eq!(deadlock(crossed_jobs(chart, false).0), None);
        let (mut model, [one, other]) = crossed_jobs(chart, true);
        model.run().unwrap();
        model.with(|cx| cx.send(one, ()));
        model.run().unwrap();
        assert!(model.is_in(other, AwaitsBoth::Finished));
    }
}

#[test]
fn a_capacity_that_a_schedule_has_left_behind_is_no_way_on_but_closing_for_good_is_no_deadlock() {
    let outcome = |last| {
        let mut model = Model::new(());
        let [cut, other] = [(); 2].map(|()| model.add_resource(super::Desk, None, 1));
        model.schedule_capacity(cut, Schedule::new([(0.0, 2), (0.5, last)]));
        for (first, second) in [(cut, other), (other, cut)] {
            model.process(async move |p| {
                let _first = p.seize(first, 1).await;
                p.delay(1.0).await;
                let _second = p.seize(second, 1).await;
            });
        }
        model.run().and_then(|()| model.finish())
    };
    assert!(outcome(1).unwrap_err().to_string().contains("deadlock"));
    assert!(outcome(0).is_ok());
}

#[test]
fn a_victim_is_part_of_a_deadlock_although_another_request_of_its_stands_aside() {
    let mut model = Model::new(());
    let [doctor, bed, scanner] = [(); 3].map(|()| model.add_resource(super::Desk, None, 1));
    model.resource(scanner).go_off_shift();
    model.process(async move |p| {
        let _held = (p.seize(doctor, 1).await, p.seize(bed, 1).await, p.seize(scanner, 1).await);
    });
    model.process(async move |p| {
        p.delay(1.0).await;
        let _held = (p.seize(doctor, 1).priority(1).preempting().await, p.seize(bed, 1).await);
    });
    assert!(model.run().unwrap_err().to_string().contains("holds Desk#1 and waits for Desk#0"));
}

#[test]
fn preempting_is_no_way_on_if_the_lower_holders_have_too_few_units() {
    let mut model = Model::new(());
    let [nurses, bed] = [2, 1].map(|units| model.add_resource(super::Desk, None, units));
    model.process(async move |p| {
        let _held = (p.seize(bed, 1).await, p.seize(nurses, 1).priority(2).await);
        p.delay(2.0).await;
        let _more = p.seize(nurses, 2).priority(2).preempting().await;
    });
    model.process(async move |p| {
        p.delay(1.0).await;
        let _held = (p.seize(nurses, 1).await, p.seize(bed, 1).await);
    });
    assert!(model.run().unwrap_err().to_string().contains("waits for 2 units of Desk#0"));
}

#[test]
fn a_rule_of_preempting_is_no_way_on_once_nothing_is_left_that_could_cut_a_capacity() {
    let mut model = Model::new(());
    let [left, right] = [(); 2].map(|()| model.add_resource(super::Desk, None, 1));
    for (first, second, priority) in [(left, right, 1), (right, left, 0)] {
        model.resource(first).set_rule(CapacityRule::Preempt);
        model.process(async move |p| {
            let _first = p.seize(first, 1).priority(priority).await;
            p.delay(1.0).await;
            let _second = p.seize(second, 1).priority(priority).await;
        });
    }
    assert!(model.run().unwrap_err().to_string().contains("deadlock"));
}

#[test]
fn a_hook_that_may_despawn_is_a_way_on_for_the_transitions_of_any_region() {
    #[derive(Agent)]
    struct Diner {
        forks: [AgentId<super::Desk>; 2],
    }

    statechart! {
        chart Dinner for Diner {
            initial Seated;
            afterTransition { if cx.now() > 5.0 { cx.despawn(cx.me()); } }
            parallel Seated {
                state Hands {
                    initial Empty;
                    seize(self.forks[0]) => One;
                    state Empty;
                    state One {
                        initial Pausing;
                        state Pausing { onTimeout(1.0) => Reaching; }
                        state Reaching { seize(self.forks[1]) {} }
                    }
                }
                state Mood {
                    initial Calm;
                    state Calm { onTimeout(10.0) => Cross; }
                    state Cross;
                }
            }
        }
    }
    let mut model = Model::new(());
    let [left, right] = [(); 2].map(|()| model.add_resource(super::Desk, None, 1));
    for forks in [[left, right], [right, left]] {
        model.add(Diner { forks }, Dinner::CHART);
    }
    model.run_until(3.0).unwrap();
    assert_eq!(model.resource(left).queue_len(), 1);
    assert!(model.finish().is_ok());
}

#[test]
fn an_item_is_no_way_on_for_a_victim() {
    let (mut model, bed, nurse) = ward((), 1);
    let results = model.add_store::<u32>("results", None);
    model.process(async move |p| {
        let _held = (p.seize(bed, 1).await, p.seize(nurse, 1).await);
        p.get(results).await;
    });
    model.process(async move |p| {
        p.delay(1.0).await;
        let _held = (p.seize(nurse, 1).priority(1).preempting().await, p.seize(bed, 1).await);
    });
    assert_eq!(deadlock(model).unwrap().matches("holds").count(), 2);
}

#[derive(Agent)]
struct Wary(Id, Id);

statechart! {
    chart Crossing for Wary {
        initial First;
        state First {
            initial Idle;
            seize(Seize::new(self.0, 1).protected()) => Pause;
            state Idle;
            state Pause { onTimeout(1.0) => Second; }
            state Second {
                initial Waiting;
                seize(self.1) => Working;
                onPreempted => Waiting;
                state Waiting;
                state Working;
            }
        }
    }
}

#[test]
fn nothing_can_preempt_a_state_that_has_yet_to_be_granted() {
    let (mut model, bed, nurse) = ward((), 1);
    model.add(Wary(bed, nurse), Crossing::CHART);
    model.add(Wary(nurse, bed), Crossing::CHART);
    assert_eq!(deadlock(model).unwrap().matches("holds").count(), 2);
}

fn ends_in_deadlock(mut model: Model<()>) -> bool {
    model.run().is_err_and(|error| matches!(error.kind(), ErrorKind::Deadlock(_)))
}

#[test]
fn waiting_to_preempt_ones_own_unit_is_a_deadlock() {
    let (mut model, bed, _) = ward((), 1);
    both(&mut model, (bed, 1), (Seize::new(bed, 1).priority(1).preempting(), 1), f64::INFINITY);
    assert!(ends_in_deadlock(model));
}

#[test]
fn two_parts_that_fit_only_one_at_a_time_are_a_deadlock() {
    for nurses in [2, 3] {
        let (mut model, bed, _) = ward((), 1);
        let pool = model.add_queue::<Desk>("nurses");
        (0..nurses).for_each(|_| _ = model.add_resource_to(pool, Desk, None, 1));
        both(&mut model, (pool, 1), (bed, 1), f64::INFINITY);
        model.process(async move |p| {
            let _bed = p.seize(bed, 1).await;
            p.delay(1).await;
            let _two = p.seize_all((pool, pool)).await;
        });
        assert_eq!(ends_in_deadlock(model), nurses == 2);
    }
}

#[test]
fn waiting_to_be_preempted_is_no_way_on_once_the_calendar_is_empty() {
    let (mut model, bed, nurse) = ward((), 1);
    model.process(async move |p| {
        let (bed, _nurse) = p.seize_all((bed, nurse)).await;
        p.race(p.delay(5), bed.preempted()).await;
    });
    model.process(async move |p| {
        p.delay(1).await;
        let _nurse = p.seize(nurse, 1).priority(1).preempting().await;
        let _bed = p.seize(bed, 1).await;
    });
    assert!(ends_in_deadlock(model));
}
