//! Steep fronts along curves in the plane, as tanh((r − 1)/0.001) has.
//!
//! Nothing here bears on the estimate: a front that is missed or misjudged leaves residuals in the cells of the cover.

use std::sync::Arc;

use rflab_core::chebyshev;
use rflab_formula::{Composition, Formula};
use rflab_problem::cover::Cell;
use rflab_problem::geometry::{Bounds, Point, distance, dot};
use rflab_problem::{Datum, Interval};

use super::{Distance, MOST_PROFILES, curve_of};
use crate::equation::Equation;
use crate::sampling::{Measure, chebyshev_coefficients};
use crate::survey::Survey;

/// The variable follows t = asinh(s/w) up to about this, and its logarithm beyond. On NIST's steep front it saves a third
/// of the terms. With much less, the smooth tails need more than the front saves.
const BEND: f64 = 3.0;
/// The degree of the Chebyshev series by which a profile is measured. A front that needs three quarters of it is none
/// that these functions would serve.
const DEGREE: usize = 384;
/// The widths that are tried fall from the domain's radius by this ratio, this many times: to 1e-7. A width that is off by
/// its root costs a few terms.
const WIDTHS: (f64, i32) = (0.4, 18);
/// The relative size down to which their series are compared. With much less, the rounding of a long formula counts.
const COMPARED: f64 = 1e-9;
/// A front needs at least this many terms in the distance itself, and this many times those in its own variable. With
/// fewer, ordinary waves would do; with more, patches close in on what is cheaper as a front.
const STEEP: (usize, f64) = (70, 1.5);
/// A front has at least this fraction of its greatest height on half of its curve. An oval peak has far less.
const LEAST_HEIGHT: f64 = 1e-3;
/// The most parts of one datum that are tried. Each takes about a tenth of a millisecond, and a front three.
const MOST_TRIES: usize = 200;
/// A cell belongs to a front within this many of its own half-widths, or of the front's widths, as those of an algebraic
/// tail do. With less, patches close in on the tail; with more, a peak beside it is left to the residuals.
const TAIL: f64 = 8.0;
/// The relative rounding of a datum's formula. Under it, its series is noise.
const NOISE: f64 = 4e-16;
/// Along a line, a unit of the variable counts as this many times the whole length. It is about the terms of a profile for
/// each unit, over the degree of the waves. With less the front is starved of points, and with more the rest is.
const CROWDING: f64 = 1.5;
/// A line is measured in this many parts, which are halved until the variables change by less than this in each. With
/// coarser parts, the spacing of the points is visibly uneven.
const PARTS: (usize, f64) = (32, 0.03);

#[derive(Clone, Debug)]
pub struct Front {
    pub distance: Arc<Distance>,
    /// The unit w of the distance s.
    pub width: f64,
    /// The data that have it.
    data: Vec<Across>,
    /// The size of u.
    size: f64,
}

/// A datum as a function of the place and of a part of its formula, which is this multiple of the distance.
#[derive(Clone, Debug)]
struct Across {
    datum: Datum,
    formula: Composition,
    multiple: f64,
}

impl Across {
    /// The datum at x, if x were at the distance s. The slope of u follows the inverse of a diffusion.
    fn at(&self, equation: &Equation, x: Point, s: f64) -> f64 {
        let value = self.formula.at(equation.global(x), self.multiple * s);
        if self.datum == Datum::Diffusion { 1.0 / value } else { value }
    }
}

impl Front {
    /// The variable of its profiles at the distance s, with its first two derivatives.
    pub fn variable(&self, s: f64) -> [f64; 3] {
        let (t, length) = ((s / self.width).asinh(), s.hypot(self.width));
        let (bend, slope) = (t.hypot(BEND), 1.0 / (length * t.hypot(BEND)));
        [(t / BEND).asinh(), slope, -slope * (s / (length * length) + t * slope / bend)]
    }

    /// Its inverse.
    pub fn level(&self, variable: f64) -> f64 {
        self.width * (BEND * variable.sinh()).sinh()
    }

    /// The length on which its functions vary at a point.
    pub fn length_at(&self, x: Point) -> f64 {
        self.distance.at(x).hypot(self.width) / self.distance.slope(x)
    }

    /// Whether a coefficient has it. Its height in u then varies along the curve as u itself does.
    pub fn is_in_operator(&self) -> bool {
        self.data.iter().any(|own| own.datum != Datum::Source)
    }

