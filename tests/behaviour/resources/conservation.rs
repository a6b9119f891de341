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

/// What the processes of a random plant have, by their own count.
#[derive(Default)]
struct Ledger {
    made: Cell<usize>,
    used: Cell<usize>,
    amount: Cell<f64>,
    unfinished: Cell<u32>,
}

#[derive(Clone)]
struct Plant {
    crews: Queue<Store>,
    members: [AgentId<Store>; 3],
    crane: AgentId<Store>,
    bins: [statechart::Store<()>; 2],
    tank: Tank,
    ledger: Rc<Ledger>,
}

impl Plant {
    fn request(&self, p: &Process<()>) -> Seize<Store> {
        let whole = |most| p.uniform(0.0, most) as u32;
        let seize = match whole(4.0) {
            0 => Seize::new(self.crane, 1),
            1 => Seize::new(self.members[whole(3.0) as usize], 1),
            _ => Seize::new(self.crews, 1 + whole(2.0)),
        };
        match (seize.priority(whole(3.0) as i32), whole(5.0)) {
            (seize, 0) => seize.protected(),
            (seize, 1 | 2) => seize.preempting(),
            (seize, _) => seize,
        }
    }

    async fn work(&self, p: &Process<()>) {
        let (whole, ledger) = (|most| p.uniform(0.0, most).floor(), &self.ledger);
        let (bin, amount) = (self.bins[whole(2.0) as usize], whole(4.0));
        match whole(7.0) as u32 {
            0 => {
                // A direct hand-over may be done although its put is cancelled in the same instant.
                let mut item = Some(());
                ledger.made.update(|made| made + 1);
                let _unsent = Unsent(&ledger.made, Cell::new(true));
                p.put_from(bin, &mut item).within(whole(3.0)).await;
                _unsent.1.set(item.is_some());
            }
            1 => {
                p.get(bin).await;
                ledger.used.update(|used| used + 1);
            }
            2 => {
                let batch = p.get_batch(bin, 2, whole(3.0)).await;
                ledger.used.update(|used| used + batch.len());
            }
            3 => {
                let room = p.reserve(self.bins[1]).await;
                p.delay(whole(3.0)).await;
                room.put(());
                ledger.made.update(|made| made + 1);
            }
            4 => {
                p.fill(self.tank, amount).await;
                ledger.amount.update(|level| level + amount);
            }
            5 => {
                p.drain(self.tank, amount).await;
                ledger.amount.update(|level| level - amount);
            }
            _ => p.delay(whole(4.0)).await,
        }
    }

    async fn job(&self, p: &Process<()>) {
        if p.chance(0.3) {
            let crew = Seize::new(self.crews, 1).preempting();
            let (first, _second) = p.seize_all((self.request(p), crew)).await;
            p.delay(1.0).await;
            first.release();
            self.work(p).await;
        } else {
            let held = p.seize(self.request(p), 1).await;
            if p.chance(0.3) {
                p.race(self.work(p), held.preempted()).await;
            } else {
                self.work(p).await;
            }
            let _more = p.seize(self.request(p), 1).await;
            p.delay(1.0).await;
        }
    }
}

/// Takes an item off the count of those made, unless it has gone into a store.
struct Unsent<'a>(&'a Cell<usize>, Cell<bool>);

impl Drop for Unsent<'_> {
    fn drop(&mut self) {
        self.0.update(|made| made - usize::from(self.1.get()));
    }
}

#[test]
fn units_items_and_amounts_are_conserved_under_preemption_and_changes_of_capacity() {
    for seed in 0..30 {
        let mut model = Model::with_seed((), seed);
        let (crews, fresh) = (model.add_queue("crews"), || Store { out: 0, grants: 0 });
        let plant = Plant {
            crews,
            members: CAPACITIES.map(|units| model.add_resource_to(crews, fresh(), None, units)),
            crane: model.add_resource(fresh(), None, 2),
            bins: [model.add_store("hatch", 0), model.add_store("bin", 3)],
            tank: model.add_tank("tank", 6.0, 0.0),
            ledger: Rc::default(),
        };
        let (ids, ledger) =
            ([plant.members[0], plant.members[1], plant.members[2], plant.crane], &plant.ledger);
        model.resource(ids[seed as usize % 4]).set_rule(CapacityRule::Preempt);
        model.resource(ids[(seed as usize + 1) % 4]).set_rule(CapacityRule::Wait);
        for time in 1..200 {
            for plant in [plant.clone(), plant.clone()] {
                model.process(async move |p| {
                    plant.ledger.unfinished.update(|count| count + 1);
                    p.within(p.uniform(1.0, 12.0).floor(), plant.job(p)).await;
                    // Whatever was pre-empted has been given up, so this is not paused.
                    p.delay(1.0).await;
                    plant.ledger.unfinished.update(|count| count - 1);
                });
            }
            model.with(|cx| {
                let id = ids[cx.uniform(0.0, 4.0) as usize];
                cx.resource(id).set_capacity(cx.uniform(0.0, 5.0) as u32);
                match cx.pick::<Porter>() {
                    Some(porter) if cx.chance(0.5) => cx.despawn(porter),
                    _ => _ = cx.spawn(Porter(plant.clone()), Round::CHART),
                }
            });
            model.run_until(time.into()).unwrap();
            let busy = ids.map(|id| model.resource(id).busy());
            assert_eq!(busy, ids.map(|id| model.agent(id).unwrap().out), "seed {seed} at {time}");
            assert!(model.store(plant.bins[1]).len() <= 3);
            assert_eq!(model.tank(plant.tank).level(), ledger.amount.get());
        }
        model.with(|cx| cx.others::<Porter>().for_each(|(porter, _)| cx.despawn(porter)));
        model.run().unwrap();
        let left = ids.map(|id| (model.resource(id).busy(), model.resource(id).queue_len()));
        assert_eq!((left, ledger.unfinished.get()), ([(0, 0); 4], 0), "seed {seed}");
        assert_eq!(ledger.made.get(), ledger.used.get() + model.store(plant.bins[1]).len());
        assert!(
            ledger.used.get() > 5 && ids.iter().all(|&id| model.agent(id).unwrap().grants > 10)
        );
    }
}

/// Does jobs until it is despawned in the middle of one.
#[derive(Agent)]
#[agent(world = ())]
struct Porter(Plant);

statechart! {
    chart Round for Porter {
        initial Busy;
        state Busy {
            onAwait(() = { let plant = self.0.clone(); async move |p| plant.job(p).await }) => reenter(Busy);
            onTimeout(9.0) => reenter(Busy);
        }
    }
}
