//! The tables of reference values.

use std::collections::HashMap;

use rflab_core::Wide;

/// The cells of a row that are not empty, by column.
pub struct Row(pub HashMap<&'static str, &'static str>);

impl Row {
    pub fn wide(&self, column: &str) -> Wide {
        self.0[column].parse().unwrap()
    }

    pub fn number(&self, column: &str) -> f64 {
        self.wide(column).to_f64()
    }
}

pub fn rows(table: &'static str) -> Vec<Row> {
    let header = table.lines().next().unwrap();
    let row =
        |line: &'static str| header.split(',').zip(line.split(',')).filter(|(_, cell)| !cell.is_empty());
    table.lines().skip(1).map(|line| Row(row(line).collect())).collect()
}
