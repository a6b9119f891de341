//! Every block and expression of every agent draws from a random stream of its own.

use statechart::prelude::*;

#[derive(Agent, Default)]
struct Gambler {
    draws: Vec<f64>,
    children: usize,
}

#[derive(Agent)]
struct Bystander;

statechart! {
    chart Gamble for Gambler {
        initial Playing;
        state Playing {
            onEntry { (0..self.children).for_each(|_| _ = cx.spawn(Gambler::default(), Gamble::CHART)); }
            every(1.0) { self.draws.push(cx.uniform(0.0, 1.0)); }
        }
    }
}

statechart! {
    chart Fidget for Bystander {
        initial On;
        state On { every(cx.exponential(0.1)) { cx.spawn(Bystander, None); } }
    }
}

/// Adds a gambler with each number of children, and gives all gamblers' draws by index.
fn draws(mut model: Model<()>, children: &[usize]) -> Vec<Vec<f64>> {
    for &children in children {
        model.add(Gambler { children, ..Gambler::default() }, Gamble::CHART);
    }
    model.run_until(3.0).unwrap();
    model.agents::<Gambler>().map(|it| it.1.draws.clone()).collect()
}

#[test]
fn a_seed_gives_the_same_draws_and_no_two_seeds_replications_or_agents_share_any() {
    let run = |seed, replication| draws(Model::with_replication((), seed, replication), &[2, 2]);
    assert_eq!(run(1, 0), draws(Model::with_seed((), 1), &[2, 2]));
    let mut all = [run(0, 0), run(0, 1), run(1, 0), run(1, 1)].concat().concat();
    all.sort_by(f64::total_cmp);
    all.dedup();
    assert_eq!(all.len(), 4 * 6 * 3);
}

#[test]
fn other_agents_and_closures_do_not_shift_an_agents_draws() {
    let mut busier = Model::new(());
    busier.add(Bystander, Fidget::CHART);
    busier.schedule(0.5, |cx| _ = cx.chance(0.5));
    busier.with(|cx| cx.chance(0.5));
    assert_eq!(draws(busier, &[0, 0, 0])[..2], draws(Model::new(()), &[0, 0]));
}

#[test]
fn spawning_uses_up_no_draw() {
    assert_eq!(draws(Model::new(()), &[3])[0], draws(Model::new(()), &[0])[0]);
}

#[test]
fn a_spawned_agents_stream_depends_on_its_creator_and_not_on_its_index() {
    let (few, many) = (draws(Model::new(()), &[0, 2]), draws(Model::new(()), &[3, 2]));
    assert_eq!(few[2..], many[5..]);
}

#[test]
fn a_machines_draws_follow_its_seed() {
    let run = |seed| {
        let mut machine = Machine::<Gamble>::new(Gambler::default());
        machine.set_seed(seed);
        machine.start().unwrap();
        machine.advance(std::time::Duration::from_secs(3)).unwrap();
        machine.agent().draws.clone()
    };
    assert_eq!(run(7), run(7));
    assert_ne!(run(7), run(8));
}

#[derive(Agent)]
#[agent(world = Vec<f64>)]
struct Lathe {
    cycle: f64,
}

statechart! {
    chart Plain for Lathe {
        initial Up;
        state Up {
            initial Cutting;
            onTimeout(cx.exponential(50.0)) => Down;
            state Cutting { onTimeout(cx.exponential(self.cycle)) => reenter(Cutting); }
        }
        state Down {
            onEntry { let noted = cx.now() + cx.uniform(0.0, 1.0); cx.world_mut().push(noted); }
            onTimeout(5.0) => Up;
        }
    }
}

