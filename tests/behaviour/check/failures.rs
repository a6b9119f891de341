//! What a check ends with, and how it tells of that.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use statechart::check::{Check, FailureKind, Link, Times};
use statechart::prelude::*;

use super::{check, commit, failure};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Word {
    Call,
    Hello,
}

#[derive(Agent, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[agent(message = Word, output = Word)]
struct Phone(u8);

statechart! {
    chart Line for Phone {
        initial Idle;
        ignore(_);
        state Idle {
            onMessage(Word::Call) { self.0 += 1; cx.emit(Word::Hello); transitionTo(Calling); }
            onMessage(Word::Hello) { cx.emit(Word::Hello); transitionTo(Talking); }
        }
        state Calling {
            onMessage(Word::Hello) => Talking;
            onTimeout(30.0) => Angry;
        }
        state Talking {}
        state Angry {}
    }
}

fn phones(link: Link) -> Check {
    let mut check = Check::new((), link);
    let phones = [(); 2].map(|()| check.add::<Line>(Phone::default()));
    check.set_name(phones[0], "home");
    check.set_name(phones[1], "<b>work;");
    check.route::<Phone>(move |cx, from, word| cx.send(phones[1 - from.index()], word));
    check.may_send(phones[0], Word::Call, Times::Once);
    check.timers_wait_for_messages();
    check
}

#[test]
fn a_failure_is_told_as_a_story_and_drawn_as_a_sequence_diagram() {
    let mut check = phones(Link::in_order(1).with_loss());
    check.accept_end(|_| true);
    check.always("nobody talks to the angry", |state| {
        state.count(Line::Angry) + state.count(Line::Talking) < 2 || state.count(Line::Angry) == 0
    });
    let failure = check.run().unwrap_err();
    let story = r#"failed: "nobody talks to the angry" does not always hold

     home starts in Idle.
     <b>work; starts in Idle.
  1. home gets Call from outside, sends Hello to <b>work; and goes to Calling. It is now Phone(1).
  2. <b>work; gets Hello from home, sends Hello to home and goes to Talking.
  3. Hello from <b>work; to home is lost.
  4. home runs onTimeout(30.0) and goes to Angry.

Now:
  home is in Angry with Phone(1)
  <b>work; is in Talking with Phone(0)"#;
    assert_eq!((failure.kind(), &*failure.to_string()), (FailureKind::Always, story));
    let diagram = "sequenceDiagram
    actor outside
    participant a0 as home
    participant a1 as #60;b#62;work#59;
    Note over a0: Idle
    Note over a1: Idle
    outside->>a0: Call
    Note over a0: Calling
    a0->>a1: Hello
    Note over a1: Talking
    a1-xa0: Hello (lost)
    a0->>a0: onTimeout(30.0)
    Note over a0: Angry
";
    assert_eq!(failure.trace().unwrap().to_mermaid(), diagram);
}

#[test]
fn a_pass_says_what_holds_for_which_delays_and_what_was_never_reached() {
    let mut check = phones(Link::in_order(1));
    check.always("calm", |state| state.count(Line::Angry) == 0);
    check.sometimes("ringing", |state| state.count(Line::Calling) == 1);
    check.can_always_reach("talk", |state| state.count(Line::Talking) == 2);
    check.accept_end(|state| state.count(Line::Talking) == 2);
    let report = r#"passed: 4 states and 3 moves
  "calm" always holds, for all delays
  "ringing" holds in some state, for some delays
  "talk" can always be reached, for some delays
  there is a move from every state but the accepted ends, for some delays
  only delays count at which timers wait for the messages under way
Line: 3 of 4 states and 3 of 4 edges
never entered: Angry
never taken: Calling onTimeout(30.0) => Angry"#;
    assert_eq!(check.run().unwrap().to_string(), report);
}

#[test]
fn each_kind_of_property_can_fail() {
    let mut check = phones(Link::in_order(1));
    check.accept_end(|state| state.count(Line::Idle) == 2);
    assert!(matches!(failure(&check), (FailureKind::Deadlock, _, Some(3))));

    check.accept_end(|state| state.count(Line::Talking) == 2);
    check.sometimes("anger", |state| state.count(Line::Angry) > 0);
    assert_eq!(
        failure(&check),
        (FailureKind::Sometimes, "\"anger\" holds in no state".into(), None)
    );

    let mut check = phones(Link::in_order(1).with_loss());
    check.accept_end(|_| true);
    check.can_always_reach("talk", |state| state.count(Line::Talking) == 2);
    assert!(matches!(failure(&check), (FailureKind::CanAlwaysReach, _, Some(2))));

    check.always("sane", |state| state.count(Line::Calling) == 0 || panic!("no"));
    let expected = "the property \"sane\" has panicked: no".into();
    assert_eq!(failure(&check), (FailureKind::Panic, expected, Some(1)));
}

#[derive(Agent, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[agent(message = &'static str, output = u8, mailbox = 1)]
struct Fragile(u32);

