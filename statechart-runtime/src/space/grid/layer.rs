//! Layers: a value for each cell of a grid.

use alloc::boxed::Box;
use alloc::string::String;
use core::any::{Any, TypeId};
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use statechart_macros::inlined;

use super::counting::{Tally, Values};
use super::lattice::Block;
use super::{Grid, GridControl, GridData, GridView, Neighbourhood};
use crate::model::Model;
use crate::space::access::{Access, Place};
use crate::space::{Handle, Head, SpaceId, look_up};
use crate::storage::cache::Addresses;

/// What a [`Layer`] can hold: any small value, such as a number, a `bool` or an enum.
pub trait LayerValue: Copy + PartialEq + Default + fmt::Debug + 'static {}

impl<T: Copy + PartialEq + Default + fmt::Debug + 'static> LayerValue for T {}

/// A value of type `T` for each cell of a grid, from [`Model::add_layer`].
/// The default is a stand-in, for a world that is made before its model.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Layer<T> {
    key: LayerKey,
    value: PhantomData<fn() -> T>,
}

/// The handle of a layer's grid, and its position among that grid's layers. It is one word, so that
/// it takes one comparison.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
struct LayerKey(u64);

#[inlined]
impl LayerKey {
    fn new(grid: Handle, index: usize) -> Self {
        Self(u64::from(grid.0) << 32 | index as u64)
    }

    fn grid(self) -> Handle {
        Handle((self.0 >> 32) as u32)
    }

    fn index(self) -> usize {
        self.0 as u32 as usize
    }
}

pub(super) struct LayerData {
    pub head: Head,
    key: LayerKey,
    pub addresses: Addresses,
    /// Since it was last prefetched.
    pub reach: Cell<Reach>,
    pub tally: Tally,
    values: AnyValues,
    /// Shows the value of a cell as `Debug` does.
    show: fn(&AnyValues, usize) -> String,
}

/// How far from an agent a layer has been read.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Reach(u8);

impl Reach {
    pub const UNREAD: Self = Self(u8::MAX);
    /// At a cell that was given by its coordinates.
    pub const SOME_CELL: Self = Self(u8::MAX - 1);
    /// Only in its tally.
    pub const TALLY: Self = Self(u8::MAX - 2);

    #[inline]
    pub fn radius(self) -> Option<u32> {
        (self != Self::SOME_CELL).then_some(self.0.into())
    }
}

/// [`Values`] of any type. For the commonest, the test that it is the right one takes no call.
#[repr(u8)]
enum AnyValues {
    Bools(Values<bool>),
    Bytes(Values<u8>),
    Counts(Values<u32>),
    Reals(Values<f64>),
    Other(Box<dyn Any>),
}

impl AnyValues {
    fn new(values: Box<dyn Any>) -> Self {
        (values.downcast().map(|values| Self::Bools(*values)))
            .or_else(|values| values.downcast().map(|values| Self::Bytes(*values)))
            .or_else(|values| values.downcast().map(|values| Self::Counts(*values)))
            .or_else(|values| values.downcast().map(|values| Self::Reals(*values)))
            .unwrap_or_else(Self::Other)
    }

    #[inlined]
    fn of<T: 'static>(&self) -> Option<&Values<T>> {
        macro_rules! if_common {
            ($($variant:ident $type:ty),*) => {$(
                if TypeId::of::<T>() == TypeId::of::<$type>() {
                    let Self::$variant(values) = self else { return None };
                    return <dyn Any>::downcast_ref(values);
                }
            )*};
        }
        if_common!(Bools bool, Bytes u8, Counts u32, Reals f64);
        let Self::Other(values) = self else { return None };
        downcast(values.as_ref())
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

fn show<T: LayerValue>(values: &AnyValues, cell: usize) -> String {
    values
        .of::<T>()
        .map(|values| alloc::format!("{:?}", values.cells[cell].get()))
        .unwrap_or_default()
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
        let Some((cells, head)) = cells.zip(state.new_head(name.into(), grid.0)) else {
            return Layer::default();
        };
        let values = Box::new(Values::new(cells, initial));
        let (addresses, values) = (Addresses::of(&values.cells, 1), AnyValues::new(values));
        let layers = &mut state.extensions.spaces.grids[grid.0.index()].layers;
        let key = LayerKey::new(grid.0, layers.len());
        layers.push(LayerData {
            head,
            key,
            addresses,
            reach: Cell::new(Reach::UNREAD),
            tally: Tally::new(cells),
            values,
            show: show::<T>,
        });
        Layer { key, value: PhantomData }
    }
}

