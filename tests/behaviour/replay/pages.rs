//! Writes the pages that `.ci/replay` opens, and what an unrecorded model says at random times.

use std::fs;
use std::path::Path;

use serde_json::{Value, json};
use statechart::prelude::*;
use statechart::space::{Location, NodeIndex};
use statechart::{LivesIn, ReplayPage};

use super::machines::{Switch, Toggle};
use super::town::{LENGTH, Pigeon, ROADS, Rabbit, Town, Van, town};
use super::{Contents, limits, machines, messages};

const MARKUP: &str = "</script><img src=x onerror=alert(1)><!-- \"&amp;'";

fn write(name: &str, contents: String) {
    let folder = Path::new(env!("CARGO_TARGET_TMPDIR")).join("replay");
    fs::create_dir_all(&folder).unwrap();
    fs::write(folder.join(name), contents).unwrap();
}

fn keep(name: &str, page: &ReplayPage) -> Contents {
    write(&format!("{name}.html"), page.to_html());
    Contents::of(page)
}

fn agents<A: LivesIn<Town>>(
    model: &Model<Town>,
    more: impl Fn(AgentId<A>, &A) -> (usize, Option<[f64; 2]>, Option<String>),
) -> Vec<Value> {
    let describe = |(id, agent)| {
        let ((space, point, data), states) = (more(id, agent), model.active_states(id));
        let (name, mail) = (format!("{id:?}"), model.mailbox_len(id));
        json!({ "name": name, "states": states, "space": space, "point": point, "data": data, "mail": mail })
    };
    model.agents::<A>().map(describe).collect()
}

fn truth(model: &Model<Town>) -> Value {
    let Town { park, grass, sky, roads, pumps, fuel, .. } = *model.world();
    let rabbits = agents::<Rabbit>(model, |id, rabbit| {
        let middle =
            model.grid(park).position(id).map(|(x, y)| [x, y].map(|it| f64::from(it) + 0.5));
        (0, middle, Some(format!("{rabbit:?}")))
    });
    let pigeons = agents::<Pigeon>(model, |id, pigeon| {
        (1, model.plane(sky).position(id).map(|at| [at.x, at.y]), Some(format!("{pigeon:?}")))
    });
    let between = |from: NodeIndex, to: NodeIndex, share: f64| {
        let (from, to) = (ROADS[from.index()], ROADS[to.index()]);
        [from.0 + share * (to.0 - from.0), from.1 + share * (to.1 - from.1)]
    };
    let vans = agents::<Van>(model, |id, _| {
        let point = model.network(roads).position(id).map(|location| match location {
            Location::At(node) => between(node, node, 0.0),
            Location::Between { from, to, share } => between(from, to, share),
        });
        (2, point, None)
    });
    let cells = (0..9).flat_map(|y| (0..14).map(move |x| model.grid(park).get(grass, (x, y))));
    let (cells, pumps): (Vec<_>, _) = (cells.collect(), model.resource(pumps.unwrap()));
    json!({
        "time": model.now(),
        "agents": ([rabbits, pigeons, vans].concat()),
        "cells": cells,
        "busy": pumps.busy(),
        "waiting": pumps.queue_len(),
        "fuel": model.tank(fuel).level(),
    })
}

#[test]
fn the_town_is_written_whole_and_in_a_window_with_the_truth_about_it() {
    for (name, from, until) in [("town", 0.0, LENGTH), ("window", 12.3, 20.0)] {
        let mut model = town(5);
        model.begin_replay(Replay::new("Town").between(from, until)).unwrap();
        model.run_until(LENGTH).unwrap();
        assert_eq!(keep(name, &model.end_replay()).span(), [from, until]);

        let mut random = fastrand::Rng::with_seed(1);
        let mut times: Vec<_> = (0..24).map(|_| from + (until - from) * random.f64()).collect();
        times.extend([from, 13.0, 17.0, until]);
        times.sort_by(f64::total_cmp);
        let mut model = town(5);
        let truths = times.into_iter().map(|time| {
            model.run_until(time).unwrap();
            truth(&model)
        });
        write(&format!("{name}.json"), truths.collect::<Value>().to_string());
    }
}

