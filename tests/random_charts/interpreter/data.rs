//! The tokens that states own.

use super::{Interpreter, Value};
use crate::blueprint::{Argument, Kind, Target};
use crate::script::{Fact, Site};

impl Interpreter<'_> {
    pub(super) fn token(&mut self, agent: usize) -> u32 {
        self.agents[agent].tokens += 1;
        self.agents[agent].tokens
    }

    pub(super) fn see(&mut self, agent: usize, state: usize) {
        let data = &self.agents[agent].run.data;
        let seen: Vec<_> = self.chart.seen_from(state).iter().map(|it| data[it]).collect();
        if !seen.is_empty() {
            self.record(agent, Fact::Saw(seen));
        }
    }

    pub(super) fn alive(&self, agent: usize) -> Vec<u32> {
        let held = self.processes.iter().filter(|it| it.agent == agent).map(|it| it.token);
        let mut all: Vec<_> = self.agents[agent].run.data.values().copied().chain(held).collect();
        all.sort();
        all
    }

    pub(super) fn arguments(
        &mut self,
        agent: usize,
        site: Site,
        target: Target,
    ) -> Vec<(usize, Value)> {
        let given = self.chart.arguments(site.0, self.item(site).trigger, target).unwrap();
        let evaluate = |(state, argument)| match argument {
            Argument::New => (state, Value::Token(self.token(agent))),
            Argument::Moved(owner) => (state, Value::Of(owner)),
        };
        given.into_iter().map(evaluate).collect()
    }

    /// A state is entered, and history is not bringing it back.
    pub(super) fn make_data(&mut self, agent: usize, state: usize, given: &[(usize, Value)]) {
        if self.chart.states[state].data.is_some() {
            self.forget_inside(agent, state);
            let token = match given.iter().find(|it| it.0 == state) {
                Some(&(_, Value::Token(token))) => token,
                Some(_) => unreachable!("what is moved comes from a state that has been left"),
                None => self.token(agent),
            };
            self.run(agent).data.insert(state, token);
        }
    }

    pub(super) fn leave_data(&mut self, agent: usize, state: usize, given: &mut [(usize, Value)]) {
        if !self.chart.is_restorable(state)
            && let Some(token) = self.run(agent).data.remove(&state)
        {
            self.forget_inside(agent, state);
            let moved = given.iter_mut().filter(|it| it.1 == Value::Of(state));
            moved.for_each(|it| it.1 = Value::Token(token));
        }
    }

    fn forget_inside(&mut self, agent: usize, state: usize) {
        let (chart, run) = (self.chart, self.run(agent));
        let is_inside = |&other: &usize| other != state && chart.contains(state, other);
        run.data.retain(|owner, _| !is_inside(owner));
        run.remembered.retain(|&outer, _| !chart.contains(state, outer));
        run.remembered.values_mut().for_each(|states| states.retain(|it| !is_inside(it)));
    }

    /// The chart has completed, or its agent is being despawned.
    pub(super) fn drop_data(&mut self, agent: usize) {
        let (chart, run) = (self.chart, self.run(agent));
        run.data.retain(|it, _| chart.states[*it].kind == Kind::Final && run.active.contains(it));
    }
}
