//! Pure Neumann problems, whose null space is the constants.
//!
//! A pin fixes the constant. A solution exists only if the source balances the boundary flux, so the source
//! f − s is solved for, with the constant s as one more unknown. It is eliminated by one more solve with the same
//! factors, for the source 1.

use rflab_core::dense::Mat;
use rflab_core::random::Stream;

use crate::assemble::{Setup, Site};
use crate::equation::Equation;
use crate::factor::Node;
use crate::functional::Kind;
use crate::region::Region;

/// The equation, with u = 0 at one inner point of the best conductor.
pub fn pinned(mut equation: Equation) -> Equation {
    let conducts =
        |a: &&mut Equation, b: &&mut Equation| a.typical_diffusion().total_cmp(&b.typical_diffusion());
    let pin = |own: &mut Equation| {
        let points = Region::whole(own, &[]).even_points(own, 8, &mut Stream::new(0, &["pin"]));
        own.pin = points.first().copied();
        own.pin
    };
    let pinned = equation.subdomains.iter_mut().max_by(conducts).map(pin);
    equation.pin = pinned.unwrap_or_else(|| pin(&mut equation));
    equation
}

/// How far some right sides are from admitting a solution. It is empty if there is no null space.
#[derive(Default)]
pub struct Imbalance {
    /// The constant s of each.
    pub excess: Vec<f64>,
    /// The residual that the first would have more without it.
    pub residual: f64,
    /// Each patch's coefficients for the source 1, over the norm of their residual.
    pub response: Vec<Mat<f64>>,
}

impl Imbalance {
    /// What was taken from right side j in one row.
    pub fn removed(&self, site: Site, j: usize) -> f64 {
        self.excess.get(j).copied().filter(|_| site.kind() == Kind::Equation).unwrap_or(0.0)
    }
}

/// Each patch's coefficients for `count` right sides, as for [`Node::solve`], less their excess if there is a pin.
pub fn solve(
    Setup { equation, threads, .. }: Setup,
    tree: &Node,
    count: usize,
    right: impl Fn(Site, usize) -> f64 + Sync,
) -> (Vec<Mat<f64>>, Imbalance) {
    if equation.pin.is_none() {
        return (tree.coefficients(tree.solve(count, right, threads)), Imbalance::default());
    }
    let with_one =
        |site: Site, j| if j < count { right(site, j) } else { f64::from(site.kind() == Kind::Equation) };
    let solved = tree.solve(count + 1, with_one, threads);
    let unit = solved.residuals.col(count).norm_l2();
    let overlap = |j: usize| solved.residuals.row_iter().map(|row| row[j] * (row[count] / unit)).sum::<f64>();
    let (excess, residual): (Vec<_>, _) = ((0..count).map(|j| overlap(j) / unit).collect(), overlap(0).abs());
    let all = tree.coefficients(solved);
    let balanced =
        |own: &Mat<f64>| Mat::from_fn(own.nrows(), count, |i, j| own[(i, j)] - excess[j] * own[(i, count)]);
    let response =
        all.iter().map(|own| Mat::from_fn(own.nrows(), 1, |i, _| own[(i, count)] / unit)).collect();
    (all.iter().map(balanced).collect(), Imbalance { excess, residual, response })
}
