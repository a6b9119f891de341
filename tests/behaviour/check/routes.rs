//! A route runs where a model would run it: after all that was asked for before its output.

use statechart::check::{Check, Link};
use statechart::prelude::*;

use super::values;

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = char, output = char, world = String)]
struct Writer;

statechart! {
    chart Write for Writer {
        initial Open;
        state Open {
            onEntry { cx.world_mut().push('s'); cx.emit('1'); }
            onTimeout(1.0) { cx.send(cx.me(), 'm'); cx.emit('2'); }
            onMessage(letter) { cx.world_mut().push(letter); }
        }
    }
}

fn write_down(cx: &mut Cx<Outside<String>>, _: AgentId<Writer>, letter: char) {
    cx.world_mut().push(letter);
}

fn writers(count: usize) -> Check<String> {
    let mut check = Check::new(String::new(), Link::in_order(1));
    (0..count).for_each(|_| _ = check.add::<Write>(Writer));
    check.route::<Writer>(write_down);
    check
}

#[test]
fn routes_wait_for_the_other_starts_and_for_an_earlier_message() {
    let mut model = Model::new(String::new());
    (0..2).for_each(|_| _ = model.add(Writer, Write::CHART));
    model.route::<Writer>(write_down);
    model.run().unwrap();
    assert_eq!(model.world(), "ss11m2m2");
    assert_eq!(values(writers(2), |it| it.world().clone()), ["ss11", "ss11m2", "ss11m2m2"]);
}

#[test]
fn a_story_tells_a_route_with_its_agents_step_unless_others_come_between() {
    let mut check = writers(2);
    check.always("nothing is written", |it| it.world().is_empty());
    let story = check.run().unwrap_err().to_string();
    let lines = Vec::from_iter(story.lines().map(str::trim).skip(2).take(4));
    assert_eq!(
        lines,
        [
            r#"Writer#0 starts in Open. The world is now "s"."#,
            r#"Writer#1 starts in Open. The world is now "ss"."#,
            r#"Writer#0 has its output '1' routed. The world is now "ss1"."#,
            r#"Writer#1 has its output '1' routed. The world is now "ss11"."#,
        ]
    );

    let mut check = writers(1);
    check.always("nothing is written", |it| it.world().is_empty());
    let story = check.run().unwrap_err().to_string();
    assert!(story.contains(r#"Writer#0 starts in Open. The world is now "s1"."#), "{story}");
}
