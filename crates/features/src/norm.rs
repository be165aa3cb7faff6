//! Sobolev norms on the cube, and their largest values over a ball.

use std::fmt;
use std::sync::Arc;

use rflab_core::Threads;
use rflab_core::chebyshev;
use rflab_core::dense::{Mat, Svd, column, product};
use rflab_core::random::Stream;
use rflab_core::require;
use rflab_core::statistics::largest;
use serde::{Deserialize, Serialize};

use crate::ball::{TOLERANCE, scale_rows};
use crate::polynomials::grid;
use crate::{Ball, Polynomials, Result};

/// Points along an axis for each coefficient, where a norm needs values.
const DENSITY: usize = 4;

/// The starts of the search in W^{t,1}, and the steps after which only the best goes on.
const STARTS: usize = 12;
const TRIAL_STEPS: usize = 8;

/// The power p of a Lebesgue norm.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum Integrability {
    /// p = 1.
    #[serde(rename = "1")]
    One,
    /// p = 2.
    #[serde(rename = "2")]
    Two,
    /// p = ∞.
    #[serde(rename = "inf")]
    Infinite,
}

/// The space W^{t,p}, whose norm is the ℓᵖ sum of the Lᵖ norms of all derivatives up to order t.
///
/// For p = 2 the order may be k + σ with 0 < σ < 1. The derivatives of order k then count in the
/// norm that interpolates between L² and H¹, which is that of (1 − Δ)^(σ/2) with Neumann conditions.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Sobolev {
    /// The order t, from 0 to 4.
    pub t: f64,
    /// The power p.
    pub p: Integrability,
}

impl Sobolev {
    /// Hᵗ.
    pub const fn hilbert(t: f64) -> Self {
        Self { t, p: Integrability::Two }
    }
}

impl fmt::Display for Sobolev {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let (t, p) = (self.t, ["1", "2", "∞"][self.p as usize]);
        match self.p {
            _ if t == 0.0 => write!(f, "L^{p}"),
            Integrability::Two => write!(f, "H^{t}"),
            _ => write!(f, "W^({t},{p})"),
        }
    }
}

/// A Sobolev norm of polynomials, prepared once for many balls.
#[derive(Clone, Debug)]
pub struct Norm {
    p: Integrability,
    terms: Vec<Term>,
    /// The Hilbert norm of the same order, whose worst member starts the search in W^{t,1}.
    start: Option<Box<Norm>>,
}

/// One derivative: the norm is the ℓᵖ norm of the weighted outputs of all terms.
#[derive(Clone, Debug)]
struct Term {
    along_axes: Vec<Arc<Mat<f64>>>,
    weights: Option<Vec<f64>>,
}

impl Norm {
    /// Prepares the norm of `space` for these polynomials.
    pub fn new(polynomials: &Polynomials, space: Sobolev) -> Result<Self> {
        let (Sobolev { t, p }, axis, dim) = (space, &polynomials.axis, polynomials.dim());
        require((0.0..=4.0).contains(&t), "the order t of a norm must be from 0 to 4")?;
        require(t.fract() == 0.0 || p == Integrability::Two, "a fractional order t needs p = 2")?;
        let (order, derivative) = (t as usize, axis.derivative(0));
        let mut powers = vec![Mat::identity(axis.size(), axis.size())];
        for k in 0..order {
            powers.push(product(derivative.as_ref(), powers[k].as_ref(), Threads::One));
        }
        let after = |first: Mat<f64>| -> Vec<Arc<Mat<f64>>> {
            powers
                .iter()
                .map(|power| Arc::new(product(first.as_ref(), power.as_ref(), Threads::One)))
                .collect()
        };
        let plain = match p {
            Integrability::Two => powers.iter().cloned().map(Arc::new).collect(),
            Integrability::One => {
                let rule = polynomials.rule(DENSITY);
                after(scale_rows(axis.values(column(&rule.nodes)).as_ref(), &rule.weights))
            }
            Integrability::Infinite => {
                let last = DENSITY * axis.size();
                let chebyshev: Vec<f64> = chebyshev::extrema(last).map(|x| axis.radius() * x).collect();
                after(axis.values(column(&chebyshev)))
            }
        };
        // The right singular vectors of d/dx are the Neumann eigenfunctions among the polynomials.
        let fractional = (t.fract() > 0.0).then(|| Svd::new(derivative.as_ref())).transpose()?.map(|svd| {
            let weight = |k: &[f64]| (1.0 + k.iter().map(|k| k * k).sum::<f64>()).powf(t.fract() / 2.0);
            (
                after(svd.right.transpose().to_owned()),
                grid(&svd.values, dim).chunks(dim).map(weight).collect::<Vec<_>>(),
            )
        });
        let term = |orders: &[f64]| {
            let (matrices, weights) = match &fractional {
                Some((matrices, weights)) if orders.iter().sum::<f64>() == t.floor() => {
                    (matrices, Some(weights.clone()))
                }
                _ => (&plain, None),
            };
            Term { along_axes: orders.iter().map(|&k| matrices[k as usize].clone()).collect(), weights }
        };
        let orders = grid(&(0..=order).map(|k| k as f64).collect::<Vec<_>>(), dim);
        let terms = orders.chunks(dim).filter(|orders| orders.iter().sum::<f64>() <= t).map(term).collect();
        let start =
            (p == Integrability::One).then(|| Self::new(polynomials, Sobolev::hilbert(t))).transpose()?;
        Ok(Self { p, terms, start: start.map(Box::new) })
    }

