//! How large a basis and how many bits a spectrum needs, from rough estimates of its eigenvalues.
//!
//! Here the cube is scaled to (−1, 1)ᵈ, so a frequency is u = R w.

use std::f64::consts::{FRAC_PI_2, LN_2};

use libm::lgamma;

use crate::measure::ln_unit_ball;
use crate::{Kernel, Measure};

/// The arithmetic in which the matrix of Σ is built.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Arithmetic {
    /// Quick, in any dimension, and with boundary layers in the basis; but it cannot go deep.
    Doubles,
    /// On an interval, to any depth.
    Big,
}

/// One resolution.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    pub arithmetic: Arithmetic,
    /// Each level is markedly finer than the one before, in every respect.
    pub level: usize,
    /// About 1 for twelve digits, and less for fewer: most sizes grow in proportion to the digits.
    pub effort: f64,
    /// The leading eigenvalues that it is made for.
    pub count: usize,
    /// The basis has every polynomial below this degree.
    pub degree: usize,
    /// It also has this many boundary layers of each parity, which are polynomials below the degree `top`.
    pub layers: usize,
    pub top: usize,
    /// The bits of the matrix, relative to its largest entry.
    pub bits: usize,
}

impl Plan {
    /// For the leading `count` eigenvalues, to about these digits at level 0.
    pub fn new(kernel: &Kernel, arithmetic: Arithmetic, count: usize, digits: usize, level: usize) -> Self {
        let effort = (digits + 4) as f64 / 16.0;
        let (order, growth) = (axis_order(kernel, count), 1.45_f64.powi(level as i32));
        let (frequency, depth) = reach(kernel, order);
        // The degree of a prolate function, and a margin like that of a Bessel function past its turning point.
        let layered = arithmetic == Arithmetic::Doubles
            && (kernel.measure.is_heavy_tailed() || frequency >= FRAC_PI_2 * order)
            && !matches!(kernel.measure, Measure::Uniform { .. });
        let (airy, steps) = (frequency.cbrt(), level as f64);
        let fullness = frequency / (FRAC_PI_2 * order);
        let margin = match (kernel.dim, layered) {
            (1, _) => {
                effort
                    * (2.0 + 2.3 * frequency.sqrt()).min(6.0 + 8.0 * airy).max(8.0 * airy * fullness)
                    * growth
            }
            (2, true) => effort * (3.0 + 4.0 * airy) + 4.0 * steps,
            (_, true) => effort * (1.0 + 3.0 * airy) + 2.0 * steps,
            (_, false) => effort * (6.0 + 4.0 * airy) * (1.0 + 0.3 * steps),
        };
        // Each level has at least one more function of each parity.
        let margin = margin.max(2.0 + 2.0 * steps);
        let degree =
            (order.hypot((0.55 + 0.23 * fullness * fullness) * frequency) + margin).min(1e9) as usize;
        let (layers, stretch) = match kernel.dim {
            _ if !layered => (0, 1.0),
            1 => (8 + 4 * level, 2.0 * growth * growth),
            2 => ((4.0 * effort) as usize + level, 2.0 * growth),
            _ => (2 + level, 1.5 * growth),
        };
        let top = (degree as f64 * stretch) as usize;
        // The depth is a bound. If it should fall short after all, later levels add a fraction of it.
        let depth = depth - order * overestimate(kernel.measure) * (1.0 - fullness * fullness);
        let bits = (depth / LN_2 * (1.0 + 0.05 * steps * (steps - 1.0))).clamp(0.0, 1e9) as usize
            + 40
            + 4 * digits
            + 24 * level;
        Self { arithmetic, level, effort, count, degree, layers, top, bits }.with_room()
    }

    /// This plan with boundary layers up to at least this degree, and enough of them for a steep one.
    pub fn with_layers_to(self, top: usize) -> Self {
        let top = top.max(self.top);
        let span = (top as f64 / self.degree as f64).ln();
        Self { top, layers: self.layers + (span * (3 + self.level) as f64) as usize, ..self }.with_room()
    }

    fn with_room(self) -> Self {
        Self { top: self.top.max(self.degree + 2 * self.layers), ..self }
    }

    /// About the order of the largest block.
    pub fn block_size(&self, dim: usize) -> f64 {
        let cube = ((self.degree.div_ceil(2) + self.layers) as f64).powi(dim as i32);
        if self.layers > 0 { cube } else { cube / lgamma(dim as f64 + 1.0).exp() }
    }

    /// Whether this takes at most some hundreds of megabytes and about a minute.
    pub fn is_affordable(&self, dim: usize) -> bool {
        let (size, top, bits) = (self.block_size(dim), self.top as f64, self.bits as f64);
        match (self.arithmetic, dim) {
            (Arithmetic::Big, _) => size <= 1100.0 && bits <= 20_000.0 && size * size * bits <= 7.5e8,
            (_, 1) => size <= 1800.0 && top * size <= 1.6e7 && top * top * (self.layers + 30) as f64 <= 6e10,
            (_, 2) => size <= 2300.0 && top <= 1500.0,
            _ => size <= 2300.0 && top <= 200.0,
        }
    }
}

/// By how much [`reach`] overstates the depth for each zero, on a small cube. There the eigenvalues
/// follow the norms of Freud's orthogonal polynomials.
fn overestimate(measure: Measure) -> f64 {
    let Measure::Exponential { a: a @ 0.5.., .. } = measure else { return 0.0 };
    2.0 * (lgamma(a / 2.0 + 1.0) + lgamma(0.5) - lgamma(a / 2.0 + 0.5)) / a
}

/// About how many zeros along one axis the leading `count` eigenfunctions have.
pub fn axis_order(kernel: &Kernel, count: usize) -> f64 {
    // Their indices fill a ball if the density falls slowly, and a simplex if it falls fast.
    let d = kernel.dim as f64;
    let ln_volume =
        if kernel.measure.is_heavy_tailed() { ln_unit_ball(kernel.dim) - d * LN_2 } else { -lgamma(d + 1.0) };
    (((count as f64).ln() - ln_volume) / d).exp()
}

/// About ln(λ₁/λ_count).
pub fn depth(kernel: &Kernel, count: usize) -> f64 {
    reach(kernel, axis_order(kernel, count)).1
}

/// The frequency u that carries an eigenfunction with `order` zeros, and the depth of its eigenvalue.
///
/// By RFM Lemma B.1 the eigenvalue is above the symbol at u times the prolate value of band u, which is
/// about (u/u₁)^(2·order) below the plunge at u₁ = π · order/2. This takes the best u.
pub fn reach(kernel: &Kernel, order: f64) -> (f64, f64) {
    let plunge = FRAC_PI_2 * order;
    let best = match kernel.measure {
        Measure::Sobolev { s } if s > order => (order / (s - order)).sqrt(),
        Measure::Sobolev { .. } => f64::INFINITY,
        Measure::Exponential { kappa, a } => (order / (kappa * a)).powf(a.recip()),
        Measure::Uniform { band } => band,
    }
    .min(plunge / kernel.radius);
    let frequency = if best == plunge / kernel.radius { plunge } else { best * kernel.radius };
    (frequency, 2.0 * order * (plunge / frequency).ln() - kernel.measure.ln_profile(best))
}
