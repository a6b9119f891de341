use statechart::prelude::*;

pub struct Order;
pub struct Shop;

#[derive(Agent)]
#[agent(mesage = Order, world = Shop)]
pub struct Press;

#[derive(Agent)]
#[agent(message = "Order", message = Shop)]
pub struct Lathe;

#[derive(Agent)]
#[agent(world)]
pub struct Drill;

#[derive(Agent)]
pub struct Saw<'a>(pub &'a Shop);

fn main() {
    Model::new(Shop).add(Press, None);
}
