//! The one reader of tables: CSV files as people and spreadsheets save them.
//!
//! The header is the line that holds the names which the caller needs, so anything may stand above
//! it. Cells are separated by commas, semicolons, tabs or spaces. `docs/tables.md` has the rules.
//!
//! ```
//! use rflab_input::table::Table;
//!
//! let text = "Points on a plate\r\n\r\n X ;kind\r\n0,5;interior\r\n;\r\n1;boundary\r\n";
//! let table = Table::parse("points.csv", text.as_bytes(), &["x", "kind"], 1000)?;
//! assert_eq!(table.numbers("x")?, [0.5, 1.0]);
//! assert_eq!(table.text("kind")?, ["interior", "boundary"]);
//! assert_eq!(table.line(1), 6);
//! # Ok::<(), rflab_input::table::Error>(())
//! ```

mod column;
mod error;
mod header;
mod number;
mod records;
mod rows;
mod summary;

use std::io::Read;
use std::path::Path;

use column::Column;
pub use error::Error;
pub(crate) use error::quoted;
use header::{Header, same_name};
use rflab_text::Text;

/// The largest file that is read.
pub const MAX_BYTES: u64 = 1 << 30;
/// The most cells that a table may have. Each takes 12 bytes beside its text.
pub const MAX_CELLS: usize = 50_000_000;
/// The longest line.
pub const MAX_LINE_BYTES: usize = 1 << 23;

/// What a cell holds.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Cell<'a> {
    /// A finite number.
    Number(f64),
    /// Nothing.
    Empty,
    /// Anything else, such as a word, a date or `NaN`.
    Text(&'a str),
}

/// The named columns of a file. Rows are numbered from 0; empty ones and a closing summary do not count.
#[derive(Debug)]
pub struct Table {
    file: String,
    /// Whether some of the file's bytes were not text.
    is_damaged: bool,
    header: Header,
    columns: Vec<Column>,
    lines: Vec<u32>,
    /// Each row's number if the empty rows count too.
    places: Vec<u32>,
    notes: Vec<String>,
    /// Where the summary stood.
    summary: Option<String>,
}

impl Table {
    /// Reads a file that has the `required` columns, and from 1 to `max_rows` rows.
    /// The path `-` names standard input.
    pub fn read(path: &Path, required: &[&str], max_rows: usize) -> Result<Self, Error> {
        rows::read(Text::read(path, MAX_BYTES)?, required, max_rows)
    }

    /// As [`Table::read`], from any source of bytes. `name` stands for it in messages.
    pub fn parse(name: &str, bytes: impl Read, required: &[&str], max_rows: usize) -> Result<Self, Error> {
        rows::read(Text::decode(name, bytes, MAX_BYTES)?, required, max_rows)
    }

    /// What the user should be told of how the file was read, a line each.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Refuses a table whose summary was left out, for a caller that shows no [`Table::notes`].
    pub fn without_summary(self) -> Result<Self, Error> {
        match &self.summary {
            Some(finding) => Err(Error(format!("{finding}; remove such rows"))),
            None => Ok(self),
        }
    }

