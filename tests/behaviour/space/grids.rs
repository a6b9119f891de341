use std::collections::BTreeMap;
use std::f64::consts::SQRT_2;

use allocation_counter::measure;
use fastrand::Rng;
use statechart::space::{Moore, Neighbourhood, VonNeumann};

use super::*;

type Cell = (i32, i32);

#[derive(Clone, Copy)]
struct Board {
    size: (u32, u32),
    edges: Edges,
}

impl Board {
    fn random(rng: &mut Rng) -> Self {
        Self { size: (rng.u32(1..13), rng.u32(1..8)), edges: BOTH_EDGES[rng.usize(..2)] }
    }

    fn cells(self) -> Vec<Cell> {
        (0..self.size.0 as i32).flat_map(|x| (0..self.size.1 as i32).map(move |y| (x, y))).collect()
    }

    fn any(self, rng: &mut Rng) -> Cell {
        rng.choice(self.cells()).unwrap()
    }

    fn gaps(self, from: Cell, to: Cell) -> (u32, u32) {
        let gap =
            |gap: u32, size| if self.edges == Edges::Wrapped { gap.min(size - gap) } else { gap };
        (gap(from.0.abs_diff(to.0), self.size.0), gap(from.1.abs_diff(to.1), self.size.1))
    }

    fn reaches(self, from: Cell, to: Cell, around: Neighbourhood) -> bool {
        let (columns, rows) = self.gaps(from, to);
        match around {
            Moore(radius) => columns.max(rows) <= radius,
            VonNeumann(radius) => columns + rows <= radius,
        }
    }

    fn around(self, centre: Cell, around: Neighbourhood) -> Vec<Cell> {
        self.cells()
            .into_iter()
            .filter(|&cell| cell != centre && self.reaches(centre, cell, around))
            .collect()
    }
}

fn any_neighbourhood(rng: &mut Rng) -> Neighbourhood {
    [Moore, VonNeumann][rng.usize(..2)]([0, 1, 1, 2, 3, 5, u32::MAX][rng.usize(..7)])
}

