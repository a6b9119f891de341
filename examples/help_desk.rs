//! A help desk with three specialists, whose mailboxes are their queues.
//!
//! Each is an M/M/1 queue, so the time that a ticket takes can be set beside the theory's.
//!
//! `cargo run --example help_desk`

use statechart::prelude::*;

const MINUTES: f64 = 1_000_000.0;

struct Ticket {
    opened: f64,
}

#[derive(Agent, Default)]
#[agent(message = Ticket)]
struct Specialist {
    mean_service: f64,
    /// When the ticket in hand was opened.
    opened: f64,
    solved: u32,
    total_time: f64,
}

statechart! {
    chart Work for Specialist {
        initial Idle;

        state Idle {
            onMessage(Ticket { opened }) {
                self.opened = opened;
                transitionTo(Busy);
            }
        }
        state Busy {
            // Tickets wait in the mailbox, in order, until `Idle` takes them.
            defer(_);
            onTimeout(cx.exponential(self.mean_service)) {
                self.solved += 1;
                self.total_time += cx.now() - self.opened;
                transitionTo(Idle);
            }
        }
    }
}

/// The customers with one kind of question.
#[derive(Agent)]
struct Callers {
    per_minute: f64,
    specialist: AgentId<Specialist>,
}

statechart! {
    chart Calls for Callers {
        initial Calling;

        state Calling {
            onRate(self.per_minute) { cx.send(self.specialist, Ticket { opened: cx.now() }); }
        }
    }
}

fn main() -> Result<(), Error> {
    let mut model = Model::with_seed((), 1);
    let topics = [("billing", 0.10, 5.0), ("hardware", 0.05, 14.0), ("passwords", 0.20, 2.0)];
    let desks = topics.map(|(topic, per_minute, mean_service)| {
        let specialist = Specialist { mean_service, ..Specialist::default() };
        let specialist = model.add(specialist, Work::CHART);
        model.add(Callers { per_minute, specialist }, Calls::CHART);
        (topic, specialist, 1.0 / (1.0 / mean_service - per_minute))
    });

    model.run_until(MINUTES)?;

    println!("topic       solved  waiting  minutes a ticket  in theory");
    for (topic, id, theory) in desks {
        let specialist = model.agent(id).expect("nobody is despawned");
        let (solved, waiting) = (specialist.solved, model.mailbox_len(id));
        let minutes = specialist.total_time / f64::from(solved);
        println!("{topic:<10} {solved:>7} {waiting:>8} {minutes:>17.2} {theory:>10.2}");
    }
    model.finish()
}
