//! The domains, operators and solution that these experiments share.

use anyhow::Result;
use rflab_core::fourier::Complex;
use rflab_pde::geometry::{Domain, Shape};
use rflab_pde::problem::{Diffusion, Field, Problem};
use rflab_pde::variational::Known;

/// (−1, 1)².
pub fn square() -> Result<Domain> {
    Ok(Domain::of(Shape::Box { min: vec![-1.0; 2], max: vec![1.0; 2] })?)
}

/// The unit interval, disc or ball.
pub fn ball(dim: usize) -> Result<Domain> {
    Ok(Domain::of(Shape::Ball { center: vec![0.0; dim], radius: 1.0 })?)
}

/// u = e^(x/2) sin(2x + y) + 1/(3 + x + y/2), which lies in no space of features.
pub fn solution() -> Known {
    Known::new(|[x, y, _], axes| {
        let (rates, slopes) = ([Complex::new(0.5, 2.0), Complex::I], [1.0, 0.5]);
        let wave = axes.iter().fold((rates[0] * x + rates[1] * y).exp(), |wave, &axis| wave * rates[axis]);
        let inverse = 1.0 / (3.0 + x + y / 2.0);
        wave.im
            + axes
                .iter()
                .zip(1..)
                .fold(inverse, |pole, (&axis, n)| -f64::from(n) * slopes[axis] * inverse * pole)
    })
}

/// L = −A:∇² + y ∂x − x ∂y + 1 + x² in the plane, with A = (2 + sin xy) I + ττᵀ/2 and τ = (−y, x).
///
/// On the unit circle A n is a multiple of n, so the flux is the g₁ ∂u/∂n of RFM (4.1).
pub fn general_operator(domain: Domain) -> Problem {
    let entry = |i: usize, j: usize| {
        Field::new(move |[x, y, _]| f64::from(i == j) * (2.0 + (x * y).sin()) + [-y, x][i] * [-y, x][j] / 2.0)
    };
    let rows = vec![vec![entry(0, 0), entry(0, 1)], vec![entry(1, 0), entry(1, 1)]];
    let divergence = |[x, y, _]: [f64; 3]| [y * (x * y).cos() - x / 2.0, x * (x * y).cos() - y / 2.0];
    let components = [0, 1].map(|k| Field::new(move |at| divergence(at)[k]));
    Problem::new(domain)
        .with_diffusion(Diffusion::matrix(rows, components.into()))
        .with_advection([0, 1].map(|k| Field::new(move |at| divergence(at)[k] + [at[1], -at[0]][k])))
        .with_reaction(Field::new(|[x, ..]| 1.0 + x * x))
}

/// −div((2 + sin(x + y)) ∇u) + (1 + x²) u, with y = 0 on a line.
pub fn symmetric_operator(domain: Domain) -> Problem {
    let slope = Field::new(|[x, y, _]| (x + y).cos());
    let diffusion =
        Diffusion::isotropic(Field::new(|[x, y, _]| 2.0 + (x + y).sin()), vec![slope; domain.dim()]);
    Problem::new(domain).with_diffusion(diffusion).with_reaction(Field::new(|[x, ..]| 1.0 + x * x))
}
