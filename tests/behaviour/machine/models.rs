//! What is made for machines also runs in a model: generic charts, outputs and capacities.

use statechart::ErrorKind;
use statechart::prelude::*;

/// Passes on what it is given, `DELAY` later, one item at a time.
#[derive(Agent)]
#[agent(message = T, output = T, mailbox = 2)]
struct Stage<T, const DELAY: u32>(Option<T>);

statechart! {
    chart Relay<T, const DELAY: u32> for Stage<T, DELAY> where T: 'static {
        initial Idle;
        state Idle { onMessage(item) { self.0 = Some(item); transitionTo(Busy); } }
        state Busy {
            defer(_);
            onTimeout(DELAY) { cx.emit(self.0.take().unwrap()); transitionTo(Idle); }
        }
    }
}

type Arrivals = Vec<(f64, String)>;

fn fed(items: u8) -> Model<Arrivals> {
    let mut model = Model::new(Arrivals::new());
    let first = model.add(Stage::<u8, 1>(None), Relay::CHART);
    model.schedule(0.0, move |cx| (1..=items).for_each(|item| cx.send(first, item)));
    model
}

#[test]
fn instances_of_one_generic_chart_are_joined_by_a_route_for_each_type() {
    let mut model = fed(3);
    let second = model.with(|cx| cx.spawn(Stage::<String, 2>(None), Relay::CHART));
    model.route::<Stage<u8, 1>>(move |cx, _, item| cx.send(second, format!("#{item}")));
    model.route::<Stage<String, 2>>(move |cx, from, item| {
        assert_eq!(from, second);
        let now = cx.now();
        cx.world_mut().push((now, item));
    });
    model.run_until(1.5).unwrap();
    assert!(model.is_in(second, Relay::Busy));
    assert_eq!((model.count(Relay::Busy), model.count(Relay::Idle)), (2, 0));
    model.run_until(4.0).unwrap();
    assert_eq!((model.count(Relay::Busy), model.count(Relay::Idle)), (1, 1));
    model.run_until(10.0).unwrap();
    assert_eq!(*model.world(), [(3.0, "#1".into()), (5.0, "#2".into()), (7.0, "#3".into())]);
}

#[test]
fn an_output_that_nobody_routes_is_an_error() {
    let mut model = fed(1);
    model.route::<Stage<u8, 2>>(|_, _, _| {});
    let error = model.run_until(5.0).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::Unrouted));
    assert_eq!((error.time(), error.state()), (1.0, Some("Busy")));
}

#[test]
fn a_stated_capacity_holds_in_a_model() {
    let error = fed(4).run_until(0.5).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::MailboxFull), "{error}");
}

#[test]
fn an_output_is_routed_even_if_its_agent_has_gone() {
    statechart! {
        chart Farewell for Stage<u8, 9> {
            initial Here;
            ignore(_);
            state Here { onTimeout(1) { cx.despawn(cx.me()); cx.emit(1); } onExit { cx.emit(2); } }
        }
    }
    let mut model = Model::new(Vec::new());
    model.add(Stage(None), Farewell::CHART);
    model.route::<Stage<u8, 9>>(|cx, _, item| cx.world_mut().push(item));
    model.run_until(2.0).unwrap();
    assert_eq!(*model.world(), [1, 2]);
}

#[cfg(feature = "diagram")]
#[test]
fn a_generic_chart_is_drawn_without_naming_an_agent() {
    assert!(Relay::CHART.to_mermaid().contains("Busy"));
}
