//! Takes the advection out of the operator.
//!
//! If A⁻¹b = ∇ψ, then u = exp(ψ/2) v gives a self-adjoint problem for v with the same eigenvalues. Its reaction
//! is c + b·A⁻¹b/4 − div b/2, and each flux condition's α gains b·n/2. The original may be so far from normal
//! that doubles hold no digit of its eigenvalues. Without the term b·A⁻¹b/4, the same gives the symmetric part of any operator.

use rflab_core::quadrature::Rule;
use rflab_formula::{Formula, Variable};
use rflab_problem::geometry::{Point, Surface, dot};
use rflab_problem::{Condition, Field, Problem};

use super::count::{OFF_CENTRE, Spread, halves};
use crate::equation::Equation;

/// A curl or a circulation under this fraction of its terms is rounding.
const ROUNDING: f64 = 1e-12;
/// A few points show all that a field does in a box if it varies on the box's complex neighbourhood by at most this
/// many times its size.
const TAME: f64 = 100.0;
/// A field that takes more boxes than this is singular or breaks, as far as can be told.
const MOST_BOXES: usize = 2000;
/// The places in each box at which the curl is taken.
const SAMPLES: [Point; 4] = [OFF_CENTRE, [0.11, 0.83, 0.29], [0.93, 0.71, 0.87], [0.67, 0.07, 0.13]];
/// The panels of a piece of a hole, and the nodes in each, for the circulation.
const PANELS: (usize, usize) = (16, 24);
/// The step of the differences that stand for a closure's derivative, in radii of the domain.
const STEP: f64 = 1e-5;

fn formula(field: &Field) -> Option<Formula> {
    field.constant().map(Formula::from).or_else(|| field.formula().cloned())
}

/// The sum, which can be enclosed if both can.
fn sum(a: &Field, b: Field) -> Field {
    if let (Some(a), Some(b)) = (formula(a), formula(&b)) {
        return (&a + &b).into();
    }
    let (terms, is_enclosed) = ([a.clone(), b.clone()], a.has_enclosure() && b.has_enclosure());
    let values = terms.clone();
    let field =
        Field::with_normal(move |x, normal| values.iter().map(|own| own.on_boundary(x, normal)).sum());
    if !is_enclosed {
        return field;
    }
    field.with_enclosure(move |x, normal| {
        terms.iter().filter_map(|own| own.enclose(x, normal)).fold(0.0.into(), |sum, (own, _)| sum + own)
    })
}

/// Whether A equals its transpose, as far as its entries show.
pub fn has_symmetric_diffusion(equation: &Equation) -> bool {
    let diffusion = &equation.problem.diffusion;
    let points = SAMPLES.map(|fractions| equation.global(equation.domain.bounds().at(fractions)));
    let pairs = (0..equation.dim())
        .flat_map(|i| (0..i).filter_map(move |j| diffusion.entry(i, j).zip(diffusion.entry(j, i))));
    pairs.into_iter().all(|(a, b)| {
        formula(a).is_some_and(|a| Some(a) == formula(b))
            || points.iter().all(|&x| (a.at(x) - b.at(x)).abs() <= ROUNDING * a.at(x).abs())
    })
}

/// −div b/2 and b·n/2.
fn halved_flow(equation: &Equation) -> [Field; 2] {
    let b = equation.problem.advection[..equation.dim()].to_vec();
    if let Some(b) = b.iter().map(formula).collect::<Option<Vec<_>>>() {
        let divergence: Formula = b.iter().zip(Variable::COORDINATES).map(|(b, x)| b.derivative(x)).sum();
        let flux: Formula = b.iter().zip(Variable::NORMAL).map(|(b, n)| b * &n.into()).sum();
        return [(&divergence * &(-0.5).into()).into(), (&flux * &0.5.into()).into()];
    }
    let (step, again) = (STEP * equation.radius(), b.clone());
    let divergence = move |x: Point| -> f64 {
        let moved = |axis: usize, by: f64| {
            b[axis].at(std::array::from_fn(|i| x[i] + if i == axis { by } else { 0.0 }))
        };
        (0..b.len()).map(|axis| (moved(axis, step) - moved(axis, -step)) / (2.0 * step)).sum()
    };
    let flux = move |x: Point, normal: Point| again.iter().zip(normal).map(|(b, n)| b.at(x) * n / 2.0).sum();
    [Field::new(move |x| -divergence(x) / 2.0), Field::with_normal(flux)]
}

/// The self-adjoint problem whose lowest eigenvalue lies under every real part.
pub fn symmetric_part(equation: &Equation) -> Problem {
    let [reaction, flux] = halved_flow(equation);
    let reaction = sum(&equation.problem.reaction, reaction);
    let problem = equation.problem.clone().with_advection([0.0]).with_reaction(reaction);
    problem.map_conditions(|condition| match condition {
        Condition::Dirichlet(_) => condition.clone(),
        Condition::Neumann(_) => Condition::robin(flux.clone(), 0.0),
        Condition::Robin { alpha, .. } => Condition::robin(sum(alpha, flux.clone()), 0.0),
    })
}

/// The problem for v, with ∇ψ.
pub struct Symmetrised {
    pub problem: Problem,
    pub gradient: Vec<Formula>,
}

