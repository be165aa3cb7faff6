//! A class of targets with its measure, and the features that the theorem draws for it.

use std::f64::consts::TAU;

use anyhow::Context;
use rflab_core::Wide;
use rflab_features::{Density, Draw, Form, Law, Modes};
use rflab_lab::prelude::*;
use rflab_spectra::constants::Rates;
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure, Penalty};

use crate::approximation::{CONSTANT, LEAST_SHARE, admissible_count, check_sizes};

/// Doubles give the widths to 1e-16, so a smaller one would keep under three digits.
pub const LEAST_WIDTH: f64 = 3e-14;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    pub dim: usize,
    pub measure: Measure,
    pub theta: f64,
    pub sizes: Vec<usize>,
    /// Without it the whole measure is taken, in multiple precision.
    resolution: Option<Fineness>,
    /// An exponent with a narrow range needs this many times the seeds of its dimension.
    seed_factor: Option<usize>,
}

#[derive(Deserialize)]
#[serde(untagged, expecting = "`resolution` is the highest frequency, or a table of edges, order and degree")]
enum Fineness {
    UpTo(f64),
    Given(Resolution),
}

impl Class {
    pub fn place(&self) -> String {
        format!("{}, d = {}", self.measure, self.dim)
    }

    pub fn largest_size(&self) -> usize {
        self.sizes[self.sizes.len() - 1]
    }

    /// Whether its modes are computed in multiple precision.
    pub fn has_any_depth(&self) -> bool {
        self.resolution.is_none()
    }

    /// Its seeds, given those of each dimension.
    pub fn seeds(&self, by_dimension: [usize; 3]) -> usize {
        by_dimension[self.dim - 1] * self.seed_factor.unwrap_or(1)
    }

    fn kernel(&self) -> Result<Kernel> {
        check_sizes("sizes", &self.sizes)?;
        ensure!((1..=3).contains(&self.dim), "`dim` may be 1, 2 or 3");
        ensure!(
            self.seed_factor.is_none_or(|factor| (1..=20).contains(&factor)),
            "`seed_factor` must be from 1 to 20"
        );
        Ok(Kernel::new(self.measure, self.dim, 1.0)?)
    }

    /// Σ in doubles, for the measure cut to a cube of frequencies.
    pub fn operator(&self) -> Result<KernelOperator> {
        let kernel = self.kernel()?;
        let resolution = match self.resolution.as_ref().context("it needs a `resolution`")? {
            &Fineness::UpTo(top) => {
                ensure!((0.1..=1e4).contains(&top), "`resolution` must lie between 0.1 and 10000");
                Resolution::up_to(&kernel, top)
            }
            Fineness::Given(resolution) => resolution.clone(),
        };
        let operator = KernelOperator::new(kernel, &resolution)?;
        let (last, mu) = (self.largest_size(), operator.sorted_eigenvalues());
        // Eigenvalues are near (2π)ᵈ times the density, so those that matter must lie inside the cut.
        let beyond = operator.density(&[resolution.edges[resolution.edges.len() - 1].next_up()]);
        let resolved = 3 * last < 2 * mu.len() && 4.0 * TAU.powi(self.dim as i32) * beyond < mu[last];
        ensure!(resolved, "the size {last} needs a `resolution` with higher frequencies or a higher degree");
        ensure!(mu[last].sqrt() > LEAST_WIDTH, "at the size {last} the error would be lost in rounding");
        Ok(operator)
    }

    fn modes(&self) -> Result<Modes> {
        if !self.has_any_depth() {
            return Ok(Modes::of(&self.operator()?));
        }
        // Enough for every mode with a share of 0.01, where the eigenvalues fall at least exponentially.
        let (kernel, size) = (self.kernel()?, self.largest_size());
        let count = match Law::of(self.measure) {
            _ if self.dim > 1 => 4 * size + 60,
            Law::Stretched(_) => 3 * size / 2 + 12,
            _ => size + 12,
        };
        let modes = Modes::precise(&kernel, count)?;
        let kept = modes.above(modes.penalty(size as f64, self.theta)?, LEAST_SHARE).eigenvalues().len();
        ensure!(kept < count, "its eigenvalues fall so slowly that it needs a `resolution`");
        Ok(modes)
    }

