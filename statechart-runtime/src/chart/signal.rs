//! Broadcast signals.

use core::fmt;
use core::hash::{Hash, Hasher};

/// A broadcast without a payload. It reaches every agent whose active states listen for it.
///
/// Signals of equal name and number are equal.
#[derive(Clone, Copy)]
pub struct Signal {
    name: &'static str,
    number: usize,
    /// Worked out once, so that looking a signal up never reads its name.
    name_hash: u64,
    numbered: bool,
}

/// A signal without the text of its name, so that it can be saved and restored.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct SignalKey {
    pub name_hash: u64,
    pub number: Option<usize>,
}

impl Signal {
    /// The signal with this name.
    pub const fn new(name: &'static str) -> Self {
        Self { name, number: 0, name_hash: hash_name(name), numbered: false }
    }

    /// A separate signal for each number, such as one for each line or zone. None of them is
    /// equal to the signal without a number.
    #[must_use]
    pub const fn at(self, number: usize) -> Self {
        Self { number, numbered: true, ..self }
    }

    /// The name that it was made with.
    pub const fn name(self) -> &'static str {
        self.name
    }

    /// The number given to [`at`](Self::at), if any.
    pub const fn number(self) -> Option<usize> {
        if self.numbered { Some(self.number) } else { None }
    }

    #[inline]
    pub(crate) fn key(self) -> SignalKey {
        SignalKey { name_hash: self.name_hash, number: self.number() }
    }
}

/// FNV-1a, which is `const` and the same on every platform.
pub(crate) const fn hash_name(name: &str) -> u64 {
    let (mut hash, mut rest) = (0xcbf2_9ce4_8422_2325_u64, name.as_bytes());
    while let [byte, tail @ ..] = rest {
        hash = (hash ^ *byte as u64).wrapping_mul(0x0100_0000_01b3);
        rest = tail;
    }
    hash
}

impl PartialEq for Signal {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        self.key() == other.key()
    }
}

impl Eq for Signal {}

impl Hash for Signal {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.key().hash(state);
    }
}

impl fmt::Display for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.number() {
            Some(number) => write!(f, "{}[{number}]", self.name),
            None => f.write_str(self.name),
        }
    }
}

impl fmt::Debug for Signal {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Signal({self})")
    }
}
