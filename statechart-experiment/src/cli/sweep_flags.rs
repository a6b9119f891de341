//! The options that set and vary parameters, and those that search for the best scenario.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, value_parser};

use super::messages::printable;
use crate::experiment::plan::Plan;
use crate::experiment::search::{Constraint, Direction, Objective};
use crate::parameters::{Factor, Levels};

/// Each is hidden if the experiment has no parameters.
pub(super) fn of_parameters(plan: &Plan) -> [Arg; 4] {
    let option = |name: &'static str, value: &'static str, help: &'static str| {
        let option = Arg::new(name).long(name).value_name(value).help(help);
        option.help_heading("Parameters").hide(plan.sweep.fields.is_none())
    };
    [
        option("set", "NAME=VALUE", "Change a parameter in every scenario").action(ArgAction::Append).value_parser(set),
        option("vary", "NAME=VALUES", "Make a scenario for each of `5,10`, `2..=6` or `0.5..=2:0.25`; repeat it for every combination")
            .action(ArgAction::Append)
            .value_parser(vary),
        option("space-filling", "N", "Take N well-spread combinations of the varied parameters, in place of all")
            .value_parser(value_parser!(usize)),
        option("design", "FILE", "Make a scenario for each row of a CSV file, whose columns are parameters")
            .value_parser(value_parser!(PathBuf)),
    ]
}

pub(super) fn of_search() -> [Arg; 3] {
    let option = |name: &'static str, value: &'static str, help: &'static str| {
        Arg::new(name).long(name).value_name(value).help(help).help_heading("The best scenario")
    };
    [
        option(
            "minimise",
            "STATISTIC~WITHIN",
            "Find the lowest mean, to within a difference: `cost~10`",
        )
        .alias("minimize")
        .value_parser(|text: &str| objective(text, Direction::Low)),
        option("maximise", "STATISTIC~WITHIN", "Find the highest mean")
            .alias("maximize")
            .value_parser(|text: &str| objective(text, Direction::High))
            .conflicts_with("minimise"),
        option(
            "subject-to",
            "CONSTRAINT",
            "Limit a mean, with a tolerance: `wait<=30~1` or `served>=90~2`; repeat it for more",
        )
        .action(ArgAction::Append)
        .value_parser(constraint),
    ]
}

/// The end of `--help`.
pub(super) fn list_of_parameters(plan: &Plan) -> Option<String> {
    let fields = plan.sweep.fields.as_ref()?.as_ref().ok()?;
    let lines =
        fields.defaults().map(|(name, value)| printable(&format!("  {name}={value}")) + "\n");
    Some(format!("The parameters, with their defaults:\n{}", lines.collect::<String>()))
}

pub(super) fn adjust(plan: &mut Plan, matches: &ArgMatches) -> Result<(), String> {
    let factors = |id| matches.get_many::<Factor>(id).into_iter().flatten().cloned();
    let file = matches.get_one("design").cloned().map(Factor::DesignFile);
    plan.sweep.overrides = file.into_iter().chain(factors("vary")).chain(factors("set")).collect();
    plan.sweep.sample = matches.get_one("space-filling").copied().or(plan.sweep.sample);
    if plan.sweep.fields.is_some() {
        for id in ["design", "vary", "space-filling", "set", "scenario"] {
            for value in matches.get_raw(id).into_iter().flatten() {
                plan.settings.sweep_options.push(format!("--{id}={}", value.to_string_lossy()));
            }
        }
    } else if !plan.sweep.overrides.is_empty() {
        return Err("the experiment has no parameters to change".into());
    }

    let settings = &mut plan.settings;
    if let Some(objective) =
        matches.get_one::<Objective>("minimise").or(matches.get_one("maximise"))
    {
        settings.search.get_or_insert_default().objective = Some(objective.clone());
        settings.goal = None;
    }
    let given: Vec<Constraint> =
        matches.get_many("subject-to").into_iter().flatten().cloned().collect();
    if !given.is_empty() {
        let constraints = &mut settings.search.get_or_insert_default().constraints;
        let is_alike = |a: &Constraint, b: &Constraint| {
            (&a.statistic, a.direction) == (&b.statistic, b.direction)
        };
        constraints.retain(|old| !given.iter().any(|new| is_alike(old, new)));
        constraints.extend(given);
    }
    Ok(())
}

fn set(text: &str) -> Result<Factor, &'static str> {
    let (name, value) = text.split_once('=').ok_or("expected a parameter, `=` and a value")?;
    Ok(Factor::Set(name.trim().into(), value.into()))
}

fn vary(text: &str) -> Result<Factor, &'static str> {
    let (name, values) = text.split_once('=').ok_or("expected a parameter, `=` and its values")?;
    let range = values.split_once("..").and_then(|(low, rest)| Some((finite(low)?, rest)));
    let levels = match range {
        None => Levels::List(values.split(',').map(String::from).collect()),
        Some((low, rest)) => {
            const BAD: &str =
                "expected a range such as 2..=6, or 0.5..=2:0.25 with a positive step";
            let (high, step) = match rest.split_once(':') {
                Some((high, step)) => {
                    (high, Some(finite(step).filter(|&step| step > 0.0).ok_or(BAD)?))
                }
                None => (rest, None),
            };
            let includes_high = high.starts_with('=');
            Levels::Range {
                low,
                high: finite(&high[usize::from(includes_high)..]).ok_or(BAD)?,
                includes_high,
                step,
            }
        }
    };
    Ok(Factor::Vary(name.trim().into(), levels))
}

fn objective(text: &str, direction: Direction) -> Result<Objective, &'static str> {
    let (statistic, within) = with_margin(text).ok_or(
        "expected a statistic, `~` and the difference that does not matter, as in `cost~10`",
    )?;
    Ok(Objective { statistic: statistic.trim().into(), direction, within })
}

fn constraint(text: &str) -> Result<Constraint, &'static str> {
    let parse = |(sign, direction)| {
        let (rest, tolerance) = with_margin(text)?;
        let (statistic, limit) = rest.rsplit_once(sign)?;
        Some(Constraint {
            statistic: statistic.trim().into(),
            direction,
            limit: finite(limit)?,
            tolerance,
        })
    };
    let parsed = [("<=", Direction::Low), (">=", Direction::High)].into_iter().find_map(parse);
    parsed.ok_or(
        "expected a statistic, `<=` or `>=`, a limit, `~` and a tolerance, as in `wait<=30~1`",
    )
}

fn with_margin(text: &str) -> Option<(&str, f64)> {
    let (rest, margin) = text.rsplit_once('~')?;
    Some((rest, finite(margin)?))
}

fn finite(text: &str) -> Option<f64> {
    text.trim().parse().ok().filter(|number: &f64| number.is_finite())
}
