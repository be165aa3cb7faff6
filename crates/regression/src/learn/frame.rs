//! The data of a fit: named columns of numbers, dates or text.

use std::borrow::Cow;

use super::{Error, LARGEST_VALUE};

/// Named columns of numbers, of one length.
#[derive(Clone, Debug)]
pub struct Data<'a> {
    /// The inputs.
    pub columns: Vec<(&'a str, &'a [f64])>,
    /// What is to be predicted.
    pub target: (&'a str, &'a [f64]),
}

/// The cells of an input column.
#[derive(Clone, Debug)]
pub enum Values<'a> {
    /// NaN is a missing cell. Truth values are 0 and 1.
    Numbers(Cow<'a, [f64]>),
    /// Moments in time.
    Dates {
        /// Since the start of 1970. NaN is a missing cell.
        days: Vec<f64>,
        /// Whether 1/2/2024 was read as the first of February, if any date had that form.
        is_day_first: Option<bool>,
    },
    /// Categories. An empty string is a missing cell.
    Text(Vec<&'a str>),
}

impl Values<'_> {
    pub(super) fn rows(&self) -> usize {
        match self {
            Self::Text(cells) => cells.len(),
            _ => self.numbers().len(),
        }
    }

    /// The cells of some rows.
    ///
    /// # Panics
    ///
    /// If a row is past the last.
    #[must_use]
    pub fn select(&self, rows: &[usize]) -> Self {
        let numbers = || rows.iter().map(|&row| self.numbers()[row]).collect::<Vec<f64>>();
        match self {
            Self::Numbers(_) => Self::Numbers(numbers().into()),
            &Self::Dates { is_day_first, .. } => Self::Dates { days: numbers(), is_day_first },
            Self::Text(cells) => Self::Text(rows.iter().map(|&row| cells[row]).collect()),
        }
    }

    /// The numbers or the days. Text has none.
    pub fn numbers(&self) -> &[f64] {
        match self {
            Self::Numbers(values) => values,
            Self::Dates { days, .. } => days,
            Self::Text(_) => &[],
        }
    }
}

/// Named columns of any kind, of one length.
#[derive(Clone, Debug)]
pub struct Frame<'a> {
    /// The inputs.
    pub columns: Vec<(&'a str, Values<'a>)>,
    /// What is to be predicted. A row where it is NaN is not fitted.
    pub target: (&'a str, &'a [f64]),
}

impl<'a> From<&Data<'a>> for Frame<'a> {
    fn from(data: &Data<'a>) -> Self {
        let columns = data.columns.iter().map(|&(name, values)| (name, Values::Numbers(values.into())));
        Self { columns: columns.collect(), target: data.target }
    }
}

impl Frame<'_> {
    /// Checks the shape, and the size of the values in these rows.
    pub(super) fn check(&self, rows: &[usize]) -> Result<(), Error> {
        let count = self.target.1.len();
        if self.columns.is_empty() || self.columns.iter().any(|column| column.1.rows() != count) {
            return Err(Error::Shape);
        }
        let inputs = self.columns.iter().map(|(name, values)| (*name, values.numbers()));
        for (name, values) in inputs.chain([self.target]).filter(|column| !column.1.is_empty()) {
            if let Some(&row) = rows.iter().find(|&&row| values[row].abs() > LARGEST_VALUE) {
                return Err(Error::Value { column: name.to_owned(), row, value: values[row] });
            }
        }
        if rows.is_empty() { Err(Error::Shape) } else { Ok(()) }
    }
}
