//! Where a chart can be written, and what it and its states can be called.

use std::time::Duration;

use statechart::prelude::*;

use super::started;

#[derive(Agent, Default)]
#[agent(message = Vec<u8>, world = (u32, f64))]
struct Counter(u32);

statechart! {
    chart First for Counter { initial On; ignore(_); state On { onEntry { self.0 += 1; } } }
}

statechart! {
    chart Second for Counter { initial On; ignore(_); state On { onEntry { self.0 += 2; } } }
}

#[test]
fn two_charts_for_one_agent_share_a_module() {
    assert_eq!(started::<First>(Counter(0)).agent().0, 1);
    assert_eq!(started::<Second>(Counter(0)).agent().0, 2);
}

#[test]
fn a_chart_in_a_block_of_another_keeps_its_own_targets() {
    statechart! {
        chart Outer for Counter {
            initial Start;
            ignore(_);
            state Start {
                onEntry {
                    statechart! {
                        chart Inner for Counter {
                            initial Here;
                            ignore(_);
                            state Here { onEntry { self.0 = 7; transitionTo(There); } }
                            state There;
                        }
                    }
                    let inner = started::<Inner>(Self(0));
                    assert!(inner.is_in(Inner::There));
                    self.0 = inner.agent().0;
                    transitionTo(End);
                }
            }
            state End;
        }
    }
    let outer = started::<Outer>(Counter(0));
    assert_eq!((outer.state(), outer.agent().0), (Some(Outer::End), 7));
}

#[test]
fn a_chart_can_come_from_macro_rules() {
    macro_rules! blinker {
        ($(#[$doc:meta])* $vis:vis $name:ident for $agent:ty, $off:ident, $delay:expr, $wake:pat, $entry:block) => {
            statechart! {
                $(#[$doc])*
                $vis chart $name for $agent {
                    initial On;
                    ignore(_);
                    state On {
                        onEntry { self.0 += 1; cx.world_mut().0 += 1; }
                        onTimeout($delay * 2.0) => $off;
                    }
                    state $off {
                        onEntry $entry
                        onMessage($wake if self.0 > 0) { transitionTo(On); }
                    }
                }
            }
        };
    }
    blinker!(#[doc = "Blinks."] Blinker for Counter, Dark, 1.0 + 1.0, _, {
        self.0 += 10;
        cx.world_mut().0 += 100;
    });
    let mut machine = started::<Blinker>(Counter(0));
    machine.advance(Duration::from_millis(3500)).unwrap();
    assert_eq!(machine.state(), Some(Blinker::On));
    machine.advance(Duration::from_millis(500)).unwrap();
    machine.send(vec![]).unwrap();
    assert_eq!((machine.agent().0, machine.world().0), (12, 102));
}

#[test]
fn a_chart_can_be_for_one_instance_of_a_generic_agent() {
    #[derive(Agent)]
    #[agent(message = T)]
    struct Buffer<T: Copy, const N: usize>([T; N]);

    statechart! {
        chart Filling for Buffer<u8, { 1 + 1 }> {
            initial Open;
            state Open { onMessage(byte) { self.0 = [self.0[1], byte]; } }
        }
    }
    let mut machine = started::<Filling>(Buffer([1, 2]));
    machine.send(3).unwrap();
    assert_eq!(machine.agent().0, [2, 3]);
}

#[test]
fn states_can_have_awkward_names() {
    statechart! {
        #[allow(non_camel_case_types, clippy::enum_variant_names)]
        chart State for Counter {
            initial None;
            state None { onMessage(_bytes) { transitionTo(Some); } }
            state Some { onEntry { self.0 = Some(4).into_iter().sum(); transitionTo(Ok); } defer(_); }
            state Ok { onMessage(_) => State; }
            state State {
                initial Agent;
                onMessage(_bytes) => r#type;
                state Agent { onCondition(isIn(r#State)) => Lanes; }
                state Lanes;
            }
            state r#type { onMessage(_) => Error; }
            final Error;
        }
    }
    let mut machine = started::<State>(Counter(0));
    let visited = [(); 4].map(|()| {
        machine.send(vec![]).unwrap();
        machine.state().unwrap()
    });
    assert_eq!(visited, [State::Ok, State::Lanes, State::r#type, State::Error]);
    assert_eq!(format!("{0} {0:?} {1:>4}", State::r#type, State::Ok), "type type   Ok");
}

#[test]
fn generated_code_needs_no_name_from_its_surroundings() {
    #[no_implicit_prelude]
    #[allow(dead_code, non_camel_case_types)]
    mod bare {
        struct bool;
        struct usize;
        struct u16;
        struct str;
        pub enum State {
            Trigger,
            Layout,
        }

        #[derive(::statechart::Agent)]
        #[agent(message = State)]
        pub struct Edge;

        ::statechart::statechart! {
            pub chart Chart for Edge {
                initial A;
                state A { onMessage(State::Trigger if isIn(A)) { transitionTo(B); } }
                state B { onCondition(false) {} }
                ignore(State::Trigger | State::Layout);
            }
        }
    }
    let mut machine = started::<bare::Chart>(bare::Edge);
    machine.send(bare::State::Trigger).unwrap();
    assert_eq!(machine.state(), Some(bare::Chart::B));
}
