//! Reads a CSV file with a column for each parameter and a row for each design.

use std::fs;
use std::path::Path;

use ciborium::Value;
use csv::StringRecord;

use super::fields::{Changes, FieldId, Fields, plain_name};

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

struct Row {
    line: usize,
    cells: StringRecord,
}

/// Each design's name, if it has one, and its values. An error gives the file, line and column.
pub(super) fn read(path: &Path, fields: &Fields) -> Result<Vec<(Option<String>, Changes)>, String> {
    let file = path.display();
    let bytes = fs::read(path).map_err(|error| format!("cannot read {file}: {error}"))?;
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    let text = text.ok_or_else(|| format!("{file} is not UTF-8 text; save it as \"CSV UTF-8\""))?;
    let (delimiter, rows) = find_table(&text, fields);
    let [header, designs @ ..] = &rows[..] else { return Err(format!("{file} is empty")) };
    let at = |row: &Row, column: usize, why| {
        format!("{file}, line {}, column {}: {why}", row.line, column + 1)
    };
    let mut columns = Vec::new();
    for (position, heading) in header.cells.iter().enumerate() {
        let column = column(heading, fields).map_err(|why| at(header, position, why))?;
        if !matches!(column, Column::Note | Column::Blank) && columns.contains(&column) {
            return Err(at(header, position, format!("`{heading}` is there twice")));
        }
        columns.push(column);
    }
    if designs.is_empty() {
        return Err(format!("{file} has no design below its header on line {}", header.line));
    }
    let has_decimal_commas = delimiter == b';' && columns.len() > 1;
    let design = |row: &Row| {
        let (mut name, mut changes) = (None, Vec::new());
        for position in 0..row.cells.len().max(columns.len()) {
            let cell = row.cells.get(position).unwrap_or_default();
            match columns.get(position).unwrap_or(&Column::Blank) {
                Column::Note => {}
                Column::Name if cell.eq_ignore_ascii_case("total") => {
                    return Err(at(
                        row,
                        position,
                        "a total is not a design; delete the row".into(),
                    ));
                }
                Column::Name => name = Some(cell.to_string()).filter(|name| !name.is_empty()),
                &Column::Field(field) => {
                    let value = value(cell, field, fields, has_decimal_commas);
                    changes.push((field, value.map_err(|why| at(row, position, why))?));
                }
                Column::Blank if cell.is_empty() => {}
                Column::Blank => return Err(at(row, position, format!("`{cell}` has no heading"))),
            }
        }
        Ok((name, changes))
    };
    designs.iter().map(design).collect()
}

/// The delimiter, and the rows from the header on. The header is the first row with the most known
/// headings, so that any title above it is passed over.
fn find_table(text: &str, fields: &Fields) -> (u8, Vec<Row>) {
    // A lone column may have decimal commas, so the semicolon wins a tie.
    let tables = [b'\t', b',', b';'].map(|delimiter| {
        let mut rows = rows(text, delimiter);
        let known = |row: &Row| {
            let headings = row.cells.iter().filter(|heading| !heading.is_empty());
            headings.filter(|heading| column(heading, fields).is_ok()).count()
        };
        let scores = rows.iter().map(|row| (known(row), row.cells.len())).enumerate();
        let (header, score) = scores.rev().max_by_key(|(_, (known, _))| *known).unwrap_or_default();
        (score, delimiter, rows.split_off(header))
    });
    let best = tables.into_iter().max_by_key(|(score, ..)| *score);
    best.map(|(_, delimiter, rows)| (delimiter, rows)).unwrap_or_default()
}

/// Those that are not empty.
fn rows(text: &str, delimiter: u8) -> Vec<Row> {
    let text = text.replace("\r\n", "\n").replace('\r', "\n");
    let mut reader = csv::ReaderBuilder::new();
    reader.delimiter(delimiter).has_headers(false).flexible(true).trim(csv::Trim::All);
    // Text in memory, with rows of any length, gives no errors.
    let records = reader.from_reader(text.as_bytes()).into_records().flatten();
    let filled = records.filter(|cells| cells.iter().any(|cell| !cell.is_empty()));
    let row = |cells: StringRecord| {
        // A record's position is that of any blank lines before it.
        let (line, byte) = cells.position().map_or((1, 0), |at| (at.line(), at.byte()));
        let blank = text.bytes().skip(byte as usize).take_while(|&byte| byte == b'\n').count();
        Row { line: line as usize + blank, cells }
    };
    filled.map(row).collect()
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

fn value(
    cell: &str,
    field: FieldId,
    fields: &Fields,
    has_decimal_commas: bool,
) -> Result<Value, String> {
    let with_point = cell.replace(',', ".");
    let as_number = with_point.parse::<f64>().ok().and_then(|_| fields.parse(field, "1").ok());
    if as_number.is_none_or(|one| one.is_text()) {
        return fields.parse(field, cell);
    }
    let (whole, fraction) = with_point.trim_start_matches('-').split_once('.').unwrap_or_default();
    let could_be_thousands = (1..=3).contains(&whole.len())
        && !whole.starts_with('0')
        && fraction.len() == 3
        && fraction.bytes().all(|byte| byte.is_ascii_digit());
    if could_be_thousands && (cell.contains(',') || has_decimal_commas) {
        let thousands = with_point.replace('.', "");
        return Err(format!(
            "`{cell}` could be {thousands} or a fraction; write {thousands} or {cell}0"
        ));
    }
    fields.parse(field, &with_point)
}
