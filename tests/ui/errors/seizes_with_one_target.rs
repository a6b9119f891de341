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
        initial Down;
        state Down {
            initial Waiting;
            seize(self.crew) => Repair;
            seize(self.fitters) => Repair;
            state Waiting;
            state Repair;
        }
    }
}

fn main() {}
