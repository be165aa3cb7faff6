//! The solution for a problem's own data, and its error estimate.

use rflab_core::random::Stream;

use super::approximation::{Approximation, Outside};
use super::mean::mean;
use super::refine::{Level, Outcome, adapt, norm, relative};
use super::setting::{Goal, SATURATED_GAIN, Setting};
use super::space::Probe;
use super::system::{Forcing, Misfit, Node};
use super::{Accuracy, Error, Options, Shortfall};
use rflab_problem::Problem;
use rflab_problem::geometry::Point;

/// The gain of a stream. Until its layer is resolved, the outflow condition hides most of that.
const LEAST_GAIN: f64 = 12.0;

/// A function on the domain, and how far it can be trusted.
#[derive(Clone, Debug)]
pub struct Solution {
    /// Its estimate is of the largest error, over the largest |u|.
    pub accuracy: Accuracy,
    /// Whether the problem fixes u only up to a constant. This is then the u with mean zero.
    pub has_free_constant: bool,
    approximation: Approximation,
    mean: f64,
}

impl Solution {
    /// u at points of the closed domain.
    pub fn evaluate(&self, points: &[Point]) -> Result<Vec<f64>, Outside> {
        Ok(self
            .approximation
            .evaluate(points)?
            .swap_remove(0)
            .into_iter()
            .map(|value| value - self.mean)
            .collect())
    }
}

/// Solves the problem to the tolerance, or as well as it can: see [`Accuracy::shortfall`].
pub fn solve(problem: &Problem, options: &Options) -> Result<Solution, Error> {
    options.check()?;
    let mut setting = Setting::new(problem, *options, Goal::Solution)?;
    let Outcome { level, approximation, mut shortfall } =
        adapt(&mut setting, |setting, tree| level(setting, tree))?;
    if level.decided {
        return Err(Error::Incompatible { excess: level.found });
    }
    let spare = if shortfall.is_some() {
        level.estimate
    } else {
        level.estimate.min(setting.accepted - level.estimate)
    };
    let (mean, doubt) = if setting.floating {
        mean(&setting, &approximation, spare.max(1e-15) * level.scale)
    } else {
        (0.0, 0.0)
    };
    let estimate = level.estimate + relative(doubt, level.scale);
    shortfall = shortfall.or((estimate > setting.accepted).then_some(Shortfall::Rounding));
    let accuracy = Accuracy::new(&approximation, estimate, shortfall);
    Ok(Solution { accuracy, has_free_constant: setting.floating, approximation, mean })
}

/// For v in the trial space, |v(x)| ≤ ‖R⁻ᵀφ(x)‖ ‖rows of v‖. The first factor is the norm of a
/// discrete Green's function, and the estimate takes it to hold for the error too.
fn level(setting: &Setting, tree: &Node) -> Result<Level<f64>, Error> {
    let (coefficients, excess, imbalance) = tree.solve();
    let misfits: Vec<Misfit> = tree.misfits(setting, &coefficients, Forcing::Excess(excess))?.concat();
    let [least, most] =
        misfits.iter().fold([f64::MAX, f64::MIN], |[a, b], own| [a.min(own.range[0]), b.max(own.range[1])]);
    // Taking the mean away leaves at least half the range, and at most doubles the error.
    let (scale, factor) =
        if setting.floating { ((most - least) / 2.0, 2.0) } else { (most.max(-least), 1.0) };
    // On a line, a residual can have just the shape of the Green's function, which leaves no margin.
    let green = factor * green_norm(setting, tree) * if setting.dim() == 1 { 3.0 } else { 1.0 };
    let errors: Vec<_> = misfits.iter().map(|own| own.norm.max(2.5 * factor * own.local / green)).collect();
    let residuals: Vec<_> = errors.iter().map(|&error| relative(error, scale)).collect();
    let error = green * norm(&[norm(&errors), imbalance, 16.0 * f64::EPSILON * scale]);
    let load = norm(&tree.patches().iter().map(|patch| patch.load).collect::<Vec<_>>());
    let decided = imbalance > 100.0 * norm(&errors) + 1e-11 * load;
    let estimate = relative(error, scale).max(f64::from(setting.traps && green > SATURATED_GAIN));
    Ok(Level { coefficients, residuals, scale, gain: green, estimate, decided, found: excess })
}

/// The largest ‖R⁻ᵀφ(x)‖ over points inside and on the walls of every patch.
fn green_norm(setting: &Setting, tree: &Node) -> f64 {
    let (patches, mut stream) = (tree.patches(), Stream::new(setting.options.seed, &["gain"]));
    let (count, mut first) = ((24 / patches.len()).max(3), 0);
    let functionals = patches.iter().map(|patch| {
        let region = &patch.region;
        let mut points = region.inside(setting, count, true, &mut stream);
        let walls =
            region.walls.iter().flat_map(|wall| region.along_wall(setting, wall, 1.0, 0.0, &mut stream));
        let walls: Vec<_> = walls.map(|wall| wall.x).collect();
        points.extend(walls.iter().step_by(1 + walls.len() / count));
        let probes: Vec<_> = points.into_iter().map(Probe::value).collect();
        first += probes.len();
        (first - probes.len(), patch.space.matrix(&probes, 0, setting.options.threads).transpose().to_owned())
    });
    tree.gains(functionals.collect()).into_iter().map(|gain| relative(gain, 1.0)).fold(LEAST_GAIN, f64::max)
}
