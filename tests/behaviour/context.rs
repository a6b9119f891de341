//! What `cx` shows of the other agents, and its draws.

use statechart::prelude::*;
use statechart::rand_distr::Normal;

use crate::probe::*;

statechart! {
    chart Curious for Probe {
        initial Idle;
        ignore(_);
        state Idle {
            onMessage(Go) {
                for (id, other) in cx.others::<Probe>() {
                    assert_eq!(cx.agent(id).unwrap().count, other.count);
                    say(cx, format!("{id:?}={}", other.count));
                }
            }
            onMessage(Back) => Busy;
            onMessage(Job(picks)) {
                for _ in 0..picks {
                    say(cx, cx.pick_other().map_or("nobody".into(), |id| id.index().to_string()));
                }
            }
        }
        state Busy {
            onEntry { say(cx, cx.count(Curious::Busy)); say(cx, cx.is_in(cx.me(), Curious::Busy)); }
        }
    }
}

#[test]
fn others_are_the_live_agents_but_the_acting_one_by_index() {
    let (mut model, ids) = crowd::<5>(Curious::CHART);
    for (id, count) in ids.into_iter().zip(10..) {
        model.agent_mut(id).unwrap().count = count;
    }
    model.with(|cx| {
        assert_eq!(cx.others::<Probe>().count(), 5);
        cx.despawn(ids[3]);
        cx.send(ids[1], Go);
    });
    assert_eq!(trace_until(&mut model, 0.0), ["0: Probe#0=10 Probe#2=12 Probe#4=14"]);
}

#[test]
fn an_agent_reads_the_types_added_before_and_after_its_own() {
    #[derive(Agent)]
    struct Sign(&'static str);
    #[derive(Agent)]
    struct Absent;
    #[derive(Agent)]
    #[agent(world = Lab)]
    struct Reader(AgentId<Probe>);
    statechart! {
        chart Read for Reader {
            initial On;
            state On {
                onEntry {
                    say(cx, cx.agent(self.0).unwrap().count);
                    cx.others::<Sign>().for_each(|(_, sign)| say(cx, sign.0));
                    say(cx, format!("{},{:?}", cx.others::<Absent>().count(), cx.pick::<Absent>()));
                }
            }
        }
    }
    let mut model = Model::new(Lab::default());
    let probe = model.add(Probe { count: 7 }, None);
    model.add(Reader(probe), Read::CHART);
    model.add(Sign("north"), None);
    model.add(Sign("south"), None);
    assert_eq!(trace_until(&mut model, 0.0), ["0: 7 north south 0,None"]);
}

#[test]
fn count_and_is_in_include_the_state_being_entered() {
    let (mut model, ids) = crowd::<2>(Curious::CHART);
    model.with(|cx| ids.into_iter().for_each(|id| cx.send(id, Back)));
    assert_eq!(trace_until(&mut model, 0.0), ["0: 1 true 2 true"]);
}

/// Checks that each of the `expected` indices, and no other, has its share of the picks.
#[track_caller]
fn assert_even(picks: impl Iterator<Item = usize>, expected: &[usize]) {
    let picks = Vec::from_iter(picks);
    assert!(picks.iter().all(|pick| expected.contains(pick)));
    let mean = picks.len() as f64 / expected.len() as f64;
    for index in expected {
        let count = picks.iter().filter(|&pick| pick == index).count() as f64;
        assert!((count - mean).abs() < 4.0 * mean.sqrt(), "{index} was picked {count} times");
    }
}

#[test]
fn picks_are_uniform_among_the_live_and_pick_other_is_never_the_caller() {
    let (mut model, ids) = crowd::<6>(Curious::CHART);
    model.with(|cx| {
        cx.despawn(ids[1]);
        cx.despawn(ids[4]);
        cx.send(ids[2], Job(3000));
    });
    let line = trace_until(&mut model, 0.0).remove(0);
    assert_even(line.split(' ').skip(1).map(|word| word.parse().unwrap()), &[0, 3, 5]);
    model.with(|cx| {
        assert_even((0..3000).map(|_| cx.pick::<Probe>().unwrap().index()), &[0, 2, 3, 5])
    });
}

#[test]
fn a_lone_agent_has_no_other_to_pick() {
    assert_eq!(play::<Curious>(&[(1.0, Send(Job(1)))])[1..], ["1: nobody"]);
}

#[test]
fn draws_have_the_means_and_variances_of_their_distributions() {
    const DRAWS: usize = 20_000;
    type Draw = fn(&Cx<Outside<()>>) -> f64;
    let cases: [(Draw, f64, f64); 4] = [
        (|cx| cx.exponential(3.0), 3.0, 9.0),
        (|cx| cx.uniform(2.0, 8.0), 5.0, 3.0),
        (|cx| cx.chance(0.2).into(), 0.2, 0.16),
        (|cx| cx.sample(&Normal::new(-1.0, 2.0).unwrap()), -1.0, 4.0),
    ];
    for (draw, mean, variance) in cases {
        let errors = Model::new(()).with(|cx| Vec::from_iter((0..DRAWS).map(|_| draw(cx) - mean)));
        let moment =
            |power| errors.iter().map(|error| error.powi(power)).sum::<f64>() / DRAWS as f64;
        assert!(moment(1).abs() < 4.0 * (variance / DRAWS as f64).sqrt(), "mean {mean}");
        assert!((moment(2) / variance - 1.0).abs() < 0.08, "variance {variance}");
    }
}

#[test]
fn draws_take_the_ends_of_their_ranges() {
    let mut model = Model::new(());
    let draws = model.with(|cx| (cx.chance(0.0), cx.chance(1.0), cx.uniform(2.0, 2.0)));
    assert_eq!(draws, (false, true, 2.0));
    model.run().unwrap();
}

#[test]
fn draws_and_sends_can_borrow_from_the_world_and_a_block_can_hand_cx_to_a_method() {
    struct Town {
        delay: Normal<f64>,
        friends: Vec<AgentId<Gossip>>,
    }
    #[derive(Agent, Default)]
    #[agent(message = (), world = Town)]
    struct Gossip {
        heard_at: Option<f64>,
    }
    impl Gossip {
        fn tell(&mut self, cx: &mut Cx<Self>) {
            self.heard_at = Some(cx.now());
            for &friend in &cx.world().friends {
                cx.send_after(cx.sample(&cx.world().delay), friend, ());
            }
        }
    }
    statechart! {
        chart Rumour for Gossip {
            initial Unaware;
            ignore(_);
            state Unaware { onMessage(()) => Aware; }
            state Aware { onEntry { self.tell(cx); } }
        }
    }
    let (delay, friends) = (Normal::new(2.0, 0.0).unwrap(), Vec::new());
    let mut model = Model::new(Town { delay, friends });
    let ids = [(); 2].map(|()| model.add(Gossip::default(), Rumour::CHART));
    model.world_mut().friends.extend(ids);
    model.schedule(1.0, move |cx| cx.send(ids[0], ()));
    model.run().unwrap();
    assert_eq!(ids.map(|id| model.agent(id).unwrap().heard_at), [Some(1.0), Some(3.0)]);
}
