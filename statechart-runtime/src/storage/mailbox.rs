//! Waiting messages, oldest first.

#[cfg(feature = "alloc")]
pub(crate) use growing::Mailbox;
#[cfg(not(feature = "alloc"))]
pub(crate) use in_place::Mailbox;

/// What the active states would do with a message.
pub(crate) enum Verdict<T> {
    Take(T),
    Wait {
        /// A guard has read the agent, so the same states may take the message later.
        may_change: bool,
    },
}

#[cfg(not(feature = "alloc"))]
mod in_place {
    use super::Verdict;
    use crate::chart::StateId;
    use crate::storage::{Len, Queue};

    pub(crate) type Mailbox<M, N> = Queue<M, N>;

    impl<M, N: Len> Mailbox<M, N> {
        /// Removes the oldest message that `judge` takes.
        pub fn take_first<T>(
            &mut self,
            _: &[StateId],
            mut judge: impl FnMut(&M) -> Verdict<T>,
        ) -> Option<(M, T)> {
            let taken = |(position, message)| match judge(message) {
                Verdict::Take(outcome) => Some((position, outcome)),
                Verdict::Wait { .. } => None,
            };
            let (position, outcome) = self.iter().enumerate().find_map(taken)?;
            Some((self.remove(position)?, outcome))
        }

        /// Does nothing, since no verdict is kept.
        pub fn forget_verdicts(&mut self) {}
    }
}

#[cfg(feature = "alloc")]
mod growing {
    use alloc::boxed::Box;
    use alloc::collections::{BTreeMap, VecDeque};
    use core::marker::PhantomData;
    use core::ops::Range;

    use super::Verdict;
    use crate::chart::StateId;
    use crate::storage::Blank;

    /// Up to this many messages are simply all looked at again.
    const SHORT: usize = 4;
    /// Regions can combine in more ways than are worth remembering.
    const MOST_BOOKMARKS: usize = 16_384;

    /// It remembers which messages each combination of states has deferred, so that a long backlog is
    /// not read again at every step.
    pub(crate) struct Mailbox<M, N> {
        messages: Numbered<M>,
        bookmarks: Bookmarks,
        room: PhantomData<fn() -> N>,
    }

    /// What does not depend on the type of message is kept apart, so that it is compiled once.
    struct Bookmarks(BTreeMap<Box<[StateId]>, Bookmark>);

    /// How far one combination of active states has read.
    #[derive(Clone, Default)]
    struct Bookmark {
        /// Every earlier message stays deferred in these states, unless it is in `undecided`.
        unread: u64,
        undecided: VecDeque<u64>,
    }

    /// Messages by their number of arrival. One taken from the middle leaves a gap for a while.
    #[derive(Clone)]
    struct Numbered<M> {
        places: VecDeque<(u64, Option<M>)>,
        len: usize,
        arrivals: u64,
    }

    impl Bookmarks {
        fn of(&mut self, leaves: &[StateId]) -> &mut Bookmark {
            if !self.0.contains_key(leaves) {
                if self.0.len() >= MOST_BOOKMARKS {
                    self.clear();
                }
                self.0.insert(leaves.into(), Bookmark::default());
            }
            self.0.get_mut(leaves).unwrap_or_else(|| unreachable!("it has just been added"))
        }

        fn clear(&mut self) {
            self.0.clear();
        }
    }

    impl Bookmark {
        fn note_undecided(&mut self, number: u64) {
            self.undecided.push_back(number);
        }

        fn forget(&mut self, places: Range<usize>) {
            self.undecided.drain(places);
        }
    }

    impl<M, N> Blank for Mailbox<M, N> {
        const BLANK: Self = Self {
            messages: Numbered { places: VecDeque::new(), len: 0, arrivals: 0 },
            bookmarks: Bookmarks(BTreeMap::new()),
            room: PhantomData,
        };
    }

    impl<M: Clone, N> Clone for Mailbox<M, N> {
        fn clone(&self) -> Self {
            Self { messages: self.messages.clone(), ..Self::BLANK }
        }
    }

