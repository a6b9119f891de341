//! Settling, and each kind of trigger.

use super::{Call, Event, Interpreter, Listener};
use crate::blueprint::{Filter, Item, ROOT, Reaction, Test, Trigger};
use crate::mind::{Deed, Mind, Note};
use crate::script::{Fact, Site};

/// Among regions, the greatest decides.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Answer {
    Ignored,
    Deferred,
    Handled,
}

impl<'a> Interpreter<'a> {
    pub(super) fn settle(&mut self, agent: usize) {
        while self.run(agent).is_running && !self.is_endless() && !self.agents[agent].is_leaving {
            if self.is_pending(agent) {
                self.perform_requests(agent);
            } else if self.is_in_final_state(agent) {
                self.wind_up(agent);
                self.run_blocks(agent, ROOT, Trigger::Completion);
                if self.agents[agent].is_spawned {
                    self.queue.push_back((agent, Call::Retire));
                }
            } else if let Some(site) = self.run(agent).unarmed.pop_first() {
                self.arm(agent, site);
            } else if !self.finish_next(agent) && !self.take_oldest_message(agent) {
                break;
            }
        }
    }

    pub(super) fn item(&self, (state, position): Site) -> &'a Item {
        &self.chart.states[state].items[position]
    }

    pub(super) fn sites(&self, state: usize) -> impl Iterator<Item = Site> + use<> {
        (0..self.chart.states[state].items.len()).map(move |position| (state, position))
    }

    /// Says whether any of them made a request that was accepted.
    pub(super) fn run_blocks(&mut self, agent: usize, state: usize, trigger: Trigger) -> bool {
        let mut has_requested = false;
        for site in self.sites(state) {
            has_requested |= self.item(site).trigger == trigger && self.react(agent, site, None);
        }
        has_requested
    }

    pub(super) fn react(&mut self, agent: usize, site: Site, serial: Option<usize>) -> bool {
        let target = match &self.item(site).reaction {
            Reaction::Go(target) => Some(target),
            Reaction::Block(targets) => {
                self.see(agent, site.0);
                self.record(agent, Fact::Ran(site, serial));
                let decision = self.agents[agent].mind.decide();
                for (deed, is_for_peer) in decision.deeds {
                    let to = if is_for_peer { self.agents[agent].peer } else { agent };
                    self.agents[agent].is_leaving |=
                        to == agent && matches!(deed, Deed::Stop | Deed::Despawn);
                    if let Some(newcomer) = self.ask(to, deed) {
                        self.agents[agent].peer = newcomer;
                    }
                }
                targets.get(decision.choice)
            }
            Reaction::Defer | Reaction::Ignore => None,
        };
        target.is_some_and(|&target| self.request(agent, site, target))
    }

    pub(super) fn evaluate(&mut self, agent: usize, site: Site) -> &mut Mind {
        self.record(agent, Fact::Evaluated(site));
        &mut self.agents[agent].mind
    }

    pub(super) fn start_timer(&mut self, agent: usize, site: Site) {
        // A timeout that is never armed keeps the time that an earlier exit left it.
        let is_timeout = matches!(self.item(site).trigger, Trigger::Timeout { .. });
        let time_left = is_timeout.then(|| self.run(agent).time_left.remove(&site.0)).flatten();
        let delay = match self.item(site).trigger {
            Trigger::Timeout { resumes: true, .. } if let Some(left) = time_left => left,
            Trigger::Every(Some(delay)) | Trigger::Timeout { delay: Some(delay), .. } => delay,
            Trigger::Every(None) => self.evaluate(agent, site).period(),
            _ => self.evaluate(agent, site).delay(),
        };
        self.schedule(delay, agent, Event::Timer(site));
    }

    pub(super) fn fire_timer(&mut self, agent: usize, site: Site) {
        self.react(agent, site, None);
        if let Trigger::Every(_) = self.item(site).trigger {
            self.arm(agent, site);
        }
        self.settle(agent);
    }

    /// Asks every active substate in turn, and the state itself only if none of them answers.
    fn offer(
        &mut self,
        agent: usize,
        state: usize,
        ask: &mut dyn FnMut(&mut Self, usize) -> Option<Answer>,
    ) -> Option<Answer> {
        let mut answer = None;
        for child in self.chart.children(state) {
            if self.is_in(agent, child) {
                answer = answer.max(self.offer(agent, child, ask));
            }
        }
        answer.or_else(|| ask(self, state))
    }

    pub(super) fn deliver(&mut self, agent: usize, note: Note) {
        let always_ignores = |item: &Item| match (item.trigger, &item.reaction) {
            (Trigger::Message(filter), Reaction::Ignore) => {
                filter.guard.is_none() && self.passes(agent, filter, note)
            }
            _ => false,
        };
        let is_ignored = self.chart.states[ROOT].items.iter().any(always_ignores);
        if self.run(agent).is_running || !is_ignored {
            self.agents[agent].mailbox.push(note);
            self.settle(agent);
        }
    }

    fn take_oldest_message(&mut self, agent: usize) -> bool {
        for (place, note) in self.agents[agent].mailbox.clone().into_iter().enumerate() {
            let ask = &mut |it: &mut Self, state| it.answer_message(agent, state, note);
            if self.offer(agent, ROOT, ask) != Some(Answer::Deferred) {
                self.agents[agent].mailbox.remove(place);
                return true;
            }
        }
        false
    }

    fn answer_message(&mut self, agent: usize, state: usize, note: Note) -> Option<Answer> {
        let site = self.sites(state).find(|&site| match self.item(site).trigger {
            Trigger::Message(filter) => self.passes(agent, filter, note),
            _ => false,
        })?;
        self.react(agent, site, Some(note.1));
        Some(match self.item(site).reaction {
            Reaction::Defer => Answer::Deferred,
            Reaction::Ignore => Answer::Ignored,
            _ => Answer::Handled,
        })
    }

    fn passes(&self, agent: usize, filter: Filter, Note(topic, serial): Note) -> bool {
        filter.topic.is_none_or(|wanted| wanted == topic)
            && (filter.guard).is_none_or(|guard| self.holds(agent, guard, serial))
    }

    pub(super) fn broadcast(&mut self, signal: usize) {
        let mut audience = Vec::new();
        for listener in self.listeners.iter().filter(|it| it.signal == Some(signal)) {
            audience.retain(|&agent| agent != listener.agent);
            audience.push(listener.agent);
        }
        audience.retain(|&agent| !self.agents[agent].is_leaving);
        for agent in audience {
            self.offer(agent, ROOT, &mut |it, state| it.answer_signal(agent, state, signal));
            self.settle(agent);
        }
    }

    fn answer_signal(&mut self, agent: usize, state: usize, signal: usize) -> Option<Answer> {
        let mut handlers = self.listeners.clone();
        handlers.retain(|it| (it.agent, it.site.0, it.signal) == (agent, state, Some(signal)));
        for handler in &handlers {
            self.react(agent, handler.site, None);
        }
        handlers.first().map(|_| Answer::Handled)
    }

    /// Says whether any condition ran.
    pub(super) fn sweep(&mut self) -> bool {
        let mut has_run = false;
        for listener in self.listeners.clone() {
            let agent = listener.agent;
            let is_due = self.listeners.contains(&listener) && self.is_met(listener);
            if is_due && !self.is_endless() {
                let innermost = self.innermost_met(agent, listener.site.0).unwrap();
                self.listeners.retain(|&other| other != innermost);
                self.react(agent, innermost.site, None);
                self.settle(agent);
                self.run_events();
                has_run = true;
            }
        }
        has_run
    }

    fn innermost_met(&self, agent: usize, state: usize) -> Option<Listener> {
        let mut children = self.chart.children(state).into_iter();
        let mut own = (self.listeners.iter()).filter(|it| (it.agent, it.site.0) == (agent, state));
        children
            .find_map(|child| self.innermost_met(agent, child))
            .or_else(|| own.find(|&&listener| self.is_met(listener)).copied())
    }

    fn is_met(&self, listener: Listener) -> bool {
        let trigger = self.item(listener.site).trigger;
        matches!(trigger, Trigger::Condition(test) if self.holds(listener.agent, test, 0))
    }

    pub(super) fn holds(&self, agent: usize, test: Test, serial: usize) -> bool {
        let mood_of = |agent: usize| {
            Some(&self.agents[agent]).filter(|it| !it.is_despawned).map(|it| it.mind.mood)
        };
        let mut everyone = 0..self.agents.len();
        match test {
            Test::SerialIsEven => serial.is_multiple_of(2),
            Test::Mood(mood) => mood_of(agent) == Some(mood),
            Test::IsIn(state) => self.is_in(agent, state),
            Test::Level(level) => self.level == level,
            Test::LevelIsMood => Some(self.level) == mood_of(agent),
            Test::PeerMood(mood) => mood_of(self.agents[agent].peer) == Some(mood),
            Test::PeerIsIn(state) => self.is_in(self.agents[agent].peer, state),
            Test::AnotherHasMood(mood) => {
                everyone.any(|it| it != agent && mood_of(it) == Some(mood))
            }
            Test::OddCount(state) => {
                self.agents.iter().filter(|it| it.run.active.contains(&state)).count() % 2 == 1
            }
        }
    }
}
