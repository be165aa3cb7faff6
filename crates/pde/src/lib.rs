//! Random feature methods for elliptic boundary value and eigenvalue problems.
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
//! [`geometry`] and [`problem`] state a problem. [`solver`] solves it to a tolerance, [`variational`]
//! has the discretisations of RFM Section 4, and [`collocation`] the matrices of its Section 5.

pub mod collocation;
pub mod variational;

#[doc(inline)]
pub use {rflab_core::Activation, rflab_problem as problem, rflab_problem::geometry, rflab_solver as solver};
