//! Follows a model, and fills its recording.
//!
//! During a step, observers only note what they hear. When the step has ended, its new agents and
//! their names are in place, and the notes are turned into rows.

mod origins;
#[cfg(feature = "process")]
mod resources;
#[cfg(feature = "space")]
mod spaces;
mod stepping;

use alloc::boxed::Box;
use alloc::rc::{Rc, Weak};
use alloc::string::ToString;
use alloc::vec::Vec;
use core::cell::RefCell;

use self::origins::Origins;
use super::surroundings::{MOST_LEVELS, Surroundings};
use super::{ReplayPage, STILL};
use crate::agent::event::{Observed, TraceEvent};
use crate::agent::id::{AgentSlot, Generation, RawAgentId};
use crate::agent::{Clock, Error, ObserverId};
use crate::chart::Layout;
use crate::engine::Flags;
use crate::model::{Model, ModelState, Simulation};
use crate::recording::{AgentNumber, Failure, Inspection, Phase, Recording, Replay, Unit};
use crate::storage::Map;

/// What an observer has heard during a step.
enum Note {
    Chart(RawAgentId, Option<&'static Layout>, TraceEvent),
    #[cfg(feature = "process")]
    Resource(resources::Note),
    #[cfg(feature = "space")]
    Space(spaces::Note),
}

/// Where observers leave their notes, for as long as the recording runs.
#[derive(Clone)]
struct Inbox(Weak<RefCell<Vec<Note>>>);

impl Inbox {
    fn push(&self, note: impl FnOnce() -> Note) {
        self.0.upgrade().inspect(|notes| notes.borrow_mut().push(note()));
    }
}

pub(crate) struct Follower {
    recording: Recording,
    around: Surroundings,
    notes: Rc<RefCell<Vec<Note>>>,
    observer: Option<ObserverId>,
    numbers: Map<(AgentSlot, Generation), AgentNumber>,
    ids: Map<AgentNumber, RawAgentId>,
    origins: Origins,
    /// The agent whose step is under way, or has panicked.
    acting: Option<RawAgentId>,
    /// The series of each level and counter.
    levels: Vec<usize>,
    #[cfg(feature = "process")]
    stations: resources::Stations,
    #[cfg(feature = "space")]
    spaces: spaces::Known,
}

impl Follower {
    fn new(settings: Replay, now: f64) -> Self {
        Self {
            recording: Recording::new(settings, Unit::Unknown, now),
            around: Surroundings::default(),
            notes: Rc::default(),
            observer: None,
            numbers: Map::default(),
            ids: Map::default(),
            origins: Origins::default(),
            acting: None,
            levels: Vec::new(),
            #[cfg(feature = "process")]
            stations: Default::default(),
            #[cfg(feature = "space")]
            spaces: Default::default(),
        }
    }

    /// Attaches the observers, and records how everything stands.
    fn open(&mut self, simulation: &Simulation) {
        let (state, inbox) = (&simulation.state, Inbox(Rc::downgrade(&self.notes)));
        self.recording.phase = Phase::Running;
        self.recording.begin_step(state.now());
        for slot in state.agents.all_slots() {
            if self.recording.has_room() {
                self.inspect(simulation, state.agents.id(slot));
            }
        }
        let known = |(since, slot)| (since, self.known(state.agents.id(slot)));
        let armed = state.conditions.borrow().armed_by_agents().map(known).collect();
        self.origins = Origins::new(armed, state.agenda.last_sequence());
        #[cfg(feature = "process")]
        self.stations.follow(state, inbox.clone());
        #[cfg(feature = "space")]
        spaces::follow(state, inbox.clone());
        let observer = move |event: &crate::ChartEvent, state: &ModelState| {
            let id = event.origin.id;
            inbox.push(|| Note::Chart(id, state.agents.layout(id.slot()), event.raw));
        };
        self.observer = Some(state.observe(Observed::Everyone, Box::new(observer)));
        self.end_step(simulation);
    }

    fn close(&mut self, state: &ModelState, time: f64) {
        self.recording.close(time);
        self.observer.take().map(|observer| state.unobserve(observer));
        self.notes = Rc::default();
    }

    fn known(&self, id: RawAgentId) -> Option<AgentNumber> {
        self.numbers.get(&id.key()).copied()
    }

    /// An agent's number, which it is given if it is new, alive and chosen.
    fn number(&mut self, state: &ModelState, id: RawAgentId) -> Option<AgentNumber> {
        if let Some(known) = self.known(id) {
            return Some(known);
        }
        let (agents, recording) = (&state.agents, &mut self.recording);
        if !agents.is_alive(id) || !agents.with_names(id, |names| recording.filter.chooses(names)) {
            return None;
        }
        let number = recording.add_agent(agents.label(id), &agents.columns(id.of_type).type_name);
        self.numbers.insert(id.key(), number);
        self.ids.insert(number, id);
        Some(number)
    }

