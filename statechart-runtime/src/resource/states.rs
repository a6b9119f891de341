//! How states seize.

use core::any::TypeId;

use super::ledger::NOT_A_RESOURCE;
use super::record::Holder;
use super::{AgentResource, Resources, Seizable};
use crate::chart::{StateId, TriggerId, TriggerKind};
use crate::sim::agent::Who;
use crate::sim::context::Place;
use crate::sim::model::{Core, handle_key};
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
        let resources = Resources::existing(core)?;
        let held =
            active_triggers(core, who).filter_map(|(_, request)| resources.granter(request?));
        held.filter(|server| core.roster(server.who()).id == TypeId::of::<R>())
            .last()
            .map(AgentId::new)
    }
}

/// The triggers and message handlers of an agent's active states, each `seize` with its request.
pub(super) fn active_triggers(
    core: &Core,
    who: Who,
) -> impl Iterator<Item = (TriggerId, Option<u32>)> {
    core.layout(who).into_iter().flat_map(move |layout| {
        let states = [StateId::ROOT].into_iter().chain(layout.active_states(core.tips(who)));
        let rows = states.flat_map(|id| layout.state(id).armed.0..layout.state(id).messages.1);
        rows.map(TriggerId).map(move |id| {
            let seize = Some(layout.trigger(id)).filter(|row| row.kind == TriggerKind::Seize);
            let handles = &core.roster(who).handles;
            (id, seize.and_then(|row| handle_key(handles.cell(who.index, row.handle.into()))))
        })
    })
}
