//! Reads a model's data from CSV files, as spreadsheets save them.
//!
//! Commas, semicolons or tabs may separate the columns. Decimal commas, a title above the header,
//! empty rows, further columns, and other letter case or spaces in the header are fine. Anything
//! that could be read in two ways is an [`InputError`].
//!
//! What has been read belongs to the experiments that the same thread then runs, so that `--merge`
//! and `--resume` refuse to mix different contents. Read a file before the experiment, or in
//! [`Experiment::inputs`](crate::Experiment::inputs) if a parameter names it. A replication cannot.

mod empirical;
pub(crate) mod log;
mod rows;
#[cfg(feature = "process")]
mod schedules;
pub(crate) mod table;
mod times;

use std::fmt;
use std::path::Path;

use serde::de::DeserializeOwned;

pub use empirical::Empirical;
#[cfg(feature = "process")]
pub use schedules::{read_capacities, read_rates};
use table::{Row, Table};
pub use times::TimeUnits;

/// Why a file cannot be used. The message has the file, and any line and column.
pub struct InputError(String);

/// Reads each row into a struct, whose fields name the columns. An empty cell is `None` to an `Option`.
pub fn read_rows<T: DeserializeOwned>(path: impl AsRef<Path>) -> Result<Vec<T>, InputError> {
    rows::read(path.as_ref())
}

/// Reads a column of times, such as those of arrivals, in the model's unit. They must be in order.
pub fn read_times(
    path: impl AsRef<Path>,
    column: &str,
    units: TimeUnits,
) -> Result<Vec<f64>, InputError> {
    let (table, columns) = Table::with_columns(path.as_ref(), &[column])?;
    rising_times(&table, columns[0], units)
}

/// Reads a column of observed values. If they are lengths of time, `units` converts them. Each counts
/// once, or by the number in the column `weights`.
pub fn read_empirical(
    path: impl AsRef<Path>,
    column: &str,
    weights: Option<&str>,
    units: Option<TimeUnits>,
) -> Result<Empirical, InputError> {
    let units = units.map(TimeUnits::check).transpose().map_err(InputError)?;
    let names: Vec<_> = [column].into_iter().chain(weights).collect();
    let (table, columns) = Table::with_columns(path.as_ref(), &names)?;
    let step = |row: &Row| {
        let cell = row.cell(columns[0]);
        let value = units.map_or_else(|| table.number(cell), |units| units.span(&table, cell));
        let value = value.map_err(|why| table.error(row, columns[0], why))?;
        Ok((value, columns.get(1).map_or(Ok(1.0), |&at| amount(&table, row, at))?))
    };
    let steps = table.rows.iter().map(step).collect::<Result<_, _>>()?;
    Empirical::new(steps).ok_or_else(|| {
        table.error_in(&table.header, "the weights must add up to a positive number")
    })
}

fn rising_times(table: &Table, column: usize, units: TimeUnits) -> Result<Vec<f64>, InputError> {
    let (units, mut last) = (units.check().map_err(InputError)?, 0.0);
    let times = table.rows.iter().map(|row| {
        let cell = row.cell(column);
        let time = units.moment(table, cell).map_err(|why| table.error(row, column, why))?;
        if time < std::mem::replace(&mut last, time) {
            let why = format!("`{cell}` is earlier than the row above; sort the rows, or past midnight count on as in 25:30");
            return Err(table.error(row, column, why));
        }
        Ok(time)
    });
    times.collect()
}

/// A number that is not negative.
fn amount(table: &Table, row: &Row, column: usize) -> Result<f64, InputError> {
    match table.number(row.cell(column)) {
        Ok(number @ 0.0..) => Ok(number),
        Ok(number) => Err(table.error(row, column, format!("{number} is negative"))),
        Err(why) => Err(table.error(row, column, why)),
    }
}

impl fmt::Display for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.0)
    }
}

/// Shows the message, since this is what `unwrap` and `main` print.
impl fmt::Debug for InputError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        fmt::Display::fmt(self, f)
    }
}

impl std::error::Error for InputError {}

impl From<InputError> for String {
    fn from(error: InputError) -> Self {
        error.0
    }
}
