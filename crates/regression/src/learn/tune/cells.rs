//! What the cells alone suggest: numbers that stand for missing cells, and further coordinates, and a root.

use std::f64::consts::TAU;

use rflab_core::statistics::{largest, mean, smallest};

use crate::learn::sample::moments;
use crate::learn::{Derived, Frame, Map, Options, Values};

/// A sentinel is looked for among more distinct values than this.
const FEWEST_VALUES: usize = 10;
/// A value this many times the others' range away from them is a sentinel, whatever its digits.
const FAR: f64 = 5.0;
/// A column whose skewness exceeds this also enters by its logarithm, and such a target may be fitted by its root.
const SKEWED: f64 = 1.0;
/// From this many missing cells on, being missing is a coordinate.
const FLAGGED: usize = 3;
/// Dates fall at one point of a cycle if their mean on the unit circle is this long.
const ONE_PHASE: f64 = 0.95;

fn known(values: &[f64], rows: &[usize], sentinels: &[f64]) -> Vec<f64> {
    rows.iter().map(|&row| values[row]).filter(|x| !x.is_nan() && !sentinels.contains(x)).collect()
}

fn skewness(values: &[f64]) -> f64 {
    let (centre, spread) = moments(values);
    values.iter().map(|x| ((x - centre) / spread).powi(3)).sum::<f64>() / values.len() as f64
}

/// Whether a number is written with nines alone, as 999 and −99.9 are.
fn is_nines(value: f64) -> bool {
    value.abs() >= 99.0 && value.to_string().chars().all(|letter| matches!(letter, '9' | '-' | '.'))
}

/// Adds the numbers that stand for missing cells.
pub fn add_sentinels(frame: &Frame, options: &mut Options) {
    let rows = options.rows(frame);
    let inputs = options.inputs(frame).into_iter().map(|place| &frame.columns[place]);
    let numbers = inputs
        .filter(|input| matches!(input.1, Values::Numbers(_)))
        .map(|input| (input.0, input.1.numbers(), true));
    for (name, values, is_input) in numbers.chain([(frame.target.0, frame.target.1, false)]) {
        let mut levels = known(values, &rows, &options.sentinels(name));
        levels.sort_unstable_by(f64::total_cmp);
        levels.dedup();
        for is_high in [true, false, true, false] {
            let Some(last) = levels.len().checked_sub(1).filter(|&last| last >= FEWEST_VALUES) else { break };
            let (end, next) = if is_high { (last, last - 1) } else { (0, 1) };
            let (value, inner) = (levels[end], &levels[1..last]);
            let gap = (value - levels[next]).abs() / (levels[last - 1] - levels[1]);
            let is_code = is_nines(value) && (gap > 1.0 || value < 0.0 && levels[next] >= 0.0);
            // A far target may be a narrow peak, and a far input may be the end of a long tail.
            if is_code || is_input && gap > FAR && skewness(inner).abs() <= 2.0 * SKEWED {
                options.missing.push((name.to_owned(), levels.remove(end)));
            }
        }
    }
}

/// Whether the target has a long upper tail, and no negative value.
pub fn has_long_tail(frame: &Frame, options: &Options) -> bool {
    let target = known(frame.target.1, &options.rows(frame), &[]);
    target.iter().all(|&y| y >= 0.0) && skewness(&target) > SKEWED
}

/// Adds logarithms of skewed numbers, the cycles that dates cover twice, and flags for missing cells.
pub fn add_coordinates(frame: &Frame, options: &mut Options) {
    let rows = options.rows(frame);
    for place in options.inputs(frame) {
        let (name, values) = &frame.columns[place];
        for map in Map::DERIVED.into_iter().filter(|map| map.suits(values)) {
            let known = known(values.numbers(), &rows, &options.sentinels(name));
            let (low, high) = (smallest(known.iter().copied()), largest(known.iter().copied()));
            let is_useful = match map.period() {
                Some(period) => {
                    let part = |wave: fn(f64) -> f64| {
                        mean(&known.iter().map(|day| wave(TAU * day / period)).collect::<Vec<_>>())
                    };
                    high - low > 2.0 * period && part(libm::cos).hypot(part(libm::sin)) < ONE_PHASE
                }
                None if map == Map::Log => {
                    known.iter().any(|&x| low < x && x < high) && skewness(&known) > SKEWED
                }
                None => !known.is_empty() && rows.len() - known.len() >= FLAGGED,
            };
            if is_useful && !options.derived.iter().any(|own| own.column == *name && own.map == map) {
                options.derived.push(Derived { column: (*name).to_owned(), map, length: None });
            }
        }
    }
}
