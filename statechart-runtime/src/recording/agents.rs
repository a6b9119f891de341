//! What a recording has of each agent: its states, transitions, messages, timers, mailbox and data.

use alloc::vec::Vec;
use core::any::type_name;
use core::fmt::{self, Debug, Display};

use super::{NONE, Recording, Table};
use crate::agent::data::ShowField;
use crate::agent::event::TraceEvent;
use crate::chart::{Layout, StateId, TriggerId, TriggerKind};
use crate::storage::{Map, key};

/// Later messages in a mailbox are only counted.
const MAIL_SHOWN: usize = 8;

key!(
    /// An agent's position in a recording. Processes have one too.
    AgentNumber(u32)
);

/// Who has sent a message, if that is a recorded agent, and when, if that is known.
#[derive(Clone, Copy, Default)]
pub(crate) struct Sender {
    pub agent: Option<AgentNumber>,
    pub time: Option<f64>,
}

/// An agent between two steps.
pub(crate) struct Inspection<'a> {
    pub layout: Option<&'static Layout>,
    pub states: &'a mut dyn Iterator<Item = StateId>,
    pub is_running: bool,
    /// With their deadlines.
    pub timers: &'a mut dyn Iterator<Item = (TriggerId, f64)>,
    pub data: Option<&'a dyn Debug>,
    pub state_fields: &'a dyn Fn(ShowField<'_>),
    pub mailbox_len: usize,
    /// Shows the waiting message at a position.
    pub mail: &'a dyn Fn(usize, &mut fmt::Formatter<'_>) -> fmt::Result,
}

/// A value as `Debug` shows it, or else the name of its type `T`.
pub(crate) fn shown<T>(value: Option<&dyn Debug>) -> impl Display {
    fmt::from_fn(move |f| match value {
        Some(value) => write!(f, "{value:?}"),
        None => {
            let path = type_name::<T>().split('<').next().unwrap_or_default();
            f.write_str(path.rsplit("::").next().unwrap_or_default())
        }
    })
}

/// The page has these in the same order.
#[derive(Clone, Copy)]
enum Fate {
    Lost,
    Kept,
    Handled,
    Ignored,
    /// An output, which the row's own agent has emitted.
    Emitted,
}

/// A chart, its active states, and whether it is running.
pub(crate) type Configuration = (u32, Vec<StateId>, bool);

pub(crate) struct AgentRecord {
    /// These two are texts.
    pub name: u32,
    pub type_name: u32,
    /// These two are steps.
    pub born: u32,
    pub gone: u32,
    /// What its last rows say, so that only changes are added.
    configuration: u32,
    data: [u32; 2],
    mail: [u32; 2],
    timers: Vec<(TriggerId, f64)>,
}

/// The key of every row is an agent.
#[derive(Default)]
pub(crate) struct Agents {
    pub all: Vec<AgentRecord>,
    pub charts: Vec<&'static Layout>,
    /// With their numbers.
    pub configurations: Map<Configuration, u32>,
    /// A configuration.
    pub states: Table<1, 0>,
    /// A chart and an edge.
    pub transitions: Table<2, 0>,
    /// The sender, the text and the fate; and when it was sent.
    pub messages: Table<3, 1>,
    /// A trigger and its deadline. The rows of one step are all of the agent's timers.
    pub timers: Table<1, 1>,
    /// How many messages wait, and a text with a line for each of the first.
    pub mail: Table<2, 0>,
    /// Two texts: the agent's own data, and a line for each field of its states.
    pub data: Table<2, 0>,
    /// The row of a message whose fate this step is still to tell.
    pub(super) arriving: Option<usize>,
}

impl Agents {
    fn chart(&mut self, layout: &'static Layout) -> u32 {
        // A layout is a constant, of which a program can have several copies.
        let is_same = |known: &&Layout| {
            core::ptr::eq(*known, layout)
                || known.name() == layout.name()
                    && alloc::format!("{known:?}") == alloc::format!("{layout:?}")
        };
        let known = self.charts.iter().position(|known| core::ptr::eq(*known, layout));
        known.or_else(|| self.charts.iter().position(is_same)).unwrap_or_else(|| {
            self.charts.push(layout);
            self.charts.len() - 1
        }) as u32
    }
}

impl Recording {
    pub fn add_agent(&mut self, name: impl Display, type_name: impl Display) -> AgentNumber {
        self.steps.bytes += 4 * size_of::<u32>();
        self.agents.all.push(AgentRecord {
            name: self.texts.add(name),
            type_name: self.texts.add(type_name),
            born: self.steps.current(),
            gone: NONE,
            configuration: NONE,
            data: [NONE; 2],
            mail: [0, NONE],
            timers: Vec::new(),
        });
        AgentNumber::at(self.agents.all.len() - 1)
    }

