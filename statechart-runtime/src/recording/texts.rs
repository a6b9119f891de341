//! The texts of a recording, each stored once.

use alloc::string::String;
use alloc::vec::Vec;
use core::fmt::{self, Write};
use core::hash::BuildHasher;

use foldhash::fast::FixedState;
use hashbrown::HashTable;

/// A longer text is cut off here, in bytes.
const LONGEST: usize = 1000;

#[derive(Default)]
pub(crate) struct Texts {
    /// One after another.
    pub all: String,
    /// Where each ends.
    pub ends: Vec<u32>,
    numbers: HashTable<u32>,
}

/// Fails once it is full, so that a huge value is not formatted to its end.
struct Clipped<'a> {
    text: &'a mut String,
    end: usize,
}

impl Write for Clipped<'_> {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        let fits = more.floor_char_boundary(self.end - self.text.len());
        self.text.push_str(&more[..fits]);
        if fits < more.len() { Err(fmt::Error) } else { Ok(()) }
    }
}

fn text<'a>(all: &'a str, ends: &[u32], number: u32) -> &'a str {
    let start = number.checked_sub(1).map_or(0, |before| ends[before as usize]);
    &all[start as usize..ends[number as usize] as usize]
}

impl Texts {
    /// The number of a text, which is given one if it is new.
    pub fn add(&mut self, new: impl fmt::Display) -> u32 {
        let Self { all, ends, numbers } = self;
        let start = all.len();
        if write!(Clipped { text: all, end: start + LONGEST }, "{new}").is_err() {
            all.push('…');
        }
        let hash = |text: &str| FixedState::default().hash_one(text);
        let (new, number) = (&all[start..], ends.len() as u32);
        if let Some(&known) = numbers.find(hash(new), |&known| text(all, ends, known) == new) {
            all.truncate(start);
            return known;
        }
        ends.push(all.len() as u32);
        numbers.insert_unique(hash(new), number, |&known| hash(text(all, ends, known)));
        number
    }

    pub fn get(&self, number: u32) -> &str {
        text(&self.all, &self.ends, number)
    }

    pub(super) fn size(&self) -> usize {
        self.all.len() + size_of_val(&*self.ends)
    }
}
