//! Layers: a value for each cell of a grid.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use statechart_macros::inlined;

use super::lattice::{Block, Lattice};
use super::{Grid, GridControl, GridData, GridView, Neighbourhood};
use crate::model::Model;
use crate::space::access::{Access, Place};
use crate::space::{Handle, Head, SpaceId};
use crate::storage::cache::Addresses;

/// One-byte values are compared this many at a time. A layer has as many spare cells at its end.
const WINDOW: usize = 16;

/// What a [`Layer`] can hold: any small value, such as a number, a `bool` or an enum.
pub trait LayerValue: Copy + PartialEq + Default + fmt::Debug + 'static {}

impl<T: Copy + PartialEq + Default + fmt::Debug + 'static> LayerValue for T {}

/// A value of type `T` for each cell of a grid, from [`Model::add_layer`].
/// The default is a stand-in, for a world that is made before its model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layer<T> {
    grid: Handle,
    index: u32,
    value: PhantomData<fn() -> T>,
}

pub(super) struct LayerData {
    pub head: Head,
    grid: Handle,
    pub addresses: Addresses,
    /// How far from an agent it has been read since it was last prefetched, if at all.
    pub reach: Cell<Option<u8>>,
    values: Values,
    /// Shows the value of a cell as `Debug` does.
    show: fn(&Values, usize) -> String,
}

/// A `Vec<Cell<T>>`. For the commonest types, the test that it is of the right one takes no call.
#[repr(u8)]
enum Values {
    Bools(Vec<Cell<bool>>),
    Bytes(Vec<Cell<u8>>),
    Counts(Vec<Cell<u32>>),
    Reals(Vec<Cell<f64>>),
    Other(Box<dyn Any>),
}

impl Values {
    fn new(values: Box<dyn Any>) -> Self {
        (values.downcast().map(|values| Self::Bools(*values)))
            .or_else(|values| values.downcast().map(|values| Self::Bytes(*values)))
            .or_else(|values| values.downcast().map(|values| Self::Counts(*values)))
            .or_else(|values| values.downcast().map(|values| Self::Reals(*values)))
            .unwrap_or_else(Self::Other)
    }

    #[inlined]
    fn of<T: 'static>(&self) -> Option<&[Cell<T>]> {
        macro_rules! if_common {
            ($($variant:ident $type:ty),*) => {$(
                if TypeId::of::<T>() == TypeId::of::<$type>() {
                    let Self::$variant(values) = self else { return None };
                    return <dyn Any>::downcast_ref(values).map(<Vec<_>>::as_slice);
                }
            )*};
        }
        if_common!(Bools bool, Bytes u8, Counts u32, Reals f64);
        let Self::Other(values) = self else { return None };
        values.downcast_ref().map(<Vec<_>>::as_slice)
    }
}

impl LayerData {
    pub fn show(&self, cell: usize) -> String {
        (self.show)(&self.values, cell)
    }
}

fn show<T: LayerValue>(values: &Values, cell: usize) -> String {
    values.of::<T>().map(|values| alloc::format!("{:?}", values[cell].get())).unwrap_or_default()
}

impl<W: 'static> Model<W> {
    /// Gives each cell of a grid a value, which is `initial` until it is [set](GridControl::set).
    pub fn add_layer<T: LayerValue>(
        &mut self,
        grid: Grid,
        name: impl Into<String>,
        initial: T,
    ) -> Layer<T> {
        let access = Access::outside(&self.sim.state);
        let cells = access.open(grid.0, &access.spaces().grids).map(|data| data.lattice.cells());
        let state = &mut self.sim.state;
        let Some((cells, head)) = cells.zip(state.new_head(name.into())) else {
            return Layer::default();
        };
        let values = Box::new(alloc::vec![Cell::new(initial); cells + WINDOW]);
        let (addresses, values) = (Addresses::of(&values, 1), Values::new(values));
        let layers = &mut state.extensions.spaces.grids[grid.0.index()].layers;
        layers.push(LayerData {
            head,
            grid: grid.0,
            addresses,
            reach: Cell::new(None),
            values,
            show: show::<T>,
        });
        Layer { grid: grid.0, index: layers.len() as u32 - 1, value: PhantomData }
    }
}

