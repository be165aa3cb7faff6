//! The leading eigenvalues of Σ, each to a small relative error.

use std::f64::consts::PI;

use rflab_core::progress::time_is_up;
use rflab_core::{Threads, Wide};

use crate::confirm::{Results, check_digits, confirm};
use crate::error::{Error, Result, require};
use crate::galerkin::{self, Arithmetic, Plan, axis_order, depth};
use crate::{Confirmed, Kernel, Measure, Prolate};

/// The most eigenvalues.
const MAX_COUNT: usize = Prolate::MAX_COUNT;
/// The most dimensions of a product measure.
const MAX_DIM: usize = 1000;

impl Kernel {
    /// The largest `count` eigenvalues of Σ, descending and repeated by multiplicity.
    ///
    /// The resolution rises until two in a row agree to `digits` digits. Where the limits of time and
    /// memory come first, [`Confirmed::digits`] is less.
    pub fn eigenvalues(&self, count: usize, digits: usize, threads: Threads) -> Result<Vec<Confirmed>> {
        self.check_limits()?;
        check_digits(digits)?;
        require((1..=MAX_COUNT).contains(&count), "count", count as f64, format!("from 1 to {MAX_COUNT}"))?;
        if self.dim > 1 && self.measure.is_product() {
            return self.product_eigenvalues(count, digits, threads);
        }
        self.confirmed_eigenvalues(count, digits, self.arithmetics(depth(self, count)), threads)
    }

    fn confirmed_eigenvalues(
        &self,
        count: usize,
        digits: usize,
        arithmetics: &[Arithmetic],
        threads: Threads,
    ) -> Result<Vec<Confirmed>> {
        if let Measure::Uniform { band } = self.measure {
            return self.prolate_eigenvalues(band, count, threads);
        }
        let job = format!("{count} eigenvalues of this kernel");
        confirm(&job, arithmetics, (digits, Results::Ordered), |arithmetic, level| {
            Ok(self.galerkin_eigenvalues(&Plan::new(self, arithmetic, count, digits, level), threads)?.map(
                |values| {
                    let known =
                        values.into_iter().map(|value| Confirmed::new(value, self.rounding(arithmetic)));
                    known.chain(std::iter::repeat(Confirmed::UNKNOWN)).take(count).collect()
                },
            ))
        })
    }

    /// Refuses parameters beyond those for which the methods have been made.
    pub(crate) fn check_limits(&self) -> Result<()> {
        let dim = self.dim as f64;
        require(self.dim <= MAX_DIM, "dim", dim, format!("at most {MAX_DIM}"))?;
        let range = "at most 3, unless the measure is a product (uniform, or exponential with a = 2)";
        require(self.dim <= 3 || self.measure.is_product(), "dim", dim, range)?;
        let moderate =
            |name, value: f64| require((1e-30..=1e30).contains(&value), name, value, "from 1e-30 to 1e30");
        moderate("radius", self.radius)?;
        match self.measure {
            Measure::Sobolev { s } => require(s <= 1000.0, "s", s, "at most 1000")?,
            Measure::Exponential { kappa, a } => {
                moderate("kappa", kappa)?;
                require((0.01..=100.0).contains(&a), "a", a, "from 0.01 to 100")?;
            }
            Measure::Uniform { band } => {
                moderate("band", band)?;
                let c = band * self.radius;
                require(c <= Prolate::MAX_BAND, "band × radius", c, "at most 1e5")?;
            }
        }
        let scale = self.radius * self.measure.size_at(1.0);
        require(
            (1e-60..=1e300).contains(&scale),
            "radius × the frequency at which the density falls by e",
            scale,
            "from 1e-60 to 1e300",
        )
    }

