//! Grids: the calls that make one, ask about it and move agents in it.

mod counting;
mod data;
mod empty_cells;
mod lattice;
mod layer;

use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::ops::Deref;

use statechart_macros::inlined;

pub(super) use self::data::GridData;
use self::data::{Anybody, Contents, FirstDraw};
use self::empty_cells::EmptyCells;
pub use self::lattice::Neighbourhood;
use self::lattice::{Area, Lattice};
pub use self::layer::{Layer, LayerValue};
use super::access::{Access, Caller, Place, Site};
use super::found::{Found, Results};
use super::{Edges, Handle, Shape, SpaceId};
use crate::agent::id::{AgentSlot, RawAgentId};
use crate::agent::{Agent, AgentId, Cx, Dice, Scope, View};
use crate::model::Model;

/// A grid of cells `(x, y)`, counted from `(0, 0)`, from [`Model::add_grid`].
/// The default is a stand-in, for a world that is made before its model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Grid(Handle);

impl Place<(i32, i32)> for (i32, i32) {
    #[inlined]
    fn site(self) -> Site<Self> {
        Site::at(self)
    }
}

impl<W: 'static> Model<W> {
    /// Adds a grid of `(width, height)` cells, each of which takes any number of agents.
    pub fn add_grid(&mut self, name: impl Into<String>, size: (u32, u32), edges: Edges) -> Grid {
        self.new_grid(name.into(), size, edges, false)
    }

    /// [`add_grid`](Self::add_grid), with one agent to a cell at most.
    pub fn add_single_grid(
        &mut self,
        name: impl Into<String>,
        size: (u32, u32),
        edges: Edges,
    ) -> Grid {
        self.new_grid(name.into(), size, edges, true)
    }

    fn new_grid(
        &mut self,
        name: String,
        (width, height): (u32, u32),
        edges: Edges,
        is_exclusive: bool,
    ) -> Grid {
        let new = |head| GridData::new(head, Lattice::new((width, height), edges), is_exclusive);
        Grid(self.sim.state.add_space(name, |spaces| &mut spaces.grids, new))
    }

    /// A grid, to read. To change it, go through [`with`](Self::with).
    pub fn grid(&self, grid: Grid) -> GridView<'_> {
        GridView::open(Some(Access::outside(&self.sim.state)), grid)
    }
}

impl<'a, S: Scope> Cx<'a, S> {
    /// A grid, to read, to draw from and to change.
    #[inlined]
    pub fn grid(&self, grid: Grid) -> GridControl<'a> {
        let view = GridView::open(Access::of(&self.backend, false), grid);
        let caller = view.opened.map_or(Caller::UNKNOWN, |_| Caller::of(&self.backend));
        GridControl { view: GridView { caller, ..view }, dice: self.rng() }
    }
}

impl<'a, S: Scope> View<'a, S> {
    /// A grid, to read.
    #[inlined]
    pub fn grid(&self, grid: Grid) -> GridView<'a> {
        GridView::open(Access::of(&self.backend, true), grid)
    }
}

/// A grid as it is now. Asking about a cell outside it, or around an agent that is not in it, ends
/// the run.
#[derive(Clone, Copy)]
pub struct GridView<'a> {
    opened: Option<(Access<'a>, &'a GridData)>,
    caller: Caller<'a>,
}

#[inlined]
impl<'a> GridView<'a> {
    fn open(access: Option<Access<'a>>, grid: Grid) -> Self {
        let Some(access) = access else { return Self { opened: None, caller: Caller::UNKNOWN } };
        let data = access
            .open(grid.0, &access.spaces().grids)
            .unwrap_or_else(|| GridData::stand_in(access));
        Self { opened: Some((access, data)), caller: Caller::UNKNOWN }
    }

    fn slot(self, id: RawAgentId) -> Option<AgentSlot> {
        self.caller.slot(self.opened?.0, id)
    }

    /// Ends the run if the agent has been despawned.
    fn live_slot(self, id: RawAgentId) -> Option<AgentSlot> {
        let (access, grid) = self.opened?;
        self.slot(id).or_else(|| access.refuse_absent(id, &grid.head))
    }

