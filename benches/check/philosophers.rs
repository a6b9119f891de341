//! The dining philosophers, whose forks are the world and who wait for them with conditions.

use statechart::check::{Check, Link};
use statechart::prelude::*;

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(world = Vec<bool>)]
pub struct Philosopher {
    first: usize,
    second: usize,
}

statechart! {
    pub chart Dining for Philosopher {
        initial Thinking;
        state Thinking { onTimeout(cx.exponential(5.0)) => Hungry; }
        state Hungry {
            onCondition(!cx.world()[self.first]) {
                cx.world_mut()[self.first] = true;
                transitionTo(Reaching);
            }
        }
        state Reaching { onTimeout(0.1) => Waiting; }
        state Waiting {
            onCondition(!cx.world()[self.second]) {
                cx.world_mut()[self.second] = true;
                transitionTo(Eating);
            }
        }
        state Eating {
            onTimeout(cx.exponential(1.0)) => Thinking;
            onExit {
                cx.world_mut()[self.first] = false;
                cx.world_mut()[self.second] = false;
            }
        }
    }
}

/// They deadlock, unless one takes the forks the other way round.
pub fn check(seats: usize, has_left_hander: bool) -> Check<Vec<bool>> {
    let mut check = Check::new(vec![false; seats], Link::any_order(1));
    for seat in 0..seats {
        let (first, second) = (seat, (seat + 1) % seats);
        check.add::<Dining>(match has_left_hander && second == 0 {
            true => Philosopher { first: second, second: first },
            false => Philosopher { first, second },
        });
    }
    check.always("at most half eat", move |state| state.count(Dining::Eating) <= seats / 2);
    check
}
