//! How messages travel.

use statechart::check::{Check, FailureKind, Link};
use statechart::prelude::*;

use super::{failure, values};

#[derive(Agent, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[agent(message = char)]
struct Reader(String);

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
struct Writer(AgentId<Reader>, String);

statechart! {
    chart Read for Reader {
        initial Reading;
        ignore(_);
        state Reading { onMessage(letter if self.0.len() < 3) { self.0.push(letter); } }
    }
}

statechart! {
    chart Write for Writer {
        initial Writing;
        state Writing {
            onTimeout(1.0) {
                cx.send(self.0, self.1.remove(0));
                if self.1.is_empty() { transitionTo(Finished) } else { transitionTo(reenter(Writing)) }
            }
        }
        final Finished;
    }
}

fn writing(text: &str, link: Link) -> (Check, AgentId<Reader>) {
    let mut check = Check::new((), link);
    let reader = check.add::<Read>(Reader::default());
    check.add::<Write>(Writer(reader, text.into()));
    (check, reader)
}

/// All that the reader may have read, of up to three letters.
fn read((check, reader): (Check, AgentId<Reader>)) -> String {
    values(check, move |state| state.agent(reader).0.clone())[1..].join(" ")
}

#[test]
fn each_kind_of_link_delivers_what_it_should() {
    let (ordered, unordered) = (Link::in_order(2), Link::any_order(2));
    let any_word = "a aa aaa aab ab aba abb b ba baa bab bb bba bbb";
    for (link, expected) in [
        (ordered, "a ab"),
        (ordered.with_loss(), "a ab b"),
        (ordered.with_duplication(), "a aa aaa aab ab abb"),
        (ordered.with_duplication().with_loss(), "a aa aaa aab ab abb b bb bbb"),
        (unordered, "a ab b ba"),
        (unordered.with_loss(), "a ab b ba"),
        (unordered.with_duplication(), any_word),
        (unordered.with_duplication().with_loss(), any_word),
    ] {
        assert_eq!(read(writing("ab", link)), expected, "{link:?}");
    }
}

#[test]
fn equal_messages_each_arrive_and_any_may_be_lost() {
    assert_eq!(read(writing("aab", Link::any_order(3))), "a aa aab ab aba b ba baa");
    assert_eq!(read(writing("aab", Link::in_order(3))), "a aa aab");
    assert_eq!(read(writing("abc", Link::in_order(3).with_loss())), "a ab abc ac b bc c");
}

#[test]
fn a_duplicated_message_stays_under_way_unless_it_is_lost() {
    let lengths = |link: Link| {
        let (check, reader) = writing("a", link.with_duplication());
        let length = move |state: &statechart::check::State<()>| {
            (state.count(Write::Finished), state.under_way(reader).count())
        };
        values(check, length)
    };
    assert_eq!(lengths(Link::any_order(1)), [(0, 0), (1, 1)]);
    assert_eq!(lengths(Link::any_order(1).with_loss()), [(0, 0), (1, 0), (1, 1)]);
}

#[test]
fn a_full_link_fails_loses_or_pushes_back() {
    let (kind, message, moves) = failure(&writing("abc", Link::any_order(2)).0);
    assert_eq!((kind, moves), (FailureKind::LinkFull, Some(3)));
    let start = "the link from Writer#0 to Reader#0 has room for 2, and 'c' does not fit";
    assert!(message.starts_with(start), "{message}");

    assert_eq!(read(writing("ab", Link::any_order(1).with_loss())), "a ab b");
    let held_back = Link::any_order(2).with_back_pressure();
    assert_eq!(read(writing("abc", held_back)), "a ab abc ac acb b ba bac bc bca");
    let (mut check, _) = writing("abc", held_back);
    check.accept_end(|_| true);
    let report = check.run().unwrap().to_string();
    assert!(report.contains("the link from Writer#0 to Reader#0 is full at times"), "{report}");
}

#[test]
fn timers_can_wait_for_messages_to_be_delivered_once() {
    let waiting = |link| {
        let (mut check, reader) = writing("ab", link);
        check.timers_wait_for_messages();
        read((check, reader))
    };
    assert_eq!(waiting(Link::any_order(1)), "a ab");
    assert_eq!(waiting(Link::any_order(1).with_loss()), "a ab b");
    assert_eq!(waiting(Link::any_order(2).with_duplication()), "a aa aaa aab ab aba abb");
}

#[test]
fn one_link_can_differ_from_the_rest() {
    let mut check = Check::new((), Link::in_order(2));
    let reader = check.add::<Read>(Reader::default());
    check.add::<Write>(Writer(reader, "ab".into()));
    let careless = check.add::<Write>(Writer(reader, "xy".into()));
    check.set_link(careless, reader, Link::any_order(2));
    let words = read((check, reader));
    assert!(words.contains("yx") && !words.contains("ba"), "{words}");
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = u8)]
struct Roller(u8);

statechart! {
    chart Roll for Roller {
        initial Shaking;
        state Shaking {
            onEntry { cx.send_after(1.0, cx.me(), 4); }
            onMessage(4) { cx.send(cx.me(), u8::from(cx.chance(0.5)) + 2 * u8::from(cx.chance(0.5))); }
            onMessage(pips) { self.0 = pips % 3; transitionTo(Rolled); }
        }
        final Rolled;
    }
}

statechart! {
    chart Watch for Roller {
        initial Idle;
        state Idle { ignore(_); }
    }
}

#[test]
fn no_link_loses_what_an_agent_sends_itself() {
    let mut check = Check::new((), Link::in_order(1));
    let roller = check.add::<Roll>(Roller(0));
    check.set_link(roller, roller, Link::in_order(1).with_loss());
    assert_eq!(check.run().unwrap().states(), 4);
}

#[test]
fn moves_with_one_end_count_once_even_as_states_get_another_word() {
    for bystanders in 55..66 {
        let mut check = Check::new((), Link::in_order(1));
        (0..bystanders).for_each(|_| _ = check.add::<Watch>(Roller(0)));
        check.add::<Roll>(Roller(0));
        check.accept_end(|_| true);
        let pass = check.run().unwrap();
        assert_eq!((pass.states(), pass.moves()), (4, 3), "with {bystanders}");
    }
}
