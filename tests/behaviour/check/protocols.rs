//! Well-known protocols, with answers that can be worked out on paper.

use statechart::check::{Check, FailureKind, Link};
use statechart::prelude::*;

use super::failure;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
struct Frame {
    bit: u8,
    item: u8,
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = u8)]
struct Sender {
    receiver: AgentId<Receiver>,
    item: u8,
    items: u8,
}

#[derive(Agent, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[agent(message = Frame)]
struct Receiver {
    sender: Option<AgentId<Sender>>,
    received: Vec<u8>,
}

statechart! {
    chart Sending for Sender {
        initial Waiting;
        ignore(_);
        state Waiting {
            onEntry { cx.send(self.receiver, Frame { bit: self.item % 2, item: self.item }); }
            onTimeout(cx.uniform(1.0, 2.0)) => reenter(Waiting);
            onMessage(bit if bit == self.item % 2) {
                self.item += 1;
                if self.item == self.items { transitionTo(Done) } else { transitionTo(reenter(Waiting)) }
            }
        }
        final Done;
    }
}

statechart! {
    chart Receiving for Receiver {
        initial Open;
        state Open {
            onMessage(Frame { bit, item }) {
                if usize::from(bit) == self.received.len() % 2 { self.received.push(item); }
                cx.send_after(cx.exponential(0.1), self.sender.unwrap(), bit);
            }
        }
    }
}

fn alternating_bit(items: u8, link: Link) -> Check {
    let mut check = Check::new((), link);
    let receiver = check.add::<Receiving>(Receiver::default());
    let sender = check.add::<Sending>(Sender { receiver, item: 0, items });
    check.agent_mut(receiver).sender = Some(sender);
    check.always("each item arrives once and in order", move |state| {
        state.agent(receiver).received.iter().zip(0..).all(|(&item, place)| item == place)
    });
    check.can_always_reach("done", move |state| state.is_in(sender, Sending::Done));
    check.accept_end(move |state| state.agent(receiver).received.len() == usize::from(items));
    check
}

#[test]
fn the_alternating_bit_survives_loss_and_duplication_but_not_reordering() {
    // The first item has 2 states before it arrives and 4 after. Each other has 5 and 6, since a
    // frame or an answer of the item before may be left. The last answer leaves 3.
    for items in 1..=4 {
        let pass = alternating_bit(items, Link::in_order(1).with_loss()).run().unwrap();
        assert_eq!(pass.states(), 6 + 11 * u64::from(items - 1) + 3);
    }
    let pass = alternating_bit(3, Link::in_order(2).with_loss().with_duplication()).run().unwrap();
    assert!(pass.to_string().contains("draws and the clock decide only delays"), "{pass}");
    // A timeout, the first frame, its answer, the second frame, and the copy of the first.
    let (kind, _, moves) = failure(&alternating_bit(3, Link::any_order(2).with_loss()));
    assert_eq!((kind, moves), (FailureKind::Always, Some(5)));
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
struct Memory {
    wants: [bool; 2],
    turn: usize,
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(world = Memory)]
struct Thread {
    yields_first: bool,
}

fn write(cx: &mut Cx<Thread>, is_turn: bool) {
    let me = cx.me().index();
    if is_turn { cx.world_mut().turn = 1 - me } else { cx.world_mut().wants[me] = true }
}

statechart! {
    chart Peterson for Thread {
        initial Idle;
        state Idle { onTimeout(1.0) { write(cx, self.yields_first); transitionTo(Between); } }
        state Between { onTimeout(1.0) { write(cx, !self.yields_first); transitionTo(Waiting); } }
        state Waiting {
            onCondition(!cx.world().wants[1 - cx.me().index()] || cx.world().turn == cx.me().index()) => Critical;
        }
        state Critical {
            onTimeout(1.0) => Idle;
            onExit { let me = cx.me().index(); cx.world_mut().wants[me] = false; }
        }
    }
}

#[test]
fn petersons_lock_excludes_unless_its_two_writes_are_swapped() {
    let lock = |yields_first| {
        let mut check = Check::new(Memory::default(), Link::in_order(1));
        let threads = [(); 2].map(|()| check.add::<Peterson>(Thread { yields_first }));
        check.always("exclusion", |state| state.count(Peterson::Critical) < 2);
        check.can_always_reach("entry", move |state| state.is_in(threads[1], Peterson::Critical));
        check
    };
    // Neither is past its first write, with either turn: 8. One is critical and the other in any
    // of three states: 6. One waits for the other's second write: 2.
    assert_eq!(lock(false).run().unwrap().states(), 16);
    let (kind, _, moves) = failure(&lock(true));
    assert_eq!((kind, moves), (FailureKind::Always, Some(4)));
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Note {
    Request { stamp: u8, from: AgentId<Peer> },
    Reply,
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = Note)]
struct Peer {
    /// Of two requests with equal stamps, one of a lower rank goes first.
    rank: u8,
    clock: u8,
}

statechart! {
    chart Agrawala for Peer {
        initial Idle;
        onMessage(Note::Request { stamp, from }) {
            self.clock = self.clock.max(stamp / 10);
            cx.send(from, Note::Reply);
        }
        onMessage(Note::Reply) { cx.fail("nothing was asked"); }
        state Idle {
            onTimeout(1.0) {
                self.clock += 1;
                transitionTo(Asking(10 * self.clock + self.rank));
            }
        }
        state Asking(own: u8) {
            let replies: usize = 0;
            onEntry {
                for (peer, _) in cx.others::<Peer>() {
                    cx.send(peer, Note::Request { stamp: *own, from: cx.me() });
                }
            }
            defer(Note::Request { stamp, .. } if stamp >= *own);
            onMessage(Note::Reply) {
                *replies += 1;
                if *replies == cx.others::<Peer>().count() { transitionTo(Holding) }
            }
        }
        state Holding {
            defer(Note::Request { .. });
            onTimeout(1.0) => Served;
        }
        state Served {}
    }
}

#[test]
fn ricart_and_agrawalas_lock_deadlocks_unless_ties_are_broken() {
    let lock = |ranks: &[u8]| {
        let mut check = Check::new((), Link::any_order(2));
        ranks.iter().for_each(|&rank| _ = check.add::<Agrawala>(Peer { rank, clock: 0 }));
        check.always("exclusion", |state| state.count(Agrawala::Holding) < 2);
        check.accept_end(|state| state.count(Agrawala::Served) == state.agents::<Peer>().count());
        check
    };
    lock(&[0, 1, 2]).run().unwrap();
    // Both ask, and each keeps the other's request.
    let (kind, _, moves) = failure(&lock(&[0, 0]));
    assert_eq!((kind, moves), (FailureKind::Deadlock, Some(4)));
}
