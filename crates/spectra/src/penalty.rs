//! The ridge penalty, its spectral filter and the effective dimension: RFM (2.5) to (2.7).

use rflab_core::Wide;
use rflab_core::roots::regula_falsi;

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
        let dimension = |penalty: Self| logarithms.iter().map(|&ln| penalty.ln_share(ln).exp()).sum::<f64>();
        Ok(Self::new(1.0, theta, gamma)?.solve(|penalty| (dimension(penalty) / target).ln()))
    }

    /// The smallest λ, with this θ and γ, at which a function that falls with λ is at most zero. The
    /// search starts from this λ.
    pub(crate) fn solve(self, excess: impl Fn(Self) -> f64) -> Self {
        let at = |ln: f64| Self { lambda: Wide::exp(ln), ..self };
        at(regula_falsi(self.lambda.ln(), |ln| excess(at(ln))))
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

    /// r²(μ) for any μ ≥ 0. At 0 it is infinite for γ < 1.
    pub(crate) fn squared_filter(&self, eigenvalue: Wide) -> Wide {
        let shifted = eigenvalue.powf(1.0 - self.theta) + self.lambda;
        eigenvalue.powf(self.gamma - 1.0) / shifted.powf(self.power())
    }

    /// ln(λ/μ^(1−θ)), given ln μ: how far the eigenvalue lies under the penalty.
    pub(crate) fn ln_excess(&self, ln_eigenvalue: f64) -> f64 {
        self.lambda.ln() - (1.0 - self.theta) * ln_eigenvalue
    }

    /// The logarithm of [`Self::share`], given ln μ.
    pub(crate) fn ln_share(&self, ln_eigenvalue: f64) -> f64 {
        -self.power() * softplus(self.ln_excess(ln_eigenvalue))
    }

    /// The relative error of a sum of shares, given that of the eigenvalues.
    pub(crate) fn spread(&self, error: f64) -> f64 {
        error * (self.gamma / 3.0).max(1.0) + 2.0 * f64::EPSILON * self.power()
    }

    /// γ/(1 − θ).
    pub(crate) fn power(&self) -> f64 {
        self.gamma / (1.0 - self.theta)
    }
}

/// ln(1 + eˣ), without overflow.
pub(crate) fn softplus(x: f64) -> f64 {
    x.max(0.0) + (-x.abs()).exp().ln_1p()
}

/// The right side of condition (2.7): 3 d_max max(ln(14 d/δ), 1). Leverage sampling has d_max = d.
pub fn required_features(max_dimension: f64, dimension: f64, delta: f64) -> f64 {
    3.0 * max_dimension * (14.0 * dimension / delta).ln().max(1.0)
}
