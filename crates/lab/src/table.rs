//! Tables of measurements, whose columns state their meaning and their accuracy.

use std::fmt::Display;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use itertools::Itertools;
use rflab_core::Wide;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use crate::record::{cells_of, columns_of};
use crate::{Record, files};

/// How far a column can be trusted. It is printed no further, and a rerun is held to this.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Accuracy {
    /// Text, a count or a setting.
    Exact,
    /// This many significant digits.
    Digits(u8),
    /// This many digits after the point: for slopes, logarithms and others that may be near zero.
    Decimals(u8),
    /// This many significant digits, but none below the given size: for errors that end in rounding
    /// noise. A value under that size keeps one digit, as an order of magnitude.
    DigitsAbove(u8, f64),
    /// The width of the row's own interval, from `measured_low` to `measured_high`; or else four
    /// digits above 1e-10. This is for claims, some of which measure rounding errors.
    Interval,
}

impl Accuracy {
    /// The digits that it names, significant or after the point.
    pub(crate) fn digits(self) -> u8 {
        match self {
            Self::Digits(digits) | Self::Decimals(digits) | Self::DigitsAbove(digits, _) => digits,
            Self::Exact | Self::Interval => 17,
        }
    }

    pub(crate) fn print(self, value: f64) -> String {
        match self {
            Self::Exact | Self::Interval => value.to_string(),
            Self::Digits(digits) => significant(value, digits.into()),
            // Adding zero turns −0 into 0.
            Self::Decimals(decimals) => {
                let decimals = usize::from(decimals);
                format!("{:.decimals$}", format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0)
            }
            Self::DigitsAbove(digits, floor) => {
                let above = value.abs().log10().floor() - floor.log10().ceil() + 1.0;
                significant(value, above.clamp(1.0, digits.into()) as usize)
            }
        }
    }

    /// Whether two cells could be roundings of one value: they differ by a unit of the last place at most.
    pub(crate) fn agrees(self, left: &str, right: &str, interval: f64) -> bool {
        let (Ok(x), Ok(y)) = (left.parse::<Wide>(), right.parse::<Wide>()) else { return left == right };
        let last_place = |digits: u8| {
            let larger = if x.abs() > y.abs() { x } else { y };
            Wide::from(10.0).powf(larger.abs().log10().floor() + 1.0 - f64::from(digits))
        };
        let within = |unit: Wide| (x - y).abs() <= unit * 1.5;
        x == y
            || x.is_finite()
                && y.is_finite()
                && match self {
                    Self::Exact => false,
                    Self::Interval => {
                        (x - y).abs() <= interval.into()
                            || Self::DigitsAbove(4, 1e-10).agrees(left, right, 0.0)
                    }
                    Self::Digits(digits) => within(last_place(digits)),
                    Self::Decimals(decimals) => within(10f64.powi(-i32::from(decimals)).into()),
                    Self::DigitsAbove(digits, floor) => {
                        within(last_place(digits)) || within(10f64.powf(floor.log10().ceil()).into())
                    }
                }
    }
}

impl Display for Accuracy {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        match self {
            Self::Exact => write!(f, "exact"),
            Self::Interval => write!(f, "its interval"),
            Self::Digits(digits) => write!(f, "{digits} digits"),
            Self::Decimals(decimals) => write!(f, "{decimals} decimals"),
            Self::DigitsAbove(digits, floor) => write!(f, "{digits} digits, or {floor:e}"),
        }
    }
}

/// A number with this many significant digits, in plain notation where that shows no other digit.
pub fn significant(value: f64, digits: usize) -> String {
    let scientific = Wide::from(value).to_digits(digits);
    match scientific.split_once('e').and_then(|(_, tens)| tens.parse::<isize>().ok()) {
        Some(tens) if (-3..digits as isize).contains(&tens) => {
            format!("{value:.0$}", (digits as isize - 1 - tens) as usize)
        }
        _ => scientific,
    }
}

/// A number for a sentence: these significant digits, with a true minus, and no exponent under 10⁵.
pub fn rounded(value: f64, digits: usize) -> String {
    let text = significant(value, digits);
    let plain = text.parse::<f64>().ok().filter(|x| text.contains('e') && (1.0..1e5).contains(&x.abs()));
    let text = plain.map_or(text, |x| x.to_string());
    text.strip_prefix('-').map_or(text.clone(), |size| format!("−{size}"))
}

/// [`rounded`] upwards, for a bound such as "at most".
pub fn rounded_up(value: f64, digits: usize) -> String {
    let nearest = significant(value, digits).parse().unwrap_or(value);
    let unit = 10f64.powf(value.abs().log10().floor() + 1.0 - digits as f64);
    rounded(if nearest < value { nearest + unit } else { nearest }, digits)
}

/// What `run.json` says of a column.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Column {
    pub(crate) name: String,
    pub(crate) meaning: String,
    pub(crate) accuracy: Accuracy,
}

