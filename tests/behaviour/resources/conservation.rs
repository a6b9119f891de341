//! Units are conserved under random seizes, drops, stops, despawns and shifts.

use std::cell::Cell;
use std::rc::Rc;

use statechart::prelude::*;

const CAPACITIES: [u32; 3] = [1, 2, 4];

/// Counts the units out as its hooks hear of them.
#[derive(Agent)]
struct Store {
    out: u32,
    grants: u32,
}

impl AgentResource for Store {
    fn on_seize(&mut self, cx: &mut Cx<Self>, request: &Request) {
        assert!(!cx.resource(cx.me()).is_off_shift());
        (self.out, self.grants) = (self.out + request.units(), self.grants + 1);
    }

    fn on_release(&mut self, _: &mut Cx<Self>, request: &Request) {
        self.out -= request.units();
    }
}

#[derive(Agent)]
struct User {
    stores: Queue<Store>,
}

statechart! {
    chart Errand for User {
        initial Resting;
        state Resting { onTimeout(cx.uniform(0.0, 4.0).floor()) => Wanting; }
        state Wanting {
            initial Waiting;
            seize(Seize::new(self.stores, 2).priority(i32::from(cx.chance(0.5)))) => Holding;
            onTimeout(cx.uniform(1.0, 6.0).floor()) => Resting;
            state Waiting;
            state Holding { onTimeout(cx.uniform(0.0, 3.0).floor()) => Resting; }
        }
    }
}

/// Adds to a count for as long as it lives.
struct Counted(Rc<Cell<u32>>, u32);

impl Drop for Counted {
    fn drop(&mut self) {
        self.0.set(self.0.get() - self.1);
    }
}

async fn visit(p: &Process<()>, stores: Queue<Store>, in_hand: Rc<Cell<u32>>) {
    let whole = |most| p.uniform(0.0, most).floor();
    let units = whole(4.0) as u32 + 1;
    let hold = async {
        let Some(held) = p.seize(stores, units).within(whole(5.0)).await else {
            return;
        };
        in_hand.set(in_hand.get() + units);
        let _counted = Counted(in_hand.clone(), units);
        p.delay(whole(3.0)).await;
        if p.chance(0.5) {
            held.release();
        }
    };
    p.race(hold, p.delay(whole(8.0))).await;
}

fn meddle(cx: &mut Cx<Outside<()>>, stores: Queue<Store>) {
    let store = cx.resource(cx.pick::<Store>().unwrap());
    match (cx.uniform(0.0, 9.0) as u32, cx.pick::<User>()) {
        (0, _) => store.go_off_shift(),
        (1..=3, _) => store.go_on_shift(),
        (4, Some(user)) => cx.stop(user),
        (5, Some(user)) => cx.start(user),
        (6 | 7, Some(user)) => cx.despawn(user),
        _ => _ = cx.spawn(User { stores }, Errand::CHART),
    }
}

#[test]
fn the_busy_units_are_always_those_that_someone_holds() {
    for seed in 0..20 {
        let (mut model, in_hand) = (Model::with_seed((), seed), Rc::new(Cell::new(0)));
        let stores = model.add_queue("stores");
        let ids = CAPACITIES.map(|capacity| {
            model.add_resource_to(stores, Store { out: 0, grants: 0 }, None, capacity)
        });
        for time in 1..300 {
            let counter = in_hand.clone();
            model.process(async move |p| visit(p, stores, counter).await);
            model.schedule(time.into(), move |cx| meddle(cx, stores));
            model.run_until(time.into()).unwrap();

            let is_holding =
                |&(id, _): &(_, &User)| model.is_running(id) && model.is_in(id, Errand::Holding);
            let by_charts = 2 * model.agents::<User>().filter(is_holding).count() as u32;
            let busy = ids.map(|id| model.resource(id).busy());
            assert_eq!(
                busy.iter().sum::<u32>(),
                by_charts + in_hand.get(),
                "seed {seed} at {time}"
            );
            assert_eq!(busy, ids.map(|id| model.agent(id).unwrap().out));
            assert!(busy.iter().zip(CAPACITIES).all(|(&busy, capacity)| busy <= capacity));
        }
        assert!(ids.iter().all(|&id| model.agent(id).unwrap().grants > 10));
        model.finish().unwrap();
        assert_eq!((ids.map(|id| model.resource(id).busy()), model.queue_len(stores)), ([0; 3], 0));
    }
}
