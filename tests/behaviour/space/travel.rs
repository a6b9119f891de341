use std::collections::BTreeMap;

use fastrand::Rng;
use statechart::space::{Location, Plane, Point};

use super::*;

/// When each journey ended, and whether the agent had arrived.
type Log = Vec<(f64, bool)>;

fn note(p: &Process<Log>, has_arrived: bool) {
    p.with(|cx| cx.world_mut().push((p.now(), has_arrived)));
}

fn field(edges: Edges) -> (Model<Log>, Plane, AgentId<Ant>) {
    let mut model = Model::new(Log::new());
    let (plane, ant) = (model.add_plane("field", (100.0, 100.0), edges), model.add(Ant, None));
    model.with(|cx| cx.plane(plane).place(ant, (10.0, 10.0)));
    (model, plane, ant)
}

/// A square with sides of 10 from node 0 by 1 to 2, and of 15 by 3. The ant is at 0.
fn square() -> (Model<Log>, Network, AgentId<Ant>) {
    let mut model = Model::new(Log::new());
    let (roads, ant) = (
        roads(&mut model, &[(0, 1, 10.0), (1, 2, 10.0), (0, 3, 15.0), (3, 2, 15.0)]),
        model.add(Ant, None),
    );
    model.with(|cx| cx.network(roads).place(ant, node(0)));
    (model, roads, ant)
}

fn between(from: usize, to: usize, share: f64) -> Option<Location> {
    Some(Location::Between { from: node(from), to: node(to), share })
}

#[test]
fn a_traveller_is_exactly_where_it_has_got_to_and_takes_the_short_way_round() {
    for (edges, to, halfway, arrival) in [
        (Edges::Bounded, (40.0, 50.0), (25.0, 30.0), 10.0),
        (Edges::Wrapped, (80.0, 70.0), (95.0, 90.0), 10.0),
        (Edges::Bounded, (10.0, 10.0), (10.0, 10.0), 0.0),
    ] {
        let (mut model, plane, ant) = field(edges);
        model.process(async move |p| note(p, p.travel(ant, plane, to, 5.0).await));
        model.run_until(arrival / 2.0).unwrap();
        assert_eq!(model.plane(plane).position(ant), Some(halfway.into()));
        model.run().unwrap();
        assert_eq!(
            (model.plane(plane).position(ant), &model.world()[..]),
            (Some(to.into()), &[(arrival, true)][..])
        );
    }
}

#[test]
fn queries_agree_with_brute_force_among_travellers() {
    for (seed, edges) in (0..8).zip(BOTH_EDGES.into_iter().cycle()) {
        let (rng, mut model) = (&mut Rng::with_seed(seed), Model::with_seed((), seed));
        let (plane, ants) = (model.add_plane("field", (50.0, 30.0), edges), ants(&mut model, 300));
        for &ant in &ants {
            model.with(|cx| {
                cx.plane(plane)
                    .place(ant, if seed < 4 { Point::ZERO } else { cx.plane(plane).random_point() })
            });
            model.process(async move |p| {
                loop {
                    let to = p.with(|cx| cx.plane(plane).random_point());
                    p.within(p.exponential(9.0), p.travel(ant, plane, to, p.uniform(0.1, 6.0)))
                        .await;
                    p.delay(p.exponential(2.0)).await;
                }
            });
        }
        for _ in 0..60 {
            model.run_until(model.now() + [0.0, 0.05, 2.0][rng.usize(..3)]).unwrap();
            let (plane, ant) = (model.plane(plane), ants[rng.usize(..300)]);
            let places: BTreeMap<_, _> =
                ants.iter().map(|&ant| (ant, plane.position(ant).unwrap())).collect();
            planes::check_queries(
                (plane, edges),
                &places,
                (places[&ant], Some(ant)),
                (rng.f64() * 6.0, rng.usize(..9)),
            );
        }
        model.finish().unwrap();
    }
}

