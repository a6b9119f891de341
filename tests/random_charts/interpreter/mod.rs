//! The rules of how a chart runs, carried out to the letter and with no short cuts.
//! This file has the calendar and the queue.

mod data;
mod outcomes;
mod processes;
mod rates;
mod states;
mod tools;
mod triggers;

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use crate::blueprint::{Blueprint, ROOT, Target};
use crate::mind::{Deed, MOST_AGENTS, Mind, Note};
use crate::script::{Cue, Fact, Line, Script, Site};
use processes::Process;
pub use rates::Firings;
use tools::Claim;

/// A run that records more than this is taken to be in an endless loop.
const MOST_LINES: usize = 5000;

struct Interpreter<'a> {
    chart: &'a Blueprint,
    is_machine: bool,
    agents: Vec<Agent>,
    level: usize,
    now: f64,
    /// In the order of scheduling.
    calendar: Vec<(f64, usize, Event)>,
    queue: VecDeque<(usize, Call)>,
    /// The armed signal handlers and conditions of all agents, in the order of arming.
    listeners: Vec<Listener>,
    /// The armed rates, with their agents.
    rates: Vec<(usize, Site)>,
    firings: Firings,
    /// In the order asked.
    claims: Vec<Claim>,
    processes: Vec<Process>,
    lines: Vec<Line>,
}

#[derive(Clone, Copy)]
enum Event {
    Timer(Site),
    /// A rate fired in the real run.
    Rate(Site),
    Deed(Deed),
    /// The delay of the process with this token ends.
    Wake(u32),
}

enum Call {
    /// The process with this token begins its delay.
    Begin(f64, u32),
    Deed(Deed),
    /// A spawned agent's chart has completed.
    Retire,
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

struct Request {
    from: usize,
    target: Target,
    given: Vec<(usize, Value)>,
}

/// An argument.
#[derive(Clone, Copy, PartialEq)]
enum Value {
    Token(u32),
    /// That of a state which has yet to be left.
    Of(usize),
}

struct Agent {
    mind: Mind,
    mailbox: Vec<Note>,
    peer: usize,
    tokens: u32,
    is_spawned: bool,
    is_despawned: bool,
    /// It has asked to stop or despawn itself.
    is_leaving: bool,
    run: Run,
}

impl Agent {
    fn new(mind: Mind, peer: usize, is_spawned: bool) -> Self {
        let (mailbox, run) = (Vec::new(), Run::default());
        Self {
            mind,
            mailbox,
            peer,
            tokens: 0,
            is_spawned,
            is_despawned: false,
            is_leaving: false,
            run,
        }
    }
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
    /// The token of each state that has one, active or not.
    data: BTreeMap<usize, u32>,
    /// Each `done` state that has just been entered, and the next state that it may have finished.
    news: BTreeMap<usize, usize>,
}

/// What must be recorded when a chart follows a script, or `None` if it loops endlessly.
/// All that it takes from the `real` run is when rates fired.
pub fn interpret(
    chart: &Blueprint,
    script: &Script,
    real: &[Line],
    is_machine: bool,
) -> Option<(Vec<Line>, Firings)> {
    let agent = |(number, mind): (usize, &Mind)| {
        Agent::new(mind.clone(), (number + 1) % script.minds.len(), false)
    };
    let event = |cue: &Cue| (cue.time, cue.agent, Event::Deed(cue.deed));
    let mut it = Interpreter {
        chart,
        is_machine,
        agents: script.minds.iter().enumerate().map(agent).collect(),
        level: 0,
        now: script.start,
        calendar: script.scheduled.iter().map(event).collect(),
        queue: VecDeque::new(),
        listeners: Vec::new(),
        rates: Vec::new(),
        firings: Firings::default(),
        claims: Vec::new(),
        processes: Vec::new(),
        lines: Vec::new(),
    };
    it.expect_firings(real);
    (0..script.minds.len()).for_each(|agent| it.start(agent));
    for cue in &script.calls {
        it.run_until(cue.time)?;
        it.ask(cue.agent, cue.deed);
        it.run_until(cue.time)?;
        it.look(cue.agent);
    }
    it.run_until(script.end)?;
    (0..it.agents.len()).for_each(|agent| it.look(agent));
    Some((it.lines, it.firings))
}

impl Interpreter<'_> {
    fn run_until(&mut self, end: f64) -> Option<()> {
        while !self.is_endless() {
            self.run_events();
            if self.sweep() || self.grant() {
                continue;
            }
            if self.now == end {
                break;
            }
            let next = self.calendar.iter().map(|e| e.0).fold(end, f64::min);
            self.firings.expected += self.total_rate() * (next - self.now);
            self.now = next;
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
            Event::Deed(deed) => _ = self.ask(agent, deed),
            Event::Wake(token) => self.end_process(agent, token),
            Event::Rate(site) => self.fire_rate(agent, site),
            Event::Timer(site) => self.fire_timer(agent, site),
        }
    }

