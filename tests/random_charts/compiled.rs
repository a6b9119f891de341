//! Follows a script with the real thing.

use std::time::Duration;

use statechart::Chart;
use statechart::prelude::*;

use crate::mind::{Deed, Note};
use crate::puppet::{BELL, Puppet, Stage, perform};
use crate::script::{Cue, END, Fact, Line, Script};

include!("charts.rs");

pub struct Compiled {
    pub number: u64,
    chart: Statechart<Puppet>,
    pub in_machine: fn(&Script) -> Result<Vec<Line>, Error>,
}

impl Compiled {
    pub const ALL: &[Self] = COMPILED;

    const fn of<C: Chart<Agent = Puppet> + ToString>(number: u64) -> Self {
        Self { number, chart: Statechart::of::<C>(), in_machine: in_machine::<C> }
    }

    pub fn in_model(&self, script: &Script, is_observed: bool) -> Result<Vec<Line>, Error> {
        let mut model = Model::new(Stage::default());
        let lines = model.world().lines.clone();
        let add = |mind| model.add(Puppet::new(mind), self.chart);
        let ids: Vec<_> = script.minds.iter().map(add).collect();
        for (&id, &peer) in ids.iter().zip(ids.iter().cycle().skip(1)) {
            model.agent_mut(id).unwrap().peer = Some(peer);
        }
        if is_observed {
            let lines = lines.clone();
            model.observe_all::<Puppet>(move |event| lines.borrow_mut().extend(heard(event)));
        }
        for &Cue { time, agent, deed } in &script.scheduled {
            let id = ids[agent];
            model.schedule(time, move |cx| perform(cx, id, deed));
        }
        let look = |model: &Model<Stage>, agent: usize| {
            let id = ids[agent];
            let found = Fact::Found {
                active: Vec::from_iter(model.active_states(id).into_iter().map(String::from)),
                is_running: model.is_running(id),
                waiting: model.mailbox_len(id),
            };
            lines.borrow_mut().push((model.now(), agent, found));
        };
        for &Cue { time, agent, deed } in &script.calls {
            model.run_until(time)?;
            match deed {
                Deed::SetMood(mood) => model.agent_mut(ids[agent]).unwrap().mind.mood = mood,
                _ => model.with(|cx| perform(cx, ids[agent], deed)),
            }
            model.run_until(time)?;
            look(&model, agent);
        }
        model.run_until(END)?;
        (0..ids.len()).for_each(|agent| look(&model, agent));
        let lines = lines.take();
        model.finish().map(|()| lines)
    }
}

fn heard(event: &ChartEvent) -> Option<Line> {
    let text = match event.change {
        Change::Entered(state) => format!("entered {state}"),
        Change::Exited(state) => format!("exited {state}"),
        Change::Transition { from, to } => format!("{from} -> {to}"),
        _ => return None,
    };
    let agent = event.agent::<Puppet>()?.index();
    Some((event.time, agent, Fact::Heard(text)))
}

fn in_machine<C: Chart<Agent = Puppet> + ToString>(script: &Script) -> Result<Vec<Line>, Error> {
    let mut machine = Machine::<C>::new(Puppet::new(&script.minds[0]));
    let advance_to = |machine: &mut Machine<C>, time| {
        machine.advance(Duration::from_secs_f64(time) - machine.now())
    };
    let look = |machine: &Machine<C>| {
        let found = Fact::Found {
            active: Vec::from_iter(machine.active_states().map(|state| state.to_string())),
            is_running: machine.is_running(),
            waiting: machine.mailbox_len(),
        };
        let line = (machine.now().as_secs_f64(), 0, found);
        machine.world().lines.borrow_mut().push(line);
    };
    machine.start()?;
    for cue in &script.calls {
        advance_to(&mut machine, cue.time)?;
        match cue.deed {
            Deed::Send(note) => machine.send(note)?,
            Deed::Fire(number) => machine.fire(BELL.at(number))?,
            Deed::Start => machine.start()?,
            Deed::Stop => machine.stop()?,
            Deed::SetLevel(level) => machine.world_mut().level = level,
            Deed::SetMood(mood) => machine.agent_mut().mind.mood = mood,
            Deed::SendAfter(..) => unreachable!("a machine's caller cannot delay a message"),
        }
        if let Deed::SetLevel(_) | Deed::SetMood(_) = cue.deed {
            machine.advance(Duration::ZERO)?;
        }
        look(&machine);
    }
    advance_to(&mut machine, END)?;
    look(&machine);
    Ok(machine.world().lines.take())
}
