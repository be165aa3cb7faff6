//! The stability constant: the norm of the discrete Green's function.
//!
//! For v in the trial space, |v(x)| ≤ ‖R⁻ᵀφ(x)‖ ‖rows of v‖. Once the probes have shown that the space lacks no
//! nearly singular mode, the first factor is taken to hold for the error too. Patches that close in steeply on a point
//! may fail to carry a load away from it, and the factor is then too low. So the free Green's function gives a floor.

use std::f64::consts::TAU;

use rflab_core::dense::Mat;
use rflab_core::multifrontal::{Functionals, dual_norms};
use rflab_core::random::Stream;
use rflab_problem::geometry::distance;

use crate::assemble::{Patch, Setup};
use crate::factor::Node;
use crate::functional::Functional;
use crate::norms::{norm, relative};

/// The constant of a flow along the domain. Until its outflow layer is resolved, the computed one is far lower. A lower
/// floor passes such a level, and a higher one blunts the estimate of every easy problem.
const LEAST_STABILITY: f64 = 12.0;
/// The margin, by dimension. On a line, a residual can have just the shape of the Green's function. Less is then too
/// low, and more only blunts the estimate.
const MARGINS: [f64; 3] = [3.0, 1.0, 1.0];
/// The margin of the floor. A load that is not carried away leaves a residual with just the shape of the Green's
/// function. With 1, estimates were only a tenth above such errors; with more, the floor blunts ordinary ones.
const FREE_MARGIN: f64 = 2.5;
/// The inner points x in all, and the fewest of one patch. As many lie on the boundary. Fewer may miss the largest
/// norm, and each costs a solve.
const POINTS: usize = 24;
const LEAST_POINTS: usize = 3;

/// The largest ‖R⁻ᵀφ(x)‖ over points inside and on the boundary of every patch. `response` is one more direction.
pub fn constant(setup: Setup, tree: &Node, response: &[Mat<f64>]) -> f64 {
    let (patches, mut stream) = (tree.patches(), Stream::new(setup.seed, &["gain"]));
    let (count, mut extra) = ((POINTS / patches.len()).max(LEAST_POINTS), Vec::new());
    let functionals = patches.iter().enumerate().map(|(i, patch)| {
        let mut points = patch.region.graded_points(setup.equation, count, &mut stream);
        let boundary = patch.region.boundary_points(setup.equation, 1.0, &mut stream);
        points.extend(boundary.iter().step_by(1 + boundary.len() / count).map(|point| point.x));
        points.extend(patch.space.radial.iter().map(|functions| functions.peak.center));
        // With a small exponent, u at a junction is far more sensitive than anywhere near it.
        let junctions =
            patch.space.corners.iter().filter(|own| own.corner.exponents.is_some()).map(|own| own.corner.at);
        points.extend(junctions.filter(|&tip| {
            patch
                .region
                .facets
                .iter()
                .any(|facet| facet.ends_at(setup.equation.on(patch.region.subdomain), tip))
        }));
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
    let norms = norms.iter().zip(extra).map(|(norm, extra)| relative(norm.hypot(extra), 1.0));
    let (found, free) = (norms.fold(LEAST_STABILITY, f64::max), of_free_green(setup, &patches));
    MARGINS[setup.equation.dim() - 1] * found.max(FREE_MARGIN * free)
}

/// In the plane, the constant that log(reach/distance)/2πa has at the centre of a patch, for residuals of the equation
/// alone. It errs low: each patch counts at its farthest corner, and a is the largest diffusion.
fn of_free_green(setup: Setup, patches: &[&Patch]) -> f64 {
    if setup.equation.dim() != 2 || patches.len() == 1 {
        return 0.0;
    }
    let diffusion = patches.iter().map(|patch| patch.scales.diffusion).fold(0.0, f64::max);
    let at_centre = |own: &&Patch| {
        let x = own.region.bounds.center();
        let reach = setup.equation.dirichlet_distance(x).min(own.scales.decay);
        norm(patches.iter().map(|Patch { region, scales, .. }| {
            let ([width, height, _], center) = (region.bounds.half_widths(), region.bounds.center());
            let farthest = distance(center, x) + width.hypot(height);
            let green = (reach.min(scales.decay) / farthest).ln().max(0.0) / (TAU * diffusion);
            green * 4.0 * width * height / scales.typical
        }))
    };
    patches.iter().map(at_centre).fold(0.0, f64::max)
}