    pub fn rename(&mut self, agent: AgentNumber, name: impl Display) {
        self.agents.all[agent.index()].name = self.texts.add(name);
    }

    pub fn remove_agent(&mut self, agent: AgentNumber) {
        self.agents.all[agent.index()].gone = self.steps.current();
    }

    /// A message reaches an agent. It counts as lost unless its delivery is [heard](Self::hear) of.
    pub fn add_message(&mut self, to: AgentNumber, from: Sender, text: u32) {
        let words = [from.agent.map_or(NONE, |agent| agent.0), text, Fate::Lost as u32];
        let sent = [from.time.unwrap_or(f64::NAN)];
        self.agents.arriving = Some(self.agents.messages.push(&mut self.steps, to.0, words, sent));
    }

    pub fn add_output(&mut self, from: AgentNumber, text: u32) {
        let words = [NONE, text, Fate::Emitted as u32];
        self.agents.messages.push(&mut self.steps, from.0, words, [f64::NAN]);
    }

    pub fn hear(&mut self, agent: AgentNumber, layout: Option<&'static Layout>, event: TraceEvent) {
        let agents = &mut self.agents;
        let fate = match (event, layout) {
            (TraceEvent::Transition { edge, .. }, Some(layout)) => {
                let words = [agents.chart(layout), edge.0.into()];
                agents.transitions.push(&mut self.steps, agent.0, words, []);
                return;
            }
            (TraceEvent::Despawned, _) => return self.remove_agent(agent),
            (TraceEvent::Delivered, _) => Fate::Kept,
            (TraceEvent::Consumed, _) => Fate::Handled,
            (TraceEvent::Ignored, _) => Fate::Ignored,
            _ => return,
        };
        if let Some(row) = agents.arriving.filter(|&row| agents.messages.rows[row].key == agent.0) {
            agents.messages.rows[row].words[2] = fate as u32;
            agents.arriving.take_if(|_| event != TraceEvent::Delivered);
        }
    }

    /// Adds a row for whatever has changed since the agent was last inspected.
    pub fn inspect(&mut self, agent: AgentNumber, seen: Inspection<'_>) {
        let Self { agents, steps, texts, .. } = self;
        let configuration = seen.layout.map_or(NONE, |layout| {
            let new = agents.configurations.len() as u32;
            let key = (agents.chart(layout), seen.states.collect(), seen.is_running);
            *agents.configurations.entry(key).or_insert(new)
        });
        let last = &mut agents.all[agent.index()];
        if replace(&mut last.configuration, configuration) {
            agents.states.push(steps, agent.0, [configuration], []);
        }

        let data = seen.data.map_or(NONE, |data| texts.add(format_args!("{data:?}")));
        let mut has_fields = false;
        (seen.state_fields)(&mut |_, value| has_fields |= value.is_some());
        let fields = fmt::from_fn(|f| {
            let mut outcome = Ok(());
            (seen.state_fields)(&mut |name, value| {
                outcome =
                    outcome.and_then(|()| value.map_or(Ok(()), |it| writeln!(f, "{name}: {it:?}")));
            });
            outcome
        });
        if replace(&mut last.data, [data, if has_fields { texts.add(fields) } else { NONE }]) {
            agents.data.push(steps, agent.0, last.data, []);
        }

        let lines = fmt::from_fn(|f| {
            (0..seen.mailbox_len.min(MAIL_SHOWN))
                .try_for_each(|position| (seen.mail)(position, f).and_then(|()| f.write_str("\n")))
        });
        let lines = if seen.mailbox_len == 0 { NONE } else { texts.add(lines) };
        if replace(&mut last.mail, [seen.mailbox_len as u32, lines]) {
            agents.mail.push(steps, agent.0, last.mail, []);
        }

        // The other timers stand for grants, results and rates, which have no time left to show.
        let is_delay = |trigger| {
            let kind = seen.layout.map(|layout| layout.trigger(trigger).kind);
            matches!(kind, Some(TriggerKind::Timeout | TriggerKind::Every))
        };
        let timers = seen.timers.filter(|&(trigger, due)| is_delay(trigger) && due.is_finite());
        if replace(&mut last.timers, timers.collect()) {
            for &(trigger, due) in &last.timers {
                agents.timers.push(steps, agent.0, [trigger.0.into()], [due]);
            }
            if last.timers.is_empty() {
                agents.timers.push(steps, agent.0, [NONE], [0.0]);
            }
        }
    }
}

/// Says whether the new value differs.
fn replace<T: PartialEq>(old: &mut T, new: T) -> bool {
    core::mem::replace(old, new) != *old
}
