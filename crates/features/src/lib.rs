//! Random Fourier and tanh features: sampling, ridge approximation and Sobolev norms.
//!
//! Numbers of equations are those of RFM: Ming and Yu, *Spectral Convergence of Random Feature
//! Method in Multiple Dimensions*.
//!
//! To approximate a function of your own, draw features by their leverage and solve (2.4):
//!
//! ```
//! use rflab_core::{dense::column, random::Stream};
//! use rflab_features::{Approximant, Form, Sampler, Sobolev};
//! use rflab_spectra::operator::{KernelOperator, Resolution};
//! use rflab_spectra::{Kernel, Measure, Penalty};
//!
//! let target = |x: &[f64]| (3.0 * x[0]).sin() * x[0].exp();
//! let kernel = Kernel::new(Measure::Uniform { band: 8.0 }, 1, 1.0)?;
//! let operator = KernelOperator::new(kernel, &Resolution::up_to(&kernel, 8.0))?;
//! let penalty = Penalty::new(1e-22, 0.0, 1.0)?;
//! let sampler = Sampler::leverage(&operator, penalty);
//! let sample = sampler.draw(Form::CosSin, sampler.admissible_count(0.1), &mut Stream::new(1, &[]))?;
//! let fit = Approximant::fit(&operator, sample, penalty, target)?;
//! assert!((fit.values(column(&[0.3]))[0] - target(&[0.3])).abs() < 1e-9);
//! assert!(fit.error(target, Sobolev::hilbert(1.5))? < 1e-6);
//! # Ok::<(), rflab_features::Error>(())
//! ```
//!
//! To measure the worst error over a whole class, sum the features into an [`Empirical`] operator,
//! factor a [`Ridge`] problem, and take the radius of the [`Ball`] of its errors. [`Modes`] does so
//! for errors of any smallness, [`Span`] gives the least-squares error, and [`rates`] fits the laws.

mod approximant;
mod ball;
mod batch;
mod circle;
pub mod decay;
mod discrete;
mod draw;
mod empirical;
mod envelope;
mod expansion;
mod law;
mod modes;
mod norm;
mod polynomials;
pub mod rates;
pub mod resolvent;
mod ridge;
mod sampler;
mod set;
mod span;

pub use approximant::Approximant;
pub use ball::Ball;
pub use circle::Circle;
pub use draw::{Density, Draw};
pub use empirical::Empirical;
pub use law::Law;
pub use modes::Modes;
pub use norm::{Integrability, Norm, Sobolev};
pub use polynomials::Polynomials;
pub use ridge::Ridge;
pub use sampler::{Sample, Sampler};
pub use set::{Features, Form, Jet};
pub use span::Span;

use rflab_core::Invalid;

/// Why features could not be drawn, or an error measured.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// An argument is outside its range.
    #[error("{0}")]
    Invalid(String),
    /// A kernel or a penalty was refused.
    #[error(transparent)]
    Spectra(#[from] rflab_spectra::Error),
    /// A factorisation failed.
    #[error(transparent)]
    Dense(#[from] rflab_core::dense::Error),
}

/// A value, or an [`Error`].
pub type Result<T> = std::result::Result<T, Error>;

impl From<Invalid> for Error {
    fn from(Invalid(rule): Invalid) -> Self {
        Self::Invalid(rule)
    }
}
