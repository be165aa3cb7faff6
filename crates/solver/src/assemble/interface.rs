//! The curves along which two patches meet, and the rows that join them.

use rflab_core::chebyshev;
use rflab_problem::geometry::{Point, along, difference, distance};
use rflab_problem::{Error, Row};

use super::joint::{Joint, flux_taper};
use super::profiles::front_points;
use super::rows::Rows;
use super::{Patch, Setup};
use crate::functional::{Functional, Kind};
use crate::region::{Cut, SAME_LEVEL};
use crate::space::{CornerFunctions, ProfileFunctions};

/// A common segment of fewer rounding units than this is a point, and needs no rows. On a shorter one they
/// would coincide, and a longer one left out would leak.
pub(super) const SHORTEST: f64 = 64.0;
/// The points along a whole side of a patch, over its degree. The last degrees carry little of the solution, so
/// this is under 1. With fewer the traces part between the points, and the fronts cost the cube of their number.
const DENSITY: f64 = 0.8;
/// Likewise where the patch has singular functions, which vary on scales that its size does not show.
const SINGULAR_DENSITY: f64 = 1.05;
/// In that case a short interface counts as at least this fraction of the side. Less starves one near a corner, and
/// more only enlarges the fronts.
const SINGULAR_FRACTION: f64 = 0.4;
/// The points of the shortest interface. One would leave the slope along it free.
pub(super) const LEAST_POINTS: usize = 2;
/// The sum of the squared weights of an interface's values, and of its fluxes. Each of two patches has such rows. A larger
/// one moves the residual from the jumps into the patches, and a smaller one moves it back.
const WEIGHT: f64 = 0.25;
/// Quadratic extrapolation to the depth 0: each depth, with its factor.
const EXTRAPOLATION: [(f64, f64); 3] = [(1.0, 3.0), (2.0, -3.0), (3.0, 1.0)];
/// The most half-widths of a patch that one step of that depth may take. Three such steps must stay within the patch.
const DEEPEST: f64 = 0.25;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Interface {
    /// The ids of the patches below and above it. The flux is that out of the first.
    pub patches: [u64; 2],
    pub course: Course,
    /// The number of points of the fit.
    pub points: usize,
}

/// Where an interface lies.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Course {
    /// On a cut through one subdomain, between two points.
    Cut(Cut, [Point; 2]),
    /// Between two subdomains.
    Joint(Joint),
}

/// A point of an interface.
pub(super) struct Place {
    pub x: Point,
    /// From the first patch to the second.
    pub normal: Point,
    /// What the weight of the flux is multiplied by. Near a tip the flux may be unbounded, and yet do little harm.
    pub taper: f64,
}

impl Interface {
    /// The interfaces between two sets of patches: those on either side of a cut, or else any two.
    pub fn between(setup: Setup, cut: Option<Cut>, halves: [Vec<&Patch>; 2]) -> Vec<Self> {
        match cut {
            Some(cut) => Self::all_on(setup.within(&halves[0][0].region), cut, halves),
            None => [Self::on_any_cut(setup, &halves), Joint::interfaces(setup, halves)].concat(),
        }
    }

    /// The interfaces between patches of one subdomain, wherever their cells touch.
    fn on_any_cut(setup: Setup, [first, second]: &[Vec<&Patch>; 2]) -> Vec<Self> {
        let mut interfaces = Vec::new();
        for (&a, &b) in first.iter().flat_map(|a| second.iter().map(move |b| (a, b))) {
            if a.region.subdomain != b.region.subdomain || a.region.cell.gap(&b.region.cell) > 0.0 {
                continue;
            }
            for (axis, [below, above]) in
                (0..setup.equation.dim()).flat_map(|axis| [(axis, [a, b]), (axis, [b, a])])
            {
                let cut = Cut { axis, level: below.region.cell.max[axis] };
                if cut.level == above.region.cell.min[axis] {
                    interfaces.extend(Self::all_on(setup.within(&a.region), cut, [vec![below], vec![above]]));
                }
            }
        }
        interfaces
    }

