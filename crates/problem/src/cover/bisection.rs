//! The queue of boxes, and the verdict on each.

use std::collections::BTreeMap;

use rflab_formula::{Axes, Enclosure, Interval, Switch};

use super::samples::{Function, GRID, Samples, moved, open_axes};
use super::switches::{Switching, is_simple, only, sampled_jump};
use super::{Break, Cell, Cover, Doubt, NotFinite, chebyshev_grid};
use crate::geometry::Bounds;

/// The most that a field may vary near an accepted box, over its scale. A Gaussian as high as the scale is then
/// accepted in a box of 7 of its widths. With less, ordinary formulas need many boxes. With more, a needle can lie
/// between the points of the grid.
const MAX_VARIATION: f64 = 1e3;
/// The least scale, over the largest mass of a cell. A peak with no background would be followed until it underflows.
/// With more, a feature is neglected where the masses of a peak cancel.
const LEAST_SCALE: f64 = 1e-8;
/// Boxes are cut off centre, since features like to sit at round numbers, where a cut would halve them.
const CUT: f64 = 0.487_123;
/// The steps of formulas that one cover may run, which take about a second. It gives 200 narrow peaks on a
/// line ten times what they need. Only a surface that is singular, or two that nearly coincide, spend it.
const MAX_STEPS: usize = 3_000_000;
/// The fewest and the most boxes that this budget may come to.
const BUDGET: [usize; 2] = [2_000, 60_000];
/// The steps that a closure's samples on one box are taken to cost.
const CLOSURE_STEPS: usize = 200;
/// A field is rough in a cell if its high Chebyshev coefficients are this fraction of its range there. A sinusoid
/// reaches it with a third of a period in the cell. With less, smooth data get small patches; with more, a peak is left
/// to the residuals.
const ROUGH: f64 = 2e-3;
/// A diffusion is rough too where its logarithm changes by more than this, as in the algebraic tail of a film. The
/// slope of u is its inverse. Patches that are too wide there block the flux, and yet show no larger residual than the
/// others. Without this, 9 of 22 films of the hostile test ended with status 3, and with it 5 of 44.
const STEEP_LOGARITHM: f64 = 1.0;
/// A closure is resolved once its last coefficients are this many times what is negligible, or this fraction of its
/// size. With less, its rounding is bisected for ever; with more, a weak feature passes.
const RESOLVED: [f64; 2] = [100.0, 1e-11];
/// Below this relative width, a box is tested for being lost in the formula's own rounding. A double root
/// is blurred over 1e-8.
const NARROW: f64 = 1e-6;
/// A range within this many times the rounding of one value is lost in it. With less, noise is bisected until the
/// budget ends; with more, the doubt is larger than it need be.
const BLURRED: f64 = 4.0;
/// A singular place that grows with a smaller exponent is removable: even a logarithm shows as 0.01.
const REMOVABLE: f64 = 1e-3;
/// The most such places that are cleared. It bounds the time.
const MOST_REMOVABLE: usize = 100;
/// A kink is lost in the rounding of the field's values within this many roundings of the place.
const BREAK_WIDTH: f64 = 1e3;
/// The most times that a break's slab is halved along itself. With none, the cut of atan2 in NIST's twelfth problem is a
/// doubt of 4e-8; each one more may double the time.
const SLAB_HALVINGS: usize = 5;
/// A box that is left out counts this many times, since half a grid may see only a ninth of a feature. With 1, the tail of
/// a film moved u by three quarters of what was counted. More only blunts the estimates of results far under their tolerance.
const NEGLECT_MARGIN: f64 = 10.0;
/// A relative range under this may be the rounding of a long formula.
const ROUNDING: f64 = 1e-12;

/// A box in the queue.
struct Candidate {
    bounds: Bounds,
    /// `None` for a closure without one.
    enclosure: Option<(Enclosure, Vec<Switch>)>,
    range: Interval,
    /// For such a closure: the axes along which it is not resolved.
    unresolved: Axes,
    /// Whether it lies beside a break, so that even a constant in it is a feature.
    is_beside_break: bool,
}

