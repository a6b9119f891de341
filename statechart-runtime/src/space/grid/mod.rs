//! Grids: the calls that make one, ask about it and move agents in it.

mod data;
mod lattice;
mod layer;

use alloc::string::String;
use alloc::vec::Vec;
use core::any::TypeId;
use core::ops::Deref;

use statechart_macros::inlined;

pub(super) use self::data::GridData;
use self::data::{Anybody, Contents, EmptyCells};
pub use self::lattice::Neighbourhood;
use self::lattice::{Area, Lattice};
pub use self::layer::{Layer, LayerValue};
use super::access::{Access, Place, Site};
use super::found::{Found, Results};
use super::{Edges, Handle, Shape, SpaceId};
use crate::agent::id::AgentSlot;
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
        let new = |head| GridData::new(head, Lattice { width, height, edges }, is_exclusive);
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
        GridControl {
            view: GridView::open(Access::of(&self.backend, false), grid),
            dice: self.rng(),
        }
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
pub struct GridView<'a>(Option<(Access<'a>, &'a GridData)>);

#[inlined]
impl<'a> GridView<'a> {
    fn open(access: Option<Access<'a>>, grid: Grid) -> Self {
        let Some(access) = access else { return Self(None) };
        let data = access.open(grid.0, &access.spaces().grids);
        Self(Some((access, data.unwrap_or_else(|| GridData::stand_in(access)))))
    }

    /// The number of a place's cell, and the agent that it was named by.
    fn locate(self, place: impl Place<(i32, i32)>) -> Option<(u32, Option<AgentSlot>)> {
        let (access, grid) = self.0?;
        match place.site().0 {
            Ok(cell) => match grid.lattice.number(cell) {
                Some(number) => Some((number, None)),
                None => grid.refuse_outside(access, cell, None),
            },
            Err(id) => match grid.cell_of(access, id) {
                Some(number) => Some((number, Some(id.slot()))),
                None => access.refuse_absent(id, &grid.head),
            },
        }
    }

    fn area(
        self,
        centre: impl Place<(i32, i32)>,
        around: Neighbourhood,
    ) -> Option<(Area, Option<AgentSlot>)> {
        let (cell, agent) = self.locate(centre)?;
        Some((self.0?.1.lattice.area(cell, around), agent))
    }

    fn cell(self, number: u32) -> (i32, i32) {
        self.0.map_or((0, 0), |(_, grid)| grid.lattice.cell(number))
    }

    /// Its width and height.
    pub fn size(self) -> (u32, u32) {
        self.0.map_or((0, 0), |(_, grid)| (grid.lattice.width, grid.lattice.height))
    }

    /// All its cells, row by row.
    pub fn cells(self) -> impl Iterator<Item = (i32, i32)> + use<> {
        let (width, height) = self.size();
        (0..height as i32).flat_map(move |y| (0..width as i32).map(move |x| (x, y)))
    }

    /// An agent's cell, or `None` if it is not in this grid.
    pub fn position<A: Agent>(self, agent: AgentId<A>) -> Option<(i32, i32)> {
        let (access, grid) = self.0?;
        Some(grid.lattice.cell(grid.cell_of(access, agent.raw)?))
    }

    /// Whether no agent of any type is in a cell.
    pub fn is_empty(self, cell: (i32, i32)) -> bool {
        self.locate(cell).is_some_and(|(cell, _)| self.has_nobody(cell))
    }

    fn has_nobody(self, cell: u32) -> bool {
        self.0.is_some_and(|(access, grid)| {
            access.read_place(&grid.head, TypeId::of::<Anybody>(), cell);
            data::count(&grid.agents(), cell) == 0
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
        let Some(((access, grid), (cell, _))) = self.0.zip(self.locate(at)) else { return 0 };
        access.read_place(&grid.head, TypeId::of::<B>(), cell);
        grid.agents().of::<B>().map_or(0, |of| of.agents.count(cell) as usize)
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
        let (access, grid) = self.0?;
        let cells = || area.runs().flatten().filter(|&cell| Some(cell) != but_cell);
        if access.is_condition() {
            cells().for_each(|cell| access.read_place(&grid.head, TypeId::of::<B>(), cell));
        }
        let agents = grid.agents();
        let of = agents.of::<B>()?;
        let except = but_agent.filter(|slot| slot.of_type == of.index).map(|slot| slot.index);
        let mut found = Found::new(access, of.index);
        if area.box_size() as usize <= 4 * of.agents.slots() {
            cells().for_each(|cell| found.add_all_but(of.agents.at(cell), except));
        } else {
            let inside =
                of.agents.all().filter(|&(_, cell)| Some(cell) != but_cell && area.contains(cell));
            inside.for_each(|(index, _)| found.add_all_but(&[index], except));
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
        let (access, GridData { lattice, .. }) = self.0?;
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
        if let Some((access, grid)) = self.0 {
            grid.place(access, agent.raw, TypeId::of::<A>(), cell);
        }
    }

    /// Takes an agent out of the grid, if it is in it.
    pub fn remove<A: Agent>(self, agent: AgentId<A>) {
        if let Some((access, grid)) = self.0
            && let Some(slot) = access.slot(agent.raw)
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
        self.area(centre, around)?.0.random_cell(self.dice)
    }

    /// Any empty cell, in constant time.
    #[inline]
    pub fn random_empty_cell(self) -> Option<(i32, i32)> {
        let (_, grid) = self.0?;
        let Contents { agents, empty_cells } = &mut *grid.contents.borrow_mut();
        let cells = &empty_cells.get_or_insert_with(|| EmptyCells::of(grid.lattice, agents)).cells;
        Some(self.cell(*self.dice.choose(cells)?))
    }

    /// Any empty one of the [cells around](GridView::cells_around) a place.
    #[inline]
    pub fn random_empty_cell_around(
        self,
        centre: impl Place<(i32, i32)>,
        around: Neighbourhood,
    ) -> Option<(i32, i32)> {
        let (area, _) = self.area(centre, around)?;
        let empty = || area.around().filter(|&cell| self.has_nobody(cell));
        Some(self.cell(empty().nth(self.dice.below(empty().count() as u32) as usize)?))
    }

    /// Any of the [agents at](GridView::agents_at) a place, in constant time.
    pub fn random_agent_at<B: Agent>(self, at: impl Place<(i32, i32)>) -> Option<AgentId<B>> {
        let ((access, grid), (cell, _)) = (self.0?, self.locate(at)?);
        let agents = grid.agents();
        let of = agents.of::<B>()?;
        let index = *match of.agents.at(cell) {
            [] => return None,
            there => self.dice.choose(there)?,
        };
        let slot = AgentSlot { of_type: of.index, index };
        Some(AgentId::new(access.state.agents.id_of(slot, of.agents.generation(index))))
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
        let Lattice { width, height, edges } = self.lattice;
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
