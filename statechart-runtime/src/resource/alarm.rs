//! The one entry in the calendar that a stock or a roster keeps for its next change.

use crate::calendar::Entry;
use crate::engine::Sequence;
use crate::model::{Agenda, Event, Notice, ProcessEvent};

/// The time and sequence number of that entry. Any other has become stale.
#[derive(Default)]
pub(super) struct Alarm(Option<(f64, Sequence)>);

impl Alarm {
    #[inline(always)]
    pub fn is_set(&self) -> bool {
        self.0.is_some()
    }

    pub fn is(&self, entry: &Entry) -> bool {
        self.0.is_some_and(|(_, sequence)| sequence == Event::sequence(entry))
    }

    #[inline]
    pub fn set(&mut self, agenda: &Agenda, due: Option<f64>, notice: Notice) {
        if due != self.0.map(|(time, _)| time) {
            agenda.count_stale(self.is_set().into());
            self.0 = due.map(|time| (time, agenda.next_sequence()));
            let event = Event::Process(ProcessEvent::Notice(notice));
            self.0.inspect(|&(time, sequence)| agenda.push(event.at(time, sequence)));
        }
    }

    #[inline]
    pub fn clear_if_due(&mut self, now: f64) {
        self.0.take_if(|(time, _)| *time <= now);
    }
}
