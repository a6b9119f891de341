//! Protocols whose states are known, or are counted here by a search that knows nothing of charts.

use std::collections::{BTreeSet, VecDeque};

use statechart::check::{Check, FailureKind, Link, Times};
use statechart::prelude::*;

use super::{commit, election, failure, philosophers};

fn count_states<S: Ord + Clone>(first: S, next: impl Fn(&S) -> Vec<S>) -> u64 {
    let (mut seen, mut open) = (BTreeSet::from([first.clone()]), vec![first]);
    while let Some(state) = open.pop() {
        open.extend(next(&state).into_iter().filter(|next| seen.insert(next.clone())));
    }
    seen.len() as u64
}

#[test]
fn two_phase_commit_has_its_known_states() {
    assert_eq!(commit::check(3).run().unwrap().states(), 288);
    assert_eq!(commit::check(5).run().unwrap().states(), 8_832);
}

#[test]
#[cfg_attr(debug_assertions, ignore = "too slow without optimisation")]
fn two_phase_commit_has_its_known_states_at_full_size() {
    assert_eq!(commit::check(7).run().unwrap().states(), 296_448);
    assert_eq!(commit::check(8).run().unwrap().states(), 1_745_408);
}

#[test]
fn an_election_has_the_states_of_a_plain_search() {
    for nodes in 2..=5 {
        // Each node's state, by its first letter, and the ranks on their way to it.
        let expected = count_states(vec![('A', VecDeque::new()); nodes], |ring| {
            let mut all = Vec::new();
            for (node, (state, inbox)) in ring.iter().enumerate() {
                let own = nodes - 1 - node;
                let mut go = |state, has_received, sent: Option<usize>| {
                    let mut ring = ring.clone();
                    ring[node].0 = state;
                    ring[node].1.drain(..usize::from(has_received));
                    ring[(node + 1) % nodes].1.extend(sent);
                    all.push(ring);
                };
                if *state == 'A' {
                    go('S', false, Some(own));
                }
                match (*state, inbox.front()) {
                    (_, None) => {}
                    (_, Some(&rank)) if rank > own => go('B', true, Some(rank)),
                    ('A', _) => go('S', true, Some(own)),
                    ('S', Some(&rank)) if rank == own => go('L', true, None),
                    (same, _) => go(same, true, None),
                }
            }
            all
        });
        assert_eq!(election::check(nodes).run().unwrap().states(), expected, "{nodes} nodes");
    }
}

#[test]
fn philosophers_have_the_states_of_a_plain_search() {
    for seats in 2..=5 {
        let forks = |seat: usize| if seat + 1 < seats { [seat, seat + 1] } else { [0, seat] };
        // Each is thinking, hungry, reaching, waiting or eating, from 0 to 4.
        let may_go_on = |all: &[usize], seat: usize| {
            let holds = |other: usize, fork| forks(other)[..all[other] / 2].contains(&fork);
            all[seat] % 2 == 1 && !(0..seats).any(|other| holds(other, forks(seat)[all[seat] / 2]))
        };
        let expected = count_states(vec![0; seats], |all| {
            let after = |all: &Vec<usize>, seat: usize| {
                let mut all = all.clone();
                all[seat] = (all[seat] + 1) % 5;
                all
            };
            let timed = (0..seats).filter(|&seat| all[seat] % 2 == 0);
            let (mut open, mut quiet) = (Vec::from_iter(timed.map(|it| after(all, it))), vec![]);
            while let Some(all) = open.pop() {
                let ready: Vec<_> = (0..seats).filter(|&seat| may_go_on(&all, seat)).collect();
                open.extend(ready.iter().map(|&seat| after(&all, seat)));
                quiet.extend(ready.is_empty().then_some(all));
            }
            quiet
        });
        let pass = philosophers::check(seats, true).run().unwrap();
        assert_eq!(pass.states(), expected, "{seats} seats");
    }
}

#[test]
fn philosophers_who_all_begin_on_one_side_deadlock_after_two_moves_each() {
    let (kind, _, moves) = failure(&philosophers::check(4, false));
    assert_eq!((kind, moves), (FailureKind::Deadlock, Some(8)));
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
struct Runner(u8);

statechart! {
    chart Baton for Runner {
        initial Running;
        state Running {
            every((cx.me().index() == cx.count(Baton::Home)).then_some(1.0)) {}
            onRate(f64::from(cx.me().index() == cx.count(Baton::Home))) {
                self.0 += 1;
                if self.0 == 20 { transitionTo(Home) }
            }
        }
        final Home;
    }
}

#[test]
fn a_state_of_several_words_keeps_every_part() {
    // One runs at a time, and each needs five bits.
    let mut check = super::check();
    let runners: Vec<_> = (0..30).map(|_| check.add::<Baton>(Runner(0))).collect();
    check.always("each has gone no further than the one before", move |state| {
        runners.is_sorted_by_key(|&runner| std::cmp::Reverse(state.agent(runner).0))
    });
    check.can_always_reach("all are home", |state| state.count(Baton::Home) == 30);
    let pass = check.run().unwrap();
    assert_eq!((pass.states(), pass.moves()), (601, 600));
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
enum Segment {
    Close,
    Fin,
    Ack,
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = Segment, output = Segment)]
struct End {
    retransmits_in_closing: bool,
}

statechart! {
    chart Farewell for End {
        initial Established;
        onMessage(Segment::Fin) { cx.emit(Segment::Ack); }
        ignore(_);
        state Established {
            onMessage(Segment::Close) { cx.emit(Segment::Fin); transitionTo(FinWait); }
            ignore(Segment::Fin);
        }
        state FinWait {
            every(1.0) { cx.emit(Segment::Fin); }
            onMessage(Segment::Ack) => Closed;
            onMessage(Segment::Fin) { cx.emit(Segment::Ack); transitionTo(Closing); }
        }
        state Closing {
            every(self.retransmits_in_closing.then_some(1.0)) { cx.emit(Segment::Fin); }
            onMessage(Segment::Ack) => Closed;
        }
        state Closed {}
    }
}

#[test]
fn a_close_from_both_ends_hangs_once_closing_stops_retransmitting() {
    let farewell = |retransmits_in_closing| {
        let mut check = Check::new((), Link::in_order(2).with_loss());
        let ends = [(); 2].map(|()| check.add::<Farewell>(End { retransmits_in_closing }));
        check.route::<End>(move |cx, from, segment| cx.send(ends[1 - from.index()], segment));
        ends.into_iter().for_each(|end| check.may_send(end, Segment::Close, Times::Once));
        check.can_always_reach("both closed", |state| state.count(Farewell::Closed) == 2);
        check.accept_end(|_| true);
        check
    };
    farewell(true).run().unwrap();
    // Both close, one's FIN is lost, and that one gets the other's.
    let expected = "\"both closed\" can no longer be reached".into();
    assert_eq!(failure(&farewell(false)), (FailureKind::CanAlwaysReach, expected, Some(4)));
}
