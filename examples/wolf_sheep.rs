//! Wolves eat sheep, and sheep eat grass that grows again. In each round all the sheep act, and then
//! all the wolves, each in a fresh random order.
//!
//! `cargo run --release --example wolf_sheep`, and to watch it add `-- --replay meadow.html`

use statechart::prelude::*;
use statechart::rand::RngExt;
use statechart::space::{Edges, Grid, Layer, Moore};

pub(crate) const ROUNDS: u32 = 100;
/// The energy that a meal gives.
const GRASS: f64 = 5.0;
const MUTTON: f64 = 13.0;

#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub side: u32,
    pub sheep: u32,
    pub wolves: u32,
    /// For this many rounds, grass that has been eaten is bare.
    pub regrowth: u32,
    /// The chances of a birth in one round.
    pub lambing: f64,
    pub whelping: f64,
}

#[derive(Clone, Copy)]
pub(crate) struct Meadow {
    rules: Rules,
    field: Grid,
    /// The round from which a cell can be grazed.
    grown_at: Layer<u32>,
}

#[derive(Agent, Debug)]
#[agent(world = Meadow)]
pub(crate) struct Sheep {
    energy: f64,
}

#[derive(Agent, Debug)]
#[agent(world = Meadow)]
pub(crate) struct Wolf {
    energy: f64,
}

statechart! {
    pub(crate) chart SheepLife for Sheep {
        initial Grazing;

        state Grazing {
            #[shuffle] every(1.0) {
                let Meadow { rules, field, grown_at } = *cx.world();
                let (field, me, round) = (cx.grid(field), cx.me(), cx.now() as u32);
                let Some(cell) = field.random_walk(me, Moore(1)) else { return };
                self.energy -= 1.0;
                if field.get(grown_at, cell) <= round {
                    field.set(grown_at, cell, round + rules.regrowth + 1);
                    self.energy += GRASS;
                }
                if self.energy < 0.0 {
                    cx.despawn(me);
                } else if cx.chance(rules.lambing) {
                    self.energy /= 2.0;
                    field.place(cx.spawn(Sheep { energy: self.energy }, SheepLife::CHART), cell);
                }
            }
        }
    }
}

statechart! {
    chart WolfLife for Wolf {
        initial Hunting;

        state Hunting {
            #[shuffle] every(1.0) {
                let Meadow { rules, field, .. } = *cx.world();
                let (field, me) = (cx.grid(field), cx.me());
                let Some(cell) = field.random_walk(me, Moore(1)) else { return };
                self.energy -= 1.0;
                // The sheep is gone before the next wolf's turn.
                if let Some(sheep) = field.random_agent_at::<Sheep>(cell) {
                    cx.despawn(sheep);
                    self.energy += MUTTON;
                }
                if self.energy < 0.0 {
                    cx.despawn(me);
                } else if cx.chance(rules.whelping) {
                    self.energy /= 2.0;
                    field.place(cx.spawn(Wolf { energy: self.energy }, WolfLife::CHART), cell);
                }
            }
        }
    }
}

pub(crate) fn meadow(rules: Rules, seed: u64) -> Model<Meadow> {
    let mut model = Model::with_seed(
        Meadow { rules, field: Grid::default(), grown_at: Layer::default() },
        seed,
    );
    let field = model.add_grid("field", (rules.side, rules.side), Edges::Bounded);
    let grown_at = model.add_layer(field, "grass grown at", 0);
    *model.world_mut() = Meadow { rules, field, grown_at };
    model.with(|cx| {
        let field = cx.grid(field);
        for cell in field.cells().filter(|_| cx.chance(0.5)) {
            field.set(grown_at, cell, 1 + cx.rng().random_range(1..=rules.regrowth));
        }
        let energy = |meal| cx.uniform(0.0, 2.0 * meal).floor();
        for _ in 0..rules.sheep {
            field.place(
                cx.spawn(Sheep { energy: energy(GRASS) }, SheepLife::CHART),
                field.random_cell(),
            );
        }
        for _ in 0..rules.wolves {
            field.place(
                cx.spawn(Wolf { energy: energy(MUTTON) }, WolfLife::CHART),
                field.random_cell(),
            );
        }
    });
    model
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let rules =
        Rules { side: 100, sheep: 1000, wolves: 500, regrowth: 10, lambing: 0.4, whelping: 0.2 };
    let mut model = meadow(rules, 1);
    let page = std::env::args().skip_while(|word| word != "--replay").nth(1);
    if page.is_some() {
        let colours = Replay::new("Wolves and sheep").colour("Hunting", [170, 30, 30]);
        model.begin_replay(colours.colour("grass grown at", [205, 170, 110]))?;
    }
    println!("round  sheep wolves");
    for round in (0..=ROUNDS).step_by(5) {
        model.run_until(round.into())?;
        let (sheep, wolves) = (model.count(SheepLife::Grazing), model.count(WolfLife::Hunting));
        println!("{round:>5} {sheep:>6} {wolves:>6}");
    }
    Ok(page.map_or(Ok(()), |path| model.end_replay().save(path))?)
}
