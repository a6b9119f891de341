//! An SEIR epidemic with waning immunity on a small-world network, run with and without a
//! government that cuts the contact rate while many are ill.
//!
//! `cargo run --release --example lockdown`

use statechart::prelude::*;
use statechart::rand::RngExt;
use statechart::space::petgraph::graph::UnGraph;
use statechart::space::{Network, NodeIndex};

const PEOPLE: usize = 20_000;
const FIRST_CASES: usize = 20;
const NEIGHBOURS_EACH_SIDE: usize = 5;
const SHARE_OF_DISTANT_TIES: f64 = 0.1;

const DAYS_EXPOSED: f64 = 3.0;
const DAYS_INFECTIOUS: f64 = 6.0;
const DAYS_IMMUNE: f64 = 120.0;

/// Contacts a day.
const USUAL_RATE: f64 = 0.6;
const LOCKDOWN_RATE: f64 = 0.1;
/// How many are infectious when a lockdown begins, and when it ends.
const LOCK_AT: usize = 400;
const OPEN_AT: usize = 100;

#[derive(Default)]
struct Town {
    ties: Network,
    contact_rate: f64,
    infections: u32,
    peak: usize,
}

struct Contact;

#[derive(Agent)]
#[agent(message = Contact, world = Town)]
struct Person;

statechart! {
    chart Health for Person {
        initial Susceptible;
        ignore(Contact);

        state Susceptible {
            onMessage(Contact) => Exposed;
        }
        state Exposed {
            onEntry { cx.world_mut().infections += 1; }
            onTimeout(cx.exponential(DAYS_EXPOSED)) => Infectious;
        }
        state Infectious {
            onEntry { cx.world_mut().peak = cx.world().peak.max(cx.count(Health::Infectious)); }
            // Follows the rate from the instant it changes. As it does not mention `self`, it is
            // evaluated once for everybody.
            onRate(cx.world().contact_rate) {
                if let Some(friend) = cx.network(cx.world().ties).random_neighbour::<Person>(cx.me()) {
                    cx.send(friend, Contact);
                }
            }
            onTimeout(cx.exponential(DAYS_INFECTIOUS)) => Immune;
        }
        state Immune {
            onTimeout(cx.exponential(DAYS_IMMUNE)) => Susceptible;
        }
    }
}

#[derive(Agent)]
#[agent(world = Town)]
struct Government;

statechart! {
    chart Policy for Government {
        initial Open;

        state Open {
            onCondition(cx.count(Health::Infectious) >= LOCK_AT) => Locked;
        }
        state Locked {
            onEntry { cx.world_mut().contact_rate = LOCKDOWN_RATE; }
            onExit { cx.world_mut().contact_rate = USUAL_RATE; }
            onCondition(cx.count(Health::Infectious) <= OPEN_AT) => Open;
        }
    }
}

/// Ties each person to the nearest on a ring, except that a few ties go to anybody.
fn weave_small_world(cx: &Cx<Outside<Town>>, ties: &mut UnGraph<AgentId<Person>, ()>) {
    for person in 0..PEOPLE {
        for step in 1..=NEIGHBOURS_EACH_SIDE {
            let is_distant = cx.chance(SHARE_OF_DISTANT_TIES);
            let step = if is_distant { cx.rng().random_range(1..PEOPLE) } else { step };
            let [one, other] = [person, (person + step) % PEOPLE].map(NodeIndex::new);
            ties.add_edge(one, other, ());
        }
    }
}

/// The seed is fixed, so every town has the same network and the same first weeks.
fn town() -> Model<Town> {
    let mut model = Model::with_seed(Town::default(), 1);
    model.world_mut().contact_rate = USUAL_RATE;
    let mut ties = UnGraph::default();
    for number in 0..PEOPLE {
        let person = model.add(Person, Health::CHART);
        ties.add_node(person);
        if number % (PEOPLE / FIRST_CASES) == 0 {
            model.with(|cx| cx.send(person, Contact));
        }
    }
    model.with(|cx| weave_small_world(cx, &mut ties));
    model.world_mut().ties = model.add_contacts("ties", &ties);
    model
}

fn main() -> Result<(), Error> {
    let (mut free, mut governed) = (town(), town());
    let government = governed.add(Government, Policy::CHART);

    println!("day  infectious without a policy  with one");
    for day in (0..=360).step_by(15) {
        free.run_until(day.into())?;
        governed.run_until(day.into())?;
        let [without, with] = [&free, &governed].map(|model| model.count(Health::Infectious));
        let policy = governed.state_name(government).unwrap_or_default();
        println!("{day:>3} {without:>28} {with:>9}  {policy}");
    }

    for (name, mut model) in [("without a policy", free), ("with one", governed)] {
        model.finish()?;
        let Town { infections, peak, .. } = model.world();
        println!("{name}: {infections} infections, at most {peak} infectious at once");
    }
    Ok(())
}
