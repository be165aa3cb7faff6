//! Linear least-squares fits of a few terms.

use crate::gram_schmidt::{normalise, orthogonalise};
use crate::simd::{add_multiple, dot};

/// A column with less than this fraction of its length outside the span of the others is their sum, to rounding.
const DEPENDENT: f64 = 1e-13;

/// The least-squares fit of y ≈ Σ coefficientsₖ · terms(x)ₖ.
#[derive(Clone, Debug, PartialEq)]
pub struct Fit {
    /// One for each term; NaN if the data cannot tell the terms apart.
    pub coefficients: Vec<f64>,
    /// The root mean square of what the fit leaves over.
    pub residual: f64,
}

impl Fit {
    /// Fits the pairs (x, y). For a line, `terms` is `|x| [1.0, x]`.
    pub fn new<T: AsRef<[f64]>>(
        points: impl IntoIterator<Item = (f64, f64)>,
        terms: impl Fn(f64) -> T,
    ) -> Self {
        let (rows, values): (Vec<T>, Vec<f64>) = points.into_iter().map(|(x, y)| (terms(x), y)).unzip();
        let count = terms(1.0).as_ref().len();
        Self::of_columns(
            (0..count).map(|k| rows.iter().map(|row| row.as_ref()[k]).collect()).collect(),
            values,
        )
    }

    /// By Gram–Schmidt on [columns, values]: a bootstrap makes thousands of these tiny fits.
    fn of_columns(columns: Vec<Vec<f64>>, mut values: Vec<f64>) -> Self {
        let (mut units, mut triangle) = (Vec::new(), Vec::new());
        for mut column in columns {
            let (floor, mut parts) = (DEPENDENT * dot(&column, &column).sqrt(), Vec::new());
            orthogonalise(&mut column, &units, |part| parts.push(part));
            parts.push(Some(normalise(&mut column)).filter(|&length| length > floor).unwrap_or(f64::NAN));
            units.push(column);
            triangle.push(parts);
        }
        let mut coefficients = Vec::new();
        orthogonalise(&mut values, &units, |part| coefficients.push(part));
        for (k, column) in triangle.iter().enumerate().rev() {
            let coefficient = coefficients[k] / column[k];
            add_multiple(&mut coefficients[..k], -coefficient, column);
            coefficients[k] = coefficient;
        }
        if coefficients.iter().any(|coefficient| coefficient.is_nan()) {
            coefficients.fill(f64::NAN);
            return Self { coefficients, residual: f64::NAN };
        }
        Self { coefficients, residual: (dot(&values, &values) / values.len() as f64).sqrt() }
    }

    /// The fitted value where the terms have these values.
    pub fn at(&self, terms: &[f64]) -> f64 {
        self.coefficients.iter().zip(terms).map(|(coefficient, term)| coefficient * term).sum()
    }
}

/// The slope of the least-squares line through the pairs (x, y).
pub fn slope(points: impl IntoIterator<Item = (f64, f64)>) -> f64 {
    Fit::new(points, |x| [1.0, x]).coefficients[1]
}
