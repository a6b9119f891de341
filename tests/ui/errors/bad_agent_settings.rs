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
#[agent(message = &str, mailbox = 2)]
pub struct Saw;

fn main() {
    Model::new(Shop).add(Press, None);
}
