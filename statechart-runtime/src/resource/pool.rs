//! Records that come and go by the million.

use alloc::vec::Vec;
use core::ops::{Index, IndexMut};

/// Unlike a `Slab`, it leaves a record where it is when it is freed, so nothing is moved and a
/// look-up tests no tag.
pub(crate) struct Pool<T> {
    /// A vacant place holds the next vacant one.
    places: Vec<(u32, T)>,
    first_vacant: u32,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { places: Vec::new(), first_vacant: 0 }
    }
}

impl<T: Default> Pool<T> {
    /// Gives a key, and a record that has to be filled in.
    #[inline(always)]
    pub fn claim(&mut self) -> (u32, &mut T) {
        let key = self.first_vacant;
        if key as usize >= self.places.len() {
            self.grow();
        }
        let (next_vacant, record) = &mut self.places[key as usize];
        self.first_vacant = *next_vacant;
        (key, record)
    }

    #[cold]
    fn grow(&mut self) {
        self.places.push((self.first_vacant + 1, T::default()));
    }

    /// The records that are in use, with their keys.
    pub fn iter(&self) -> impl Iterator<Item = (u32, &T)> {
        let (mut is_vacant, mut key) = (alloc::vec![false; self.places.len()], self.first_vacant);
        while let Some((next, _)) = self.places.get(key as usize) {
            (is_vacant[key as usize], key) = (true, *next);
        }
        let all = (0..).zip(self.places.iter().map(|place| &place.1));
        all.filter(move |&(key, _)| !is_vacant[key as usize])
    }

    /// Frees a key, and gives what it stood for.
    #[inline(always)]
    pub fn free(&mut self, key: u32) -> &mut T {
        let (next_vacant, record) = &mut self.places[key as usize];
        *next_vacant = core::mem::replace(&mut self.first_vacant, key);
        record
    }
}

impl<T> Index<u32> for Pool<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, key: u32) -> &T {
        &self.places[key as usize].1
    }
}

impl<T> IndexMut<u32> for Pool<T> {
    #[inline(always)]
    fn index_mut(&mut self, key: u32) -> &mut T {
        &mut self.places[key as usize].1
    }
}
