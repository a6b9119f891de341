//! A model with some of everything, which recording must leave as it is.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use statechart::prelude::*;
use statechart::space::petgraph::graph::UnGraph;
use statechart::space::{Edges, Grid, Layer, Moore, Network, NodeIndex, Plane};

use super::Contents;

pub const LENGTH: f64 = 40.0;
pub const ROADS: [(f64, f64); 5] = [(0.0, 0.0), (6.0, 0.0), (6.0, 4.0), (0.0, 4.0), (3.0, 7.0)];

#[derive(Default)]
pub struct Town {
    pub park: Grid,
    pub grass: Layer<u8>,
    pub sky: Plane,
    pub roads: Network,
    pub pumps: Option<AgentId<Pump>>,
    pub fuel: Tank,
    births: Level,
    alarms: u32,
}

#[derive(Agent, Debug)]
#[agent(world = Town)]
pub struct Rabbit {
    meals: u32,
}

statechart! {
    chart Warren for Rabbit {
        initial Alive;
        state Alive {
            initial Young;
            #[shuffle] every(1.0) {
                let (park, grass) = (cx.grid(cx.world().park), cx.world().grass);
                let Some(cell) = park.random_cell_around(cx.me(), Moore(1)) else { return };
                park.place(cx.me(), cell);
                park.set(grass, cell, park.get(grass, cell) + 1);
                self.meals += 1;
                if cx.chance(0.12) {
                    park.place(cx.spawn(Rabbit { meals: 0 }, Warren::CHART), cell);
                    cx.change_level(cx.world().births, 1.0);
                }
            }
            state Young { onCondition(self.meals > 3) => Old; }
            state Old { onRate(0.25) => Dead; }
        }
        final Dead;
    }
}

#[derive(Clone, Debug)]
pub struct Coo(u32);

#[derive(Agent, Debug, Default)]
#[agent(message = Coo, world = Town)]
pub struct Pigeon {
    heard: u32,
}

statechart! {
    chart Flight for Pigeon {
        initial Alive;
        parallel Alive {
            state Wings {
                initial Perched;
                state Perched { onTimeout(cx.exponential(1.0)) => Flying; }
                state Flying {
                    onAwait(cx.travel(cx.world().sky, cx.plane(cx.world().sky).random_point(), 3.0)) => Perched;
                    onExit { cx.pick_other().inspect(|&other| cx.send_after(cx.uniform(0.0, 1.0), other, Coo(self.heard))); }
                }
            }
            state Ears {
                initial Awake;
                state Awake {
                    onMessage(Coo(count)) { self.heard += count % 3 + 1; transitionTo(Asleep); }
                    onCondition(cx.world().alarms > 2) { self.heard += 100; }
                }
                state Asleep { defer(Coo(_)); onTimeout(3.0) => Awake; }
            }
        }
    }
}

#[derive(Agent)]
pub struct Pump;

impl AgentResource for Pump {}

#[derive(Agent)]
#[agent(world = Town)]
pub struct Van;

statechart! {
    chart Errand for Van {
        initial Driving;
        state Driving {
            onAwait(cx.travel(cx.world().roads, cx.network(cx.world().roads).random_node().unwrap(), 2.0)) => Refuelling;
        }
        state Refuelling {
            initial Queueing;
            seize(cx.world().pumps.unwrap()) => Filling;
            state Queueing;
            state Filling { onTimeout(cx.uniform(0.5, 2.0)) => Driving; }
        }
    }
}

