//! What the experiments on KRR share: the model on the circle, and exponents where nothing is random.

use rflab_core::statistics::slope;
use rflab_lab::prelude::*;
use rflab_regression::circle::Circle;

/// A printed ≍ fixes an exponent. Finite sizes cannot, so every such claim is read to one decimal.
pub const RESOLUTION: f64 = 0.05;

/// A kernel on the circle, and a measure ν_k.
#[derive(Clone, Copy, PartialEq, Record, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// Half the order of the density's zero.
    pub k: u32,
    /// The kernel's Sobolev order.
    pub s: f64,
}

impl Model {
    pub fn circle(self) -> Circle {
        Circle { k: self.k, s: self.s }
    }

    /// Its name in a figure.
    pub fn label(self) -> String {
        format!("$k = {}$, $s = {}$", self.k, self.s)
    }
}

/// Five sizes that double up to `top`, all even.
pub fn doublings(top: usize) -> Result<Vec<usize>> {
    ensure!(
        top >= 64 && top.is_power_of_two(),
        "the largest size must be a power of two from 64 on, not {top}"
    );
    Ok((0..5).rev().map(|halvings| top >> halvings).collect())
}

/// The least-squares slope in log-log.
pub fn log_slope(points: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    slope(points.into_iter().map(|(x, y)| (libm::log(x), libm::log(y))))
}

/// The slope in log-log between the last two of three or more rows. Its distance from the limit is
/// taken to be the change from the slope before, as it is if the slopes converge like 1/x.
pub fn exponent<T>(rows: &[T], point: impl Fn(&T) -> (f64, f64)) -> Estimate {
    let [before, last] = [3, 2].map(|back| log_slope(rows[rows.len() - back..][..2].iter().map(&point)));
    Estimate::within(last, last - before)
}

/// That exponent in each case, for a claim on all of them.
pub fn exponents<C, R>(rows: &Rows<C, R>, point: impl Fn(&Row<C, R>) -> (f64, f64)) -> Measured {
    rows.in_each_case(|case| exponent(case, &point))
}

/// a − b, with an interval that holds every such difference.
pub fn difference(a: Estimate, b: Estimate) -> Estimate {
    Estimate { value: a.value - b.value, low: a.low - b.high, high: a.high - b.low }
}

/// A slope in a sentence or a legend, to two decimals.
pub fn decimals(slope: f64) -> String {
    format!("{slope:.2}").replace("-0.00", "0.00").replace('-', "−")
}
