//! Choosing agents by their names, for a replay or a timeline.

use alloc::string::String;
use alloc::vec::Vec;

/// The names that are wanted, each with whether anything has had it. With none, all are chosen.
#[derive(Default)]
pub struct NameFilter(Vec<(String, bool)>);

impl NameFilter {
    /// Before anything has matched.
    pub fn new(wanted: &[String]) -> Self {
        Self(wanted.iter().map(|name| (name.clone(), false)).collect())
    }

    /// Whether something that has these names is wanted.
    pub fn chooses(&mut self, names: &[&str]) -> bool {
        let mut is_chosen = self.0.is_empty();
        for (name, is_matched) in &mut self.0 {
            if names.contains(&name.as_str()) {
                (*is_matched, is_chosen) = (true, true);
            }
        }
        is_chosen
    }

    /// The wanted names that nothing has had, which are likely to be slips.
    pub fn unmatched(&self) -> impl Iterator<Item = &str> {
        self.0.iter().filter(|(_, is_matched)| !is_matched).map(|(name, _)| name.as_str())
    }
}
