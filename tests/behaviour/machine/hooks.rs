//! Code that runs around every transition. These tests also run without `alloc`.

use std::time::Duration;

use statechart::prelude::*;

#[derive(Agent, Default)]
#[agent(message = char)]
struct Diarist {
    lines: Vec<String>,
}

statechart! {
    chart Day for Diarist {
        initial Asleep;
        ignore(_);
        beforeTransition(from, to) { self.lines.push(format!("before {from} {to} {}", isIn(Awake))); }
        afterTransition(from, to) { self.lines.push(format!("after {from} {to} {}", isIn(Awake))); }
        state Asleep {
            onExit { self.lines.push("exit".into()); }
            onMessage('w') => Awake;
            onMessage('s') { self.lines.push("snore".into()); }
        }
        state Awake {
            initial Washing;
            onEntry { self.lines.push("entry".into()); }
            state Washing { onTimeout(1) => Working; }
            state Working { onEntry { transitionTo(Away); } }
        }
        final Away;
    }
}

#[test]
fn hooks_surround_the_exits_and_entries_of_each_transition_and_nothing_else() {
    let mut day = Day::machine(Diarist::default());
    day.start().unwrap();
    "sxw".chars().for_each(|message| day.send(message).unwrap());
    day.advance(Duration::from_secs(1)).unwrap();
    let expected = [
        "snore",
        "before Asleep Awake false",
        "exit",
        "entry",
        "after Asleep Awake true",
        "before Washing Working true",
        "after Washing Working true",
        "before Working Away true",
        "after Working Away false",
    ];
    assert_eq!(day.agent().lines, expected);
}

#[test]
fn with_regions_a_hook_is_given_the_leaf_of_the_region_that_moves() {
    statechart! {
        chart Hands for Diarist {
            initial Both;
            ignore(_);
            afterTransition(from, to) { self.lines.push(format!("{from} {to}")); }
            parallel Both {
                state Left { initial Up; state Up { onMessage(_) => Down; } state Down; }
                state Right { initial In; state In { onMessage(_) => Out(7); } state Out(far: u8); }
            }
        }
    }
    let mut hands = Hands::machine(Diarist::default());
    hands.start().unwrap();
    hands.send('x').unwrap();
    assert_eq!(hands.agent().lines, ["Up Down", "In Out"]);
    assert_eq!(hands.data().Out().unwrap().far, 7);
}

#[test]
fn a_hook_can_stop_the_chart_or_fail_it() {
    statechart! {
        chart Fuse for Diarist {
            initial Whole;
            ignore(_);
            beforeTransition(_from, to) { if to == Fuse::Blown { cx.fail("overload"); } }
            afterTransition { cx.stop(cx.me()); }
            state Whole { onMessage('w') => Warm; onMessage('b') => Blown; }
            state Warm { onEntry { transitionTo(Whole); } }
            state Blown;
        }
    }
    let mut fuse = Fuse::machine(Diarist::default());
    fuse.start().unwrap();
    fuse.send('w').unwrap();
    assert_eq!((fuse.state(), fuse.is_running()), (Some(Fuse::Warm), false));
    fuse.start().unwrap();
    let error = fuse.send('b').unwrap_err();
    assert_eq!(error.to_string().split_once(" in ").unwrap().1, "state Fuse::Whole: overload");
}
