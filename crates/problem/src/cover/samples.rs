//! A field on a chart, and what its samples in a box show.

use std::f64::consts::PI;

use rflab_core::chebyshev::{self, last_coefficients};
use rflab_formula::{Axes, Enclosure, Interval, Switch};

use super::{Chart, NotFinite, Rule};
use crate::Field;
use crate::geometry::{Bounds, Point};

/// The points along each axis of a cell's grid. Of 324 random needles in accepted boxes, 8 points
/// saw at least 62% of each one's height, and 4 points 11%.
pub(super) const GRID: usize = 8;
/// The degree of the polynomial that a closure must follow along a line of a box.
const LINE_DEGREE: usize = 16;
/// The ratio of the distances from a singular place at which its growth is sampled.
const SHELL_RATIO: f64 = 16.0;
/// The bits of those samples. Formulas such as (x − sin x)/x³ cancel there, at distances down to 1e-27.
const BITS: usize = 384;

/// The tensor grid with this many Chebyshev points along each axis. The first axis runs fastest.
pub fn chebyshev_grid(bounds: Bounds, counts: [usize; 3]) -> impl Iterator<Item = Point> {
    let nodes = counts.map(|count| chebyshev::zeros(count).collect::<Vec<_>>());
    let [first, second, third] = counts;
    (0..first * second * third).map(move |k| {
        bounds.at([nodes[0][k % first], nodes[1][k / first % second], nodes[2][k / (first * second)]])
    })
}

/// The axes along which a box has a width.
pub(super) fn open_axes(cell: &Bounds) -> Axes {
    std::array::from_fn(|axis| cell.min[axis] < cell.max[axis])
}

pub(super) fn moved(mut s: Point, axis: usize, level: f64) -> Point {
    s[axis] = level;
    s
}

/// A field as a function of a chart's parameters.
#[derive(Clone, Copy)]
pub(super) struct Function<'a> {
    pub field: &'a Field,
    pub chart: &'a Chart<'a>,
    pub rule: &'a Rule,
}

/// The values on a box's grid.
pub(super) struct Samples {
    counts: [usize; 3],
    /// Each point, with its value if it lies in the domain.
    pub values: Vec<(Point, Option<f64>)>,
}

