//! The two kernels, and both sides of the theorem's bounds for one draw of features.

use rflab_core::Wide;
use rflab_features::{Circle, Density, Form, Modes, Ridge};
use rflab_lab::prelude::*;
use rflab_spectra::{Kernel, Penalty};

use crate::approximation::{CONSTANT, admissible_count, largest_size_for_controls};

/// The modes of the Fourier features beyond the largest size. With θ = 0.7 the shares fall by about e at each.
const SPARE_MODES: usize = 16;
/// Part 1 is also run at this fraction of the critical penalty.
const BELOW_CRITICAL: f64 = 0.01;

#[derive(Clone, Copy, PartialEq, Record, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Indices {
    /// The index s of the targets.
    pub s: f64,
    /// The index θ of the regression norm.
    pub theta: f64,
    /// The index p of the error's norm.
    pub p: f64,
}

impl Indices {
    pub fn is_admissible(&self) -> bool {
        0.0 <= self.theta && self.theta <= self.s && self.s <= 1.0 && self.p < self.s && self.theta < 1.0
    }

    /// p̄.
    fn saturated(self) -> f64 {
        self.p.max(2.0 * self.theta - 1.0)
    }

    /// The power of λ that the gap between two indices is worth.
    fn power(self, gap: f64) -> f64 {
        gap / (2.0 * (1.0 - self.theta))
    }

    pub fn error_power(self) -> f64 {
        self.power(self.s - self.saturated())
    }

    pub fn unsaturated_power(self) -> f64 {
        self.power(self.s - self.p)
    }
}

pub enum Model {
    Circle(Circle),
    Fourier(Modes),
}

impl Model {
    pub fn fourier(kernel: &Kernel, largest_size: usize) -> Result<Self> {
        ensure!(kernel.dim() == 1, "`fourier_kernel` must be in d = 1");
        Ok(Self::Fourier(Modes::precise(kernel, largest_size + SPARE_MODES)?))
    }

    /// The first is ‖Σ‖.
    fn eigenvalues(&self) -> Vec<Wide> {
        match self {
            Self::Circle(circle) => circle.eigenvalues().iter().map(|&mu| mu.into()).collect(),
            Self::Fourier(modes) => modes.eigenvalues(),
        }
    }

    /// Leverage sampling with the least N, which makes λ the critical penalty.
    pub fn case(&self, indices: Indices, size: usize, delta: f64) -> Result<Case<'_>> {
        let gamma = 1.0 - indices.theta.max(indices.p);
        let penalty = Penalty::for_dimension(&self.eigenvalues(), size as f64, indices.theta, gamma)?;
        Ok(Case {
            kernel: if matches!(self, Self::Circle(_)) { "circle" } else { "fourier" },
            indices,
            size,
            features: admissible_count(size, delta),
            lambda: penalty.wide_lambda(),
            density: Density::Leverage(penalty),
            model: self,
        })
    }

    /// The same N with q = 1, at the largest size whose ridge problem doubles can then still factor.
    pub fn plain_case(&self, delta: f64) -> Result<Case<'_>> {
        let widths =
            self.eigenvalues().iter().map(|mu| mu.sqrt()).sorted_by(|a, b| b.total_cmp(a)).collect_vec();
        let indices = Indices { s: 1.0, theta: 0.5, p: 0.0 };
        Ok(Case {
            density: Density::Plain,
            ..self.case(indices, largest_size_for_controls(&widths, 0.5), delta)?
        })
    }
}

#[derive(Record)]
pub struct Case<'a> {
    /// The kernel: circle or fourier.
    pub kernel: &'static str,
    #[column(flatten)]
    pub indices: Indices,
    /// The effective dimension M.
    pub size: usize,
    /// The number N of features.
    pub features: usize,
    /// The penalty λ.
    #[column(digits = 4)]
    pub lambda: Wide,
    #[column(skip)]
    pub density: Density,
    #[column(skip)]
    pub model: &'a Model,
}

/// One row for each draw of features.
#[derive(Record, Serialize, Deserialize)]
pub struct Worst {
    /// The worst error in ℋᵖ.
    #[column(digits = 3)]
    pub error: Wide,
    /// The same over its bound.
    #[column(digits = 3)]
    pub error_over_bound: f64,
    /// The worst |β| over its bound.
    #[column(digits = 3)]
    coefficients_over_bound: f64,
    /// The first ratio at λ/100, in part 1.
    #[column(digits = 3)]
    error_over_bound_below: Option<f64>,
    /// The second ratio at λ/100.
    #[column(digits = 3)]
    coefficients_over_bound_below: Option<f64>,
}

impl Worst {
    /// The largest of the ratios.
    pub fn over_bounds(&self) -> f64 {
        let below = [self.error_over_bound_below, self.coefficients_over_bound_below];
        below.into_iter().flatten().fold(self.error_over_bound.max(self.coefficients_over_bound), f64::max)
    }
}

impl Case<'_> {
    pub fn measure(&self, stream: &mut Stream) -> Result<[Worst; 1]> {
        let (indices @ Indices { s, theta, p }, critical) = (self.indices, self.lambda);
        let empirical = match self.model {
            Model::Circle(circle) => circle.empirical(&Circle::draw(self.features, 0.0, stream)),
            Model::Fourier(modes) => {
                modes.draw(self.density, Form::Phase, self.features, stream)?.empirical()
            }
        };
        let norm = self.model.eigenvalues()[0];
        let error_bound =
            critical.powf(indices.error_power()) * norm.powf((indices.saturated() - p) / 2.0) * CONSTANT;
        let at = |fraction: f64| -> Result<(Wide, f64)> {
            let lambda = critical * fraction;
            let ridge = Ridge::new(&empirical, Penalty::new(lambda, theta, 1.0)?)?;
            let bound =
                lambda.powf(indices.power(s - 1.0)) * fraction.powf(-indices.power(s - theta)) * CONSTANT;
            Ok((ridge.worst_source_error(s, p)?, (ridge.worst_source_coefficients(s)? / bound).to_f64()))
        };
        let (error, coefficients_over_bound) = at(1.0)?;
        let below = (p <= theta).then(|| at(BELOW_CRITICAL)).transpose()?;
        Ok([Worst {
            error,
            error_over_bound: (error / error_bound).to_f64(),
            coefficients_over_bound,
            error_over_bound_below: below.map(|(error, _)| (error / error_bound).to_f64()),
            coefficients_over_bound_below: below.map(|(_, ratio)| ratio),
        }])
    }
}