#[test]
fn every_query_agrees_with_brute_force() {
    for seed in 0..150 {
        let (rng, mut model) = (&mut Rng::with_seed(seed), Model::with_seed((), seed));
        let (board, is_single) = (Board::random(rng), rng.bool());
        let add = if is_single { Model::add_single_grid } else { Model::add_grid };
        let grid = add(&mut model, "board", board.size, board.edges);
        let (bytes, words) =
            (model.add_layer(grid, "bytes", 0_u8), model.add_layer(grid, "words", 0_u32));
        let (ants, bee) = (ants(&mut model, rng.usize(1..40)), model.add(Bee, None));
        let (mut places, mut values) = (BTreeMap::new(), BTreeMap::new());
        model.with(|cx| {
            let (grid, hive) = (cx.grid(grid), board.any(rng));
            grid.place(bee, hive);
            for step in 0..100 {
                let is_empty = |places: &BTreeMap<_, Cell>, cell| {
                    cell != hive && !places.values().any(|&at| at == cell)
                };
                let (ant, cell) = (
                    ants[rng.usize(..ants.len())],
                    if rng.bool() { board.any(rng) } else { (0, 0) },
                );
                if rng.u8(..4) == 0 {
                    grid.remove(ant);
                    places.remove(&ant);
                } else if !is_single || is_empty(&places, cell) || places.get(&ant) == Some(&cell) {
                    let laps = if board.edges == Edges::Wrapped { rng.i32(-2..3) } else { 0 };
                    grid.place(
                        ant,
                        (cell.0 + laps * board.size.0 as i32, cell.1 - laps * board.size.1 as i32),
                    );
                    places.insert(ant, cell);
                }
                let (cell, value) = (board.any(rng), rng.u8(..3));
                grid.set(bytes, cell, value);
                grid.set(words, cell, value.into());
                values.insert(cell, value);

                let (centre, around) = (board.any(rng), any_neighbourhood(rng));
                grid.update_around(bytes, centre, around, |value| (value + 1) % 3);
                grid.update_around(words, centre, around, |value| (value + 1) % 3);
                for cell in board.around(centre, around) {
                    values.insert(cell, (values.get(&cell).unwrap_or(&0) + 1) % 3);
                }

                let (centre, around) = (board.any(rng), any_neighbourhood(rng));
                let cells = board.around(centre, around);
                let ants_where = |test: &dyn Fn(Cell) -> bool| {
                    sorted(places.iter().filter(|at| test(*at.1)).map(|at| *at.0))
                };
                let (here, near) =
                    (ants_where(&|at| at == centre), ants_where(&|at| cells.contains(&at)));
                assert_eq!(grid.position(ant), places.get(&ant).copied());
                assert_eq!(sorted(grid.cells_around(centre, around)), cells);
                assert_eq!(sorted(grid.agents_at::<Ant>(centre)), here);
                assert_eq!(
                    (grid.count_at::<Ant>(centre), grid.is_empty(centre)),
                    (here.len(), is_empty(&places, centre))
                );
                assert_eq!(sorted(grid.neighbours::<Ant>(centre, around)), near);
                assert_eq!(
                    grid.neighbours::<Bee>(centre, around).len(),
                    usize::from(cells.contains(&hive))
                );
                assert_eq!(
                    sorted(grid.neighbours::<Ant>(bee, around)),
                    ants_where(&|at| board.reaches(hive, at, around))
                );
                if let Some(&own) = places.get(&ant) {
                    let mut others = ants_where(&|at| board.reaches(own, at, around));
                    others.retain(|&other| other != ant);
                    assert_eq!(sorted(grid.neighbours::<Ant>(ant, around)), others);
                }
                let value_at = |cell| values.get(&cell).copied().unwrap_or(0);
                let alike = cells.iter().filter(|&&cell| value_at(cell) == value).count();
                assert_eq!(grid.get(bytes, centre), value_at(centre));
                assert_eq!(grid.count_around(bytes, centre, around, value), alike);
                assert_eq!(grid.count_around(words, centre, around, value.into()), alike);

                if step % 50 == 49 && seed < 40 {
                    let empty = |cells: &[Cell]| {
                        sorted(cells.iter().copied().filter(|&cell| is_empty(&places, cell)))
                    };
                    assert_uniform(&board.cells(), || Some(grid.random_cell()));
                    assert_uniform(&cells, || grid.random_cell_around(centre, around));
                    assert_uniform(&empty(&board.cells()), || grid.random_empty_cell());
                    assert_uniform(&empty(&cells), || {
                        grid.random_empty_cell_around(centre, around)
                    });
                    assert_uniform(&ants_where(&|at| at == (0, 0)), || {
                        grid.random_agent_at((0, 0))
                    });
                    assert_uniform(&near, || grid.random_neighbour(centre, around));
                    let beside = board.around(hive, around);
                    assert_uniform(&if is_single { empty(&beside) } else { beside }, || {
                        let step = grid.random_walk(bee, around);
                        assert_eq!(grid.agents_at(step.unwrap_or(hive)).collect::<Vec<_>>(), [bee]);
                        grid.place(bee, hive);
                        step
                    });
                }
            }
        });
        model.finish().unwrap();
    }
}

/// Spells of counting and spells of changes, so that a layer takes its tally up and gives it up.
#[test]
fn counts_agree_with_brute_force_however_often_a_layer_is_counted_and_changed() {
    for seed in 0..60 {
        let (rng, mut model) = (&mut Rng::with_seed(seed), Model::new(()));
        let board =
            Board { size: (rng.u32(1..24), rng.u32(1..18)), edges: BOTH_EDGES[rng.usize(..2)] };
        let grid = model.add_grid("board", board.size, board.edges);
        let layer = model.add_layer(grid, "values", 0_u8);
        let (cells, kinds) = (board.cells(), rng.u8(1..7));
        let mut values: BTreeMap<_, _> = cells.iter().map(|&cell| (cell, 0)).collect();
        let shape = |rng: &mut Rng| [Moore, VonNeumann][rng.usize(..2)](rng.u32(..10));
        let usual = shape(rng);
        model.with(|cx| {
            let grid = cx.grid(grid);
            for changes_in_ten in [1, 0, 5, 10, 10, 1] {
                for _ in 0..200 {
                    let (cell, value) = (cells[rng.usize(..cells.len())], rng.u8(..kinds));
                    let around = if rng.u8(..10) == 0 { shape(rng) } else { usual };
                    let near =
                        cells.iter().filter(|&&at| at != cell && board.reaches(cell, at, around));
                    if rng.u8(..10) >= changes_in_ten {
                        let alike = near.filter(|at| values[at] == value).count();
                        assert_eq!(grid.count_around(layer, cell, around, value), alike, "{seed}");
                    } else if rng.u8(..20) == 0 {
                        grid.update_around(layer, cell, around, |old| (old + 1) % kinds);
                        near.for_each(|at| _ = values.insert(*at, (values[at] + 1) % kinds));
                    } else {
                        grid.set(layer, cell, value);
                        values.insert(cell, value);
                    }
                }
            }
        });
        model.finish().unwrap();
    }
}

