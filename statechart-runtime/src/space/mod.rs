//! Spaces for agents to be in: a [`Grid`] of cells, a continuous [`Plane`], and a [`Network`].
//!
//! A model owns its spaces, and gives out small handles to them. `cx.grid(handle)`, `cx.plane(..)`
//! and `cx.network(..)` open one: to read in a condition or from the model, and also to change in a
//! block or closure. Changes take effect at once. The manual's page is `docs/space.md`.

mod access;
mod by_type;
mod found;
mod grid;
mod network;
mod observe;
mod occupancy;
mod paths;
mod plane;
mod point;
mod trip;

use alloc::string::String;
use alloc::vec::Vec;
use core::cell::{Cell, OnceCell, RefCell};

pub use petgraph;
pub use petgraph::graph::NodeIndex;
use statechart_macros::inlined;

use self::access::Access;
pub use self::access::Place;
use self::found::Buffers;
pub use self::found::{Finding, Near};
use self::grid::GridData;
pub use self::grid::Neighbourhood::{Moore, VonNeumann};
pub use self::grid::{Grid, GridControl, GridView, Layer, LayerValue, Neighbourhood};
use self::network::NetworkData;
pub use self::network::{Location, Network, NetworkControl, NetworkView};
use self::observe::SpaceObserver;
pub use self::observe::{Movement, Position, Shape, SpaceEvent, SpaceInfo};
use self::plane::PlaneData;
pub use self::plane::{Plane, PlaneControl, PlaneView};
pub use self::point::Point;
pub use self::trip::Terrain;
use self::trip::Trips;
pub(crate) use self::trip::{Destination, Goal, Leg, halt};
use crate::agent::ErrorKind;
use crate::agent::id::{AgentSlot, ModelTag, TypeIndex};
use crate::agent::random::Stream;
use crate::model::ModelState;
use crate::storage::cache::Addresses;

/// What lies beyond the edges of a grid or a plane.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Edges {
    /// Nothing: a position out there is an error.
    Bounded,
    /// The opposite side, as on a torus: a position out there is wrapped.
    Wrapped,
}

/// Names a space or a layer in its model.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SpaceId(pub(crate) u16);

/// What every public handle is: the tag of its model, and its position among that model's spaces of
/// its kind. It is one word, so that it takes one comparison. The default belongs to no model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct Handle(u32);

#[inlined]
impl Handle {
    fn new(model: ModelTag, index: u16) -> Self {
        Self(u32::from(model.0) << 16 | u32::from(index))
    }

    fn index(self) -> usize {
        usize::from(self.0 as u16)
    }
}

/// What all spaces and layers have.
struct Head {
    id: SpaceId,
    /// Its own, or for a layer that of its grid.
    handle: Handle,
    name: String,
    /// A condition has read it or an observer is attached, so its changes have to be announced.
    is_heard: Cell<bool>,
}

impl Head {
    /// Of a space that is not among the model's.
    fn unlisted() -> Self {
        Self {
            id: SpaceId(u16::MAX),
            handle: Handle::default(),
            name: String::new(),
            is_heard: Cell::new(false),
        }
    }
}

/// A grid, a plane or a network.
trait Space {
    fn head(&self) -> &Head;
}

/// The item at an index, if it is the wanted one. Mostly that is the first, and testing that apart
/// lets the processor go on before the index has arrived.
#[inlined]
fn look_up<T>(all: &[T], index: usize, is_wanted: impl Fn(&T) -> bool) -> Option<&T> {
    match all.first() {
        Some(first) if is_wanted(first) => Some(first),
        _ => {
            core::hint::cold_path();
            all.get(index).filter(|item| is_wanted(item))
        }
    }
}

#[derive(Default)]
pub(crate) struct Spaces {
    grids: Vec<GridData>,
    planes: Vec<PlaneData>,
    networks: Vec<NetworkData>,
    has_more_than_a_grid: bool,
    /// How many ids have been given out.
    ids: u16,
    /// What a bad handle opens, once that has ended the run. It spares every call a test.
    no_grid: OnceCell<GridData>,
    no_plane: OnceCell<PlaneData>,
    buffers: Buffers,
    trips: RefCell<Trips>,
    observers: RefCell<Vec<SpaceObserver>>,
}

impl ModelState {
    /// Gives a new space or layer its id. `None` if there are too many, which ends the run.
    fn new_head(&mut self, name: String, handle: Handle) -> Option<Head> {
        let spaces = &mut self.extensions.spaces;
        let Some(ids) = spaces.ids.checked_add(1) else {
            self.fail(None, ErrorKind::Misuse("a model takes 65,535 spaces and layers at most"));
            return None;
        };
        let id = SpaceId(core::mem::replace(&mut spaces.ids, ids));
        Some(Head { id, handle, name, is_heard: Cell::new(!spaces.observers.get_mut().is_empty()) })
    }

    /// Adds a space to the list of its kind.
    fn add_space<D>(
        &mut self,
        name: String,
        list: fn(&mut Spaces) -> &mut Vec<D>,
        new: impl FnOnce(Head) -> Result<D, String>,
    ) -> Handle {
        let handle = Handle::new(self.agents.tag, list(&mut self.extensions.spaces).len() as u16);
        match self.new_head(name, handle).map(new) {
            Some(Ok(space)) => {
                let spaces = &mut self.extensions.spaces;
                list(spaces).push(space);
                spaces.has_more_than_a_grid =
                    spaces.grids.len() > 1 || spaces.planes.len() + spaces.networks.len() > 0;
                return handle;
            }
            Some(Err(text)) => _ = self.fail(None, ErrorKind::BadArgument(text)),
            None => {}
        }
        Handle::default()
    }
}

impl Spaces {
    #[inline]
    pub fn is_empty(&self) -> bool {
        self.ids == 0
    }

    /// How many spaces and layers there are.
    #[cfg(feature = "replay")]
    pub fn len(&self) -> usize {
        self.ids.into()
    }

    /// An agent has completed, or is being despawned.
    #[inlined]
    pub fn remove_everywhere(&self, state: &ModelState, slot: AgentSlot) {
        let access = Access::outside(state);
        if let Some(first) = self.grids.first() {
            first.remove(access, slot);
        }
        if self.has_more_than_a_grid {
            self.remove_from_the_rest(access, slot);
        }
    }

    #[cold]
    #[inline(never)]
    fn remove_from_the_rest(&self, access: Access<'_>, slot: AgentSlot) {
        for grid in self.grids.iter().skip(1) {
            grid.remove(access, slot);
        }
        for plane in &self.planes {
            plane.remove(access, slot);
        }
        for network in &self.networks {
            network.remove(access, slot);
        }
    }

    #[inline]
    pub fn prefetch_surroundings<const N: usize>(
        &self,
        of_type: TypeIndex,
        indices: [u32; N],
        streams: impl Fn(usize) -> Stream,
        meet: impl Fn(AgentSlot),
    ) {
        self.grids
            .iter()
            .for_each(|grid| grid.prefetch_surroundings(of_type, indices, &streams, &meet));
        self.planes.iter().for_each(|plane| plane.prefetch_surroundings(of_type, &indices));
    }

    /// Where the first two grids or planes with agents of a type keep their positions, for prefetching.
    pub fn addresses(&self, of_type: TypeIndex) -> [Addresses; 2] {
        let in_grids = self.grids.iter().filter_map(|grid| grid.addresses(of_type));
        let in_planes = self.planes.iter().filter_map(|plane| plane.addresses(of_type));
        let mut all = in_grids.chain(in_planes);
        [(); 2].map(|()| all.next().unwrap_or_default())
    }
}
