//! Spawns and despawns, which a chart's own loop carries out where it can.

use std::cell::RefCell;
use std::rc::Rc;

use statechart::prelude::*;
use statechart::rand::RngExt;

type Log = Rc<RefCell<Vec<String>>>;

#[derive(Agent)]
#[agent(world = Log, message = u8)]
struct Beast<const KIND: u8>(Log);

impl<const KIND: u8> Drop for Beast<KIND> {
    fn drop(&mut self) {
        self.0.borrow_mut().push(format!("one of kind {KIND} is dropped"));
    }
}

fn note<const KIND: u8>(cx: &Cx<Beast<KIND>>, what: &str) {
    let (plain, fussy) = (cx.count(Plain::Alive), cx.count(Fussy::Alive));
    let (now, me, draw) = (cx.now(), cx.me(), cx.uniform(0.0, 1.0));
    cx.world().borrow_mut().push(format!("{now} {KIND} {me:?} {what} {draw} {plain} {fussy}"));
}

fn told(event: &ChartEvent) -> String {
    format!("{} {:?}", event.time, event.change)
}

fn bear<const KIND: u8>(cx: &Cx<impl Agent<World = Log>>) -> AgentId<Beast<KIND>> {
    let young = Beast(cx.world().clone());
    match cx.rng().random_range(0..12) {
        0 => cx.spawn(young, None),
        1 => cx.spawn(young, Fussy::CHART),
        2 | 3 => cx.spawn(young, Double::CHART),
        _ => cx.spawn(young, Plain::CHART),
    }
}

/// Does up to three things, of all the kinds that can come between two turns.
fn act<const KIND: u8>(cx: &mut Cx<Beast<KIND>>) {
    note(cx, "acts");
    let is_crowded = cx.count(Plain::Alive) > 40;
    for _ in 0..cx.rng().random_range(0..4) {
        let (other, log) = (cx.pick_other().unwrap_or(cx.me()), cx.world().clone());
        match cx.rng().random_range(if is_crowded { 0..12 } else { 2..20 }) {
            0 | 1 => cx.despawn(other),
            2 => cx.despawn(cx.me()),
            3 => cx.pick::<Beast<0>>().into_iter().for_each(|prey| cx.despawn(prey)),
            4 => cx.pick::<Beast<1>>().into_iter().for_each(|prey| cx.despawn(prey)),
            5 => cx.despawn(bear::<KIND>(cx)),
            6 => cx.send(other, 0),
            7 => cx.stop(other),
            8 => cx.start(other),
            9 => cx.set_name(other, "named"),
            10 if cx.chance(0.1) => {
                let watched = if cx.chance(0.5) { other } else { bear(cx) };
                cx.observe(watched, move |event| log.borrow_mut().push(told(event)));
            }
            11 => _ = bear::<0>(cx),
            12 => _ = bear::<1>(cx),
            _ => _ = bear::<KIND>(cx),
        }
    }
}