    /// The moduli of the Chebyshev coefficients of the data across a range of distances through x, as errors of u over its
    /// size. A residual counts by its integral across the front.
    pub fn series(&self, equation: &Equation, range: Interval, x: Point) -> Vec<f64> {
        let [low, high] = [range.low, range.high].map(|s| self.variable(s)[0]);
        let levels: Vec<_> =
            chebyshev::extrema(DEGREE).map(|t| self.level(low + (high - low) * (1.0 + t) / 2.0)).collect();
        let a = equation.problem.diffusion.at(equation.global(x), 2)[0][0].abs();
        let (radius, mut sizes) = (equation.radius(), vec![0.0f64; DEGREE + 1]);
        for own in &self.data {
            let values: Vec<_> = levels.iter().map(|&s| own.at(equation, x, s)).collect();
            let largest = values.iter().fold(f64::MIN_POSITIVE, |most, own| most.max(own.abs()));
            let weight = |s: f64| match own.datum {
                Datum::Source => radius / a / self.size / self.variable(s)[1],
                Datum::Reaction => radius / a / self.variable(s)[1],
                Datum::Advection => 1.0 / a / self.variable(s)[1],
                _ => 1.0 / largest,
            };
            // What is constant across the range is left to the waves.
            let far = values[if range.high > -range.low { 0 } else { DEGREE }];
            let weighted: Vec<_> =
                levels.iter().zip(&values).map(|(&s, own)| (own - far) * weight(s)).collect();
            let noise =
                levels.iter().zip(&values).map(|(&s, own)| NOISE * own.abs() * weight(s)).fold(0.0, f64::max);
            for (size, own) in sizes.iter_mut().zip(chebyshev_coefficients(&weighted)) {
                *size = if own.is_finite() { size.max(own.abs() - noise) } else { f64::INFINITY };
            }
        }
        sizes
    }

    /// Some numbers that vary along the curve as the heights of the front do. Each is a datum's change across it, over the
    /// diffusion across it.
    pub fn heights(&self, equation: &Equation, x: Point) -> [f64; 2] {
        let across = equation.operator(x).map_or(f64::NAN, |row| -row.on_ridge(self.distance.gradient(x))[2]);
        let change =
            |s: f64| self.data[0].at(equation, x, s * self.width) - self.data[0].at(equation, x, 0.0);
        [change(-0.7), change(1.9)].map(|own| own / across)
    }

    /// Whether a formula has the same front.
    pub fn is_part_of(&self, formula: &Formula) -> bool {
        formula.compositions().any(|own| own.inner == self.data[0].formula.inner)
    }

    /// How much of the source at a point is owed to it.
    pub fn source_at(&self, equation: &Equation, x: Point) -> f64 {
        let change =
            |own: &Across| own.at(equation, x, self.distance.at(x)) - own.at(equation, x, equation.radius());
        self.data
            .iter()
            .filter(|own| own.datum == Datum::Source)
            .map(change)
            .filter(|own| own.is_finite())
            .sum()
    }

    /// Whether what varies in a cell is this front or its tail.
    pub fn explains(&self, cell: &Cell) -> bool {
        let half = cell.bounds.half_widths();
        let least =
            (0..2).filter(|&axis| cell.is_rough[axis]).map(|axis| half[axis]).fold(f64::INFINITY, f64::min);
        self.length_at(cell.bounds.center()) <= TAIL * least.max(self.width)
    }

    /// Its best width, if it is steep, and about as high all along these points of its curve.
    fn fitted(mut self, equation: &Equation, feet: &[Point]) -> Option<Self> {
        let whole = equation.domain.bounds();
        let [low, high] = [f64::min, f64::max].map(|pick| {
            crate::region::VERTICES.map(|own| self.distance.at(whole.at(own))).into_iter().fold(0.0, pick)
        });
        let reach = Interval::new(low.min(-whole.radius() / TAIL), high.max(whole.radius() / TAIL));
        let terms = |front: &Self, range: Interval| {
            let sizes = front.series(equation, range, feet[0]);
            let least = COMPARED * sizes.iter().copied().fold(0.0, f64::max);
            if least.is_finite() { sizes.iter().rposition(|own| *own > least).unwrap_or(0) } else { DEGREE }
        };
        // A layer at the boundary has no other side, and its formula may overflow there.
        let has_side = |sign: f64| {
            let beside = |&x: &Point| self.distance.project(equation, x, sign * whole.radius() / TAIL / TAIL);
            feet.iter().filter_map(beside).any(|x| equation.domain.encloses(x))
        };
        let range =
            Interval::new(f64::from(has_side(-1.0)) * reach.low, f64::from(has_side(1.0)) * reach.high);
        let plain = terms(&Self { width: TAIL * whole.radius(), ..self.clone() }, range);
        if plain < STEEP.0 {
            return None;
        }
        let widths = (1..=WIDTHS.1).map(|power| whole.radius() * WIDTHS.0.powi(power));
        // A width far above the front's own may see nothing of it.
        let counts = widths
            .map(|width| (terms(&Self { width, ..self.clone() }, range), width))
            .filter(|own| own.0 > 0);
        let (count, width) = counts.min_by_key(|own| own.0)?;
        self.width = width;
        let height =
            |&x: &Point| self.heights(equation, x).into_iter().fold(0.0, |most, own| own.abs().max(most));
        let mut heights: Vec<_> = feet.iter().map(height).collect();
        heights.sort_by(f64::total_cmp);
        let is_long = heights[heights.len() / 2] >= LEAST_HEIGHT * heights[heights.len() - 1]
            && Bounds::around(feet.iter().copied()).radius() > TAIL * width / 2.0;
        (is_long && 4 * count < 3 * DEGREE && STEEP.1 * (count as f64) < plain as f64).then_some(self)
    }
}