pub fn town(seed: u64) -> Model<Town> {
    let mut model = Model::with_seed(Town::default(), seed);
    model.set_time_unit(Duration::from_secs(3600));
    let mut map =
        UnGraph::<(), f64>::from_edges([(0, 1, 6.0), (1, 2, 4.0), (2, 3, 6.0), (3, 0, 4.0)]);
    map.extend_with_edges([(2, 4, 4.2), (4, 3, 4.2)]);
    let park = model.add_grid("park", (14, 9), Edges::Wrapped);
    let grass = model.add_layer(park, "grazed", 0);
    let sky = model.add_plane("sky", (20.0, 10.0), Edges::Wrapped);
    let roads = model.add_network("roads", &map, |&length| length);
    (0..).zip(ROADS).for_each(|(node, at)| model.draw_node_at(roads, NodeIndex::new(node), at));
    let pumps = model.add_resource(Pump, None, 2);
    model.set_name(pumps, "pumps");
    let (fuel, births) = (model.add_tank("fuel", 30.0, 10.0), model.level("births"));
    *model.world_mut() =
        Town { park, grass, sky, roads, pumps: Some(pumps), fuel, births, alarms: 0 };
    model.with(|cx| {
        for _ in 0..12 {
            cx.grid(park)
                .place(cx.spawn(Rabbit { meals: 0 }, Warren::CHART), cx.grid(park).random_cell());
            cx.plane(sky)
                .place(cx.spawn(Pigeon::default(), Flight::CHART), cx.plane(sky).random_point());
        }
        (0..4).for_each(|node| {
            cx.network(roads).place(cx.spawn(Van, Errand::CHART), NodeIndex::new(node))
        });
        cx.tank(fuel).set_inflow(2.0);
    });
    model.arrivals(Arrivals::exponential(2.0), async move |p| {
        let _pump = p.seize(pumps, 1).await;
        p.drain(fuel, 5.0).await;
        p.delay(0.5).await;
        p.with(|cx| cx.world_mut().alarms += 1);
    });
    model
}

/// All that observers hear, and how the town ends.
fn story(seed: u64, replay: Option<Replay>) -> Vec<String> {
    let (mut model, story) = (town(seed), Rc::new(RefCell::new(Vec::new())));
    let tell = || {
        let story = story.clone();
        move |event: &ChartEvent| {
            story.borrow_mut().push(format!("{} {:?}", event.time, event.change))
        }
    };
    model.observe_all::<Rabbit>(tell());
    model.observe_all::<Pigeon>(tell());
    model.observe_all::<Van>(tell());
    let moves = story.clone();
    model.observe_spaces(move |event| moves.borrow_mut().push(format!("{:?}", event.movement)));
    model.record(model.world().pumps.unwrap());
    replay.map(|replay| model.begin_replay(replay)).transpose().unwrap();
    model.run_until(LENGTH).unwrap();
    story.borrow_mut().push(format!("{:?}", model.statistics()));
    story.borrow_mut().extend(model.agents::<Pigeon>().map(|pigeon| format!("{pigeon:?}")));
    model.finish().unwrap();
    story.take()
}

#[test]
fn recording_changes_nothing_that_happens() {
    for seed in 0..6 {
        let unrecorded = story(seed, None);
        assert!(unrecorded.len() > 1000);
        let all = Replay::new("");
        for replay in [all.clone(), all.clone().between(7.5, 19.0), all.only("Van")] {
            assert_eq!(story(seed, Some(replay)), unrecorded);
        }
    }
}

#[test]
fn a_seed_gives_the_same_page_however_the_run_is_cut_up() {
    let [whole, cut] = [1, 80].map(|parts| {
        let mut model = town(3);
        model.begin_replay(Replay::new("")).unwrap();
        (1..=parts)
            .for_each(|part| model.run_until(LENGTH * f64::from(part) / f64::from(parts)).unwrap());
        model.end_replay().to_html()
    });
    assert!(whole == cut);
}

#[test]
fn finishing_the_run_is_no_part_of_the_replay() {
    let [plain, finished] = [false, true].map(|finishes| {
        let mut model = town(3);
        model.begin_replay(Replay::new("")).unwrap();
        model.run_until(10.0).unwrap();
        finishes.then(|| model.finish().unwrap());
        model.end_replay().to_html()
    });
    assert!(plain == finished);
}

#[test]
fn a_replay_that_has_ended_leaves_no_observer_behind() {
    let mut model = town(1);
    model.begin_replay(Replay::new("first")).unwrap();
    model.run_until(2.0).unwrap();
    model.begin_replay(Replay::new("second")).unwrap();
    model.run_until(5.0).unwrap();
    assert_eq!((Contents::of(&model.end_replay()).span(), model.observer_count()), ([2.0, 5.0], 0));
    model.run_until(6.0).unwrap();
    assert_eq!(Contents::of(&model.end_replay()).span(), [6.0, 6.0]);
}
