//! Which agents of one type are in which cell of a grid, or at which node of a network.
//!
//! Many types are only ever asked where an agent is. So who is at each place need not be listed
//! until somebody asks that, and till then a move changes one word.

use alloc::vec;
use alloc::vec::Vec;

use statechart_macros::inlined;

use crate::storage::cache::Addresses;

const NOWHERE: u32 = u32::MAX;
/// A place holds this many agents itself. More than that are a crowd, which is kept apart.
const FEW: u8 = 4;
/// The count of a place with a crowd.
const CROWD: u8 = FEW + 1;
/// A crowd's vector keeps this much room for the next one.
const KEPT_ROOM: usize = 64;
const MOST_VISITED: usize = 16;
const SLOTS_AT_A_TIME: usize = 16;

/// The agents at a place, or the position of their crowd.
type Occupants = [u32; FEW as usize];

#[derive(Clone, Copy, PartialEq)]
enum Listing {
    Absent,
    /// The order at each place depends on when the lists were made, so no result may show it.
    Unordered,
    Ordered,
}

pub(super) struct Occupancy {
    /// These two are by the index of the agent. Its rank is its position in its crowd, if it is in one.
    places: Vec<u32>,
    ranks: Vec<u32>,
    listing: Listing,
    /// These two are by place. As plain zeros, those that nobody visits take no memory. The counts are
    /// apart, since they are all that is read of an empty place, and so mostly stay in the cache.
    counts: Vec<u8>,
    lists: Vec<Occupants>,
    crowds: Vec<Vec<u32>>,
    spare_crowds: Vec<u32>,
    /// The places whose lists were fetched last, and how many they are.
    visited: ([u32; MOST_VISITED], usize),
    pub len: usize,
    /// `len` has been at least half of this, and is no more.
    room: usize,
}

#[inlined]
impl Occupancy {
    pub fn unlisted(places: usize) -> Self {
        Self {
            places: Vec::new(),
            ranks: Vec::new(),
            listing: Listing::Absent,
            counts: vec![0; places],
            lists: vec![Occupants::default(); places],
            crowds: Vec::new(),
            spare_crowds: Vec::new(),
            visited: Default::default(),
            len: 0,
            room: 0,
        }
    }

    pub fn new(places: usize) -> Self {
        Self { listing: Listing::Ordered, ..Self::unlisted(places) }
    }

    /// For a caller whose result does not depend on the order at a place.
    pub fn listed(&mut self) -> &Self {
        if self.listing == Listing::Absent {
            self.list_anew(Listing::Unordered);
        }
        self
    }

    /// With an order at each place that does not depend on who has asked for [`listed`](Self::listed).
    pub fn ordered(&mut self) -> &Self {
        if self.listing != Listing::Ordered {
            self.list_anew(Listing::Ordered);
        }
        self
    }

    #[inline(never)]
    #[cold]
    fn list_anew(&mut self, listing: Listing) {
        for &place in self.places.iter().filter(|&&place| place != NOWHERE) {
            self.counts[place as usize] = 0;
        }
        self.crowds.iter_mut().for_each(Vec::clear);
        self.spare_crowds.clear();
        self.spare_crowds.extend(0..self.crowds.len() as u32);
        self.listing = listing;
        self.ranks.resize(self.places.len(), 0);
        for agent in 0..self.places.len() as u32 {
            self.place_of(agent).inspect(|&place| self.join(agent, place));
        }
    }

    pub fn add_place(&mut self) {
        self.counts.push(0);
        self.lists.push(Occupants::default());
    }

    pub fn addresses(&self) -> Addresses {
        Addresses::of(&self.places, 1)
    }

    /// Of the counts and the lists, if it keeps them.
    pub fn list_addresses(&self) -> Option<[Addresses; 2]> {
        self.is_listed().then(|| [Addresses::of(&self.counts, 1), Addresses::of(&self.lists, 1)])
    }

    /// Fetches the lists of those places that have anybody. Those of the call before have arrived by
    /// now, and `meet` is told who is in them.
    pub fn prefetch_occupants(&mut self, places: &[u32], meet: impl Fn(u32)) {
        if !self.is_listed() {
            return;
        }
        let (visited, count) = &self.visited;
        for there in visited[..*count].iter().map(|&place| self.at(place)) {
            for &agent in there.iter().take(FEW.into()) {
                self.addresses().fetch([agent]);
                meet(agent);
            }
        }
        let (visited, mut count) = (&mut self.visited.0, 0);
        for &place in places.iter().take(MOST_VISITED) {
            visited[count % MOST_VISITED] = place;
            count += usize::from(self.counts[place as usize] > 0);
        }
        Addresses::of(&self.lists, 1).fetch(visited[..count].iter().copied());
        self.visited.1 = count;
    }

    fn is_listed(&self) -> bool {
        self.listing != Listing::Absent
    }

    pub fn place_of(&self, agent: u32) -> Option<u32> {
        match self.places.get(agent as usize) {
            Some(&NOWHERE) | None => None,
            Some(&place) => Some(place),
        }
    }

    /// How many steps [`all`](Self::all) takes.
    pub fn slots(&self) -> usize {
        self.places.len()
    }

