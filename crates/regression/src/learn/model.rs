//! A fitted function, as it is stored and evaluated.

use rflab_core::Threads;
use rflab_core::dense::Mat;
use rflab_core::simd::vectorised;
use serde::{Deserialize, Serialize};

use super::kernel::{Kernel, Profile};
use super::{Error, check_positive};

/// Rows that are evaluated together, few enough to stay in the first cache.
const BLOCK: usize = 256;

/// An input of a model. Its value x enters as (x − shift) · factor.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Column {
    /// Its name in the data.
    pub name: String,
    /// The mean, or 0 for raw data.
    pub shift: f64,
    /// One over the standard deviation; 0 for a constant column, and 1 for raw data.
    pub factor: f64,
}

impl Column {
    pub(super) fn scaled(&self, value: f64) -> f64 {
        (value - self.shift) * self.factor
    }
}

/// f(x) = intercept + Σ coefficients\[j\] · K(scaled x, centres\[j\]).
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Model {
    /// The format's version, [`Model::VERSION`].
    pub version: u32,
    /// The name of what is predicted.
    pub target: String,
    /// The kernel's shape.
    pub kernel: Profile,
    /// The kernel's length, in the units of the scaled columns.
    pub length_scale: f64,
    /// The penalty that it was fitted with.
    pub lambda: f64,
    /// The target's mean, or 0 for raw data.
    pub intercept: f64,
    /// The inputs.
    pub columns: Vec<Column>,
    /// One for each centre.
    pub coefficients: Vec<f64>,
    /// Points in the scaled columns.
    pub centres: Vec<Vec<f64>>,
}

impl Model {
    /// The version of the stored form.
    pub const VERSION: u32 = 1;

    /// Whether the parts fit together, as they may not in a file that was edited.
    pub fn check(&self) -> Result<(), Error> {
        check_positive("the length scale", self.length_scale)?;
        let width = self.columns.len();
        let is_whole = self.centres.len() == self.coefficients.len()
            && self.centres.iter().all(|centre| centre.len() == width);
        if width > 0 && is_whole { Ok(()) } else { Err(Error::Shape) }
    }

    /// The value at each row. `columns` are in the order of [`Model::columns`].
    pub fn predict(&self, columns: &[&[f64]], threads: Threads) -> Result<Vec<f64>, Error> {
        self.check()?;
        if columns.len() != self.columns.len()
            || columns.iter().any(|column| column.len() != columns[0].len())
        {
            return Err(Error::Shape);
        }
        let kernel = Kernel { profile: self.kernel, length: self.length_scale };
        let mut predictions = vec![0.0; columns[0].len()];
        threads.for_each(&mut predictions.chunks_mut(BLOCK).collect::<Vec<_>>(), |block, sums| {
            let entry = |i, axis: usize| self.columns[axis].scaled(columns[axis][block * BLOCK + i]);
            let points = Mat::from_fn(sums.len(), columns.len(), entry);
            let mut values = vec![0.0; sums.len()];
            for (centre, &coefficient) in self.centres.iter().zip(&self.coefficients) {
                kernel.column(&points, 0, centre, &mut values);
                vectorised(
                    #[inline(always)]
                    || {
                        sums.iter_mut()
                            .zip(&values)
                            .for_each(|(sum, value)| *sum = value.mul_add(coefficient, *sum))
                    },
                );
            }
            sums.iter_mut().for_each(|sum| *sum += self.intercept);
        });
        if predictions.iter().all(|value| value.is_finite()) { Ok(predictions) } else { Err(Error::Overflow) }
    }
}
