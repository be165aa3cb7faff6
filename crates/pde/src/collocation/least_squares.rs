//! The least-squares solution of a collocation system, free of the rounding of doubles.
//!
//! Gaussian elimination with row pivoting runs in fixed point, on the columns and the right sides. After k
//! steps it has a well conditioned basis X for the first k columns, and a right side is the residual of an
//! interpolant. Doubles then fit X to that residual, and err by a small part of it (Peters and Wilkinson,
//! *The least squares problem and pseudo-inverses*, 1970). Under each column stand rows that are never
//! pivots: its values at some probe points, and its coefficients. So no triangle is inverted.

use rflab_core::dense::{self, Mat};
use rflab_core::precise::{Big, Fixed, LANES, Precision};
use rflab_core::{Threads, Wide};

use super::{Collocation, FeatureMatrix};
use crate::geometry::Point;

/// The bits of a coefficient's row that lie above the last one.
const COEFFICIENT_BITS: i64 = 36;
/// Rounding may move an error by 2 to this power units of the last bit, times the coefficients' norm.
const ROUNDING_BITS: i64 = 16;
/// Fixed point ends at 2²³. Numbers under this leave room for their sums and products.
const LARGEST: f64 = 65536.0;

/// A known solution of the problem.
#[derive(Clone, Debug)]
pub struct Target {
    /// Its right side, with an entry for each collocation point.
    pub data: Vec<Big>,
    /// Its values at the probe points.
    pub values: Vec<Big>,
}

/// How well some columns approximate a target.
#[derive(Clone, Copy, Debug)]
pub struct Approximation {
    /// The largest error at the probe points, to three digits or more.
    pub error: Wide,
    /// The Euclidean norm of the coefficients.
    pub coefficients: Wide,
}

/// Why a system has no solution to three digits.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Unsolved {
    /// The precision is too low for this matrix and target.
    #[error("the least-squares solution needs more than {0} bits")]
    Precision(usize),
    /// A target is too large, or the points are too few to hold the features down between them.
    #[error("the data, or the functions between the collocation points, exceed {LARGEST} times the entries")]
    Overflow,
    /// The fit in doubles failed.
    #[error(transparent)]
    Algebra(#[from] dense::Error),
}

impl FeatureMatrix<'_> {
    /// Minimises ‖Ψα − data‖ over the first columns, for each of the ascending `sizes` and each target.
    ///
    /// 50 bits more than log₂ of the condition number usually serve. Time grows like the rows, times
    /// the squares of the columns and of the bits.
    ///
    /// # Panics
    /// If a target has not one number for each point, or a size exceeds the number of columns.
    pub fn least_squares(
        &self,
        targets: &[Target],
        probes: &[Point],
        sizes: &[usize],
        precision: Precision,
    ) -> Result<Vec<Vec<Approximation>>, Unsolved> {
        assert!(
            targets
                .iter()
                .all(|target| (target.data.len(), target.values.len()) == (self.rows(), probes.len()))
        );
        assert!(sizes.iter().all(|&size| size <= self.columns()), "a size exceeds the number of columns");
        let mut elimination = Elimination::new(self, targets, probes, precision)?;
        let solve = |&size: &usize| {
            while elimination.basis.len() < size {
                elimination.step()?;
            }
            elimination.fit(self.columns())
        };
        sizes.iter().map(solve).collect()
    }
}

struct Elimination {
    /// The matrix's columns, then the right sides. Each has the blocks of its rows, of its values at the
    /// probes, and of its coefficients times `unit`.
    columns: Vec<Vec<Fixed>>,
    /// The columns that are done, each over its pivot, to sixteen digits.
    basis: Vec<Vec<Wide>>,
    /// The rows of the system, and those with the probes', each padded to whole blocks.
    fitted: usize,
    probed: usize,
    /// What the rows and the values were divided by.
    scale: Wide,
    unit: Wide,
    precision: Precision,
}

impl Elimination {
    fn new(
        matrix: &FeatureMatrix,
        targets: &[Target],
        probes: &[Point],
        precision: Precision,
    ) -> Result<Self, Unsolved> {
        let at_probes = Collocation::values_at(&matrix.at.problem.domain, probes);
        let entries = |at| {
            FeatureMatrix { at, ..matrix.clone() }
                .entries(precision, Threads::One, || false)
                .expect("nothing stops it")
        };
        let [rows, values] = [matrix.at, &at_probes].map(entries);
        let scale = if rows.1 > values.1 { rows.1 } else { values.1 };
        let [rows, values] = [rows, values].map(|(columns, own)| {
            let factor = Fixed::splat(own / scale, precision);
            columns
                .into_iter()
                .map(move |column| column.iter().map(|block| precision.mul(block, &factor)).collect())
        });
        let (unit, zero) =
            (Wide::new(1.0, COEFFICIENT_BITS - precision.get() as i64), Fixed::new([], precision));
        let stack = |(j, (rows, values)): (usize, (Vec<Fixed>, Vec<Fixed>))| {
            let own = Fixed::new((0..LANES).map(|lane| unit * f64::from(lane == j % LANES)), precision);
            [rows, values, vec![zero.clone(); j / LANES], vec![own]].concat()
        };
        let mut columns: Vec<_> = rows.zip(values).enumerate().map(stack).collect();
        for Target { data, values } in targets {
            let coefficients = vec![zero.clone(); matrix.columns().div_ceil(LANES)];
            columns.push(
                [over(data, scale, precision)?, over(values, scale, precision)?, coefficients].concat(),
            );
        }
        let fitted = matrix.rows().next_multiple_of(LANES);
        let probed = fitted + probes.len().next_multiple_of(LANES);
        Ok(Self { columns, basis: Vec::new(), fitted, probed, scale, unit, precision })
    }

