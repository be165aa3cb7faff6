//! The leverage function ℓ(w) = ‖r(Σ) e^(iw·x)‖² to full relative accuracy.

use rflab_core::special::spherical_bessel;
use rflab_core::{Threads, Wide};

use crate::confirm::{Results, check_digits, confirm};
use crate::dimension::Extent;
use crate::error::{Error, Result, require};
use crate::galerkin::{self, Arithmetic, Mode, Plan};
use crate::operator::Leverage;
use crate::{Confirmed, Kernel, Penalty};

/// The most frequencies of one call.
const MAX_FREQUENCIES: usize = 2000;
/// The most products of modes and frequencies, for a product measure.
const MOST_TERMS: f64 = 5e7;
/// The basis holds waves up to this value of R|w|. The work grows like its square.
const FASTEST_HELD: f64 = 22_000.0;
/// What the modes miss of a wave counts only above this fraction: it is found by subtraction.
const LEAST_REST: f64 = 1e-9;

impl Leverage<Confirmed> {
    /// The leverage of the pair of cosine and sine.
    pub fn sum(&self) -> Confirmed {
        let total = self.cos.value + self.sin.value;
        let error = (self.cos.value * self.cos.error + self.sin.value * self.sin.error) / total;
        let is_known = self.cos.error < 1.0 && self.sin.error < 1.0;
        Confirmed::new(total, if is_known { error.to_f64() } else { 1.0 })
    }
}

impl Kernel {
    /// The leverage of each frequency, which has d coordinates. It is not normalised: its integral
    /// against τ is the effective dimension.
    pub fn leverage(
        &self,
        penalty: Penalty,
        frequencies: &[Vec<f64>],
        digits: usize,
        threads: Threads,
    ) -> Result<Vec<Leverage<Confirmed>>> {
        self.check_penalty(penalty)?;
        check_digits(digits)?;
        let count = frequencies.len() as f64;
        require(
            frequencies.len() <= MAX_FREQUENCIES,
            "the number of frequencies",
            count,
            format!("at most {MAX_FREQUENCIES}"),
        )?;
        for w in frequencies {
            require(w.len() == self.dim, "the number of coordinates of w", w.len() as f64, self.dim)?;
            w.iter().try_for_each(|&w| {
                require((w * self.radius).abs() <= 1e100, "w", w, "at most 1e100/radius in size")
            })?;
        }
        let extent = Extent::new(self, penalty, digits);
        let base = extent.base;
        // For a product measure, each coordinate is a frequency on the interval.
        let coordinates: Vec<f64> = frequencies.iter().flatten().map(|w| w.abs()).collect();
        let probes: Vec<Vec<f64>> = coordinates.chunks(base.dim).map(<[f64]>::to_vec).collect();

        let below_largest = penalty.ln_excess(self.ln_largest_eigenvalue()) / (penalty.theta - 1.0);
        // For γ < 1 the smallest eigenvalues weigh most, and the depth of the penalty says little.
        let arithmetics =
            base.arithmetics(if penalty.gamma < 1.0 { below_largest.max(12.0) } else { below_largest });
        let results = confirm(
            "the leverage at this λ",
            arithmetics,
            (digits, Results::Separate),
            |arithmetic, level| {
                let Some(plan) = plan(&extent, penalty, &probes, arithmetic, level) else { return Ok(None) };
                if base.dim < self.dim && (plan.degree as f64).powf(self.dim as f64) * count > MOST_TERMS {
                    return Ok(None);
                }
                let modes = match galerkin::modes(&base, &plan, &probes, threads) {
                    Err(Error::Dense(_)) => return Ok(Some(vec![Confirmed::UNKNOWN; 2 * frequencies.len()])),
                    modes => modes?,
                };
                let waves: Vec<Wave> = probes
                    .iter()
                    .enumerate()
                    .map(|(i, w)| Wave::new(&base, &plan, penalty, &modes, (i, w)))
                    .collect();
                let factors = self.dim / base.dim;
                let parts = threads.map(frequencies.len(), |i| {
                    let waves = &waves[i * factors..][..factors];
                    let Leverage { cos, sin } = filtered(penalty, Wide::ONE, waves);
                    let missed: Wide = waves.iter().map(|wave| wave.error(&extent, penalty, &plan)).sum();
                    let error = |part: Wide| if missed.is_zero() { 0.0 } else { (missed / part).to_f64() };
                    [cos, sin].map(|part| {
                        Confirmed::new(part, error(part) + penalty.spread(self.rounding(arithmetic)))
                    })
                });
                Ok(Some(parts.concat()))
            },
        )?;
        Ok(results.chunks(2).map(|parts| Leverage { cos: parts[0], sin: parts[1] }).collect())
    }
}

