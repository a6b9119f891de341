//! The command line.

use std::ffi::OsString;
use std::path::PathBuf;

use clap::builder::{PossibleValuesParser, ValueParser};
use clap::error::ErrorKind;
use clap::{Arg, ArgAction, ArgMatches, Command, value_parser};

use super::shard::Shard;
use super::slurm::ArrayTask;
use super::{followed, own_arguments, replay, sweep_flags, trace};
use crate::experiment::plan::Plan;
use crate::experiment::search::DEFAULT_MAX_REPLICATIONS;
use crate::experiment::{Goal, Precision, Settings};

pub(super) enum Task {
    Whole,
    Followed(followed::Choice),
    Shard(Share, PathBuf),
    Merge(PathBuf),
}

/// What says which shard to run.
#[derive(Clone, Copy)]
pub(super) enum Share {
    Given(Shard),
    OfTask(ArrayTask),
}

pub(super) struct Options {
    program: String,
    pub plan: Plan,
    pub task: Task,
    pub out: Option<PathBuf>,
    pub resumes: bool,
    pub mixes_builds: bool,
    pub prints_full_table: bool,
}

impl Options {
    pub fn parse(mut plan: Plan, arguments: Vec<OsString>) -> Result<Self, clap::Error> {
        let program = arguments.first().map(|path| path.to_string_lossy().into_owned());
        plan.settings.arguments.get_or_insert_with(|| own_arguments::of_process(&arguments));
        let mut command = command(&plan);
        let matches = command.try_get_matches_from_mut(arguments)?;
        let task = adjust(&mut plan, &matches).and_then(|()| task(&plan, &matches));
        Ok(Self {
            program: program.unwrap_or_default(),
            plan,
            task: task.map_err(|text| command.error(ErrorKind::ArgumentConflict, text))?,
            out: matches.get_one("out").or(matches.get_one("merge")).cloned(),
            resumes: matches.get_flag("resume"),
            mixes_builds: matches.get_flag("mix-builds"),
            prints_full_table: matches.get_flag("full-table"),
        })
    }

    /// A call of this program, with the own arguments of a run, that can be pasted into a shell.
    pub fn command(&self, settings: &Settings, options: &[&str]) -> String {
        let own = settings.arguments.as_ref().or(self.plan.settings.arguments.as_ref());
        let own = own.into_iter().flatten().map(String::as_str);
        let words = [&*self.program].into_iter().chain(own).chain(options.iter().copied());
        shlex::Quoter::new().allow_nul(true).join(words).unwrap_or_default()
    }
}

fn command(plan: &Plan) -> Command {
    let settings = &plan.settings;
    let option = |name: &'static str, value: &'static str, help: String| {
        let option = Arg::new(name).long(name).value_name(value);
        option.help(help).allow_negative_numbers(true)
    };
    let flag = |name: &'static str, help: &'static str| {
        Arg::new(name).long(name).help(help).action(ArgAction::SetTrue)
    };
    let length = match settings.length {
        Some(length) if length.is_nan() => String::new(),
        length => format!(" [default: {}]", length.unwrap_or(f64::INFINITY)),
    };
    let of_a_run = [
        option(
            "replications",
            "N",
            format!("Replications of each scenario [default: {}]", settings.replications),
        )
        .value_parser(whole_number),
        option("length", "TIME", format!("When a replication ends, the warm-up included{length}"))
            .value_parser(number),
        option(
            "warm-up",
            "TIME",
            format!("When the totals are cleared [default: {}]", settings.warm_up),
        )
        .value_parser(number),
        option(
            "seed",
            "N",
            format!("What all random numbers derive from [default: {}]", settings.seed),
        )
        .value_parser(whole_number),
        option("scenario", "NAME", "Run this one; repeat it for more, the baseline first".into())
            .action(ArgAction::Append)
            .value_parser(match plan.sweep.fields {
                // The names then depend on the other options.
                Some(_) => ValueParser::string(),
                None => PossibleValuesParser::new(settings.scenarios.clone()).into(),
            }),
        option(
            "precision",
            "STATISTIC=HALF_WIDTH",
            "Add replications until this is reached: `wait=0.1` or `wait=1%`".into(),
        )
        .value_parser(goal),
        option("max-replications", "N", "Where to give up on the precision or the search".into())
            .value_parser(whole_number),
        option("only", "NUMBER", "Run just this replication; they are numbered from 0".into())
            .value_parser(whole_number)
            .conflicts_with_all(["shard", "precision"]),
        option("threads", "N", "Replications at a time [default: one for each processor]".into())
            .value_parser(value_parser!(u16).range(1..)),
        option(
            "shard",
            "K/N",
            "Run share K of N into --out; a Slurm job array sets it by itself".into(),
        )
        .value_parser(str::parse::<Shard>),
        flag("resume", "Go on from the replications that an interrupted run left in --out")
            .requires("out"),
        option(
            "trace",
            "FILE",
            "Write the timeline of the first scenario's first replication, for Perfetto".into(),
        )
        .value_parser(value_parser!(PathBuf))
        .conflicts_with("resume"),
        option(
            "trace-agent",
            "NAME",
            "Trace this agent or type of agent; repeat it for more [default: all]".into(),
        )
        .action(ArgAction::Append)
        .requires("trace"),
    ];
    let of_a_run: Vec<_> = of_a_run
        .into_iter()
        .chain(replay::flags())
        .chain(sweep_flags::of_parameters(plan))
        .chain(sweep_flags::of_search())
        .collect();
    let merge = option(
        "merge",
        "DIR",
        "Combine the shards in this folder, and write the results there or to --out".into(),
    )
    .value_parser(value_parser!(PathBuf))
    .conflicts_with_all(of_a_run.iter().map(Arg::get_id));
    Command::new(settings.name.clone())
        .about(format!("Runs the experiment \"{}\", and estimates its statistics", settings.name))
        .args_override_self(true)
        .args(of_a_run)
        .arg(
            option("out", "DIR", "Write the results into this folder".into())
                .value_parser(value_parser!(PathBuf)),
        )
        .arg(merge)
        .arg(flag("full-table", "Print every statistic of every scenario, and not just one screen"))
        .after_help(sweep_flags::list_of_parameters(plan).unwrap_or_default())
        .arg(flag(
            "mix-builds",
            "Let --merge or --resume take replications from different builds of the program",
        ))
}

