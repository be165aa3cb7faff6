//! Further right sides, which must be solved on fresh points before an estimate counts.
//!
//! Any estimate is void if the trial space lacks a nearly singular mode, and the problem's own data may hardly
//! excite that mode. If L*φ = μφ, then a computed z has μ(φ, z) = (φ, g) + (φ, residual) + boundary terms. So if the
//! right side g excites φ and the residual is small, z shows 1/μ, and the stability constant does too.
//!
//! - Under the maximum principle φ is positive, so any positive g excites it. If z is positive and has at least half
//!   of g in its rows, it is a *supersolution*, which proves that principle.
//! - Otherwise g is white noise, with wavenumbers up to that of the operator's own waves.

use rflab_core::dense::Mat;
use rflab_core::random::Stream;
use rflab_problem::Row;
use rflab_problem::geometry::{Bounds, Path, Point, along, distance, dot};

use super::noise::{DRAWS, Noise};
use super::residuals::{FreshRows, Residuals};
use crate::assemble::{Patch, Setup, Site};
use crate::equation::{Equation, Products};
use crate::factor::Node;
use crate::functional::Kind;
use crate::norms::{norm, relative};
use crate::region::Cut;

/// The points on which a first guess at the supersolution is tried. A guess that fails between them costs only
/// refinement.
const SAMPLES: usize = 60;
/// The fraction of its right side by which a supersolution's rows may fall short. At 1 it proves nothing, and near 0
/// the probe needs finer patches than u does.
const SHORTFALL: f64 = 0.5;
/// No mode is narrower than this fraction of the domain, unless the flow or the reaction confines it. In a smaller
/// patch a shortfall counts for less. With more, a narrow mode may pass unseen; with less, the corners of small patches
/// fail the probe.
const NARROWEST_MODE: f64 = 0.02;
/// Within this many half-widths of an edge, no smooth function fits incompatible data. With less, the probe fails in
/// every cube; with more, less of the cube is checked.
const NEAR_EDGE: f64 = 0.2;
/// The L² norm of the residual that noise with unit variance in each mode may leave. A mode has a standard deviation of
/// at least 0.3 in each draw, so all four miss it by less than this with a chance of 8e-6. That chance grows like its
/// fourth power, and a lower one takes more degrees.
const NOISE_RESIDUAL: f64 = 0.02;

/// What the probes of all levels share.
pub struct Probes {
    guess: Guess,
    /// The least right side of the equation for the supersolution.
    least_source: f64,
    has_features: bool,
}

/// The polynomial 2 + slope·ξ − bend·|ξ|², where ξ runs over [−1, 1]ᵈ. The supersolution takes its boundary values,
/// and its rows where they are positive, and so needs no boundary layer that u does not have.
#[derive(Clone, Copy)]
struct Guess {
    center: Point,
    /// One over each half-width. It is zero along an axis on which the guess is constant.
    inverse: Point,
    slope: Point,
    bend: f64,
}

impl Guess {
    fn apply(&self, row: &Row, x: Point) -> f64 {
        let mut sum = 2.0 * row.value;
        for (axis, inverse) in self.inverse.into_iter().enumerate() {
            let (xi, slope) = ((x[axis] - self.center[axis]) * inverse, self.slope[axis]);
            sum += row.value * (slope - self.bend * xi) * xi
                + row.gradient[axis] * (slope - 2.0 * self.bend * xi) * inverse
                - 2.0 * self.bend * row.hessian[axis][axis] * inverse * inverse;
        }
        sum
    }
}

