//! Stops a loop that never lets the clock advance.

const DEFAULT_LIMIT: u64 = 5_000_000;

/// How many steps an instant takes before its limit is looked at. Most take fewer.
/// Without an allocator there is nothing to look at, and this is the limit.
pub(crate) const UNCHECKED_STEPS: u64 = if cfg!(feature = "alloc") { 16 } else { DEFAULT_LIMIT };

#[cfg(feature = "alloc")]
pub(crate) use adaptive::StepLimit;

#[cfg(feature = "alloc")]
mod adaptive {
    use alloc::format;
    use alloc::string::String;
    use alloc::vec::Vec;

    use super::{DEFAULT_LIMIT, UNCHECKED_STEPS};
    use crate::agent::ErrorKind;
    use crate::chart::{Layout, StateId};

    /// The default grows by this much with each agent, event and command.
    const STEPS_PER_SIZE: u64 = 50;
    /// The states of this many last steps are noted, to be named in the error.
    const LAST_STEPS: u64 = 1000;
    const MOST_NAMED: usize = 24;

    /// How much is waiting to be done in this instant, in each of the places where work can wait.
    pub(crate) type Backlog = [usize; 5];

    /// Judges an instant by the steps that it has taken. A busy instant differs from a loop in that
    /// it works a backlog off, so the default limit moves on for as long as some part of that shrinks.
    #[derive(Clone, Default)]
    pub(crate) struct StepLimit {
        /// Set by the user, and then exact.
        fixed: Option<u64>,
        /// The rest is about the present instant.
        limit: u64,
        /// How far the limit moves at a time.
        extension: u64,
        /// The least that each part of the backlog has been seen to be.
        lows: Option<Backlog>,
        suspects: Vec<String>,
    }

    impl StepLimit {
        pub fn fixed(limit: u64) -> Self {
            Self { fixed: Some(limit.max(UNCHECKED_STEPS)), ..Self::default() }
        }

        /// Judges the step that follows `taken` others, and that begins in `states`. Has to be asked
        /// after [`UNCHECKED_STEPS`], and then gives the number of steps after which to ask again.
        pub fn check(
            &mut self,
            taken: u64,
            size: usize,
            backlog: impl FnOnce() -> Backlog,
            states: Option<(&Layout, impl Iterator<Item = StateId>)>,
        ) -> Result<u64, ErrorKind> {
            if taken == UNCHECKED_STEPS {
                self.limit = self.fixed.unwrap_or(DEFAULT_LIMIT + STEPS_PER_SIZE * size as u64);
                (self.extension, self.lows) = (self.limit / 2, None);
                self.suspects.clear();
                if self.fixed.is_none() {
                    return Ok(self.extension);
                }
            }
            if self.fixed.is_none() && self.lows.is_none() {
                self.lows = Some(backlog());
            } else if self.fixed.is_none()
                && taken == self.limit - LAST_STEPS
                && self.shrinks(backlog())
            {
                self.limit += self.extension;
            }
            let last_steps_from = self.limit.saturating_sub(LAST_STEPS);
            if taken < last_steps_from {
                return Ok(last_steps_from);
            }
            if let Some((layout, leaves)) = states {
                self.suspect(layout, leaves);
            }
            if taken < self.limit {
                return Ok(taken + 1);
            }
            Err(ErrorKind::Loop { limit: self.limit, states: core::mem::take(&mut self.suspects) })
        }

        /// Whether some part is less than it has ever been, which cannot be so for ever.
        fn shrinks(&mut self, backlog: Backlog) -> bool {
            let mut shrinks = false;
            for (low, part) in self.lows.iter_mut().flatten().zip(backlog) {
                shrinks |= part < *low;
                *low = part.min(*low);
            }
            shrinks
        }

        fn suspect(&mut self, layout: &Layout, leaves: impl Iterator<Item = StateId>) {
            for leaf in leaves.filter(|&leaf| leaf != StateId::ROOT) {
                let name = format!("{}::{}", layout.name(), layout.state(leaf).name);
                if self.suspects.len() < MOST_NAMED && !self.suspects.contains(&name) {
                    self.suspects.push(name);
                }
            }
        }
    }
}
