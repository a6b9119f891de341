//! What is particular to a `Machine`. The other modules play their scenarios in one as well.

mod borrowing;
mod capacities;
mod endings;
mod generics;
#[cfg(feature = "serde")]
mod heapless;
mod hooks;
mod models;
mod observers;
mod setting;
#[cfg(feature = "serde")]
mod snapshots;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::time::Duration;

use statechart::ErrorKind;
use statechart::prelude::*;

const SECOND: Duration = Duration::from_secs(1);

enum Command {
    Wait(f64),
    Run(fn(&mut Cx<Controller>)),
    Unlock,
}

#[derive(Agent, Default)]
#[agent(message = Command)]
struct Controller {
    delay: f64,
    has_key: bool,
    ticks: u64,
}

statechart! {
    chart Timer for Controller {
        initial Idle;
        onMessage(Command::Wait(delay)) { self.delay = delay; transitionTo(reenter(Waiting)); }
        onMessage(Command::Run(code)) { code(cx); }
        onMessage(Command::Unlock if self.has_key) => Ticking;
        defer(Command::Unlock);
        state Idle;
        state Waiting { onTimeout(self.delay) => Idle; }
        state Ticking { every(1.0 / 3.0) { self.ticks += 1; } }
    }
}

fn started() -> Machine<Timer> {
    let mut machine = Machine::new(Controller::default());
    machine.start().unwrap();
    machine
}

#[test]
fn a_machine_is_send_and_sync() {
    let mut machine = started();
    std::thread::scope(|scope| _ = scope.spawn(|| machine.send(Command::Wait(1.0)).unwrap()));
    let seen = std::thread::scope(|scope| scope.spawn(|| machine.state()).join());
    assert_eq!(seen.unwrap(), Some(Timer::Waiting));
}

#[test]
fn before_its_start_it_has_no_state_and_keeps_messages() {
    let mut machine = Machine::<Timer>::new(Controller::default());
    machine.send(Command::Wait(1.0)).unwrap();
    machine.advance(SECOND).unwrap();
    assert_eq!((machine.state(), machine.is_running(), machine.mailbox_len()), (None, false, 1));
    assert!(!machine.is_in(Timer::Idle) && machine.active_states().next().is_none());
    machine.start().unwrap();
    assert_eq!(machine.next_deadline(), Some(SECOND * 2));
}

#[test]
fn ten_tenths_make_a_second_even_after_a_year() {
    for age in [Duration::ZERO, SECOND * 365 * 24 * 3600] {
        let mut machine = started();
        machine.advance(age).unwrap();
        machine.send(Command::Wait(1.0)).unwrap();
        for _ in 0..10 {
            assert_eq!(machine.state(), Some(Timer::Waiting));
            machine.advance(SECOND / 10).unwrap();
        }
        assert_eq!((machine.state(), machine.now()), (Some(Timer::Idle), age + SECOND));
    }
}

#[test]
fn a_delay_is_rounded_to_at_least_a_nanosecond_and_one_too_long_to_count_is_never() {
    let mut machine = started();
    for (delay, nanos) in
        [(1e-15, Some(1)), (0.3, Some(300_000_000)), (2.6e-9, Some(3)), (1e12, None)]
    {
        machine.send(Command::Wait(delay)).unwrap();
        assert_eq!(machine.next_deadline(), nanos.map(Duration::from_nanos));
        assert!(machine.is_in(Timer::Waiting));
    }
}

#[test]
fn the_next_deadline_is_the_earliest_of_timers_and_delayed_messages() {
    let mut machine = started();
    machine.send(Command::Wait(5.0)).unwrap();
    machine.send(Command::Run(|cx| cx.send_after(SECOND * 2, cx.me(), Command::Unlock))).unwrap();
    for (seconds, waiting) in [(2, 0), (5, 1)] {
        assert_eq!(
            (machine.next_deadline(), machine.mailbox_len()),
            (Some(SECOND * seconds), waiting)
        );
        machine.advance(SECOND * seconds - machine.now()).unwrap();
    }
    assert_eq!(machine.next_deadline(), None);
}

#[test]
fn a_guard_sees_a_change_in_the_next_call_and_a_period_of_a_third_does_not_drift() {
    let mut machine = started();
    machine.send(Command::Unlock).unwrap();
    machine.agent_mut().has_key = true;
    machine.advance(SECOND * 1000 - Duration::from_nanos(1)).unwrap();
    assert_eq!((machine.agent().ticks, machine.next_deadline()), (2999, Some(SECOND * 1000)));
}

#[test]
fn what_needs_a_model_is_an_error_after_which_the_machine_refuses_to_run_on() {
    type Code = fn(&mut Cx<Controller>);
    statechart! { chart Other for Controller { initial Only; ignore(_); state Only; } }
    let cases: [(Code, &str); 3] = [
        (|cx| _ = cx.spawn(Controller::default(), None), "`spawn`"),
        (|cx| cx.despawn(cx.me()), "`despawn`"),
        (|cx| cx.use_statechart(cx.me(), Other::CHART), "`use_statechart` with another chart"),
    ];
    for (code, call) in cases {
        let mut machine = started();
        machine.set_name("oven");
        let expected =
            format!("at time 0, oven (Controller#0) in state Timer::Idle: {call} needs a `Model`");
        for result in
            [machine.send(Command::Run(code)), machine.send(Command::Wait(1.0)), machine.stop()]
        {
            let text = result.unwrap_err().to_string();
            assert!(text.starts_with(&expected), "{text}");
        }
        assert_eq!(machine.state(), Some(Timer::Idle));
    }
}

#[test]
fn its_context_shows_its_own_agent_and_no_other() {
    let look = Command::Run(|cx| {
        assert_eq!((cx.pick(), cx.pick_other()), (Some(cx.me()), None));
        assert_eq!((cx.count(Timer::Idle), cx.count(Timer::Waiting)), (1, 0));
        assert!(cx.is_in(cx.me(), Timer::Idle) && cx.others::<Controller>().next().is_none());
        cx.stop(cx.me());
    });
    let mut machine = started();
    machine.send(look).unwrap();
    assert!(!machine.is_running());
}

#[test]
fn after_a_panic_it_refuses_to_run_on() {
    let mut machine = started();
    let slip = || machine.send(Command::Run(|_| panic!("a bug in a block")));
    assert!(catch_unwind(AssertUnwindSafe(slip)).is_err());
    assert!(matches!(machine.advance(SECOND).unwrap_err().kind(), ErrorKind::Panicked));
    assert_eq!((machine.state(), machine.now()), (Some(Timer::Idle), Duration::ZERO));
}

#[test]
fn advancing_past_what_the_clock_can_count_is_an_error() {
    let error = started().advance(Duration::MAX).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::BadArgument(_)));
}

#[test]
fn machines_without_a_seed_are_not_in_step_even_as_clones_of_one_that_has_not_started() {
    #[derive(Agent, Clone)]
    struct Client;

    statechart! {
        chart BackOff for Client {
            initial Waiting;
            state Waiting { onTimeout(cx.uniform(0.0, 1e6)) => reenter(Waiting); }
        }
    }
    let [one, other] = std::array::repeat(BackOff::machine(Client)).map(|mut client| {
        client.start().unwrap();
        client.next_deadline().unwrap()
    });
    assert_ne!(one, other);
}
