//! Dates and times in their usual spellings, as days since the start of 1970.

use chrono::{Datelike, NaiveDate, NaiveTime, Timelike};

/// Spellings that can be read in one way only. A space stands for any of `-`, `/`, `.`, `,` and spaces.
const PLAIN: [&str; 6] = ["%Y %m %d", "%d %B %Y", "%B %d %Y", "%Y %B %d", "%d %B %y", "%B %d %y"];
const DAY_FIRST: [&str; 2] = ["%d %m %Y", "%d %m %y"];
const MONTH_FIRST: [&str; 2] = ["%m %d %Y", "%m %d %y"];
/// Spellings of a month, after a day 1 that is put before them.
const MONTHS: [&str; 3] = ["%d %Y %m", "%d %m %Y", "%d %B %Y"];
const TIMES: [&str; 4] = ["%H:%M:%S%.f", "%H:%M", "%I:%M:%S%.f %p", "%I:%M %p"];
const SECONDS_A_DAY: f64 = 86400.0;

/// What a cell may mean.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) struct Readings {
    /// With the day before the month, and after it. They are equal unless the spelling leaves that open.
    pub days: [Option<f64>; 2],
    /// Whether the spelling has the year last and the month as a number.
    pub needs_order: bool,
}

/// A date, a date with a time, a month, or a time of day. A time with an offset is taken to UTC.
pub(super) fn read(cell: &str) -> Option<Readings> {
    if cell.len() > 64 || !cell.contains(|letter: char| letter.is_ascii_digit()) {
        return None;
    }
    let (date, time) = match cell.find(':') {
        Some(colon) => {
            let (date, time) =
                cell.split_at(cell[..colon].trim_end_matches(|c: char| c.is_ascii_digit()).len());
            (date.trim_end_matches(['T', 't']), seconds(time)? / SECONDS_A_DAY)
        }
        None => (cell, 0.0),
    };
    let mut words: Vec<&str> =
        date.split(['-', '/', '.', ',', ' ']).filter(|word| !word.is_empty()).collect();
    if words.first().is_some_and(|word| word.parse::<chrono::Weekday>().is_ok()) {
        words.remove(0);
    }
    let parse = |text: &str, formats: &[&str]| {
        // %Y would take 24 for a year of antiquity.
        let mut dates = formats.iter().filter_map(|format| NaiveDate::parse_from_str(text, format).ok());
        let date = dates.find(|date| (1000..=2999).contains(&date.year()))?;
        Some(f64::from(date.num_days_from_ce() - NaiveDate::default().num_days_from_ce()) + time)
    };
    let text = words.join(" ");
    let plain = match words.len() {
        0 => Some(time),
        2 => parse(&format!("1 {text}"), &MONTHS),
        3 => parse(&text, &PLAIN),
        _ => return None,
    };
    if plain.is_some() || words.len() != 3 {
        return plain.map(|_| Readings { days: [plain; 2], needs_order: false });
    }
    // A year of one digit is a version or a section, as in 1.2.3. Nobody writes the month first with points.
    let month_first = parse(&text, &MONTH_FIRST).filter(|_| !date.contains('.'));
    let days = [parse(&text, &DAY_FIRST), month_first];
    (words[2].len() > 1 && days != [None; 2]).then_some(Readings { days, needs_order: true })
}

/// The seconds from midnight in UTC.
fn seconds(time: &str) -> Option<f64> {
    let time = time.trim_end_matches("UTC").trim_end_matches("GMT").trim_end_matches(['Z', 'z', ' ']);
    let (clock, offset) = time.split_at(time.find(['+', '-']).unwrap_or(time.len()));
    let clock = TIMES.iter().find_map(|format| NaiveTime::parse_from_str(clock.trim_end(), format).ok())?;
    let east = match offset.len() {
        0 => 0,
        3 => 3600 * offset.parse::<i32>().ok()?,
        _ => offset.parse::<chrono::FixedOffset>().ok()?.local_minus_utc(),
    };
    Some(
        f64::from(clock.num_seconds_from_midnight()) + f64::from(clock.nanosecond()) * 1e-9 - f64::from(east),
    )
}