#[test]
fn looking_at_travellers_changes_no_later_result() {
    let order = |looks| {
        let mut model = Model::new(());
        let plane = model.add_plane("field", (50.0, 50.0), Edges::Bounded);
        for ant in ants(&mut model, 200) {
            let [from, to] = model.with(|cx| [(); 2].map(|()| cx.plane(plane).random_point()));
            model.with(|cx| cx.plane(plane).place(ant, from));
            model.process(async move |p| _ = p.travel(ant, plane, to, 1.0).await);
        }
        let mut last = Vec::new();
        for time in 10 - looks..=10 {
            model.run_until(time.into()).unwrap();
            last = model
                .plane(plane)
                .within::<Ant>((25.0, 25.0), 20.0)
                .map(|near| near.id.index())
                .collect();
        }
        last
    };
    assert_eq!(order(0), order(9));
}

#[test]
fn dropping_the_wait_stops_the_agent_where_it_is() {
    let (mut model, plane, ant) = field(Edges::Bounded);
    model.process(async move |p| {
        assert_eq!(p.within(3.0, p.travel(ant, plane, (90.0, 10.0), 10.0)).await, None);
        p.delay(20.0).await;
        note(p, p.travel(ant, plane, (40.0, 30.0), 10.0).await);
    });
    model.run_until(20.0).unwrap();
    assert_eq!(model.plane(plane).position(ant), Some(Point::new(40.0, 10.0)));
    model.run().unwrap();
    assert_eq!(*model.world(), [(25.0, true)]);
}

#[test]
fn a_journey_ends_at_once_if_its_agent_is_placed_removed_or_despawned() {
    for case in 0..6 {
        let (mut model, roads, ant) = square();
        let plane = model.add_plane("field", (100.0, 100.0), Edges::Bounded);
        model.with(|cx| cx.plane(plane).place(ant, (0.0, 0.0)));
        model.process(async move |p| match case {
            ..3 => note(p, p.travel(ant, plane, (50.0, 0.0), 1.0).await),
            _ => note(p, p.travel(ant, roads, node(2), 1.0).await),
        });
        model.schedule(4.0, move |cx| match case {
            0 => cx.plane(plane).place(ant, (7.0, 7.0)),
            1 => cx.plane(plane).remove(ant),
            3 => cx.network(roads).place(ant, node(3)),
            4 => cx.network(roads).remove(ant),
            _ => cx.despawn(ant),
        });
        model.run().unwrap();
        assert_eq!((model.now(), &model.world()[..]), (4.0, &[(4.0, false)][..]));
        assert_eq!(model.plane(plane).within::<Ant>((7.0, 7.0), 6.0).len(), usize::from(case == 0));
        assert_eq!(model.network(roads).count_at::<Ant>(node(3)), usize::from(case == 3));
    }
}

#[test]
fn in_a_network_it_follows_the_shortest_path_and_is_at_no_node_on_the_way() {
    let (mut model, roads, ant) = square();
    model.process(async move |p| note(p, p.travel(ant, roads, node(2), 2.0).await));
    for (time, at, left) in [
        (0.0, Some(Location::At(node(0))), 20.0),
        (2.5, between(0, 1, 0.5), 15.0),
        (8.75, between(1, 2, 0.75), 2.5),
    ] {
        model.run_until(time).unwrap();
        let roads = model.network(roads);
        assert_eq!((roads.position(ant), roads.distance(ant, node(2))), (at, left));
        assert!((0..4).all(|at| roads.count_at::<Ant>(node(at)) == 0));
    }
    model.run().unwrap();
    assert_eq!(
        (model.network(roads).count_at::<Ant>(node(2)), &model.world()[..]),
        (1, &[(10.0, true)][..])
    );
}

#[test]
fn it_finishes_its_link_and_then_heeds_changed_ones() {
    let (mut model, roads, ant) = square();
    model.process(async move |p| note(p, p.travel(ant, roads, node(2), 1.0).await));
    model.schedule(4.0, move |cx| {
        cx.network(roads).unlink(node(1), node(2));
        cx.network(roads).link(node(0), node(1), 1.0);
    });
    model.run().unwrap();
    assert_eq!(*model.world(), [(10.0 + 1.0 + 15.0 + 15.0, true)]);
}

