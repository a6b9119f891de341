//! What a model keeps of a grid, and how agents come and go in it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::RefCell;

use statechart_macros::inlined;

use super::lattice::Lattice;
use super::layer::LayerData;
use crate::agent::id::{AgentSlot, RawAgentId, TypeIndex};
use crate::space::access::Access;
use crate::space::by_type::ByType;
use crate::space::occupancy::Occupancy;
use crate::space::{Head, Movement, Position};
use crate::storage::cache::Addresses;

const MOST_CELLS: u64 = 1 << 28;

/// Stands for agents of any type, where a condition reads whether a cell is empty.
pub(super) struct Anybody;

pub(in crate::space) struct GridData {
    pub head: Head,
    pub(super) lattice: Lattice,
    pub(super) is_exclusive: bool,
    pub(super) agents: RefCell<ByType<Occupancy>>,
    /// A grid with many agents to a cell only keeps them once it has been asked for one.
    pub(super) empty_cells: RefCell<Option<EmptyCells>>,
    pub(super) layers: Vec<LayerData>,
}

/// In no order, so that drawing one takes constant time.
pub(super) struct EmptyCells {
    pub cells: Vec<u32>,
    /// For each empty cell, where it is in `cells`.
    ranks: Vec<u32>,
}

impl EmptyCells {
    pub fn of(lattice: Lattice, agents: &ByType<Occupancy>) -> Self {
        let mut all = Self {
            cells: Vec::with_capacity(lattice.cells()),
            ranks: alloc::vec![0; lattice.cells()],
        };
        (0..lattice.cells() as u32)
            .filter(|&cell| count(agents, cell) == 0)
            .for_each(|cell| all.add(cell));
        all
    }

    #[inlined]
    fn add(&mut self, cell: u32) {
        self.ranks[cell as usize] = self.cells.len() as u32;
        self.cells.push(cell);
    }

    #[inlined]
    fn remove(&mut self, cell: u32) {
        let rank = self.ranks[cell as usize];
        self.ranks[self.cells[self.cells.len() - 1] as usize] = rank;
        self.cells.swap_remove(rank as usize);
    }
}

/// The agents of all types in a cell.
#[inlined]
pub(super) fn count(agents: &ByType<Occupancy>, cell: u32) -> u32 {
    agents.all().iter().map(|of| of.agents.count(cell)).sum()
}

impl GridData {
    pub(super) fn new(head: Head, lattice: Lattice, is_exclusive: bool) -> Result<Self, String> {
        let Lattice { width, height, .. } = lattice;
        if !(1..=MOST_CELLS).contains(&(u64::from(width) * u64::from(height))) {
            let name = head.name;
            return Err(format!(
                "the grid `{name}` is {width} by {height}, but must have from 1 to {MOST_CELLS} cells"
            ));
        }
        let agents = ByType::new();
        let empty_cells = RefCell::new(is_exclusive.then(|| EmptyCells::of(lattice, &agents)));
        let agents = RefCell::new(agents);
        Ok(Self { head, lattice, is_exclusive, agents, empty_cells, layers: Vec::new() })
    }

    pub fn addresses(&self, of_type: TypeIndex) -> Option<Addresses> {
        Some(self.agents.borrow().get(of_type)?.agents.addresses())
    }

    /// Every agent, with its cell.
    pub fn positions(&self) -> Vec<(AgentSlot, Position)> {
        let mut positions = Vec::new();
        for of in self.agents.borrow().all() {
            positions.extend(of.agents.all().map(|(index, cell)| {
                (AgentSlot { of_type: of.index, index }, Position::Cell(self.lattice.cell(cell)))
            }));
        }
        positions
    }

    #[inlined]
    pub(super) fn cell_of(&self, access: Access<'_>, id: RawAgentId) -> Option<u32> {
        let slot = access.slot(id)?;
        access.read_position(&self.head, slot);
        self.agents.borrow().get(slot.of_type)?.agents.place_of(slot.index)
    }

