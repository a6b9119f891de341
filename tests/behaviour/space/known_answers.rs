//! Whole models whose results can be worked out on paper.

use statechart::space::{Grid, Layer, Moore, VonNeumann};

use super::*;

#[test]
fn a_fire_spreads_one_cell_at_a_time_around_a_firebreak() {
    #[derive(Agent)]
    struct Tree {
        wood: Grid,
        is_struck: bool,
    }

    statechart! {
        chart Fire for Tree {
            initial Green;
            state Green {
                onCondition(self.is_struck || cx.grid(self.wood).neighbours::<Tree>(cx.me(), VonNeumann(1))
                    .any(|tree| cx.is_in(tree, Fire::Burning))) => Smouldering;
            }
            state Smouldering { onTimeout(2.0) => Burning; }
            state Burning { onTimeout(5.0) => Ash; }
            final Ash;
        }
    }
    let mut model = Model::new(());
    let wood = model.add_single_grid("wood", (7, 4), Edges::Bounded);
    for cell in model.grid(wood).cells().filter(|&(x, y)| x != 3 || y == 3) {
        let tree = model.add(Tree { wood, is_struck: cell == (0, 0) }, Fire::CHART);
        model.with(|cx| cx.grid(wood).place(tree, cell));
    }
    model.run().unwrap();
    // The far corner is 6 across, 3 up to the gap and 3 down again. It catches after 12 times 2.
    assert_eq!((model.now(), model.count(Fire::Ash)), (24.0 + 2.0 + 5.0, 25));
    assert!(model.grid(wood).cells().all(|cell| model.grid(wood).is_empty(cell)));
    model.finish().unwrap();
}

#[test]
fn a_random_walker_on_a_ring_takes_the_product_of_the_two_distances_to_get_home() {
    #[derive(Agent)]
    #[agent(world = f64)]
    struct Walker(Grid);

    statechart! {
        chart Walk for Walker {
            initial Lost;
            state Lost {
                #[shuffle] every(1.0) {
                    let ring = cx.grid(self.0);
                    let cell = ring.random_cell_around(cx.me(), Moore(1)).unwrap();
                    ring.place(cx.me(), cell);
                    *cx.world_mut() += 1.0;
                    if cell == (0, 0) { transitionTo(Home); }
                }
            }
            final Home;
        }
    }
    // More than stay in the cache, so that they are prefetched.
    const WALKERS: u32 = 20_000;
    let mut model = Model::new(0.0);
    let ring = model.add_grid("ring", (7, 1), Edges::Wrapped);
    model.with(|cx| {
        (0..WALKERS).for_each(|_| cx.grid(ring).place(cx.spawn(Walker(ring), Walk::CHART), (2, 0)))
    });
    model.run().unwrap();
    // The variance of one walk is 2 * 5 * (4 + 25 - 2) / 3 = 90, so this is four standard errors.
    assert!((model.world() / f64::from(WALKERS) - 2.0 * 5.0).abs() < 0.27, "{}", model.world());
}

#[test]
fn a_bus_picks_up_whoever_waits_at_its_stops() {
    #[derive(Agent)]
    struct Bus {
        line: Network,
        stop: usize,
        boarded: Vec<(f64, usize)>,
    }

    statechart! {
        chart Service for Bus {
            initial Driving;
            state Driving { onAwait(cx.travel(self.line, node(self.stop), 2.0)) => Boarding; }
            state Boarding {
                onEntry {
                    let waiting = cx.network(self.line).agents_at::<Ant>(cx.me());
                    self.boarded.push((cx.now(), waiting.len()));
                    waiting.for_each(|passenger| cx.despawn(passenger));
                    self.stop = (self.stop + 1) % 3;
                }
                onTimeout(1.0) => Driving;
            }
        }
    }
    let mut model = Model::new(());
    let line = roads(&mut model, &[(0, 1, 4.0), (1, 2, 6.0), (2, 0, 20.0)]);
    let bus = model.add(Bus { line, stop: 1, boarded: Vec::new() }, Service::CHART);
    model.with(|cx| cx.network(line).place(bus, node(0)));
    model.process(async move |p| {
        loop {
            p.delay(1.4).await;
            p.with(|cx| cx.network(line).place(cx.spawn(Ant, None), node(1)));
        }
    });
    model.run_until(16.0).unwrap();
    // From stop 2, the way back through 1 is shorter than the direct one, and it does not stop there.
    assert_eq!(model.agent(bus).unwrap().boarded, [(2.0, 1), (6.0, 0), (12.0, 0), (15.0, 9)]);
}

