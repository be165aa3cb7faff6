//! The feature matrix of RFM Section 5, and its singular values.
//!
//! Row i is the problem's operator or boundary condition at point i, and column j is feature j. There
//! are no weights. Frequencies, points, normals and constants are doubles, and are taken as exact.
//!
//! ```
//! use rflab_core::{Threads, random::Stream};
//! use rflab_features::{Features, Form};
//! use rflab_pde::collocation::{Collocation, FeatureMatrix, model_problem};
//!
//! let mut stream = Stream::new(1, &[]);
//! let features = Features::uniform(Form::CosSin, 1, 4.0, 30, &mut stream);
//! let points = Collocation::draw(&model_problem(1)?, 128, &mut stream)?;
//! let spectrum = FeatureMatrix::new(&points, &features).singular_values(12, Threads::One)?;
//! assert!(spectrum.values[59].log10() < -70.0 && spectrum.digits[59] == 12);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod coefficients;
mod entries;
mod least_squares;
mod points;
mod predictors;
mod rank;
mod spectrum;

pub use least_squares::{Approximation, Target, Unsolved};
pub use points::Collocation;
pub use rank::Dependence;
pub use spectrum::{MAX_COLUMNS, MAX_ROWS, Spectrum, TooLarge};

use rflab_features::{Features, Form};

use crate::Activation;
use crate::geometry::{self, Domain, Point, Shape};
use crate::problem::{Condition, Problem};

/// −Δu + u in (−1, 1)^d, with Dirichlet data.
pub fn model_problem(dim: usize) -> Result<Problem, geometry::Error> {
    let cube = Domain::of(Shape::Box { min: vec![-1.0; dim], max: vec![1.0; dim] })?;
    Ok(Problem::new(cube).with_reaction(1.0).with_boundary(Condition::dirichlet(0.0)))
}

/// The matrix of some features at some collocation points.
#[derive(Clone, Debug)]
pub struct FeatureMatrix<'a> {
    at: &'a Collocation,
    activation: Activation,
    /// Each feature's frequency and bias.
    ridges: Vec<(Point, f64)>,
}

impl<'a> FeatureMatrix<'a> {
    /// The features must be finite, of the points' dimension, and of the form `CosSin` or `Tanh`.
    ///
    /// # Panics
    /// If the features have the form [`Form::Phase`], or another dimension than the points.
    pub fn new(at: &'a Collocation, features: &Features) -> Self {
        let frequencies = features.frequencies();
        assert_eq!(frequencies.ncols(), at.dim, "the features and the points must have one dimension");
        assert_ne!(features.form(), Form::Phase, "Section 5 has cosine and sine pairs, or tanh");
        let activation = if features.form() == Form::Tanh { Activation::Tanh } else { Activation::Fourier };
        // A bias only rotates a cosine and sine pair, which changes no singular value.
        let ridge = |(j, &bias): (usize, &f64)| {
            let frequency =
                std::array::from_fn(|axis| if axis < at.dim { frequencies[(j, axis)] } else { 0.0 });
            (frequency, if activation == Activation::Tanh { bias } else { 0.0 })
        };
        Self { at, activation, ridges: features.biases().iter().enumerate().map(ridge).collect() }
    }

    /// The number of rows.
    pub fn rows(&self) -> usize {
        self.at.sites.len()
    }

    /// The number of columns.
    pub fn columns(&self) -> usize {
        self.ridges.len() * self.activation.columns()
    }
}
