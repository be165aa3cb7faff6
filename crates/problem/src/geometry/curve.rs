//! Smooth closed curves, held as Fourier series.

use std::f64::consts::TAU;

use rflab_core::fourier::{Complex, Fft};
use rflab_formula::Enclosure;

use super::knots::Knots;
use super::{Bounds, Fault, Point, along, difference, distance};

/// The most samples that a curve may need. A quarter as many harmonics are kept.
const MAX_SAMPLES: usize = 4096;
/// The first number of samples. Fewer would only be doubled for any curve but an ellipse.
const FIRST_SAMPLES: usize = 32;
/// A curve is closed if its ends are within this fraction of its size: π is often typed to ten digits. The series
/// then fails to fit a wider gap anyway.
const CLOSED: f64 = 1e-9;
/// The series must fit to this many rounding units. A sum of 1024 harmonics may lose that many, and more would
/// show in a solution.
const FIT: f64 = 1e3;

/// A smooth closed curve in the plane, as a function of the share s ∈ [0, 1] of one turn.
#[derive(Clone, Debug, PartialEq)]
pub struct Curve {
    center: Point,
    /// The factors of cos 2πks and sin 2πks, from k = 1.
    harmonics: Vec<[Point; 2]>,
    knots: Knots,
    is_sampled: bool,
}

impl Curve {
    /// The curve t ↦ `position(t)`, for t from 0 to 2π, in either orientation, resolved to rounding.
    ///
    /// The closure is only sampled, so a narrow dent can be lost. [`Self::of_fields`] loses none.
    pub fn new(position: impl Fn(f64) -> [f64; 2]) -> Result<Self, Fault> {
        // A high harmonic can pass for a low one on the grid, but not between its points.
        Self::resolved(position, &[0.137, 0.4142, 0.7321], true)
    }

    /// The series from the fewest samples that also fits at these values of s.
    pub(crate) fn resolved(
        position: impl Fn(f64) -> [f64; 2],
        checks: &[f64],
        is_sampled: bool,
    ) -> Result<Self, Fault> {
        let sample = |t: f64| match position(t) {
            [x, y] if x.is_finite() && y.is_finite() => Ok([x, y, 0.0]),
            _ => Err(Fault::CurveNotFinite(t)),
        };
        let mut count = FIRST_SAMPLES;
        while count <= MAX_SAMPLES {
            let samples = (0..count).map(|j| sample(TAU * j as f64 / count as f64));
            let samples = samples.collect::<Result<Vec<_>, _>>()?;
            let bounds = Bounds::around(samples.iter().copied());
            let noise = f64::EPSILON * bounds.reach();
            if distance(samples[0], sample(TAU)?) > CLOSED * bounds.radius() + 8.0 * noise {
                return Err(Fault::CurveNotClosed);
            }
            let (center, mut harmonics) = fourier_series(&samples);
            let kept =
                harmonics.iter().rposition(|pair| pair.as_flattened().iter().any(|c| c.abs() > 2.0 * noise));
            harmonics.truncate(kept.ok_or(Fault::Empty)? + 1);
            let curve = Self { center, harmonics, knots: Knots::default(), is_sampled };
            let fits = |s: f64| sample(TAU * s).is_ok_and(|x| distance(x, curve.at(s)) < FIT * noise);
            if curve.harmonics.len() <= count / 4 && checks.iter().copied().all(fits) {
                return Ok(curve.with_knots());
            }
            count *= 2;
        }
        Err(Fault::CurveNotSmooth)
    }

    /// A circle, anticlockwise.
    pub fn circle(center: Point, radius: f64) -> Self {
        let harmonics = vec![[[radius, 0.0, 0.0], [0.0, radius, 0.0]]];
        Self { center, harmonics, knots: Knots::default(), is_sampled: false }.with_knots()
    }

    /// The highest harmonic.
    pub fn degree(&self) -> usize {
        self.harmonics.len()
    }

    /// The point at s.
    pub fn at(&self, s: f64) -> Point {
        self.jet(s)[0]
    }

    /// The point at s, and its first and second derivatives in s.
    pub fn jet(&self, s: f64) -> [Point; 3] {
        let (step_sin, step_cos) = (TAU * s).sin_cos();
        let (mut sin, mut cos, mut rate) = (step_sin, step_cos, TAU);
        let [mut offset, mut velocity, mut acceleration] = [[0.0; 3]; 3];
        for [a, b] in &self.harmonics {
            for axis in 0..2 {
                let term = a[axis] * cos + b[axis] * sin;
                offset[axis] += term;
                velocity[axis] += rate * (b[axis] * cos - a[axis] * sin);
                acceleration[axis] -= rate * rate * term;
            }
            (sin, cos, rate) = (sin * step_cos + cos * step_sin, cos * step_cos - sin * step_sin, rate + TAU);
        }
        [along(self.center, 1.0, offset), velocity, acceleration]
    }

