//! The examples give the statistics of plain loops that follow the same rules. Those are means of 200
//! runs, and each tolerance is four standard errors of a mean of ten.

#![expect(dead_code, reason = "the examples' own `main`s")]

#[path = "../../../examples/flocking.rs"]
mod flocking;
#[path = "../../../examples/schelling.rs"]
mod schelling;
#[path = "../../../examples/wolf_sheep.rs"]
mod wolf_sheep;

#[track_caller]
fn assert_mean(expected: f64, tolerance: f64, run: impl Fn(u64) -> f64) {
    let mean = (0..10).map(run).sum::<f64>() / 10.0;
    assert!((mean - expected).abs() < tolerance, "{mean}");
}

#[test]
fn households_segregate() {
    assert_mean(5.21, 0.12, |seed| {
        let rules = schelling::Rules { side: 40, households: 1000, radius: 1, wanted: 3 };
        let mut model = schelling::town(rules, seed);
        model.run_until(schelling::ROUNDS).unwrap();
        schelling::mean_alike(&model)
    });
}

#[test]
fn sheep_hold_their_own_against_wolves() {
    let rules = wolf_sheep::Rules {
        side: 25,
        sheep: 60,
        wolves: 40,
        regrowth: 20,
        lambing: 0.2,
        whelping: 0.1,
    };
    assert_mean(81.0, 7.5, |seed| {
        let mut model = wolf_sheep::meadow(rules, seed);
        let sheep = (0..wolf_sheep::ROUNDS).map(|round| {
            model.run_until(round.into()).unwrap();
            model.count(wolf_sheep::SheepLife::Grazing) as f64
        });
        sheep.sum::<f64>() / f64::from(wolf_sheep::ROUNDS)
    });
}

#[test]
fn birds_flock() {
    assert_mean(2.82, 0.2, |seed| {
        let mut model = flocking::sky(100.0, 200, 5.0, seed);
        model.run_until(flocking::ROUNDS).unwrap();
        model.world().sightings as f64 / (200.0 * flocking::ROUNDS)
    });
}
