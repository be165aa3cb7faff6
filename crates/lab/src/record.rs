//! Records: structs whose fields are the columns of a table.

use rflab_core::Wide;
use rflab_core::statistics::Estimate;

use crate::{Accuracy, Column};

/// A row of a table, or the leading part of one. Derive it.
///
/// Each field is a column, and its doc comment is the column's meaning in `run.json`. The struct's
/// own doc comment says what one row is.
///
/// | Attribute | The column |
/// | --- | --- |
/// | none | is exact, and printed by `Display`: text, a count or a setting |
/// | `#[column(digits = 3)]` | is a [`Number`] with 3 significant digits |
/// | `#[column(digits = 3, floor = 1e-13)]` | likewise, but rounding noise lies under the floor |
/// | `#[column(decimals = 2)]` | is a [`Number`] with 2 digits after the point |
/// | `#[column(name = "s_bar")]` | has this name, and not the field's |
/// | `#[column(flatten)]` | is all the columns of another record |
/// | `#[column(skip)]` | is left out |
///
/// `None` leaves a cell empty. A measurement that is not finite fails the run.
pub trait Record {
    /// What one row is.
    const MEANING: &'static str;
    /// Appends its columns.
    fn columns(columns: &mut Vec<Column>);
    /// Appends a cell for each column. `None` stands for a number that is not finite.
    fn cells(&self, cells: &mut Vec<Option<String>>);
}

/// The case of an experiment that has only one.
impl Record for () {
    const MEANING: &'static str = "";
    fn columns(_: &mut Vec<Column>) {}
    fn cells(&self, _: &mut Vec<Option<String>>) {}
}

impl<R: Record> Record for &R {
    const MEANING: &'static str = R::MEANING;
    fn columns(columns: &mut Vec<Column>) {
        R::columns(columns);
    }
    fn cells(&self, cells: &mut Vec<Option<String>>) {
        R::cells(self, cells);
    }
}

/// The columns of a record.
pub(crate) fn columns_of<R: Record>() -> Vec<Column> {
    let mut columns = Vec::new();
    R::columns(&mut columns);
    columns
}

/// The cells of a record.
pub(crate) fn cells_of(record: &impl Record) -> Vec<Option<String>> {
    let mut cells = Vec::new();
    record.cells(&mut cells);
    cells
}

/// A measurement, which is printed as far as it can be trusted.
pub trait Number {
    /// Appends the column, and any that go with it.
    fn columns(column: Column, columns: &mut Vec<Column>) {
        columns.push(column);
    }
    /// Appends a cell for each of those columns.
    fn cells(&self, accuracy: Accuracy, cells: &mut Vec<Option<String>>);
}

impl Number for f64 {
    fn cells(&self, accuracy: Accuracy, cells: &mut Vec<Option<String>>) {
        cells.push(self.is_finite().then(|| accuracy.print(*self)));
    }
}

/// A count that rounding can move, such as a numerical rank.
impl Number for usize {
    fn cells(&self, _: Accuracy, cells: &mut Vec<Option<String>>) {
        cells.push(Some(self.to_string()));
    }
}

impl<N: Number> Number for Option<N> {
    fn columns(column: Column, columns: &mut Vec<Column>) {
        N::columns(column, columns);
    }
    fn cells(&self, accuracy: Accuracy, cells: &mut Vec<Option<String>>) {
        if let Some(number) = self {
            return number.cells(accuracy, cells);
        }
        let mut columns = Vec::new();
        N::columns(Column::new("", "", accuracy), &mut columns);
        cells.extend(columns.iter().map(|_| Some(String::new())));
    }
}

/// It may leave the range of doubles, so it has the twin `log10_NAME`.
impl Number for Wide {
    fn columns(column: Column, columns: &mut Vec<Column>) {
        let Column { name, accuracy, .. } = &column;
        let meaning = format!("The decimal logarithm of {name}.");
        let twin = Column::new(&format!("log10_{name}"), &meaning, of_logarithm(*accuracy));
        columns.extend([column, twin]);
    }
    fn cells(&self, accuracy: Accuracy, cells: &mut Vec<Option<String>>) {
        cells.push(self.is_finite().then(|| self.to_digits(accuracy.digits().into())));
        (*self > Self::ZERO).then(|| self.log10()).cells(of_logarithm(accuracy), cells);
    }
}

/// A relative error is an absolute one in the logarithm, whose double has room for 10 decimals.
fn of_logarithm(accuracy: Accuracy) -> Accuracy {
    Accuracy::Decimals(accuracy.digits().saturating_sub(1).min(10))
}

/// It has the further columns `NAME_low` and `NAME_high`.
impl Number for Estimate {
    fn columns(column: Column, columns: &mut Vec<Column>) {
        let ends = [("low", "lower"), ("high", "upper")].map(|(suffix, end)| {
            let meaning = format!("The {end} end of its interval.");
            Column::new(&format!("{}_{suffix}", column.name), &meaning, column.accuracy)
        });
        columns.push(column);
        columns.extend(ends);
    }
    fn cells(&self, accuracy: Accuracy, cells: &mut Vec<Option<String>>) {
        [self.value, self.low, self.high].iter().for_each(|value| value.cells(accuracy, cells));
    }
}
