use statechart::prelude::*;

#[derive(Agent)]
pub struct Press {
    pub is_worn: bool,
    pub parts: u32,
}

statechart! {
    pub chart Duty for Press {
        initial Busy;
        state Busy {
            onTimeout(5.0) {
                if self.is_worn { transitionTo(Down); }
                self.parts += 1;
                transitionTo(Idle);
            }
        }
        state Idle;
        state Down;
    }
}

compile_error!("trybuild records warnings only beside an error");

fn main() {}
