//! Reads a CSV file with a column for each parameter and a row for each design.

use std::path::Path;

use ciborium::Value;

use super::fields::{Changes, FieldId, Fields};
use crate::input::table::{Row, Table, plain_name, read_text};

/// The heading of an optional column that names the designs.
const NAME_COLUMN: &str = "scenario";
/// The headings of columns that are for people. Any other unknown one may be a misspelt parameter.
const NOTE_COLUMNS: [&str; 6] = ["note", "notes", "remark", "remarks", "comment", "comments"];

#[derive(Clone, Copy, PartialEq)]
enum Column {
    Name,
    Field(FieldId),
    Note,
    Blank,
}

/// Each design's name, if it has one, and its values. An error gives the file, line and column.
pub(super) fn read(path: &Path, fields: &Fields) -> Result<Vec<(Option<String>, Changes)>, String> {
    let table = Table::find(path, &read_text(path)?, |heading| column(heading, fields).is_ok())?;
    let (header, at) =
        (&table.header, |row: &Row, column, why| String::from(table.error(row, column, why)));
    let mut columns = Vec::new();
    for (position, heading) in header.cells().enumerate() {
        let column = column(heading, fields).map_err(|why| at(header, position, why))?;
        if !matches!(column, Column::Note | Column::Blank) && columns.contains(&column) {
            return Err(at(header, position, format!("`{heading}` is there twice")));
        }
        columns.push(column);
    }
    table.check_rows()?;
    let design = |row: &Row| {
        let (mut name, mut changes) = (None, Vec::new());
        for (position, column) in columns.iter().enumerate() {
            let cell = row.cell(position);
            match *column {
                Column::Note => {}
                Column::Name => name = Some(cell.to_string()).filter(|name| !name.is_empty()),
                Column::Field(field) => {
                    let value = value(cell, field, fields, &table);
                    changes.push((field, value.map_err(|why| at(row, position, why))?));
                }
                Column::Blank if cell.is_empty() => {}
                Column::Blank => return Err(at(row, position, format!("`{cell}` has no heading"))),
            }
        }
        Ok((name, changes))
    };
    table.rows.iter().map(design).collect()
}

fn column(heading: &str, fields: &Fields) -> Result<Column, String> {
    match fields.find(heading) {
        Some(field) => Ok(Column::Field(field)),
        None if heading.is_empty() => Ok(Column::Blank),
        None if plain_name(heading) == NAME_COLUMN => Ok(Column::Name),
        None if NOTE_COLUMNS.contains(&&*plain_name(heading)) => Ok(Column::Note),
        None => fields.find_or_suggest(heading).map(Column::Field),
    }
}

fn value(cell: &str, field: FieldId, fields: &Fields, table: &Table) -> Result<Value, String> {
    let takes_numbers = fields.parse(field, "1").is_ok_and(|one| !one.is_text());
    let number = if takes_numbers { table.decimal(cell)? } else { None };
    fields.parse(field, number.as_deref().unwrap_or(cell))
}
