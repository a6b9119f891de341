//! Bad input ends the run, with the agent's name.

use statechart::space::petgraph::graph::DiGraph;
use statechart::space::{Grid, Moore, Plane};

use super::*;

#[derive(Clone, Copy)]
struct Scene {
    grid: Grid,
    bounded: Plane,
    wrapped: Plane,
    roads: Network,
    /// At the origin of every space.
    ada: AgentId<Ant>,
    /// In none.
    bob: AgentId<Ant>,
}

fn scene() -> (Model<()>, Scene) {
    let mut model = Model::new(());
    let grid = model.add_single_grid("board", (3, 2), Edges::Bounded);
    let [bounded, wrapped] = BOTH_EDGES.map(|edges| model.add_plane("field", (4.0, 5.0), edges));
    let roads = model.add_network(
        "roads",
        &DiGraph::<(), f64>::from_edges([(0, 1, 4.0), (2, 1, 1.0)]),
        |&length| length,
    );
    let [ada, bob] = [(); 2].map(|()| model.add(Ant, None));
    model.set_name(ada, "Ada");
    model.with(|cx| {
        cx.grid(grid).place(ada, (0, 0));
        cx.plane(bounded).place(ada, (0.0, 0.0));
        cx.network(roads).place(ada, node(0));
    });
    (model, Scene { grid, bounded, wrapped, roads, ada, bob })
}

#[track_caller]
fn assert_refused(text: &str, action: impl FnOnce(&mut Model<()>, Scene)) {
    let (mut model, scene) = scene();
    action(&mut model, scene);
    assert_eq!(model.run().unwrap_err().kind().to_string(), text);
}

#[test]
fn a_position_outside_or_not_a_number_is_refused() {
    assert_refused(
        "Ant#1 cannot be placed: the cell (3, -1) is outside `board`, which is 3 by 2",
        |model, it| {
            model.with(|cx| cx.grid(it.grid).place(it.bob, (3, -1)));
        },
    );
    assert_refused(
        "Ada (Ant#0) cannot be placed: the point (-0.5, 1) is outside `field`, which is 4 by 5",
        |model, it| {
            model.with(|cx| cx.plane(it.bounded).move_by(it.ada, (-0.5, 1.0)));
            assert_eq!(model.plane(it.bounded).distance(it.ada, (0.0, 0.0)), 0.0);
        },
    );
    assert_refused(
        "Bee#0 cannot be placed: the point (NaN, inf) is outside `field`, which is 4 by 5",
        |model, it| {
            model.with(|cx| {
                cx.plane(it.wrapped).place(cx.spawn(Bee, None), (f64::NAN, f64::INFINITY))
            });
        },
    );
    assert_refused(
        "Ant#1 cannot be placed: node 3 is outside `roads`, which has 3 nodes",
        |model, it| {
            model.with(|cx| cx.network(it.roads).place(it.bob, node(3)));
        },
    );
    assert_refused("the cell (0, 2) is outside `board`, which is 3 by 2", |model, it| {
        _ = model.grid(it.grid).is_empty((0, 2))
    });
    assert_refused("the radius of `within` is NaN, but must be zero or more", |model, it| {
        _ = model.plane(it.bounded).within::<Ant>(it.ada, f64::NAN);
    });
}

#[test]
fn a_full_cell_is_refused_and_keeps_its_agent() {
    assert_refused(
        "Bee#0 cannot be placed: the cell (0, 0) of `board` is full, since Ada (Ant#0) is there",
        |model, it| {
            let bee = model.add(Bee, None);
            model.with(|cx| [(1, 1), (0, 0)].map(|cell| cx.grid(it.grid).place(bee, cell)));
            assert_eq!(
                (model.grid(it.grid).position(bee), model.grid(it.grid).position(it.ada)),
                (Some((1, 1)), Some((0, 0)))
            );
        },
    );
}

#[test]
fn an_agent_that_is_not_there_is_no_centre_and_one_that_is_gone_is_not_placed() {
    assert_refused("Ant#1 has no position in `board`", |model, it| {
        _ = model.grid(it.grid).neighbours::<Ant>(it.bob, Moore(1))
    });
    assert_refused("Ant#1 has no position in `field`, since it has been despawned", |model, it| {
        model.with(|cx| cx.despawn(it.bob));
        model.schedule(1.0, move |cx| cx.plane(it.bounded).place(it.bob, (1.0, 1.0)));
    });
}

