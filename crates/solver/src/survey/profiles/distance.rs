//! A function that measures how far a point is from a curve, or from a point.

use rflab_formula::{Formula, Variable};
use rflab_problem::geometry::{Bounds, Point, along, dot};
use rflab_problem::{Field, Interval, Matrix};

use crate::equation::Equation;

/// The most steps of Newton's method towards a level curve. Where the gradient vanishes on the curve, each step only
/// halves the distance, so with many more such a formula would pass for a distance.
const NEWTON_STEPS: usize = 14;
/// They end within this many rounding units of the curve. With fewer, a long formula's rounding keeps them from ending.
const ON_CURVE: f64 = 16.0;

/// Its gradient has about the length 1 on the curve. Its formulas are in the user's coordinates, so that they round as
/// the data do.
#[derive(Clone, Debug)]
pub struct Distance {
    value: Field,
    gradient: [Field; 3],
    hessian: [[Field; 3]; 3],
    origin: Point,
    /// Whether it is known to be smooth, but for the tip of a cone.
    is_conic: bool,
}

impl Distance {
    pub(super) fn new(equation: &Equation, formula: &Formula) -> Self {
        let gradient = Variable::COORDINATES.map(|x| formula.derivative(x));
        let is_conic = formula.is_conic(equation.global(equation.domain.bounds().center()));
        Self {
            value: formula.clone().into(),
            hessian: gradient.each_ref().map(|own| Variable::COORDINATES.map(|x| own.derivative(x).into())),
            gradient: gradient.map(Field::from),
            origin: equation.origin,
            is_conic,
        }
    }

    /// It is zero where rounding takes a square below zero.
    pub fn at(&self, x: Point) -> f64 {
        finite(self.value.at(along(self.origin, 1.0, x)))
    }

    /// It is zero at the tip of a cone, as are the second derivatives.
    pub fn gradient(&self, x: Point) -> Point {
        self.gradient.each_ref().map(|own| finite(own.at(along(self.origin, 1.0, x))))
    }

    pub fn hessian(&self, x: Point) -> Matrix {
        let x = along(self.origin, 1.0, x);
        self.hessian.each_ref().map(|row| row.each_ref().map(|own| finite(own.at(x))))
    }

    /// The length of the gradient.
    pub fn slope(&self, x: Point) -> f64 {
        let gradient = self.gradient(x);
        dot(gradient, gradient).sqrt()
    }

    /// Bounds on it in a box, if it is smooth there. A kink in a trial function would be a source that no residual shows.
    pub fn range(&self, Bounds { min, max }: Bounds) -> Option<Interval> {
        let bounds = Bounds { min: along(self.origin, 1.0, min), max: along(self.origin, 1.0, max) };
        let is_smooth = |field: &Field| {
            let enclosure = field.enclose(bounds.coordinates(), [0.0.into(); 3]);
            enclosure.is_some_and(|(own, switches)| own.range().width().is_finite() && switches.is_empty())
        };
        let mut fields = self.hessian.as_flattened().iter().chain([&self.value]);
        self.value.range(&bounds).filter(|_| self.is_conic || fields.all(is_smooth))
    }

    /// Where it has this value, by Newton's method along its gradient.
    pub fn project(&self, equation: &Equation, mut x: Point, level: f64) -> Option<Point> {
        for _ in 0..NEWTON_STEPS {
            let gradient = self.gradient(x);
            let slope = dot(gradient, gradient).sqrt();
            let step = (level - self.at(x)) / slope;
            x = along(x, step.clamp(-equation.radius(), equation.radius()) / slope, gradient);
            if step.abs() <= ON_CURVE * equation.rounding {
                return Some(x);
            }
        }
        None
    }
}

fn finite(value: f64) -> f64 {
    if value.is_finite() { value } else { 0.0 }
}
