//! The data of the charts' states, with a ledger of what has been made and not yet dropped.

use std::cell::RefCell;

use serde::{Deserialize, Serialize};
use statechart::prelude::*;

use crate::compiled::Compiled;
use crate::generator::generate;
use crate::puppet::Stage;
use crate::scripts;

thread_local! {
    /// The agent and the serial number of each token.
    static ALIVE: RefCell<Vec<(usize, u32)>> = const { RefCell::new(Vec::new()) };
}

#[derive(Serialize, Deserialize)]
#[serde(from = "Saved")]
pub struct Token {
    agent: usize,
    pub serial: u32,
}

#[derive(Deserialize)]
struct Saved {
    agent: usize,
    serial: u32,
}

impl From<Saved> for Token {
    fn from(saved: Saved) -> Self {
        Self::new(saved.agent, saved.serial)
    }
}

impl Token {
    pub fn new(agent: usize, serial: u32) -> Self {
        ALIVE.with_borrow_mut(|all| all.push((agent, serial)));
        Self { agent, serial }
    }
}

impl Drop for Token {
    fn drop(&mut self) {
        ALIVE.with_borrow_mut(|all| {
            let place = all.iter().position(|&it| it == (self.agent, self.serial));
            all.swap_remove(place.expect("a token is dropped once"));
        });
    }
}

/// The serial numbers of an agent's tokens, in order.
pub fn alive(agent: usize) -> Vec<u32> {
    let own = |all: &Vec<(usize, u32)>| {
        Vec::from_iter(all.iter().filter(|it| it.0 == agent).map(|it| it.1))
    };
    let mut serials = ALIVE.with_borrow(own);
    serials.sort();
    serials
}

/// The process of an `onAwait`.
pub async fn hold(p: &Process<Stage>, (delay, _token): (f64, Token)) {
    p.delay(delay).await;
}

/// When each is dropped in a run without errors is compared with the interpreter.
#[test]
fn every_token_is_dropped_once_after_an_error_in_any_block() {
    let mut failures = 0;
    for compiled in Compiled::ALL {
        for script in scripts(compiled.number, &generate(compiled.number)) {
            let fails_in = Some(script.seed as usize % 40);
            let trace = compiled.in_model(&script, |model| model.world().fails_in.set(fails_in));
            failures += usize::from(trace.outcome.is_err());
            assert_eq!(ALIVE.take(), [], "chart {}, script {}", compiled.number, script.seed);
        }
    }
    assert!(failures > 200, "only {failures} runs failed");
}
