//! In the place of waves: a particular solution, and harmonic polynomials in the coordinates y in which A is isotropic.
//!
//! In the plane those are the Chebyshev polynomials of y₁ + iy₂ that belong to the ellipse within the patch's bounds, so
//! that a long patch keeps its digits. In space they are solid harmonics. Under a reaction c, a homogeneous one of degree n
//! solves the equation once it is multiplied by the Bessel series ₀F₁(; n + d/2; c|y|²/4).

use std::sync::Arc;

use rflab_core::Threads;
use rflab_core::dense::{Cholesky, Mat, solve_lower};
use rflab_core::fourier::Complex;
use rflab_core::simd::vectorised;
use rflab_problem::geometry::{Bounds, Point, difference, dot};
use rflab_problem::{Matrix, Row};

use super::Basis;
use super::lanes::{LANES, Lanes};
use crate::functional::{Functional, are_of_equation};
use crate::survey::Particular;

/// The terms of a Bessel series. They give it to rounding, for any reaction that a particular solution is made for.
const TERMS: usize = 20;

#[derive(Debug)]
pub struct TrefftzFunctions {
    pub particular: Arc<Particular>,
    dim: usize,
    pub degree: usize,
    center: Point,
    /// From the offset to y, in a unit that makes the functions about 1 on the patch.
    frame: Matrix,
    /// A quarter of the square of the ellipse's focus.
    focal: Complex,
    /// A quarter of the reaction, in that unit.
    reaction: f64,
}

/// A function at some points, and its derivative along each row's gradient.
type Dual = [Lanes; 2];

impl TrefftzFunctions {
    pub fn new(
        particular: Arc<Particular>,
        operator: &Row,
        dim: usize,
        bounds: Bounds,
        degree: usize,
    ) -> Option<Self> {
        let diffusion =
            Cholesky::new(Mat::from_fn(dim, dim, |i, j| -operator.hessian[i][j]), Threads::One).ok()?;
        let (mut inverse, half) = (Mat::identity(dim, dim), bounds.half_widths());
        solve_lower(diffusion.lower(), inverse.as_mut(), Threads::One);
        let (unit, focal) = if dim == 2 && operator.value == 0.0 {
            // The ellipse is αw + β/w, for |w| = 1.
            let [p, q] =
                [0, 1].map(|axis| Complex::new(inverse[(0, axis)], inverse[(1, axis)]) * half[axis] / 2.0);
            let [alpha, beta] = [p - Complex::I * q, p + Complex::I * q];
            (alpha.norm(), alpha / alpha.norm() * (beta / alpha.norm()))
        } else {
            ((0..dim).map(|axis| inverse[(axis, axis)] * half[axis]).fold(0.0, f64::max), Complex::ZERO)
        };
        let frame =
            [0, 1, 2].map(|i| [0, 1, 2].map(|j| if i.max(j) < dim { inverse[(i, j)] / unit } else { 0.0 }));
        let reaction = operator.value * unit * unit / 4.0;
        Some(Self { particular, dim, degree, center: bounds.center(), frame, focal, reaction })
    }

    /// With no reaction, the quadratics that every space has hold the lower degrees.
    fn least_degree(&self) -> usize {
        if self.reaction == 0.0 { 3 } else { 0 }
    }

    /// The Bessel series of each degree and of one more, where their argument is `s`. The last two are summed, and
    /// the others follow from F(b) = F(b + 1) + s F(b + 2)/(b (b + 1)).
    fn bessel_series(&self, s: f64) -> Vec<f64> {
        let b = |n: usize| n as f64 + self.dim as f64 / 2.0;
        let summed =
            |n: usize| (1..=TERMS).rev().fold(1.0, |sum, k| 1.0 + sum * s / (k as f64 * b(n + k - 1)));
        let mut series = vec![0.0; self.degree + 2];
        series[self.degree..].copy_from_slice(&[summed(self.degree), summed(self.degree + 1)]);
        (0..self.degree)
            .rev()
            .for_each(|n| series[n] = series[n + 1] + s * series[n + 2] / (b(n) * b(n + 1)));
        series
    }

