//! The random matrices of Section 5.

use std::f64::consts::{FRAC_PI_2, PI};
use std::fmt;

pub use rflab_core::Activation;
use rflab_core::dense::Mat;
use rflab_core::{Threads, Wide};
use rflab_features::{Features, Form};
use rflab_lab::prelude::*;
use rflab_pde::collocation::{Collocation, FeatureMatrix, model_problem};

/// The digits of each singular value.
const DIGITS: usize = 12;

/// How the frequencies are chosen.
#[derive(Clone, Copy, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Frequencies {
    /// Uniformly in the cube.
    #[default]
    Uniform,
    /// With each coordinate S cos t, for a uniform t. They crowd like Chebyshev's points.
    Arcsine,
    /// The control kⱼ = (j − ½)π in one dimension, which lies in no fixed cube.
    #[serde(skip_deserializing)]
    Growing,
}

impl fmt::Display for Frequencies {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

/// Matrices of −Δu + u on (−1, 1)^d with Dirichlet rows.
#[derive(Clone, Copy, PartialEq, Record)]
pub struct Family {
    /// The activation: fourier or tanh.
    pub activation: Activation,
    /// The dimension d.
    pub dim: usize,
    /// The frequencies: uniform or arcsine in (−S, S)^d, or the control's, whose band grows with N.
    pub frequencies: Frequencies,
    /// The band S, which also bounds the biases; for the control, the step between frequencies.
    pub band: f64,
}

impl Family {
    pub const CONTROL: Self =
        Self { activation: Activation::Fourier, dim: 1, frequencies: Frequencies::Growing, band: PI };

    /// The features of this many columns. A larger count from the same stream begins with the same ones.
    pub fn features(&self, columns: usize, stream: &mut Stream) -> Result<Features> {
        let &Self { activation, dim, frequencies, band } = self;
        ensure!(dim <= 3 && (1e-3..=1e3).contains(&band), "`dim` is at most 3, and a band 0.001 to 1000");
        ensure!(columns.is_multiple_of(2), "`columns` must be even");
        let (form, count) = if activation == Activation::Fourier {
            (Form::CosSin, columns / 2)
        } else {
            (Form::Tanh, columns)
        };
        let uniform = Features::uniform(form, dim, band, count, stream);
        let frequency = |j: usize, axis: usize| match frequencies {
            Frequencies::Uniform => uniform.frequencies()[(j, axis)],
            Frequencies::Arcsine => band * libm::sin(FRAC_PI_2 * uniform.frequencies()[(j, axis)] / band),
            Frequencies::Growing => (j as f64 + 0.5) * band,
        };
        Ok(Features::new(uniform.form(), Mat::from_fn(count, dim, frequency), uniform.biases().to_vec()))
    }

    /// Those features, with two interior points for each column.
    pub fn draw(&self, columns: usize, stream: &Stream) -> Result<(Collocation, Features)> {
        ensure!(columns >= 16, "`columns` must be at least 16");
        let mut stream = stream.clone();
        let features = self.features(columns, &mut stream)?;
        Ok((Collocation::draw(&model_problem(self.dim)?, 2 * columns, &mut stream)?, features))
    }

    /// The activation and the dimension, for a claim's name.
    pub fn name(&self) -> String {
        format!("{}-d{}", self.activation, self.dim)
    }

    /// The same in words.
    pub fn title(&self) -> String {
        format!("{}, d = {}", features_title(self.activation), self.dim)
    }

    /// The same for a panel.
    pub fn panel(&self, x: Axis, y: Axis) -> Panel {
        Panel::new(format!("{}, $d = {}$", features_title(self.activation), self.dim), x, y)
    }

    /// The frequencies, for a legend.
    pub fn label(&self) -> String {
        match self.frequencies {
            Frequencies::Uniform => format!("$S = {}$", self.band),
            Frequencies::Arcsine => format!("$S = {}$, arcsine", self.band),
            Frequencies::Growing => "control: growing band".into(),
        }
    }
}

pub fn features_title(activation: Activation) -> &'static str {
    if activation == Activation::Fourier { "Fourier features" } else { "tanh features" }
}

/// Every singular value, to 12 digits.
pub fn singular_values(matrix: &FeatureMatrix) -> Result<Vec<Wide>> {
    let spectrum = matrix.singular_values(DIGITS, Threads::One)?;
    ensure!(spectrum.rank == spectrum.values.len(), "the matrix is exactly singular");
    ensure!(spectrum.digits.iter().all(|&digits| digits == DIGITS), "the matrix needs too high a precision");
    Ok(spectrum.values)
}
