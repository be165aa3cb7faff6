//! The error of a solution, from its residuals on fresh points.
//!
//! For v in the trial space, |v(x)| ≤ ‖R⁻ᵀφ(x)‖ ‖rows of v‖. The first factor, the norm of a discrete Green's
//! function, is a stability constant. The estimate takes it to hold for the error too.

use rflab_core::dense::{Mat, MatRef};
use rflab_core::multifrontal::{Functionals, dual_norms};
use rflab_core::random::Stream;
use rflab_problem::Field;

use crate::assemble::{Patch, Setup, Site};
use crate::check::{Jump, add_jumps, column_norm, residuals};
use crate::factor::Node;
use crate::functional::{Functional, Kind};
use crate::norms::{norm, relative};
use crate::null_space::Imbalance;
use crate::outcome::Error;

/// The stability constant of a flow along the domain. Until its outflow layer is resolved, the computed one is far lower.
const LEAST_STABILITY: f64 = 12.0;
/// With no Dirichlet inflow, a stability constant above this may be only as much of the true one as the trial space can show.
pub const SATURATED_STABILITY: f64 = 3e7;

pub struct Estimate {
    /// The largest error, over `scale`.
    pub error: f64,
    /// The size of u.
    pub scale: f64,
    pub stability: f64,
    /// Each patch's residual, over `scale`.
    pub residuals: Vec<f64>,
    /// Whether the imbalance is far above the residuals, so that the data admit no solution.
    pub is_incompatible: bool,
}

/// How the solution fits on one patch.
struct Misfit {
    /// The norm of the weighted residuals.
    norm: f64,
    /// The largest error that one residual shows by itself: on a Dirichlet boundary, or where the
    /// reaction rules, since the Green's function is then too narrow for the trial space to hold.
    local: f64,
    /// The values that were seen.
    values: Vec<f64>,
}

pub fn estimate(
    setup: Setup,
    tree: &Node,
    coefficients: &[Mat<f64>],
    imbalance: &Imbalance,
) -> Result<Estimate, Error> {
    let patches = tree.patches();
    let own = |i: usize| misfit(setup, (i, patches[i]), coefficients[i].as_ref(), imbalance.excess);
    let misfits = setup.threads.map(patches.len(), own).into_iter().collect::<Result<Vec<_>, _>>()?;
    let mut norms: Vec<_> = misfits.iter().map(|own| vec![own.norm]).collect();
    add_jumps(&mut norms, &Jump::all(setup, tree, coefficients)?);

    let values = misfits.iter().flat_map(|own| &own.values);
    let [least, most] = values.fold([f64::MAX, f64::MIN], |[a, b], &value| [a.min(value), b.max(value)]);
    // Taking the mean away leaves at least half the range, and at most doubles the error.
    let (scale, factor) =
        if setup.equation.pin.is_some() { ((most - least) / 2.0, 2.0) } else { (most.max(-least), 1.0) };
    // On a line, a residual can have just the shape of the Green's function, which leaves no margin.
    let margin = if setup.equation.dim() == 1 { 3.0 } else { 1.0 };
    let stability = factor * margin * stability(setup, tree, &imbalance.response);
    let errors: Vec<_> = misfits
        .iter()
        .zip(&norms)
        .map(|(own, norm)| norm[0].max(2.5 * factor * own.local / stability))
        .collect();
    let (residual, load) = (norm(errors.iter().copied()), norm(tree.leaves().iter().map(|leaf| leaf.load)));
    Ok(Estimate {
        error: relative(stability * norm([residual, imbalance.residual, 16.0 * f64::EPSILON * scale]), scale),
        scale,
        stability,
        residuals: errors.iter().map(|&error| relative(error, scale)).collect(),
        is_incompatible: imbalance.residual > 100.0 * residual + 1e-11 * load,
    })
}

fn misfit(
    setup: Setup,
    numbered: (usize, &Patch),
    coefficients: MatRef<f64>,
    excess: f64,
) -> Result<Misfit, Error> {
    let (patch, threads) = (numbered.1, setup.threads);
    let [interior, boundary] = patch.fresh_rows(setup)?;
    let right = |site: Site, _| site.datum() - if site.kind() == Kind::Equation { excess } else { 0.0 };
    let [inner, outer] =
        [&interior, &boundary].map(|rows| residuals(numbered, rows, coefficients, right, threads));
    let samples: Vec<_> = interior.values().step_by(1 + interior.len() / 250).collect();
    let samples = patch.space.apply(&samples, coefficients, threads);

    let bumps =
        inner.col_as_slice(0).iter().zip(&interior.stiffnesses).map(|(residual, size)| residual.abs() / size);
    let (mut local, mut values) = (bumps.fold(0.0, f64::max), samples.col_as_slice(0).to_vec());
    for i in (0..boundary.len()).filter(|&i| matches!(boundary.functionals[i].kind, Kind::Dirichlet { .. })) {
        let error = outer[(i, 0)] / boundary.weights[i];
        values.push(boundary.data[i] + error);
        local = local.max(error.abs());
    }
    let norm = if samples.is_all_finite() { column_norm([&inner, &outer], 0) } else { f64::INFINITY };
    Ok(Misfit { norm, local, values })
}

/// The largest ‖R⁻ᵀφ(x)‖ over points inside and on the boundary of every patch. `response` is one more direction.
fn stability(setup: Setup, tree: &Node, response: &[Mat<f64>]) -> f64 {
    let (patches, mut stream) = (tree.patches(), Stream::new(setup.seed, &["gain"]));
    let (count, mut extra) = ((24 / patches.len()).max(3), Vec::new());
    let functionals = patches.iter().enumerate().map(|(i, patch)| {
        let mut points = patch.region.graded_points(setup.equation, count, &mut stream);
        let boundary = patch.region.boundary_points(setup.equation, 1.0, &mut stream);
        points.extend(boundary.iter().step_by(1 + boundary.len() / count).map(|point| point.x));
        let (first, values) = (extra.len(), points.into_iter().map(Functional::value).collect::<Vec<_>>());
        match response.get(i) {
            Some(own) => {
                extra.extend(patch.space.apply(&values, own.as_ref(), setup.threads).col_as_slice(0))
            }
            None => extra.resize(first + values.len(), 0.0),
        }
        Functionals { first, columns: patch.space.matrix(&values, 0, setup.threads).transpose().to_owned() }
    });
    let norms = dual_norms(tree, functionals.collect());
    norms
        .iter()
        .zip(extra)
        .map(|(norm, extra)| relative(norm.hypot(extra), 1.0))
        .fold(LEAST_STABILITY, f64::max)
}

/// Whether a flow leaves the domain and nothing fixes u where it enters. The problem is then
/// exponentially ill-conditioned, which shows only once the layers at the outflow are resolved.
pub fn lacks_dirichlet_inflow(Setup { equation, survey, .. }: Setup) -> bool {
    if equation.pin.is_some() || equation.problem.advection.iter().all(Field::is_zero) {
        return false;
    }
    let points = survey.whole(equation).boundary_points(equation, 4.0, &mut Stream::new(0, &["trap"]));
    !points.into_iter().any(|point| {
        let (Ok(row), Ok((condition, _))) = (equation.operator(point.x), equation.condition(point)) else {
            return false;
        };
        let [c, outflow, a] = row.on_ridge(point.normal);
        let is_held =
            equation.is_dirichlet(point.piece) || condition.row.value > -1e-2 * a / equation.radius();
        outflow <= 0.0 && is_held || outflow > 0.0 && c * equation.radius() > 1e-2 * outflow
    })
}
