//! Finding a model's agents, their charts and their names.

use alloc::string::{String, ToString};
use core::any::TypeId;

use super::roster::{ALIVE, Roster, Status};
use super::{Core, Program};
use crate::chart::{Layout, StateId};
use crate::sim::Agent;
use crate::sim::agent::{Address, Label, Who};

impl Core {
    #[inline]
    pub fn roster(&self, who: Who) -> &Roster {
        &self.rosters[usize::from(who.kind)]
    }

    #[inline]
    pub fn status(&self, who: Who) -> &Status {
        &self.roster(who).statuses[who.index as usize]
    }

    #[inline]
    pub fn program(&self, who: Who) -> Option<&'static Program> {
        Some(self.charts.get(usize::from(self.status(who).chart))?.program)
    }

    #[inline]
    pub fn layout(&self, who: Who) -> Option<&'static Layout> {
        Some(self.program(who)?.layout)
    }

    pub fn tips(&self, who: Who) -> impl Iterator<Item = StateId> {
        let further = self.roster(who).tips.row(who.index).iter();
        core::iter::once(self.status(who).tip.get()).chain(further.map(|tip| StateId(tip.get())))
    }

    #[inline]
    pub fn kind_of<A: Agent>(&self) -> Option<u16> {
        let kind = self.rosters.iter().position(|roster| roster.id == TypeId::of::<A>());
        kind.map(|kind| kind as u16)
    }

    /// The address of whoever is at an index now.
    #[inline]
    pub fn address(&self, who: Who) -> Address {
        self.address_of(who, self.roster(who).generation(who.index))
    }

    #[inline]
    pub fn address_of(&self, who: Who, generation: u32) -> Address {
        Address { index: who.index, generation, kind: who.kind, model: self.tag }
    }

    #[inline]
    pub fn is_alive(&self, address: Address) -> bool {
        self.rosters.get(usize::from(address.kind)).is_some_and(|roster| {
            let status = roster.statuses.get(address.index as usize);
            status.is_some_and(|status| status.has(ALIVE))
                && roster.generation(address.index) == address.generation
        })
    }

    #[inline]
    pub fn is_in(&self, address: Address, chart: TypeId, state: StateId) -> bool {
        let who = address.who();
        let program = self.is_alive(address).then(|| self.program(who)).flatten();
        program.filter(|program| program.id == chart).is_some_and(|Program { layout, .. }| {
            let tip = self.tips(who).nth(layout.state(state).lane.into());
            tip.is_some_and(|tip| layout.contains(state, tip))
        })
    }

    #[inline]
    pub fn count(&self, chart: TypeId, state: StateId) -> usize {
        let record = self.charts.iter().find(|record| record.program.id == chart);
        record.map_or(0, |record| record.counts[state.index()].get())
    }

    pub fn set_name(&self, address: Address, name: String) {
        let roster = self.rosters.get(usize::from(address.kind));
        if roster.is_none_or(|roster| roster.generation(address.index) == address.generation) {
            self.names.borrow_mut().insert(address.key(), name);
        }
    }

    pub fn name(&self, address: Address) -> Option<String> {
        self.names.borrow().get(&address.key()).cloned()
    }

    pub fn label(&self, address: Address) -> String {
        let names = self.names.borrow();
        let label = Label {
            name: names.get(&address.key()).map(String::as_str),
            kind: self.roster(address.who()).name,
            address,
        };
        label.to_string()
    }
}