    /// Table 2's constants for targets of the same kind as the measure. The Sobolev case has none.
    pub fn rates(&self, targets: Measure) -> Option<Rates> {
        match (targets, self.measure) {
            (Measure::Sobolev { .. }, _) => None,
            (Measure::Exponential { kappa, a }, Measure::Exponential { kappa: bar, .. }) if a <= 1.0 => {
                Some(Rates::stretched_exponential(self.dim, a.recip(), kappa, bar, 1.0))
            }
            (Measure::Exponential { kappa, a }, Measure::Exponential { kappa: bar, .. }) => {
                Some(Rates::super_exponential(self.dim, a, kappa, bar))
            }
            _ => Some(Rates::bandlimited(self.dim)),
        }
    }

    /// The limit of −ln √μₙ/(n ln n) in d = 1, for a measure that falls faster than any exponential.
    pub fn widom_logarithm(&self) -> f64 {
        if let Measure::Exponential { a, .. } = self.measure { 1.0 - 1.0 / a } else { 1.0 }
    }
}

/// A class with the modes of its kernel.
pub struct Prepared<'a> {
    pub class: &'a Class,
    pub modes: Modes,
    pub widths: Vec<Wide>,
}

impl<'a> Prepared<'a> {
    pub fn new(class: &'a Class) -> Result<Self> {
        let modes = class.modes().with_context(|| class.place())?;
        Ok(Self { class, widths: modes.widths(), modes })
    }

    pub fn middle_size(&self) -> usize {
        self.class.sizes[(self.class.sizes.len() - 1) / 2]
    }

    /// The theorem's features at the size M, for the penalty whose effective dimension is M.
    pub fn case(&self, size: usize, form: Form, delta: f64) -> Result<Case<'_>> {
        Ok(self.case_at(size, self.modes.penalty(size as f64, self.class.theta)?, form, delta))
    }

    pub fn case_at(&self, size: usize, penalty: Penalty, form: Form, delta: f64) -> Case<'_> {
        Case {
            measure: self.class.measure,
            dim: self.class.dim,
            theta: penalty.theta(),
            representation: form,
            size,
            features: admissible_count(size, delta),
            sampling: "leverage",
            density: Density::Leverage(penalty),
            penalty,
            modes: self.modes.above(penalty, LEAST_SHARE),
            prepared: self,
        }
    }
}

#[derive(Record)]
pub struct Case<'a> {
    /// The measure, whose kernel's unit ball is the class.
    pub measure: Measure,
    /// The dimension d.
    pub dim: usize,
    /// The index θ of the regression norm.
    pub theta: f64,
    /// The representation: phase or cos-sin.
    pub representation: Form,
    /// The size M.
    pub size: usize,
    /// The number N of features.
    pub features: usize,
    /// How they are drawn.
    pub sampling: &'static str,
    #[column(skip)]
    pub density: Density,
    #[column(skip)]
    pub penalty: Penalty,
    #[column(skip)]
    pub modes: Modes,
    #[column(skip)]
    pub prepared: &'a Prepared<'a>,
}

impl Case<'_> {
    pub fn draw(&self, stream: &mut Stream) -> Result<Draw<'_>> {
        Ok(self.modes.draw(self.density, self.representation, self.features, stream)?)
    }

    /// The same N and λ, with features from the measure itself.
    pub fn plain(self) -> Self {
        Self { sampling: "plain", density: Density::Plain, ..self }
    }

    /// Theorem 2.3's bound on the L² error over the kernel's unit ball. It saturates for θ > 1/2.
    pub fn bound(&self) -> Wide {
        let saturation = self.prepared.widths[0].powf((2.0 * self.theta - 1.0).max(0.0));
        self.penalty.wide_lambda().powf((0.5 / (1.0 - self.theta)).min(1.0)) * saturation * CONSTANT
    }
}
