//! Choosing what to record, and hearing what has been left out.

use statechart::Marker;
use statechart::prelude::*;

use super::Contents;
use super::town::{LENGTH, town};

fn record(replay: Replay) -> statechart::ReplayPage {
    let mut model = town(1);
    model.begin_replay(replay).unwrap();
    model.run_until(LENGTH).unwrap();
    model.end_replay()
}

#[test]
fn only_what_is_chosen_is_recorded() {
    let page = record(Replay::new("").only("Van").only("Pigeon#3").only("fuel").only("Vam"));
    let contents = Contents::of(&page);
    let agents: Vec<_> =
        contents.names().into_iter().filter(|name| !name.starts_with("process")).collect();
    assert_eq!(agents, ["Pigeon#3", "Van#0", "Van#1", "Van#2", "Van#3"]);
    assert_eq!(
        contents.json["stations"],
        serde_json::json!([{ "name": "fuel", "agent": u32::MAX }])
    );
    let [warning] = page.warnings() else { panic!("{:?}", page.warnings()) };
    assert!(warning.starts_with("`Vam` matches nothing"), "{warning}");
}

#[derive(Agent, Debug)]
struct Counter(u64);

statechart! {
    chart Counting for Counter {
        initial On;
        state On { every(1.0) { self.0 += 1; } }
    }
}

pub fn overflowing() -> statechart::ReplayPage {
    let mut model = Model::new(());
    let counter = model.add(Counter(0), Counting::CHART);
    model.begin_replay(Replay::new("Too long").limit_megabytes(1)).unwrap();
    model.run_until(100_000.0).unwrap();
    assert_eq!(model.agent(counter).unwrap().0, 100_000);
    model.end_replay()
}

#[test]
fn at_its_limit_the_recording_stops_and_says_so_and_the_run_goes_on() {
    let page = overflowing();
    let [_, end] = Contents::of(&page).span();
    assert!((10_000.0..30_000.0).contains(&end), "{end}");
    let said = format!(
        "its limit of 1 MB at time {end}, and leaves out the rest of the run, up to 100000"
    );
    assert!(page.warnings()[0].contains(&said) && page.to_html().contains(&said));
}

#[test]
fn a_window_that_the_run_never_reaches_is_reported() {
    let page = record(Replay::new("").between(50.0, 60.0));
    assert_eq!(Contents::of(&page).span(), [LENGTH; 2]);
    assert!(page.warnings()[0].contains("was to begin at 50"));
}

#[test]
fn a_marker_or_colour_for_nothing_is_reported() {
    let known = Replay::new("")
        .marker("Van", Marker::Square)
        .colour("Old", [0; 3])
        .colour("grazed", [0; 3]);
    let page = record(known.marker("Car", Marker::Square).colour("Olde", [0; 3]));
    let names: Vec<_> = page.warnings().iter().filter_map(|text| text.split('`').nth(1)).collect();
    assert_eq!(names, ["Car", "Olde"]);
}

#[test]
fn bad_settings_are_refused_and_the_model_runs_on() {
    let good = || Replay::new("");
    let mut model = town(1);
    for (bad, said) in [
        (good().between(5.0, 1.0), "from 5 until 1"),
        (good().between(0.0, f64::NAN), "until NaN"),
        (good().between(-1.0, 1.0), "from -1"),
        (good().limit_megabytes(0), "and not 0"),
        (good().limit_megabytes(351), "from 1 to 350 MB"),
        (good().place("gate", (f64::INFINITY, 0.0)), "the place `gate`"),
        (good().background("floor.png"), "the contents of a PNG"),
    ] {
        let error = model.begin_replay(bad).unwrap_err().to_string();
        assert!(error.contains(said), "{error}");
    }
    model.run_until(1.0).unwrap();
    let error = model.end_replay().save("no/such/folder/page.html").unwrap_err();
    assert!(error.to_string().contains("no/such/folder/page.html"));
}
