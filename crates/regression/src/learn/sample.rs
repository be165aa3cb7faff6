//! The data as the solvers see them: encoded, with copies merged, and in a random order.

use std::cmp::Ordering;

use rflab_core::dense::Mat;
use rflab_core::random::Stream;
use rflab_core::statistics::{largest, smallest};

use super::column::{Column, encode};
use super::kernel::select;
use super::{Frame, Options};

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

/// The root mean square of weighted values.
pub(super) fn root_mean_square(values: &[f64], weights: &[f64]) -> f64 {
    let size = largest(values.iter().map(|value| value.abs())).max(f64::MIN_POSITIVE);
    let squares: f64 =
        values.iter().zip(weights).map(|(value, weight)| weight * (value / size).powi(2)).sum();
    size * (squares / weights[..values.len()].iter().sum::<f64>()).sqrt()
}

/// A frame's inputs and its observations, as some options describe them.
pub(super) struct Encoded {
    pub columns: Vec<Column>,
    pub sample: Sample,
    /// Each row of the frame that repeats another, after the one that it repeats.
    pub copies: Vec<(usize, usize)>,
}

/// Distinct observations, in an order in which any leading part is a random subsample.
///
/// Rows that only repeat one another become one weighted observation. The fit is the same, but they
/// are left out together: otherwise each would predict its copy, and validation would reward overfitting.
#[derive(Clone)]
pub(super) struct Sample {
    pub points: Mat<f64>,
    /// The targets y, or their square roots.
    pub observed: Vec<f64>,
    pub has_roots: bool,
    /// The number of rows behind each observation.
    pub weights: Vec<f64>,
    /// Each observation's row in the frame.
    pub origins: Vec<usize>,
    /// The target's mean, or `None` for raw data.
    pub mean: Option<f64>,
    /// A power of two, so that dividing by it changes no digit.
    pub unit: f64,
    /// The number of rows that the mean is taken over.
    averaged: f64,
}

impl Encoded {
    pub fn new(frame: &Frame, options: &Options) -> Self {
        let rows = options.rows(frame);
        let columns = Column::all(frame, options, &rows);
        let inputs = columns.iter().zip(options.inputs(frame));
        let values: Vec<_> =
            inputs.map(|(column, place)| column.read(&frame.columns[place].1, &rows)).collect();
        let has_roots = options.root == Some(true);
        let y = rows.iter().map(|&row| frame.target.1[row]);
        let y: Vec<f64> = y.map(|y| if has_roots { y.sqrt() } else { y }).collect();
        let varying = columns.iter().zip(&values).filter(|(column, _)| !column.is_constant());
        let (mut distinct, copies) = distinct_rows(&varying.map(|(_, x)| &x[..]).collect::<Vec<_>>(), &y);
        Stream::new(options.seed, &["rows"]).shuffle(&mut distinct);
        let (places, weights): (Vec<usize>, Vec<f64>) = distinct.into_iter().unzip();
        let mut sample = Sample {
            points: encode(&columns, &values, &places),
            observed: places.iter().map(|&place| y[place]).collect(),
            has_roots,
            weights,
            origins: places.iter().map(|&place| rows[place]).collect(),
            mean: (!options.raw).then(|| moments(&y).0),
            unit: 1.0,
            averaged: y.len() as f64,
        };
        sample.choose_unit();
        Self { columns, sample, copies: copies.into_iter().map(|(a, b)| (rows[a], rows[b])).collect() }
    }
}

impl Sample {
    pub fn len(&self) -> usize {
        self.observed.len()
    }

    /// The number of rows, copies included.
    pub fn rows(&self) -> f64 {
        self.weights.iter().sum()
    }

    pub fn intercept(&self) -> f64 {
        self.mean.unwrap_or(0.0)
    }

    /// What the solvers fit: (y − intercept) / unit.
    pub fn target(&self, observation: usize) -> f64 {
        (self.observed[observation] - self.intercept()) / self.unit
    }

    /// How far the intercept falls when an observation is left out, over the unit.
    pub fn shift(&self, observation: usize) -> f64 {
        let (weight, count) = (self.weights[observation], self.averaged);
        if self.mean.is_some() && weight < count {
            weight * self.target(observation) / (count - weight)
        } else {
            0.0
        }
    }

    /// Some observations, with the same intercept and unit.
    pub fn select(&self, chosen: &[usize]) -> Self {
        Self {
            points: select(&self.points, chosen),
            observed: chosen.iter().map(|&i| self.observed[i]).collect(),
            weights: chosen.iter().map(|&i| self.weights[i]).collect(),
            origins: chosen.iter().map(|&i| self.origins[i]).collect(),
            ..*self
        }
    }

    /// The first `count` observations, or all of them.
    pub fn head(&self, count: usize) -> Self {
        self.select(&(0..count.min(self.len())).collect::<Vec<_>>())
    }

    /// The same with an intercept and a unit of its own.
    pub fn centred(mut self) -> Self {
        let (first, rows) = (self.observed[0], self.rows());
        let sum: f64 = self.observed.iter().zip(&self.weights).map(|(y, weight)| weight * (y - first)).sum();
        (self.mean, self.averaged) = (self.mean.map(|_| first + sum / rows), rows);
        self.choose_unit();
        self
    }

    fn choose_unit(&mut self) {
        let size = largest(self.observed.iter().map(|y| (y - self.intercept()).abs()));
        self.unit = if size.is_normal() { libm::ldexp(1.0, libm::ilogb(size)) } else { 1.0 };
    }
}

/// Each distinct row with its number of copies, and the pairs of a row and a copy. Rows at one point
/// whose targets differ are measurements in their own right, and stay apart.
#[expect(clippy::type_complexity, reason = "two lists of pairs")]
fn distinct_rows(varying: &[&[f64]], y: &[f64]) -> (Vec<(usize, f64)>, Vec<(usize, usize)>) {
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
    let (mut rows, mut copies) = (Vec::with_capacity(y.len()), Vec::new());
    for group in order.chunk_by(|a, b| by_point(a, b).is_eq()) {
        if y[group[0].1] == y[group[group.len() - 1].1] {
            rows.push((group[0].1, group.len() as f64));
            copies.extend(group[1..].iter().map(|copy| (group[0].1, copy.1)));
        } else {
            rows.extend(group.iter().map(|&(_, row)| (row, 1.0)));
        }
    }
    (rows, copies)
}
