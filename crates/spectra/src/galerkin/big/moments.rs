//! The Legendre moments Mₗ = ∫₀¹ k(2Rv) Pₗ(2v − 1) dv of a kernel, to any absolute precision.

use std::f64::consts::LN_2;

use libm::lgamma;
use rflab_core::precise::{Big, Fixed, LANES, Precision};
use rflab_core::{Threads, Wide};

use super::complex::Complex;
use super::gamma::Gamma;
use super::ray;
use crate::{Kernel, Measure};

/// The first `count` moments, by the cheapest method that serves, and a factor that they all lack.
pub fn moments(kernel: &Kernel, count: usize, bits: usize, threads: Threads) -> (Vec<Big>, Wide) {
    let direct = match kernel.measure {
        Measure::Exponential { kappa, a: 1.0 } => cauchy(kernel.radius, kappa, count, bits),
        _ if kernel.measure.is_heavy_tailed() => None,
        _ => taylor_series(kernel, bits, threads).map(|series| of_series(series, count, bits)),
    };
    match direct {
        Some(moments) => (moments, Wide::ONE),
        None => (
            ray::moments(kernel, count, bits, threads),
            Wide::exp(-kernel.measure.ln_mass(1)) / kernel.radius,
        ),
    }
}

/// For k(r) = 1/(1 + (r/2κ)²), Mₗ = g Im Qₗ(−1 − ig) with g = 2κ/R. Legendre's Qₗ is the solution of the
/// recurrence that falls, so it is found backwards. `None` if it falls too slowly.
fn cauchy(radius: f64, kappa: f64, count: usize, bits: usize) -> Option<Vec<Big>> {
    let gap = 2.0 * kappa / radius;
    let rate = ((gap + gap.hypot(2.0)) / 2.0).acosh();
    let length = Some((bits + 32) as f64 * LN_2 / rate).filter(|&length| length < 1e5)? as usize + 2;
    let gap = Big::new(2.0 * kappa, bits + 32) / radius;
    let zero = Complex::real(Big::new(0.0, gap.bits()));
    let point = Complex { re: &zero.re - 1.0, im: -&gap };
    let mut values = vec![zero; count.max(length + 2)];
    values[length].re = Big::new(1.0, gap.bits());
    // (l + 1) Qₗ₊₁ = (2l + 1) z Qₗ − l Qₗ₋₁, where l Qₗ₋₁ is 1 for l = 0.
    let lower = |values: &[Complex], l: usize| {
        let own = point.times(&values[l]).scaled(&Big::new((2 * l + 1) as f64, 64));
        own.plus(&values[l + 1].scaled(&Big::new(-((l + 1) as f64), 64)))
    };
    for l in (1..=length).rev() {
        let Complex { re, im } = lower(&values, l);
        values[l - 1] = Complex { re: re / l as f64, im: im / l as f64 };
    }
    let scale = lower(&values, 0).recip().scaled(&gap);
    Some(values[..count].iter().map(|value| value.times(&scale).im).collect())
}

