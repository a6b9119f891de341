use statechart::prelude::*;

#[derive(Agent)]
pub struct Crew;

impl AgentResource for Crew {}

#[derive(Agent)]
pub struct Press {
    pub crew: AgentId<Crew>,
}

statechart! {
    pub chart Duty for Press {
        initial Down;
        state Down {
            initial Waiting;
            seize(self.crew) => Repair;
            state Waiting { onTimeout(8.0) => Paused; }
            state Repair { onTimeout(8.0) => Paused; }
            state Paused { onTimeout(1.0) => Repair; }
        }
    }
}

fn main() {}