/// A resolution that also holds each wave, where that is needed and within the limits.
fn plan(
    extent: &Extent,
    penalty: Penalty,
    probes: &[Vec<f64>],
    arithmetic: Arithmetic,
    level: usize,
) -> Option<Plan> {
    let base = &extent.base;
    let growth = 1.3_f64.powi(level as i32);
    // The filtered wave is smooth but for boundary layers, so the many eigenvalues of a slow tail are not needed.
    let count = match base.dim {
        1 if extent.is_asymptotic && base.measure.is_heavy_tailed() => (30.0 * growth) as usize,
        // The layers of a fast-falling density oscillate, and need polynomials.
        1 if extent.is_asymptotic => ((extent.count / 3).min(300) as f64 * growth) as usize,
        dim if extent.is_asymptotic => 60 / (dim * dim),
        _ => extent.count_at(level),
    };
    let is_affordable = |plan: &Plan| {
        let most = if arithmetic == Arithmetic::Big { 420.0 } else { 1150.0 };
        plan.is_affordable(base.dim) && plan.block_size(base.dim) <= most
    };
    let plain = Some(Plan::new(base, arithmetic, count, extent.digits, level)).filter(is_affordable)?;
    let holding = |u: f64, level: usize| {
        if base.dim == 1 && plain.layers > 0 {
            // The top degree also bounds how steep a layer can be, so it must still grow with the level.
            return plain.with_layers_to(((u + 8.0 * u.cbrt() + 8.0) * 1.25_f64.powi(level as i32)) as usize);
        }
        let order = (u + (u.cbrt() + 0.05 * u) * level as f64)
            / if base.measure.is_heavy_tailed() { 1.4 } else { 1.0 };
        let wanted =
            order.powi(base.dim as i32) / if base.dim == 1 { 1.0 } else { (2 * base.dim - 3) as f64 };
        Plan::new(base, arithmetic, count.max(wanted.min(1e9) as usize), extent.digits, level)
    };
    if penalty.gamma >= 1.0 && !extent.is_asymptotic && !base.measure.is_heavy_tailed() {
        return Some(plain);
    }
    // The same waves are held at every level.
    let sizes = probes.iter().map(|w| base.radius * base.measure.size(w));
    let fastest = sizes.filter(|&u| u < FASTEST_HELD && is_affordable(&holding(u, 1))).fold(0.0, f64::max);
    Some(holding(fastest, level)).filter(is_affordable)
}

/// A wave as parts along eigenvalues. What the modes miss of it is given the symbol at its frequency.
struct Wave {
    size: f64,
    parts: Vec<(Wide, Leverage<Wide>)>,
    rest: Wide,
}

impl Wave {
    fn new(
        kernel: &Kernel,
        plan: &Plan,
        penalty: Penalty,
        modes: &[Mode],
        (index, w): (usize, &[f64]),
    ) -> Self {
        let mut parts: Vec<_> = modes.iter().map(|mode| (mode.eigenvalue, mode.squares[index])).collect();
        let sinc = |x: f64| if x == 0.0 { 1.0 } else { x.sin() / x };
        let imbalance: f64 = w.iter().map(|w| sinc(2.0 * kernel.radius * w)).product();
        // A rest that subtraction cannot see still counts, if the filter is large on it.
        let is_near = plan.layers == 0 && kernel.radius * kernel.measure.size(w) < 2.0 * plan.degree as f64;
        let small = if is_near && penalty.gamma == 1.0 {
            beyond_degree(kernel, w, plan.degree)
        } else {
            [Wide::ZERO; 2]
        };
        let missing = |parity: usize, part: fn(&Leverage<Wide>) -> Wide| {
            let whole = Wide::from(kernel.trace()) * (1.0 + [imbalance, -imbalance][parity]) / 2.0;
            let rest = whole - parts.iter().map(|(_, squares)| part(squares)).sum::<Wide>();
            if rest - small[parity] > Wide::from(kernel.trace() * LEAST_REST) { rest } else { small[parity] }
        };
        let rest =
            Leverage { cos: missing(0, |squares| squares.cos), sin: missing(1, |squares| squares.sin) };
        let size = kernel.measure.size(w);
        if !(rest.cos + rest.sin).is_zero() {
            parts.push((symbol(kernel, size), rest));
        }
        Self { size, parts, rest: rest.cos + rest.sin }
    }

