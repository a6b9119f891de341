//! What an agent has outstanding, in one word, so that the common case is one test.

use core::ops::BitOr;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Flags(u16);

impl Flags {
    pub const RUNNING: Self = Self(1);
    /// A transition has been requested, and not yet begun.
    pub const PENDING: Self = Self(1 << 1);
    /// A final state is active, and the chart has not completed yet.
    pub const FINAL: Self = Self(1 << 3);
    /// Active states have triggers that are not armed yet.
    pub const UNARMED: Self = Self(1 << 4);
    /// Messages are waiting.
    pub const MAIL: Self = Self(1 << 6);
    /// The agent has asked to stop or despawn itself.
    pub const LEAVING: Self = Self(1 << 7);

    /// One of eight flags that the engine leaves to its host.
    pub const fn for_host(number: u16) -> Self {
        Self(1 << (8 + number))
    }

    #[inline]
    pub fn any(self, of: Self) -> bool {
        self.0 & of.0 != 0
    }

    #[inline]
    #[must_use]
    pub fn without(self, others: Self) -> Self {
        Self(self.0 & !others.0)
    }

    #[inline]
    #[must_use]
    pub fn only(self, these: Self) -> Self {
        Self(self.0 & these.0)
    }

    /// Whether a trigger may run now.
    #[inline]
    pub fn is_receptive(self) -> bool {
        self.only(Self::RUNNING | Self::PENDING | Self::LEAVING) == Self::RUNNING
    }
}

impl BitOr for Flags {
    type Output = Self;

    #[inline]
    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}
