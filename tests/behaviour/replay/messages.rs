//! Who has sent each message, what became of it, and what an agent holds in between.

use statechart::prelude::*;

use super::{Contents, NONE};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Call {
    Ring(u32),
    Later,
    Spam,
    Quit,
}

#[derive(Agent, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[agent(message = Call, output = u32)]
pub struct Phone {
    pub rings: u32,
}

statechart! {
    pub chart Line for Phone {
        initial Free;
        ignore(Call::Spam);
        onMessage(Call::Quit) => Off;
        state Free {
            ignore(Call::Later);
            onMessage(Call::Ring(count)) {
                self.rings += count;
                if count == 13 { cx.fail("unlucky"); }
                cx.emit(self.rings);
                transitionTo(Busy);
            }
        }
        state Busy { defer(Call::Ring(_) | Call::Later); onTimeout(2.0) => Free; }
        final Off;
    }
}

#[derive(Agent)]
#[agent(world = bool)]
struct Caller(AgentId<Phone>, u32);

statechart! {
    chart Calling for Caller {
        initial Dialling;
        state Dialling {
            onEntry { cx.send(self.0, Call::Spam); cx.send_after(0.5, self.0, Call::Ring(self.1)); }
            onCondition(*cx.world()) { cx.send(self.0, Call::Later); }
        }
    }
}

pub fn exchange() -> Model<bool> {
    let mut model = Model::new(false);
    let phone = model.add(Phone::default(), Line::CHART);
    let other = model.with(|cx| cx.spawn(Phone::default(), Line::CHART));
    (1..=2).for_each(|count| _ = model.add(Caller(phone, count), Calling::CHART));
    model.route::<Phone>(move |cx, from, rings| {
        if from == phone {
            cx.send_after(0.25, other, if rings == 1 { Call::Quit } else { Call::Spam });
        }
    });
    model.schedule(1.0, |cx| *cx.world_mut() = true);
    model.schedule(9.0, move |cx| cx.send(phone, Call::Spam));
    model
}

fn recorded(replay: Replay) -> Contents {
    let mut model = exchange();
    model.begin_replay(replay).unwrap();
    model.run_until(10.0).unwrap();
    Contents::of(&model.end_replay())
}

#[test]
fn each_message_has_its_sender_and_its_fate() {
    let contents = recorded(Replay::new(""));
    assert_eq!(contents.names(), ["Phone#0", "Phone#1", "Caller#0", "Caller#1"]);
    let expected = [
        "0: Spam from Caller#0, ignored",
        "0: Spam from Caller#1, ignored",
        "0.5: Ring(1) from Caller#0, handled",
        "0.5: 1 emitted",
        "0.5: Ring(2) from Caller#1, kept",
        "1: Later from Caller#0, kept",
        "1: Later from Caller#1, kept",
        "2.5: 3 emitted",
        "9: Spam from outside, ignored",
    ];
    assert_eq!(contents.messages(0), expected);
    assert_eq!(
        contents.messages(1),
        ["0.75: Quit from Phone#0, handled", "2.75: Spam from Phone#0, lost"]
    );
    assert_eq!(contents.rows("messages", 1, "sent"), [(0.75, 0.5), (2.75, 2.5)]);
}

#[test]
fn a_condition_that_was_armed_before_the_window_is_traced_to_its_agent() {
    let contents = recorded(Replay::new("").between(0.9, 2.0));
    let caller = |name| format!("1: Later from {name}, kept");
    assert_eq!(contents.messages(0), ["Caller#0", "Caller#1"].map(caller));
    assert_eq!(contents.span(), [0.9, 2.0]);
}

#[test]
fn data_mailboxes_and_timers_have_a_row_for_each_change() {
    let contents = recorded(Replay::new(""));
    let data = ["0: Phone { rings: 0 }", "0.5: Phone { rings: 1 }", "2.5: Phone { rings: 3 }"];
    assert_eq!(contents.texts("data", 0), data);
    assert_eq!(contents.texts("data", 2), [""; 0], "a caller is not `Debug`");
    let mail = [
        "0.5: Ring(2);",
        "1: Ring(2);Later;",
        "1: Ring(2);Later;Later;",
        "2.5: Later;Later;",
        "4.5: ",
    ];
    assert_eq!(contents.texts("mail", 0), mail);
    assert_eq!(contents.rows("timers", 0, "due")[..2], [(0.5, 2.5), (2.5, 4.5)]);
    assert_eq!(contents.rows("timers", 0, "trigger")[2..], [(4.5, NONE)]);
}