impl Survey {
    /// Finds the fronts of all data, if the cover has found anything narrow.
    pub(in crate::survey) fn find_fronts(&mut self, equation: &Equation) {
        if equation.dim() != 2 || self.features.is_empty() {
            return;
        }
        for (datum, field) in equation.varying_data() {
            for formula in field.formula().into_iter().flat_map(|own| own.compositions().take(MOST_TRIES)) {
                self.try_front(equation, datum, formula);
            }
        }
    }

    /// Drops the features that a front explains. Peaks are sought among them first, since one may lie on a front.
    pub(in crate::survey) fn leave_cells_to_fronts(&mut self) {
        self.features.retain(|cell| !self.fronts.iter().any(|front| front.explains(cell)));
    }

    fn try_front(&mut self, equation: &Equation, datum: Datum, formula: Composition) -> Option<()> {
        let (distance, feet) = curve_of(equation, &formula.inner)?;
        let slope = Distance::new(equation, &formula.inner).gradient(feet[0]);
        let across = |distance: &Distance| {
            let own = distance.gradient(feet[0]);
            Across { datum, formula: formula.clone(), multiple: dot(slope, own) / dot(own, own) }
        };
        let is_same = |front: &&mut Front| feet.iter().all(|&x| front.distance.at(x).abs() < front.width);
        if let Some(front) = self.fronts.iter_mut().find(is_same) {
            // The innermost part of a datum shows all that the others do.
            if front.data.iter().all(|own| own.datum != datum) {
                front.data.push(across(&front.distance));
            }
            return Some(());
        }
        let (data, size) = (vec![across(&distance)], self.solution_size.max(f64::MIN_POSITIVE));
        let front = Front { distance: Arc::new(distance), width: 0.0, data, size }.fitted(equation, &feet)?;
        self.fronts.extend((self.fronts.len() < MOST_PROFILES).then_some(front));
        Some(())
    }

    /// The least length on which the functions of a front vary at a point.
    pub fn front_length(&self, x: Point) -> f64 {
        self.fronts.iter().map(|front| front.length_at(x)).fold(f64::INFINITY, f64::min)
    }

    /// Along a piece of the boundary that fronts meet, length in units of that on which they vary. It does not grow where
    /// that is over `most`. There is none if the piece's own data have the fronts, since those then suit the source.
    pub fn along_fronts(&self, equation: &Equation, piece: usize, most: f64) -> Option<Measure> {
        let (path, data) =
            (equation.domain.pieces()[piece].surface.path()?, equation.problem.condition(piece).ok()?);
        let is_suited = |front: &Front| data.value().formula().is_some_and(|own| front.is_part_of(own));
        if !equation.has_condition(piece) || self.fronts.iter().all(is_suited) {
            return None;
        }
        let knots = self.across_fronts(|s| path.jet(s)[0]).0;
        let lengths = knots.windows(2).scan(0.0, |sum, pair| {
            let [from, to] = [0, 1].map(|end| path.jet(pair[end].0)[0]);
            let length = self.front_length(from).min(self.front_length(to));
            *sum += if length < most { distance(from, to) / length } else { 0.0 };
            Some((pair[1].0, *sum))
        });
        Some(Measure(std::iter::once((0.0, 0.0)).chain(lengths).collect())).filter(|own| own.total() > 0.0)
    }

    /// How much the variables of all fronts change along a line, which has a parameter from 0 to 1.
    pub fn change_of_fronts(&self, line: impl Fn(f64) -> Point) -> f64 {
        (self.across_fronts(line).total() - 1.0) / CROWDING
    }

    /// On a line with a parameter from 0 to 1: a measure that crowds where fronts cross it, and is its parameter otherwise.
    pub fn across_fronts(&self, line: impl Fn(f64) -> Point) -> Measure {
        let variables = |t: f64| -> Vec<_> {
            self.fronts.iter().map(|front| front.variable(front.distance.at(line(t)))[0]).collect()
        };
        let mut pending: Vec<_> =
            (1..=PARTS.0).rev().map(|part| part as f64 / PARTS.0 as f64).map(|t| (t, variables(t))).collect();
        let (mut measure, mut last) = (vec![(0.0, 0.0)], variables(0.0));
        while let Some((t, own)) = pending.pop() {
            let (from, sum) = measure[measure.len() - 1];
            let change: f64 = own.iter().zip(&last).map(|(a, b)| (a - b).abs()).sum();
            if change > PARTS.1 && t - from > f64::EPSILON {
                pending.extend([(t, own), ((from + t) / 2.0, variables((from + t) / 2.0))]);
            } else {
                measure
                    .push((t, sum + (t - from) + if change.is_finite() { CROWDING * change } else { 0.0 }));
                last = own;
            }
        }
        Measure(measure)
    }
}
