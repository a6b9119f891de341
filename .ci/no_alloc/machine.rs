//! Runs machines with none of the library's features but `serde`. Only the tests themselves have `std`.

#[path = "../../tests/behaviour/machine/borrowing.rs"]
mod borrowing;
#[path = "../../tests/behaviour/machine/capacities.rs"]
mod capacities;
#[path = "../../tests/behaviour/machine/endings.rs"]
mod endings;
#[path = "../../tests/behaviour/machine/generics.rs"]
mod generics;
#[path = "../../tests/behaviour/machine/heapless.rs"]
mod heapless;
#[path = "../../tests/behaviour/machine/hooks.rs"]
mod hooks;
#[path = "../../tests/behaviour/machine/setting.rs"]
mod setting;

use std::time::Duration;

use statechart::ErrorKind;
use statechart::prelude::*;

const SECOND: Duration = Duration::from_secs(1);
const OVERHEAT: Signal = Signal::new("overheat");

#[derive(Clone, Debug, PartialEq)]
enum Button {
    Power,
    Timer,
    Beep,
}

#[derive(Agent, Default)]
#[agent(message = Button, output = ())]
struct Heater {
    blinks: u32,
}

statechart! {
    chart Panel for Heater {
        initial Off;
        defer(Button::Timer);
        onMessage(Button::Beep) { cx.emit(()); }

        state Off { onMessage(Button::Power) => deepHistory(On); }
        parallel On {
            onMessage(Button::Power) => Off;
            onSignal(OVERHEAT) => Broken;
            onCondition(self.blinks > 100) { cx.fire(OVERHEAT); }

            state Element {
                initial Heating;
                state Heating { #[resume] onTimeout(30) => Resting; }
                state Resting { onRate(0.1) => Heating; }
            }
            state Lamp { every(cx.uniform(0.4, 0.6)) { self.blinks += 1; } }
        }
        final Broken;
    }
}

fn started() -> Machine<Panel> {
    let mut panel = Panel::machine(Heater::default());
    panel.start().unwrap();
    panel
}

#[test]
fn a_chart_with_every_kind_of_trigger_runs_and_fails_without_allocating() {
    let allocations = allocation_counter::measure(|| {
        let mut panel = started();
        panel.set_seed(1);
        for (seconds, state) in [(20, Panel::Heating), (99, Panel::Off), (10, Panel::Resting)] {
            panel.send(Button::Power).unwrap();
            panel.advance(SECOND * seconds).unwrap();
            assert_eq!(panel.state(), Some(state));
        }
        panel.advance(SECOND * 60).unwrap();
        assert_eq!((panel.state(), panel.agent().blinks), (Some(Panel::Broken), 101));
        assert!(panel.advance(Duration::MAX).is_err());
    });
    assert_eq!(allocations.count_total, 0);
}

#[test]
fn unless_a_capacity_is_stated_nothing_can_wait() {
    let refused = |result: Result<(), statechart::SendError<_>>| result.unwrap_err().into_message();
    assert_eq!(refused(Panel::machine(Heater::default()).send(Button::Power)), Some(Button::Power));
    let mut panel = started();
    assert_eq!(refused(panel.send(Button::Timer)), Some(Button::Timer));
    assert!(matches!(panel.send(Button::Beep).unwrap_err().kind(), ErrorKind::OutputsFull));
    assert!(matches!(panel.start().unwrap_err().kind(), ErrorKind::FailedEarlier));
}

#[test]
fn a_draw_before_a_seed_is_an_error() {
    let error = started().send(Button::Power).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::NoSeed));
    assert_eq!(error.state(), Some("Lamp"));
}

#[test]
fn a_chart_without_timers_takes_four_bytes() {
    #[derive(Agent)]
    #[agent(message = ())]
    struct Lamp;

    statechart! {
        chart Toggle for Lamp {
            initial Off;
            state Off { onMessage(()) => On; }
            state On { onMessage(()) => Off; }
        }
    }
    assert!(size_of::<Machine<Toggle>>() <= 4);
}