    fn inspect(&mut self, simulation: &Simulation, id: RawAgentId) {
        let (state, slot) = (&simulation.state, id.slot());
        let agents = &state.agents;
        let Some(number) = self.number(state, id).filter(|_| agents.is_alive(id)) else { return };
        let population = &simulation.populations[usize::from(slot.of_type.0)];
        let seen = Inspection {
            layout: agents.layout(slot),
            states: &mut agents.active_states(slot),
            is_running: agents.status(slot).has(Flags::RUNNING),
            timers: &mut agents.row(slot).running_timers(),
            data: population.contents().data(slot.index),
            state_fields: &|show| population.contents().each_state_field(slot.index, show),
            mailbox_len: population.mailbox_len(slot.index),
            mail: &|position, f| population.contents().show_mail(slot.index, position, f),
        };
        self.recording.inspect(number, seen);
        if agents.name(id).is_some() {
            self.recording.rename(number, agents.label(id));
        }
    }

    /// Turns the notes of a step into rows, and inspects the agents that it may have changed.
    fn end_step(&mut self, simulation: &Simulation) {
        let state = &simulation.state;
        self.recording.begin_step(state.now());
        #[cfg(feature = "space")]
        self.add_new_spaces(state);
        let mut changed = Vec::from_iter(self.acting);
        for note in self.notes.take() {
            match note {
                Note::Chart(id, layout, event) => {
                    if let Some(agent) = self.number(state, id) {
                        self.recording.hear(agent, layout, event);
                    }
                    changed.extend(Some(id).filter(|id| changed.last() != Some(id)));
                }
                #[cfg(feature = "process")]
                Note::Resource(note) => changed.extend(self.add_activity(state, note)),
                #[cfg(feature = "space")]
                Note::Space(note) => self.add_movement(state, note),
            }
        }
        changed.into_iter().for_each(|id| self.inspect(simulation, id));
        self.add_levels(state);
        self.recording.end_step();
        if self.recording.is_over() {
            self.close(state, state.now());
        }
    }

    fn add_levels(&mut self, state: &ModelState) {
        let mut all = state.extensions.recorder.levels_and_counters();
        for (place, (name, value)) in all.by_ref().take(MOST_LEVELS).enumerate() {
            if place == self.levels.len() {
                self.levels.push(self.around.add_series(name, None));
            }
            self.around.set(&mut self.recording.steps, self.levels[place], value, false);
        }
    }

    /// The run has ended, or nothing more of it is wanted.
    pub(crate) fn conclude(&mut self, simulation: &Simulation) {
        match self.recording.phase {
            Phase::Waiting => self.open(simulation),
            Phase::Running if simulation.state.now() <= self.recording.settings.until => {
                self.end_step(simulation);
            }
            _ => {}
        }
        self.close(&simulation.state, simulation.state.now());
    }

    fn failure(&self, simulation: &Simulation) -> Option<Failure> {
        let (state, error) = (&simulation.state, simulation.state.failure.error());
        let text = error.as_ref().map(Error::to_string);
        let text =
            text.or_else(|| simulation.has_panicked().then(|| "the model's code panicked".into()))?;
        let named = error.as_ref().and_then(Error::agent).and_then(|label: &str| {
            let names =
                self.recording.agents.all.iter().map(|it| self.recording.texts.get(it.name));
            names.into_iter().position(|name| name == label).map(AgentNumber::at)
        });
        let agents = Vec::from_iter(named.or_else(|| self.known(self.acting?)));
        #[cfg(feature = "process")]
        let agents = self.culprits(state).unwrap_or(agents);
        Some(Failure { text, time: state.now(), agents })
    }

    fn into_page(mut self, simulation: &Simulation) -> ReplayPage {
        let state = &simulation.state;
        self.conclude(simulation);
        #[cfg(feature = "space")]
        self.describe_spaces_again(state);
        self.recording.failure = self.failure(simulation);
        self.recording.unit = state.agenda.time_unit.map_or(Unit::Unknown, Unit::Lasts);
        let levels = state.extensions.recorder.levels_and_counters().count();
        self.around.levels_left_out = levels.saturating_sub(MOST_LEVELS);
        ReplayPage::new(self.recording, self.around, state.now())
    }
}

impl<W: 'static> Model<W> {
    /// Records from now on, in place of any recording under way. It changes no result.
    ///
    /// # Errors
    /// If the settings are bad. The model is not disturbed.
    pub fn begin_replay(&mut self, replay: Replay) -> Result<(), Error> {
        replay.check(Clock::Units(self.now()))?;
        if let Some(mut earlier) = self.take_follower() {
            earlier.close(&self.sim.state, self.now());
        }
        let mut follower = Follower::new(replay, self.now());
        if follower.recording.start <= self.now() {
            follower.open(&self.sim);
        }
        self.sim.state.extensions.replay = Some(Rc::new(RefCell::new(follower)));
        Ok(())
    }

    /// Stops recording, and gives the page, also after an error or a panic. If nothing was being
    /// recorded, the page shows the present moment.
    pub fn end_replay(&mut self) -> ReplayPage {
        let follower = self.take_follower();
        let still = || Follower::new(Replay::new(STILL), self.now());
        follower.unwrap_or_else(still).into_page(&self.sim)
    }

    fn take_follower(&mut self) -> Option<Follower> {
        Rc::into_inner(self.sim.state.extensions.replay.take()?).map(RefCell::into_inner)
    }
}