impl Function<'_> {
    pub fn value(&self, s: Point) -> f64 {
        let (x, normal) = self.chart.at(s);
        self.transformed(self.field.on_boundary(x, normal))
    }

    /// The value, with no loss of digits by cancellation.
    pub fn precisely(&self, s: Point) -> f64 {
        let (x, normal) = self.chart.at(s);
        self.transformed(self.field.precisely(x, normal, BITS).to_f64())
    }

    fn transformed(&self, value: f64) -> f64 {
        if self.rule.is_logarithmic { value.ln() } else { value }
    }

    pub fn enclose(&self, cell: &Bounds) -> Option<(Enclosure, Vec<Switch>)> {
        let [x, normal] = self.chart.enclose(cell);
        let (enclosure, switches) = self.field.enclose(x, normal)?;
        Some((if self.rule.is_logarithmic { enclosure.ln() } else { enclosure }, switches))
    }

    /// A bound on the rounding error of the value at a point.
    pub fn noise(&self, s: Point) -> f64 {
        self.enclose(&Bounds { min: s, max: s }).map_or(0.0, |(enclosure, _)| enclosure.range().width())
    }

    /// The values on a grid with this many points along each open axis.
    pub fn sample(&self, cell: &Bounds, count: usize) -> Result<Samples, NotFinite> {
        let counts = open_axes(cell).map(|is_open| if is_open { count } else { 1 });
        let grid: Vec<_> = chebyshev_grid(*cell, counts).map(|s| (s, self.chart.holds(s))).collect();
        let places: Vec<_> = grid.iter().filter(|own| own.1).map(|own| self.chart.at(own.0)).collect();
        let mut values = self.field.at_each(&places).into_iter().map(|own| self.transformed(own));
        let sample = |(s, is_inside): (Point, bool)| match is_inside.then(|| values.next()).flatten() {
            Some(value) if !value.is_finite() && !self.is_isolated(s) => Err(NotFinite(s)),
            value => Ok((s, value.filter(|value| value.is_finite()))),
        };
        Ok(Samples { counts, values: grid.into_iter().map(sample).collect::<Result<_, _>>()? })
    }

    /// Whether the field is finite a few roundings away, as sin(x)/x is from 0.
    fn is_isolated(&self, s: Point) -> bool {
        let (step, open) = (SHELL_RATIO * self.chart.rounding(), open_axes(&self.chart.bounds()));
        let beside = |sign: f64| {
            std::array::from_fn(|axis| s[axis] + f64::from(open[axis]) * sign * step * PI.powi(axis as i32))
        };
        [-1.0, 1.0].map(beside).into_iter().any(|s| self.chart.holds(s) && self.value(s).is_finite())
    }

    /// For each axis, how far the field is from a polynomial along a few lines of the box, and along
    /// lines that end at the hints in it. Also the range of those samples.
    pub fn roughness_on_lines(&self, cell: &Bounds) -> (Point, Option<Interval>) {
        let (open, mut roughness, mut range) = (open_axes(cell), [0.0f64; 3], None::<Interval>);
        let crossing = if open.iter().filter(|&&is_open| is_open).count() > 1 {
            &[0.03, 0.52, 0.98][..]
        } else {
            &[0.5]
        };
        for axis in (0..3).filter(|&axis| open[axis]) {
            let (low, high) = (cell.min[axis], cell.max[axis]);
            let plain = crossing.iter().map(|&fraction| (cell.at([fraction; 3]), [low, high]));
            let hints = self.rule.hints.iter().filter(|&&hint| cell.contains(hint));
            let hinted = hints.flat_map(|&hint| [(hint, [low, hint[axis]]), (hint, [hint[axis], high])]);
            for (through, [from, to]) in plain.chain(hinted) {
                let point = |j: usize| {
                    moved(
                        through,
                        axis,
                        from + (to - from) * chebyshev::spacing(j as f64 / LINE_DEGREE as f64),
                    )
                };
                let values: [f64; LINE_DEGREE + 1] = std::array::from_fn(|j| self.value(point(j)));
                if values.iter().all(|value| value.is_finite())
                    && (0..=LINE_DEGREE).any(|j| self.chart.holds(point(j)))
                {
                    roughness[axis] = roughness[axis].max(last_coefficients(&values));
                    range = values.into_iter().map(Interval::from).chain(range).reduce(Interval::hull);
                }
            }
        }
        (roughness, range)
    }

    /// About a singular place that is thin along these axes: the exponent p of the growth distance⁻ᵖ,
    /// and the values that it gives at the distance `width`.
    pub fn growth(&self, cell: &Bounds, thin: Axes, width: f64) -> (f64, Interval) {
        let (whole, mut sizes, mut change, mut level) = (self.chart.bounds(), [0.0f64; 2], 0.0f64, 0.0);
        let directions = Bounds { min: thin.map(|is_thin| -f64::from(is_thin)), max: thin.map(f64::from) };
        for direction in chebyshev_grid(directions, thin.map(|is_thin| 1 + usize::from(is_thin))) {
            let shell = |steps: f64| crate::geometry::along(cell.at([0.47; 3]), steps * width, direction);
            let places = [SHELL_RATIO, SHELL_RATIO * SHELL_RATIO].map(shell);
            if places.iter().all(|&s| whole.contains(s) && self.chart.holds(s)) {
                let [near, far] = places.map(|s| self.precisely(s));
                sizes = [sizes[0].max(near.abs()), sizes[1].max(far.abs())];
                (change, level) = (change.max((near - far).abs()), far);
            }
        }
        let exponent = (sizes[0] / sizes[1]).log(SHELL_RATIO).max(0.0);
        (exponent, Interval::from(level) + Interval::symmetric(change * SHELL_RATIO.powf(exponent)))
    }
}

impl Samples {
    /// The range of the values, if any point lies in the domain.
    pub fn range(&self) -> Option<Interval> {
        self.values.iter().filter_map(|(_, value)| value.map(Interval::from)).reduce(Interval::hull)
    }

    /// The largest Chebyshev coefficient in the upper half of the degrees, on the lines along an axis
    /// that lie in the domain.
    pub fn high_coefficients(&self, axis: usize) -> f64 {
        let (count, stride) = (self.counts[axis], self.counts[..axis].iter().product::<usize>());
        let cosine = |degree: usize, j: usize| (PI * degree as f64 * (j as f64 + 0.5) / count as f64).cos();
        let rows: Vec<Vec<f64>> = (count.div_ceil(2)..count)
            .map(|degree| (0..count).map(|j| cosine(degree, j)).collect())
            .collect();
        let coefficient = |start: usize, row: &[f64]| {
            let terms =
                row.iter().enumerate().map(|(j, cosine)| Some(cosine * self.values[start + j * stride].1?));
            terms.sum::<Option<f64>>().map_or(0.0, |sum| 2.0 * sum.abs() / count as f64)
        };
        let starts = (0..self.values.len()).filter(|start| (start / stride).is_multiple_of(count));
        starts.flat_map(|start| rows.iter().map(move |row| coefficient(start, row))).fold(0.0, f64::max)
    }
}
