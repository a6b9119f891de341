//! A condition costs nothing while nothing that it reads changes, and is never missed.

use std::cell::Cell;
use std::time::Duration;

use statechart::prelude::*;
use statechart::{ErrorKind, View};

use crate::probe::*;

thread_local! {
    static EVALUATIONS: Cell<usize> = const { Cell::new(0) };
    /// Data that a model cannot keep track of.
    static HIDDEN: Cell<bool> = const { Cell::new(false) };
}

pub fn counted<T>(value: T) -> T {
    EVALUATIONS.set(EVALUATIONS.get() + 1);
    value
}

/// How often expressions that are [`counted`] are evaluated as a model runs on to `time`.
pub fn evaluations_until(model: &mut Model<Lab>, time: f64) -> usize {
    EVALUATIONS.set(0);
    model.run_until(time).unwrap();
    EVALUATIONS.get()
}

pub fn populate(model: &mut Model<Lab>, agents: usize, chart: Statechart<Probe>) {
    for _ in 0..agents {
        model.add(Probe::default(), chart);
    }
}

statechart! {
    chart Subject for Probe {
        initial Idle;
        onMessage(Job(count)) { self.count = count; }
        ignore(_);
        state Idle { onMessage(Go) => Busy; }
        state Busy;
    }
}

#[derive(Agent)]
#[agent(world = Lab)]
struct Watcher(Box<Test>);

type Test = dyn Fn(&View<Watcher>) -> bool;

statechart! {
    chart Watch for Watcher {
        initial On;
        state On { onCondition(self.0(cx)) { say(cx, "noticed"); } }
    }
}

/// Checks that a condition about a probe fires in the very instant of a change, whether that is
/// made by a scheduled closure or between runs.
#[track_caller]
fn assert_noticed(
    test: fn(&View<Watcher>, AgentId<Probe>) -> bool,
    change: fn(&mut Cx<Outside<Lab>>, AgentId<Probe>),
) {
    for is_scheduled in [true, false] {
        let (mut model, [id]) = crowd(Subject::CHART);
        model.add(Watcher(Box::new(move |cx| test(cx, id))), Watch::CHART);
        // A step that changes nothing must not end the watch.
        model.schedule(1.0, move |cx| cx.send(id, Job(0)));
        if is_scheduled {
            model.schedule(2.0, move |cx| change(cx, id));
        } else {
            model.run_until(2.0).unwrap();
            model.with(|cx| change(cx, id));
        }
        assert_eq!(trace_until(&mut model, 9.0), ["2: noticed"]);
    }
}

#[test]
fn a_change_to_the_world_is_noticed() {
    assert_noticed(|cx, _| cx.world().level > 0.0, |cx, _| cx.world_mut().level = 1.0);
}

#[test]
fn a_change_to_another_agent_is_noticed() {
    assert_noticed(|cx, id| cx.agent(id).unwrap().count > 0, |cx, id| cx.send(id, Job(1)));
    assert_noticed(|cx, id| cx.agent(id).is_none(), |cx, id| cx.despawn(id));
    assert_noticed(|cx, id| cx.is_in(id, Subject::Busy), |cx, id| cx.send(id, Go));
    assert_noticed(|cx, id| !cx.is_in(id, Subject::Idle), |cx, id| cx.despawn(id));
}

#[test]
fn a_change_to_a_count_is_noticed() {
    assert_noticed(|cx, _| cx.count(Subject::Busy) == 1, |cx, id| cx.send(id, Go));
    assert_noticed(|cx, _| cx.count(Subject::Idle) == 0, |cx, id| cx.despawn(id));
}

#[test]
fn a_change_among_others_is_noticed() {
    assert_noticed(
        |cx, _| cx.others::<Probe>().any(|it| it.1.count > 0),
        |cx, id| cx.send(id, Job(1)),
    );
    assert_noticed(|cx, _| cx.others::<Probe>().count() == 0, |cx, id| cx.despawn(id));
    assert_noticed(
        |cx, _| cx.others::<Probe>().count() == 2,
        |cx, _| _ = cx.spawn(Probe::default(), None),
    );
}

#[test]
fn the_first_agent_of_a_type_is_noticed() {
    #[derive(Agent)]
    struct Newcomer;
    statechart! { chart Arrive for Newcomer { initial Here; state Here; } }
    let arrive = |cx: &mut Cx<Outside<Lab>>, _| _ = cx.spawn(Newcomer, Arrive::CHART);
    assert_noticed(|cx, _| cx.count(Arrive::Here) == 1, arrive);
    assert_noticed(|cx, _| cx.others::<Newcomer>().count() == 1, arrive);
}

#[test]
fn a_change_made_through_the_model_is_noticed_when_it_next_runs() {
    let (mut model, [id]) = crowd(Subject::CHART);
    let chartless = model.add(Probe::default(), None);
    for id in [id, chartless] {
        model.add(Watcher(Box::new(move |cx| cx.agent(id).unwrap().count > 0)), Watch::CHART);
    }
    model.add(Watcher(Box::new(|cx| cx.world().level > 0.0)), Watch::CHART);
    let own = model.add(Watcher(Box::new(|_| false)), Watch::CHART);
    model.run_until(1.0).unwrap();
    model.agent_mut(id).unwrap().count = 1;
    assert_eq!(trace_until(&mut model, 2.0), ["1: noticed"]);
    model.agent_mut(chartless).unwrap().count = 1;
    assert_eq!(trace_until(&mut model, 3.0), ["2: noticed"]);
    model.world_mut().level = 1.0;
    assert_eq!(trace_until(&mut model, 4.0), ["3: noticed"]);
    model.agent_mut(own).unwrap().0 = Box::new(|_| true);
    assert_eq!(trace_until(&mut model, 5.0), ["4: noticed"]);
}

