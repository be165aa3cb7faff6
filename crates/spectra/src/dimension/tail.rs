//! The slow tail of the effective dimension, from the asymptotic count of eigenvalues.
//!
//! If N(w) eigenvalues lie above the symbol at w, the tail of Σ g(λⱼ) is an integral against dN. What a
//! smooth N leaves out on an interval alternates, so a smooth window between the sum and the integral
//! cancels it. Frequencies are held as v = ln w.

use std::f64::consts::{FRAC_2_PI, PI, SQRT_2, TAU};

use libm::erfc;
use rflab_core::Wide;
use rflab_core::quadrature::Rule;

use super::counting::{Counting, ln_symbol, steepness};
use crate::measure::ln_unit_ball;
use crate::penalty::softplus;
use crate::{Confirmed, Kernel, Measure, Penalty};

/// The standard deviation of the window, in eigenvalues, and its half width.
const DEVIATION: f64 = 2.7;
const HALF_WIDTH: f64 = 8.5 * DEVIATION;
/// The integral is given up after this many panels.
const MOST_PANELS: usize = 5000;

/// The effective dimension on an interval, from at least 60 leading eigenvalues.
pub fn on_interval(kernel: &Kernel, penalty: Penalty, head: &[Wide]) -> Confirmed {
    let centre = head.len() as f64 - HALF_WIDTH;
    let beyond = |place: f64| erfc(-place / SQRT_2) / 2.0;
    let weighted =
        |(j, &value): (u32, &Wide)| penalty.share(value) * beyond((centre - f64::from(j)) / DEVIATION);
    let sum: Wide = (1..).zip(head).map(weighted).sum();

    let counting = Counting::new(kernel, head);
    // The integral of the window up to N, which is N − centre once past it.
    let ramp = |v: f64| {
        let past = counting.at(v) - centre;
        let place = past.to_f64() / DEVIATION;
        past * beyond(place) + DEVIATION * (-place * place / 2.0).exp() / TAU.sqrt()
    };
    let fine = DEVIATION / centre;
    let end = (head.len() as f64 / FRAC_2_PI / kernel.radius).ln();
    let mut starts = (0..MOST_PANELS as u32).map(|k| end - f64::from(k) * fine);
    let tail = starts.find(|&v| counting.at(v).to_f64() < centre - HALF_WIDTH).and_then(|start| {
        integrate(
            kernel,
            penalty,
            start,
            |v| if v < end { 2.0 * fine } else { 1.0 },
            |v| ramp(v) * fall_rate(kernel, penalty, v),
        )
    });
    tail.map_or(Confirmed::UNKNOWN, |tail| {
        // The integrand passes through its logarithm.
        Confirmed::new(sum + tail, 2.0 * f64::EPSILON * tail.ln().abs() * (tail / (sum + tail)).to_f64())
    })
}

