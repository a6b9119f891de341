//! Tells the engine when the program is being optimised for size, which `cfg` alone cannot.

fn main() {
    println!("cargo::rustc-check-cfg=cfg(optimize_for_size)");
    println!("cargo::rerun-if-changed=build.rs");
    if std::env::var("OPT_LEVEL").is_ok_and(|level| level == "s" || level == "z") {
        println!("cargo::rustc-cfg=optimize_for_size");
    }
}
