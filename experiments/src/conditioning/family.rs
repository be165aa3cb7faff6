//! The random matrices of Theorems 5.1 and 5.2.

use anyhow::{Result, ensure};
use rflab_core::random::Stream;
use rflab_core::statistics::{largest, median, smallest};
use rflab_core::{Threads, Wide};
use rflab_features::{Features, Form};
use rflab_figures::Series;
use rflab_lab::TableBuilder;
use rflab_pde::collocation::laws::Law;
use rflab_pde::collocation::{Collocation, FeatureMatrix, model_problem};
use serde::{Deserialize, Serialize};

pub const DIGITS: u8 = 12;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Activation {
    Fourier,
    Tanh,
}

impl Activation {
    pub fn name(self) -> &'static str {
        if self == Self::Fourier { "fourier" } else { "tanh" }
    }

    pub fn title(self) -> &'static str {
        if self == Self::Fourier { "Fourier" } else { "tanh" }
    }
}

/// Matrices of −Δu + u on (−1, 1)^d with Dirichlet rows, for frequencies uniform on (−S, S)^d.
#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
pub struct Family {
    pub activation: Activation,
    pub dim: usize,
    pub band: f64,
    pub columns: usize,
}

impl Family {
    pub fn law(&self) -> Law {
        let form = if self.activation == Activation::Fourier { Form::CosSin } else { Form::Tanh };
        Law { form, dim: self.dim, band: self.band }
    }

    pub fn draw(&self, stream: &mut Stream) -> Result<(Collocation, Features)> {
        ensure!(
            self.dim <= 3 && (1e-3..=1e3).contains(&self.band),
            "`dim` is at most 3, and a band 0.001 to 1000"
        );
        ensure!(
            self.columns >= 16 && self.columns.is_multiple_of(2),
            "`columns` must be even, and at least 16"
        );
        let count = if self.activation == Activation::Fourier { self.columns / 2 } else { self.columns };
        let features = Features::uniform(self.law().form, self.dim, self.band, count, stream);
        Ok((Collocation::draw(&model_problem(self.dim)?, 2 * self.columns, stream)?, features))
    }

    /// A part of a claim's name, and the start of its statement.
    pub fn labels(&self) -> (String, String) {
        let Self { activation, dim, .. } = self;
        (format!("{}-d{dim}", activation.name()), format!("{} features, d = {dim}", activation.title()))
    }
}

/// Every singular value, to all of [`DIGITS`].
pub fn singular_values(matrix: &FeatureMatrix) -> Result<Vec<Wide>> {
    let spectrum = matrix.singular_values(DIGITS.into(), Threads::One)?;
    ensure!(spectrum.rank == spectrum.values.len(), "the matrix is exactly singular");
    ensure!(
        spectrum.digits.iter().all(|&digits| digits == usize::from(DIGITS)),
        "the matrix needs too high a precision"
    );
    Ok(spectrum.values)
}

/// A line through the medians of the samples at each x, in a band over their range.
pub fn over_seeds(label: String, samples: impl Iterator<Item = (f64, Vec<f64>)>) -> Series {
    let samples: Vec<_> = samples.collect();
    let band = samples
        .iter()
        .map(|(x, values)| (*x, smallest(values.iter().copied()), largest(values.iter().copied())));
    Series::line(label, samples.iter().map(|(x, values)| (*x, median(values)))).band(band)
}

/// The columns that say which family a row is of.
pub fn describe<Row>(table: TableBuilder<Row>, family: fn(&Row) -> Family) -> TableBuilder<Row> {
    table
        .exact("activation", "fourier or tanh", |row| family(row).activation.name())
        .exact("dim", "the dimension d", |row| family(row).dim)
        .exact("band", "the S of frequencies in (-S, S)^d", |row| family(row).band)
        .exact("columns", "the number of columns, 2N", |row| family(row).columns)
}