    /// The interfaces between the patches below a cut and those above it.
    fn all_on(setup @ Setup { equation, .. }: Setup, cut: Cut, halves: [Vec<&Patch>; 2]) -> Vec<Self> {
        let (Cut { axis, level }, is_line) = (cut, equation.dim() == 1);
        let (other, slack) = (1 - axis, if is_line { 0.0 } else { SAME_LEVEL * equation.rounding });
        let at = |level: f64, along: f64| if axis == 0 { [level, along, 0.0] } else { [along, level, 0.0] };
        let overlap = |[a, b]: [f64; 2], [c, d]: [f64; 2]| {
            Some([a.max(c), b.min(d)])
                .filter(|[low, high]| is_line || high - low > SHORTEST * equation.rounding)
        };
        // The boundary may lie in the plane, so the domain has to be on both sides.
        let [under, over] = [level - slack, level + slack].map(|level| match equation.dim() {
            1 => Vec::from_iter(equation.domain.encloses(at(level, 0.0)).then_some([0.0; 2])),
            _ => equation.domain.chords(other, at(level, 0.0)),
        });
        let chords: Vec<_> =
            under.iter().flat_map(|&a| over.iter().filter_map(move |&b| overlap(a, b))).collect();
        let extent = |patch: &Patch| [patch.region.cell.min[other], patch.region.cell.max[other]];
        let mut interfaces = Vec::new();
        for below in halves[0].iter().filter(|patch| patch.region.cell.max[axis] == level) {
            for above in halves[1].iter().filter(|patch| patch.region.cell.min[axis] == level) {
                let common = overlap(extent(below), extent(above));
                for [low, high] in chords.iter().filter_map(|&chord| overlap(chord, common?)) {
                    let needed = |patch: &Patch| {
                        let fraction =
                            ((high - low) / 2.0 / patch.region.bounds.half_widths()[other]).min(1.0);
                        // Near the end of a side, a polynomial's oscillations crowd like the root of the distance.
                        let density = if !patch.space.has_singular_functions() {
                            DENSITY * fraction.sqrt()
                        } else {
                            SINGULAR_DENSITY * fraction.max(SINGULAR_FRACTION).sqrt()
                        };
                        let line = |fraction: f64| at(level, low + fraction * (high - low));
                        let by_fronts = front_points(setup, &patch.space, line);
                        let is_end =
                            |own: &&CornerFunctions| [0.0, 1.0].iter().any(|&end| own.is_tip(line(end)));
                        let tips = patch
                            .space
                            .corners
                            .iter()
                            .filter(|own| !own.corner.powers.is_empty())
                            .filter(is_end);
                        let powers = tips
                            .map(CornerFunctions::powers)
                            .chain(patch.space.profiles.iter().map(ProfileFunctions::powers));
                        let by_powers = powers.max().unwrap_or(0);
                        (patch.crowding * density * patch.resolution.degree as f64) as usize
                            + LEAST_POINTS
                            + by_fronts
                            + by_powers
                    };
                    let points = if is_line { 1 } else { needed(below).max(needed(above)) };
                    let ends = [at(level, low), at(level, high)];
                    interfaces.push(Self {
                        patches: [below.id, above.id],
                        course: Course::Cut(cut, ends),
                        points,
                    });
                }
            }
        }
        interfaces
    }

    /// The value and the flux at each point of the fit.
    pub fn unknowns(&self) -> usize {
        2 * self.points
    }

    /// Appends the rows of u and then of its flux at this many points, as one of the patches sees them. `setup` is
    /// that of the whole domain.
    pub fn push_rows(
        &self,
        setup: Setup,
        patch: &Patch,
        points: usize,
        rows: &mut Rows,
    ) -> Result<(), Error> {
        let side = usize::from(patch.id != self.patches[0]);
        let (neighbour, outward) = (self.patches[1 - side], [1.0, -1.0][side]);
        let Setup { equation, survey, .. } = setup.within(&patch.region);
        // The diffusion may jump here, at a place that rounding makes uncertain. So each patch extrapolates it from within.
        let (places, depth): (Vec<_>, _) = match self.course {
            Course::Cut(cut, [from, to]) => {
                let normal = std::array::from_fn(|axis| f64::from(axis == cut.axis));
                let line = |fraction: f64| along(from, fraction, difference(to, from));
                let measure = (!survey.fronts.is_empty()).then(|| survey.across_fronts(line));
                let place = |fraction: f64| {
                    let x = line(measure.as_ref().map_or(fraction, |own| own.parameter(fraction)));
                    Place { x, normal, taper: flux_taper(survey.front_length(x) / distance(from, to)) }
                };
                let deepest = DEEPEST * patch.region.bounds.half_widths()[cut.axis];
                (chebyshev::zeros(points).map(place).collect(), survey.jump_uncertainty(cut).min(deepest))
            }
            Course::Joint(joint) => {
                let uncertainty =
                    if equation.problem.diffusion.is_constant() { 0.0 } else { SHORTEST * equation.rounding };
                (joint.places(setup, side, points), uncertainty)
            }
        };
        let samples: &[(f64, f64)] = if depth > 0.0 { &EXTRAPOLATION } else { &[(0.0, 1.0)] };
        let root_fraction = (WEIGHT / points as f64).sqrt();
        for &Place { x, .. } in &places {
            let is_joint = matches!(self.course, Course::Joint(_));
            let (row, constant) = if is_joint { equation.joined_value(x) } else { (Row::VALUE, 0.0) };
            let value = Functional { x, row, kind: Kind::InterfaceValue { neighbour, is_joint } };
            rows.push(&patch.scales, (value, -constant), root_fraction);
        }
        for Place { x, normal, taper } in places {
            let (mut row, mut datum) = (Row::default(), 0.0);
            let within = |steps: f64| along(x, -outward * steps * depth, normal);
            for &(steps, factor) in samples {
                let (flux, constant) = equation.flux(within(steps), normal)?;
                (row.value, row.gradient) =
                    (row.value + factor * flux.value, along(row.gradient, factor, flux.gradient));
                datum -= factor * constant;
            }
            rows.crossings.push((within(1.0), normal));
            let flux = Functional { x, row, kind: Kind::InterfaceFlux { neighbour, outward } };
            rows.push(&patch.scales, (flux, datum), taper * root_fraction);
        }
        Ok(())
    }
}
