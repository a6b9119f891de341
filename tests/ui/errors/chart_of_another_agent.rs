use statechart::prelude::*;

#[derive(Agent)]
struct Press;

#[derive(Agent)]
struct Lathe;

statechart! {
    chart Duty for Press {
        initial Idle;
        state Idle;
    }
}

fn main() {
    Model::new(()).add(Lathe, Duty::CHART);
}
