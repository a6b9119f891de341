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
        state Down { seize(self.crew) => Repair; }
        state Repair;
    }
}

fn main() {}
