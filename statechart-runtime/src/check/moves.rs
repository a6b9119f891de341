//! The moves that a state allows.

use alloc::vec::Vec;

use super::instant::Follower;
use super::memo::Memo;
use super::packing::{Change, Numbers, PartId};
use super::state::Unpacked;
use super::steps::Steps;
use super::verdict::Fault;

/// Beyond this, the moves that are remembered are forgotten.
const MOST_BYTES: usize = 16_000_000;

pub(super) struct Moves {
    pub follower: Follower,
    /// What the moves that begin with a part do. Most depend on two or three parts, and so come up
    /// again and again. There is none if there are watchers, since every move reads those.
    pub known: Option<Memo<(), Vec<Change>>>,
}

impl Moves {
    /// Calls `tell` with each move that changes the state.
    pub fn make(
        &mut self,
        steps: &mut Steps<'_>,
        state: &Numbers,
        mut tell: impl FnMut(&Change, &Follower),
    ) -> Result<(), Fault> {
        let (Self { follower, known }, setup) = (self, steps.parts.setup);
        let timers_wait = Unpacked(&steps.parts, state).holds_timers_back();
        let (world, all) = (setup.members.len(), steps.parts.all.len());
        let parts = match state.get(PartId(0)) {
            // The charts have yet to start, which is the world's move.
            0 => (world..world + 1).chain(0..0),
            // Of equally short stories, one with fewer timers is the likelier, so agents come last.
            _ => (world + 1..all).chain(0..world),
        };
        for part in parts.map(PartId::at) {
            if timers_wait && steps.parts.all[part.index()].kind.is_timer() {
                continue;
            }
            if let Some(changes) = known.as_ref().and_then(|it| it.find(state, (part, ()), drop)) {
                changes.iter().for_each(|change| tell(change, follower));
                continue;
            }
            steps.reads.clear();
            follower.follow(steps, state, part)?;
            follower.ends.keys().for_each(|change| tell(change, follower));
            if let Some(known) = known {
                if known.bytes() > MOST_BYTES {
                    *known = Memo::new();
                }
                let changes = follower.ends.drain(..).map(|end| end.0).collect();
                known.insert(state, (part, ()), steps.reads.iter().copied().collect(), changes);
            }
        }
        Ok(())
    }
}
