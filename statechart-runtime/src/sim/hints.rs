//! Hints about memory for the processor and the kernel, and the only unsafe code in the project.
//!
//! Models of a million agents take a tenth to a quarter less time with prefetching than when they
//! read ahead with plain loads, and another tenth less with huge pages.

#![allow(unsafe_code)]

use alloc::vec::Vec;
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

/// `reserve`, for a vector with an item for each agent or event, which is read all over.
#[inline(always)]
pub(crate) fn make_room<T>(items: &mut Vec<T>, more: usize) {
    if items.capacity() - items.len() < more {
        items.reserve(more);
        ask_for_huge_pages(items.as_ptr().addr(), items.capacity() * size_of::<T>());
    }
}

#[cold]
fn ask_for_huge_pages(start: usize, bytes: usize) {
    #[cfg(all(feature = "std", target_os = "linux"))]
    if bytes >= 4 << 20 {
        // Leaving out the first page would split the mapping, which could then no longer be grown.
        let offset = start % 4096;
        let first_page = core::ptr::without_provenance_mut(start - offset);
        // SAFETY: This advice changes neither the contents of memory nor who may access it. If it
        // is refused, nothing happens.
        unsafe { libc::madvise(first_page, offset + bytes, libc::MADV_HUGEPAGE) };
    }
    let _ = (start, bytes);
}