    /// Bounds on the coordinates and on their derivatives, from bounds on s.
    pub(crate) fn enclose(&self, s: Enclosure) -> [[Enclosure; 2]; 2] {
        let (mut offset, mut velocity) = ([Enclosure::from(0.0); 2], [Enclosure::from(0.0); 2]);
        for ([a, b], k) in self.harmonics.iter().zip(1..) {
            let rate = TAU * f64::from(k);
            let (sin, cos) = ((s * rate).sin(), (s * rate).cos());
            for axis in 0..2 {
                offset[axis] = offset[axis] + cos * a[axis] + sin * b[axis];
                velocity[axis] = velocity[axis] + cos * (rate * b[axis]) - sin * (rate * a[axis]);
            }
        }
        [[0, 1].map(|axis| offset[axis] + self.center[axis]), velocity]
    }

    /// Whether it was made from a closure that could only be sampled.
    pub fn is_sampled(&self) -> bool {
        self.is_sampled
    }

    /// The area enclosed: positive if the curve runs anticlockwise.
    pub fn signed_area(&self) -> f64 {
        let term = |([a, b], k): (&[Point; 2], i32)| f64::from(k) * (a[0] * b[1] - a[1] * b[0]);
        TAU / 2.0 * self.harmonics.iter().zip(1..).map(term).sum::<f64>()
    }

    /// The same curve, run backwards.
    pub fn reversed(&self) -> Self {
        let harmonics = self.harmonics.iter().map(|&[a, b]| [a, b.map(|c| -c)]).collect();
        Self { harmonics, ..self.clone() }.with_knots()
    }

    /// The same curve, with `origin` moved to zero.
    pub fn relative_to(&self, origin: Point) -> Self {
        Self { center: difference(self.center, origin), ..self.clone() }.with_knots()
    }

    /// Values of s from 0 to 1 with their points. Both coordinates are monotone between them.
    pub fn knots(&self) -> &[(f64, Point)] {
        self.knots.points()
    }

    /// Each s at which the coordinate `axis` passes `level`.
    ///
    /// # Panics
    /// If the axis exceeds 1.
    pub fn crossings(&self, axis: usize, level: f64) -> impl Iterator<Item = f64> {
        self.knots.crossings(|s| self.jet(s), axis, level)
    }

    /// Whether the curve encloses x.
    pub fn encloses(&self, x: Point) -> bool {
        self.knots.passes_right(|s| self.jet(s), x)
    }

    /// The s of the point nearest to x.
    pub fn nearest(&self, x: Point) -> f64 {
        self.knots.nearest(|s| self.jet(s), x)
    }

    /// The point at s + step less that at s, with no cancellation however short the step is.
    pub(super) fn chord(&self, s: f64, step: f64) -> Point {
        self.harmonics.iter().zip(1..).fold([0.0; 3], |sum, (&[a, b], k)| {
            let rate = TAU * f64::from(k);
            let ((sin, cos), length) = ((rate * (s + step / 2.0)).sin_cos(), 2.0 * (rate * step / 2.0).sin());
            along(along(sum, -length * sin, a), length * cos, b)
        })
    }

    fn with_knots(self) -> Self {
        Self { knots: Knots::new(|s| self.jet(s), self.degree(), self.at(0.0)), ..self }
    }
}

/// The mean of equally spaced samples, and their harmonics below half their count.
fn fourier_series(samples: &[Point]) -> (Point, Vec<[Point; 2]>) {
    let count = samples.len();
    let offset = |&x: &Point| Complex::new(x[0] - samples[0][0], x[1] - samples[0][1]) / count as f64;
    let mut spectrum: Vec<_> = samples.iter().map(offset).collect();
    Fft::new(count).forward(&mut spectrum);
    let as_point = |z: Complex| [z.re, z.im, 0.0];
    let harmonic = |k: usize| {
        let (forward, backward) = (spectrum[k], spectrum[count - k]);
        [forward + backward, Complex::I * (forward - backward)].map(as_point)
    };
    (along(samples[0], 1.0, as_point(spectrum[0])), (1..count / 2).map(harmonic).collect())
}
