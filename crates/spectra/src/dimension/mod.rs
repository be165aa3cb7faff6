//! The effective dimension d(λ; θ, γ) of the whole spectrum, and its inverse in λ.

mod counting;
mod tail;

use std::f64::consts::LN_10;

use rflab_core::{Threads, Wide};

use crate::confirm::{Results, check_digits, confirm};
use crate::error::{Error, Result, require};
use crate::galerkin::{Arithmetic, Plan, axis_order, depth};
use crate::{Confirmed, Kernel, Measure, Penalty};

/// The most terms of the sum for a product measure.
const MOST_TERMS: usize = 30_000_000;

/// Which eigenvalues matter at a penalty.
#[derive(Clone, Copy)]
pub(crate) struct Extent {
    /// The kernel whose eigenvalues are computed: a factor, for a product measure.
    pub base: Kernel,
    /// About how many of them have a share that is not negligible.
    pub count: usize,
    /// Whether those are too many to compute, and follow the symbol closely enough not to need it.
    pub is_asymptotic: bool,
    pub digits: usize,
}

impl Extent {
    pub fn new(kernel: &Kernel, penalty: Penalty, digits: usize) -> Self {
        let base = kernel.factor();
        let largest = kernel.ln_largest_eigenvalue();
        let matters = |count: usize| {
            let share = penalty.ln_share(largest - depth(&base, count)) + (count as f64).ln();
            share > penalty.ln_share(largest) - LN_10 * (digits + 3) as f64
        };
        let mut count = 4;
        while count < 1 << 40 && matters(count) {
            count += 1 + count / 16;
        }
        let is_heavy = kernel.measure.is_heavy_tailed();
        let is_asymptotic = match (kernel.dim, kernel.measure) {
            (_, Measure::Uniform { .. }) => false,
            // The count on an interval errs by exp(−2π²/step), for this step from one eigenvalue to the next.
            (1, _) => count > 90 && (is_heavy || depth(&base, count + 1) - depth(&base, count) < 0.5),
            (dim, _) => is_heavy && count > most_computed(dim),
        };
        Self { base, count, is_asymptotic, digits }
    }

    /// The count, grown so that a comparison of levels also shows what it leaves out.
    pub fn count_at(&self, level: usize) -> usize {
        match self.base.dim {
            1 if self.is_asymptotic => (70.0 * 1.4_f64.powi(level as i32)) as usize,
            dim if self.is_asymptotic => most_computed(dim) * (8 + level) / 8,
            _ => self.count + level * (3 + self.count / 8),
        }
    }

    /// The eigenvalues at one level, or `None` past the limits.
    fn eigenvalues(
        &self,
        arithmetic: Arithmetic,
        level: usize,
        threads: Threads,
    ) -> Result<Option<Vec<Wide>>> {
        let count = self.count_at(level);
        if let Measure::Uniform { band } = self.base.measure {
            let values = self.base.prolate_eigenvalues(band, count, threads)?;
            return Ok(Some(values.iter().map(|eigenvalue| eigenvalue.value).collect()));
        }
        // A count that grows fast raises the resolution by itself.
        let level = if self.is_asymptotic { level.min(2) } else { level };
        let values = self
            .base
            .galerkin_eigenvalues(&Plan::new(&self.base, arithmetic, count, self.digits, level), threads)?;
        Ok(values.map(|values| values.into_iter().take(count).collect()))
    }
}

/// How many eigenvalues of a radial kernel with a heavy tail come before Weyl's law.
fn most_computed(dim: usize) -> usize {
    if dim == 2 { 320 } else { 60 }
}

impl Kernel {
    /// d(λ; θ, γ) = Σⱼ (1 + λ λⱼ^(θ−1))^(−γ/(1−θ)), over all eigenvalues.
    pub fn effective_dimension(
        &self,
        penalty: Penalty,
        digits: usize,
        threads: Threads,
    ) -> Result<Confirmed> {
        Ok(self
            .confirm_from_dimension(penalty, digits, threads, |dimension| Ok(vec![dimension(penalty)?]))?[0])
    }

    /// The λ at which d(λ; θ, γ) takes each of these values.
    pub fn penalties_for_dimensions(
        &self,
        targets: &[f64],
        (theta, gamma): (f64, f64),
        digits: usize,
        threads: Threads,
    ) -> Result<Vec<Confirmed>> {
        self.check_limits()?;
        for &target in targets {
            require((1e-3..=1e12).contains(&target), "the effective dimension", target, "from 1e-3 to 1e12")?;
        }
        // A guess from below makes sure that enough eigenvalues are computed.
        let (base, most) = (self.factor(), targets.iter().copied().fold(1.0, f64::max));
        let order = if base.dim < self.dim { axis_order(self, most as usize) } else { most };
        let ln_guess = (1.0 - theta) * (self.ln_largest_eigenvalue() - depth(&base, order as usize + 2));
        let guess = Penalty::new(Wide::exp(ln_guess.max(-9e4)), theta, gamma)?;
        self.confirm_from_dimension(guess, digits, threads, |dimension| {
            let invert = |&target: &f64| {
                let excess = |penalty: Penalty| {
                    dimension(penalty).map_or(f64::NAN, |found| (found.value / target).ln())
                };
                let root = guess.solve(excess);
                // An error in d moves λ by that error over the slope.
                let slope = excess(Penalty { lambda: root.lambda / 1.01, ..root }) / 0.01;
                Ok(Confirmed::new(root.lambda, (dimension(root)?.error + excess(root).abs()) / slope.abs()))
            };
            targets.iter().map(invert).collect()
        })
    }

