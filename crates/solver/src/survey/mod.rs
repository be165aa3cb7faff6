//! Looks over the data before any solve. Its findings do not change afterwards.
//!
//! Each datum that varies gets a [cover](rflab_problem::cover). Its cells say where a check needs points and how
//! small patches must be, its breaks give the planes and the corners, and its doubts go into the estimate.

mod boundary;
mod continuation;
mod corners;
mod edges;
mod interior;
mod junctions;
mod layers;
mod particular;
mod peaks;
mod profiles;
mod refit;
mod subdomains;

use std::sync::{Arc, OnceLock};

use rflab_problem::cover::{Cell, Chart};
use rflab_problem::geometry::{Bounds, Curve, Point};
use rflab_problem::{Datum, Error, Field, Interval};

pub use boundary::image;
pub use continuation::Continuation;
pub use corners::{Corner, Coupling, Exponent};
pub use edges::{Edge, Edges, Frame, Vertex};
pub use interior::EXPONENT_MARGIN;
pub use particular::Particular;
pub use peaks::{Peak, stretch};
pub use profiles::{Distance, Front, Power, starts};

use crate::equation::Equation;
use crate::outcome::LOOSEST;
use crate::region::{Cut, Region};
use interior::Units;

/// What a cover may neglect in one box, over the tolerance. There may be hundreds of such boxes, and an oscillating
/// source moves u far less than its size suggests. Its cost grows only like the logarithm of this. With more, the
/// doubts alone take up the tolerance.
const NEGLIGIBLE: f64 = 1e-5;
/// No cover is asked to see less than this, which is under rounding.
const LEAST_NEGLIGIBLE: f64 = 1e-17;
/// A peak's height times the area of its cell is about this many times the u that it gives. It only guides the first
/// patches: with more they are too fine, and with less too coarse.
const SOURCE_OVERSTATES: f64 = 50.0;
/// By dimension, the most narrow features, apart from peaks, that patches are fitted to beforehand. More would pass the
/// size limit, so the residuals must then choose among them. With fewer, each level closes in on only some.
const MOST_FEATURES: [usize; 3] = [20_000, 2_000, 0];
/// A rough cell within this many of its radii from a corner belongs to the corner, whose functions may suffice.
/// Likewise at a singular place, where u may yet be smooth, and only the residuals can tell how far to go. With less,
/// patches are graded for nothing; with more, a needle beside a corner takes many levels.
const AT_SINGULARITY: f64 = 6.0;
/// A rough cell is a feature of a boundary only under this fraction of its piece. Any datum is rough on a small hole.
/// With less, a peak of the boundary values takes a level for each halving.
const NARROW_ON_BOUNDARY: f64 = 1.0 / 400.0;
/// It belongs to a strip of the equation's data that is at most this many times wider. With less, a film across a square
/// takes 200 patches to start with; with more, a needle on the strip takes a level for each halving.
const ON_STRIP: f64 = 8.0;
/// A box under this fraction of the domain is thin. With less, a plane that a formula blurs is taken for a point; with
/// more, a narrow cell is taken for a plane.
const THIN: f64 = 1e-6;

/// A box in which a datum is known only roughly.
#[derive(Clone, Copy, Debug)]
pub struct Doubt {
    pub datum: Datum,
    pub bounds: Bounds,
    /// The datum's values. Only the width counts, except for the diffusion.
    pub range: Interval,
    /// For a singular place, the p of the datum's growth like distance⁻ᵖ.
    pub growth: Option<f64>,
}

impl Doubt {
    /// The axes along which its box is no wider than a formula's rounding may make it.
    pub fn thin_axes(&self, equation: &Equation) -> impl Iterator<Item = usize> {
        (0..equation.dim()).filter(|&axis| self.bounds.half_widths()[axis] < THIN * equation.radius())
    }

    /// The axis across it, if it lies along a plane.
    pub fn flat_axis(&self, equation: &Equation) -> Option<usize> {
        let mut axes = self.thin_axes(equation);
        axes.next().filter(|_| axes.next().is_none())
    }
}

