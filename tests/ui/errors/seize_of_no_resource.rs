use statechart::prelude::*;

#[derive(Agent)]
pub struct Crew;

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
            state Waiting;
            state Repair { seize("crane") {} }
        }
    }
}

fn main() {}
