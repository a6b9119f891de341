//! Random models of processes do the same with the short cuts as without.

use futures_util::future::join;
use statechart::prelude::*;

use crate::processes::{Diary, note};

const BELL: Signal = Signal::new("bell");

#[derive(Agent)]
struct Desk;
impl AgentResource for Desk {}

#[derive(Agent)]
#[agent(message = u32, world = Diary)]
struct Inbox;

/// Takes some messages before the processes see them, and competes with them for a desk.
#[derive(Agent)]
#[agent(message = u32, world = Diary)]
struct Clerk {
    desk: AgentId<Desk>,
}

statechart! {
    chart Errands for Clerk {
        initial Idle;
        defer(_);
        state Idle {
            onMessage(0) => Busy;
            onSignal(BELL) => Busy;
        }
        state Busy {
            initial Waiting;
            seize(self.desk) => Working;
            onTimeout(2.0) => Idle;
            state Waiting;
            state Working {
                onEntry {
                    let line = format!("{} the clerk works", cx.now());
                    cx.world_mut().lines.push(line);
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Office {
    desks: [AgentId<Desk>; 2],
    inbox: AgentId<Inbox>,
    clerk: AgentId<Clerk>,
    stores: [Store<u32>; 3],
}

fn below(p: &Process<Diary>, count: u32) -> u32 {
    p.uniform(0.0, count.into()) as u32
}

/// Mostly a whole number, so that much happens in one instant.
fn some_time(p: &Process<Diary>) -> f64 {
    if p.chance(0.8) { below(p, 3).into() } else { p.exponential(1.0) }
}

/// Does something at random, and says what came of it.
async fn act(p: &Process<Diary>, office: Office) -> String {
    let (desk, store) = (office.desks[below(p, 2) as usize], office.stores[below(p, 3) as usize]);
    let (number, time) = (below(p, 3), some_time(p));
    match below(p, 9) {
        0 => format!("waited {:?}", p.delay(time).await),
        1 | 2 => {
            let held = p.seize(desk, 1).priority(number as i32).within(time).await;
            note(p, format!("sees {} wait", p.with(|cx| cx.resource(desk).queue_len())));
            p.delay(some_time(p)).await;
            format!("held {}", held.is_some())
        }
        3 => format!("put {:?}", p.put(store, number).within(time).await),
        4 => format!("got {:?}", p.get(store).within(time).await),
        5 => {
            let message = p.receive(office.inbox, |&other| other != number).within(time);
            format!("received {:?}", message.await)
        }
        6 => format!("overheard {:?}", p.receive(office.clerk, |_| true).within(time).await),
        7 => format!("heard {:?}", p.signal(BELL).within(time).await),
        _ => {
            match below(p, 3) {
                0 => p.send(office.inbox, number),
                1 => p.send(office.clerk, number),
                _ => p.fire(BELL),
            }
            "told".into()
        }
    }
}

async fn work(p: &Process<Diary>, office: Office, name: u32) {
    for _ in 0..30 {
        let outcome = match below(p, 5) {
            0 => format!("{:?}", p.race(act(p, office), act(p, office)).await),
            1 => format!("{:?}", join(act(p, office), act(p, office)).await),
            2 => {
                p.process(async move |p| note(p, act(p, office).await));
                continue;
            }
            _ => act(p, office).await,
        };
        note(p, format!("{name}: {outcome}"));
    }
}

fn diary(seed: u64, prepare: fn(&mut Model<Diary>)) -> Vec<String> {
    let mut model = Model::with_seed(Diary::default(), seed);
    prepare(&mut model);
    let desks = [1, 2].map(|capacity| model.add_resource(Desk, None, capacity));
    let stores = [("hand", Some(0)), ("shelf", Some(2)), ("yard", None)]
        .map(|(name, capacity)| model.add_store(name, capacity));
    let (inbox, clerk) =
        (model.add(Inbox, None), model.add(Clerk { desk: desks[0] }, Errands::CHART));
    for name in 0..=seed as u32 % 8 {
        model.process(async move |p| work(p, Office { desks, inbox, clerk, stores }, name).await);
    }
    for end in [1.0, 7.5, 1000.0] {
        model.run_until(end).unwrap();
        model.world_mut().lines.push(format!("pause at {end}"));
    }
    model.world().lines.clone()
}

#[test]
fn processes_do_the_same_without_short_cuts() {
    let mut all = String::new();
    for seed in 0..200 {
        let lines = diary(seed, |_| {});
        assert_eq!(lines, diary(seed, Model::avoid_short_cuts), "seed {seed}");
        all.extend(lines);
    }
    for wait in ["put", "got", "received", "overheard", " heard"] {
        assert!(all.contains(&format!("{wait} Some")) && all.contains(&format!("{wait} None")));
    }
    assert!(["held true", "held false", "the clerk works"].iter().all(|line| all.contains(line)));
}

#[cfg(feature = "stats")]
#[test]
fn processes_do_the_same_when_their_resources_are_recorded() {
    for seed in 0..40 {
        assert_eq!(diary(seed, |_| {}), diary(seed, Model::record_all::<Desk>), "seed {seed}");
    }
}
