//! The automatic solver: state a problem and a tolerance, and get the solution with an error estimate.
//!
//! ```
//! use rflab_problem::geometry::{Domain, Shape};
//! use rflab_problem::{Condition, Problem};
//! use rflab_solver::{Options, solve};
//!
//! let disc = Domain::of(Shape::Ball { center: vec![0.0, 0.0], radius: 1.0 })?;
//! let torsion = Problem::new(disc).with_source(1.0).with_boundary(Condition::dirichlet(0.0));
//! let solution = solve(&torsion, &Options::with_tolerance(1e-10))?;
//! assert!((solution.evaluate(&[[0.0; 3]])?[0] - 0.25).abs() < 1e-10);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! `docs/method.md` has the mathematics. Each of its steps is a module, which uses only those above it:
//!
//! | Module | Job |
//! | --- | --- |
//! | `equation` | The problem, in coordinates about its own centre, and divided into subdomains. |
//! | `region` | The part of the domain within a box, and points on it. |
//! | `survey` | Covers the data, for their jumps, narrow features and singular places, and finds the corners. |
//! | `space` | The trial functions of one patch. |
//! | `assemble` | The weighted rows of the equation, the boundary conditions and the interfaces. |
//! | `factor` | The multifrontal QR of all rows, which solves for any right sides. |
//! | `check` | Residuals on points that the fit has not seen. |
//! | `estimate` | The error, from those residuals, a barrier and probes. |
//! | `refine` | Raises degrees and splits patches until the estimate is within the tolerance. |
//! | `quantity` | Integrals and values of the solution, with their errors. |
//! | `method` | Chooses between that loop and the single solve of the plain method. |
//! | `retry` | Tries looser tolerances, if the one that was asked for is missed. |
//! | `boundary_value`, `eigen` | What is solved for on each level. |
//! | `law` | Data that depend on u or t, and their linearisation. |
//! | `nonlinear` | Newton's method on each level. |
//! | `evolving` | Steps in time on each level, and two runs for the estimate. |
//! | [`high`] | A small solver of its own, for 4 to 20 dimensions. |
//!
//! A tuned constant that names no problem or source was set by trial, on many problems together. No record ties it to
//! one of them. After changing it, run `tests/files` and `tests/hostile`, and time the problems in `examples/`.

mod approximation;
mod assemble;
mod boundary_value;
mod check;
mod comparison;
mod eigen;
mod equation;
mod estimate;
mod evolving;
mod factor;
mod functional;
pub mod high;
mod law;
mod method;
mod nonlinear;
mod norms;
mod null_space;
mod options;
mod outcome;
mod quadrature;
mod quantity;
mod refine;
mod region;
mod retry;
mod sampling;
mod space;
mod survey;

pub use approximation::Outside;
pub use boundary_value::{Solution, solve};
pub use eigen::{Eigenvalue, Spectrum, eigen};
pub use evolving::{History, Snapshot, evolve};
pub use options::{InvalidOption, Options, Plain};
pub use outcome::{
    Accuracy, Error, Limit, MAX_EIGENVALUES, MAX_FEATURES, MAX_TIMES, Place, Shortfall, TRUSTED,
};
pub use quantity::Measured;
