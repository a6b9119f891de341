//! A resource's hooks, and its own chart.

use statechart::prelude::*;

use super::{customer, starts};
use crate::processes::{Diary, lines, model};

#[derive(Agent)]
#[agent(world = Diary)]
struct Forklift {
    battery: u32,
}

fn log(cx: &mut Cx<Forklift>, what: &str) {
    let line = format!("{} {what}", cx.now());
    cx.world_mut().lines.push(line);
}

impl AgentResource for Forklift {
    fn on_seize(&mut self, cx: &mut Cx<Self>, request: &Request) {
        log(cx, &format!("seized since {}", request.made_at()));
    }

    fn on_release(&mut self, _: &mut Cx<Self>, request: &Request) {
        self.battery -= request.units();
    }
}

statechart! {
    chart Battery for Forklift {
        initial Working;
        state Working { onCondition(self.battery == 0) => Charging; }
        state Charging {
            onEntry { cx.go_off_shift(); log(cx, "charging"); }
            onTimeout(10) => Working;
            onExit { self.battery = 2; cx.go_on_shift(); log(cx, "charged"); }
        }
    }
}

#[test]
fn no_move_overlaps_a_charge_although_customers_always_wait() {
    let mut model = model();
    let forklift = model.add_resource(Forklift { battery: 2 }, Battery::CHART, 1);
    for name in ["a", "b", "c"] {
        customer(&mut model, name, (0.0, 3.0), forklift, 1);
    }
    let expected = [
        "0 seized since 0",
        "0 a starts",
        "3 a ends",
        "3 seized since 0",
        "3 b starts",
        "6 b ends",
        "6 charging",
        "16 charged",
        "16 seized since 0",
        "16 c starts",
        "19 c ends",
    ];
    assert_eq!(lines(model), expected);
}

/// Lifts loads up to its own limit plus the world's level.
#[derive(Agent)]
#[agent(message = u32, world = Diary)]
struct Crane {
    limit: u32,
}

impl AgentResource for Crane {
    fn should_grant(&self, cx: &View<Self>, request: &Request) -> bool {
        request.tag().is_some_and(|&load: &u32| load <= self.limit + cx.world().level)
    }
}

statechart! {
    chart Rigging for Crane {
        initial Ready;
        state Ready { onMessage(limit) { self.limit = limit; } }
    }
}

#[test]
fn a_refused_request_keeps_its_place_without_blocking() {
    let mut model = model();
    let crane = model.add_resource(Crane { limit: 5 }, Rigging::CHART, 1);
    for (name, arrival, load) in
        [("heavy", 0.0, 8_u32), ("huge", 0.0, 20), ("light", 0.0, 1), ("late", 1.0, 1)]
    {
        customer(&mut model, name, (arrival, 4.0), Seize::new(crane, 1).tag(load), 1);
    }
    model.schedule(2.0, move |cx| cx.send(crane, 8));
    model.schedule(30.0, |cx| cx.world_mut().level = 12);
    assert_eq!(starts(model), ["0 light", "4 heavy", "8 late", "30 huge"]);
}

#[test]
fn a_request_stops_blocking_once_it_is_refused() {
    let mut model = model();
    let crane = model.add_resource(Crane { limit: 5 }, Rigging::CHART, 2);
    customer(&mut model, "first", (0.0, 9.0), Seize::new(crane, 1).tag(1_u32), 1);
    customer(&mut model, "wide", (1.0, 1.0), Seize::new(crane, 2).tag(5_u32), 2);
    customer(&mut model, "small", (2.0, 1.0), Seize::new(crane, 1).tag(1_u32), 1);
    model.schedule(4.0, move |cx| cx.send(crane, 3));
    assert_eq!(starts(model), ["0 first", "4 small"]);
}

#[test]
fn each_member_of_a_queue_has_its_own_say() {
    let mut model = model();
    let cranes = model.add_queue("cranes");
    model.add_resource_to(cranes, Crane { limit: 1 }, None, 1);
    model.add_resource_to(cranes, Crane { limit: 9 }, None, 1);
    for (name, load) in [("a", 9_u32), ("b", 9), ("c", 1), ("d", 1)] {
        customer(&mut model, name, (0.0, 2.0), Seize::new(cranes, 1).tag(load), 1);
    }
    customer(&mut model, "urgent", (1.0, 2.0), Seize::new(cranes, 1).tag(1_u32).priority(1), 1);
    assert_eq!(starts(model), ["0 a", "0 c", "2 urgent", "2 b", "4 d"]);
}
