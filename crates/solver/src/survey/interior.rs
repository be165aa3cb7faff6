//! Covers the data of the equation.

use rflab_core::random::Stream;
use rflab_problem::cover::{self, Cell, Chart, Cover, NotFinite, Rule};
use rflab_problem::geometry::{Bounds, Point, along, distance};
use rflab_problem::{Condition, Datum, Error, Field, Interval};

use super::{Doubt, Survey};
use crate::equation::Equation;
use crate::region::{Cut, Region};

/// The points whose median coefficients are the typical ones. With fewer, a film or a peak can be the median.
const SAMPLES: usize = 15;
/// By dimension, a feature gets patches beforehand from this many times what is negligible. On a line they are cheap,
/// and closing in on a weak feature by its residual takes many levels. In space a peak that is passed over cannot be
/// closed in on at all, and its estimate is a hundred times its height. With less, patches are spent on features under
/// the tolerance.
const SIGNIFICANT: [f64; 3] = [10.0, 1e3, 1e2];
/// Planes within this many rounding units are one, since no patch fits between them. With more, the doubt of the slab
/// between them grows.
const SAME_PLANE: f64 = 4e3;
/// A smaller jump of the diffusion's logarithm is the rounding of a kink.
const LEAST_JUMP: f64 = 1e-12;
/// A growth exponent within this of 1 counts as 1. It is measured on two shells, and a logarithm shows as 0.03. With
/// more, powers that have an integral are refused.
pub const EXPONENT_MARGIN: f64 = 0.04;
/// A singular place within this many rounding units of the boundary lies on it.
const ON_BOUNDARY: f64 = 64.0;

/// Typical sizes, by which each datum is weighed against the others.
pub(super) struct Units {
    pub diffusion: f64,
    /// The domain's shortest side, or the decay length of a strong reaction.
    pub length: f64,
    /// The size of u, as far as the data so far show it.
    pub solution: f64,
    /// The fraction of a datum's scale that may be neglected in one box.
    pub negligible: f64,
    /// That from which patches are fitted to a feature.
    significant: f64,
    /// The least diffusion that the samples show, which is not that of a thin film.
    pub least_diffusion: f64,
}

impl Units {
    pub fn of(equation: &Equation, negligible: f64) -> Self {
        let (whole, mut stream) = (Region::whole(equation, &[]), Stream::new(0, &["units"]));
        let points = whole.even_points(equation, SAMPLES, &mut stream);
        let rows: Vec<_> = points.into_iter().filter_map(|x| equation.operator(x).ok()).collect();
        let diffusion = median(rows.iter().map(|row| -row.hessian[0][0])).unwrap_or(1.0);
        let least_diffusion = rows.iter().map(|row| -row.hessian[0][0]).fold(diffusion, f64::min);
        let reaction = median(rows.iter().map(|row| row.value.abs())).unwrap_or(0.0);
        let length = (2.0 * whole.thickness(equation.dim())).min((diffusion / reaction).sqrt());
        let points = whole.boundary_points(equation, 2.0, &mut stream);
        let conditions = points.into_iter().filter_map(|point| equation.condition(point).ok());
        let sizes = conditions.map(|(functional, value)| {
            let row = functional.row;
            value.abs()
                / (row.value.abs() + row.gradient.iter().map(|slope| slope.abs()).sum::<f64>() / length)
        });
        Self {
            diffusion,
            length,
            solution: sizes.fold(0.0, f64::max),
            negligible,
            significant: SIGNIFICANT[equation.dim() - 1] * negligible,
            least_diffusion,
        }
    }

    /// The rule for a datum of this order, which matters once it is about this large.
    pub fn rule(&self, order: usize, least_scale: f64, hints: Vec<Point>) -> Rule {
        Rule {
            order,
            length: self.length,
            least_scale,
            negligible: self.negligible,
            significant: self.significant,
            is_logarithmic: false,
            hints,
        }
    }
}

fn median(values: impl Iterator<Item = f64>) -> Option<f64> {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values.get(values.len() / 2).copied()
}

