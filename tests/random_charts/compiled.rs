//! Follows a script with the real thing.

use std::time::Duration;

use statechart::Chart;
use statechart::prelude::*;

use crate::mind::{Deed, Note, TOOLS};
use crate::puppet::{BELL, Puppet, Stage, Tools, perform};
use crate::script::{Cue, Fact, Line, Script};
use crate::snapshots::{Durable, Savable};
use crate::tokens::{Token, alive, hold};

include!("charts.rs");

/// Soon ends the scripts that loop, and is far more than any other needs.
pub const STEP_LIMIT: u64 = 10_000;

/// What a run has recorded, and how it ended.
pub struct Trace {
    pub lines: Vec<Line>,
    pub outcome: Result<(), Error>,
}

pub struct Compiled {
    pub number: u64,
    chart: Statechart<Puppet>,
    pub in_machine: Option<fn(&Script) -> Trace>,
    pub durable: Option<Durable>,
}

impl Compiled {
    pub const ALL: &[Self] = COMPILED;

    const fn for_models<C: Chart<Agent = Puppet>>(number: u64) -> Self {
        Self { number, chart: Statechart::of::<C>(), in_machine: None, durable: None }
    }

    const fn for_both_hosts<C: Savable>(number: u64) -> Self {
        Self {
            in_machine: Some(in_machine::<C>),
            durable: Some(Durable::of::<C>()),
            ..Self::for_models::<C>(number)
        }
    }

    /// Follows a script in a model, which `configure` is given before anything is added to it.
    pub fn in_model(&self, script: &Script, configure: impl FnOnce(&mut Model<Stage>)) -> Trace {
        let mut model =
            Model::with_seed(Stage { chart: Some(self.chart), ..Stage::default() }, script.seed);
        model.set_step_limit(STEP_LIMIT);
        configure(&mut model);
        let lines = model.world().lines.clone();
        let outcome = self.set_up(&mut model, script).and_then(|()| follow(&mut model, script));
        let lines = lines.take();
        Trace { lines, outcome: outcome.and_then(|()| model.finish()) }
    }

    fn set_up(&self, model: &mut Model<Stage>, script: &Script) -> Result<(), Error> {
        model.world_mut().tools = Some(model.add_resource(Tools, None, TOOLS));
        let starts_late = script.start > 0.0;
        let chart = Some(self.chart).filter(|_| !starts_late);
        let add = |(number, mind)| model.add(Puppet::new(number, mind), chart);
        let ids: Vec<_> = script.minds.iter().cloned().enumerate().map(add).collect();
        for (&id, &peer) in ids.iter().zip(ids.iter().cycle().skip(1)) {
            model.agent_mut(id).unwrap().peer = Some(peer);
        }
        model.world().ids.borrow_mut().extend(&ids);
        if starts_late {
            model.run_until(script.start)?;
        }
        for &Cue { time, agent, deed } in &script.scheduled {
            let id = ids[agent];
            model.schedule(time, move |cx| _ = perform(cx, id, deed));
        }
        if starts_late {
            model.with(|cx| ids.iter().for_each(|&id| cx.use_statechart(id, self.chart)));
        }
        Ok(())
    }
}

fn follow(model: &mut Model<Stage>, script: &Script) -> Result<(), Error> {
    let ids = model.world().ids.clone();
    let look = |model: &Model<Stage>, agent: usize| {
        let id = ids.borrow()[agent];
        let found = Fact::Found {
            active: Vec::from_iter(model.active_states(id).into_iter().map(String::from)),
            is_running: model.is_running(id),
            waiting: model.mailbox_len(id),
        };
        let tools = model.resource(model.world().tools.unwrap());
        let facts =
            [found, Fact::Alive(alive(agent)), Fact::Tools(tools.busy(), tools.queue_len())];
        model.world().lines.borrow_mut().extend(facts.map(|fact| (model.now(), agent, fact)));
    };
    for &Cue { time, agent, deed } in &script.calls {
        model.run_until(time)?;
        let id = ids.borrow()[agent];
        match deed {
            Deed::SetMood(mood) => {
                model.agent_mut(id).into_iter().for_each(|it| it.mind.mood = mood)
            }
            _ => _ = model.with(|cx| perform(cx, id, deed)),
        }
        model.run_until(time)?;
        look(model, agent);
    }
    model.run_until(script.end)?;
    (0..ids.borrow().len()).for_each(|agent| look(model, agent));
    Ok(())
}

/// Has a model record what an observer hears.
pub fn observe(model: &mut Model<Stage>) {
    let (lines, ids) = (model.world().lines.clone(), model.world().ids.clone());
    model.observe_all::<Puppet>(move |event| {
        let text = match event.change {
            Change::Entered(state) => format!("entered {state}"),
            Change::Exited(state) => format!("exited {state}"),
            Change::Transition { from, to, .. } => format!("{from} -> {to}"),
            _ => return,
        };
        let agent = ids.borrow().iter().position(|&id| Some(id) == event.agent()).unwrap();
        lines.borrow_mut().push((event.time, agent, Fact::Heard(text)));
    });
}

pub fn new_machine<C: Chart<Agent = Puppet>>(script: &Script) -> Machine<C> {
    let mut machine = Machine::<C>::new(Puppet::new(0, script.minds[0].clone()));
    machine.set_seed(script.seed);
    machine.set_step_limit(STEP_LIMIT);
    machine
}

fn in_machine<C: Chart<Agent = Puppet> + ToString>(script: &Script) -> Trace {
    let mut machine = new_machine::<C>(script);
    let outcome = follow_in_machine(&mut machine, script, &mut |_| {});
    Trace { lines: machine.world().lines.take(), outcome }
}

/// `between_calls` is given the machine at each moment at which it is at rest.
pub fn follow_in_machine<C: Chart<Agent = Puppet> + ToString>(
    machine: &mut Machine<C>,
    script: &Script,
    between_calls: &mut dyn FnMut(&mut Machine<C>),
) -> Result<(), Error> {
    let advance_to = |machine: &mut Machine<C>, time| {
        machine.advance(Duration::from_secs_f64(time) - machine.now())
    };
    let look = |machine: &Machine<C>| {
        let found = Fact::Found {
            active: Vec::from_iter(machine.active_states().map(|state| state.to_string())),
            is_running: machine.is_running(),
            waiting: machine.mailbox_len(),
        };
        let lines = [found, Fact::Alive(alive(0))].map(|it| (machine.now().as_secs_f64(), 0, it));
        machine.world().lines.borrow_mut().extend(lines);
    };
    advance_to(machine, script.start)?;
    between_calls(machine);
    machine.start()?;
    for cue in &script.calls {
        advance_to(machine, cue.time)?;
        between_calls(machine);
        match cue.deed {
            Deed::Send(note) => machine.send(note)?,
            Deed::Fire(number) => machine.fire(BELL.at(number))?,
            Deed::Start => machine.start()?,
            Deed::Stop => machine.stop()?,
            Deed::SetLevel(level) => machine.world_mut().level = level,
            Deed::SetMood(mood) => machine.agent_mut().mind.mood = mood,
            Deed::SendAfter(..) | Deed::Spawn(_) | Deed::Despawn => {
                unreachable!("these need a model")
            }
        }
        between_calls(machine);
        if let Deed::SetLevel(_) | Deed::SetMood(_) = cue.deed {
            machine.advance(Duration::ZERO)?;
        }
        look(machine);
    }
    advance_to(machine, script.end)?;
    look(machine);
    Ok(())
}
