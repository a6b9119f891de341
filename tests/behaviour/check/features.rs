//! Protocols that lean on `defer`, regions, history, signals and conditions, with answers that can
//! be worked out on paper.

use statechart::check::{Check, FailureKind, Link, Times};
use statechart::prelude::*;

use super::{failure, values};

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Request {
    Acquire(AgentId<Client>),
    Release,
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = Request)]
struct Lock {
    has_lease: bool,
}

/// Its message is the lock that it has been granted.
#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = AgentId<Lock>)]
struct Client(Vec<AgentId<Lock>>);

statechart! {
    chart Guarding for Lock {
        initial Free;
        state Free {
            onMessage(Request::Acquire(client)) { cx.send(client, cx.me()); transitionTo(Held); }
            ignore(Request::Release);
        }
        state Held {
            defer(Request::Acquire(_));
            onMessage(Request::Release) => Free;
            onTimeout(self.has_lease.then(|| cx.uniform(9.0, 11.0))) => Free;
        }
    }
}

statechart! {
    chart Working for Client {
        initial Idle;
        onMessage(_) { cx.fail("nothing was asked"); }
        state Idle { onTimeout(cx.exponential(1.0)) => Asking; }
        parallel Asking {
            onEntry { self.0.iter().for_each(|&lock| cx.send(lock, Request::Acquire(cx.me()))); }
            onDone => Using;
            state Left {
                initial NoLeft;
                state NoLeft { onMessage(lock if self.0.first() == Some(&lock)) => HasLeft; }
                done HasLeft;
            }
            state Right {
                initial NoRight;
                state NoRight { onMessage(lock if self.0.last() == Some(&lock)) => HasRight; }
                done HasRight;
            }
        }
        state Using {
            onTimeout(1.0) => Idle;
            onExit { self.0.iter().for_each(|&lock| cx.send(lock, Request::Release)); }
        }
    }
}

#[test]
fn a_lock_that_defers_requests_excludes_unless_its_lease_runs_out() {
    let lock = |clients, link, has_lease| {
        let mut check = Check::new((), link);
        let lock = check.add::<Guarding>(Lock { has_lease });
        let clients =
            Vec::from_iter((0..clients).map(|_| check.add::<Working>(Client(vec![lock]))));
        check.always("exclusion", |state| state.count(Working::Using) < 2);
        check.can_always_reach("use", move |state| state.is_in(clients[0], Working::Using));
        check
    };
    // While it is free, each client is idle or asking. The holder has its grant on the way, uses
    // it, or has released it and may have asked again; each other is idle, asking or in the queue.
    assert_eq!(lock(2, Link::in_order(2), false).run().unwrap().states(), 4 + 2 * 4 * 3);
    assert_eq!(lock(3, Link::in_order(2), false).run().unwrap().states(), 8 + 3 * 4 * 10);
    // The holder's next request can overtake its release, and queue before or after the other's.
    assert_eq!(lock(2, Link::any_order(2), false).run().unwrap().states(), 28 + 2 * 4);
    // Each asks, is heard and is granted, with the end of the lease in between.
    let (kind, _, moves) = failure(&lock(2, Link::in_order(9), true));
    assert_eq!((kind, moves), (FailureKind::Always, Some(7)));
}

#[test]
fn philosophers_who_ask_for_both_forks_at_once_deadlock() {
    for seats in 2..=3 {
        let mut check = Check::new((), Link::in_order(2));
        let fork = |_| check.add::<Guarding>(Lock { has_lease: false });
        let forks = Vec::from_iter((0..seats).map(fork));
        for seat in 0..seats {
            check.add::<Working>(Client(vec![forks[seat], forks[(seat + 1) % seats]]));
        }
        check.always("one eats", |state| state.count(Working::Using) < 2);
        // Each gets hungry, is heard by two forks, and is granted one.
        let (kind, _, moves) = failure(&check);
        assert_eq!((kind, moves), (FailureKind::Deadlock, Some(4 * seats)));
    }
}

const FAULT: Signal = Signal::new("fault");
const MENDED: Signal = Signal::new("mended");

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
struct Light {
    resumes_alone: bool,
}

statechart! {
    chart Crossing for Light {
        initial On;
        parallel On {
            onSignal(FAULT) => Flashing;
            state Cars {
                initial Red;
                state Red { onTimeout(cx.exponential(9.0)) => Wanted; }
                state Wanted { onCondition(cx.count(Crossing::Green) == 0) => Green; }
                state Green { #[resume] onTimeout(5.0) => Red; }
            }
            state Beacon {
                initial Dark;
                state Dark { onTimeout(1.0) => Lit; }
                state Lit { onTimeout(1.0) => Dark; }
            }
        }
        state Flashing {
            onSignal(MENDED) => deepHistory(On);
            onTimeout(self.resumes_alone.then_some(60.0)) => deepHistory(On);
        }
    }
}

#[test]
fn lights_that_come_back_by_history_are_safe_only_if_they_come_back_together() {
    let crossing = |resumes_alone| {
        let mut check = super::check();
        let lights = [(); 2].map(|()| check.add::<Crossing>(Light { resumes_alone }));
        check.may_fire(FAULT, Times::Forever);
        check.may_fire(MENDED, Times::Forever);
        check.always("one is green", |state| state.count(Crossing::Green) < 2);
        check.can_always_reach("green", move |state| state.is_in(lights[1], Crossing::Green));
        (check, lights)
    };
    let (check, lights) = crossing(false);
    let shown = [Crossing::Red, Crossing::Wanted, Crossing::Green, Crossing::Lit];
    let seen = values(check, move |state| lights.map(|id| shown.map(|it| state.is_in(id, it))));
    // Both are red, or one is green and the other red or wanted, with any beacons; or both flash.
    assert_eq!(seen.len(), 5 * 4 + 1);
    // One turns green, and the fault comes. The other resumes and turns green, and the first resumes.
    let (kind, _, moves) = failure(&crossing(true).0);
    assert_eq!((kind, moves), (FailureKind::Always, Some(5)));
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Ballot {
    Canvass(AgentId<Voter>),
    Vote,
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = Ballot)]
struct Voter;

statechart! {
    chart Term for Voter {
        initial Follower;
        ignore(_);
        state Follower {
            onTimeout(cx.uniform(0.15, 0.3)) => Candidate;
            onMessage(Ballot::Canvass(from)) { cx.send(from, Ballot::Vote); transitionTo(Voted); }
        }
        state Candidate {
            onEntry { cx.others::<Voter>().for_each(|it| cx.send(it.0, Ballot::Canvass(cx.me()))); }
            onMessage(Ballot::Vote) => Leader;
        }
        final Voted;
        final Leader;
    }
}

#[test]
fn one_term_of_an_election_among_three_has_one_leader_or_a_split_vote() {
    let mut check = Check::new((), Link::any_order(1));
    (0..3).for_each(|_| _ = check.add::<Term>(Voter));
    check.always("one leader", |state| state.count(Term::Leader) < 2);
    check.accept_end(|state| state.count(Term::Leader) == 1);
    // All three stand, and their six requests are ignored.
    let (kind, _, moves) = failure(&check);
    assert_eq!((kind, moves), (FailureKind::Deadlock, Some(9)));

    check.accept_end(|state| state.count(Term::Candidate) == 3);
    // With one candidate, each other has 3 states. With two, their requests to each other have 4,
    // and the third has not voted or has 8. With three, each request is under way or not.
    assert_eq!(check.run().unwrap().states(), 1 + 3 * 9 + 3 * 4 * 9 + 64);
}
