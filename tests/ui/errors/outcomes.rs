use statechart::prelude::*;

#[derive(Agent)]
pub struct Shop;

statechart! {
    pub chart Order for Shop {
        initial Preparing;
        parallel Preparing {
            onDone => Ready;
            state Pay {
                initial Trying;
                onDone(Held) => Ready;
                state Trying { onTimeout(1.0) => Paid; every(0.5) => GaveUp; }
                done Paid;
                done GaveUp;
            }
            state Stock {
                initial Held;
                onDone(Held) {}
                onDone(Held) {}
                done Held;
            }
        }
        state Ready { onDone => Over; }
        done Over;
    }
}

fn main() {}