#[test]
fn paths_are_as_short_as_brute_force_finds_and_cut_no_corner() {
    for seed in 0..300 {
        let (rng, mut model) = (&mut Rng::with_seed(seed), Model::new(()));
        let (board, steps) = (Board::random(rng), [Moore(1), VonNeumann(1)][rng.usize(..2)]);
        let grid = model.add_grid("maze", board.size, board.edges);
        let (from, to) = (board.any(rng), board.any(rng));
        let walls: Vec<_> = board.cells().into_iter().filter(|_| rng.u8(..4) == 0).collect();
        let open = |cell| cell == from || !walls.contains(&cell);
        let step = |from: Cell, to: Cell| match board.gaps(from, to) {
            _ if !open(to) || !board.reaches(from, to, steps) => f64::INFINITY,
            (1, 1) if open((from.0, to.1)) && open((to.0, from.1)) => SQRT_2,
            (1, 1) => f64::INFINITY,
            _ => 1.0,
        };
        let mut best = BTreeMap::from([(from, 0.0)]);
        let mut improved = vec![from];
        while let Some(at) = improved.pop() {
            for next in board.around(at, steps) {
                let length = best[&at] + step(at, next);
                if length < best.get(&next).map_or(f64::INFINITY, |known| known - 1e-9) {
                    best.insert(next, length);
                    improved.insert(0, next);
                }
            }
        }
        let path = model.grid(grid).path(from, to, steps, |cell| !walls.contains(&cell));
        assert_eq!(path.is_some(), best.contains_key(&to), "seed {seed}");
        if let Some(path) = path {
            let length: f64 = path.windows(2).map(|pair| step(pair[0], pair[1])).sum();
            assert_eq!((path[0], path[path.len() - 1]), (from, to));
            assert!((length - best[&to]).abs() < 1e-9, "seed {seed}");
        }
    }
}

#[test]
fn agents_can_be_moved_while_going_through_a_query() {
    let mut model = Model::new(());
    let (grid, ants) = (model.add_grid("board", (9, 9), Edges::Bounded), ants(&mut model, 8));
    model.with(|cx| {
        let grid = cx.grid(grid);
        ants.iter()
            .zip(grid.cells_around((4, 4), Moore(1)))
            .for_each(|(&ant, cell)| grid.place(ant, cell));
        grid.neighbours::<Ant>((4, 4), Moore(1)).for_each(|ant| grid.place(ant, (5, 5)));
        assert_eq!(sorted(grid.agents_at((5, 5))), ants);
    });
}

#[test]
fn a_walk_is_the_same_whether_or_not_the_grid_is_observed() {
    let walk = |is_observed| {
        let mut model = Model::new(());
        let (grid, ants) = (model.add_grid("board", (7, 6), Edges::Bounded), ants(&mut model, 30));
        if is_observed {
            model.observe_spaces(|_| {});
        }
        model.with(|cx| {
            let grid = cx.grid(grid);
            ants.iter().for_each(|&ant| grid.place(ant, (3, 3)));
            let step = |&ant: &AgentId<Ant>| {
                let (from, to) =
                    (grid.position(ant).unwrap(), grid.random_walk(ant, Moore(1)).unwrap());
                assert_eq!(from.0.abs_diff(to.0).max(from.1.abs_diff(to.1)), 1);
                (grid.position(ant), grid.random_agent_at::<Ant>(to).unwrap().index())
            };
            ants.iter().cycle().take(600).map(step).collect::<Vec<_>>()
        })
    };
    assert_eq!(walk(false), walk(true));
}

