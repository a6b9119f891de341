//! Layers: a value for each cell of a grid.

use alloc::boxed::Box;
use alloc::string::String;
use alloc::vec::Vec;
use core::any::{Any, TypeId};
use core::cell::Cell;
use core::fmt;
use core::marker::PhantomData;

use statechart_macros::inlined;

use super::{Grid, GridControl, GridView, Neighbourhood};
use crate::model::Model;
use crate::space::access::{Access, Place};
use crate::space::{Handle, Head, SpaceId};

/// One-byte values are compared this many at a time. A layer has as many spare cells at its end.
const WINDOW: usize = 8;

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
        let cells = self.grid(grid).0.map(|(_, data)| data.lattice.cells());
        let state = &mut self.sim.state;
        let Some((cells, head)) = cells.zip(state.new_head(name.into())) else {
            return Layer::default();
        };
        let values = Box::new(alloc::vec![Cell::new(initial); cells + WINDOW]);
        let layers = &mut state.extensions.spaces.grids[usize::from(grid.0.index)].layers;
        layers.push(LayerData { head, values, show: show::<T> });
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

/// How many of the `len` values from `first` on equal `wanted`.
#[inlined]
fn count_run<T: LayerValue>(values: &[Cell<T>], first: u32, len: u32, wanted: T) -> usize {
    const ONES: u64 = u64::from_le_bytes([1; WINDOW]);
    let (first, len) = (first as usize, len as usize);
    if size_of::<T>() > 1 || !(1..=WINDOW).contains(&len) {
        return values[first..first + len].iter().filter(|value| value.get() == wanted).count();
    }
    let window = &values[first..first + WINDOW];
    let matches =
        u64::from_le_bytes(core::array::from_fn(|at| (window[at].get() == wanted).into()));
    // The product's top byte is the sum of the first `len` bytes.
    (matches.wrapping_mul(ONES << (8 * (WINDOW - len))) >> 56) as usize
}

#[inlined]
impl<'a> GridView<'a> {
    fn values<T: LayerValue>(
        self,
        layer: Layer<T>,
    ) -> Option<(Access<'a>, &'a Head, &'a [Cell<T>])> {
        let (access, grid) = self.0?;
        let owner = access.open(layer.grid, &access.spaces().grids)?;
        let data = &owner.layers[usize::from(layer.index)];
        if !core::ptr::eq(owner, grid) {
            let (layer, owner, grid) = (&data.head.name, &owner.head.name, &grid.head.name);
            return access.refuse(move |f| {
                write!(f, "the layer `{layer}` belongs to `{owner}`, not to `{grid}`")
            });
        }
        let values: Option<&Vec<Cell<T>>> = data.values.downcast_ref();
        Some((access, &data.head, values.or_else(|| access.refuse_handle())?))
    }

    /// A layer's value at a cell, or where an agent is.
    pub fn get<T: LayerValue>(self, layer: Layer<T>, at: impl Place<(i32, i32)>) -> T {
        let Some(((access, head, values), (cell, _))) = self.values(layer).zip(self.locate(at))
        else {
            return T::default();
        };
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
        let Some(((access, head, values), (area, _))) =
            self.values(layer).zip(self.area(centre, around))
        else {
            return 0;
        };
        if access.is_condition {
            area.around().for_each(|cell| access.read_place(head, TypeId::of::<SpaceId>(), cell));
        }
        let mut count = 0;
        if let Some((first, width, rows)) = area.as_box() {
            for row in 0..rows {
                count += count_run(values, first + row * self.size().0, width, value);
            }
        } else {
            area.runs()
                .for_each(|run| count += count_run(values, run.start, run.end - run.start, value));
        }
        count - usize::from(values[area.centre() as usize].get() == value)
    }
}

impl GridControl<'_> {
    /// Changes a layer's value at a cell, or where an agent is.
    #[inlined]
    pub fn set<T: LayerValue>(self, layer: Layer<T>, at: impl Place<(i32, i32)>, value: T) {
        if let Some(((access, head, values), (cell, _))) = self.values(layer).zip(self.locate(at))
            && let old = values[cell as usize].replace(value)
            && head.is_heard.get()
            && old != value
        {
            core::hint::cold_path();
            access.note_place_changed(head, TypeId::of::<SpaceId>(), cell);
            access.announce_value(head, self.cell(cell), &value);
        }
    }
}
