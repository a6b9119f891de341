use statechart::prelude::*;

#[derive(Agent)]
pub struct Shop;

statechart! {
    part Retry(most: u32) {
        initial Trying;
        state Trying { onTimeout(1.0) => Cancelled; onEntry { let _: bool = *most; } }
    }

    part Nest { initial Inner; state Inner = Nest; }

    pub chart Order for Shop {
        initial Pay;
        state Pay = Retry(5);
        state Ship = Retry(2);
        state Pack = Retry;
        state Wrap = Retyr(1);
        state Deep = Nest;
        state PayTrying;
        final Cancelled;
    }

    pub chart Refund for Shop {
        initial Repay;
        state Repay = Retry(3);
    }
}

fn main() {}
