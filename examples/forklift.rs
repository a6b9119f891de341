//! Two forklifts serve one queue of pallets. Each move drains a battery, and a forklift's own chart
//! takes it off shift to charge.
//!
//! `cargo run --release --example forklift`

use statechart::prelude::*;

const MINUTES_IN_A_MONTH: f64 = 30.0 * 24.0 * 60.0;
const MEAN_GAP: f64 = 4.0;
const CHARGING_MINUTES: f64 = 45.0;
const FULL: f64 = 100.0;
const LOW: f64 = 20.0;
const DRAIN_PER_TONNE: f64 = 2.5;

#[derive(Default)]
struct Warehouse {
    moved: u32,
    waited: f64,
    carried_by_hand: u32,
}

/// Travels with a request, for the forklift's hooks to read.
struct Tonnes(f64);

#[derive(Agent)]
#[agent(world = Warehouse)]
struct Forklift {
    battery: f64,
    charges: u32,
}

impl AgentResource for Forklift {
    fn on_release(&mut self, _: &mut Cx<Self>, request: &Request) {
        if let Some(Tonnes(tonnes)) = request.tag() {
            self.battery -= DRAIN_PER_TONNE * tonnes;
        }
    }
}

statechart! {
    /// The condition sees what `on_release` did before the next pallet is served.
    chart Battery for Forklift {
        initial Working;
        state Working { onCondition(self.battery < LOW) => Charging; }
        state Charging {
            onEntry { cx.go_off_shift(); }
            onTimeout(CHARGING_MINUTES) => Working;
            onExit {
                self.battery = FULL;
                self.charges += 1;
                cx.go_on_shift();
            }
        }
    }
}

async fn pallet(p: &Process<Warehouse>, forklifts: Queue<Forklift>) {
    let arrived = p.now();
    let load = Tonnes(p.uniform(0.5, 2.0));
    let Some(forklift) = p.seize(forklifts, 1).tag(load).within(30.0).await else {
        return p.with(|cx| cx.world_mut().carried_by_hand += 1);
    };
    p.with(|cx| cx.world_mut().waited += cx.now() - arrived);
    p.delay(p.uniform(3.0, 7.0)).await;
    forklift.release();
    p.with(|cx| cx.world_mut().moved += 1);
}

fn main() -> Result<(), Error> {
    let mut model = Model::new(Warehouse::default());
    let forklifts = model.add_queue("forklifts");
    for battery in [FULL, 60.0] {
        let forklift = Forklift { battery, charges: 0 };
        model.add_resource_to(forklifts, forklift, Battery::CHART, 1);
    }
    model.arrivals(Arrivals::exponential(MEAN_GAP), async move |p| pallet(p, forklifts).await);
    model.run_until(MINUTES_IN_A_MONTH)?;

    let warehouse = model.world();
    let mean_wait = warehouse.waited / f64::from(warehouse.moved);
    println!("{} pallets moved, after a mean wait of {mean_wait:.1} minutes", warehouse.moved);
    println!("{} carried by hand after waiting for 30", warehouse.carried_by_hand);
    for (id, forklift) in model.agents::<Forklift>() {
        println!("{id:?} was charged {} times", forklift.charges);
    }
    model.finish()
}
