//! `--replay`.

use std::fs;

use super::program::{Folder, MISHAP};
use crate::replay::Contents;

fn page(folder: &Folder) -> String {
    fs::read_to_string(folder.path().join("pages/run.html")).unwrap()
}

#[test]
fn a_replay_follows_the_traced_replication_and_changes_no_result() {
    let folder = Folder::new();
    let plain = folder.run("--scenario fast --only 2");
    let followed = folder.run("--scenario fast --only 2 --replay pages/run.html --trace run.json");
    assert_eq!((followed.status, followed.printed), (Some(0), plain.printed));
    for what in ["run.json has the timeline", "pages/run.html has the replay"] {
        let said = format!("{what} of replication 2 of scenario `fast`");
        assert!(followed.said.contains(&said), "{}", followed.said);
    }
    assert!(page(&folder).contains(": fast, replication 2</title>"));
}

#[test]
fn agents_and_a_window_are_chosen_and_a_wrong_name_is_reported_twice() {
    let folder = Folder::new();
    let choice = "--replay-agent Pump#0 --replay-agent Pimp --replay-window 2..5.5";
    let outcome = folder.run(&format!("--replay pages/run.html {choice}"));
    let contents = Contents::of_html(&page(&folder));
    assert_eq!((contents.names(), contents.span()), (vec!["Pump#0".into()], [2.0, 5.5]));
    assert!([outcome.said, page(&folder)].iter().all(|it| it.contains("`Pimp` matches nothing")));
}

#[test]
fn bad_flags_are_refused_and_leave_an_earlier_page_alone() {
    let folder = Folder::new();
    folder.run("--replay pages/run.html");
    let earlier = page(&folder);
    for (flags, said) in [
        ("--replay-window 5..2", "from 5 until 2"),
        ("--replay-window 5", "expected two times"),
        ("--replay-limit 0", "from 1 to 350 MB"),
        ("--trace pages/run.html", "a file each"),
        ("--shard 1/2 --out results", "cannot --replay"),
        ("--length -1", "length"),
    ] {
        let outcome = folder.run(&format!("--replay pages/run.html {flags}"));
        assert!(outcome.status == Some(2) && outcome.said.contains(said), "{outcome:?}");
        assert!(page(&folder) == earlier);
    }
    assert_eq!(folder.run("--replay pages").status, Some(2));
}

#[test]
fn a_replication_that_panics_still_has_its_page() {
    let folder = Folder::new();
    let flags = "--scenario fast --only 3 --replay pages/run.html";
    let outcome = folder.run_with(flags, &[(MISHAP, "panic")]);
    assert!(outcome.status == Some(1) && outcome.said.contains("burst"), "{outcome:?}");
    assert!(!Contents::of_html(&page(&folder)).names().is_empty());
}
