//! What a model keeps of a grid, and how agents come and go in it.

use alloc::boxed::Box;
use alloc::format;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::cell::{Cell, RefCell, RefMut};

use statechart_macros::inlined;

use super::empty_cells::EmptyCells;
use super::lattice::{Lattice, MaybeCell, Neighbourhood};
use super::layer::{LayerData, Reach};
use crate::agent::Dice;
use crate::agent::id::{AgentSlot, TypeIndex};
use crate::agent::random::{Stream, StreamKey};
use crate::space::access::Access;
use crate::space::by_type::ByType;
use crate::space::occupancy::Occupancy;
use crate::space::{Head, Movement, Position, Space};
use crate::storage::cache::Addresses;

const MOST_CELLS: u64 = 1 << 28;

/// No cell is prefetched that is further than this from an agent.
const MOST_REACH: u32 = 3;

/// Stands for agents of any type, where a condition reads whether a cell is empty.
pub(super) struct Anybody;

pub(in crate::space) struct GridData {
    pub head: Head,
    pub(super) lattice: Lattice,
    pub(super) is_exclusive: bool,
    pub(super) contents: RefCell<Contents>,
    pub(super) layers: Vec<LayerData>,
    /// Since it was last prefetched.
    pub(super) first_draw: Cell<FirstDraw>,
}

/// What a block has spent its first random draw on. The next turns are likely to do the same, and
/// their streams tell where that will take them.
#[derive(Clone, Copy, Default)]
pub(super) enum FirstDraw {
    #[default]
    Unknown,
    /// Of its own agent.
    Walk(Neighbourhood),
    EmptyCell,
}

pub(super) struct Contents {
    pub agents: ByType<Occupancy>,
    /// A grid with many agents to a cell only keeps them once it has been asked for one.
    pub empty_cells: Option<Box<EmptyCells>>,
}

#[inlined]
fn has_nobody(agents: &mut ByType<Occupancy>, cell: u32) -> bool {
    agents.all_mut().all(|of| of.agents.listed().is_empty(cell))
}

impl Contents {
    /// Moves an agent of a single grid to an empty cell, and gives where it was. `None` if it was
    /// nowhere or the cell is full.
    #[inlined]
    fn exchange(&mut self, slot: AgentSlot, to: u32) -> Option<u32> {
        let (own, empty) =
            (&mut self.agents.get_mut(slot.of_type)?.agents, self.empty_cells.as_mut()?);
        let from = own.place_of(slot.index)?;
        own.move_on(slot.index, |from| empty.exchange(from, to).then_some(to)).and(Some(from))
    }

    #[inlined]
    pub fn is_empty(&mut self, cell: u32) -> bool {
        match &mut self.empty_cells {
            Some(empty) => empty.rank(cell).is_some(),
            None => has_nobody(&mut self.agents, cell),
        }
    }
}

