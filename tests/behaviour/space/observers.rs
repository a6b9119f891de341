//! What a tool needs to draw a model's spaces.

use std::cell::RefCell;
use std::rc::Rc;

use statechart::space::{Point, Shape};

use super::*;

#[test]
fn a_model_lists_its_spaces_in_the_order_added() {
    let mut model = Model::new(());
    let roads = roads(&mut model, &[(1, 0, 3.0)]);
    model.draw_node_at(roads, node(1), (2.0, 5.0));
    let grid = model.add_grid("board", (2, 1), Edges::Wrapped);
    let soil = model.add_layer(grid, "soil", 'a');
    model.add_plane("field", (4.0, 3.0), Edges::Bounded);
    model.with(|cx| cx.grid(grid).set(soil, (1, 0), 'b'));

    let spaces = model.spaces();
    assert_eq!(
        spaces.iter().map(|space| &space.name).collect::<Vec<_>>(),
        ["roads", "board", "field"]
    );
    let (nodes, links) = (vec![None, Some(Point::new(2.0, 5.0))], vec![(node(0), node(1), 3.0)]);
    assert_eq!(spaces[0].shape, Shape::Network { nodes, links, is_directed: false });
    assert_eq!(spaces[2].shape, Shape::Plane { size: Point::new(4.0, 3.0), edges: Edges::Bounded });
    let Shape::Grid { size: (2, 1), edges: Edges::Wrapped, layers } = &spaces[1].shape else {
        panic!()
    };
    assert_eq!(layers[0].1, "soil");
    assert_eq!(model.layer_values(layers[0].0).collect::<Vec<_>>(), ["'a'", "'b'"]);
}

#[test]
fn an_observer_hears_where_everybody_is_and_then_of_each_change() {
    let mut model = Model::new(());
    let (grid, ant) = (model.add_grid("board", (2, 2), Edges::Bounded), model.add(Ant, None));
    let (soil, plane) =
        (model.add_layer(grid, "soil", 0), model.add_plane("field", (10.0, 10.0), Edges::Wrapped));
    model.with(|cx| (cx.grid(grid).place(ant, (1, 1)), cx.plane(plane).place(ant, (7.0, 0.0))));
    model.process(async move |p| _ = p.travel(ant, plane, (1.0, 0.0), 1.0).await);
    model.run_until(1.0).unwrap();

    let log = Rc::new(RefCell::new(Vec::new()));
    let heard = log.clone();
    model.observe_spaces(move |event| {
        heard.borrow_mut().push(format!(
            "{} {:?} {:?}",
            event.time,
            event.agent::<Ant>(),
            event.movement
        ));
    });
    let roads = roads(&mut model, &[(0, 1, 2.0)]);
    model.schedule(5.0, move |cx| {
        cx.grid(grid).set(soil, ant, 7);
        cx.network(roads).link(node(0), node(1), 4.0);
        cx.network(roads).place(ant, node(0));
        cx.process(async move |p| _ = p.travel(ant, roads, node(1), 1.0).await);
    });
    model.schedule(6.0, move |cx| cx.despawn(ant));
    model.run().unwrap();
    let expected = [
        "1 Some(Ant#0) Placed(Cell((1, 1)))",
        "1 Some(Ant#0) Travels { from: Point(Point { x: 8.0, y: 0.0 }), to: Point(Point { x: 11.0, y: 0.0 }), until: 4.0 }",
        "4 Some(Ant#0) Placed(Point(Point { x: 1.0, y: 0.0 }))",
        "5 None Value((1, 1), 7)",
        "5 None Link(NodeIndex(0), NodeIndex(1), Some(4.0))",
        "5 Some(Ant#0) Placed(Location(At(NodeIndex(0))))",
        "5 Some(Ant#0) Travels { from: Location(At(NodeIndex(0))), to: Location(At(NodeIndex(1))), until: 9.0 }",
        "6 Some(Ant#0) Removed",
        "6 Some(Ant#0) Removed",
        "6 Some(Ant#0) Removed",
    ];
    assert_eq!(*log.borrow(), expected);
}
