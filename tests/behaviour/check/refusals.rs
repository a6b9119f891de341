//! What cannot be explored is an error, and never a pass.

use statechart::check::{FailureKind, Times};
use statechart::prelude::*;
use statechart::rand::RngExt;

use super::{check, failure};

#[derive(Agent, Clone, Debug, PartialEq, Eq, Hash)]
#[agent(message = &'static str)]
struct Subject(bool);

impl AgentResource for Subject {}

impl Subject {
    /// It has the name of a method of numbers.
    fn round(&mut self, delay: f64) -> f64 {
        self.0 = delay == 0.25;
        delay
    }

    /// It has the name of a method of durations.
    fn mul_f64(&mut self, factor: f64) -> f64 {
        self.round(factor)
    }

    /// It has the name of a function that makes a duration.
    fn from_secs(subject: &mut Self, seconds: f64) -> f64 {
        subject.round(seconds)
    }

    fn backoff(&mut self, cx: &Cx<Self>) -> f64 {
        self.round(cx.uniform(0.0, 1.0))
    }
}

statechart! {
    chart Trying for Subject {
        initial Ready;
        ignore(_);
        state Ready {
            onMessage("clock") { self.0 = cx.now() > 1e12; }
            onMessage("rare") { self.0 = cx.exponential(1.0) > 1e9; }
            onMessage("rng") { self.0 = cx.rng().random(); }
            onMessage("rare loss") {
                if cx.uniform(0.0, 1.0) > 1e-9 { cx.send_after(cx.exponential(1.0), cx.me(), ""); }
            }
            onMessage("kept delay") {
                let delay = cx.exponential(1.0);
                self.0 = delay > 7.0;
                cx.send_after(delay, cx.me(), "");
            }
            onMessage("middling delay") {
                let delay = cx.uniform(0.0, 1.0);
                self.0 = (0.30..0.31).contains(&delay);
                cx.send_after(delay, cx.me(), "");
            }
            onMessage("two long delays") {
                let delays = [(); 2].map(|()| cx.uniform(0.0, 1.0));
                self.0 = delays.iter().all(|&delay| delay > 0.9);
                delays.into_iter().for_each(|delay| cx.send_after(delay, cx.me(), ""));
            }
            onMessage("chance if late") {
                let delay = cx.exponential(1.0);
                self.0 = delay > 7.0 && cx.chance(0.5);
                cx.send_after(delay, cx.me(), "");
            }
            onMessage("lunch") {
                self.0 = (12.0..13.0).contains(&(cx.now() % 24.0));
                cx.send_after(24.0 - cx.now() % 24.0, cx.me(), "");
            }
            onMessage("kept timeout") => Remembering;
            onMessage("narrow") {
                let delay = cx.uniform(0.0, 1.0);
                self.0 = (0.3..0.3 + 1e-12).contains(&delay);
                cx.send_after(delay, cx.me(), "");
            }
            onMessage("narrow within") {
                cx.send_after({ let it = cx.uniform(0.0, 1.0); self.0 = it == 0.25; it }, cx.me(), "");
            }
            onMessage("narrow branch") {
                cx.send_after(if cx.now() == 0.25 { self.0 = true; 1.0 } else { 2.0 }, cx.me(), "");
            }
            onMessage("narrow argument") { cx.send_after(self.round(cx.uniform(0.0, 1.0)), cx.me(), ""); }
            onMessage("narrow factor") { cx.send_after(self.mul_f64(cx.uniform(0.0, 1.0)), cx.me(), ""); }
            onMessage("narrow function") { cx.send_after(Subject::from_secs(self, cx.now()), cx.me(), ""); }
            onMessage("narrow message") {
                cx.send_after(cx.exponential(1.0), cx.me(), if cx.now() == 0.25 { "!" } else { "" });
            }
            onMessage("narrow method") => BackingOff;
            onMessage("time after") { self.0 = cx.time_after(1.0) == 1.25; }
            onMessage("never at first") {
                cx.send_after(cx.draw_delay(|cx| (cx.now() > 9.0).then_some(1.0)), cx.me(), "");
            }
            onMessage("endless at first") { cx.send_after(1.0 / cx.now(), cx.me(), ""); }
            onMessage("loop") { while cx.chance(0.5) {} }
            onMessage("many ways") { for _ in 0..17 { cx.chance(0.5); } }
            onMessage("spawn") { cx.spawn(Subject(false), None); }
            onMessage("despawn") { cx.despawn(cx.me()); }
            onMessage("chart") { cx.use_statechart(cx.me(), None); }
            onMessage("process") { cx.process(async |_| {}); }
            onMessage("held") { self.0 = cx.held::<Subject>().is_some(); }
            onMessage("resource") { cx.go_off_shift(); }
            onMessage("seize") => Seizing;
            onMessage("await") => Awaiting;
        }
        state Remembering { onTimeout({ self.0 = cx.now() > 100.0; 1.0 }) => Ready; }
        state BackingOff { onTimeout(self.backoff(cx)) => Ready; }
        state Seizing { seize(cx.me()) { self.0 = true; } }
        state Awaiting { onAwait(() = std::future::ready(())) => Ready; }
    }
}

#[test]
fn each_call_that_cannot_be_explored_is_refused_with_the_way_to_it() {
    let draw = "a draw other than `chance` and `pick`";
    for (attempt, named) in [
        ("clock", "Ready: the clock"),
        ("rare", draw),
        ("rng", draw),
        ("rare loss", draw),
        ("kept delay", draw),
        ("middling delay", draw),
        ("two long delays", draw),
        ("chance if late", draw),
        ("lunch", "Ready: the clock"),
        ("kept timeout", "Remembering: the clock"),
        ("narrow", draw),
        ("narrow within", draw),
        ("narrow branch", "the clock"),
        ("narrow argument", draw),
        ("narrow factor", draw),
        ("narrow function", "the clock"),
        ("narrow message", "the clock"),
        ("narrow method", "BackingOff: a draw"),
        ("time after", "the clock"),
        ("never at first", "never ends"),
        ("endless at first", "never ends"),
        ("loop", "a loop that draws"),
        ("many ways", "more than 65,536 ways"),
        ("spawn", "`spawn`"),
        ("despawn", "`despawn`"),
        ("chart", "`use_statechart`"),
        ("process", "a process"),
        ("held", "resource"),
        ("resource", "resource"),
        ("seize", "`seize`"),
        ("await", "`onAwait`"),
    ] {
        let mut check = check();
        let subject = check.add::<Trying>(Subject(false));
        check.may_send(subject, attempt, Times::Once);
        let (kind, message, moves) = failure(&check);
        assert_eq!((kind, moves), (FailureKind::Unexplorable, Some(1)), "{attempt}: {message}");
        assert!(message.contains(named) && message.ends_with("cannot be explored"), "{message}");
    }
}

#[test]
fn a_check_without_agents_does_not_pass() {
    assert_eq!(failure(&check()).0, FailureKind::Deadlock);
}

#[test]
#[should_panic = "an agent id from another check"]
fn an_id_from_another_check_is_refused() {
    let stranger = check().add::<Trying>(Subject(false));
    check().may_send(stranger, "", Times::Once);
}
