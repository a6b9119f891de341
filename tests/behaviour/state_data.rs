//! The parameters and `let`s of states.

use std::cell::RefCell;
use std::rc::Rc;

use statechart::prelude::*;

use crate::probe::*;

type Log = Rc<RefCell<Vec<String>>>;

/// Says when it is dropped. It is neither `Clone` nor `Default`.
struct Token(String, Log);

impl Drop for Token {
    fn drop(&mut self) {
        self.1.borrow_mut().push(format!("~{}", self.0));
    }
}

#[derive(Agent, Default)]
#[agent(message = Note)]
struct Keeper(Log);

impl Keeper {
    fn token(&self, name: impl ToString) -> Token {
        Token(name.to_string(), self.0.clone())
    }

    fn say(&self, word: impl ToString) {
        self.0.borrow_mut().push(word.to_string());
    }
}

/// What each of the notes makes a started chart say and drop, which is the same in both hosts.
fn steps<C: statechart::Chart<Agent = Keeper>>(notes: &[Note]) -> Vec<String> {
    let (mut model, logs) = (Model::new(()), [Log::default(), Log::default()]);
    let id = model.add(Keeper(logs[0].clone()), Statechart::of::<C>());
    let mut machine = Machine::<C>::new(Keeper(logs[1].clone()));
    model.run_until(0.0).unwrap();
    machine.start().unwrap();
    let line = || {
        assert_eq!(logs[0].take(), *logs[1].borrow());
        logs[1].take().join(" ")
    };
    let mut lines = vec![line()];
    for &note in notes {
        model.with(|cx| cx.send(id, note));
        model.run_until(0.0).unwrap();
        machine.send(note).unwrap();
        lines.push(line());
    }
    lines
}

statechart! {
    chart Relay for Keeper {
        initial Idle;
        ignore(_);
        state Idle {
            onMessage(Job(n)) {
                transitionTo(Open(self.token(n)).Second);
                transitionTo(Open(self.token("ignored")).Second);
            }
        }
        state Open(ticket: Token) {
            let lock: Token = self.token(format!("lock{}", ticket.0));
            initial First;
            onEntry { self.say(&lock.0); }
            onExit { self.say(format!("exit{}", ticket.0)); }
            onMessage(Go) => Closed(move ticket);
            onMessage(Job(n)) => reenter(Open(self.token(n)).Second);
            state First;
            state Second { onEntry { ticket.0 += "!"; } onMessage(Back) => First; }
        }
        final Closed(ticket: Token) { onEntry { self.say(&ticket.0); } }
    }
}

#[test]
fn data_is_made_before_entry_and_dropped_or_moved_after_exit() {
    let lines = steps::<Relay>(&[Job(1), Back, Job(2), Go]);
    assert_eq!(lines, ["", "~ignored lock1", "", "exit1! ~1! ~lock1 lock2", "exit2! ~lock2 2!"]);
}

#[test]
fn a_stop_keeps_data_until_the_next_start_and_a_final_state_keeps_its_own() {
    let mut relay = Machine::<Relay>::new(Keeper::default());
    let log = relay.agent().0.clone();
    relay.start().and_then(|()| relay.send(Job(1))).and_then(|()| relay.stop()).unwrap();
    assert_eq!(relay.data().Open().unwrap().lock.0, "lock1");
    log.take();
    relay.start().unwrap();
    assert_eq!(log.take(), ["~1!", "~lock1"]);
    relay.send(Job(2)).and_then(|()| relay.send(Go)).unwrap();
    assert_eq!(relay.data().Closed().unwrap().ticket.0, "2!");
    log.take();
    relay.start().unwrap();
    assert_eq!(log.take(), ["~2!"]);
}

#[test]
fn a_model_shows_each_agents_data_and_drops_it_on_a_despawn_or_another_chart() {
    let (mut model, log) = (Model::new(()), Log::default());
    let ids = [1, 2].map(|_| model.add(Keeper(log.clone()), Relay::CHART));
    model.with(|cx| (1..).zip(ids).for_each(|(number, id)| cx.send(id, Job(number))));
    model.run_until(1.0).unwrap();
    let ticket = |id| model.data::<Relay, _>(id).unwrap().Open().unwrap().ticket.0.clone();
    assert_eq!(ids.map(ticket), ["1!", "2!"]);
    log.take();
    model.with(|cx| {
        cx.despawn(ids[0]);
        cx.stop(ids[1]);
        cx.use_statechart(ids[1], None);
    });
    model.run_until(2.0).unwrap();
    assert_eq!(log.take(), ["exit1!", "~1!", "~lock1", "~2!", "~lock2"]);
}

