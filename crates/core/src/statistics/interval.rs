//! A measured value with the interval that a verdict is taken from.

use serde::{Deserialize, Serialize};

use super::{largest, mean, median, quantile, smallest};
use crate::random::Stream;
use crate::roots::bisect;

/// The chance left outside each end of a 95% interval.
const TAIL: f64 = 0.025;
const RESAMPLES: usize = 1000;

/// A value, and an interval around it: 95% over seeds, or a numerical error bound.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Estimate {
    /// The best single figure.
    pub value: f64,
    /// The interval's lower end.
    pub low: f64,
    /// The interval's upper end.
    pub high: f64,
}

impl Estimate {
    /// A count, or another value with no error at all.
    pub fn exact(value: f64) -> Self {
        Self::within(value, 0.0)
    }

    /// A computed value with a bound on its absolute error.
    pub fn within(value: f64, error: f64) -> Self {
        Self { value, low: value - error.abs(), high: value + error.abs() }
    }

    /// A computed value with a bound on its relative error.
    pub fn relative(value: f64, error: f64) -> Self {
        Self::within(value, value * error)
    }

    /// The median, with the whole range of the values: for a claim about every one of them.
    pub fn range(values: &[f64]) -> Self {
        Self {
            value: median(values),
            low: smallest(values.iter().copied()),
            high: largest(values.iter().copied()),
        }
    }

    /// The mean of independent values, with its bootstrap interval.
    pub fn mean(values: &[f64]) -> Self {
        Self::bootstrap(values, |sample| mean(&sample.iter().map(|&&value| value).collect::<Vec<_>>()))
    }

    /// A statistic of independent records, with the 95% percentile interval of its resamples.
    ///
    /// The resamples come from a fixed stream, so the interval depends on the records alone.
    pub fn bootstrap<T>(records: &[T], statistic: impl Fn(&[&T]) -> f64) -> Self {
        let mut stream = Stream::new(0, &["bootstrap"]);
        let value = statistic(&records.iter().collect::<Vec<_>>());
        let resampled: Vec<f64> = (0..RESAMPLES)
            .map(|_| {
                statistic(&records.iter().map(|_| &records[stream.index(records.len())]).collect::<Vec<_>>())
            })
            .collect();
        let (low, high) = (quantile(&resampled, TAIL), quantile(&resampled, 1.0 - TAIL));
        Self { value, low: smallest([low, value]), high: largest([high, value]) }
    }

    /// The fraction of independent events that happened, with the 95% interval of Clopper and Pearson.
    pub fn probability(events: impl IntoIterator<Item = bool>) -> Self {
        let (hits, count) =
            events.into_iter().fold((0, 0), |(hits, count), hit| (hits + u32::from(hit), count + 1));
        let value = f64::from(hits) / f64::from(count);
        Self { value, low: least_chance(hits, count), high: 1.0 - least_chance(count - hits, count) }
    }

    /// The image under a monotone function.
    pub fn map(self, f: impl Fn(f64) -> f64) -> Self {
        let ends = [f(self.low), f(self.high)];
        Self { value: f(self.value), low: smallest(ends), high: largest(ends) }
    }
}

/// The chance p at which `hits` or more of `count` events have the probability `TAIL`.
fn least_chance(hits: u32, count: u32) -> f64 {
    if hits == 0 {
        return 0.0;
    }
    let ln_factorial = |k: u32| libm::lgamma(f64::from(k) + 1.0);
    let at_least = |p: f64| -> f64 {
        let ln_choose = |k| ln_factorial(count) - ln_factorial(k) - ln_factorial(count - k);
        (hits..=count)
            .map(|k| (ln_choose(k) + f64::from(k) * p.ln() + f64::from(count - k) * (-p).ln_1p()).exp())
            .sum()
    };
    bisect([0.0, 1.0], 45, |p| at_least(p) < TAIL)[0]
}
