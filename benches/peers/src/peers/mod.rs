//! The workloads on other libraries, and by hand.

mod hand_peer;
mod heap_peer;
mod ixa_peer;
mod odem_peer;
mod statig_peer;

use crate::Runner;

pub const PAIRS: &[(&str, &str, Runner)] = &[
    ("hand", "player", hand_peer::player),
    ("hand", "nested", hand_peer::nested),
    ("statig", "player", statig_peer::player),
    ("statig", "nested", statig_peer::nested),
    ("heap", "plant", heap_peer::plant),
    ("heap", "epidemic", heap_peer::epidemic),
    ("heap", "relay", heap_peer::relay),
    ("heap", "clinic", heap_peer::clinic),
    ("ixa", "plant", ixa_peer::plant),
    ("ixa", "epidemic", ixa_peer::epidemic),
    ("ixa", "relay", ixa_peer::relay),
    ("odem", "clinic", odem_peer::clinic),
    ("odem", "handoff", odem_peer::handoff),
];