/// The effective dimension in d > 1, by Weyl's law N(w) = A (w + δ)ᵈ past the leading eigenvalues.
///
/// The shift δ stands for the boundary, and is fitted at the last of them. Half of what it changes is
/// taken as the error. For γ = 1 the trace gives the leading term of the tail exactly.
pub fn on_cube(kernel: &Kernel, penalty: Penalty, head: &[Wide]) -> Confirmed {
    let (d, length) = (kernel.dim as f64, head.len() as f64);
    let Some(last) = head.last() else { return Confirmed::UNKNOWN };
    let start = kernel.measure.size_at(kernel.ln_symbol(0.0) - last.ln());
    let unit = (ln_unit_ball(kernel.dim) / d).exp() * kernel.radius / PI;
    let tail = |rate: &dyn Fn(f64) -> Wide| {
        let [shifted, plain] = [length.powf(d.recip()) / unit - start, 0.0].map(|shift| {
            let count = |w: Wide| ((w + shift) * unit).powi(kernel.dim as u32);
            integrate(
                kernel,
                penalty,
                start.ln(),
                |_| 1.0,
                |v| (count(Wide::exp(v)) - count(start.into())) * rate(v),
            )
        });
        // The true count also wanders about the smooth one.
        let wandering =
            integrate(kernel, penalty, start.ln(), |_| 1.0, rate)? * length.powf(1.0 - d.recip()) / 4.0;
        Some((shifted?, (shifted? - plain?).abs() / 2.0 + wandering))
    };
    let by_law = tail(&|v| fall_rate(kernel, penalty, v));
    let by_trace = (penalty.gamma == 1.0).then(|| {
        let slope = penalty.squared_filter(Wide::ZERO);
        // g(μ) = slope · μ (1 + μ^(1−θ)/λ)^−P, so the rest falls at this fraction of the rate of slope · μ.
        let fraction = |ln: f64| -(-(penalty.power() + 1.0) * softplus(-penalty.ln_excess(ln))).exp_m1();
        let rate = |v: f64| {
            let ln = ln_symbol(kernel, v);
            slope * Wide::exp(ln) * fraction(ln) * steepness(kernel.measure, v)
        };
        let (rest, error) = tail(&rate)?;
        let missing = Wide::from(kernel.trace()) - head.iter().copied().sum::<Wide>();
        Some((slope * missing - rest, error + slope * kernel.trace() * 1e-14))
    });
    let best = by_law.into_iter().chain(by_trace.flatten()).min_by(|a, b| a.1.total_cmp(&b.1));
    best.map_or(Confirmed::UNKNOWN, |(tail, error)| {
        let total = head.iter().map(|&value| penalty.share(value)).sum::<Wide>() + tail;
        Confirmed::new(total, (error / total).abs().to_f64())
    })
}

/// ∫ f dv from `start` on, for an f that ends like a power of w times [`fall_rate`]. Panels are at
/// most `widest`, and narrower where the share changes fast.
fn integrate(
    kernel: &Kernel,
    penalty: Penalty,
    start: f64,
    widest: impl Fn(f64) -> f64,
    f: impl Fn(f64) -> Wide,
) -> Option<Wide> {
    let (gauss, excess) = (Rule::gauss(16), |v: f64| penalty.ln_excess(ln_symbol(kernel, v)));
    let ln_rate = |v: f64| fall_rate(kernel, penalty, v).ln();
    let (mut v, mut total, mut before) = (start, Wide::ZERO, Wide::ZERO);
    for _ in 0..if start.is_finite() { MOST_PANELS } else { 0 } {
        let is_gentle = |width: &f64| {
            excess(v + width) - excess(v) < (excess(v).abs() / 3.0).max(2.0)
                && (ln_rate(v + width) - ln_rate(v)).abs() < 8.0
        };
        let width = (0..50).map(|k| widest(v) / f64::from(k).exp2()).find(is_gentle)?;
        total = total + gauss.on(v, v + width).iter().map(|(v, weight)| f(v) * weight).sum::<Wide>();
        v += width;
        // Once f falls like an exponential, what is left is f over its rate.
        let now = f(v);
        let left = now * width / (before / now).ln();
        let is_power = matches!(kernel.measure, Measure::Sobolev { .. })
            && excess(v).min(v).min(v + kernel.radius.ln()) > 40.0;
        if let (Measure::Sobolev { s }, true) = (kernel.measure, is_power) {
            let rate = (2.0 * s).mul_add(penalty.gamma, -(kernel.dim as f64));
            if left >= total * 1e-17 {
                return Some(total + now / rate);
            }
        }
        if excess(v) > 0.0 && before > now && left < total * 1e-17 {
            return Some(total);
        }
        before = now;
    }
    None
}

/// −dg/dv, where g is the share that the symbol at w = eᵛ has in the effective dimension.
fn fall_rate(kernel: &Kernel, penalty: Penalty, v: f64) -> Wide {
    let ln = ln_symbol(kernel, v);
    Wide::exp(penalty.ln_share(ln) - softplus(-penalty.ln_excess(ln)))
        * (penalty.gamma * steepness(kernel.measure, v))
}
