//! The discretisations of RFM Section 4 against closed forms.

mod forms;
mod grids;
mod radial;
mod remedies;

use rflab_core::random::Stream;
use rflab_features::{Features, Form};
use rflab_pde::geometry::{Curve, Domain, Shape};
use rflab_pde::variational::Known;

fn cuboid(min: &[f64], max: &[f64]) -> Domain {
    Domain::of(Shape::Box { min: min.to_vec(), max: max.to_vec() }).unwrap()
}

fn ball(center: &[f64], radius: f64) -> Domain {
    Domain::of(Shape::Ball { center: center.to_vec(), radius }).unwrap()
}

fn curve(position: impl Fn(f64) -> [f64; 2]) -> Domain {
    Domain::of(Shape::Curve(Curve::new(position).unwrap())).unwrap()
}

/// r = 1 + cos(3t)/5, clockwise.
fn trefoil() -> Domain {
    curve(|t| [t.cos(), -t.sin()].map(|x| x * (1.0 + 0.2 * (3.0 * t).cos())))
}

fn draw(form: Form, dim: usize, band: f64, count: usize) -> Features {
    Features::uniform(form, dim, band, count, &mut Stream::new(7, &["variational"]))
}

/// exp(0.7x − 0.4y + 0.5z).
fn exponential() -> Known {
    let rates = [0.7, -0.4, 0.5];
    Known::new(move |x, axes| {
        axes.iter().map(|&axis| rates[axis]).product::<f64>() * rflab_pde::geometry::dot(rates, x).exp()
    })
}

#[track_caller]
fn assert_near(found: f64, expected: f64, tolerance: f64) {
    assert!((found - expected).abs() <= tolerance * expected.abs().max(1.0), "{found:e} is not {expected:e}");
}
