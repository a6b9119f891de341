//! Lists, texts and numbers that are stored alike with and without an allocator.

use core::fmt;
use core::marker::PhantomData;

use serde::de::{Error, SeqAccess, Visitor};
use serde::ser::SerializeSeq;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use crate::storage::{Blank, Len, Queue};

/// Without an allocator, it has room for `N` items.
pub(super) struct List<T, N: Len>(Queue<T, N>);

impl<T, N: Len> List<T, N> {
    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn iter(&self) -> impl Iterator<Item = &T> {
        self.0.iter()
    }

    pub fn drain(mut self) -> impl Iterator<Item = T> {
        core::iter::from_fn(move || self.0.pop())
    }
}

impl<T, N: Len> FromIterator<T> for List<T, N> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        let mut queue = Queue::BLANK;
        items.into_iter().for_each(|item| queue.push(item));
        Self(queue)
    }
}

impl<T: Serialize, N: Len> Serialize for List<T, N> {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        let mut list = serializer.serialize_seq(Some(self.len()))?;
        self.iter().try_for_each(|item| list.serialize_element(item))?;
        list.end()
    }
}

struct ListReader<T, N>(PhantomData<(T, N)>);

impl<'de, T: Deserialize<'de>, N: Len> Visitor<'de> for ListReader<T, N> {
    type Value = List<T, N>;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a sequence")
    }

    fn visit_seq<S: SeqAccess<'de>>(self, mut items: S) -> Result<Self::Value, S::Error> {
        let mut queue = Queue::BLANK;
        while let Some(item) = items.next_element()? {
            if !cfg!(feature = "alloc") && queue.len() == N::LEN {
                return Err(Error::custom(
                    "the snapshot holds more than this machine has room for",
                ));
            }
            queue.push(item);
        }
        Ok(List(queue))
    }
}

impl<'de, T: Deserialize<'de>, N: Len> Deserialize<'de> for List<T, N> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_seq(ListReader(PhantomData))
    }
}

/// Reads a string without keeping it, and gives what a function makes of it.
pub(super) struct Parsed<F>(pub F);

impl<'de, T, E: fmt::Display, F: FnOnce(&str) -> Result<T, E>> Visitor<'de> for Parsed<F> {
    type Value = T;

    fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("a string")
    }

    fn visit_str<Refusal: Error>(self, text: &str) -> Result<T, Refusal> {
        self.0(text).map_err(Refusal::custom)
    }
}

#[cfg(feature = "alloc")]
pub(super) use alloc::string::String as Text;

#[cfg(not(feature = "alloc"))]
pub(super) use hashed::Text;

#[cfg(not(feature = "alloc"))]
mod hashed {
    use core::convert::Infallible;

    use super::{Deserialize, Deserializer, Parsed, Serialize, Serializer};
    use crate::chart::hash_name;

    /// A text from the chart's tables, or the hash of one that has been read and is only compared.
    #[derive(Debug)]
    pub(crate) enum Text {
        Known(&'static str),
        Read(u64),
    }

    impl From<&'static str> for Text {
        fn from(text: &'static str) -> Self {
            Self::Known(text)
        }
    }

    impl PartialEq<&str> for Text {
        fn eq(&self, other: &&str) -> bool {
            matches!(*self, Self::Read(hash) if hash == hash_name(other))
        }
    }

    impl Serialize for Text {
        fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
            let Self::Known(text) = self else { unreachable!("what is read is never written") };
            serializer.serialize_str(text)
        }
    }

    impl<'de> Deserialize<'de> for Text {
        fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
            let hash = |text: &str| Ok::<_, Infallible>(Self::Read(hash_name(text)));
            deserializer.deserialize_str(Parsed(hash))
        }
    }
}

/// 64 bits in hexadecimal, since many readers of JSON round a number that long.
#[derive(Clone, Copy, PartialEq)]
pub(super) struct Bits(pub u64);

impl Serialize for Bits {
    fn serialize<S: Serializer>(&self, serializer: S) -> Result<S::Ok, S::Error> {
        serializer.collect_str(&format_args!("{:x}", self.0))
    }
}

impl<'de> Deserialize<'de> for Bits {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_str(Parsed(|it: &str| u64::from_str_radix(it, 16))).map(Self)
    }
}
