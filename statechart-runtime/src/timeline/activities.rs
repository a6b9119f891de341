//! Turns what processes and resources do into slices and counters.
//!
//! A process is a slice on the track of its slot. Each resource, shared queue, store and tank is a
//! group, with its counters and a slice for each request that waits there or holds units.

use alloc::boxed::Box;
use alloc::collections::BTreeMap;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;

use super::Timeline;
use super::chrome::{TraceFile, Track};
use super::tracks::Tracks;
use crate::agent::id::RawAgentId;
use crate::model::{ModelState, TaskId};
use crate::process::{self, Executor};
use crate::resource::{Activity, Holder, RequestId, Subject};

const PROCESSES: &str = "processes";

#[derive(Default)]
pub(super) struct Activities {
    groups: BTreeMap<String, u32>,
    /// The value that each counter of each group has last been given, unless that was 0.
    quantities: BTreeMap<(u32, &'static str), f64>,
    slots: BTreeMap<TaskId, Track>,
    processes: BTreeMap<TaskId, String>,
    requests: BTreeMap<RequestId, (Track, String)>,
}

impl Activities {
    fn end_request(&mut self, file: &mut TraceFile, id: RequestId) {
        if let Some((track, name)) = self.requests.remove(&id) {
            file.mark(track, false, &name, Some(id.0));
        }
    }

    fn end_process(&mut self, file: &mut TraceFile, task: TaskId) {
        if let Some(name) = self.processes.remove(&task) {
            file.mark(self.slots[&task], false, &name, None);
        }
    }

    pub fn end_all(&mut self, file: &mut TraceFile) {
        while let Some(&id) = self.requests.keys().next() {
            self.end_request(file, id);
        }
        while let Some(&task) = self.processes.keys().next() {
            self.end_process(file, task);
        }
    }
}

impl Tracks {
    fn group(&mut self, name: String) -> Track {
        let group = *self.activities.groups.entry(name).or_insert_with_key(|name| {
            self.last_number += 1;
            self.file.name_group(self.last_number, name);
            self.last_number
        });
        Track { group, number: 0 }
    }

    /// Being told the same thing twice changes nothing.
    fn record_activity(&mut self, state: &ModelState, activity: Activity<'_>) {
        match activity {
            Activity::Quantity(subject, what, value) => {
                let track = self.group(subject.label(state));
                if self.activities.quantities.insert((track.group, what), value).unwrap_or(0.0)
                    != value
                {
                    self.file.count(track, what, value);
                }
            }
            Activity::Request(id, holder, verb, subject) => {
                let who = match holder {
                    Holder::Process(task) => format!("process {}", task.0),
                    Holder::State(slot, _) => state.agents.label(state.agents.id(slot)),
                };
                let label = subject.label(state);
                let (name, track) = (format!("{who} {verb} {label}"), self.group(label));
                if self.activities.requests.get(&id).is_none_or(|open| open.1 != name) {
                    self.activities.end_request(&mut self.file, id);
                    self.file.mark(track, true, &name, Some(id.0));
                    self.activities.requests.insert(id, (track, name));
                }
            }
            Activity::RequestEnded(id) => self.activities.end_request(&mut self.file, id),
            Activity::Waiters(..) | Activity::Deadlocked(_) => {}
            Activity::Started(task) if self.activities.processes.contains_key(&task) => {}
            Activity::Started(task) => {
                let (group, name) =
                    (self.group(PROCESSES.into()).group, Executor::of(state).origin(task));
                let track = *self.activities.slots.entry(task).or_insert_with(|| {
                    self.last_number += 1;
                    let track = Track { group, number: self.last_number };
                    self.file.name_track(track, &format!("process {}", task.0));
                    track
                });
                self.file.mark(track, true, &name, None);
                self.activities.processes.insert(task, name);
            }
            Activity::Ended(task) => self.activities.end_process(&mut self.file, task),
        }
    }
}

impl Timeline {
    /// Follows the resources that pass a test, and the other things whose names do.
    pub(super) fn follow_activities(
        &self,
        state: &ModelState,
        test: impl Fn(&ModelState, Result<RawAgentId, &str>) -> bool + 'static,
    ) {
        let tracks = Rc::downgrade(&self.tracks);
        process::trace(
            state,
            Box::new(move |state, activity| {
                let Some(tracks) = tracks.upgrade() else { return };
                let is_wanted = |subject| match subject {
                    Subject::Agent(id) => test(state, Ok(id)),
                    Subject::Named(name) => test(state, Err(name)),
                };
                let activity = match activity {
                    Activity::Quantity(subject, ..) if !is_wanted(subject) => return,
                    Activity::Request(id, .., subject) if !is_wanted(subject) => {
                        Activity::RequestEnded(id)
                    }
                    Activity::Started(_) if !is_wanted(Subject::Named(PROCESSES)) => return,
                    wanted => wanted,
                };
                let mut tracks = tracks.borrow_mut();
                if tracks.advance(state) {
                    tracks.record_activity(state, activity);
                }
            }),
        );
    }
}