impl Probes {
    pub fn new(Setup { equation, survey, .. }: Setup) -> Self {
        let (bounds, dim) = (equation.domain.bounds(), equation.dim());
        let points = survey.whole(equation).graded_points(equation, SAMPLES, &mut Stream::new(0, &["guess"]));
        let rows: Vec<_> = points.into_iter().filter_map(|x| Some((equation.operator(x).ok()?, x))).collect();
        let mut diffusions: Vec<_> = rows.iter().map(|(row, _)| -row.hessian[0][0]).collect();
        diffusions.sort_by(f64::total_cmp);
        let least_source = diffusions.get(rows.len() / 2).unwrap_or(&1.0) / (2.0 * equation.radius().powi(2));

        let drift: Point = std::array::from_fn(|axis| rows.iter().map(|(row, _)| row.gradient[axis]).sum());
        let total = drift.iter().map(|own| own.abs()).sum::<f64>().max(f64::MIN_POSITIVE);
        let varies = |axis: usize| axis < dim && !equation.periodic[axis];
        let inverse = [0, 1, 2].map(|axis| if varies(axis) { 1.0 / bounds.half_widths()[axis] } else { 0.0 });
        let constant = Guess { center: bounds.center(), inverse, slope: [0.0; 3], bend: 0.0 };
        let mut summit = [0.0; 3];
        for &Cut { axis, level } in &survey.turning_points {
            summit[axis] = (level - constant.center[axis]) * inverse[axis];
        }
        // A dome suits diffusion, and a flow that converges on its summit. A ramp suits a flow that passes through.
        let bend = if survey.turning_points.is_empty() { 1.0 } else { 0.5 } / dim as f64;
        let guesses = [
            Guess { bend, slope: summit.map(|own| 2.0 * bend * own), ..constant },
            Guess { slope: drift.map(|own| own / total), ..constant },
        ];
        let suits = |guess: &Guess| {
            !equation.is_axis.contains(&true)
                && rows.iter().all(|(row, x)| guess.apply(row, *x) >= least_source)
        };
        Self {
            guess: guesses.into_iter().find(suits).unwrap_or(constant),
            least_source,
            has_features: survey.features.len() + survey.fronts.len() > 0,
        }
    }

    /// The probes of one level.
    pub(super) fn on<'a>(&'a self, setup: Setup<'a>, tree: &'a Node, fresh: &FreshRows) -> Level<'a> {
        let patches = tree.patches();
        let noise = Noise::new(setup, &patches, &fresh.0);
        let draws = noise.as_ref().map_or_else(Vec::new, |noise| {
            setup
                .threads
                .map(patches.len(), |i| [&patches[i].interior, &fresh.0[i][0]].map(|rows| noise.at(i, rows)))
        });
        Level { probes: self, equation: setup.equation, patches, noise, draws }
    }
}

/// With a transform, the Dirichlet values of neighbouring subdomains must be in the ratio of their factors where they
/// meet. Between the ends of a piece this is a smooth mean, since the factor itself may be far rougher than the potential.
fn compatible_factor(equation: &Equation, piece: usize, x: Point) -> f64 {
    if equation.transform.is_identity() {
        return 1.0;
    }
    let factor = |x: Point| 1.0 / equation.joined_value(x).0.value;
    match equation.domain.pieces()[piece].surface.path().map(Path::ends) {
        Some(Some([first, last])) => {
            let [to_first, to_last] = [first, last].map(|end| distance(x, end).powi(2));
            (to_last * factor(first) + to_first * factor(last)) / (to_first + to_last)
        }
        Some(None) => 1.0,
        None => factor(x),
    }
}

/// The probes on one tree: the supersolution, and then any draws of noise.
pub(super) struct Level<'a> {
    probes: &'a Probes,
    equation: &'a Equation,
    patches: Vec<&'a Patch>,
    noise: Option<Noise>,
    /// For each patch, its draws on the rows of the fit and on the fresh ones.
    draws: Vec<[Mat<f64>; 2]>,
}

/// How far the supersolution falls short on one patch.
struct Lack {
    /// As a fraction of its source.
    fraction: f64,
    /// The flux that its source sends through one side of the patch.
    flux: f64,
    mode_width: f64,
    /// How many times less than all of a mode the patch can hold. A mode also falls to zero at a Dirichlet end.
    dilution: f64,
}

/// What the probes showed.
pub(super) struct Verdict {
    pub has_maximum_principle: bool,
    /// If neither kind was solved: the residual of each patch, in any unit.
    pub failures: Option<Vec<f64>>,
    /// The size of the supersolution over the norm of its right side.
    pub least_stability: f64,
}

