//! Two-phase commit, in which a message may arrive at any time and any number of times.

use statechart::check::{Check, Link};
use statechart::prelude::*;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Decision {
    Commit,
    Abort,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Prepared(AgentId<Manager>);

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = Decision)]
pub struct Manager {
    coordinator: AgentId<Coordinator>,
}

#[derive(Agent, Clone, Debug, Default, PartialEq, Eq, Hash)]
#[agent(message = Prepared)]
pub struct Coordinator {
    /// Each manager, and whether it has said that it is prepared.
    managers: Vec<(AgentId<Manager>, bool)>,
}

impl Coordinator {
    fn tell_all(&self, cx: &Cx<Self>, decision: Decision) {
        self.managers.iter().for_each(|&(manager, _)| cx.send(manager, decision.clone()));
    }
}

statechart! {
    pub chart Vote for Manager {
        initial Open;
        state Open {
            initial Working;
            onMessage(Decision::Commit) => Committed;
            onMessage(Decision::Abort) => Aborted;
            state Working {
                onTimeout(cx.exponential(1.0)) {
                    if cx.chance(0.1) {
                        transitionTo(Aborted);
                    } else {
                        cx.send(self.coordinator, Prepared(cx.me()));
                        transitionTo(Ready);
                    }
                }
            }
            state Ready {}
        }
        final Committed;
        final Aborted;
    }
}

statechart! {
    pub chart Decide for Coordinator {
        initial Undecided;
        state Undecided {
            initial Collecting;
            onTimeout(10.0) => Refused;
            state Collecting {
                onMessage(Prepared(manager)) {
                    self.managers[manager.index()].1 = true;
                    if self.managers.iter().all(|&(_, is_prepared)| is_prepared) {
                        transitionTo(Logging);
                    }
                }
            }
            state Logging {
                ignore(_);
                onTimeout(0.1) => Agreed;
            }
        }
        final Agreed { onEntry { self.tell_all(cx, Decision::Commit); } }
        final Refused { onEntry { self.tell_all(cx, Decision::Abort); } }
    }
}

pub fn check(managers: usize) -> Check {
    let mut check = Check::new((), Link::any_order(1).with_duplication());
    let coordinator = check.add::<Decide>(Coordinator::default());
    for _ in 0..managers {
        let manager = check.add::<Vote>(Manager { coordinator });
        check.agent_mut(coordinator).managers.push((manager, false));
    }
    check.always("no manager commits while another has aborted", |state| {
        state.count(Vote::Committed) == 0 || state.count(Vote::Aborted) == 0
    });
    check
}