    #[cold]
    pub(super) fn refuse_outside<T>(
        &self,
        access: Access<'_>,
        cell: (i32, i32),
        placed: Option<RawAgentId>,
    ) -> Option<T> {
        let (Lattice { width, height, .. }, name) = (self.lattice, &self.head.name);
        access.refuse(|f| {
            placed.map_or(Ok(()), |id| write!(f, "{} cannot be placed: ", access.label(id)))?;
            write!(f, "the cell {cell:?} is outside `{name}`, which is {width} by {height}")
        })
    }

    #[inlined]
    pub(super) fn place(
        &self,
        access: Access<'_>,
        id: RawAgentId,
        type_id: TypeId,
        to: (i32, i32),
    ) -> Option<()> {
        let slot = access.slot_to_place(id, &self.head)?;
        let cell = self.lattice.number(to).or_else(|| self.refuse_outside(access, to, Some(id)))?;
        let mut agents = self.agents.borrow_mut();
        if self.is_exclusive && count(&agents, cell) > 0 {
            return self.refuse_unless_own(access, &agents, id, cell);
        }
        let own = agents.get_or_add(type_id, slot.of_type, || Occupancy::new(self.lattice.cells()));
        let from = own.put(slot.index, cell);
        if from.is_none() {
            access.spaces().buffers.prepare(own.len);
        }
        self.note_move(access, &agents, (slot, type_id), from, Some(cell));
        Some(())
    }

    #[cold]
    fn refuse_unless_own(
        &self,
        access: Access<'_>,
        agents: &ByType<Occupancy>,
        id: RawAgentId,
        cell: u32,
    ) -> Option<()> {
        let mut holders = agents.all().iter().filter_map(|of| {
            Some(AgentSlot { of_type: of.index, index: *of.agents.at(cell).first()? })
        });
        let holder = access.label(access.id(holders.find(|&holder| holder != id.slot())?));
        let (placed, cell, name) = (access.label(id), self.lattice.cell(cell), &self.head.name);
        access.refuse(|f| write!(f, "{placed} cannot be placed: the cell {cell:?} of `{name}` is full, since {holder} is there"))
    }

    #[inline]
    pub fn remove(&self, access: Access<'_>, slot: AgentSlot) {
        let mut agents = self.agents.borrow_mut();
        if let Some(own) = agents.get_mut(slot.of_type)
            && let Some(from) = own.agents.remove(slot.index)
        {
            let who = (slot, own.id);
            self.note_move(access, &agents, who, Some(from), None);
        }
    }

    #[inlined]
    fn note_move(
        &self,
        access: Access<'_>,
        agents: &ByType<Occupancy>,
        who: (AgentSlot, TypeId),
        from: Option<u32>,
        to: Option<u32>,
    ) {
        if let Some(empty_cells) = self.empty_cells.borrow_mut().as_mut().filter(|_| from != to) {
            if let Some(cell) = to.filter(|&cell| self.is_exclusive || count(agents, cell) == 1) {
                empty_cells.remove(cell);
            }
            if let Some(cell) = from.filter(|&cell| self.is_exclusive || count(agents, cell) == 0) {
                empty_cells.add(cell);
            }
        }
        if self.head.is_heard.get() && from != to {
            self.announce(access, who, from, to);
        }
    }

    #[inline(never)]
    fn announce(
        &self,
        access: Access<'_>,
        (slot, type_id): (AgentSlot, TypeId),
        from: Option<u32>,
        to: Option<u32>,
    ) {
        for cell in from.into_iter().chain(to) {
            access.note_place_changed(&self.head, type_id, cell);
            access.note_place_changed(&self.head, TypeId::of::<Anybody>(), cell);
        }
        let placed = |cell| Movement::Placed(Position::Cell(self.lattice.cell(cell)));
        access.announce(&self.head, slot, to.map_or(Movement::Removed, placed));
    }
}
