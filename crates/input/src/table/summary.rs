//! Last rows that sum up the others, known by their numbers in any language.
//!
//! Such a row holds one statistic of each column: the sum, mean, count, deviation, variance, an
//! extreme or a quartile. An observation may be so too, as the centre or the corner of a grid is.
//! So each agreement gets the chance that it is an accident, and the product must be small.

use std::collections::HashSet;
use std::f64::consts::PI;

use super::column::Column;
use super::number::rounding;

/// The most rows of one summary. pandas' `describe` has 8.
const MOST_ROWS: usize = 12;
/// Rows are a summary if observations would agree as well with less than this chance.
const ACCIDENT: f64 = 3e-5;
/// A row has many statistics to agree with by accident, though they are not independent.
const CHOICES: f64 = 4.0;
/// The statistics that are tried. A spreadsheet's last row may mix the first `MIXED`.
const STATISTICS: usize = 12;
const MIXED: usize = 3;
/// The column's own rounding is judged by this many of its first numbers.
const SAMPLE: usize = 20;

/// The number of rows above the summary; all of them if there is none.
pub(super) fn observations(columns: &[Column], mut rows: usize) -> usize {
    // A statistic may take in the summary rows above it, so the shortest summary goes first.
    while let Some(start) = (3..rows).rev().take(MOST_ROWS).find(|&start| is_summary(columns, start, rows)) {
        rows = start;
    }
    rows
}

fn is_summary(columns: &[Column], start: usize, end: usize) -> bool {
    // A column that goes on in equal steps shows observations. One step may be a count, after 0, …, n − 1.
    let goes_on = |column: &Column| {
        let steps = || column.values[start - 2..start + 2].windows(2).map(|pair| pair[1] - pair[0]);
        steps().zip(steps().skip(1)).all(|(a, b)| (a - b).abs() < 1e-9 * a.abs())
    };
    if end > start + 1 && columns.iter().any(goes_on) {
        return false;
    }
    let chances = (start..end).map(|row| chance_of_row(columns, start, row));
    chances.product::<Option<f64>>().is_some_and(|chance| chance < ACCIDENT)
}

/// `None` unless the row's numbers are a statistic of the first `start` rows, or of all above it.
fn chance_of_row(columns: &[Column], start: usize, row: usize) -> Option<f64> {
    let (numbers, others): (Vec<_>, Vec<_>) = columns.iter().partition(|column| !column.values[row].is_nan());
    let is_label = |column: &&Column| column.cells().take(start).all(|cell| cell != column.cell(row));
    let label = others.into_iter().find(is_label);
    (numbers.len() + usize::from(label.is_some()) >= 2).then_some(())?;
    let least = |chances: &[Option<f64>]| chances.iter().flatten().copied().reduce(f64::min);
    let against = |rows: usize| {
        let (mut same, mut mixed) = ([Some(1.0); STATISTICS], label.map(|_| 1.0));
        for column in &numbers {
            let own = chances(column.values[row], &column.values[..rows], label.is_some());
            same = std::array::from_fn(|i| Some(same[i]? * own[i]?));
            mixed = mixed.zip(least(&own[..MIXED])).map(|(a, b)| a * b * MIXED as f64);
            least(&same).or(mixed)?;
        }
        least(&[least(&same), mixed])
    };
    let chance = against(start).or_else(|| (row > start).then(|| against(row))?)?;

    // A new word, or a first gap, is as rare as new words were above it. Its repetition is no surprise.
    let label = label.filter(|column| (start..row).all(|above| column.cell(above) != column.cell(row)));
    let words = |column: &Column| {
        let cells = column.cells().zip(&column.values).take(start);
        cells.filter_map(|(cell, value)| value.is_nan().then_some(cell)).collect::<HashSet<_>>().len()
    };
    Some(CHOICES * chance * label.map_or(1.0, |column| (words(column) + 1) as f64 / (start + 1) as f64))
}

/// For each statistic that `value` agrees with, the chance that an observation would.
fn chances(value: f64, above: &[f64], is_labelled: bool) -> [Option<f64>; STATISTICS] {
    let numbers = || above.iter().copied().filter(|x| !x.is_nan());
    let Some(first) = numbers().next() else { return [Some(1.0); STATISTICS] };
    let own = rounding(value) * (1.0 + 1e-9) + 1e-12 * value.abs();
    let (mut n, mut shifted, mut squares, mut low, mut high) = (0.0, 0.0, 0.0, first, first);
    let (mut less, mut near, mut equal) = (0.0, 0.0, 0.0);
    for x in numbers() {
        (n, shifted, squares) = (n + 1.0, shifted + (x - first), squares + (x - first) * (x - first));
        (low, high) = (low.min(x), high.max(x));
        less += f64::from(x < value - own);
        near += f64::from((x - value).abs() <= own);
        equal += f64::from(x == value);
    }
    let (mean, scatter) = (first + shifted / n, (squares - shifted * shifted / n).max(0.0));
    let variances = [scatter / (n - 1.0).max(1.0), scatter / n];
    let spread = variances[0].sqrt().max(own);

    // A spreadsheet computes with more digits than it saves. Whole numbers are exact.
    let finest = numbers().take(SAMPLE).map(rounding).fold(0.5, f64::min);
    let hidden = if is_labelled && finest < 0.5 { finest } else { 0.0 };
    // Designs have centres, and a column that counts goes on to its own count.
    let is_designed = (value - (low + high) / 2.0).abs() <= own || value == n && (value - high).abs() <= 1.0;
    let moment = |statistic: f64, slack: f64| {
        // Observations are given Cauchy's law, whose tails are heavy.
        let density = spread / (PI * (spread * spread + (value - mean).powi(2)));
        let chance = if is_designed || equal > 0.0 {
            1.0
        } else {
            2.0 * slack.max(own) * density.max(near / (2.0 * own * n))
        };
        ((value - statistic).abs() <= slack).then_some(chance.min(1.0))
    };
    let average = |statistic| moment(statistic, own + 2.0 * hidden / n.sqrt());
    // Without a label, an extreme or a quartile may well be a point of a grid.
    let of_rank = if is_labelled && equal <= 1.0 && !is_designed { ((near + 3.0) / n).min(1.0) } else { 1.0 };
    let quartile =
        |fraction: f64| (less - 1.0..=less + near + 1.0).contains(&(fraction * n)).then_some(of_rank);
    let extreme = |end: f64| ((value - end).abs() <= own).then_some(of_rank);
    [
        moment(mean * n, own + 2.0 * hidden * n.sqrt()),
        average(mean),
        moment(n, 0.0),
        average(variances[0].sqrt()),
        average(variances[1].sqrt()),
        average(variances[0]),
        average(variances[1]),
        extreme(low),
        quartile(0.25),
        quartile(0.5),
        quartile(0.75),
        extreme(high),
    ]
}
