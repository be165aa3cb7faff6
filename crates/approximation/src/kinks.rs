//! Kinks and jumps along oblique or curved surfaces, for integration along one axis after another.

use rflab_core::roots::bisect;
use rflab_formula::{Enclosure, Formula, Point, Variable};
use rflab_problem::geometry::Bounds;

/// The steps in which a line is searched, in two and in three dimensions. What they miss slows the rules'
/// convergence, which shows in the confirmed digits.
const STEPS: [usize; 2] = [512, 48];
/// A point this share of the radius from a surface is on one definite side of it.
pub(crate) const MARGIN: f64 = 1e-13;

/// The surface on which a switching function of the formula changes its sign.
#[derive(Clone, Debug)]
pub(crate) struct Kink {
    function: Formula,
    gradient: Vec<Formula>,
    /// The first axis on which the function depends.
    pub axis: usize,
    radius: f64,
}

impl Kink {
    /// Those that depend on several coordinates. The cover locates the others.
    pub fn all(formula: &Formula, cube: &Bounds, dim: usize) -> Vec<Self> {
        let ([x, y, z], zero) = (cube.coordinates(), Enclosure::from(0.0));
        let switches = formula.enclose(&[x, y, z, zero, zero, zero, zero]).1;
        let kink = |switch: &rflab_formula::Switch| {
            let mut axes = (0..dim).filter(|&axis| switch.function.axes()[axis]);
            let axis = axes.next().filter(|_| axes.next().is_some())?;
            let function = formula.switching_function(switch);
            let gradient = Variable::COORDINATES[..dim].iter().map(|&own| function.derivative(own)).collect();
            Some(Self { function, gradient, axis, radius: cube.max[0] })
        };
        switches.iter().filter_map(kink).collect()
    }

    /// Where the integral over the earlier axes is not smooth along this one, with the later ones as in x:
    /// where the line crosses the surface, or where the number of crossings of the earlier axes changes.
    pub fn crossings(&self, axis: usize, x: Point) -> Vec<f64> {
        let locate = |(low, high): (f64, f64)| {
            let first = self.state(axis, x, low);
            let halvings = ((high - low) / (2.0 * f64::EPSILON * self.radius)).log2().ceil() as usize;
            bisect([low, high], halvings, |place| self.state(axis, x, place) == first)[1]
        };
        if axis < self.axis { Vec::new() } else { self.brackets(axis, x).into_iter().map(locate).collect() }
    }

    fn brackets(&self, axis: usize, x: Point) -> Vec<(f64, f64)> {
        let steps = STEPS[self.gradient.len() - 2];
        let places = (0..=steps).map(|step| self.radius * (2.0 * step as f64 / steps as f64 - 1.0));
        let states: Vec<_> = places.map(|place| (place, self.state(axis, x, place))).collect();
        states.windows(2).filter(|pair| pair[0].1 != pair[1].1).map(|pair| (pair[0].0, pair[1].0)).collect()
    }

    fn state(&self, axis: usize, mut x: Point, place: f64) -> usize {
        x[axis] = place;
        if axis == self.axis { (self.function.at(x) > 0.0).into() } else { self.brackets(axis - 1, x).len() }
    }

    /// How far x lies beyond the surface along [`Self::axis`], to first order.
    pub fn offset(&self, x: Point) -> f64 {
        self.function.at(x) / self.gradient[self.axis].at(x)
    }

    /// The point with this offset that Newton's method finds from x.
    pub fn project(&self, mut x: Point, offset: f64) -> Point {
        (0..6).for_each(|_| x[self.axis] -= self.offset(x) - offset);
        x
    }

    /// The gradient of a function on the surface, as a function of the other coordinates.
    pub fn along(&self, x: Point, mut gradient: Point) -> Point {
        let share = gradient[self.axis] / self.gradient[self.axis].at(x);
        gradient.iter_mut().zip(&self.gradient).for_each(|(slope, own)| *slope -= share * own.at(x));
        gradient
    }
}
