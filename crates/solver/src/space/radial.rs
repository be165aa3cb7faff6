//! Functions about a peak: harmonics times Chebyshev polynomials of the stretched logarithm of the distance.
//!
//! With y = (x − centre)/w and ρ² = 1 + |y|², they are (ξ·y/ρ)ˡ Tₖ(τ), where τ depends on t = log ρ².

use rflab_core::fourier::Complex;
use rflab_core::random::Stream;
use rflab_core::simd::vectorised;
use rflab_problem::geometry::{difference, distance, dot};

use super::Basis;
use super::Resolution;
use super::harmonics::Harmonic;
use crate::equation::{Class, Equation};
use crate::functional::Functional;
use crate::region::Region;
use crate::survey::{Peak, Survey, stretch};

/// The terms of a profile grow like this power of the range of τ, as those of a Gaussian's Chebyshev series do.
const RANGE_EXPONENT: f64 = 0.75;
/// The core's series ends where the peak does, and Chebyshev points crowd there. A longer one has this many times more.
const OUT_OF_CORE: f64 = 1.45;
/// The least terms for each digit on the range 1: for a Laplacian, whose tails are powers of the distance, and for
/// other operators, whose tails may die away at any distance. They are those of 1/(1 + r²)² and of exp(−r)/r².
const TERMS_PER_DIGIT: [f64; 2] = [2.0, 3.0];
/// The terms of a harmonic that is barely needed.
const LEAST_TERMS: usize = 3;
/// Each degree of the waves above the first number asks for the second number of digits more, so that a patch whose
/// degree is raised gains at its peaks too.
const DIGITS_PER_DEGREE: (usize, f64) = (12, 0.1);
/// Where the operator is not round, each harmonic of the tail is about this fraction of the one before.
/// The waves take up the rest.
const COUPLING: f64 = 0.04;
/// A Gaussian well binds one more harmonic for about each this much of its width times its wavenumber. Those are as
/// large as u, and the others are only scattered.
const BINDING_PER_HARMONIC: f64 = 3.5;

#[derive(Debug)]
pub struct RadialFunctions {
    pub peak: Peak,
    /// The least and the greatest τ on the patch.
    pub range: [f64; 2],
    /// Each harmonic, with its number of terms.
    harmonics: Vec<(Harmonic, usize)>,
}

impl RadialFunctions {
    /// For each peak that the region holds.
    pub fn of(
        equation: &Equation,
        survey: &Survey,
        region: &Region,
        resolution: Resolution,
        stream: &mut Stream,
    ) -> Vec<Self> {
        survey
            .peaks_of(region, equation.dim())
            .map(|peak| Self::new(equation, (peak, 0.0), region, resolution, stream))
            .collect()
    }

    /// For the tail of each peak beside the region, and of each one's image behind the boundary.
    pub fn tails(
        equation: &Equation,
        survey: &Survey,
        region: &Region,
        resolution: Resolution,
        stream: &mut Stream,
    ) -> Vec<Self> {
        let tails = survey
            .tails_on(region)
            .into_iter()
            .map(|tail| Self::new(equation, tail, region, resolution, stream));
        tails.filter(|own| !own.harmonics.is_empty()).collect()
    }

    /// The peak lies `gap` from the region.
    fn new(
        equation: &Equation,
        (peak, gap): (&Peak, f64),
        region: &Region,
        resolution: Resolution,
        stream: &mut Stream,
    ) -> Self {
        let (bounds, half) = (region.bounds, region.bounds.half_widths());
        let farthest = std::array::from_fn(|i| (peak.center[i] - bounds.center()[i]).abs() + half[i]);
        let range =
            [if gap > 0.0 { peak.variable(gap) } else { 0.0 }, peak.variable(distance(farthest, [0.0; 3]))];
        let more = DIGITS_PER_DEGREE.1 * resolution.degree.saturating_sub(DIGITS_PER_DEGREE.0) as f64;
        let least = (peak.accuracy * 0.1f64.powf(more)).max(peak.noise);
        let per_digit = TERMS_PER_DIGIT[usize::from(equation.class != Class::Laplace)]
            * (range[1] - range[0]).powf(RANGE_EXPONENT);
        let clearance = if gap > 0.0 { gap } else { peak.inset(&bounds, equation.dim()) };
        let (mut harmonics, mut coupled, mut scattered) = (Vec::new(), 0.0, peak.strength);
        for (l, sizes) in peak.spectrum.iter().enumerate() {
            if l as f64 > peak.binding / BINDING_PER_HARMONIC {
                // The harmonics of a wave fall like those of Bessel's series, and an image's like a geometric one.
                let of_wave = resolution.frequency / bounds.radius() / l as f64;
                scattered *= (of_wave.max(1.0 / clearance) * peak.width / 2.0).min(1.0);
            }
            let size = (sizes.iter().copied().fold(scattered, f64::max)
                * (peak.width / gap).min(1.0).powi(l as i32))
            .max(coupled);
            coupled = if peak.is_coupled { COUPLING * size } else { 0.0 };
            if size <= least {
                continue;
            }
            let (digits, own) =
                ((size / least).log10(), sizes.iter().rposition(|size| *size > least).unwrap_or(0) as f64);
            let longer = if gap > 0.0 {
                0.0
            } else {
                OUT_OF_CORE * (range[1] / peak.variable(peak.core)).powf(RANGE_EXPONENT)
            };
            let terms = (longer * own).max(per_digit * digits) as usize + LEAST_TERMS;
            harmonics
                .extend(Harmonic::spanning(equation.dim(), l, stream).into_iter().map(|own| (own, terms)));
        }
        Self { peak: peak.clone(), range, harmonics }
    }

