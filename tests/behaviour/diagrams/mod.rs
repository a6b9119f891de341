//! Charts as Mermaid and Graphviz text.

mod pages;
mod press;
mod washer;

use statechart::prelude::*;

const GO: Signal = Signal::new("go");
const HALT: Signal = Signal::new("halt");

#[derive(Agent)]
struct Rig {
    note: String,
}

statechart! {
    chart Plant for Rig {
        initial On;
        onSignal(HALT) => Off;

        parallel On {
            onTimeout(9.0) => Paused;
            every(3.0) => reenter(On);

            state Work {
                initial Idle;
                onSignal(GO) => Fix;

                state Idle { every(1.0) {} }
                state Fix { onTimeout(2.0) => Work; }
            }
            state Lamp;
        }
        state Paused {
            onTimeout(1.0) => deepHistory(On);
            onSignal(GO) => history(Work);
        }
        final Off;
    }
}

statechart! {
    chart Awkward for Rig {
        initial Default;

        state Default { onCondition(self.note == "<b>{a};\\N&\"") => Note; }
        state Note { onCondition(self.note == "direction LR *x* _y_ www.z") => Größe; }
        state Größe;
    }
}

fn line_with<'a>(text: &'a str, part: &str) -> &'a str {
    let line = text.lines().find(|line| line.contains(part));
    line.unwrap_or_else(|| panic!("no `{part}` in:\n{text}"))
}

#[test]
fn mermaid_shows_nesting_regions_history_finals_and_every_edge() {
    let expected = r#"stateDiagram-v2
    [*] --> On
    state On {
        state Work {
            [*] --> Idle
            state "Idle" as Idle
            Idle : every(1.0)
            Fix
            state "anywhere in Work" as Work_any
            state "start of Work" as Work_anew
            state "H" as Work_history
        }
        --
        Lamp
    }
    Paused
    Off
    state "in any state" as Plant_any
    state "reenter" as On_reenter
    state "H#42;" as On_deep
    Plant_any --> Off : onSignal(HALT)
    On --> On_reenter : every(3.0)
    On --> Paused : onTimeout(9.0)
    On_reenter --> On
    On_deep --> On
    Work_any --> Fix : onSignal(GO)
    Fix --> Work_anew : onTimeout(2.0)
    Paused --> On_deep : onTimeout(1.0)
    Paused --> Work_history : onSignal(GO)
    Off --> [*]
    classDef marker fill:none,stroke-dasharray:3 3
    class Plant_any,On_reenter,On_deep,Work_any,Work_anew,Work_history marker
"#;
    assert_eq!(Plant::CHART.to_mermaid(), expected);
}

#[test]
fn dot_nests_states_and_markers_in_clusters() {
    let dot = Plant::CHART.to_dot();
    let declarations = dot.lines().filter(|line| !line.contains("->"));
    let outline: Vec<_> = declarations
        .map(|line| line.split(" [").next().unwrap().trim())
        .filter(|line| line.contains('"') || *line == "}")
        .collect();
    let expected = r#"digraph "Plant" { "Plant initial" subgraph "cluster On" { subgraph "cluster Work" { "Work initial" "Idle" "Fix" "Work any" "Work anew" "Work history" } "Lamp" "On deep" } "Paused" "Off" "Plant any" "On reenter" }"#;
    assert_eq!(outline.join(" "), expected);
    assert!(line_with(&dot, "\"Off\" [label").contains("peripheries=2"));
    assert!(line_with(&dot, "<b>Work</b>").contains("dashed"));
    assert!(!line_with(&dot, "<b>On</b>").contains("dashed"));
}