#[test]
fn an_early_look_changes_no_later_result() {
    let results = |looks_early: bool| {
        let (rng, mut model) = (&mut Rng::with_seed(1), Model::new(()));
        let (grid, ants) = (model.add_grid("board", (4, 1), Edges::Bounded), ants(&mut model, 14));
        model.with(|cx| {
            let grid = cx.grid(grid);
            for &ant in ants.iter().cycle().take(100) {
                grid.place(ant, (rng.i32(0..4), 0));
                assert!(!looks_early || grid.count_at::<Ant>(ant) > 0);
            }
            let listed: Vec<_> =
                grid.neighbours::<Ant>((0, 0), Moore(1)).map(AgentId::index).collect();
            let draw = |&ant: &AgentId<Ant>| grid.random_agent_at::<Ant>(ant).unwrap().index();
            (listed, ants.iter().map(draw).collect::<Vec<_>>())
        })
    };
    assert_eq!(results(false), results(true));
}

#[test]
fn a_layer_holds_values_of_any_type() {
    fn check<T: statechart::space::LayerValue>(value: T) {
        let mut model = Model::new(());
        let grid = model.add_grid("board", (3, 3), Edges::Bounded);
        let layer = model.add_layer(grid, "layer", T::default());
        model.with(|cx| cx.grid(grid).set(layer, (2, 1), value));
        let view = model.grid(grid);
        assert_eq!([view.get(layer, (1, 2)), view.get(layer, (2, 1))], [T::default(), value]);
        assert_eq!(view.count_around(layer, (1, 1), Moore(1), value), 1);
    }
    check(true);
    check(7_u8);
    check(7_u32);
    check(0.5);
    check(Some(false));
    check((1_i64, 'x'));
}

#[test]
fn the_last_cells_of_large_grids_keep_their_coordinates() {
    for size in [(1, 1 << 22), (1 << 22, 1), (3, 1_398_101), (2047, 2049), (1_398_101, 3)] {
        let mut model = Model::new(());
        let (grid, ant) = (model.add_grid("board", size, Edges::Bounded), model.add(Ant, None));
        let (right, bottom) = (size.0 as i32 - 1, size.1 as i32 - 1);
        for corner in [(0, 0), (right, 0), (0, bottom), (right, bottom)] {
            model.with(|cx| cx.grid(grid).place(ant, corner));
            assert_eq!(model.grid(grid).position(ant), Some(corner));
        }
    }
}

#[test]
fn queries_allocate_nothing() {
    let mut model = Model::new(());
    let (grid, ants) =
        (model.add_single_grid("board", (40, 40), Edges::Wrapped), ants(&mut model, 1000));
    model.with(|cx| {
        let grid = cx.grid(grid);
        ants.iter().for_each(|&ant| grid.place(ant, grid.random_empty_cell().unwrap()));
        let allocations = measure(|| {
            let all = grid.neighbours::<Ant>(ants[0], Moore(20));
            let pairs: usize =
                all.take(3).map(|ant| grid.neighbours::<Ant>(ant, VonNeumann(40)).count()).sum();
            assert_eq!((pairs, grid.cells_around((0, 0), Moore(2)).count()), (3 * 999, 24));
            assert!(grid.random_empty_cell().is_some());
        });
        assert_eq!(allocations.count_total, 0);
    });
}

#[test]
fn counts_stay_right_when_an_update_counts_in_its_own_layer() {
    let mut model = Model::new(());
    let grid = model.add_grid("board", (5, 5), Edges::Bounded);
    let lit = model.add_layer(grid, "lit", false);
    model.with(|cx| {
        let grid = cx.grid(grid);
        let has_dark_neighbour = |_| grid.count_around(lit, (0, 0), Moore(1), true) < 3;
        grid.update_around(lit, (2, 2), Moore(1), has_dark_neighbour);
        assert_eq!(grid.count_around(lit, (2, 2), Moore(1), true), 8);
    });
}
