//! Weighted rows, and their weights.

use rflab_core::dense::Mat;
use rflab_core::random::Stream;
use rflab_problem::Row;
use rflab_problem::geometry::{Point, dot};

use super::Setup;
use crate::functional::{Functional, Kind};
use crate::norms::norm;
use crate::region::Region;
use crate::space::Space;

/// The first and the second derivative of a typical error of size 1, on a patch of half-width 1. Larger values
/// move the residual from the values into the equation and the fluxes, and smaller ones move it back.
const TYPICAL_SLOPE: f64 = 5.0;
const TYPICAL_CURVATURE: f64 = 15.0;
/// Likewise in a box in space, where the maximum principle holds. No smooth function fits both the equation and the
/// values at an edge, and the barrier bounds a misfit of the values sharply. With 15, the bound for f = 1 on a cube is
/// five times as large. A smaller value gains nothing more.
const CURVATURE_WITH_EDGES: f64 = 0.15;
/// A patch in the plane is thin if it is this many times longer than wide. Without the longer range of such patches, a
/// load on a strip of width 1e-6 leaked away in them, and no residual showed where to refine. With less, the weights of
/// ordinary patches change too.
const THIN: f64 = 4.0;
/// The points whose median row is a patch's typical one. A narrow spike cannot hold half of them.
const SAMPLES: usize = 7;

/// The lengths by which a patch's rows are made free of units.
#[derive(Clone, Copy, Debug)]
pub struct Scales {
    /// One over each half-width.
    pub(super) inverse: Point,
    /// For each axis, how many half-widths away a mismatch of the flux along it is still felt. On a line it is felt
    /// everywhere, and across a thin patch about as far as the patch is long.
    pub(super) ranges: Point,
    /// The distance over which the Green's function decays, or the domain's radius.
    pub decay: f64,
    /// On a line, the distance from its middle to a Dirichlet end. Otherwise infinite.
    pub to_dirichlet_end: f64,
    /// The weight of a typical row of the equation. A spike in a coefficient must not lower its own.
    pub typical: f64,
    curvature: f64,
    /// The diffusion of that row, along the axis on which it is least.
    pub diffusion: f64,
    /// The largest |b| of the samples. What a row has beyond it is the slope of the diffusion.
    drift: f64,
}

impl Scales {
    pub fn of(Setup { equation, survey, .. }: Setup, region: &Region, space: &Space) -> Self {
        let inverse = region.bounds.half_widths().map(|half| if half > 0.0 { 1.0 / half } else { 0.0 });
        let points = region.even_points(equation, SAMPLES, &mut Stream::new(0, &["lengths"]));
        let drift = |x: Point| norm(equation.problem.advection.iter().map(|own| own.at(equation.global(x))));
        let mut scales = Self {
            inverse,
            ranges: [1.0; 3],
            decay: equation.radius(),
            to_dirichlet_end: f64::INFINITY,
            typical: 0.0,
            curvature: TYPICAL_CURVATURE,
            diffusion: survey.bulk_diffusion,
            drift: points.iter().map(|&x| drift(x)).fold(0.0, f64::max),
        };
        let mut rows: Vec<_> =
            points.into_iter().filter_map(|x| Some((equation.operator(x).ok()?, x))).collect();
        rows.sort_by(|a, b| {
            scales.weight(&a.0, Kind::Equation).total_cmp(&scales.weight(&b.0, Kind::Equation))
        });
        let Some(&(row, x)) = rows.get(rows.len() / 2) else { return scales };
        // The Green's function decays over a/|b| against a flow, and over √(a/|c|) under a reaction.
        let a = -row.hessian[0][0];
        scales.decay = equation.radius().min(a / drift(x)).min((a / row.value.abs()).sqrt());
        scales.diffusion = (0..equation.dim()).map(|i| -row.hessian[i][i]).fold(a, f64::min);
        let half = region.bounds.half_widths();
        let crossing = |axis: usize| half[axis] / (-row.hessian[axis][axis]).sqrt();
        let (thin, length) = match equation.dim() {
            1 => (0, equation.radius()),
            2 => {
                let thin = usize::from(crossing(1) < crossing(0));
                (thin, half[thin] * crossing(1 - thin) / crossing(thin) / THIN)
            }
            _ => (0, 0.0),
        };
        if length > half[thin] || equation.dim() == 1 {
            // It is the resistance of the way to a Dirichlet boundary, which a thin film hardly shares in.
            let gap = equation.dirichlet_distance(region.bounds.center());
            if equation.dim() == 1 {
                scales.to_dirichlet_end = gap;
            }
            let way = gap.min(length) * (a / survey.bulk_diffusion).min(1.0);
            scales.ranges[thin] = (way.min(scales.decay) * inverse[thin]).max(1.0);
        }
        scales.ranges = scales.ranges.map(|range| range * equation.contrast());
        if space.edges.is_empty()
            && equation.has_edges()
            && !equation.homogeneous
            && equation.pin.is_none()
            && row.value >= 0.0
        {
            scales.curvature = CURVATURE_WITH_EDGES;
        }
        scales.typical = scales.weight(&row, Kind::Equation);
        scales
    }