    /// What to try, in order, for eigenvalues down to e^−depth of the largest.
    pub(crate) fn arithmetics(&self, depth: f64) -> &'static [Arithmetic] {
        // The more slowly the density falls, the deeper the grading of the matrix carries doubles.
        let reach = match self.measure {
            Measure::Sobolev { s: ..=2.0 } => return &[Arithmetic::Doubles],
            Measure::Sobolev { s: ..=8.0 } => 250.0,
            Measure::Exponential { a: ..=0.55, .. } => 70.0,
            _ => 38.0,
        };
        match depth {
            _ if self.dim > 1 || depth < 12.0 => &[Arithmetic::Doubles],
            _ if depth < reach => &[Arithmetic::Doubles, Arithmetic::Big],
            _ => &[Arithmetic::Big],
        }
    }

    /// The relative error that every resolution may share, from the last steps and the mass of the measure.
    pub(crate) fn rounding(&self, arithmetic: Arithmetic) -> f64 {
        (if arithmetic == Arithmetic::Big { 8e-15 } else { 1e-13 })
            + 4e-16 * self.measure.ln_mass(self.dim).abs()
    }

    /// `None` past the limits. A matrix that doubles cannot hold has no eigenvalues.
    pub(crate) fn galerkin_eigenvalues(&self, plan: &Plan, threads: Threads) -> Result<Option<Vec<Wide>>> {
        match plan.is_affordable(self.dim).then(|| galerkin::eigenvalues(self, plan, threads)) {
            Some(Err(Error::Dense(_))) => Ok(Some(vec![])),
            outcome => outcome.transpose(),
        }
    }

    /// (π/S) μₙ(SR).
    pub(crate) fn prolate_eigenvalues(
        &self,
        band: f64,
        count: usize,
        threads: Threads,
    ) -> Result<Vec<Confirmed>> {
        // μₙ varies like c to the power 2ψₙ(1)², which is about 2n, so the rounding of c = SR is put back.
        let c = band * self.radius;
        let rounded_off = band.mul_add(self.radius, -c) / c;
        let ends: &[f64] = if rounded_off == 0.0 { &[] } else { &[1.0] };
        let eigenvalue = |(n, function): (usize, Prolate)| {
            let power = function.values.first().map_or(0.0, |end| 2.0 * end * end);
            Confirmed::new(function.mu * (PI / band) * (1.0 + power * rounded_off), Prolate::error(c, n))
        };
        let known = Prolate::sequence(c, count, ends, threads)?.into_iter().enumerate().map(eigenvalue);
        Ok(known.chain(std::iter::repeat(Confirmed::UNKNOWN)).take(count).collect())
    }

    /// The largest products of d eigenvalues on the interval.
    fn product_eigenvalues(&self, count: usize, digits: usize, threads: Threads) -> Result<Vec<Confirmed>> {
        let d = self.dim as f64;
        let line_digits = (digits + d.log10().ceil() as usize).min(crate::MAX_DIGITS);
        let mut length = count.min((1.1 * axis_order(self, count)) as usize + 4);
        loop {
            // The errors of the factors add up, so the more accurate arithmetic comes first.
            let usual = self.factor().arithmetics(depth(&self.factor(), length));
            let arithmetics: Vec<_> = [Arithmetic::Big]
                .into_iter()
                .chain(usual.iter().copied().filter(|&other| other != Arithmetic::Big))
                .collect();
            let line = self.factor().confirmed_eigenvalues(length, line_digits, &arithmetics, threads)?;
            let mut products = leading_power(&line, self.dim, count);
            let found = line.iter().take_while(|factor| !factor.value.is_zero()).count();
            let left_out = line[found.max(1) - 1].value * line[0].value.powi(self.dim as u32 - 1);
            if found == count || products.get(count - 1).is_some_and(|last| last.value >= left_out) {
                return Ok(products);
            }
            if found < length || time_is_up() {
                // Products of the missing factors might come before the smaller of these.
                products.retain(|product| product.value >= left_out);
                products.resize(count, Confirmed::UNKNOWN);
                return Ok(products);
            }
            length = count.min(length + length / 2);
        }
    }
}

/// The largest `count` products of `power` entries of a descending list, by repeated squaring.
fn leading_power(line: &[Confirmed], power: usize, count: usize) -> Vec<Confirmed> {
    let times = |first: &[Confirmed], second: &[Confirmed]| {
        // The product of entries i and j, from 1, has i j − 1 others above it.
        let row = |(i, x): (usize, &Confirmed)| -> Vec<Confirmed> {
            second
                .iter()
                .take(count / (i + 1))
                .map(|y| Confirmed::new(x.value * y.value, x.error + y.error))
                .collect()
        };
        let mut products: Vec<Confirmed> = first.iter().enumerate().flat_map(row).collect();
        products.sort_by(|a, b| b.value.total_cmp(&a.value));
        products.truncate(count);
        products
    };
    if power == 1 {
        return line.to_vec();
    }
    let half = leading_power(line, power / 2, count);
    let square = times(&half, &half);
    if power % 2 == 1 { times(&square, line) } else { square }
}