    /// Pivots on the largest entry of the next column.
    fn step(&mut self) -> Result<(), Unsolved> {
        let (precision, zero) = (self.precision, Fixed::new([], self.precision));
        let (column, later) = self.columns[self.basis.len()..].split_first_mut().expect("a column is left");
        let entries = numbers(column);
        let row =
            (0..self.fitted).max_by(|&i, &j| entries[i].abs().total_cmp(&entries[j].abs())).unwrap_or(0);
        let pivot = entries[row];
        if pivot.abs() < self.unit {
            return Err(Unsolved::Precision(precision.get()));
        }
        if peak(&entries) > pivot.abs() * LARGEST {
            return Err(Unsolved::Overflow);
        }
        let raised: Vec<Fixed> =
            column.iter().map(|block| doubled(block, -pivot.exponent(), &zero)).collect();
        let inverse =
            precision.div(&Fixed::splat(-1.0, precision), &raised[row / LANES].broadcast(row % LANES));
        let multipliers: Vec<Fixed> = raised.iter().map(|block| precision.mul(block, &inverse)).collect();
        for column in later {
            let entry = column[row / LANES].broadcast(row % LANES);
            for (block, multiplier) in column.iter_mut().zip(&multipliers) {
                *block = precision.mul_add(&entry, multiplier, std::mem::replace(block, zero.clone()));
            }
        }
        self.basis.push(entries.into_iter().map(|entry| entry / pivot).collect());
        Ok(())
    }

    /// The solutions from the columns that are done, for the right sides, which begin at this column.
    fn fit(&self, first: usize) -> Result<Vec<Approximation>, Unsolved> {
        let mut residuals: Vec<Vec<Wide>> =
            self.columns[first..].iter().map(|column| numbers(column)).collect();
        let sizes: Vec<Wide> =
            residuals.iter().map(|residual| peak(&residual[..self.fitted]) + self.noise()).collect();
        let x = Mat::from_fn(self.fitted, self.basis.len(), |i, j| self.basis[j][i].to_f64());
        let sides = Mat::from_fn(self.fitted, sizes.len(), |i, k| (residuals[k][i] / sizes[k]).to_f64());
        let weights = dense::least_squares(x, sides.as_ref(), 0.0, Threads::One)?;
        let approximation = |(k, residual): (usize, &mut Vec<Wide>)| {
            for (column, &weight) in self.basis.iter().zip(weights.col(k).iter()) {
                let rows = residual.iter_mut().zip(column).skip(self.fitted);
                rows.for_each(|(entry, &along)| *entry = *entry - along * sizes[k] * weight);
            }
            let error = peak(&residual[self.fitted..self.probed]);
            let coefficients =
                residual[self.probed..].iter().map(|&c| c * c).sum::<Wide>().sqrt() / self.unit;
            let is_resolved = error > (coefficients + 1.0) * self.noise() * 1e3;
            is_resolved
                .then_some(Approximation { error: error * self.scale, coefficients })
                .ok_or(Unsolved::Precision(self.precision.get()))
        };
        residuals.iter_mut().enumerate().map(approximation).collect()
    }

    fn noise(&self) -> Wide {
        Wide::new(1.0, ROUNDING_BITS - self.precision.get() as i64)
    }
}

/// Numbers over a power of two, in fixed point.
fn over(numbers: &[Big], scale: Wide, precision: Precision) -> Result<Vec<Fixed>, Unsolved> {
    let scaled: Vec<Big> = numbers.iter().map(|number| number.scaled(1 - scale.exponent() as i32)).collect();
    let fits = scaled.iter().all(|number| number.to_f64().abs() < LARGEST);
    fits.then(|| Fixed::column(&scaled, precision)).ok_or(Unsolved::Overflow)
}

fn numbers(blocks: &[Fixed]) -> Vec<Wide> {
    blocks.iter().flat_map(|block| (0..LANES).map(|lane| block.get(lane))).collect()
}

/// The largest modulus.
fn peak(numbers: &[Wide]) -> Wide {
    numbers.iter().map(|number| number.abs()).max_by(Wide::total_cmp).unwrap_or(Wide::ZERO)
}

/// A block doubled so many times, exactly; or itself, for a negative count.
fn doubled(block: &Fixed, times: i64, zero: &Fixed) -> Fixed {
    const AT_ONCE: i64 = 22;
    let factors = (0..times).step_by(AT_ONCE as usize).map(|done| f64::from(1 << AT_ONCE.min(times - done)));
    factors.fold(block.clone(), |block, factor| zero.clone().plus(factor, &block))
}
