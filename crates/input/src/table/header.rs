//! Finds the header and the separator, from the names that the caller needs.

use std::cmp::Reverse;
use std::io::{Cursor, Read};

use super::column::{number, unpadded};
use super::error::{Error, quoted};
use super::rows::Records;

/// The header is looked for in this many bytes and rows at the top of the file.
const HEAD_BYTES: u64 = 1 << 18;
const HEAD_ROWS: usize = 100;
/// This many of the required names are enough to tell the header by.
const TELLING_NAMES: usize = 16;

/// Among equals the first wins. A single column so has tabs, and its cells may hold decimal commas.
const SEPARATORS: [u8; 3] = *b"\t,;";

/// Names are the same whatever their case, their spaces or underscores, and NumPy's leading `#`.
pub(super) fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let spaced = |letter: char| if letter == '_' || letter.is_whitespace() { ' ' } else { letter };
        name.trim().trim_start_matches('#').trim_start().chars().map(spaced).flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b))
}

#[derive(Clone, Debug)]
pub(super) struct Header {
    /// Up to the last one that is not empty.
    pub names: Vec<String>,
    pub line: u64,
    pub separator: u8,
}

impl Header {
    /// The header, and all the bytes again from the start.
    pub fn find(file: &str, mut bytes: impl Read, required: &[&str]) -> Result<(Self, impl Read), Error> {
        let mut head = Vec::new();
        bytes.by_ref().take(HEAD_BYTES).read_to_end(&mut head).map_err(|e| Error::unreadable(file, &e))?;
        let (mut candidates, mut fault) = (Vec::new(), None);
        for separator in SEPARATORS {
            let mut rows = Vec::new();
            fault = Self::top_rows(file, &head, separator, &mut rows).err().or(fault);
            let merits = merits(&rows, &required[..required.len().min(TELLING_NAMES)]);
            candidates.extend(merits.into_iter().zip(rows));
        }
        let Some((_, best)) = candidates.iter().min_by_key(|(merit, _)| Reverse(*merit)) else {
            return Err(fault.unwrap_or_else(|| Error::new(format!("{file} is empty"))));
        };
        // Whatever stands between two copies of the header is no title.
        let is_copy = |row: &&Self| (row.separator, &row.names) == (best.separator, &best.names);
        let header = candidates.iter().map(|(_, row)| row).find(is_copy).unwrap_or(best).clone();
        match required.iter().find_map(|name| header.index(file, name).err()) {
            // The header may lie beyond a fault, which is then the thing to report.
            Some(missing) => Err(fault.filter(|_| (head.len() as u64) < HEAD_BYTES).unwrap_or(missing)),
            None => Ok((header, Cursor::new(head).chain(bytes))),
        }
    }

    /// Collects the first rows that are not empty, as far as they can be read.
    fn top_rows(file: &str, head: &[u8], separator: u8, rows: &mut Vec<Self>) -> Result<(), Error> {
        let mut records = Records::new(file, head, separator);
        while rows.len() < HEAD_ROWS
            && let Some((line, record)) = records.next()?
        {
            let mut names: Vec<String> = record.iter().map(|cell| unpadded(cell).to_owned()).collect();
            names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
            rows.push(Self { names, line, separator });
        }
        Ok(())
    }

    fn matches(&self, name: &str) -> impl Iterator<Item = usize> {
        (0..self.names.len()).filter(move |&i| !self.names[i].is_empty() && same_name(&self.names[i], name))
    }

    /// The place of the one column with this name. Letter case decides only between several.
    pub fn index(&self, file: &str, name: &str) -> Result<usize, Error> {
        let found: Vec<usize> = self.matches(name).collect();
        let exact: Vec<usize> = found.iter().copied().filter(|&i| self.names[i] == name.trim()).collect();
        let problem = match (&found[..], &exact[..]) {
            (&[only], _) | (_, &[only]) => return Ok(only),
            ([], _) => format!("there is no column {}; {}", quoted(name), self.listing()),
            ([first, second, ..], _) => {
                format!("columns {} and {} are both named {}", first + 1, second + 1, quoted(name))
            }
        };
        Err(Error::at_line(file, self.line, problem))
    }

    fn listing(&self) -> String {
        if self.names.iter().all(|name| name.split([' ', ',', ';']).all(|part| number(part).is_some())) {
            return "the file needs a header that names its columns".to_owned();
        }
        let shown: Vec<String> = self.names.iter().take(20).map(|name| quoted(name)).collect();
        let more = if self.names.len() > shown.len() { ", …" } else { "" };
        match &shown[..] {
            [only] => format!("the only one is {only} (commas, semicolons or tabs separate columns)"),
            _ => format!("the columns are {}{more}", shown.join(", ")),
        }
    }
}

/// A header has the required names; then, it is the first with numbers under them; then, it has the most words.
fn merits(rows: &[Header], required: &[&str]) -> Vec<(usize, Option<Reverse<u64>>, usize)> {
    let is_number = |cell: &String| number(cell).is_some();
    let places: Vec<Vec<usize>> = rows
        .iter()
        .map(|row| required.iter().filter_map(|name| row.matches(name).next()).collect())
        .collect();
    let merit = |(i, row): (usize, &Header)| {
        // A row's own numbers end at the next row that could be the header.
        let rival = (i + 1..rows.len()).find(|&later| places[later].len() >= places[i].len());
        let below = &rows[i + 1..rival.map_or(rows.len(), |rival| rival + 1)];
        let has_number = |data: &Header| {
            let is_whole = !places[i].is_empty() && data.names.len() == row.names.len();
            data.names
                .iter()
                .enumerate()
                .any(|(place, cell)| (is_whole || places[i].contains(&place)) && is_number(cell))
        };
        let words = row.names.iter().filter(|name| !name.is_empty() && !is_number(name)).count();
        (places[i].len(), below.iter().any(has_number).then_some(Reverse(row.line)), words)
    };
    rows.iter().enumerate().map(merit).collect()
}
