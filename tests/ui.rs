//! What the compiler says about charts: the mistakes that it refuses and the charts that it takes.
//!
//! After a deliberate change of wording, `TRYBUILD=overwrite cargo test --test ui` records it.

#[path = "ui/accepted/mod.rs"]
mod accepted;
#[path = "ui/callers.rs"]
mod callers;
#[path = "ui/compiler.rs"]
mod compiler;
#[path = "ui/coverage.rs"]
mod coverage;
#[path = "ui/limits.rs"]
mod limits;
#[path = "ui/manual.rs"]
mod manual;

#[test]
fn each_mistake_gets_its_recorded_diagnostics() {
    let cases = trybuild::TestCases::new();
    cases.compile_fail("tests/ui/errors/*.rs");
    cases.compile_fail("tests/ui/warnings/*.rs");
}