#[derive(Default)]
pub struct Survey {
    /// The cells of all data of the equation.
    pub cells: Vec<Cell>,
    /// For each piece of the boundary, the cells of its data, in the parameters of its chart.
    pub boundary_cells: Vec<Vec<Cell>>,
    /// The rough cells that patches must be fitted to, as boxes of the domain.
    pub features: Vec<Cell>,
    /// Whether some were left out, since they lie in the layer of a flow that leaves through a flat side.
    pub has_outflow_layers: bool,
    pub peaks: Vec<Peak>,
    /// Their reflections in the boundary.
    images: Vec<Peak>,
    /// The steep fronts along curves. Their cells are no features.
    pub fronts: Vec<Front>,
    pub powers: Vec<Power>,
    pub doubts: Vec<Doubt>,
    /// For each piece of the boundary, the parameters at which its data jump or kink.
    pub boundary_breaks: Vec<Vec<f64>>,
    pub corners: Vec<Corner>,
    /// The planes across which the equation's data jump or kink.
    pub planes: Vec<Cut>,
    /// The planes towards which the flow converges from both sides.
    pub turning_points: Vec<Cut>,
    /// For each plane, how far from it the diffusion may break. Zero if it does not.
    uncertainties: Vec<f64>,
    /// Any jump of the diffusion. Within a patch, no residual would show it.
    pub jump: Option<Point>,
    /// A jump of the diffusion on none of the planes.
    pub jump_off_planes: Option<Point>,
    /// A place where the coefficients are so singular that the boundary condition cannot be met.
    pub singular_boundary: Option<Point>,
    /// The data that jump or kink along a curve.
    curved: Vec<Field>,
    /// Whether any datum or curve could only be sampled.
    pub is_sampled: bool,
    /// The fraction of a datum's scale that a cover may neglect in one box.
    pub negligible: f64,
    /// The sum of the fractions that the covers did neglect.
    pub neglected: f64,
    /// The least diffusion outside thin films.
    pub bulk_diffusion: f64,
    /// A guess at the size of u, from the data alone.
    pub solution_size: f64,
    /// With one, patches take solutions of the homogeneous equation in the place of waves.
    pub particular: Option<Arc<Particular>>,
    /// If the domain is divided: the survey of each subdomain. The rest then sums them up.
    pub subdomains: Vec<Self>,
    edges: OnceLock<Edges>,
    continuations: OnceLock<Vec<Continuation>>,
}

impl Survey {
    /// Finds all that could matter at this tolerance.
    pub fn of(equation: &Equation, tolerance: f64) -> Result<Self, Error> {
        if !equation.subdomains.is_empty() {
            return Self::of_subdomains(equation, tolerance);
        }
        let is_sampled = equation
            .domain
            .pieces()
            .iter()
            .filter_map(|piece| piece.surface.path()?.curve())
            .any(Curve::is_sampled);
        let negligible = (NEGLIGIBLE * tolerance.min(LOOSEST)).max(LEAST_NEGLIGIBLE);
        let mut survey = Self { is_sampled, negligible, ..Self::default() };
        let mut units = Units::of(equation, negligible);
        survey.bulk_diffusion = units.least_diffusion;
        let on_boundary = units.solution;
        survey.cover_interior(equation, &mut units)?;
        for piece in 0..equation.domain.pieces().len() {
            survey.cover_piece(equation, piece, &mut units)?;
        }
        survey.solution_size = on_boundary.max(units.solution / SOURCE_OVERSTATES);
        survey.corners = corners::find(equation, &survey.boundary_breaks, &survey.planes)?;
        let layers;
        (survey.turning_points, layers) = layers::at_turning_points(equation, &survey.cells);
        survey.cells.extend(layers);
        survey.features = survey.narrow_features(equation);
        survey.leave_features_to_outflow_layers(equation);
        survey.features.extend(layers::at_degenerate_ends(equation, &survey));
        survey.add_powers_to_corners(equation);
        survey.find_fronts(equation);
        survey.find_peaks(equation, &units);
        survey.leave_cells_to_fronts();
        let is_explained = |cell: &Cell| survey.peaks.iter().any(|peak| peak.explains_cell(cell));
        if survey.features.iter().filter(|cell| !is_explained(cell)).count()
            > MOST_FEATURES[equation.dim() - 1]
        {
            survey.features.retain(is_explained);
        }
        Ok(survey)
    }

