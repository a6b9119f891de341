//! Charts at and past the stated limits, which are too long to keep as files.

use crate::compiler::{Compiler, diagnostics};

/// What rustc says about a chart that starts in `S0`, and a use of its state `last`.
fn check(name: &str, items: &str, last: usize) -> Vec<String> {
    let source = format!(
        "#[derive(statechart::Agent)] #[agent(message = Option<bool>)] pub struct Probe;
         statechart::statechart! {{ pub chart Large for Probe {{ initial S0; {items} }} }}
         pub fn uses() -> impl Sized {{ (Large::CHART, Large::S{last}) }}"
    );
    let mut rustc = Compiler::new("dev").command(name, &source, "statechart");
    let messages =
        diagnostics(rustc.args(["--edition=2024", "--crate-type=lib", "--emit=metadata"]));
    let headlines = messages.iter().flat_map(|it| it.lines().next());
    headlines.map(str::to_owned).collect()
}

fn refusal(limit: &str) -> [String; 1] {
    [format!("a chart can have at most {limit}, and this is past the limit")]
}

fn nested(levels: usize) -> String {
    let innermost = format!("state S{} {{ ignore(Some(_) | None); }}", levels - 1);
    (1..levels).rev().fold(innermost, |inner, level| {
        format!("state S{} {{ initial S{level}; {inner} }}", level - 1)
    })
}

#[test]
fn sixty_four_levels_compile_and_one_more_is_refused() {
    assert_eq!(check("deepest", &nested(64), 63), [""; 0]);
    assert_eq!(check("too_deep", &nested(65), 64), refusal("64 levels of states"));
}

#[test]
fn too_many_states_are_one_error() {
    let states: String = (0..=10_000).map(|it| format!("state S{it};")).collect();
    assert_eq!(check("too_wide", &states, 10_000), refusal("10000 states"));
}

#[test]
fn too_many_triggers_are_one_error() {
    let state = format!("state S0 {{ {} }}", "onEntry {}".repeat(60_001));
    assert_eq!(check("too_busy", &state, 0), refusal("60000 triggers"));
}

#[test]
fn too_many_transitions_are_one_error() {
    let state = format!("state S0 {{ onEntry {{ {} }} }}", "transitionTo(S0);".repeat(60_001));
    assert_eq!(check("too_tangled", &state, 0), refusal("60000 transitions"));
}

#[test]
fn too_much_history_is_one_error() {
    let regions: String = (0..1001).map(|it| format!("state R{it};")).collect();
    let inner = format!("parallel S63 {{ {regions} }}");
    let chart = (4..63).rev().fold(inner, |inner, level| {
        format!("state S{level} {{ initial S{}; {inner} }}", level + 1)
    });
    let returns: String = (4..64).map(|it| format!("every(1) => history(S{it});")).collect();
    assert_eq!(
        check("too_much_history", &format!("state S0 {{ {returns} }} {chart}"), 0),
        refusal("60000 regions that history remembers")
    );
}

/// Trying each combination of the regions' states would never end.
#[test]
fn coverage_is_decided_for_many_regions() {
    let regions: String = (0..40)
        .map(|it| {
            format!(
                "state R{it} {{
                    initial A{it};
                    state A{it} {{ onMessage(Some(_flag)) => B{it}; }}
                    state B{it} {{ ignore(Some(_)); onMessage(None) => A{it}; }}
                }}"
            )
        })
        .collect();
    let [error] =
        check("many_regions", &format!("parallel S0 {{ {regions} }}"), 0).try_into().unwrap();
    assert!(error.contains("Large_must_handle_defer_or_ignore(None, "), "{error}");
}

/// In each region, both states take some message, by patterns that are written differently.
fn overlapping(regions: usize, around: &str) -> String {
    let region = |it| {
        format!(
            "state R{it} {{
                initial A{it};
                state A{it} {{ onMessage(Some(_)) => B{it}; }}
                state B{it} {{ ignore(Some(true)); onMessage(Some(false)) => A{it}; }}
            }}"
        )
    };
    let regions: String = (0..regions).map(region).collect();
    format!("parallel S0 {{ {regions} }} {around}")
}

#[test]
fn regions_with_too_many_combinations_are_refused_unless_nothing_is_left_to_prove() {
    let check = |regions, around| check("overlapping", &overlapping(regions, around), 0);
    assert_eq!(check(10, "ignore(None);"), [""; 0]);
    assert_eq!(
        check(70, "ignore(None);"),
        ["checking the messages of `S0` would take more than 1000000 combinations of states"]
    );
    assert_eq!(check(70, "ignore(_);"), [""; 0]);
}
