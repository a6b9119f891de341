//! Forklifts with batteries fetch pallets from the racks of a warehouse to its dock. A dispatcher
//! gives out the jobs by a contract net: it calls for bids, and the nearest free forklift wins.
//! How many forklifts does it take?
//!
//! ```sh
//! cargo run --release --example warehouse
//! cargo run --release --example warehouse -- --only 0 --replay warehouse.html
//! ```

use std::process::ExitCode;
use std::time::Duration;

use statechart::prelude::*;
use statechart::space::petgraph::graph::UnGraph;
use statechart::space::{Network, NodeIndex};

// Times are in minutes, and lengths in metres.
const AISLES: usize = 6;
const BAYS: usize = 8;
const AISLE_GAP: f64 = 6.0;
const BAY_GAP: f64 = 5.0;
const SPEED: f64 = 60.0;
const MEAN_GAP: f64 = 1.2;
const HANDLING: f64 = 0.5;
const BIDDING: f64 = 0.05;
/// How long a full battery drives, how long it takes to fill, and the share at which that is done.
const RANGE: f64 = 90.0;
const FULL_CHARGE: f64 = 30.0;
const LOW: f64 = 0.2;

#[derive(Clone, Copy, Default)]
pub(crate) struct Floor {
    ways: Network,
    dock: NodeIndex,
    charger: NodeIndex,
}

#[derive(Clone, Copy, Debug, Default)]
struct Job {
    rack: NodeIndex,
    ordered_at: f64,
}

#[derive(Debug)]
enum Report {
    Order(Job),
    Bid(AgentId<Forklift>, f64),
    Free,
}

#[derive(Agent, Debug, Default)]
#[agent(message = Report, world = Floor)]
struct Dispatcher {
    fleet: Vec<AgentId<Forklift>>,
    job: Job,
    best: Option<(AgentId<Forklift>, f64)>,
}

statechart! {
    chart Auction for Dispatcher {
        initial Idle;
        defer(Report::Order(_));
        ignore(Report::Bid(..) | Report::Free);

        state Idle {
            onMessage(Report::Order(job)) {
                self.job = job;
                transitionTo(Calling);
            }
        }
        state Calling {
            // A forklift that becomes free now has missed the call.
            defer(Report::Free);
            onEntry { self.fleet.iter().for_each(|&forklift| cx.send(forklift, Offer::Call(self.job))); }
            onMessage(Report::Bid(forklift, distance)) {
                if self.best.is_none_or(|(_, least)| distance < least) {
                    self.best = Some((forklift, distance));
                }
            }
            onTimeout(BIDDING) {
                let Some((winner, _)) = self.best.take() else { return transitionTo(NoBids) };
                cx.send(winner, Offer::Award(self.job));
                transitionTo(Idle);
            }
        }
        state NoBids { onMessage(Report::Free) => Calling; }
    }
}

#[derive(Debug)]
enum Offer {
    Call(Job),
    Award(Job),
}

#[derive(Agent, Debug)]
#[agent(message = Offer, world = Floor)]
struct Forklift {
    dispatcher: AgentId<Dispatcher>,
    lead_time: Tally,
    job: Job,
    charge: f64,
}

impl Forklift {
    /// Takes the charge that the way to a node needs.
    fn drain(&mut self, cx: &Cx<Self>, to: NodeIndex) {
        self.charge -= cx.network(cx.world().ways).distance(cx.me(), to) / SPEED / RANGE;
    }
}