    fn schedule(&mut self, delay: f64, agent: usize, event: Event) {
        self.calendar.push((self.now + delay, agent, event));
    }

    /// Gives the agent that it has spawned, if any.
    fn ask(&mut self, agent: usize, deed: Deed) -> Option<usize> {
        let newcomer = self.agents.len();
        match deed {
            Deed::Spawn(seed) if newcomer < MOST_AGENTS => {
                self.agents.push(Agent::new(Mind::of_newcomer(seed), agent, true));
                self.queue.push_back((newcomer, Call::Deed(Deed::Start)));
                return Some(newcomer);
            }
            Deed::Spawn(_) => {}
            Deed::SetLevel(level) => self.level = level,
            Deed::SendAfter(delay, note) => {
                self.schedule(delay, agent, Event::Deed(Deed::Send(note)));
            }
            _ => self.queue.push_back((agent, Call::Deed(deed))),
        }
        None
    }

    fn stays_completed(&mut self, agent: usize) -> bool {
        let will_start = self.queue.iter().any(|it| matches!(it.1, Call::Deed(Deed::Start)));
        !self.run(agent).is_running && self.is_in_final_state(agent) && !will_start
    }

    fn work_off_queue(&mut self) {
        while let Some((agent, call)) = self.queue.pop_front() {
            let Call::Deed(deed) = call else {
                match call {
                    Call::Begin(delay, token) => self.schedule(delay, agent, Event::Wake(token)),
                    _ => self.retire(agent),
                }
                continue;
            };
            match deed {
                Deed::Fire(signal) => self.broadcast(signal),
                _ if self.agents[agent].is_despawned => {}
                Deed::Send(_) if self.is_machine && self.stays_completed(agent) => {}
                Deed::Send(note) => self.deliver(agent, note),
                Deed::Despawn => self.despawn(agent),
                Deed::Start => self.start(agent),
                Deed::Stop => {
                    self.agents[agent].is_leaving = false;
                    self.stop(agent);
                }
                Deed::SetMood(mood) => {
                    self.agents[agent].mind.mood = mood;
                    self.settle(agent);
                }
                Deed::SetLevel(_) | Deed::SendAfter(..) | Deed::Spawn(_) => {
                    unreachable!("these are not queued")
                }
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
        !self.agents[agent].is_despawned && self.agents[agent].run.active.contains(&state)
    }

    fn record(&mut self, agent: usize, fact: Fact) {
        self.lines.push((self.now, agent, fact));
    }

    fn look(&mut self, agent: usize) {
        let Agent { run, mailbox, .. } = &self.agents[agent];
        let name = |&state: &usize| self.chart.states[state].name.clone();
        let found = Fact::Found {
            active: run
                .active
                .range(ROOT + 1..)
                .filter(|&&it| self.is_in(agent, it))
                .map(name)
                .collect(),
            is_running: run.is_running,
            waiting: mailbox.len(),
        };
        self.record(agent, found);
        self.record(agent, Fact::Alive(self.alive(agent)));
        self.record(
            agent,
            Fact::Tools(self.busy_tools(), self.claims.iter().filter(|it| !it.is_granted).count()),
        );
    }
}