#[test]
fn dot_arrows_point_at_their_targets_and_stop_at_borders() {
    let dot = Plant::CHART.to_dot();
    let arrow = |label| line_with(&dot, label).split(", label").next().unwrap().trim();
    assert_eq!(arrow("onSignal(HALT)"), r#""Plant any" -> "Off" [dir=forward"#);
    assert_eq!(arrow("onTimeout(1.0)"), r#""On deep" -> "Paused" [dir=back"#);
    assert_eq!(
        arrow("onTimeout(9.0)"),
        r#""Fix" -> "Paused" [ltail="cluster On", minlen=2, dir=forward"#
    );
    assert!(line_with(&dot, "\"Plant initial\" ->").contains(r#"lhead="cluster On""#));
}

#[test]
fn labels_and_names_stay_text_in_mermaid() {
    let expected = r#"stateDiagram-v2
    [*] --> s_1
    state "Default" as s_1
    state "Note" as s_2
    state "Größe" as s_3
    s_1 --> s_2 : onCondition(self.note == #34;#60;b#62;#123;a#125;#59;#92;#92;N#38;#92;#34;#34;)
    s_2 --> s_3 : onCondition(self.note == #34;direction#32;LR #42;x#42; #95;y#95; www#46;z#34;)
"#;
    assert_eq!(Awkward::CHART.to_mermaid(), expected);
}

#[test]
fn markers_in_a_parallel_state_make_no_regions_in_mermaid() {
    statechart! {
        chart Oven for Rig {
            initial On;
            parallel On {
                every(1.0) {}
                state Heat { initial Low; state Low { onSignal(GO) => High; } state High { onSignal(GO) => On; } }
                state Fan { initial Slow; onSignal(HALT) => reenter(Fan); state Slow; }
            }
        }
    }
    let mermaid = Oven::CHART.to_mermaid();
    let [heat, fan] = mermaid.split("        --\n").collect::<Vec<_>>()[..] else {
        panic!("two regions need one divider:\n{mermaid}");
    };
    assert!(heat.contains("as On_any") && heat.contains("as On_anew"), "{mermaid}");
    assert!(fan.contains("as Fan_reenter"), "{mermaid}");
}

#[test]
fn no_member_of_a_javascript_object_is_an_identifier_in_mermaid() {
    statechart! {
        #[allow(non_camel_case_types, dead_code)]
        chart Script for Rig {
            initial constructor;
            state constructor { initial toString; state toString; }
            state valueOf;
            state __proto__;
        }
    }
    let expected = r##"stateDiagram-v2
    [*] --> s_1
    state "constructor" as s_1 {
        [*] --> s_2
        state "toString" as s_2
    }
    state "valueOf" as s_3
    state "#95;#95;proto#95;#95;" as s_4
"##;
    assert_eq!(Script::CHART.to_mermaid(), expected);
}

#[test]
fn labels_stay_text_in_dot() {
    let dot = Awkward::CHART.to_dot();
    let label = line_with(&dot, r#""Default" -> "Note""#);
    assert!(label.contains(r"&quot;&lt;b&gt;{a};\\\\N&amp;\\&quot;&quot;)"), "{label}");
}

#[test]
fn a_state_named_as_its_chart_has_markers_of_its_own() {
    statechart! {
        #[allow(clippy::enum_variant_names)]
        chart Door for Rig {
            initial Door;
            onSignal(HALT) => Gone;
            state Door { initial Shut; onSignal(GO) => Open; state Shut; state Open; }
            final Gone;
        }
    }
    let source = |text: &str, label| {
        let arrow = line_with(text, label);
        arrow.split(" -").next().unwrap().to_owned()
    };
    let (mermaid, dot) = (Door::CHART.to_mermaid(), Door::CHART.to_dot());
    assert_ne!(source(&mermaid, "HALT"), source(&mermaid, "GO"));
    assert_ne!(source(&dot, "HALT"), source(&dot, "GO"));
    let starts = dot.lines().filter(|line| line.contains("shape=point"));
    let starts: Vec<_> = starts.map(str::trim).collect();
    assert_ne!(starts[0], starts[1]);
}

#[cfg(feature = "process")]
#[test]
fn a_grant_leads_from_the_state_that_waits_for_it() {
    #[derive(Agent)]
    struct Hoist(AgentId<Hoist>);
    impl AgentResource for Hoist {}
    statechart! {
        chart Lift for Hoist {
            initial Down;
            state Down {
                initial Waiting;
                seize(self.0) => Repair;
                state Waiting;
                state Repair;
            }
        }
    }
    let mermaid = Lift::CHART.to_mermaid();
    assert_eq!(line_with(&mermaid, "seize"), "    Waiting --> Repair : seize(self.0)");
}

#[test]
fn a_shuffled_trigger_says_so() {
    #[derive(Agent)]
    struct Goat;
    statechart! {
        chart Day for Goat {
            initial Grazing;
            state Grazing { #[shuffle] every(1.0) => Resting; }
            state Resting { every(2.0) => Grazing; }
        }
    }
    let (dot, mermaid) = (Day::CHART.to_dot(), Day::CHART.to_mermaid());
    assert!(line_with(&dot, "every(1.0)").contains("#[shuffle&#93; every(1.0)"), "{dot}");
    assert!(line_with(&mermaid, "every(1.0)").contains("shuffle"), "{mermaid}");
    assert_eq!(line_with(&mermaid, "every(2.0)"), "    Resting --> Grazing : every(2.0)");
}