    #[inline(always)]
    fn fill_lanes(&self, functionals: &[Functional], start: usize, columns: &mut [&mut [f64]]) {
        let (count, mut columns) = (functionals.len(), columns.iter_mut());
        let (mut places, mut steps, mut values) = ([[0.0; 3]; LANES], [[0.0; 3]; LANES], [0.0; LANES]);
        for (i, Functional { x, row, .. }) in functionals.iter().enumerate() {
            places[i] = self.frame.map(|line| dot(line, difference(*x, self.center)));
            (steps[i], values[i]) = (self.frame.map(|line| dot(line, row.gradient)), row.value);
        }
        // For each degree, what multiplies a polynomial and its derivative in a row.
        let mut factors = vec![Lanes::of(|i| Complex::new(values[i], 1.0)); 1];
        if self.reaction != 0.0 {
            factors.resize(self.degree + 1, factors[0]);
            for i in 0..count {
                let series = self.bessel_series(self.reaction * dot(places[i], places[i]));
                let slope = 2.0 * self.reaction * dot(places[i], steps[i]);
                for (n, own) in factors.iter_mut().enumerate() {
                    let derivative = slope * series[n + 1] / (n as f64 + self.dim as f64 / 2.0);
                    own.set(i, Complex::new(values[i] * series[n] + derivative, series[n]));
                }
            }
        }
        let dual =
            |of: &dyn Fn(Point) -> Complex| [Lanes::of(|i| of(places[i])), Lanes::of(|i| of(steps[i]))];
        let (plane, height) = (dual(&|y| Complex::new(y[0], y[1])), dual(&|y| y[2].into()));
        let square = [
            Lanes::of(|i| dot(places[i], places[i]).into()),
            Lanes::of(|i| (2.0 * dot(places[i], steps[i])).into()),
        ];
        let (zero, one) = (Lanes::of(|_| Complex::ZERO), Lanes::of(|_| Complex::ONE));
        // In the plane there is one recurrence in the degree, and in space one for each order m.
        let (mut first, focal) = ([one, zero], [Lanes::of(|_| self.focal), zero]);
        for m in 0..=if self.dim == 2 { 0 } else { self.degree } {
            let mut pair = [[zero; 2], first];
            for n in m..=self.degree {
                if n >= self.least_degree() {
                    let ([value, slope], factor) = (&pair[1], &factors[n.min(factors.len() - 1)]);
                    let row = Lanes::of(|i| value.at(i) * factor.0[i] + slope.at(i) * factor.1[i]);
                    let is_real = if self.dim == 2 { n == 0 } else { m == 0 };
                    for (part, column) in
                        [&row.0, &row.1].into_iter().take(2 - usize::from(is_real)).zip(&mut columns)
                    {
                        column[start..start + count].copy_from_slice(&part[..count]);
                    }
                }
                let root = |n: usize| (((n + m) * (n - m)) as f64).sqrt();
                let (a, b) = match self.dim {
                    2 => ((1.0, &plane), (1.0, &focal)),
                    _ => (((2 * n + 1) as f64 / root(n + 1), &height), (root(n) / root(n + 1), &square)),
                };
                pair = [pair[1], next(a, &pair[1], b, &pair[0])];
            }
            first = next((1.0, &plane), &first, (0.0, &plane), &first);
        }
    }
}

/// a · last − b · before, where a and b are each a number times a function.
#[inline(always)]
fn next((p, a): (f64, &Dual), last: &Dual, (q, b): (f64, &Dual), before: &Dual) -> Dual {
    [
        Lanes::of(
            #[inline(always)]
            |i| a[0].at(i) * last[0].at(i) * p - b[0].at(i) * before[0].at(i) * q,
        ),
        Lanes::of(
            #[inline(always)]
            |i| {
                (a[0].at(i) * last[1].at(i) + a[1].at(i) * last[0].at(i)) * p
                    - (b[0].at(i) * before[1].at(i) + b[1].at(i) * before[0].at(i)) * q
            },
        ),
    ]
}

impl Basis for TrefftzFunctions {
    fn columns(&self) -> usize {
        let of_degree = |n: usize| if self.dim == 2 { 1 + n.min(1) } else { 2 * n + 1 };
        (self.least_degree()..=self.degree).map(of_degree).sum::<usize>()
            + usize::from(self.particular.has_terms())
    }

    fn fill(&self, functionals: &[Functional], columns: &mut [&mut [f64]]) {
        if let Some(last) = columns.last_mut().filter(|_| self.particular.has_terms()) {
            self.particular.add_rows(functionals, last);
        }
        if are_of_equation(functionals) {
            return;
        }
        for (start, functionals) in (0..).step_by(LANES).zip(functionals.chunks(LANES)) {
            vectorised(
                #[inline(always)]
                || self.fill_lanes(functionals, start, columns),
            );
        }
    }
}