    fn narrow_features(&self, equation: &Equation) -> Vec<Cell> {
        let is_rough = |cell: &&Cell| cell.is_rough.contains(&true);
        let mut features: Vec<_> = self.cells.iter().filter(is_rough).copied().collect();
        // Where a strip of the equation's data meets the boundary, u need not vary along the strip.
        let is_strip = |cell: &&Cell| cell.axes.iter().filter(|&&depends| depends).count() == 1;
        let strips: Vec<_> = features.iter().filter(is_strip).map(|cell| cell.bounds).collect();
        let is_on_strip = |cell: &Cell| {
            let thickness = |strip: &Bounds| strip.half_widths()[0].min(strip.half_widths()[1]);
            strips
                .iter()
                .any(|own| own.gap(&cell.bounds) == 0.0 && thickness(own) < ON_STRIP * cell.bounds.radius())
        };
        for (piece, cells) in equation.domain.pieces().iter().zip(&self.boundary_cells) {
            let chart = Chart::Boundary(&piece.surface);
            let is_narrow =
                |cell: &&Cell| cell.bounds.radius() < NARROW_ON_BOUNDARY * chart.bounds().radius();
            let squares = cells.iter().filter(is_rough).filter(is_narrow).map(|cell| {
                // The solution varies as fast across the boundary as along it.
                let (image, axes) =
                    (image(&chart, &cell.bounds), std::array::from_fn(|axis| axis < equation.dim()));
                let corner = |sign: f64| {
                    std::array::from_fn(|axis| {
                        image.center()[axis] + sign * f64::from(axes[axis]) * image.radius()
                    })
                };
                Cell { bounds: Bounds { min: corner(-1.0), max: corner(1.0) }, axes, is_rough: axes }
            });
            features.extend(squares.filter(|cell| !is_on_strip(cell)));
        }
        let tips = self.corners.iter().map(|corner| Bounds { min: corner.at, max: corner.at });
        let singular = self.doubts.iter().filter(|doubt| doubt.growth.is_some()).map(|doubt| doubt.bounds);
        let (tips, singular): (Vec<_>, Vec<_>) = (tips.collect(), singular.take(MOST_FEATURES[1]).collect());
        features.retain(|Cell { bounds, .. }| {
            let reach = AT_SINGULARITY
                * bounds.half_widths()[..equation.dim()].iter().copied().fold(f64::INFINITY, f64::min);
            !tips.iter().any(|tip| bounds.gap(tip) + bounds.radius() < reach)
                && !singular.iter().any(|place| bounds.gap(place) < reach)
        });
        features
    }

    /// The whole domain, with facets that end where the boundary data break.
    pub fn whole(&self, equation: &Equation) -> Region {
        Region::whole(equation, &self.boundary_breaks)
    }

    /// How far from a plane rounding may move a jump of the diffusion. Zero where there is no jump.
    pub fn jump_uncertainty(&self, cut: Cut) -> f64 {
        self.planes.iter().position(|plane| *plane == cut).map_or(0.0, |place| self.uncertainties[place])
    }

    /// The planes within a box, or on its sides, at which the source is unbounded.
    pub fn singular_planes(&self, equation: &Equation, bounds: Bounds) -> impl Iterator<Item = Cut> {
        let is_singular = move |doubt: &&Doubt| {
            doubt.datum == Datum::Source
                && doubt.growth.is_some_and(|p| p > EXPONENT_MARGIN)
                && doubt.bounds.gap(&bounds) == 0.0
        };
        self.doubts.iter().filter(is_singular).filter_map(|doubt| {
            let axis = doubt.flat_axis(equation)?;
            Some(Cut { axis, level: doubt.bounds.center()[axis] })
        })
    }

