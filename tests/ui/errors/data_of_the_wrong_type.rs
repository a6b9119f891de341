use statechart::prelude::*;

#[derive(Agent)]
pub struct Shop;

statechart! {
    pub chart Order for Shop {
        initial Idle;
        state Idle {
            let tries: u32 = "none";
            onTimeout(1.0) => Open("seven");
            onCondition(tries.checked_add(1).is_none() && missing) => Open(7);
        }
        state Open(number: u32);
    }
}

fn main() {}