    /// The degree of the last harmonic.
    pub fn order(&self) -> usize {
        self.harmonics.last().map_or(0, |(harmonic, _)| harmonic.degree as usize)
    }

    /// The number of functions.
    pub fn count(&self) -> usize {
        count_of(&self.harmonics)
    }

    /// The argument of Tₖ at a functional's point, and for each harmonic the factors of Tₖ and of its two derivatives.
    fn factors(&self, Functional { x, row, .. }: &Functional) -> (f64, impl Iterator<Item = [Complex; 3]>) {
        let y = difference(*x, self.peak.center).map(|own| own / self.peak.width);
        let (rho, scale) = ((1.0 + dot(y, y)).sqrt(), 2.0 / (self.range[1] - self.range[0]));
        let [variable, slope, bend] = stretch(dot(y, y).ln_1p()).map(|own| scale * own);
        let of_harmonic = move |(harmonic, _): &(Harmonic, _)| {
            // Lengths are in units of ρ, so that no power of it overflows.
            let [a, b, c] = harmonic.factors(row, y.map(|own| own / rho), self.peak.width * rho);
            let half = f64::from(harmonic.degree) / 2.0;
            let first = b - c * (2.0 * half + 1.0);
            [a - b * half + c * half * (half + 1.0), first * slope + c * bend, c * slope * slope]
        };
        (variable - scale * self.range[0] - 1.0, self.harmonics.iter().map(of_harmonic))
    }
}

/// The constant has no imaginary part.
fn parts(harmonic: &Harmonic) -> usize {
    if harmonic.degree == 0 { 1 } else { 2 }
}

/// Tₖ and its first two derivatives at some places, for one k after another.
pub(super) struct Chebyshev {
    places: Vec<f64>,
    before: [Vec<f64>; 3],
    now: [Vec<f64>; 3],
}

impl Chebyshev {
    pub(super) fn new(places: Vec<f64>) -> Self {
        let constant = |value: f64| vec![value; places.len()];
        Self {
            before: [places.clone(), constant(1.0), constant(0.0)],
            now: [1.0, 0.0, 0.0].map(constant),
            places,
        }
    }

    #[inline(always)]
    pub(super) fn advance(&mut self) {
        for order in 0..3 {
            let terms = self.places.iter().zip(&self.now[order]).zip(&self.now[order.saturating_sub(1)]);
            for (next, ((s, own), lower)) in self.before[order].iter_mut().zip(terms) {
                *next = 2.0 * (s * own + order as f64 * lower) - *next;
            }
        }
        std::mem::swap(&mut self.before, &mut self.now);
    }

    #[inline(always)]
    pub(super) fn combine(&self, factors: &[Vec<f64>; 3], column: &mut [f64]) {
        for (factors, values) in factors.iter().zip(&self.now) {
            column.iter_mut().zip(factors.iter().zip(values)).for_each(|(entry, (a, b))| *entry += a * b);
        }
    }
}

impl Basis for RadialFunctions {
    fn columns(&self) -> usize {
        self.count()
    }

    fn fill(&self, functionals: &[Functional], columns: &mut [&mut [f64]]) {
        fill_series(&self.harmonics, functionals.iter().map(|own| self.factors(own)), columns);
    }
}

/// The number of functions of some harmonics, each with its number of terms.
pub(super) fn count_of(harmonics: &[(Harmonic, usize)]) -> usize {
    harmonics.iter().map(|(harmonic, terms)| parts(harmonic) * terms).sum()
}

/// Fills the columns of harmonics times Tₖ. Each row has the argument of Tₖ, and for each harmonic the factors of Tₖ and
/// of its two derivatives.
pub(super) fn fill_series(
    harmonics: &[(Harmonic, usize)],
    rows: impl Iterator<Item = (f64, impl Iterator<Item = [Complex; 3]>)>,
    columns: &mut [&mut [f64]],
) {
    // By harmonic, by real and imaginary part, and by the order of the derivative.
    let (mut factors, mut places) = (vec![<[[Vec<f64>; 3]; 2]>::default(); harmonics.len()], Vec::new());
    for (place, own) in rows {
        places.push(place);
        for ([re, im], own) in factors.iter_mut().zip(own) {
            for order in 0..3 {
                re[order].push(own[order].re);
                im[order].push(own[order].im);
            }
        }
    }
    let (mut polynomials, mut columns) = (Chebyshev::new(places), columns.iter_mut());
    vectorised(
        #[inline(always)]
        || {
            for k in 0..harmonics.iter().map(|own| own.1).max().unwrap_or(0) {
                for ((harmonic, _), factors) in harmonics.iter().zip(&factors).filter(|own| k < own.0.1) {
                    for (factors, column) in factors[..parts(harmonic)].iter().zip(&mut columns) {
                        polynomials.combine(factors, column);
                    }
                }
                polynomials.advance();
            }
        },
    );
}
