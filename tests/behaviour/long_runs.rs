//! Runs of so many instants that a model updates an agent's own conditions and rates on the spot.

use statechart::prelude::*;

type Log = Vec<(f64, usize, &'static str)>;

#[derive(Agent, Default)]
#[agent(message = u32, world = Log)]
struct Drill {
    wear: u32,
    heat: u32,
}

impl Drill {
    fn note(&self, cx: &mut Cx<Self>, what: &'static str) {
        let line = (cx.now(), cx.me().index(), what);
        cx.world_mut().push(line);
    }
}

statechart! {
    chart Use for Drill {
        initial Both;
        onMessage(strain) { self.wear += strain; self.heat += 1; }
        parallel Both {
            state Bit {
                initial Sharp;
                state Sharp {
                    onEntry { self.wear = 0; }
                    every(f64::from(1 + self.heat % 3)) { self.wear += 1; }
                    onCondition(self.wear >= 12) { self.note(cx, "blunt"); transitionTo(Blunt); }
                }
                state Blunt { onTimeout(f64::from(self.wear % 2)) => Sharp; }
            }
            state Motor {
                initial Running;
                state Running {
                    onRate(f64::from(self.heat % 4)) { self.note(cx, "slip"); self.heat += 1; self.wear += 1; }
                    onRate(0.5) {
                        self.note(cx, "knock");
                        let (other, delay) = (cx.pick::<Self>().unwrap(), f64::from(self.wear % 2));
                        cx.send_after(delay, other, 2);
                        if cx.chance(0.1) { transitionTo(reenter(Running)); }
                    }
                }
            }
        }
    }
}

#[test]
fn own_conditions_and_rates_do_the_same_without_short_cuts() {
    let run = |seed, has_short_cuts: bool| {
        let mut model = Model::with_seed(Log::new(), seed);
        if !has_short_cuts {
            model.avoid_short_cuts();
        }
        (0..4).for_each(|_| _ = model.add(Drill::default(), Use::CHART));
        model.run_until(4000.0).unwrap();
        model.finish().unwrap();
        model.world().clone()
    };
    for seed in 0..3 {
        let (quick, plain) = (run(seed, true), run(seed, false));
        assert!(quick.len() > 15_000, "{}", quick.len());
        assert_eq!(quick.iter().zip(&plain).find(|(one, other)| one != other), None);
        assert_eq!(quick.len(), plain.len());
    }
}

#[test]
fn so_do_shared_rates_that_keep_changing() {
    statechart! {
        chart Share for Drill {
            initial Working;
            ignore(_);
            state Working {
                onRate((cx.world().len() % 3) as f64) { self.note(cx, "shared"); }
                every(1.0) { self.note(cx, "tick"); }
                onCondition(cx.world().len() % 7 == 0) { self.note(cx, "seventh"); transitionTo(Resting); }
            }
            state Resting { onTimeout(0.5) => Working; }
        }
    }
    let run = |prepare: fn(&mut Model<Log>)| {
        let mut model = Model::new(Log::new());
        prepare(&mut model);
        (0..4).for_each(|_| _ = model.add(Drill::default(), Share::CHART));
        model.run_until(1000.0).unwrap();
        model.world().clone()
    };
    let lines = run(|_| {});
    assert!(lines.iter().filter(|line| line.2 == "shared").count() > 1000);
    assert_eq!(lines, run(Model::avoid_short_cuts));
}

#[derive(Agent)]
struct Kiln;
impl AgentResource for Kiln {}

#[derive(Agent)]
#[agent(world = Vec<f64>)]
struct Potter {
    kiln: AgentId<Kiln>,
    shelf: Store<u32>,
}

statechart! {
    chart Firing for Potter {
        initial Idle;
        state Idle {
            onAwait(turns = { let shelf = self.shelf; async move |p| p.get(shelf).await }) => Loaded(turns);
        }
        state Loaded(turns_left: u32) {
            initial Cold;
            seize(self.kiln) => Hot;
            onPreempted => Cold;
            onDone { let now = cx.now(); cx.world_mut().push(now); transitionTo(Idle); }
            state Cold;
            state Hot {
                every(0.1) { *turns_left -= 1; }
                onCondition(*turns_left == 0) => Fired;
            }
            done Fired;
        }
    }
}

/// Three turns until the power goes at 0.3, and four after it is back at 0.5.
#[test]
fn a_kiln_with_a_daily_power_cut_finishes_at_the_same_time_each_day() {
    let mut model = Model::new(Vec::new());
    let (kiln, shelf) = (model.add_resource(Kiln, None, 1), model.add_store("shelf", None));
    model.resource(kiln).set_rule(CapacityRule::Preempt);
    model.schedule_capacity(kiln, Schedule::new([(0.0, 1), (0.3, 0), (0.5, 1)]).repeat_every(1.0));
    model.add(Potter { kiln, shelf }, Firing::CHART);
    model.arrivals(Arrivals::every(1.0), async move |p| p.put(shelf, 7).await);
    model.run_until(2001.0).unwrap();
    let expected: Vec<f64> = (1..=2000).map(|day| format!("{day}.9").parse().unwrap()).collect();
    assert_eq!(*model.world(), expected);
}
