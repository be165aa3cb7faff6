//! Multipoles at the centre of a spherical hole: (ξ·y)ˡ |y|ᵖ, where ξ·ξ = 0 and p = 2j − 2l − 1.
//!
//! Those with j = 0 are harmonic. Other operators need the higher j too.

use rflab_core::fourier::Complex;
use rflab_core::random::Stream;
use rflab_problem::geometry::{Point, Surface, along, difference, dot};

use super::Basis;
use crate::equation::{Class, Equation};
use crate::functional::Functional;
use crate::sampling::{direction, lattice, strata};

/// About the most multipoles of all holes together. They share one dense matrix with up to 2600 waves, so
/// more cost their cube in time, and fewer cost digits where there are many holes.
const MOST: usize = 1500;
/// For operators other than Laplace's, the order over the degree of the waves. The count grows like its cube.
const ORDER_PER_DEGREE: f64 = 0.6;

#[derive(Debug)]
pub struct Multipoles {
    center: Point,
    radius: f64,
    /// Each l and ξ, by its real and imaginary parts, with the number of j.
    harmonics: Vec<(u32, [Point; 2], usize)>,
}

impl Multipoles {
    pub fn in_holes(equation: &Equation, degree: usize, stream: &mut Stream) -> Vec<Self> {
        let each = MOST as f64 / (equation.domain.parts().len() - 1) as f64;
        let order = if equation.class == Class::Laplace {
            degree.min(each.sqrt() as usize)
        } else {
            ((ORDER_PER_DEGREE * degree as f64) as usize).min((3.0 * each).cbrt() as usize)
        };
        let mut all = Vec::new();
        for piece in equation.domain.pieces().iter().filter(|piece| piece.part > 0) {
            let Surface::Sphere { center, radius, .. } = piece.surface else { continue };
            let mut harmonics = Vec::new();
            for l in 0..=order {
                // The real and imaginary parts about l + 1 axes span the 2l + 1 harmonics of degree l.
                for (height, [turn, ..]) in strata(l + 1, stream).zip(lattice(1, stream)) {
                    let (axis, first) =
                        (direction(3, turn, 0.5 + height / 2.0), direction(2, turn + 0.25, 0.0));
                    let second =
                        [-axis[2] * first[1], axis[2] * first[0], axis[0] * first[1] - axis[1] * first[0]];
                    harmonics.push((
                        l as u32,
                        [first, second],
                        if equation.class == Class::Laplace { 1 } else { order - l + 1 },
                    ));
                }
            }
            all.push(Self { center, radius, harmonics });
        }
        all
    }

    /// The number of functions that are not harmonic.
    pub fn inexact(&self) -> usize {
        self.columns() - 2 * self.harmonics.len()
    }
}

impl Basis for Multipoles {
    fn columns(&self) -> usize {
        self.harmonics.iter().map(|harmonic| 2 * harmonic.2).sum()
    }

    fn fill(&self, functionals: &[Functional], columns: &mut [&mut [f64]]) {
        for (i, Functional { x, row, .. }) in functionals.iter().enumerate() {
            let offset = difference(*x, self.center);
            let distance = dot(offset, offset).sqrt();
            let (unit, r) = (along([0.0; 3], 1.0 / distance, offset), distance / self.radius);
            let gradient = row.gradient.map(|entry| entry / distance);
            let times_hessian = |v: Point| row.hessian.map(|line| dot(line, v) / (distance * distance));
            let (radial, trace) =
                (times_hessian(unit), (0..3).map(|k| row.hessian[k][k]).sum::<f64>() / (distance * distance));
            let mut column = 0;
            for &(l, [re, im], depth) in &self.harmonics {
                let with = |v: Point| Complex::new(dot(re, v), dot(im, v));
                let (z, order) = (with(unit), f64::from(l));
                let lowered = |by: u32| z.powu(l.saturating_sub(by));
                let (value, slope) = (lowered(0), lowered(1) * order);
                let curvature = lowered(2)
                    * order
                    * (order - 1.0)
                    * (with(times_hessian(re)) + Complex::I * with(times_hessian(im)));
                let constant = value * row.value + slope * with(gradient) + curvature;
                let linear = value * (dot(gradient, unit) + trace) + slope * with(radial) * 2.0;
                let mut size = r.powi(-1 - l as i32);
                for j in 0..depth {
                    let p = 2.0 * (j as f64 - order) - 1.0;
                    let entry = (constant + linear * p + value * p * (p - 2.0) * dot(radial, unit)) * size;
                    (columns[column][i], columns[column + 1][i]) = (entry.re, entry.im);
                    (column, size) = (column + 2, size * r * r);
                }
            }
        }
    }
}
