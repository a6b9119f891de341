//! Turns what charts do into slices that nest.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::vec::Vec;
use std::io::{self, Write};

use super::chrome::{TraceFile, Track};
use crate::agent::event::TraceEvent;
use crate::agent::id::{AgentSlot, RawAgentId, TypeIndex};
use crate::chart::{Layout, StateId, StateKind};
use crate::engine::Flags;
use crate::model::ModelState;

pub(super) struct Tracks {
    pub file: TraceFile,
    #[cfg(feature = "process")]
    pub activities: super::activities::Activities,
    /// A group of tracks for each type of agent.
    groups: BTreeMap<TypeIndex, u32>,
    /// The live agents that have been in a state.
    agents: BTreeMap<AgentSlot, AgentTracks>,
    /// Groups and tracks share one series, since viewers take equal numbers for one thing.
    pub last_number: u32,
}

#[derive(Default)]
struct AgentTracks {
    /// By the name of the region; `None` is the agent's own.
    tracks: BTreeMap<Option<&'static str>, Track>,
    /// In the order entered.
    open: Vec<Slice>,
}

struct Slice {
    track: Track,
    layout: &'static Layout,
    state: StateId,
}

impl Slice {
    fn end(self, file: &mut TraceFile) {
        file.end(self.track, self.layout.name(), self.layout.state(self.state).name);
    }
}

impl AgentTracks {
    fn end_all(&mut self, file: &mut TraceFile) {
        self.open.drain(..).rev().for_each(|slice| slice.end(file));
    }

    fn has_completed(&self) -> bool {
        let is_final = |slice: &Slice| slice.layout.state(slice.state).kind == StateKind::Final;
        self.open.last().is_some_and(is_final)
    }
}

impl Tracks {
    pub fn new(writer: Box<dyn Write>) -> Self {
        Self {
            file: TraceFile::new(writer),
            #[cfg(feature = "process")]
            activities: Default::default(),
            groups: BTreeMap::new(),
            agents: BTreeMap::new(),
            last_number: 0,
        }
    }

    /// Moves to the model's time, and says whether the file can go on.
    pub fn advance(&mut self, model: &ModelState) -> bool {
        let unit = model.agenda.time_unit.map_or(1.0, |unit| unit.as_secs_f64());
        self.file.advance(model.now() * unit)
    }

    /// Begins the states that an agent is in already.
    pub fn begin_active_states(&mut self, model: &ModelState, slot: AgentSlot) {
        let Some(layout) = model.agents.layout(slot) else {
            return;
        };
        let status = model.agents.status(slot);
        if status.has(Flags::RUNNING) || layout.state(status.leaf.get()).kind == StateKind::Final {
            for state in layout.active_states(model.agents.leaves(slot)) {
                self.record(model, model.agents.id(slot), TraceEvent::Entered(state));
            }
        }
    }

    /// Recording the same event twice, as for an agent that was chosen twice, changes nothing.
    pub fn record(&mut self, model: &ModelState, id: RawAgentId, event: TraceEvent) {
        if !self.advance(model) {
            return;
        }
        let (slot, file) = (id.slot(), &mut self.file);
        match (event, self.agents.get_mut(&slot)) {
            (TraceEvent::Entered(state), _) => self.enter(model, id, state),
            (TraceEvent::Exited(state), Some(agent)) => {
                let slices = agent.open.extract_if(.., |slice| slice.state == state);
                slices.for_each(|slice| slice.end(file));
            }
            // A completed chart stays in its final state, as it does in statistics.
            (TraceEvent::Stopped, Some(agent)) if agent.has_completed() => {}
            (TraceEvent::Started | TraceEvent::Stopped, Some(agent)) => agent.end_all(file),
            (TraceEvent::Despawned, Some(agent)) => {
                agent.end_all(file);
                self.agents.remove(&slot);
            }
            _ => {}
        }
    }

    fn enter(&mut self, model: &ModelState, id: RawAgentId, state: StateId) {
        let (slot, file) = (id.slot(), &mut self.file);
        let agent = self.agents.entry(slot).or_default();
        let is_open = agent.open.iter().any(|slice| slice.state == state);
        let Some(layout) = model.agents.layout(slot).filter(|_| !is_open) else {
            return;
        };
        let mut next_number = || {
            self.last_number += 1;
            self.last_number
        };
        let group = *self.groups.entry(slot.of_type).or_insert_with(|| {
            let group = next_number();
            file.name_group(group, &model.agents.columns(slot.of_type).type_name);
            group
        });
        let region = layout.state(state).path.iter().rfind(|&&id| layout.is_region(id));
        let region = region.map(|&id| layout.state(id).name);
        let track = *agent.tracks.entry(region).or_insert_with(|| {
            let (number, label) = (next_number(), model.agents.label(id));
            let name = region.map_or(label.clone(), |region| format!("{label} / {region}"));
            let track = Track { group, number };
            file.name_track(track, &name);
            track
        });
        file.begin(track, layout.name(), layout.state(state).name);
        agent.open.push(Slice { track, layout, state });
    }

    pub fn finish(&mut self) -> io::Result<()> {
        for agent in self.agents.values_mut() {
            agent.end_all(&mut self.file);
        }
        #[cfg(feature = "process")]
        self.activities.end_all(&mut self.file);
        self.file.finish()
    }
}
