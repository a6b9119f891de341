//! Doubly linked lists of requests, which are joined and left in constant time.

use alloc::vec::Vec;
use core::iter::successors;

use super::request::RequestId;

/// The newest request of a list.
pub(super) type Head = Option<RequestId>;

/// The links of any number of lists that have no request in common. Their heads are kept elsewhere.
#[derive(Default)]
pub(super) struct Chains(Vec<Links>);

#[derive(Clone, Copy, Default)]
struct Links {
    newer: Option<RequestId>,
    older: Option<RequestId>,
}

impl Chains {
    #[inline]
    pub fn push(&mut self, head: &mut Head, id: RequestId) {
        if self.0.len() <= id.0 as usize {
            self.0.resize(id.0 as usize + 1, Links::default());
        }
        let older = head.replace(id);
        self.0[id.0 as usize] = Links { newer: None, older };
        if let Some(older) = older {
            self.0[older.0 as usize].newer = Some(id);
        }
    }

    #[inline]
    pub fn remove(&mut self, head: &mut Head, id: RequestId) {
        let Links { newer, older } = self.0[id.0 as usize];
        debug_assert!(newer.is_some() != (*head == Some(id)), "it is in this list");
        *newer.map_or(head, |newer| &mut self.0[newer.0 as usize].older) = older;
        if let Some(older) = older {
            self.0[older.0 as usize].newer = newer;
        }
    }

    /// A request and those that are older, the newest first.
    #[inline]
    pub fn starting_at(&self, first: Head) -> impl Iterator<Item = RequestId> {
        successors(first, |&id| self.older(id))
    }

    #[inline]
    pub fn older(&self, id: RequestId) -> Option<RequestId> {
        self.0[id.0 as usize].older
    }
}
