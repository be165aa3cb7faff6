//! How numbers are spelled: with a decimal point or comma, thousands set apart, `D` exponents, percent.

/// The decimal marks. Under each, the other one separates thousands.
pub(super) const MARKS: [char; 2] = ['.', ','];
pub(super) const POINT: usize = 0;
pub(super) const COMMA: usize = 1;

/// What separates thousands under either mark: three kinds of space, and the Swiss apostrophes.
const SPACERS: [char; 5] = [' ', '\u{a0}', '\u{202f}', '\'', '’'];

/// The finite number in a cell, if `MARKS[mark]` is the decimal mark.
pub(super) fn read(cell: &str, mark: usize) -> Option<f64> {
    let plain = if mark == POINT || !cell.contains('.') { cell.parse().ok() } else { None };
    plain.or_else(|| respelled(cell, mark)?.parse().ok()).filter(|value: &f64| value.is_finite())
}

/// The number in a cell, under either mark.
pub(super) fn read_any(cell: &str) -> Option<f64> {
    read(cell, POINT).or_else(|| read(cell, COMMA))
}

/// A cell in the spelling that Rust reads.
fn respelled(cell: &str, mark: usize) -> Option<String> {
    let unsigned = cell.strip_prefix(['-', '−', '+']).unwrap_or(cell);
    let is_spacer = |letter: char| letter == MARKS[1 - mark] || SPACERS.contains(&letter);
    let (digits, percent) =
        unsigned.strip_suffix('%').map_or((unsigned, ""), |rest| (rest.trim_end(), "e-2"));
    let end = digits.find(|letter: char| !letter.is_ascii_digit() && !is_spacer(letter));
    let (whole, rest) = digits.split_at(end.unwrap_or(digits.len()));
    if let Some((first, later)) = whole.split_once(is_spacer) {
        let leads = (1..=3).contains(&first.len()) && !first.starts_with('0');
        let ends = rest.is_empty() || rest.starts_with(MARKS[mark]);
        (leads && ends && later.split(is_spacer).all(|group| group.len() == 3)).then_some(())?;
    }
    let has_fraction = rest.starts_with(MARKS[mark]);
    (has_fraction || !whole.is_empty()).then_some(())?;

    let mut plain = String::from(if cell.starts_with(['-', '−']) { "-" } else { "" });
    plain.extend(whole.chars().filter(char::is_ascii_digit));
    for letter in rest.chars() {
        plain.push(match letter {
            _ if letter == MARKS[mark] => '.',
            // Fortran's exponent of a double. Without a fraction, 5D3 is more likely a name.
            'D' | 'd' if has_fraction => 'e',
            '−' => '-',
            '0'..='9' | 'e' | 'E' | '+' | '-' => letter,
            _ => return None,
        });
    }
    Some(plain + percent)
}

/// Half a unit of a number's last digit that is not zero, and 1/2 at most.
pub(super) fn rounding(value: f64) -> f64 {
    let text = format!("{:e}", value.abs());
    let (digits, exponent) = text.split_once('e').unwrap_or_default();
    let last = exponent.parse().unwrap_or(0) - digits.len().saturating_sub(2) as i32;
    0.5 * libm::exp10(last.min(0).into())
}
