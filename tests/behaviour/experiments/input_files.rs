//! Reading a model's data from CSV files.

use std::fs;
use std::path::PathBuf;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use statechart::experiment::input::{self, Empirical, InputError, TimeUnits};
use statechart::prelude::*;

use super::program::{Folder, act_as_program};

const HOUR: Duration = Duration::from_hours(1);
const MINUTE: Duration = Duration::from_mins(1);
const HOURS_TO_MINUTES: TimeUnits = TimeUnits { file: HOUR, model: MINUTE };

fn read<T>(text: &str, read: impl FnOnce(PathBuf) -> Result<T, InputError>) -> Result<T, String> {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("data.csv");
    fs::write(&path, text).unwrap();
    read(path).map_err(|error| error.to_string())
}

fn times(text: &str) -> Result<Vec<f64>, String> {
    read(text, |path| input::read_times(path, "arrival time", HOURS_TO_MINUTES))
}

#[track_caller]
fn assert_refused<T: std::fmt::Debug>(outcome: Result<T, String>, message: &str) {
    assert!(
        outcome.as_ref().is_err_and(|text| text.contains(&format!("data.csv{message}"))),
        "{outcome:?}"
    );
}

#[test]
fn a_file_as_people_save_it_reads_like_a_clean_one() {
    for text in [
        "arrival time\n0.5\n8.5\n13.125\n",
        "arrival time\n0,5\n8,5\n13,125\n",
        "\u{feff}Who; Arrival_Time \r\nA;0,5\r\n;\r\n\r\nB;8,5\r\nC;13,125",
        "Arrivals, May 5\n\nwho,ARRIVAL TIME,\n\"Doe, J\",0:30,\nB,08:30:00,\nC,13:07:30,\n",
        "who\tarrival-time\rA\t12:30 AM\rB\t8:30am\rC\t1:07:30 PM\r",
    ] {
        assert_eq!(times(text), Ok(vec![30.0, 510.0, 787.5]), "{text}");
    }
}

#[test]
fn a_stray_quotation_mark_does_not_swallow_the_rows_below() {
    for notes in ["\"late\n2,\n3,\n", "\"\n2,\n", "\"late\n2,\n3,\"early\n4,\n"] {
        let text = format!("arrival time,note\n1,{notes}");
        assert_refused(times(&text), ", line 2, column 2: a quotation mark is not closed");
    }
    let text =
        "\u{feff}arrival time,\"a\nnote\"\n1,\" two \"\"long\"\"\r\nlines\n\" \n2,6\" pipe\n";
    assert_eq!(times(text), Ok(vec![60.0, 120.0]));
}

#[test]
fn two_ditto_marks_do_not_hide_the_rows_between_them() {
    for (text, column) in [
        ("arrival time,ward\n1,east\n2,\"\n3,west\n4,\"\n5,east\n", 2),
        ("arrival time,ward\n1,east\n2,\" \n3,\"\n", 2),
        ("id;ward;arrival time\na;east;1\nb;\";2\nc;\";3\n", 2),
        ("ward,arrival time\neast,1\n\",2\n\",3\n", 1),
        ("arrival time\n1\n\"\n2\n\"\n", 1),
        ("arrival time\n1\n\"\n\"\n2\n", 1),
    ] {
        let place = format!(", line 3, column {column}: a quotation mark by itself is no ditto");
        assert_refused(times(text), &place);
    }
    assert_eq!(times("arrival time,note\n1,\"\nlate\"\n2,\"a,\nb,\"\n"), Ok(vec![60.0, 120.0]));
}

#[test]
fn thousands_are_read_where_they_can_be_nothing_else() {
    for cell in ["\"1,250.5\"", "1.250,5", "1 250,5", "1'250.5"] {
        assert_eq!(times(&format!("a;arrival time\nx;{cell}")), Ok(vec![1_250.5 * 60.0]), "{cell}");
    }
    assert_refused(
        times("a;arrival time\nx;1,250,000\nx;1,250"),
        ", line 3, column 2: `1,250` could be",
    );
    assert_refused(
        times("a;arrival time\nx;12 50"),
        ", line 2, column 2: `12 50` is not a plain number",
    );
}

