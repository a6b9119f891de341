//! An order that outlives the program: each run restores it from a file, catches up with the time
//! that has passed, takes one step and saves it again. An order that is not paid within a minute is
//! cancelled, and there is a reminder every 20 seconds, whether or not the program is running.
//!
//! ```sh
//! cargo run --example order -- order.json place
//! cargo run --example order -- order.json        # only looks
//! cargo run --example order -- order.json pay
//! cargo run --example order -- order.json ship
//! ```

use std::io::{ErrorKind, Write};
use std::path::Path;
use std::time::{Duration, SystemTime};

use serde::{Deserialize, Serialize};
use statechart::prelude::*;

type Outcome<T> = Result<T, Box<dyn std::error::Error>>;

#[derive(Serialize, Deserialize)]
enum Step {
    Place,
    Pay,
    Ship,
}

#[derive(Agent, Serialize, Deserialize)]
#[agent(message = Step, output = String)]
struct Purchase;

statechart! {
    chart Order for Purchase {
        initial Basket;
        ignore(_);
        state Basket { onMessage(Step::Place) => Unpaid; }
        state Unpaid {
            let reminders: u32 = 0;
            onEntry { cx.emit("Please pay within a minute.".into()); }
            onTimeout(Duration::from_secs(60)) => Cancelled;
            every(Duration::from_secs(20)) {
                *reminders += 1;
                cx.emit(format!("Reminder {reminders}: please pay."));
            }
            onMessage(Step::Pay) => Paid;
            defer(Step::Ship);
        }
        state Paid { onMessage(Step::Ship) => Shipped; }
        final Shipped { onEntry { cx.emit("It is on its way.".into()); } }
        final Cancelled { onEntry { cx.emit("Your order is cancelled.".into()); } }
    }
}

fn load(file: &Path) -> Outcome<Machine<Order>> {
    match std::fs::read(file) {
        Ok(bytes) => Ok(Machine::restore(serde_json::from_slice(&bytes)?, NoWorld)?),
        Err(error) if error.kind() == ErrorKind::NotFound => {
            let mut order = Machine::new(Purchase);
            order.start()?;
            Ok(order)
        }
        Err(error) => Err(error.into()),
    }
}

/// Replaces the file in one step, so that a crash leaves the old snapshot or the new one.
fn save(order: &Machine<Order>, file: &Path) -> Outcome<()> {
    let mut draft = tempfile::NamedTempFile::new_in(file.parent().ok_or("name a file")?)?;
    draft.write_all(&serde_json::to_vec_pretty(&order.snapshot()?)?)?;
    draft.as_file().sync_all()?;
    draft.persist(file)?;
    Ok(())
}

/// One run of the program. The machine's clock is kept at `now`, the time since 1970.
fn run(file: &Path, now: Duration, step: Option<Step>) -> Outcome<(Vec<String>, Machine<Order>)> {
    let mut order = load(file)?;
    order.advance(now.saturating_sub(order.now()))?;
    if let Some(step) = step {
        order.send(step)?;
    }
    let letters = order.outputs().collect();
    save(&order, file)?;
    Ok((letters, order))
}

fn main() -> Outcome<()> {
    const USAGE: &str = "usage: order FILE [place | pay | ship]";
    let mut arguments = std::env::args().skip(1);
    let file = std::path::absolute(arguments.next().ok_or(USAGE)?)?;
    let step = match arguments.next().as_deref() {
        None => None,
        Some("place") => Some(Step::Place),
        Some("pay") => Some(Step::Pay),
        Some("ship") => Some(Step::Ship),
        Some(_) => return Err(USAGE.into()),
    };
    let (letters, order) = run(&file, SystemTime::UNIX_EPOCH.elapsed()?, step)?;
    letters.iter().for_each(|letter| println!("{letter}"));
    order.active_states().for_each(|state| println!("State: {state}"));
    if let Some(deadline) = order.next_deadline() {
        println!("The next timer falls due in {:.0?}.", deadline - order.now());
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Runs the program once for each step, at so many seconds, and gives the letters of the last.
    fn last_letters<const N: usize>(runs: [(u64, Option<Step>); N]) -> Vec<String> {
        let folder = tempfile::tempdir().unwrap();
        let file = folder.path().join("order.json");
        let letters = runs.map(|(at, step)| run(&file, Duration::from_secs(at), step).unwrap().0);
        letters[N - 1].clone()
    }

    #[test]
    fn the_timeout_runs_on_across_restarts() {
        assert_eq!(
            last_letters([(1000, Some(Step::Place)), (1030, None), (1060, Some(Step::Pay))]),
            ["Reminder 2: please pay.", "Your order is cancelled."]
        );
    }

    #[test]
    fn a_deferred_step_waits_across_restarts() {
        let runs = [(0, Some(Step::Place)), (50, Some(Step::Ship)), (59, Some(Step::Pay))];
        assert_eq!(last_letters(runs), ["It is on its way."]);
    }
}
