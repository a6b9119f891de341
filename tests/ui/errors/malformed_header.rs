use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    Duty for Press { initial Idle; state Idle; }
}

statechart! {
    chart Shift { initial Day; state Day { onEntry { self.hours = 8; } } }
}

statechart! {
    chart Queue<T Copy> for Vec<T> { initial Empty; state Empty; }
}

statechart! {
    chart First for Press { initial Idle; state Idle; }
    struct Second;
}

statechart! {}

fn main() {
    let _ = (Duty::CHART, Shift::CHART, Queue::Empty, First::CHART);
}
