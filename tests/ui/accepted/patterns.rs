//! Patterns and guards mean what they mean in a `match` on the message itself.

use statechart::prelude::*;

use super::started;

enum Note {
    Text(String),
    Pair(u8, u8),
    Level { value: i32 },
    List(Vec<u8>),
    Code(u8),
}

#[derive(Agent, Default)]
#[agent(message = Note)]
struct Reader(Vec<String>);

impl Reader {
    const STOP: u8 = 9;
}

statechart! {
    chart Reading for Reader {
        initial Open;
        ignore(Note::Text(_) | Note::Pair(..) | Note::Level { .. } | Note::Code(_));
        state Open {
            onMessage(Note::Text(text) if let Ok(number) = text.parse::<u8>()) {
                self.0.push(format!("number {number}"));
            }
            onMessage(Note::Text(mut text) if text.len() > 2) {
                text.push('!');
                self.0.push(text);
            }
            onMessage(Note::Pair(large, _) | Note::Pair(_, large) if large > 5) {
                self.0.push(format!("large {large}"));
            }
            onMessage(Note::Level { value } if value >= 3 || value == -1) { self.0.push("level".into()); }
            onMessage(Note::List(ref mut list)) {
                list.reverse();
                self.0.push(format!("{list:?}"));
            }
            onMessage(Note::Code(Self::STOP)) => Closed;
        }
        final Closed;
    }
}

fn read(notes: impl IntoIterator<Item = Note>) -> Vec<String> {
    let mut machine = started::<Reading>(Reader::default());
    for note in notes {
        machine.send(note).unwrap();
    }
    machine.agent().0.clone()
}

#[test]
fn a_guard_borrows_what_its_handler_then_owns() {
    assert_eq!(read(["no", "yes"].map(|it| Note::Text(it.into()))), ["yes!"]);
}

#[test]
fn a_guard_can_bind_variables_for_its_handler() {
    assert_eq!(read([Note::Text("123".into())]), ["number 123"]);
}

#[test]
fn a_guard_chooses_which_alternative_binds() {
    let pairs = [Note::Pair(7, 1), Note::Pair(1, 8), Note::Pair(1, 2)];
    assert_eq!(read(pairs), ["large 7", "large 8"]);
}

#[test]
fn a_guard_sees_its_variables_by_value() {
    let levels = [2, 3, -1, 0].map(|value| Note::Level { value });
    assert_eq!(read(levels), ["level", "level"]);
}

#[test]
fn a_handler_can_borrow_its_message_mutably() {
    assert_eq!(read([Note::List(vec![1, 2])]), ["[2, 1]"]);
}

#[test]
fn a_pattern_can_name_a_constant_of_the_agent() {
    let mut machine = started::<Reading>(Reader::default());
    let states = [8, 9].map(|code| {
        machine.send(Note::Code(code)).unwrap();
        machine.state().unwrap()
    });
    assert_eq!(states, [Reading::Open, Reading::Closed]);
}

#[test]
fn a_region_without_interest_needs_neither_ignore_nor_clone() {
    statechart! {
        chart Split for Reader {
            initial Both;
            parallel Both {
                state Clock { initial Day; state Day { onTimeout(8) => Night; } state Night; }
                state Texts { onMessage(Note::Text(text)) { self.0.push(text); } }
                state Rest { ignore(Note::Pair(..) | Note::Level { .. } | Note::List(_) | Note::Code(_)); }
            }
        }
    }
    let mut machine = started::<Split>(Reader::default());
    machine.send(Note::Code(1)).unwrap();
    machine.send(Note::Text("read".into())).unwrap();
    assert_eq!(machine.agent().0, ["read"]);
}
