//! Where a formula may have a feature too narrow for a scan to see.
//!
//! A peak such as exp(−10⁸ r²) is invisible from afar, but the argument −10⁸ r² leads straight to
//! it. So each sharp function's argument is followed to its extremes and its zeros.

use rflab_pde::geometry::{Point, distance};

use super::Formula;
use super::tape::{Operator, Slot, Step, extract};

/// About as many steps as all the searches of one formula may run.
const BUDGET: usize = 100_000_000;

impl Formula {
    /// Points of possible peaks, kinks and jumps. `place` maps the unit cube of `dim` coordinates
    /// to the points to search, with their normals.
    pub(crate) fn landmarks(&self, dim: usize, place: impl Fn(Point) -> (Point, Point)) -> Vec<Point> {
        let mut arguments: Vec<_> = self.0.iter().filter_map(|step| self.sharp_argument(*step)).collect();
        arguments.sort_unstable();
        arguments.dedup();
        let (mut found, mut spent): (Vec<Point>, _) = (Vec::new(), 0);
        let starts: Vec<Point> = (1..=12).map(|k| start(k, dim)).collect();
        for (exponential, slot) in arguments {
            let argument = extract(&self.0, slot);
            let value = |s: Point| {
                let (x, normal) = place(s);
                argument.on_wall(x, normal)
            };
            let (least, most) =
                starts.iter().map(|&s| value(s)).fold((f64::MAX, f64::MIN), |(a, b), v| (a.min(v), b.max(v)));
            if most - least <= if exponential { 20.0 } else { 0.0 } {
                continue;
            }
            let goals: &[fn(f64) -> f64] = if exponential { &[|v| -v] } else { &[|v| -v, |v| v, f64::abs] };
            for (&s, goal) in starts.iter().flat_map(|s| goals.iter().map(move |goal| (s, goal))) {
                spent += 100 * dim * argument.0.len();
                if spent > BUDGET {
                    break;
                }
                let s = descend(|s| goal(value(s)), s, dim);
                if found.iter().all(|&other| distance(other, s) > 1e-8) {
                    found.push(s);
                }
            }
        }
        found.into_iter().map(|s| place(s).0).collect()
    }

    /// The argument of a step that can turn a gentle function into a sharp one, and whether it is `exp`.
    fn sharp_argument(&self, step: Step) -> Option<(bool, Slot)> {
        match step {
            Step::Call(function, a) => match function.definition().name {
                "sin" | "cos" => None,
                name => Some((name == "exp", a)),
            },
            Step::Binary(Operator::Power, a, b) => match self.0[b].number() {
                Some(power) if power.fract() == 0.0 && (0.0..=20.0).contains(&power) => None,
                Some(_) => Some((false, a)),
                None => Some((false, b)),
            },
            Step::Binary(Operator::Divide, _, b) => Some((false, b)),
            Step::Binary(Operator::Min | Operator::Max, a, b) => {
                Some((false, if self.0[a].number().is_some() { b } else { a }))
            }
            _ => None,
        }
    }
}

/// Evenly spread points of the unit cube.
fn start(index: i32, dim: usize) -> Point {
    let steps = [0.618_034, 0.414_214, 0.732_051];
    std::array::from_fn(|axis| if axis < dim { (f64::from(index) * steps[axis]).fract() } else { 0.0 })
}

/// A local minimum in the unit cube, by steps along the axes that halve when none gains.
fn descend(objective: impl Fn(Point) -> f64, mut s: Point, dim: usize) -> Point {
    let (mut least, mut step) = (objective(s), 0.06);
    for _ in 0..150 {
        let before = s;
        for (axis, sign) in (0..dim).flat_map(|axis| [(axis, -1.0), (axis, 1.0)]) {
            let mut trial = s;
            trial[axis] = (s[axis] + sign * step).clamp(0.0, 1.0);
            let value = objective(trial);
            (least, s) = if value < least { (value, trial) } else { (least, s) };
        }
        step /= if s == before { 2.0 } else { 1.0 };
        if step < 1e-10 {
            break;
        }
    }
    s
}
