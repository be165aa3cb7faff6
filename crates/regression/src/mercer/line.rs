//! A density on an interval, in pieces whose coordinates start at its poles.
//!
//! 1/√(1 − x²) has 1e-8 of its mass closer to 1 than any double. So each pole is located in many bits, the
//! panels around it are laid out in the distance from it, and near it the formula is evaluated in many bits.

use rflab_core::precise::Big;
use rflab_core::quadrature::Rule;
use rflab_formula::{Formula, Variable};

use super::density::{Density, SURVEY};
use super::partition::{Partition, uncertainty};
use crate::Error;

/// The bits of a pole, and of the formula near it. The shortest panel takes 120, and a double 53 more.
const BITS: usize = 256;
/// The halvings that take a pole from its box, of 1e-12, to well under the shortest panel.
const HALVINGS: usize = 140;
/// Doubles serve from this fraction of the side's reach away from a pole, where rounding x costs 1e-14.
const NEAR: f64 = 1.0 / 128.0;
/// A pole that is this close to an end, relative to it, is that end: `sqrt(sin(x))` on 0:pi means π itself.
const ROUNDING: f64 = 8.0 * f64::EPSILON;

/// The formula grows by at least this factor within the box of a pole. At a mere kink it hardly does.
const GROWTH: f64 = 1.001;
/// Doubles serve near a pole if they are right to this at each of these fractions of the way to it.
const TRUSTED: (f64, [f64; 3]) = (1e-14, [1e-3, 1e-10, 1e-30]);

/// A pole, as one of its sides sees it.
struct Pole {
    place: Big,
    /// Within this distance the formula needs many bits. It is 0 where doubles lose nothing, as for 1/√x.
    near: f64,
}

/// A density on an interval, with its panels.
pub struct Line<'a> {
    density: &'a Density<'a>,
    /// From left to right. Each has its panels in x less its pole, or in x if the density has none.
    pieces: Vec<(Option<Pole>, Partition)>,
    /// The fraction of the mass that the panels do not resolve.
    pub uncertainty: f64,
}

/// The probability measure, as a composite rule.
pub struct Mesh {
    /// Those of the panels, which may be less than the spacing of doubles at their nodes.
    pub widths: Vec<f64>,
    pub measure: Rule,
}

fn precisely(formula: &Formula, x: &Big) -> f64 {
    formula.precisely_at(std::slice::from_ref(x), BITS).to_f64()
}

/// The point of a bracket up to which the formula is finite and grows, from the first end on.
fn climb(formula: &Formula, slope: &Formula, bracket: [f64; 2]) -> Option<Big> {
    let direction = (bracket[1] - bracket[0]).signum();
    let grows = |x: &Big| direction * precisely(slope, x) > 0.0 && precisely(formula, x).is_finite();
    let [mut before, mut after] = bracket.map(|end| Big::new(end, BITS));
    if !grows(&before) || grows(&after) {
        return None;
    }
    let start = precisely(formula, &before);
    for _ in 0..HALVINGS {
        let middle = (&before + &after).scaled(-1);
        if grows(&middle) { before = middle } else { after = middle }
    }
    (precisely(formula, &before) > GROWTH * start).then_some(before)
}

/// The points of the side at which the density grows without bound, ascending.
fn poles(density: &Density) -> Vec<Big> {
    let (formula, (low, high)) = (density.operator.density, density.operator.sides[0]);
    let (slope, mut boxes) = (formula.derivative(Variable::X), density.singular.clone());
    boxes.sort_by(|a, b| a.0.total_cmp(&b.0));
    let locate = |run: &[(f64, f64)]| {
        let margin = run[0].1 - run[0].0;
        let [left, right] = [run[0].0 - margin, run[run.len() - 1].1 + margin];
        let from_left = (left > low).then(|| climb(formula, &slope, [left, right])).flatten();
        from_left.or_else(|| (right < high).then(|| climb(formula, &slope, [right, left])).flatten())
    };
    boxes.chunk_by(|a, b| b.0 - a.1 < 4.0 * (a.1 - a.0)).filter_map(locate).collect()
}

