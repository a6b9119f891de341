use std::collections::BTreeMap;

use allocation_counter::measure;
use fastrand::Rng;
use statechart::space::{Near, PlaneView, Point};

use super::*;

/// The shortest of the vectors to a point's nine images.
pub fn offset(size: (f64, f64), edges: Edges, from: Point, to: Point) -> Point {
    let laps: &[f64] = if edges == Edges::Wrapped { &[0.0, -1.0, 1.0] } else { &[0.0] };
    let shortest = |gap: f64, size: f64| {
        laps.iter().map(|lap| gap + lap * size).min_by(|a, b| a.abs().total_cmp(&b.abs())).unwrap()
    };
    Point::new(shortest(to.x - from.x, size.0), shortest(to.y - from.y, size.1))
}

/// Checks the queries around a point, or around an ant that is there.
pub fn check_queries(
    (plane, edges): (PlaneView<'_>, Edges),
    places: &BTreeMap<AgentId<Ant>, Point>,
    (centre, asker): (Point, Option<AgentId<Ant>>),
    (radius, k): (f64, usize),
) {
    let offset_of = |id| offset(plane.size(), edges, centre, places[&id]);
    let others = || places.keys().copied().filter(|&id| Some(id) != asker);
    let (within, nearest, first): (Vec<_>, Vec<_>, Option<Near<Ant>>) = match asker {
        Some(ant) => (
            plane.within(ant, radius).collect(),
            plane.k_nearest(ant, k).collect(),
            plane.nearest(ant),
        ),
        None => (
            plane.within(centre, radius).collect(),
            plane.k_nearest(centre, k).collect(),
            plane.nearest(centre),
        ),
    };
    let expected = others().filter(|&id| offset_of(id).length() <= radius);
    assert_eq!(sorted(within.iter().map(|near| near.id)), sorted(expected));
    let mut distances: Vec<_> = others().map(|id| offset_of(id).length()).collect();
    distances.sort_by(f64::total_cmp);
    assert_eq!(
        nearest.iter().map(Near::distance).collect::<Vec<_>>(),
        distances[..k.min(distances.len())]
    );
    assert_eq!(first.map(|near| near.distance()), distances.first().copied());
    assert!(sorted(nearest.iter().map(|near| near.id)).windows(2).all(|pair| pair[0] != pair[1]));
    for near in within.iter().chain(&nearest).chain(&first) {
        assert_eq!((near.offset, Some(near.id) == asker), (offset_of(near.id), false));
    }
}

#[test]
fn every_query_agrees_with_brute_force_however_agents_are_spread() {
    for seed in 0..48 {
        let (rng, mut model) = (&mut Rng::with_seed(seed), Model::new(()));
        let (size, edges) = (
            [(10.0, 10.0), (64.0, 3.0), (0.7, 900.0)][seed as usize % 3],
            BOTH_EDGES[seed as usize / 3 % 2],
        );
        let plane = model.add_plane("field", size, edges);
        let (ants, bee) =
            (ants(&mut model, [5, 60, 700, 700][seed as usize / 12]), model.add(Bee, None));
        let spot = Point::new(rng.f64() * size.0 / 2.0, rng.f64() * size.1 / 2.0);
        // Anywhere, on a lattice, in a corner, at one point, and a hair from that point.
        let point = |rng: &mut Rng, spread: u8| match spread {
            0 => Point::new(rng.f64() * size.0, rng.f64() * size.1),
            1 => Point::new(
                f64::from(rng.u8(..8)) * size.0 / 8.0,
                f64::from(rng.u8(..8)) * size.1 / 8.0,
            ),
            2 => Point::new(size.0 - (0.1 + rng.f64()) * 1e-3, rng.f64() * 1e-3),
            3 => spot,
            _ => spot + Point::new(rng.f64(), rng.f64()) * 1e-13,
        };
        let mut places = BTreeMap::new();
        model.with(|cx| {
            let plane = cx.plane(plane);
            plane.place(bee, spot);
            for _ in 0..8 {
                let (usual, removals) = (rng.u8(..5), [0, 1, 9][rng.usize(..3)]);
                for (step, &ant) in ants.iter().enumerate() {
                    let spread = if rng.u8(..50) == 0 { rng.u8(..5) } else { usual };
                    if rng.u8(..10) < removals {
                        plane.remove(ant);
                        places.remove(&ant);
                    } else {
                        places.insert(ant, point(rng, spread));
                        plane.place(ant, places[&ant]);
                    }
                    assert_eq!(plane.position(ant), places.get(&ant).copied());
                    if step % ants.len().div_ceil(8) == 0 {
                        let (spread, own) = (rng.u8(..5), places.get(&ant).filter(|_| rng.bool()));
                        let centre = own.map_or((point(rng, spread), None), |&at| (at, Some(ant)));
                        let radius =
                            [0.0, 1e-4, 0.3, size.0 / 8.0, size.0 / 2.0, 40.0, f64::INFINITY]
                                [rng.usize(..7)];
                        let k = [0, 1, 2, 7, 200, usize::MAX][rng.usize(..6)];
                        check_queries((*plane, edges), &places, centre, (radius, k));
                    }
                }
            }
        });
        model.finish().unwrap();
    }
}

#[test]
fn a_wrapped_plane_wraps_points_and_a_bounded_one_includes_its_edges() {
    let mut model = Model::new(());
    let [bounded, wrapped] = BOTH_EDGES.map(|edges| model.add_plane("field", (10.0, 4.0), edges));
    let ant = model.add(Ant, None);
    model.with(|cx| {
        let (bounded, wrapped) = (cx.plane(bounded), cx.plane(wrapped));
        for (given, kept) in
            [((10.0, 4.0), (0.0, 0.0)), ((-1e-30, 9.0), (0.0, 1.0)), ((-21.0, -0.5), (9.0, 3.5))]
        {
            wrapped.place(ant, given);
            assert_eq!(wrapped.position(ant), Some(kept.into()));
        }
        assert_eq!(wrapped.offset(ant, (2.0, 0.5)), Point::new(3.0, 1.0));
        wrapped.move_by(ant, (2.0, 1.0));
        assert_eq!(wrapped.position(ant), Some(Point::new(1.0, 0.5)));
        bounded.place(ant, (10.0, 4.0));
        assert_eq!(bounded.within::<Ant>((10.0, 4.0), 0.0).len(), 1);
        assert_eq!(bounded.distance((7.0, 0.0), ant), 5.0);
    });
    model.finish().unwrap();
}

#[test]
fn queries_allocate_nothing() {
    let mut model = Model::new(());
    let (plane, ants) =
        (model.add_plane("field", (10.0, 10.0), Edges::Wrapped), ants(&mut model, 1000));
    model.with(|cx| {
        let plane = cx.plane(plane);
        ants.iter().for_each(|&ant| plane.place(ant, plane.random_point()));
        let allocations = measure(|| {
            let pairs = plane
                .k_nearest::<Ant>(ants[0], 5)
                .map(|near| plane.within::<Ant>(near.id, 20.0).count());
            assert_eq!(pairs.sum::<usize>(), 5 * 999);
        });
        assert_eq!(allocations.count_total, 0);
    });
}

/// If a query went through the crowd or through the empty land, this would take hours.
#[test]
fn queries_stay_quick_when_everybody_crowds_into_one_corner() {
    let count = if cfg!(debug_assertions) { 40_000 } else { 1_000_000 };
    for spacing in [1e-6, 0.0] {
        let mut model = Model::new(());
        let (plane, ants) =
            (model.add_plane("field", (1e3, 1e3), Edges::Bounded), ants(&mut model, count));
        model.with(|cx| {
            let plane = cx.plane(plane);
            for (number, &ant) in ants.iter().enumerate() {
                plane.place(
                    ant,
                    Point::new((number % 1000) as f64, (number / 1000) as f64) * spacing,
                );
            }
            for &ant in ants.iter().step_by(10) {
                assert!(plane.nearest::<Ant>(ant).unwrap().distance() <= 1.01 * spacing);
                assert_eq!(plane.within::<Ant>((600.0, 600.0), 500.0).len(), 0);
                assert_eq!(plane.within::<Ant>((0.4e-6, 0.4e-6), 0.1e-6).len(), 0);
                assert!(plane.nearest::<Ant>((900.0, 900.0)).is_some());
            }
        });
    }
}

#[test]
fn results_can_be_paired_with_the_data_of_others() {
    #[derive(Agent)]
    struct Mast(u32, statechart::space::Plane);

    statechart! {
        chart Listening for Mast {
            initial On;
            state On {
                onTimeout(self.0) {
                    let plane = cx.plane(self.1);
                    plane.place(cx.spawn(Mast(1000, self.1), None), (0.0, 0.0));
                    let heard = cx.with_data(plane.within::<Mast>((0.0, 0.0), 2.0));
                    self.0 = heard.map(|(_, mast)| mast.0).sum();
                }
            }
        }
    }
    let mut model = Model::new(());
    let plane = model.add_plane("field", (10.0, 10.0), Edges::Bounded);
    let masts = [10, 1, 20, 40].map(|power| model.add(Mast(power, plane), Listening::CHART));
    model.with(|cx| {
        (0..).zip(masts).for_each(|(x, mast)| cx.plane(plane).place(mast, (f64::from(x), 0.0)))
    });
    model.run_until(1.0).unwrap();
    assert_eq!(model.agent(masts[1]).unwrap().0, 30);
    let all = model.with(|cx| cx.with_data(masts).map(|(_, mast)| mast.0).collect::<Vec<_>>());
    assert_eq!(all, [10, 30, 20, 40]);
}

#[test]
fn a_radius_reaches_an_agent_at_that_very_distance_and_a_shorter_one_does_not() {
    for edges in BOTH_EDGES {
        let mut model = Model::new(());
        let (land, ant) = (model.add_plane("land", (500.0, 500.0), edges), model.add(Ant, None));
        for (x, y) in (1..=50).flat_map(|x| (1..=50).map(move |y| (f64::from(x), f64::from(y)))) {
            model.with(|cx| cx.plane(land).place(ant, (x, y)));
            let (land, origin) = (model.plane(land), (0.0, 0.0));
            let distance = land.distance(origin, ant);
            let found = [distance, distance.next_down()]
                .map(|radius| land.within::<Ant>(origin, radius).len());
            assert_eq!(found, [1, 0], "at ({x}, {y})");
        }
    }
}
