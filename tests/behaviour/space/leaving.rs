//! An agent that completes or is despawned leaves every space.

use statechart::space::{Grid, Plane};

use super::*;

#[derive(Clone, Copy, Default)]
struct Spaces(Grid, Plane, Network);

#[derive(Agent)]
#[agent(world = Spaces)]
struct Guest {
    stays_on: bool,
}

fn counts(cx: &Cx<impl statechart::Scope<World = Spaces>>) -> [usize; 3] {
    let Spaces(grid, plane, network) = *cx.world();
    [
        cx.grid(grid).count_at::<Guest>((0, 0)),
        cx.plane(plane).within::<Guest>((0.0, 0.0), 1.0).len(),
        cx.network(network).count_at::<Guest>(node(0)),
    ]
}

statechart! {
    chart Visit for Guest {
        initial Staying;
        onCompletion {
            if std::mem::take(&mut self.stays_on) { cx.use_statechart(cx.me(), Visit::CHART); }
        }
        state Staying {
            onEntry {
                let Spaces(grid, plane, network) = *cx.world();
                if cx.grid(grid).position(cx.me()).is_none() {
                    assert_eq!(cx.now(), 0.0, "it has left on the way to its next chart");
                    cx.grid(grid).place(cx.me(), (0, 0));
                    cx.plane(plane).place(cx.me(), (0.0, 0.0));
                    cx.network(network).place(cx.me(), node(0));
                }
            }
            onExit { assert!(cx.grid(cx.world().0).position(cx.me()).is_some()); }
            onTimeout(2.0) => Gone;
        }
        final Gone;
    }
}

#[test]
fn completing_or_being_despawned_takes_an_agent_out_but_stopping_or_going_on_does_not() {
    let mut model = Model::new(Spaces::default());
    let (grid, plane) = (
        model.add_grid("grid", (1, 1), Edges::Bounded),
        model.add_plane("plane", (1.0, 1.0), Edges::Bounded),
    );
    *model.world_mut() = Spaces(grid, plane, roads(&mut model, &[(0, 1, 1.0)]));
    let [added, despawned, stopped, _] =
        [false, false, false, true].map(|stays_on| model.add(Guest { stays_on }, Visit::CHART));
    model.with(|cx| cx.spawn(Guest { stays_on: false }, Visit::CHART));
    model.schedule(1.0, move |cx| {
        cx.despawn(despawned);
        cx.stop(stopped);
    });
    for (time, left) in [(0.0, 5), (1.0, 4), (2.0, 2), (4.0, 1)] {
        model.run_until(time).unwrap();
        assert_eq!(model.with(|cx| counts(cx)), [left; 3]);
    }
    assert!(model.agent(added).is_some());

    let heir = model.add(Guest { stays_on: false }, None);
    model.with(|cx| cx.grid(grid).place(heir, (0, 0)));
    assert_eq!([added, despawned].map(|guest| model.grid(grid).position(guest)), [None; 2]);
    assert_eq!(sorted(model.grid(grid).agents_at((0, 0))), sorted([stopped, heir]));
}
