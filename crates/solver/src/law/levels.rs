//! What the formulas do as u or its gradient changes. A source that acts only in a narrow band of u is a needle in
//! space, whose place no survey could know. So each formula is covered on the values that the solution takes.

use rflab_formula::{Interval, Variable};
use rflab_problem::cover::{Cell, Rule};

use super::sites::Sites;
use super::{JET, Laws, cover_on_box};
use crate::outcome::Shortfall;

/// The values between the points may pass those at them by this fraction of their range.
const BETWEEN_POINTS: f64 = 0.05;
/// A band is narrow under this fraction of a patch's range. Its points then do not show it, unless some lie in it.
const NARROW: f64 = 1.0 / 16.0;
const ENOUGH_POINTS: usize = 3;
/// The places at which a formula is covered, as fractions of its subdomain's bounds and of the time.
const PLACES: [f64; 3] = [0.23, 0.52, 0.81];
/// A smaller jump, relative to the formula's size, is the rounding of a kink.
const LEAST_JUMP: f64 = 1e-9;
/// The fraction of a formula's size that is neglected in one band, over the tolerance.
const NEGLIGIBLE: f64 = 1e-3;

/// Values of one part of the jet across which a formula changes fast.
struct Band {
    part: usize,
    values: Interval,
    /// Whether it lies at other values in other places.
    moves: bool,
}

/// The range of u and of its gradient so far, and the bands in it.
pub struct Levels {
    ranges: [Option<Interval>; 4],
    bands: Vec<Band>,
    /// Why no residual can be trusted, if a formula jumps or is singular within the ranges.
    pub flaw: Option<Shortfall>,
}

fn range(values: &[f64]) -> Option<Interval> {
    let (low, high) =
        values.iter().fold((f64::INFINITY, f64::NEG_INFINITY), |own, &x| (own.0.min(x), own.1.max(x)));
    (high - low).is_finite().then(|| Interval::new(low, high))
}

fn widened(range: Interval) -> Interval {
    range + Interval::symmetric(BETWEEN_POINTS * range.width())
}

impl Levels {
    pub fn new() -> Self {
        Self { ranges: [None; 4], bands: Vec::new(), flaw: None }
    }

    /// Takes in the values of a function.
    pub fn include(&mut self, sites: &Sites, jets: &[f64]) {
        for (part, whole) in self.ranges.iter_mut().enumerate() {
            let ranges = sites.blocks.iter().filter_map(|block| range(block.part(jets, part)?));
            *whole = ranges.chain(*whole).reduce(Interval::hull);
        }
    }

    pub fn range(&self, part: usize) -> Interval {
        self.ranges[part].unwrap_or(Interval::ZERO)
    }

    /// Covers each formula on the ranges, at times up to `end`.
    pub fn survey(&mut self, laws: &Laws, end: f64, tolerance: f64) {
        let negligible = NEGLIGIBLE * tolerance;
        let rule = Rule { order: 1, negligible, significant: negligible, ..Rule::default() };
        (self.bands, self.flaw) = (Vec::new(), None);
        let formulas = laws.parts.iter().flat_map(|law| {
            let data = law.problem.data().filter_map(|own| own.formula().cloned());
            data.chain([law.transform.factor()]).map(move |own| (law, own))
        });
        for (law, ref formula) in formulas {
            for part in (0..4).filter(|&part| formula.uses(JET[part])) {
                let range = self.range(part);
                let moves =
                    Variable::ALL.iter().chain(&JET[..4]).any(|&own| own != JET[part] && formula.uses(own));
                let mut found: Vec<Vec<Interval>> = Vec::new();
                for &fraction in &PLACES[..if moves { PLACES.len() } else { 1 }] {
                    let x = law.problem.domain.bounds().at([fraction; 3]);
                    let fixed = |variable: Variable| match JET[..4].iter().position(|&own| own == variable) {
                        Some(other) => self.range(other).low + fraction * self.range(other).width(),
                        None if variable == Variable::T => fraction * end,
                        None => variable.axis().map_or(fraction, |axis| x[axis]),
                    };
                    // A formula may end where u does, as a root does at zero.
                    let Some((side, cover)) = [widened(range), range].into_iter().find_map(|side| {
                        Some((side, cover_on_box(formula, &[(JET[part], side)], fixed, &rule).ok()?))
                    }) else {
                        continue;
                    };
                    let level = |fraction: f64| side.low + fraction * side.width();
                    let jump = cover.breaks.iter().find(|own| own.jump > LEAST_JUMP * cover.scale);
                    if let Some(jump) = jump.filter(|_| formula.may_jump_with(JET[part])) {
                        let level = level(jump.bounds.center()[0]);
                        self.flaw = Some(Shortfall::JumpsWithSolution { variable: JET[part], level });
                    }
                    let is_narrow = |cell: &&Cell| cell.is_rough[0] && 2.0 * cell.bounds.radius() < NARROW;
                    let band =
                        |cell: &Cell| Interval::new(level(cell.bounds.min[0]), level(cell.bounds.max[0]));
                    found.push(cover.cells.iter().filter(is_narrow).map(band).collect());
                }
                for &values in found.iter().flatten() {
                    let is_near = |other: &Interval| {
                        other.intersection(values + Interval::symmetric(values.width())).is_some()
                    };
                    let moves = !found.iter().all(|own| own.is_empty() || own.iter().any(is_near));
                    self.bands.push(Band { part, values, moves });
                }
            }
        }
    }

    /// The patches whose points may have missed a band.
    pub fn missed(&self, sites: &Sites, jets: &[f64]) -> Vec<usize> {
        let misses = |values: &[f64], band: &Band| {
            range(values).is_some_and(|range| {
                let within = values.iter().filter(|&&value| band.values.contains(value)).count();
                band.values.width() < NARROW * range.width()
                    && (band.moves
                        || widened(range).intersection(band.values).is_some() && within < ENOUGH_POINTS)
            })
        };
        let interiors = sites.blocks.iter().step_by(3);
        let missed = interiors.filter(|block| {
            self.bands
                .iter()
                .any(|band| block.part(jets, band.part).is_some_and(|values| misses(values, band)))
        });
        missed.map(|block| block.patch).collect()
    }
}
