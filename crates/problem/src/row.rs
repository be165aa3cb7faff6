//! One row of a collocation matrix, before any feature is put into it.

use super::Matrix;
use crate::geometry::{Point, along, dot};

/// The functional u ↦ value · u + gradient · ∇u + Σᵢⱼ hessianᵢⱼ ∂ᵢ∂ⱼu, at one point.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Row {
    /// The coefficient of u.
    pub value: f64,
    /// The coefficients of ∇u.
    pub gradient: Point,
    /// The coefficients of the second derivatives: a symmetric matrix.
    pub hessian: Matrix,
}

impl Row {
    /// u itself.
    pub const VALUE: Self = Self { value: 1.0, gradient: [0.0; 3], hessian: [[0.0; 3]; 3] };

    /// (A ∇u)·n.
    pub fn flux(diffusion: &Matrix, normal: Point) -> Self {
        let gradient = diffusion.iter().zip(normal).fold([0.0; 3], |sum, (row, n)| along(sum, n, *row));
        Self { gradient, ..Self::default() }
    }

    /// The factors of σ, σ′ and σ″ in this row of the feature σ(w·x + bias).
    pub fn on_ridge(&self, w: Point) -> [f64; 3] {
        [self.value, dot(self.gradient, w), dot(self.hessian.map(|row| dot(row, w)), w)]
    }

    /// This row times a number.
    pub fn scaled(&self, factor: f64) -> Self {
        let scale = |row: Point| row.map(|entry| factor * entry);
        Self { value: factor * self.value, gradient: scale(self.gradient), hessian: self.hessian.map(scale) }
    }
}
