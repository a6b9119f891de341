//! The rules of how a chart runs, carried out to the letter and with no short cuts.
//! This file has the calendar and the queue.

mod states;
mod triggers;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::blueprint::{Blueprint, ROOT, Target};
use crate::mind::{Deed, Mind, Note};
use crate::script::{Cue, END, Fact, Line, Script, Site};

/// A run that records more than this is taken to be in an endless loop.
const MOST_LINES: usize = 5000;

struct Interpreter<'a> {
    chart: &'a Blueprint,
    agents: Vec<Agent>,
    level: usize,
    now: f64,
    /// In the order of scheduling.
    calendar: Vec<(f64, usize, Event)>,
    queue: VecDeque<(usize, Deed)>,
    /// The armed signal handlers and conditions of all agents, in the order of arming.
    listeners: Vec<Listener>,
    lines: Vec<Line>,
}

#[derive(Clone, Copy)]
enum Event {
    Timer(Site),
    Deed(Deed),
}

#[derive(Clone, Copy, PartialEq)]
struct Listener {
    agent: usize,
    site: Site,
    /// `None` for a condition.
    signal: Option<usize>,
    /// Tells one arming of a site from the next.
    armed_at_line: usize,
}

#[derive(Clone, Copy)]
struct Request {
    from: usize,
    target: Target,
}

struct Agent {
    mind: Mind,
    mailbox: Vec<Note>,
    has_asked_to_stop: bool,
    run: Run,
}

/// What a start begins afresh.
#[derive(Default)]
struct Run {
    is_running: bool,
    active: BTreeSet<usize>,
    unarmed: BTreeSet<Site>,
    pending: Vec<Request>,
    /// Requests whose round has begun, and which await their turn.
    performing: VecDeque<Request>,
    remembered: BTreeMap<usize, Vec<usize>>,
    time_left: BTreeMap<usize, f64>,
}

/// What must be recorded when a chart follows a script, or `None` if it loops endlessly.
pub fn interpret(chart: &Blueprint, script: &Script) -> Option<Vec<Line>> {
    let agent = |mind: &Mind| Agent {
        mind: mind.clone(),
        mailbox: Vec::new(),
        has_asked_to_stop: false,
        run: Run::default(),
    };
    let event = |cue: &Cue| (cue.time, cue.agent, Event::Deed(cue.deed));
    let mut it = Interpreter {
        chart,
        agents: script.minds.iter().map(agent).collect(),
        level: 0,
        now: 0.0,
        calendar: script.scheduled.iter().map(event).collect(),
        queue: VecDeque::new(),
        listeners: Vec::new(),
        lines: Vec::new(),
    };
    (0..script.minds.len()).for_each(|agent| it.start(agent));
    for cue in &script.calls {
        it.run_until(cue.time)?;
        it.ask(cue.agent, cue.deed);
        it.run_until(cue.time)?;
        it.look(cue.agent);
    }
    it.run_until(END)?;
    (0..script.minds.len()).for_each(|agent| it.look(agent));
    Some(it.lines)
}

impl Interpreter<'_> {
    fn run_until(&mut self, end: f64) -> Option<()> {
        while !self.is_endless() {
            self.run_events();
            if self.sweep() {
                continue;
            }
            if self.now == end {
                break;
            }
            self.now = self.calendar.iter().map(|e| e.0).fold(end, f64::min);
        }
        (!self.is_endless()).then_some(())
    }

    fn is_endless(&self) -> bool {
        self.lines.len() >= MOST_LINES
    }

    /// Works off the queue and the events that are due now.
    fn run_events(&mut self) {
        self.work_off_queue();
        while !self.is_endless()
            && let Some(next) = self.calendar.iter().position(|entry| entry.0 == self.now)
        {
            let (_, agent, event) = self.calendar.remove(next);
            self.run_event(agent, event);
            self.work_off_queue();
        }
    }

    fn run_event(&mut self, agent: usize, event: Event) {
        match event {
            Event::Deed(deed) => self.ask(agent, deed),
            Event::Timer(site) => self.fire_timer(agent, site),
        }
    }

    fn schedule(&mut self, delay: f64, agent: usize, event: Event) {
        self.calendar.push((self.now + delay, agent, event));
    }

    fn ask(&mut self, agent: usize, deed: Deed) {
        match deed {
            Deed::SetLevel(level) => self.level = level,
            Deed::SendAfter(delay, note) => {
                self.schedule(delay, agent, Event::Deed(Deed::Send(note)));
            }
            _ => self.queue.push_back((agent, deed)),
        }
    }

    fn work_off_queue(&mut self) {
        while let Some((agent, deed)) = self.queue.pop_front() {
            match deed {
                Deed::Send(note) => self.deliver(agent, note),
                Deed::Fire(signal) => self.broadcast(signal),
                Deed::Start => self.start(agent),
                Deed::Stop => {
                    self.agents[agent].has_asked_to_stop = false;
                    self.stop(agent);
                }
                Deed::SetMood(mood) => {
                    self.agents[agent].mind.mood = mood;
                    self.settle(agent);
                }
                Deed::SetLevel(_) | Deed::SendAfter(..) => unreachable!("these are not queued"),
            }
        }
    }

    fn run(&mut self, agent: usize) -> &mut Run {
        &mut self.agents[agent].run
    }

    fn is_pending(&self, agent: usize) -> bool {
        !self.agents[agent].run.pending.is_empty()
    }

    fn is_in(&self, agent: usize, state: usize) -> bool {
        self.agents[agent].run.active.contains(&state)
    }

    fn peer(&self, agent: usize) -> usize {
        (agent + 1) % self.agents.len()
    }

    fn record(&mut self, agent: usize, fact: Fact) {
        self.lines.push((self.now, agent, fact));
    }

    fn look(&mut self, agent: usize) {
        let Agent { run, mailbox, .. } = &self.agents[agent];
        let name = |&state: &usize| self.chart.states[state].name.clone();
        let found = Fact::Found {
            active: run.active.range(ROOT + 1..).map(name).collect(),
            is_running: run.is_running,
            waiting: mailbox.len(),
        };
        self.record(agent, found);
    }
}