impl Candidate {
    /// A bound on the height of a feature in it.
    fn height(&self) -> f64 {
        self.range.width() + if self.is_beside_break { self.range.magnitude() } else { 0.0 }
    }
}

struct Bisection<'a> {
    function: Function<'a>,
    /// By the bits of the weight times the range's width, then of the weight, and then by age.
    queue: BTreeMap<(u64, u64, usize), Candidate>,
    cover: Cover,
    /// What is negligible or tame is judged by this. It stays low, since the masses of a peak may cancel.
    scale: f64,
    /// The largest weight times size of a cell, or the typical size.
    mass: f64,
    length: f64,
}

pub(super) fn run(function: Function) -> Result<Cover, NotFinite> {
    let Function { field, chart, rule } = function;
    let whole = chart.bounds();
    let samples = function.sample(&whole, 4)?.values;
    let mut sizes: Vec<f64> = samples.iter().filter_map(|(_, value)| value.map(f64::abs)).collect();
    sizes.sort_by(f64::total_cmp);
    let median = sizes.get(sizes.len() / 2).copied().unwrap_or(0.0);
    let sides = whole.half_widths().into_iter().filter(|&half| half > 0.0).map(|half| 2.0 * half);
    let scale = if rule.is_logarithmic { 1.0 } else { median.max(rule.least_scale) };
    let mut bisection = Bisection {
        function,
        queue: BTreeMap::new(),
        cover: Cover::default(),
        scale,
        mass: scale,
        length: sides.fold(rule.length, f64::min),
    };
    let steps = chart.steps() + field.formula().map_or(CLOSURE_STEPS, |formula| formula.steps());
    let budget = (MAX_STEPS / steps).clamp(BUDGET[0], BUDGET[1]);
    bisection.enqueue(whole, false);
    while let Some((_, candidate)) = bisection.queue.pop_last() {
        let can_split = bisection.cover.evaluations < budget;
        bisection.examine(candidate, can_split)?;
    }
    bisection.clear_removable_singularities();
    // A value at a vertex moves u nowhere else. A flux there may have any mass.
    for margin in chart.margins().into_iter().filter(|_| rule.order > 0) {
        let range = function.enclose(&margin).map_or(Interval::ZERO, |(enclosure, _)| enclosure.range());
        if bisection.weight(&margin) * range.width() > bisection.negligible().max(ROUNDING * bisection.scale)
        {
            bisection.doubt(margin, range, None)?;
        }
    }
    Ok(Cover { scale: bisection.mass, ..bisection.cover })
}

fn halves(bounds: Bounds, axis: usize) -> [Bounds; 2] {
    let level = bounds.at([CUT; 3])[axis];
    [
        Bounds { max: moved(bounds.max, axis, level), ..bounds },
        Bounds { min: moved(bounds.min, axis, level), ..bounds },
    ]
}

