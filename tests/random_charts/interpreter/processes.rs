//! The processes of `onAwait`s, which each wait for one delay.

use super::{Call, Event, Interpreter};
use crate::script::Site;

pub(super) struct Process {
    pub agent: usize,
    site: Site,
    pub token: u32,
}

impl Interpreter<'_> {
    pub(super) fn launch(&mut self, agent: usize, site: Site) {
        let (delay, token) = (self.evaluate(agent, site).delay(), self.token(agent));
        self.processes.push(Process { agent, site, token });
        self.queue.push_back((agent, Call::Begin(delay, token)));
    }

    /// One that has been cancelled is no longer there.
    pub(super) fn end_process(&mut self, agent: usize, token: u32) {
        let ended =
            self.processes.extract_if(.., |it| (it.agent, it.token) == (agent, token)).next();
        if let Some(Process { site, .. }) = ended {
            self.schedule(0.0, agent, Event::Timer(site));
        }
    }

    pub(super) fn cancel_processes(&mut self, agent: usize, state: usize) {
        self.processes.retain(|it| (it.agent, it.site.0) != (agent, state));
    }
}