impl Column {
    /// A column. Its name is in snake_case.
    pub fn new(name: &str, meaning: &str, accuracy: Accuracy) -> Self {
        Self { name: name.into(), meaning: meaning.into(), accuracy }
    }
}

/// A table whose cells are printed already.
pub(crate) struct Table {
    pub(crate) name: String,
    pub(crate) meaning: String,
    pub(crate) columns: Vec<Column>,
    rows: Vec<Vec<String>>,
    not_finite: Option<(usize, String)>,
}

impl Table {
    /// The table `NAME.csv`, with a row for each record.
    pub(crate) fn new<R: Record>(name: &str, records: impl IntoIterator<Item = R>) -> Self {
        let (columns, mut rows, mut not_finite) = (columns_of::<R>(), Vec::new(), None);
        for cells in records.into_iter().map(|record| cells_of(&record)) {
            if let Some(place) = cells.iter().position(Option::is_none) {
                not_finite.get_or_insert((rows.len(), columns[place].name.clone()));
            }
            rows.push(cells.into_iter().map(Option::unwrap_or_default).collect());
        }
        Self { name: name.into(), meaning: R::MEANING.into(), columns, rows, not_finite }
    }

    /// Says what one row is, where the record's own doc comment does not.
    pub(crate) fn meaning(self, meaning: &str) -> Self {
        Self { meaning: meaning.into(), ..self }
    }

    pub(crate) fn csv(&self) -> Result<Vec<u8>> {
        if let Some((row, column)) = &self.not_finite {
            bail!(
                "{}.csv, row {}, column {column}: the measurement is not a finite number",
                self.name,
                row + 1
            );
        }
        let repeated = self.columns.iter().map(|column| &column.name).duplicates().join(", ");
        ensure!(repeated.is_empty(), "{}.csv has two columns named {repeated}", self.name);
        files::csv_bytes(
            &self.columns.iter().map(|column| column.name.as_str()).collect::<Vec<_>>(),
            &self.rows,
        )
    }
}

/// A table of results, read back as text.
#[derive(Clone, Debug, Default)]
pub struct Sheet {
    /// The names of the columns.
    pub header: Vec<String>,
    /// The cells, row by row.
    pub rows: Vec<Vec<String>>,
}

impl Sheet {
    /// Reads a CSV file that a run wrote.
    pub fn read(path: &Path) -> Result<Self> {
        Self::parse(files::read(path)?.as_bytes()).with_context(|| format!("cannot read {}", path.display()))
    }

    pub(crate) fn parse(bytes: &[u8]) -> Result<Self> {
        let mut reader = csv::Reader::from_reader(bytes);
        let header = reader.headers()?.iter().map(String::from).collect();
        Ok(Self { header, rows: reader.deserialize().collect::<Result<_, _>>()? })
    }

    /// The rows as structs, whose fields are named as the columns. A column that is missing is an
    /// error, unless its field is an `Option`.
    pub fn typed<T: DeserializeOwned>(&self) -> Result<Vec<T>> {
        let header = csv::StringRecord::from(self.header.as_slice());
        let typed =
            |row: &Vec<String>| Ok(csv::StringRecord::from(row.as_slice()).deserialize(Some(&header))?);
        self.rows.iter().map(typed).collect()
    }

    /// [`Self::typed`] on a record's own columns alone, for one that refuses any other.
    pub fn columns_of<T: Record + DeserializeOwned>(&self) -> Result<Vec<T>> {
        let mut columns = Vec::new();
        T::columns(&mut columns);
        let mut own =
            Self { header: columns.into_iter().map(|column| column.name).collect(), rows: Vec::new() };
        let cells = |row: &Vec<String>| own.header.iter().map(|name| self.cell(row, name).into()).collect();
        own.rows = self.rows.iter().map(cells).collect();
        own.typed()
    }

    /// Adds the rows of another table. Each gains the columns that only the other has, with empty cells.
    pub(crate) fn append(&mut self, other: &Self) {
        self.header = self.header.iter().chain(&other.header).unique().cloned().collect();
        self.rows.iter_mut().for_each(|row| row.resize(self.header.len(), String::new()));
        let aligned =
            |row: &Vec<String>| self.header.iter().map(|column| other.cell(row, column).into()).collect();
        self.rows.extend(other.rows.iter().map(aligned));
    }

    /// The cell of a row in the named column; empty if there is no such column.
    pub fn cell<'a>(&self, row: &'a [String], column: &str) -> &'a str {
        self.header.iter().position(|name| name == column).map_or("", |place| &row[place])
    }

    /// The rows that have all of these (column, cell) pairs.
    pub fn matching<'a>(&'a self, wanted: &'a [(&str, &str)]) -> impl Iterator<Item = &'a [String]> {
        let matches =
            move |row: &&[String]| wanted.iter().all(|(column, cell)| self.cell(row, column) == *cell);
        self.rows.iter().map(Vec::as_slice).filter(matches)
    }
}
