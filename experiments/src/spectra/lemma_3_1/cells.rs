//! Σ on the step functions of equal cells of (−1, 1), for measures whose support is a band or a few points.
//!
//! If P″ = k, the matrix is the Toeplitz matrix of the second differences of P, over the width of a cell.

use std::fmt;

use anyhow::{Result, ensure};
use rflab_core::Threads;
use rflab_core::precise::{Big, Fixed, Precision, SingularValues, singular_values};

/// The largest frequency, and the most cells.
const MAX_FREQUENCY: f64 = 100.0;
const MAX_CELLS: usize = 300;

/// A symmetric probability measure, by its part on w ≥ 0.
#[derive(Clone)]
pub enum Support {
    /// Uniform between two frequencies.
    Band(f64, f64),
    /// Equal masses at these frequencies.
    Atoms(Vec<f64>),
}

impl Support {
    /// The eigenvalues on this many cells, with a bound on their error. The precision is about twice
    /// what a band of the same extent needs, so an eigenvalue that is left out is far smaller than those.
    pub fn eigenvalues(&self, cells: usize) -> Result<SingularValues> {
        ensure!((1..=MAX_CELLS).contains(&cells), "`cells` must lie between 1 and {MAX_CELLS}");
        let ends = match self {
            Self::Band(low, high) => vec![*low, *high],
            Self::Atoms(atoms) => atoms.clone(),
        };
        let in_range = |w: &f64| (0.0..=MAX_FREQUENCY).contains(w);
        let extent = ends.last().zip(ends.first()).map_or(0.0, |(last, first)| last - first);
        ensure!(
            extent >= 0.01 && ends.is_sorted() && ends.iter().all(in_range),
            "frequencies must ascend from 0 to {MAX_FREQUENCY}, and span at least 0.01"
        );

        let precision =
            Precision::bits(200 + (4.0 * cells as f64 * (2.0 + 2.0 * cells as f64 / extent).log2()) as usize);
        let bits = precision.get() + 4 * MAX_FREQUENCY as usize;
        let width = Big::new(2.0, bits) / cells as f64;
        let potential: Vec<Big> = (0..=cells).map(|k| self.potential(&(&width * k as f64))).collect();
        let difference =
            |k: usize| (&potential[k + 1] + &potential[k.abs_diff(1)] - potential[k].scaled(1)) / &width;
        let entries: Vec<Big> = (0..cells).map(difference).collect();
        let column = |j: usize| {
            Fixed::column(&(0..cells).map(|i| entries[i.abs_diff(j)].clone()).collect::<Vec<_>>(), precision)
        };
        Ok(singular_values((0..cells).map(column).collect(), precision, Threads::One))
    }

    /// P(x) = ∫ (1 − cos wx)/w² dτ(w).
    fn potential(&self, x: &Big) -> Big {
        // Σ (−w²)ⁿ x²ⁿ⁺²/(2n + 2)! at one w; the mean over (0, w) divides term n by 2n + 1.
        let series = |w: f64, is_mean: bool| {
            let (mut term, mut sum, step) = ((x * x).scaled(-1), Big::new(0.0, x.bits()), -(x * w).powi(2));
            for odd in (1u32..).step_by(2).map(f64::from) {
                sum = sum + &term / if is_mean { odd } else { 1.0 };
                term = term * &step / ((odd + 2.0) * (odd + 3.0));
                if term.to_wide().is_zero() || term.to_wide().exponent() < -(x.bits() as i64) {
                    break;
                }
            }
            sum
        };
        match *self {
            Self::Band(low, high) => {
                (series(high, true) * high - series(low, true) * low) / (Big::new(high, x.bits()) - low)
            }
            Self::Atoms(ref atoms) => {
                atoms.iter().fold(Big::new(0.0, x.bits()), |sum, &w| sum + series(w, false))
                    / atoms.len() as f64
            }
        }
    }
}

impl fmt::Display for Support {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Band(low, high) => write!(f, "{low} < |w| < {high}"),
            Self::Atoms(atoms) => write!(f, "{} pairs of points", atoms.len()),
        }
    }
}

#[test]
fn cells_have_the_known_determinant() {
    let found = Support::Band(0.0, 4.0).eigenvalues(40).unwrap();
    let determinant: rflab_core::Wide = found.values.iter().copied().product();
    assert!(determinant.relative_distance("1.06e-1606".parse().unwrap()) < 5e-3, "{determinant:?}");
}
