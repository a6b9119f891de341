//! Waiting messages, oldest first.

use alloc::boxed::Box;
use alloc::collections::{BTreeMap, VecDeque};

use super::StateId;

/// Up to this many messages are simply all looked at again.
const SHORT: usize = 4;
/// Regions can combine in more ways than are worth remembering.
const MOST_BOOKMARKS: usize = 16_384;

/// What the active states would do with a message.
pub(crate) enum Verdict<T> {
    Take(T),
    /// Leave it. `for_good` if no guard read the agent, so that these states always will.
    Wait {
        for_good: bool,
    },
}

pub(crate) struct Mailbox<M> {
    letters: Letters<M>,
    bookmarks: BTreeMap<Box<[StateId]>, Bookmark>,
}

/// How far one combination of active states has read, which keeps a long backlog linear.
#[derive(Default)]
struct Bookmark {
    /// Every earlier message is deferred for good, unless it is in `doubtful`.
    unread: u64,
    doubtful: VecDeque<u64>,
}

/// Messages by their number of arrival. One taken from the middle leaves a gap for a while.
struct Letters<M> {
    places: VecDeque<(u64, Option<M>)>,
    len: usize,
    arrivals: u64,
}

impl<M> Default for Mailbox<M> {
    fn default() -> Self {
        Self {
            letters: Letters { places: VecDeque::new(), len: 0, arrivals: 0 },
            bookmarks: BTreeMap::new(),
        }
    }
}

impl<M> Mailbox<M> {
    pub fn len(&self) -> usize {
        self.letters.len
    }

    pub fn push(&mut self, message: M) {
        let letters = &mut self.letters;
        letters.places.push_back((letters.arrivals, Some(message)));
        letters.arrivals += 1;
        letters.len += 1;
    }

    /// Another chart gives other verdicts.
    pub fn forget_verdicts(&mut self) {
        if !self.bookmarks.is_empty() {
            self.bookmarks.clear();
        }
    }

    /// Removes the oldest message that is wanted, looking only at those from number `unread` on.
    pub fn take_wanted(
        &mut self,
        unread: &mut u64,
        mut wanted: impl FnMut(&M) -> bool,
    ) -> Option<M> {
        let letters = &mut self.letters;
        let first = letters.place_from(core::mem::replace(unread, letters.arrivals));
        let mut messages = letters.places.range(first..).map(|letter| letter.1.as_ref());
        let offset = messages.position(|message| message.is_some_and(&mut wanted))?;
        letters.remove(first + offset)
    }

    /// Removes the oldest message that `judge` takes. `tips` are the states that it judges for.
    pub fn take_first<T>(
        &mut self,
        tips: &[StateId],
        mut judge: impl FnMut(&M) -> Verdict<T>,
    ) -> Option<(M, T)> {
        let letters = &mut self.letters;
        let mut no_bookmark = Bookmark::default();
        let is_long = letters.places.len() > SHORT;
        let bookmark = if !is_long {
            &mut no_bookmark
        } else if let Some(bookmark) = self.bookmarks.get_mut(tips) {
            bookmark
        } else {
            if self.bookmarks.len() >= MOST_BOOKMARKS {
                self.bookmarks.clear();
            }
            self.bookmarks.entry(tips.into()).or_default()
        };

        // Numbers of messages that have gone are squeezed out on the way.
        let (mut kept, mut seen, mut found) = (0, 0, None);
        while let (None, Some(&number)) = (&found, bookmark.doubtful.get(seen)) {
            seen += 1;
            let place = letters.place_from(number);
            if let Some((_, Some(message))) = letters.places.get(place).filter(|l| l.0 == number) {
                match judge(message) {
                    Verdict::Take(outcome) => found = Some((place, outcome)),
                    Verdict::Wait { .. } => {
                        bookmark.doubtful[kept] = number;
                        kept += 1;
                    }
                }
            }
        }
        if kept < seen {
            bookmark.doubtful.drain(kept..seen);
        }

        let mut place = letters.place_from(bookmark.unread);
        while let (None, Some((number, message))) = (&found, letters.places.get(place)) {
            bookmark.unread = number + 1;
            match message.as_ref().map(&mut judge) {
                Some(Verdict::Take(outcome)) => found = Some((place, outcome)),
                Some(Verdict::Wait { for_good: false }) if is_long => {
                    bookmark.doubtful.push_back(*number);
                }
                _ => {}
            }
            place += 1;
        }
        let (place, outcome) = found?;
        Some((letters.remove(place)?, outcome))
    }
}

impl<M> Letters<M> {
    /// The place of the first message with at least this number.
    fn place_from(&self, number: u64) -> usize {
        let Some(&(first, _)) = self.places.front() else {
            return 0;
        };
        let without_gaps = usize::try_from(number.saturating_sub(first)).unwrap_or(usize::MAX);
        match self.places.get(without_gaps) {
            Some(&(found, _)) if found <= number.max(first) => without_gaps,
            _ if number >= self.arrivals => self.places.len(),
            _ => self.places.partition_point(|letter| letter.0 < number),
        }
    }

    fn remove(&mut self, place: usize) -> Option<M> {
        let message = self.places[place].1.take();
        self.len -= 1;
        while let Some((_, None)) = self.places.front() {
            self.places.pop_front();
        }
        if self.places.len() > 2 * self.len {
            self.places.retain(|letter| letter.1.is_some());
        }
        message
    }
}

#[cfg(test)]
mod tests;
