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
        text += &format!("\n{cfg}statechart! {{\n{}}}\n", whole(&chart));
        let hosts = if chart.needs_a_model() { "for_models" } else { "for_both_hosts" };
        list += &format!("    {cfg}Compiled::{hosts}::<Chart{number}>({number}),\n");
    }
    text += &format!("\npub const NUMBERS: std::ops::Range<u64> = {numbers:?};\n");
    text + &format!("\nconst COMPILED: &[Compiled] = &[\n{list}];\n")
}

/// The chart, after its part if it has one.
pub fn whole(chart: &Blueprint) -> String {
    let part = chart.states.iter().position(|it| it.uses_part);
    let part = part.map(|user| format!("    part Inside {{\n{}    }}\n", substates(chart, user)));
    format!("{}    #[allow(warnings)]\n{}", part.unwrap_or_default(), level(chart, ROOT))
}

fn level(chart: &Blueprint, id: usize) -> String {
    let (state, indent) = (&chart.states[id], "    ".repeat(chart.chain(id).count()));
    let keyword = match state.kind {
        Kind::Plain => "state",
        Kind::Parallel => "parallel",
        Kind::Final => "final",
        Kind::Done => "done",
    };
    let part = if state.uses_part { " = Inside" } else { "" };
    let mut text = match state.data {
        _ if id == ROOT => format!("{indent}chart {} for Puppet {{\n", state.name),
        None => format!("{indent}{keyword} S{id}{part} {{\n"),
        Some(Data::Parameter) => format!("{indent}{keyword} S{id}(t{id}: Token){part} {{\n"),
        Some(Data::Let) => {
            format!(
                "{indent}{keyword} S{id}{part} {{\n{indent}    let t{id}: Token = self.token();\n"
            )
        }
    };
    for position in 0..state.items.len() {
        text += &format!("{indent}    {}\n", item(chart, id, position));
    }
    if !state.uses_part {
        text += &substates(chart, id);
    }
    text + &indent + "}\n"
}

fn substates(chart: &Blueprint, id: usize) -> String {
    let indent = "    ".repeat(chart.chain(id).count() + 1);
    let initial = chart.states[id].initial.map(|initial| {
        let has_parameter = chart.states[initial].data == Some(Data::Parameter);
        let from = if chart.states[id].uses_part { initial } else { id };
        let argument = if has_parameter { "(self.token())" } else { "" };
        format!("{indent}initial {}{argument};\n", name(chart, from, initial))
    });
    initial.into_iter().chain(chart.children(id).into_iter().map(|it| level(chart, it))).collect()
}

/// What a state is called in the code of another.
fn name(chart: &Blueprint, from: usize, state: usize) -> String {
    match chart.part_of(from) {
        Some(_) => format!("S{state}"),
        None => chart.states[state].name.clone(),
    }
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
        Trigger::Condition(condition) => format!("onCondition({})", test(chart, state, condition)),
        Trigger::Rate(rate, None) => format!("onRate({rate:?})"),
        Trigger::Rate(rate, Some(switch)) => {
            format!("onRate(if {} {{ {rate:?} }} else {{ 0.0 }})", test(chart, state, switch))
        }
        Trigger::Seize => format!("seize(self.claim({site}))"),
        Trigger::Await => format!(
            "onAwait({{ let it = (self.delay({site}), self.token()); async move |p| hold(p, it).await }})"
        ),
        Trigger::Done(None) => "onDone".into(),
        Trigger::Done(Some(outcome)) => format!("onDone({})", name(chart, state, outcome)),
        Trigger::Message(filter) => {
            let pattern = pattern(chart, state, filter, matches!(reaction, Reaction::Block(_)));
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
    let seen: Vec<_> = chart.seen_from(state).iter().map(|it| format!("t{it}.serial")).collect();
    let head = match reaction {
        Reaction::Go(_) => head,
        _ if seen.is_empty() => head + " {",
        _ => format!("{head} {{ self.see(cx, &[{}]);", seen.join(", ")),
    };
    match reaction {
        Reaction::Go(to) => format!("{head} => {};", target(chart, state, *trigger, *to)),
        Reaction::Block(targets) if !targets.is_empty() => {
            let arm = |(choice, to): (usize, &Target)| {
                format!("{choice} => transitionTo({}), ", target(chart, state, *trigger, *to))
            };
            let arms: String = targets.iter().enumerate().map(arm).collect();
            format!("{head} match {act} {{ {arms}_ => {{}} }} }}")
        }
        _ => format!("{head} {act}; }}"),
    }
}

fn pattern(
    chart: &Blueprint,
    from: usize,
    Filter { topic, guard }: Filter,
    is_read: bool,
) -> String {
    let is_bound = is_read || guard == Some(Test::SerialIsEven);
    let serial = if is_bound { "serial" } else { "_" };
    let pattern = match topic {
        Some(topic) => format!("Note({topic}, {serial})"),
        None if is_bound => "Note(_, serial)".into(),
        None => "_".into(),
    };
    match guard {
        Some(guard) => format!("{pattern} if {}", test(chart, from, guard)),
        None => pattern,
    }
}

fn test(chart: &Blueprint, from: usize, test: Test) -> String {
    let variant = |state: usize| {
        format!("{}::{}", chart.states[ROOT].name, chart.states[state].name.replace('.', ""))
    };
    match test {
        Test::SerialIsEven => "serial.is_multiple_of(2)".into(),
        Test::Mood(mood) => format!("self.mind.mood == {mood}"),
        Test::IsIn(state) => format!("isIn({})", name(chart, from, state)),
        Test::Level(level) => format!("cx.world().level == {level}"),
        Test::LevelIsMood => "cx.world().level == self.mind.mood".into(),
        Test::PeerMood(mood) => {
            format!("cx.agent(self.peer(cx)).is_some_and(|it| it.mind.mood == {mood})")
        }
        Test::PeerIsIn(state) => format!("cx.is_in(self.peer(cx), {})", variant(state)),
        Test::AnotherHasMood(mood) => {
            format!("cx.others::<Puppet>().any(|(_, other)| other.mind.mood == {mood})")
        }
        Test::OddCount(state) => format!("cx.count({}) % 2 == 1", variant(state)),
    }
}

fn target(chart: &Blueprint, from: usize, trigger: Trigger, target: Target) -> String {
    let given = chart.arguments(from, trigger, target).unwrap();
    let step = |&(state, argument): &(usize, Argument)| match argument {
        Argument::New => format!("{}(self.token())", name(chart, from, state)),
        Argument::Moved(owner) => format!("{}(move t{owner})", name(chart, from, state)),
    };
    let last = given.iter().all(|it| it.0 != target.state).then(|| name(chart, from, target.state));
    let path = given.iter().map(step).chain(last).collect::<Vec<_>>().join(".");
    match target.way {
        Way::Plain => path,
        Way::Reenter => format!("reenter({path})"),
        Way::History => format!("history({path})"),
        Way::DeepHistory => format!("deepHistory({path})"),
    }
}