    /// The row's size on a bump of height 1, no wider than `reach` or than this degree resolves.
    pub fn size_on_bump(&self, row: &Row, reach: f64, degree: usize) -> f64 {
        let along = |i: usize| {
            let rate = (self.inverse[i] * degree as f64 / 2.0).max(1.0 / reach);
            (row.gradient[i].abs() + 2.0 * row.hessian[i][i].abs() * rate) * rate
        };
        row.value.abs() + (0..3).map(along).sum::<f64>()
    }

    /// One over the row's size on a typical function of size 1.
    pub fn weight(&self, row: &Row, kind: Kind) -> f64 {
        let felt: Point = std::array::from_fn(|i| self.inverse[i] / self.ranges[i]);
        let [near, far] =
            [self.inverse, felt].map(|own| TYPICAL_SLOPE * dot(row.gradient.map(f64::abs), own));
        if kind != Kind::Equation {
            return 1.0 / (row.value.abs() + far);
        }
        let first = near.min(far + TYPICAL_SLOPE * self.drift * self.inverse[0].max(self.inverse[1]));
        let second = (0..3).map(|i| row.hessian[i][i].abs() * self.inverse[i] * felt[i]).sum::<f64>();
        self.typical.max(1.0 / (row.value.abs() + first + self.curvature * second))
    }
}

/// Rows of one patch.
#[derive(Default)]
pub struct Rows {
    /// Their left sides, times their weights.
    pub functionals: Vec<Functional>,
    pub weights: Vec<f64>,
    /// The problem's own right sides, with no weights.
    pub data: Vec<f64>,
    /// The root of the fraction of the patch, the facet or the interface for which each row stands.
    pub root_fractions: Vec<f64>,
    /// For rows of the equation: the weighted residual that a local error of 1 would leave.
    pub stiffnesses: Vec<f64>,
    /// For rows of the equation in a small cell: the constant residual on the patch that does as much as the residual
    /// 1 at the row. Zero for the others.
    pub influences: Vec<f64>,
    /// For the same rows: how far the residual 1 at the row raises u in its own cell.
    pub potentials: Vec<f64>,
    /// For rows of the flux through an interface: a point just within the patch, and the normal.
    pub crossings: Vec<(Point, Point)>,
}

/// One row, as a right side sees it.
#[derive(Clone, Copy, Debug)]
pub struct Site<'a> {
    /// The place of its patch among the tree's patches.
    pub patch: usize,
    pub rows: &'a Rows,
    /// Its place among those rows.
    pub index: usize,
}

impl Site<'_> {
    pub fn kind(&self) -> Kind {
        self.rows.functionals[self.index].kind
    }

    /// The problem's own right side.
    pub fn datum(&self) -> f64 {
        self.rows.data[self.index]
    }
}

impl std::fmt::Debug for Rows {
    fn fmt(&self, formatter: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(formatter, "{} rows", self.len())
    }
}

impl Rows {
    pub fn push(&mut self, scales: &Scales, (functional, datum): (Functional, f64), root_fraction: f64) {
        let weight = scales.weight(&functional.row, functional.kind) * root_fraction;
        self.functionals.push(Functional { row: functional.row.scaled(weight), ..functional });
        self.weights.push(weight);
        self.data.push(datum);
        self.root_fractions.push(root_fraction);
    }

    pub fn len(&self) -> usize {
        self.weights.len()
    }

    /// The functionals u ↦ u(x) at the same points.
    pub fn values(&self) -> impl Iterator<Item = Functional> {
        self.functionals.iter().map(|functional| Functional::value(functional.x))
    }

    /// The weights times `right(site, j)`, for each j under `count`.
    pub fn weighted(&self, patch: usize, count: usize, right: impl Fn(Site, usize) -> f64) -> Mat<f64> {
        Mat::from_fn(self.len(), count, |index, j| {
            self.weights[index] * right(Site { patch, rows: self, index }, j)
        })
    }
}
