//! Snapshots and async calls that allocate nothing. These tests also run without `alloc`.

use std::pin::pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use serde::{Deserialize, Serialize};
use statechart::ErrorKind;
use statechart::prelude::*;

const SECOND: Duration = Duration::from_secs(1);
/// `dosing()`, as a build with an allocator has written it.
const SAMPLE: &str = include_str!("snapshot_of_pump.json");

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
enum Order {
    Dose(u8),
    Hold,
    Go,
    Flush,
}

#[derive(Agent, Debug, Default, PartialEq, Serialize, Deserialize)]
#[agent(message = Order, output = u8, mailbox = 2, outputs = 2)]
struct Pump {
    strokes: u8,
}

statechart! {
    chart Doser for Pump {
        initial Idle;
        defer(Order::Flush);
        ignore(_);
        state Idle { onMessage(Order::Dose(size)) => Busy(size); onMessage(Order::Flush) {} }
        parallel Busy(size: u8) {
            onEntry { cx.send_after(30, cx.me(), Order::Flush); }
            state Motor {
                initial Running;
                state Running {
                    initial Pushing;
                    onMessage(Order::Hold) => Held;
                    state Pushing { #[resume] onTimeout(10) { cx.emit(*size); transitionTo(Idle); } }
                }
                state Held { onMessage(Order::Go) => history(Running); }
            }
            state Counter { every(3) { self.strokes += 1; cx.emit(self.strokes); } }
        }
    }
}

/// Held after four of its ten seconds, with one stroke undrained and a flush waiting.
fn dosing() -> Machine<Doser> {
    let mut pump = Doser::machine(Pump::default());
    pump.start().unwrap();
    pump.send(Order::Dose(50)).unwrap();
    pump.advance(SECOND * 4).unwrap();
    pump.send(Order::Hold).unwrap();
    pump.send(Order::Flush).unwrap();
    pump
}

fn restore(text: &str) -> Result<Machine<Doser>, Error> {
    Machine::restore(serde_json::from_str(text).unwrap(), NoWorld)
}

#[test]
fn a_snapshot_goes_through_a_buffer_and_the_machine_goes_on() {
    let allocations = allocation_counter::measure(|| {
        let (pump, buffer) = (dosing(), &mut [0; 256]);
        let bytes = postcard::to_slice(&pump.snapshot().unwrap(), buffer).unwrap();
        let mut restored = Machine::restore(postcard::from_bytes(bytes).unwrap(), NoWorld).unwrap();
        assert_eq!(restored, pump);
        restored.send(Order::Go).unwrap();
        restored.advance(SECOND * 2).unwrap();
        assert!(restored.outputs().eq([1, 2]));
        restored.advance(SECOND * 4).unwrap();
        assert!(restored.outputs().eq([3, 50]));
        assert_eq!((restored.state(), restored.mailbox_len()), (Some(Doser::Idle), 0));
    });
    assert_eq!(allocations.count_total > 0, cfg!(feature = "alloc"));
}

#[test]
fn the_format_is_the_same_with_and_without_an_allocator() {
    let pump = restore(SAMPLE).unwrap();
    assert_eq!(pump, dosing());
    assert_eq!(serde_json::to_string(&pump.snapshot().unwrap()).unwrap(), SAMPLE.trim());
}

#[test]
fn what_does_not_fit_is_refused() {
    let error = restore(&SAMPLE.replace("Held", "Halted")).unwrap_err();
    assert!(matches!(error.kind(), ErrorKind::BadSnapshot(_)));
    let crowded = SAMPLE.replace(r#"["Flush"]"#, r#"["Flush","Flush","Flush"]"#);
    let read = serde_json::from_str(&crowded);
    assert!(!read.is_ok_and(|it| Machine::<Doser>::restore(it, NoWorld).is_ok()));
}

#[test]
fn an_async_call_borrows_the_agent_between_an_output_and_its_answer() {
    #[derive(Agent, Default)]
    #[agent(message = u8, output = u8, outputs = 1)]
    struct Sensor {
        reads: u8,
    }

    impl Sensor {
        async fn read(&mut self, register: u8) -> u8 {
            let mut is_ready = false;
            let pause = |_: &mut Context| match std::mem::replace(&mut is_ready, true) {
                true => Poll::Ready(()),
                false => Poll::Pending,
            };
            std::future::poll_fn(pause).await;
            self.reads += 1;
            register + self.reads
        }
    }

    statechart! {
        chart Probe for Sensor {
            initial Reading;
            state Reading {
                onEntry { cx.emit(10); }
                onMessage(13..) => Ready;
                onMessage(_) => reenter(Reading);
            }
            final Ready;
        }
    }

    let (mut probe, mut pauses) = (Probe::machine(Sensor::default()), 0);
    let allocations = allocation_counter::measure(|| {
        let mut task = pin!(async {
            probe.start().unwrap();
            while let Some(register) = probe.take_output() {
                let value = probe.agent_mut().read(register).await;
                probe.send(value).unwrap();
            }
        });
        while task.as_mut().poll(&mut Context::from_waker(Waker::noop())).is_pending() {
            pauses += 1;
        }
    });
    assert_eq!((probe.state(), probe.agent().reads, pauses), (Some(Probe::Ready), 3, 3));
    assert_eq!(allocations.count_total > 0, cfg!(feature = "alloc"));
}
