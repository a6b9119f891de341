//! The way to a failure: as data, as a story and as a sequence diagram.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter};

use super::command::{Action, Command};
use super::instant::Record;
use super::local::Local;
use super::packing::{Numbers, PartId};
use super::parts::Kind;
use super::setup::Member;
use super::state::Unpacked;
use super::steps::Steps;
use super::verdict::grouped;
use crate::agent::event::{Origin, TraceEvent};
use crate::agent::{Change, ChartEvent};
use crate::chart::{Layout, Signal, TriggerId};
use crate::diagram::mermaid::escape;

/// An endless instant is shown up to this many steps of its move, or changes of its step.
const MOST_SHOWN: usize = 50;

/// The moves that lead to a failure. It prints as a story.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Trace {
    /// Each agent's name and chart, in the order added. Steps refer to agents by their place here.
    pub agents: Vec<(String, &'static Layout)>,
    /// The steps of the start, and then those of each move.
    pub moves: Vec<Vec<Step>>,
    /// The last state, in a line for each agent, the world and each link that is not empty.
    pub end: Vec<String>,
    /// The last move has failed, and so `end` is the state before it.
    pub ends_in_move: bool,
}

/// What one agent does in a move, or the loss of a message on its way to that agent.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Step {
    /// Whose step it is.
    pub agent: usize,
    /// What begins it.
    pub cause: Cause,
    /// The agent that has sent the message, fired the signal, or asked for the start or stop.
    pub from: Option<usize>,
    /// What an observer would be told, without times.
    pub events: Vec<ChartEvent>,
    /// Each message that it sends, with its receiver.
    pub sent: Vec<(usize, String)>,
    /// The signals that it fires.
    pub fired: Vec<String>,
    /// The agent's active leaves afterwards.
    pub states: Vec<&'static str>,
    /// The data of the agent and its states afterwards, if that has changed.
    pub data: Option<String>,
    /// The world afterwards, if that has changed.
    pub world: Option<String>,
}

/// What begins a [`Step`]. Messages, outputs, signals and triggers are given as text.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// The chart is started.
    Start,
    /// The chart is stopped.
    Stop,
    /// A message arrives.
    Message(String),
    /// A message is lost.
    Loss(String),
    /// An output is routed, after other agents' steps. Otherwise that is told with the agent's own.
    Output(String),
    /// A signal is heard.
    Signal(String),
    /// A timer or a condition fires.
    Trigger(String),
}

impl Trace {
    /// Both the moves and their records are given from the last to the first.
    pub(super) fn new(
        steps: &Steps<'_>,
        ways: &[Vec<Record>],
        end: &Numbers,
        ends_in_move: bool,
    ) -> Self {
        let (parts, mut state) = (&steps.parts, Numbers::default());
        let agents = parts.setup.members.iter().map(|it| (it.name.clone(), it.layout)).collect();
        let mut step = |&record: &Record| Step::new(steps, record, &mut state);
        let moves = ways.iter().rev().map(|way| {
            let mut steps = Vec::from_iter(way.iter().rev().filter_map(&mut step));
            steps.dedup_by(|next, step| step.absorb_route(next));
            steps
        });
        let moves = moves.collect();
        let end = (0..).map(PartId).zip(&parts.all).filter_map(|(id, part)| {
            let verb = match (part.kind, end.get(id)) {
                (Kind::Agent, 1..) => "is in",
                (Kind::World, _) if part.values.len() > 1 => "is",
                (Kind::Link(..), 1..) => "holds",
                _ => return None,
            };
            Some(format!("{} {verb} {}", part.name, parts.describe(id, end.get(id))))
        });
        Self { agents, moves, end: end.collect(), ends_in_move }
    }

    /// How many moves follow the start.
    pub fn move_count(&self) -> usize {
        self.moves.len() - 1
    }

    /// A Mermaid sequence diagram, in which a message is drawn when it arrives or is lost.
    pub fn to_mermaid(&self) -> String {
        let steps = || self.moves.iter().flat_map(|steps| steps.iter().take(MOST_SHOWN));
        let mut lines = Vec::from(["sequenceDiagram".to_string()]);
        let is_sent = |step: &Step| matches!(step.cause, Cause::Message(_) | Cause::Signal(_));
        if steps().any(|step| is_sent(step) && step.from.is_none()) {
            lines.push("actor outside".into());
        }
        let names = self.agents.iter().map(|agent| escape(&agent.0)).enumerate();
        lines.extend(names.map(|(agent, name)| format!("participant a{agent} as {name}")));
        for step in steps() {
            let (to, from) =
                (step.agent, step.from.map_or("outside".into(), |it| format!("a{it}")));
            lines.extend(match &step.cause {
                Cause::Start | Cause::Stop | Cause::Output(_) => None,
                Cause::Message(text) => Some(format!("{from}->>a{to}: {}", escape(text))),
                Cause::Loss(text) => Some(format!("{from}-xa{to}: {} (lost)", escape(text))),
                Cause::Signal(text) => Some(format!("{from}--)a{to}: {}", escape(text))),
                Cause::Trigger(text) => Some(format!("a{to}->>a{to}: {}", escape(text))),
            });
            if step.has_entered() {
                lines.push(format!("Note over a{to}: {}", escape(&step.states.join(", "))));
            }
        }
        lines.join("\n    ") + "\n"
    }

