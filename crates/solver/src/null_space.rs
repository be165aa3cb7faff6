//! Pure Neumann problems, whose null space is the constants.
//!
//! A pin fixes the constant. A solution exists only if the source balances the boundary flux, so the source
//! f − s is solved for, with the constant s as one more unknown. It is eliminated from two solves with the same
//! factors: one for the data, and one for the source 1.

use rflab_core::Threads;
use rflab_core::dense::Mat;
use rflab_core::random::Stream;

use crate::equation::Equation;
use crate::factor::Node;
use crate::functional::Kind;
use crate::norms::norm;
use crate::region::Region;

/// The equation, with u = 0 at one inner point.
pub fn pinned(equation: Equation) -> Equation {
    let points = Region::whole(&equation, &[]).even_points(&equation, 8, &mut Stream::new(0, &["pin"]));
    Equation { pin: points.first().copied(), ..equation }
}

/// How far the data are from admitting a solution.
#[derive(Default)]
pub struct Imbalance {
    /// The constant s.
    pub excess: f64,
    /// The residual that would be added without it.
    pub residual: f64,
    /// Each patch's coefficients for the source 1, over the norm of their residual. Empty if there is no null space.
    pub response: Vec<Mat<f64>>,
}

/// Each patch's coefficients for the source f − s.
pub fn solve(tree: &Node, threads: Threads) -> (Vec<Mat<f64>>, Imbalance) {
    let solved = tree.solve(
        2,
        |site, j| if j == 0 { site.datum() } else { f64::from(site.kind() == Kind::Equation) },
        threads,
    );
    let unit = norm(solved.residuals.iter().map(|own| own.col(1).norm_l2()));
    let rows = solved.residuals.iter().flat_map(Mat::row_iter);
    let overlap: f64 = rows.map(|row| row[0] * (row[1] / unit)).sum();
    let (excess, both) = (overlap / unit, tree.coefficients(solved));
    let combined = |first: f64, second: f64| {
        both.iter()
            .map(|own| Mat::from_fn(own.nrows(), 1, |i, _| first * own[(i, 0)] + second * own[(i, 1)]))
            .collect()
    };
    (
        combined(1.0, -excess),
        Imbalance { excess, residual: overlap.abs(), response: combined(0.0, 1.0 / unit) },
    )
}