statechart! {
    chart Breaking for Fragile {
        initial Whole;
        defer(_);
        state Whole {
            onMessage("count") { self.0 += 1; }
            onMessage("fail") { cx.fail("broken"); }
            onMessage("panic") { panic!("dropped {}", self.0); }
            onMessage("emit") { cx.emit(0); }
            onMessage("odds") { cx.chance(2.0); }
            onMessage("delay") => Late;
            onMessage("echo") { cx.send(cx.me(), "echo"); }
            onMessage("spin") => Spinning;
            onMessage("watch") => Watching;
        }
        state Late { onTimeout(f64::from(self.0) - 1.0) => Whole; }
        state Spinning { onEntry { if self.0 == 0 { transitionTo(reenter(Spinning)) } } }
        state Watching { onCondition(self.0 == 0) => reenter(Watching); }
    }
}

fn breaking(message: &'static str, times: Times) -> (Check, AgentId<Fragile>) {
    let mut check = check();
    let fragile = check.add::<Breaking>(Fragile(0));
    check.may_send(fragile, message, times);
    (check, fragile)
}

#[test]
fn errors_panics_and_endless_instants_are_failures() {
    use FailureKind::{EndlessInstant, Error, Panic};
    for (message, kind, start, moves) in [
        ("fail", Error, "Fragile#0 in state Breaking::Whole: broken", 1),
        ("panic", Panic, "Fragile#0 has panicked: dropped 0", 1),
        ("emit", Error, "Fragile#0 in state Breaking::Whole: nobody routes its output", 1),
        ("odds", Error, "Fragile#0 in state Breaking::Whole: `chance(2.0)` needs", 1),
        ("delay", Error, "Fragile#0 in state Breaking::Late: a delay is -1", 1),
        ("other", Error, "Fragile#0 in state Breaking::Whole: a message has to wait", 2),
        ("echo", EndlessInstant, "a move is not quiet after 10,000 steps", 1),
        ("watch", EndlessInstant, "a move is not quiet after 10,000 steps", 1),
        ("spin", EndlessInstant, "Fragile#0 in state Breaking::Spinning is not quiet", 1),
    ] {
        let failure = breaking(message, Times::Forever).0.run().unwrap_err();
        assert_eq!(
            (failure.kind(), failure.trace().unwrap().move_count()),
            (kind, moves),
            "{failure}"
        );
        assert!(failure.message().starts_with(start), "{failure}");
        assert!(failure.to_string().lines().count() < 70, "{failure}");
    }
}

#[test]
fn the_shortest_failure_is_given_whatever_its_kind() {
    // The first state after one move has a move that fails, but the second is itself at fault.
    let (mut check, fragile) = breaking("other", Times::Forever);
    check.may_send(fragile, "count", Times::Once);
    check.always("uncounted", move |state| state.agent(fragile).0 == 0);
    assert!(matches!(failure(&check), (FailureKind::Always, _, Some(1))));
}

#[test]
fn a_search_that_reaches_a_limit_is_not_finished_and_names_what_grows() {
    let (mut check, _) = breaking("count", Times::Forever);
    check.add::<Line>(Phone(0));
    check.set_state_limit(1000);
    let text = "not finished: it has passed its limit of 1,000 states\n  Fragile#0 keeps growing: \
                it has 1,003 states, and the latest is Whole with Fragile(1001)";
    let stopped = check.run().unwrap_err();
    assert_eq!((stopped.kind(), &*stopped.to_string()), (FailureKind::NotFinished, text));

    check.set_state_limit(u64::MAX);
    check.set_memory_limit(1_000_000);
    let stopped = check.run().unwrap_err();
    assert!(stopped.message().contains("1,000,000 bytes\n  Fragile#0 keeps growing"), "{stopped}");
    assert!((1_000_000..1_500_000).contains(&stopped.progress().bytes));

    let mut check = commit::check(3);
    check.set_state_limit(288);
    check.run().unwrap();
    check.set_state_limit(287);
    assert_eq!(failure(&check).0, FailureKind::NotFinished);
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
struct Pest(AgentId<Phone>);

statechart! {
    chart Pestering for Pest {
        initial Dialling;
        state Dialling { every(1.0) { cx.send(self.0, Word::Call); } }
    }
}

#[test]
fn a_link_that_keeps_growing_is_named() {
    let mut check = Check::new((), Link::in_order(usize::MAX));
    let phone = check.add::<Line>(Phone(0));
    check.add::<Pestering>(Pest(phone));
    check.route::<Phone>(|_, _, _| {});
    check.set_state_limit(500);
    let message = failure(&check).1;
    assert!(message.contains("\n  the link from Pest#0 to Phone#0 keeps growing"), "{message}");
    assert_eq!(message.lines().count(), 2);
}

#[test]
fn a_search_shows_its_progress() {
    let (mut check, shown) = (commit::check(3), Rc::new(RefCell::new(Vec::new())));
    let states = shown.clone();
    check.on_progress(Duration::ZERO, move |progress| states.borrow_mut().push(progress.states));
    check.run().unwrap();
    let shown = shown.take();
    assert!(shown.len() > 2 && shown.is_sorted() && shown[shown.len() - 1] <= 288, "{shown:?}");
}
