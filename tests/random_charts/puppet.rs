//! The agent that the compiled charts are written for.

use std::cell::{Cell, RefCell};
use std::panic::AssertUnwindSafe;
use std::rc::Rc;

use statechart::Scope;
use statechart::prelude::*;

use crate::draws::Draws;
use crate::mind::{Deed, MOST_AGENTS, Mind, Note};
use crate::script::{Fact, Line, Site};
use crate::tokens::Token;

pub const BELL: Signal = Signal::new("bell");

#[derive(Default)]
pub struct Stage {
    pub level: usize,
    /// Shared, so that recording does not count as writing the world and wake conditions.
    pub lines: Shared<Vec<Line>>,
    /// All agents that there have been, in the order of their creation.
    pub ids: Shared<Vec<AgentId<Puppet>>>,
    /// What spawned agents run.
    pub chart: Option<Statechart<Puppet>>,
    pub tools: Option<AgentId<Tools>>,
    /// How many blocks are to run before one fails.
    pub fails_in: AssertUnwindSafe<Cell<Option<usize>>>,
}

#[derive(Agent)]
pub struct Tools;

impl AgentResource for Tools {}

#[derive(Agent, serde::Serialize, serde::Deserialize)]
#[agent(message = Note, world = Stage)]
pub struct Puppet {
    number: usize,
    tokens: u32,
    /// Its generator cannot be saved, so a test that needs the same one hands it on.
    #[serde(skip, default = "stranger")]
    pub mind: Mind,
    pub peer: Option<AgentId<Puppet>>,
}

fn stranger() -> Mind {
    Mind::new(Draws::new(0), false)
}

// What charts call is kept out of line, or each unrolled transition would get a copy.
impl Puppet {
    pub fn new(number: usize, mind: Mind) -> Self {
        Self { number, tokens: 0, mind, peer: None }
    }

    pub fn peer(&self, cx: &View<Self>) -> AgentId<Self> {
        self.peer.unwrap_or_else(|| cx.me())
    }

    #[inline(never)]
    pub fn act(&mut self, cx: &mut Cx<Self>, site: Site, serial: Option<usize>) -> usize {
        self.record(cx, Fact::Ran(site, serial));
        match cx.world().fails_in.get() {
            Some(0) => cx.fail("as planned"),
            left => cx.world().fails_in.set(left.map(|it| it - 1)),
        }
        let decision = self.mind.decide();
        for (deed, is_for_peer) in decision.deeds {
            let agent = self.peer.filter(|_| is_for_peer).unwrap_or(cx.me());
            self.peer = perform(cx, agent, deed).or(self.peer);
        }
        decision.choice
    }

    #[inline(never)]
    pub fn delay(&mut self, cx: &Cx<Self>, site: Site) -> f64 {
        self.record(cx, Fact::Evaluated(site));
        self.mind.delay()
    }

    #[inline(never)]
    pub fn period(&mut self, cx: &Cx<Self>, site: Site) -> f64 {
        self.record(cx, Fact::Evaluated(site));
        self.mind.period()
    }

    #[inline(never)]
    pub fn bell(&mut self, cx: &Cx<Self>, site: Site) -> usize {
        self.record(cx, Fact::Evaluated(site));
        self.mind.bell()
    }

    #[inline(never)]
    pub fn claim(&mut self, cx: &Cx<Self>, site: Site) -> Seize<Tools> {
        self.record(cx, Fact::Evaluated(site));
        let (units, priority) = self.mind.claim();
        Seize::new(cx.world().tools.unwrap(), units).priority(priority)
    }

    #[inline(never)]
    pub fn token(&mut self) -> Token {
        self.tokens = self.tokens.wrapping_add(1);
        Token::new(self.number, self.tokens)
    }

    #[inline(never)]
    pub fn see(&self, cx: &Cx<Self>, serials: &[u32]) {
        self.record(cx, Fact::Saw(serials.into()));
    }

    fn record(&self, cx: &Cx<Self>, fact: Fact) {
        cx.world().lines.borrow_mut().push((cx.now(), self.number, fact));
    }
}

/// Gives the agent that it has spawned, if any.
pub fn perform(
    cx: &mut Cx<impl Scope<World = Stage>>,
    agent: AgentId<Puppet>,
    deed: Deed,
) -> Option<AgentId<Puppet>> {
    let number = cx.world().ids.borrow().len();
    match deed {
        Deed::Spawn(seed) if number < MOST_AGENTS => {
            let newcomer =
                Puppet { number, tokens: 0, mind: Mind::of_newcomer(seed), peer: Some(agent) };
            let id = cx.spawn(newcomer, cx.world().chart.unwrap());
            cx.world().ids.borrow_mut().push(id);
            return Some(id);
        }
        Deed::Spawn(_) => {}
        Deed::Despawn => cx.despawn(agent),
        Deed::Send(note) => cx.send(agent, note),
        Deed::SendAfter(delay, note) => cx.send_after(delay, agent, note),
        Deed::Fire(number) => cx.fire(BELL.at(number)),
        Deed::Start => cx.start(agent),
        Deed::Stop => cx.stop(agent),
        Deed::SetLevel(level) => cx.world_mut().level = level,
        Deed::SetMood(_) => unreachable!("a context cannot write to an agent"),
    }
    None
}

/// Saying that it is no cell keeps conditions from being polled, which would hide a missed change.
type Shared<T> = AssertUnwindSafe<Rc<RefCell<T>>>;
