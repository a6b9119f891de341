//! Seizing several resources at once.

use statechart::prelude::*;

use super::{Desk, customer, failure, starts};
use crate::processes::{Diary, model, note};

fn ward(beds: u32) -> (Model<Diary>, AgentId<Desk>, AgentId<Desk>) {
    let mut model = model();
    let (bed, nurse) = (model.add_resource(Desk, None, beds), model.add_resource(Desk, None, 1));
    (model, bed, nurse)
}

/// Has the nurse for 1 and the bed for 3 more, and then needs the nurse again for 1.
async fn patient(p: &Process<Diary>, name: &str, bed: AgentId<Desk>, nurse: AgentId<Desk>) {
    let (_bed, first) = p.seize_all((bed, nurse)).await;
    note(p, format!("{name} starts"));
    p.delay(1.0).await;
    first.release();
    p.delay(3.0).await;
    let _again = p.seize(nurse, 1).await;
    p.delay(1.0).await;
}

#[test]
fn a_joint_request_holds_nothing_while_it_waits_and_blocks_later_ones() {
    let (mut model, bed, nurse) = ward(1);
    customer(&mut model, "sleeper", (0.0, 4.0), bed, 1);
    model.process(async move |p| {
        p.delay(1.0).await;
        patient(p, "joint", bed, nurse).await;
    });
    customer(&mut model, "later", (2.0, 1.0), nurse, 1);
    customer(&mut model, "higher", (2.0, 1.0), Seize::new(nurse, 1).priority(1), 1);
    model.run_until(3.5).unwrap();
    assert_eq!((model.resource(nurse).busy(), model.resource(nurse).queue_len()), (0, 2));
    assert_eq!(starts(model), ["0 sleeper", "2 higher", "4 joint", "5 later"]);
}

#[test]
fn those_who_hold_units_pass_a_joint_request_and_all_that_it_blocks() {
    let (mut model, bed, nurse) = ward(1);
    for name in ["a", "b", "c"] {
        model.process(async move |p| patient(p, name, bed, nurse).await);
    }
    customer(&mut model, "visitor", (2.0, 1.0), nurse, 1);
    assert_eq!(starts(model), ["0 a", "5 b", "10 c", "11 visitor"]);
}

#[test]
fn a_joint_request_that_gives_up_leaves_every_queue() {
    let (mut model, bed, nurse) = ward(1);
    customer(&mut model, "sleeper", (0.0, 9.0), bed, 1);
    model.process(async move |p| {
        p.delay(1.0).await;
        assert!(p.seize_all((nurse, bed)).within(2.0).await.is_none());
    });
    customer(&mut model, "later", (2.0, 1.0), nurse, 1);
    assert_eq!(starts(model), ["0 sleeper", "3 later"]);
}

#[test]
fn two_parts_may_come_from_one_shared_queue() {
    let mut model = model();
    let queue = model.add_queue("porters");
    let [first, second] = [(); 2].map(|()| model.add_resource_to(queue, Desk, None, 1));
    customer(&mut model, "single", (0.0, 2.0), second, 1);
    model.process(async move |p| {
        p.delay(1.0).await;
        let (any, named) = p.seize_all((queue, first)).await;
        assert_eq!((any.resource(), named.resource()), (second, first));
        note(p, "pair starts");
    });
    assert_eq!(starts(model), ["0 single", "2 pair"]);
}

#[test]
fn parts_that_could_never_be_granted_together_are_an_error() {
    let (mut model, bed, _) = ward(2);
    model.process(async move |p| drop(p.seize_all((Seize::new(bed, 2), bed)).await));
    assert!(failure(model).contains("asks for 3 units"));
}

#[test]
fn a_joint_request_preempts_only_once_it_can_have_every_part() {
    let (mut model, bed, nurse) = ward(1);
    customer(&mut model, "sleeper", (0.0, 3.0), Seize::new(bed, 1).protected(), 1);
    customer(&mut model, "chat", (0.0, 5.0), nurse, 1);
    model.process(async move |p| {
        p.delay(1.0).await;
        let _held = p.seize_all((nurse, bed)).priority(1).preempting().await;
        note(p, "urgent");
        p.delay(1.0).await;
    });
    assert_eq!(crate::processes::lines(model)[2..], ["3 sleeper ends", "3 urgent", "6 chat ends"]);
}

