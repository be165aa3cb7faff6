//! The ridge penalty, its spectral filter and the effective dimension: RFM (2.5) to (2.7).

use rflab_core::Wide;

use crate::error::{Result, require};

/// The penalty λ, the index θ of the regression norm and the power γ of the filter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Penalty {
    pub(crate) lambda: Wide,
    pub(crate) theta: f64,
    pub(crate) gamma: f64,
}

impl Penalty {
    /// Needs λ > 0, 0 ≤ θ < 1 and γ > 0. Ridge regression in the norm of index θ has γ = 1 − θ.
    pub fn new(lambda: impl Into<Wide>, theta: f64, gamma: f64) -> Result<Self> {
        let lambda = lambda.into();
        if !(lambda.is_finite() && lambda > Wide::ZERO) {
            require(false, "lambda", lambda.to_f64(), "positive and finite")?;
        }
        require((0.0..1.0).contains(&theta), "theta", theta, "at least 0 and below 1")?;
        require(gamma > 0.0, "gamma", gamma, "positive and finite")?;
        Ok(Self { lambda, theta, gamma })
    }

    /// The penalty at which these eigenvalues have the effective dimension `target`.
    pub fn for_dimension<T: Copy + Into<Wide>>(
        eigenvalues: &[T],
        target: f64,
        theta: f64,
        gamma: f64,
    ) -> Result<Self> {
        let count = eigenvalues.iter().filter(|&&value| !value.into().is_zero()).count();
        let range = format!("positive and below the number of eigenvalues, {count}");
        require(target > 0.0 && target < count as f64, "the effective dimension", target, range)?;
        let logarithms: Vec<f64> = eigenvalues.iter().map(|&value| value.into().ln()).collect();
        let start = Self::new(1.0, theta, gamma)?;
        Ok(start.smallest_where(|penalty| {
            let ln_lambda = penalty.lambda.ln();
            let share = |ln: &f64| {
                // ln(1 + eˣ), without overflow.
                let x = ln_lambda - (1.0 - theta) * ln;
                (-start.power() * (x.max(0.0) + (-x.abs()).exp().ln_1p())).exp()
            };
            logarithms.iter().map(share).sum::<f64>() <= target
        }))
    }

    /// The smallest λ, with this θ and γ, for a condition that holds from some λ on.
    pub fn smallest_where(self, mut holds: impl FnMut(Self) -> bool) -> Self {
        let at = |ln: f64| Self { lambda: Wide::exp(ln), ..self };
        let (mut low, mut high) = (-1.0, 1.0);
        while low > -1e15 && holds(at(low)) {
            (low, high) = (2.0 * low, low);
        }
        while high < 1e15 && !holds(at(high)) {
            (low, high) = (high, 2.0 * high.abs());
        }
        for _ in 0..54 {
            let middle = (low + high) / 2.0;
            if holds(at(middle)) { high = middle } else { low = middle }
        }
        at(high)
    }

    /// λ, which is zero below the range of doubles.
    pub fn lambda(&self) -> f64 {
        self.lambda.to_f64()
    }

    /// λ, at any size.
    pub fn wide_lambda(&self) -> Wide {
        self.lambda
    }

    /// θ.
    pub fn theta(&self) -> f64 {
        self.theta
    }

    /// γ.
    pub fn gamma(&self) -> f64 {
        self.gamma
    }

    /// What the eigenvalue μ adds to the effective dimension: μ r²(μ) = (1 + λ μ^(θ−1))^(−γ/(1−θ)).
    pub fn share(&self, eigenvalue: Wide) -> Wide {
        let raised = eigenvalue.powf(1.0 - self.theta);
        (raised / (raised + self.lambda)).powf(self.power())
    }

    /// The filter r(μ) of (2.5), for μ > 0. For γ = 1 − θ it is (μ + λ μ^θ)^(−1/2).
    pub fn filter(&self, eigenvalue: f64) -> f64 {
        (self.share(eigenvalue.into()) / eigenvalue).sqrt().to_f64()
    }

    /// d(λ; θ, γ) = Σ μ r²(μ) over the given eigenvalues.
    pub fn effective_dimension<T: Copy + Into<Wide>>(&self, eigenvalues: &[T]) -> f64 {
        eigenvalues.iter().rev().map(|&value| self.share(value.into()).to_f64()).sum()
    }

    pub(crate) fn power(&self) -> f64 {
        self.gamma / (1.0 - self.theta)
    }
}

/// The right side of condition (2.7): 3 d_max max(ln(14 d/δ), 1). Leverage sampling has d_max = d.
pub fn required_features(max_dimension: f64, dimension: f64, delta: f64) -> f64 {
    3.0 * max_dimension * (14.0 * dimension / delta).ln().max(1.0)
}
