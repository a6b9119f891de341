//! Agents that come and go.

use statechart::prelude::*;

use crate::probe::*;

statechart! {
    chart Stay for Probe {
        initial Here;
        defer(_);
        state Here {
            onEntry { sign(cx, "came"); }
            onExit { sign(cx, "left"); }
            onTimeout(5.0) => Gone;
            onSignal(BELL) { sign(cx, "bell"); }
            onCondition(cx.world().level > 0.0) { sign(cx, "high"); }
            onMessage(Job(number)) { say(cx, format!("job{number}")); }
            onMessage(Go) => Gone;
        }
        final Gone;
    }
}

fn begun() -> Model<Lab> {
    let mut model = Model::new(Lab::default());
    model.run_until(1.0).unwrap();
    model
}

fn spawn(model: &mut Model<Lab>) -> AgentId<Probe> {
    model.with(|cx| cx.spawn(Probe::default(), Stay::CHART))
}

#[test]
fn a_spawned_agent_starts_after_the_step_and_can_be_sent_to_at_once() {
    let mut model = Model::new(Lab::default());
    model.schedule(1.0, |cx| {
        let id = cx.spawn(Probe::default(), Stay::CHART);
        cx.send(id, Job(1));
        say(cx, "spawned");
    });
    assert_eq!(trace_until(&mut model, 2.0), ["1: spawned came0 job1"]);
}

#[test]
fn an_agent_spawned_during_set_up_starts_when_the_run_begins() {
    let mut model = Model::new(Lab::default());
    let id = spawn(&mut model);
    model.add(Probe::default(), Stay::CHART);
    assert!(model.agent(id).is_some() && !model.is_running(id));
    assert_eq!(trace_until(&mut model, 0.0), ["0: came1 came0"]);
}

#[test]
fn a_spawned_agent_that_completes_is_despawned_and_stays_counted() {
    let mut model = begun();
    for gone in 1..=3 {
        let id = spawn(&mut model);
        model.run().unwrap();
        assert!(model.agent(id).is_none() && !model.is_in(id, Stay::Gone));
        assert_eq!((model.count(Stay::Here), model.count(Stay::Gone)), (0, gone));
        assert_eq!(model.agents::<Probe>().count(), 0);
    }
}

#[test]
fn a_spawned_agent_that_selects_another_chart_lives_until_that_completes() {
    statechart! {
        chart Arrive for Probe {
            initial Walking;
            defer(_);
            onCompletion { cx.use_statechart(cx.me(), Stay::CHART); }
            state Walking { onTimeout(1.0) => There; }
            final There;
        }
    }
    let mut model = begun();
    let id = model.with(|cx| cx.spawn(Probe::default(), Arrive::CHART));
    assert_eq!(trace_until(&mut model, 9.0), ["2: came0", "7: left0"]);
    assert!(model.agent(id).is_none());
    assert_eq!((model.count(Arrive::There), model.count(Stay::Gone)), (0, 1));
}

#[test]
fn despawn_runs_the_exit_blocks_uncounts_the_agent_and_is_harmless_twice() {
    let (mut model, [id, _]) = crowd(Stay::CHART);
    model.schedule(1.0, move |cx| [id, id].into_iter().for_each(|id| cx.despawn(id)));
    assert_eq!(trace_until(&mut model, 9.0)[1..], ["1: left0", "5: left1"]);
    assert_eq!((model.count(Stay::Here), model.count(Stay::Gone)), (0, 1));
    assert_eq!((model.state_name(id), model.is_running(id)), (None, false));
}

statechart! {
    chart Juggle for Probe {
        initial Both;
        ignore(_);
        parallel Both {
            onExit { say(cx, "both"); transitionTo(Dropped); }
            onMessage(Go) { cx.despawn(cx.me()); transitionTo(Dropped); }
            state Left {
                initial Up;
                onExit { say(cx, "left"); }
                state Up { onExit { say(cx, "up"); } }
            }
            state Right {
                initial Down;
                onExit { say(cx, "right"); }
                state Down { onExit { say(cx, format!("down:{}", isIn(Up))); } }
            }
        }
        state Dropped { onEntry { say(cx, "dropped"); } }
    }
}

#[test]
fn despawn_runs_exit_blocks_with_regions_in_reverse_and_performs_no_request() {
    for is_by_itself in [false, true] {
        let (mut model, id) = solo(Juggle::CHART);
        model.schedule(1.0, move |cx| if is_by_itself { cx.send(id, Go) } else { cx.despawn(id) });
        assert_eq!(trace_until(&mut model, 9.0)[1..], ["1: down:true right up left both"]);
        assert_eq!([Juggle::Both, Juggle::Dropped].map(|state| model.count(state)), [0, 0]);
    }
}

