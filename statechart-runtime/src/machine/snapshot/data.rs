//! The data of states in a snapshot: one map, with keys such as `Open.ticket`.

use core::convert::Infallible;
use core::fmt;
use core::marker::PhantomData;

use serde::de::{Error as _, MapAccess, Visitor};
use serde::ser::SerializeMap;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::names::misfit;
use super::values::Text;
use crate::agent::ErrorKind;
use crate::agent::data::StateData;
use crate::chart::{EdgeKind, Layout, StateId, StateKind};

/// The data of a chart's states, if all of it is `Serialize`.
#[diagnostic::on_unimplemented(
    message = "the data of this chart's states cannot be saved",
    note = "each parameter and `let` of a state has to be `Serialize`"
)]
pub trait SaveData {
    /// Hands over each field of each state that has data.
    #[doc(hidden)]
    fn save<F: SavedFields>(&self, fields: &mut F) -> Result<(), F::Error>;
}

/// The data of a chart's states, if all of it is `Deserialize`.
#[diagnostic::on_unimplemented(
    message = "the data of this chart's states cannot be restored",
    note = "each parameter and `let` of a state has to be `Deserialize`"
)]
pub trait LoadData<'de>: StateData {
    /// A state gets its data only if the map has all its fields.
    #[doc(hidden)]
    fn load<M: MapAccess<'de>>(map: M) -> Result<Self, M::Error>;
}

/// Takes the fields that are saved.
pub trait SavedFields {
    /// Of the format.
    type Error;

    /// Takes one.
    fn save(&mut self, key: &'static str, value: &impl Serialize) -> Result<(), Self::Error>;
}

impl SaveData for () {
    fn save<F: SavedFields>(&self, _: &mut F) -> Result<(), F::Error> {
        Ok(())
    }
}

impl<'de> LoadData<'de> for () {
    fn load<M: MapAccess<'de>>(mut map: M) -> Result<Self, M::Error> {
        next_field(&mut map, &[]).map(drop)
    }
}

/// The next key, which has to be one of those that are `known`.
pub fn next_field<'de, M: MapAccess<'de>>(
    map: &mut M,
    known: &[&'static str],
) -> Result<Option<&'static str>, M::Error> {
    let Some(key) = map.next_key::<Text>()? else { return Ok(None) };
    let unknown = format_args!("the snapshot has the data {key:?}, which the chart does not");
    known.iter().copied().find(|it| key == *it).map(Some).ok_or_else(|| M::Error::custom(unknown))
}

pub(super) struct Saved<'a, D>(pub &'a D);

/// Some formats write a map's length first.
struct Counter(usize);

impl SavedFields for Counter {
    type Error = Infallible;

    fn save(&mut self, _: &'static str, _: &impl Serialize) -> Result<(), Infallible> {
        self.0 += 1;
        Ok(())
    }
}

struct Writer<M>(M);

impl<M: SerializeMap> SavedFields for Writer<M> {
    type Error = M::Error;

    fn save(&mut self, key: &'static str, value: &impl Serialize) -> Result<(), M::Error> {
        self.0.serialize_entry(key, value)
    }
}

impl<D: SaveData> Serialize for Saved<'_, D> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut counter = Counter(0);
        let Ok(()) = self.0.save(&mut counter);
        let mut writer = Writer(serializer.serialize_map(Some(counter.0))?);
        self.0.save(&mut writer)?;
        writer.0.end()
    }
}

pub(super) struct Loaded<D>(pub D);

impl<D: StateData> Default for Loaded<D> {
    fn default() -> Self {
        Self(D::EMPTY)
    }
}

struct Reader<D>(PhantomData<D>);

impl<'de, D: LoadData<'de>> Visitor<'de> for Reader<D> {
    type Value = D;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a map of the data of states")
    }

    fn visit_map<M: MapAccess<'de>>(self, map: M) -> Result<D, M::Error> {
        D::load(map)
    }
}

impl<'de, D: LoadData<'de>> Deserialize<'de> for Loaded<D> {
    fn deserialize<S: Deserializer<'de>>(deserializer: S) -> Result<Self, S::Error> {
        deserializer.deserialize_map(Reader(PhantomData)).map(Self)
    }
}

/// Makes the data of the active states active, and checks that the chart will find what it needs.
pub(super) fn fit(
    layout: &Layout,
    data: &mut impl StateData,
    (leaves, history): (&[StateId], &[StateId]),
) -> Result<(), ErrorKind> {
    for state in layout.within(StateId::ROOT) {
        let Some(owner) = layout.owner(state) else { continue };
        if layout.is_active(leaves, state) {
            data.restore(state);
        } else if !owner.is_kept {
            // The chart has lost the history target that would have brought it back.
            data.discard(state);
        }
    }
    // Of a chart that has completed, only the final state still has data.
    let has_completed = layout.state(leaves[0]).kind == StateKind::Final;
    let is_needed = |state| match has_completed {
        true => state == leaves[0],
        false => layout.is_active(leaves, state) || is_remembered(layout, history, state),
    };
    let mut owners = layout.within(StateId::ROOT).filter(|&it| layout.owner(it).is_some());
    match owners.find(|&state| !data.holds(state) && is_needed(state)) {
        Some(state) => misfit(format_args!("lacks data that `{}` has", layout.state(state).name)),
        None => Ok(()),
    }
}

/// Whether some history target would now bring a state back.
fn is_remembered(layout: &Layout, history: &[StateId], id: StateId) -> bool {
    let state = layout.state(id);
    layout.edges.iter().filter(|edge| layout.contains(edge.to, id)).any(|edge| {
        let target = layout.state(edge.to);
        let reaches = edge.kind == EdgeKind::DeepHistory
            || edge.kind == EdgeKind::History && state.depth() <= target.depth() + 1;
        let slot =
            target.history.filter(|_| reaches).map(|first| first + (state.lane - target.lane));
        slot.is_some_and(|slot| layout.contains(id, history[usize::from(slot)]))
    })
}