    /// A bound on what the symbol, in place of the eigenvalues past the basis, changes in the leverage.
    fn error(&self, extent: &Extent, penalty: Penalty, plan: &Plan) -> Wide {
        let base = &extent.base;
        let follows_symbol = extent.is_asymptotic || base.measure.is_heavy_tailed();
        let is_held = self.rest < Wide::from(base.trace() * LEAST_REST);
        if is_held || !follows_symbol {
            return if is_held || penalty.gamma >= 1.0 { Wide::ZERO } else { f64::INFINITY.into() };
        }
        let (u, top) = (self.size * base.radius, plan.top as f64);
        let filter = |u: f64| penalty.squared_filter(symbol(base, u / base.radius));
        let gap = |other: f64| (filter(other) - filter(u)).abs();
        // The part of the wave in the octave around ν is about ν/u² below u, and 1/ν above. Boundary
        // layers hold some of that, but with errors that do not fall from level to level.
        let octaves = std::iter::successors(Some(plan.degree as f64 / 2.0), |nu| Some(2.0 * nu));
        let fraction = |nu: f64| if base.dim == 1 { (8.0 * nu / u.max(nu).powi(2)).min(1.0) } else { 1.0 };
        let spread: Wide =
            octaves.take_while(|&nu| nu < 4.0 * u.max(top)).map(|nu| gap(nu) * fraction(nu)).sum();
        // What the basis does hold is mostly a spike at the boundary, of width 1/top².
        spread * base.trace() + gap(top * top) * (Wide::from(base.trace()) - self.rest).abs()
    }
}

/// The squared norms of the even and of the odd Legendre terms of a wave, from this total degree on.
fn beyond_degree(kernel: &Kernel, w: &[f64], degree: usize) -> [Wide; 2] {
    let last = 3 * degree + 60;
    let table = spherical_bessel(last, &w.iter().map(|w| kernel.radius * w).collect::<Vec<_>>());
    let by_degree = table.row_iter().map(|row| -> Vec<Wide> {
        let square = |(n, &j): (u32, &f64)| Wide::from(j) * j * (kernel.radius * f64::from(4 * n + 2));
        (0..).zip(row.iter()).map(square).collect()
    });
    let convolve =
        |a: Vec<Wide>, b: Vec<Wide>| (0..=last).map(|n| (0..=n).map(|k| a[k] * b[n - k]).sum()).collect();
    let totals = by_degree.reduce(convolve).expect("a frequency has a coordinate");
    [0, 1].map(|parity| (degree..=last).filter(|n| n % 2 == parity).map(|n| totals[n]).sum())
}

fn symbol(kernel: &Kernel, size: f64) -> Wide {
    // Far enough down, every filter has reached its value at zero.
    Some(kernel.ln_symbol(size)).filter(|&ln| ln > -1e12).map_or(Wide::ZERO, Wide::exp)
}

/// Σ r²(μ) · (squared coefficient) over the products of one part of each wave, whose eigenvalues have
/// the further factor `eigenvalue`. An odd number of sines makes a sine.
fn filtered(penalty: Penalty, eigenvalue: Wide, waves: &[Wave]) -> Leverage<Wide> {
    let Some((first, others)) = waves.split_first() else {
        return Leverage { cos: penalty.squared_filter(eigenvalue), sin: Wide::ZERO };
    };
    let mut sum = Leverage { cos: Wide::ZERO, sin: Wide::ZERO };
    for (factor, own) in first.parts.iter().rev().filter(|(_, own)| !(own.cos + own.sin).is_zero()) {
        let rest = filtered(penalty, eigenvalue * *factor, others);
        sum.cos = sum.cos + own.cos * rest.cos + own.sin * rest.sin;
        sum.sin = sum.sin + own.cos * rest.sin + own.sin * rest.cos;
    }
    sum
}
