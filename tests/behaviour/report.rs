//! What the HTML report says. Most models here have no randomness, so their figures are exact.

use statechart::experiment::ExperimentError;
use statechart::prelude::*;

#[derive(Agent)]
#[agent(message = ())]
struct Oven;

statechart! {
    chart Bake for Oven {
        initial Hot;
        defer(_);

        state Hot {
            initial Empty;
            onSignal(Signal::new("<script>fire")) => Burnt;

            state Empty { onMessage(()) => Full; }
            state Full { onTimeout(1.0) => Empty; }
        }
        state Burnt {
            initial Smoking;
            state Smoking;
        }
    }
}

#[derive(Agent)]
struct Till;

impl AgentResource for Till {}

/// Recorded one by one, and each is sent a loaf at every multiple of `gap`.
fn bakery(run: &Replication, ovens: usize, gap: f64) -> Model<()> {
    let mut model = run.model(());
    for _ in 0..ovens {
        let oven = model.add(Oven, Bake::CHART);
        model.record(oven);
        model.process(async move |p| {
            loop {
                p.with(|cx| cx.send(oven, ()));
                p.delay(gap).await;
            }
        });
    }
    model
}

/// A till that takes a mean time of 1 for each customer.
fn shop(run: &Replication, mean_gap: f64) -> Model<()> {
    let mut model = run.model(());
    let till = model.add_single_resource(Till, None);
    model.record(till);
    model.arrivals(Arrivals::exponential(mean_gap), async move |p| {
        let held = p.seize(till, 1).await;
        p.delay(p.exponential(1.0)).await;
        held.release();
    });
    model
}

fn with_value(run: &Replication, name: &'static str, value: f64) -> Model<()> {
    let mut model = run.model(());
    model.record_value(name, value);
    model
}

fn trial<'a>() -> Experiment<'a, ()> {
    Experiment::new("trial").length(99.5).replications(2)
}

fn html(experiment: Experiment<()>) -> String {
    experiment.run().unwrap().to_html()
}

/// The words of one section, without its tags.
pub fn section(html: &str, id: &str) -> String {
    let (_, rest) = html.split_once(&format!("<section id=\"{id}\"")).unwrap();
    let (body, _) = rest.split_once("</section>").unwrap();
    let texts = body.split('<').filter_map(|piece| Some(piece.split_once('>')?.1));
    texts.flat_map(str::split_whitespace).collect::<Vec<_>>().join(" ")
}

#[track_caller]
pub fn assert_says(text: &str, words: &str) {
    assert!(text.contains(words), "no `{words}` in: {text}");
}

#[test]
fn estimates_have_intervals_and_absent_ones_say_so() {
    let page = html(
        trial()
            .replications(3)
            .scenario("a", |run| with_value(run, "takings", 1000.0 + run.number() as f64))
            .scenario("b", |run| run.model(())),
    );
    assert_eq!(section(&page, "estimates"), "Estimates a b takings 1,001.0 ± 2.5 absent");
}

#[test]
fn only_differences_whose_interval_leaves_out_zero_are_called_real() {
    let noise = |run: &Replication| run.number() as f64 - 1.0;
    let page = html(
        trial()
            .replications(3)
            .scenario("base", |run| with_value(run, "x", 100.0))
            .scenario("up", |run| with_value(run, "x", 110.0 + noise(run)))
            .scenario("down", |run| with_value(run, "x", 80.0 + noise(run)))
            .scenario("near", |run| with_value(run, "x", 102.0 + noise(run)))
            .scenario("twin", |run| with_value(run, "x", 100.0)),
    );
    let expected = "up 10.0 ± 2.5 10% higher down −20.0 ± 2.5 20% lower near 2.0 ± 2.5 not clear twin the same";
    assert_says(&section(&page, "differences"), expected);
}

#[test]
fn a_chart_shows_shares_entries_transitions_and_populations() {
    let page = html(trial().length(102.0).warm_up(2.0).scenario("a", |run| bakery(run, 1, 4.0)));
    let charts = section(&page, "charts");
    assert_says(&charts, "Empty 75% entered ×25 → Full ×25 onMessage(())");
    assert_says(&charts, "Full 25% entered ×25 → Empty ×25 onTimeout(1.0)");
    assert_says(&charts, "Burnt never entered");
    assert_says(&charts, "Bake: chance of each state over time");
    assert_says(&page, "--shade:0.50");
}