impl<T> Layer<T> {
    /// Its grid.
    #[inline]
    pub fn grid(self) -> Grid {
        Grid(self.grid)
    }
}

/// How many values in a block equal `wanted`. It has fewer than `WINDOW` columns and rows, so no sum
/// outgrows a byte, and the compiler can do each row with a few vector instructions.
#[inlined]
fn count_in_small_block<T: LayerValue>(
    values: &[Cell<T>],
    stride: u32,
    Block { starts, columns }: Block,
    wanted: T,
) -> usize {
    let (values, mut end) =
        (&values[..starts.end as usize + WINDOW - 1], starts.start as usize + WINDOW);
    let mut sums = [0_u8; WINDOW];
    while let Some(window) = values.get(..end).and_then(<[_]>::last_chunk::<WINDOW>) {
        for column in 0..WINDOW {
            sums[column] = sums[column].wrapping_add((window[column].get() == wanted).into());
        }
        end += stride as usize;
    }
    const MASKS: [[u8; WINDOW]; 2] = [[u8::MAX; WINDOW], [0; WINDOW]];
    let mask = &MASKS.as_flattened()[(WINDOW - columns as usize) % WINDOW..][..WINDOW];
    (0..WINDOW).fold(0_u8, |all, column| all.wrapping_add(sums[column] & mask[column])).into()
}

/// How many values in an area equal `wanted`.
#[inline(never)]
fn count_in_area<T: LayerValue>(
    values: &[Cell<T>],
    lattice: &Lattice,
    centre: u32,
    around: Neighbourhood,
    wanted: T,
) -> usize {
    let count = |run: &[Cell<T>]| run.iter().filter(|value| value.get() == wanted).count();
    lattice
        .area(centre, around)
        .runs()
        .map(|run| count(&values[run.start as usize..run.end as usize]))
        .sum()
}

#[cold]
fn refuse_layer(access: Access<'_>, grid: &GridData, owner: Handle, index: u32) -> Option<()> {
    let owner = access.open(owner, &access.spaces().grids)?;
    let layer = &owner.layers.get(index as usize).or_else(|| access.refuse_handle())?.head.name;
    let (owner, grid) = (&owner.head.name, &grid.head.name);
    access.refuse(|f| write!(f, "the layer `{layer}` belongs to `{owner}`, not to `{grid}`"))
}

#[inlined]
impl<'a> GridView<'a> {
    fn values<T: LayerValue>(
        self,
        layer: Layer<T>,
    ) -> Option<(Access<'a>, &'a LayerData, &'a [Cell<T>])> {
        let (access, grid) = self.opened?;
        let data = grid.layers.get(layer.index as usize).filter(|data| data.grid == layer.grid);
        let Some(data) = data else {
            refuse_layer(access, grid, layer.grid, layer.index);
            return None;
        };
        Some((access, data, data.values.of().or_else(|| access.refuse_handle())?))
    }

    /// A layer's value at a cell, or where an agent is.
    pub fn get<T: LayerValue>(self, layer: Layer<T>, at: impl Place<(i32, i32)>) -> T {
        let Some((access, LayerData { head, reach, .. }, values)) = self.values(layer) else {
            return T::default();
        };
        let Some((cell, agent)) = self.locate(at) else { return T::default() };
        access.read_place(head, TypeId::of::<SpaceId>(), cell);
        reach.set(Some(agent.is_none().into()));
        values[cell as usize].get()
    }