    fn cell_of(self, slot: AgentSlot) -> Option<u32> {
        let (access, grid) = self.opened?;
        access.read_position(&grid.head, slot);
        grid.cell_of(slot)
    }

    /// The number of a place's cell, and the agent that it was named by.
    fn locate(self, place: impl Place<(i32, i32)>) -> Option<(u32, Option<AgentSlot>)> {
        let (access, grid) = self.opened?;
        match place.site().0 {
            Ok(cell) => Some((grid.number(access, cell, None)?, None)),
            Err(id) => {
                let slot = self.live_slot(id)?;
                let number = self
                    .cell_of(slot)
                    .or_else(|| access.refuse_absent(access.id(slot), &grid.head))?;
                Some((number, Some(slot)))
            }
        }
    }

    fn area(
        self,
        centre: impl Place<(i32, i32)>,
        around: Neighbourhood,
    ) -> Option<(Area, Option<AgentSlot>)> {
        let (cell, agent) = self.locate(centre)?;
        Some((self.opened?.1.lattice.area(cell, around), agent))
    }

    fn cell(self, number: u32) -> (i32, i32) {
        self.opened.map_or((0, 0), |(_, grid)| grid.lattice.cell(number))
    }

    /// Its width and height.
    pub fn size(self) -> (u32, u32) {
        self.opened.map_or((0, 0), |(_, grid)| (grid.lattice.width, grid.lattice.height))
    }

    /// All its cells, row by row.
    pub fn cells(self) -> impl Iterator<Item = (i32, i32)> + use<> {
        let (width, height) = self.size();
        (0..height as i32).flat_map(move |y| (0..width as i32).map(move |x| (x, y)))
    }

    /// An agent's cell, or `None` if it is not in this grid.
    pub fn position<A: Agent>(self, agent: AgentId<A>) -> Option<(i32, i32)> {
        Some(self.cell(self.cell_of(self.slot(agent.raw)?)?))
    }

    /// Whether no agent of any type is in a cell.
    pub fn is_empty(self, cell: (i32, i32)) -> bool {
        self.locate(cell).is_some_and(|(cell, _)| self.has_nobody(cell))
    }

    fn has_nobody(self, cell: u32) -> bool {
        self.opened.is_some_and(|(access, grid)| {
            access.read_place(&grid.head, TypeId::of::<Anybody>(), cell);
            grid.contents.borrow_mut().is_empty(cell)
        })
    }

