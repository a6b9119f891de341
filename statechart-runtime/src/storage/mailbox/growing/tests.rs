//! The mailbox gives exactly what a search of a plain list gives, at less cost.

use alloc::vec::Vec;

use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus as Rng;

use super::{Mailbox, StateId, Verdict};
use crate::storage::{Blank, Zero};

const STATES: u16 = 4;

/// Each state takes some messages always, some never, and some only in the right mood.
fn verdict(state: u16, mood: u32, message: u32) -> Verdict<()> {
    match (message + u32::from(state)) % 5 {
        0 => Verdict::Take(()),
        1 | 2 if message % 7 == mood => Verdict::Take(()),
        1 | 2 => Verdict::Wait { may_change: true },
        _ => Verdict::Wait { may_change: false },
    }
}

fn take_from(list: &mut Vec<u32>, is_wanted: impl Fn(&u32) -> bool) -> Option<u32> {
    Some(list.remove(list.iter().position(is_wanted)?))
}

#[test]
fn agrees_with_a_list_while_the_length_the_states_and_the_guards_change() {
    let rng = &mut Rng::seed_from_u64(0);
    let (mut mailbox, mut list) = (Mailbox::<_, Zero>::BLANK, Vec::new());
    // A process that waits for a message looks at each one once.
    let (mut awaited, mut unread) = (0, 0);
    for _phase in 0..60 {
        let length = [0, 3, 8, 60][rng.random_range(0..4)];
        for _ in 0..300 {
            if list.len() <= length {
                list.push(rng.random_range(0..1_000_000));
                mailbox.push(list[list.len() - 1]);
            }
            let (state, mood) = (rng.random_range(0..STATES), rng.random_range(0..7));
            let judge = |message: &u32| verdict(state, mood, *message);
            assert_eq!(
                mailbox.take_first(&[StateId(state)], judge).map(|it| it.0),
                take_from(&mut list, |it| matches!(judge(it), Verdict::Take(())))
            );
            let is_awaited = move |message: &u32| message % 31 == awaited;
            let taken = mailbox.take_wanted(&mut unread, is_awaited);
            assert_eq!(taken, take_from(&mut list, is_awaited));
            if taken.is_some() {
                (awaited, unread) = (rng.random_range(0..31), 0);
            }
            assert_eq!(mailbox.len(), list.len());
        }
    }
}

#[test]
fn a_message_that_is_deferred_for_good_is_judged_once() {
    let (mut mailbox, mut judged) = (Mailbox::<_, Zero>::BLANK, 0);
    (0..1000).for_each(|message| mailbox.push(message));
    for _ in 0..3 {
        let taken = mailbox.take_first::<()>(&[StateId(1)], |_| {
            judged += 1;
            Verdict::Wait { may_change: false }
        });
        assert!(taken.is_none());
    }
    assert_eq!(judged, 1000);
}

#[test]
fn messages_that_pass_a_few_which_stay_leave_nothing_behind() {
    let mut mailbox = Mailbox::<_, Zero>::BLANK;
    (0..10).for_each(|_| mailbox.push(false));
    for _ in 0..1000 {
        mailbox.push(true);
        for is_in_the_mood in [false, true] {
            let taken = mailbox.take_first(&[StateId(1)], |&passes| match passes {
                true if is_in_the_mood => Verdict::Take(()),
                _ => Verdict::Wait { may_change: passes },
            });
            assert_eq!(taken.is_some(), is_in_the_mood);
        }
    }
    assert!(mailbox.messages.places.len() <= 20);
    assert!(mailbox.bookmarks.0.values().all(|it| it.undecided.len() <= 1));
}
