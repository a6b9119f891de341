//! Algorithms from the textbooks that lean on data in states, reading a neighbour, `start` and
//! `stop`, with answers that can be worked out on paper.

use statechart::check::{Check, FailureKind, Link, State, Times};
use statechart::prelude::*;

use super::failure;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
enum Post {
    Coin,
    Marker,
    Audit,
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = Post)]
struct Branch {
    coins: u8,
}

fn post(cx: &Cx<Branch>, post: Post) {
    cx.send(cx.pick_other().unwrap(), post);
}

statechart! {
    chart Snapshot for Branch {
        initial Open;
        onMessage(_) { cx.fail("one audit, and one marker each way"); }
        parallel Open {
            state Till {
                initial Trading;
                state Trading {
                    onMessage(Post::Coin) { self.coins += 1; }
                    onRate(f64::from(self.coins)) { self.coins -= 1; post(cx, Post::Coin); }
                }
            }
            state Books {
                initial Unrecorded;
                state Unrecorded {
                    onMessage(Post::Audit) => Recording(self.coins);
                    onMessage(Post::Marker) => Recorded(self.coins);
                    onExit { post(cx, Post::Marker); }
                }
                state Recording(so_far: u8) {
                    onMessage(Post::Coin) { *so_far += 1; }
                    onMessage(Post::Marker) => Recorded(*so_far);
                }
                state Recorded(total: u8) {}
            }
        }
    }
}

#[test]
fn chandy_and_lamports_snapshot_counts_each_coin_once_unless_markers_can_overtake() {
    let audit = |link| {
        let mut check = Check::new((), link);
        let branches = [1, 0].map(|coins| check.add::<Snapshot>(Branch { coins }));
        check.may_send(branches[0], Post::Audit, Times::Once);
        check.always("one coin", move |state| {
            let total = |&id| Some(state.data::<Snapshot, _>(id)?.Recorded()?.total);
            branches.iter().map(total).sum::<Option<u8>>().is_none_or(|coins| coins == 1)
        });
        check.can_always_reach("the end", |state| state.count(Snapshot::Recorded) == 2);
        check
    };
    // The coin has 4 places before the audit. While the first marker is under way it has 2 if it
    // has been counted, and else 3. While the second is, it has 4 if the first branch has counted
    // it, 2 if the second has, and else 1. At the end it has 4, whichever has counted it.
    assert_eq!(audit(Link::in_order(2)).run().unwrap().states(), 4 + 5 + 7 + 2 * 4);
    // The coin is sent, the audit begins, and both markers arrive.
    let (kind, _, moves) = failure(&audit(Link::any_order(2)));
    assert_eq!((kind, moves), (FailureKind::Always, Some(4)));
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
struct Node {
    value: u8,
    values: u8,
    is_first: bool,
    left: Option<AgentId<Node>>,
}

impl Node {
    fn has_token(&self, left: &Self) -> bool {
        (self.value == left.value) == self.is_first
    }
}

statechart! {
    chart Ring for Node {
        initial Running;
        state Running {
            onEntry { self.value = (1..self.values).filter(|_| cx.chance(0.5)).count() as u8; }
            every(cx.exponential(1.0)) {
                let left = cx.agent(self.left.unwrap()).unwrap();
                if self.has_token(left) {
                    self.value = (left.value + u8::from(self.is_first)) % self.values;
                }
            }
        }
    }
}

#[test]
fn dijkstras_ring_comes_to_one_token_from_every_state() {
    let mut check = super::check();
    let node = |at| Node { value: 0, values: 4, is_first: at == 0, left: None };
    let nodes = [0, 1, 2, 3].map(|at| check.add::<Ring>(node(at)));
    (0..4).for_each(|at| check.agent_mut(nodes[at]).left = Some(nodes[(at + 3) % 4]));
    let tokens = |state: &State<()>| {
        let nodes = state.agents::<Node>();
        nodes.filter(|(_, node)| node.has_token(state.agent(node.left.unwrap()))).count()
    };
    check.always("a token", move |state| tokens(state) > 0);
    check.sometimes("a token each", move |state| tokens(state) == 4);
    check.can_always_reach("one token", move |state| tokens(state) == 1);
    // Each token is a move. The first node has one in a quarter of the states, and each other
    // in three quarters.
    let pass = check.run().unwrap();
    assert_eq!((pass.states(), pass.moves()), (256, 64 + 3 * 192));
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(output = ())]
struct Server {
    is_spare: bool,
}

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = ())]
struct Watchdog {
    servers: [AgentId<Server>; 2],
    fences: bool,
}

statechart! {
    chart Service for Server {
        initial Serving;
        state Serving {
            onEntry { if std::mem::take(&mut self.is_spare) { cx.stop(cx.me()); } }
            every(1.0) { cx.emit(()); }
        }
    }
}

statechart! {
    chart Failover for Watchdog {
        initial Watching;
        state Watching {
            onMessage(()) => reenter(Watching);
            onTimeout(3.0) => Switched;
        }
        final Switched {
            onEntry {
                if self.fences { cx.stop(self.servers[0]); }
                cx.start(self.servers[1]);
            }
        }
    }
}

#[test]
fn a_failover_by_heartbeat_has_two_servers_unless_it_fences_the_first() {
    let failover = |fences| {
        let mut check = Check::new((), Link::in_order(1).with_loss());
        let servers = [true, false].map(|is_spare| check.add::<Service>(Server { is_spare }));
        let [spare, first] = servers;
        let watchdog = check.add::<Failover>(Watchdog { servers: [first, spare], fences });
        check.route::<Server>(move |cx, _, beat| cx.send(watchdog, beat));
        check.always("one serves", move |state| state.is_running(first) != state.is_running(spare));
        check
    };
    let (kind, _, moves) = failure(&failover(false));
    assert_eq!((kind, moves), (FailureKind::Always, Some(1)));
    // Each server that has run has a beat under way or not.
    assert_eq!(failover(true).run().unwrap().states(), 2 + 2 * 2);
}
