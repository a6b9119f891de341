//! The room for messages and outputs. These tests also run without `alloc`.

use std::collections::VecDeque;
use std::time::Duration;

use statechart::ErrorKind;
use statechart::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Post {
    Letter(u32),
    Parcel(u32),
    Junk,
    TakeLetter,
    TakeParcel,
    /// So many letters that it sends to itself at once.
    Echo(u32),
    /// A letter that it sends to itself, to arrive after that many seconds.
    Later(u32),
}

const ROOM: usize = 3;

#[derive(Agent, Default)]
#[agent(message = Post, output = u32, mailbox = ROOM, outputs = ROOM - 1)]
struct Office;

statechart! {
    chart Counter for Office {
        initial Shut;
        ignore(Post::Junk);
        onMessage(Post::TakeLetter) => reenter(Letters);
        onMessage(Post::TakeParcel) => reenter(Parcels);
        onMessage(Post::Echo(count)) { (0..count).for_each(|it| cx.send(cx.me(), Post::Letter(it))); }
        onMessage(Post::Later(delay)) { cx.send_after(delay, cx.me(), Post::Letter(delay)); }
        defer(_);
        state Shut;
        state Letters { onMessage(Post::Letter(number)) { cx.emit(number); transitionTo(Shut); } }
        state Parcels { onMessage(Post::Parcel(number)) { cx.emit(number); transitionTo(Shut); } }
    }
}

fn after(posts: impl IntoIterator<Item = Post>) -> Machine<Counter> {
    let mut machine = Counter::machine(Office);
    machine.start().unwrap();
    posts.into_iter().for_each(|post| machine.send(post).unwrap());
    machine
}

#[test]
fn a_full_mailbox_gives_the_message_back_and_the_machine_runs_on() {
    let mut machine = after([1, 2, 3].map(Post::Letter));
    let refusal = machine.send(Post::Letter(4)).unwrap_err();
    assert!(matches!(refusal.kind(), ErrorKind::MailboxFull));
    assert_eq!(refusal.into_message(), Some(Post::Letter(4)));
    let receipts =
        [Post::Junk, Post::TakeLetter, Post::Letter(4)].map(|it| machine.offer(it).unwrap());
    assert_eq!(receipts, [Receipt::Ignored, Receipt::Handled, Receipt::Deferred]);
    assert!(machine.is_running() && machine.outputs().eq([1]));
}

#[test]
fn messages_keep_their_order_as_they_are_taken_from_anywhere_in_the_mailbox() {
    let (mut machine, mut waiting) = (after([]), VecDeque::new());
    let mut random = fastrand::Rng::with_seed(1);
    for number in 0..2000 {
        let post = [Post::Letter, Post::Parcel][random.usize(..2)](number);
        assert_eq!(machine.send(post).is_ok(), waiting.len() < ROOM);
        waiting.push_back(post);
        waiting.truncate(ROOM);
        if random.bool() {
            let is_letter = |post: &Post| matches!(post, Post::Letter(_));
            let wants_letter = is_letter(&waiting[random.usize(..waiting.len())]);
            machine.send(if wants_letter { Post::TakeLetter } else { Post::TakeParcel }).unwrap();
            let oldest = waiting.iter().position(|it| is_letter(it) == wants_letter).unwrap();
            let Some(Post::Letter(expected) | Post::Parcel(expected)) = waiting.remove(oldest)
            else {
                unreachable!()
            };
            assert!(machine.outputs().eq([expected]));
        }
    }
}

#[test]
fn a_full_emit_fails_the_machine_and_keeps_the_earlier_outputs() {
    let mut machine = after([1, 2, 3].map(Post::Letter).into_iter().chain([Post::TakeLetter; 2]));
    let failure = machine.send(Post::TakeLetter).unwrap_err();
    assert!(matches!(failure.kind(), ErrorKind::OutputsFull));
    assert_eq!((failure.state(), failure.into_message()), (Some("Letters"), None));
    assert!(!machine.is_running() && machine.outputs().eq([1, 2]));
    assert_eq!(machine.send(Post::Junk).unwrap_err().into_message(), Some(Post::Junk));
}

#[test]
fn the_charts_own_messages_count_too_and_fail_it_since_nobody_can_take_them_back() {
    assert_eq!(after([Post::Echo(3)]).mailbox_len(), 3);
    for (earlier, last) in [(0, Post::Echo(4)), (0, Post::Echo(100)), (3, Post::Later(1))] {
        let mut machine = after((1..=earlier).map(Post::Later));
        assert!(matches!(machine.send(last).unwrap_err().kind(), ErrorKind::MailboxFull));
        assert!(!machine.is_running());
    }
}

#[test]
fn delayed_messages_arrive_in_order_of_time() {
    let mut machine = after([3, 1, 2].map(Post::Later));
    machine.advance(Duration::from_secs(3)).unwrap();
    for expected in 1..=3 {
        machine.send(Post::TakeLetter).unwrap();
        assert!(machine.outputs().eq([expected]));
    }
}

#[test]
fn a_message_that_is_handled_or_ignored_at_once_needs_no_room() {
    const NONE: usize = 0;

    #[derive(Agent)]
    #[agent(message = u8, mailbox = NONE)]
    struct Tally(u8);

    statechart! {
        chart Countdown for Tally {
            initial On;
            state On {
                ignore(0);
                onMessage(left) { self.0 += left; cx.send(cx.me(), left - 1); }
            }
        }
    }
    let mut machine = Countdown::machine(Tally(0));
    assert_eq!(machine.send(1).unwrap_err().into_message(), Some(1));
    machine.start().unwrap();
    assert_eq!([10, 0].map(|it| machine.offer(it).unwrap()), [Receipt::Handled, Receipt::Ignored]);
    assert_eq!(machine.agent().0, 55);
}

#[test]
fn a_capacity_that_is_a_const_parameter_leaves_the_same_room_for_signals() {
    const BEAT: Signal = Signal::new("beat");

    #[derive(Agent)]
    #[agent(message = (), mailbox = N)]
    struct Drum<const N: usize>(usize);

    statechart! {
        chart Roll<const N: usize> for Drum<N> {
            initial On;
            state On {
                onEntry { (0..4).for_each(|_| cx.fire(BEAT)); (0..N).for_each(|_| cx.send(cx.me(), ())); }
                onSignal(BEAT) { self.0 = 2 * self.0 + 1; }
                onMessage(()) { self.0 *= 2; }
            }
        }
    }
    fn beats<const N: usize>() -> usize {
        let mut machine = Roll::machine(Drum::<N>(0));
        machine.start().unwrap();
        machine.agent().0
    }
    assert_eq!([beats::<0>(), beats::<2>()], [0b1111, 0b11_1100]);
}
