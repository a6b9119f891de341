//! The data of the states of all agents of one type: a column for each chart that has any.

use alloc::boxed::Box;
use alloc::vec::Vec;
use core::any::Any;

use crate::agent::data::StateData;

#[derive(Default)]
pub(crate) struct DataColumns(Vec<Box<dyn AnyColumn>>);

trait AnyColumn: Any {
    fn clear(&mut self, index: usize);
    #[cfg(feature = "replay")]
    fn each_field(&self, index: usize, show: crate::agent::data::ShowField<'_>);
}

impl<D: StateData + 'static> AnyColumn for Vec<D> {
    fn clear(&mut self, index: usize) {
        if let Some(data) = self.get_mut(index) {
            *data = D::EMPTY;
        }
    }

    #[cfg(feature = "replay")]
    fn each_field(&self, index: usize, show: crate::agent::data::ShowField<'_>) {
        self.get(index).into_iter().for_each(|data| data.each_field(show));
    }
}

impl DataColumns {
    pub fn get<D: StateData + 'static>(&self, index: u32) -> Option<&D> {
        let column = self.0.iter().find_map(|it| (&**it as &dyn Any).downcast_ref::<Vec<D>>())?;
        column.get(index as usize)
    }

    /// The column of one chart, with a place for each of so many agents.
    pub fn column<D: StateData + 'static>(&mut self, agents: usize) -> &mut [D] {
        let place = self.0.iter().position(|it| (&**it as &dyn Any).is::<Vec<D>>());
        let any = match place {
            Some(place) => &mut self.0[place],
            None => self.0.push_mut(Box::new(Vec::<D>::new())),
        };
        let Some(column) = (&mut **any as &mut dyn Any).downcast_mut::<Vec<D>>() else {
            unreachable!("it was chosen by its type")
        };
        if column.len() < agents {
            column.resize_with(agents, || D::EMPTY);
        }
        column
    }

    #[cfg(feature = "replay")]
    pub fn each_field(&self, index: u32, show: crate::agent::data::ShowField<'_>) {
        self.0.iter().for_each(|column| column.each_field(index as usize, show));
    }

    /// Drops the data of an agent that is despawned, or given another chart.
    #[inline]
    pub fn clear(&mut self, index: u32) {
        self.0.iter_mut().for_each(|column| column.clear(index as usize));
    }
}
