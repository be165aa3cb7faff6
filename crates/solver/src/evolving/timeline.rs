//! What the data do in time. Each formula in t is covered in space and time together, so that no pulse hides between
//! the steps.

use rflab_formula::{Formula, Interval, Variable};
use rflab_problem::cover::{Cell, Cover, Rule};
use rflab_problem::geometry::{Bounds, Point, distance};
use rflab_problem::{Condition, Datum, Field};

use crate::law::{Law, Laws, cover_on_box};
use crate::outcome::Shortfall;

/// The fraction of a datum's size that may be neglected in one box, over the tolerance, as in the survey.
const NEGLIGIBLE: f64 = 1e-5;
/// From this many times that, a feature limits the steps. With less, the far tails of a pulse do.
const SIGNIFICANT: f64 = 1e3;
/// The values of u that are tried in a formula, until it has one. Its gradient and the normal get the first.
const STAND_INS: [f64; 3] = [0.731, 0.0173, -0.731];
/// The survey sees the data at these fractions of the time, and at the times of this many features and spans between
/// breaks. Each lengthens its formulas; what it misses is left to the residuals.
const SURVEYED: [f64; 3] = [0.19, 0.57, 0.93];
const MOST_SURVEYED: usize = 6;
/// A cell is narrow in space under this fraction of the domain. Checks get points in at most so many, by dimension.
const NARROW: f64 = 1.0 / 16.0;
const MOST_CELLS: [usize; 2] = [2000, 300];
/// A datum that grows faster than t to minus this power is unbounded. A logarithm shows as 0.03.
const UNBOUNDED: f64 = 0.01;
/// No step is shorter than this fraction of the time for the data's sake.
pub const SHORTEST: f64 = 1e-9;

/// A formula in t, and where it holds.
struct Item<'a> {
    subdomain: usize,
    datum: Datum,
    formula: &'a Formula,
    bounds: Bounds,
    /// A point there.
    point: Point,
}

#[derive(Default)]
pub struct Timeline {
    /// The times at which a datum jumps or kinks, ascending, each with the uncertainty of its place.
    pub breaks: Vec<Interval>,
    /// Spans in which a datum has a feature about as long.
    pub windows: Vec<Interval>,
    /// The times at which the survey is to see the data.
    pub samples: Vec<f64>,
    /// With its subdomain, each box in which the equation has a narrow feature at some time.
    pub cells: Vec<(usize, Cell)>,
    /// Why no estimate can hold.
    pub flaw: Option<Shortfall>,
}

fn items((subdomain, law): (usize, &Law)) -> Vec<Item<'_>> {
    let (problem, domain) = (&law.problem, &law.problem.domain);
    let inside = problem.diffusion.fields().iter().map(|own| (Datum::Diffusion, own));
    let inside = inside.chain(problem.advection.iter().map(|own| (Datum::Advection, own))).chain([
        (Datum::Reaction, &problem.reaction),
        (Datum::Source, &problem.source),
        (Datum::Mass, &problem.mass),
    ]);
    let near = domain.pieces()[0].surface.middle().0;
    let mut all: Vec<(Datum, &Field, _, _)> =
        inside.map(|own| (own.0, own.1, domain.bounds(), near)).collect();
    for (piece, own) in domain.pieces().iter().enumerate() {
        let fields = problem.condition(piece).into_iter().flat_map(Condition::fields);
        let (bounds, point) = (own.surface.bounds(), own.surface.middle().0);
        all.extend(fields.map(|field| (Datum::BoundaryValue(piece), field, bounds, point)));
    }
    let evolving = all.into_iter().filter(|own| own.1.uses(Variable::T));
    evolving
        .filter_map(|(datum, field, bounds, point)| {
            Some(Item { subdomain, datum, formula: field.formula()?, bounds, point })
        })
        .collect()
}

impl Item<'_> {
    /// Its cover, whose first axis is the time, and the axes of space that follow. If the formula has no value somewhere
    /// in its bounds, as may be in a hole, the cover is that of one point.
    fn cover(&self, end: f64, rule: &Rule) -> Option<(Cover, Vec<usize>)> {
        let Bounds { min, max } = self.bounds;
        let varying =
            (0..3).filter(|&axis| min[axis] < max[axis] && self.formula.uses(Variable::COORDINATES[axis]));
        [varying.collect(), Vec::new()].into_iter().find_map(|axes: Vec<usize>| {
            let in_space =
                axes.iter().map(|&axis| (Variable::COORDINATES[axis], Interval::new(min[axis], max[axis])));
            let sides: Vec<_> =
                [(Variable::T, Interval::new(0.0, end))].into_iter().chain(in_space).collect();
            let cover = STAND_INS.into_iter().find_map(|u| {
                let fixed = |variable: Variable| match variable.axis() {
                    Some(axis) => self.point[axis],
                    None if variable == Variable::U => u,
                    None => STAND_INS[0],
                };
                cover_on_box(self.formula, &sides, fixed, rule).ok()
            });
            Some((cover?, axes))
        })
    }

    /// The places of a box of its cover.
    fn in_space(&self, bounds: Bounds, axes: &[usize]) -> Bounds {
        let corner = |own: Point, default: f64| {
            self.bounds
                .at([0, 1, 2]
                    .map(|axis| axes.iter().position(|&a| a == axis).map_or(default, |k| own[k + 1])))
        };
        Bounds { min: corner(bounds.min, 0.0), max: corner(bounds.max, 1.0) }
    }

    /// Whether some of those places may be its own.
    fn reaches(&self, law: &Law, bounds: Bounds) -> bool {
        let (domain, center) = (&law.problem.domain, bounds.center());
        let nearest = match self.datum {
            Datum::BoundaryValue(piece) => domain.pieces()[piece].surface.nearest(center).0,
            _ if domain.encloses(center) => center,
            _ => domain.nearest(center).x,
        };
        distance(nearest, center) <= distance(bounds.max, center) + domain.slack()
    }
}

