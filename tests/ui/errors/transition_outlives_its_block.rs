use statechart::prelude::*;

#[derive(Agent)]
pub struct Press {
    pub later: Box<dyn Fn()>,
}

statechart! {
    pub chart Duty for Press {
        initial Idle;
        state Idle {
            onEntry { self.later = Box::new(move || transitionTo(Busy)); }
        }
        state Busy;
    }
}

fn main() {}
