//! Saving a machine, and restoring it into the same chart or a later one.

use std::time::Duration;

use serde::{Deserialize, Serialize};
use statechart::prelude::*;
use statechart::{Chart, ErrorKind, Snapshot};

use super::SECOND;

const ALARM: Signal = Signal::new("alarm");
const DRILL: Signal = Signal::new("drill");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Key {
    Pause,
    Resume,
    Rinse,
    Remind,
}

#[derive(Agent, Clone, Default, Serialize, Deserialize)]
#[agent(message = Key, output = String, world = u32)]
struct Washer {
    entries: u32,
    me: Option<AgentId<Washer>>,
}

statechart! {
    chart Cycle for Washer {
        initial Running;
        defer(Key::Rinse);
        onMessage(Key::Remind) { cx.emit("reminder".into()); }
        ignore(_);
        state Running {
            initial Filling;
            onMessage(Key::Pause) => Paused;
            onSignal(ALARM) { cx.emit("alarm".into()); }
            every(4) { cx.emit("blink".into()); }
            every(7) { cx.emit("beep".into()); }
            state Filling {
                onEntry {
                    self.entries += 1;
                    self.me = Some(cx.me());
                    cx.send_after(9, cx.me(), Key::Remind);
                }
                onTimeout(2) => Washing;
            }
            state Washing {
                onEntry { self.entries += 1; }
                onCondition(*cx.world() > 60) { cx.emit("hot".into()); }
                #[resume] onTimeout(10) => Done;
            }
        }
        state Paused { onMessage(Key::Resume) => history(Running); }
        state Done { onMessage(Key::Rinse) { cx.send(self.me.unwrap(), Key::Remind); } }
    }
}

/// Five seconds in: one blink is undrained, `Washing` has seven seconds left and a rinse waits.
fn washing() -> Machine<Cycle> {
    let mut machine = Machine::new(Washer::default());
    machine.start().unwrap();
    machine.send(Key::Rinse).unwrap();
    machine.advance(SECOND * 5).unwrap();
    machine
}

fn json<C: Chart<Agent = Washer, Data = ()>>(machine: &Machine<C>) -> String {
    serde_json::to_string(&machine.snapshot().unwrap()).unwrap()
}

fn restore<C: Chart<Agent = Washer, Data = ()>>(text: &str) -> Result<Machine<C>, Error> {
    Machine::restore(serde_json::from_str(text).unwrap(), 0)
}

fn outputs_until<C: Chart<Agent = Washer, Data = ()>>(
    machine: &mut Machine<C>,
    second: u32,
) -> String {
    machine.advance(SECOND * second - machine.now()).unwrap();
    machine.outputs().collect::<Vec<_>>().join(" ")
}

fn misfit<C: Chart<Agent = Washer, Data = ()>>(text: &str) -> String {
    match restore::<C>(text).map(drop).unwrap_err().kind() {
        ErrorKind::BadSnapshot(text) => text.clone(),
        other => panic!("{other}"),
    }
}

#[test]
fn a_restored_machine_goes_on_where_it_was_with_its_id_and_without_entry_blocks() {
    let mut machine = restore::<Cycle>(&json(&washing())).unwrap();
    assert_eq!((machine.state(), machine.now()), (Some(Cycle::Washing), SECOND * 5));
    assert_eq!((machine.agent().entries, machine.mailbox_len()), (2, 1));
    assert_eq!(machine.next_deadline(), Some(SECOND * 7));
    machine.fire(ALARM).unwrap();
    // At 12 the timeout is older than the blink. The rinse then sends to the id in the agent.
    assert_eq!(outputs_until(&mut machine, 12), "blink alarm beep blink reminder reminder");
}

#[test]
fn a_snapshot_of_version_1_opens_in_text_and_in_binary() {
    let text = include_str!("snapshot_1.json");
    let binary = postcard::from_bytes(include_bytes!("snapshot_1.postcard")).unwrap();
    for machine in [restore::<Cycle>(text), Machine::restore(binary, 0)] {
        let outputs = outputs_until(&mut machine.unwrap(), 12);
        assert_eq!(outputs, "blink beep blink reminder reminder");
    }
    let later = text.replace("\"version\": 1", "\"version\": 2");
    let error = serde_json::from_str::<Snapshot<Cycle>>(&later).map(drop).unwrap_err();
    assert!(error.to_string().contains("format version 2, and this program reads version 1"));
}

