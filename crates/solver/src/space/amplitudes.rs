//! Polynomials that give any smooth function along a curve, or round a point.

use rflab_core::random::Stream;
use rflab_problem::geometry::{Bounds, Point, along, difference, distance, dot};

use super::harmonics::Harmonic;
use super::jet::Jet;
use crate::survey::Distance;

/// A curve is a graph over its mean tangent if the cosine of its turn from that stays above this. With less, its ends are
/// steep and the polynomials converge slowly; with more, flat curves get twice the amplitudes that they need.
const FLAT: f64 = 0.85;

#[derive(Clone, Debug)]
pub struct Amplitudes {
    center: Point,
    kind: Kind,
    /// The highest degree.
    order: usize,
}

#[derive(Clone, Debug)]
enum Kind {
    /// Chebyshev's polynomials of the product with this vector.
    Chebyshev(Point),
    /// For each degree, the harmonics. They are in this unit of length.
    Harmonic(Vec<Vec<Harmonic>>, f64),
}

impl Amplitudes {
    /// For a box, about a point.
    pub fn about(center: Point, bounds: Bounds, dim: usize, order: usize) -> Self {
        let mut stream = Stream::new(0, &["amplitudes"]);
        let harmonics = (0..=order).map(|degree| Harmonic::spanning(dim, degree, &mut stream)).collect();
        let unit = distance(center, bounds.center()) + distance(bounds.center(), bounds.max);
        Self { center, kind: Kind::Harmonic(harmonics, unit), order }
    }

    /// For a box in the plane, along the level curve that has these points.
    pub fn along(curve: &Distance, feet: &[Point], bounds: Bounds, order: usize) -> Self {
        let normals: Vec<_> =
            feet.iter().map(|&x| along([0.0; 3], 1.0 / curve.slope(x), curve.gradient(x))).collect();
        let sum = normals.iter().fold([0.0; 3], |sum, &own| along(sum, 1.0, own));
        if !normals.iter().all(|&own| dot(own, sum) > FLAT * dot(sum, sum).sqrt()) || feet.is_empty() {
            let center = if feet.is_empty() { bounds } else { Bounds::around(feet.iter().copied()) }.center();
            return Self::about(center, bounds, 2, order);
        }
        let tangent = [-sum[1], sum[0], 0.0];
        let reach = dot(tangent.map(f64::abs), bounds.half_widths());
        Self { center: bounds.center(), kind: Kind::Chebyshev(tangent.map(|own| own / reach)), order }
    }

    /// Drops those above a degree.
    pub fn truncate(&mut self, order: usize) {
        self.order = order;
    }

    /// How many have this degree.
    pub fn count(&self, degree: usize) -> usize {
        match &self.kind {
            Kind::Harmonic(harmonics, _) if degree > 0 => 2 * harmonics[degree].len(),
            _ => 1,
        }
    }

    /// All of them, by ascending degree.
    pub fn at(&self, x: Point) -> Vec<Jet> {
        let y = difference(x, self.center);
        match &self.kind {
            Kind::Chebyshev(slope) => Jet::linear(dot(*slope, y), *slope).chebyshev(self.order + 1),
            Kind::Harmonic(harmonics, unit) => {
                let others =
                    harmonics[..=self.order].iter().skip(1).flatten().flat_map(|own| own.jets(y, *unit));
                [Jet::constant(1.0)].into_iter().chain(others).collect()
            }
        }
    }
}