#[test]
fn history_brings_data_back_and_one_jobs_progress_never_reaches_the_next() {
    statechart! {
        chart Jobs for Keeper {
            initial Order(self.token("order0"));
            ignore(_);
            state Order(order: Token) {
                initial Paused;
                onMessage(Job(n @ 1..)) => reenter(Order(self.token(format!("order{n}"))));
                state Paused { onMessage(Go) => history(Working(self.token("fresh"))); }
                state Working(tool: Token) {
                    initial Cutting;
                    onMessage(Back) => Paused;
                    state Cutting { onEntry { self.say("cut"); } onMessage(Go) => Gluing; }
                    state Gluing {
                        let glue: Token = self.token("glue");
                        onEntry { glue.0 += "+"; tool.0 += "+"; self.say(&glue.0); }
                    }
                }
            }
        }
    }
    let lines = steps::<Jobs>(&[Go, Go, Back, Go, Back, Job(1), Go]);
    assert_eq!(lines[1..6], ["cut", "glue+", "", "glue++ ~fresh", ""]);
    assert_eq!(lines[6..], ["~glue++ ~fresh++ ~order0", "cut"]);
}

#[test]
fn entering_a_restorable_state_afresh_forgets_the_history_inside_it() {
    statechart! {
        chart Jobs for Keeper {
            initial Away;
            ignore(_);
            state Away {
                onMessage(Go) => history(Order(self.token("unused")));
                onMessage(Job(n)) => Order(self.token(n));
            }
            state Order(order: Token) {
                initial Paused;
                onMessage(Back) => Away;
                state Paused { onMessage(Go) => history(Working); }
                state Working {
                    initial Cutting;
                    state Cutting { onEntry { self.say("cut"); } onMessage(Go) => Gluing; }
                    state Gluing { onEntry { self.say("glue"); } }
                }
            }
        }
    }
    let lines = steps::<Jobs>(&[Job(1), Go, Go, Back, Job(2), Go]);
    assert_eq!(lines[2..], ["cut", "glue", "", "~1", "cut"]);
}

#[test]
fn each_region_gets_its_own_arguments_and_those_of_a_dropped_request_are_dropped() {
    statechart! {
        chart Pair for Keeper {
            initial Both;
            ignore(_);
            parallel Both {
                state Left {
                    initial L0;
                    state L0 { onMessage(Go) => L1(self.token("l")); }
                    state L1(l: Token) { onEntry { self.say(&l.0); } onMessage(Back) => Out(move l); }
                }
                state Right {
                    initial R0;
                    state R0 { onMessage(Go) => R1(self.token("r")); }
                    state R1(r: Token) {
                        onEntry { self.say(&r.0); }
                        onMessage(Back) => reenter(R1(self.token("late")));
                    }
                }
            }
            state Out(kept: Token) { onEntry { self.say(&kept.0); } }
        }
    }
    assert_eq!(steps::<Pair>(&[Go, Back]), ["", "l r", "~r l ~late"]);
}

#[test]
fn guards_and_conditions_see_data_as_it_changes() {
    statechart! {
        chart Counting for Probe {
            initial Filling(3);
            defer(_);
            state Filling(wanted: u32) {
                let mut have: u32 = 0;
                every(1.0) { *have += 1; }
                onMessage(Job(n) if n <= *have) { say(cx, n); }
                onCondition(have >= wanted) => Full;
            }
            state Full;
        }
    }
    let cues = [9, 9, 9, 9, 9, 2].map(|n| (0.5, Send(Job(n))));
    assert_eq!(play::<Counting>(&cues), ["0: +Filling", "2: 2", "3: -Filling +Full"]);
}

#[test]
fn states_that_are_never_active_together_share_memory() {
    statechart! {
        chart Large for Probe {
            initial One;
            ignore(_);
            state One { let one: [u8; 1000] = [0; 1000]; onTimeout(1) => Two([0; 1000]); }
            state Two(two: [u8; 1000]) { onTimeout(1) => One; }
        }
    }
    assert!((1000..1500).contains(&size_of::<Machine<Large>>()));
}

