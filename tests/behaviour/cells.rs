//! Conditions, rates and guards that read data behind a `Cell` or the like.

use std::cell::{Cell, RefCell};
use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use statechart::ErrorKind;
use statechart::prelude::*;

/// Opens a latch from time 2 to time 3, without a step of any agent or a borrow of the world.
fn pulse<W: 'static>(model: &mut Model<W>, latch: &Rc<Cell<bool>>) {
    for (time, is_open) in [(2.0, true), (3.0, false)] {
        let latch = latch.clone();
        model.schedule(time, move |_| latch.set(is_open));
    }
    model.run().unwrap();
    model.finish().unwrap();
}

#[derive(Agent)]
#[agent(message = ())]
struct Gate(Rc<Cell<bool>>);

#[test]
fn a_condition_on_a_cell_in_the_agent_the_world_another_agent_or_a_closure_needs_no_poll() {
    #[derive(Agent)]
    #[agent(world = Rc<Cell<bool>>)]
    struct Visitor(AgentId<Gate>);
    #[derive(Agent)]
    struct Asker(Box<dyn Fn() -> bool>);
    statechart! { chart Own for Gate {
        initial Shut;
        ignore(_);
        state Shut { onCondition(self.0.get()) => Open; }
        state Open;
    } }
    statechart! { chart Looks for Visitor {
        initial Looking;
        parallel Looking {
            state World { initial A; state A { onCondition(cx.world().get()) => SawWorld; } state SawWorld; }
            state One { initial B; state B { onCondition(cx.agent(self.0).unwrap().0.get()) => SawOne; } state SawOne; }
            state All { initial C; state C { onCondition(cx.others::<Gate>().any(|it| it.1.0.get())) => SawAll; } state SawAll; }
            state Rate { initial D; state D { onRate(if cx.world().get() { 1e6 } else { 0.0 }) => SawRate; } state SawRate; }
        }
    } }
    statechart! { chart Asks for Asker {
        initial Asking;
        state Asking { onCondition(self.0()) => Told; }
        state Told;
    } }
    let latch = Rc::new(Cell::new(false));
    let mut model = Model::new(latch.clone());
    model.add(Gate(latch.clone()), Own::CHART);
    let (still, asked) = (model.add(Gate(latch.clone()), None), latch.clone());
    let visitor = model.add(Visitor(still), Looks::CHART);
    model.add(Asker(Box::new(move || asked.get())), Asks::CHART);
    pulse(&mut model, &latch);
    assert_eq!((model.count(Own::Open), model.count(Asks::Told)), (1, 1));
    let leaves = model.active_states(visitor).into_iter().filter(|name| name.starts_with("Saw"));
    assert_eq!(leaves.count(), 4);
}

#[test]
fn poll_false_opts_out() {
    statechart! { chart Deaf for Gate {
        initial Shut;
        ignore(_);
        state Shut { #[poll(false)] onCondition(self.0.get()) => Open; }
        state Open;
    } }
    let (mut model, latch) = (Model::new(()), Rc::new(Cell::new(false)));
    model.add(Gate(latch.clone()), Deaf::CHART);
    model.schedule(1.0, move |_| latch.set(true));
    assert!(matches!(model.run().unwrap_err().kind(), ErrorKind::MissedChange("self.0.get()")));
}

statechart! { chart Guarded for Gate {
    initial Shut;
    defer(_);
    state Shut { onMessage(() if self.0.get()) => Passed; }
    state Passed;
} }

#[test]
fn a_guard_on_a_cell_lets_a_waiting_message_pass_at_once() {
    let (mut model, latch) = (Model::new(()), Rc::new(Cell::new(false)));
    let gate = model.add(Gate(latch.clone()), Guarded::CHART);
    model.with(|cx| (0..10).for_each(|_| cx.send(gate, ())));
    pulse(&mut model, &latch);
    assert_eq!((model.state_name(gate), model.mailbox_len(gate)), (Some("Passed"), 9));

    let mut machine = Machine::<Guarded>::new(Gate(latch.clone()));
    machine.start().unwrap();
    (0..10).for_each(|_| machine.send(()).unwrap());
    latch.set(true);
    machine.advance(std::time::Duration::ZERO).unwrap();
    assert_eq!((machine.state(), machine.mailbox_len()), (Some(Guarded::Passed), 9));
}

#[test]
fn a_guard_on_an_atomic_is_caught_by_the_audit() {
    #[derive(Agent)]
    #[agent(message = ())]
    struct Door(Arc<AtomicBool>);
    statechart! { chart Locked for Door {
        initial Shut;
        defer(_);
        state Shut { onMessage(() if self.0.load(Relaxed)) => Passed; }
        state Passed;
    } }
    let (mut model, latch) = (Model::new(()), Arc::new(AtomicBool::new(false)));
    let door = model.add(Door(latch.clone()), Locked::CHART);
    model.with(|cx| cx.send(door, ()));
    model.run_until(1.0).unwrap();
    latch.store(true, Relaxed);
    let error = model.finish().unwrap_err();
    assert!(
        matches!(error.kind(), ErrorKind::MissedChange("() if self.0.load(Relaxed)")),
        "{error}"
    );
}

#[test]
fn an_until_sees_a_cell_in_the_world_change() {
    let mut model = Model::new(RefCell::new(Vec::new()));
    let wanted = 1;
    model.process(async move |p| {
        p.until(move |cx| cx.world().borrow().len() == wanted).await;
        p.with(|cx| cx.world().borrow_mut().push(p.now()));
    });
    model.process(async |p| {
        p.until(|cx| cx.world().borrow().len() == 2).await;
        p.with(|cx| cx.world().borrow_mut().push(-p.now()));
    });
    model.schedule(4.0, |cx| cx.world().borrow_mut().push(0.0));
    model.run().unwrap();
    assert_eq!(*model.world().borrow(), [0.0, 4.0, -4.0]);
}
