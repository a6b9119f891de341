use statechart::prelude::*;

struct Pasture;

#[derive(Agent)]
#[agent(world = Pasture)]
struct Sheep;

statechart! {
    chart Grazing for Sheep {
        initial Eating;
        state Eating;
    }
}

fn main() {
    Grazing::machine(Sheep).start().unwrap();
}
