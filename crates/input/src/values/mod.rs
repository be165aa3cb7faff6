//! What a table's column holds: numbers, truth values, dates or text, with cells that are missing.
//!
//! ```
//! use rflab_input::table::Table;
//! use rflab_input::values::{self, Kind};
//!
//! let text = "day,wet,mm\n2 Jan 1970,yes,1.5\n1970-01-03 12:00,No,NA\n";
//! let table = Table::parse("rain.csv", text.as_bytes(), &["mm"], 1000)?;
//! assert_eq!(values::kind(&table, "wet")?, Kind::Truth);
//! assert_eq!(values::dates(&table, "day", None)?.days, [1.0, 2.5]);
//! assert!(values::numbers(&table, "mm")?[1].is_nan());
//! # Ok::<(), rflab_input::table::Error>(())
//! ```

mod date;

use std::borrow::Cow;
use std::collections::HashSet;

use crate::table::{Cell, Error, Table, quoted};

/// What R, pandas, SQL, SAS, spreadsheets and people write for a missing value, in any letter case.
const MISSING: [&str; 20] = [
    "", "na", "n/a", "n.a.", "#n/a", "#na", "<na>", "nan", "-nan", "nat", "null", "none", "missing", "\\n",
    "?", ".", "-", "--", "–", "—",
];
/// False and true, in any letter case.
const TRUTH: [[&str; 2]; 6] =
    [["false", "true"], ["no", "yes"], ["f", "t"], ["n", "y"], ["falsch", "wahr"], ["faux", "vrai"]];

/// What most of a column's cells are.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// Numbers. A column with no value at all counts as one of these.
    Number,
    /// Truth values.
    Truth,
    /// Dates or times.
    Date,
    /// Anything else.
    Text,
}

/// A column of dates.
#[derive(Clone, Debug, PartialEq)]
pub struct Dates {
    /// Since the start of 1970, and NaN for a missing cell.
    pub days: Vec<f64>,
    /// Whether 1/2/2024 is the first of February, if any date has that form.
    pub is_day_first: Option<bool>,
}

fn is_missing(cell: &str) -> bool {
    MISSING.iter().any(|mark| mark.eq_ignore_ascii_case(cell))
}

fn truth(pair: &[&str; 2], cell: &str) -> Option<f64> {
    pair.iter().position(|word| word.eq_ignore_ascii_case(cell)).map(|value| value as f64)
}

/// The kind of a column. A few stray cells do not change it: reading the column then names the first.
pub fn kind(table: &Table, name: &str) -> Result<Kind, Error> {
    if table.numbers(name).is_ok() {
        return Ok(Kind::Number);
    }
    let (mut numbers, mut words) = (Vec::new(), Vec::new());
    for cell in table.cells(name)? {
        match cell {
            Cell::Number(value) => numbers.push(value.to_bits()),
            Cell::Text(word) if !is_missing(word) => words.push(word),
            _ => {}
        }
    }
    let distinct: HashSet<&str> = words.iter().copied().collect();
    let are_bits = numbers.iter().all(|&bits| [0.0, 1.0].contains(&f64::from_bits(bits)));
    // Single letters of different pairs, such as F and N, are categories.
    let are_truths = TRUTH.iter().any(|pair| distinct.iter().all(|word| truth(pair, word).is_some()))
        || distinct.iter().all(|word| word.len() > 1 && TRUTH.iter().any(|pair| truth(pair, word).is_some()));
    let probes = words.iter().step_by(words.len() / 1000 + 1);
    Ok(if words.is_empty() {
        Kind::Number
    } else if are_bits && are_truths {
        Kind::Truth
    } else if numbers.len() >= words.len() || numbers.iter().collect::<HashSet<_>>().len() > distinct.len() {
        Kind::Number
    } else if 2 * probes.clone().filter(|word| date::read(word).is_some()).count() > probes.len() {
        Kind::Date
    } else {
        Kind::Text
    })
}

/// A column of numbers, or of truth values as 0 and 1. A missing cell is NaN.
pub fn numbers<'a>(table: &'a Table, name: &str) -> Result<Cow<'a, [f64]>, Error> {
    if let Ok(values) = table.numbers(name) {
        return Ok(values.into());
    }
    let is_truth = kind(table, name)? == Kind::Truth;
    let value = |(row, cell)| match cell {
        Cell::Number(value) => Ok(value),
        Cell::Text(word) if !is_missing(word) => (TRUTH.iter().find_map(|pair| truth(pair, word)))
            .filter(|_| is_truth)
            .ok_or_else(|| table.cell_error(row, name, format!("{} is not a finite number", quoted(word)))),
        _ => Ok(f64::NAN),
    };
    table.cells(name)?.into_iter().enumerate().map(value).collect()
}

/// A column's cells as they are written. A missing one is empty.
pub fn text<'a>(table: &'a Table, name: &str) -> Result<Vec<&'a str>, Error> {
    Ok(table.text(name)?.into_iter().map(|cell| if is_missing(cell) { "" } else { cell }).collect())
}

/// A column of dates. Whether the day or the month comes first is read from the cells; where they allow
/// both, `is_day_first` decides, and without it that is an error.
pub fn dates(table: &Table, name: &str, is_day_first: Option<bool>) -> Result<Dates, Error> {
    let cells = text(table, name)?;
    let refuse =
        |row: usize, problem: &str| table.cell_error(row, name, format!("{} {problem}", quoted(cells[row])));
    let read = |(row, cell): (usize, &&str)| match date::read(cell) {
        None if !cell.is_empty() => Err(refuse(row, "is not a date")),
        readings => Ok(readings),
    };
    let readings: Vec<_> = cells.iter().enumerate().map(read).collect::<Result<_, _>>()?;
    let find = |is_wanted: &dyn Fn(date::Readings) -> bool| {
        readings.iter().position(|own| own.is_some_and(is_wanted))
    };
    let [month_first, day_first] = [0, 1].map(|order| find(&|own| own.days[order].is_none()));
    let is_day_first = match (day_first, month_first, find(&|own| own.days[0] != own.days[1])) {
        (Some(one), Some(other), _) => {
            let earlier = quoted(cells[one.min(other)]);
            return Err(refuse(
                one.max(other),
                &format!("and {earlier} differ in the order of day and month"),
            ));
        }
        (None, None, Some(row)) if is_day_first.is_none() => {
            return Err(refuse(
                row,
                "can be read with the day or the month first; say which with --dates dmy or --dates mdy",
            ));
        }
        (None, None, _) => is_day_first.filter(|_| find(&|own| own.needs_order).is_some()),
        (day_first, ..) => Some(day_first.is_some()),
    };
    let order = usize::from(is_day_first == Some(false));
    let days = readings.iter().map(|own| own.and_then(|own| own.days[order]).unwrap_or(f64::NAN)).collect();
    Ok(Dates { days, is_day_first })
}