#[test]
fn a_grant_is_counted_in_the_state_that_seizes() {
    #[derive(Agent)]
    struct Customer(AgentId<Till>);
    statechart! {
        chart Visit for Customer {
            initial Paying;
            state Paying {
                initial Queueing;
                seize(self.0) => Served;
                state Queueing;
                state Served { onTimeout(10.0) => reenter(Paying); }
            }
        }
    }
    let page = html(trial().scenario("a", |run| {
        let mut model = run.model(());
        let till = model.add_single_resource(Till, None);
        model.add(Customer(till), Visit::CHART);
        model.record_all::<Customer>();
        model
    }));
    assert_says(
        &section(&page, "charts"),
        "Paying 100% entered ×10 → Served ×10 seize(self.0) Queueing",
    );
}

#[test]
fn a_crowded_plot_keeps_its_highest_lines_when_others_tie() {
    let experiment = (0..10).fold(trial(), |experiment, number| {
        experiment.scenario(format!("s{number}"), move |run| {
            let mut model = run.model(());
            let level = model.level("x");
            model.with(|cx| cx.set_level(level, f64::from(number == 9)));
            model
        })
    });
    assert_says(
        &section(&html(experiment), "levels"),
        "s0 s1 s2 s3 s4 s5 s6 s9 The 8 highest of 10 lines.",
    );
}

#[test]
fn the_outermost_unvisited_state_is_called_out_but_not_one_entered_in_the_warm_up() {
    let page = html(trial().warm_up(2.0).scenario("a", |run| bakery(run, 1, 4.0)));
    let findings = section(&page, "findings");
    assert!(findings.starts_with("Worth a look States were never entered"), "{findings}");
    assert!(findings.ends_with("Oven#0 : Bake.Burnt"), "{findings}");
}

#[test]
fn a_growing_mailbox_and_what_it_leaves_are_called_out_in_their_scenario() {
    let page = html(
        trial()
            .scenario("calm", |run| bakery(run, 1, 4.0))
            .scenario("rush", |run| bakery(run, 1, 0.5)),
    );
    let findings = section(&page, "findings");
    assert_says(&findings, "Oven#0: mailbox length : about 100 at the end, in rush");
    assert_says(&findings, "Oven#0 : 100 per replication, in rush");
    assert_says(&findings, "Bake.Burnt, in every scenario");
    assert!(!findings.contains("calm"), "{findings}");
}

#[test]
fn an_overloaded_queue_is_called_out_and_a_busy_one_is_not() {
    let report =
        |gap| html(trial().length(1000.0).replications(5).scenario("a", move |run| shop(run, gap)));
    assert_says(&section(&report(0.9), "findings"), "Till#0: queue length : about");
    let busy = report(1.25);
    assert_says(&section(&busy, "findings"), "Nothing stands out");
    assert_says(&section(&busy, "resources"), "Till#0: utilisation");
    assert_says(&section(&busy, "resources"), "Till#0: queue length over time");
}

#[test]
fn messages_to_despawned_agents_are_called_out() {
    let page = html(trial().scenario("a", |run| {
        let mut model = bakery(run, 1, 10.0);
        let (oven, _) = model.agents::<Oven>().next().unwrap();
        model.schedule(55.0, move |cx| cx.despawn(oven));
        model
    }));
    assert_says(&section(&page, "findings"), "dead letters : 4 per replication");
}

#[test]
fn users_text_stays_text() {
    const NAME: &str = "\"><script>alert(1)</script>";
    let build = |run: &Replication| {
        let mut model = bakery(run, 1, 0.5);
        let (oven, _) = model.agents::<Oven>().next().unwrap();
        model.set_name(oven, NAME);
        let level = model.level(NAME);
        model.with(|cx| cx.set_level(level, 1.0));
        model
    };
    let experiment = Experiment::new(NAME).description(NAME).length(20.0);
    let page = html(experiment.scenario(NAME, build).scenario(format!("{NAME}2"), build));
    assert_says(&page, "<h1>&quot;&gt;&lt;script&gt;alert(1)&lt;/script&gt;</h1>");
    for needless in ["<script", "src=", "url(", "@import", "http"] {
        assert!(!page.contains(needless), "{needless}");
    }
}

