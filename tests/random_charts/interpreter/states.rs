//! Starting, stopping, despawning, requests and transitions.

use std::collections::BTreeSet;

use super::{Event, Interpreter, Listener, Request, Run, Value};
use crate::blueprint::{Kind, ROOT, Target, Trigger, Way};
use crate::script::{Fact, Site};

impl Interpreter<'_> {
    pub(super) fn start(&mut self, agent: usize) {
        if self.run(agent).is_running {
            return;
        }
        *self.run(agent) = Run::default();
        self.run(agent).is_running = true;
        self.run(agent).active.insert(ROOT);
        self.arm_state(agent, ROOT);
        let (state, way) = (self.chart.states[ROOT].initial.unwrap(), Way::Plain);
        self.go(agent, Target { state, way }, Vec::new());
        self.settle(agent);
    }

    pub(super) fn stop(&mut self, agent: usize) {
        self.calendar.retain(|entry| entry.1 != agent || !matches!(entry.2, Event::Timer(_)));
        self.listeners.retain(|listener| listener.agent != agent);
        self.rates.retain(|rate| rate.0 != agent);
        self.claims.retain(|claim| claim.agent != agent);
        self.processes.retain(|process| process.agent != agent);
        let Run { active, data, .. } = std::mem::take(self.run(agent));
        *self.run(agent) = Run { active, data, ..Run::default() };
    }

    pub(super) fn despawn(&mut self, agent: usize) {
        if self.run(agent).is_running {
            self.wind_up(agent);
        }
        self.run(agent).active.clear();
        self.remove(agent);
    }

    /// Removes a spawned agent that has not been started again. It stays in the counts.
    pub(super) fn retire(&mut self, agent: usize) {
        if !self.run(agent).is_running && self.is_in_final_state(agent) {
            self.remove(agent);
        }
    }

    fn remove(&mut self, agent: usize) {
        self.agents[agent].is_despawned = true;
        self.agents[agent].mailbox.clear();
        self.run(agent).data.clear();
    }

    pub(super) fn is_in_final_state(&self, agent: usize) -> bool {
        let mut active = self.agents[agent].run.active.iter();
        active.any(|&state| self.chart.states[state].kind == Kind::Final)
    }

    /// Says whether the request is accepted.
    pub(super) fn request(&mut self, agent: usize, site: Site, target: Target) -> bool {
        let (from, given) = (site.0, self.arguments(agent, site, target));
        let (chart, pending) = (self.chart, &mut self.run(agent).pending);
        if !pending.iter().all(|it| chart.are_orthogonal(it.from, from)) {
            return false;
        }
        pending.push(Request { from, target, given });
        true
    }

    pub(super) fn perform_requests(&mut self, agent: usize) {
        self.run(agent).performing = std::mem::take(&mut self.run(agent).pending).into();
        while let Some(Request { from, target, given }) = self.run(agent).performing.pop_front() {
            self.go(agent, target, given);
            let [from, to] = [from, target.state].map(|state| &self.chart.states[state].name);
            self.record(agent, Fact::Heard(format!("{from} -> {to}")));
        }
    }

    /// Stops the chart, and runs the exit blocks of the states that it goes on reporting.
    pub(super) fn wind_up(&mut self, agent: usize) {
        self.stop(agent);
        for state in self.run(agent).active.clone().into_iter().rev() {
            self.run_blocks(agent, state, Trigger::Exit);
        }
        self.run(agent).pending.clear();
        self.drop_data(agent);
    }

    fn go(&mut self, agent: usize, target: Target, mut given: Vec<(usize, Value)>) {
        let (chart, before) = (self.chart, self.run(agent).active.clone());
        let recalled = self.recall(agent, target);
        let outermost = given.first().map_or(target.state, |it| it.0);
        let is_restarted = |state| target.way == Way::Reenter && chart.contains(outermost, state);
        let staying = before.iter().copied().filter(|&it| !is_restarted(it)).collect();
        let wanted = self.resolve(target.state, &recalled, &staying);
        for &state in before.iter().rev() {
            if is_restarted(state) || !wanted.contains(&state) {
                let inside = before.range(state + 1..).copied();
                let inside = inside.filter(|&inner| chart.contains(state, inner));
                self.exit(agent, state, inside.collect());
                self.leave_data(agent, state, &mut given);
            }
        }
        let mut redirected = Vec::new();
        for state in wanted {
            let is_cut_off = redirected.iter().any(|&outer| chart.contains(outer, state));
            if !self.is_in(agent, state) && !is_cut_off {
                if !recalled.contains(&state) {
                    self.run(agent).time_left.remove(&state);
                    self.make_data(agent, state, &given);
                }
                if self.enter(agent, state) {
                    redirected.push(state);
                }
            }
        }
    }

    /// The states that history brings back, the target included.
    fn recall(&self, agent: usize, Target { state, way }: Target) -> Vec<usize> {
        let is_made_anew =
            |it: usize| self.chart.states[it].data.is_some() && !self.is_in(agent, it);
        let mut recalled = match (way, self.agents[agent].run.remembered.get(&state)) {
            _ if self.chart.chain(state).skip(1).any(is_made_anew) => return Vec::new(),
            (Way::History | Way::DeepHistory, Some(remembered)) => remembered.clone(),
            _ => return Vec::new(),
        };
        if way == Way::History {
            recalled.retain(|&inner| self.chart.states[inner].parent == Some(state));
        }
        recalled.push(state);
        recalled
    }

    /// The states that are active after a transition that no entry block interrupts.
    fn resolve(
        &self,
        target: usize,
        recalled: &[usize],
        active: &BTreeSet<usize>,
    ) -> BTreeSet<usize> {
        let chart = self.chart;
        let mut wanted: BTreeSet<_> = chart.chain(target).chain(recalled.to_vec()).collect();
        let is_bystander = |&state: &usize| chart.are_orthogonal(state, target);
        let bystanders: Vec<_> = active.iter().copied().filter(is_bystander).collect();
        for (id, state) in chart.states.iter().enumerate() {
            let children = chart.children(id);
            if wanted.contains(&id) && state.kind == Kind::Parallel {
                wanted.extend(children.iter().filter(|child| !bystanders.contains(child)));
            } else if wanted.contains(&id) && !children.iter().any(|child| wanted.contains(child)) {
                wanted.extend(state.initial);
            }
        }
        wanted.extend(bystanders);
        wanted
    }

    /// Says whether an entry block made a request that was accepted.
    fn enter(&mut self, agent: usize, state: usize) -> bool {
        self.run(agent).active.insert(state);
        if self.chart.states[state].kind == Kind::Done {
            let parent = self.chart.states[state].parent.unwrap();
            self.run(agent).news.insert(state, parent);
        }
        let is_redirected = self.run_blocks(agent, state, Trigger::Entry);
        let name = &self.chart.states[state].name;
        self.record(agent, Fact::Heard(format!("entered {name}")));
        self.arm_state(agent, state);
        is_redirected
    }

    fn exit(&mut self, agent: usize, state: usize, inside: Vec<usize>) {
        self.disarm(agent, state);
        let run = self.run(agent);
        if !inside.is_empty() {
            run.remembered.insert(state, inside);
        }
        run.news.remove(&state);
        run.pending.retain(|request| request.from != state);
        run.performing.retain(|request| request.from != state);
        self.run_blocks(agent, state, Trigger::Exit);
        self.run(agent).active.remove(&state);
        let name = &self.chart.states[state].name;
        self.record(agent, Fact::Heard(format!("exited {name}")));
    }

    fn arm_state(&mut self, agent: usize, state: usize) {
        self.sites(state).for_each(|site| self.arm(agent, site));
    }

    /// While a request is pending, this is put off until the agent settles.
    pub(super) fn arm(&mut self, agent: usize, site: Site) {
        if self.is_pending(agent) {
            self.run(agent).unarmed.insert(site);
            return;
        }
        let signal = match self.item(site).trigger {
            Trigger::Timeout { .. } | Trigger::Every(_) => return self.start_timer(agent, site),
            Trigger::Rate(..) => return self.rates.push((agent, site)),
            Trigger::Seize => return self.claim(agent, site),
            Trigger::Await => return self.launch(agent, site),
            Trigger::Signal(None) => Some(self.evaluate(agent, site).bell()),
            Trigger::Signal(literal) => literal,
            Trigger::Condition(_) => None,
            _ => return,
        };
        let armed_at_line = self.lines.len();
        self.listeners.push(Listener { agent, site, signal, armed_at_line });
    }

    fn disarm(&mut self, agent: usize, state: usize) {
        self.cancel_processes(agent, state);
        let run = &mut self.agents[agent].run;
        run.unarmed.retain(|site| site.0 != state);
        self.calendar.retain(|&(time, owner, event)| match event {
            Event::Timer(site) if (owner, site.0) == (agent, state) => {
                if let Trigger::Timeout { .. } = self.chart.states[state].items[site.1].trigger {
                    run.time_left.insert(state, time - self.now);
                }
                false
            }
            _ => true,
        });
        self.listeners.retain(|listener| (listener.agent, listener.site.0) != (agent, state));
        self.rates.retain(|&(owner, site)| (owner, site.0) != (agent, state));
        self.claims.retain(|claim| (claim.agent, claim.site.0) != (agent, state));
    }
}
