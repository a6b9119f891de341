//! Writes blueprints as Rust.

use std::ops::Range;

use crate::blueprint::*;
use crate::generator::generate;

/// Unrolling a chart takes the compiler many seconds, so a release build has only the first ones.
const CHARTS_IN_RELEASE: u64 = 16;

pub fn file(numbers: Range<u64>) -> String {
    let mut text = String::from("// Generated; see main.rs for how.\n");
    let mut list = String::new();
    for number in numbers.clone() {
        let chart = generate(number);
        let is_in_release = number - numbers.start < CHARTS_IN_RELEASE;
        let cfg = if is_in_release { "" } else { "#[cfg(debug_assertions)] " };
        text +=
            &format!("\n{cfg}statechart! {{\n    #[allow(warnings)]\n{}}}\n", level(&chart, ROOT));
        let hosts = if chart.seizes() { "for_models" } else { "for_both_hosts" };
        list += &format!("    {cfg}Compiled::{hosts}::<Chart{number}>({number}),\n");
    }
    text += &format!("\npub const NUMBERS: std::ops::Range<u64> = {numbers:?};\n");
    text + &format!("\nconst COMPILED: &[Compiled] = &[\n{list}];\n")
}

pub fn level(chart: &Blueprint, id: usize) -> String {
    let (state, indent) = (&chart.states[id], "    ".repeat(chart.chain(id).count()));
    let mut text = match (id, state.kind) {
        (ROOT, _) => format!("{indent}chart {} for Puppet {{\n", state.name),
        (_, Kind::Plain) => format!("{indent}state S{id} {{\n"),
        (_, Kind::Parallel) => format!("{indent}parallel S{id} {{\n"),
        (_, Kind::Final) => format!("{indent}final S{id} {{\n"),
    };
    if let Some(initial) = state.initial {
        text += &format!("{indent}    initial S{initial};\n");
    }
    for position in 0..state.items.len() {
        text += &format!("{indent}    {}\n", item(chart, id, position));
    }
    text.extend(chart.children(id).into_iter().map(|child| level(chart, child)));
    text + &indent + "}\n"
}

fn item(chart: &Blueprint, state: usize, position: usize) -> String {
    let Item { trigger, reaction } = &chart.states[state].items[position];
    let site = format!("cx, ({state}, {position})");
    let or_drawn = |literal: Option<String>, method| {
        literal.unwrap_or_else(|| format!("self.{method}({site})"))
    };
    let time = |time: Option<f64>, method| or_drawn(time.map(|time| format!("{time:?}")), method);
    let head = match *trigger {
        Trigger::Entry => "onEntry".into(),
        Trigger::Exit => "onExit".into(),
        Trigger::Completion => "onCompletion".into(),
        Trigger::Timeout { delay, resumes } => {
            let attribute = if resumes { "#[resume] " } else { "" };
            format!("{attribute}onTimeout({})", time(delay, "delay"))
        }
        Trigger::Every(period) => format!("every({})", time(period, "period")),
        Trigger::Signal(number) => {
            let number = or_drawn(number.map(|number| number.to_string()), "bell");
            format!("onSignal(BELL.at({number}))")
        }
        Trigger::Condition(condition) => format!("onCondition({})", test(chart, condition)),
        Trigger::Rate(rate, None) => format!("onRate({rate:?})"),
        Trigger::Rate(rate, Some(switch)) => {
            format!("onRate(if {} {{ {rate:?} }} else {{ 0.0 }})", test(chart, switch))
        }
        Trigger::Seize => format!("seize(self.claim({site}))"),
        Trigger::Message(filter) => {
            let pattern = pattern(chart, filter, matches!(reaction, Reaction::Block(_)));
            match reaction {
                Reaction::Defer => return format!("defer({pattern});"),
                Reaction::Ignore => return format!("ignore({pattern});"),
                _ => format!("onMessage({pattern})"),
            }
        }
    };
    let act = match trigger {
        Trigger::Message(_) => format!("self.act({site}, Some(serial))"),
        _ => format!("self.act({site}, None)"),
    };
    match reaction {
        Reaction::Go(to) => format!("{head} => {};", target(*to)),
        Reaction::Block(targets) if !targets.is_empty() => {
            let arm = |(choice, to): (usize, &Target)| {
                format!("{choice} => transitionTo({}), ", target(*to))
            };
            let arms: String = targets.iter().enumerate().map(arm).collect();
            format!("{head} {{ match {act} {{ {arms}_ => {{}} }} }}")
        }
        _ => format!("{head} {{ {act}; }}"),
    }
}

fn pattern(chart: &Blueprint, Filter { topic, guard }: Filter, is_read: bool) -> String {
    let is_bound = is_read || guard == Some(Test::SerialIsEven);
    let serial = if is_bound { "serial" } else { "_" };
    let pattern = match topic {
        Some(topic) => format!("Note({topic}, {serial})"),
        None if is_bound => "Note(_, serial)".into(),
        None => "_".into(),
    };
    match guard {
        Some(guard) => format!("{pattern} if {}", test(chart, guard)),
        None => pattern,
    }
}

fn test(chart: &Blueprint, test: Test) -> String {
    let name = &chart.states[ROOT].name;
    match test {
        Test::SerialIsEven => "serial.is_multiple_of(2)".into(),
        Test::Mood(mood) => format!("self.mind.mood == {mood}"),
        Test::IsIn(state) => format!("isIn(S{state})"),
        Test::Level(level) => format!("cx.world().level == {level}"),
        Test::LevelIsMood => "cx.world().level == self.mind.mood".into(),
        Test::PeerMood(mood) => {
            format!("cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == {mood})")
        }
        Test::PeerIsIn(state) => format!("cx.is_in(self.peer(cx), {name}::S{state})"),
        Test::AnotherHasMood(mood) => {
            format!("cx.others::<Puppet>().any(|(_, other)| other.mind.mood == {mood})")
        }
        Test::OddCount(state) => format!("cx.count({name}::S{state}) % 2 == 1"),
    }
}

fn target(Target { state, way }: Target) -> String {
    match way {
        Way::Plain => format!("S{state}"),
        Way::Reenter => format!("reenter(S{state})"),
        Way::History => format!("history(S{state})"),
        Way::DeepHistory => format!("deepHistory(S{state})"),
    }
}
