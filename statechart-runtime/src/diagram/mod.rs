//! Draws a chart from its tables, as text for Mermaid or Graphviz.

#[cfg(feature = "html")]
pub mod boxes;
mod dot;
pub(crate) mod mermaid;
mod picture;

use alloc::string::{String, ToString};

use crate::Statechart;
use picture::{HistoryMarker, Picture};

impl<A> Statechart<A> {
    /// The chart as a [Mermaid](https://mermaid.js.org) state diagram, which GitHub and GitLab
    /// draw inside a `mermaid` code block.
    pub fn to_mermaid(self) -> String {
        mermaid::Mermaid(&Picture::of(self.layout(), HistoryMarker::Beside)).to_string()
    }

    /// The chart in the DOT language of [Graphviz](https://graphviz.org), to be drawn with
    /// `dot -Tsvg`.
    pub fn to_dot(self) -> String {
        dot::Dot(&Picture::of(self.layout(), HistoryMarker::Inside)).to_string()
    }
}

/// A trigger's keyword, with an attribute that changes when it fires.
pub(crate) fn keyword(trigger: &crate::chart::Trigger) -> &'static str {
    if trigger.is_shuffled { "#[shuffle] every" } else { trigger.kind.keyword() }
}
