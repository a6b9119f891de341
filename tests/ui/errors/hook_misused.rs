use statechart::prelude::*;

#[derive(Agent)]
pub struct Press;

statechart! {
    pub chart Duty for Press {
        initial Idle;
        beforeTransition(to) { println!("{to}"); }
        afterTransition { transitionTo(Idle); }
        afterTransition(from, to) { println!("{from} {to}"); }
        state Idle {
            beforeTransition { println!("leaving"); }
            onTimeout(1.0) => Done;
        }
        final Done;
    }
}

fn main() {}
