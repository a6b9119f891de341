//! Hierarchical statecharts, checked at compile time, for agent simulations and state machines.
//!
//! # A tour
//!
//! An [`Agent`](trait@Agent) is a type of yours, and [`statechart!`] declares a chart for it. In the
//! chart's blocks, `self` is the agent and `cx` is its context, a [`Cx`].
//!
//! ```
//! use statechart::prelude::*;
//! use std::time::Duration;
//!
//! struct Press;
//!
//! #[derive(Agent, Default)]
//! #[agent(message = Press)]
//! struct Lamp { times_lit: u32 }
//!
//! statechart! {
//!     chart Light for Lamp {
//!         initial Off;
//!         state Off { onMessage(Press) => On; }
//!         state On {
//!             ignore(Press);
//!             onEntry { self.times_lit += 1; }
//!             onTimeout(60.0) => Off;
//!         }
//!     }
//! }
//!
//! // A machine runs the chart for one agent, on your clock.
//! let mut lamp = Machine::<Light>::new(Lamp::default());
//! lamp.start()?;
//! lamp.send(Press)?;
//! lamp.advance(Duration::from_secs(60))?;
//! assert_eq!((lamp.state(), lamp.agent().times_lit), (Some(Light::Off), 1));
//!
//! // A model runs it for many, on a simulated one.
//! let mut model = Model::new(());
//! for floor in 0..10 {
//!     let lamp = model.add(Lamp::default(), Light::CHART);
//!     model.schedule(f64::from(floor) * 20.0, move |cx| cx.send(lamp, Press));
//! }
//! model.run_until(110.0)?;
//! assert_eq!(model.count(Light::On), 3);
//! # Ok::<(), Error>(())
//! ```
//!
//! [`Machine`] and [`Model`] keep the same rules:
//!
//! - A block runs to its end, and then its transition. What it has sent or fired comes after that.
//! - Events of one instant run in the order that they were scheduled, and conditions after them.
//! - Every message is handled, deferred or ignored in so many words, or the chart does not compile.
//! - Each trigger draws from its own random stream, and the same seed gives the same run.
//! - A bad value ends the run with an [`Error`] that names the time, the agent and the state.
//!
//! [`rand`] and [`rand_distr`] are re-exported for [`Cx::sample`]. The manual is in the package's
//! `docs` folder, and begins with `tutorial.md`.
//!
//! # Features
//!
//! All but `check` are on by default. With none, there are charts and [`Machine`], on `core` alone.
//!
//! | Feature | Adds | Turns on |
//! | --- | --- | --- |
//! | `alloc` | mailboxes and outputs that grow, observers, names and `onAwait` | |
//! | `std` | the standard library, and a seed from the system for each machine | `alloc` |
//! | `tracing` | logs of states and transitions | `alloc` |
//! | `serde` | `Machine::snapshot` and `restore` | |
//! | `tokio` | `Machine::drive`, which runs a machine in real time | `std` |
//! | `diagram` | `Statechart::to_mermaid` and `to_dot` | `alloc` |
//! | `model` | `Model` | `alloc` |
//! | `stats` | `Model::record`, tallies, levels and counters | `model` |
//! | `process` | `Process`, `AgentResource` and `seize` | `model`, `std` |
//! | `space` | grids, planes, networks and travel, in [`space`] | `process` |
//! | `timeline` | `Timeline`, a trace of a run | `model`, `std` |
//! | `check` | `check::Check`, which visits every state; for a dev-dependency | `diagram`, `model`, `std` |
//! | `replay` | `Replay`, a page that plays a run in a browser | `diagram`, `std`, `stats` |
//! | `experiment` | `Experiment`: replications, intervals and comparisons | `std`, `stats` |
//! | `report` | `Results::to_html` | `experiment` |
//! | `cli` | `Experiment::main`: flags, result files and shards | `replay`, `report`, `timeline` |

#![no_std]

#[cfg(feature = "experiment")]
#[doc(inline)]
pub use statechart_experiment as experiment;
pub use statechart_macros::{Agent, statechart};
pub use statechart_runtime::*;

/// The macros and types that most programs need.
pub mod prelude {
    #[cfg(feature = "replay")]
    pub use crate::Replay;
    #[cfg(feature = "timeline")]
    pub use crate::Timeline;
    #[cfg(feature = "experiment")]
    pub use crate::experiment::{Experiment, Precision, Replication};
    #[cfg(feature = "stats")]
    pub use crate::stats::{Counter, Level, Tally};
    pub use crate::{
        Agent, AgentId, Cx, Error, Machine, NoWorld, Receipt, Signal, Statechart, View, statechart,
    };
    #[cfg(feature = "process")]
    pub use crate::{
        AgentResource, Allocation, Arrivals, CapacityRule, Process, Queue, Request, Room, Schedule,
        Seize, Store, Tank, Winner,
    };
    #[cfg(feature = "alloc")]
    pub use crate::{Change, ChartEvent, ObserverId};
    #[cfg(feature = "model")]
    pub use crate::{Model, Outside};
}

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
struct Readme;

#[cfg(all(doctest, feature = "cli", feature = "process"))]
#[doc = include_str!("../docs/experiments.md")]
struct Experiments;

#[cfg(all(doctest, feature = "cli", feature = "diagram"))]
#[doc = include_str!("../docs/diagrams-and-reports.md")]
struct DiagramsAndReports;

#[cfg(all(doctest, feature = "cli", feature = "process"))]
#[doc = include_str!("../docs/tutorial.md")]
struct Tutorial;

#[cfg(all(doctest, feature = "process"))]
#[doc = include_str!("../docs/language.md")]
struct Language;

#[cfg(doctest)]
#[doc = include_str!("../docs/semantics.md")]
struct Semantics;

#[cfg(all(doctest, feature = "process"))]
#[doc = include_str!("../docs/agents.md")]
struct Agents;

#[cfg(all(doctest, feature = "process"))]
#[doc = include_str!("../docs/processes-and-resources.md")]
struct ProcessesAndResources;

#[cfg(all(doctest, feature = "model", feature = "serde"))]
#[doc = include_str!("../docs/machine.md")]
struct MachinePage;

#[cfg(all(doctest, feature = "space"))]
#[doc = include_str!("../docs/space.md")]
struct Space;

#[cfg(all(doctest, feature = "space"))]
#[doc = include_str!("../docs/recipes.md")]
struct Recipes;

#[cfg(all(doctest, feature = "check"))]
#[doc = include_str!("../docs/check.md")]
struct CheckPage;

#[cfg(all(doctest, feature = "cli"))]
#[doc = include_str!("../docs/replay.md")]
struct ReplayManual;