macro_rules! waiting {
    ($name:ident, $($trigger:tt)*) => {
        statechart! {
            chart $name for Probe {
                initial On;
                ignore(_);
                state On { onMessage(Job(count)) { self.count = count; } $($trigger)* }
            }
        }
    };
}

waiting!(OnSelf, onCondition(counted(self.count > 0)) { sign(cx, "met"); });
waiting!(OnWorld, onCondition(counted(cx.world().level < 0.0)) { sign(cx, "met"); });
waiting!(OnHidden, onCondition(HIDDEN.get()) { sign(cx, "met"); });
waiting!(Polling, #[poll] onCondition(HIDDEN.get()) { sign(cx, "met"); });
waiting!(OnHiddenRate, onRate(1e-9 + f64::from(HIDDEN.get())) {});

/// The evaluations of 1,000 agents' conditions over 100 instants, each of which runs `event`.
/// Audits add at most one for each instant.
fn cost(chart: Statechart<Probe>, event: fn(&mut Cx<Outside<Lab>>)) -> usize {
    let mut model = Model::new(Lab::default());
    populate(&mut model, 1000, chart);
    (1..=100).for_each(|time| model.schedule(time.into(), event));
    model.run_until(0.5).unwrap();
    evaluations_until(&mut model, 100.0)
}

#[test]
fn a_condition_is_not_evaluated_while_nothing_that_it_reads_changes() {
    assert!(cost(OnSelf::CHART, |cx| cx.world_mut().level += 1.0) <= 101);
    assert!(cost(OnWorld::CHART, |cx| cx.send(cx.pick::<Probe>().unwrap(), Job(1))) <= 101);
}

#[test]
fn a_step_costs_an_evaluation_for_its_own_agent_only() {
    let cost = cost(OnSelf::CHART, |cx| cx.send(cx.pick::<Probe>().unwrap(), Job(0)));
    assert!((100..=201).contains(&cost), "{cost}");
}

#[test]
fn a_condition_that_does_not_read_its_own_agent_is_evaluated_once_for_all() {
    let cost = cost(OnWorld::CHART, |cx| cx.world_mut().level += 1.0);
    assert!((100..=201).contains(&cost), "{cost}");
}

#[test]
fn a_condition_that_turns_out_to_read_its_own_id_is_evaluated_for_each_agent() {
    waiting!(Called, onCondition(cx.world().level > 0.0 && cx.me().index() as f64 == cx.world().level) { sign(cx, "met"); });
    let (mut model, _) = crowd::<4>(Called::CHART);
    model.schedule(1.0, |cx| cx.world_mut().level = 2.0);
    model.schedule(2.0, |cx| cx.world_mut().level = 1.0);
    assert_eq!(trace_until(&mut model, 9.0), ["1: met2", "2: met1"]);
}

fn hiding(chart: Statechart<Probe>, agents: usize) -> Model<Lab> {
    HIDDEN.set(false);
    let mut model = Model::new(Lab::default());
    populate(&mut model, agents, chart);
    model.schedule(2.0, |_| HIDDEN.set(true));
    model
}

#[test]
fn an_audit_catches_data_that_the_model_cannot_keep_track_of() {
    for chart in [OnHidden::CHART, OnHiddenRate::CHART] {
        let error = hiding(chart, 1).run_until(9.0).unwrap_err();
        assert!(
            matches!(error.kind(), ErrorKind::MissedChange(text) if text.contains("HIDDEN.get()"))
        );
        assert_eq!((error.time(), error.state()), (2.0, Some("On")));
        assert!(error.to_string().contains("#[poll]"));
    }
}

#[test]
fn finish_audits_every_condition() {
    waiting!(OneInMany, onCondition(cx.me().index() == 500 && HIDDEN.get()) {});
    let mut model = hiding(OneInMany::CHART, 1000);
    model.run_until(9.0).unwrap();
    assert_eq!(model.finish().unwrap_err().agent(), Some("Probe#500"));
}

#[test]
fn a_polled_condition_is_tested_at_every_instant() {
    let mut model = hiding(Polling::CHART, 2);
    assert_eq!(trace_until(&mut model, 9.0), ["2: met0 met1"]);
    model.finish().unwrap();
}

#[test]
fn a_machine_tests_its_conditions_on_every_call() {
    HIDDEN.set(false);
    let mut machine = Machine::<OnHidden>::new(Probe::default());
    machine.start().unwrap();
    machine.advance(Duration::from_secs(2)).unwrap();
    HIDDEN.set(true);
    machine.advance(Duration::from_secs(2)).unwrap();
    assert_eq!(machine.world().trace(), ["2: met0"]);
}
