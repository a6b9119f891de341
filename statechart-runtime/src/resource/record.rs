//! A request, from when it is made until it has been released.

use super::Request;
use super::waiting::Rank;
use crate::chart::TriggerId;
use crate::sim::agent::Who;

/// One member of a line by its position, or [`Seat::ANY`].
#[derive(Clone, Copy, Default)]
pub(super) struct Seat {
    pub line: u32,
    pub member: u32,
}

impl Seat {
    pub const ANY: u32 = u32::MAX;
}

#[derive(Clone, Copy)]
pub(crate) enum Holder {
    /// By its key. Its wait has the ticket of the request.
    Process(u32),
    State(Who, TriggerId),
}

pub(super) struct Record {
    pub request: Request,
    pub ticket: u64,
    /// Whom it asks, and then who has granted it.
    pub seat: Seat,
    pub is_granted: bool,
    pub holder: Holder,
}

impl Default for Record {
    fn default() -> Self {
        Self {
            request: Request::for_one_unit(),
            ticket: 0,
            seat: Seat::default(),
            is_granted: false,
            holder: Holder::Process(0),
        }
    }
}

impl Record {
    #[inline(always)]
    pub fn rank(&self) -> Rank {
        Rank::new(self.request.priority, self.ticket)
    }
}

/// A request, and a member of its line that could serve it now or has.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    pub request: u32,
    pub member: u32,
}