impl Survey {
    /// Finds the cells, the doubts and the planes, and raises the size of u to what the source gives.
    pub(super) fn cover_interior(&mut self, equation: &Equation, units: &mut Units) -> Result<(), Error> {
        let (problem, dim) = (&equation.problem, equation.dim());
        let Units { diffusion, length, .. } = *units;
        let is_diagonal = |field: &Field| {
            (0..dim).filter_map(|i| problem.diffusion.entry(i, i)).any(|own| std::ptr::eq(own, field))
        };
        let mut breaks = Vec::new();
        let uniform = problem.source.constant().unwrap_or(0.0).abs();
        units.solution = units.solution.max(uniform * length * (length / diffusion));
        for (datum, field) in equation.varying_data() {
            let hints = problem.landmarks.clone();
            let rule = match datum {
                Datum::Diffusion => {
                    Rule { is_logarithmic: is_diagonal(field), ..units.rule(0, diffusion, hints) }
                }
                Datum::Advection => units.rule(1, diffusion / length, hints),
                Datum::Reaction => units.rule(2, diffusion / length / length, hints),
                _ => units.rule(2, diffusion / length * (units.solution / length), hints),
            };
            let covered = self.take_powers(equation, datum, field);
            let cover =
                Cover::new(&covered, &Chart::Interior(&problem.domain), &rule).map_err(|NotFinite(x)| {
                    let not_elliptic = problem.diffusion_at(x).err().filter(|_| datum == Datum::Diffusion);
                    not_elliptic.unwrap_or(Error::NotFinite { datum, x, dim })
                })?;
            self.is_sampled |= !field.has_enclosure();
            self.neglected += cover.neglected;
            self.curved.extend(cover.curved_jump.map(|_| covered.clone()));
            if datum == Datum::Source {
                units.solution = units.solution.max(cover.scale * length * (length / diffusion));
            }
            let local = |Bounds { min, max }| Bounds { min: equation.local(min), max: equation.local(max) };
            self.cells.extend(cover.cells.iter().map(|cell| Cell { bounds: local(cell.bounds), ..*cell }));
            for own in &cover.doubts {
                refuse_pole(equation, datum, own, &cover.breaks)?;
                let range = match datum {
                    Datum::Diffusion if rule.is_logarithmic => {
                        Interval::new(own.range.low.exp(), own.range.high.exp())
                    }
                    Datum::Diffusion => Interval::new(diffusion, diffusion + own.range.width()),
                    _ => own.range,
                };
                self.doubts.push(Doubt { datum, bounds: local(own.bounds), range, growth: own.growth });
            }
            let least_jump = if datum == Datum::Diffusion { LEAST_JUMP * cover.scale } else { f64::INFINITY };
            let curved = cover.curved_jump.filter(|(jump, _)| *jump > least_jump).map(|(_, x)| x);
            let flat = cover.breaks.iter().find(|own| own.jump > least_jump).map(|own| own.bounds.center());
            let [curved, flat] = [curved, flat].map(|place| place.map(|x| equation.local(x)));
            self.jump = self.jump.or(curved).or(flat);
            self.jump_off_planes = self.jump_off_planes.or(curved).or(flat.filter(|_| dim == 3));
            breaks.extend(cover.breaks.iter().map(|own| (own.axis, local(own.bounds), datum, field)));
        }
        breaks.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.min[a.0].total_cmp(&b.1.min[b.0])));
        let is_same = |a: &(usize, Bounds, _, _), b: &(usize, Bounds, _, _)| {
            a.0 == b.0 && b.1.min[b.0] - a.1.max[a.0] < SAME_PLANE * equation.rounding
        };
        for group in breaks.chunk_by(is_same).filter(|_| dim < 3) {
            let (axis, slab) =
                (group[0].0, Bounds::around(group.iter().flat_map(|own| [own.1.min, own.1.max])));
            let diffusions: Vec<_> =
                group.iter().filter(|own| own.2 == Datum::Diffusion).map(|own| own.3).collect();
            self.add_plane(equation, axis, slab, &diffusions);
        }
        self.singular_boundary = self.doubts.iter().find_map(|doubt| inadmissible_condition(equation, doubt));
        Ok(())
    }

    /// One plane for the breaks within a slab, across which these entries of the diffusion break.
    fn add_plane(&mut self, equation: &Equation, axis: usize, slab: Bounds, diffusions: &[&Field]) {
        let (whole, cut) = (equation.domain.bounds(), Cut { axis, level: slab.center()[axis] });
        let (margin, mut slab) = (SAME_PLANE * equation.rounding, slab);
        // No patch fits between the slab and the end of the domain either.
        let (at_start, at_end) =
            (slab.min[axis] - whole.min[axis] < margin, whole.max[axis] - slab.max[axis] < margin);
        slab.min[axis] = if at_start { whole.min[axis] } else { slab.min[axis] };
        slab.max[axis] = if at_end { whole.max[axis] } else { slab.max[axis] };
        // Within a patch no residual shows a jump of the diffusion, so the whole slab is in doubt.
        let ranges =
            self.doubts.iter().filter(|own| own.datum == Datum::Diffusion && own.bounds.gap(&slab) == 0.0);
        if let Some(range) = ranges
            .map(|own| own.range)
            .reduce(Interval::hull)
            .filter(|_| at_start || at_end || diffusions.len() > 1)
        {
            self.doubts.push(Doubt { datum: Datum::Diffusion, bounds: slab, range, growth: None });
        }
        if !at_start && !at_end {
            let uncertainty =
                if diffusions.is_empty() { 0.0 } else { slab.half_widths()[axis] + 2.0 * equation.rounding };
            self.planes.push(cut);
            self.uncertainties.push(uncertainty);
        }
    }
}

