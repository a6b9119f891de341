//! Finds the table in a CSV file as people save it, and reads its numbers.

use std::path::Path;

use csv::StringRecord;

use super::{InputError, log};

/// The header is looked for in so many rows.
const MOST_TITLE_ROWS: usize = 100;
const STRAY_QUOTE: &str =
    "a quotation mark is not closed, so the cell takes in the rows below; close or delete it";
const DITTO: &str = "a quotation mark by itself is no ditto, but begins a cell that takes in the \
                     rows below; write the value out";

pub(crate) struct Row {
    pub line: usize,
    cells: StringRecord,
    /// The column of a stray quotation mark, whose cell has swallowed the rows below, and what to say.
    stray_quote: Option<(usize, &'static str)>,
}

/// A file's header, and the rows below it that are not empty. There is at least one.
pub(crate) struct Table {
    file: String,
    pub header: Row,
    pub rows: Vec<Row>,
    /// Where semicolons separate the columns, a point may separate thousands.
    has_semicolons: bool,
    /// Whether some number shows the point, and the comma, to be a decimal mark.
    decimal_marks: [bool; 2],
}

impl Row {
    /// Empty if the row ends before it.
    pub fn cell(&self, column: usize) -> &str {
        self.cells.get(column).unwrap_or_default()
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.cells.iter()
    }
}

/// The form in which names are compared: letter case does not matter, and a space or a hyphen is an
/// underscore.
pub(crate) fn plain_name(name: &str) -> String {
    name.trim().to_lowercase().replace(|c: char| c == '-' || c.is_whitespace(), "_")
}

pub(crate) fn read_text(path: &Path) -> Result<String, InputError> {
    let file = path.display();
    let bytes =
        std::fs::read(path).map_err(|error| InputError(format!("cannot read {file}: {error}")))?;
    let text = String::from_utf8(bytes).ok().filter(|text| !text.contains('\0'));
    text.ok_or_else(|| InputError(format!("{file} is not UTF-8 text; save it as \"CSV UTF-8\"")))
}

impl Table {
    /// Reads a file whose contents belong to the run, and finds the columns of these names.
    pub(super) fn open(
        path: &Path,
        names: &[&str],
    ) -> Result<(Self, Vec<Option<usize>>), InputError> {
        let text = read_text(path)?;
        log::note(path, &text)?;
        let is_named = |heading: &str, name: &str| plain_name(heading) == plain_name(name);
        let table =
            Self::find(path, &text, |heading| names.iter().any(|name| is_named(heading, name)))?;
        let columns = names.iter().map(|name| {
            let mut found =
                table.header.cells().enumerate().filter(|(_, heading)| is_named(heading, name));
            match (found.next(), found.next()) {
                (_, Some((column, twin))) => {
                    Err(table.error(&table.header, column, format!("`{twin}` is there twice")))
                }
                (first, None) => Ok(first.map(|(column, _)| column)),
            }
        });
        let columns = columns.collect::<Result<_, _>>()?;
        Ok((table, columns))
    }

    /// [`open`](Self::open), for columns that must all be there.
    pub(super) fn with_columns(
        path: &Path,
        names: &[&str],
    ) -> Result<(Self, Vec<usize>), InputError> {
        let (table, columns) = Self::open(path, names)?;
        let columns =
            columns.iter().zip(names).map(|(column, name)| column.ok_or_else(|| table.lacks(name)));
        let columns = columns.collect::<Result<_, _>>()?;
        table.check_rows()?;
        Ok((table, columns))
    }

