//! The automatic solver: state the problem and a tolerance, and get the solution with an error estimate.
//!
//! ```
//! use rflab_pde::geometry::{Domain, Shape};
//! use rflab_pde::problem::{Condition, Problem};
//! use rflab_pde::solver::{Options, eigen, solve};
//!
//! let square = Domain::of(Shape::Box { min: vec![0.0, 0.0], max: vec![1.0, 1.0] })?;
//! let torsion = Problem::new(square).with_source(1.0).with_boundary(Condition::dirichlet(0.0));
//!
//! let solution = solve(&torsion, &Options::with_tolerance(1e-10))?;
//! assert_eq!(solution.accuracy.shortfall, None);
//! assert!((solution.evaluate(&[[0.5, 0.5, 0.0]])?[0] - 0.073_671_353_281_5).abs() < 1e-11);
//!
//! let lowest = eigen(&torsion, 3, &Options::default())?.eigenvalues[0];
//! assert!((lowest.value / (2.0 * std::f64::consts::PI.powi(2)) - 1.0).abs() <= lowest.estimate);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! | Module | Job |
//! | --- | --- |
//! | `setting` | Looks over the problem for corners, jumps and narrow features. |
//! | `region`, `points` | The part of the domain in a box, and collocation points on it. |
//! | `space` | The trial functions of one patch: random waves, corner functions and sources. |
//! | `system` | One least-squares problem over all patches, and its residuals. |
//! | `boundary_value`, `eigen` | One level's result and its error estimate. |
//! | `refine` | The loop, which enriches or splits patches until the estimate is small enough. |

mod approximation;
mod boundary_value;
mod eigen;
mod mean;
mod options;
mod outcome;
mod points;
mod refine;
mod region;
mod setting;
mod space;
mod system;

use approximation::Approximation;
pub use approximation::Outside;
pub use boundary_value::{Solution, solve};
pub use eigen::{Eigenvalue, Spectrum, eigen};
pub use options::{Activation, InvalidOption, Options, Plain};
pub use outcome::{Accuracy, Error, Shortfall};

/// The most trial functions, over all patches.
pub const MAX_FEATURES: usize = 80_000;
/// The most eigenvalues of one call.
pub const MAX_EIGENVALUES: usize = 200;

/// Above this, an estimate says only that no digit is known to be right.
pub const TRUSTED: f64 = 1e-2;
