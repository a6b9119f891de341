//! How messages travel from one agent to another.

use alloc::vec::Vec;

use super::setup::MemberId;
use super::store::Part;
use super::value::{Map, Numbering};

/// How messages travel in one direction between two agents. Each takes any time to arrive.
///
/// A send on a full link fails the check, unless the link has loss or back pressure.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[must_use]
pub struct Link {
    pub(super) capacity: usize,
    is_ordered: bool,
    loses: bool,
    duplicates: bool,
    pushes_back: bool,
}

impl Link {
    /// Up to `capacity` messages are under way, and they arrive in any order.
    pub const fn any_order(capacity: usize) -> Self {
        assert!(capacity > 0, "a link needs room for at least one message");
        Self { capacity, is_ordered: false, loses: false, duplicates: false, pushes_back: false }
    }

    /// Up to `capacity` messages are under way, and they arrive in the order sent.
    pub const fn in_order(capacity: usize) -> Self {
        Self { is_ordered: true, ..Self::any_order(capacity) }
    }

    /// Any message may be lost, and one that finds the link full is.
    pub const fn with_loss(self) -> Self {
        Self { loses: true, ..self }
    }

    /// A message may arrive any number of times. In any order it stays under way for ever, unless
    /// it is lost, and equal messages count as one. In order it stays until a later one arrives.
    pub const fn with_duplication(self) -> Self {
        Self { duplicates: true, ..self }
    }

    /// A move that would send on the full link waits until there is room.
    pub const fn with_back_pressure(self) -> Self {
        Self { pushes_back: true, ..self }
    }
}

/// A message's number among all distinct messages.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct MessageId(pub u32);

/// A link's position among those that have been used.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct LinkId(pub u32);

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) struct UnderWay {
    pub message: MessageId,
    /// Only set where it makes a difference, so that it adds no states.
    pub has_arrived: bool,
}

/// What becomes of a message that is sent.
#[derive(Clone, Copy)]
pub(super) enum Sent {
    /// With the number of what the link then holds.
    UnderWay(u32),
    Lost,
    Waits,
    Overflows,
}

/// A delivery or a loss.
#[derive(Clone, Copy)]
pub(super) struct Exit {
    pub message: MessageId,
    pub is_loss: bool,
    /// The number of what the link then holds.
    pub rest: u32,
}

/// All that one link has been seen to hold, and the ways from one of those contents to another.
pub(super) struct LinkTable {
    pub from: MemberId,
    pub to: MemberId,
    pub part: Part,
    pub link: Link,
    /// Oldest first, or sorted if the order makes no difference. Number 0 is empty.
    pub contents: Numbering<Vec<UnderWay>>,
    pub has_been_full: bool,
    notes_arrivals: bool,
    sends: Map<(u32, MessageId), Sent>,
    /// For each contents, its range in `exits`, once that has been worked out.
    exit_ranges: Vec<Option<(usize, usize)>>,
    exits: Vec<Exit>,
}

impl LinkTable {
    pub fn new(
        (from, to): (MemberId, MemberId),
        part: Part,
        link: Link,
        timers_wait: bool,
    ) -> Self {
        Self {
            from,
            to,
            part,
            link,
            contents: Numbering::new([Vec::new()], |held| 16 + size_of_val(&held[..])),
            has_been_full: false,
            notes_arrivals: timers_wait || link.is_ordered,
            sends: Map::default(),
            exit_ranges: Vec::new(),
            exits: Vec::new(),
        }
    }

    #[inline]
    pub fn send(&mut self, contents: u32, message: MessageId) -> Sent {
        let known = self.sends.get(&(contents, message)).copied();
        known.unwrap_or_else(|| {
            let sent = self.work_out_send(contents, message);
            *self.sends.entry((contents, message)).or_insert(sent)
        })
    }

    #[cold]
    fn work_out_send(&mut self, contents: u32, message: MessageId) -> Sent {
        let Link { capacity, is_ordered, loses, duplicates, pushes_back } = self.link;
        let mut held = self.contents.get(contents).clone();
        if duplicates && !is_ordered {
            held.retain(|other| other.message != message);
        }
        // In order, the last message to have arrived makes way for the next, and so takes no room.
        if held.iter().filter(|other| !(is_ordered && other.has_arrived)).count() >= capacity {
            self.has_been_full = true;
            return match (pushes_back, loses) {
                (true, _) => Sent::Waits,
                (_, true) => Sent::Lost,
                _ => Sent::Overflows,
            };
        }
        held.push(UnderWay { message, has_arrived: false });
        if !is_ordered {
            held.sort_unstable();
        }
        Sent::UnderWay(self.contents.number(held))
    }

    #[inline]
    pub fn exits(&mut self, contents: u32) -> &[Exit] {
        let known = self.exit_ranges.get(contents as usize).copied().flatten();
        let (start, end) = known.unwrap_or_else(|| self.work_out_exits(contents));
        &self.exits[start..end]
    }

    #[cold]
    fn work_out_exits(&mut self, contents: u32) -> (usize, usize) {
        let Link { is_ordered, loses, duplicates, .. } = self.link;
        let (held, start) = (self.contents.get(contents).clone(), self.exits.len());
        for (place, &UnderWay { message, .. }) in held.iter().enumerate() {
            if place > 0 && held[place - 1] == held[place] {
                continue;
            }
            let mut add = |is_loss, rest| {
                self.exits.push(Exit { message, is_loss, rest: self.contents.number(rest) });
            };
            let without = [&held[..place], &held[place + 1..]].concat();
            let may_arrive = !is_ordered || held[..place].iter().all(|older| older.has_arrived);
            if may_arrive && duplicates {
                let mut rest = held.clone();
                rest[place].has_arrived = self.notes_arrivals;
                add(false, rest.split_off(if is_ordered { place } else { 0 }));
            } else if may_arrive {
                add(false, without.clone());
            }
            if loses {
                add(true, without);
            }
        }
        self.exit_ranges.resize(self.contents.len(), None);
        *self.exit_ranges[contents as usize].insert((start, self.exits.len()))
    }

    pub fn bytes(&self) -> usize {
        let exits = size_of_val(&self.exits[..]) + size_of_val(&self.exit_ranges[..]);
        self.contents.bytes() + self.sends.allocation_size() + exits
    }
}