#[test]
fn history_and_the_time_of_a_paused_timeout_are_kept() {
    let mut machine = washing();
    machine.send(Key::Pause).unwrap();
    outputs_until(&mut machine, 100);
    let mut machine = restore::<Cycle>(&json(&machine)).unwrap();
    machine.send(Key::Resume).unwrap();
    machine.advance(SECOND * 7 - Duration::from_nanos(1)).unwrap();
    assert_eq!(machine.state(), Some(Cycle::Washing));
    machine.advance(Duration::from_nanos(1)).unwrap();
    assert_eq!(machine.state(), Some(Cycle::Done));
}

#[test]
fn a_condition_that_has_fired_stays_fired_and_an_armed_one_sees_the_new_world() {
    let mut machine = washing();
    for expected in ["blink hot", ""] {
        machine = Machine::restore(serde_json::from_str(&json(&machine)).unwrap(), 90).unwrap();
        assert_eq!(outputs_until(&mut machine, 5), expected);
    }
}

#[test]
fn a_machine_that_has_not_started_or_has_stopped_is_restored_so() {
    let mut fresh = Machine::<Cycle>::new(Washer::default());
    fresh.send(Key::Pause).unwrap();
    let mut fresh = restore::<Cycle>(&json(&fresh)).unwrap();
    assert_eq!(fresh.state(), None);
    fresh.start().unwrap();
    assert_eq!(fresh.state(), Some(Cycle::Paused));

    let mut stopped = washing();
    stopped.stop().unwrap();
    let mut stopped = restore::<Cycle>(&json(&stopped)).unwrap();
    assert_eq!((stopped.state(), stopped.is_running()), (Some(Cycle::Washing), false));
    assert_eq!(outputs_until(&mut stopped, 60), "blink");
}

#[test]
fn a_failed_machine_gives_its_error_in_place_of_a_snapshot() {
    let mut machine = washing();
    machine.set_name("laundry");
    let mut machine = restore::<Cycle>(&json(&machine)).unwrap();
    let error = machine.advance(Duration::MAX).unwrap_err();
    assert_eq!(error.agent(), Some("laundry (Washer#0)"));
    assert_eq!(machine.snapshot().map(drop).unwrap_err().to_string(), error.to_string());
}

#[test]
fn the_random_streams_go_on_even_if_the_system_gave_the_seed() {
    statechart! {
        chart Tumble for Washer {
            initial Turning;
            ignore(_);
            state Turning {
                every(cx.uniform(0.5, 1.5)) { cx.emit(cx.exponential(1.0).to_string()); }
                onRate(0.7) { cx.emit(cx.now().to_string()); }
            }
        }
    }
    let mut machine = Machine::<Tumble>::new(Washer::default());
    machine.start().unwrap();
    outputs_until(&mut machine, 10);
    let mut restored = restore::<Tumble>(&json(&machine)).unwrap();
    assert_eq!(outputs_until(&mut restored, 50), outputs_until(&mut machine, 50));
}

#[test]
fn a_future_that_was_awaited_is_made_again_and_one_that_has_ended_is_not() {
    statechart! {
        chart Weigh for Washer {
            initial Weighing;
            ignore(_);
            state Weighing {
                onAwait(kilos = std::future::ready(*cx.world())) { cx.emit(format!("{kilos} kg")); }
            }
        }
    }
    let mut machine = Machine::<Weigh>::default();
    machine.start().unwrap();
    for (kilos, expected) in [(4, "4 kg"), (5, "")] {
        machine = Machine::restore(serde_json::from_str(&json(&machine)).unwrap(), kilos).unwrap();
        _ = machine.poll(&mut std::task::Context::from_waker(std::task::Waker::noop()));
        assert_eq!(outputs_until(&mut machine, 0), expected);
    }
}

