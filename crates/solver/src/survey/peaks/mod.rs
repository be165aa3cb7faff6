//! Peaks: places about which the data are nearly round, and vary much faster than elsewhere.
//!
//! Patches that close in on a peak take about eight for each factor e of its width. Functions of the logarithm of the
//! distance from its centre ([`crate::space`]) take one.
//!
//! Nothing here bears on the estimate: a peak that is missed or misjudged leaves residuals in the cells of the cover,
//! like any other feature.

mod centre;

mod spectrum;

use std::sync::Arc;

use rflab_problem::Row;
use rflab_problem::cover::Cell;
use rflab_problem::geometry::{
    Bounds, Domain, Path, Point, Shape, Surface, along, difference, distance, dot,
};

use super::interior::Units;
use super::{Front, Survey};
use crate::equation::Equation;
use crate::region::Region;

/// The variable τ follows t = log(1 + r²/w²) up to about this, and its logarithm beyond, where u is nearly linear in t.
/// Chosen, with the width w, on the Chebyshev series of five radial profiles. At 0.3 the tails of a strong reaction
/// need a third more terms, and with no bend so does a Gaussian of width 1e-5.
const BEND: f64 = 3.0;
/// A patch holds a peak that is at least this many of its radii from its sides and from the boundary. Nearer, their
/// points are too far apart for the peak's functions. With more, patches have to close in on it after all.
const CLEARANCE: f64 = 0.2;
/// A patch gets functions for the tail of a peak within this many of its radii, and for no more than so many. From
/// farther off, waves gain half a digit with each degree. With a longer reach they only add columns.
const TAIL_REACH: f64 = 1.5;
const MOST_TAILS: usize = 24;
/// A box belongs to a peak within this many of its own half-widths, as the cells of an algebraic tail do. With less,
/// patches close in on the tail; with more, a second feature is left to the residuals.
const TAIL: f64 = 8.0;
/// The most peaks. More would pass the limit on features.
const MOST_PEAKS: usize = 400;
/// The search ends after this many more failures than successes, so that wavy data lose about a millisecond to it. With
/// fewer, a front hides the peaks beside it.
const MOST_FAILURES: usize = 4;

#[derive(Clone, Debug)]
pub struct Peak {
    pub center: Point,
    /// The unit w of the distance: twice that at half the height.
    pub width: f64,

    /// The radius within which it lies.
    pub core: f64,
    /// The distance from its centre to the boundary.
    depth: f64,
    /// The radius of the largest patch on which a drift leaves its tail nearly round.
    reach: f64,
    /// For each harmonic, the sizes of its Chebyshev coefficients within the core, as errors of u over its size.
    pub spectrum: Arc<[Vec<f64>]>,
    /// Whether they die away. If not, patches have to close in on it, and only its tail gets functions.
    pub is_round: bool,
    /// The size from which those matter at the tolerance, and that of their rounding.
    pub accuracy: f64,
    pub noise: f64,
    /// How far its coefficients change u, over u.
    pub strength: f64,
    /// Its width times the wavenumber of its reaction. It can bind modes with about as many harmonics.
    pub binding: f64,
    /// Whether the operator differs from one direction to another, far from it.
    pub is_coupled: bool,
}

/// The variable of a peak's profiles, with its first two derivatives, from the logarithm t of the squared distance.
pub fn stretch(t: f64) -> [f64; 3] {
    [(t / BEND).ln_1p(), 1.0 / (BEND + t), -1.0 / (BEND + t).powi(2)]
}

impl Peak {
    /// The variable τ at a distance.
    pub fn variable(&self, distance: f64) -> f64 {
        stretch((distance / self.width).powi(2).ln_1p())[0]
    }

    /// Its inverse: the distance at τ, and the derivative of t there.
    pub fn distance(&self, variable: f64) -> (f64, f64) {
        let t = BEND * variable.exp_m1();
        (self.width * t.exp_m1().sqrt(), BEND + t)
    }

    /// The length on which its functions vary at a point.
    pub fn length_at(&self, x: Point) -> f64 {
        distance(x, self.center).max(self.width)
    }

    /// The distance from its centre to the boundary, or to the nearest side of a box. It is negative outside.
    pub fn inset(&self, bounds: &Bounds, dim: usize) -> f64 {
        let along = |i: usize| (self.center[i] - bounds.min[i]).min(bounds.max[i] - self.center[i]);
        (0..dim).map(along).fold(self.depth, f64::min)
    }

    /// Whether enough of it lies in a region that a smaller part could hold it.
    pub fn fits_in(&self, region: &Region, dim: usize) -> bool {
        self.inset(&region.bounds, dim) >= self.extent()
    }

    /// The radius that no cut should cross.
    pub fn extent(&self) -> f64 {
        self.width * spectrum::LEAST_CORE
    }

    /// Whether a patch on the region gets its functions.
    pub fn is_held_by(&self, region: &Region, dim: usize) -> bool {
        self.is_round
            && self.inset(&region.bounds, dim) >= self.extent().max(CLEARANCE * region.bounds.radius())
            && region.bounds.radius() <= self.reach
    }

