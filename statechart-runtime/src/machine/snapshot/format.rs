//! What a snapshot stores. Binary formats go by the order of these fields and variants, and text
//! formats by their names, so a change to either needs a new [`Version`].

use core::time::Duration;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::data::{Loaded, Saved};
use super::values::{Bits, List, Text};
use crate::agent::code::{ChartData, MailOf, Sizes};
use crate::agent::{AgentId, MachineAgent};

/// A machine of chart `C` for agents of type `T`, with agent `A`, messages `M`, outputs `O` and the
/// data `D` in its states. To write one, the last four are references.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Snapshot", deny_unknown_fields)]
#[serde(bound(serialize = "A: Serialize, M: Serialize, O: Serialize, D: Serialize"))]
#[serde(bound(
    deserialize = "A: Deserialize<'de>, M: Deserialize<'de>, O: Deserialize<'de>, D: Deserialize<'de> + Default"
))]
pub(super) struct Record<C: Sizes, T: MachineAgent, A, M, O, D> {
    pub version: Version,
    pub progress: Progress<C>,
    pub agent: A,
    pub mailbox: List<M, T::MailboxRoom>,
    pub delayed: List<DelayedMessage<M>, T::MailboxRoom>,
    pub outputs: List<O, T::OutputRoom>,
    #[serde(default)]
    pub data: D,
}

/// A record as it is written.
pub(super) type Borrowed<'a, C, A> =
    Record<C, A, &'a A, &'a MailOf<A>, &'a <A as MachineAgent>::Output, Saved<'a, ChartData<C, A>>>;

/// A record as it is read.
pub(super) type Owned<C, A> =
    Record<C, A, A, MailOf<A>, <A as MachineAgent>::Output, Loaded<ChartData<C, A>>>;

/// The part that has none of the user's types.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound = "")]
pub(super) struct Progress<C: Sizes> {
    /// Tells whether the chart has changed since.
    pub fingerprint: Bits,
    pub id: AgentId<()>,
    pub name: Option<Text>,
    pub now: Duration,
    pub is_running: bool,
    /// Outermost first.
    pub active: List<Text, C::SavedStates>,
    pub history: List<History<C>, C::History>,
    /// Of each state that is active, or has a timeout to resume.
    pub triggers: List<StateTriggers<C>, C::SavedStates>,
    pub seed: Option<Bits>,
    /// The key of each random stream that has been used, and how often.
    pub streams: List<(Bits, Counted), C::Streams>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound = "")]
pub(super) struct History<C: Sizes> {
    pub state: Text,
    /// All that was active inside it.
    pub remembered: List<Text, C::SavedStates>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields, bound = "")]
pub(super) struct StateTriggers<C: Sizes> {
    /// Empty for the chart's own level, so that the chart can be renamed.
    pub state: Text,
    pub triggers: List<SavedTrigger, C::SavedTriggers>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedTrigger {
    pub keyword: Text,
    pub text: Text,
    pub status: Status,
}

/// A time `left` of `None` is for ever. Of things that fall due together, the lower `order` is first.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(rename_all = "snake_case", deny_unknown_fields)]
pub(super) enum Status {
    /// It has fired, or its state is not active.
    Off,
    Timeout {
        left: Option<Duration>,
        order: Counted,
    },
    /// A `#[resume]` timeout whose state has been left.
    Paused {
        left: Option<Duration>,
    },
    /// `carry` is the `f64` that was rounded off the present period.
    Every {
        left: Option<Duration>,
        order: Counted,
        carry: Bits,
    },
    /// `rate` is the `f64` that the time was drawn for.
    Rate {
        left: Option<Duration>,
        order: Counted,
        rate: Bits,
    },
    Condition {
        order: Counted,
    },
    Signal {
        name_hash: Bits,
        number: Option<Bits>,
    },
    /// An `onAwait` whose future has not ended. That cannot be stored, and is made again.
    Awaiting,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct DelayedMessage<M> {
    pub left: Duration,
    pub order: Counted,
    pub message: M,
}

/// Comes first, so that another version is refused before its fields are misread.
pub(super) struct Version;

impl Version {
    const NUMBER: u32 = 1;
}

impl Serialize for Version {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        Self::NUMBER.serialize(serializer)
    }
}

impl<'de> Deserialize<'de> for Version {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        match u32::deserialize(deserializer)? {
            Self::NUMBER => Ok(Self),
            other => Err(D::Error::custom(format_args!(
                "the snapshot has format version {other}, and this program reads version {}",
                Self::NUMBER
            ))),
        }
    }
}

/// A count that can be counted on from without overflowing.
#[derive(Clone, Copy, Serialize, Deserialize)]
#[serde(try_from = "u64", into = "u64")]
pub(super) struct Counted(pub u64);

impl TryFrom<u64> for Counted {
    type Error = &'static str;

    fn try_from(count: u64) -> Result<Self, Self::Error> {
        i64::try_from(count).map(|_| Self(count)).or(Err("a count in the snapshot is too large"))
    }
}

impl From<Counted> for u64 {
    fn from(counted: Counted) -> Self {
        counted.0
    }
}
