//! Reynolds's boids on a torus: each bird steers towards those that it sees, matches their heading
//! and keeps clear of the closest, and flocks form.
//!
//! `cargo run --release --example flocking`

use statechart::prelude::*;
use statechart::space::{Edges, Plane, Point};

pub(crate) const ROUNDS: f64 = 100.0;
const COHESION: f64 = 0.03;
const ALIGNMENT: f64 = 0.05;
/// For birds that are closer than 1.
const SEPARATION: f64 = 0.015;

#[derive(Default)]
pub(crate) struct Sky {
    air: Plane,
    vision: f64,
    /// How many others all birds have seen in all their turns.
    pub sightings: usize,
}

#[derive(Agent)]
#[agent(world = Sky)]
struct Bird {
    heading: Point,
}

statechart! {
    chart Flight for Bird {
        initial Flying;

        state Flying {
            #[shuffle] every(1.0) {
                let air = cx.plane(cx.world().air);
                let flock = air.within::<Bird>(cx.me(), cx.world().vision);
                let (seen, mut steer) = (flock.len(), Point::ZERO);
                for (near, other) in cx.with_data(flock) {
                    let is_close = near.offset.length_squared() < 1.0;
                    let pull = if is_close { COHESION - SEPARATION } else { COHESION };
                    steer += pull * near.offset + ALIGNMENT * other.heading;
                }
                self.heading = (self.heading + steer / seen.max(1) as f64).unit();
                air.move_by(cx.me(), self.heading);
                cx.world_mut().sightings += seen;
            }
        }
    }
}

pub(crate) fn sky(side: f64, birds: usize, vision: f64, seed: u64) -> Model<Sky> {
    let mut model = Model::with_seed(Sky { vision, ..Sky::default() }, seed);
    model.world_mut().air = model.add_plane("air", (side, side), Edges::Wrapped);
    model.with(|cx| {
        let air = cx.plane(cx.world().air);
        for _ in 0..birds {
            let heading = Point::new(cx.uniform(-1.0, 1.0), cx.uniform(-1.0, 1.0));
            air.place(cx.spawn(Bird { heading }, Flight::CHART), air.random_point());
        }
    });
    model
}

fn main() -> Result<(), Error> {
    const BIRDS: usize = 400;
    let mut model = sky(150.0, BIRDS, 15.0, 1);
    println!("round  birds in sight");
    for round in (10..=ROUNDS as u32).step_by(10) {
        model.run_until(round.into())?;
        let sightings = std::mem::take(&mut model.world_mut().sightings);
        println!("{round:>5} {:>15.1}", sightings as f64 / (10 * BIRDS) as f64);
    }
    Ok(())
}