statechart! {
    chart Plain<const KIND: u8> for Beast<KIND> {
        initial Alive;
        ignore(_);
        state Alive {
            initial Young;
            state Young {
                onEntry { note(cx, "is born"); if cx.chance(0.1) { bear::<KIND>(cx); } }
                #[shuffle] every(1.0) { act(cx); if cx.chance(0.3) { transitionTo(Old); } }
            }
            state Old { #[shuffle] every(1.0) { act(cx); } }
        }
    }
}

statechart! {
    chart Double<const KIND: u8> for Beast<KIND> {
        initial Alive;
        ignore(_);
        state Alive {
            initial Awake;
            #[shuffle] every(1.0) { act(cx); }
            state Awake { #[shuffle] every(1.0) { act(cx); } }
        }
    }
}

statechart! {
    chart Fussy<const KIND: u8> for Beast<KIND> {
        initial Alive;
        onMessage(_) { note(cx, "hears"); }
        state Alive {
            #[shuffle] every(1.0) { act(cx); }
            onTimeout(2.5) { note(cx, "ages"); }
            onExit { note(cx, "dies"); }
        }
    }
}

#[derive(Agent)]
#[agent(world = Log)]
struct Warden;

statechart! {
    chart Census for Warden {
        initial Even;
        state Even { onCondition(cx.others::<Beast<0>>().count() % 2 == 1) => Odd; }
        state Odd {
            onEntry { cx.world().borrow_mut().push(format!("odd at {}", cx.now())); }
            onCondition(cx.others::<Beast<0>>().count().is_multiple_of(2)) => Even;
        }
    }
}

#[test]
fn a_run_is_the_same_without_short_cuts() {
    let run = |seed: u64, is_plain| {
        let log = Log::default();
        let mut model = Model::with_seed(log.clone(), seed);
        if is_plain {
            model.avoid_short_cuts();
        }
        for _ in 0..20 {
            model.add(Beast::<0>(log.clone()), Plain::CHART);
            model.add(Beast::<1>(log.clone()), Plain::CHART);
        }
        let heard = log.clone();
        match seed % 4 {
            0 => _ = model.add(Warden, Census::CHART),
            1 => {
                model.observe_all::<Beast<1>>(move |it| heard.borrow_mut().push(told(it)));
            }
            _ => {}
        }
        model.run_until(25.0).unwrap();
        let left = model.agents::<Beast<0>>().map(|(id, _)| (id, model.name(id)));
        let end = format!("{:?} {}", left.collect::<Vec<_>>(), model.dead_letters());
        (log.take(), end)
    };
    for seed in 0..24 {
        let (quick, plain) = (run(seed, false), run(seed, true));
        assert!(plain.0.len() > 1000, "seed {seed} has died out");
        quick.0.iter().zip(&plain.0).for_each(|(quick, plain)| assert_eq!(quick, plain, "{seed}"));
        assert_eq!((quick.0.len(), quick.1), (plain.0.len(), plain.1), "{seed}");
    }
}

#[derive(Agent)]
#[agent(world = Log, message = u8)]
struct Midge;

fn buzz(cx: &Cx<Midge>, what: &str) {
    let (now, me, alive) = (cx.now(), cx.me(), cx.count(Brood::Flying));
    cx.world().borrow_mut().push(format!("{now} {me:?} {what} {alive} {:?}", cx.pick::<Midge>()));
}

statechart! {
    chart Brood for Midge {
        initial Flying;
        onMessage(_) { buzz(cx, "hears"); }
        state Flying {
            onEntry { buzz(cx, "hatches"); }
            onTimeout(cx.exponential(1.0)) {
                if cx.count(Brood::Flying) > 30 {
                    cx.despawn(cx.pick().unwrap_or(cx.me()));
                }
                if cx.chance(0.3) {
                    cx.spawn(Midge, Brood::CHART);
                }
                if cx.chance(0.2) {
                    cx.send(cx.pick_other().unwrap_or(cx.me()), 0);
                }
                if cx.chance(0.5) { transitionTo(Resting) } else { transitionTo(Dead) }
            }
        }
        // The process starts ahead of what the step has asked for before.
        state Resting {
            onAwait(() = async move |p| p.with(|cx| cx.world().borrow_mut().push("rests".into()))) => Flying;
        }
        final Dead;
        onCompletion {
            buzz(cx, "dies");
            cx.spawn(Midge, Brood::CHART);
        }
    }
}

#[test]
fn so_is_a_run_of_timeouts_and_completions() {
    let run = |seed: u64, is_plain| {
        let log = Log::default();
        let mut model = Model::with_seed(log.clone(), seed);
        if is_plain {
            model.avoid_short_cuts();
        }
        (0..5).for_each(|_| _ = model.add(Midge, Brood::CHART));
        model.run_until(30.0).unwrap();
        (log.take(), model.count(Brood::Dead))
    };
    for seed in 0..8 {
        let (quick, plain) = (run(seed, false), run(seed, true));
        assert!(plain.1 > 100, "seed {seed} has died out");
        quick.0.iter().zip(&plain.0).for_each(|(quick, plain)| assert_eq!(quick, plain, "{seed}"));
        assert_eq!((quick.0.len(), quick.1), (plain.0.len(), plain.1), "{seed}");
    }
}

#[derive(Default)]
struct Turns {
    taken: usize,
    /// Of agents that were despawned before their turn.
    lost: usize,
}

#[derive(Agent)]
#[agent(world = Turns)]
struct Fly {
    /// The last round that it has had its turn in, or was born in.
    round: f64,
}

statechart! {
    chart Swarm for Fly {
        initial Buzzing;
        state Buzzing {
            #[shuffle] every(1.0) {
                assert_eq!(cx.now(), self.round + 1.0);
                self.round = cx.now();
                cx.world_mut().taken += 1;
                // For a while, flies only despawn themselves, and so no ticket is looked at.
                let victim = if self.round < 3.0 { cx.me() } else { cx.pick().unwrap() };
                if cx.chance(0.3) {
                    let is_due = victim != cx.me() && cx.agent(victim).unwrap().round < self.round;
                    cx.world_mut().lost += usize::from(is_due);
                    cx.despawn(victim);
                    cx.spawn(Fly { round: self.round }, Swarm::CHART);
                }
            }
        }
    }
}

#[test]
fn each_living_member_has_one_turn_also_among_more_than_fit_in_the_cache() {
    for flies in [5, 20_003] {
        let mut model = Model::new(Turns::default());
        (0..flies).for_each(|_| _ = model.add(Fly { round: 0.0 }, Swarm::CHART));
        model.run_until(5.0).unwrap();
        let Turns { taken, lost } = *model.world();
        assert_eq!((taken + lost, model.count(Swarm::Buzzing)), (5 * flies, flies));
        assert!(flies == 5 || lost > flies / 4, "{lost}");
    }
}