#[test]
fn a_journey_that_cannot_be_made_is_refused() {
    assert_refused(
        "Ada (Ant#0) cannot travel: `roads` has no path to node 2 for one who is at node 0",
        |model, it| {
            model.process(async move |p| _ = p.travel(it.ada, it.roads, node(2), 1.0).await);
        },
    );
    assert_refused(
        "Ada (Ant#0) cannot travel: `roads` has no path to node 0 for one who is between nodes 0 and 1",
        |model, it| {
            model.process(async move |p| {
                p.within(1.0, p.travel(it.ada, it.roads, node(1), 1.0)).await;
                p.travel(it.ada, it.roads, node(0), 1.0).await;
            });
        },
    );
    assert_refused(
        "Ada (Ant#0) cannot travel: the point (9, 1) is outside `field`, which is 4 by 5",
        |model, it| {
            model.process(async move |p| _ = p.travel(it.ada, it.bounded, (9.0, 1.0), 1.0).await);
        },
    );
    for speed in [0.0, -1.0, f64::NAN, f64::INFINITY] {
        assert_refused(
            &format!(
                "Ada (Ant#0) cannot travel at a speed of {speed}; it must be positive and finite"
            ),
            |model, it| {
                model.process(async move |p| {
                    _ = p.travel(it.ada, it.bounded, (1.0, 1.0), speed).await
                });
            },
        );
    }
    assert_refused(
        "Ada (Ant#0) is already travelling in `field`; drop that wait, or leave its state, first",
        |model, it| {
            (0..2).for_each(|_| {
                model
                    .process(async move |p| _ = p.travel(it.ada, it.bounded, (1.0, 1.0), 1.0).await)
            });
        },
    );
    assert_refused(
        "Ada (Ant#0) is between nodes 0 and 1 of `roads`, where a node is needed",
        |model, it| {
            model.process(async move |p| _ = p.travel(it.ada, it.roads, node(1), 1.0).await);
            model.schedule(1.0, move |cx| _ = cx.network(it.roads).neighbours::<Ant>(it.ada));
        },
    );
}

#[test]
fn a_space_that_cannot_be_is_refused() {
    for (width, height) in [(0, 5), (u32::MAX, u32::MAX)] {
        assert_refused(
            &format!(
                "the grid `bad` is {width} by {height}, but must have from 1 to 268435456 cells"
            ),
            |model, _| {
                let grid = model.add_grid("bad", (width, height), Edges::Wrapped);
                let layer = model.add_layer(grid, "layer", 1);
                model.with(|cx| cx.grid(grid).set(layer, cx.grid(grid).random_cell(), 2));
            },
        );
    }
    assert_refused(
        "the plane `bad` is 0.0 by NaN, but each side must be in 1e-100..=1e100",
        |model, _| {
            model.add_plane("bad", (0.0, f64::NAN), Edges::Bounded);
        },
    );
    let text = "the link from node 0 to node 1 of `roads` has length -1, but that must be finite and zero or more";
    assert_refused(text, |model, _| _ = roads(model, &[(0, 1, -1.0)]));
    assert_refused(text, |model, it| {
        model.with(|cx| cx.network(it.roads).link(node(0), node(1), -1.0))
    });
    assert_refused("Ant#1 is at two nodes of the graph of `ties`", |model, it| {
        let mut graph = UnGraph::<_, ()>::default();
        (0..2).for_each(|_| _ = graph.add_node(it.bob));
        model.add_contacts("ties", &graph);
    });
}

#[test]
fn a_handle_works_only_where_it_belongs() {
    for grid in [Grid::default(), scene().1.grid] {
        let (mut model, it) = scene();
        assert_eq!(model.grid(grid).position(it.ada), None);
        assert!(
            model
                .run()
                .unwrap_err()
                .to_string()
                .contains("from another model, or is still the default")
        );
    }
    assert_refused("the layer `soil` belongs to `garden`, not to `board`", |model, it| {
        let garden = model.add_grid("garden", (1, 1), Edges::Bounded);
        let soil = model.add_layer(garden, "soil", 0.5);
        model.grid(it.grid).get(soil, (0, 0));
    });
    statechart! {
        chart Lost for Ant {
            initial Looking;
            state Looking { onEntry { cx.grid(Grid::default()).place(cx.me(), (0, 0)); } }
        }
    }
    assert!(
        Machine::<Lost>::new(Ant)
            .start()
            .unwrap_err()
            .to_string()
            .contains("a space needs a `Model`")
    );
}
