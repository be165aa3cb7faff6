//! Splits a text into rows of cells.

use csv::{ReaderBuilder, StringRecord};

/// The rows that are not empty. The text has LF alone between lines, and two of them at its end.
pub(super) struct Records<'a> {
    reader: csv::Reader<&'a [u8]>,
    record: StringRecord,
    length: u64,
    separator: u8,
    /// The lines, from 1, on which the present row starts and ends.
    pub line: usize,
    pub last_line: usize,
}

impl<'a> Records<'a> {
    pub fn new(text: &'a str, separator: u8) -> Self {
        let reader = ReaderBuilder::new()
            .delimiter(separator)
            .has_headers(false)
            .flexible(true)
            .from_reader(text.as_bytes());
        Self {
            reader,
            record: StringRecord::new(),
            length: text.len() as u64,
            separator,
            line: 0,
            last_line: 0,
        }
    }

    /// Moves to the next row, if there is one.
    pub fn advance(&mut self) -> bool {
        // Reading cannot fail: the text is UTF-8 in memory, and rows may have any length.
        while self.reader.read_record(&mut self.record).unwrap_or(false) {
            if self.cells().any(|cell| !cell.is_empty()) {
                self.last_line =
                    self.reader.position().line() as usize - usize::from(!self.reaches_the_end());
                self.line =
                    self.last_line - self.record.as_slice().bytes().filter(|&byte| byte == b'\n').count();
                return true;
            }
        }
        false
    }

    /// The present row's cells. A run of spaces is one separator.
    pub fn cells(&self) -> impl Iterator<Item = &str> {
        self.record.iter().filter(|cell| self.separator != b' ' || !cell.is_empty()).map(unpadded)
    }

    /// Whether the row took in the last line end too, as only a quote that is never closed lets it.
    pub fn reaches_the_end(&self) -> bool {
        self.reader.position().byte() == self.length
    }
}

/// A cell without its padding, or the quotes that a space after the separator leaves in it.
fn unpadded(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
}