#[test]
fn a_circle_through_a_joint_request_is_a_deadlock_and_a_queue_behind_one_is_not() {
    let (mut model, bed, nurse) = ward(1);
    let spare = model.add_resource(Desk, None, 1);
    for (own, other) in [(bed, nurse), (nurse, bed)] {
        model.process(async move |p| {
            let _own = p.seize(own, 1).await;
            p.delay(1.0).await;
            let _both = p.seize_all((spare, other)).await;
        });
    }
    assert!(failure(model).contains("deadlock"));

    let (mut model, bed, nurse) = ward(1);
    for name in ["a", "b"] {
        model.process(async move |p| patient(p, name, bed, nurse).await);
    }
    model.schedule(2.0, move |cx| cx.resource(nurse).go_off_shift());
    model.run().unwrap();
    model.finish().unwrap();
}

#[derive(Agent)]
#[agent(world = Diary)]
struct Patient {
    bed: AgentId<Desk>,
    nurse: AgentId<Desk>,
}

statechart! {
    chart Stay for Patient {
        initial Admitted;
        state Admitted {
            initial Waiting;
            seize((self.nurse, self.bed)) => Settling;
            state Waiting;
            state Settling {
                onEntry {
                    let line = format!("{} patient starts", cx.now());
                    cx.world_mut().lines.push(line);
                }
                onTimeout(1.0) {
                    cx.release(self.nurse);
                    assert_eq!(cx.held::<Desk>(), Some(self.bed));
                    transitionTo(Resting);
                }
            }
            state Resting { onTimeout(3.0) => Home; }
        }
        final Home;
    }
}

#[test]
fn a_state_seizes_several_at_once_and_releases_them_separately() {
    let (mut model, bed, nurse) = ward(2);
    for _ in 0..3 {
        model.add(Patient { bed, nurse }, Stay::CHART);
    }
    model.run().unwrap();
    assert_eq!([bed, nurse].map(|id| model.resource(id).busy()), [0, 0]);
    assert_eq!(starts(model), ["0 patient", "1 patient", "4 patient"]);
}

#[test]
fn a_chart_and_the_processes_that_it_awaits_hold_units_together() {
    #[derive(Agent)]
    #[agent(world = Diary)]
    struct Patient {
        bed: AgentId<Desk>,
        nurse: AgentId<Desk>,
    }

    async fn round(p: &Process<Diary>, nurse: AgentId<Desk>) {
        p.delay(2.0).await;
        let _nurse = p.seize(nurse, 1).await;
        note(p, "round starts");
        p.delay(1.0).await;
    }

    statechart! {
        chart Seized for Patient {
            initial Admitted;
            state Admitted {
                initial Waiting;
                seize(self.bed) => InBed;
                state Waiting;
                state InBed { onAwait({ let nurse = self.nurse; async move |p| round(p, nurse).await }) => Gone; }
            }
            final Gone;
        }

        chart Awaited for Patient {
            initial Waiting;
            state Waiting {
                onAwait(bed = { let bed = self.bed; async move |p| p.seize(bed, 1).await }) => InBed(bed);
            }
            state InBed(_bed: Allocation<Desk>) { onAwait({ let nurse = self.nurse; async move |p| round(p, nurse).await }) => Gone; }
            final Gone;
        }
    }

    for chart in [Seized::CHART, Awaited::CHART] {
        let (mut model, bed, nurse) = ward(1);
        model.add(Patient { bed, nurse }, chart);
        model.process(async move |p| {
            p.delay(1.0).await;
            patient(p, "joint", bed, nurse).await;
        });
        assert_eq!(starts(model), ["2 round", "3 joint"]);
    }
}

#[test]
fn a_part_leaves_a_member_to_another_that_only_this_one_would_serve() {
    #[derive(Agent)]
    struct Nurse {
        skills: &'static str,
    }

    impl AgentResource for Nurse {
        fn should_grant(&self, _: &View<Self>, request: &Request) -> bool {
            request.tag::<char>().is_some_and(|&skill| self.skills.contains(skill))
        }
    }

    let mut model = Model::new(None);
    let nurses = model.add_queue("nurses");
    let [abc, ab, a] =
        ["abc", "ab", "a"].map(|skills| model.add_resource_to(nurses, Nurse { skills }, None, 1));
    // Nor is anybody pre-empted, since the idle ones will do.
    let busy = model.add_resource_to(nurses, Nurse { skills: "c" }, None, 1);
    model.process(async move |p| {
        let _held = p.seize(busy, 1).tag('c').await;
        p.delay(5.0).await;
    });
    model.process(async move |p| {
        let with = |skill| Seize::new(nurses, 1).tag(skill);
        p.delay(1.0).await;
        let team = p.seize_all((with('a'), with('b'), with('c'))).priority(1).preempting().await;
        p.with(|cx| {
            *cx.world_mut() = Some([team.0.resource(), team.1.resource(), team.2.resource()])
        });
    });
    model.run().unwrap();
    assert_eq!(*model.world(), Some([a, ab, abc]));
}

