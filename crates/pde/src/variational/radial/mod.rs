//! Problems on the unit disc and ball whose coefficients depend on the radius alone.
//!
//! Functions are columns of coefficients in the [`Zernike`] polynomials. There a norm, a ball of
//! Sobolev functions and a kernel operator have one small block for each angular degree, and a wave
//! has coefficients in closed form, each right to rounding however small it is. So the [`Span`] of
//! Theorem 3.2's many features can be followed past their numerical rank, as no [`Grid`](super::Grid) can.
//!
//! ```
//! use rflab_core::random::Stream;
//! use rflab_pde::variational::radial::{Columns, Leverage, Span, Zernike};
//!
//! let disc = Zernike::resolving(2, 30.0)?;
//! let sobolev = |s: f64| disc.fourier_ball(move |w| (1.0 + w * w).powf(-s / 2.0));
//! let frequencies = Leverage::new(&sobolev(6.0), 1.0 / 3.0)?.draw(4.0, 76, &mut Stream::new(1, &[]))?;
//!
//! // The strong form for 1 − Δ with Dirichlet data: its worst H² error over the unit ball of H⁴.
//! let loss = disc.loss([0.0, 1.0], 1.5);
//! let span = Span::new(frequencies.as_ref(), &loss)?;
//! assert!(span.worst_error(Columns::All, &sobolev(4.0), &disc.sobolev_norm(2))? < 0.01);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod fourier;
mod norms;
mod span;
mod zernike;

pub use fourier::{FourierBall, Leverage};
pub use norms::{Norm, neumann_eigenvalues};
pub use span::{Columns, Span};
pub use zernike::Zernike;
