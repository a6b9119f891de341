use statechart::prelude::*;

#[derive(Agent)]
pub struct Press {
    pub wear: u32,
}

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle {
            #[resume]
            every(1.0) {}
            #[poll]
            onTimeout(1.0) => Busy;
            #[pol]
            onCondition(self.wear > 3) => Busy;
        }
        #[cfg(test)]
        state Busy;
    }
}

fn main() {}
