use statechart::prelude::*;

#[derive(Agent)]
pub struct Shop;

statechart! {
    pub chart Order for Shop {
        initial Asking;
        state Asking {
            onAwait(5) => Over;
            onAwait(Some(price) = async { Some(1) }) { println!("{price}"); }
        }
        final Over;
    }
}

fn main() {}