#[test]
fn despawning_a_stopped_agent_runs_no_exit_block() {
    let (mut model, [id]) = crowd(Juggle::CHART);
    model.schedule(1.0, move |cx| cx.stop(id));
    model.schedule(2.0, move |cx| cx.despawn(id));
    assert!(trace_until(&mut model, 9.0).is_empty() && model.agent(id).is_none());
}

#[test]
fn an_exit_block_of_a_despawn_may_spawn_and_send() {
    statechart! {
        chart Bequeath for Probe {
            initial Old;
            ignore(_);
            state Old {
                onExit {
                    let heir = cx.spawn(Probe::default(), Stay::CHART);
                    cx.send(heir, Job(1));
                    cx.despawn(cx.me());
                }
            }
        }
    }
    let (mut model, [id]) = crowd(Bequeath::CHART);
    model.schedule(1.0, move |cx| cx.despawn(id));
    assert_eq!(trace_until(&mut model, 9.0), ["1: came1 job1", "6: left1"]);
}

#[test]
fn an_agent_that_takes_over_an_index_inherits_nothing() {
    let mut model = begun();
    let old = spawn(&mut model);
    model.set_name(old, "old");
    model.schedule(2.0, move |cx| {
        // Leaves it with a waiting message, and its timeout, signal and condition armed.
        cx.send(old, Back);
        cx.despawn(old);
    });
    model.schedule(2.0, |cx| _ = cx.spawn(Probe::default(), Stay::CHART));
    model.run_until(2.0).unwrap();
    let (new, _) = model.agents::<Probe>().next().unwrap();
    assert_eq!((new.index(), model.name(new), model.mailbox_len(new)), (old.index(), None, 0));
    assert_ne!(new, old);
    model.schedule(3.0, |cx| cx.fire(BELL));
    model.schedule(4.0, |cx| cx.world_mut().level = 1.0);
    assert_eq!(
        trace_until(&mut model, 9.0),
        ["1: came0", "2: left0 came0", "3: bell0", "4: high0", "7: left0"]
    );
}

#[test]
fn the_id_of_a_despawned_agent_never_reaches_a_later_one() {
    let mut model = begun();
    let old = spawn(&mut model);
    model.with(|cx| {
        cx.send_after(1.0, old, Job(1));
        cx.despawn(old);
        cx.send(old, Job(2));
    });
    let new = spawn(&mut model);
    assert_eq!(new.index(), old.index());
    model.with(|cx| {
        assert!(cx.agent(old).is_none() && !cx.is_in(old, Stay::Here));
        cx.send(old, Job(3));
        cx.set_name(old, "old");
        cx.stop(old);
        cx.despawn(old);
    });
    assert_eq!(trace_until(&mut model, 3.0), ["1: came0 left0 came0"]);
    assert!(model.is_running(new) && model.agent_mut(old).is_none());
    assert_eq!((model.dead_letters(), model.name(new)), (3, None));
}

#[test]
fn an_agent_that_despawns_itself_takes_no_more_messages() {
    statechart! {
        chart Fuse for Probe {
            initial Cold;
            defer(_);
            state Cold { onTimeout(1.0) => Hot; }
            state Hot { onMessage(Job(number)) { say(cx, number); cx.despawn(cx.me()); } }
        }
    }
    let (mut model, [id]) = crowd(Fuse::CHART);
    model.with(|cx| (1..=2).for_each(|number| cx.send(id, Job(number))));
    assert_eq!(trace_until(&mut model, 9.0), ["1: 1"]);
    assert!(model.agent(id).is_none());
}

#[test]
fn an_agent_without_a_world_is_spawned_into_any_model_and_can_spawn_its_like() {
    #[derive(Agent)]
    struct Cell;
    statechart! {
        chart Divide for Cell {
            initial Growing;
            state Growing { onTimeout(1.0) => Split; }
            final Split { onEntry { for _ in 0..2 { cx.spawn(Cell, Divide::CHART); } } }
        }
    }
    let mut model = begun();
    model.with(|cx| cx.spawn(Cell, Divide::CHART));
    model.run_until(11.0).unwrap();
    assert_eq!((model.count(Divide::Growing), model.count(Divide::Split)), (1024, 1023));
    assert_eq!(model.agents::<Cell>().count(), 1024);
}
