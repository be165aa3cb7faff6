//! Harmonic polynomials (ξ·y)ˡ, where ξ·ξ = 0, and a row on their products with radial functions.

use rflab_core::fourier::Complex;
use rflab_core::random::Stream;
use rflab_problem::Row;
use rflab_problem::geometry::{Point, dot};

use super::jet::Jet;
use crate::sampling::{direction, lattice, strata};

#[derive(Clone, Copy, Debug)]
pub struct Harmonic {
    pub degree: u32,
    /// The real and the imaginary part of ξ.
    xi: [Point; 2],
}

impl Harmonic {
    /// Some whose real and imaginary parts span those of degree l. In space that takes l + 1 axes.
    pub fn spanning(dim: usize, l: usize, stream: &mut Stream) -> Vec<Self> {
        if dim == 2 {
            return vec![Self { degree: l as u32, xi: [[1.0, 0.0, 0.0], [0.0, 1.0, 0.0]] }];
        }
        let about = |(height, [turn, ..]): (f64, Point)| {
            let (axis, first) = (direction(3, turn, 0.5 + height / 2.0), direction(2, turn + 0.25, 0.0));
            let second = [-axis[2] * first[1], axis[2] * first[0], axis[0] * first[1] - axis[1] * first[0]];
            Self { degree: l as u32, xi: [first, second] }
        };
        strata(l + 1, stream).zip(lattice(1, stream)).map(about).collect()
    }

    /// The real and the imaginary part at y, in this unit of length.
    pub fn jets(&self, y: Point, unit: f64) -> [Jet; 2] {
        let (l, xi) =
            (f64::from(self.degree), [0, 1, 2].map(|i| Complex::new(self.xi[0][i], self.xi[1][i]) / unit));
        let base: Complex = xi.iter().zip(y).map(|(xi, y)| xi * y).sum();
        let [value, slope, curvature] = [(0, 1.0), (1, l), (2, l * (l - 1.0))]
            .map(|(by, factor)| base.powu(self.degree.saturating_sub(by)) * factor);
        [|own: Complex| own.re, |own: Complex| own.im].map(|part| Jet {
            value: part(value),
            gradient: xi.map(|a| part(slope * a)),
            hessian: xi.map(|a| xi.map(|b| part(curvature * a * b))),
        })
    }

    /// The factors of g, g′ and g″ in a row of the function (ξ·y)ˡ g(|y|²), where y is in this unit of length.
    pub fn factors(&self, row: &Row, y: Point, unit: f64) -> [Complex; 3] {
        let ([re, im], l) = (self.xi, f64::from(self.degree));
        let with = |v: Point| Complex::new(dot(re, v), dot(im, v));
        let gradient = row.gradient.map(|entry| entry / unit);
        let times_hessian = |v: Point| row.hessian.map(|line| dot(line, v) / (unit * unit));
        let (radial, trace) =
            (times_hessian(y), (0..3).map(|k| row.hessian[k][k]).sum::<f64>() / (unit * unit));
        let lowered = |by: u32| with(y).powu(self.degree.saturating_sub(by));
        let (value, slope) = (lowered(0), lowered(1) * l);
        let curvature =
            lowered(2) * l * (l - 1.0) * (with(times_hessian(re)) + Complex::I * with(times_hessian(im)));
        [
            value * row.value + slope * with(gradient) + curvature,
            value * 2.0 * (dot(gradient, y) + trace) + slope * with(radial) * 4.0,
            value * 4.0 * dot(radial, y),
        ]
    }
}