    /// The cells around a place, without its own.
    pub fn cells_around<P: Place<(i32, i32)>>(
        self,
        centre: P,
        around: Neighbourhood,
    ) -> impl Iterator<Item = (i32, i32)> + use<'a, P> {
        let area = self.area(centre, around);
        area.into_iter().flat_map(|(area, _)| area.around()).map(move |cell| self.cell(cell))
    }

    /// The agents of type `B` in a cell, or in the cell of an agent and so with that agent.
    pub fn agents_at<B: Agent>(
        self,
        at: impl Place<(i32, i32)>,
    ) -> impl ExactSizeIterator<Item = AgentId<B>> {
        let area = self.area(at, Neighbourhood::Moore(0));
        Results::of(area.and_then(|(area, _)| self.gather::<B>(area, None, None))).ids()
    }

    /// How many [`agents_at`](Self::agents_at) gives, in constant time.
    pub fn count_at<B: Agent>(self, at: impl Place<(i32, i32)>) -> usize {
        let Some(((access, grid), (cell, _))) = self.opened.zip(self.locate(at)) else { return 0 };
        access.read_place(&grid.head, TypeId::of::<B>(), cell);
        grid.agents().of_mut::<B>().map_or(0, |of| of.agents.listed().count(cell) as usize)
    }

    /// The agents of type `B` in a neighbourhood. Nothing is its own neighbour: around a cell, those
    /// in that cell are left out, and around an agent only that agent is.
    pub fn neighbours<B: Agent>(
        self,
        centre: impl Place<(i32, i32)>,
        around: Neighbourhood,
    ) -> impl ExactSizeIterator<Item = AgentId<B>> {
        let found = self.area(centre, around).and_then(|(area, agent)| {
            self.gather::<B>(area, agent, agent.is_none().then(|| area.centre()))
        });
        Results::of(found).ids()
    }

    #[inline]
    fn gather<B: Agent>(
        self,
        area: Area,
        but_agent: Option<AgentSlot>,
        but_cell: Option<u32>,
    ) -> Option<Found<'a>> {
        let (access, grid) = self.opened?;
        let cells = || area.runs().flatten().filter(|&cell| Some(cell) != but_cell);
        if access.is_condition() {
            cells().for_each(|cell| access.read_place(&grid.head, TypeId::of::<B>(), cell));
        }
        let mut agents = grid.agents();
        let of = agents.of_mut::<B>()?;
        let except = but_agent.filter(|slot| slot.of_type == of.index).map(|slot| slot.index);
        let mut found = Found::new(access, of.index);
        if area.box_size() as usize <= 4 * of.agents.slots() {
            let lists = of.agents.listed();
            for there in cells().map(|cell| lists.at(cell)) {
                let before = found.hits().len;
                found.hits().add_all_but(there, except);
                if there.len() > 1 {
                    found.hits().as_mut_slice()[before..].sort_unstable_by_key(|hit| hit.index);
                }
            }
        } else {
            let inside =
                of.agents.all().filter(|&(_, cell)| Some(cell) != but_cell && area.contains(cell));
            inside.for_each(|(index, _)| found.hits().add_all_but(&[index], except));
        }
        Some(found)
    }

    /// A shortest path through the cells that are `open`, with both its ends, or `None` if there is
    /// none. The start need not be open. `steps` is `VonNeumann(1)`, or `Moore(1)` to allow diagonal
    /// steps, which are √2 long and cut no corner of a cell that is not open.
    #[inline]
    pub fn path(
        self,
        from: impl Place<(i32, i32)>,
        to: impl Place<(i32, i32)>,
        steps: Neighbourhood,
        mut open: impl FnMut((i32, i32)) -> bool,
    ) -> Option<Vec<(i32, i32)>> {
        let (access, GridData { lattice, .. }) = self.opened?;
        if !matches!(steps, Neighbourhood::Moore(1) | Neighbourhood::VonNeumann(1)) {
            return access.refuse(|f| {
                write!(f, "the steps of a path are `Moore(1)` or `VonNeumann(1)`, not `{steps:?}`")
            });
        }
        let ends = (self.locate(from)?.0, self.locate(to)?.0);
        let path = lattice
            .path(ends, steps == Neighbourhood::Moore(1), |cell| open(lattice.cell(cell)))?;
        Some(path.into_iter().map(|cell| lattice.cell(cell)).collect())
    }
}

/// A [`GridView`] that can also move agents, change layers, and draw from its code's random stream.
#[derive(Clone, Copy)]
pub struct GridControl<'a> {
    view: GridView<'a>,
    dice: Dice<'a>,
}

impl<'a> Deref for GridControl<'a> {
    type Target = GridView<'a>;

    #[inlined]
    fn deref(&self) -> &GridView<'a> {
        &self.view
    }
}