// Other states, other triggers, other text, and a block that draws a varying number of times.
statechart! {
    chart Edited for Lathe {
        initial Up;
        state Spare;
        state Down {
            onExit { while cx.chance(0.5) {} }
            onEntry { let noted = cx.uniform(0.0, 1.0) + cx.now(); cx.world_mut().push(noted); }
            onTimeout(5.0) => Up;
        }
        state Up {
            onRate(1e-12) => Spare;
            every(cx.uniform(1.0, 2.0)) {}
            onTimeout(cx.exponential(25.0 + 25.0)) { while cx.chance(0.5) {} transitionTo(Down); }
        }
    }
}

#[test]
fn changing_one_part_of_a_chart_leaves_the_draws_of_the_others_alone() {
    let failures = |cycle, chart| {
        let mut model = Model::with_seed(Vec::new(), 3);
        model.add(Lathe { cycle }, chart);
        model.run_until(1000.0).unwrap();
        model.world().clone()
    };
    let expected = failures(1.0, Plain::CHART);
    assert!(expected.len() > 8);
    assert_eq!(
        [failures(0.7, Plain::CHART), failures(1.0, Edited::CHART)],
        [expected.clone(), expected]
    );
}

#[test]
fn draws_go_on_after_a_restart_and_after_a_time_in_another_chart() {
    statechart! { chart Draw for Gambler {
        initial Drawing;
        state Drawing { onEntry { self.draws.push(cx.uniform(0.0, 1.0)); } every(1.0) => reenter(Drawing); }
    } }
    let run = |detours: &[Statechart<Gambler>]| {
        let mut model = Model::new(());
        let id = model.add(Gambler::default(), Draw::CHART);
        model.run_until(1.0).unwrap();
        for &chart in detours {
            model.with(|cx| {
                cx.stop(id);
                cx.use_statechart(id, chart);
            });
        }
        model.run_until(9.0).unwrap();
        model.agent(id).unwrap().draws[..8].to_vec()
    };
    assert_eq!(run(&[Draw::CHART]), run(&[]));
    assert_eq!(run(&[Gamble::CHART, Draw::CHART]), run(&[]));
}

#[test]
fn processes_and_arrivals_are_numbered_apart_and_a_name_fixes_the_stream() {
    let run = |more_processes, more_arrivals| {
        let mut model = Model::new([0.0; 3]);
        (0..more_processes).for_each(|_| model.process(async |_| {}));
        let note = |place: usize| {
            async move |p: &Process<[f64; 3]>| {
                p.with(|cx| cx.world_mut()[place] = p.now() + p.uniform(0.0, 1.0));
            }
        };
        model.arrivals(Arrivals::exponential(1.0).limit(5), note(0));
        (0..more_arrivals)
            .for_each(|_| model.arrivals(Arrivals::exponential(1.0).limit(1), async |_| {}));
        model.arrivals(Arrivals::exponential(1.0).limit(5).named("walk-ins"), note(1));
        model.process_named("manager", note(2));
        model.run().unwrap();
        *model.world()
    };
    let draws = run(0, 0);
    assert!(draws[0] != draws[1] && draws[2] > 0.0);
    assert_eq!(run(2, 2), draws);
}

#[test]
fn types_of_one_bare_name_share_neither_streams_nor_a_name() {
    #[derive(Agent, Default)]
    struct Bin<T>(f64, T);
    statechart! { chart Fill<T> for Bin<T> {
        initial On;
        state On { onEntry { self.0 = cx.uniform(0.0, 1.0); } }
    } }
    let run = |small_bins| {
        let mut model = Model::new(());
        (0..small_bins).for_each(|_| _ = model.add(Bin::<u8>::default(), Fill::CHART));
        let large = model.add(Bin::<Vec<u16>>::default(), Fill::CHART);
        model.record_all::<Bin<u8>>();
        model.record_all::<Bin<Vec<u16>>>();
        model.run_until(1.0).unwrap();
        let count = |name| model.statistics().unwrap().value(&format!("{name}: mean count"));
        assert_eq!(
            [count("Bin<u8>"), count("Bin<Vec<u16>>")],
            [Some(small_bins.into()), Some(1.0)]
        );
        assert_eq!(model.count(Fill::On), usize::from(small_bins) + 1);
        assert!(model.agents::<Bin<u8>>().all(|small| small.1.0 != model.agent(large).unwrap().0));
        model.agent(large).unwrap().0
    };
    assert_eq!(run(0_u8), run(2));
}

