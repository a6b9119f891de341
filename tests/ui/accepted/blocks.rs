//! What is rewritten in a block, and what is left alone.

use statechart::prelude::*;

use super::started;

#[derive(Agent, Default)]
#[agent(message = u8)]
struct Log(Vec<String>);

#[allow(non_snake_case)]
impl Log {
    fn transitionTo(&mut self, text: &str) {
        self.0.push(text.to_owned());
    }

    fn isIn(number: u8) -> u8 {
        number
    }
}

statechart! {
    chart Forms for Log {
        initial Start;
        ignore(_);
        state Start {
            onMessage(0) {
                let log = &mut self.0;
                let mut leave = move || { log.push("closure".into()); transitionTo(End) };
                leave();
            }
            onMessage(1) {
                self.0.push(format!("{} {}", isIn(Start), isIn(End)));
                assert!(matches!(transitionTo(End), ()));
            }
            onMessage(2) {
                self.transitionTo("method");
                self.0.push(Self::isIn(2).to_string());
            }
            onMessage(number @ 3..=4) {
                if number == 3 { return; }
                transitionTo(End);
            }
            onMessage(5) { self.0.push(format!("{} {}", Forms::CHART.name(), Forms::End)); }
            onMessage(6) {
                let leave = std::pin::pin!(async move { transitionTo(End) });
                let mut task = std::task::Context::from_waker(std::task::Waker::noop());
                assert!(leave.poll(&mut task).is_ready());
            }
        }
        state End;
    }
}

fn after(message: u8) -> (Forms, String) {
    let mut machine = started::<Forms>(Log::default());
    machine.send(message).unwrap();
    (machine.state().unwrap(), machine.agent().0.join(", "))
}

#[test]
fn a_closure_can_request_a_transition_while_it_borrows_the_agent() {
    assert_eq!(after(0), (Forms::End, "closure".into()));
}

#[test]
fn both_forms_are_rewritten_in_macro_arguments() {
    assert_eq!(after(1), (Forms::End, "true false".into()));
}

#[test]
fn methods_of_the_same_names_are_left_alone() {
    assert_eq!(after(2), (Forms::Start, "method, 2".into()));
}

#[test]
fn return_leaves_a_block_early() {
    assert_eq!([after(3).0, after(4).0], [Forms::Start, Forms::End]);
}

#[test]
fn a_block_can_mention_its_own_chart() {
    assert_eq!(after(5), (Forms::Start, "Forms End".into()));
}

#[test]
fn an_async_block_can_request_a_transition() {
    assert_eq!(after(6).0, Forms::End);
}

#[test]
fn self_in_a_format_string_counts_as_reading_the_agent() {
    #[derive(Agent, Debug)]
    #[agent(message = ())]
    struct Dial(u8);

    statechart! {
        chart Watch for Dial {
            initial Low;
            onMessage(()) { self.0 += 1; }
            state Low { onCondition(format!("{self:?}") == "Dial(1)") => High; }
            state High;
        }
    }
    let mut model = Model::new(());
    let dials = [0, 5].map(|start| model.add(Dial(start), Watch::CHART));
    for dial in dials {
        model.schedule(1.0, move |cx| cx.send(dial, ()));
    }
    model.run().unwrap();
    assert_eq!(dials.map(|it| model.is_in(it, Watch::High)), [true, false]);
}
