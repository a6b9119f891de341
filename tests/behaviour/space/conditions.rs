//! Conditions and rates that read a space are evaluated again when, and only when, that part changes.

use std::cell::Cell;
use std::rc::Rc;

use fastrand::Rng;
use statechart::space::{Grid, Moore, Plane, Point};

use super::*;

type Action<'a> = &'a dyn Fn(&Cx<Outside<()>>);

/// For each action in turn, whether a condition that reads this and never holds is evaluated again.
fn wakes<const N: usize, T>(
    model: &mut Model<()>,
    read: impl Fn(&View<Outside<()>>) -> T + 'static,
    actions: [Action<'_>; N],
) -> [bool; N] {
    // Audits evaluate conditions too, and become rare once one has been armed for this long.
    model.process(async |p| p.until(|_| false).unpolled().await);
    (0..4100).for_each(|_| model.run_until(model.now() + 1.0).unwrap());
    let tests = Rc::new(Cell::new(0));
    let counted = tests.clone();
    let condition = move |cx: &View<Outside<()>>| {
        read(cx);
        counted.set(counted.get() + 1);
        false
    };
    model.process(async move |p| p.until(condition).unpolled().await);
    model.run_until(model.now()).unwrap();
    actions.map(|action| {
        tests.set(0);
        model.with(|cx| action(cx));
        model.run_until(model.now()).unwrap();
        tests.get() > 0
    })
}

#[test]
fn in_a_grid_only_the_cells_the_type_and_the_centre_that_were_read_count() {
    let mut model = Model::new(());
    let grid = model.add_grid("board", (9, 9), Edges::Wrapped);
    let (ants, bee) = (ants(&mut model, 2), model.add(Bee, None));
    let (guard, ant) = (ants[0], ants[1]);
    model.with(|cx| cx.grid(grid).place(guard, (0, 0)));
    let woken = wakes(
        &mut model,
        move |cx| cx.grid(grid).neighbours::<Ant>(guard, Moore(1)).len(),
        [
            &|cx| cx.grid(grid).place(ant, (2, 0)),
            &|cx| cx.grid(grid).place(bee, (1, 0)),
            &|cx| cx.grid(grid).place(ant, (8, 8)),
            &|cx| cx.grid(grid).place(ant, (8, 8)),
            &|cx| cx.grid(grid).place(guard, (4, 4)),
            &|cx| cx.grid(grid).place(ant, (0, 1)),
            &|cx| cx.grid(grid).place(ant, (4, 5)),
            &|cx| cx.despawn(ant),
        ],
    );
    assert_eq!(woken, [false, false, true, false, true, false, true, true]);
}

#[test]
fn a_layer_and_an_empty_cell_are_followed_cell_by_cell() {
    let mut model = Model::new(());
    let (grid, bee) = (model.add_grid("board", (9, 9), Edges::Bounded), model.add(Bee, None));
    let [fire, smoke] = ["fire", "smoke"].map(|name| model.add_layer(grid, name, false));
    let read = move |cx: &View<_>| {
        (cx.grid(grid).count_around(fire, (0, 0), Moore(1), true), cx.grid(grid).is_empty((5, 5)))
    };
    let woken = wakes(
        &mut model,
        read,
        [
            &|cx| cx.grid(grid).set(fire, (2, 2), true),
            &|cx| cx.grid(grid).set(smoke, (1, 1), true),
            &|cx| cx.grid(grid).set(fire, (1, 1), false),
            &|cx| cx.grid(grid).set(fire, (1, 1), true),
            &|cx| cx.grid(grid).place(bee, (1, 1)),
            &|cx| cx.grid(grid).place(bee, (5, 5)),
        ],
    );
    assert_eq!(woken, [false, false, false, true, false, true]);
}

#[test]
fn in_a_plane_only_the_disc_that_was_searched_counts() {
    let mut model = Model::new(());
    let (plane, ants, bee) = (
        model.add_plane("field", (100.0, 50.0), Edges::Wrapped),
        ants(&mut model, 2),
        model.add(Bee, None),
    );
    let read = move |cx: &View<_>| {
        (
            cx.plane(plane).within::<Bee>((1.0, 1.0), 5.0).len(),
            cx.plane(plane).nearest::<Ant>((50.0, 25.0)),
        )
    };
    let woken = wakes(
        &mut model,
        read,
        [
            &|cx| cx.plane(plane).place(bee, (5.0, 4.1)),
            &|cx| cx.plane(plane).place(bee, (97.0, 48.0)),
            &|cx| cx.plane(plane).place(bee, (50.0, 25.0)),
            &|cx| cx.plane(plane).place(ants[0], (1.0, 1.0)),
            &|cx| cx.plane(plane).place(ants[0], (60.0, 25.0)),
            &|cx| cx.plane(plane).place(ants[1], (39.9, 25.0)),
            &|cx| cx.plane(plane).place(ants[1], (40.1, 25.0)),
            &|cx| cx.plane(plane).remove(ants[0]),
            &|cx| cx.plane(plane).remove(ants[1]),
        ],
    );
    assert_eq!(woken, [false, true, true, true, true, false, true, false, true]);
}

#[test]
fn in_a_network_only_the_links_and_nodes_that_were_read_count() {
    let mut model = Model::new(());
    let (roads, ant) =
        (roads(&mut model, &[(0, 1, 1.0), (1, 2, 1.0), (2, 3, 1.0)]), model.add(Ant, None));
    let woken = wakes(
        &mut model,
        move |cx| cx.network(roads).neighbours::<Ant>(node(0)).len(),
        [
            &|cx| cx.network(roads).place(ant, node(2)),
            &|cx| cx.network(roads).unlink(node(1), node(2)),
            &|cx| cx.network(roads).link(node(2), node(0), 1.0),
            &|cx| cx.network(roads).place(ant, node(3)),
        ],
    );
    assert_eq!(woken, [false, false, true, true]);
    let woken = wakes(
        &mut model,
        move |cx| cx.network(roads).distance(ant, node(0)),
        [
            &|cx| cx.network(roads).link(node(2), node(0), 1.0),
            &|cx| cx.network(roads).link(node(2), node(0), 2.0),
            &|cx| cx.network(roads).place(ant, node(1)),
        ],
    );
    assert_eq!(woken, [false, true, true]);
}

#[derive(Agent)]
struct Shy {
    plane: Plane,
    radius: f64,
}

statechart! {
    chart Mood for Shy {
        initial Alone;
        state Alone { onCondition(cx.plane(self.plane).within::<Shy>(cx.me(), self.radius).len() > 0) => Crowded; }
        state Crowded {
            onCondition(cx.plane(self.plane).nearest::<Shy>(cx.me()).is_some_and(|near| near.distance() > self.radius)) => Alone;
        }
    }
}

#[test]
fn no_change_in_a_plane_is_missed() {
    for (seed, edges) in (0..6).zip(BOTH_EDGES.into_iter().cycle()) {
        let (rng, mut model) = (&mut Rng::with_seed(seed), Model::new(()));
        let size = [(30.0, 30.0), (200.0, 3.0), (7.0, 100.0)][seed as usize / 2];
        let plane = model.add_plane("field", size, edges);
        let all: Vec<_> = (0..80)
            .map(|_| model.add(Shy { plane, radius: 4.0 * rng.f64() }, Mood::CHART))
            .collect();
        model.with(|cx| {
            all.iter().for_each(|&shy| cx.plane(plane).place(shy, cx.plane(plane).random_point()))
        });
        for step in 0..200 {
            model.with(|cx| {
                cx.plane(plane).place(all[rng.usize(..80)], cx.plane(plane).random_point())
            });
            model.run_until(step.into()).unwrap();
            let points: Vec<Point> =
                all.iter().map(|&shy| model.plane(plane).position(shy).unwrap()).collect();
            for (&shy, &own) in all.iter().zip(&points) {
                let radius = model.agent(shy).unwrap().radius;
                let near = points
                    .iter()
                    .filter(|&&other| (other.x - own.x).abs() % (size.0 - radius) <= radius);
                let near = near
                    .filter(|&&other| planes::offset(size, edges, own, other).length() <= radius);
                assert_eq!(model.is_in(shy, Mood::Crowded), near.count() > 1);
            }
        }
        model.finish().unwrap();
    }
}

#[test]
fn a_rate_follows_its_neighbourhood() {
    #[derive(Agent)]
    struct Tree(Grid, u32);

    statechart! {
        chart Visits for Tree {
            initial Blooming;
            state Blooming { onRate(100.0 * cx.grid(self.0).neighbours::<Bee>(cx.me(), Moore(1)).len() as f64) { self.1 += 1; } }
        }
    }
    let mut model = Model::new(());
    let grid = model.add_grid("orchard", (9, 1), Edges::Bounded);
    let (trees, bee) =
        ([0, 1].map(|_| model.add(Tree(grid, 0), Visits::CHART)), model.add(Bee, None));
    model.with(|cx| {
        trees.iter().zip([0, 8]).for_each(|(&tree, x)| cx.grid(grid).place(tree, (x, 0)))
    });
    for (time, x) in [(10.0, 1), (20.0, 4), (30.0, 7), (70.0, 4)] {
        model.schedule(time, move |cx| cx.grid(grid).place(bee, (x, 0)));
    }
    model.run().unwrap();
    let visits = trees.map(|tree| model.agent(tree).unwrap().1);
    assert!(visits[0].abs_diff(1000) < 130 && visits[1].abs_diff(4000) < 260, "{visits:?}");
}

#[test]
fn one_that_would_fire_late_is_refused_as_soon_as_somebody_sets_out() {
    type Read = fn(&View<Outside<()>>, Plane, Network, [AgentId<Ant>; 2]) -> bool;
    let cases: [(Read, _); 5] = [
        (
            |cx, plane, _, ants| cx.plane(plane).position(ants[0]).is_none(),
            Some("where Ant#0 is in `field` while it travels"),
        ),
        (
            |cx, plane, _, _| cx.plane(plane).nearest::<Bee>((9.0, 9.0)).is_some(),
            Some("who is near in `field`, where agents travel"),
        ),
        (
            |cx, _, roads, ants| cx.network(roads).distance(ants[0], node(1)) < 1.0,
            Some("where Ant#0 is in `roads` while it travels"),
        ),
        (
            |cx, _, roads, _| cx.network(roads).count_at::<Bee>(node(1)) > 0,
            Some("who is near in `roads`, where agents travel"),
        ),
        (|cx, plane, _, ants| cx.plane(plane).position(ants[1]).is_none(), None),
    ];
    for (read, refusal) in cases {
        let mut model = Model::new(());
        let (plane, roads) = (
            model.add_plane("field", (10.0, 10.0), Edges::Bounded),
            roads(&mut model, &[(0, 1, 5.0)]),
        );
        let ants = [(); 2].map(|()| model.add(Ant, None));
        model.with(|cx| {
            ants.map(|ant| {
                (cx.plane(plane).place(ant, (0.0, 0.0)), cx.network(roads).place(ant, node(0)))
            })
        });
        model.process(async move |p| p.until(move |cx| read(cx, plane, roads, ants)).await);
        model.schedule(3.0, move |cx| {
            cx.process(async move |p| _ = p.travel(ants[0], plane, (1.0, 0.0), 1.0).await);
            cx.process(async move |p| _ = p.travel(ants[0], roads, node(1), 1.0).await);
        });
        match (model.run(), refusal) {
            (Ok(()), None) => {}
            (Err(error), Some(what)) => {
                assert_eq!(error.time(), 3.0);
                assert!(
                    [what, "send a message when it arrives"]
                        .iter()
                        .all(|part| error.to_string().contains(part)),
                    "{error}"
                );
            }
            (result, _) => panic!("{result:?} for {refusal:?}"),
        }
    }
}
