//! What goes to `tracing`. This is a binary of its own because a subscriber affects every thread.

use std::cell::{Cell, RefCell};
use std::fmt::Debug;
use std::sync::Once;
use std::time::Duration;

use statechart::prelude::*;
use tracing::field::Field;
use tracing::span::{Attributes, Id, Record};
use tracing::subscriber::Interest;
use tracing::{Event, Level, Metadata, Subscriber};

thread_local! {
    static LEVEL: Cell<Level> = const { Cell::new(Level::ERROR) };
    static LINES: RefCell<Vec<String>> = const { RefCell::new(Vec::new()) };
}

/// Keeps each thread's events under the target `statechart`, up to that thread's level.
struct Recorder;

impl Subscriber for Recorder {
    fn register_callsite(&self, _: &Metadata) -> Interest {
        Interest::sometimes()
    }

    fn enabled(&self, metadata: &Metadata) -> bool {
        metadata.is_event() && metadata.target() == "statechart" && *metadata.level() <= LEVEL.get()
    }

    fn event(&self, event: &Event) {
        let mut line = event.metadata().level().to_string();
        event.record(&mut |field: &Field, value: &dyn Debug| match field.name() {
            "message" => line += &format!(" {value:?}:"),
            name => line += &format!(" {name}={value:?}").replace('"', ""),
        });
        LINES.with_borrow_mut(|lines| lines.push(line));
    }

    fn new_span(&self, _: &Attributes) -> Id {
        Id::from_u64(1)
    }

    fn record(&self, _: &Id, _: &Record) {}
    fn record_follows_from(&self, _: &Id, _: &Id) {}
    fn enter(&self, _: &Id) {}
    fn exit(&self, _: &Id) {}
}

fn logged(level: Level, run: impl FnOnce() -> Result<(), Error>) -> Vec<String> {
    static INSTALL: Once = Once::new();
    INSTALL.call_once(|| tracing::subscriber::set_global_default(Recorder).unwrap());
    LEVEL.set(level);
    run().unwrap();
    LINES.take()
}

#[derive(Agent)]
#[agent(message = ())]
struct Lamp {
    is_faulty: bool,
}

statechart! {
    chart Light for Lamp {
        initial On;
        ignore(_);
        state On {
            onTimeout(1.5) => Off;
            onExit { if self.is_faulty { transitionTo(Blown); } }
        }
        state Off;
        state Blown;
    }
}

/// What is logged of a lamp's first two seconds, which must be the same in a model and a machine.
fn lamp_log(level: Level, is_faulty: bool) -> Vec<String> {
    let mut model = Model::new(());
    let id = model.add(Lamp { is_faulty }, Light::CHART);
    model.set_name(id, "porch");
    let mut machine = Machine::<Light>::new(Lamp { is_faulty });
    machine.set_name("porch");
    let lines = logged(level, || model.run_until(2.0));
    let run_machine = || machine.start().and(machine.advance(Duration::from_secs(2)));
    assert_eq!(logged(level, run_machine), lines);
    lines
}

const TRANSITION: &str =
    "DEBUG transition: time=1.5 agent=porch (Lamp#0) chart=Light from=On to=Off";

#[test]
fn an_ordinary_run_logs_nothing_at_info() {
    assert!(lamp_log(Level::INFO, false).is_empty());
}

#[test]
fn transitions_are_logged_at_debug_with_the_simulated_time() {
    assert_eq!(lamp_log(Level::DEBUG, false), [TRANSITION]);
}

#[test]
fn entries_and_exits_are_logged_at_trace() {
    assert_eq!(
        lamp_log(Level::TRACE, false),
        [
            "TRACE entered: time=0.0 agent=porch (Lamp#0) chart=Light state=On",
            "TRACE exited: time=1.5 agent=porch (Lamp#0) chart=Light state=On",
            "TRACE entered: time=1.5 agent=porch (Lamp#0) chart=Light state=Off",
            TRANSITION,
        ]
    );
}

#[test]
fn a_request_from_an_exit_block_is_a_warning() {
    assert_eq!(
        lamp_log(Level::WARN, true),
        ["WARN an exit block requested a transition, which follows the one in flight: \
          time=1.5 agent=porch (Lamp#0) chart=Light exiting=On requested=Blown in_flight=Off"]
    );
}

#[test]
fn a_message_to_a_despawned_agent_is_a_warning() {
    let mut model = Model::new(());
    let id = model.add(Lamp { is_faulty: false }, None);
    model.schedule(1.0, move |cx| cx.despawn(id));
    model.schedule(2.0, move |cx| cx.send(id, ()));
    assert_eq!(
        logged(Level::WARN, || model.run()),
        ["WARN a message to a despawned agent was dropped: time=2.0 agent=Lamp#0"]
    );
}

#[test]
fn much_polling_is_reported_once_with_the_type_that_causes_it() {
    #[derive(Agent)]
    struct Sensor(Cell<bool>);
    statechart! { chart Sense for Sensor {
        initial Quiet;
        state Quiet { onCondition(self.0.get()) {} }
    } }
    let run = |sensors| {
        let mut model = Model::new(());
        (0..sensors).for_each(|_| _ = model.add(Sensor(Cell::new(false)), Sense::CHART));
        (0..1100).for_each(|time| model.schedule(time.into(), |_| {}));
        logged(Level::WARN, || model.run())
    };
    assert_eq!(run(3), [""; 0]);
    let lines = run(100);
    assert!(lines.len() == 1 && lines[0].ends_with("::Sensor"), "{lines:?}");
}
