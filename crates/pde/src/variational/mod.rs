//! The discretisations of RFM Section 4, with integrals that are exact to rounding.
//!
//! A [`Grid`] integrates over a domain and its boundary. On it, [`StrongForm`] minimises the loss
//! (4.2), and [`WeakForm`] solves (4.6) and the eigenvalue problem (4.8), in any space of
//! [`Functions`]. [`radial`] does the same for many Fourier features on a disc or a ball, and
//! [`remedies`] has the cures for ill-conditioning that Section 5 names.
//!
//! ```
//! use rflab_core::random::Stream;
//! use rflab_features::{Features, Form};
//! use rflab_pde::geometry::{Domain, Shape};
//! use rflab_pde::problem::{Condition, Problem};
//! use rflab_pde::variational::{Grid, StrongForm, WeakForm};
//!
//! let disc = Domain::of(Shape::Ball { center: vec![0.0, 0.0], radius: 1.0 })?;
//! let features = Features::uniform(Form::CosSin, 2, 3.0, 80, &mut Stream::new(1, &[]));
//! let grid = Grid::resolving(&disc, &[&features])?;
//! let torsion = Problem::new(disc).with_source(4.0).with_boundary(Condition::dirichlet(0.0));
//!
//! // The solution is 1 − x² − y².
//! let solution = StrongForm::new(&torsion, &grid, 1.5, 1.0)?.solve(&features);
//! assert!((solution.at(&features, &[[0.6, 0.0, 0.0]])[0] - 0.64).abs() < 1e-10);
//!
//! // The first eigenvalue is the square of the first zero of J₀.
//! let basis = grid.orthonormalise(&features)?;
//! let pairs = WeakForm::new(&torsion, &grid)?.on(&basis.values).eigenpairs(1)?;
//! assert!((pairs.values[0] - 5.783_185_962_946_784).abs() < 1e-11);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```

mod basis;
mod columns;
mod factor;
mod functions;
mod galerkin;
mod grid;
mod independent;
mod polynomials;
pub mod radial;
pub mod remedies;
mod sobolev;
mod strong;
mod weak;

pub use basis::Basis;
pub use factor::Factor;
pub use functions::{Functions, Known, Selection, Solution, Sums};
pub use galerkin::{Eigenpairs, Galerkin};
pub use grid::{Face, Grid};
pub use polynomials::Polynomials;
pub use strong::StrongForm;
pub use weak::WeakForm;

use rflab_core::dense;

use crate::problem;

/// The most functions in one dense factorisation.
pub const MOST_FUNCTIONS: usize = 6000;

use rflab_core::Invalid;

/// Why a discretisation cannot be built or solved.
#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum Error {
    /// The domain is none of those that a grid covers.
    #[error("a grid needs a box, a ball or a star-shaped curve, and this domain {0}")]
    Domain(&'static str),
    /// The functions vary too fast, or are not smooth.
    #[error("no grid within the limits resolves these functions; a smaller band needs fewer nodes")]
    Unresolved,
    /// A parameter is out of its range.
    #[error("{0}")]
    Parameter(String),
    /// The data of a pure Neumann problem do not balance.
    #[error("this Neumann problem has no solution: ∫f + ∮g is {0:.3e}, and must be 0")]
    Incompatible(f64),
    /// The eigenvalue problem (4.8) needs a symmetric form.
    #[error("eigenvalues need a symmetric form: no advection, and a symmetric diffusion")]
    NotSymmetric,
    /// The problem's data are unfit.
    #[error(transparent)]
    Problem(#[from] problem::Error),
    /// A factorisation failed.
    #[error(transparent)]
    Algebra(#[from] dense::Error),
}

impl From<Invalid> for Error {
    fn from(Invalid(rule): Invalid) -> Self {
        Self::Parameter(rule)
    }
}
