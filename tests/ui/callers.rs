//! Crates that differ from this one in edition, lints, or what they call the dependency.

use crate::compiler::{Compiler, diagnostics};

fn check(name: &str, source: &str, dependency: &str, edition: &str) -> Vec<String> {
    let mut rustc = Compiler::new("dev").command(name, source, dependency);
    diagnostics(rustc.args(["--crate-type=lib", "--emit=metadata", "--edition", edition]))
}

#[test]
fn a_library_with_strict_lints_compiles_cleanly_in_each_edition() {
    for edition in ["2018", "2021", "2024"] {
        let source = include_str!("accepted/strict.rs");
        assert_eq!(check("strict", source, "statechart", edition), [""; 0], "{edition}");
    }
}

#[test]
fn a_renamed_dependency_is_found_through_the_crate_setting() {
    let source = "
        #[derive(charts::Agent)]
        #[agent(crate = charts)]
        pub struct Lamp;

        charts::statechart! {
            #[statechart(crate = charts)]
            pub chart Light for Lamp {
                initial On;
                state On { onTimeout(1.0) { if isIn(On) { transitionTo(Off); } } }
                state Off;
            }
        }
    ";
    assert_eq!(check("renamed", source, "charts", "2024"), [""; 0]);
    let without = source.replace("#[statechart(crate = charts)]", "");
    assert_ne!(check("renamed", &without, "charts", "2024"), [""; 0]);
}

#[test]
fn an_incremental_build_survives_an_edit_that_keeps_the_charts_length() {
    let cache = format!("-Cincremental={}/edited", env!("CARGO_TARGET_TMPDIR"));
    for items in ["ignore(_); onMessage(Some(_)) {}", "onMessage(Some(_)) {} ignore(_);"] {
        let source = format!(
            "#[derive(statechart::Agent)] #[agent(message = Option<u8>)] pub struct Lamp;
             statechart::statechart! {{ pub chart Light for Lamp {{ initial On; {items} state On; }} }}"
        );
        let mut rustc = Compiler::new("dev").command("edited", &source, "statechart");
        rustc.args(["--crate-type=lib", "--edition=2024", &cache]);
        assert!(rustc.output().unwrap().status.success(), "{items}");
    }
}
