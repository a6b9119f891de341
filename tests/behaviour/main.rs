//! What the library does, seen through its public API. Each module is one topic, and they share a
//! binary so that they link once.

mod diagrams;
mod timeline;