    /// Its reflections in the flat and the round pieces of the boundary, outside the domain. The solution's
    /// continuation is singular there.
    fn images(&self, domain: &Domain) -> impl Iterator<Item = Self> {
        domain.pieces().iter().filter_map(|piece| {
            let center = match (&piece.surface, &domain.parts()[piece.part].shape) {
                (_, Shape::Ball { radius, .. }) => {
                    let middle = domain.parts()[piece.part].shape.bounds().center();
                    along(
                        middle,
                        (radius / distance(self.center, middle)).powi(2),
                        difference(self.center, middle),
                    )
                }
                (Surface::Face { .. } | Surface::Path(Path::Segment { .. }), _) => {
                    let (foot, normal) = piece.surface.nearest(self.center);
                    along(self.center, 2.0 * dot(difference(foot, self.center), normal), normal)
                }
                _ => return None,
            };
            let is_outside = center.iter().all(|own| own.is_finite()) && !domain.encloses(center);
            is_outside.then(|| Self {
                center,
                depth: distance(domain.nearest(center).x, center),
                ..self.clone()
            })
        })
    }

    /// Whether what varies on a box, of this half-width along some axis, is this peak or its tail.
    pub fn explains(&self, bounds: &Bounds, half_width: f64) -> bool {
        distance(bounds.center(), self.center) <= self.core + TAIL * half_width
    }

    pub fn explains_cell(&self, cell: &Cell) -> bool {
        let half = cell.bounds.half_widths();
        let rough = (0..3).filter(|&axis| cell.is_rough[axis]).map(|axis| half[axis]);
        self.explains(&cell.bounds, rough.fold(cell.bounds.radius(), f64::min))
    }
}

impl Survey {
    /// The peaks whose functions a patch on the region gets.
    pub fn peaks_of<'a>(&'a self, region: &'a Region, dim: usize) -> impl Iterator<Item = &'a Peak> + Clone {
        self.peaks.iter().filter(move |peak| peak.is_held_by(region, dim))
    }

    /// The nearest peaks beside a region, and images, with their distances from it.
    pub fn tails_on(&self, region: &Region) -> Vec<(&Peak, f64)> {
        let peaks = self.peaks.iter().map(|peak| (peak, region.gap(peak.center)));
        let images = self.images.iter().map(|image| (image, region.gap(image.center).max(image.depth)));
        let radius = region.bounds.radius();
        let is_beside = |(peak, gap): &(&Peak, f64)| {
            (peak.extent().max(CLEARANCE * radius)..TAIL_REACH * radius).contains(gap)
        };
        let mut tails: Vec<_> = peaks.chain(images).filter(is_beside).collect();
        tails.sort_by(|a, b| a.1.total_cmp(&b.1));
        tails.truncate(MOST_TAILS);
        tails
    }

    /// Finds the peaks among the features, and their images.
    pub(super) fn find_peaks(&mut self, equation: &Equation, units: &Units) {
        if equation.dim() > 1 {
            let data = Data {
                equation,
                length: units.length,
                size: self.solution_size,
                negligible: self.negligible,
                fronts: self.fronts.clone(),
            };

            self.search(&data);
            self.images = self.peaks.iter().flat_map(|peak| peak.images(&equation.domain)).collect();
        }
    }

    fn search(&mut self, data: &Data) {
        let (mut seeds, mut failures) = (centre::seeds(data, &self.features), 0);
        while let Some(seed) = seeds.pop() {
            let place = centre::locate(data, seed.bounds.center(), seed.bounds.radius());
            let (center, width) = place.unwrap_or((seed.bounds.center(), seed.bounds.radius()));
            let is_new = self.peaks.iter().all(|own| distance(own.center, center) > own.width);
            match place.filter(|_| is_new).and_then(|_| spectrum::peak(data, center, width)) {
                Some(peak) => {
                    seeds.retain(|cell| !peak.explains_cell(cell));
                    self.peaks.push(peak);
                }
                None => {
                    seeds.retain(|cell| distance(cell.bounds.center(), center) > spectrum::CORE * width);
                    failures += 1;
                }
            }
            if failures >= MOST_FAILURES + self.peaks.len() || self.peaks.len() >= MOST_PEAKS {
                break;
            }
        }
    }
}

/// The source, the reaction, the three parts of the drift, and the logarithms of the diffusion and of the mass.
type Values = [f64; 7];
const SOURCE: usize = 0;
const REACTION: usize = 1;
const DIFFUSION: usize = 5;
const MASS: usize = 6;

/// All data of the equation, in units in which they compare.
struct Data<'a> {
    equation: &'a Equation,
    /// No datum acts over a longer distance.
    length: f64,
    /// A guess at the size of u.
    size: f64,
    negligible: f64,
    /// Their part of the source is left out, so that a peak on a front is still round.
    fronts: Vec<Front>,
}

impl Data<'_> {
    /// `None` where one is not finite.
    fn at(&self, x: Point) -> Option<Values> {
        let (equation, Row { value, gradient: [b0, b1, b2], hessian }) =
            (self.equation, self.equation.operator(x).ok()?);
        let (a, mass) = (-hessian[0][0], equation.problem.mass_at(equation.global(x)).ok()?);
        let of_fronts: f64 = self.fronts.iter().map(|front| front.source_at(equation, x)).sum();
        let source = (equation.source(x).ok()? - of_fronts) / self.size.max(f64::MIN_POSITIVE);
        Some([source / a, value / a, b0 / a, b1 / a, b2 / a, a.ln(), mass.ln()])
            .filter(|values| values.iter().all(|value| value.is_finite()))
    }

    /// What turns the change of each datum on a length into that of u, over its size.
    fn weights(&self, length: f64) -> Values {
        let length = length.min(self.length);
        [length * length, length * length, length, length, length, 1.0, 1.0]
    }
}