impl Space for GridData {
    #[inlined]
    fn head(&self) -> &Head {
        &self.head
    }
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
        access
            .spaces()
            .no_grid
            .get_or_init(|| Self::empty(Head::unlisted(), Lattice::ONE_CELL, false))
    }

    fn empty(head: Head, lattice: Lattice, is_exclusive: bool) -> Self {
        let agents = ByType::new();
        let empty_cells = is_exclusive.then(|| EmptyCells::of(lattice, &agents));
        let contents = RefCell::new(Contents { agents, empty_cells });
        Self {
            head,
            lattice,
            is_exclusive,
            contents,
            layers: Vec::new(),
            first_draw: Cell::default(),
        }
    }

    #[inlined]
    pub(super) fn agents(&self) -> RefMut<'_, ByType<Occupancy>> {
        RefMut::map(self.contents.borrow_mut(), |contents| &mut contents.agents)
    }

    /// Fetches what the turns of some agents are likely to look at, going by the last turns.
    /// `meet` is told whom the agents of the call before are going to walk into.
    #[inline]
    pub fn prefetch_surroundings<const N: usize>(
        &self,
        of_type: TypeIndex,
        indices: [u32; N],
        streams: impl Fn(usize) -> Stream,
        meet: impl Fn(AgentSlot),
    ) {
        let Contents { agents, empty_cells } = &mut *self.contents.borrow_mut();
        let Some(own) = agents.get(of_type) else { return };
        let mut cells = indices;
        cells.iter_mut().for_each(|cell| *cell = own.agents.place_of(*cell).unwrap_or(0));
        let first_draw = self.first_draw.take();
        let has_walked = matches!(first_draw, FirstDraw::Walk(_));
        match (first_draw, empty_cells) {
            (FirstDraw::Walk(around), _) => {
                own.agents.list_addresses().into_iter().flatten().for_each(|it| it.fetch(cells));
                for (place, cell) in cells.iter_mut().enumerate() {
                    let to = self.lattice.first_try(*cell, around, Dice(&streams(place)).fork());
                    *cell = to.unwrap_or(*cell);
                }
            }
            (FirstDraw::EmptyCell, Some(empty)) => {
                (0..N).for_each(|place| empty.prefetch(Dice(&streams(place))));
            }
            _ => {}
        }
        let width = self.lattice.width;
        let fetch = |addresses: Addresses, reach: Reach| {
            let radius = reach.radius().unwrap_or((!has_walked).into()).min(MOST_REACH);
            for row in 0..2 * radius + 1 {
                let start = (row * width).wrapping_sub(radius * (width + 1));
                addresses.fetch(cells.iter().map(|cell| cell.wrapping_add(start)));
                if radius > 0 {
                    addresses.fetch(
                        cells.iter().map(|cell| cell.wrapping_add(start).wrapping_add(2 * radius)),
                    );
                }
            }
        };
        for layer in &self.layers {
            match layer.reach.replace(Reach::UNREAD) {
                Reach::UNREAD => {}
                Reach::TALLY => layer.tally.addresses().for_each(|counts| counts.fetch(cells)),
                reach => fetch(layer.addresses, reach),
            }
        }
        for of in agents.all_mut() {
            if has_walked && of.index != of_type {
                of.agents.prefetch_occupants(&cells, |index| {
                    meet(AgentSlot { of_type: of.index, index })
                });
            } else if let Some(lists) = of.agents.list_addresses() {
                lists.into_iter().for_each(|it| fetch(it, Reach::SOME_CELL));
            }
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
    pub(super) fn cell_of(&self, slot: AgentSlot) -> Option<u32> {
        self.agents().get(slot.of_type)?.agents.place_of(slot.index)
    }

    /// The number of a cell, which may have to be wrapped. If it is outside, that ends the run.
    #[inlined]
    pub(super) fn number(
        &self,
        access: Access<'_>,
        cell: (i32, i32),
        placed: Option<AgentSlot>,
    ) -> Option<u32> {
        if let Some(number) = self.lattice.inside(cell) {
            return Some(number);
        }
        self.admit(access, cell, placed).cell()
    }

    #[cold]
    #[inline(never)]
    fn admit(&self, access: Access<'_>, cell: (i32, i32), placed: Option<AgentSlot>) -> MaybeCell {
        let number = self.lattice.number(cell).or_else(|| {
            access.refuse(move |f| {
                let (Lattice { width, height, .. }, name) = (self.lattice, &self.head.name);
                placed.map_or(Ok(()), |slot| {
                    write!(f, "{} cannot be placed: ", access.label(access.id(slot)))
                })?;
                write!(f, "the cell {cell:?} is outside `{name}`, which is {width} by {height}")
            })
        });
        MaybeCell::new(number)
    }

    /// Changes the agents of a type, if their moves need not be checked, noted or announced.
    #[inlined]
    pub(super) fn quietly<T>(
        &self,
        of_type: TypeIndex,
        change: impl FnOnce(&mut Occupancy) -> Option<T>,
    ) -> Option<T> {
        let Contents { agents, empty_cells: None } = &mut *self.contents.borrow_mut() else {
            return None;
        };
        if self.head.is_heard.get() {
            core::hint::cold_path();
            return None;
        }
        change(&mut agents.get_mut(of_type)?.agents)
    }

    /// A random walk in all the cases that are not quick. `key` decides where to.
    #[inline(never)]
    pub(super) fn walk<A: 'static>(
        &self,
        access: Access<'_>,
        slot: AgentSlot,
        around: Neighbourhood,
        key: StreamKey,
    ) -> MaybeCell {
        let from = self.cell_of(slot).or_else(|| access.refuse_absent(access.id(slot), &self.head));
        let to = from.and_then(|from| match self.is_exclusive {
            true => self.random_empty_cell_around(from, around, key),
            false => self.lattice.random_cell_around(from, around, key),
        });
        MaybeCell::new(
            to.filter(|&to| self.place::<A>(access, slot, self.lattice.cell(to)).is_some()),
        )
    }

    #[inline(never)]
    pub(super) fn random_empty_cell_around(
        &self,
        centre: u32,
        around: Neighbourhood,
        key: StreamKey,
    ) -> Option<u32> {
        let (contents, area) =
            (&mut *self.contents.borrow_mut(), self.lattice.area(centre, around));
        let count = area.around().filter(|&cell| contents.is_empty(cell)).count();
        let chosen = Dice(&Stream::new(key)).below(count as u32);
        area.around().filter(|&cell| contents.is_empty(cell)).nth(chosen as usize)
    }

    #[inline(never)]
    pub(super) fn place<A: 'static>(
        &self,
        access: Access<'_>,
        slot: AgentSlot,
        to: (i32, i32),
    ) -> Option<()> {
        let cell = self.number(access, to, Some(slot))?;
        let contents = &mut *self.contents.borrow_mut();
        if self.is_exclusive
            && let Some(from) = contents.exchange(slot, cell)
        {
            if self.head.is_heard.get() {
                self.announce(access, slot, Some(from), Some(cell));
            }
            return Some(());
        } else if self.is_exclusive && !contents.is_empty(cell) {
            self.refuse_unless_own(access, &mut contents.agents, slot, cell);
            return None;
        }
        let own = contents.agents.get_or_add(TypeId::of::<A>(), slot.of_type, || {
            Occupancy::unlisted(self.lattice.cells())
        });
        let from = own.put(slot.index, cell);
        if from.is_none() {
            access.spaces().buffers.prepare(own.len);
        }
        self.note_move(access, contents, slot, from, Some(cell));
        Some(())
    }

    #[cold]
    fn refuse_unless_own(
        &self,
        access: Access<'_>,
        agents: &mut ByType<Occupancy>,
        slot: AgentSlot,
        cell: u32,
    ) -> Option<()> {
        let mut holders = agents.all_mut().filter_map(|of| {
            Some(AgentSlot { of_type: of.index, index: *of.agents.listed().at(cell).first()? })
        });
        let holder = access.label(access.id(holders.find(|&holder| holder != slot)?));
        let (placed, cell, name) =
            (access.label(access.id(slot)), self.lattice.cell(cell), &self.head.name);
        access.refuse(|f| write!(f, "{placed} cannot be placed: the cell {cell:?} of `{name}` is full, since {holder} is there"))
    }

    #[inlined]
    pub fn remove(&self, access: Access<'_>, slot: AgentSlot) {
        let contents = &mut *self.contents.borrow_mut();
        if let Some(own) = contents.agents.get_mut(slot.of_type)
            && let Some(from) = own.agents.remove(slot.index)
            && (contents.empty_cells.is_some() || self.head.is_heard.get())
        {
            self.note_removal(access, contents, slot, from);
        }
    }

    #[cold]
    #[inline(never)]
    fn note_removal(
        &self,
        access: Access<'_>,
        contents: &mut Contents,
        slot: AgentSlot,
        from: u32,
    ) {
        self.note_move(access, contents, slot, Some(from), None);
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
            if let Some(cell) = to {
                empty_cells.remove(cell);
            }
            if let Some(cell) = from.filter(|&cell| self.is_exclusive || has_nobody(agents, cell)) {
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