impl<T> Layer<T> {
    /// Its grid.
    #[inline]
    pub fn grid(self) -> Grid {
        Grid(self.key.grid())
    }
}

#[cold]
fn refuse_layer(access: Access<'_>, grid: &GridData, key: LayerKey) -> Option<()> {
    let owner = access.open(key.grid(), &access.spaces().grids)?;
    let layer = &owner.layers.get(key.index()).or_else(|| access.refuse_handle())?.head.name;
    let (owner, grid) = (&owner.head.name, &grid.head.name);
    access.refuse(|f| write!(f, "the layer `{layer}` belongs to `{owner}`, not to `{grid}`"))
}

#[inlined]
impl<'a> GridView<'a> {
    fn values<T: LayerValue>(
        self,
        layer: Layer<T>,
    ) -> Option<(Access<'a>, &'a LayerData, &'a Values<T>)> {
        let (access, grid) = self.opened?;
        let data = look_up(&grid.layers, layer.key.index(), |data| data.key == layer.key);
        let Some(data) = data else {
            refuse_layer(access, grid, layer.key);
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
        values.cells[cell as usize].get()
    }

    /// How many of the [cells around](Self::cells_around) a place have this value in a layer.
    pub fn count_around<T: LayerValue>(
        self,
        layer: Layer<T>,
        centre: impl Place<(i32, i32)>,
        around: Neighbourhood,
        value: T,
    ) -> usize {
        let Some((access, LayerData { head, reach, tally, .. }, values)) = self.values(layer)
        else {
            return 0;
        };
        let Some((centre, _)) = self.locate(centre) else { return 0 };
        let Some((_, grid)) = self.opened else { return 0 };
        let lattice = &grid.lattice;
        if access.is_condition() {
            let cells = lattice.area(centre, around).around();
            cells.for_each(move |cell| access.read_place(head, TypeId::of::<SpaceId>(), cell));
        }
        if let Some(count) = tally.get(values, centre, around, value) {
            reach.set(Reach::TALLY);
            return count;
        }
        core::hint::cold_path();
        reach.set(Reach(around.radius() as u8));
        tally.count_afresh(values, lattice, centre, around, value)
    }
}

#[inlined]
impl GridControl<'_> {
    /// Changes a layer's value at a cell, or where an agent is.
    pub fn set<T: LayerValue>(self, layer: Layer<T>, at: impl Place<(i32, i32)>, value: T) {
        if let Some((_, layer, values)) = self.values(layer)
            && let Some(((access, grid), (cell, _))) = self.opened.zip(self.locate(at))
        {
            replace(access, (grid, layer), values, cell, value);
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
        let Some((_, layer, values)) = self.values(layer) else { return };
        let Some(((access, grid), (centre, _))) = self.opened.zip(self.locate(centre)) else {
            return;
        };
        update_area(access, (grid, layer), values, centre, around, change);
    }
}

#[inlined]
fn replace<T: LayerValue>(
    access: Access<'_>,
    (grid, layer): (&GridData, &LayerData),
    values: &Values<T>,
    cell: u32,
    value: T,
) {
    let old = values.cells[cell as usize].replace(value);
    if layer.tally.is_kept() {
        core::hint::cold_path();
        layer.tally.note_change(values, &grid.lattice, cell, [old, value]);
    }
    if layer.head.is_heard.get() {
        announce_change(access, (grid, &layer.head), cell, [old, value]);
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
    (grid, layer): (&GridData, &LayerData),
    values: &Values<T>,
    centre: u32,
    around: Neighbourhood,
    change: impl Fn(T) -> T,
) {
    let lattice = &grid.lattice;
    match around {
        Neighbourhood::Moore(radius)
            if !layer.head.is_heard.get()
                && !layer.tally.is_kept()
                && let Some(Block { first, last_row, columns }) = lattice.block(centre, radius) =>
        {
            let (kept, stride) = (centre as usize, lattice.width as usize);
            layer.tally.stand_by(|| {
                for start in (first as usize..last_row as usize + 1).step_by(stride) {
                    let row = (start..).zip(&values.cells[start..][..columns as usize]);
                    row.filter(|&(cell, _)| cell != kept)
                        .for_each(|(_, value)| value.update(&change));
                }
            });
        }
        _ => lattice.area(centre, around).around().for_each(|cell| {
            replace(access, (grid, layer), values, cell, change(values.cells[cell as usize].get()));
        }),
    }
}
