//! The ways into a grant's target. Each chart has `Away` and a state `Job` that seizes.

use proc_macro2::TokenStream;

use super::checks::{assert_one_error, errors};

fn chart(away: &str, job: &str) -> TokenStream {
    let items =
        format!("initial Away; state Away {{ every(1) => Job; {away} }} state Job {{ {job} }}");
    items.parse().unwrap()
}

#[track_caller]
fn assert_sound(away: &str, job: &str) {
    assert_eq!(errors(chart(away, job)), [""; 0]);
}

#[track_caller]
fn assert_bypassed(away: &str, job: &str) {
    assert_one_error(chart(away, job), "can enter `Working` without holding");
}

/// A job with these items in `Job`, `Waiting`, `Working` and `Paused`.
fn job([job, waiting, working, paused]: [&str; 4]) -> String {
    format!(
        "initial Waiting; seize(tool) => Working; {job} state Waiting {{ {waiting} }}
         state Working {{ initial Cut; {working} state Cut; state Sand; }} state Paused {{ {paused} }}"
    )
}

#[test]
fn a_pause_may_lead_back_to_work_only_if_it_is_reached_from_there() {
    let pause = "every(1) => Paused;";
    for back in ["Working", "Sand", "reenter(Working)", "history(Working)", "deepHistory(Working)"]
    {
        let back = &format!("every(1) => {back};");
        assert_sound("", &job(["", "", pause, back]));
        assert_bypassed("", &job(["", pause, pause, back]));
        assert_bypassed("", &job([pause, "", "", back]));
        assert_bypassed(pause, &job(["", "", pause, back]));
        assert_bypassed("", &job(["", back, "", ""]));
        assert_bypassed("", &job([back, "", "", ""]));
    }
}

#[test]
fn the_error_says_how_its_source_is_reached() {
    let job = job(["", "every(1) => Paused;", "", "every(1) => Working;"]);
    assert_one_error(
        chart("", &job),
        "`Paused` can be active before the grant, coming from `Waiting`",
    );
}

#[test]
fn work_may_restart_itself_or_the_whole_job() {
    for target in ["reenter(Working)", "reenter(Job)", "Job", "Sand", "Waiting"] {
        assert_sound("", &job(["", "", &format!("every(1) => {target};"), ""]));
    }
}

#[test]
fn requests_of_entry_and_exit_blocks_count() {
    assert_bypassed("", &job(["onEntry { transitionTo(Working) }", "", "", ""]));
    assert_bypassed("", &job(["", "", "onExit { transitionTo(Working) }", ""]));
}

#[test]
fn the_start_of_the_chart_counts() {
    let job = job(["", "", "every(1) => Paused;", "every(1) => Working;"]);
    let items = format!("initial Paused; state Job {{ {job} }}");
    assert_one_error(items.parse().unwrap(), "can enter `Working` without holding");
}

#[test]
fn history_is_sound_if_it_is_always_that_of_the_present_stay() {
    for history in ["history", "deepHistory"] {
        let job = |active: &str| {
            format!(
                "initial Active; seize(tool) => Working;
                 state Active {{ initial Waiting; {active} every(1) => Paused; state Waiting; state Working; }}
                 state Paused {{ every(1) => {history}(Active); }}"
            )
        };
        assert_sound("", &job(""));
        assert_bypassed("every(1) => Paused;", &job(""));
        assert_bypassed("", &job("onEntry { if closed { transitionTo(Paused) } }"));
    }
}

#[test]
fn history_from_outside_can_restore_a_state_that_leads_on_to_work() {
    let job = "initial Waiting; seize(tool) => Working; state Waiting;
        state Busy { initial Resting; state Resting { every(1) => Working; } state Working { every(1) => Resting; } }";
    assert_sound("", job);
    assert_bypassed("every(1) => history(Job);", job);
}

