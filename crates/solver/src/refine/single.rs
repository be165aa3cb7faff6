//! One patch on the whole domain: the first try, and for most smooth problems the last.

use rflab_core::dense::MatRef;

use super::Refiner;
use super::direction::rough_axis;
use super::growth::{Aim, MOST_STEPS, child};
use super::layers::Layer;
use super::resolution::Frequencies;
use crate::assemble::{Patch, Setup};
use crate::factor::{Leaf, Node};
use crate::outcome::{Error, MAX_FEATURES};
use crate::sampling::degree_for;
use crate::space::{RadialFunctions, Resolution, degree_of};

/// The highest degree, by dimension. In space, where there is no other way, it gives 2600 waves.
const MOST_DEGREE: [usize; 3] = [128, 44, 23];
/// Likewise with a particular solution. In space it gives 2600 harmonic polynomials; in the plane, poles then go on alone.
const MOST_TREFFTZ_DEGREE: [usize; 3] = [0, 80, 50];
/// By dimension, the first patch is split at once if it is this many times wider than a rough cell of the data. With
/// less, mild features lose the single patch; with more, it is tried in vain.
const MOST_CELLS: [f64; 3] = [48.0, 24.0, f64::INFINITY];
/// The least degree, by dimension. On a line a level costs more than these few functions.
const LEAST_DEGREE: [usize; 3] = [16, 0, 0];
/// Past about this many functions, patches cost less. With fewer, smooth problems get interfaces; with more, the one
/// matrix costs their cube.
const MOST_COLUMNS: f64 = 1100.0;
/// Likewise if it has the series of a hole. The first levels foretell up to this many times the degree that then serves.
const MOST_WITH_HOLE: f64 = 1800.0;
const HOPELESS: usize = 3;
/// A first patch that is past that already may still grow by this factor, once. With less, a near miss costs a whole
/// tree.
const LAST_GROWTH: f64 = 1.3;
/// The most fundamental solutions of the first patch. With fewer, domains with some holes are split; with more, the one
/// matrix costs their cube.
const MOST_FUNDAMENTAL: f64 = 700.0;
/// With a particular solution, that number and `MOST_COLUMNS` are multiplied by this. The matrix has hardly any rows of the
/// equation, and a star of nine rays takes a sixth of the time that it does on patches.
const TREFFTZ_ALLOWANCE: f64 = 2.0;
/// The features that patches take for each unit of frequency along each axis. It only foretells the size limit. With
/// more, problems within reach are refused; with less, they fail late.
const FEATURES_PER_FREQUENCY: f64 = 2.3;
/// By dimension, the size over the tolerance down to which the first degree resolves a wave. A second level costs most
/// in space. A lower one wastes degrees on most problems.
const FIRST_TRUNCATION: [f64; 3] = [0.5, 0.5, 0.05];
/// Above this frequency, that size falls with its square, as the stability constant grows.
const HIGH_FREQUENCY: f64 = 10.0;
/// The waves of a solve that is out of reach, and the corners past which even those take too long.
const ROUGH_WAVES: usize = 250;
const ROUGH_CORNERS: usize = 100;
/// The least digits that a step is believed to gain.
const LEAST_RATE: f64 = 1e-3;
/// Over so few degrees the luck of the draws may hide the gain, so half the mean rate is believed. Without that, a ball that
/// missed 1e-10 by a tenth went from degree 17 to 22, and took ten times as long. With more, a real stall is met late.
const NOISY_STEP: usize = 2;
/// A source above this frequency is wavy. Once its residual is under `NEARLY_FITTED` of u, and under
/// `INTERIOR_DOMINATES` times that of the equation alone, each degree gains `WAVY_RATE` digits. With a higher rate the
/// step falls short, and with a lower one it overshoots.
const WAVY: f64 = 4.0;
const NEARLY_FITTED: f64 = 1e-5;
const INTERIOR_DOMINATES: f64 = 100.0;
const WAVY_RATE: f64 = 0.8;
/// The boundary is what fails if it multiplies the misfit by more than this: where waves converge slowly, and where
/// they converge fast and so would do the work themselves. With less, poles are added in vain; with more, degrees are.
const BOUNDARY_DOMINATES: [f64; 2] = [30.0, 1e5];
/// With a particular solution only the boundary can fail. Poles come in unless this multiple of the degree should do. With
/// more, a comb spends two levels on corner functions alone.
const MOST_WITHOUT_POLES: f64 = 1.5;
/// With each this many more digits of fundamental solutions, the waves get one more degree. With more, the equation
/// becomes what fails; with less, the waves are wasted.
const DIGITS_PER_EXTRA_DEGREE: usize = 3;

