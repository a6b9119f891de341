//! The way to a check's failure as a replay, whose clock counts moves.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt;

use super::{ReplayPage, Surroundings};
use crate::agent::event::TraceEvent;
use crate::chart::StateId;
use crate::check::{self, Cause, FailureKind, Step};
use crate::recording::{AgentNumber, Failure, Inspection, Recording, Replay, Sender, Unit};

/// One agent, as far as the steps so far have told.
#[derive(Default)]
struct Member {
    /// In declaration order.
    states: Vec<StateId>,
    is_running: bool,
    data: Option<String>,
}

impl Member {
    fn take(&mut self, step: &Step) {
        for event in &step.events {
            match event.raw {
                TraceEvent::Started => (self.states, self.is_running) = (Vec::new(), true),
                TraceEvent::Stopped => self.is_running = false,
                TraceEvent::Entered(state) => self.states.push(state),
                TraceEvent::Exited(state) => self.states.retain(|&active| active != state),
                _ => {}
            }
        }
        self.states.sort();
        self.data = step.data.clone().or(self.data.take());
    }
}

impl check::Failure {
    /// The [`trace`](Self::trace), if there is one, as a page that opens at the failure.
    /// A trace has no times, so the page shows no timers; nor does it show mailboxes.
    pub fn to_replay(&self) -> Option<ReplayPage> {
        let trace = self.trace()?;
        let mut recording = Recording::new(Replay::new("A failed check"), Unit::Move, 0.0);
        let mut members = Vec::new();
        for (name, layout) in &trace.agents {
            recording.add_agent(name, layout.name());
            members.push(Member::default());
        }
        for (time, steps) in (0..).map(f64::from).zip(&trace.moves) {
            for step in steps {
                let (agent, layout) =
                    (AgentNumber::at(step.agent), Some(trace.agents[step.agent].1));
                recording.begin_step(time);
                if let Cause::Message(text) | Cause::Loss(text) = &step.cause {
                    let text = recording.texts.add(text);
                    let sender = Sender { agent: step.from.map(AgentNumber::at), time: None };
                    recording.add_message(agent, sender, text);
                }
                step.events.iter().for_each(|event| recording.hear(agent, layout, event.raw));
                let member = &mut members[step.agent];
                member.take(step);
                let data = member.data.as_ref().map(|data| fmt::from_fn(|f| f.write_str(data)));
                let seen = Inspection {
                    layout,
                    states: &mut member.states.iter().copied(),
                    is_running: member.is_running,
                    timers: &mut core::iter::empty(),
                    data: data.as_ref().map(|data| data as _),
                    state_fields: &|_| {},
                    mailbox_len: 0,
                    mail: &|_, _| Ok(()),
                };
                recording.inspect(agent, seen);
                recording.end_step();
            }
        }
        let agents = match self.kind() {
            FailureKind::Deadlock | FailureKind::CanAlwaysReach => {
                (0..members.len()).map(AgentNumber::at).collect()
            }
            _ => Vec::from_iter(
                trace.moves.iter().flatten().last().map(|it| AgentNumber::at(it.agent)),
            ),
        };
        let time = recording.end;
        recording.failure = Some(Failure { text: self.message().into(), time, agents });
        Some(ReplayPage::new(recording, Surroundings::default(), time))
    }
}
