//! Prefetching, which is the only unsafe code in the project. Models of a million agents take a
//! tenth to a quarter less time with it than when they read ahead with plain loads.

#![allow(unsafe_code)]

use core::ops::Range;

pub(crate) const CACHE_LINE: usize = 64;

/// Asks the processor to start loading an address, and does not wait for it.
#[inline(always)]
pub(crate) fn prefetch(address: usize) {
    // SAFETY: A prefetch never faults and changes nothing that the program can see, whatever the
    // address, and the instruction is known to be there.
    #[cfg(all(target_arch = "x86_64", target_feature = "sse"))]
    unsafe {
        use core::arch::x86_64::{_MM_HINT_T0, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T0>(core::ptr::without_provenance(address));
    }
    // SAFETY: As above.
    #[cfg(target_arch = "aarch64")]
    unsafe {
        core::arch::asm!("prfm pldl1keep, [{}]", in(reg) address, options(nostack, readonly, preserves_flags));
    }
    let _ = address;
}

#[inline]
pub(crate) fn prefetch_range(bytes: Range<usize>) {
    let lines = bytes.start - bytes.start % CACHE_LINE..bytes.end;
    lines.step_by(CACHE_LINE).for_each(prefetch);
}

/// Where the items of a vector were when last looked at. It is only ever used to prefetch them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Addresses {
    start: usize,
    pub stride: usize,
}

impl Addresses {
    /// Of rows of `width` items each.
    pub fn of<T>(items: &[T], width: usize) -> Self {
        Self { start: items.as_ptr().addr(), stride: size_of::<T>() * width }
    }

    #[inline(always)]
    pub fn last_bytes(self) -> Self {
        Self { start: self.at(1).wrapping_sub(1), ..self }
    }

    /// Prefetches some of the items, unless they take no memory.
    #[inline(always)]
    pub fn fetch(self, indices: impl IntoIterator<Item = u32>) {
        if self.stride != 0 {
            indices.into_iter().for_each(|index| prefetch(self.at(index)));
        }
    }

    #[inline(always)]
    pub fn at(self, index: u32) -> usize {
        self.start.wrapping_add(self.stride.wrapping_mul(index as usize))
    }
}
