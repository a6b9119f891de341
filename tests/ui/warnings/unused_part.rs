use statechart::prelude::*;

#[derive(Agent)]
pub struct Shop;

statechart! {
    part Retry { initial Trying; state Trying; }
    pub chart Order for Shop { initial Idle; state Idle; }
}

compile_error!("trybuild records warnings only beside an error");

fn main() {}
