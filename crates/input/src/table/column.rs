//! One column's cells, and what their commas and points mean.

use super::error::quoted;
use super::number::{self, COMMA, MARKS, POINT};

/// The cells' text, and their numbers once the decimal mark is settled.
#[derive(Clone, Debug, Default)]
pub(super) struct Column {
    text: String,
    /// Where each cell ends in `text`.
    ends: Vec<u32>,
    /// NaN where the cell is empty or a word.
    pub values: Vec<f64>,
    /// A row whose number could be read in two ways, and why.
    pub doubt: Option<(usize, String)>,
}

/// What a column's cells show of its decimal mark. Each array has, for each mark, the first such row.
#[derive(Default)]
struct Evidence {
    /// The mark can only be decimal: 0.5, 1.25, 1,234.5.
    decimal: [Option<usize>; 2],
    /// It can only separate thousands: 1,234,567 or 1,234.5.
    thousands: [Option<usize>; 2],
    /// It could do either: 1,234.
    either: [Option<usize>; 2],
    /// Whether there are numbers with no mark under 1000, and from there on.
    unmarked: [bool; 2],
    numbers: usize,
}

impl Column {
    pub fn push(&mut self, cell: &str) {
        self.text.push_str(cell);
        self.ends.push(self.text.len() as u32);
    }

    pub fn cell(&self, row: usize) -> &str {
        let start = row.checked_sub(1).map_or(0, |above| self.ends[above]);
        &self.text[start as usize..self.ends[row] as usize]
    }

    pub fn cells(&self) -> impl Iterator<Item = &str> {
        (0..self.ends.len()).map(|row| self.cell(row))
    }

    pub fn truncate(&mut self, rows: usize) {
        self.ends.truncate(rows);
        self.values.truncate(rows);
    }

    /// Reads the cells as numbers with a decimal point, and notes what they show.
    fn survey(&mut self) -> Evidence {
        let mut seen = Evidence::default();
        let read = |(row, cell): (usize, &str)| {
            // Once the point is known to be decimal, a plain number shows nothing new.
            if seen.decimal[POINT].is_some()
                && let Some(value) = cell.parse().ok().filter(|x: &f64| x.is_finite())
            {
                seen.numbers += 1;
                return value;
            }
            let point = number::read(cell, POINT);
            let has = MARKS.map(|mark| cell.bytes().any(|byte| byte == mark as u8));
            let comma = number::read(cell, COMMA);
            let Some(value) = point.or(comma) else { return f64::NAN };
            seen.numbers += 1;
            seen.unmarked[usize::from(value.abs() >= 1000.0)] |= has == [false; 2];
            for mark in [POINT, COMMA].into_iter().filter(|&mark| has[mark]) {
                let readings = [point, comma];
                let rows = match (readings[mark], readings[1 - mark]) {
                    (Some(_), Some(_)) => &mut seen.either,
                    (Some(_), None) => &mut seen.decimal,
                    (None, _) => &mut seen.thousands,
                };
                rows[mark].get_or_insert(row);
            }
            point.unwrap_or(f64::NAN)
        };
        self.values = self.cells().enumerate().map(read).collect();
        seen
    }

    /// The decimal mark, or the row that leaves it in doubt. `shown` has the marks that columns prove.
    fn mark(&self, seen: &Evidence, shown: [bool; 2], separator: u8) -> Result<usize, (usize, String)> {
        let clash = |a: usize, b: usize| {
            let (earlier, later) = (quoted(self.cell(a.min(b))), quoted(self.cell(a.max(b))));
            let advice = "use one decimal mark, and no thousands separator";
            (a.max(b), format!("{later} stands in one column with {earlier}; {advice}"))
        };
        for mark in [POINT, COMMA] {
            let Some(proof) = seen.proof(mark) else { continue };
            let stray = seen.either[1 - mark].filter(|_| seen.thousands[1 - mark].is_none());
            return seen.proof(1 - mark).or(stray).map_or(Ok(mark), |other| Err(clash(proof, other)));
        }
        let (mark, row) = match seen.either {
            [None, None] => return Ok(POINT),
            [Some(a), Some(b)] => return Err(clash(a, b)),
            [Some(row), None] => (POINT, row),
            [None, Some(row)] => (COMMA, row),
        };
        // Those who write decimal commas separate cells by semicolons or tabs, and seldom by commas.
        let is_customary = mark == if separator == b';' { COMMA } else { POINT };
        let is_certain = is_customary && separator == b',';
        // 981 beside 1.018 looks like thousands, unless 1500 stands there too.
        let looks_grouped = seen.unmarked == [true, false];
        match (shown[mark], shown[1 - mark]) {
            (true, false) => Ok(mark),
            (false, true) if !is_certain && !seen.unmarked[1] => Ok(1 - mark),
            (true, true) | (false, false) if is_certain || is_customary && !looks_grouped => Ok(mark),
            _ => {
                let (name, cell) = (["point", "comma"][mark], quoted(self.cell(row)));
                let advice = "remove it if it separates thousands, or else write a fourth decimal";
                Err((row, format!("the {name} in {cell} can be read in two ways; {advice}")))
            }
        }
    }
}

impl Evidence {
    /// A row that can be read under this decimal mark alone.
    fn proof(&self, mark: usize) -> Option<usize> {
        self.decimal[mark].or(self.thousands[1 - mark])
    }
}

/// Gives each column its numbers. Its own cells decide the mark; then the other columns; then the separator.
pub(super) fn read_numbers(columns: &mut [Column], separator: u8) {
    let evidence: Vec<Evidence> = columns.iter_mut().map(Column::survey).collect();
    let numeric =
        || evidence.iter().zip(&*columns).filter(|(seen, column)| 2 * seen.numbers > column.ends.len());
    let shown = [POINT, COMMA].map(|mark| numeric().any(|(seen, _)| seen.proof(mark).is_some()));
    for (column, seen) in columns.iter_mut().zip(&evidence) {
        match column.mark(seen, shown, separator) {
            Ok(POINT) => {}
            Ok(mark) => {
                column.values =
                    column.cells().map(|cell| number::read(cell, mark).unwrap_or(f64::NAN)).collect()
            }
            Err(doubt) => column.doubt = Some(doubt),
        }
    }
}
