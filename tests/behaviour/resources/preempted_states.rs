//! States whose units are pre-empted.

use statechart::ChartFor;
use statechart::prelude::*;

use super::{Desk, customer, failure};
use crate::processes::{Diary, lines, model};

const BELL: Signal = Signal::new("bell");

#[derive(Agent)]
#[agent(world = Diary)]
struct Job {
    desk: AgentId<Desk>,
    tool: AgentId<Desk>,
    restarts: bool,
}

impl Job {
    fn request(&self) -> Seize<Desk> {
        let request = Seize::new(self.desk, 1);
        if self.restarts { request.restarting() } else { request }
    }
}

fn say(cx: &mut Cx<Job>, what: impl std::fmt::Display) {
    let line = format!("{} {what}", cx.now());
    cx.world_mut().lines.push(line);
}

statechart! {
    chart Staged for Job {
        initial Active;
        state Active {
            initial Waiting;
            seize(self.request()) => Working;
            onPreempted => Waiting;
            state Waiting;
            state Working {
                let begun: f64 = cx.now();
                initial Task;
                state Task {
                    initial Cut;
                    onSignal(BELL) => Chat;
                    state Cut { onTimeout(2.0) => Sand; }
                    state Sand {
                        onTimeout(3.0) {
                            say(cx, format!("done since {begun}"));
                            transitionTo(Idle);
                        }
                    }
                }
                state Chat { onTimeout(1.0) => history(Task); }
            }
        }
        state Idle { onSignal(BELL) => Active; }
    }

    chart Paired for Job {
        initial Active;
        state Active {
            initial Waiting;
            seize((self.request(), self.tool)) => Working;
            onPreempted {
                say(cx, "interrupted");
                transitionTo(Waiting);
            }
            state Waiting;
            state Working { onTimeout(5.0) => Done; }
        }
        final Done { onEntry { say(cx, "done"); } }
    }

    chart Touchy for Job {
        initial Active;
        state Active {
            initial Waiting;
            seize(self.desk) => Working;
            onPreempted => Gone;
            state Waiting;
            state Working;
        }
        final Gone { onEntry { say(cx, "gone"); } }
    }

    chart Unprepared for Job {
        initial Active;
        state Active {
            initial Waiting;
            seize(self.desk) => Working;
            state Waiting;
            state Working;
        }
    }
}

/// A job, with the start and length of each interruption of its desk and of its tool.
fn shop(
    chart: impl ChartFor<Job>,
    restarts: bool,
    interruptions: [&[(f64, f64)]; 2],
) -> Model<Diary> {
    let mut model = model();
    let [desk, tool] = interruptions.map(|all| {
        let id = model.add_resource(Desk, None, 1);
        for &times in all {
            customer(&mut model, "urgent", times, Seize::new(id, 1).priority(1).preempting(), 1);
        }
        id
    });
    model.add(Job { desk, tool, restarts }, chart);
    model
}

fn own_lines(model: Model<Diary>) -> Vec<String> {
    lines(model).into_iter().filter(|line| !line.contains("urgent")).collect()
}

#[test]
fn a_grant_after_a_preemption_restores_the_states_their_data_and_their_timeouts() {
    let twice: [&[_]; 2] = [&[(1.0, 2.0), (5.0, 4.0)], &[]];
    assert_eq!(own_lines(shop(Staged::CHART, false, twice)), ["11 done since 0"]);
    assert_eq!(own_lines(shop(Staged::CHART, true, twice)), ["14 done since 9"]);
}

#[test]
fn a_first_grant_starts_afresh_and_so_does_a_timeout_that_plain_history_restores() {
    let mut model = shop(Staged::CHART, false, [&[(1.0, 2.0)], &[]]);
    // The first rings during `Sand`, and the second begins another job.
    for time in [5.0, 20.0] {
        model.schedule(time, |cx| cx.fire(BELL));
    }
    assert_eq!(own_lines(model), ["9 done since 0", "25 done since 20"]);
}

#[test]
fn a_state_that_holds_several_goes_on_once_it_has_them_all_again() {
    let model = shop(Paired::CHART, false, [&[(1.0, 2.0)], &[(2.0, 4.0)]]);
    assert_eq!(own_lines(model), ["1 interrupted", "10 done"]);
}

#[test]
fn a_victim_may_leave_for_good() {
    let mut model = shop(Touchy::CHART, false, [&[(1.0, 2.0)], &[]]);
    model.run().unwrap();
    let desk = model.agents::<Job>().next().unwrap().1.desk;
    assert_eq!((model.resource(desk).busy(), model.resource(desk).queue_len()), (0, 0));
    assert_eq!(own_lines(model), ["1 gone"]);
}

#[test]
fn a_breakdown_pauses_a_state() {
    let mut model = shop(Paired::CHART, false, [&[], &[]]);
    let tool = model.agents::<Job>().next().unwrap().1.tool;
    model.resource(tool).set_rule(CapacityRule::Preempt);
    model.schedule_capacity(tool, Schedule::new([(0.0, 1), (2.0, 0), (3.5, 1)]));
    assert_eq!(own_lines(model), ["2 interrupted", "6.5 done"]);
}

#[test]
fn preempting_a_state_that_does_not_say_what_happens_is_an_error_with_advice() {
    let error = failure(shop(Unprepared::CHART, false, [&[(1.0, 2.0)], &[]]));
    assert!(["Job#0", "onPreempted", "protected()"].iter().all(|it| error.contains(it)), "{error}");
}

