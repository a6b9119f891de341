//! Long runs do not grow.

use std::time::Duration;

use allocation_counter::measure;
use statechart::prelude::*;

use crate::probe::*;

#[test]
fn a_machine_allocates_nothing_in_a_steady_state() {
    statechart! {
        chart Everything for Probe {
            initial On;
            defer(_);
            parallel On {
                onMessage(Back) => Off;
                state Work {
                    initial Idle;
                    state Idle { onMessage(Job(_)) => Busy; }
                    state Busy {
                        onEntry { self.count += 1; cx.fire(BELL); cx.send_after(0.5, cx.me(), Go); }
                        #[resume] onTimeout(0.1) => Idle;
                    }
                }
                state Clock { every(0.25) {} onRate(3.0) {} onSignal(BELL) {} ignore(Go); }
            }
            state Off { onCondition(isIn(Off)) => deepHistory(On); }
        }
    }
    let mut machine = Machine::<Everything>::new(Probe::default());
    machine.start().unwrap();
    let mut rounds = |count| {
        for _ in 0..count {
            (0..8).map(Job).chain([Back]).for_each(|note| machine.send(note).unwrap());
            machine.advance(Duration::from_secs(1)).unwrap();
        }
    };
    assert!(measure(|| rounds(3)).count_total > 0);
    assert_eq!(measure(|| rounds(200)).count_total, 0);
    assert_eq!(machine.agent().count, 9 * 203);
}

statechart! {
    /// Leaves after about 1, with a trigger of each kind armed and a message waiting.
    chart Visit for Probe {
        initial Staying;
        defer(_);
        state Staying {
            initial Browsing;
            onEntry {
                cx.set_name(cx.me(), "visitor");
                cx.send(cx.me(), Go);
                cx.send_after(1.0, cx.me(), Back);
                cx.world_mut().level += 1.0;
            }
            onTimeout(1e9) => Gone;
            onSignal(BELL.at(cx.world().level as usize)) {}
            onCondition(cx.world().level < 0.0) {}
            onRate(1e-9) {}
            state Browsing {
                onCondition(self.count > 0 || cx.count(Visit::Browsing) == 0 || !cx.is_in(cx.me(), Visit::Browsing)) {}
                onRate(1.0) => Gone;
            }
        }
        final Gone;
    }
}

statechart! {
    chart Door for Probe {
        initial Open;
        ignore(_);
        state Open {
            every(cx.exponential(0.1)) { cx.spawn(Probe::default(), Visit::CHART); }
            // Its timeout is always cancelled, long before it is due.
            initial Watching;
            state Watching { onTimeout(1e9) {} onRate(10.0) => reenter(Watching); }
        }
    }
}

#[test]
fn memory_stays_flat_while_agents_come_and_go() {
    // A visitor accounts for four events or so, which makes ten million in a release build.
    let visitors = if cfg!(debug_assertions) { 30_000.0 } else { 2_500_000.0 };
    let (mut model, _) = crowd::<1>(Door::CHART);
    model.run_until(1000.0).unwrap();
    let growth = measure(|| model.run_until(1000.0 + visitors / 10.0).unwrap()).bytes_current;
    assert!(model.count(Visit::Gone) as f64 > visitors);
    // Keeping as little as two bytes for each visitor would exceed this.
    assert!(growth < 50_000, "{growth} bytes");
}

#[test]
#[cfg(feature = "process")]
fn so_it_does_while_processes_come_and_go_and_their_waits_are_cut_short() {
    #[derive(Agent)]
    struct Clerk;
    impl AgentResource for Clerk {}

    let customers = if cfg!(debug_assertions) { 3e4 } else { 2.5e6 };
    let mut model = Model::new(0.0);
    let clerk = model.add_single_resource(Clerk, None);
    model.arrivals(Arrivals::exponential(1.0), async move |p| {
        let number = p.with(|cx| *cx.world());
        // Each of these deadlines is cancelled, long before it is due.
        p.until(move |cx| *cx.world() >= number).within(1e9).await;
        let held = p.seize(clerk, 1).within(1e9).await.unwrap();
        p.signal(BELL.at(number as usize)).within(0.5).await;
        held.release();
        p.with(|cx| *cx.world_mut() += 1.0);
    });
    model.run_until(10_000.0).unwrap();
    let growth = measure(|| model.run_until(10_000.0 + customers).unwrap()).bytes_current;
    assert!(*model.world() > customers);
    assert!(growth < 50_000, "{growth} bytes");
}

#[test]
#[cfg(feature = "process")]
fn so_it_does_while_triggers_that_skip_the_calendar_fire_beside_a_far_timeout() {
    #[derive(Agent)]
    #[agent(world = u32)]
    struct Packer {
        belt: Store<()>,
    }

    statechart! {
        chart Packing for Packer {
            initial OnShift;
            state OnShift {
                initial Taking;
                onTimeout(1e9) {}
                state Taking {
                    onAwait({ let belt = self.belt; async move |p| p.get(belt).await }) => reenter(Taking);
                }
            }
        }
    }

    statechart! {
        chart Feeding for Packer {
            initial OnShift;
            state OnShift {
                onTimeout(1e9) {}
                onRate(f64::from(1 + cx.world() % 2)) {
                    *cx.world_mut() += 1;
                    cx.store(self.belt).try_put(()).unwrap();
                }
            }
        }
    }

    let mut model = Model::new(0);
    let belt = model.add_store("belt", None);
    model.add(Packer { belt }, Packing::CHART);
    model.add(Packer { belt }, Feeding::CHART);
    model.run_until(5000.0).unwrap();
    let growth = measure(|| model.run_until(50_000.0).unwrap()).bytes_current;
    assert!(*model.world() > 60_000 && model.store(belt).is_empty());
    assert!(growth < 100_000, "{growth} bytes");
}
