//! Finds the header and the separator, from the names that the caller needs.

use std::cmp::Reverse;

use super::error::{Error, quoted};
use super::number::read_any;
use super::records::Records;

/// The header is looked for in this many bytes and rows at the top of the file.
const HEAD_BYTES: usize = 1 << 18;
const HEAD_ROWS: usize = 100;
/// This many of the required names are enough to tell the header by.
const TELLING_NAMES: usize = 16;

/// Among equals the first wins. A single column so has tabs, and its cells may hold decimal commas.
const SEPARATORS: [u8; 4] = *b"\t;, ";

/// Names are the same whatever their case, their spaces or underscores, and NumPy's leading `#`.
pub(super) fn same_name(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = char> {
        let spaced = |letter: char| if letter == '_' || letter.is_whitespace() { ' ' } else { letter };
        name.trim().trim_start_matches('#').trim_start().chars().map(spaced).flat_map(char::to_lowercase)
    }
    letters(a).eq(letters(b))
}

fn is_number(cell: &str) -> bool {
    read_any(cell).is_some()
}

/// The header, or a row that might be it.
#[derive(Clone, Debug)]
pub(super) struct Header {
    /// Up to the last one that is not empty.
    pub names: Vec<String>,
    pub line: usize,
    /// The line under which the rows start.
    pub last_line: usize,
    pub separator: u8,
}

impl Header {
    /// The best row, which may still lack some of the names.
    pub fn find(file: &str, text: &str, required: &[&str]) -> Result<Self, Error> {
        let header = Self::best(text, required).ok_or_else(|| Error(format!("{file} is empty")))?;
        // With no name to look for, a whole row of numbers could pass for the name of one column.
        if required.is_empty() && !header.has_word() {
            let problem = "this row has no names; add a header, or ask for the columns by number, from 1";
            return Err(Error::at_line(file, header.line, problem));
        }
        Ok(header)
    }

    fn best(text: &str, required: &[&str]) -> Option<Self> {
        let end = (0..=HEAD_BYTES.min(text.len())).rfind(|&end| text.is_char_boundary(end))?;
        let tops = SEPARATORS.map(|separator| Self::top_rows(&text[..end], separator));
        let telling = &required[..required.len().min(TELLING_NAMES)];
        let candidates: Vec<_> = tops.iter().flat_map(|rows| ranked(rows, telling)).collect();
        let &(rank, best) = candidates.iter().min_by_key(|(rank, _)| Reverse(*rank))?;
        if rank.names < telling.len()
            && let Some(numbered) = tops.iter().find_map(|rows| rows.first()?.numbered(required))
        {
            return Some(numbered);
        }
        // Whatever stands between two copies of the header is no title.
        let is_copy = |row: &&Self| (row.separator, &row.names) == (best.separator, &best.names);
        candidates.iter().map(|&(_, row)| row).find(is_copy).cloned()
    }

    fn top_rows(head: &str, separator: u8) -> Vec<Self> {
        let (mut records, mut rows) = (Records::new(head, separator), Vec::new());
        while rows.len() < HEAD_ROWS && records.advance() {
            let cells = records.cells().skip_while(|&cell| separator == b' ' && cell == "#");
            let mut names: Vec<String> = cells.map(str::to_owned).collect();
            names.truncate(names.iter().rposition(|name| !name.is_empty()).map_or(0, |last| last + 1));
            rows.push(Self { names, line: records.line, last_line: records.last_line, separator });
        }
        rows
    }

    /// The header 1, 2, 3, … above this first row, if the row is data and the caller asks by number.
    fn numbered(&self, required: &[&str]) -> Option<Self> {
        let names: Vec<String> = (1..=self.names.len()).map(|number| number.to_string()).collect();
        let is_data = 2 * self.names.iter().filter(|cell| is_number(cell)).count() > names.len();
        let fits = names.len() > 1 && required.iter().all(|name| names.iter().any(|own| own == name));
        (is_data && fits).then_some(Self { names, last_line: self.line - 1, ..*self })
    }

    /// Whether the file has no header, and its columns are numbered from 1.
    pub fn is_numbered(&self) -> bool {
        self.last_line < self.line
    }

    /// Whether its numbers count up from 0 or 1, as the names that pandas gives do.
    fn counts_columns(&self) -> bool {
        let numbers = || self.names.iter().filter(|name| is_number(name));
        [0, 1].iter().any(|&first| numbers().zip(first..).all(|(name, n): (_, usize)| *name == n.to_string()))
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

    /// Whether it has anything but numbers, under any separator.
    fn has_word(&self) -> bool {
        let mut parts = self.names.iter().flat_map(|name| name.split(SEPARATORS.map(char::from)));
        parts.any(|part| !part.is_empty() && !is_number(part))
    }

    fn listing(&self) -> String {
        if !self.has_word() {
            return "the file needs a header that names its columns".to_owned();
        }
        let shown: Vec<String> = self.names.iter().take(20).map(|name| quoted(name)).collect();
        let more = if self.names.len() > shown.len() { ", …" } else { "" };
        match &shown[..] {
            [only] => format!("the only one is {only} (commas, semicolons, tabs or spaces separate columns)"),
            _ => format!("the columns are {}{more}", shown.join(", ")),
        }
    }
}

/// How much a row looks like the header. Earlier fields decide first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Rank {
    /// The required names that it has.
    names: usize,
    /// Spaces stand in titles too, so they are the last resort.
    is_delimited: bool,
    /// Of the rows with numbers under them, the first.
    heads_numbers: Option<Reverse<usize>>,
    words: usize,
}

fn ranked<'a>(rows: &'a [Header], required: &[&str]) -> Vec<(Rank, &'a Header)> {
    let places_in = |row: &Header| required.iter().filter_map(|name| row.matches(name).next()).collect();
    let places: Vec<Vec<usize>> = rows.iter().map(places_in).collect();
    let rank = |(i, row): (usize, &'a Header)| {
        let (own, width, is_delimited) = (&places[i], row.names.len(), row.separator != b' ');
        // A row's own numbers end at the next row that could be the header.
        let rival = (i + 1..rows.len()).find(|&later| places[later].len() >= own.len());
        let below = &rows[i + 1..rival.map_or(rows.len(), |rival| rival + 1)];
        let has_number = |data: &Header| {
            let is_whole = !own.is_empty() && data.names.len() == width;
            (data.names.iter().enumerate())
                .any(|(place, cell)| (is_whole || own.contains(&place)) && is_number(cell))
        };
        let heads_numbers = below.iter().any(has_number).then_some(Reverse(row.line));
        let words = row.names.iter().filter(|name| !name.is_empty() && !is_number(name)).count();

        // A 3 in a row of data is no name. Between spaces, a header is as wide as its rows, or R's one less.
        let is_column_number = |&place: &usize| row.names[place].parse().is_ok_and(|n: usize| n <= width);
        let is_data = own.iter().any(is_column_number) && !(i == 0 && row.counts_columns());
        let is_as_wide = |data: &Header| {
            (width..=width + 1).contains(&data.names.len()) && data.names.iter().any(|cell| is_number(cell))
        };
        let is_prose = !is_delimited && (width < 2 || !rows[i + 1..].iter().take(3).any(is_as_wide));
        (!is_data && !is_prose)
            .then_some((Rank { names: own.len(), is_delimited, heads_numbers, words }, row))
    };
    rows.iter().enumerate().filter_map(rank).collect()
}
