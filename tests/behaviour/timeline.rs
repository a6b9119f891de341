//! Agents' states as a Chrome trace.

use std::cell::RefCell;
use std::collections::BTreeMap;
use std::io::{self, Write};
use std::rc::Rc;
use std::time::Duration;

use serde_json::Value;
use statechart::prelude::*;

#[derive(Agent)]
struct Van;

statechart! {
    chart Round for Van {
        initial Out;

        state Out {
            initial Drive;
            onTimeout(5.0) => Home;

            state Drive { onTimeout(2.0) => Unload; }
            state Unload;
        }
        final Home;
    }
}

#[derive(Agent)]
struct Guard;

statechart! {
    chart Watch for Guard {
        initial Posted;

        parallel Posted {
            state Legs {
                initial Walk;
                state Walk { onTimeout(2.0) => Stand; }
                state Stand { onTimeout(2.0) => Walk; }
            }
            state Eyes {
                initial Left;
                state Left { onTimeout(3.0) => Right; }
                state Right;
            }
        }
    }
}

#[derive(Clone, Default)]
struct File(Rc<RefCell<Vec<u8>>>);

impl Write for File {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.borrow_mut().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

/// Each track as `name: State(begin Inner(begin end) end)`, in seconds. Slices must nest and be closed.
pub fn tracks_in(json: &[u8]) -> Vec<String> {
    let events: Vec<Value> = serde_json::from_slice(json).unwrap();
    let mut tracks = BTreeMap::<u64, (String, Vec<&str>)>::new();
    for event in events.iter().filter(|event| event["name"] != "process_name") {
        let (text, open) = tracks.entry(event["tid"].as_u64().unwrap()).or_default();
        let name = event["name"].as_str().unwrap();
        let seconds = || event["ts"].as_f64().unwrap() / 1e6;
        match event["ph"].as_str().unwrap() {
            "M" => *text += &format!("{}:", event["args"]["name"].as_str().unwrap()),
            "B" => {
                open.push(name);
                *text += &format!(" {name}({}", seconds());
            }
            phase => {
                assert_eq!((phase, open.pop()), ("E", Some(name)));
                *text += &format!(" {})", seconds());
            }
        }
    }
    assert!(tracks.values().all(|(_, open)| open.is_empty()));
    tracks.into_values().map(|(text, _)| text).collect()
}

/// Runs `script`, and finishes the timeline.
fn traced(script: impl FnOnce(&mut Model<()>, &Timeline)) -> Vec<String> {
    let (mut model, file) = (Model::new(()), File::default());
    let timeline = Timeline::new(file.clone());
    script(&mut model, &timeline);
    timeline.finish(&model).unwrap();
    tracks_in(&file.0.borrow())
}

#[test]
fn a_chosen_agents_states_nest_and_a_final_state_lasts_to_the_end() {
    let tracks = traced(|model, timeline| {
        model.add(Van, Round::CHART);
        let van = model.add(Van, Round::CHART);
        model.trace(van, timeline);
        model.run_until(8.0).unwrap();
    });
    assert_eq!(tracks, ["Van#1: Out(0 Drive(0 2) Unload(2 5) 5) Home(5 8)"]);
}

#[test]
fn each_region_has_a_track() {
    let tracks = traced(|model, timeline| {
        model.add(Van, Round::CHART);
        model.add(Guard, Watch::CHART);
        model.trace_all::<Guard>(timeline);
        model.run_until(5.0).unwrap();
    });
    let expected = [
        "Guard#0: Posted(0 5)",
        "Guard#0 / Legs: Legs(0 Walk(0 2) Stand(2 4) Walk(4 5) 5)",
        "Guard#0 / Eyes: Eyes(0 Left(0 3) Right(3 5) 5)",
    ];
    assert_eq!(tracks, expected);
}

#[test]
fn a_stop_leaves_a_gap_and_a_restart_uses_the_same_track() {
    let tracks = traced(|model, timeline| {
        let van = model.add(Van, Round::CHART);
        model.trace(van, timeline);
        model.schedule(1.0, move |cx| cx.stop(van));
        model.schedule(2.0, move |cx| cx.start(van));
        model.schedule(8.0, move |cx| cx.start(van));
        model.run_until(9.0).unwrap();
    });
    let expected =
        "Van#0: Out(0 Drive(0 1) 1) Out(2 Drive(2 4) Unload(4 7) 7) Home(7 8) Out(8 Drive(8 9) 9)";
    assert_eq!(tracks, [expected]);
}

#[test]
fn a_despawn_ends_the_track_and_the_next_agent_gets_another() {
    let tracks = traced(|model, timeline| {
        model.trace_everyone(timeline);
        model.run_until(0.0).unwrap();
        let van = model.with(|cx| cx.spawn(Van, Round::CHART));
        model.schedule(1.0, move |cx| cx.despawn(van));
        model.schedule(2.0, |cx| _ = cx.spawn(Van, Round::CHART));
        model.run_until(9.0).unwrap();
    });
    let expected =
        ["Van#0: Out(0 Drive(0 1) 1)", "Van#0v1: Out(2 Drive(2 4) Unload(4 7) 7) Home(7 7)"];
    assert_eq!(tracks, expected);
}

#[test]
fn an_agent_chosen_late_and_twice_is_shown_once_from_then_on() {
    let tracks = traced(|model, timeline| {
        let van = model.add(Van, Round::CHART);
        model.run_until(1.0).unwrap();
        model.trace_all::<Van>(timeline);
        model.run_until(1.5).unwrap();
        model.trace(van, timeline);
        model.run_until(3.0).unwrap();
    });
    assert_eq!(tracks, ["Van#0: Out(1 Drive(1 2) Unload(2 3) 3)"]);
}

#[test]
fn names_stay_text_and_times_follow_the_unit() {
    let tracks = traced(|model, timeline| {
        let van = model.add(Van, Round::CHART);
        model.set_name(van, "\"}]\\\n");
        model.set_time_unit(Duration::from_secs(60));
        model.trace(van, timeline);
        model.run_until(1.0).unwrap();
    });
    assert_eq!(tracks, ["\"}]\\\n (Van#0): Out(0 Drive(0 60) 60)"]);
}

#[test]
fn a_timeline_dropped_after_an_error_is_complete() {
    let (mut model, file) = (Model::new(()), File::default());
    let timeline = Timeline::new(file.clone());
    model.add(Van, Round::CHART);
    model.trace_everyone(&timeline);
    model.schedule(3.0, |cx| cx.fail("flat tyre"));
    model.run().unwrap_err();
    drop(timeline);
    assert_eq!(tracks_in(&file.0.borrow()), ["Van#0: Out(0 Drive(0 2) Unload(2 2) 2)"]);
}

#[test]
fn whole_events_are_written_during_the_run() {
    let (mut model, file) = (Model::new(()), File::default());
    let timeline = Timeline::new(file.clone());
    model.add(Guard, Watch::CHART);
    model.trace_everyone(&timeline);
    model.run_until(4000.0).unwrap();
    let before = file.0.borrow().len();
    serde_json::from_slice::<Value>(&[&file.0.borrow(), &b"]"[..]].concat()).unwrap();
    timeline.finish(&model).unwrap();
    assert!(before > file.0.borrow().len() * 9 / 10);
}

#[test]
fn a_full_disk_is_reported_at_the_end_and_spares_the_run() {
    let mut model = Model::new(());
    let timeline = Timeline::new(io::Cursor::new([0; 100]));
    model.add(Guard, Watch::CHART);
    model.trace_everyone(&timeline);
    model.run_until(4000.0).unwrap();
    let error = timeline.finish(&model).unwrap_err();
    assert!(error.to_string().starts_with("cannot write the timeline"));
}

#[test]
fn a_run_too_long_for_the_format_is_cut_short_with_an_error() {
    let (mut model, file) = (Model::new(()), File::default());
    let timeline = Timeline::new(file.clone());
    model.set_time_unit(Duration::from_secs(4_000_000_000));
    model.add(Van, Round::CHART);
    model.trace_everyone(&timeline);
    model.run().unwrap();
    let error = timeline.finish(&model).unwrap_err();
    assert!(error.to_string().contains("285 years"));
    assert!(tracks_in(&file.0.borrow())[0].ends_with("Unload(8000000000 8000000000) 8000000000)"));
}

#[test]
fn a_second_model_is_refused() {
    let (mut first, mut second) = (Model::new(()), Model::new(()));
    let timeline = Timeline::new(io::sink());
    first.trace_everyone(&timeline);
    second.trace_everyone(&timeline);
    first.run().unwrap();
    assert!(second.run().unwrap_err().to_string().contains("another model"));
}

#[test]
fn a_file_that_cannot_be_created_is_named() {
    let error = Timeline::create("no such folder/run.json").unwrap_err();
    assert!(error.to_string().contains("no such folder/run.json"));
}

#[test]
fn processes_grants_queue_lengths_and_stores_are_shown() {
    #[derive(Agent)]
    struct Till;
    impl AgentResource for Till {}

    let (mut model, file) = (Model::new(()), File::default());
    let (till, bags) = (model.add_resource(Till, None, 1), model.add_store("a \"bag\"", None));
    for priority in [0, 1] {
        model.process(async move |p| {
            p.delay(priority).await;
            let _held = p.seize(till, 1).priority(priority).preempting().await;
            p.delay(2.0).await;
            p.put(bags, ()).await;
        });
    }
    let timeline = Timeline::new(file.clone());
    model.trace_everyone(&timeline);
    model.trace_processes(&timeline);
    model.run().unwrap();
    timeline.finish(&model).unwrap();

    let events: Vec<Value> = serde_json::from_slice(&file.0.borrow()).unwrap();
    let shown = |phase: &str, name: &str| -> Vec<String> {
        let is_wanted =
            |one: &&Value| one["ph"] == phase && one["name"].as_str().unwrap().contains(name);
        let line = |one: &Value| {
            let what = if phase == "C" { &one["args"]["value"] } else { &one["name"] };
            format!("{} {what}", one["ts"].as_f64().unwrap() / 1e6).replace('"', "")
        };
        events.iter().filter(is_wanted).map(line).collect()
    };
    let victim = ["0 waits for", "0 holds", "1 pre-empted from", "3 holds"];
    assert_eq!(
        shown("b", "process 0"),
        victim.map(|one| one.replacen(' ', " process 0 ", 1) + " Till#0")
    );
    assert_eq!(shown("b", "").len(), shown("e", "").len());
    assert_eq!(shown("C", "queue length"), ["1 1.0", "3 0.0"]);
    assert_eq!(shown("C", "contents"), ["3 1.0", "4 2.0"]);
    let ends: Vec<_> = shown("E", "timeline.rs").iter().map(|line| line[..1].to_owned()).collect();
    assert_eq!((shown("B", "timeline.rs").len(), ends.join(" ")), (2, "3 4".into()));
}