    /// Confirms quantities that follow from the function d, at penalties down to about `least`.
    fn confirm_from_dimension(
        &self,
        least: Penalty,
        digits: usize,
        threads: Threads,
        quantities: impl Fn(&dyn Fn(Penalty) -> Result<Confirmed>) -> Result<Vec<Confirmed>>,
    ) -> Result<Vec<Confirmed>> {
        self.check_penalty(least)?;
        check_digits(digits)?;
        let extent = Extent::new(self, least, digits);
        let arithmetics = extent.base.arithmetics(depth(&extent.base, extent.count_at(0)));
        let job = "the effective dimension at this λ";
        confirm(job, arithmetics, (digits, Results::Separate), |arithmetic, level| {
            let Some(values) = extent.eigenvalues(arithmetic, level, threads)? else { return Ok(None) };
            let dimension = |penalty: Penalty| {
                let Confirmed { value, error } = match (extent.is_asymptotic, self.dim) {
                    _ if values.len() < extent.count_at(level) => Confirmed::UNKNOWN,
                    (true, 1) => tail::on_interval(self, penalty, &values),
                    (true, _) => tail::on_cube(self, penalty, &values),
                    (false, dim) => {
                        Confirmed::new(sum_of_shares(penalty, &values, dim / extent.base.dim)?, 0.0)
                    }
                };
                Ok(Confirmed::new(value, error + penalty.spread(self.rounding(arithmetic))))
            };
            quantities(&dimension).map(Some)
        })
    }

    /// Refuses a penalty at which d is infinite, or which is past the limits.
    pub fn check_penalty(&self, penalty: Penalty) -> Result<()> {
        self.check_limits()?;
        require(
            penalty.lambda.ln().abs() < 1e5,
            "the logarithm of lambda",
            penalty.lambda.ln(),
            "within ±1e5",
        )?;
        require(penalty.theta <= 0.99, "theta", penalty.theta, "at most 0.99")?;
        require((0.01..=10.0).contains(&penalty.gamma), "gamma", penalty.gamma, "from 0.01 to 10")?;
        let Measure::Sobolev { s } = self.measure else { return Ok(()) };
        let least = self.dim as f64 / (2.0 * s);
        let range = format!("above dim/2s = {least} for the effective dimension to be finite");
        require(penalty.gamma > least * (1.0 + 1e-9), "gamma", penalty.gamma, range)
    }

    /// An upper bound of ln λ₁, by the trace and by the symbol.
    pub(crate) fn ln_largest_eigenvalue(&self) -> f64 {
        self.ln_symbol(0.0).min(self.dim as f64 * (2.0 * self.radius).ln())
    }
}

/// The sum of the shares of all products of `factors` entries of a descending list.
fn sum_of_shares(penalty: Penalty, values: &[Wide], factors: usize) -> Result<Wide> {
    struct Walk<'a> {
        penalty: Penalty,
        /// The values over the first.
        ratios: &'a [Wide],
        least: Wide,
        terms: usize,
    }
    impl Walk<'_> {
        /// Lowers more of the factors that are still the first value, to entries from `first` on. The
        /// last factor lowered took that entry too, as the `repeats`-th in a row.
        fn below(&mut self, product: Wide, free: usize, (first, repeats): (usize, usize)) -> Wide {
            let (mut sum, ratios) = (self.penalty.share(product), self.ratios);
            self.terms += 1;
            for (entry, &ratio) in ratios.iter().enumerate().skip(first).take_while(|_| free > 0) {
                if product * ratio < self.least || self.terms > MOST_TERMS {
                    break;
                }
                let repeats = if entry == first { repeats + 1 } else { 1 };
                sum = sum
                    + self.below(product * ratio, free - 1, (entry, repeats))
                        * (free as f64 / repeats as f64);
            }
            sum
        }
    }
    let ratios: Vec<Wide> = values.iter().map(|&value| value / values[0]).collect();
    let largest = values[0].powi(factors as u32);
    // Cutting at the last value makes the comparison of levels show the effect of the cut.
    let mut walk = Walk { penalty, ratios: &ratios, least: largest * ratios[ratios.len() - 1], terms: 0 };
    let sum = walk.below(largest, factors, (1, 0));
    if walk.terms > MOST_TERMS {
        return Err(Error::TooLarge(format!(
            "the effective dimension has more terms than the limit of {MOST_TERMS}"
        )));
    }
    Ok(sum)
}
