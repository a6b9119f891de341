//! Observers of a machine, and the coverage that is made of them.

use std::sync::mpsc;

use statechart::Coverage;
use statechart::prelude::*;

use super::SECOND;

#[derive(Agent, Clone)]
#[agent(message = u8)]
struct Turnstile;

statechart! {
    chart Gate for Turnstile {
        initial Locked;
        ignore(_);
        state Locked { onMessage(1) => Open; onMessage(2) => Open; }
        state Open { onTimeout(3) => Locked; onMessage(9) => Broken; }
        final Broken;
    }
}

#[test]
fn an_observer_hears_what_a_models_does_until_it_is_detached() {
    let (sender, heard) = mpsc::channel();
    let observer = move |event: &ChartEvent| {
        sender.send((event.time, event.change, event.edge, event.left)).unwrap();
    };
    let mut model = Model::new(());
    let id = model.add(Turnstile, Gate::CHART);
    model.observe(id, observer.clone());
    model.schedule(0.0, move |cx| [0, 2].into_iter().for_each(|coin| cx.send(id, coin)));
    model.run_until(3.0).unwrap();
    let in_model: Vec<_> = heard.try_iter().collect();

    let mut machine = Gate::machine(Turnstile);
    let attached = machine.observe(observer);
    assert!(machine.start().is_ok() && machine.send(0).is_ok() && machine.send(2).is_ok());
    machine.advance(SECOND * 3).unwrap();
    assert_eq!(heard.try_iter().collect::<Vec<_>>(), in_model);
    let edges = in_model.iter().filter_map(|event| event.2);
    let layout = Gate::CHART.layout();
    let triggers = edges.map(|edge| layout.trigger(layout.edge(edge).trigger).to_string());
    assert!(triggers.eq(["onMessage(2)", "onTimeout(3)"]));

    machine.clone().send(1).unwrap();
    assert_eq!(machine.observer_count(), 1);
    assert!(machine.unobserve(attached) && !machine.unobserve(attached));
    machine.send(1).unwrap();
    assert_eq!(heard.try_iter().count(), 0);
}

#[test]
fn coverage_adds_up_over_machines_and_lists_what_is_missing() {
    statechart! { chart Other for Turnstile { initial A; ignore(_); state A { onMessage(1) => B; } state B; } }
    let coverage = Coverage::of::<Gate>();
    let run = |coins: &[u8]| {
        let mut machine = Gate::machine(Turnstile);
        machine.observe(coverage.observer());
        machine.start().unwrap();
        coins.iter().for_each(|&coin| machine.send(coin).unwrap());
        machine.advance(SECOND * 3).unwrap();
    };
    let mut other = Other::machine(Turnstile);
    other.observe(coverage.observer());
    assert!(other.start().is_ok() && other.send(1).is_ok());
    run(&[2]);
    assert_eq!(
        coverage.to_string(),
        "Gate: 2 of 3 states and 2 of 4 edges\n\
         never entered: Broken\n\
         never taken: Locked onMessage(1) => Open\n\
         never taken: Open onMessage(9) => Broken"
    );
    assert!(!coverage.is_complete());
    run(&[1, 9]);
    assert!(coverage.is_complete());
}