impl Timeline {
    pub fn of(laws: &Laws, end: f64, tolerance: f64) -> Self {
        let (mut timeline, mut features, dim) = (Self::default(), Vec::new(), laws.problem.domain.dim());
        for item in laws.parts.iter().enumerate().flat_map(items) {
            let (law, datum, negligible) = (&laws.parts[item.subdomain], item.datum, NEGLIGIBLE * tolerance);
            let order = match datum {
                Datum::Diffusion | Datum::Mass | Datum::BoundaryValue(_) => 0,
                _ => 2,
            };
            let rule = Rule { order, negligible, significant: SIGNIFICANT * negligible, ..Rule::default() };
            let Some((cover, axes)) = item.cover(end, &rule) else {
                timeline.flaw = Some(Shortfall::UnresolvedInTime { datum, time: 0.0 });
                continue;
            };
            let span = |bounds: Bounds| Interval::new(end * bounds.min[0], end * bounds.max[0]);
            let reaches = |bounds: Bounds| item.reaches(law, item.in_space(bounds, &axes));
            timeline
                .breaks
                .extend(cover.breaks.iter().filter(|own| own.axis == 0).map(|own| span(own.bounds)));
            for cell in
                cover.cells.iter().filter(|cell| cell.is_rough.contains(&true) && reaches(cell.bounds))
            {
                timeline.windows.extend(cell.is_rough[0].then(|| span(cell.bounds)));
                let is_rough = [0, 1, 2].map(|axis| {
                    let place = axes.iter().position(|&own| own == axis);
                    place.is_some_and(|k| {
                        cell.is_rough[k + 1] && 2.0 * cell.bounds.half_widths()[k + 1] < NARROW
                    })
                });
                if is_rough.contains(&true) && cell.axes[0] {
                    features.push(end * cell.bounds.center()[0]);
                    let own = Cell { bounds: item.in_space(cell.bounds, &axes), axes: is_rough, is_rough };
                    timeline
                        .cells
                        .extend((!matches!(datum, Datum::BoundaryValue(_))).then_some((item.subdomain, own)));
                }
            }
            // What is singular in space alone is the survey's matter.
            let (mut neglected, is_brief) = (0.0, |bounds: Bounds| bounds.half_widths()[0] < SHORTEST);
            for doubt in cover.doubts.iter().filter(|own| reaches(own.bounds)) {
                let volume: f64 =
                    doubt.bounds.half_widths()[..=axes.len()].iter().map(|own| 2.0 * own).product();
                neglected += match doubt.growth {
                    Some(power) if power > UNBOUNDED && is_brief(doubt.bounds) => f64::INFINITY,
                    Some(_) => 0.0,
                    None => doubt.range.width() * volume,
                };
                if neglected > SIGNIFICANT * negligible * cover.scale {
                    timeline
                        .flaw
                        .get_or_insert(Shortfall::UnresolvedInTime { datum, time: span(doubt.bounds).low });
                }
            }
            let is_apart = |window: &&Interval| {
                let mut singular = timeline.breaks.iter().map(|own| own.low).chain([0.0, end]);
                window.width() < SHORTEST * end
                    && singular.all(|own| (own - window.low).abs() > SIGNIFICANT * SHORTEST * end)
            };
            let moving_jump =
                cover.curved_jump.filter(|own| datum == Datum::Diffusion && own.0 > negligible * cover.scale);
            let time = timeline
                .windows
                .iter()
                .find(is_apart)
                .map(|own| own.low)
                .or(moving_jump.map(|own| end * own.1[0]));
            timeline.flaw = timeline.flaw.or(time.map(|time| Shortfall::UnresolvedInTime { datum, time }));
        }
        timeline.breaks.sort_by(|a, b| a.low.total_cmp(&b.low));
        timeline.breaks.dedup_by(|next, kept| {
            let is_same = next.low - kept.high < SHORTEST * SHORTEST.cbrt() * end;
            *kept = if is_same { kept.hull(*next) } else { *kept };
            is_same
        });
        let ends: Vec<_> =
            [0.0].into_iter().chain(timeline.breaks.iter().map(|own| own.low)).chain([end]).collect();
        let between =
            ends.windows(2).filter(|_| ends.len() > 2).map(|pair| (pair[0] + pair[1]) / 2.0).collect();
        features.sort_by(f64::total_cmp);
        timeline.samples = SURVEYED.map(|own| own * end).into();
        timeline.samples.extend([features, between].into_iter().flat_map(|own| spread(own, MOST_SURVEYED)));
        timeline.cells = spread(timeline.cells, MOST_CELLS[dim - 1]).collect();
        timeline
    }
}

/// At most so many items, from all over a list.
pub fn spread<T>(items: Vec<T>, most: usize) -> impl Iterator<Item = T> {
    let stride = items.len().div_ceil(most).max(1);
    items.into_iter().skip(stride / 2).step_by(stride)
}