#[test]
fn from_the_middle_of_a_link_it_goes_on_or_turns_round_whichever_is_shorter() {
    for (to, arrival) in [(2, 2.5 + 17.5), (3, 2.5 + 17.5), (0, 5.0), (1, 10.0)] {
        let (mut model, roads, ant) = square();
        model.process(async move |p| {
            p.within(2.5, p.travel(ant, roads, node(2), 1.0)).await;
            assert_eq!(p.with(|cx| cx.network(roads).position(ant)), between(0, 1, 0.25));
            note(p, p.travel(ant, roads, node(to), 1.0).await);
        });
        model.run().unwrap();
        assert_eq!(*model.world(), [(arrival, true)]);
    }
}

#[derive(Agent)]
#[agent(world = Log)]
struct Drone(Plane, f64);

statechart! {
    chart Mission for Drone {
        initial Outbound;
        state Outbound {
            onAwait(cx.travel(self.0, (90.0, 10.0), 10.0)) => Home;
            onTimeout(self.1) => Returning;
        }
        state Returning {
            onAwait(has_arrived = cx.travel(self.0, (0.0, 10.0), 20.0)) {
                let now = cx.now();
                cx.world_mut().push((now, has_arrived));
                transitionTo(Home);
            }
        }
        state Home;
    }
}

#[test]
fn a_state_travels_until_it_arrives_is_left_or_is_stopped() {
    for (patience, stop, end, log) in
        [(9.0, 99.0, 90.0, &[][..]), (3.0, 99.0, 0.0, &[(5.0, true)]), (9.0, 2.0, 30.0, &[])]
    {
        let (mut model, plane, _) = field(Edges::Bounded);
        let drone = model.add(Drone(plane, patience), Mission::CHART);
        model.with(|cx| cx.plane(plane).place(drone, (10.0, 10.0)));
        model.schedule(stop, move |cx| cx.stop(drone));
        model.run().unwrap();
        assert_eq!(
            (model.plane(plane).position(drone), &model.world()[..]),
            (Some(Point::new(end, 10.0)), log)
        );
        model.finish().unwrap();
    }
}

#[test]
fn a_chart_can_be_despawned_or_finished_on_its_way() {
    let (mut model, plane, _) = field(Edges::Bounded);
    let drones = [(); 2].map(|()| model.add(Drone(plane, 9.0), Mission::CHART));
    model.with(|cx| drones.map(|drone| cx.plane(plane).place(drone, (10.0, 10.0))));
    model.schedule(1.0, move |cx| cx.despawn(drones[0]));
    model.run_until(2.0).unwrap();
    model.finish().unwrap();
    assert_eq!(
        drones.map(|drone| model.plane(plane).position(drone)),
        [None, Some(Point::new(30.0, 10.0))]
    );
}

#[derive(Agent)]
struct Van;

impl AgentResource for Van {}

#[test]
fn a_request_chooses_the_resource_that_is_nearest_now_and_that_comes_to_the_caller() {
    let (mut model, plane, ant) = field(Edges::Bounded);
    let vans = model.add_queue("vans");
    let [parked, cruising] = [(); 2].map(|()| model.add_resource_to(vans, Van, None, 1));
    model.with(|cx| {
        (cx.plane(plane).place(parked, (10.0, 40.0)), cx.plane(plane).place(cruising, (90.0, 10.0)))
    });
    model.process(async move |p| {
        _ = p.within(7.0, p.travel(cruising, plane, (0.0, 10.0), 10.0)).await
    });
    for (time, expected) in [(1.0, parked), (6.0, cruising)] {
        model.process(async move |p| {
            p.delay(time).await;
            let held = p
                .seize(vans, 1)
                .by_key(move |_, van| van.plane(plane).distance(van.me(), ant))
                .await;
            assert_eq!(held.resource(), expected);
            p.delay(2.0).await;
            if expected == cruising {
                note(p, p.travel(held.resource(), plane, ant, 5.0).await);
            }
        });
    }
    model.run().unwrap();
    assert_eq!(
        (model.plane(plane).distance(cruising, ant), &model.world()[..]),
        (0.0, &[(10.0, true)][..])
    );
}

