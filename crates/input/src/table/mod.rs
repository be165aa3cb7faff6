//! The one reader of tables: CSV files as people and spreadsheets save them.
//!
//! The header is the line that holds the names which the caller needs, so anything may stand above
//! it. Cells are separated by commas, semicolons or tabs, and the text is UTF-8. Empty rows are skipped.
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
mod rows;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use column::{Column, Decimals};
pub use error::Error;
use error::quoted;
use header::{Header, same_name};

/// The largest file that is read.
pub const MAX_BYTES: u64 = 1 << 30;
/// The most cells that a table may have. Each takes 8 bytes.
pub const MAX_CELLS: usize = 50_000_000;

/// The named columns of a file. Rows are numbered from 0, and empty ones do not count.
#[derive(Debug)]
pub struct Table {
    file: String,
    header: Header,
    columns: Vec<Column>,
    lines: Vec<u32>,
    decimals: Decimals,
}

impl Table {
    /// Reads a file that has the `required` columns (one at least), and from 1 to `max_rows` rows.
    pub fn read(path: &Path, required: &[&str], max_rows: usize) -> Result<Self, Error> {
        let name = path.display().to_string();
        let unreadable = |error| Error::unreadable(&name, &error);
        let file = File::open(path).map_err(unreadable)?;
        let metadata = file.metadata().map_err(unreadable)?;
        if metadata.len() > MAX_BYTES {
            return Err(Error::too_large(&name));
        }
        let (header, text) = Header::find(&name, file, required)?;
        // Counting lines is many times faster than reading cells, but a pipe cannot be read twice.
        if metadata.is_file() {
            rows::check_count(&name, File::open(path).map_err(unreadable)?, &header, max_rows)?;
        }
        rows::read(&name, text, header, max_rows)
    }

    /// As [`Table::read`], from any source of bytes. `name` stands for it in messages.
    pub fn parse(name: &str, bytes: impl Read, required: &[&str], max_rows: usize) -> Result<Self, Error> {
        let (header, text) = Header::find(name, bytes, required)?;
        rows::read(name, text, header, max_rows)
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
    pub fn line(&self, row: usize) -> usize {
        self.lines[row] as usize
    }

    /// A column that has a finite number in every row.
    pub fn numbers(&self, name: &str) -> Result<&[f64], Error> {
        let column = self.numeric(name)?;
        match column.values().iter().position(|value| value.is_nan()) {
            Some(row) => Err(self.not_a_number(row, name, column)),
            None => Ok(column.values()),
        }
    }

    /// A column whose cells are finite numbers, or empty.
    pub fn optional_numbers(&self, name: &str) -> Result<Vec<Option<f64>>, Error> {
        let column = self.numeric(name)?;
        match column.first_word() {
            Some(row) => Err(self.not_a_number(row, name, column)),
            None => Ok(column.values().iter().map(|&value| (!value.is_nan()).then_some(value)).collect()),
        }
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

    /// A column's cells, without their padding. A number comes back in its shortest form.
    pub fn text(&self, name: &str) -> Result<Vec<String>, Error> {
        let column = &self.columns[self.index(name)?];
        Ok((0..self.rows()).map(|row| column.text(row)).collect())
    }

    /// The caller's own complaint about a row, as `FILE, line L (row R): problem`.
    pub fn row_error(&self, row: usize, problem: impl std::fmt::Display) -> Error {
        Error::new(format!("{}: {problem}", self.place(row)))
    }

    /// The caller's own complaint about a cell, as `FILE, line L (row R), column "NAME": problem`.
    pub fn cell_error(&self, row: usize, name: &str, problem: impl std::fmt::Display) -> Error {
        let name = quoted(self.spelling(name).unwrap_or(name));
        Error::new(format!("{}, column {name}: {problem}", self.place(row)))
    }

    fn place(&self, row: usize) -> String {
        format!("{}, line {} (row {})", self.file, self.line(row), row + 1)
    }

    fn index(&self, name: &str) -> Result<usize, Error> {
        self.header.index(&self.file, name)
    }

    /// A column whose commas and points can be read in one way only.
    fn numeric(&self, name: &str) -> Result<&Column, Error> {
        let column = &self.columns[self.index(name)?];
        match column.doubt(self.decimals) {
            Some((row, problem)) => Err(self.cell_error(row, name, problem)),
            None => Ok(column),
        }
    }

    fn not_a_number(&self, row: usize, name: &str, column: &Column) -> Error {
        match column.text(row).as_str() {
            "" => self.cell_error(row, name, "the cell is empty, and a number is needed"),
            word => self.cell_error(row, name, format!("{} is not a finite number", quoted(word))),
        }
    }
}