#[inlined]
impl GridControl<'_> {
    /// Puts an agent into a cell, from wherever it was. A full cell ends the run.
    pub fn place<A: Agent>(self, agent: AgentId<A>, cell: (i32, i32)) {
        let Some((access, grid)) = self.opened else { return };
        let Some(slot) = self.live_slot(agent.raw) else { return };
        let placed = grid.quietly(slot.of_type, |own| {
            own.put_in_room(slot.index, grid.lattice.inside(cell)?).then_some(())
        });
        if placed.is_none() {
            core::hint::cold_path();
            grid.place::<A>(access, slot, cell);
        }
    }

    /// Takes an agent out of the grid, if it is in it.
    pub fn remove<A: Agent>(self, agent: AgentId<A>) {
        if let Some((access, grid)) = self.opened
            && let Some(slot) = self.slot(agent.raw)
        {
            grid.remove(access, slot);
        }
    }

    /// Any cell.
    pub fn random_cell(self) -> (i32, i32) {
        let (width, height) = self.size();
        self.cell(self.dice.below(width * height))
    }

    /// Any of the [cells around](GridView::cells_around) a place.
    pub fn random_cell_around(
        self,
        centre: impl Place<(i32, i32)>,
        around: Neighbourhood,
    ) -> Option<(i32, i32)> {
        let ((_, grid), (centre, _)) = (self.opened?, self.locate(centre)?);
        Some(self.cell(grid.lattice.random_cell_around(centre, around, self.dice.fork())?))
    }

    /// Moves an agent to any of the [cells around](GridView::cells_around) it that has room, and gives
    /// that cell. If there is none, it stays.
    pub fn random_walk<A: Agent>(
        self,
        agent: AgentId<A>,
        around: Neighbourhood,
    ) -> Option<(i32, i32)> {
        let ((access, grid), slot) = (self.opened?, self.live_slot(agent.raw)?);
        if self.caller.is(agent.raw) && !self.dice.0.has_drawn() {
            grid.first_draw.set(FirstDraw::Walk(around));
        }
        let key = self.dice.fork();
        let walked = grid.quietly(slot.of_type, |own| {
            own.move_on(slot.index, |from| grid.lattice.random_cell_around(from, around, key))
        });
        let to = walked.or_else(|| {
            core::hint::cold_path();
            grid.walk::<A>(access, slot, around, key).cell()
        });
        Some(grid.lattice.cell(to?))
    }

    /// Any empty cell, in constant time.
    pub fn random_empty_cell(self) -> Option<(i32, i32)> {
        let (_, grid) = self.opened?;
        if !self.dice.0.has_drawn() {
            grid.first_draw.set(FirstDraw::EmptyCell);
        }
        let Contents { agents, empty_cells } = &mut *grid.contents.borrow_mut();
        let empty = empty_cells.get_or_insert_with(|| EmptyCells::of(grid.lattice, agents));
        Some(self.cell(empty.draw(self.dice)?))
    }

    /// Any empty one of the [cells around](GridView::cells_around) a place.
    pub fn random_empty_cell_around(
        self,
        centre: impl Place<(i32, i32)>,
        around: Neighbourhood,
    ) -> Option<(i32, i32)> {
        let ((_, grid), (centre, _)) = (self.opened?, self.locate(centre)?);
        Some(self.cell(grid.random_empty_cell_around(centre, around, self.dice.fork())?))
    }

    /// Any of the [agents at](GridView::agents_at) a place, in constant time.
    pub fn random_agent_at<B: Agent>(self, at: impl Place<(i32, i32)>) -> Option<AgentId<B>> {
        let ((access, grid), (cell, _)) = (self.opened?, self.locate(at)?);
        let mut agents = grid.agents();
        let of = agents.of_mut::<B>()?;
        let lists = of.agents.ordered();
        if lists.is_empty(cell) {
            return None;
        }
        let index = *self.dice.choose(lists.at(cell))?;
        Some(AgentId::new(access.id(AgentSlot { of_type: of.index, index })))
    }

    /// Any of the [neighbours](GridView::neighbours).
    #[inline]
    pub fn random_neighbour<B: Agent>(
        self,
        centre: impl Place<(i32, i32)>,
        around: Neighbourhood,
    ) -> Option<AgentId<B>> {
        let mut all = self.neighbours(centre, around);
        all.nth(self.dice.below(all.len() as u32) as usize)
    }
}

impl GridData {
    pub fn shape(&self) -> Shape {
        let Lattice { width, height, edges, .. } = self.lattice;
        let layers = self.layers.iter().map(|layer| (layer.head.id, layer.head.name.clone()));
        Shape::Grid { size: (width, height), edges, layers: layers.collect() }
    }

    pub fn heads(&self) -> impl Iterator<Item = &super::Head> {
        self.layers.iter().map(|layer| &layer.head).chain([&self.head])
    }

    /// A layer's values as text, row by row, if it is one of this grid's.
    pub fn layer_values(&self, id: SpaceId) -> Option<impl Iterator<Item = String>> {
        let layer = self.layers.iter().find(|layer| layer.head.id == id)?;
        Some((0..self.lattice.cells()).map(|cell| layer.show(cell)))
    }
}