impl Bisection<'_> {
    /// The relative widths, ascending.
    fn widths(&self, bounds: &Bounds) -> [f64; 3] {
        let relative = |half: f64| if half > 0.0 { (2.0 * half / self.length).min(1.0) } else { 1.0 };
        let mut widths = bounds.half_widths().map(relative);
        widths.sort_by(f64::total_cmp);
        widths
    }

    fn weight(&self, bounds: &Bounds) -> f64 {
        self.widths(bounds).iter().take(self.function.rule.order).product()
    }

    fn negligible(&self) -> f64 {
        self.function.rule.negligible * self.scale
    }

    fn enqueue(&mut self, bounds: Bounds, is_beside_break: bool) {
        if !self.function.chart.meets(&bounds) {
            return;
        }
        let enclosure = self.function.enclose(&bounds);
        let (range, unresolved) = match &enclosure {
            Some((enclosure, _)) => (enclosure.range(), [false; 3]),
            None => {
                let (roughness, range) = self.function.roughness_on_lines(&bounds);
                let range = range.unwrap_or(Interval::ZERO);
                let least = (RESOLVED[0] * self.function.rule.negligible).max(RESOLVED[1])
                    * self.scale.max(range.magnitude());
                let most = roughness.into_iter().fold(0.0, f64::max);
                (range, roughness.map(|own| own > least && own >= most / 2.0))
            }
        };
        self.cover.evaluations += 1;
        let weight = self.weight(&bounds);
        let key =
            ((weight * range.width()).abs().to_bits(), bounds.radius().to_bits(), self.cover.evaluations);
        self.queue.insert(key, Candidate { bounds, enclosure, range, unresolved, is_beside_break });
    }

    fn examine(&mut self, candidate: Candidate, can_split: bool) -> Result<(), NotFinite> {
        let (bounds, weight) = (candidate.bounds, self.weight(&candidate.bounds));
        let seen = self.function.sample(&bounds, 1)?.range().map_or(0.0, Interval::magnitude);
        // The axes to bisect, and those on which the place of a singularity depends.
        let (mut axes, mut singular, mut curved) = (candidate.unresolved, candidate.unresolved, Vec::new());
        if let Some((enclosure, switches)) = &candidate.enclosure {
            if weight * enclosure.variation() > MAX_VARIATION * self.scale.max(weight * seen) {
                (axes, singular) = (enclosure.axes_to_bisect(), enclosure.singular_axes());
                axes = if axes == [false; 3] { open_axes(&bounds) } else { axes };
            }
            for switch in switches {
                let Some(formula) = self.function.field.formula() else { break };
                let own = switch.function.axes();
                let switching = || Switching::new(self.function, formula, switch);
                match only(own) {
                    Some(axis) if switch.function.is_monotone(axis) && can_split => {
                        if let Some(bracket) = switching().bracket(&bounds, axis) {
                            return self.split_at_break(&candidate, axis, bracket);
                        }
                    }
                    None if is_simple(switch) && curved.len() < 3 => curved.push(switching()),
                    _ => {
                        let own = if own == [false; 3] { open_axes(&bounds) } else { own };
                        (0..3)
                            .filter(|&axis| own[axis])
                            .for_each(|axis| (axes[axis], singular[axis]) = (true, true));
                    }
                }
            }
        }
        if axes == [false; 3] {
            if self.accept(&candidate, &curved)? {
                return Ok(());
            }
            axes = open_axes(&bounds);
        }

        let plane = only(singular);
        // A singular plane is followed down to rounding however weak it is, since a cut there saves many patches.
        let is_negligible = plane.is_none() && weight * candidate.height() <= self.negligible();
        let half = bounds.half_widths();
        let widest =
            (0..3).filter(|&axis| axes[axis]).max_by(|&a, &b| half[a].total_cmp(&half[b])).unwrap_or(0);
        let is_blurred = || {
            half[widest] < NARROW * self.length
                && candidate.range.width() <= BLURRED * self.function.noise(bounds.at([CUT; 3]))
        };
        if is_negligible {
            self.doubt(bounds, candidate.range, None)
        } else if 2.0 * half[widest] <= self.function.chart.rounding_in(&bounds) || is_blurred() {
            // A wide box that is constant but for rounding is the far tail of a peak, and no break.
            let is_narrow = 2.0 * half[widest] < BREAK_WIDTH * self.function.chart.rounding();
            self.doubt(
                bounds,
                candidate.range,
                plane.filter(|_| {
                    is_narrow
                        || candidate.range.width()
                            > self.negligible().max(ROUNDING * candidate.range.magnitude())
                }),
            )
        } else if can_split {
            for part in halves(bounds, widest) {
                self.enqueue(part, candidate.is_beside_break);
            }
            Ok(())
        } else {
            self.cover.doubts.push(Doubt { bounds, range: candidate.range, jump: 0.0, growth: None });
            Ok(())
        }
    }

    /// Makes the box a cell, unless its grid misses the domain or a side of a curved switch.
    fn accept(&mut self, candidate: &Candidate, curved: &[Switching]) -> Result<bool, NotFinite> {
        let (bounds, weight) = (candidate.bounds, self.weight(&candidate.bounds));
        let enclosure = candidate.enclosure.as_ref().map(|(enclosure, _)| enclosure);
        let axes = enclosure.map_or(open_axes(&bounds), Enclosure::axes);
        let mut cell = Cell { bounds, axes, is_rough: [false; 3] };
        if !curved.is_empty() {
            let Some(jump) = sampled_jump(curved, &self.function.sample(&bounds, GRID)?) else {
                return Ok(false);
            };
            self.cover.curved_jump = self.cover.curved_jump.filter(|known| known.0 >= jump.0).or(Some(jump));
            self.cover.cells.push(cell);
            return Ok(true);
        }
        if weight * candidate.height() <= self.negligible() {
            self.neglect(weight * candidate.height());
            return Ok(true);
        }
        // Half the grid tells whether the terms cancel, as they do in the Laplacian of a harmonic function.
        let Some(range) = self.function.sample(&bounds, GRID / 2)?.range() else { return Ok(false) };
        let noise = BLURRED * self.function.noise(bounds.at([CUT; 3]));
        let varies = weight * range.width() > self.negligible() && range.width() > noise;
        let is_plateau = candidate.is_beside_break && range.magnitude() > noise;
        if !varies && !is_plateau {
            self.neglect(weight * (range.width() - noise).max(0.0));
            return Ok(true);
        }
        let samples = self.function.sample(&bounds, GRID)?;
        if samples.range().is_none() {
            return Ok(false);
        }
        if !self.function.rule.is_logarithmic {
            self.mass = self.mass.max(weight * (range.magnitude() - noise));
            self.scale = self.scale.max(LEAST_SCALE * self.mass);
        }
        // A point source raises u by its mass times the logarithm of its width.
        let peak = if self.function.rule.order == 2 { 1.0 - self.widths(&bounds)[1].ln() } else { 1.0 };
        cell.is_rough = self.rough_axes(&samples, weight * peak, noise);
        self.cover.cells.push(cell);
        Ok(true)
    }

    /// A box that is left out may hold the tail of a narrow feature, which no point of a solver then sees.
    fn neglect(&mut self, size: f64) {
        if size > 0.0 {
            self.cover.neglected += NEGLECT_MARGIN * size / self.scale;
        }
    }

    fn rough_axes(&self, samples: &Samples, weight: f64, noise: f64) -> Axes {
        let range = samples.range().map_or(0.0, Interval::width);
        let least = (ROUGH * range).max(self.function.rule.significant * self.mass / weight).max(noise);
        let is_steep = self.function.rule.is_logarithmic && range > STEEP_LOGARITHM;
        let coefficients = [0, 1, 2].map(|axis| samples.high_coefficients(axis));
        let most = coefficients.into_iter().fold(noise, f64::max);
        coefficients.map(|own| own > least || is_steep && own >= most)
    }

    /// Takes the slab between two levels out of the box, and queues the rest.
    fn split_at_break(
        &mut self,
        candidate: &Candidate,
        axis: usize,
        [low, high]: [f64; 2],
    ) -> Result<(), NotFinite> {
        let Bounds { min, max } = candidate.bounds;
        let slab = |from, to| Bounds { min: moved(min, axis, from), max: moved(max, axis, to) };
        for [from, to] in [[min[axis], low], [high, max[axis]]].into_iter().filter(|[from, to]| from < to) {
            self.enqueue(slab(from, to), true);
        }
        let step = self.function.chart.rounding_in(&slab(low, high)) / 4.0;
        let around = slab((low - step).max(min[axis]), (high + step).min(max[axis]));
        let Some((enclosure, switches)) = self.function.enclose(&around) else { return Ok(()) };
        // A switch within another's switching function may change nothing, as the abs of abs(x) < 1 does not.
        let is_break =
            enclosure.variation().is_infinite() || switches.iter().any(|own| own.function.axes()[axis]);
        self.doubt(
            around,
            self.tightened(&around, enclosure.range(), SLAB_HALVINGS),
            is_break.then_some(axis),
        )
    }

    /// A slab's range, from its parts if it matters. Intervals overstate a long formula on a long box by many orders.
    fn tightened(&self, slab: &Bounds, range: Interval, halvings: usize) -> Interval {
        let (half, matters) = (slab.half_widths(), self.weight(slab) * range.width() > self.negligible());
        let widest = (0..3).max_by(|&a, &b| half[a].total_cmp(&half[b])).unwrap_or(0);
        if halvings == 0 || !matters || range.width().is_infinite() || half[widest] < NARROW * self.length {
            return range;
        }
        let of_part = |part: Bounds| {
            let own = self.function.enclose(&part).map_or(range, |(enclosure, _)| enclosure.range());
            if own.width() <= range.width() { self.tightened(&part, own, halvings - 1) } else { range }
        };
        let [first, second] = halves(*slab, widest).map(of_part);
        first.hull(second)
    }

    /// Near a quotient 0/0 such as (1 − cos x)/x², the doubt is only the rounding of the formula. More bits show that.
    fn clear_removable_singularities(&mut self) {
        let is_removable = |doubt: &&Doubt| doubt.growth.is_some_and(|exponent| exponent < REMOVABLE);
        let places: Vec<_> = self
            .cover
            .doubts
            .iter()
            .filter(is_removable)
            .take(MOST_REMOVABLE)
            .map(|own| own.bounds)
            .collect();
        for doubt in self.cover.doubts.iter_mut().filter(|doubt| doubt.growth.is_none()) {
            if places.iter().any(|place| place.gap(&doubt.bounds) < NARROW * self.length)
                && [doubt.bounds.min, doubt.bounds.max]
                    .into_iter()
                    .any(|s| doubt.range.width() <= BLURRED * BLURRED * self.function.noise(s))
            {
                doubt.range = Interval::new(
                    self.function.precisely(doubt.bounds.min),
                    self.function.precisely(doubt.bounds.max),
                );
            }
        }
    }

    /// Records a box that cannot be resolved, and the break across this axis if it has one.
    fn doubt(&mut self, bounds: Bounds, range: Interval, plane: Option<usize>) -> Result<(), NotFinite> {
        let mut doubt = Doubt { bounds, range, jump: 0.0, growth: None };
        let half = bounds.half_widths();
        let thin = std::array::from_fn(|axis| {
            plane.map_or(half[axis] > 0.0 && half[axis] < NARROW * self.length, |own| own == axis)
        });
        let width = (0..3)
            .filter(|&axis| thin[axis])
            .map(|axis| 2.0 * half[axis])
            .fold(self.function.chart.rounding_in(&bounds), f64::max);
        if range.width().is_infinite() {
            // This reports a field that is not finite all over the box.
            self.function.sample(&bounds, 2)?;
            let (exponent, range) = self.function.growth(&bounds, thin, width);
            (doubt.growth, doubt.range) = (Some(exponent), range);
        }
        if let Some(axis) = plane {
            let levels = [bounds.min[axis] - width, bounds.max[axis] + width];
            let sides = levels.map(|level| Bounds {
                min: moved(bounds.min, axis, level),
                max: moved(bounds.max, axis, level),
            });
            let whole = self.function.chart.bounds();
            if sides.iter().all(|side| whole.contains(side.min) && self.function.chart.meets(side)) {
                let across =
                    |s| (self.function.value(s) - self.function.value(moved(s, axis, levels[1]))).abs();
                let counts = open_axes(&sides[0]).map(|is_open| if is_open { GRID } else { 1 });
                doubt.jump = chebyshev_grid(sides[0], counts).map(across).fold(0.0, f64::max);
                self.cover.breaks.push(Break { axis, bounds, jump: doubt.jump });
            }
        }
        self.cover.doubts.push(doubt);
        Ok(())
    }
}
