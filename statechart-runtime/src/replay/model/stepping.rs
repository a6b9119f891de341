//! The main loop of a model that is being recorded. It does what the ordinary loop does, one step at
//! a time, and looks at the model in between. So the ordinary loop has nothing to test.

use alloc::boxed::Box;
use core::cell::RefCell;
use core::fmt;

use super::Follower;
use super::origins::Origins;
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::calendar::Entry;
use crate::engine::StepResult;
use crate::model::{EndOfInstant, Event, Next, Simulation};
use crate::recording::{AgentNumber, Phase, Sender};

/// What is known of a step before it runs.
#[derive(Default)]
pub(crate) struct Step {
    /// On whose behalf it sends, if that is not the acting agent.
    sender: Option<AgentNumber>,
    /// A message's receiver, sender and text. An output has no receiver.
    message: Option<(Option<RawAgentId>, Sender, u32)>,
    queued_before: usize,
    is_condition: bool,
}

impl Follower {
    /// Runs the model until it pauses or reaches its horizon, and says true; or until the recording
    /// is over, and says false.
    pub(crate) fn run(this: &RefCell<Self>, simulation: &mut Box<Simulation>) -> StepResult<bool> {
        this.borrow_mut().catch_up(simulation);
        while !this.borrow().recording.is_over() {
            let entry = match simulation.state.next() {
                Next::Event(entry) => entry,
                Next::Search => match simulation.search_calendar() {
                    Some(entry) => entry,
                    None => {
                        this.borrow_mut().reach_horizon(simulation);
                        return Ok(true);
                    }
                },
                Next::InsertSpawned => {
                    simulation.insert_spawned();
                    continue;
                }
                Next::EndOfInstant(work) => {
                    let is_condition = work == EndOfInstant::Conditions;
                    let step = Step { is_condition, ..Step::default() };
                    Self::take(this, simulation, step, |simulation| simulation.end_instant(work))?;
                    continue;
                }
                Next::Paused => return Ok(true),
            };
            let step = this.borrow_mut().prepare(simulation, &entry);
            if let Event::Rounds = Event::of(&entry) {
                simulation.run_rounds_by(entry.time, |simulation, slot, turn| {
                    this.borrow_mut().acting = Some(simulation.state.agents.id(slot));
                    Self::take(this, simulation, Step::default(), |it| turn(it).map(|()| None))?;
                    if simulation.state.agenda.has_queued() {
                        simulation.run_or_record()
                    } else {
                        Ok(())
                    }
                })?;
                continue;
            }
            Self::take(this, simulation, step, |simulation| simulation.run_event(entry))?;
        }
        Ok(false)
    }

    fn take(
        this: &RefCell<Self>,
        simulation: &mut Box<Simulation>,
        mut step: Step,
        run: impl FnOnce(&mut Box<Simulation>) -> StepResult<Option<Entry>>,
    ) -> StepResult {
        step.queued_before = simulation.state.agenda.queue_len();
        simulation.state.agenda.interrupt();
        let mut outcome = run(simulation);
        debug_assert!(
            !matches!(outcome, Ok(Some(_))),
            "an interrupted step takes no further event"
        );
        // Should one do so all the same, the replay merges those steps, and the run loses nothing.
        while let Ok(Some(entry)) = outcome {
            outcome = simulation.run_event(entry);
        }
        simulation.insert_spawned();
        let mut follower = this.borrow_mut();
        follower.follow(simulation, step);
        if outcome.is_ok() {
            follower.acting = None;
        }
        outcome.map(drop)
    }

    /// Records what has been done to the model since it last ran.
    fn catch_up(&mut self, simulation: &Simulation) {
        if self.recording.phase == Phase::Running
            && self.is_in_window(simulation, simulation.state.now())
        {
            self.origins.add(simulation.state.agenda.last_sequence(), Sender::default());
            self.end_step(simulation);
        }
    }

    /// The clock may move into the window without a step, and the caller then change the model.
    fn reach_horizon(&mut self, simulation: &Simulation) {
        let has_begun =
            (self.recording.start..f64::INFINITY).contains(&simulation.state.agenda.horizon());
        if self.recording.phase == Phase::Waiting && has_begun {
            self.open(simulation);
        }
    }

    /// Opens or closes the recording, if a step at this time calls for that.
    fn is_in_window(&mut self, simulation: &Simulation, time: f64) -> bool {
        if self.recording.phase == Phase::Waiting && time >= self.recording.start {
            self.open(simulation);
        }
        if self.recording.phase == Phase::Running && time > self.recording.settings.until {
            self.close(&simulation.state, time);
        }
        self.recording.phase == Phase::Running
    }

    fn prepare(&mut self, simulation: &Simulation, entry: &Entry) -> Step {
        let (state, mut step) = (&simulation.state, Step::default());
        if !self.is_in_window(simulation, entry.time) {
            return step;
        }
        let population =
            |slot: AgentSlot| simulation.populations[usize::from(slot.of_type.0)].contents();
        let sender = self.origins.of(Event::sequence(entry), entry.time);
        match Event::of(entry) {
            Event::Timer(slot, _) | Event::Hear(slot) | Event::StartAdded(slot, _) => {
                self.acting = Some(state.agents.id(slot));
            }
            Event::Command(slot, generation, _) => {
                self.acting = Some(state.agents.id_of(slot, generation));
            }
            Event::Deliver(slot, key) => {
                let to = state.agents.id_of(slot, population(slot).receiver(key));
                self.acting = Some(to);
                if self.number(state, to).is_some() {
                    let text = fmt::from_fn(|f| population(slot).show_in_flight(key, f));
                    step.message = Some((Some(to), sender, self.recording.texts.add(text)));
                }
            }
            Event::Route(of_type) if sender.agent.is_some() => {
                let outputs = population(AgentSlot { of_type, index: 0 });
                let text =
                    self.recording.texts.add(fmt::from_fn(|f| outputs.show_oldest_output(f)));
                (step.sender, step.message) = (sender.agent, Some((None, sender, text)));
            }
            _ => {}
        }
        step
    }

    fn follow(&mut self, simulation: &Simulation, step: Step) {
        let state = &simulation.state;
        if self.recording.phase != Phase::Running {
            return;
        }
        self.recording.begin_step(state.now());
        if step.is_condition
            && let Some(armed) = state.conditions.borrow().last_to_hold()
        {
            let agent = self.origins.of(armed, state.now()).agent;
            self.acting = agent.and_then(|agent| self.ids.get(&agent).copied());
        }
        match step.message {
            Some((Some(to), sender, text)) => {
                if let Some(to) = self.known(to) {
                    self.recording.add_message(to, sender, text);
                }
            }
            Some((None, Sender { agent: Some(from), .. }, text)) => {
                self.recording.add_output(from, text)
            }
            _ => {}
        }
        self.end_step(simulation);
        let agent = step.sender.or_else(|| self.known(self.acting?));
        self.origins.add(state.agenda.last_sequence(), Sender { agent, time: Some(state.now()) });
        state.agenda.stamp_queued(step.queued_before, Origins::stamp(agent));
    }
}