    /// How many of the [cells around](Self::cells_around) a place have this value in a layer.
    pub fn count_around<T: LayerValue>(
        self,
        layer: Layer<T>,
        centre: impl Place<(i32, i32)>,
        around: Neighbourhood,
        value: T,
    ) -> usize {
        let Some((access, LayerData { head, reach, .. }, values)) = self.values(layer) else {
            return 0;
        };
        let Some((centre, _)) = self.locate(centre) else { return 0 };
        let Some((_, grid)) = self.opened else { return 0 };
        let (lattice, Neighbourhood::Moore(radius) | Neighbourhood::VonNeumann(radius)) =
            (&grid.lattice, around);
        reach.set(Some(radius as u8));
        if access.is_condition() {
            let cells = lattice.area(centre, around).around();
            cells.for_each(move |cell| access.read_place(head, TypeId::of::<SpaceId>(), cell));
        }
        let count = if matches!(around, Neighbourhood::Moore(_))
            && size_of::<T>() == 1
            && radius < WINDOW as u32 / 2
            && let Some(block) = lattice.block(centre, radius)
        {
            count_in_small_block(values, lattice.width, block, value)
        } else {
            count_in_area(values, lattice, centre, around, value)
        };
        count - usize::from(values[centre as usize].get() == value)
    }
}

#[inlined]
impl GridControl<'_> {
    /// Changes a layer's value at a cell, or where an agent is.
    pub fn set<T: LayerValue>(self, layer: Layer<T>, at: impl Place<(i32, i32)>, value: T) {
        if let Some((_, LayerData { head, .. }, values)) = self.values(layer)
            && let Some(((access, grid), (cell, _))) = self.opened.zip(self.locate(at))
        {
            replace(access, (grid, head), values, cell, value);
        }
    }

    /// Changes a layer's values in the [cells around](GridView::cells_around) a place.
    pub fn update_around<T: LayerValue>(
        self,
        layer: Layer<T>,
        centre: impl Place<(i32, i32)>,
        around: Neighbourhood,
        change: impl Fn(T) -> T,
    ) {
        let Some((_, LayerData { head, .. }, values)) = self.values(layer) else { return };
        let Some(((access, grid), (centre, _))) = self.opened.zip(self.locate(centre)) else {
            return;
        };
        update_area(access, (grid, head), values, centre, around, change);
    }
}

#[inlined]
fn replace<T: LayerValue>(
    access: Access<'_>,
    (grid, head): (&GridData, &Head),
    values: &[Cell<T>],
    cell: u32,
    value: T,
) {
    if let old = values[cell as usize].replace(value)
        && head.is_heard.get()
        && old != value
    {
        core::hint::cold_path();
        access.note_place_changed(head, TypeId::of::<SpaceId>(), cell);
        access.announce_value(head, grid.lattice.cell(cell), &values[cell as usize].get());
    }
}

#[inline(never)]
fn update_area<T: LayerValue>(
    access: Access<'_>,
    (grid, head): (&GridData, &Head),
    values: &[Cell<T>],
    centre: u32,
    around: Neighbourhood,
    change: impl Fn(T) -> T,
) {
    let lattice = &grid.lattice;
    let is_plain =
        |radius| !head.is_heard.get() && lattice.has_room(lattice.column_and_row(centre), radius);
    match around {
        Neighbourhood::Moore(1) if is_plain(1) => {
            update_square::<T, 3>(values, centre, lattice.width, change)
        }
        Neighbourhood::Moore(2) if is_plain(2) => {
            update_square::<T, 5>(values, centre, lattice.width, change)
        }
        Neighbourhood::Moore(radius)
            if !head.is_heard.get()
                && let Some(Block { starts, columns }) = lattice.block(centre, radius) =>
        {
            for start in starts.step_by(lattice.width as usize) {
                let row = (start..start + columns).filter(|&cell| cell != centre);
                row.for_each(|cell| values[cell as usize].update(&change));
            }
        }
        _ => lattice.area(centre, around).around().for_each(|cell| {
            replace(access, (grid, head), values, cell, change(values[cell as usize].get()));
        }),
    }
}

/// Changes the values of a square but its centre. With a constant side, that is straight-line code.
#[inlined]
fn update_square<T: Copy, const SIDE: usize>(
    values: &[Cell<T>],
    centre: u32,
    stride: u32,
    change: impl Fn(T) -> T,
) {
    let first = centre as usize - SIDE / 2 * (stride as usize + 1);
    for row in 0..SIDE {
        let cells = &values[first + row * stride as usize..][..SIDE];
        for column in (0..SIDE).filter(|&column| (row, column) != (SIDE / 2, SIDE / 2)) {
            cells[column].update(&change);
        }
    }
}
