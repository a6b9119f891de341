//! Fills a machine's recording. Only the host that notifies calls this, so others pay nothing.

use alloc::boxed::Box;
use core::time::Duration;

use super::Machine;
use super::clock::{NEVER, seconds};
use super::state::{FAILED, MachineState, OBSERVED};
use crate::agent::code::{Leaves, RunsOn};
use crate::agent::data::StateData;
use crate::agent::event::TraceEvent;
use crate::agent::{Chart, Clock, Error, MachineAgent};
use crate::engine::Flags;
use crate::recording::{
    AgentNumber, Failure, Inspection, Phase, Recording, Replay, Sender, Unit, shown,
};

const ME: AgentNumber = AgentNumber(0);

pub(super) struct Recorder {
    recording: Recording,
    /// How many of the waiting outputs have been recorded.
    outputs: usize,
}

impl<C: Chart + RunsOn<A>, A: MachineAgent> MachineState<C, A> {
    fn running_recording(&mut self) -> Option<&mut Recording> {
        let recording = &mut self.extras.as_mut()?.recorder.as_mut()?.recording;
        (recording.phase == Phase::Running).then_some(recording)
    }

    pub fn record_event(&mut self, event: TraceEvent) {
        if let Some(recording) = self.running_recording() {
            recording.hear(ME, Some(C::LAYOUT), event);
        }
    }

    pub fn record_message(&mut self, message: &A::Input<'_>, is_own: bool) {
        if let Some(recording) = self.running_recording() {
            let text = recording.texts.add(shown::<A::Input<'_>>(A::message_as_debug(message)));
            recording.add_message(ME, Sender { agent: is_own.then_some(ME), time: None }, text);
        }
    }

    /// Ends a step and begins the next. It has to be called before and after each.
    #[inline(never)]
    pub fn record_step(&mut self) {
        let Some(mut recorder) = self.extras.as_mut().and_then(|extras| extras.recorder.take())
        else {
            return;
        };
        let (recording, now) = (&mut recorder.recording, seconds(self.now()));
        if recording.phase == Phase::Waiting && now >= recording.start {
            self.open(recording);
        }
        if recording.phase == Phase::Running && now > recording.settings.until {
            recording.close(now);
        }
        if recording.phase == Phase::Running {
            recording.begin_step(now);
            for output in self.outputs.iter().skip(recorder.outputs) {
                let text = recording.texts.add(shown::<A::Output>(A::output_as_debug(output)));
                recording.add_output(ME, text);
            }
            self.inspect(recording);
        }
        recorder.outputs = self.outputs.len();
        self.extras().recorder = Some(recorder);
    }

    fn open(&self, recording: &mut Recording) {
        recording.phase = Phase::Running;
        recording.begin_step(recording.start.min(seconds(self.now())));
        recording.add_agent(self.label(), A::TYPE_NAME);
        self.inspect(recording);
    }

    fn inspect(&self, recording: &mut Recording) {
        let running = self.timers.iter().filter(|timer| timer.deadline != NEVER);
        let seen = Inspection {
            layout: Some(C::LAYOUT),
            states: &mut C::LAYOUT.active_states(self.leaves.lanes().iter().copied()),
            is_running: self.flags.any(Flags::RUNNING),
            timers: &mut running
                .filter_map(|timer| Some((timer.trigger?, seconds(timer.deadline)))),
            data: self.agent.as_debug(),
            state_fields: &|show| self.data.each_field(show),
            mailbox_len: self.mailbox.len(),
            mail: &|position, f| {
                let mail = self.mailbox.iter().nth(position).map(A::view_mail);
                write!(f, "{}", shown::<A::Mail>(mail.and_then(A::message_as_debug)))
            },
        };
        recording.inspect(ME, seen);
        recording.end_step();
    }
}

impl<C: Chart + RunsOn<A>, A: MachineAgent, W> Machine<C, A, W> {
    pub(crate) fn begin_recording(&mut self, settings: Replay) -> Result<(), Error> {
        let state = &mut self.state;
        settings.check(Clock::Nanos(state.now()))?;
        let unit = Unit::Lasts(Duration::from_secs(1));
        let mut recording = Recording::new(settings, unit, seconds(state.now()));
        // There is nobody else to choose.
        recording.filter = Default::default();
        let recorder = Recorder { recording, outputs: state.outputs.len() };
        state.extras().recorder = Some(Box::new(recorder));
        state.flags = state.flags | OBSERVED;
        state.record_step();
        Ok(())
    }

    /// Also gives the time now.
    pub(crate) fn end_recording(&mut self) -> Option<(Recording, f64)> {
        let state = &mut self.state;
        state.record_step();
        let (mut recording, now) =
            (state.extras().recorder.take()?.recording, seconds(state.now()));
        if recording.phase == Phase::Waiting {
            state.open(&mut recording);
        }
        recording.close(now);
        recording.rename(ME, state.label());
        if state.flags.any(FAILED) {
            let error = state.extras().error.as_ref();
            let text =
                error.map_or("the chart's code panicked".into(), |it| alloc::format!("{it}"));
            recording.failure = Some(Failure { text, time: now, agents: [ME].into() });
        }
        state.update_observed();
        Some((recording, now))
    }
}