/// A change here changes every user's results for a given seed, so it must be a deliberate one.
#[test]
fn a_seed_gives_the_same_run_in_every_build() {
    #[derive(Agent)]
    #[agent(message = (), world = u64)]
    struct Carrier;
    statechart! {
        chart Spread for Carrier {
            initial Well;
            ignore(_);
            state Well { onMessage(()) => Ill; onRate(0.01) => Ill; }
            state Ill {
                onEntry {
                    let event = cx.now().to_bits() ^ cx.me().index() as u64;
                    *cx.world_mut() = (cx.world() ^ event).wrapping_mul(0x100_0000_01b3).rotate_left(7);
                }
                every(cx.exponential(1.0)) { cx.send_after(cx.uniform(0.0, 0.5), cx.pick_other().unwrap(), ()); }
                onTimeout(cx.exponential(2.0)) {
                    if cx.chance(0.1) { cx.spawn(Carrier, Spread::CHART); }
                    transitionTo(Well);
                }
            }
        }
    }
    let mut model = Model::with_seed(0_u64, 42);
    (0..100).for_each(|_| _ = model.add(Carrier, Spread::CHART));
    model.run_until(40.0).unwrap();
    assert_eq!(
        (*model.world(), model.agents::<Carrier>().count()),
        (12_466_496_911_733_382_939, 204)
    );
}

/// The mean time of the first event in futures that part at time 1, after one past without any.
#[cfg(feature = "process")]
fn mean_first_event(build: impl Fn(&mut Model<Vec<f64>>)) -> f64 {
    let first = |future| {
        let mut model = Model::new(Vec::new());
        build(&mut model);
        model.run_until(1.0).unwrap();
        model.reseed(future);
        model.run_until(20_000.0).unwrap();
        model.world().first().copied()
    };
    let times: Vec<_> = (0..1000).filter_map(first).collect();
    assert!(times.iter().all(|&time| time > 1.0) && times[0] != times[1]);
    times.iter().sum::<f64>() / 1000.0
}

#[cfg(feature = "process")]
#[test]
fn rates_and_poisson_arrivals_draw_again_when_the_model_is_reseeded() {
    #[derive(Agent)]
    #[agent(world = Vec<f64>)]
    struct Bulb;

    statechart! {
        chart Steady for Bulb {
            initial Lit;
            state Lit { onRate(0.001) => Blown; }
            final Blown { onEntry { let now = cx.now(); cx.world_mut().push(now); } }
        }

        chart Changing for Bulb {
            initial Lit;
            state Lit { onRate(cx.scheduled(&Schedule::new([(0.0, 0.0), (0.5, 0.001)]))) => Blown; }
            final Blown { onEntry { let now = cx.now(); cx.world_mut().push(now); } }
        }
    }

    let arrivals = |last_time| {
        mean_first_event(|model| {
            let one = Arrivals::exponential(1000.0).until(last_time).limit(1);
            model.arrivals(one, async |p| p.with(|cx| cx.world_mut().push(p.now())));
        })
    };
    let bulb = |chart| mean_first_event(|model| _ = model.add(Bulb, chart));
    // Each mean is 1,001, with a standard error of 32.
    for mean in [bulb(Steady::CHART), bulb(Changing::CHART), arrivals(f64::INFINITY)] {
        assert!((880.0..1120.0).contains(&mean), "{mean}");
    }
    // One future in 52 has an arrival by 20, on average at 10.5, although this past had drawn none.
    assert!((0.05..0.4).contains(&arrivals(20.0)));
}