#[test]
fn a_message_that_is_not_debug_is_shown_by_its_type() {
    struct Secret;

    #[derive(Agent)]
    #[agent(message = Secret)]
    struct Safe;

    let mut model = Model::new(());
    let safe = model.add(Safe, None);
    model.schedule(1.0, move |cx| cx.send(safe, Secret));
    model.begin_replay(Replay::new("")).unwrap();
    model.run().unwrap();
    assert_eq!(Contents::of(&model.end_replay()).messages(0), ["1: Secret from outside, kept"]);
}

#[test]
fn an_error_names_its_agent() {
    let mut model = exchange();
    let late = model.add(Phone::default(), Line::CHART);
    model.set_name(late, "late");
    model.schedule(3.0, move |cx| cx.send(late, Call::Ring(13)));
    model.begin_replay(Replay::new("")).unwrap();
    let error = model.run_until(10.0).unwrap_err().to_string();
    let page = model.end_replay();
    let contents = Contents::of(&page);
    assert_eq!(
        (contents.concerned(), contents.span()),
        (vec!["late (Phone#2)".into()], [0.0, 3.0])
    );
    assert_eq!(contents.texts("data", 2).last().unwrap(), "3: Phone { rings: 13 }");
    assert!(page.to_html().contains(&error));
}

#[cfg(feature = "check")]
pub fn failed_check() -> statechart::ReplayPage {
    use statechart::check::{Check, Link, Times};

    let mut check = Check::new((), Link::in_order(1));
    let phones = [(); 2].map(|()| check.add::<Line>(Phone::default()));
    check.route::<Phone>(move |cx, from, _| {
        if from == phones[0] {
            cx.send(phones[1], Call::Ring(13));
        }
    });
    check.may_send(phones[0], Call::Ring(1), Times::Once);
    check.run().unwrap_err().to_replay().unwrap()
}

#[cfg(feature = "check")]
#[test]
fn a_failed_check_is_replayed_move_by_move() {
    let contents = Contents::of(&failed_check());
    assert_eq!(contents.messages(0), ["1: Ring(1) from outside, handled"]);
    assert_eq!(contents.messages(1), ["2: Ring(13) from Phone#0, handled"]);
    assert_eq!((contents.concerned(), contents.span()), (vec!["Phone#1".into()], [0.0, 2.0]));
}

#[test]
fn the_data_of_a_state_is_shown_while_that_is_active() {
    #[derive(Agent)]
    struct Oven;

    statechart! {
        chart Baking for Oven {
            initial Cold;
            state Cold { onTimeout(1.0) => Hot(180); }
            state Hot(degrees: u32) { onTimeout(f64::from(*degrees)) => Cold; }
        }
    }

    let mut model = Model::new(());
    model.add(Oven, Baking::CHART);
    model.begin_replay(Replay::new("")).unwrap();
    model.run_until(181.5).unwrap();
    let contents = Contents::of(&model.end_replay());
    let [(1.0, hot), (181.0, NONE)] = contents.rows("data", 0, "ofStates")[..] else { panic!() };
    assert_eq!(contents.text(hot), "Hot.degrees: 180\n");
}

#[test]
fn a_window_that_begins_between_events_has_the_model_as_it_was_then() {
    let mut model = Model::new(());
    let phone = model.add(Phone::default(), Line::CHART);
    model.begin_replay(Replay::new("").between(1.0, 5.0)).unwrap();
    model.run_until(2.0).unwrap();
    model.agent_mut(phone).unwrap().rings = 7;
    model.run_until(9.0).unwrap();
    let data = Contents::of(&model.end_replay()).texts("data", 0);
    assert_eq!(data, ["0: Phone { rings: 0 }", "2: Phone { rings: 7 }"]);
}
