//! Visits every state of a protocol on one thread, and prints a line of JSON.
//!
//! `cargo bench --bench check -- [SIZE] [commit|philosophers|election]`

mod commit;
mod election;
mod philosophers;

use std::time::Instant;

use statechart::check::Failure;

fn main() -> Result<(), Failure> {
    let mut arguments = std::env::args().skip(1).filter(|argument| argument != "--bench");
    let size = arguments.next().map_or(8, |size| size.parse().expect("a number of agents"));
    let start = Instant::now();
    let pass = match arguments.next().as_deref() {
        None | Some("commit") => commit::check(size).run()?,
        Some("election") => election::check(size).run()?,
        Some("philosophers") => philosophers::check(size, true).run()?,
        Some(other) => panic!("there is no protocol {other}"),
    };
    let (seconds, states, moves) = (start.elapsed().as_secs_f64(), pass.states(), pass.moves());
    println!(r#"{{"seconds":{seconds},"states":{states},"moves":{moves}}}"#);
    Ok(())
}