#[test]
fn a_target_in_one_region_enters_the_others() {
    let job = |waiting: &str| {
        format!(
            "initial Waiting; seize(tool) => Working; state Waiting {{ {waiting} }}
             parallel Both {{ state Working; state Lamp {{ initial Off; state Off {{ every(1) => On; }} state On; }} }}"
        )
    };
    assert_sound("", &job(""));
    assert_bypassed("", &job("every(1) => On;"));
    assert_bypassed("", &job("every(1) => Both;"));
    assert_bypassed("every(1) => Lamp;", &job(""));
}

#[test]
fn a_region_may_move_while_another_waits() {
    let job = "initial Both; parallel Both {
        state Hands { initial Waiting; seize(tool) => Working; state Waiting; state Working; }
        state Lamp { initial Off; state Off { every(1) => On; } state On { every(1) => reenter(Both); } } }";
    assert_sound("", job);
}

#[test]
fn each_target_of_a_block_needs_the_grant_unless_the_job_starts_in_it() {
    let job = |other: &str, waiting: &str| {
        format!(
            "initial Waiting; seize(tool) {{ if fit {{ transitionTo(Working) }} else {{ transitionTo({other}) }} }}
             state Waiting {{ {waiting} }} state Working; state Mending;"
        )
    };
    for other in ["Away", "Waiting", "Mending"] {
        assert_sound("", &job(other, ""));
        assert_bypassed("", &job(other, "every(1) => Working;"));
    }
}

#[test]
fn two_grants_cannot_lead_to_one_state() {
    let job = |first: &str, second: &str| {
        format!(
            "initial Waiting; seize(tool) {first} seize(crane) {second} state Waiting; state Working; state Lifting;"
        )
    };
    let counting = "{ self.held += 1; if self.held == 2 { transitionTo(Working) } }";
    for second in ["=> Working;", "{ log(); transitionTo(Working); }", counting] {
        assert_one_error(chart("", &job("=> Working;", second)), "either of two grants");
    }
    assert_sound("", &job(counting, counting));
    assert_sound("", &job("=> Working;", "=> Lifting;"));
}

#[test]
fn a_second_resource_is_seized_inside_the_first_grants_target() {
    let job = |outer: &str| {
        format!(
            "initial Waiting; seize(tool) => {outer}; state Waiting;
             state Equipped {{ initial Ready; seize(crane) => Working; state Ready; state Working; }}"
        )
    };
    assert_sound("", &job("Equipped"));
    assert_one_error(chart("", &job("Working")), "either of two grants");
}

#[test]
fn a_preemption_must_leave_the_grants_target() {
    let with = |preempted: &str, working| job([preempted, "", working, ""]);
    for sound in ["=> Waiting;", "=> Away;", "{ note(); transitionTo(Paused) }"] {
        assert_sound("", &with(&format!("onPreempted {sound}"), ""));
    }
    assert_bypassed("", &with("onPreempted => Sand;", ""));
    let faults = [
        (
            with("onPreempted { if tired { transitionTo(Waiting) } }", ""),
            "must always leave `Working`",
        ),
        (with("onPreempted => Waiting; onPreempted => Away;", ""), "a second `onPreempted`"),
        (with("", "onPreempted => Waiting;"), "has no `seize`"),
        (with("onPreempted => Waiting;", "seize(crane) => Sand;"), "could restore `Sand`"),
    ];
    for (job, error) in faults {
        assert_one_error(chart("", &job), error);
    }
}

#[test]
fn work_that_can_be_preempted_stays_inside_the_grants_target() {
    let job = |preempted: &str, cut: &str| {
        format!(
            "initial Waiting; seize(lathe) => Setup; onPreempted => {preempted}; state Waiting;
             state Setup {{ onTimeout(2) => Cut; }} {cut}"
        )
    };
    assert_one_error(chart("", &job("Waiting", "state Cut;")), "would begin again in `Setup`");
    assert_sound("", &job("Away", "state Cut;"));
    assert_sound("", &job("Waiting", "done Cut; onDone => Away;"));
}
