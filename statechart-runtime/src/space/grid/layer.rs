//! Layers: a value for each cell of a grid.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::Cell;
use core::fmt;
use core::hint::black_box;
use core::marker::PhantomData;

use statechart_macros::inlined;

use super::lattice::{Block, Lattice};
use super::{Grid, GridControl, GridData, GridView, Neighbourhood};
use crate::model::Model;
use crate::space::access::{Access, Place};
use crate::space::{Handle, Head, SpaceId};
use crate::storage::cache::Addresses;

/// One-byte values are compared this many at a time. A layer has spare cells at its end, so that a
/// window can begin at any real one and at no other.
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
    /// Since it was last prefetched.
    pub reach: Cell<Reach>,
    values: Values,
    /// Shows the value of a cell as `Debug` does.
    show: fn(&Values, usize) -> String,
}

/// How far from an agent a layer has been read.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Reach(u8);

impl Reach {
    pub const UNREAD: Self = Self(u8::MAX);
    /// At a cell that was given by its coordinates.
    pub const SOME_CELL: Self = Self(u8::MAX - 1);

    #[inline]
    pub fn radius(self) -> Option<u32> {
        (self != Self::SOME_CELL).then_some(self.0.into())
    }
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
        downcast::<Vec<Cell<T>>>(values.as_ref()).map(Vec::as_slice)
    }
}

/// `downcast_ref`, mostly without its call. A type can have several vtables, but where this one is
/// that which the compiler would use itself, it knows the answer.
#[inlined]
fn downcast<T: Any>(any: &dyn Any) -> Option<&T> {
    #[cold]
    #[inline(never)]
    fn ask<T: Any>(any: &dyn Any) -> Option<&T> {
        any.downcast_ref()
    }
    let expected: *const dyn Any = core::ptr::from_ref(any).cast::<T>();
    if core::ptr::eq(any, expected) { any.downcast_ref() } else { ask(any) }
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
        let values = Box::new(alloc::vec![Cell::new(initial); cells + WINDOW - 1]);
        let (addresses, values) = (Addresses::of(&values, 1), Values::new(values));
        let layers = &mut state.extensions.spaces.grids[grid.0.index()].layers;
        layers.push(LayerData {
            head,
            grid: grid.0,
            addresses,
            reach: Cell::new(Reach::UNREAD),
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

/// How many one-byte values in a block equal `wanted`, unless its last row is beyond the grid's.
/// It has fewer than `WINDOW` columns and rows, so no sum outgrows a byte, and the compiler can do
/// each row with a few vector instructions.
#[inlined]
fn count_in_small_block<T: LayerValue>(
    values: &[Cell<T>],
    stride: u32,
    Block { first, last_row, columns }: Block,
    wanted: T,
) -> Option<usize> {
    let (values, mut end) = (values.get(..last_row as usize + WINDOW)?, first as usize + WINDOW);
    let mut sums = [0_u8; WINDOW];
    while let Some(window) = values.get(..end).and_then(<[_]>::last_chunk::<WINDOW>) {
        for column in 0..WINDOW {
            sums[column] = sums[column].wrapping_add((window[column].get() == wanted).into());
        }
        end += stride as usize;
    }
    const MASKS: [[u8; WINDOW]; 2] = [[u8::MAX; WINDOW], [0; WINDOW]];
    // If the compiler knew the mask, it would pick the columns out one by one.
    let mask = &MASKS.as_flattened()[WINDOW - black_box(columns) as usize % WINDOW..][..WINDOW];
    Some((0..WINDOW).fold(0_u8, |all, column| all.wrapping_add(sums[column] & mask[column])).into())
}

/// The radius of a neighbourhood, if it can be [counted as a block](count_in_small_block).
#[inlined]
fn small_square<T>(around: Neighbourhood) -> Option<u32> {
    let Neighbourhood::Moore(radius) = around else { return None };
    (size_of::<T>() == 1 && radius < WINDOW as u32 / 2).then_some(radius)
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
    let block = small_square::<T>(around).and_then(|radius| lattice.block(centre, radius));
    if let Some(count) =
        block.and_then(|it| count_in_small_block(values, lattice.width, it, wanted))
    {
        return count;
    }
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
        reach.set(if agent.is_some() { Reach(0) } else { Reach::SOME_CELL });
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
        reach.set(Reach(radius as u8));
        if access.is_condition() {
            let cells = lattice.area(centre, around).around();
            cells.for_each(move |cell| access.read_place(head, TypeId::of::<SpaceId>(), cell));
        }
        let count = if let Some(radius) = small_square::<T>(around)
            && let Some(block) = lattice.block_without_bottom(centre, radius)
            && let Some(count) = count_in_small_block(values, lattice.width, block, value)
        {
            count
        } else {
            core::hint::cold_path();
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
    let old = values[cell as usize].replace(value);
    if head.is_heard.get() {
        announce_change(access, (grid, head), cell, [old, value]);
    }
}

/// Comparing the values here keeps a branch that is hard to predict out of the common case.
#[cold]
#[inline(never)]
fn announce_change<T: LayerValue>(
    access: Access<'_>,
    (grid, head): (&GridData, &Head),
    cell: u32,
    [old, new]: [T; 2],
) {
    if old != new {
        access.note_place_changed(head, TypeId::of::<SpaceId>(), cell);
        access.announce_value(head, grid.lattice.cell(cell), &new);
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
    match around {
        Neighbourhood::Moore(radius)
            if !head.is_heard.get()
                && let Some(Block { first, last_row, columns }) = lattice.block(centre, radius) =>
        {
            let (kept, stride) = (centre as usize, lattice.width as usize);
            for start in (first as usize..last_row as usize + 1).step_by(stride) {
                let row = (start..).zip(&values[start..][..columns as usize]);
                row.filter(|&(cell, _)| cell != kept).for_each(|(_, value)| value.update(&change));
            }
        }
        _ => lattice.area(centre, around).around().for_each(|cell| {
            replace(access, (grid, head), values, cell, change(values[cell as usize].get()));
        }),
    }
}