#[test]
fn what_is_ambiguous_or_wrong_gets_its_line_column_and_cause() {
    for (text, message) in [
        ("a;arrival time\n\nx;1,250\n", ", line 3, column 2: `1,250` could be 1250 or a fraction"),
        ("a;arrival time\nx;0,5\nx;1.250\n", ", line 3, column 2: `1.250` could be 1250"),
        ("arrival time\n23:50\n0:10\n", ", line 3, column 1: `0:10` is earlier than the row above"),
        ("arrival time\n8:75\n", ", line 2, column 1: `8:75` is not a clock time"),
        ("arrival time\n-1\n", ", line 2, column 1: `-1` is negative"),
        ("arrival time\nNaN\n", ", line 2, column 1: `NaN` is not a plain number"),
        ("a,arrival time\nx,\n", ", line 2, column 2: the cell is empty"),
        ("a,arrival time\nx,8,5\n", ", line 2, column 3: `5` has no heading"),
        ("a,arrival time\nx,1\nTotal,1\n", ", line 3, column 1: a total is not data"),
        ("arrival time,Arrival Time\n1,2\n", ", line 1, column 2: `Arrival Time` is there twice"),
        ("a,time\nx,1\n", ", line 1: there is no column `arrival time` among `a`, `time`"),
        ("arrival time\n", ", line 1: there is no row below the header"),
        ("\n", " is empty"),
        ("a\0r\0", " is not UTF-8"),
    ] {
        assert_refused(times(text), message);
    }
}

#[test]
fn rows_become_the_users_own_type() {
    #[derive(Debug, PartialEq, Deserialize)]
    enum Shift {
        Day,
        Night,
    }
    #[derive(Debug, PartialEq, Deserialize)]
    struct Nurse {
        name: String,
        hourly_pay: f64,
        wards: u8,
        shift: Shift,
        is_senior: Option<bool>,
    }

    let nurses = |text| read(text, input::read_rows::<Nurse>);
    let expected = vec![
        Nurse {
            name: "1,5".into(),
            hourly_pay: 21.5,
            wards: 2,
            shift: Shift::Day,
            is_senior: Some(true),
        },
        Nurse {
            name: "007".into(),
            hourly_pay: 30.0,
            wards: 1,
            shift: Shift::Night,
            is_senior: None,
        },
    ];
    assert_eq!(
        nurses(
            "Staff\nWards;Name;Hourly pay;Room;Shift;Is senior\n2,0;1,5;21,5;x;DAY;TRUE\n1;007;30;;Night;"
        ),
        Ok(expected)
    );
    assert_refused(
        nurses("name,hourly_pay,wards,shift\nA,1,2.5,Day"),
        ", line 2, column 3: invalid type",
    );
    assert_refused(
        nurses("name,hourly_pay,wards,shift\nA,1,2,Late"),
        ", line 2, column 4: unknown variant `Late`",
    );
    assert_refused(
        nurses("name,wards,shift\nA,2,Day"),
        ", line 2: there is no column `hourly_pay`",
    );
}

#[test]
fn an_empirical_distribution_draws_each_value_by_its_weight() {
    let stays = |text, file| {
        read(text, |path| {
            input::read_empirical(
                path,
                "stay",
                Some("cases"),
                Some(TimeUnits { file, model: MINUTE }),
            )
        })
    };
    let distribution = stays("stay,cases\n2,1\n9,0\n0:30,3\n", HOUR).unwrap();
    let draws: Vec<f64> =
        Model::new(()).with(|cx| (0..4_000).map(|_| cx.sample(&distribution)).collect());
    let [short, long] =
        [30.0, 120.0].map(|stay| draws.iter().filter(|&&draw| draw == stay).count());
    assert!(short + long == 4_000 && (900..1_100).contains(&long), "{short} {long}");
    assert_refused(
        stays("stay,cases\n2:30,1\n", MINUTE),
        ", line 2, column 1: `2:30` could be hours and minutes",
    );
    assert_refused(stays("stay,cases\n2,-1\n", HOUR), ", line 2, column 2: -1 is negative");
    assert_refused(stays("stay,cases\n2,0\n", HOUR), ", line 1: the weights must add up");
}

