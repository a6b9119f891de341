//! Which member of a shared queue serves, and members that join during a run.

use statechart::prelude::*;

use super::{Desk, customer, failure, starts};
use crate::processes::{Diary, lines, model, note};

#[derive(Agent)]
struct Van(f64);
impl AgentResource for Van {}

fn fleet() -> (Model<Diary>, Queue<Van>) {
    let mut model = model();
    let vans = model.add_queue("vans");
    [0.0, 10.0, 20.0, 10.0]
        .into_iter()
        .for_each(|at| _ = model.add_resource_to(vans, Van(at), None, 1));
    (model, vans)
}

#[test]
fn a_key_chooses_among_the_free_members_and_ties_go_to_the_first() {
    let (mut model, vans) = fleet();
    for _ in 0..4 {
        model.process(async move |p| {
            let held = p.seize(vans, 1).by_key(|van, _| (van.0 - 12.0).abs()).await;
            note(p, format!("{:?}", held.resource()));
            p.delay(1.0).await;
        });
    }
    let members = model.members(vans);
    assert_eq!(lines(model), [1, 3, 2, 0].map(|index| format!("0 {:?}", members[index])));

    let (mut model, vans) = fleet();
    model.process(async move |p| drop(p.seize(vans, 1).by_key(|_, _| f64::NAN).await));
    assert!(failure(model).contains("is NaN"));
}

#[derive(Agent)]
struct Temp;
impl AgentResource for Temp {}

statechart! {
    chart Contract for Temp {
        initial Training;
        state Training {
            onEntry { cx.go_off_shift(); }
            onTimeout(1.0) => Trained;
        }
        final Trained { onEntry { cx.go_on_shift(); } }
    }
}

#[test]
fn resources_join_a_queue_during_a_run() {
    let mut model = model();
    let staff = model.add_queue("staff");
    model.add_resource_to(staff, Temp, None, 1);
    for name in ["a", "b", "c"] {
        customer(&mut model, name, (0.0, 20.0), staff, 1);
    }
    model.schedule(2.0, move |cx| _ = cx.spawn_resource(staff, Temp, Contract::CHART, 1));
    model.run_until(5.0).unwrap();
    model.add_resource_to(staff, Temp, Contract::CHART, 1);
    model.run_until(9.0).unwrap();
    assert_eq!(model.agents::<Temp>().count(), 3);
    assert_eq!(starts(model), ["0 a", "3 b", "6 c"]);
}

#[cfg(feature = "stats")]
#[test]
fn the_utilisation_of_a_shared_queue_is_over_the_staffed_time_of_all_members() {
    let mut model = model();
    let desks = model.add_queue("desks");
    let [small, large] = [1, 3].map(|units| model.add_resource_to(desks, Desk, None, units));
    model.record(desks);
    customer(&mut model, "overtime", (0.0, 6.0), small, 1);
    customer(&mut model, "pair", (0.0, 5.0), large, 2);
    model.schedule(4.0, move |cx| cx.resource(small).go_off_shift());
    model.run_until(10.0).unwrap();
    assert_eq!(super::statistic(&model, "desks: utilisation"), (4.0 + 10.0) / (4.0 + 30.0));
}

/// A search through every member or request at each grant would take many minutes here.
#[test]
fn a_large_shared_queue_serves_named_members_and_pairs_in_order() {
    const MEMBERS: usize = 10_000;
    for is_named in [false, true] {
        let mut model = Model::new(Vec::new());
        let desks = model.add_queue("desks");
        let ids: Vec<_> =
            (0..MEMBERS).map(|_| model.add_resource_to(desks, Desk, None, 3)).collect();
        for index in 0..2 * MEMBERS {
            let member = ids[if is_named { index / 2 } else { index % MEMBERS }];
            let from = if is_named { Seize::new(member, 2) } else { Seize::new(desks, 2) };
            model.process(async move |p| {
                let held = p.seize(from, 2).await;
                p.delay(1.0).await;
                p.with(|cx| cx.world_mut().push(held.resource() == member));
            });
        }
        model.run().unwrap();
        assert_eq!((model.now(), model.world()), (2.0, &vec![true; 2 * MEMBERS]));
    }
}
