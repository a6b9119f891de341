//! How states seize.

use core::any::TypeId;

use super::ledger::NOT_A_RESOURCE;
use super::record::Holder;
use super::{AgentResource, Resources, Seizable};
use crate::chart::{TriggerId, TriggerKind};
use crate::sim::context::Place;
use crate::sim::model::handle_key;
use crate::sim::{Agent, AgentId, Claim, Cx, ErrorKind};

/// Makes the request of a state's `seize`.
pub fn seize<A: Agent>(cx: &Cx<'_, A>, what: impl Seizable) -> Claim {
    let mut seize = what.into_seize();
    let asked = match &cx.place {
        Place::Machine(_) => Err(ErrorKind::NeedsModel("`seize`")),
        Place::Model(crowd) => {
            Resources::existing(crowd.core).ok_or(NOT_A_RESOURCE).and_then(|resources| {
                let holder = Holder::State(crowd.who, TriggerId(0));
                let mut ledger = resources.ledger.borrow_mut();
                ledger.ask(
                    crowd.core,
                    seize.target,
                    &mut seize.request,
                    holder,
                    crowd.core.ticket(),
                )
            })
        }
    };
    Claim(asked.map_err(|kind| cx.place.refuse(kind)).ok())
}

impl<A: Agent> Cx<'_, A> {
    /// The resource of type `R` that the `seize` of an active state has been granted by.
    /// If several have, it is that of the state declared last, so the innermost.
    pub fn held<R: AgentResource>(&self) -> Option<AgentId<R>> {
        let Place::Model(crowd) = &self.place else {
            return None;
        };
        let (core, who) = (crowd.core, crowd.who);
        let (layout, resources) = (core.layout(who)?, Resources::existing(core)?);
        let armed = layout.active_states(core.tips(who)).map(|state| layout.state(state).armed);
        let triggers =
            armed.flat_map(|rows| rows.0..rows.1).map(|row| layout.trigger(TriggerId(row)));
        let held =
            triggers.filter(|trigger| trigger.kind == TriggerKind::Seize).filter_map(|trigger| {
                let handle = core.roster(who).handles.cell(who.index, trigger.handle.into());
                resources.granter(handle_key(handle)?)
            });
        held.filter(|server| core.roster(server.who()).id == TypeId::of::<R>())
            .last()
            .map(AgentId::new)
    }
}
