//! Chang and Roberts' election on a ring. Each node passes on only a rank that is above its own.

use statechart::check::{Check, Link};
use statechart::prelude::*;

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = usize)]
pub struct Node {
    rank: usize,
    next: Option<AgentId<Node>>,
}

impl Node {
    fn pass_on(&self, cx: &Cx<Self>, rank: usize) {
        cx.send(self.next.unwrap(), rank);
    }
}

statechart! {
    pub chart Election for Node {
        initial Asleep;
        onMessage(rank if rank > self.rank) { self.pass_on(cx, rank); transitionTo(Beaten); }
        ignore(_);
        state Asleep {
            onTimeout(cx.exponential(1.0)) => Standing;
            onMessage(rank if rank < self.rank) => Standing;
        }
        state Standing {
            onEntry { self.pass_on(cx, self.rank); }
            onMessage(rank if rank == self.rank) => Leading;
        }
        state Beaten {}
        state Leading {}
    }
}

/// The ranks fall along the ring, which takes the most messages.
pub fn check(nodes: usize) -> Check {
    let mut check = Check::new((), Link::in_order(nodes));
    let ring = (0..nodes).rev().map(|rank| check.add::<Election>(Node { rank, next: None }));
    let ring: Vec<_> = ring.collect();
    for (&node, &next) in ring.iter().zip(ring.iter().cycle().skip(1)) {
        check.agent_mut(node).next = Some(next);
    }
    check.always("there is at most one leader", |state| state.count(Election::Leading) <= 1);
    check.accept_end(move |state| state.is_in(ring[0], Election::Leading));
    check
}