/// The coefficients of v²ⁿ in k(2Rv), for an entire kernel. `None` if quadrature is cheaper.
fn taylor_series(kernel: &Kernel, bits: usize, threads: Threads) -> Option<Vec<Big>> {
    // k(r) = Σ (−1)ⁿ (zr)²ⁿ mₙ/(2n)!, where mₙ is a moment of the measure at the scale z = 1.
    let ln_reach = (2.0 * kernel.radius * kernel.measure.size_at(1.0)).ln();
    let ln_term = |n: usize| {
        let odd = (2 * n + 1) as f64;
        let moment = match kernel.measure {
            Measure::Exponential { a, .. } => lgamma(odd / a) - lgamma(a.recip()),
            _ => -odd.ln(),
        };
        moment + (odd - 1.0) * ln_reach - lgamma(odd)
    };
    let most = if matches!(kernel.measure, Measure::Uniform { .. }) { usize::MAX } else { 3 * bits };
    let count = (1..most).find(|&n| ln_term(n) < -((bits + 16) as f64) * LN_2)?;
    let cancelled = (0..count).map(ln_term).fold(0.0, f64::max) / LN_2;
    let bits = bits + cancelled as usize + 32;

    let (scale, moments) = match kernel.measure {
        Measure::Exponential { kappa, a } => {
            ((-(Big::new(2.0 * kappa, bits).ln() / a)).exp(), gamma_moments(a, count, bits, threads))
        }
        measure => {
            let moment = |n: usize| Big::new(1.0, bits) / (2 * n + 1) as f64;
            (Big::new(measure.size_at(1.0), bits), (0..count).map(moment).collect())
        }
    };
    let step = -(scale * (2.0 * kernel.radius)).powi(2);
    let mut power = Big::new(1.0, bits) / &moments[0];
    let term = |(n, moment): (usize, Big)| {
        let term = moment * &power;
        power = &power * &step / ((2 * n + 1) * (2 * n + 2)) as f64;
        term
    };
    Some(moments.into_iter().enumerate().map(term).collect())
}

/// Γ((2n + 1)/a) for n < count, up to a common factor.
fn gamma_moments(a: f64, count: usize, bits: usize, threads: Threads) -> Vec<Big> {
    let argument = |n: usize| Big::new((2 * n + 1) as f64, bits) / a;
    // If the arguments of n and of n + period differ by a whole number, Γ(x + 1) = x Γ(x) links them.
    let period = (1..count).find(|&period| (2 * period) as f64 % a == 0.0).unwrap_or(count);
    let mut values = if period == 1 {
        vec![Big::new(1.0, bits)]
    } else {
        let gamma = Gamma::new(bits);
        threads.map(period, |n| gamma.at(&argument(n)))
    };
    for n in 0..count - period {
        let (x, steps) = (argument(n), ((2 * period) as f64 / a) as usize);
        values.push((0..steps).fold(values[n].clone(), |value, step| value * (&x + step as f64)));
    }
    values
}

/// ∫₀¹ vᵖ Pₗ(2v − 1) dv is 1/(p + 1) for l = 0, and each further l multiplies it by (p − l)/(p + l + 2).
fn of_series(series: Vec<Big>, count: usize, bits: usize) -> Vec<Big> {
    // The terms cancel, so they are scaled down into the range of fixed point, and get more bits.
    let twos = series.iter().map(|term| term.to_wide().exponent()).max().unwrap_or(0) as i32;
    let precision = Precision::bits(bits + twos as usize + 24);
    let mut terms =
        Fixed::column(&series.iter().map(|term| term.scaled(-twos)).collect::<Vec<_>>(), precision);
    // Twice each of 32 numbers from `first` on, plus a shift.
    let (even, one) =
        (Fixed::new((0..LANES).map(|n| Wide::from(2.0 * n as f64)), precision), Fixed::splat(1.0, precision));
    let whole = |first: usize, shift: f64| even.clone().plus(2.0 * first as f64 + shift, &one);
    let inverses = [1.0, 2.0].map(|shift| -> Vec<Fixed> {
        let inverse = |block: usize| precision.div(&one, &whole(block * LANES, shift));
        (0..=terms.len() + count / (2 * LANES)).map(inverse).collect()
    });
    let mut moment = |l: usize| {
        let (mut sum, inverses) = (Fixed::new([], precision), &inverses[l % 2][l / 2 / LANES..]);
        for (block, term) in terms.iter_mut().enumerate().skip(l / (2 * LANES)) {
            let mut factor = inverses[block].window(&inverses[block + 1], l / 2 % LANES);
            if l > 0 {
                factor = precision.mul(&factor, &whole(block * LANES, 1.0 - l as f64));
            }
            *term = precision.mul(term, &factor);
            sum = sum + term;
        }
        sum.sum_of(0..LANES).scaled(twos)
    };
    (0..count).map(&mut moment).collect()
}
