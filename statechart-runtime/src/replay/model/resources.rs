//! Turns what processes, resources, stores and tanks tell a timeline into a replay's rows.
//!
//! A resource, shared queue, store or tank is a *station*. A process joins the recording as an agent
//! when it first holds or waits at one, unless a chart awaits it, whose agent then stands for it.

use alloc::boxed::Box;
use alloc::format;
use alloc::rc::Rc;
use alloc::string::String;
use alloc::vec::Vec;
use core::cell::RefCell;

use super::{Follower, Inbox};
use crate::agent::id::RawAgentId;
use crate::model::{ModelState, TaskId};
use crate::process::{self, Executor};
use crate::recording::{AgentNumber, NONE};
use crate::resource::{Activity, Holder, RequestId, Subject};
use crate::storage::Map;

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Who {
    Agent(RawAgentId),
    Process(TaskId),
}

/// Somebody, and what they do at a station, such as "holds".
type Doing = (Who, &'static str);

/// A resource by its agent, or anything else by its name.
pub(super) type Station = Result<RawAgentId, String>;

/// An [`Activity`] that borrows nothing.
pub(super) enum Note {
    Quantity(Station, &'static str, f64),
    Request(RequestId, Who, &'static str, Station),
    RequestEnded(RequestId),
    Waiters(Station, Vec<Doing>),
    /// With where in the source it was started.
    Started(TaskId, String),
    Ended(TaskId),
}

#[derive(Default)]
pub(super) struct Stations {
    numbers: Map<String, u32>,
    series: Map<(u32, &'static str), usize>,
    /// The row of each open request, and of each waiter at each store and tank.
    requests: Map<RequestId, usize>,
    waiters: Map<u32, Vec<(Doing, usize)>>,
    /// The live ones.
    processes: Map<TaskId, (String, Option<AgentNumber>)>,
    processes_so_far: u64,
    /// A deadlock may be found after the recording has been closed.
    deadlocked: Rc<RefCell<Vec<Who>>>,
}

impl Stations {
    pub fn follow(&self, state: &ModelState, inbox: Inbox) {
        let deadlocked = Rc::downgrade(&self.deadlocked);
        let tracer = move |state: &ModelState, activity: Activity<'_>| {
            let who = |holder| match holder {
                Holder::State(slot, _) => Who::Agent(state.agents.id(slot)),
                Holder::Process(task) => match Executor::of(state).waiter_for(task) {
                    Some(slot) => Who::Agent(state.agents.id(slot)),
                    None => Who::Process(task),
                },
            };
            let station = |subject| match subject {
                Subject::Agent(id) => Ok(id),
                Subject::Named(name) => Err(name.into()),
            };
            if let Activity::Deadlocked(holder) = activity {
                deadlocked.upgrade().inspect(|all| all.borrow_mut().push(who(holder)));
                return;
            }
            inbox.push(|| {
                super::Note::Resource(match activity {
                    Activity::Quantity(at, what, value) => Note::Quantity(station(at), what, value),
                    Activity::Request(id, by, verb, at) => {
                        Note::Request(id, who(by), verb, station(at))
                    }
                    Activity::RequestEnded(id) => Note::RequestEnded(id),
                    Activity::Waiters(at, first) => {
                        let first =
                            first.iter().map(|&(task, verb)| (who(Holder::Process(task)), verb));
                        Note::Waiters(station(at), first.collect())
                    }
                    Activity::Started(task) => {
                        Note::Started(task, Executor::of(state).origin(task))
                    }
                    Activity::Ended(task) => Note::Ended(task),
                    Activity::Deadlocked(_) => unreachable!("it has been dealt with"),
                })
            });
        };
        process::trace(state, Box::new(tracer));
    }
}

impl Follower {
    /// Gives a resource whose hooks may have changed its data.
    pub(super) fn add_activity(&mut self, state: &ModelState, note: Note) -> Option<RawAgentId> {
        match note {
            Note::Quantity(at, what, value) => {
                let (station, around) = (self.station(state, &at)?, &mut self.around);
                let series = self.stations.series.entry((station, what));
                let series = *series.or_insert_with(|| around.add_series(what, Some(station)));
                around.set(&mut self.recording.steps, series, value, what == "contents");
                return at.ok();
            }
            Note::Request(id, who, verb, at) => {
                let earlier = self.stations.requests.remove(&id);
                self.end_requests(earlier);
                let station = self.station(state, &at)?;
                let row = self.begin_request(state, station, (who, verb));
                self.stations.requests.insert(id, row);
            }
            Note::RequestEnded(id) => {
                let row = self.stations.requests.remove(&id);
                self.end_requests(row);
            }
            Note::Waiters(at, waiters) => {
                let station = self.station(state, &at)?;
                let mut earlier = self.stations.waiters.remove(&station).unwrap_or_default();
                let rows = waiters.into_iter().map(|waiter| {
                    match earlier.iter().position(|(known, _)| *known == waiter) {
                        Some(position) => earlier.remove(position),
                        None => (waiter, self.begin_request(state, station, waiter)),
                    }
                });
                let rows = rows.collect();
                self.stations.waiters.insert(station, rows);
                self.end_requests(earlier.into_iter().map(|(_, row)| row));
            }
            Note::Started(task, origin) => {
                _ = self.stations.processes.entry(task).or_insert((origin, None))
            }
            Note::Ended(task) if state.failure.process() == Some(task.0) => {}
            Note::Ended(task) => {
                self.recording.remove_agent(self.stations.processes.remove(&task)?.1?)
            }
        }
        None
    }

    /// A station's number, which it is given if it is new and chosen.
    fn station(&mut self, state: &ModelState, station: &Station) -> Option<u32> {
        let (name, agent) = match station {
            Ok(id) => (state.agents.label(*id), self.number(state, *id)?.0),
            Err(name) => (self.recording.filter.chooses(&[name]).then(|| name.clone())?, NONE),
        };
        let all = &mut self.around.stations;
        let key = if agent == NONE { name.clone() } else { format!("\0{agent}") };
        let number = *self.stations.numbers.entry(key).or_insert_with(|| {
            all.push((String::new(), agent));
            all.len() as u32 - 1
        });
        all[number as usize].0 = name;
        Some(number)
    }

    fn begin_request(&mut self, state: &ModelState, station: u32, (who, verb): Doing) -> usize {
        let holder = match who {
            Who::Agent(id) => self.number(state, id),
            Who::Process(task) => self.stations.processes.get_mut(&task).map(|(origin, number)| {
                *number.get_or_insert_with(|| {
                    self.stations.processes_so_far += 1;
                    let name = format!("process {}", self.stations.processes_so_far);
                    self.recording.add_agent(name, format_args!("the process started at {origin}"))
                })
            }),
        };
        let words = [holder.map_or(NONE, |agent| agent.0), self.recording.texts.add(verb), NONE];
        self.around.requests.push(&mut self.recording.steps, station, words, [])
    }

    fn end_requests(&mut self, rows: impl IntoIterator<Item = usize>) {
        for row in rows {
            self.around.requests.rows[row].words[2] = self.recording.steps.current();
        }
    }

    /// Those who are in a deadlock, or the process that has failed, if either has ended the run.
    pub(super) fn culprits(&self, state: &ModelState) -> Option<Vec<AgentNumber>> {
        let mut all = self.stations.deadlocked.take();
        all.extend(state.failure.process().map(|task| Who::Process(TaskId(task))));
        let numbers = all.iter().filter_map(|who| match who {
            Who::Agent(id) => self.known(*id),
            // Another process may have taken its slot since the recording ended.
            Who::Process(_) if state.now() > self.recording.end => None,
            Who::Process(task) => self.stations.processes.get(task)?.1,
        });
        let mut numbers: Vec<_> = numbers.collect();
        numbers.sort();
        numbers.dedup();
        (!all.is_empty()).then_some(numbers)
    }
}
