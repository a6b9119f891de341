//! Shows entries shortly before they fall due, so that their data can be brought into the cache.

use super::slots::Walk;
use super::{Calendar, Entry};

/// How far the entries of a calendar's present bucket have been shown.
#[derive(Default)]
pub(crate) struct Preview {
    /// So many at the start of `due` have not been.
    unshown: usize,
    walk: Walk,
    /// How many will have been popped, once all that have been shown are.
    shown: usize,
}

impl Calendar {
    /// Whether a bucket has been opened since the last call, which needs a new [`Preview`].
    #[inline]
    pub fn has_moved_on(&mut self) -> bool {
        core::mem::take(&mut self.has_moved_on)
    }

    pub fn preview(&self) -> Preview {
        Preview { unshown: self.due.len(), walk: Walk::default(), shown: self.popped }
    }
}

impl Preview {
    /// About how many entries have been shown and not popped.
    #[inline]
    pub fn lead(&self, calendar: &Calendar) -> isize {
        self.shown.wrapping_sub(calendar.popped) as isize
    }

    /// Shows the next entries, up to `most` and roughly in order. Says false if there were none.
    #[inline(always)]
    pub fn show(&mut self, calendar: &Calendar, most: usize, mut see: impl FnMut(&Entry)) -> bool {
        let end = self.unshown.min(calendar.due.len());
        self.unshown = end.saturating_sub(most);
        let due = &calendar.due[self.unshown..end];
        due.iter().for_each(&mut see);
        let count = due.len() + calendar.slots.walk(&mut self.walk, most - due.len(), see);
        self.shown = self.shown.wrapping_add(count);
        count > 0
    }
}