impl Pole {
    /// For the piece that reaches this far from it.
    fn new(density: &Density, place: &Big, reach: f64) -> Self {
        let (formula, (low, high), origin) =
            (density.operator.density, density.operator.sides[0], place.to_f64());
        let is_right = |offset: f64| {
            (formula.at([origin + offset, 0.0, 0.0]) / precisely(formula, &(place + offset)) - 1.0).abs()
                < TRUSTED.0
        };
        let is_trusted = TRUSTED.1.iter().all(|fraction| is_right(fraction * reach));
        Self {
            place: place.clone(),
            near: if is_trusted { 0.0 } else { NEAR * origin.abs().max(high - low) },
        }
    }

    /// The scaled density at `offset` from it.
    fn value(&self, density: &Density, offset: f64) -> Result<f64, Error> {
        let (x, (low, high)) = (self.place.to_f64() + offset, density.operator.sides[0]);
        if offset == 0.0 {
            density.check([x, 0.0], f64::INFINITY)
        } else if offset.abs() < self.near {
            density.check([x, 0.0], precisely(density.operator.density, &(&self.place + offset)))
        } else {
            density.at([x.clamp(low, high), 0.0])
        }
    }
}

impl<'a> Line<'a> {
    pub fn new(density: &'a Density<'a>) -> Result<Self, Error> {
        let (side, poles, survey) = (density.operator.sides[0], poles(density), density.survey(0, SURVEY[0]));
        let mut pieces = Vec::new();
        if poles.is_empty() {
            pieces.push((None, Partition::new(|x| density.at([x, 0.0]), side, &survey)?));
        }
        let between = poles.windows(2).map(|pair| pair[0].to_f64().midpoint(pair[1].to_f64()));
        let ends: Vec<f64> = [side.0].into_iter().chain(between).chain([side.1]).collect();
        for (place, ends) in poles.iter().zip(ends.windows(2)) {
            let tolerance = ROUNDING * place.to_f64().abs().max(f64::EPSILON * (side.1 - side.0));
            let offset = |x: f64| Some(-(place - x).to_f64()).filter(|t| t.abs() > tolerance).unwrap_or(0.0);
            let (low, high) = (offset(ends[0]), offset(ends[1]));
            let halves = [(low, high.min(0.0)), (low.max(0.0), high)];
            for half in halves.into_iter().filter(|half| half.0 < half.1) {
                let offsets = survey.iter().map(|x| x - place.to_f64());
                let points: Vec<f64> = offsets.filter(|&t| half.0 < t && t < half.1).collect();
                let pole = Pole::new(density, place, half.0 + half.1);
                let partition = Partition::new(|t| pole.value(density, t), half, &points)?;
                pieces.push((Some(pole), partition));
            }
        }
        let total = |part: fn(&Partition) -> f64| pieces.iter().map(|piece| part(&piece.1)).sum();
        let uncertainty = uncertainty(total(|own| own.unresolved), total(Partition::integral))?;
        Ok(Self { density, pieces, uncertainty })
    }

    pub fn partitions(&self) -> impl Iterator<Item = &Partition> {
        self.pieces.iter().map(|piece| &piece.1)
    }

    /// The measure on finer panels, whose edges `refine` gives for each partition.
    pub fn mesh(&self, refine: impl Fn(&Partition) -> Vec<f64>) -> Result<Mesh, Error> {
        let (mut widths, mut measure) = (Vec::new(), Rule::default());
        for (pole, partition) in &self.pieces {
            let (edges, origin) = (refine(partition), pole.as_ref().map_or(0.0, |pole| pole.place.to_f64()));
            widths.extend(edges.windows(2).map(|ends| ends[1] - ends[0]));
            for (offset, weight) in partition.rule(&edges).iter() {
                let value = match pole {
                    None => self.density.at([offset, 0.0])?,
                    Some(pole) => {
                        // Many bits are slow, and the panels already know the density.
                        let known =
                            (offset.abs() < pole.near).then(|| partition.interpolated(offset)).flatten();
                        known.map_or_else(|| pole.value(self.density, offset), Ok)?
                    }
                };
                measure.nodes.push(origin + offset);
                measure.weights.push(weight * value);
            }
        }
        let mass: f64 = measure.weights.iter().sum();
        measure.weights.iter_mut().for_each(|weight| *weight /= mass);
        Ok(Mesh { widths, measure })
    }
}
