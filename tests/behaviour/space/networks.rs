use std::collections::BTreeMap;

use allocation_counter::measure;
use fastrand::Rng;
use statechart::space::Location;
use statechart::space::petgraph::Undirected;
use statechart::space::petgraph::graph::DiGraph;

use super::*;

/// Floyd and Warshall's algorithm.
fn all_distances(nodes: usize, links: &BTreeMap<(usize, usize), f64>) -> Vec<Vec<f64>> {
    let direct = |from, to| {
        if from == to { 0.0 } else { links.get(&(from, to)).copied().unwrap_or(f64::INFINITY) }
    };
    let mut best: Vec<Vec<f64>> =
        (0..nodes).map(|from| (0..nodes).map(|to| direct(from, to)).collect()).collect();
    for via in 0..nodes {
        for from in 0..nodes {
            for to in 0..nodes {
                best[from][to] = best[from][to].min(best[from][via] + best[via][to]);
            }
        }
    }
    best
}

#[test]
fn every_query_agrees_with_brute_force_as_links_change() {
    for seed in 0..100 {
        let (rng, mut model) = (&mut Rng::with_seed(seed), Model::with_seed((), seed));
        let (mut nodes, is_directed) = (rng.usize(1..9), rng.bool());
        let ways = |from, to| [(from, to), if is_directed { (from, to) } else { (to, from) }];
        let (mut graph, mut links) = (DiGraph::<(), f64>::new(), BTreeMap::new());
        (0..nodes).for_each(|_| _ = graph.add_node(()));
        for _ in 0..rng.usize(..20) {
            let (from, to, length) = (rng.usize(..nodes), rng.usize(..nodes), rng.u8(..6).into());
            graph.add_edge(node(from), node(to), length);
            for way in ways(from, to) {
                links
                    .entry(way)
                    .and_modify(|known: &mut f64| *known = known.min(length))
                    .or_insert(length);
            }
        }
        let network = match is_directed {
            true => model.add_network("roads", &graph, |&length| length),
            false => {
                model.add_network("roads", &graph.into_edge_type::<Undirected>(), |&length| length)
            }
        };
        let (ants, mut places) = (ants(&mut model, 12), BTreeMap::new());
        model.with(|cx| {
            let network = cx.network(network);
            for step in 0..60 {
                let (from, to, ant) =
                    (rng.usize(..nodes), rng.usize(..nodes), ants[rng.usize(..12)]);
                match rng.u8(..12) {
                    0 => {
                        assert_eq!(network.add_node(), node(nodes));
                        nodes += 1;
                    }
                    1..3 => {
                        let length = rng.u8(..6).into();
                        network.link(node(from), node(to), length);
                        links.extend(ways(from, to).map(|way| (way, length)));
                    }
                    3..5 => {
                        network.unlink(node(from), node(to));
                        links.retain(|way, _| !ways(from, to).contains(way));
                    }
                    5 => {
                        network.remove(ant);
                        places.remove(&ant);
                    }
                    _ => {
                        network.place(ant, node(to));
                        places.insert(ant, to);
                    }
                }
                let around: Vec<_> =
                    links.keys().filter(|way| way.0 == from).map(|way| node(way.1)).collect();
                let ants_where = |test: &dyn Fn(usize) -> bool| {
                    sorted(places.iter().filter(|at| test(*at.1)).map(|at| *at.0))
                };
                let (here, near) = (
                    ants_where(&|at| at == from),
                    ants_where(&|at| at != from && around.contains(&node(at))),
                );
                assert_eq!(
                    network.position(ant),
                    places.get(&ant).map(|&at| Location::At(node(at)))
                );
                assert_eq!(network.nodes_around(node(from)).collect::<Vec<_>>(), around);
                assert_eq!(
                    network.link_length(node(from), node(to)),
                    links.get(&(from, to)).copied()
                );
                assert_eq!(
                    (sorted(network.agents_at(node(from))), network.count_at::<Ant>(node(from))),
                    (here.clone(), here.len())
                );
                assert_eq!(sorted(network.neighbours(node(from))), near);
                for (to, &distance) in all_distances(nodes, &links)[from].iter().enumerate() {
                    assert_eq!(network.distance(node(from), node(to)), distance);
                    let walked = network.path(node(from), node(to)).map_or(f64::INFINITY, |path| {
                        assert_eq!((path[0], path[path.len() - 1]), (node(from), node(to)));
                        path.windows(2).map(|pair| links[&(pair[0].index(), pair[1].index())]).sum()
                    });
                    assert_eq!(walked, distance);
                }
                if step == 59 {
                    assert_uniform(&(0..nodes).map(node).collect::<Vec<_>>(), || {
                        network.random_node()
                    });
                    assert_uniform(&around, || network.random_node_around(node(from)));
                    assert_uniform(&near, || network.random_neighbour(node(from)));
                }
            }
        });
        model.finish().unwrap();
    }
}

#[test]
fn paths_are_found_beyond_an_earlier_search_and_then_cached() {
    let mut model = Model::new(());
    let line: Vec<_> = (0..3000).map(|from| (from, from + 1, 2.0)).collect();
    let network = roads(&mut model, &line);
    let distances =
        || [10, 3000, 700, 0].map(|from| model.network(network).distance(node(from), node(5)));
    assert_eq!(distances(), [10.0, 5990.0, 1390.0, 10.0]);
    assert_eq!(measure(|| _ = distances()).count_total, 0);
}

#[test]
fn contacts_are_made_from_a_graph_of_agents_and_changed_by_naming_them() {
    let mut model = Model::new(());
    let (ants, mut graph) = (ants(&mut model, 4), UnGraph::<_, ()>::default());
    let nodes: Vec<_> = ants.iter().rev().map(|&ant| graph.add_node(ant)).collect();
    (1..3).for_each(|other| _ = graph.add_edge(nodes[3], nodes[other], ()));
    let ties = model.add_contacts("ties", &graph);
    assert_eq!(sorted(model.network(ties).neighbours(ants[0])), [ants[1], ants[2]]);
    model.with(|cx| {
        cx.network(ties).unlink(ants[1], ants[0]);
        cx.network(ties).link(ants[3], ants[0], 1.0);
        assert_eq!(cx.network(ties).distance(ants[2], ants[3]), 2.0);
        cx.despawn(ants[2]);
    });
    model.run().unwrap();
    assert_eq!(sorted(model.network(ties).neighbours(ants[0])), [ants[3]]);
}
