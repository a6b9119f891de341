//! Layers: a value for each cell of a grid.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use statechart_macros::inlined;

use super::lattice::Lattice;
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
    index: u16,
    value: PhantomData<fn() -> T>,
}

pub(super) struct LayerData {
    pub head: Head,
    grid: Handle,
    pub addresses: Addresses,
    /// A `Vec<Cell<T>>`.
    values: Box<dyn Any>,
    /// Shows the value of a cell as `Debug` does.
    show: fn(&dyn Any, usize) -> String,
}

impl LayerData {
    pub fn show(&self, cell: usize) -> String {
        (self.show)(&*self.values, cell)
    }
}

fn show<T: LayerValue>(values: &dyn Any, cell: usize) -> String {
    let values = values.downcast_ref::<Vec<Cell<T>>>();
    values.map(|values| alloc::format!("{:?}", values[cell].get())).unwrap_or_default()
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
        let addresses = Addresses::of(&values, 1);
        let layers = &mut state.extensions.spaces.grids[usize::from(grid.0.index)].layers;
        layers.push(LayerData { head, grid: grid.0, addresses, values, show: show::<T> });
        Layer { grid: grid.0, index: layers.len() as u16 - 1, value: PhantomData }
    }
}

impl<T> Layer<T> {
    /// Its grid.
    #[inline]
    pub fn grid(self) -> Grid {
        Grid(self.grid)
    }
}

/// How many values in a box equal `wanted`. It has fewer than `WINDOW` columns and rows, so no sum
/// outgrows a byte, and the compiler can do each row with a few vector instructions.
#[inlined]
fn count_in_small_box<T: LayerValue>(
    values: &[Cell<T>],
    stride: usize,
    (columns, rows): (u32, u32),
    wanted: T,
) -> usize {
    const MASKS: [[u8; WINDOW]; 2] = [[u8::MAX; WINDOW], [0; WINDOW]];
    let mut sums = [0_u8; WINDOW];
    for row in 0..rows as usize {
        let window = &values[row * stride..][..WINDOW];
        for column in 0..WINDOW {
            sums[column] = sums[column].wrapping_add((window[column].get() == wanted).into());
        }
    }
    let mask = &MASKS.as_flattened()[WINDOW - columns as usize..][..WINDOW];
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
fn refuse_layer(access: Access<'_>, grid: &GridData, owner: Handle, index: u16) -> Option<()> {
    let owner = access.open(owner, &access.spaces().grids)?;
    let layer = &owner.layers.get(usize::from(index)).or_else(|| access.refuse_handle())?.head.name;
    let (owner, grid) = (&owner.head.name, &grid.head.name);
    access.refuse(|f| write!(f, "the layer `{layer}` belongs to `{owner}`, not to `{grid}`"))
}

#[inlined]
impl<'a> GridView<'a> {
    fn values<T: LayerValue>(
        self,
        layer: Layer<T>,
    ) -> Option<(Access<'a>, &'a Head, &'a [Cell<T>])> {
        let (access, grid) = self.0?;
        let data = grid.layers.get(usize::from(layer.index)).filter(|data| data.grid == layer.grid);
        let Some(data) = data else {
            refuse_layer(access, grid, layer.grid, layer.index);
            return None;
        };
        let values: Option<&Vec<Cell<T>>> = data.values.downcast_ref();
        Some((access, &data.head, values.or_else(|| access.refuse_handle())?))
    }

    /// A layer's value at a cell, or where an agent is.
    pub fn get<T: LayerValue>(self, layer: Layer<T>, at: impl Place<(i32, i32)>) -> T {
        let Some((access, head, values)) = self.values(layer) else { return T::default() };
        let Some((cell, _)) = self.locate(at) else { return T::default() };
        access.read_place(head, TypeId::of::<SpaceId>(), cell);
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
        let Some((access, head, values)) = self.values(layer) else { return 0 };
        let Some((centre, _)) = self.locate(centre) else { return 0 };
        let Some((_, GridData { lattice, .. })) = self.0 else { return 0 };
        if access.is_condition() {
            let cells = lattice.area(centre, around).around();
            cells.for_each(|cell| access.read_place(head, TypeId::of::<SpaceId>(), cell));
        }
        let count = match lattice.area(centre, around).as_box() {
            Some((first, columns, rows))
                if size_of::<T>() == 1 && (columns | rows) < WINDOW as u32 =>
            {
                count_in_small_box(
                    &values[first as usize..],
                    lattice.width as usize,
                    (columns, rows),
                    value,
                )
            }
            _ => count_in_area(values, lattice, centre, around, value),
        };
        count - usize::from(values[centre as usize].get() == value)
    }
}

impl GridControl<'_> {
    /// Changes a layer's value at a cell, or where an agent is.
    #[inlined]
    pub fn set<T: LayerValue>(self, layer: Layer<T>, at: impl Place<(i32, i32)>, value: T) {
        if let Some((access, head, values)) = self.values(layer)
            && let Some((cell, _)) = self.locate(at)
            && let old = values[cell as usize].replace(value)
            && head.is_heard.get()
            && old != value
        {
            core::hint::cold_path();
            access.note_place_changed(head, TypeId::of::<SpaceId>(), cell);
            access.announce_value(head, self.cell(cell), &values[cell as usize].get());
        }
    }
}
