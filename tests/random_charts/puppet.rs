//! The agent that the compiled charts are written for.

use std::cell::RefCell;
use std::rc::Rc;

use statechart::Scope;
use statechart::prelude::*;

use crate::mind::{Deed, Mind, Note};
use crate::script::{Fact, Line, Site};

pub const BELL: Signal = Signal::new("bell");

#[derive(Default)]
pub struct Stage {
    pub level: usize,
    /// Shared, so that recording does not count as writing the world and wake conditions.
    pub lines: Rc<RefCell<Vec<Line>>>,
}

#[derive(Agent)]
#[agent(message = Note, world = Stage)]
pub struct Puppet {
    pub mind: Mind,
    pub peer: Option<AgentId<Puppet>>,
}

impl Puppet {
    pub fn new(mind: &Mind) -> Self {
        let (mind, peer) = (mind.clone(), None);
        Self { mind, peer }
    }

    pub fn peer(&self, cx: &View<Self>) -> AgentId<Self> {
        self.peer.unwrap_or_else(|| cx.me())
    }

    pub fn act(&mut self, cx: &mut Cx<Self>, site: Site, serial: Option<usize>) -> usize {
        record(cx, Fact::Ran(site, serial));
        let decision = self.mind.decide();
        for (deed, is_for_peer) in decision.deeds {
            let agent = self.peer.filter(|_| is_for_peer).unwrap_or(cx.me());
            perform(cx, agent, deed);
        }
        decision.choice
    }

    pub fn delay(&mut self, cx: &Cx<Self>, site: Site) -> f64 {
        record(cx, Fact::Evaluated(site));
        self.mind.delay()
    }

    pub fn period(&mut self, cx: &Cx<Self>, site: Site) -> f64 {
        record(cx, Fact::Evaluated(site));
        self.mind.period()
    }

    pub fn bell(&mut self, cx: &Cx<Self>, site: Site) -> usize {
        record(cx, Fact::Evaluated(site));
        self.mind.bell()
    }
}

fn record(cx: &Cx<Puppet>, fact: Fact) {
    let line = (cx.now(), cx.me().index(), fact);
    cx.world().lines.borrow_mut().push(line);
}

pub fn perform(cx: &mut Cx<impl Scope<World = Stage>>, agent: AgentId<Puppet>, deed: Deed) {
    match deed {
        Deed::Send(note) => cx.send(agent, note),
        Deed::SendAfter(delay, note) => cx.send_after(delay, agent, note),
        Deed::Fire(number) => cx.fire(BELL.at(number)),
        Deed::Start => cx.start(agent),
        Deed::Stop => cx.stop(agent),
        Deed::SetLevel(level) => cx.world_mut().level = level,
        Deed::SetMood(_) => unreachable!("a context cannot write to an agent"),
    }
}
