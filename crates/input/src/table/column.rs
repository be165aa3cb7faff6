//! One column's cells, and what their commas and points mean.

use super::error::quoted;

const MARKS: [char; 2] = ['.', ','];
const MARK_NAMES: [&str; 2] = ["point", "comma"];

/// A cell without its padding, or the quotes that a space after the separator leaves in it.
pub(super) fn unpadded(cell: &str) -> &str {
    let cell = cell.trim();
    cell.strip_prefix('"').and_then(|rest| rest.strip_suffix('"')).map_or(cell, str::trim)
}

/// The finite number in a cell, with either decimal mark.
pub(super) fn number(cell: &str) -> Option<f64> {
    let respelled =
        || cell.contains([',', '−']).then(|| cell.replace(',', ".").replace('−', "-").parse().ok()).flatten();
    cell.parse().ok().or_else(respelled).filter(|value: &f64| value.is_finite())
}

/// A number without its thousands separators, if they can be nothing else: 1,234.5 or 1.234,5, or with
/// no-break spaces.
fn ungrouped(cell: &str) -> Option<String> {
    let separator = cell.chars().find(|letter| matches!(letter, ',' | '.' | '\u{a0}' | '\u{202f}'))?;
    let decimal = cell.find(|letter| letter != separator && MARKS.contains(&letter));
    let (whole, fraction) = cell.split_at(decimal.or((!MARKS.contains(&separator)).then_some(cell.len()))?);
    let (first, later) = whole.split_once(separator)?;
    let is_grouped = later.split(separator).all(|group| is_grouping(first, group));
    is_grouped.then(|| whole.replace(separator, "") + fraction).filter(|plain| number(plain).is_some())
}

/// Whether these could be the first and a later group of a number's digits.
fn is_grouping(first: &str, later: &str) -> bool {
    let first = first.trim_start_matches(['-', '+', '−']);
    let are_digits = first.bytes().chain(later.bytes()).all(|byte| byte.is_ascii_digit());
    are_digits && (1..=3).contains(&first.len()) && !first.starts_with('0') && later.len() == 3
}

/// Whether the mark in a number could also separate thousands, as in 1,234 but not 0,234 or 1,23.
fn could_group(cell: &str, mark: char) -> bool {
    cell.split_once(mark).is_some_and(|(first, later)| is_grouping(first, later))
}

/// For the point and the comma, whether a whole table leaves no doubt that it is a decimal mark.
#[derive(Clone, Copy, Debug)]
pub(super) struct Decimals([bool; 2]);

impl Decimals {
    /// Cells that can be read in one way only decide. Without any, the separator's custom does.
    pub fn of(columns: &[Column], separator: u8) -> Self {
        let [point, comma] = [0, 1].map(|mark| columns.iter().any(|column| column.is_decimal[mark]));
        Self(match separator {
            b';' => [point && !comma, !point],
            _ => [point || !comma, comma && !point],
        })
    }
}

/// Numbers take 8 bytes a cell; only the other cells keep their text.
#[derive(Debug, Default)]
pub(super) struct Column {
    /// NaN where the cell is empty or a word.
    values: Vec<f64>,
    words: String,
    /// The row of each word, and where it ends in `words`.
    word_ends: Vec<(u32, u32)>,
    /// For each mark, the first number that has it, with its row.
    first_with: [Option<(usize, String)>; 2],
    /// For each mark, whether some number has it where it cannot separate thousands.
    is_decimal: [bool; 2],
}

impl Column {
    pub fn push(&mut self, cell: &str) {
        let row = self.values.len();
        let value = number(cell);
        if value.is_none()
            && let Some(plain) = ungrouped(cell)
        {
            return self.push(&plain);
        }
        self.values.push(value.unwrap_or(f64::NAN));
        if value.is_some() {
            if let Some(byte) = cell.bytes().find(|byte| matches!(byte, b'.' | b',')) {
                let mark = usize::from(byte == b',');
                self.first_with[mark].get_or_insert_with(|| (row, cell.to_owned()));
                self.is_decimal[mark] = self.is_decimal[mark] || !could_group(cell, MARKS[mark]);
            }
        } else if !cell.is_empty() {
            self.words.push_str(cell);
            self.word_ends.push((row as u32, self.words.len() as u32));
        }
    }

    pub fn values(&self) -> &[f64] {
        &self.values
    }

    /// The first row whose cell is neither a number nor empty.
    pub fn first_word(&self) -> Option<usize> {
        self.word_ends.first().map(|&(row, _)| row as usize)
    }

    pub fn text(&self, row: usize) -> String {
        match self.word_ends.binary_search_by_key(&row, |&(row, _)| row as usize) {
            Ok(word) => {
                let start = word.checked_sub(1).map_or(0, |before| self.word_ends[before].1);
                self.words[start as usize..self.word_ends[word].1 as usize].to_owned()
            }
            Err(_) if self.values[row].is_nan() => String::new(),
            Err(_) => self.values[row].to_string(),
        }
    }

    /// The first row whose number could be read in two ways, and why.
    pub fn doubt(&self, decimals: Decimals) -> Option<(usize, String)> {
        if let [Some(point), Some(comma)] = &self.first_with {
            let (earlier, later) = if point.0 < comma.0 { (point, comma) } else { (comma, point) };
            let (first, second) = (quoted(&earlier.1), quoted(&later.1));
            let advice = "use one decimal mark, and no thousands separator";
            return Some((later.0, format!("{second} stands in one column with {first}; {advice}")));
        }
        let mark = self.first_with.iter().position(Option::is_some)?;
        let (row, cell) = self.first_with[mark].as_ref()?;
        (!self.is_decimal[mark] && !decimals.0[mark]).then(|| {
            let (name, cell) = (MARK_NAMES[mark], quoted(cell));
            let advice = "remove it if it separates thousands, or else write a fourth decimal";
            (*row, format!("the {name} in {cell} can be read in two ways; {advice}"))
        })
    }
}