    /// Every agent, with its place.
    pub fn all(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..).zip(self.places.iter().copied()).filter(|&(_, place)| place != NOWHERE)
    }

    pub fn count(&self, place: u32) -> u32 {
        debug_assert!(self.is_listed());
        match self.counts[place as usize] {
            CROWD => self.at(place).len() as u32,
            few => few.into(),
        }
    }

    pub fn is_empty(&self, place: u32) -> bool {
        debug_assert!(self.is_listed());
        self.counts[place as usize] == 0
    }

    pub fn at(&self, place: u32) -> &[u32] {
        debug_assert!(self.is_listed());
        let (few, count) = (&self.lists[place as usize], self.counts[place as usize]);
        few.get(..count.into()).unwrap_or_else(|| &self.crowds[few[0] as usize])
    }

    /// Puts an agent at a place, and gives where it was.
    pub fn put(&mut self, agent: u32, place: u32) -> Option<u32> {
        if self.places.len() <= agent as usize {
            self.add_slots(agent);
        }
        let from = self.place_of(agent);
        if from.is_none() && self.len == self.room {
            self.room = 2 * self.room + 1;
        }
        self.put_in_room(agent, place);
        from
    }

    /// Makes room for an agent, and for a few more.
    #[cold]
    #[inline(never)]
    fn add_slots(&mut self, agent: u32) {
        self.places.resize((agent as usize + 1).next_multiple_of(SLOTS_AT_A_TIME), NOWHERE);
        if self.is_listed() {
            self.ranks.resize(self.places.len(), 0);
        } else if self.ranks.capacity() < self.places.len() {
            // Only the room is needed, so that listing them later allocates nothing.
            self.ranks = Vec::with_capacity(self.places.capacity());
        }
    }

    /// [`put`](Self::put), unless that brings them to a power of two for the first time. Says whether it has.
    pub fn put_in_room(&mut self, agent: u32, place: u32) -> bool {
        match self.places.get(agent as usize) {
            Some(&NOWHERE) if self.len < self.room => {
                self.len += 1;
                self.places[agent as usize] = place;
                if self.is_listed() {
                    self.join(agent, place);
                }
            }
            Some(&NOWHERE) | None => return false,
            Some(_) => _ = self.move_on(agent, |_| Some(place)),
        }
        true
    }

    /// Moves an agent that is somewhere to the place that `choose` gives for that one, if any.
    pub fn move_on(&mut self, agent: u32, choose: impl FnOnce(u32) -> Option<u32>) -> Option<u32> {
        let own = self.places.get_mut(agent as usize).filter(|place| **place != NOWHERE)?;
        let (from, to) = (*own, choose(*own)?);
        *own = to;
        if self.is_listed() {
            self.relist(agent, from, to);
        }
        Some(to)
    }

    /// Gives where it was.
    pub fn remove(&mut self, agent: u32) -> Option<u32> {
        let own = self.places.get_mut(agent as usize).filter(|place| **place != NOWHERE)?;
        let from = core::mem::replace(own, NOWHERE);
        self.len -= 1;
        if self.is_listed() {
            self.leave(agent, from);
        }
        Some(from)
    }

    fn few(&mut self) -> Few<'_> {
        Few { lists: &mut self.lists[..self.counts.len()], counts: &mut self.counts }
    }

    fn join(&mut self, agent: u32, place: u32) {
        if !self.few().join(agent, place) {
            self.join_crowd(agent, place);
        }
    }

    fn leave(&mut self, agent: u32, place: u32) {
        if !self.few().leave(agent, place) {
            self.leave_crowd(agent, place);
        }
    }

    fn relist(&mut self, agent: u32, from: u32, to: u32) {
        let mut few = self.few();
        if !few.leave(agent, from) {
            self.leave_crowd(agent, from);
            self.join(agent, to);
        } else if !few.join(agent, to) {
            self.join_crowd(agent, to);
        }
    }

    #[inline(never)]
    #[cold]
    fn join_crowd(&mut self, agent: u32, place: u32) {
        let few = &mut self.lists[place as usize];
        if core::mem::replace(&mut self.counts[place as usize], CROWD) == FEW {
            let crowd = self.spare_crowds.pop().unwrap_or_else(|| {
                self.crowds.push(Vec::new());
                self.crowds.len() as u32 - 1
            });
            self.crowds[crowd as usize].extend_from_slice(few);
            (0..).zip(*few).for_each(|(rank, agent)| self.ranks[agent as usize] = rank);
            few[0] = crowd;
        }
        let crowd = &mut self.crowds[few[0] as usize];
        self.ranks[agent as usize] = crowd.len() as u32;
        crowd.push(agent);
    }

    #[inline(never)]
    #[cold]
    fn leave_crowd(&mut self, agent: u32, place: u32) {
        let few = &mut self.lists[place as usize];
        let (crowd, rank) = (&mut self.crowds[few[0] as usize], self.ranks[agent as usize]);
        self.ranks[crowd[crowd.len() - 1] as usize] = rank;
        crowd.swap_remove(rank as usize);
        if crowd.len() == few.len() {
            self.counts[place as usize] = FEW;
            self.spare_crowds.push(few[0]);
            few.copy_from_slice(crowd);
            crowd.clear();
            crowd.shrink_to(KEPT_ROOM);
        }
    }
}

/// The lists, as far as they hold no crowds. Each call says false, and changes nothing, if it
/// meets a crowd or would make one.
struct Few<'a> {
    counts: &'a mut [u8],
    lists: &'a mut [Occupants],
}

#[inlined]
impl Few<'_> {
    fn join(&mut self, agent: u32, place: u32) -> bool {
        let (count, few) = (&mut self.counts[place as usize], &mut self.lists[place as usize]);
        let Some(free) = few.get_mut(*count as usize) else { return false };
        (*free, *count) = (agent, *count + 1);
        true
    }

    /// The last at the place takes the position of the one that leaves.
    fn leave(&mut self, agent: u32, place: u32) -> bool {
        let (count, few) = (&mut self.counts[place as usize], &mut self.lists[place as usize]);
        let left = usize::from(*count).wrapping_sub(1);
        let Some(&last) = few.get(left) else { return false };
        *count = left as u8;
        let [others @ .., _] = few;
        for other in others {
            *other = core::hint::select_unpredictable(*other == agent, last, *other);
        }
        true
    }
}
