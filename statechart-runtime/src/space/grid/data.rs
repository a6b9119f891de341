//! What a model keeps of a grid, and how agents come and go in it.

use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::{Ref, RefCell};

use statechart_macros::inlined;

use super::lattice::Lattice;
use super::layer::LayerData;
use crate::agent::id::{AgentSlot, Generation, RawAgentId, TypeIndex};
use crate::space::access::Access;
use crate::space::by_type::ByType;
use crate::space::occupancy::Occupancy;
use crate::space::{Edges, Head, Movement, Position};
use crate::storage::cache::Addresses;

const MOST_CELLS: u64 = 1 << 28;

/// Stands for agents of any type, where a condition reads whether a cell is empty.
pub(super) struct Anybody;

pub(in crate::space) struct GridData {
    pub head: Head,
    pub(super) lattice: Lattice,
    pub(super) is_exclusive: bool,
    pub(super) contents: RefCell<Contents>,
    pub(super) layers: Vec<LayerData>,
}

pub(super) struct Contents {
    pub agents: ByType<Occupancy>,
    /// A grid with many agents to a cell only keeps them once it has been asked for one.
    pub empty_cells: Option<EmptyCells>,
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
    agents.all().map(|of| of.agents.count(cell)).sum()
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
        Ok(Self::empty(head, lattice, is_exclusive))
    }

    #[cold]
    pub(super) fn stand_in(access: Access<'_>) -> &Self {
        let lattice = Lattice { width: 1, height: 1, edges: Edges::Wrapped };
        access.spaces().no_grid.get_or_init(|| Self::empty(Head::unlisted(), lattice, false))
    }

    fn empty(head: Head, lattice: Lattice, is_exclusive: bool) -> Self {
        let agents = ByType::new();
        let empty_cells = is_exclusive.then(|| EmptyCells::of(lattice, &agents));
        let contents = RefCell::new(Contents { agents, empty_cells });
        Self { head, lattice, is_exclusive, contents, layers: Vec::new() }
    }

    #[inlined]
    pub(super) fn agents(&self) -> Ref<'_, ByType<Occupancy>> {
        Ref::map(self.contents.borrow(), |contents| &contents.agents)
    }

    /// Fetches an agent's cell and those above and below it, which its turn is likely to touch.
    #[inline]
    pub fn prefetch_surroundings(&self, slot: AgentSlot) {
        let (agents, width) = (self.agents(), self.lattice.width);
        let Some(cell) = agents.get(slot.of_type).and_then(|of| of.agents.place_of(slot.index))
        else {
            return;
        };
        let cells = [cell.wrapping_sub(width), cell, cell + width];
        self.layers.iter().for_each(|layer| layer.addresses.fetch(cells));
        // Where few can move, most turns only look.
        if !self.is_exclusive {
            agents.all().for_each(|of| of.agents.place_addresses().fetch(cells));
        }
    }

    pub fn addresses(&self, of_type: TypeIndex) -> Option<Addresses> {
        Some(self.agents().get(of_type)?.agents.addresses())
    }

    /// Every agent, with its cell.
    pub fn positions(&self) -> Vec<(AgentSlot, Position)> {
        let mut positions = Vec::new();
        for of in self.agents().all() {
            positions.extend(of.agents.all().map(|(index, cell)| {
                (AgentSlot { of_type: of.index, index }, Position::Cell(self.lattice.cell(cell)))
            }));
        }
        positions
    }

    #[inlined]
    pub(super) fn cell_of(&self, access: Access<'_>, id: RawAgentId) -> Option<u32> {
        access.accept(id)?;
        access.read_position(&self.head, id.slot());
        self.agents().get(id.of_type)?.agents.place_of_id(id)
    }

    #[inlined]
    pub(super) fn refuse_outside<T>(
        &self,
        access: Access<'_>,
        cell: (i32, i32),
        placed: Option<RawAgentId>,
    ) -> Option<T> {
        access.refuse(move |f| {
            let (Lattice { width, height, .. }, name) = (self.lattice, &self.head.name);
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
        access.accept(id)?;
        let Some(cell) = self.lattice.number(to) else {
            return self.refuse_outside(access, to, Some(id));
        };
        let contents = &mut *self.contents.borrow_mut();
        if self.is_exclusive && count(&contents.agents, cell) > 0 {
            self.refuse_unless_own(access, &contents.agents, id.slot(), id.generation, cell);
            return None;
        }
        if let Some(own) = contents.agents.get_mut(id.of_type)
            && let Some(from) = own.agents.place_of_id(id)
        {
            own.agents.shift(id.index, cell);
            self.note_move(access, contents, id.slot(), Some(from), Some(cell));
            return Some(());
        }
        let slot = access.slot_to_place(id, &self.head)?;
        let own = contents
            .agents
            .get_or_add(type_id, id.of_type, || Occupancy::new(self.lattice.cells()));
        own.add(id.index, id.generation, cell);
        access.spaces().buffers.prepare(own.len);
        self.note_move(access, contents, slot, None, Some(cell));
        Some(())
    }

    #[cold]
    fn refuse_unless_own(
        &self,
        access: Access<'_>,
        agents: &ByType<Occupancy>,
        slot: AgentSlot,
        generation: Generation,
        cell: u32,
    ) -> Option<()> {
        let id = access.state.agents.id_of(slot, generation);
        access.slot_to_place(id, &self.head)?;
        let mut holders = agents.all().filter_map(|of| {
            Some(AgentSlot { of_type: of.index, index: *of.agents.at(cell).first()? })
        });
        let holder = access.label(access.id(holders.find(|&holder| holder != id.slot())?));
        let (placed, cell, name) = (access.label(id), self.lattice.cell(cell), &self.head.name);
        access.refuse(|f| write!(f, "{placed} cannot be placed: the cell {cell:?} of `{name}` is full, since {holder} is there"))
    }

    #[inlined]
    pub fn remove(&self, access: Access<'_>, slot: AgentSlot) {
        let contents = &mut *self.contents.borrow_mut();
        if let Some(own) = contents.agents.get_mut(slot.of_type)
            && let Some(from) = own.agents.remove(slot.index)
        {
            self.note_move(access, contents, slot, Some(from), None);
        }
    }

    #[inlined]
    fn note_move(
        &self,
        access: Access<'_>,
        Contents { agents, empty_cells }: &mut Contents,
        slot: AgentSlot,
        from: Option<u32>,
        to: Option<u32>,
    ) {
        if let Some(empty_cells) = empty_cells
            && from != to
        {
            if let Some(cell) = to.filter(|&cell| self.is_exclusive || count(agents, cell) == 1) {
                empty_cells.remove(cell);
            }
            if let Some(cell) = from.filter(|&cell| self.is_exclusive || count(agents, cell) == 0) {
                empty_cells.add(cell);
            }
        }
        if self.head.is_heard.get() && from != to {
            self.announce(access, slot, from, to);
        }
    }

    #[cold]
    fn announce(&self, access: Access<'_>, slot: AgentSlot, from: Option<u32>, to: Option<u32>) {
        for cell in from.into_iter().chain(to) {
            access.note_place_changed(&self.head, access.type_id(slot), cell);
            access.note_place_changed(&self.head, TypeId::of::<Anybody>(), cell);
        }
        let placed = |cell| Movement::Placed(Position::Cell(self.lattice.cell(cell)));
        access.announce(&self.head, slot, to.map_or(Movement::Removed, placed));
    }
}
