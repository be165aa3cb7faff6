//! The Legendre moments of any kernel, by the trapezoid rule along a ray of complex frequencies.
//!
//! A wave has the moments ∫₀¹ exp(2iuv) Pₗ(2v − 1) dv = (−1)ˡ Eₗ(−iu), with Eₗ(z) = e⁻ᶻ iₗ(z). They are
//! bounded in the upper half plane and do not oscillate there, so the integral over u > 0 is turned into it.

use std::collections::BTreeMap;
use std::f64::consts::{FRAC_PI_2, LN_2, PI, TAU};

use rflab_core::Threads;
use rflab_core::precise::Big;

use super::complex::Complex;
use crate::{Kernel, Measure};

/// The nodes are summed in this many interleaved parts, whatever the number of threads.
const PARTS: usize = 8;

/// ∫ profile(u/R) · (moment l of the wave) du over all real u, for l < count.
pub fn moments(kernel: &Kernel, count: usize, bits: usize, threads: Threads) -> Vec<Big> {
    let ray = Ray::new(kernel, bits);
    let peak = ray.nodes().map(|x| ray.ln_size(x)).fold(f64::MIN, f64::max);
    let nodes: Vec<f64> = ray.nodes().collect();
    let parts = threads.map(PARTS, |part| {
        let (mut sums, mut cache) = (vec![Big::new(0.0, bits + 32); count], BTreeMap::new());
        for &x in nodes.iter().skip(part).step_by(PARTS) {
            // A node that adds little needs few bits.
            let needed = (bits as f64 + (ray.ln_size(x) - peak.min(ray.ln_unit)) / LN_2).max(0.0) + 24.0;
            for (sum, term) in sums.iter_mut().zip(ray.terms(x, count, needed, &mut cache)) {
                *sum = &*sum + term;
            }
        }
        sums
    });
    let total = |l: usize| parts[1..].iter().fold(parts[0][l].clone(), |sum, part| sum + &part[l]);
    (0..count).map(|l| total(l) * (if l % 2 == 0 { 2.0 } else { -2.0 } * ray.step)).collect()
}

/// u = t e^(iφ), with ln t = ln_unit − 2 + x − e⁻ˣ, so that the nodes x reach the kink at 0 quickly.
struct Ray<'a> {
    kernel: &'a Kernel,
    /// π/2 − φ.
    tilt: f64,
    step: f64,
    /// About the logarithm of the first moment, which is also the scale of the smallest features.
    ln_unit: f64,
    ln_tolerance: f64,
}

/// What the nodes of one precision share.
struct Constants {
    /// e^(i · tilt).
    tilt: Complex,
    /// −2κ (e^(iφ)/R)ᵃ, for an exponential measure.
    factor: Complex,
}

impl<'a> Ray<'a> {
    fn new(kernel: &'a Kernel, bits: usize) -> Self {
        let digits = bits as f64 * LN_2;
        // The error is exp(−2π · half the sector/step) times the largest profile in the sector.
        let (sector, growth) = match kernel.measure {
            Measure::Exponential { a, .. } => ((FRAC_PI_2 / a).min(PI), 0.0),
            Measure::Sobolev { s } => {
                let excess = (digits / s).sqrt().min(1.4) / 2.0;
                (PI / 4.0 + excess, -s * (2.0 * excess).cos().ln())
            }
            Measure::Uniform { .. } => unreachable!("its Taylor series always serves"),
        };
        // A step with few bits makes the nodes exact.
        let step = f64::from((TAU * 0.42 * sector / (digits + growth)) as f32);
        let ln_unit = (kernel.radius * kernel.measure.size_at(1.0)).ln().min(0.0);
        Self { kernel, tilt: FRAC_PI_2 - sector / 2.0, step, ln_unit, ln_tolerance: ln_unit - digits - 5.0 }
    }

    fn nodes(&self) -> impl Iterator<Item = f64> {
        let matters = |x: &f64| self.ln_size(*x) > self.ln_tolerance;
        let upwards = (0u32..).map(|k| f64::from(k) * self.step).take_while(matters);
        (1u32..).map(|k| -f64::from(k) * self.step).take_while(matters).chain(upwards)
    }

    fn ln_length(&self, x: f64) -> f64 {
        self.ln_unit - 2.0 + x - (-x).exp()
    }

    /// About the logarithm of the largest term of a node.
    fn ln_size(&self, x: f64) -> f64 {
        let (ln_w, angle) = (self.ln_length(x) - self.kernel.radius.ln(), FRAC_PI_2 - self.tilt);
        let ln_profile = match self.kernel.measure {
            Measure::Exponential { kappa, a } => -2.0 * kappa * (a * ln_w).exp() * (a * angle).cos(),
            Measure::Sobolev { s } => {
                let small = (-2.0 * ln_w.abs()).exp();
                -s * (2.0 * ln_w.max(0.0) + (small * (small + 2.0 * (2.0 * angle).cos())).ln_1p() / 2.0)
            }
            Measure::Uniform { .. } => 0.0,
        };
        ln_profile + self.ln_length(x).min(0.0) + (-x).exp().ln_1p()
    }