impl Level<'_> {
    pub fn count(&self) -> usize {
        if self.noise.is_some() { 1 + DRAWS } else { 1 }
    }

    pub fn right(&self, site: Site, probe: usize) -> f64 {
        let (functional, weight) = (&site.rows.functionals[site.index], site.rows.weights[site.index]);
        let guessed = || self.probes.guess.apply(&functional.row, functional.x) / weight;
        match (probe, functional.kind) {
            (0, Kind::Equation) if self.equation.is_axis.contains(&true) => {
                guessed().max(0.0) + self.probes.least_source * self.equation.axis_factor(functional.x)
            }
            // The linearisation of a diffusion has lower terms of both signs, which are unbounded at corners.
            (0, Kind::Equation) if self.equation.parts()[0].products == Products::Everywhere => {
                let row = Row { hessian: functional.row.hessian, ..Row::default() };
                (self.probes.guess.apply(&row, functional.x) / weight).max(self.probes.least_source)
            }
            // The slope of a thin film would give the guess large rows of both signs.
            (0, Kind::Equation) if self.probes.has_features => {
                let slope = self.equation.problem.diffusion.divergence(self.equation.global(functional.x));
                let row = Row { gradient: along(functional.row.gradient, weight, slope), ..functional.row };
                (self.probes.guess.apply(&row, functional.x) / weight).max(self.probes.least_source)
            }
            (0, Kind::Equation) => guessed().max(self.probes.least_source),
            (0, Kind::Dirichlet { piece }) if !self.equation.subdomains.is_empty() => {
                let own = self.equation.on(self.patches[site.patch].region.subdomain);
                guessed().max(0.0) * compatible_factor(own, piece, functional.x)
            }
            (0, Kind::Dirichlet { .. } | Kind::Flux { .. }) => guessed().max(0.0),
            (_, Kind::Equation) => {
                let is_fresh = !std::ptr::eq(site.rows, &self.patches[site.patch].interior);
                self.draws[site.patch][usize::from(is_fresh)][(site.index, probe - 1)]
            }
            _ => 0.0,
        }
    }

    /// From their residuals, which start at this column.
    pub fn judge(&self, residuals: &Residuals, first: usize) -> Verdict {
        let shortfall = self.shortfall(residuals, first);
        let values = residuals.range(first);
        let has_maximum_principle = self.equation.pin.is_none() && values.low > 0.0 && shortfall <= SHORTFALL;
        let data = residuals.fresh.0.iter().enumerate().flat_map(|(patch, rows)| {
            rows.iter().map(move |rows| rows.weighted(patch, 1, |site, _| self.right(site, 0)).norm_l2())
        });
        let least_stability =
            if self.equation.pin.is_none() { relative(values.magnitude(), norm(data)) } else { 0.0 };
        let failures = if has_maximum_principle {
            None
        } else if self.noise.is_none() {
            Some(residuals.column(first).plain_norms())
        } else {
            Some(self.noise_residuals(residuals, first + 1))
                .filter(|own| norm(own.iter().copied()) > NOISE_RESIDUAL)
        };
        Verdict { has_maximum_principle, failures, least_stability }
    }

    /// A bound on the fraction of (φ, g) that the supersolution's shortfalls take away, for any positive mode φ.
    /// Those of the Dirichlet values do not matter while it stays positive.
    fn shortfall(&self, residuals: &Residuals, j: usize) -> f64 {
        let mut lacks: Vec<_> = (0..self.patches.len()).map(|patch| self.lack(residuals, patch, j)).collect();
        for jump in &residuals.jumps {
            let (values, fluxes) = jump.differences.col_as_slice(j).split_at(jump.differences.nrows() / 2);
            let mean = |sum: f64| sum / values.len() as f64;
            let (value, flux) =
                (mean(values.iter().map(|own| own.abs()).sum()), mean(-fluxes.iter().sum::<f64>()));
            for (side, &patch) in jump.patches.iter().enumerate() {
                // A jump of the value meets the mode's own flux, a φ′.
                let row = jump.rows[side].len() - 1;
                let diffusion =
                    norm(jump.rows[side].functionals[row].row.gradient) / jump.rows[side].weights[row];
                let lack = &mut lacks[patch];
                lack.fraction += (flux.max(0.0) + value * diffusion / lack.mode_width) / (2.0 * lack.flux);
            }
        }
        // A mode may lie within one large patch, or over any number of small ones.
        let (mut large, mut small) = (0.0f64, 0.0);
        for Lack { fraction, dilution, .. } in lacks {
            let fraction = if fraction.is_nan() { f64::INFINITY } else { fraction / dilution };
            if dilution > 1.0 { small += fraction } else { large = large.max(fraction) }
        }
        large + small
    }

    /// The shortfall in one patch's own rows.
    fn lack(&self, residuals: &Residuals, patch: usize, j: usize) -> Lack {
        let ([interior, boundary], [inner, outer]) = (&residuals.fresh.0[patch], &residuals.weighted[patch]);
        let (Patch { region, scales, .. }, dim) = (self.patches[patch], self.equation.dim());
        // Rows near a corner, or in a small cell, stand for less of the patch.
        let full = interior.root_fractions.iter().copied().fold(0.0, f64::max);
        let (mut worst, mut source) = (0.0f64, 0.0);
        for (index, root_fraction) in interior.root_fractions.iter().enumerate() {
            let right = self.right(Site { patch, rows: interior, index }, 0);
            source += right * root_fraction.powi(2);
            if self.equation.on(region.subdomain).edge_distance(interior.functionals[index].x)
                > NEAR_EDGE * region.thickness(dim)
            {
                worst =
                    worst.max(-inner[(index, j)] / interior.weights[index] * root_fraction / full / right);
            }
        }
        let (flux, mode_width) = (2.0 * source * region.thickness(dim), self.narrowest_mode(&region.bounds));
        let is_flux = |&i: &usize| matches!(boundary.functionals[i].kind, Kind::Flux { .. });
        let lack =
            |i: usize| (-outer[(i, j)] / boundary.weights[i]).max(0.0) * boundary.root_fractions[i].powi(2);
        let on_boundary = 2.0 * (0..boundary.len()).filter(is_flux).map(lack).sum::<f64>() / flux;
        let widths = region.bounds.half_widths().into_iter().take(dim).chain([scales.to_dirichlet_end]);
        let dilution = widths.map(|width| (mode_width / width).max(1.0)).product();
        Lack { fraction: worst + on_boundary, flux, mode_width, dilution }
    }

    /// The half-width under which no mode can be confined in a box.
    fn narrowest_mode(&self, bounds: &Bounds) -> f64 {
        let (problem, dim) = (&self.equation.problem, self.equation.dim());
        let at = |fraction: f64| {
            let x = self.equation.global(bounds.at([fraction; 3]));
            let (a, b) =
                (problem.diffusion.at(x, dim)[0][0], problem.advection.each_ref().map(|own| own.at(x)));
            (a / dot(b, b).sqrt()).min((a / (-problem.reaction.at(x)).max(0.0)).sqrt())
        };
        [0.1, 0.5, 0.9].map(at).into_iter().fold(NARROWEST_MODE * self.equation.radius(), f64::min)
    }

    /// For each patch, a bound on |(φ, residual)| over it for a mode of norm 1, in the worst draw. The mismatches on
    /// the boundary and the interfaces are turned into residuals by the weights of their rows.
    fn noise_residuals(&self, residuals: &Residuals, first: usize) -> Vec<f64> {
        let draws: Vec<_> = (first..first + DRAWS).map(|j| residuals.column(j).plain_norms()).collect();
        let wavenumber =
            self.noise.as_ref().map_or(0.0, |noise| noise.wavenumber).max(1.0 / self.equation.radius());
        let of_patch = |(i, patch): (usize, &&Patch)| {
            let half = &patch.region.bounds.half_widths()[..self.equation.dim()];
            // A mode cannot crowd into much less than a wavelength.
            let root_volume: f64 =
                half.iter().map(|half| (2.0 * half * (wavenumber * half).min(1.0)).sqrt()).product();
            draws.iter().map(|own| own[i]).fold(0.0, f64::max) / patch.scales.typical * root_volume
        };
        self.patches.iter().enumerate().map(of_patch).collect()
    }
}
