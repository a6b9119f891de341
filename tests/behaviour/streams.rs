//! Every agent draws from a random stream of its own.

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