    /// The header is the first row with the most known headings, so that any title above it is
    /// passed over.
    pub fn find(
        path: &Path,
        text: &str,
        is_known: impl Fn(&str) -> bool,
    ) -> Result<Self, InputError> {
        let (file, text) =
            (path.display().to_string(), text.replace("\r\n", "\n").replace('\r', "\n"));
        let score = |row: &Row| {
            (row.cells().filter(|one| !one.is_empty() && is_known(one)).count(), row.cells.len())
        };
        // A lone column may have decimal commas, so the semicolon wins a tie.
        let headers = [b'\t', b',', b';'].into_iter().filter_map(|delimiter| {
            let scores: Vec<_> =
                rows(&text, delimiter).take(MOST_TITLE_ROWS).map(|row| score(&row)).collect();
            let (header, &score) =
                scores.iter().enumerate().rev().max_by_key(|(_, score)| score.0)?;
            Some((score, delimiter, header))
        });
        let (_, delimiter, header) = headers.max_by_key(|one| one.0).unwrap_or_default();
        let mut rows = rows(&text, delimiter).skip(header);
        let header = rows.next().ok_or_else(|| InputError(format!("{file} is empty")))?;
        let has_semicolons = delimiter == b';' && header.cells.len() > 1;
        let whole = |row: Row| match row.stray_quote {
            Some((column, why)) => Err(error_at(&file, &row, column, why)),
            None => Ok(row),
        };
        let (header, rows) = (whole(header)?, rows.map(whole).collect::<Result<Vec<_>, _>>()?);
        let known: Vec<_> =
            (0..header.cells.len()).filter(|&at| is_known(header.cell(at))).collect();
        let decimal_marks = ['.', ','].map(|mark| {
            let mut cells = rows.iter().flat_map(|row| known.iter().map(|&at| row.cell(at)));
            cells.any(|cell| {
                cell.rfind(['.', ',']).is_some_and(|last| cell[last..].starts_with(mark))
                    && with_point(cell)
                        .is_some_and(|text| text.contains('.') && !could_be_thousands(&text))
            })
        });
        let table = Self { file, header, rows, has_semicolons, decimal_marks };
        if table.rows.is_empty() {
            return Err(table.error_in(&table.header, "there is no row below the header"));
        }
        Ok(table)
    }

    /// Refuses what would be taken for data, or would shift it into another column.
    pub fn check_rows(&self) -> Result<(), InputError> {
        let is_total = |cell: &str| {
            ["total", "totals", "sum", "grand_total"]
                .contains(&plain_name(cell).trim_end_matches(':'))
        };
        for row in &self.rows {
            let is_stray = |&(column, cell): &(usize, &str)| {
                !cell.is_empty() && column >= self.header.cells.len()
            };
            if let Some((column, cell)) = row.cells().enumerate().find(is_stray) {
                return Err(self.error(row, column, format!("`{cell}` has no heading")));
            }
        }
        let last = &self.rows[self.rows.len() - 1];
        last.cells().position(is_total).map_or(Ok(()), |column| {
            Err(self.error(last, column, "a total is not data; delete the row"))
        })
    }

    pub fn error(&self, row: &Row, column: usize, why: impl std::fmt::Display) -> InputError {
        error_at(&self.file, row, column, why)
    }

    pub(super) fn error_in(&self, row: &Row, why: impl std::fmt::Display) -> InputError {
        InputError(format!("{}, line {}: {why}", self.file, row.line))
    }

    pub(super) fn lacks(&self, name: &str) -> InputError {
        let headings: Vec<_> = self.header.cells().collect();
        self.error_in(
            &self.header,
            format!("there is no column `{name}` among `{}`", headings.join("`, `")),
        )
    }

    /// A number with a decimal point or comma, as Rust would write it. `None` if it is no number.
    pub fn decimal(&self, cell: &str) -> Result<Option<String>, String> {
        let Some(with_point) = with_point(cell) else { return Ok(None) };
        if could_be_thousands(&with_point) && self.may_group(cell) {
            let thousands = with_point.replace('.', "");
            return Err(format!(
                "`{cell}` could be {thousands} or a fraction; write {thousands} or {cell}0"
            ));
        }
        Ok(Some(with_point))
    }

    /// Whether the mark in a number such as `1,250` may separate thousands. It does not where the
    /// file has numbers in which it cannot, such as `0,5`.
    fn may_group(&self, cell: &str) -> bool {
        let mark = usize::from(cell.contains(','));
        (mark == 1 || self.has_semicolons || self.decimal_marks[1])
            && self.decimal_marks != [mark == 0, mark == 1]
    }

