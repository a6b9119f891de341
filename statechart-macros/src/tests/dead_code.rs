//! Where the warnings about triggers stop applying.

use super::checks::diagnose;

fn count(warning: &str, items: &str) -> usize {
    let diagnostics = diagnose(items.parse().unwrap());
    let warnings = diagnostics.warnings().to_string();
    assert!(!diagnostics.has_errors(), "{}", diagnostics.errors());
    warnings.matches(&format!("macro_rules ! {warning}")).count()
}

/// `$B` is a request for `B`.
fn overruled(block: &str) -> usize {
    let block = block.replace("$B", "transitionTo(B)").replace("$C", "transitionTo(C)");
    count(
        "overruled_transition",
        &format!("initial A; state A {{ every(1) {{ {block} }} }} state B; state C;"),
    )
}

#[test]
fn a_request_that_can_follow_another_is_overruled() {
    for block in [
        "$B; $C",
        "if bad { $B; } charge(); $C;",
        "if bad { $B } if paid { $C }",
        "if n > 9 { $B } if n > 5 { $C }",
        "if bad { $B; info!(\"refused\"); } $C",
        "if bad { $B; if worse { return; } } $C",
        "match n { 0 => $B, _ => {} } $C",
        "for job in jobs { if job.is_bad { $B; break; } } $C",
        "for job in jobs { if job.is_bad { $B; continue; } $C; return; }",
        "'check: { if bad { $B; break 'check; } } $C",
        "if bad { $B; let stop = || { return; }; } $C",
    ] {
        assert_eq!(overruled(block), 1, "{block}");
    }
}

#[test]
fn requests_on_separate_paths_are_not() {
    for block in [
        "if bad { $B } else { $C }",
        "if bad { $B; return; } $C",
        "if bad { return $B; } $C",
        "if bad { $B; } $B",
        "if bad { $B; panic!(); } $C",
        "match n { 0 => $B, 1 if odd => $C, _ => {} }",
        "let Some(job) = next else { $B; return }; $C",
        "for job in jobs { if job.is_bad { $B; return; } } $C",
        "loop { if bad { $B; break; } if done { $C; break; } }",
        "'all: for a in b { while c { if bad { $B; break 'all; } } if done { $C; return; } }",
        "'check: { if bad { $B; break 'check; } $C }",
        "next.map_or_else(|| $B, |_| $C)",
        "choose!($B, $C)",
        "if self.bad { $B } if !self.bad { $C }",
        "if n < 0 { $B } if ready && n > 9 { $C }",
        "if n <= limit { $B } if n > limit { $C }",
        "if n < low { $B } if n > high { $C }",
        "if kind == Kind::Big { $B } if kind == Kind::Small { $C }",
        "let mut gone = false; if bad { $B; gone = true; } if !gone { $C }",
    ] {
        assert_eq!(overruled(block), 0, "{block}");
    }
}

#[test]
fn a_handler_is_unreachable_if_every_substate_takes_its_messages() {
    let hidden = |keyword: &str, one: &str, other: &str| {
        let initial = if keyword == "state" { "initial A; final Done;" } else { "" };
        let inner = format!("state A {{ {one} }} state B {{ initial C; state C {{ {other} }} }}");
        let handler = "onMessage(Order::Job(1) | Order::Stop) {} defer(_);";
        count(
            "unreachable_handler",
            &format!("initial Up; {keyword} Up {{ {initial} {handler} {inner} }}"),
        )
    };
    for other in [
        "ignore(_);",
        "defer(_);",
        "onMessage(any) {}",
        "ignore(Order::Job(_)); defer(Order::Stop);",
    ] {
        assert_eq!(hidden("state", "ignore(_);", other), 1, "{other}");
        assert_eq!(hidden("parallel", "", other), 1, "{other}");
    }
    for other in [
        "",
        "ignore(_ if self.deaf);",
        "ignore(Order::Stop);",
        "ignore(Order::Job(2) | Order::Stop);",
        "ignore(STOP);",
    ] {
        assert_eq!(hidden("state", "ignore(_);", other), 0, "{other}");
        assert_eq!(hidden("parallel", "", other), 0, "{other}");
    }
}

#[test]
fn a_transition_is_idle_only_if_it_can_never_leave_a_state() {
    let idle = |trigger: &str| {
        let regions = "state Lamp; state Case { initial Shut; state Shut; } state Work { initial A; state A; state B; }";
        count("idle_transition", &format!("initial Both; parallel Both {{ {trigger} {regions} }}"))
    };
    for target in ["Lamp", "Case", "Shut"] {
        assert_eq!(idle(&format!("every(1) => {target};")), 1, "{target}");
    }
    for target in ["Work", "A", "reenter(Lamp)"] {
        assert_eq!(idle(&format!("every(1) => {target};")), 0, "{target}");
    }
    assert_eq!(idle("onEntry { transitionTo(Lamp) }"), 0);
    assert_eq!(idle("#[allow(dead_code)] every(1) => Lamp;"), 0);
}