/// A datum that grows like 1/distance towards a plane inside the domain has no integral there.
pub(super) fn is_pole(doubt: &cover::Doubt, breaks: &[cover::Break]) -> bool {
    doubt.growth.is_some_and(|exponent| exponent > 1.0 - EXPONENT_MARGIN)
        && breaks.iter().any(|own| own.bounds == doubt.bounds)
}

fn refuse_pole(
    equation: &Equation,
    datum: Datum,
    doubt: &cover::Doubt,
    breaks: &[cover::Break],
) -> Result<(), Error> {
    if is_pole(doubt, breaks) { Err(not_finite(equation, datum, doubt.bounds.center())) } else { Ok(()) }
}

/// The error for a pole near x, in the user's coordinates.
pub(super) fn not_finite(equation: &Equation, datum: Datum, x: Point) -> Error {
    let x = x.map(|c| if c.abs() < ON_BOUNDARY * equation.rounding { 0.0 } else { c });
    Error::NotFinite { datum, x, dim: equation.dim() }
}

/// The place of a singular coefficient, if the boundary there can take no condition but a zero flux, and has another.
///
/// If (b − div A)·n is at least a/distance, as for a radius, then a solution with any flux is unbounded there.
/// In Feller's terms the boundary is an entrance.
fn inadmissible_condition(equation: &Equation, doubt: &Doubt) -> Option<Point> {
    let is_singular = doubt.growth.is_some() && matches!(doubt.datum, Datum::Diffusion | Datum::Advection);
    let is_flat = doubt.flat_axis(equation).is_some();
    let point = (is_singular && is_flat).then(|| equation.domain.nearest(doubt.bounds.center()))?;
    let depth = SAME_PLANE * equation.rounding;
    let [_, outflow, minus_a] =
        equation.operator(along(point.x, -depth, point.normal)).ok()?.on_ridge(point.normal);
    let is_entrance = distance(point.x, doubt.bounds.center()) < ON_BOUNDARY * equation.rounding
        && outflow * depth > -minus_a * (1.0 - EXPONENT_MARGIN);
    let has_no_flux = matches!(equation.problem.condition(point.piece), Ok(Condition::Neumann(_)))
        && equation.condition(point).map_or(true, |(_, value)| value == 0.0);
    (is_entrance && !has_no_flux).then_some(point.x)
}
