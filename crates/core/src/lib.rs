//! Numbers at any precision, dense linear algebra, quadrature, seeded streams and rate fits.
//!
//! ```
//! use rflab_core::{Wide, quadrature::Rule};
//!
//! let integral = Rule::gauss(20).on(0.0, 1.0).integrate(f64::exp);
//! assert!((integral - 1f64.exp_m1()).abs() < 1e-15);
//!
//! // A `Wide` keeps its digits outside the range of a double.
//! assert_eq!(Wide::from(0.5).powi(2000).to_digits(6), "8.70981e-603");
//! ```

mod activation;
pub mod chebyshev;
pub mod dense;
pub mod double_double;
pub mod elementary;
pub mod fourier;
pub mod gram_schmidt;
pub mod krylov;
pub mod multifrontal;
pub mod precise;
pub mod progress;
pub mod quadrature;
pub mod random;
mod require;
pub mod roots;
pub mod simd;
pub mod special;
pub mod statistics;
mod threads;
mod wide;

pub use activation::Activation;
pub use require::{Invalid, require};
pub use threads::Threads;
pub use wide::Wide;
