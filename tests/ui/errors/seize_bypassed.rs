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
        initial Up;
        state Up {
            onTimeout(9.0) => Repair;
            onRate(0.1) => history(Down);
        }
        state Down {
            initial Waiting;
            seize(self.crew) => Repair;
            state Waiting;
            state Repair { onTimeout(4.0) => Up; }
        }
    }
}

fn main() {}
