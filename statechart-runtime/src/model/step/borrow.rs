//! Splits a model into one agent and everything else, which is that agent's context.

use alloc::boxed::Box;
use core::any::{Any, TypeId};

use statechart_macros::inlined;

use crate::agent::backend::Backend;
use crate::agent::data::StateData;
use crate::agent::id::AgentSlot;
use crate::agent::random::Stream;
use crate::agent::{Agent, Cx, NoWorld, Outside};
use crate::model::agents::{AgentMailbox, AnyPopulation, Mailboxes, Population, Transit};
use crate::model::commands::CommandBuffer;
use crate::model::context::{Acting, Known, ModelCx, OwnType};
use crate::model::state::{ModelState, Simulation};
use crate::storage::{Blank, Len, Slots};

pub(crate) struct AgentBorrow<'a, A: Agent> {
    pub state: &'a ModelState,
    pub slot: AgentSlot,
    pub(super) transit: &'a Transit<A>,
    agents: &'a mut [Option<A>],
    /// These two are only `None` while a [copy](Self::lend) has them.
    mailboxes: Option<&'a mut Mailboxes<A>>,
    world: Option<&'a mut A::World>,
    earlier: &'a mut [Box<dyn AnyPopulation>],
    later: &'a mut [Box<dyn AnyPopulation>],
}

#[inlined]
impl<'a, A: Agent> AgentBorrow<'a, A> {
    pub fn new(simulation: &'a mut Simulation, slot: AgentSlot) -> Self {
        Self::with_data::<()>(simulation, slot).0
    }

    /// Also borrows the data of one chart's states, for all agents of the type.
    pub(super) fn with_data<D: StateData + 'static>(
        simulation: &'a mut Simulation,
        slot: AgentSlot,
    ) -> (Self, DataBorrow<'a, D>) {
        let (earlier, [own, later @ ..]) =
            simulation.populations.split_at_mut(slot.of_type.0.into())
        else {
            unreachable!("each type has a population")
        };
        let Population { agents, mailboxes, transit, state_data } =
            Population::of_mut(own.as_mut());
        let (mailboxes, world) = (Some(mailboxes), Some(world_of(&mut simulation.world)));
        let mut data = DataBorrow::BLANK;
        if const { D::Presence::LEN > 0 }
            && let [column] = &mut *data.0
        {
            *column = Some(state_data.column(agents.len()));
        }
        let state = &simulation.state;
        (Self { state, slot, transit, agents, mailboxes, world, earlier, later }, data)
    }

    /// A copy, which has the mutable references until they are [taken back](Self::take_back).
    pub(super) fn lend(&mut self) -> Self {
        Self {
            agents: core::mem::take(&mut self.agents),
            mailboxes: self.mailboxes.take(),
            world: self.world.take(),
            earlier: core::mem::take(&mut self.earlier),
            later: core::mem::take(&mut self.later),
            ..*self
        }
    }

    pub(super) fn take_back(&mut self, lent: Self) {
        // Saying so here spares each block its own test.
        let Some(world) = lent.world else { unreachable!() };
        (self.agents, self.mailboxes, self.world) = (lent.agents, lent.mailboxes, Some(world));
        (self.earlier, self.later) = (lent.earlier, lent.later);
    }

    pub(super) fn agent(&self) -> &A {
        live(self.agents, self.slot)
    }

    /// Where the data of its agent is kept.
    pub(super) fn own_place(&mut self) -> &mut Option<A> {
        &mut self.agents[self.slot.index as usize]
    }

    /// Drops the data of any agent. One of its own type has no mailbox and no data of states.
    pub(super) fn remove(&mut self, AgentSlot { of_type, index }: AgentSlot) {
        let place = usize::from(of_type.0);
        match place.checked_sub(self.earlier.len()) {
            None => self.earlier[place].remove(index),
            Some(0) => self.agents[index as usize] = None,
            Some(further) => self.later[further - 1].remove(index),
        }
    }

    /// Whether no agent of the type has ever had a message waiting.
    pub(super) fn has_had_no_mail(&self) -> bool {
        self.mailboxes.as_ref().is_some_and(|mailboxes| mailboxes.is_unused())
    }

    pub fn mailbox(&mut self) -> (&mut AgentMailbox<A>, &A) {
        let Some(mailboxes) = &mut self.mailboxes else { unreachable!() };
        (mailboxes.of(self.slot.index), live(self.agents, self.slot))
    }

    pub(super) fn give_mailbox_back(&mut self) {
        let Some(mailboxes) = &mut self.mailboxes else { unreachable!() };
        mailboxes.give_back(self.slot.index);
    }

    /// `number` is that of the stream among its chart's, if it is one of those.
    pub fn split<'b>(
        &'b mut self,
        stream: &'b Stream,
        number: Option<u16>,
    ) -> (&'b mut A, Cx<'b, A>) {
        self.split_as(None, None, stream, number)
    }

    /// The same for a caller that may know more of the agent, and may have a command buffer.
    pub(super) fn split_as<'b>(
        &'b mut self,
        known: Option<Known<'b>>,
        buffer: Option<&'b CommandBuffer<A>>,
        stream: &'b Stream,
        number: Option<u16>,
    ) -> (&'b mut A, Cx<'b, A>) {
        let index = self.slot.index as usize;
        assert!(index < self.agents.len());
        let (before, [Some(agent), after @ ..]) = self.agents.split_at_mut(index) else {
            unreachable!("only live agents take steps")
        };
        let Some(world) = &mut self.world else { unreachable!() };
        let own_type = const {
            &OwnType {
                id: TypeId::of::<A>(),
                as_any: |agent| agent,
                transit_as_any: |transit| transit,
                buffer_as_any: |buffer| buffer,
            }
        };
        let acting = Acting {
            slot: self.slot,
            known,
            stream: number,
            later: self.later,
            before,
            after,
            transit: self.transit,
            buffer,
            own_type,
        };
        let model = ModelCx { state: self.state, earlier: self.earlier, acting: Some(acting) };
        (agent, Cx { world, stream, backend: Backend::Model(model) })
    }
}