fn adjust(plan: &mut Plan, matches: &ArgMatches) -> Result<(), String> {
    let given = |ids: &[&str]| ids.iter().any(|id| matches.contains_id(id));
    let settings = &mut plan.settings;
    let most = settings.goal.as_ref().map(|goal| goal.max_replications);
    if let Some(&count) = matches.get_one("replications") {
        // Whoever asks for a number means that number, unless they also speak of going further.
        settings.replications = count;
        settings.goal.take_if(|_| !given(&["max-replications"]));
        settings
            .search
            .take_if(|_| !given(&["max-replications", "minimise", "maximise", "subject-to"]));
    }
    sweep_flags::adjust(plan, matches)?;
    let settings = &mut plan.settings;
    if let Some((statistic, precision)) = matches.get_one("precision").cloned() {
        let max_replications = most.unwrap_or(DEFAULT_MAX_REPLICATIONS).max(settings.replications);
        settings.goal = Some(Goal { statistic, precision, max_replications });
        settings.search.take_if(|_| !given(&["minimise", "maximise", "subject-to"]));
    }
    if let Some(&most) = matches.get_one("max-replications") {
        let of_goal = settings.goal.as_mut().map(|goal| &mut goal.max_replications);
        let limit = of_goal.or(settings.search.as_mut().map(|search| &mut search.max_replications));
        *limit.ok_or("--max-replications needs --precision, --minimise or --maximise")? = most;
    }
    if let Some(&length) = matches.get_one("length") {
        settings.set_length(length);
    }
    settings.warm_up = *matches.get_one("warm-up").unwrap_or(&settings.warm_up);
    settings.seed = *matches.get_one("seed").unwrap_or(&settings.seed);
    settings.only = matches.get_one("only").copied().or(settings.only);
    if let Some(scenarios) = matches.get_many("scenario") {
        plan.selected = Some(scenarios.cloned().collect());
    }
    if let Some(&threads) = matches.get_one::<u16>("threads") {
        plan.threads = Some(threads.into());
    }
    Ok(())
}

fn task(plan: &Plan, matches: &ArgMatches) -> Result<Task, String> {
    if let Some(folder) = matches.get_one::<PathBuf>("merge") {
        return Ok(Task::Merge(folder.clone()));
    }
    let (shard, origin) = match matches.get_one("shard") {
        Some(&shard) => (Some(Share::Given(shard)), "--shard"),
        None if plan.settings.only.is_some() => (None, ""),
        None => (ArrayTask::of_process()?.map(Share::OfTask), "a task of a Slurm job array"),
    };
    let trace = matches.get_one("trace").cloned().map(|path| trace::Choice {
        path,
        agents: matches.get_many("trace-agent").into_iter().flatten().cloned().collect(),
    });
    let replay = replay::Choice::of(matches);
    if trace.as_ref().zip(replay.as_ref()).is_some_and(|(trace, replay)| trace.path == replay.path)
    {
        return Err("--trace and --replay need a file each".into());
    }
    match (shard, matches.get_one::<PathBuf>("out")) {
        (None, _) if trace.is_none() && replay.is_none() => Ok(Task::Whole),
        (None, _) => Ok(Task::Followed(followed::Choice { trace, replay })),
        (Some(_), _) if replay.is_some() => Err(format!(
            "{origin} cannot --replay; record one replication by itself, with --only NUMBER"
        )),
        (Some(_), _) if trace.is_some() => Err(format!(
            "{origin} cannot --trace; trace one replication by itself, with --only NUMBER"
        )),
        (Some(_), None) => {
            Err(format!("{origin} needs --out DIR, a folder that all the shards write to"))
        }
        (Some(_), _) if plan.settings.only.is_some() => {
            Err(format!("{origin} cannot share out an experiment that runs only one replication"))
        }
        (Some(_), _) if plan.settings.goal.is_some() => Err(format!(
            "{origin} cannot run to a precision, which depends on all the shards; give --replications N in its place"
        )),
        (Some(_), _) if plan.settings.search.is_some() => Err(format!(
            "{origin} cannot search, which depends on all the shards; give --replications N in its place"
        )),
        (Some(shard), Some(folder)) => Ok(Task::Shard(shard, folder.clone())),
    }
}

fn whole_number(text: &str) -> Result<u64, &'static str> {
    text.parse().map_err(|_| "expected a whole number that is not negative, such as 30")
}

fn number(text: &str) -> Result<f64, &'static str> {
    let number = text.parse().ok().filter(|number: &f64| !number.is_nan());
    number.ok_or("expected a number without a unit, such as 480, 0.5 or 1e6")
}

fn goal(text: &str) -> Result<(String, Precision), &'static str> {
    let (statistic, bound) =
        text.rsplit_once('=').ok_or("expected a statistic, `=` and a half-width")?;
    let precision = match bound.trim().strip_suffix('%') {
        Some(percent) => Precision::Relative(number(percent.trim())? / 100.0),
        None => Precision::HalfWidth(number(bound.trim())?),
    };
    Ok((statistic.trim().to_string(), precision))
}
