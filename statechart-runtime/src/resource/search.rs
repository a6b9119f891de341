//! Finds the request in a line that is to be served next.

use super::ledger::{Ledger, Offer};
use super::waiting::Rank;

/// How far the search for a line's next grant has got.
#[derive(Default)]
pub(super) struct Search {
    /// Among the line's members.
    position: usize,
    pub best: Option<(Rank, Offer)>,
}

impl Ledger {
    /// What [`search`](Self::search) would find, if the line has one member that takes all comers.
    #[inline(always)]
    pub(super) fn glance(&self, line: u32) -> Option<Option<Offer>> {
        let line = &self.lines[line as usize];
        let number = line.sole?;
        let server = &self.servers[number as usize];
        server.hooks.should_grant.is_none().then(
            #[inline(always)]
            || {
                if server.free() == 0 {
                    return None;
                }
                let (_, request) = line.waiting.first()?;
                let fits = self.records[request].request.units <= server.free();
                fits.then_some(Offer {
                    server: number,
                    request,
                })
            },
        )
    }

    /// Looks for the first request in a line that some member can serve, with the first such
    /// member. Stops short with an offer that `should_grant` has to be asked about.
    pub(super) fn search(&mut self, number: u32, search: &mut Search) -> Result<(), Offer> {
        let Some((first, _)) = self.lines[number as usize].waiting.first() else {
            return Ok(());
        };
        while search.best.is_none_or(|(rank, _)| rank != first) {
            let line = &self.lines[number as usize];
            let Some(position) = line.available_from(search.position) else {
                break;
            };
            search.position = position;
            if let Some(found) = self.offer_of(line.members[position])? {
                search.best = search.best.filter(|best| best.0 <= found.0).or(Some(found));
            }
            search.position += 1;
        }
        Ok(())
    }

    /// The first request that a resource is willing to serve, if that fits.
    #[inline(always)]
    fn offer_of(&mut self, number: u32) -> Result<Option<(Rank, Offer)>, Offer> {
        let server = &mut self.servers[number as usize];
        let line = &mut self.lines[server.line as usize];
        while server.free() > 0 {
            let found = line.waiting.first_from(server.passed_before);
            if server.passed_before != Rank::FRONT {
                // The places of requests that have left are then not gone through again.
                server.passed_before = found.map_or(Rank::BACK, |(rank, _)| rank);
            }
            let Some((rank, request)) = found else { break };
            let offer = Offer {
                server: number,
                request,
            };
            let record = &self.records[request];
            let units = record.request.units;
            let is_willing = units <= server.capacity
                && record.only.is_none_or(|only| only == number)
                && (server.hooks.should_grant.is_none()
                    || self.verdicts.grants(offer).ok_or(offer)?);
            if is_willing {
                return Ok((units <= server.free()).then_some((rank, offer)));
            }
            if core::mem::replace(&mut server.passed_before, rank.next()) == Rank::FRONT {
                line.selective.push(number);
            }
        }
        Ok(None)
    }
}
