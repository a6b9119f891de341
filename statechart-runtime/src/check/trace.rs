//! The way to a failure: as data, as a story and as a sequence diagram.

use alloc::format;
use alloc::string::{String, ToString};
use alloc::vec::Vec;
use core::fmt::{self, Display, Formatter};

use super::host::Stimulus;
use super::instant::Record;
use super::moves::Explorer;
use super::setup::MemberId;
use super::state::Unpacked;
use super::steps::Command;
use super::verdict::{grouped, listed};
use crate::agent::event::{Origin, TraceEvent};
use crate::agent::{Change, ChartEvent};
use crate::chart::Layout;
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

/// What begins a [`Step`]. Messages, signals and triggers are given as text.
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
    /// A signal is heard.
    Signal(String),
    /// A timer or a condition fires.
    Trigger(String),
}

impl Trace {
    pub(super) fn new(
        explorer: &Explorer<'_>,
        moves: &[Vec<Record>],
        end: Unpacked<'_>,
        ends_in_move: bool,
    ) -> Self {
        let (tables, setup) = (end.tables, end.tables.setup);
        let mut locals = alloc::vec![0; setup.members.len()];
        let mut step = |record: &Record| Step::new(explorer, *record, &mut locals);
        let moves = moves.iter().map(|steps| steps.iter().map(&mut step).collect()).collect();
        let agents = setup.member_ids().zip(&setup.members).filter_map(|(id, member)| {
            let local =
                Some(end.local(id)).filter(|it| !it.leaf_names(member.layout).is_empty())?;
            Some(format!("{} is in {}", member.name, local.describe(member.layout)))
        });
        let world = (tables.worlds.len() > 1).then(|| format!("the world is {:?}", end.world()));
        let links = tables.links.iter().filter(|link| end.messages_on(link).next().is_some());
        let links = links.map(|link| {
            format!("{} holds {}", tables.link_name(link), listed(end.messages_on(link)))
        });
        Self {
            agents: setup
                .members
                .iter()
                .map(|member| (member.name.clone(), member.layout))
                .collect(),
            moves,
            end: agents.chain(world).chain(links).collect(),
            ends_in_move,
        }
    }

    /// How many moves follow the start.
    pub fn move_count(&self) -> usize {
        self.moves.len() - 1
    }

    /// A Mermaid sequence diagram, in which a message is drawn when it arrives or is lost.
    pub fn to_mermaid(&self) -> String {
        let steps = || self.moves.iter().flat_map(|steps| steps.iter().take(MOST_SHOWN));
        let mut lines = Vec::from(["sequenceDiagram".to_string()]);
        if steps()
            .any(|it| it.from.is_none() && matches!(it.cause, Cause::Message(_) | Cause::Signal(_)))
        {
            lines.push("actor outside".into());
        }
        let names = self.agents.iter().map(|agent| escape(&agent.0)).enumerate();
        lines.extend(names.map(|(agent, name)| format!("participant a{agent} as {name}")));
        for step in steps() {
            let (to, from) =
                (step.agent, step.from.map_or("outside".into(), |it| format!("a{it}")));
            lines.extend(match &step.cause {
                Cause::Start | Cause::Stop => None,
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
    /// `locals` has the number of each agent's local state, and is kept up to date.
    fn new(explorer: &Explorer<'_>, record: Record, locals: &mut [u32]) -> Self {
        let tables = &explorer.tables;
        let (agent, cause, from) = match record.command {
            Command::Lose(link, message) => {
                let link = &tables.links[link.0 as usize];
                (link.to, Cause::Loss(tables.message_text(message)), Some(link.from))
            }
            Command::Step(agent, stimulus, from) => {
                let layout = tables.setup.member(agent).layout;
                let cause = match stimulus {
                    Stimulus::Start => Cause::Start,
                    Stimulus::Stop => Cause::Stop,
                    Stimulus::Message(message) => Cause::Message(tables.message_text(message)),
                    Stimulus::Signal(id) => Cause::Signal(tables.signals.get(id.0).to_string()),
                    Stimulus::Trigger(id) => Cause::Trigger(layout.trigger(id).to_string()),
                };
                (agent, cause, from)
            }
            Command::Send { .. } | Command::Fire(..) => unreachable!("these are not recorded"),
        };
        let outcome = record.outcome.map(|outcome| &explorer.steps.outcomes[outcome]);
        let (member, local) = (tables.setup.member(agent), &mut locals[agent.index()]);
        let before = tables.locals[agent.index()].get(*local);
        *local = outcome.map_or(*local, |outcome| outcome.local);
        let after = tables.locals[agent.index()].get(*local);
        let (mut sent, mut fired) = (Vec::new(), Vec::new());
        for &command in outcome.iter().flat_map(|outcome| &outcome.commands) {
            match command {
                Command::Send { link, message, .. } => {
                    sent.push((
                        tables.links[link.0 as usize].to.index(),
                        tables.message_text(message),
                    ));
                }
                Command::Step(to, Stimulus::Message(message), _) => {
                    sent.push((to.index(), tables.message_text(message)));
                }
                Command::Fire(signal, _) => fired.push(tables.signals.get(signal.0).to_string()),
                _ => {}
            }
        }
        let origin = Origin {
            id: member.id,
            type_id: Some(tables.setup.types[usize::from(member.id.of_type.0)].0),
            type_name: "",
            chart_id: Some(member.chart),
        };
        let raw = outcome.map_or(&[][..], |outcome| &outcome.events);
        let has_failed = outcome.is_some_and(|outcome| outcome.fault.is_some());
        let raw = &raw[..if has_failed { raw.len().min(MOST_SHOWN) } else { raw.len() }];
        // A step that fails leaves no local state, so its events have to tell where it had got to.
        let reached = raw.iter().rev().find_map(|event| match *event {
            TraceEvent::Entered(state) if has_failed => {
                Some([member.layout.state(state).name].into())
            }
            _ => None,
        });
        Self {
            agent: agent.index(),
            cause,
            from: from.map(MemberId::index),
            events: raw
                .iter()
                .map(|&raw| ChartEvent::new(0.0, origin, Some(member.layout), raw))
                .collect(),
            sent,
            fired,
            states: reached.unwrap_or_else(|| after.leaf_names(member.layout)),
            data: (after.data != before.data || after.state_data() != before.state_data())
                .then(|| after.data_text()),
            world: outcome.and_then(|it| it.world).map(|it| format!("{:?}", tables.worlds.get(it))),
        }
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