    /// The columns' names as the file spells them. A column with no name, such as an index, is left out.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.header.names.iter().map(String::as_str).filter(|name| !name.is_empty())
    }

    /// The number of columns that have no name.
    pub fn unnamed(&self) -> usize {
        self.columns.len() - self.names().count()
    }

    /// Whether a column has this name, in any letter case.
    pub fn has(&self, name: &str) -> bool {
        self.names().any(|own| same_name(own, name))
    }

    /// The file's own spelling of a column's name.
    pub fn spelling(&self, name: &str) -> Result<&str, Error> {
        Ok(&self.header.names[self.index(name)?])
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.lines.len()
    }

    /// The line of the file, from 1, on which a row starts.
    ///
    /// # Panics
    ///
    /// If the row is past the last.
    pub fn line(&self, row: usize) -> usize {
        self.lines[row] as usize
    }

    /// Each row of the file from the header to the last observation: its number, or `None` if it is empty.
    pub fn rows_in_place(&self) -> impl Iterator<Item = Option<usize>> {
        let mut rows = self.places.iter().enumerate().peekable();
        let count = self.places.last().map_or(0, |last| last + 1);
        (0..count).map(move |place| rows.next_if(|&(_, &own)| own == place).map(|(row, _)| row))
    }

    /// A column's cells, told apart.
    pub fn cells(&self, name: &str) -> Result<Vec<Cell<'_>>, Error> {
        let column = self.unambiguous(name)?;
        let cell = |(text, &value): (_, &f64)| match text {
            "" => Cell::Empty,
            _ if value.is_nan() => Cell::Text(text),
            _ => Cell::Number(value),
        };
        Ok(column.cells().zip(&column.values).map(cell).collect())
    }

    /// A column that has a finite number in every row.
    pub fn numbers(&self, name: &str) -> Result<&[f64], Error> {
        let column = self.unambiguous(name)?;
        match column.values.iter().position(|value| value.is_nan()) {
            Some(row) => Err(self.not_a_number(row, name, column.cell(row))),
            None => Ok(&column.values),
        }
    }

    /// A column whose cells are finite numbers, or empty.
    pub fn optional_numbers(&self, name: &str) -> Result<Vec<Option<f64>>, Error> {
        let number = |(row, cell)| match cell {
            Cell::Number(value) => Ok(Some(value)),
            Cell::Empty => Ok(None),
            Cell::Text(word) => Err(self.not_a_number(row, name, word)),
        };
        self.cells(name)?.into_iter().enumerate().map(number).collect()
    }

    /// Several columns of numbers. No two of the names may lead to one column.
    pub fn number_columns(&self, names: &[&str]) -> Result<Vec<&[f64]>, Error> {
        let mut taken = vec![None; self.columns.len()];
        for name in names {
            if let Some(other) = taken[self.index(name)?].replace(name) {
                let problem = format!("{} and {} are one column", quoted(other), quoted(name));
                return Err(Error::at_line(&self.file, self.header.line, problem));
            }
        }
        names.iter().map(|name| self.numbers(name)).collect()
    }

    /// The same, row after row: row i is `[i * names.len()..][..names.len()]`.
    pub fn number_rows(&self, names: &[&str]) -> Result<Vec<f64>, Error> {
        let columns = self.number_columns(names)?;
        let mut values = Vec::with_capacity(self.rows() * columns.len());
        for row in 0..self.rows() {
            values.extend(columns.iter().map(|column| column[row]));
        }
        Ok(values)
    }

    /// A column's cells as they are written, without their padding.
    pub fn text(&self, name: &str) -> Result<Vec<&str>, Error> {
        Ok(self.legible(name)?.cells().collect())
    }

    /// The caller's own complaint about a row, as `FILE, line L (row R): problem`.
    ///
    /// # Panics
    ///
    /// If the row is past the last.
    pub fn row_error(&self, row: usize, problem: impl std::fmt::Display) -> Error {
        Error(format!("{}: {problem}", self.place(row)))
    }

    /// The caller's own complaint about a cell, as `FILE, line L (row R), column "NAME": problem`.
    ///
    /// # Panics
    ///
    /// If the row is past the last.
    pub fn cell_error(&self, row: usize, name: &str, problem: impl std::fmt::Display) -> Error {
        let name = quoted(self.spelling(name).unwrap_or(name));
        Error(format!("{}, column {name}: {problem}", self.place(row)))
    }

    fn place(&self, row: usize) -> String {
        format!("{}, line {} (row {})", self.file, self.line(row), row + 1)
    }

    fn is_illegible(&self, text: &str) -> bool {
        self.is_damaged && text.contains(char::REPLACEMENT_CHARACTER)
    }

    fn index(&self, name: &str) -> Result<usize, Error> {
        match self.header.index(&self.file, name) {
            Ok(index) if !self.is_illegible(name) => Ok(index),
            // A name that was typed in full may be one that cannot be read.
            Err(error) if name.is_ascii() || !self.names().any(|own| self.is_illegible(own)) => Err(error),
            _ => Err(Error::not_text(&self.file, self.header.line)),
        }
    }

    /// A column whose bytes are all text.
    fn legible(&self, name: &str) -> Result<&Column, Error> {
        let column = &self.columns[self.index(name)?];
        match self.is_damaged.then(|| column.cells().position(|cell| self.is_illegible(cell))).flatten() {
            Some(row) => Err(Error::not_text(&self.file, self.line(row))),
            None => Ok(column),
        }
    }

    /// One whose commas and points can be read in one way only, too.
    fn unambiguous(&self, name: &str) -> Result<&Column, Error> {
        let column = self.legible(name)?;
        match &column.doubt {
            Some((row, problem)) => Err(self.cell_error(*row, name, problem)),
            None => Ok(column),
        }
    }

    fn not_a_number(&self, row: usize, name: &str, cell: &str) -> Error {
        match cell {
            "" => self.cell_error(row, name, "the cell is empty, and a number is needed"),
            word => self.cell_error(row, name, format!("{} is not a finite number", quoted(word))),
        }
    }
}