#[cfg(feature = "process")]
#[test]
fn a_schedule_is_converted_to_the_models_unit_and_repeats() {
    let day = Some(24 * HOUR);
    let rates = |text| {
        read(text, |path| input::read_rates(path, ["hour", "rate"], HOURS_TO_MINUTES, HOUR, day))
    };
    let expected = Schedule::new([(0.0, 0.025), (510.0, 2.0)]).repeat_every(1_440.0);
    assert_eq!(rates("Hour;Rate\n0:00;1,5\n8:30;120\n"), Ok(expected));
    assert_refused(rates("hour,rate\n8,1\n"), ", line 2, column 1: `8` is the first time");
    assert_refused(rates("hour,rate\n0,1\n24,1\n"), ", line 3, column 1: `24` is not before");
    assert_refused(
        rates("hour,rate\n0,1\n0,2\n"),
        ", line 3, column 1: `0` is the time of the row above",
    );
    assert_refused(rates("hour,rate\n0,-1\n"), ", line 2, column 2: -1 is negative");

    let nurses = |text| {
        read(text, |path| input::read_capacities(path, ["from", "nurses"], HOURS_TO_MINUTES, day))
    };
    let roster = nurses("from,nurses\n7,5\n19,2.0\n").unwrap();
    assert_eq!([0.0, 420.0, 1_140.0].map(|time| roster.at(time)), [2, 5, 2].map(Some));
    assert_refused(nurses("from,nurses\n7,2.5\n"), ", line 2, column 2: 2.5 is not a whole number");
}

#[derive(Serialize, Deserialize, PartialEq)]
struct Files {
    sizes: PathBuf,
}

#[test]
#[ignore = "a program that other tests start"]
fn main() {
    let Ok(price) = input::read_empirical("price.csv", "price", None, None) else { return };
    let experiment =
        Experiment::new("orders").length(1.0).parameters(Files { sizes: "sizes.csv".into() });
    let experiment =
        experiment.inputs(|files: &Files| input::read_empirical(&files.sizes, "size", None, None));
    act_as_program(experiment.scenario("a", move |run| {
        let mut model = run.model(());
        let value = model.with(|cx| cx.sample(run.inputs::<Empirical>()) * cx.sample(&price));
        model.record_value("value", value);
        model
    }));
}

#[test]
fn shards_that_read_different_contents_do_not_merge() {
    let folder = Folder::for_program("input_files");
    let write = |name, text| fs::write(folder.path().join(name), text).unwrap();
    write("price.csv", "price\n3\n");
    folder.run("").exits(2, "cannot read sizes.csv");
    for (file, before, after) in
        [("sizes.csv", "size\n2\n", "size\n5\n"), ("price.csv", "price\n3\n", "price\n4\n")]
    {
        write(file, before);
        folder.run("--shard 1/2 --out out").succeeds();
        write(file, after);
        folder.run("--shard 2/2 --out out").succeeds();
        folder.run("--merge out").exits(2, &format!("it has read other contents from {file}"));
    }
    folder.run("--shard 1/2 --out out").succeeds();
    folder.run("--merge out").succeeds();
    assert!(folder.read("out/summary.csv").contains("a,value,10,20.0,"));
    write("sizes.csv", "size\n1\n");
    folder.run("--out out").exits(0, "the earlier results have moved");
}

#[test]
fn a_replication_cannot_read_a_file() {
    let experiment = Experiment::new("late").length(1.0).scenario("a", |run| {
        times("arrival time\n1\n").unwrap();
        run.model(())
    });
    assert!(experiment.run().unwrap_err().to_string().contains("read it before the experiment"));
}
