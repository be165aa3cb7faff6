//! How eigenvalues decay: the laws of Widom and Weyl, with their constants.
//!
//! They are from Widom, *Asymptotic behavior of the eigenvalues of certain integral equations* I and II.

use std::f64::consts::PI;

use libm::lgamma;
use rflab_core::Wide;
use rflab_core::special::elliptic_ratio;
use rflab_core::statistics::Fit;

use crate::measure::ln_unit_ball;
use crate::{Kernel, Measure};

/// The leading term of −ln λⱼ, without its constant, in the order n = j^(1/d).
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Shape {
    /// ln j, for a Sobolev measure.
    Algebraic,
    /// nᵃ, for an exponential measure with a < 1.
    Stretched(f64),
    /// n, for a = 1.
    Geometric,
    /// n ln n, for a > 1 and for a uniform measure.
    Factorial,
}

/// −ln λⱼ ~ constant · shape(j).
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct DecayLaw {
    kernel: Kernel,
    /// How −ln λⱼ grows.
    pub shape: Shape,
    /// The constant of the leading term. None is known for a = 1 in d > 1.
    pub constant: Option<f64>,
}

impl DecayLaw {
    /// The law of a kernel.
    pub fn of(kernel: &Kernel) -> Self {
        let d = kernel.dim as f64;
        // Fast decay orders the eigenfunctions by total degree n, and about nᵈ/d! have at most that degree.
        let degrees = (lgamma(d + 1.0) / d).exp();
        let (shape, constant) = match kernel.measure {
            Measure::Sobolev { s } => (Shape::Algebraic, Some(2.0 * s / d)),
            Measure::Exponential { kappa, a: a @ ..1.0 } => {
                (Shape::Stretched(a), Some(2.0 * kappa * weyl_frequency(kernel, 1.0).powf(a)))
            }
            Measure::Exponential { kappa, a: 1.0 } => (
                Shape::Geometric,
                (kernel.dim == 1).then(|| PI * elliptic_ratio(PI * kernel.radius / (2.0 * kappa))),
            ),
            Measure::Exponential { a, .. } => (Shape::Factorial, Some((2.0 - 2.0 / a) * degrees)),
            Measure::Uniform { .. } => (Shape::Factorial, Some(2.0 * degrees)),
        };
        Self { kernel: *kernel, shape, constant }
    }

    /// The terms of the expansion of −ln λⱼ, with the shape first. A fit needs the later ones: without
    /// them the constant is some percent off at j = 100.
    pub fn terms(&self, j: f64) -> Vec<f64> {
        let n = j.powf(1.0 / self.kernel.dim as f64);
        match self.shape {
            Shape::Algebraic => vec![j.ln(), 1.0, n.recip()],
            // For a near ½ the last term repeats the constant.
            Shape::Stretched(a) => [n.powf(a), 1.0, n.powf(a - 1.0)]
                .into_iter()
                .chain(((2.0 * a - 1.0).abs() > 0.05).then(|| n.powf(2.0 * a - 1.0)))
                .collect(),
            Shape::Geometric => vec![n, 1.0],
            Shape::Factorial => vec![n * n.ln(), n, 1.0, n.ln()],
        }
    }

    /// The constant that fits these leading eigenvalues best, over the later half of their orders n. In
    /// d > 1 they come in steps, which a shorter range would mistake for the later terms.
    pub fn fit(&self, eigenvalues: &[Wide]) -> f64 {
        let points = (1u32..).zip(eigenvalues).map(|(j, value)| (f64::from(j), -value.ln()));
        Fit::new(points.skip((eigenvalues.len() >> self.kernel.dim.min(3)).saturating_sub(1)), |j| {
            self.terms(j)
        })
        .coefficients[0]
    }

    /// λⱼ by the law. For a Sobolev measure the quotient with the true value tends to 1, and for the
    /// others that of the logarithms does.
    pub fn eigenvalue(&self, j: usize) -> Option<Wide> {
        let j = j as f64;
        Some(Wide::exp(match self.shape {
            // Weyl: the symbol at the frequency whose ball holds j modes.
            Shape::Algebraic | Shape::Stretched(_) => self.kernel.ln_symbol(weyl_frequency(&self.kernel, j)),
            _ => {
                self.kernel.ln_largest_eigenvalue() - self.constant? * (self.terms(j)[0] - self.terms(1.0)[0])
            }
        }))
    }
}

/// The w for which |B₁| wᵈ (2R)ᵈ/(2π)ᵈ = j.
fn weyl_frequency(kernel: &Kernel, j: f64) -> f64 {
    PI / kernel.radius * ((j.ln() - ln_unit_ball(kernel.dim)) / kernel.dim as f64).exp()
}
