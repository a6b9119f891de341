use statechart::prelude::*;

struct Shop;
struct Farm;

#[derive(Agent)]
#[agent(world = Shop)]
struct Press;

fn main() {
    Model::new(Farm).add(Press, None);
}