    fn tell(&self, step: &Step) -> String {
        let (name, states) = (&self.agents[step.agent].0, step.states.join(" and "));
        let other =
            |agent: usize| if agent == step.agent { "itself" } else { &self.agents[agent].0 };
        let from = step.from.map_or("outside", other);
        let mut deeds = Vec::from([match &step.cause {
            Cause::Start if step.has_entered() => format!("starts in {states}"),
            Cause::Start => "is started".into(),
            Cause::Stop => "is stopped".into(),
            Cause::Loss(text) => return format!("{text} from {from} to {name} is lost."),
            Cause::Message(text) => format!("gets {text} from {from}"),
            Cause::Output(text) => format!("has its output {text} routed"),
            Cause::Signal(text) => format!("hears {text} from {from}"),
            Cause::Trigger(text) => format!("runs {text}"),
        }]);
        let has = |change| step.events.iter().any(|event| event.change == change);
        if matches!(step.cause, Cause::Message(_)) && !has(Change::Consumed) {
            deeds.push(
                if has(Change::Ignored) { "ignores it" } else { "keeps it for later" }.into(),
            );
        }
        deeds.extend(step.sent.iter().map(|(to, text)| format!("sends {text} to {}", other(*to))));
        deeds.extend(step.fired.iter().map(|signal| format!("fires {signal}")));
        if step.has_entered() && step.cause != Cause::Start {
            deeds.push(format!("goes to {states}"));
        }
        let last = deeds.pop().unwrap_or_default();
        let mut text = match deeds.join(", ") {
            none if none.is_empty() => format!("{name} {last}."),
            first => format!("{name} {first} and {last}."),
        };
        text.extend(step.data.iter().map(|data| format!(" It is now {data}.")));
        text.extend(step.world.iter().map(|world| format!(" The world is now {world}.")));
        text
    }
}

impl Step {
    /// `None` for what the story leaves out. It keeps the agents and the world of `state` current.
    fn new(steps: &Steps<'_>, (command, outcome): Record, state: &mut Numbers) -> Option<Self> {
        let Command { action, subject, agent, from } = command;
        let (parts, outcome) = (&steps.parts, &steps.outcomes[outcome]);
        let message = |id| format!("{:?}", parts.payload(id));
        let signal = |id| parts.payload(id).get::<Signal>().to_string();
        let trigger = || parts.setup.member(agent).layout.trigger(TriggerId(subject as u16));
        let cause = match action {
            Action::Start => Cause::Start,
            Action::Stop => Cause::Stop,
            Action::Deliver => Cause::Message(message(subject)),
            Action::Lose => Cause::Loss(message(subject)),
            Action::Route => Cause::Output(message(subject)),
            Action::Hear => Cause::Signal(signal(subject)),
            Action::Trigger => Cause::Trigger(trigger().to_string()),
            Action::Send | Action::SendAfter | Action::Fire | Action::Begin => return None,
        };
        let (mut sent, mut fired) = (Vec::new(), Vec::new());
        for &Command { action, subject, agent, .. } in &outcome.effects.commands {
            match action {
                Action::Start | Action::Stop | Action::Route => {}
                Action::Fire => fired.push(signal(subject)),
                _ => sent.push((agent.index(), message(subject))),
            }
        }
        let Member { id, chart, layout, .. } = *parts.setup.member(agent);
        let before: &Local = parts.value(agent, state.get(agent)).get();
        state.apply(&outcome.changes);
        let after = Unpacked(parts, state).local(agent);
        let has_new_data = (&after.data, &after.state_data) != (&before.data, &before.state_data);
        let world = outcome.changes.iter().find(|change| change.0 != agent);
        let world = world.map(|&(part, number)| parts.describe(part, number));

        let (mut raw, mut states) = (&outcome.effects.events[..], after.leaf_names(layout));
        if outcome.effects.fault.is_some() {
            raw = &raw[..raw.len().min(MOST_SHOWN)];
            // A step that fails leaves no local state, so its events tell where it had got to.
            for event in raw {
                if let TraceEvent::Entered(state) = *event {
                    states = [layout.state(state).name].into();
                }
            }
        }
        let type_id = parts.setup.types.get_index(id.of_type.0.into()).map(|it| *it.0);
        let origin = Origin { id, type_id, type_name: "", chart_id: Some(chart) };
        let events = raw.iter().map(|&raw| ChartEvent::new(0.0, origin, Some(layout), raw));
        let (agent, from, events) = (agent.index(), from.map(PartId::index), events.collect());
        let data = has_new_data.then(|| after.data_text());
        Some(Self { agent, cause, from, events, sent, fired, states, data, world })
    }

    /// Takes over what the next step does, if that routes an output of its agent. Says whether it has.
    fn absorb_route(&mut self, next: &mut Self) -> bool {
        let is_loss = matches!(self.cause, Cause::Loss(_));
        let absorbs =
            matches!(next.cause, Cause::Output(_)) && next.agent == self.agent && !is_loss;
        if absorbs {
            self.sent.append(&mut next.sent);
            self.fired.append(&mut next.fired);
            self.world = next.world.take().or(self.world.take());
        }
        absorbs
    }

    fn has_entered(&self) -> bool {
        self.events.iter().any(|event| matches!(event.change, Change::Entered(_)))
    }
}

impl Display for Trace {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (number, steps) in self.moves.iter().enumerate() {
            let mut label = if number == 0 { String::new() } else { format!("{number}.") };
            for step in steps.iter().take(MOST_SHOWN) {
                writeln!(f, "{:>4} {}", core::mem::take(&mut label), self.tell(step))?;
            }
            if let Some(more @ 1..) = steps.len().checked_sub(MOST_SHOWN) {
                writeln!(f, "     And so on, for {} steps more.", grouped(more as u64))?;
            }
        }
        if !self.end.is_empty() {
            f.write_str(if self.ends_in_move { "\nBefore that move:" } else { "\nNow:" })?;
        }
        self.end.iter().try_for_each(|line| write!(f, "\n  {line}"))
    }
}