    impl<M, N> Mailbox<M, N> {
        pub fn len(&self) -> usize {
            self.messages.len
        }

        pub fn push(&mut self, message: M) {
            let messages = &mut self.messages;
            messages.places.push_back((messages.arrivals, Some(message)));
            messages.arrivals += 1;
            messages.len += 1;
        }

        pub fn iter(&self) -> impl Iterator<Item = &M> {
            self.messages.places.iter().filter_map(|place| place.1.as_ref())
        }

        /// Has every message judged again, as another chart may judge it otherwise.
        pub fn forget_verdicts(&mut self) {
            if !self.bookmarks.0.is_empty() {
                self.bookmarks.clear();
            }
        }

        /// Removes the oldest message that is wanted, looking only at those from number `unread` on.
        #[cfg(any(feature = "process", test))]
        pub fn take_wanted(
            &mut self,
            unread: &mut u64,
            mut wanted: impl FnMut(&M) -> bool,
        ) -> Option<M> {
            let messages = &mut self.messages;
            let first = messages.place_from(core::mem::replace(unread, messages.arrivals));
            let mut rest = messages.places.range(first..).map(|place| place.1.as_ref());
            let offset = rest.position(|message| message.is_some_and(&mut wanted))?;
            messages.remove(first + offset)
        }

        /// Removes the oldest message that `judge` takes. `leaves` are the states that it judges for.
        pub fn take_first<T>(
            &mut self,
            leaves: &[StateId],
            mut judge: impl FnMut(&M) -> Verdict<T>,
        ) -> Option<(M, T)> {
            let messages = &mut self.messages;
            let mut no_bookmark = Bookmark::default();
            let is_long = messages.places.len() > SHORT;
            let bookmark = if is_long { self.bookmarks.of(leaves) } else { &mut no_bookmark };

            // Numbers of messages that have gone are squeezed out on the way.
            let (mut kept, mut seen, mut found) = (0, 0, None);
            while let (None, Some(&number)) = (&found, bookmark.undecided.get(seen)) {
                seen += 1;
                let place = messages.place_from(number);
                if let Some((_, Some(message))) =
                    messages.places.get(place).filter(|l| l.0 == number)
                {
                    match judge(message) {
                        Verdict::Take(outcome) => found = Some((place, outcome)),
                        Verdict::Wait { .. } => {
                            bookmark.undecided[kept] = number;
                            kept += 1;
                        }
                    }
                }
            }
            if kept < seen {
                bookmark.forget(kept..seen);
            }

            let mut place = messages.place_from(bookmark.unread);
            while let (None, Some((number, message))) = (&found, messages.places.get(place)) {
                bookmark.unread = number + 1;
                match message.as_ref().map(&mut judge) {
                    Some(Verdict::Take(outcome)) => found = Some((place, outcome)),
                    Some(Verdict::Wait { may_change: true }) if is_long => {
                        bookmark.note_undecided(*number);
                    }
                    _ => {}
                }
                place += 1;
            }
            let (place, outcome) = found?;
            Some((messages.remove(place)?, outcome))
        }
    }

    impl<M> Numbered<M> {
        /// The place of the first message with at least this number.
        fn place_from(&self, number: u64) -> usize {
            let Some(&(first, _)) = self.places.front() else {
                return 0;
            };
            let without_gaps = usize::try_from(number.saturating_sub(first)).unwrap_or(usize::MAX);
            match self.places.get(without_gaps) {
                Some(&(found, _)) if found <= number.max(first) => without_gaps,
                _ if number >= self.arrivals => self.places.len(),
                _ => self.places.partition_point(|place| place.0 < number),
            }
        }

        fn remove(&mut self, place: usize) -> Option<M> {
            let message = self.places[place].1.take();
            self.len -= 1;
            while let Some((_, None)) = self.places.front() {
                self.places.pop_front();
            }
            if self.places.len() > 2 * self.len {
                self.places.retain(|place| place.1.is_some());
            }
            message
        }
    }

    #[cfg(test)]
    mod tests;
}
