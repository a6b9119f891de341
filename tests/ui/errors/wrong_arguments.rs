use statechart::prelude::*;

#[derive(Agent)]
#[agent(message = u32)]
pub struct Shop;

statechart! {
    pub chart Order for Shop {
        initial Idle(1);
        onMessage(n) => Open(n);
        state Idle {
            onMessage(0) => Open;
            onMessage(1) => Open(1, 2);
            onMessage(2) => Packing;
            onExit { transitionTo(Packing); }
        }
        state Open(number: u32) {
            initial Packing;
            state Packing { let number: u8 = 0; onMessage(n) => Open(n).Packed; }
            state Packed { let weight = 5; }
        }
    }
}

fn main() {}
