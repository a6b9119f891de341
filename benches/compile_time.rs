//! How long charts take to compile: `cargo bench --bench compile_time`.
//!
//! Each program runs its chart in a `Model`, so the engine is compiled for it too. The time of the
//! same program without a chart is taken off. It fails if a target is missed.

#[path = "../tests/ui/compiler.rs"]
mod compiler;

use std::process::ExitCode;
use std::time::{Duration, Instant};

use compiler::{Compiler, diagnostics};

const PATIENCE: Duration = Duration::from_secs(40);

struct Profile {
    name: &'static str,
    flags: &'static [&'static str],
    /// Numbers of states, each with the seconds that it may add.
    sizes: &'static [(usize, Option<f64>)],
}

const PROFILES: [Profile; 2] = [
    Profile {
        name: "dev",
        flags: &["-Cdebuginfo=2"],
        sizes: &[(20, Some(0.3)), (250, None), (500, None), (1000, Some(10.0)), (2000, None)],
    },
    Profile {
        name: "release",
        flags: &["-Copt-level=3"],
        sizes: &[(20, Some(1.0)), (40, None), (160, None), (1000, Some(30.0))],
    },
];

/// Composites of nine leaves, with three transitions from every state.
fn chart(states: usize) -> String {
    let mut source = String::new();
    for id in 0..states {
        let [near, far, farther] = [11, 13, 15].map(|step| (id + step) % states);
        source += &format!(
            "state S{id} {{
                onTimeout(cx.exponential(2.0)) => S{near};
                onMessage(Order::Job(size) if size > {id}) {{ self.done += size; transitionTo(S{far}); }}
                #[allow(dead_code)] onMessage(Order::Abort) => S{farther};"
        );
        source += &match id % 10 {
            0 => format!("initial S{};", id + 1),
            9 => "} }".to_owned(),
            _ => "}".to_owned(),
        };
    }
    format!(
        "statechart! {{ chart Duty for Press {{ initial S0; defer(Order::Job(_)); {source} }} }}"
    )
}

fn program(states: Option<usize>) -> String {
    let (declaration, chart) =
        states.map_or((String::new(), "None"), |it| (chart(it), "Duty::CHART"));
    format!(
        "#![allow(dead_code)]
        use statechart::prelude::*;
        enum Order {{ Job(u32), Abort }}
        #[derive(Agent)] #[agent(message = Order)] struct Press {{ done: u32 }}
        {declaration}
        fn main() {{
            let mut model = Model::new(());
            let press = model.add(Press {{ done: 0 }}, {chart});
            model.schedule(1.0, move |cx| cx.send(press, Order::Job(3)));
            model.run_until(100.0).unwrap();
        }}"
    )
}

/// The shortest of several builds, which is the one least disturbed; infinite if one is given up.
fn seconds(compiler: &Compiler, profile: &Profile, states: Option<usize>) -> f64 {
    let mut rustc = compiler.command("timed", &program(states), "statechart");
    rustc.arg("--edition=2024").args(profile.flags);
    let mut shortest = f64::INFINITY;
    for _ in 0..if states > Some(100) { 2 } else { 5 } {
        let start = Instant::now();
        let mut build = rustc.spawn().unwrap();
        while build.try_wait().unwrap().is_none() && start.elapsed() < PATIENCE {
            std::thread::sleep(Duration::from_millis(2));
        }
        let elapsed = start.elapsed();
        if elapsed >= PATIENCE {
            build.kill().unwrap();
            build.wait().unwrap();
            break;
        }
        assert!(build.wait().unwrap().success(), "{:?}", diagnostics(&mut rustc));
        shortest = shortest.min(elapsed.as_secs_f64());
    }
    shortest
}

fn main() -> ExitCode {
    // `cargo test --all-targets` also runs this program, but without the flag.
    if !std::env::args().any(|it| it == "--bench") {
        return ExitCode::SUCCESS;
    }
    let mut verdict = ExitCode::SUCCESS;
    for profile in &PROFILES {
        let compiler = Compiler::new(profile.name);
        let baseline = seconds(&compiler, profile, None);
        println!("{}: {baseline:.2} s without a chart", profile.name);
        for &(states, target) in profile.sizes {
            let added = seconds(&compiler, profile, Some(states)) - baseline;
            print!("{states:>6} states, {:>5} transitions: ", 3 * states);
            if added.is_finite() {
                print!("+{added:.2} s");
            } else {
                print!("given up after {PATIENCE:?}");
            }
            match target {
                Some(target) if added < target => println!(" (target {target} s)"),
                Some(target) => {
                    println!(" (MISSES the target of {target} s)");
                    verdict = ExitCode::FAILURE;
                }
                None => println!(),
            }
        }
    }
    verdict
}
