//! The least-squares solution of a collocation system, free of the rounding of doubles.
//!
//! The modified Gram–Schmidt process runs in fixed point on the columns and the right sides, which is
//! backward stable (Björck and Paige, 1992). Under each column stand rows that take part in no inner
//! product: its values at some probe points, and its coefficients. So after k steps a right side holds the
//! error and the coefficients of the solution from the first k columns, and no triangle is inverted.

use rflab_core::precise::{Big, Fixed, LANES, Precision};
use rflab_core::{Threads, Wide};

use super::{Collocation, FeatureMatrix};
use crate::geometry::Point;

/// The bits of a coefficient's row that lie above the last one.
const COEFFICIENT_BITS: i64 = 60;
/// Rounding may move an error by 2 to this power units of the last bit, times the coefficients' norm.
const ROUNDING_BITS: i64 = 16;
/// Fixed point ends at 2²³. Numbers under this leave room for their sums and products.
const LARGEST: f64 = 1024.0;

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
    /// The largest error at the probe points, to six digits or more.
    pub error: Wide,
    /// The Euclidean norm of the coefficients.
    pub coefficients: Wide,
}

/// Why a system has no solution to six digits.
#[derive(Clone, Copy, Debug, PartialEq, Eq, thiserror::Error)]
pub enum Unsolved {
    /// The precision is too low for this matrix and target.
    #[error("the least-squares solution needs more than {0} bits")]
    Precision(usize),
    /// A target is too large, or the points are too few to hold the features down between them.
    #[error("the data, or the functions between the collocation points, exceed {LARGEST} times the entries")]
    Overflow,
}

impl FeatureMatrix<'_> {
    /// Minimises ‖Ψα − data‖ over the first columns, for each of the ascending `sizes` and each target.
    ///
    /// 80 bits more than log₂ of the condition number usually serve. Time grows like the rows, times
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
        let at_probes = Collocation::values_at(&self.at.problem.domain, probes);
        let [(entries, scale), (values, value_scale)] = [self.at, &at_probes].map(|at| {
            FeatureMatrix { at, ..self.clone() }
                .entries(precision, Threads::One, || false)
                .expect("nothing stops it")
        });
        let (fitted, probed) = (self.rows().div_ceil(LANES), probes.len().div_ceil(LANES));
        let bits = precision.get() as i64;
        let (unit, zero) = (Wide::new(1.0, COEFFICIENT_BITS - bits), Fixed::new([], precision));

        let stack = |(j, (entries, values)): (usize, (Vec<Fixed>, Vec<Fixed>))| {
            let own = Fixed::new(
                (0..=j % LANES).map(|lane| if lane == j % LANES { unit } else { Wide::ZERO }),
                precision,
            );
            [entries, values, vec![zero.clone(); j / LANES], vec![own]].concat()
        };
        let mut columns: Vec<_> = entries.into_iter().zip(values).enumerate().map(stack).collect();
        for Target { data, values } in targets {
            let coefficients = vec![zero.clone(); self.columns().div_ceil(LANES)];
            columns.push(
                [over(data, scale, precision)?, over(values, value_scale, precision)?, coefficients].concat(),
            );
        }

        let mut found = Vec::new();
        for step in 0..sizes.last().copied().unwrap_or(0) {
            let (pivot, later) = columns[step..].split_first_mut().expect("the step is a column");
            let twos = 1 - length(&pivot[..fitted]).exponent();
            if length(&pivot[..fitted]) < unit {
                return Err(Unsolved::Precision(precision.get()));
            }
            if length(&pivot[fitted..]) * Wide::new(1.0, twos) > Wide::from(LARGEST) {
                return Err(Unsolved::Overflow);
            }
            let pivot: Vec<Fixed> = pivot.iter().map(|block| doubled(block, twos, &zero)).collect();
            let dot = |column: &[Fixed]| {
                let pairs = pivot[..fitted].iter().zip(column);
                let sums = pairs.fold(zero.clone(), |sum, (a, b)| precision.mul_add(a, b, sum));
                (0..LANES).fold(zero.clone(), |total, lane| total + &sums.broadcast(lane))
            };
            let inverse = precision.div(&Fixed::splat(-1.0, precision), &dot(&pivot));
            for column in later {
                let multiple = precision.mul(&dot(column), &inverse);
                for (block, along) in column.iter_mut().zip(&pivot) {
                    *block = precision.mul_add(&multiple, along, std::mem::replace(block, zero.clone()));
                }
            }
            if sizes.contains(&(step + 1)) {
                let approximation = |column: &Vec<Fixed>| {
                    let (errors, coefficients) = column[fitted..].split_at(probed);
                    let error = numbers(errors).map(Wide::abs).max_by(Wide::total_cmp).unwrap_or(Wide::ZERO);
                    let coefficients = length(coefficients) / unit;
                    let is_resolved = error > (coefficients + 1.0) * Wide::new(1e6, ROUNDING_BITS - bits);
                    let approximation = Approximation { error: error * value_scale, coefficients };
                    is_resolved.then_some(approximation).ok_or(Unsolved::Precision(precision.get()))
                };
                found.push(columns[self.columns()..].iter().map(approximation).collect::<Result<_, _>>()?);
            }
        }
        Ok(found)
    }
}

/// Numbers over a power of two, in fixed point.
fn over(numbers: &[Big], scale: Wide, precision: Precision) -> Result<Vec<Fixed>, Unsolved> {
    let scaled: Vec<Big> = numbers.iter().map(|number| number.scaled(1 - scale.exponent() as i32)).collect();
    let fits = scaled.iter().all(|number| number.to_f64().abs() < LARGEST);
    fits.then(|| Fixed::column(&scaled, precision)).ok_or(Unsolved::Overflow)
}

fn numbers(blocks: &[Fixed]) -> impl Iterator<Item = Wide> {
    blocks.iter().flat_map(|block| (0..LANES).map(|lane| block.get(lane)))
}

fn length(blocks: &[Fixed]) -> Wide {
    numbers(blocks).map(|number| number * number).sum::<Wide>().sqrt()
}

/// A block doubled so many times, exactly; or itself, for a negative count.
fn doubled(block: &Fixed, times: i64, zero: &Fixed) -> Fixed {
    const AT_ONCE: i64 = 22;
    let factors = (0..times).step_by(AT_ONCE as usize).map(|done| f64::from(1 << AT_ONCE.min(times - done)));
    factors.fold(block.clone(), |block, factor| zero.clone().plus(factor, &block))
}
