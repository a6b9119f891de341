//! Saving results from a program, ending a run from inside, and many futures of one past.

use statechart::prelude::*;

use super::program::{Folder, experiment};
use super::{Pump, Wear};

#[test]
fn a_program_writes_the_same_files_as_the_command_line() {
    let folder = Folder::new();
    folder.run("--out out").succeeds();
    let (results, place) =
        (experiment().own_arguments([""; 0]).run().unwrap(), folder.path().join("code"));
    assert_eq!(results.save(&place).unwrap(), place);
    folder.assert_same("code", "out");
    assert_eq!(experiment().only(0).run().unwrap().save(&place).unwrap(), place.join("partial-1"));
    assert!(results.save(place.join("summary.csv")).is_err());
}

/// A customer comes every 2 until the third, and a level is 1 from time 1.
fn three_customers(mut model: Model<u32>) -> Model<u32> {
    let (open, seen) = (model.level("open"), model.counter("seen"));
    model.schedule(1.0, move |cx| cx.set_level(open, 1.0));
    model.process(async move |p| {
        loop {
            p.delay(2.0).await;
            p.with(|cx| {
                cx.increment(seen, 1);
                *cx.world_mut() += 1;
                if *cx.world() == 3 {
                    cx.end_run();
                }
            });
        }
    });
    model
}

#[test]
fn a_model_ends_its_run_and_the_clock_stays() {
    let mut model = three_customers(Model::new(0));
    model.run_sampled(100.0, 4.0).unwrap();
    model.run().unwrap();
    let statistics = model.statistics().unwrap();
    assert_eq!((model.has_ended(), model.now(), *model.world()), (true, 6.0, 3));
    assert_eq!(
        (statistics.value("open"), statistics.sample_times),
        (Some(5.0 / 6.0), vec![0.0, 4.0])
    );
    model.finish().unwrap();
}

#[test]
fn a_chart_ends_the_run_after_the_rest_of_the_instant() {
    #[derive(Agent)]
    struct Clock;
    statechart! {
        chart Tick for Clock {
            initial Waiting;
            state Waiting { onTimeout(1.0) { cx.end_run(); transitionTo(Rung); } }
            state Rung { onTimeout(0.5) => Waiting; }
        }
    }
    let mut model = Model::new(());
    for _ in 0..2 {
        model.add(Clock, Tick::CHART);
    }
    model.run().unwrap();
    assert_eq!((model.now(), model.count(Tick::Rung)), (1.0, 2));
}

#[test]
fn an_experiment_measures_up_to_the_end_and_refuses_one_in_the_warm_up() {
    let shop = |length| {
        Experiment::new("shop")
            .length(length)
            .samples(2)
            .scenario("a", |run| three_customers(run.model(0)))
    };
    for length in [10.0, f64::INFINITY] {
        let results = shop(length).warm_up(3.0).run().unwrap();
        let mean = |name| results.estimate("a", name).unwrap().mean;
        assert_eq!(["seen", "open", "run ended at"].map(mean), [2.0, 1.0, 6.0].map(Some));
    }
    let results = shop(10.0).run().unwrap();
    assert_eq!(
        results.scenarios[0].statistics.get("open").unwrap().samples,
        [Some(0.0), Some(1.0), None]
    );
    let error = shop(10.0).warm_up(7.0).run().unwrap_err().to_string();
    assert!(error.contains("ended its run at time 6, within the warm-up of 7"), "{error}");
}

type Draws = Vec<(&'static str, f64)>;

#[derive(Agent)]
#[agent(world = Draws)]
struct Gambler(&'static str);

statechart! {
    chart Gamble for Gambler {
        initial Playing;
        state Playing {
            every(1.0) {
                let draw = cx.uniform(0.0, 1.0);
                if cx.now() == 1.0 || cx.now() == 3.0 { cx.world_mut().push((self.0, draw)); }
            }
        }
    }
}

#[test]
fn reseeding_changes_every_stream_from_then_on() {
    let run = |future| {
        let mut model = Model::new(Draws::new());
        let note = |cx: &mut Cx<Outside<Draws>>, who| {
            let draw = cx.uniform(0.0, 1.0);
            cx.world_mut().push((who, draw));
        };
        model.add(Gambler("chart"), Gamble::CHART);
        model.schedule(3.0, move |cx| note(cx, "closure"));
        model.process(async move |p| {
            p.with(|cx| note(cx, "process"));
            p.delay(3.0).await;
            p.process(async move |p| p.with(|cx| note(cx, "child")));
            p.with(|cx| note(cx, "process"));
        });
        model.run_until(2.0).unwrap();
        let past = std::mem::take(model.world_mut());
        model.reseed(future);
        model.add(Gambler("added"), Gamble::CHART);
        model.with(|cx| note(cx, "with"));
        model.run_until(3.0).unwrap();
        (past, model.world().clone())
    };
    let ((past, future), (same_past, other)) = (run(0), run(1));
    assert_eq!((past.len(), future.len(), &past), (2, 6, &same_past));
    assert!(future.iter().all(|draw| !other.contains(draw)), "{future:?} {other:?}");
    assert_eq!(run(0).1, future);
}

#[test]
fn replications_share_their_past_up_to_the_reseeding() {
    let experiment =
        Experiment::new("forecast").length(60.0).replications(5).scenario("a", |run| {
            let mut model = run.model(());
            for _ in 0..200 {
                model.add(Pump { mean_repair: 1.0 }, Wear::CHART);
            }
            for time in [20.0, 60.0] {
                let broken = model.tally(format!("at {time}"));
                model.schedule(time, move |cx| cx.tally(broken, cx.count(Wear::Broken) as f64));
            }
            model
        });
    let results = experiment.reseed_at(20.0).run().unwrap();
    assert_eq!(results.estimate("a", "at 20").unwrap().std_dev, Some(0.0));
    assert!(results.estimate("a", "at 60").unwrap().std_dev > Some(1.0));
}