/// A column of the data of states. For a chart without any, it has no size.
pub(super) struct DataBorrow<'a, D: StateData>(Slots<Option<&'a mut [D]>, D::Presence>);

impl<D: StateData> Blank for DataBorrow<'_, D> {
    const BLANK: Self = Self(Blank::BLANK);
}

/// Without a column, `D` is `()`, so nothing is allocated or leaked.
#[inlined]
impl<D: StateData> DataBorrow<'_, D> {
    pub fn get(&self, slot: AgentSlot) -> &D {
        match &*self.0 {
            [Some(column)] => &column[slot.index as usize],
            _ => Box::leak(Box::new(D::EMPTY)),
        }
    }

    pub fn get_mut(&mut self, slot: AgentSlot) -> &mut D {
        match &mut *self.0 {
            [Some(column)] => &mut column[slot.index as usize],
            _ => Box::leak(Box::new(D::EMPTY)),
        }
    }
}

#[inlined]
fn live<A>(agents: &[Option<A>], slot: AgentSlot) -> &A {
    let Some(agent) = &agents[slot.index as usize] else {
        unreachable!("only live agents take steps")
    };
    agent
}

impl Simulation {
    /// The context of code outside every agent.
    #[inline]
    pub fn outside<'a, W: 'static>(&'a mut self, stream: &'a Stream) -> Cx<'a, Outside<W>> {
        let model = ModelCx { state: &self.state, earlier: &self.populations, acting: None };
        Cx { world: world_of(&mut self.world), stream, backend: Backend::Model(model) }
    }
}

/// The world as code sees it whose world is `W`, which is the model's or [`NoWorld`].
#[inlined]
pub(crate) fn world_of<W: 'static>(world: &mut Box<dyn Any>) -> &mut W {
    // `NoWorld` has no size, so nothing is allocated or leaked.
    let world = if TypeId::of::<W>() == TypeId::of::<NoWorld>() {
        Box::leak(Box::new(NoWorld))
    } else {
        world.as_mut()
    };
    let Some(world) = world.downcast_mut() else {
        unreachable!("`LivesIn` admits only agents of this world")
    };
    world
}