#[test]
fn the_data_of_a_generic_chart_may_borrow_and_a_clone_has_its_own() {
    #[derive(Agent, Clone)]
    #[agent(message = usize)]
    struct Shelf<'a, T>(&'a [T]);

    statechart! {
        chart Browse<'a, T: Clone> for Shelf<'a, T> {
            initial Idle;
            state Idle { onMessage(at) => Holding(&self.0[at]); }
            state Holding(item: &'a T) {
                let copy: T = T::clone(item);
                onMessage(at) => reenter(Holding(&self.0[at]));
            }
        }
    }
    let words = ["one".to_owned(), "two".to_owned()];
    let mut first = Browse::machine(Shelf(&words));
    first.start().and_then(|()| first.send(0)).unwrap();
    let mut second = first.clone();
    second.send(1).unwrap();
    assert_eq!(
        format!("{:?}", first.data().Holding().unwrap()),
        r#"Holding { item: "one", copy: "one" }"#
    );
    assert_eq!(second.data().Holding().unwrap().copy, "two");
}

#[cfg(feature = "serde")]
mod snapshots {
    use std::task::{Context, Waker};

    use serde::{Deserialize, Serialize};
    use serde_json::Value;

    use super::*;

    #[derive(Agent, Default, Serialize, Deserialize)]
    #[agent(message = u32)]
    struct Clerk {
        calls: u32,
        total: u32,
    }

    statechart! {
        chart Desk for Clerk {
            initial Away(0);
            state Away(since: u32) { onMessage(n) => history(Serving(n)); }
            state Serving(customer: u32) {
                initial Asking;
                onMessage(n) => Away(n);
                state Asking {
                    let note: String = format!("for {customer}");
                    onAwait(n = { self.calls += 1; std::future::ready(*customer) }) { self.total += n; }
                }
            }
        }
    }

    fn save(desk: &Machine<Desk>) -> Value {
        serde_json::to_value(desk.snapshot().unwrap()).unwrap()
    }

    fn load(saved: Value) -> Result<Machine<Desk>, String> {
        let snapshot = serde_json::from_value(saved).map_err(|error| error.to_string())?;
        Machine::restore(snapshot, statechart::NoWorld).map_err(|error| error.to_string())
    }

    fn started(messages: &[u32]) -> Machine<Desk> {
        let mut desk = Machine::new(Clerk::default());
        desk.start().unwrap();
        messages.iter().for_each(|&it| desk.send(it).unwrap());
        desk
    }

    #[test]
    fn active_and_kept_data_is_restored() {
        let mut desk = load(save(&started(&[7, 3]))).unwrap();
        assert_eq!((desk.data().Away().unwrap().since, desk.data().Serving().is_none()), (3, true));
        desk.send(9).unwrap();
        assert_eq!(load(save(&desk)).unwrap().data().Asking().unwrap().note, "for 7");
    }

    #[test]
    fn a_future_is_made_again_unless_it_has_fired() {
        let mut desk = load(save(&started(&[7]))).unwrap();
        assert!(desk.poll(&mut Context::from_waker(Waker::noop())).is_ready());
        let desk = load(save(&desk)).unwrap();
        assert_eq!((desk.agent().calls, desk.agent().total, desk.is_awaiting()), (2, 7, false));
    }

    #[test]
    fn missing_or_unknown_data_is_an_error_that_names_it() {
        for (key, named) in [("Away.since", "`Away`"), ("Asking.note", "`Asking`")] {
            let mut saved = save(&started(&[7, 3]));
            saved["data"].as_object_mut().unwrap().remove(key).unwrap();
            let error = load(saved).err().unwrap();
            assert!(error.contains(&format!("lacks data that {named} has")), "{error}");
        }
        let mut saved = save(&started(&[]));
        saved["data"]["Gone.field"] = 1.into();
        assert!(load(saved).err().unwrap().contains("Gone.field"));
    }
}

#[cfg(feature = "check")]
#[test]
fn a_check_tells_states_apart_by_their_data() {
    use statechart::check::{Check, Link};

    #[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
    struct Dial;

    statechart! {
        chart Turn for Dial {
            initial At(0);
            state At(notch: u8) { onTimeout(1) => reenter(At((*notch + 1) % 5)); }
        }
    }
    let passes_below = |limit: u8| {
        let mut check = Check::new((), Link::in_order(1));
        let dial = check.add::<Turn>(Dial);
        check.always("below the limit", move |state| {
            state.data::<Turn, _>(dial).and_then(|it| it.At()).is_none_or(|at| at.notch < limit)
        });
        check.run().is_ok()
    };
    assert_eq!([4, 5].map(passes_below), [false, true]);
}