#[derive(Agent)]
struct Fork;

impl AgentResource for Fork {}

#[test]
fn a_deadlock_names_those_who_are_in_it() {
    let mut model = Model::new(());
    let [left, right, spare] = ["left", "right", "spare"].map(|name| {
        let fork = model.add_resource(Fork, None, 1);
        model.set_name(fork, name);
        fork
    });
    for (start, first, second) in [(0.0, spare, spare), (1.0, left, right), (1.5, right, left)] {
        model.process(async move |p| {
            p.delay(start).await;
            let _first = p.seize(first, 1).await;
            p.delay(if first == second { 100.0 } else { 1.0 }).await;
            let _second = p.seize(second, 1).await;
        });
    }
    let plan = r##"<svg xmlns="http://www.w3.org/2000/svg" width="300" height="100"><path d="M0 0h300v100H0z" fill="#fed"/></svg>"##;
    let replay = Replay::new("Forks")
        .background(plan)
        .place("left", (50.0, 50.0))
        .place("right", (250.0, 50.0));
    model.begin_replay(replay).unwrap();
    model.run_until(5.0).unwrap();
    model.finish().unwrap_err();
    assert_eq!(keep("deadlock", &model.end_replay()).concerned(), ["process 2", "process 3"]);
}

#[test]
fn an_error_names_its_process() {
    let mut model = Model::new(());
    let fork = model.add_resource(Fork, None, 1);
    for delay in [1.0, -1.0, 1.0] {
        model.process(async move |p| {
            let _held = p.seize(fork, 1).await;
            p.delay(delay).await;
        });
    }
    model.begin_replay(Replay::new("")).unwrap();
    model.run().unwrap_err();
    assert_eq!(Contents::of(&model.end_replay()).concerned(), ["process 2"]);
}

#[test]
fn users_text_never_reaches_the_page_as_markup() {
    #[derive(Agent, Debug)]
    #[agent(message = &'static str)]
    struct Sign(#[expect(dead_code, reason = "the page shows it")] &'static str);

    impl AgentResource for Sign {}

    let mut model = Model::new(());
    let sign = model.add_resource(Sign(MARKUP), None, 1);
    model.set_name(sign, MARKUP);
    model.level(MARKUP);
    model.add_store::<u8>(MARKUP, 1);
    model.schedule(1.0, move |cx| cx.send(sign, MARKUP));
    model.schedule(2.0, |cx| cx.fail(MARKUP));
    let replay =
        Replay::new(MARKUP).only(MARKUP).only(format!("not {MARKUP}")).place(MARKUP, (0.0, 0.0));
    model.begin_replay(replay).unwrap();
    model.run().unwrap_err();
    let page = model.end_replay();
    assert_eq!(keep("markup", &page).names(), [format!("{MARKUP} (Sign#0)")]);
    assert!(!page.to_html().contains("<img"));
}

#[test]
fn the_small_pages_are_written() {
    let mut model = messages::exchange();
    model.begin_replay(Replay::new("Exchange")).unwrap();
    model.run_until(10.0).unwrap();
    let mut switch = Machine::<Toggle>::new(Switch);
    switch.begin_replay(Replay::new("Switch")).unwrap();
    switch.start().unwrap();
    ["one", "two", "three"].into_iter().for_each(|word| switch.send(word).unwrap());
    for (name, page, agents) in [
        ("exchange", model.end_replay(), 4),
        ("machine", machines::used(Replay::new("Phone")).end_replay(), 1),
        ("switch", switch.end_replay(), 1),
        ("full", limits::overflowing(), 1),
        ("empty", Model::new(()).end_replay(), 0),
        #[cfg(feature = "check")]
        ("check", messages::failed_check(), 2),
    ] {
        assert_eq!(keep(name, &page).names().len(), agents);
    }
}
