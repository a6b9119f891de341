//! Reads a table of steps, each a time and the value that begins then.

use std::path::Path;
use std::time::Duration;

use statechart_runtime::Schedule;

use super::table::{Row, Table};
use super::{InputError, TimeUnits, amount, rising_times};

/// Reads the columns `[time, rate]`, whose rates are per `per`, into rates per unit of the model.
/// The first time must be 0. The schedule repeats after `period`, or else its last rate holds.
pub fn read_rates(
    path: impl AsRef<Path>,
    columns: [&str; 2],
    units: TimeUnits,
    per: Duration,
    period: Option<Duration>,
) -> Result<Schedule, InputError> {
    let to_per = TimeUnits { file: units.model, model: per }.check().map_err(InputError)?;
    // Were the last rate to hold on until a later start, a table of opening hours would never close.
    read(path.as_ref(), columns, units, period, true, |table, row, column| {
        Ok(to_per.convert(amount(table, row, column)?, units.model))
    })
}

/// Reads the columns `[time, capacity]`. The schedule repeats after `period`, and its last capacity
/// then holds until the first time, as a night shift does. Without one the first time must be 0.
pub fn read_capacities(
    path: impl AsRef<Path>,
    columns: [&str; 2],
    units: TimeUnits,
    period: Option<Duration>,
) -> Result<Schedule<u32>, InputError> {
    read(path.as_ref(), columns, units, period, period.is_none(), |table, row, column| {
        let number = amount(table, row, column)?;
        let whole = Some(number as u32).filter(|&whole| f64::from(whole) == number);
        whole.ok_or_else(|| {
            table.error(row, column, format!("{number} is not a whole number of units"))
        })
    })
}

fn read<T: Copy>(
    path: &Path,
    names: [&str; 2],
    units: TimeUnits,
    period: Option<Duration>,
    must_begin_at_zero: bool,
    value: impl Fn(&Table, &Row, usize) -> Result<T, InputError>,
) -> Result<Schedule<T>, InputError> {
    let (table, columns) = Table::with_columns(path, &names)?;
    let times = rising_times(&table, columns[0], units)?;
    let end = period.map(|period| units.convert(1.0, period));
    let steps = table.rows.iter().zip(&times).enumerate().map(|(at, (row, &time))| {
        let fault = if at == 0 && time > 0.0 && must_begin_at_zero {
            "is the first time; add a row that says what holds from 0"
        } else if at > 0 && time == times[at - 1] {
            "is the time of the row above too"
        } else if end.is_some_and(|end| time >= end) {
            "is not before the schedule repeats; each time is that at which its value begins"
        } else {
            return Ok((time, value(&table, row, columns[1])?));
        };
        Err(table.error(row, columns[0], format!("`{}` {fault}", row.cell(columns[0]))))
    });
    let once = Schedule::new(steps.collect::<Result<Vec<_>, _>>()?);
    Ok(match end {
        Some(end) => once.repeat_every(end),
        None => once,
    })
}
