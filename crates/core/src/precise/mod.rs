//! Numbers at any precision, and singular values of any smallness.
//!
//! [`Big`] is a scalar in floating point, for set-up work. [`Fixed`] holds 32 numbers in fixed point
//! and works on all of them at once, for the entries of a matrix and for its elimination.
//!
//! ```
//! use rflab_core::Threads;
//! use rflab_core::precise::{Big, Fixed, Precision, singular_values};
//!
//! // The Hilbert matrix of order 40, whose least eigenvalue is far below a double's rounding.
//! let precision = Precision::bits(300);
//! let entry = |i: usize, j: usize| Big::new(1.0, 320) / (i + j + 1) as f64;
//! let column = |j| Fixed::column(&(0..40).map(|i| entry(i, j)).collect::<Vec<_>>(), precision);
//! let spectrum = singular_values((0..40).map(column).collect(), precision, Threads::One);
//! assert_eq!(spectrum.values[39].to_digits(12), "2.66351727251e-59");
//! assert!(spectrum.digits(39) >= 12);
//! ```

mod big;
mod elementary;
mod elimination;
mod fixed;
mod graded;
mod kernel;
mod lanes;
pub mod modular;
mod schur;

pub use big::Big;
pub use elementary::Elementary;
pub use elimination::{SingularValues, singular_values};
pub use fixed::{Fixed, Precision};
pub use graded::{GradedRows, graded_singular_values};
pub use kernel::LANES;
