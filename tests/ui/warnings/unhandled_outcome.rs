use statechart::prelude::*;

#[derive(Agent)]
pub struct Shop;

statechart! {
    pub chart Order for Shop {
        initial Pay;
        state Pay {
            initial Trying;
            onDone(Paid) => Shipped;
            state Trying { onTimeout(1.0) => Paid; every(0.5) => GaveUp; }
            done Paid;
            done GaveUp;
        }
        final Shipped;
    }
}

compile_error!("trybuild records warnings only beside an error");

fn main() {}
