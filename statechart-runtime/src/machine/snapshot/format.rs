//! What a snapshot stores. Binary formats go by the order of these fields and variants, and text
//! formats by their names, so a change to either needs a new [`Version`].

use alloc::string::String;
use alloc::vec::Vec;
use core::time::Duration;

use serde::de::Error as _;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::data::{Loaded, Saved};
use crate::agent::code::MailOf;
use crate::agent::{AgentId, MachineAgent};

/// A machine with agent `A`, messages `M`, outputs `O` and the data `D` in its states. To write
/// one, those are references.
#[derive(Serialize, Deserialize)]
#[serde(rename = "Snapshot", deny_unknown_fields)]
pub(super) struct Record<A, M, O, D> {
    pub version: Version,
    pub progress: Progress,
    pub agent: A,
    pub mailbox: Vec<M>,
    pub delayed: Vec<DelayedMessage<M>>,
    pub outputs: Vec<O>,
    #[serde(default)]
    pub data: D,
}

/// A record as it is written.
pub(super) type Borrowed<'a, A, D> =
    Record<&'a A, &'a MailOf<A>, &'a <A as MachineAgent>::Output, Saved<'a, D>>;

/// A record as it is read.
pub(super) type Owned<A, D> = Record<A, MailOf<A>, <A as MachineAgent>::Output, Loaded<D>>;

/// The part that is of the same type for every chart and agent.
#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct Progress {
    /// Tells whether the chart has changed since.
    pub fingerprint: Bits,
    pub id: AgentId<()>,
    pub name: Option<String>,
    pub now: Duration,
    pub is_running: bool,
    /// Outermost first.
    pub active: Vec<String>,
    pub history: Vec<History>,
    /// Of each state that is active, or has a timeout to resume.
    pub triggers: Vec<StateTriggers>,
    pub seed: Option<Bits>,
    /// The key of each random stream that has been used, and how often.
    pub streams: Vec<(Bits, Counted)>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct History {
    pub state: String,
    /// All that was active inside it.
    pub remembered: Vec<String>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct StateTriggers {
    /// Empty for the chart's own level, so that the chart can be renamed.
    pub state: String,
    pub triggers: Vec<SavedTrigger>,
}

#[derive(Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub(super) struct SavedTrigger {
    pub keyword: String,
    pub text: String,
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

/// 64 bits in hexadecimal, since many readers of JSON round a number that long.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Bits(pub u64);

impl Serialize for Bits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.serialize_str(&alloc::format!("{:x}", self.0))
    }
}

impl<'de> Deserialize<'de> for Bits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        let digits = String::deserialize(deserializer)?;
        u64::from_str_radix(&digits, 16).map(Self).map_err(D::Error::custom)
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