    /// The real parts of profile · Eₗ · du/dx at a node, to this many bits of the largest.
    fn terms(&self, x: f64, count: usize, needed: f64, cache: &mut BTreeMap<usize, Constants>) -> Vec<Big> {
        let length = self.ln_length(x).exp();
        // Past this length the forward recurrence loses half the bits at most, and e⁻²ᶻ is negligible.
        let longest = (2 * count).max((needed / self.tilt.cos()) as usize);
        let start = fading_order(length, self.tilt, needed * LN_2, longest);
        let bits = (needed * if start.is_some() { 1.0 } else { 1.5 }) as usize + 24;

        let shrink = Big::new(-x, bits).exp();
        let ln_length = Big::new(x, bits) + (self.ln_unit - 2.0) - &shrink;
        let constants = cache.entry(shrink.bits()).or_insert_with(|| self.constants(bits));
        let (length, tilt) = (ln_length.exp(), &constants.tilt);
        let u = Complex { re: &tilt.im * &length, im: &tilt.re * &length };
        let weight = self.profile(&u, ln_length, constants).times(&u).scaled(&(shrink + 1.0));
        let inverse = tilt.scaled(&(Big::new(1.0, bits) / length));
        let (values, scale) = match start {
            Some(start) => backwards(&inverse, start),
            None => (forwards(&inverse, count), inverse.scaled(&Big::new(0.5, 64))),
        };
        let weight = weight.times(&scale);
        values.iter().take(count).map(|value| weight.real_product(value)).collect()
    }

    fn constants(&self, bits: usize) -> Constants {
        let (kappa, a) =
            if let Measure::Exponential { kappa, a } = self.kernel.measure { (kappa, a) } else { (0.0, 0.0) };
        let angle = Big::pi(bits).scaled(-1) - self.tilt;
        let power = Complex { re: Big::new(self.kernel.radius, bits).ln() * -a, im: angle * a }.exp();
        Constants {
            tilt: Complex::turn(&Big::new(self.tilt, bits)),
            factor: power.scaled(&Big::new(-2.0 * kappa, 64)),
        }
    }

    fn profile(&self, u: &Complex, ln_length: Big, constants: &Constants) -> Complex {
        let (bits, radius) = (ln_length.bits(), self.kernel.radius);
        let exponent = match self.kernel.measure {
            Measure::Exponential { a, .. } => constants.factor.scaled(&(ln_length * a).exp()),
            Measure::Sobolev { s } => {
                let w = u.scaled(&(Big::new(1.0, bits) / radius));
                w.times(&w).plus(&Complex::real(Big::new(1.0, bits))).ln().scaled(&Big::new(-s, 64))
            }
            Measure::Uniform { .. } => Complex::real(Big::new(0.0, bits)),
        };
        exponent.exp()
    }
}

/// The order by which Eₗ(z) has fallen by e^`fall`, if it is below `longest`. A step is Re asinh(l/z).
fn fading_order(length: f64, tilt: f64, fall: f64, longest: usize) -> Option<usize> {
    let (sin, cos) = tilt.sin_cos();
    let mut total = 0.0;
    (1..longest).find(|&l| {
        let size = (l as f64 / length).min(1e100);
        let (x, y) = (size * cos, size * sin);
        total += ((x.hypot(y + 1.0) + x.hypot(y - 1.0)) / 2.0).max(1.0).acosh();
        total > fall
    })
}

/// Miller's method for Eₗ₋₁ − Eₗ₊₁ = (2l + 1) Eₗ/z, given 1/z. The factor that the values lack follows
/// from Σ (2l + 1) Eₗ = 1.
fn backwards(inverse: &Complex, start: usize) -> (Vec<Complex>, Complex) {
    let zero = Complex::real(Big::new(0.0, inverse.re.bits()));
    let (mut values, mut sum) = (vec![zero.clone(); start + 2], zero);
    values[start].re = Big::new(1.0, inverse.re.bits());
    for l in (1..=start).rev() {
        let weighted = values[l].scaled(&Big::new((2 * l + 1) as f64, 64));
        values[l - 1] = weighted.times(inverse).plus(&values[l + 1]);
        sum = sum.plus(&weighted);
    }
    let scale = sum.plus(&values[0]).recip();
    (values, scale)
}

/// 2z Eₗ(z), where e⁻²ᶻ is negligible.
fn forwards(inverse: &Complex, count: usize) -> Vec<Complex> {
    let mut values = vec![Complex::real(Big::new(1.0, inverse.re.bits()))];
    for l in 0..count - 1 {
        let weighted = values[l].scaled(&Big::new(-((2 * l + 1) as f64), 64));
        values.push(weighted.times(inverse).plus(&values[l.saturating_sub(1)]));
    }
    values
}