    /// A finite number.
    pub(super) fn number(&self, cell: &str) -> Result<f64, String> {
        let number = self.decimal(cell)?.and_then(|text| text.parse().ok());
        number.filter(|number: &f64| number.is_finite()).ok_or_else(|| match cell {
            "" => "the cell is empty, but needs a number".into(),
            _ => format!("`{cell}` is not a plain number, such as 1250.5"),
        })
    }
}

fn error_at(file: &str, row: &Row, column: usize, why: impl std::fmt::Display) -> InputError {
    InputError(format!("{file}, line {}, column {}: {why}", row.line, column + 1))
}

/// `None` unless that makes it a number.
fn with_point(cell: &str) -> Option<String> {
    let cell = cell.replace('−', "-");
    let plain =
        |text: &str| Some(text.replace(',', ".")).filter(|text| text.parse::<f64>().is_ok());
    plain(&cell).or_else(|| plain(&ungrouped(&cell)?))
}

/// Takes the marks between thousands out of a number such as `1,250.5`, `1.250.000` or `1 250`.
fn ungrouped(number: &str) -> Option<String> {
    let mark = number.chars().find(|c| ",.'’ \u{a0}\u{202f}".contains(*c))?;
    let whole =
        number.trim_start_matches(['-', '+']).split(|c| c != mark && ",.".contains(c)).next()?;
    let is_group = |(at, group): (usize, &str)| {
        group.bytes().all(|byte| byte.is_ascii_digit())
            && (group.len() == 3 || at == 0 && (1..3).contains(&group.len()))
    };
    let is_grouped = whole.split(mark).enumerate().all(is_group)
        && whole.matches(mark).count() == number.matches(mark).count();
    is_grouped.then(|| number.replace(mark, ""))
}

fn could_be_thousands(number: &str) -> bool {
    let (whole, fraction) =
        number.trim_start_matches(['-', '+']).split_once('.').unwrap_or_default();
    (1..=3).contains(&whole.len())
        && !whole.starts_with('0')
        && fraction.len() == 3
        && fraction.bytes().all(|byte| byte.is_ascii_digit())
}

/// Those that are not empty.
fn rows(text: &str, delimiter: u8) -> impl Iterator<Item = Row> {
    let mut builder = csv::ReaderBuilder::new();
    builder.delimiter(delimiter).has_headers(false).flexible(true);
    let mut reader = builder.from_reader(text.as_bytes());
    let all = std::iter::from_fn(move || {
        let start = reader.position().clone();
        // Text in memory, with rows of any length, gives no errors.
        let mut cells = reader.records().next()?.ok()?;
        let written = &text[start.byte() as usize..reader.position().byte() as usize];
        // A record begins with any blank lines before it.
        let blank = written.bytes().take_while(|&byte| byte == b'\n').count();
        let fault = |(column, cell)| Some((column, quoting_fault(cell, written, delimiter)?));
        let stray_quote = cells.iter().enumerate().find_map(fault);
        cells.trim();
        Some(Row { line: start.line() as usize + blank, cells, stray_quote })
    });
    all.filter(|row| row.stray_quote.is_some() || row.cells().any(|cell| !cell.is_empty()))
}

/// Why a cell of several lines seems to have swallowed rows, if it does. `written` is its row.
fn quoting_fault(cell: &str, written: &str, delimiter: u8) -> Option<&'static str> {
    let ends_cell = [delimiter.into(), '\n'];
    if !cell.contains('\n') {
        return None;
    }
    // The reader does not insist on a closing mark.
    let opened = format!("\"{}", cell.trim_end().replace('"', "\"\""));
    let rest = written.split_once(&opened).map(|(_, rest)| rest.trim_start());
    if !rest.is_some_and(|rest| rest.starts_with('"')) {
        return cell.trim_end().contains('\n').then_some(STRAY_QUOTE);
    }
    // Its first mark has a cell to itself, and what follows looks like rows.
    let inside = cell.trim_matches(' ');
    let has_rows = inside.contains(ends_cell[0]) || inside.ends_with('\n');
    (inside.starts_with(ends_cell) && has_rows).then_some(DITTO)
}