    /// The ball of vectors whose ℓᵖ norms are the norms of a ball of polynomials.
    ///
    /// # Panics
    ///
    /// If the ball is not one of these polynomials.
    pub fn image<'a>(&self, ball: &Ball<'a>) -> Ball<'a> {
        let term = |Term { along_axes, weights }: &Term| {
            let image = Ball::unit(along_axes.iter().map(|matrix| matrix.ncols()).product())
                .along_axes(along_axes.clone());
            weights.clone().map_or(image.clone(), |weights| image.weighted(weights))
        };
        ball.through(Ball::above(&self.terms.iter().map(term).collect::<Vec<_>>()))
    }

    /// The largest norm of a member of a ball of polynomials.
    ///
    /// For p = 2 it has four digits. For p = ∞ it is the largest over a Chebyshev grid with four points
    /// to each coefficient. For p = 1 no method is both quick and certain: it is the norm of the worst
    /// member that an ascent finds, and Hölder's inequality bounds the rest by the value for p = 2.
    ///
    /// # Panics
    ///
    /// If the ball is not one of these polynomials.
    pub fn worst(&self, ball: &Ball) -> Result<f64> {
        let image = self.image(ball);
        match (self.p, &self.start) {
            (_, Some(hilbert)) => Ok(ascend(&image, &hilbert.image(ball).farthest()?.vector)),
            (Integrability::Infinite, _) => Ok(longest_row(&image)),
            _ => image.radius(),
        }
    }
}

/// The largest ℓ^∞ norm in a ball is the length of the longest row of its matrix.
fn longest_row(ball: &Ball) -> f64 {
    let mut squares = vec![0.0; ball.outputs];
    for (_, units) in ball.unit_vectors() {
        let columns = (ball.forward)(units.as_ref());
        for j in 0..columns.ncols() {
            squares.iter_mut().zip(columns.col_as_slice(j)).for_each(|(sum, entry)| *sum += entry * entry);
        }
    }
    largest(squares).sqrt()
}

/// Boyd's power method for the largest ℓ¹ norm in a ball: no step lowers a norm. It finds local
/// maxima, so it runs from the given start and from random ones.
fn ascend(ball: &Ball, start: &[f64]) -> f64 {
    let mut stream = Stream::new(0, &["ascent"]);
    let mut x =
        Mat::from_fn(
            ball.inputs,
            STARTS.min(ball.inputs),
            |i, j| if j == 0 { start[i] } else { stream.normal() },
        );
    let mut best = 0.0;
    for step in 1.. {
        let image = (ball.forward)(x.as_ref());
        let norms: Vec<f64> = (0..x.ncols()).map(|j| image.col(j).norm_l1() / x.col(j).norm_l2()).collect();
        let norm = largest(norms.iter().copied());
        if norm.is_nan() || step > TRIAL_STEPS && norm <= best * (1.0 + TOLERANCE / 100.0) {
            break;
        }
        best = norm;
        let kept: Vec<usize> = (0..x.ncols()).filter(|&j| step < TRIAL_STEPS || norms[j] == norm).collect();
        x = (ball.backward)(
            Mat::from_fn(ball.outputs, kept.len(), |i, j| image[(i, kept[j])].signum()).as_ref(),
        );
    }
    best
}
