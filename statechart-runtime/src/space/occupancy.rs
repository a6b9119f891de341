//! Which agents of one type are in which cell of a grid, or at which node of a network.

use alloc::vec;
use alloc::vec::Vec;

use statechart_macros::inlined;

use crate::agent::id::{Generation, RawAgentId};
use crate::storage::cache::Addresses;

const NOWHERE: u32 = u32::MAX;
/// A place holds this many agents itself. More than that are a crowd, which is kept apart.
const FEW: u32 = 3;
/// A crowd's vector keeps this much room for the next one.
const KEPT_ROOM: usize = 64;

#[derive(Clone, Copy)]
struct Spot {
    place: u32,
    /// Its position among the agents there.
    rank: u32,
    /// With it, looking an agent up needs no other test that it is alive.
    generation: Generation,
}

pub(super) struct Occupancy {
    /// By the index of the agent.
    spots: Vec<Spot>,
    /// For each place a count, and then the agents or the position of their crowd. As plain
    /// zeros, the places that nobody visits take no memory.
    places: Vec<[u32; 1 + FEW as usize]>,
    crowds: Vec<Vec<u32>>,
    spare_crowds: Vec<u32>,
    pub len: usize,
}

#[inlined]
impl Occupancy {
    pub fn new(places: usize) -> Self {
        let places = vec![[0; _]; places];
        Self { spots: Vec::new(), places, crowds: Vec::new(), spare_crowds: Vec::new(), len: 0 }
    }

    pub fn add_place(&mut self) {
        self.places.push([0; _]);
    }

    pub fn addresses(&self) -> Addresses {
        Addresses::of(&self.spots, 1)
    }

    pub fn place_of(&self, agent: u32) -> Option<u32> {
        Some(self.spots.get(agent as usize)?.place).filter(|&place| place != NOWHERE)
    }

    /// `None` also if its slot has gone to another agent.
    pub fn place_of_id(&self, id: RawAgentId) -> Option<u32> {
        let spot = self.spots.get(id.index as usize)?;
        (spot.generation == id.generation && spot.place != NOWHERE).then_some(spot.place)
    }

    pub fn generation(&self, agent: u32) -> Generation {
        self.spots[agent as usize].generation
    }

    pub fn place_addresses(&self) -> Addresses {
        Addresses::of(&self.places, 1)
    }

    /// How many steps [`all`](Self::all) takes.
    pub fn slots(&self) -> usize {
        self.spots.len()
    }

    /// Every agent, with its place.
    pub fn all(&self) -> impl Iterator<Item = (u32, u32)> {
        (0..).zip(&self.spots).map(|(agent, spot)| (agent, spot.place)).filter(|at| at.1 != NOWHERE)
    }

    pub fn count(&self, place: u32) -> u32 {
        self.places[place as usize][0]
    }

    pub fn at(&self, place: u32) -> &[u32] {
        let [count, few @ ..] = &self.places[place as usize];
        few.get(..*count as usize).unwrap_or_else(|| &self.crowds[few[0] as usize])
    }

    /// Puts an agent that is nowhere at a place.
    pub fn add(&mut self, agent: u32, generation: Generation, place: u32) {
        let spot = Spot { place, rank: self.join(agent, place), generation };
        if self.spots.len() <= agent as usize {
            self.spots.resize(agent as usize + 1, Spot { place: NOWHERE, ..spot });
        }
        self.spots[agent as usize] = spot;
        self.len += 1;
    }

    /// Puts an agent that is somewhere at a place.
    pub fn shift(&mut self, agent: u32, place: u32) {
        self.leave(self.spots[agent as usize]);
        let rank = self.join(agent, place);
        let spot = &mut self.spots[agent as usize];
        (spot.place, spot.rank) = (place, rank);
    }

    /// Gives where it was.
    pub fn remove(&mut self, agent: u32) -> Option<u32> {
        let spot = self.spots.get_mut(agent as usize).filter(|at| at.place != NOWHERE)?;
        let old = core::mem::replace(spot, Spot { place: NOWHERE, ..*spot });
        self.leave(old);
        self.len -= 1;
        Some(old.place)
    }

    /// Gives its rank.
    fn join(&mut self, agent: u32, place: u32) -> u32 {
        let [count, few @ ..] = &mut self.places[place as usize];
        let rank = core::mem::replace(count, *count + 1);
        match few.get_mut(rank as usize) {
            Some(vacant) => *vacant = agent,
            None => self.join_crowd(agent, place),
        }
        rank
    }

    fn leave(&mut self, Spot { place, rank, .. }: Spot) {
        let [count, few @ ..] = &mut self.places[place as usize];
        *count -= 1;
        let last = match few.get(*count as usize) {
            Some(&last) => {
                few[rank as usize] = last;
                last
            }
            None => self.leave_crowd(place, rank),
        };
        self.spots[last as usize].rank = rank;
    }

    #[inline(never)]
    fn join_crowd(&mut self, agent: u32, place: u32) {
        let [count, few @ ..] = &mut self.places[place as usize];
        if *count == FEW + 1 {
            let crowd = self.spare_crowds.pop().unwrap_or_else(|| {
                self.crowds.push(Vec::new());
                self.crowds.len() as u32 - 1
            });
            self.crowds[crowd as usize].extend_from_slice(few);
            few[0] = crowd;
        }
        self.crowds[few[0] as usize].push(agent);
    }

    /// Gives the agent that was last, and has taken the rank of the one that leaves.
    #[inline(never)]
    fn leave_crowd(&mut self, place: u32, rank: u32) -> u32 {
        let [count, few @ ..] = &mut self.places[place as usize];
        let crowd = &mut self.crowds[few[0] as usize];
        let last = crowd[*count as usize];
        crowd.swap_remove(rank as usize);
        if *count == FEW {
            self.spare_crowds.push(few[0]);
            few.copy_from_slice(crowd);
            crowd.clear();
            crowd.shrink_to(KEPT_ROOM);
        }
        last
    }
}