/// `None` unless the advection is a smooth formula, and A⁻¹b is the gradient of a function with one value at each point.
pub fn symmetrised(equation: &Equation) -> Option<Symmetrised> {
    let (problem, dim) = (&equation.problem, equation.dim());
    let b: Vec<_> = problem.advection[..dim].iter().map(formula).collect::<Option<_>>()?;
    let entry = |i: usize, j: usize| problem.diffusion.entry(i, j).map_or(Some(0.0.into()), formula);
    let a = (0..dim).map(|i| (0..dim).map(|j| entry(i, j)).collect()).collect::<Option<_>>()?;
    let gradient = solve(a, b.clone());
    // On a line the diffusion may jump. The advection may not: its divergence would be no function.
    let smooth = problem.advection.iter().chain(problem.diffusion.fields().iter().filter(|_| dim > 1));
    let points = smooth.map(|field| witnesses(equation, field)).collect::<Option<Vec<_>>>()?.concat();
    if !is_gradient(equation, &gradient, &points) {
        return None;
    }
    let square: Formula = b.iter().zip(&gradient).map(|(b, g)| b * g).sum();
    let part = symmetric_part(equation);
    let reaction = sum(&part.reaction, (&square * &0.25.into()).into());
    Some(Symmetrised { problem: part.with_reaction(reaction), gradient })
}

/// The pure Neumann problem for ψ.
pub fn potential_problem(equation: &Equation) -> Problem {
    let [source, flux] = halved_flow(equation).map(|half| sum(&half, half.clone()));
    let mut problem = equation.problem.clone();
    if equation.dim() == 1 {
        // The parts of a line would each have a constant of their own.
        problem.domain = rflab_problem::geometry::Domain::of(problem.domain.parts()[0].shape.clone())
            .unwrap_or(problem.domain);
    }
    problem
        .with_advection([0.0])
        .with_reaction(0.0)
        .with_source(source)
        .with_boundary(Condition::Neumann(flux))
}

/// A⁻¹b, by Gauss's elimination. A positive definite A needs no pivoting.
fn solve(mut a: Vec<Vec<Formula>>, mut b: Vec<Formula>) -> Vec<Formula> {
    for k in 0..b.len() {
        for i in (0..b.len()).filter(|&i| i != k) {
            if a[i][k].constant() != Some(0.0) {
                let factor = &a[i][k] / &a[k][k];
                a[i] = a[i].iter().zip(&a[k]).map(|(own, pivot)| own - &(&factor * pivot)).collect();
                b[i] = &b[i] - &(&factor * &b[k]);
            }
        }
    }
    b.iter().enumerate().map(|(i, b)| b / &a[i][i]).collect()
}

/// Points of the domain that show all that a field does. `None` if it is not analytic on the closed domain.
fn witnesses(equation: &Equation, field: &Field) -> Option<Vec<Point>> {
    let (mut pending, mut points, mut size) = (vec![equation.domain.bounds()], Vec::new(), 0.0f64);
    for _ in 0..MOST_BOXES {
        let Some(bounds) = pending.pop() else { return Some(points) };
        let inside = SAMPLES
            .map(|fractions| bounds.at(fractions))
            .into_iter()
            .filter(|&x| equation.domain.encloses(x));
        let inside: Vec<_> = inside.map(|x| equation.global(x)).collect();
        size = inside.iter().map(|&x| field.at(x).abs()).fold(size, f64::max);
        let spread = Spread::of(equation, field, &bounds);
        if !spread.may_break
            && spread.variation.is_finite()
            && spread.variation <= TAME * size.max(spread.range.magnitude() * ROUNDING)
        {
            points.extend(inside);
        } else {
            pending.extend(halves(equation, &bounds, spread.axis(&bounds)));
        }
    }
    None
}

/// Points that show all that the advection does, where it is analytic.
pub fn flow_witnesses(equation: &Equation) -> Vec<Point> {
    let points = equation.problem.advection.iter().filter_map(|field| witnesses(equation, field));
    points.flatten().map(|x| equation.local(x)).collect()
}

/// Whether a field has no curl at these points, and no circulation round any hole.
fn is_gradient(equation: &Equation, field: &[Formula], points: &[Point]) -> bool {
    let has_no_curl = (0..field.len()).flat_map(|i| (0..i).map(move |j| (i, j))).all(|(i, j)| {
        let [p, q] = [(i, j), (j, i)].map(|(i, j)| field[i].derivative(Variable::COORDINATES[j]));
        let size =
            |x: Point| p.at(x).abs() + (field[i].at(x).abs() + field[j].at(x).abs()) / equation.radius();
        points.iter().all(|&x| (p.at(x) - q.at(x)).abs() <= ROUNDING * size(x))
    });
    let edges: Vec<_> = (0..=PANELS.0).map(|k| k as f64 / PANELS.0 as f64).collect();
    has_no_curl
        && (1..equation.domain.parts().len()).all(|hole| {
            let (mut circulation, mut size) = (0.0, 0.0);
            for piece in equation.domain.pieces().iter().filter(|piece| piece.part == hole) {
                let Surface::Path(path) = &piece.surface else { continue };
                for (s, weight) in Rule::gauss(PANELS.1).on_panels(&edges).iter() {
                    let [x, velocity, _] = path.jet(s);
                    let value = [field[0].at(equation.global(x)), field[1].at(equation.global(x)), 0.0];
                    circulation += weight * dot(value, velocity);
                    size += weight * (dot(value, value) * dot(velocity, velocity)).sqrt();
                }
            }
            f64::abs(circulation) <= ROUNDING * size
        })
}
