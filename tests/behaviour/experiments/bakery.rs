//! The model whose results are kept in `version_1/`. It draws no random numbers, and has every kind
//! of statistic.

use statechart::prelude::*;

#[derive(Agent)]
#[agent(message = ())]
struct Oven;

statechart! {
    chart Bake for Oven {
        initial Empty;
        defer(_);
        state Empty { onMessage(()) => Full; }
        state Full { onTimeout(1.5) => Empty; }
    }
}

#[derive(Agent)]
struct Till;

impl AgentResource for Till {}

/// In replication `n`, `n + 1` customers come at time 0. Each pays, and then orders a loaf.
fn bakery(replication: &Replication, time_to_pay: f64) -> Model<()> {
    let mut model = replication.model(());
    let (stay, inside, sold) = (model.tally("stay"), model.level("inside"), model.counter("sold"));
    let (oven, till) = (model.add(Oven, Bake::CHART), model.add_single_resource(Till, None));
    model.record_all::<Oven>();
    model.record(till);
    for _ in 0..=replication.number() {
        model.process(async move |p| {
            p.with(|cx| cx.change_level(inside, 1.0));
            let _held = p.seize(till, 1).await;
            p.delay(time_to_pay).await;
            p.with(|cx| {
                cx.send(oven, ());
                cx.tally(stay, cx.now());
                cx.change_level(inside, -1.0);
                cx.increment(sold, 1);
            });
        });
    }
    model
}

pub fn experiment() -> Experiment<'static, ()> {
    Experiment::new("bakery")
        .description("A till and an oven.")
        .length(16.0)
        .replications(4)
        .samples(2)
        .scenario("slow", |replication| bakery(replication, 2.0))
        .scenario("fast", |replication| bakery(replication, 1.0))
        .at_end(|model, replication| {
            if (replication.scenario(), replication.number()) == ("fast", 1) {
                model.with(|cx| cx.fail("the oven is cold"));
            }
        })
}