#[test]
fn its_size_does_not_follow_agents_events_or_samples() {
    let size = |ovens, length, samples| {
        let experiment = trial().replications(1).length(length).samples(samples);
        html(experiment.scenario("a", move |run| bakery(run, ovens, 4.0))).len()
    };
    for (small, large) in [
        (size(13, 50.0, 10), size(60, 50.0, 10)),
        (size(1, 50.0, 100), size(1, 2000.0, 100)),
        (size(1, 50.0, 100), size(1, 50.0, 1000)),
    ] {
        assert!(large < small * 11 / 10, "{large} against {small}");
    }
}

#[test]
fn values_of_any_size_can_be_plotted() {
    for value in [0.0, 5e-324, 1e-9, -0.6, 7.0, 1e18, -1e150] {
        let build = move |run: &Replication| {
            let mut model = run.model(());
            let level = model.level("x");
            model.with(|cx| cx.set_level(level, value));
            model
        };
        let page =
            html(trial().scenario("a", |run| with_value(run, "x", 0.0)).scenario("b", build));
        assert_says(&page, "aria-label=\"differences in x\"");
        assert!(!page.contains("NaN"), "{value}");
    }
}

#[test]
fn the_settings_that_reproduce_it_are_given_as_options() {
    let page = html(trial().seed(7).warm_up(0.5).scenario("two tills", |run| run.model(())));
    let options = "--seed 7 --length 99.5 --warm-up 0.5 --replications 2 --scenario='two tills'";
    assert_says(&section(&page, "settings"), options);
}

#[test]
fn the_last_possible_replication_can_be_reported() {
    let page = html(trial().only(u64::MAX).scenario("a", |run| run.model(())));
    assert_says(&page, &format!("--only {}", u64::MAX));
}

#[test]
fn a_rare_failure_is_shown_beside_a_common_one() {
    let experiment = trial().replications(20).scenario("a", |run| {
        let (mut model, number) = (run.model(()), run.number());
        match number {
            0..10 => model.schedule(number as f64, |cx| cx.fail("out of flour")),
            15 => model.schedule(2.0, |cx| cx.fail("deadlock at the <till>")),
            _ => {}
        }
        model
    });
    let Err(ExperimentError::Failed(results)) = experiment.run() else { panic!("none failed") };
    let findings = section(&results.to_html(), "findings");
    assert_says(&findings, "11 of 20 in a");
    assert_says(&findings, "out of flour (and 9 more like it)");
    assert_says(&findings, "deadlock at the &lt;till&gt;");
    assert!(!findings.contains("Nothing stands out"), "{findings}");
}

#[test]
fn a_plot_puts_its_line_against_round_ticks() {
    let page = html(trial().length(100.0).samples(2).scenario("a", |run| {
        let mut model = run.model(());
        let level = model.level("x");
        model.schedule(10.0, move |cx| cx.set_level(level, 3.0));
        model.schedule(60.0, move |cx| cx.set_level(level, 12.0));
        model
    }));
    assert_says(&section(&page, "levels"), "x over time 0 2 4 6 8 10 12 0 20 40 60 80 100 a");
    assert_says(&page, "M0.0,170.0 205.0,127.5 410.0,0.0");
}

#[test]
fn times_are_in_the_models_unit() {
    let page = html(trial().length(40_320.0 + 60.0).warm_up(60.0).scenario("a", |run| {
        let mut model = shop(run, 500.0);
        model.set_time_unit(std::time::Duration::from_mins(1));
        model
    }));
    assert_says(&page, "Each covers 40,320 minutes (4 weeks), after a warm-up.");
    assert_says(&section(&page, "settings"), "Warm-up 60 minutes (1 hour)");
    assert_says(&section(&page, "resources"), " min Till#0: given up");
}

