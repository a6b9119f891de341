use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Up;
        state Up {
            initial Busy;
            onTimeout(5.0) => Down;
            state Busy {
                initial Pressing;
                state Pressing {
                    #[resume]
                    onTimeout(8.0) => Down;
                }
            }
        }
        state Down { onTimeout(1.0) => history(Up); }
    }
}

fn main() {}