statechart! {
    chart Driving for Forklift {
        initial Free;
        ignore(Offer::Call(_));
        onMessage(Offer::Award(_)) { cx.fail("a forklift that is not free has won a job"); }

        state Free {
            onEntry { cx.send(self.dispatcher, Report::Free); }
            onMessage(Offer::Call(job)) {
                let distance = cx.network(cx.world().ways).distance(cx.me(), job.rack);
                cx.send(self.dispatcher, Report::Bid(cx.me(), distance));
            }
            onMessage(Offer::Award(job)) {
                self.job = job;
                transitionTo(Working);
            }
        }
        state Working {
            initial Fetching;
            state Fetching {
                onEntry { self.drain(cx, self.job.rack); }
                onAwait(cx.travel(cx.world().ways, self.job.rack, SPEED)) => Loading;
            }
            state Loading { onTimeout(HANDLING) => Carrying; }
            state Carrying {
                onEntry { self.drain(cx, cx.world().dock); }
                onAwait(cx.travel(cx.world().ways, cx.world().dock, SPEED)) => Unloading;
            }
            state Unloading {
                onTimeout(HANDLING) {
                    cx.tally(self.lead_time, cx.now() - self.job.ordered_at);
                    if self.charge < LOW { transitionTo(Recharging) } else { transitionTo(Free) }
                }
            }
        }
        state Recharging {
            initial ToCharger;
            state ToCharger {
                onEntry { self.drain(cx, cx.world().charger); }
                onAwait(cx.travel(cx.world().ways, cx.world().charger, SPEED)) => Plugged;
            }
            state Plugged {
                onExit { self.charge = 1.0; }
                onTimeout((1.0 - self.charge) * FULL_CHARGE) => Free;
            }
        }
    }
}

/// Aisles side by side, which are joined at both ends.
fn lay_out(model: &mut Model<Floor>) -> Floor {
    let at = |aisle, bay| NodeIndex::new(aisle * BAYS + bay);
    let mut plan = UnGraph::new_undirected();
    for (aisle, bay) in (0..AISLES).flat_map(|aisle| (0..BAYS).map(move |bay| (aisle, bay))) {
        let node = plan.add_node((aisle as f64 * AISLE_GAP, bay as f64 * BAY_GAP));
        if bay > 0 {
            plan.add_edge(at(aisle, bay - 1), node, BAY_GAP);
        }
        if aisle > 0 && (bay == 0 || bay == BAYS - 1) {
            plan.add_edge(at(aisle - 1, bay), node, AISLE_GAP);
        }
    }
    let ways = model.add_network("floor", &plan, |&length| length);
    plan.node_indices().for_each(|node| model.draw_node_at(ways, node, plan[node]));
    Floor { ways, dock: at(0, 0), charger: at(AISLES - 1, BAYS - 1) }
}

fn warehouse(replication: &Replication, forklifts: usize) -> Model<Floor> {
    let mut model = replication.model(Floor::default());
    model.set_time_unit(Duration::from_secs(60));
    let floor = lay_out(&mut model);
    *model.world_mut() = floor;
    let lead_time = model.tally("lead time");
    let dispatcher = model.add(Dispatcher::default(), Auction::CHART);
    for number in 1..=forklifts {
        // Unequal charges keep them from all running low together.
        let charge = LOW + (1.0 - LOW) * number as f64 / forklifts as f64;
        let forklift = model
            .add(Forklift { dispatcher, lead_time, job: Job::default(), charge }, Driving::CHART);
        model.with(|cx| cx.network(floor.ways).place(forklift, floor.charger));
        model.agent_mut(dispatcher).expect("it has just been added").fleet.push(forklift);
    }
    model.record_all::<Forklift>();
    model.arrivals(Arrivals::exponential(MEAN_GAP), async move |p| {
        let rack = p.with(|cx| cx.network(floor.ways).random_node()).expect("there are racks");
        p.send(dispatcher, Report::Order(Job { rack, ordered_at: p.now() }));
    });
    model
}

pub(crate) fn experiment() -> Experiment<'static, Floor> {
    let mut experiment =
        Experiment::new("warehouse").replications(20).length(2400.0).warm_up(240.0);
    for forklifts in 3..=5 {
        let name = format!("forklifts={forklifts}");
        experiment =
            experiment.scenario(name, move |replication| warehouse(replication, forklifts));
    }
    experiment
}

fn main() -> ExitCode {
    let far_corner = ((AISLES - 1) as f64 * AISLE_GAP, (BAYS - 1) as f64 * BAY_GAP);
    experiment().replay(move |it| it.place("dock", (0.0, 0.0)).place("charger", far_corner)).main()
}