#[test]
fn a_process_does_not_hold_what_an_ended_one_of_its_kind_has_left_behind() {
    let (mut model, bed, nurse) = ward(1);
    let kept = std::rc::Rc::new(std::cell::Cell::new(None));
    let shelf = kept.clone();
    model.arrivals(Arrivals::at([0.0, 3.0]), async move |p| {
        if p.now() == 0.0 {
            return shelf.set(Some(p.seize(bed, 1).await));
        }
        let _nurse = p.seize(nurse, 1).await;
        note(p, "later starts");
        p.delay(1.0).await;
    });
    model.process(async move |p| {
        p.delay(1.0).await;
        patient(p, "joint", bed, nurse).await;
    });
    model.schedule(10.0, move |_| kept.set(None));
    assert_eq!(starts(model), ["10 joint", "11 later"]);
}

#[test]
fn a_holder_is_spared_if_the_victim_of_another_part_leaves_enough() {
    let (mut model, beds, _) = ward(3);
    customer(&mut model, "large", (0.0, 5.0), beds, 2);
    customer(&mut model, "small", (0.5, 5.0), beds, 1);
    model.process(async move |p| {
        p.delay(1.0).await;
        let _held = p.seize_all((beds, beds)).priority(1).preempting().await;
        p.delay(2.0).await;
    });
    assert_eq!(super::ends(model), ["5.5 small", "7 large"]);
}

#[test]
fn parts_that_are_lost_together_come_back_together() {
    let (mut model, bed, nurse) = ward(1);
    model.process(async move |p| {
        let _held = p.seize_all((bed, nurse)).await;
        p.delay(10.0).await;
        note(p, "victim ends");
    });
    model.process(async move |p| {
        p.delay(1.0).await;
        let (first, _nurse) = p.seize_all((bed, nurse)).priority(1).preempting().await;
        p.delay(1.0).await;
        first.release();
        p.delay(1.0).await;
        let _again = p.seize(bed, 1).await;
        p.delay(1.0).await;
        note(p, "urgent ends");
    });
    assert_eq!(super::ends(model), ["4 urgent", "13 victim"]);
}

#[test]
fn a_lost_part_comes_back_alone_once_the_other_is_given_up() {
    let (mut model, bed, nurse) = ward(1);
    model.process(async move |p| {
        let (_bed, nurse) = p.seize_all((bed, nurse)).await;
        p.within(4.0, p.delay(10.0)).await;
        nurse.release();
        p.delay(1.0).await;
        note(p, "victim ends");
    });
    super::urgent(&mut model, (1.0, 2.0), bed, 1);
    super::urgent(&mut model, (2.0, 20.0), nurse, 1);
    assert_eq!(super::ends(model), ["3 urgent", "5 victim", "22 urgent"]);
}

fn emergency(model: &mut Model<Diary>, from: impl statechart::Seizable + Copy + 'static) {
    model.process(async move |p| {
        p.delay(2.0).await;
        let _held = p.seize_all((from, from)).priority(1).preempting().await;
        note(p, "emergency starts");
    });
}

#[test]
fn two_parts_preempt_one_holder_of_both_units_in_a_shared_queue() {
    let mut model = model();
    let pool = model.add_queue::<Desk>("pool");
    model.add_resource_to(pool, Desk, None, 2);
    customer(&mut model, "pair", (0.0, 10.0), pool, 2);
    emergency(&mut model, pool);
    assert_eq!(starts(model), ["0 pair", "2 emergency"]);
}

#[test]
fn a_second_part_takes_no_unit_that_is_off_shift() {
    let (mut model, nurses, _) = ward(2);
    model.schedule_capacity(nurses, Schedule::new([(0.0, 2), (1.0, 1), (20.0, 2)]));
    customer(&mut model, "pair", (0.0, 10.0), nurses, 2);
    emergency(&mut model, nurses);
    assert_eq!(starts(model), ["0 pair", "20 emergency"]);
}
