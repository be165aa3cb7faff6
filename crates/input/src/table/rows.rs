//! Streams the rows of a file into columns.

use std::io::{self, Chain, Read, Take};

use csv::{ByteRecord, ReaderBuilder, StringRecord};

use super::column::{Column, Decimals, unpadded};
use super::error::{Error, quoted};
use super::header::Header;
use super::{MAX_BYTES, MAX_CELLS, Table};

/// What spreadsheets call a last row that is not an observation.
const SUMMARIES: [&str; 6] = ["total", "totals", "grand total", "sum", "mean", "average"];

/// Gives CRLF and CR as LF, the only line end that the csv crate counts.
struct LineFeeds<R> {
    bytes: R,
    after_return: bool,
}

impl<R: Read> Read for LineFeeds<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        loop {
            let count = self.bytes.read(buffer)?;
            if count == 0 || !(self.after_return || buffer[..count].contains(&b'\r')) {
                return Ok(count);
            }
            let mut kept = 0;
            for place in 0..count {
                let byte = buffer[place];
                buffer[kept] = if byte == b'\r' { b'\n' } else { byte };
                kept += usize::from(!(self.after_return && byte == b'\n'));
                self.after_return = byte == b'\r';
            }
            if kept > 0 {
                return Ok(kept);
            }
        }
    }
}

/// The records that are not empty, each with the line on which it starts.
pub(super) struct Records<'a, R> {
    file: &'a str,
    reader: csv::Reader<Chain<LineFeeds<Take<R>>, &'static [u8]>>,
    record: Option<StringRecord>,
}

impl<'a, R: Read> Records<'a, R> {
    pub fn new(file: &'a str, bytes: R, separator: u8) -> Self {
        // With a line end added, only a quote that is never closed lets a record reach the very end.
        let text = LineFeeds { bytes: bytes.take(MAX_BYTES + 1), after_return: false }.chain(&b"\n\n"[..]);
        let mut builder = ReaderBuilder::new();
        builder.delimiter(separator).has_headers(false).flexible(true).buffer_capacity(1 << 16);
        Self { file, reader: builder.from_reader(text), record: None }
    }

    pub fn next(&mut self) -> Result<Option<(u64, &StringRecord)>, Error> {
        loop {
            let mut bytes = self.record.take().map_or_else(ByteRecord::new, StringRecord::into_byte_record);
            let found = self.reader.read_byte_record(&mut bytes);
            if self.reader.get_ref().get_ref().0.bytes.limit() == 0 {
                return Err(Error::too_large(self.file));
            }
            if !found.map_err(|error| Error::unreadable(self.file, &error))? {
                return Ok(None);
            }
            let cells = bytes.as_slice();
            let breaks = if cells.contains(&b'\n') { cells.split(|&byte| byte == b'\n').count() } else { 1 };
            let line = self.reader.position().line() - breaks as u64;
            if self.is_drained() && cells.ends_with(b"\n\n") {
                return Err(Error::at_line(self.file, line + 1, "a quote opens here and is never closed"));
            }
            let record =
                StringRecord::from_byte_record(bytes).map_err(|_| Error::not_text(self.file, line))?;
            let is_empty = record.iter().all(|cell| unpadded(cell).is_empty());
            self.record = Some(record);
            if !is_empty {
                return Ok(self.record.as_ref().map(|record| (line, record)));
            }
        }
    }

    /// Whether the reader has come to the line ends that were added.
    fn is_drained(&self) -> bool {
        self.reader.get_ref().get_ref().1.is_empty()
    }
}

fn row_limit(header: &Header, max_rows: usize) -> usize {
    max_rows.min(MAX_CELLS / header.names.len())
}

fn too_long(file: &str, header: &Header, max_rows: usize) -> Error {
    let limit = row_limit(header, max_rows);
    let reason =
        if limit < max_rows { format!(" for {} columns", header.names.len()) } else { String::new() };
    Error::new(format!("{file} has more than {limit} rows, which is the limit{reason}"))
}

/// Refuses a file that has too many lines with a digit in them, without reading its cells.
pub(super) fn check_count(
    file: &str,
    mut bytes: impl Read,
    header: &Header,
    max_rows: usize,
) -> Result<(), Error> {
    let limit = row_limit(header, max_rows).saturating_add(header.line as usize);
    let (mut buffer, mut lines, mut has_digit) = (vec![0; 1 << 16], 0, false);
    while lines <= limit {
        let count = bytes.read(&mut buffer).map_err(|error| Error::unreadable(file, &error))?;
        if count == 0 {
            return Ok(());
        }
        let mut rest = &buffer[..count];
        while !rest.is_empty() {
            let start = rest;
            let length = io::BufRead::skip_until(&mut rest, b'\n').unwrap_or(0);
            has_digit = has_digit || start[..length].iter().any(u8::is_ascii_digit);
            if start[length - 1] == b'\n' {
                lines += usize::from(std::mem::take(&mut has_digit));
            }
        }
    }
    Err(too_long(file, header, max_rows))
}

/// Reads the rows under a header.
pub(super) fn read(file: &str, bytes: impl Read, header: Header, max_rows: usize) -> Result<Table, Error> {
    let (width, limit) = (header.names.len(), row_limit(&header, max_rows));
    let mut columns: Vec<Column> = header.names.iter().map(|_| Column::default()).collect();
    let (mut lines, mut usual_width) = (Vec::new(), None);
    let mut records = Records::new(file, bytes, header.separator);
    while let Some((line, record)) = records.next()? {
        if line <= header.line {
            continue;
        }
        if lines.len() == limit {
            return Err(too_long(file, &header, max_rows));
        }
        if let Some(extra) = record.iter().skip(width).map(unpadded).find(|cell| !cell.is_empty()) {
            let problem = format!("{} lies beyond the {width} columns of the header", quoted(extra));
            let hint =
                if header.separator == b',' { "; decimal commas need semicolons between cells" } else { "" };
            return Err(Error::at_line(file, line, problem + hint));
        }
        // Rows may all leave out the last columns. If only some do, a cell may be missing anywhere.
        let own = (record.len().min(width), line);
        let usual = *usual_width.get_or_insert(own);
        if own.0 != usual.0 {
            let ((count, line), name) = (own.min(usual), quoted(&header.names[own.0.min(usual.0)]));
            let start = quoted(unpadded(&record[0]));
            let start = if line == own.1 { format!(", which starts with {start},") } else { String::new() };
            let problem = format!("the row{start} has {count} of {width} cells, and none for column {name}");
            return Err(Error::at_line(file, line, problem));
        }
        let cells = record.iter().map(unpadded).chain(std::iter::repeat(""));
        columns.iter_mut().zip(cells).for_each(|(column, cell)| column.push(cell));
        lines.push(line as u32);
    }
    let decimals = Decimals::of(&columns, header.separator);
    let table = Table { file: file.to_owned(), header, columns, lines, decimals };
    check_last_row(&table)?;
    Ok(table)
}

/// There must be a last row, and it must not be a spreadsheet's summary of the others.
fn check_last_row(table: &Table) -> Result<(), Error> {
    let Some(last) = table.rows().checked_sub(1) else {
        return Err(Error::at_line(&table.file, table.header.line, "there are no rows under the header"));
    };
    for column in &table.columns {
        let label = column.text(last);
        let is_summary = SUMMARIES.contains(&label.trim_end_matches(':').to_lowercase().as_str());
        if is_summary && last > 0 && (0..last).all(|row| column.text(row) != label) {
            let problem = format!("{} marks a summary, not an observation; remove the row", quoted(&label));
            return Err(table.row_error(last, problem));
        }
    }
    Ok(())
}
