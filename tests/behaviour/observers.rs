//! Observers.

use std::cell::RefCell;
use std::rc::Rc;

use statechart::prelude::*;

use crate::probe::*;

statechart! {
    chart Door for Probe {
        initial Shut;
        onMessage(Back) => Shut;
        ignore(Go);
        defer(Job(_));
        state Shut { onMessage(Go) => Open; }
        state Open {
            initial Ajar;
            onTimeout(5.0) => Broken;
            state Ajar;
        }
        final Broken;
    }
}

#[derive(Clone, Default)]
struct Ear(Rc<RefCell<Vec<ChartEvent>>>);

impl Ear {
    fn observer(&self) -> impl FnMut(&ChartEvent) + use<> {
        let heard = self.0.clone();
        move |event| heard.borrow_mut().push(*event)
    }

    fn changes(&self) -> Vec<Change> {
        self.0.take().iter().map(|event| event.change).collect()
    }
}

#[test]
fn an_observer_hears_every_level_and_then_the_transition_as_written() {
    use Change::*;
    let ((mut model, [id, _]), ear) = (crowd(Door::CHART), Ear::default());
    model.observe(id, ear.observer());
    model.run_until(1.0).unwrap();
    assert_eq!(ear.changes(), [Started, Entered("Shut")]);
    let mut hear = |note| {
        model.with(|cx| cx.send(id, note));
        model.run_until(1.0).unwrap();
        ear.changes()
    };
    let went = |from, to| Transition { from, to };
    assert_eq!(
        hear(Go),
        [
            Delivered,
            Consumed,
            Exited("Shut"),
            Entered("Open"),
            Entered("Ajar"),
            went("Shut", "Open")
        ]
    );
    assert_eq!(hear(Go), [Delivered, Ignored]);
    assert_eq!(hear(Job(1)), [Delivered]);
    assert_eq!(
        hear(Back),
        [
            Delivered,
            Consumed,
            Exited("Ajar"),
            Exited("Open"),
            Entered("Shut"),
            went("Door", "Shut")
        ]
    );
}

#[test]
fn an_observer_of_a_type_hears_agents_spawned_later_until_they_are_despawned() {
    let (mut model, ear) = (Model::new(Lab::default()), Ear::default());
    model.observe_all::<Probe>(ear.observer());
    model.run_until(1.0).unwrap();
    let id = model.with(|cx| cx.spawn(Probe::default(), Door::CHART));
    model.with(|cx| cx.send(id, Go));
    model.run().unwrap();
    let events = ear.0.take();
    assert!(events.iter().all(|event| event.agent() == Some(id) && event.chart == Some("Door")));
    let ends =
        [0, events.len() - 2, events.len() - 1].map(|at| (events[at].time, events[at].change));
    assert_eq!(ends, [(1.0, Change::Started), (6.0, Change::Stopped), (6.0, Change::Despawned)]);
}

#[test]
fn observers_are_counted_and_detaching_twice_is_harmless() {
    let ((mut model, [id]), ears) = (crowd(Door::CHART), [(); 3].map(|()| Ear::default()));
    let first = model.observe(id, ears[0].observer());
    let all = model.observe_all::<Probe>(ears[1].observer());
    model.observe(id, ears[2].observer());
    assert_eq!(model.observer_count(), 3);
    assert_eq!([first, first, all, all].map(|it| model.unobserve(it)), [true, false, true, false]);
    assert_eq!(model.observer_count(), 1);
    model.run().unwrap();
    assert_eq!(ears.map(|ear| ear.changes().len()), [0, 0, 2]);
}

#[test]
fn an_observer_goes_with_its_agent_and_never_hears_the_next_at_that_index() {
    let ((mut model, [old]), ear) = (crowd(Door::CHART), Ear::default());
    model.run().unwrap();
    let observer = model.observe(old, ear.observer());
    model.with(|cx| cx.despawn(old));
    let new = model.add(Probe::default(), Door::CHART);
    model.observe(old, ear.observer());
    model.with(|cx| cx.send(new, Go));
    model.run().unwrap();
    assert_eq!(ear.changes(), [Change::Stopped, Change::Despawned]);
    assert_eq!((model.observer_count(), model.unobserve(observer)), (0, false));
}

#[test]
fn deliveries_to_an_agent_without_a_chart_are_heard() {
    let (mut model, ear) = (Model::new(Lab::default()), Ear::default());
    let id = model.add(Probe::default(), None);
    model.observe(id, ear.observer());
    model.with(|cx| cx.send(id, Go));
    model.run().unwrap();
    assert_eq!(ear.changes(), [Change::Delivered]);
}

statechart! {
    chart Flip for Probe {
        initial Up;
        ignore(_);
        state Up {
            initial High;
            onTimeout(1.0) => Down;
            state High;
        }
        state Down { onTimeout(1.0) => Up; }
    }
}

#[test]
fn observers_come_and_go_during_a_run_and_hear_which_leaf_was_left() {
    let (mut model, [one, other]) = crowd(Flip::CHART);
    let heard = Rc::new(RefCell::new(Vec::new()));
    let note = |who: &'static str| {
        let heard = heard.clone();
        move |event: &ChartEvent| {
            if let (Change::Transition { from, .. }, Some(left)) = (event.change, event.left) {
                heard.borrow_mut().push(format!("{who} {} {from} {left}", event.time));
            }
        }
    };
    let (of_one, of_all, of_new) = (note("one"), note("all"), note("new"));
    model.process(async move |p| {
        p.delay(1.5).await;
        let first = p.with(|cx| cx.observe(one, of_one));
        p.delay(1).await;
        let second = p.with(|cx| cx.observe_all::<Probe>(of_all));
        p.delay(1).await;
        p.with(|cx| assert!(cx.unobserve(first) && cx.unobserve(second) && !cx.unobserve(first)));
        p.with(|cx| cx.observe(cx.spawn(Probe::default(), Flip::CHART), of_new));
    });
    model.run_until(3.0).unwrap();
    assert_eq!([one, other].map(|id| model.observers_of(id)), [2, 1]);
    model.run_until(5.0).unwrap();
    let expected =
        ["one 2 Down Down", "one 3 Up High", "all 3 Up High", "all 3 Up High", "new 4.5 Up High"];
    assert_eq!(*heard.borrow(), expected);
}
