//! Multipoles at the centre of a spherical hole: (ξ·y)ˡ |y|ᵖ, where ξ·ξ = 0 and p = 2j − 2l − 1.
//!
//! Those with j = 0 are harmonic. Other operators need the higher j too.

use rflab_core::random::Stream;
use rflab_problem::geometry::{Point, Surface, along, difference, dot};

use super::Basis;
use super::harmonics::Harmonic;
use crate::equation::{Class, Equation};
use crate::functional::Functional;

/// About the most multipoles of all holes together. They share one dense matrix with up to 2600 waves, so
/// more cost their cube in time, and fewer cost digits where there are many holes.
const MOST: usize = 1500;
/// For operators other than Laplace's, the order over the degree of the waves. The count grows like its cube.
const ORDER_PER_DEGREE: f64 = 0.6;

#[derive(Debug)]
pub struct Multipoles {
    center: Point,
    radius: f64,
    /// Each with the number of j.
    harmonics: Vec<(Harmonic, usize)>,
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
                let depth = if equation.class == Class::Laplace { 1 } else { order - l + 1 };
                harmonics.extend(Harmonic::spanning(3, l, stream).into_iter().map(|own| (own, depth)));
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
        self.harmonics.iter().map(|harmonic| 2 * harmonic.1).sum()
    }

    fn fill(&self, functionals: &[Functional], columns: &mut [&mut [f64]]) {
        for (i, Functional { x, row, .. }) in functionals.iter().enumerate() {
            let offset = difference(*x, self.center);
            let distance = dot(offset, offset).sqrt();
            let (unit, r) = (along([0.0; 3], 1.0 / distance, offset), distance / self.radius);
            let mut column = 0;
            for (harmonic, depth) in &self.harmonics {
                let [value, slope, curvature] = harmonic.factors(row, unit, distance);
                let mut size = r.powi(-1 - harmonic.degree as i32);
                for j in 0..*depth {
                    let half = j as f64 - f64::from(harmonic.degree) - 0.5;
                    let entry = (value + (slope + curvature * (half - 1.0)) * half) * size;
                    (columns[column][i], columns[column + 1][i]) = (entry.re, entry.im);
                    (column, size) = (column + 2, size * r * r);
                }
            }
        }
    }
}
