//! `done` states and `onDone`.

use std::cmp::Reverse;

use super::Interpreter;
use crate::blueprint::{Kind, Trigger};

impl Interpreter<'_> {
    /// Looks at the innermost state that may have just finished. Says whether there was one.
    pub(super) fn finish_next(&mut self, agent: usize) -> bool {
        let (chart, news) = (self.chart, &mut self.agents[agent].run.news);
        let order = |&state: &usize| (Reverse(chart.chain(state).count()), state);
        let Some(state) = news.values().copied().min_by_key(order) else { return false };
        let outcomes: Vec<_> = news.extract_if(.., |_, it| *it == state).map(|it| it.0).collect();
        if self.is_done(agent, state) {
            let around = chart.states[state].parent.unwrap();
            if chart.states[around].kind == Kind::Parallel {
                self.run(agent).news.extend(outcomes.into_iter().map(|it| (it, around)));
            }
            let is_named = |&site: &_| matches!(self.item(site).trigger, Trigger::Done(Some(it)) if self.is_in(agent, it));
            let bare = self.sites(state).find(|&it| self.item(it).trigger == Trigger::Done(None));
            if let Some(site) = self.sites(state).find(is_named).or(bare) {
                self.react(agent, site, None);
            }
        }
        true
    }

    fn is_done(&self, agent: usize, state: usize) -> bool {
        let mut children = self.chart.children(state).into_iter();
        match self.chart.states[state].kind {
            Kind::Parallel => children.all(|region| self.is_done(agent, region)),
            _ => {
                children.any(|it| self.chart.states[it].kind == Kind::Done && self.is_in(agent, it))
            }
        }
    }
}
