//! `seize(..)` in a state.

use statechart::prelude::*;

use super::{Desk, customer};
use crate::processes::{Diary, lines, model};

#[derive(Agent)]
#[agent(world = Diary)]
struct Press {
    crew: AgentId<Desk>,
    patience: f64,
}

statechart! {
    chart Breakdown for Press {
        initial Down;
        state Down {
            initial Waiting;
            seize(Seize::new(self.crew, 1).priority(1)) => Repair;
            state Waiting { onTimeout(self.patience) => Scrapped; }
            state Repair {
                onEntry {
                    let line = format!("{} {:?} by {:?}", cx.now(), cx.me(), cx.held::<Desk>());
                    cx.world_mut().lines.push(line);
                }
                onTimeout(4) => Up;
            }
        }
        state Up;
        final Scrapped;
    }
}

#[test]
fn a_state_holds_until_it_is_left_and_one_left_while_waiting_leaks_nothing() {
    let mut model = model();
    let crew = model.add_resource(Desk, None, 1);
    for patience in [9.0, 3.0, 9.0] {
        model.add(Press { crew, patience }, Breakdown::CHART);
    }
    customer(&mut model, "walk-in", (0.0, 1.0), crew, 1);
    model.run().unwrap();
    assert_eq!((model.count(Breakdown::Up), model.count(Breakdown::Scrapped)), (2, 1));
    assert_eq!((model.resource(crew).busy(), model.resource(crew).queue_len()), (0, 0));
    let expected = [
        "0 Press#0 by Some(Desk#0)",
        "4 Press#2 by Some(Desk#0)",
        "8 walk-in starts",
        "9 walk-in ends",
    ];
    assert_eq!(lines(model), expected);
}

#[test]
fn stopping_or_despawning_a_holder_releases() {
    let mut model = model();
    let crew = model.add_resource(Desk, None, 1);
    let [first, second, _] =
        [9.0; 3].map(|patience| model.add(Press { crew, patience }, Breakdown::CHART));
    model.schedule(1.0, move |cx| cx.stop(first));
    model.schedule(2.0, move |cx| cx.despawn(second));
    let expected =
        ["0 Press#0 by Some(Desk#0)", "1 Press#1 by Some(Desk#0)", "2 Press#2 by Some(Desk#0)"];
    assert_eq!(lines(model), expected);
}

#[test]
fn a_condition_can_end_the_wait_for_a_grant() {
    statechart! {
        chart Balk for Press {
            initial Down;
            state Down {
                initial Waiting;
                seize(Seize::new(self.crew, 1)) => Repair;
                state Waiting { onCondition(!cx.world().lines.is_empty()) => Scrapped; }
                state Repair;
            }
            final Scrapped;
        }
    }
    let mut model = model();
    let crew = model.add_resource(Desk, None, 1);
    let ids = [9.0; 2].map(|patience| model.add(Press { crew, patience }, Balk::CHART));
    model.schedule(1.0, |cx| cx.world_mut().lines.push("closing".into()));
    model.run().unwrap();
    let states = ids.map(|id| model.state_name(id).unwrap());
    assert_eq!(states, ["Repair", "Scrapped"]);
    assert_eq!(model.resource(crew).queue_len(), 0);
}

#[test]
fn a_machine_cannot_seize() {
    let crew = model().add_resource(Desk, None, 1);
    let error = Machine::<Breakdown>::new(Press { crew, patience: 1.0 }).start().unwrap_err();
    assert_eq!(error.state(), Some("Down"));
    assert!(error.to_string().contains("`seize` needs a `Model`"), "{error}");
}
