//! Laurent's series about a round hole in the plane, for an operator with no fundamental solution at hand:
//! (R/r)ᵐ e^{imθ} times Chebyshev polynomials of log r.
//!
//! The solution is singular within the hole, so waves alone would need a ring of small patches round it.

use rflab_core::fourier::Complex;
use rflab_core::random::Stream;
use rflab_problem::geometry::{Point, difference, distance};

use super::Basis;
use super::harmonics::Harmonic;
use super::radial::{count_of, fill_series};
use crate::equation::{Class, Equation};
use crate::functional::Functional;
use crate::region::{Region, VERTICES};

/// The highest m, and the terms of m = 0, over the degree of the waves. The terms fall evenly to `LEAST_TERMS` at that m.
/// On plates and discs with a hole, 0.5 to 0.7 take about the same time for either. At an order of 1 it doubles.
const ORDER_PER_DEGREE: f64 = 0.55;
const TERMS_PER_DEGREE: f64 = 0.6;
const LEAST_TERMS: usize = 2;
/// A patch that reaches farther than this many radii of the hole would need more terms, and is split.
const MOST_RANGE: f64 = 60.0;
/// A loop is a circle if its radii differ by less than this fraction. It only decides whether the series is tried.
const ROUND: f64 = 1e-3;

#[derive(Debug)]
pub struct LaurentSeries {
    /// The hole's piece of the boundary.
    pub piece: usize,
    pub center: Point,
    pub radius: f64,
    /// The greatest log(r/R) on the patch.
    pub range: f64,
    /// Each harmonic, with its number of terms.
    harmonics: Vec<(Harmonic, usize)>,
}

impl LaurentSeries {
    /// There is one if the region is a whole subdomain with one hole, and that is round. Several holes mirror each other,
    /// and a cut would pass near the hole: small patches then do better.
    pub fn of(equation: &Equation, region: &Region, degree: usize) -> Option<Self> {
        let is_whole =
            region.facets.len() == equation.domain.pieces().len() && region.cell == equation.domain.bounds();
        let is_isotropic = equation.problem.diffusion.fields().len() == 1;
        let mut holes = region.facets.iter().filter(|facet| equation.domain.pieces()[facet.piece].part > 0);
        let hole = holes.next().filter(|_| holes.next().is_none())?;
        if equation.class == Class::Laplace || !is_isotropic || !is_whole {
            return None;
        }
        let path = hole.path(equation).filter(|_| hole.closed)?;
        let (center, radius) = (path.bounds().center(), path.bounds().radius());
        let is_round = path.curve()?.degree() == 1
            && (0..8)
                .all(|k| (distance(path.jet(f64::from(k) / 16.0)[0], center) / radius - 1.0).abs() < ROUND);
        let farthest =
            VERTICES.map(|own| distance(region.bounds.at(own), center)).into_iter().fold(0.0, f64::max);
        let order = (ORDER_PER_DEGREE * degree as f64) as usize;
        let harmonic = |m: usize| {
            let terms = TERMS_PER_DEGREE * degree as f64 * (1.0 - m as f64 / order.max(1) as f64);
            (Harmonic::spanning(2, m, &mut Stream::new(0, &[]))[0], terms as usize + LEAST_TERMS)
        };
        (is_round && farthest < MOST_RANGE * radius).then(|| Self {
            piece: hole.piece,
            center,
            radius,
            range: (farthest / radius).ln(),
            harmonics: (0..=order).map(harmonic).collect(),
        })
    }

    /// The number of functions.
    pub fn count(&self) -> usize {
        count_of(&self.harmonics)
    }

    /// The number of those that differ on a piece of the boundary, if it is the hole's.
    pub fn traces(&self, piece: usize) -> usize {
        if piece == self.piece { 2 * self.harmonics.len() } else { 0 }
    }

    /// The argument of Tₖ at a functional's point, and for each harmonic the factors of Tₖ and of its two derivatives.
    fn factors(&self, Functional { x, row, .. }: &Functional) -> (f64, impl Iterator<Item = [Complex; 3]>) {
        let (r, slope) = (distance(*x, self.center), 1.0 / self.range);
        let unit = difference(*x, self.center).map(|own| own / r);
        let of_harmonic = move |(harmonic, _): &(Harmonic, _)| {
            let ([a, b, c], m) = (harmonic.factors(row, unit, r), f64::from(harmonic.degree));
            let size = (self.radius / r).powi(harmonic.degree as i32);
            [
                (a - b * m + c * m * (m + 1.0)) * size,
                (b - c * (2.0 * m + 1.0)) * slope * size,
                c * slope * slope * size,
            ]
        };
        (2.0 * (r / self.radius).ln() * slope - 1.0, self.harmonics.iter().map(of_harmonic))
    }
}

impl Basis for LaurentSeries {
    fn columns(&self) -> usize {
        self.count()
    }

    fn fill(&self, functionals: &[Functional], columns: &mut [&mut [f64]]) {
        fill_series(&self.harmonics, functionals.iter().map(|own| self.factors(own)), columns);
    }
}