    /// Whether a curve along which the data jump or kink may pass through a box.
    pub fn has_curved_break(&self, equation: &Equation, bounds: Bounds) -> bool {
        let x = Bounds { min: equation.global(bounds.min), max: equation.global(bounds.max) }.coordinates();
        let mut switches =
            self.curved.iter().filter_map(|field| field.enclose(x, [0.0.into(); 3])).flat_map(|own| own.1);
        switches.any(|switch| switch.function.axes().iter().filter(|&&depends| depends).count() > 1)
    }

    /// In three dimensions. They are worked out when first needed.
    pub fn edges(&self, equation: &Equation) -> &Edges {
        self.edges.get_or_init(|| Edges::of(equation))
    }

    /// In two dimensions, for each piece of the boundary. They are worked out when first needed.
    pub fn continuations(&self, equation: &Equation) -> &[Continuation] {
        self.continuations.get_or_init(|| Continuation::of_each_piece(&equation.domain))
    }
}

/// The part of a box within another, unless they only touch.
pub fn overlap(cell: &Bounds, within: &Bounds) -> Option<Bounds> {
    let part = Bounds { min: within.clamp(cell.min), max: within.clamp(cell.max) };
    let overlaps = |axis: usize| {
        part.min[axis] < part.max[axis]
            || cell.min[axis] == cell.max[axis] && cell.min[axis] == part.min[axis]
    };
    (0..3).all(overlaps).then_some(part)
}

/// The cells that reach into a box, each with the axes along which it is rough and this many times narrower.
pub fn narrower(cells: &[Cell], bounds: Bounds, ratio: f64) -> impl Iterator<Item = (&Cell, usize)> {
    cells.iter().filter(move |cell| overlap(&cell.bounds, &bounds).is_some()).flat_map(move |cell| {
        let is_narrow = move |&axis: &usize| {
            cell.is_rough[axis] && ratio * cell.bounds.half_widths()[axis] < bounds.half_widths()[axis]
        };
        (0..3).filter(is_narrow).map(move |axis| (cell, axis))
    })
}

#[cfg(test)]
mod tests {
    use rflab_formula::{Formula, Variable};
    use rflab_problem::geometry::{Domain, Shape};
    use rflab_problem::{Condition, Problem};

    use super::*;

    fn survey(source: &str, values: &str) -> Result<Survey, Error> {
        let field = |text| Field::from(Formula::parse(text, &Variable::COORDINATES).unwrap());
        let square = Domain::of(Shape::Box { min: vec![0.0; 2], max: vec![1.0; 2] }).unwrap();
        let problem = Problem::new(square)
            .with_source(field(source))
            .with_boundary(Condition::dirichlet(field(values)));
        Survey::of(&Equation::new(&problem)?, 1e-8)
    }

    #[test]
    fn one_plane_spelt_twice_is_one_cut_with_a_corner_at_each_end() {
        let found = survey("(x > 0.3) + abs(3*x - 0.9)", "0").unwrap();
        assert!(found.planes.len() == 1 && (found.planes[0].level - 0.3).abs() < 1e-15);
        assert_eq!(found.corners.len(), 6);
    }

    #[test]
    fn needles_inside_and_on_the_boundary_are_features() {
        let found =
            survey("1e8*exp(-1e8*((x - 0.3)^2 + (y - 0.6)^2))", "exp(-1e8*((x - 0.7)^2 + y^2))").unwrap();
        for place in [[0.3, 0.6, 0.0], [0.7, 0.0, 0.0]] {
            assert!(
                found.features.iter().any(|cell| cell.bounds.contains(place) && cell.bounds.radius() < 1e-3)
            );
        }
        assert!(
            survey("sin(3*x)*y", "exp(x - y)")
                .unwrap()
                .features
                .iter()
                .all(|cell| cell.bounds.radius() > 0.1)
        );
    }

    #[test]
    fn a_pole_is_refused_and_a_weaker_singularity_is_not() {
        assert!(matches!(survey("1/(x - 0.3)", "0"), Err(Error::NotFinite { datum: Datum::Source, .. })));
        assert_eq!(survey("abs(x - 0.3)^-0.5", "0").unwrap().powers.len(), 1);
    }
}
