//! How many eigenvalues on an interval lie above the symbol at a large frequency w.
//!
//! It is N(w) = 2(Rw + φ(w))/π + δ(w), where φ is the phase of the eigenfunction on a half line, plus a
//! part that alternates with the parity. The two ends of the interval feel each other through δ, which
//! is about 0.001/w. Frequencies are held as v = ln w, since they may leave the range of doubles.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_4, TAU};

use rflab_core::dense::{Mat, least_squares};
use rflab_core::quadrature::Rule;
use rflab_core::statistics::largest;
use rflab_core::{Threads, Wide};

use crate::penalty::softplus;
use crate::{Kernel, Measure};

/// Binomial weights, whose average of nine neighbours has lost what alternates.
const FILTER: [f64; 9] = [1.0, 8.0, 28.0, 56.0, 70.0, 56.0, 28.0, 8.0, 1.0];
/// The terms in the expansion of δ.
const TERMS: usize = 8;

/// The smooth count N.
pub struct Counting<'a> {
    kernel: &'a Kernel,
    gauss: Rule,
    /// The least v of the fit of δ.
    origin: f64,
    coefficients: [f64; TERMS],
}

impl<'a> Counting<'a> {
    /// Fits δ to the later of these leading eigenvalues, as far as their rounding errors let it show.
    pub fn new(kernel: &'a Kernel, head: &[Wide]) -> Self {
        let skipped = head.len() / 3;
        let place = |value: &Wide| kernel.measure.size_at(kernel.ln_symbol(0.0) - value.ln()).ln();
        let places: Vec<f64> = head[skipped..].iter().map(place).collect();
        let mut counting =
            Self { kernel, gauss: Rule::gauss(14), origin: places[0], coefficients: [0.0; TERMS] };
        let rows: Vec<_> = (skipped + 1..)
            .zip(&places)
            .map(|(j, &v)| (counting.terms(v), j as f64 - counting.at(v).to_f64()))
            .collect();
        let filtered = |columns: usize, entry: &dyn Fn(usize, usize) -> f64| {
            let average = |i: usize, k: usize| {
                (i..).zip(FILTER).map(|(row, weight)| weight / 256.0 * entry(row, k)).sum::<f64>()
            };
            Mat::from_fn(rows.len() + 1 - FILTER.len(), columns, average)
        };
        let (terms, excess) = (filtered(TERMS, &|i, k| rows[i].0[k]), filtered(1, &|i, _| rows[i].1));
        let noise = largest(places.iter().map(|&v| 1e-14 * head.len() as f64 / steepness(kernel.measure, v)));
        if let Ok(fit) =
            least_squares(terms, excess.as_ref(), (noise / excess.norm_max()).max(1e-8), Threads::One)
        {
            counting.coefficients = std::array::from_fn(|k| fit[(k, 0)]);
        }
        counting
    }

    /// N at w = eᵛ.
    pub fn at(&self, v: f64) -> Wide {
        let weyl = Wide::exp(v) * self.kernel.radius;
        // Past the digits of a double, the corrections change nothing.
        let phase = if weyl.ln() < 45.0 { phase(self.kernel.measure, v, &self.gauss) } else { 0.0 };
        (weyl + phase) * FRAC_2_PI
            + self
                .terms(v)
                .iter()
                .zip(self.coefficients)
                .map(|(term, coefficient)| term * coefficient)
                .sum::<f64>()
    }

    /// w δ is a series in 1/w, in φ/w and in the symbol.
    fn terms(&self, v: f64) -> [f64; TERMS] {
        let step = (v - self.origin).max(-0.2);
        let power =
            if let Measure::Exponential { a: a @ ..1.0, .. } = self.kernel.measure { 1.0 - a } else { 2.0 };
        let (r, p, symbol) = (
            (-step).exp(),
            (-power * step).exp(),
            change(self.kernel.measure, self.origin, step.clamp(0.0, 300.0)).exp(),
        );
        [1.0, r, p, p * r, p * p, symbol, symbol * r, symbol * symbol].map(|term| term * r)
    }
}

/// ln σ at w = eᵛ.
pub fn ln_symbol(kernel: &Kernel, v: f64) -> f64 {
    kernel.ln_symbol(0.0)
        + match kernel.measure {
            Measure::Sobolev { s } => -s * softplus(2.0 * v),
            Measure::Exponential { kappa, a } => -2.0 * kappa * (a * v).exp(),
            Measure::Uniform { .. } => unreachable!("prolate values have no slow tail"),
        }
}

/// −d ln σ/dv.
pub fn steepness(measure: Measure, v: f64) -> f64 {
    change(measure, v, -1e-30) * 1e30
}

/// ln σ(w eᵘ) − ln σ(w), without cancellation.
fn change(measure: Measure, v: f64, u: f64) -> f64 {
    match measure {
        Measure::Sobolev { s } if u < -0.5 && v > 0.0 => s * (softplus(2.0 * v) - softplus(2.0 * (v + u))),
        Measure::Sobolev { s } => -s * ((2.0 * u).exp_m1() / (1.0 + (-2.0 * v).exp())).ln_1p(),
        Measure::Exponential { kappa, a } => -2.0 * kappa * (a * v).exp() * (a * u).exp_m1(),
        Measure::Uniform { .. } => unreachable!("prolate values have no slow tail"),
    }
}

/// The phase φ of the eigenfunction sin(wx + φ) on a half line, by Wiener and Hopf's factorisation:
/// φ = π/4 + (1/2π) ∫₀^∞ ln[(σ(we⁻ᵘ) − σ(w))/(σ(w) − σ(weᵘ))] du/sinh u. For s = 1 it is arctan w.
fn phase(measure: Measure, v: f64, gauss: &Rule) -> f64 {
    let integrand = |u: f64| {
        let (above, below) = (change(measure, v, -u), change(measure, v, u));
        (above + ((-above).exp_m1() / below.exp_m1()).ln()) / u.sinh()
    };
    let widest = if let Measure::Exponential { a: a @ 2.0.., .. } = measure { 2.0 / a } else { 1.0 };
    let first = steepness(measure, v).recip().min(widest);
    let next = |u: &f64| Some(u + u.max(first).min(widest * (1.0 + u / 4.0))).filter(|_| *u < 42.0);
    let edges: Vec<f64> = std::iter::successors(Some(0.0), next).collect();
    FRAC_PI_4 + gauss.on_panels(&edges).integrate(integrand) / TAU
}
