//! Schelling's model of segregation: households that want only a few neighbours of their own group
//! end up living among almost none of the other.
//!
//! `cargo run --release --example schelling`

use statechart::prelude::*;
use statechart::space::{Edges, Grid, Layer, Moore};

pub(crate) const ROUNDS: f64 = 20.0;

#[derive(Clone, Copy)]
pub(crate) struct Rules {
    pub side: u32,
    pub households: u32,
    pub radius: u32,
    /// With fewer neighbours of its own group than this, a household moves.
    pub wanted: u8,
}

#[derive(Clone, Copy)]
enum Group {
    Red,
    Blue,
}

pub(crate) struct Town {
    rules: Rules,
    homes: Grid,
    /// For each group, how many of it live around each cell. Households look far more often than
    /// they move, so keeping count is quicker than counting.
    nearby: [Layer<u8>; 2],
}

#[derive(Agent)]
#[agent(world = Town)]
struct Household {
    group: Group,
}

statechart! {
    chart Living for Household {
        initial Resident;

        state Resident {
            #[shuffle] every(1.0) {
                let Town { rules, homes, nearby } = cx.world();
                let (homes, me, alike) = (cx.grid(*homes), cx.me(), nearby[self.group as usize]);
                if homes.get(alike, me) < rules.wanted && let Some(home) = homes.random_empty_cell() {
                    homes.update_around(alike, me, Moore(rules.radius), |count| count - 1);
                    homes.place(me, home);
                    homes.update_around(alike, home, Moore(rules.radius), |count| count + 1);
                }
            }
        }
    }
}

pub(crate) fn town(rules: Rules, seed: u64) -> Model<Town> {
    let mut model =
        Model::with_seed(Town { rules, homes: Grid::default(), nearby: Default::default() }, seed);
    let homes = model.add_single_grid("homes", (rules.side, rules.side), Edges::Bounded);
    let nearby = ["reds nearby", "blues nearby"].map(|name| model.add_layer(homes, name, 0));
    *model.world_mut() = Town { rules, homes, nearby };
    let group = |number| if number < rules.households / 2 { Group::Red } else { Group::Blue };
    let add = |number| model.add(Household { group: group(number) }, Living::CHART);
    let households: Vec<_> = (0..rules.households).map(add).collect();
    model.with(|cx| {
        let homes = cx.grid(homes);
        for (number, household) in (0..).zip(households) {
            let home = homes.random_empty_cell().expect("there is a home for everybody");
            homes.place(household, home);
            homes.update_around(
                nearby[group(number) as usize],
                home,
                Moore(rules.radius),
                |count| count + 1,
            );
        }
    });
    model
}

/// How many neighbours of its own group a household has on average.
pub(crate) fn mean_alike(model: &Model<Town>) -> f64 {
    let Town { rules, homes, nearby } = *model.world();
    let homes = model.grid(homes);
    let alike = |(id, household): (_, &Household)| homes.get(nearby[household.group as usize], id);
    model.agents().map(alike).map(f64::from).sum::<f64>() / f64::from(rules.households)
}

fn main() -> Result<(), Error> {
    let rules = Rules { side: 40, households: 1000, radius: 1, wanted: 3 };
    let mut model = town(rules, 1);
    let before = mean_alike(&model);
    model.run_until(ROUNDS)?;

    let homes = model.grid(model.world().homes);
    let draw = |cell| {
        let household = homes.agents_at::<Household>(cell).find_map(|id| model.agent(id));
        household.map_or("  ", |household| ["##", ". "][household.group as usize])
    };
    for y in 0..rules.side as i32 {
        println!("{}", (0..rules.side as i32).map(|x| draw((x, y))).collect::<String>());
    }
    println!("neighbours of one's own group: {before:.2} at first, {:.2} now", mean_alike(&model));
    Ok(())
}
