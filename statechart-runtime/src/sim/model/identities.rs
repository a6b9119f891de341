//! The identities from which the random streams of a model's set-up are derived.

use alloc::vec::Vec;

use crate::chart::hash_name;
use crate::sim::stream::{Stream, derive};

/// Gives each thing made from outside the run its identity: a name, and a position under that name.
pub(crate) struct Identities {
    seed: u64,
    names: Vec<Name>,
}

struct Name {
    text: &'static str,
    key: u64,
    uses: u64,
}

impl Identities {
    pub fn new(seed: u64) -> Self {
        Self { seed, names: Vec::new() }
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn next_stream(&mut self, text: &'static str) -> Stream {
        let known =
            self.names.iter().position(|name| core::ptr::eq(name.text, text) || name.text == text);
        let place = known.unwrap_or_else(|| {
            let key = derive(self.seed, hash_name(text));
            self.names.push(Name { text, key, uses: 0 });
            self.names.len() - 1
        });
        let name = &mut self.names[place];
        name.uses += 1;
        Stream::new(derive(name.key, name.uses))
    }
}