#[test]
fn a_new_on_done_runs_for_a_state_that_is_done_and_an_old_one_does_not_run_again() {
    statechart! {
        chart Earlier for Washer {
            initial Both;
            ignore(_);
            parallel Both {
                state Drum { initial Empty; onDone { cx.emit("empty".into()); } done Empty; }
                state Door { initial Locked; state Locked { onTimeout(1) => Open; } #[allow(dead_code)] done Open; }
            }
        }
        chart Later for Washer {
            initial Both;
            ignore(_);
            parallel Both {
                onDone => Idle;
                state Drum { initial Empty; onDone { cx.emit("empty".into()); } done Empty; }
                state Door { initial Locked; state Locked { onTimeout(1) => Open; } done Open; }
            }
            state Idle { onEntry { cx.emit("idle".into()); } }
        }
    }
    let mut machine = Machine::<Earlier>::default();
    machine.start().unwrap();
    for (until, expected) in [(0, ""), (1, "idle")] {
        outputs_until(&mut machine, until);
        assert_eq!(outputs_until(&mut restore::<Later>(&json(&machine)).unwrap(), until), expected);
    }
}

#[test]
fn a_later_chart_keeps_the_old_timers_and_arms_its_new_triggers_afresh() {
    statechart! {
        chart Later for Washer {
            initial Powered;
            onMessage(Key::Remind) { cx.emit("reminder".into()); }
            ignore(_);
            state Powered {
                initial Running;
                onEntry { self.entries += 100; }
                onTimeout(1) { cx.emit("new parent".into()); }
                state Running {
                    initial Soaking;
                    onSignal(DRILL) { cx.emit("drill".into()); }
                    every(5) { cx.emit("chime".into()); }
                    every(7) { cx.emit("beep".into()); }
                    state Soaking { onTimeout(1) => Washing; }
                    state Washing {
                        onMessage(Key::Rinse) { cx.send(cx.me(), Key::Remind); }
                        onTimeout(1000) => Soaking;
                    }
                }
            }
        }
    }
    let mut machine = restore::<Later>(&json(&washing())).unwrap();
    assert!(machine.active_states().eq([Later::Powered, Later::Running, Later::Washing]));
    assert_eq!((machine.agent().entries, machine.mailbox_len()), (2, 0));
    assert_eq!(outputs_until(&mut machine, 5), "blink reminder");
    machine.fire(ALARM).unwrap();
    machine.fire(DRILL).unwrap();
    assert_eq!(outputs_until(&mut machine, 11), "drill new parent beep reminder chime");
    outputs_until(&mut machine, 12);
    assert_eq!(machine.state(), Some(Later::Soaking));
}

#[test]
fn a_state_that_is_gone_or_no_longer_fits_is_named() {
    statechart! { chart Gone for Washer { initial Running; ignore(_); state Running; } }
    statechart! {
        chart Apart for Washer {
            initial Running;
            ignore(_);
            state Running { onTimeout(1) => Washing; }
            state Washing;
        }
    }
    statechart! {
        chart Deeper for Washer {
            initial Running;
            ignore(_);
            state Running { initial Washing; state Washing { initial Left; state Left; } }
        }
    }
    statechart! {
        chart Wider for Washer {
            initial Running;
            ignore(_);
            parallel Running { state Washing; state Heating; }
        }
    }
    statechart! {
        chart Quiet for Washer {
            initial Running;
            ignore(_);
            state Running { initial Washing; state Washing; }
        }
    }
    let text = json(&washing());
    let found =
        [misfit::<Gone>, misfit::<Apart>, misfit::<Deeper>, misfit::<Wider>, misfit::<Quiet>];
    assert_eq!(
        found.map(|misfit| misfit(&text).replace("the snapshot ", "")),
        [
            "has a state \"Washing\", which `Gone` does not",
            "has both `Running` and `Washing`, which cannot be active together",
            "is in `Washing`, but in none of its substates",
            "is in `Running`, but not in its region `Heating`",
            "has more messages from `send_after` than there is room for: 1, where 0 fit",
        ]
    );
}

#[test]
fn a_generic_machine_with_a_lent_world_is_restored_unless_its_mail_no_longer_fits() {
    #[derive(Agent, Serialize, Deserialize)]
    #[agent(message = u8, world = Vec<u8>, mailbox = N)]
    struct Buffer<const N: usize>;

    statechart! {
        chart Flush<const N: usize> for Buffer<N> {
            initial Holding;
            state Holding { defer(_); onTimeout(1) => Passing; }
            state Passing { onMessage(byte) { cx.world_mut().push(byte); } }
        }
    }
    let (mut machine, mut wire) = (Flush::machine(Buffer::<2>), Vec::new());
    let mut lent = machine.lend(&mut wire);
    assert!(lent.start().is_ok() && lent.send(1).is_ok() && lent.send(2).is_ok());
    let bytes = postcard::to_allocvec(&machine.snapshot().unwrap()).unwrap();

    let snapshot: Snapshot<Flush, Buffer<2>> = postcard::from_bytes(&bytes).unwrap();
    let mut machine = Machine::restore_lent(snapshot, &mut wire).unwrap();
    machine.lend(&mut wire).advance(SECOND).unwrap();
    assert_eq!(wire, [1, 2]);

    let snapshot: Snapshot<Flush, Buffer<1>> = postcard::from_bytes(&bytes).unwrap();
    let error = Machine::restore(snapshot, wire).map(drop).unwrap_err();
    assert!(error.to_string().ends_with("waiting messages than there is room for: 2, where 1 fit"));
}

#[test]
fn the_id_of_a_models_agent_reads_back_equal_but_is_foreign_to_the_model() {
    let mut model = Model::new(0_u32);
    let ids = [(); 2].map(|()| model.add(Washer::default(), Cycle::CHART));
    let read: AgentId<Washer> =
        serde_json::from_str(&serde_json::to_string(&ids[1]).unwrap()).unwrap();
    assert!(read == ids[1] && read != ids[0]);
    model.schedule(1.0, move |cx| cx.send(read, Key::Pause));
    assert!(matches!(model.run_until(2.0).unwrap_err().kind(), ErrorKind::ForeignId));
}

#[derive(Agent, Serialize, Deserialize)]
#[agent(message = u8)]
struct Till;

/// Sends these messages to a machine of one chart, and restores it into another.
macro_rules! upgrade {
    ($old:ident, $messages:expr => $new:ident) => {{
        let mut old = $old::machine(Till);
        old.start().unwrap();
        $messages.into_iter().for_each(|message| old.send(message).unwrap());
        let text = serde_json::to_string(&old.snapshot().unwrap()).unwrap();
        Machine::<$new>::restore(serde_json::from_str(&text).unwrap(), NoWorld)
    }};
}

#[test]
fn a_later_chart_whose_blocks_begin_to_draw_and_send_gets_a_seed_and_an_id() {
    statechart! {
        chart Plain for Till { initial Open; state Open { onMessage(_) {} } }
        chart Lively for Till {
            initial Open;
            state Open { onMessage(_) { cx.send_after(cx.uniform(1.0, 2.0), cx.me(), 0); } }
        }
    }
    let mut till = upgrade!(Plain, [1] => Lively).unwrap();
    till.send(1).unwrap();
    assert!((SECOND..=2 * SECOND).contains(&till.next_deadline().unwrap()));
}

#[test]
fn a_completed_machine_keeps_its_result_or_is_refused() {
    statechart! {
        chart Sale for Till { initial Open; state Open { onMessage(sum) => Paid(sum); } final Paid(sum: u8); }
        chart Tipped for Till {
            initial Open;
            state Open { onMessage(sum) => Paid(sum, 0); }
            final Paid(sum: u8, tip: u8);
        }
    }
    assert_eq!(upgrade!(Sale, [42] => Sale).unwrap().data().Paid().map(|it| it.sum), Some(42));
    let refusal = upgrade!(Sale, [42] => Tipped).err().unwrap().to_string();
    assert!(refusal.contains("lacks data that `Paid` has"), "{refusal}");
}

#[test]
fn what_nothing_can_bring_back_may_be_gone_from_a_later_chart() {
    statechart! {
        chart Full for Till {
            initial On;
            ignore(_);
            state On {
                initial Warm;
                onMessage(2) => Off;
                state Warm { #[resume] onTimeout(10) => Ready; onMessage(1) => Ready; }
                state Ready { let sales: u8 = 0; onMessage(9) { *sales += 1; } }
            }
            state Off { onMessage(3) => history(On); }
        }
        chart Lean for Till {
            initial On;
            ignore(_);
            state On {
                initial Ready;
                onMessage(2) => Off;
                state Ready { let sales: u8 = 0; onMessage(9) { *sales += 1; } }
            }
            state Off { onMessage(3) => On; }
        }
    }
    let sales = |till: &Machine<Lean>| till.data().Ready().map(|it| it.sales);
    assert_eq!(sales(&upgrade!(Full, [1, 9] => Lean).unwrap()), Some(1));
    let mut till = upgrade!(Full, [1, 9, 2] => Lean).unwrap();
    till.send(3).unwrap();
    assert_eq!(sales(&till), Some(0));
}
