//! Where a formula may have a feature too narrow for a scan to see.
//!
//! A peak such as exp(−10⁸ r²) is invisible from afar, but the argument −10⁸ r² leads straight to
//! it. So each sharp function's argument is followed to its extremes and its zeros. A product of
//! narrow factors shows only where all of them are large, so arguments are also followed together.

use crate::tape::{Operator, Slot, Step, extract};
use crate::{Formula, Point};

/// About as many steps as all the searches of one formula may run.
const BUDGET: usize = 200_000_000;

/// What a search lowers, as a function of an argument's value.
type Goal = fn(f64) -> f64;

/// How a function can be sharp.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Sharpness {
    /// At the peaks of its argument, if that varies widely.
    Exponential,
    /// Where its argument is a whole number.
    Stairs,
    /// At the extremes and the zeros of its argument.
    Other,
}

/// One argument, with one goal for it.
struct Target {
    slot: Slot,
    argument: Formula,
    goal: Goal,
    /// How much the goal varies over the domain.
    spread: f64,
}

impl Formula {
    /// Points of possible peaks, kinks and jumps. `place` maps the unit cube of `dim` coordinates
    /// to the points to search, with their normals.
    pub fn landmarks(&self, dim: usize, place: impl Fn(Point) -> (Point, Point)) -> Vec<Point> {
        let value = |argument: &Self, s: Point| {
            let (x, normal) = place(s);
            argument.on_boundary(x, normal)
        };
        let starts: Vec<Point> = (1..=if dim == 1 { 120 } else { 12 }).map(|k| start(k, dim)).collect();
        let targets = self.targets(|argument| starts.iter().map(|&s| value(argument, s)).collect());
        let (mut found, mut spent): (Vec<Point>, _) = (Vec::new(), 0);
        let mut search = |group: &[&Target], from: Point| {
            spent += 100 * dim * group.iter().map(|target| target.argument.0.len()).sum::<usize>();
            if spent <= BUDGET {
                let objective =
                    |s: Point| group.iter().map(|own| (own.goal)(value(&own.argument, s)) / own.spread).sum();
                let s = descend(objective, from, 0.7 / starts.len() as f64, dim);
                if found.iter().all(|&other| (0..dim).any(|axis| (other[axis] - s[axis]).abs() > 1e-8)) {
                    found.push(s);
                }
            }
            spent <= BUDGET
        };
        // Groups of one target, then of two and of three, each from fewer starts.
        let mut groups: Vec<Vec<&Target>> = targets.iter().map(|target| vec![target]).collect();
        for count in [starts.len(), 2, 1].into_iter().take(dim) {
            if !groups.iter().all(|group| starts[..count].iter().all(|&from| search(group, from))) {
                break;
            }
            let longer = groups.iter().flat_map(|group| {
                let later = targets.iter().filter(|target| target.slot > group[group.len() - 1].slot);
                later.map(|target| [&group[..], &[target]].concat())
            });
            groups = longer.take(5000).collect();
        }
        found.into_iter().map(|s| place(s).0).collect()
    }

    /// The targets that vary, by the samples of their arguments.
    fn targets(&self, samples: impl Fn(&Self) -> Vec<f64>) -> Vec<Target> {
        let mut arguments: Vec<_> = self.0.iter().filter_map(|step| self.sharp_argument(*step)).collect();
        arguments.sort_unstable();
        arguments.dedup();
        let mut targets = Vec::new();
        for (sharpness, slot) in arguments {
            let argument = extract(&self.0, slot);
            let (samples, (goals, least_spread)): (_, (&[Goal], f64)) = (
                samples(&argument),
                match sharpness {
                    Sharpness::Exponential => (&[|v| -v], 20.0),
                    Sharpness::Stairs => (&[|v| (v - v.round()).powi(2)], 0.0),
                    Sharpness::Other => (&[|v| -v, |v| v, |v| v * v], 0.0),
                },
            );
            for &goal in goals {
                let (least, most) = samples
                    .iter()
                    .map(|&v| goal(v))
                    .fold((f64::MAX, f64::MIN), |(a, b), v| (a.min(v), b.max(v)));
                if most - least > least_spread {
                    targets.push(Target {
                        slot,
                        argument: argument.clone(),
                        goal,
                        spread: (most - least).min(f64::MAX),
                    });
                }
            }
        }
        targets
    }

    /// The argument of a step that can turn a gentle function into a sharp one.
    fn sharp_argument(&self, step: Step) -> Option<(Sharpness, Slot)> {
        let argument = match step {
            Step::Call(function, a) => match function.definition().name {
                "sin" | "cos" => return None,
                "exp" => return Some((Sharpness::Exponential, a)),
                "floor" => return Some((Sharpness::Stairs, a)),
                _ => a,
            },
            Step::Binary(Operator::Power, a, b) => match self.0[b].number() {
                Some(power) if power.fract() == 0.0 && (0.0..=20.0).contains(&power) => return None,
                Some(_) => a,
                None => b,
            },
            Step::Binary(Operator::Divide, _, b) => b,
            Step::Binary(Operator::Min | Operator::Max, a, b) if self.0[a].number().is_some() => b,
            Step::Binary(Operator::Min | Operator::Max, a, _) => a,
            _ => return None,
        };
        Some((Sharpness::Other, argument))
    }
}

/// Evenly spread points of the unit cube.
fn start(index: i32, dim: usize) -> Point {
    let steps = [0.618_034, 0.414_214, 0.732_051];
    std::array::from_fn(|axis| if axis < dim { (f64::from(index) * steps[axis]).fract() } else { 0.0 })
}

/// A local minimum in the unit cube, by steps along the axes that halve when none gains.
fn descend(objective: impl Fn(Point) -> f64, mut s: Point, mut step: f64, dim: usize) -> Point {
    let mut least = objective(s);
    for _ in 0..250 {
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
