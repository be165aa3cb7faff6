//! The span of Fourier features, and the projection on it in a norm.
//!
//! The coefficients of the features fall steeply with the degree, and a norm's triangle keeps that
//! grading. Householder's QR with column pivoting errs in each row by a small part of that row (Cox
//! and Higham, *Stability of Householder QR factorization for weighted least squares problems*, 1998).
//! So Q keeps its meaning where the pivots have fallen far under 1e-16 of the first.

use rflab_core::dense::{
    self, Mat, MatMut, MatRef, PivotedQr, add_product, column, gram, product, solve_upper,
};
use rflab_core::require;
use rflab_core::statistics::largest;
use rflab_core::{Threads, krylov};

use super::{FourierBall, Norm, Zernike};
use crate::variational::{Error, Factor};

/// Features count as independent in doubles while their pivots exceed this fraction of the first.
/// Rounding errors of 1e-16 in the matrix then move their span by 1e-3 at most.
const INDEPENDENT: f64 = 1e-13;
/// The degrees are cut where the coefficients have fallen to this fraction of the last that a pivot needs.
const TAIL: f64 = 1e-6;
/// Lanczos' residual, for the square of a worst error.
const TOLERANCE: f64 = 1e-3;

/// Which of the features make the trial space.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Columns {
    /// All 2N functions, as in exact arithmetic.
    All,
    /// Those that a pivoted QR in doubles finds independent, to 1e-13.
    Independent,
}

/// The cosines and sines of some frequencies, orthonormalised in a norm.
#[derive(Clone, Debug)]
pub struct Span<'a> {
    norm: &'a Norm,
    /// For each parity, Q of the norm's triangle times the features, and the numerical rank.
    parts: Vec<(Mat<f64>, usize)>,
}

impl Zernike {
    /// Upper triangular blocks times columns, which so keep their length.
    fn apply_to_each(&self, blocks: &[Mat<f64>], parity: usize, columns: MatRef<f64>) -> Mat<f64> {
        let (apply, mut column) = (self.apply(blocks, parity), vec![0.0; columns.nrows()]);
        let mut images = Mat::zeros(columns.nrows(), columns.ncols());
        for j in 0..images.ncols() {
            column.iter_mut().zip(columns.col(j).iter()).for_each(|(entry, value)| *entry = *value);
            apply(&column, images.col_as_slice_mut(j));
        }
        images
    }
}

impl<'a> Span<'a> {
    /// The span for the nonzero frequencies in the rows. The norm says what a best approximation is.
    pub fn new(frequencies: MatRef<f64>, norm: &'a Norm) -> Result<Self, Error> {
        let basis = norm.basis;
        let (count, highest) = (frequencies.nrows(), largest(frequencies.row_iter().map(|w| w.norm_l2())));
        require(
            frequencies.ncols() == basis.dim && count > 0,
            "a span needs frequencies of the ball's dimension",
        )?;
        require(highest <= basis.cut_off, "a frequency is past the highest that the polynomials resolve")?;
        // The features resemble the polynomials up to this degree, and the worst errors lie just above.
        let filled =
            (0..basis.degree).find(|&degree| basis.size(0, degree) + basis.size(1, degree) >= 2 * count);
        let filled = filled.filter(|&degree| 1.25 * degree as f64 <= basis.cut_off);
        let filled = filled
            .ok_or(Error::Parameter(format!("{count} features need a higher cut-off of frequencies")))?;
        let sizes = basis.transforms(&[highest]);
        let needed = sizes.get(.., filled + 1..).norm_max();
        let degree =
            (filled + 2..=basis.degree).rfind(|&n| sizes[(0, n)].abs() > TAIL * needed).unwrap_or(filled + 2);

        let triangles: Vec<_> = norm.blocks.iter().map(|block| block.triangle().to_owned()).collect();
        let part = |(parity, waves): (usize, &Mat<f64>)| {
            let qr = PivotedQr::new(basis.apply_to_each(&triangles, parity, waves.as_ref()), Threads::One)?;
            Ok((qr.q(count), qr.rank(INDEPENDENT)))
        };
        let parts =
            basis.waves(frequencies, degree).iter().enumerate().map(part).collect::<Result<_, Error>>()?;
        Ok(Self { norm, parts })
    }

