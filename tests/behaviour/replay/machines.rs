//! Replays of a machine.

use std::time::Duration;

use statechart::prelude::*;

use super::Contents;
use super::messages::{Call, Line, Phone};

const SECOND: Duration = Duration::from_secs(1);

pub fn used(replay: Replay) -> Machine<Line> {
    let mut phone = Machine::<Line>::new(Phone::default());
    phone.begin_replay(replay).unwrap();
    phone.start().unwrap();
    phone.advance(SECOND).unwrap();
    [Call::Ring(1), Call::Ring(2), Call::Spam]
        .into_iter()
        .for_each(|call| phone.send(call).unwrap());
    assert!(phone.outputs().eq([1]));
    phone.advance(9 * SECOND).unwrap();
    phone
}

#[test]
fn a_machine_has_each_step_inside_one_advance() {
    let contents = Contents::of(&used(Replay::new("")).end_replay());
    let expected = [
        "1: Ring(1) from outside, handled",
        "1: 1 emitted",
        "1: Ring(2) from outside, kept",
        "1: Spam from outside, ignored",
        "3: 3 emitted",
    ];
    assert_eq!(contents.messages(0), expected);
    assert_eq!(
        contents.rows("transitions", 0, "edge").iter().map(|row| row.0).collect::<Vec<_>>(),
        [1.0, 3.0, 3.0, 5.0]
    );
    assert_eq!(contents.rows("timers", 0, "due")[..2], [(1.0, 3.0), (3.0, 5.0)]);
    assert_eq!(
        (contents.texts("mail", 0), contents.span()),
        (vec!["1: Ring(2);".into(), "3: ".into()], [0.0, 10.0])
    );
}

#[test]
fn a_window_begins_with_the_machine_as_it_was_then() {
    let contents = Contents::of(&used(Replay::new("").between(2.0, 4.0)).end_replay());
    assert_eq!(contents.texts("data", 0), ["2: Phone { rings: 1 }", "3: Phone { rings: 3 }"]);
    assert_eq!(contents.span(), [2.0, 4.0]);
}

#[test]
fn a_recording_outlasts_observers_and_failures_and_is_not_cloned() {
    let mut phone = used(Replay::new(""));
    let observer = phone.observe(|_| {});
    phone.unobserve(observer);
    phone.clone().send(Call::Ring(5)).unwrap();
    phone.send(Call::Ring(13)).unwrap_err();
    let page = phone.end_replay();
    assert_eq!(
        Contents::of(&page).messages(0)[5..],
        ["10: Ring(13) from outside, handled", "10: 16 emitted"]
    );
    assert!(page.to_html().contains("unlucky"));
}

pub struct Secret;

#[derive(Agent, Debug)]
#[agent(message = &str)]
pub struct Switch;

statechart! {
    pub chart Toggle for Switch {
        initial Down;
        state Down { onMessage(_) => Up; }
        state Up { let lit: bool = true; let _secret: Secret = Secret; onMessage(_) => Down; }
    }
}

#[test]
fn a_borrowed_message_is_shown_and_a_long_one_is_cut_off() {
    let mut switch = Machine::<Toggle>::new(Switch);
    switch.begin_replay(Replay::new("")).unwrap();
    switch.start().unwrap();
    switch.send("up").unwrap();
    switch.send(&"é".repeat(100_000)).unwrap();
    let texts = Contents::of(&switch.end_replay()).texts("messages", 0);
    assert_eq!(texts, ["0: \"up\"".into(), format!("0: \"{}…", "é".repeat(499))]);
}
