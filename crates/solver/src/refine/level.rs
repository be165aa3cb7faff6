//! What the loop asks of a problem, and what it gives back.

use rflab_core::dense::Mat;

use crate::approximation::Approximation;
use crate::assemble::Setup;
use crate::factor::Node;
use crate::outcome::{Error, LOOSEST, Shortfall, TRUSTED};

/// The size, over the tolerance, down to which a wave's or a layer's Chebyshev coefficients are resolved. It is
/// about one over a usual stability constant: larger costs another level, and smaller a higher degree.
pub const TRUNCATION: f64 = 0.03;

/// What is solved for on each level.
pub trait Study {
    /// What a level finds, beside its functions.
    type Found: Sync;

    /// It is asked for again after each solve.
    fn target(&self) -> Target;

    /// Comes before each solve, and may make the tree's rows anew. Gives the operations that this took.
    fn prepare(&mut self, _tree: &mut Node) -> Result<f64, Error> {
        Ok(0.0)
    }

    /// Solves on a factored tree, and estimates the error.
    fn solve(&mut self, tree: &Node) -> Result<Level<Self::Found>, Error>;
}

/// What the trial spaces have to achieve.
#[derive(Clone, Copy, Debug)]
pub struct Target {
    /// The estimate to aim for.
    pub tolerance: f64,
    /// The estimate that counts as success.
    pub accepted: f64,
    /// How well boundary layers have to be resolved.
    pub layer_accuracy: f64,
    /// The spaces must hold solutions of (L − λ)u = f for λ from zero to this.
    pub highest_eigenvalue: f64,
    /// The least degree of the first patch.
    pub first_degree: usize,
    /// With more patches than this, no further level is started.
    pub most_patches: usize,
}

impl Target {
    pub fn new(tolerance: f64) -> Self {
        let aim = tolerance.min(LOOSEST);
        Self {
            tolerance: aim,
            accepted: tolerance.min(TRUSTED),
            layer_accuracy: TRUNCATION * aim,
            highest_eigenvalue: 0.0,
            first_degree: 0,
            most_patches: usize::MAX,
        }
    }

    /// The digits that the tolerance asks for, within what doubles can give.
    pub fn digits(&self) -> usize {
        (-self.tolerance.log10()).round().clamp(3.0, 14.0) as usize
    }
}

/// What further levels can be expected to do.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Outlook {
    /// The residuals will tell.
    Open,
    /// Rounding has set in, whatever the residuals are.
    AtRounding,
    /// They are of no use, whatever the estimate is.
    Final,
}

/// What one solve on the tree found.
pub struct Level<T> {
    /// For each patch.
    pub coefficients: Vec<Mat<f64>>,
    /// Each patch's residual, over `scale`.
    pub residuals: Vec<f64>,
    /// The size of u.
    pub scale: f64,
    /// The stability constant: about the estimate over the norm of the residuals.
    pub stability: f64,
    /// Never NaN.
    pub estimate: f64,
    pub outlook: Outlook,
    pub found: T,
}

/// The level with the least estimate, and why it misses the tolerance if it does.
pub struct Outcome<T> {
    pub level: Level<T>,
    pub approximation: Approximation,
    pub shortfall: Option<Shortfall>,
}

impl<T> Outcome<T> {
    pub fn new(setup: Setup, tree: &Node, level: Level<T>) -> Self {
        Self { approximation: Approximation::new(setup, tree, &level.coefficients), level, shortfall: None }
    }

    /// With this reason, if the estimate is too large.
    pub fn judged(self, target: Target, reason: Shortfall) -> Self {
        Self { shortfall: (self.level.estimate > target.accepted).then_some(reason), ..self }
    }
}