/// Runs a job that loses its desk from 2 to 5, and again from 6 to 7.
fn interrupted_twice(chart: impl ChartFor<Job>) -> Vec<String> {
    let mut model = model();
    let [desk, tool] = [(); 2].map(|()| model.add_resource(Desk, None, 1));
    model.add(Job { desk, tool, restarts: false }, chart);
    [(2.0, 3.0), (6.0, 1.0)]
        .into_iter()
        .for_each(|times| super::urgent(&mut model, times, desk, 1));
    lines(model).into_iter().filter(|line| !line.contains("urgent")).collect()
}

#[test]
fn a_timeout_that_has_fired_does_not_fire_again_when_the_work_is_restored() {
    statechart! {
        chart Dosed for Job {
            initial Active;
            state Active {
                initial Waiting;
                seize(self.desk) => Working;
                onPreempted => Waiting;
                state Waiting;
                state Working {
                    onTimeout(0.5) { say(cx, "dose"); }
                    initial Watching;
                    state Watching { onTimeout(5.0) => Done; }
                }
            }
            final Done { onEntry { say(cx, "done"); } }
        }
    }
    assert_eq!(interrupted_twice(Dosed::CHART), ["0.5 dose", "9 done"]);
}

#[test]
fn a_restored_entry_block_may_release_again_what_it_has_released() {
    statechart! {
        chart Assisted for Job {
            initial Active;
            state Active {
                initial Waiting;
                seize((self.desk, self.tool)) => Working;
                onPreempted => Waiting;
                state Waiting;
                state Working { onEntry { cx.release(self.tool); } onTimeout(5.0) => Done; }
            }
            final Done { onEntry { say(cx, "done"); } }
        }
    }
    assert_eq!(interrupted_twice(Assisted::CHART), ["9 done"]);
}

#[test]
fn restarted_work_waits_again_for_the_parts_that_it_has_released() {
    statechart! {
        chart Assisted for Job {
            initial Active;
            state Active {
                initial Waiting;
                seize((self.request(), self.tool)) => Working;
                onPreempted => Waiting;
                state Waiting;
                state Working {
                    initial SetUp;
                    state SetUp {
                        onEntry { say(cx, format!("has {}", cx.resource(self.tool).busy())); }
                        onTimeout(2.0) => Running;
                        onExit { cx.release(self.tool); }
                    }
                    state Running { onTimeout(5.0) => Done; }
                }
            }
            final Done { onEntry { say(cx, "done"); } }
        }
    }
    let story = |lost: [&[_]; 2]| own_lines(shop(Assisted::CHART, true, lost));
    assert_eq!(story([&[(3.0, 1.0)], &[]]), ["0 has 1", "4 has 1", "11 done"]);
    // Somebody else has the tool from 2.5 to 6.5.
    assert_eq!(story([&[(3.0, 1.0)], &[(2.5, 4.0)]]), ["0 has 1", "6.5 has 1", "13.5 done"]);
    // The exit block releases it after the loss.
    assert_eq!(story([&[(1.0, 1.0)], &[(1.5, 2.0)]]), ["0 has 1", "3.5 has 1", "10.5 done"]);
    let twice = story([&[(3.0, 1.0), (7.0, 1.0)], &[]]);
    assert_eq!(twice, ["0 has 1", "4 has 1", "8 has 1", "15 done"]);
}

#[test]
fn releasing_what_was_never_held_is_an_error_after_a_preemption_too() {
    statechart! {
        chart Mistaken for Job {
            initial Active;
            state Active {
                initial Waiting;
                seize(self.desk) => Working;
                onPreempted => Waiting;
                state Waiting;
                state Working { onTimeout(5.0) { cx.release(self.tool); } }
            }
        }
    }
    let mut model = model();
    let [desk, tool] = [(); 2].map(|()| model.add_resource(Desk, None, 1));
    model.add(Job { desk, tool, restarts: false }, Mistaken::CHART);
    super::urgent(&mut model, (1.0, 1.0), desk, 1);
    assert!(failure(model).contains("names a resource that no active state holds"));
}

#[test]
fn an_awaited_process_does_not_preempt_its_own_chart() {
    statechart! {
        chart Greedy for Job {
            initial Active;
            state Active {
                initial Waiting;
                seize(self.desk) => Working;
                onPreempted => Waiting;
                state Waiting;
                state Working {
                    onAwait(has_more = {
                        let more = self.request().priority(1).preempting();
                        async move |p| p.seize(more, 1).within(1.0).await.is_some()
                    }) { say(cx, has_more); transitionTo(Done); }
                }
            }
            final Done;
        }
    }
    assert_eq!(interrupted_twice(Greedy::CHART), ["1 false"]);
}

#[test]
fn only_the_loss_of_a_restarting_part_restarts_the_work() {
    let end = |lost: [&[_]; 2]| own_lines(shop(Paired::CHART, true, lost)).pop().unwrap();
    assert_eq!(end([&[(2.0, 1.0)], &[]]), "8 done");
    assert_eq!(end([&[], &[(2.0, 1.0)]]), "6 done");
    assert_eq!(end([&[(1.0, 1.0)], &[(4.0, 1.0)]]), "8 done");
    assert_eq!(end([&[(2.0, 1.0)], &[(1.0, 3.0)]]), "9 done");
}
