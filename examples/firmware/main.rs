//! One chart, generic over its pin, on a Cortex-M without an allocator and on your computer.
//!
//! `cargo run --example firmware` draws the pin's level. `.ci/targets` links it for Cortex-M.

#![cfg_attr(target_os = "none", no_std, no_main)]

#[cfg(target_os = "none")]
mod board;
mod chart;
#[cfg(not(target_os = "none"))]
mod simulated;

#[cfg(not(target_os = "none"))]
fn main() -> Result<(), statechart::Error> {
    println!("{}", simulated::levels()?);
    Ok(())
}