/// A level's resolution, and the residual that it left.
#[derive(Clone, Copy)]
pub struct Step {
    pub resolution: Resolution,
    pub residual: f64,
}

impl Refiner<'_> {
    /// The first tree.
    pub fn start(self) -> Result<Node, Error> {
        let (Setup { equation, survey, .. }, target) = (self.setup, self.target);
        let (region, dim) = (survey.whole(equation), equation.dim());
        let frequencies = Frequencies::of(self.setup, &region, target.highest_eigenvalue)?;
        let frequency = frequencies.expected();
        let along =
            |half: &f64| (FEATURES_PER_FREQUENCY * frequencies.mean() * half / equation.radius()).max(1.0);
        if region.bounds.half_widths()[..dim].iter().map(along).product::<f64>() > MAX_FEATURES as f64 {
            return Err(Error::TooLarge);
        }
        let truncation = FIRST_TRUNCATION[dim - 1] * (HIGH_FREQUENCY / frequency).powi(2).min(1.0);
        let degree = degree_for(frequency, truncation * target.tolerance)
            .max(target.first_degree)
            .max(LEAST_DEGREE[dim - 1]);
        let digits =
            if equation.varying_data().is_empty() { self.fundamental_digits(target.digits()) } else { 0 };
        let resolution = frequencies.resolution(degree.min(self.most_single_degree()), digits);
        let resolution = self.with_edges(resolution, false).unwrap_or(resolution);
        let too_large = degree > resolution.degree
            || self.fundamental_count(&region, resolution) as f64 > self.size_allowance() * MOST_FUNDAMENTAL
            || self.has_crowded_peaks(&region, resolution)
            || self.has_crowded_fronts(&region, resolution);
        let cut = || {
            self.needed_cut(&region)
                .or_else(|| self.feature_cut(&region, MOST_CELLS[dim - 1]))
                .or_else(|| {
                    let layer = survey.has_outflow_layers.then(|| Layer::thinnest(equation, &region))??;
                    self.layer_cut(&region, &layer)
                })
                .or_else(|| too_large.then(|| self.middle_cut(&region, None)))
        };
        let tree = match self.can_split(&region).then(cut).flatten() {
            Some(cut) if dim == 2 && self.feature_cut(&region, MOST_CELLS[1]).is_some() => self.split(
                self.setup.root_id(),
                &region,
                cut,
                0,
                Aim::for_features(target.tolerance, survey.solution_size),
            )?,
            Some(cut) => self.split(self.setup.root_id(), &region, cut, 0, Aim::FIRST)?,
            None => self.leaf(self.setup.root_id(), region, resolution)?.into(),
        };
        self.usage.recount(&tree).map(|()| tree)
    }

    fn size_allowance(self) -> f64 {
        if self.setup.survey.particular.is_some() { TREFFTZ_ALLOWANCE } else { 1.0 }
    }

    fn most_single_degree(self) -> usize {
        let Setup { equation, survey, .. } = self.setup;
        (if survey.particular.is_some() { MOST_TREFFTZ_DEGREE } else { MOST_DEGREE })[equation.dim() - 1]
    }

    /// A small space, for a problem that is out of reach.
    pub fn rough_start(self) -> Result<Node, Error> {
        let Setup { equation, survey, .. } = self.setup;
        let degree =
            if survey.corners.len() > ROUGH_CORNERS { 1 } else { degree_of(equation.dim(), ROUGH_WAVES) };
        self.leaf(
            self.setup.root_id(),
            survey.whole(equation),
            Resolution { degree, frequency: 0.0, digits: 0 },
        )
        .map(Node::from)
    }

    /// Adds fundamental solutions if the boundary is what fails, and else waves. Splits when that would cost too much.
    pub(super) fn improve_single(
        self,
        leaf: &Leaf,
        residual: f64,
        fit: MatRef<f64>,
        earlier: Option<Step>,
        aim: Aim,
    ) -> Result<Option<Node>, Error> {
        let (equation, patch @ Patch { region, resolution: now, .. }) = (self.setup.equation, &leaf.patch);
        let (dim, most) = (equation.dim(), self.most_single_degree());
        let (degree, digits) = self.wanted(leaf, residual, earlier, aim);
        if let Some(next) = self.with_edges(*now, degree > most) {
            return (next != *now)
                .then(|| self.leaf(child(patch.id, 2), region.clone(), next).map(Node::from))
                .transpose();
        }
        if let Some(better) =
            self.raised_with_hole(patch, degree.min(now.degree + (now.degree / dim).max(2)), degree)
        {
            return better.map(Some);
        }
        let power = dim - usize::from(self.setup.survey.particular.is_some());
        let fundamental = patch.space.fundamental.count();
        let radial: usize = patch.space.radial.iter().map(RadialFunctions::count).sum();
        let others = (patch.columns() - fundamental - radial) as f64
            * (degree as f64 / now.degree as f64).powi(power as i32);
        let columns =
            others + (radial + self.fundamental_count(region, Resolution { digits, ..*now })) as f64;
        let affordable = (self.size_allowance() * MOST_COLUMNS).max(if earlier.is_none() {
            LAST_GROWTH * patch.columns() as f64
        } else {
            0.0
        });
        if (degree > most || columns > affordable) && self.can_split(region) {
            let cut = self
                .graded_cut(region)
                .or_else(|| self.likely_cut(region, Layer::thinnest(equation, region).as_ref()));
            let cut = cut.unwrap_or_else(|| self.middle_cut(region, rough_axis(self.setup, leaf, fit)));
            return self.split(patch.id, region, cut, 0, aim).map(Some);
        }
        // One step about doubles the number of waves, at most.
        let degree = degree.min(now.degree + (now.degree / power).max(2)).min(most);
        if (degree, digits) == (now.degree, now.digits) {
            return Ok(None);
        }
        let resolution =
            Frequencies::of(self.setup, region, self.target.highest_eigenvalue)?.resolution(degree, digits);
        Ok(Some(self.leaf(child(patch.id, 2), region.clone(), resolution)?.into()))
    }

    /// A patch with the series of a hole, at this degree or as near as its size allows. Split, it would become dozens. So
    /// it goes on unless it is at that size, or the degree that it seems to need is far beyond.
    pub(super) fn raised_with_hole(
        self,
        patch: &Patch,
        degree: usize,
        needed: usize,
    ) -> Option<Result<Node, Error>> {
        let now = patch.resolution.degree;
        let most = (now as f64 * (MOST_WITH_HOLE / patch.columns() as f64).sqrt()) as usize;
        (patch.space.laurent.is_some() && most >= now + NOISY_STEP && needed <= HOPELESS * most).then(|| {
            let frequencies = Frequencies::of(self.setup, &patch.region, self.target.highest_eigenvalue)?;
            let resolution = frequencies.resolution(degree.clamp(now + 1, most), 0);
            Ok(self.leaf(child(patch.id, 2), patch.region.clone(), resolution)?.into())
        })
    }

    /// The degree and the digits of fundamental solutions that should meet the aim, by the rate of convergence so far.
    fn wanted(self, leaf: &Leaf, residual: f64, earlier: Option<Step>, aim: Aim) -> (usize, usize) {
        let resolution @ Resolution { degree, digits, frequency } = leaf.patch.resolution;
        let steps =
            |rate: f64| (aim.lacking(residual) / rate.max(LEAST_RATE)).ceil().min(MOST_STEPS) as usize;
        let measured = |earlier: Step, steps: usize| (earlier.residual / residual).log10() / steps as f64;
        let nearly_fits =
            residual < (INTERIOR_DOMINATES * leaf.interior_misfit).min(NEARLY_FITTED * aim.scale);
        let raised = degree
            + steps(match earlier {
                Some(earlier) if earlier.resolution.digits == digits => {
                    let steps = degree - earlier.resolution.degree;
                    let least = if steps <= NOISY_STEP { aim.rate(resolution, residual) / 2.0 } else { 0.0 };
                    measured(earlier, steps).max(least)
                }
                _ if frequency > WAVY && nearly_fits => WAVY_RATE,
                _ => aim.rate(resolution, residual),
            });
        let is_trefftz = self.setup.survey.particular.is_some();
        let lacks_poles = if is_trefftz {
            digits > 0 || raised as f64 > MOST_WITHOUT_POLES * degree as f64
        } else {
            let is_fast = raised <= MOST_DEGREE[1] && digits == 0;
            leaf.misfit > BOUNDARY_DOMINATES[usize::from(is_fast)] * leaf.interior_misfit
        };
        if self.fundamental_digits(1) == 0 || !lacks_poles {
            return (raised, digits);
        }
        let more = match earlier.filter(|earlier| (1..digits).contains(&earlier.resolution.digits)) {
            _ if digits == 0 => self.target.digits(),
            Some(earlier) => steps(measured(earlier, digits - earlier.resolution.digits)),
            None => steps((aim.scale / residual).log10().max(1.0) / digits as f64),
        };
        let degree = match is_trefftz {
            true => (degree + 1 + more).min(self.most_single_degree()),
            false => degree + 1 + more / DIGITS_PER_EXTRA_DEGREE,
        };
        (degree, digits + more)
    }
}
