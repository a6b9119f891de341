//! An SIR epidemic among a million people who mix at random.
//!
//! `cargo run --release --example epidemic`

use statechart::prelude::*;

const PEOPLE: usize = 1_000_000;
const FIRST_CASES: usize = 100;
const DAYS_ILL: f64 = 5.0;
/// How many people one case infects while everyone else is susceptible.
const R0: f64 = 2.5;

struct Contact;

#[derive(Agent)]
#[agent(message = Contact)]
struct Person;

statechart! {
    chart Health for Person {
        initial Susceptible;
        ignore(Contact);

        state Susceptible {
            onMessage(Contact) => Infectious;
        }
        state Infectious {
            every(cx.exponential(DAYS_ILL / R0)) {
                if let Some(other) = cx.pick_other() {
                    cx.send(other, Contact);
                }
            }
            onTimeout(cx.exponential(DAYS_ILL)) => Recovered;
        }
        final Recovered;
    }
}

/// The share who are ever infected, which solves `z = 1 - exp(-R0 z)`.
fn final_size_in_theory() -> f64 {
    (0..100).fold(1.0, |share, _| 1.0 - f64::exp(-R0 * share))
}

fn main() -> Result<(), Error> {
    let mut model = Model::with_seed((), 1);
    for number in 0..PEOPLE {
        let person = model.add(Person, Health::CHART);
        if number < FIRST_CASES {
            model.with(|cx| cx.send(person, Contact));
        }
    }

    println!("day  infectious");
    for day in (0..=80).step_by(4) {
        model.run_until(day.into())?;
        let infectious = model.count(Health::Infectious);
        println!("{day:>3} {infectious:>11} {}", "#".repeat(infectious * 200 / PEOPLE));
    }
    model.run()?;

    let final_size = model.count(Health::Recovered) as f64 / PEOPLE as f64;
    println!("final size {final_size:.4}, in theory {:.4}", final_size_in_theory());
    model.finish()
}
