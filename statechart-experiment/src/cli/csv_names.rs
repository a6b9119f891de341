//! Keeps a name in a CSV file from being read as anything but text.
//!
//! Quotes do not help, since spreadsheets, pandas and R all look inside them. An apostrophe does.

use std::borrow::Cow;

/// What pandas or R reads as missing, and the errors of spreadsheets.
const MISSING: &[&str] = &[
    "", "NA", "N/A", "n/a", "<NA>", "None", "NULL", "null", "1.#IND", "1.#QNAN", "#NA", "#N/A N/A",
    "#N/A", "#DIV/0!", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!",
];
/// Truth values and numbers, in any letter case.
const VALUES: &[&str] = &["true", "false", "t", "f", "nan", "inf", "infinity"];
const MONTHS: &[&str] = &[
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
const WEEKDAYS: &[&str] =
    &["monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday"];
/// What numbers, amounts, dates and times have between their digits.
const PUNCTUATION: &str = " .,:/-+%()$€£¥";

/// The name, with an apostrophe before it if a spreadsheet, pandas or R would misread it.
pub(super) fn escape(name: &str) -> Cow<'_, str> {
    let (trimmed, lower) = (name.trim(), name.trim().to_lowercase());
    let is_misread = name
        .starts_with(|first: char| "=+-@'".contains(first) || first.is_whitespace())
        || MISSING.contains(&trimmed)
        || VALUES.contains(&&*lower)
        || is_hexadecimal(&lower)
        || is_number_or_date(&lower);
    if is_misread { format!("'{name}").into() } else { name.into() }
}

fn is_hexadecimal(name: &str) -> bool {
    let digits = name.strip_prefix("0x");
    digits.is_some_and(|digits| digits.chars().all(|c| c.is_ascii_hexdigit() || ".p+-".contains(c)))
}

/// Whether it has digits, and otherwise only what may stand in a number, a date or a time.
/// Which of those a spreadsheet accepts depends on its country, so none is ruled out.
fn is_number_or_date(name: &str) -> bool {
    let is_filler = |c: char| c.is_numeric() || PUNCTUATION.contains(c);
    let words = || name.split(is_filler).filter(|word| !word.is_empty());
    let is_among = |names: &[&str], word: &str| {
        word.len() >= 3 && names.iter().any(|name| name.starts_with(word))
    };
    let has_month = words().any(|word| is_among(MONTHS, word));
    let is_part = |word: &str| match word {
        // These follow a digit: exponents, imaginary parts, and the letters of 2025-01-05T10:00Z.
        "e" | "d" | "f" | "l" | "s" | "i" | "t" | "z" => {
            name.match_indices(word).any(|(at, _)| name[..at].ends_with(char::is_numeric))
        }
        "am" | "pm" => name.ends_with(word) && words().filter(|word| word.len() == 2).count() == 1,
        // Excel reads `8 a` as a time.
        "a" | "p" => name.strip_suffix(word).is_some_and(|rest| rest.ends_with(' ')),
        _ => is_among(MONTHS, word) || has_month && is_among(WEEKDAYS, word),
    };
    // Neither a sum such as `2+2` nor a span such as `8:00-17:00` is one value.
    let is_pair =
        name.contains('+') || name.split('-').filter(|side| side.contains(':')).count() > 1;
    name.contains(char::is_numeric)
        && words().all(is_part)
        && !(is_pair && words().next().is_none())
}
