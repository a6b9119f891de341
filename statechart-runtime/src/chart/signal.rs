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
    name_hash: u32,
    numbered: bool,
}

impl Signal {
    /// The signal with this name.
    pub const fn new(name: &'static str) -> Self {
        Self { name, number: 0, name_hash: hash_name(name) as u32, numbered: false }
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
        self.name_hash == other.name_hash
            && self.number() == other.number()
            && (core::ptr::eq(self.name, other.name) || self.name == other.name)
    }
}

impl Eq for Signal {}

impl Hash for Signal {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        (self.name_hash, self.number).hash(state);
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
