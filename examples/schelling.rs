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
    pub wanted: usize,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
enum Group {
    #[default]
    Nobody,
    Red,
    Blue,
}

#[derive(Clone, Copy)]
pub(crate) struct Town {
    rules: Rules,
    homes: Grid,
    /// Who lives in each cell. Counting in a layer is far quicker than asking each neighbour.
    groups: Layer<Group>,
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
                let Town { rules, homes, groups } = *cx.world();
                let (homes, me) = (cx.grid(homes), cx.me());
                if homes.count_around(groups, me, Moore(rules.radius), self.group) < rules.wanted
                    && let Some(home) = homes.random_empty_cell()
                {
                    homes.set(groups, me, Group::Nobody);
                    homes.set(groups, home, self.group);
                    homes.place(me, home);
                }
            }
        }
    }
}

pub(crate) fn town(rules: Rules, seed: u64) -> Model<Town> {
    let mut model =
        Model::with_seed(Town { rules, homes: Grid::default(), groups: Layer::default() }, seed);
    let homes = model.add_single_grid("homes", (rules.side, rules.side), Edges::Bounded);
    let groups = model.add_layer(homes, "groups", Group::Nobody);
    *model.world_mut() = Town { rules, homes, groups };
    let group = |number| if number < rules.households / 2 { Group::Red } else { Group::Blue };
    let add =
        |number| (model.add(Household { group: group(number) }, Living::CHART), group(number));
    let households: Vec<_> = (0..rules.households).map(add).collect();
    model.with(|cx| {
        let homes = cx.grid(homes);
        for (household, group) in households {
            let home = homes.random_empty_cell().expect("there is a home for everybody");
            homes.set(groups, home, group);
            homes.place(household, home);
        }
    });
    model
}

/// How many neighbours of its own group a household has on average.
pub(crate) fn mean_alike(model: &Model<Town>) -> f64 {
    let Town { rules, homes, groups } = *model.world();
    let alike = |(id, household): (_, &Household)| {
        model.grid(homes).count_around(groups, id, Moore(rules.radius), household.group)
    };
    model.agents().map(alike).sum::<usize>() as f64 / f64::from(rules.households)
}

fn main() -> Result<(), Error> {
    let mut model = town(Rules { side: 40, households: 1000, radius: 1, wanted: 3 }, 1);
    let before = mean_alike(&model);
    model.run_until(ROUNDS)?;

    let Town { rules, homes, groups } = *model.world();
    for y in 0..rules.side as i32 {
        let draw = |x| ["  ", "##", ". "][model.grid(homes).get(groups, (x, y)) as usize];
        println!("{}", (0..rules.side as i32).map(draw).collect::<String>());
    }
    println!("neighbours of one's own group: {before:.2} at first, {:.2} now", mean_alike(&model));
    Ok(())
}
