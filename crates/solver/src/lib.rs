//! The automatic solver: state the problem and a tolerance, and get the solution with an error estimate.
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
