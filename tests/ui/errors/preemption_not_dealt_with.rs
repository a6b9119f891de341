use statechart::prelude::*;

#[derive(Agent)]
pub struct Crew;

impl AgentResource for Crew {}

#[derive(Agent)]
pub struct Press {
    pub crew: AgentId<Crew>,
    pub fitters: AgentId<Crew>,
}

statechart! {
    pub chart Duty for Press {
        initial Up;
        state Up {
            onTimeout(1.0) => Down;
            onPreempted => Serviced;
        }
        state Down {
            initial Waiting;
            seize(self.crew) => Repair;
            onPreempted { println!("called away"); }
            state Waiting;
            state Repair { onTimeout(1.0) => Serviced; }
        }
        state Serviced {
            initial Queued;
            seize(self.crew) => Stripped;
            onPreempted => Queued;
            state Queued;
            state Stripped {
                initial Open;
                seize(self.fitters) => Fitted;
                state Open;
                state Fitted;
            }
        }
    }
}

statechart! {
    pub chart Overhaul for Press {
        initial Down;
        state Down {
            initial Waiting;
            seize(self.crew) => Strip;
            onPreempted => Waiting;
            state Waiting;
            state Strip { onTimeout(2.0) => Rebuild; }
            state Rebuild { onTimeout(5.0) => Up; }
        }
        state Up;
    }
}

fn main() {}