#[test]
fn distributions_are_listed_and_plotted() {
    let page = html(trial().scenario("a", |run| {
        let mut model = run.model(());
        model.set_time_unit(std::time::Duration::from_hours(1));
        let x = model.tally("x");
        model.share_below(x, 1.0);
        model.histogram(x, 0.0..2.0, 2);
        model.by_period(x, 1.0, 24);
        for (time, value) in [(0.0, 0.5), (1.0, 1.5), (25.0, 1.5), (3.0, 7.0)] {
            model.schedule(time, move |cx| cx.tally(x, value));
        }
        model
    }));
    assert_says(&section(&page, "estimates"), "x share below 1 25% Minima and maxima");
    let plots = section(&page, "distributions");
    assert_says(&plots, "a (and 25% from 2 up) x by hour of the day");
    assert_says(&page, "M0.0,85.0 205.0,85.0 205.0,0.0 410.0,0.0");
}

#[test]
fn the_gain_from_sharing_random_numbers_is_given() {
    // The variances are 1 and 4 apart, and 1 in pairs.
    let scaled =
        |factor: f64| move |run: &Replication| with_value(run, "x", factor * run.number() as f64);
    let page = html(trial().replications(3).scenario("a", scaled(1.0)).scenario("b", scaled(2.0)));
    assert_says(&section(&page, "differences"), "was worth 5.0 times the replications");
}

#[test]
fn a_short_warm_up_is_called_out_and_a_daily_cycle_is_not() {
    let findings = |warm_up, level_at: fn(f64) -> f64| {
        let page = html(trial().length(1_000.0).warm_up(warm_up).scenario("a", move |run| {
            let mut model = run.model(());
            let level = model.level("x");
            for time in (0..1_000).map(f64::from) {
                model.schedule(time, move |cx| cx.set_level(level, level_at(time)));
            }
            model
        }));
        section(&page, "findings")
    };
    let filling = |time: f64| 10.0 - 10.0 * (-time / 60.0).exp();
    assert_says(&findings(10.0, filling), "The warm-up looks too short");
    assert_says(&findings(300.0, filling), "Nothing stands out");
    assert_says(&findings(10.0, |time| time % 24.0), "Nothing stands out");
}

#[test]
fn a_resource_that_is_recorded_by_itself_is_shown_without_its_chart() {
    statechart! {
        chart Shift for Till {
            initial Open;
            state Open;
        }
    }
    let page = html(trial().scenario("a", |run| {
        let mut model = run.model(());
        let till = model.add_single_resource(Till, Shift::CHART);
        model.record(till);
        model
    }));
    assert!(page.contains("Till#0: utilisation") && !page.contains("Shift"));
}

#[test]
fn a_large_sweep_is_a_heat_map_with_grouped_findings_and_folded_details() {
    #[derive(serde::Serialize, serde::Deserialize, PartialEq)]
    struct Plan {
        ovens: usize,
        gap: f64,
    }
    let sweep = trial()
        .length(20.0)
        .parameters(Plan { ovens: 1, gap: 1.0 })
        .vary("ovens", 1..=5)
        .vary("gap", [0.25, 0.5, 2.0, 3.0, 4.0]);
    let page = html(
        sweep
            .scenario("a", |run| {
                let &Plan { ovens, gap } = run.parameters();
                let mut model = bakery(run, 1, gap);
                model.record_value("loaves", ovens as f64 * 12.0 / gap);
                model
            })
            .maximise("loaves", 0.1)
            .at_most("Oven#0: messages left waiting", 1.0, 0.5),
    );
    assert_says(
        &section(&page, "scenarios"),
        "ovens 1 2 3 4 5 gap=0.25 48 96 144 192 240 gap=0.5 24",
    );
    assert_says(
        &section(&page, "findings"),
        "Oven#0 : in 10 of the 25 scenarios, such as ovens=1, gap=0.25",
    );
    assert_says(
        &section(&page, "best"),
        "in 9 of the scenarios. The nearest is ovens=2, gap=0.5 , with loaves 48",
    );
    assert_says(&page, "<section id=\"charts\"><details>");
}
