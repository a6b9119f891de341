//! Models whose answers theory gives.

use statechart::experiment::{Estimate, Results};
use statechart::prelude::*;

#[path = "../../../examples/machine_repair.rs"]
#[expect(dead_code, reason = "its `main` is the example's")]
mod machine_repair;
#[path = "../../../examples/pharmacy.rs"]
#[expect(dead_code, reason = "its `main` is the example's")]
mod pharmacy;

/// Within three to four standard errors, by an interval that is narrow enough to mean something.
#[track_caller]
fn assert_agrees(estimate: Option<Estimate>, theory: f64, widest: f64) {
    let estimate = estimate.unwrap();
    let (mean, half_width) = (estimate.mean.unwrap(), estimate.half_width.unwrap());
    assert!(half_width < widest, "{estimate} is too wide");
    assert!((mean - theory).abs() < 1.6 * half_width, "{estimate} is not {theory}");
}

#[test]
fn machine_repair() {
    let experiment = machine_repair::experiment().replications(10).length(6_000.0).warm_up(200.0);
    let results = experiment.run().unwrap();
    for (repairers, down) in (1..).zip([2.674, 1.661, 1.457, 1.430, 1.429]) {
        let scenario = format!("repairers={repairers}");
        assert_agrees(results.estimate(&scenario, "machines down"), down, 0.07);
        assert_agrees(results.estimate(&scenario, "Lathe: Health.Down mean count"), down, 0.07);
    }
    let third = results.compare("repairers=3", "repairers=2", "machines down").unwrap();
    assert_agrees(Some(third.difference), 1.457 - 1.661, 0.03);
}

#[test]
fn pharmacy() {
    let results = pharmacy::experiment().run().unwrap();
    let estimate = |statistic| results.estimate("one pharmacist", statistic);
    assert_agrees(estimate("time in system"), 6.0, 0.2);
    assert_agrees(estimate("time in system p90"), 6.0 * 10_f64.ln(), 0.7);
    assert_agrees(estimate("time in system share below 10"), 1.0 - (-10.0_f64 / 6.0).exp(), 0.015);
    assert_agrees(estimate("pharmacist: queue length"), 0.5, 0.04);
    assert_agrees(estimate("pharmacist: waiting time"), 3.0, 0.2);
    assert_agrees(estimate("pharmacist: utilisation"), 0.5, 0.01);
}

#[test]
fn sampling_changes_no_bit_of_a_queues_results() {
    let run = |samples| {
        let results =
            pharmacy::experiment().replications(2).length(6_000.0).samples(samples).run().unwrap();
        let statistics = results.scenarios[0].statistics.iter();
        statistics.map(|(_, statistic)| statistic.values.clone()).collect::<Vec<_>>()
    };
    assert_eq!(run(0), run(77));
}

#[test]
fn bass_diffusion() {
    const PEOPLE: f64 = 1_000.0;
    #[derive(Agent)]
    struct Person;
    statechart! {
        chart Adoption for Person {
            initial Potential;
            state Potential {
                onRate(0.011 + 1.5 * cx.count(Adoption::Adopter) as f64 / PEOPLE) => Adopter;
            }
            final Adopter;
        }
    }
    let experiment = Experiment::new("Bass").length(4.0).samples(4).replications(100).scenario(
        "only",
        |replication| {
            let mut model = replication.model(());
            model.record_all::<Person>();
            for _ in 0..PEOPLE as usize {
                model.add(Person, Adoption::CHART);
            }
            for year in [3.0, 4.0] {
                let adopted = model.tally(format!("year {year}"));
                model.schedule(year, move |cx| {
                    cx.tally(adopted, cx.count(Adoption::Adopter) as f64 / PEOPLE)
                });
            }
            model
        },
    );
    let results = experiment.run().unwrap();
    let unsampled = experiment.samples(0).only(5).run().unwrap();
    let share = |results: &Results| {
        let share = results.scenarios[0].statistics.get("Person: Adoption.Adopter share");
        share.unwrap().values.clone()
    };
    assert_eq!(share(&unsampled), share(&results)[5..6]);
    let adopters = results.scenarios[0].statistics.get("Person: Adoption.Adopter mean count");
    for (year, theory) in [(3, 0.3897), (4, 0.7350)] {
        let estimate = results.estimate("only", &format!("year {year}"));
        assert_agrees(estimate, theory, 0.02);
        let sampled = adopters.unwrap().samples[year].unwrap() / PEOPLE;
        assert!((sampled - estimate.unwrap().mean.unwrap()).abs() < 1e-12);
    }
}
