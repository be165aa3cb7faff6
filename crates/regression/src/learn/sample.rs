//! The data as the solvers see them: scaled, with copies merged, and in a random order.

use std::cmp::Ordering;

use rflab_core::dense::Mat;
use rflab_core::random::Stream;
use rflab_core::statistics::{largest, smallest};

use super::model::Column;
use super::{Data, Options};

/// The mean and the standard deviation, which is 0 if the values differ by rounding alone.
pub(super) fn moments(values: &[f64]) -> (f64, f64) {
    let (low, high) = (smallest(values.iter().copied()), largest(values.iter().copied()));
    let (range, count) = (high - low, values.len() as f64);
    let mean = low + values.iter().map(|value| value - low).sum::<f64>() / count;
    if range <= 4.0 * f64::EPSILON * high.abs() || range < 1e-290 {
        return (mean, 0.0);
    }
    // Dividing by the range keeps the squares from underflowing.
    (mean, range * (values.iter().map(|value| ((value - mean) / range).powi(2)).sum::<f64>() / count).sqrt())
}

/// Distinct observations, in an order in which any leading part is a random subsample.
///
/// Rows that only repeat one another become one weighted observation. The fit is the same, but they
/// are left out together: otherwise each would predict its copy, and validation would reward overfitting.
pub(super) struct Sample {
    pub points: Mat<f64>,
    /// (y − intercept) / unit.
    pub targets: Vec<f64>,
    /// The number of rows behind each observation.
    pub weights: Vec<f64>,
    /// How far the intercept falls when an observation is left out.
    pub shifts: Vec<f64>,
}

/// How the sample's numbers come from the user's.
pub(super) struct Scaling {
    pub columns: Vec<Column>,
    pub intercept: f64,
    /// A power of two, so that dividing by it changes no digit.
    pub unit: f64,
}

impl Scaling {
    pub fn of(data: &Data, raw: bool) -> Self {
        let column = |&(name, values): &(&str, &[f64])| {
            let (shift, spread) = if raw { (0.0, 1.0) } else { moments(values) };
            Column { name: name.to_owned(), shift, factor: if spread > 0.0 { 1.0 / spread } else { 0.0 } }
        };
        let intercept = if raw { 0.0 } else { moments(data.target.1).0 };
        let size = largest(data.target.1.iter().map(|y| (y - intercept).abs()));
        let unit = if size.is_normal() { libm::ldexp(1.0, libm::ilogb(size)) } else { 1.0 };
        Self { columns: data.columns.iter().map(column).collect(), intercept, unit }
    }
}

impl Sample {
    pub fn new(data: &Data, scaling: &Scaling, options: &Options) -> Self {
        let mut rows = distinct_rows(data, scaling);
        Stream::new(options.seed, &["rows"]).shuffle(&mut rows);
        let (y, count) = (data.target.1, data.target.1.len() as f64);
        let points = Mat::from_fn(rows.len(), data.columns.len(), |i, axis| {
            scaling.columns[axis].scaled(data.columns[axis].1[rows[i].0])
        });
        let targets: Vec<f64> =
            rows.iter().map(|&(row, _)| (y[row] - scaling.intercept) / scaling.unit).collect();
        let weights: Vec<f64> = rows.iter().map(|&(_, copies)| copies as f64).collect();
        let shift = |(y, &w): (&f64, &f64)| if options.raw || w == count { 0.0 } else { w * y / (count - w) };
        Self { shifts: targets.iter().zip(&weights).map(shift).collect(), points, targets, weights }
    }

    pub fn len(&self) -> usize {
        self.targets.len()
    }

    /// The number of rows, copies included.
    pub fn rows(&self) -> f64 {
        self.weights.iter().sum()
    }

    /// The first `count` observations, or all of them.
    pub fn head(&self, count: usize) -> Self {
        let count = count.min(self.len());
        Self {
            points: self.points.subrows(0, count).to_owned(),
            targets: self.targets[..count].to_vec(),
            weights: self.weights[..count].to_vec(),
            shifts: self.shifts[..count].to_vec(),
        }
    }
}

/// Each row with its number of copies. Rows at one point whose targets differ are measurements in
/// their own right, and stay apart.
fn distinct_rows(data: &Data, scaling: &Scaling) -> Vec<(usize, usize)> {
    let y = data.target.1;
    let varying = data.columns.iter().zip(&scaling.columns).filter(|(_, column)| column.factor > 0.0);
    let varying: Vec<&[f64]> = varying.map(|(column, _)| column.1).collect();
    // Adding zero makes −0 and 0 one number.
    let compare = |a: f64, b: f64| (a + 0.0).total_cmp(&(b + 0.0));
    let by_point = |a: &(f64, usize), b: &(f64, usize)| {
        let later = || varying.iter().map(|x| compare(x[a.1], x[b.1])).find(|order| order.is_ne());
        compare(a.0, b.0).then_with(|| later().unwrap_or(Ordering::Equal))
    };
    // The first coordinate travels with the row, and settles most comparisons without a look-up.
    let mut order: Vec<(f64, usize)> =
        (0..y.len()).map(|row| (varying.first().map_or(0.0, |x| x[row]), row)).collect();
    order.sort_unstable_by(|a, b| by_point(a, b).then_with(|| compare(y[a.1], y[b.1])));
    let mut rows = Vec::with_capacity(y.len());
    for group in order.chunk_by(|a, b| by_point(a, b).is_eq()) {
        if y[group[0].1] == y[group[group.len() - 1].1] {
            rows.push((group[0].1, group.len()));
        } else {
            rows.extend(group.iter().map(|&(_, row)| (row, 1)));
        }
    }
    rows
}