/// Every cell on the rim of a colony divides into a free cell beside it, until the dish is full.
#[test]
fn a_colony_fills_a_dish_and_its_cells_then_have_as_many_neighbours_as_the_dish_allows() {
    #[derive(Agent)]
    struct Bacterium {
        dish: Grid,
        covered: Layer<bool>,
    }

    statechart! {
        chart Growth for Bacterium {
            initial Dividing;
            state Dividing {
                #[shuffle] every(1.0) {
                    let dish = cx.grid(self.dish);
                    match dish.random_empty_cell_around(cx.me(), VonNeumann(1)) {
                        Some(cell) => {
                            dish.place(cx.spawn(Bacterium { ..*self }, Growth::CHART), cell);
                            dish.set(self.covered, cell, true);
                        }
                        None => transitionTo(Enclosed),
                    }
                }
            }
            state Enclosed;
        }
    }
    let grow = |size| {
        let mut model = Model::new(());
        let dish = model.add_single_grid("dish", size, Edges::Bounded);
        let covered = model.add_layer(dish, "covered", false);
        model.with(|cx| {
            cx.grid(dish).place(cx.spawn(Bacterium { dish, covered }, Growth::CHART), (0, 0));
            cx.grid(dish).set(covered, (0, 0), true);
        });
        model.run().unwrap();
        let dish = model.grid(dish);
        let around = |(id, _)| dish.count_around(covered, id, Moore(1), true);
        let neighbours: usize = model.agents::<Bacterium>().map(around).sum();
        (model.count(Growth::Enclosed), neighbours, model.now())
    };
    // In a channel, each round adds one cell. The last is born in round 9 and is enclosed in round 10.
    assert_eq!(grow((10, 1)), (10, 18, 10.0));
    // There are 19 * 12 pairs across, 20 * 11 down and 2 * 19 * 11 on the slant, each counted twice.
    let (cells, neighbours, _) = grow((20, 12));
    assert_eq!((cells, neighbours), (240, 2 * (228 + 220 + 418)));
}

#[test]
fn a_glider_crosses_a_torus_and_comes_home() {
    #[derive(Agent)]
    struct Life {
        board: Grid,
        alive: Layer<bool>,
    }
    statechart! {
        chart Generations for Life {
            initial Running;
            state Running {
                every(1.0) {
                    let (board, alive) = (cx.grid(self.board), self.alive);
                    let lives = |cell| match board.count_around(alive, cell, Moore(1), true) {
                        2 => board.get(alive, cell),
                        others => others == 3,
                    };
                    let next: Vec<_> = board.cells().map(|cell| (cell, lives(cell))).collect();
                    next.into_iter().for_each(|(cell, lives)| board.set(alive, cell, lives));
                }
            }
        }
    }
    let mut model = Model::new(());
    let board = model.add_grid("board", (12, 8), Edges::Wrapped);
    let alive = model.add_layer(board, "alive", false);
    let glider = [(1, 0), (2, 1), (0, 2), (1, 2), (2, 2)];
    model.with(|cx| glider.into_iter().for_each(|cell| cx.grid(board).set(alive, cell, true)));
    model.add(Life { board, alive }, Generations::CHART);
    // It moves one cell down and across in four generations.
    for steps in 1..=24 {
        model.run_until(f64::from(4 * steps)).unwrap();
        let board = model.grid(board);
        let moved = glider.map(|(x, y)| ((x + steps) % 12, (y + steps) % 8));
        assert_eq!(sorted(board.cells().filter(|&cell| board.get(alive, cell))), sorted(moved));
    }
}

/// With u yet to act among x, each turn takes 1 + u/x from u and 1 from x. So u = x (1 + ln(x/n)).
#[test]
fn one_in_e_survives_a_round_in_which_each_eats_another() {
    #[derive(Agent)]
    #[agent(world = usize)]
    struct Pike {
        pond: Grid,
    }
    statechart! {
        chart Feeding for Pike {
            initial Hungry;
            state Hungry {
                #[shuffle] every(1.0) {
                    let any = || cx.grid(self.pond).random_agent_at::<Pike>(cx.me());
                    if let Some(prey) = std::iter::from_fn(any).find(|&prey| prey != cx.me()) {
                        cx.despawn(prey);
                        *cx.world_mut() += 1;
                    }
                }
            }
        }
    }
    // The larger is enough for prefetching.
    for (pikes, tolerance) in [(3_000, 0.02), (60_000, 0.005)] {
        let mut model = Model::with_seed(0, 5);
        let pond = model.add_grid("pond", (3, 3), Edges::Bounded);
        model.with(|cx| {
            for _ in 0..pikes {
                cx.grid(pond).place(cx.spawn(Pike { pond }, Feeding::CHART), (1, 1));
            }
        });
        model.run_until(1.0).unwrap();
        let left = model.count(Feeding::Hungry);
        assert_eq!(
            (left + model.world(), model.grid(pond).count_at::<Pike>((1, 1))),
            (pikes, left)
        );
        assert!((left as f64 / pikes as f64 - (-1.0_f64).exp()).abs() < tolerance, "{left}");
    }
}

/// After t tries for each length of a car, Rényi's process covers 0.7476 - 0.3152 / t of the kerb.
#[test]
fn cars_that_park_at_random_cover_three_quarters_of_a_ring_road() {
    #[derive(Agent)]
    struct Car;

    let mut model = Model::with_seed((), 2);
    let kerb = model.add_plane("kerb", (4000.0, 1e-3), Edges::Wrapped);
    model.with(|cx| {
        let kerb = cx.plane(kerb);
        for _ in 0..20 * 4000 {
            let spot = kerb.random_point();
            if kerb.within::<Car>(spot, 1.0).len() == 0 {
                kerb.place(cx.spawn(Car, None), spot);
            }
        }
    });
    let covered = model.agents::<Car>().count() as f64 / 4000.0;
    assert!((covered - (0.7476 - 0.3152 / 20.0)).abs() < 0.012, "{covered}");
}
