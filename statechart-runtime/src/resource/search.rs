//! Finds the request in a line that is to be served next.

use super::line::Line;
use super::pool::Pool;
use super::record::{Offer, Record, Seat};
use super::verdicts::Verdicts;
use super::waiting::Rank;

/// How far the search for a line's next grant has got.
#[derive(Default)]
pub(super) struct Search {
    member: u32,
    pub best: Option<(Rank, Offer)>,
}

impl Line {
    /// Looks for the first request that some member can serve, with the first such member. Stops
    /// short with an offer that `should_grant` has to be asked about.
    #[inline]
    pub(super) fn search(
        &mut self,
        records: &Pool<Record>,
        verdicts: &Verdicts,
        search: &mut Search,
    ) -> Result<(), Offer> {
        let Some((first, _)) = self.waiting.first_from(Rank::FRONT) else {
            return Ok(());
        };
        while search.best.is_none_or(|(rank, _)| rank != first)
            && let Some(member) = self.available_from(search.member)
        {
            search.member = member;
            if let Some(found) = self.offer_of(member, records, verdicts)? {
                search.best = search.best.filter(|best| best.0 <= found.0).or(Some(found));
            }
            search.member += 1;
        }
        Ok(())
    }

    /// The first request that a member is willing to serve, if that fits.
    #[inline(always)]
    fn offer_of(
        &mut self,
        member: u32,
        records: &Pool<Record>,
        verdicts: &Verdicts,
    ) -> Result<Option<(Rank, Offer)>, Offer> {
        let server = &mut self.members[member as usize];
        while server.free > 0 {
            let found = self.waiting.first_from(server.passed_before);
            if server.passed_before != Rank::FRONT {
                // The places of requests that have left are then not gone through again.
                server.passed_before = found.map_or(Rank::BACK, |(rank, _)| rank);
            }
            let Some((rank, request)) = found else { break };
            let (offer, record) = (Offer { request, member }, &records[request]);
            let units = record.request.units;
            let is_willing = units <= server.capacity
                && [member, Seat::ANY].contains(&record.seat.member)
                && (server.hooks.should_grant.is_none() || verdicts.grants(offer).ok_or(offer)?);
            if is_willing {
                return Ok((units <= server.free).then_some((rank, offer)));
            }
            if core::mem::replace(&mut server.passed_before, rank.next()) == Rank::FRONT {
                self.selective.push(member);
            }
        }
        Ok(None)
    }
}