    fn q(&self, parity: usize, columns: Columns) -> MatRef<'_, f64> {
        let (q, rank) = &self.parts[parity];
        if columns == Columns::All { q.as_ref() } else { q.subcols(0, *rank) }
    }

    /// The number of functions.
    pub fn dimension(&self, columns: Columns) -> usize {
        self.q(0, columns).ncols() + self.q(1, columns).ncols()
    }

    /// The inverse of the norm's triangle.
    fn inverses(&self) -> Vec<Mat<f64>> {
        let inverse = |block: &Factor| {
            let mut inverse = Mat::identity(block.triangle().ncols(), block.triangle().ncols());
            solve_upper(block.triangle(), inverse.as_mut(), Threads::One);
            inverse
        };
        self.norm.blocks.iter().map(inverse).collect()
    }

    /// The largest error, in the norm `error`, of the best approximation to any function of a ball,
    /// to about three digits. For a loss that is the strong form's error, and for an energy Galerkin's.
    pub fn worst_error(&self, columns: Columns, ball: &FourierBall, error: &Norm) -> Result<f64, Error> {
        require(
            [ball.basis, error.basis] == [self.norm.basis; 2],
            "a span, a ball and a norm need one basis",
        )?;
        let times = |a: MatRef<f64>, b: MatRef<f64>| product(a, b, Threads::One);
        // The error is S R⁻¹ (I − Q Qᵀ) R U, and only U Uᵀ matters to its norm.
        let source = |(r, u): (&Factor, &Factor)| times(r.triangle(), u.triangle().transpose());
        let sources: Vec<_> = self.norm.blocks.iter().zip(ball.triangles()).map(source).collect();
        let transposed: Vec<_> = sources.iter().map(|block| block.transpose().to_owned()).collect();
        let metric = |(s, inverse): (&Factor, Mat<f64>)| {
            gram(times(s.triangle(), inverse.as_ref()).as_ref(), Threads::One)
        };
        let metrics: Vec<_> = error.blocks.iter().zip(self.inverses()).map(metric).collect();

        let worst = |parity: usize| {
            let (q, size) = (self.q(parity, columns), self.norm.basis.size(parity, self.norm.basis.degree));
            let [source, metric, transposed] =
                [&sources, &metrics, &transposed].map(|blocks| self.norm.basis.apply(blocks, parity));
            let remove_span = |x: &mut [f64]| {
                let along = times(q.transpose(), column(&x[..q.nrows()]));
                let x = MatMut::from_column_major_slice_mut(&mut x[..q.nrows()], q.nrows(), 1);
                add_product(x, -1.0, q, along.as_ref(), Threads::One);
            };
            let mut work = vec![0.0; size];
            let mut square = |x: &[f64], y: &mut [f64]| {
                source(x, y);
                remove_span(y);
                metric(y, &mut work);
                remove_span(&mut work);
                transposed(&work, y);
            };
            krylov::largest_eigenvalue(size, &mut square, TOLERANCE).map(|pair| pair.value.sqrt())
        };
        Ok(worst(0)?.max(worst(1)?))
    }

    /// The eigenvalues of (4.8), ascending, where a is the square of the norm and m the L² product.
    pub fn eigenvalues(&self, columns: Columns) -> Result<Vec<f64>, Error> {
        let (inverses, mut values) = (self.inverses(), Vec::new());
        for parity in [0, 1] {
            let functions = self.norm.basis.apply_to_each(&inverses, parity, self.q(parity, columns));
            values.extend(dense::eigenvalues(gram(functions.as_ref(), Threads::One).as_ref())?);
        }
        values.sort_by(|a, b| b.total_cmp(a));
        Ok(values.into_iter().map(f64::recip).collect())
    }
}