#[test]
fn pre_emption_pauses_a_journey() {
    let (mut model, roads, ant) = square();
    let van = model.add_single_resource(Van, None);
    model.process(async move |p| {
        let _held = p.seize(van, 1).await;
        note(p, p.travel(ant, roads, node(2), 1.0).await);
    });
    model.process(async move |p| {
        p.delay(5.0).await;
        let _held = p.seize(van, 1).priority(1).preempting().await;
        p.delay(100.0).await;
    });
    model.run_until(50.0).unwrap();
    assert_eq!(model.network(roads).position(ant), between(0, 1, 0.5));
    model.run().unwrap();
    assert_eq!(*model.world(), [(120.0, true)]);
}

type Outcomes = Model<Vec<(f64, bool)>>;

/// Two vans at the origin, of which the first is on its way to x = 10.
fn van_on_a_call() -> (Outcomes, Plane, [AgentId<Van>; 2]) {
    let mut model = Outcomes::new(Vec::new());
    let (vans, town) =
        (model.add_queue("vans"), model.add_plane("town", (20.0, 20.0), Edges::Bounded));
    let both = [(); 2].map(|()| model.add_resource_to(vans, Van, None, 1));
    model.with(|cx| both.into_iter().for_each(|van| cx.plane(town).place(van, (0.0, 0.0))));
    model.resource(both[1]).go_off_shift();
    model.process(async move |p| {
        let held = p.seize(vans, 1).await;
        let has_arrived = p.travel(held.resource(), town, (10.0, 0.0), 1.0).await;
        p.with(|cx| cx.world_mut().push((p.now(), has_arrived)));
    });
    (model, town, both)
}

#[test]
fn whoever_preempts_a_vehicle_can_move_it_at_once() {
    let (mut model, town, [van, _]) = van_on_a_call();
    model.process(async move |p| {
        p.delay(4.0).await;
        let _held = p.seize(van, 1).priority(1).preempting().await;
        p.travel(van, town, (1.0, 0.0), 1.0).await;
    });
    model.run().unwrap();
    assert_eq!(*model.world(), [(16.0, true)]);
}

#[test]
fn a_journey_is_over_if_its_vehicle_has_gone_during_a_pause() {
    let (mut model, town, [van, _]) = van_on_a_call();
    model.resource(van).set_rule(CapacityRule::Preempt);
    model.schedule_capacity(van, Schedule::new([(0.0, 1), (3.0, 0), (5.0, 1)]));
    model.schedule(4.0, move |cx| cx.plane(town).remove(van));
    model.run().unwrap();
    assert_eq!(*model.world(), [(5.0, false)]);
}

#[test]
fn so_it_is_if_its_process_is_given_another_vehicle() {
    let (mut model, town, [van, spare]) = van_on_a_call();
    model.resource(van).set_rule(CapacityRule::Preempt);
    model.schedule(4.0, move |cx| {
        cx.resource(van).go_off_shift();
        cx.resource(spare).go_on_shift();
    });
    model.run().unwrap();
    assert_eq!(*model.world(), [(4.0, false)]);
    assert_eq!(model.plane(town).position(van), Some(Point::new(4.0, 0.0)));
}

#[test]
fn so_it_is_if_that_happens_during_a_pause() {
    let mut model = Outcomes::new(Vec::new());
    let (vans, town) =
        (model.add_queue("vans"), model.add_plane("town", (20.0, 20.0), Edges::Bounded));
    let [van, _spare] = [(); 2].map(|()| model.add_resource_to(vans, Van, None, 1));
    let trailer = model.add_resource(Van, None, 1);
    model.with(|cx| cx.plane(town).place(van, (0.0, 0.0)));
    model.process(async move |p| {
        let _held = (p.seize(vans, 1).await, p.seize(trailer, 1).await);
        let has_arrived = p.travel(van, town, (10.0, 0.0), 1.0).await;
        p.with(|cx| cx.world_mut().push((p.now(), has_arrived)));
    });
    for (resource, off, on) in [(trailer, 2.0, 6.0), (van, 4.0, 50.0)] {
        model.resource(resource).set_rule(CapacityRule::Preempt);
        model.schedule_capacity(resource, Schedule::new([(0.0, 1), (off, 0), (on, 1)]));
    }
    model.run().unwrap();
    assert_eq!(*model.world(), [(6.0, false)]);
    assert_eq!(model.plane(town).position(van), Some(Point::new(2.0, 0.0)));
}
