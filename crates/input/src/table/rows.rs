//! Reads the rows under the header into columns.

use std::collections::HashSet;

use rflab_text::Text;

use super::column::{Column, read_numbers};
use super::error::{Error, quoted};
use super::header::Header;
use super::number::read_any;
use super::records::Records;
use super::{MAX_CELLS, MAX_LINE_BYTES, Table, summary};

pub(super) fn read(text: Text, required: &[&str], max_rows: usize) -> Result<Table, Error> {
    let Text { name: file, mut content, is_damaged } = text;
    if content.contains('\r') {
        content = content.replace("\r\n", "\n");
        content = content.replace('\r', "\n");
    }
    content.push_str("\n\n");
    if let Some(above) = content.split('\n').position(|line| line.len() > MAX_LINE_BYTES) {
        let problem = format!("the line is longer than the limit of {} MiB", MAX_LINE_BYTES >> 20);
        return Err(Error::at_line(&file, above + 1, problem));
    }
    let header = Header::find(&file, &content, required)?;
    let (lines, places, notes) = Default::default();
    let mut table =
        Table { file, is_damaged, header, columns: Vec::new(), lines, places, notes, summary: None };
    required.iter().try_for_each(|name| table.index(name).map(drop))?;

    table.read_rows(&content, max_rows)?;
    drop(content);
    read_numbers(&mut table.columns, table.header.separator);
    table.leave_out_summary();
    Ok(table)
}

impl Table {
    fn read_rows(&mut self, text: &str, max_rows: usize) -> Result<(), Error> {
        let Self { file, header, columns, lines, places, notes, .. } = self;
        let (named, is_spaced) = (header.names.len(), header.separator == b' ');
        let limit = max_rows.min(MAX_CELLS / named);
        *columns = vec![Column::default(); named + 1];
        // The first row's cells and line. The first cell beyond the header, if that row has just one.
        let (mut first, mut beyond) = (None, None);
        let (mut records, mut last_line, mut place) =
            (Records::new(text, header.separator), header.last_line, 0);
        while records.advance() {
            let (line, start) = (records.line, records.cells().next().unwrap_or_default());
            if records.reaches_the_end() {
                return Err(Error::at_line(file, line, "a quote opens here and is never closed"));
            }
            let is_comment =
                start.starts_with('#') && (is_spaced || named > 1 && records.cells().count() == 1);
            if line <= header.last_line || is_comment {
                continue;
            }
            if lines.len() == limit {
                let reason = if limit < max_rows { format!(" for {named} columns") } else { String::new() };
                return Err(Error(format!("{file} has more than {limit} rows, which is the limit{reason}")));
            }
            let mut count = 0;
            for cell in records.cells() {
                if count >= named && !cell.is_empty() {
                    let error = || lies_beyond(file, header, line, cell);
                    if count > named || first.is_some() && beyond.is_none() {
                        return Err(beyond.unwrap_or_else(error));
                    }
                    beyond.get_or_insert_with(error);
                }
                columns.get_mut(count).into_iter().for_each(|column| column.push(cell));
                count += 1;
            }
            columns.iter_mut().skip(count).for_each(|column| column.push(""));

            // Rows may all leave out the last columns. If only some do, a cell may be missing anywhere.
            let own = (count.min(named + usize::from(beyond.is_some())), line);
            let usual = *first.get_or_insert(own);
            if own.0 != usual.0 {
                let (count, short) = own.min(usual);
                return Err(beyond.unwrap_or_else(|| {
                    let start = if short == line {
                        format!(", which starts with {},", quoted(start))
                    } else {
                        "".into()
                    };
                    let name = quoted(&header.names[count]);
                    let problem =
                        format!("the row{start} has {count} of {named} cells, and none for column {name}");
                    Error::at_line(file, short, problem)
                }));
            }
            place += line - last_line;
            last_line = records.last_line;
            lines.push(line as u32);
            places.push(place as u32 - 1);
        }
        let Some((_, first_line)) = first else {
            return Err(Error::at_line(file, header.line, "there are no rows under the header"));
        };
        if let Some(error) = beyond {
            // Between commas, a cell too many is more often a decimal comma, unless R's quotes show.
            let is_quoted = text.lines().nth(first_line - 1).is_some_and(|row| row.starts_with('"'));
            if !are_row_names(&columns[0]) || header.separator == b',' && !is_quoted {
                return Err(error);
            }
            columns.remove(0);
            notes.push(format!(
                "note: {file}: the header is one cell short, so each row's first cell is its name"
            ));
        }
        columns.truncate(named);
        if header.is_numbered() {
            notes.push(format!("note: {file} has no header, so its columns are numbered from 1"));
        } else if header.names.iter().all(|name| read_any(name).is_some()) {
            notes.push(format!("note: {file}: the numbers on line {} are taken for the header", header.line));
        }
        Ok(())
    }

    fn leave_out_summary(&mut self) {
        // A row in doubt stays, so that its message has a place.
        let doubts = self.columns.iter().filter_map(|column| Some(column.doubt.as_ref()?.0 + 1));
        let kept = doubts.fold(summary::observations(&self.columns, self.rows()), usize::max);
        let lines = match self.lines[kept..] {
            [] => return,
            [only] => format!("line {only} sums"),
            [first, .., last] => format!("lines {first} to {last} sum"),
        };
        let finding = format!("{}: {lines} up the rows above", self.file);
        self.notes.push(format!("note: {finding}; such rows are left out"));
        self.summary = Some(finding);
        self.columns.iter_mut().for_each(|column| column.truncate(kept));
        self.lines.truncate(kept);
        self.places.truncate(kept);
    }
}

fn lies_beyond(file: &str, header: &Header, line: usize, cell: &str) -> Error {
    let hint = if header.separator == b',' { "; decimal commas need semicolons between cells" } else { "" };
    let columns = header.names.len();
    Error::at_line(
        file,
        line,
        format!("{} lies beyond the {columns} columns of the header{hint}", quoted(cell)),
    )
}

/// R names each row by a word or a whole number of its own.
fn are_row_names(column: &Column) -> bool {
    let mut seen = HashSet::new();
    let is_name = |cell: &str| !cell.is_empty() && (cell.parse::<u64>().is_ok() || read_any(cell).is_none());
    column.cells().all(|cell| is_name(cell) && seen.insert(cell))
}
