//! The way of pausing that the errors about `seize` recommend.

use statechart::prelude::*;

const BREAK: Signal = Signal::new("break");

#[derive(Agent)]
struct Kiln;

impl AgentResource for Kiln {}

#[derive(Agent)]
#[agent(world = Vec<f64>)]
struct Potter(AgentId<Kiln>);

statechart! {
    chart Firing for Potter {
        initial Job;
        state Job {
            initial Present;
            seize(self.0) => Working;
            state Present {
                initial Waiting;
                onSignal(BREAK) => Paused;
                state Waiting;
                state Working { #[resume] onTimeout(4.0) => Done; }
            }
            state Paused { onTimeout(1.0) => history(Present); }
        }
        final Done { onEntry { let now = cx.now(); cx.world_mut().push(now); } }
    }
}

#[test]
fn history_brings_each_agent_back_to_waiting_or_to_working() {
    let mut model = Model::new(Vec::new());
    let kiln = model.add_resource(Kiln, None, 1);
    for _ in 0..4 {
        model.add(Potter(kiln), Firing::CHART);
    }
    model.schedule(2.0, |cx| cx.fire(BREAK));
    model.run().unwrap();
    assert_eq!(*model.world(), [5.0, 9.0, 13.0, 17.0]);
}
