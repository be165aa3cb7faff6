//! Linear least-squares fits of a few terms.

use super::mean;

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

    /// Modified Gram–Schmidt on [columns, values]: a bootstrap makes thousands of these tiny fits.
    fn of_columns(mut columns: Vec<Vec<f64>>, values: Vec<f64>) -> Self {
        let dot = |x: &[f64], y: &[f64]| x.iter().zip(y).map(|(x, y)| x * y).sum::<f64>();
        let count = columns.len();
        let floors: Vec<f64> = columns.iter().map(|column| 1e-26 * dot(column, column)).collect();
        columns.push(values);
        let mut shares = vec![vec![0.0; count + 1]; count];
        for k in 0..count {
            let (done, later) = columns.split_at_mut(k + 1);
            let square =
                Some(dot(&done[k], &done[k])).filter(|&square| square > floors[k]).unwrap_or(f64::NAN);
            for (column, share) in later.iter_mut().zip(&mut shares[k][k + 1..]) {
                *share = dot(&done[k], column) / square;
                column.iter_mut().zip(&done[k]).for_each(|(entry, along)| *entry -= *share * along);
            }
        }
        let mut coefficients = vec![0.0; count];
        for k in (0..count).rev() {
            coefficients[k] = shares[k][count] - dot(&shares[k][k + 1..count], &coefficients[k + 1..]);
        }
        let squares: Vec<f64> = columns[count].iter().map(|rest| rest * rest).collect();
        Self { coefficients, residual: mean(&squares).sqrt() }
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
