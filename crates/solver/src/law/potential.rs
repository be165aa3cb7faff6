//! A problem in terms of Kirchhoff's potential, where the diffusion is a function of u times one of the place and the time.

use rflab_formula::{Formula, Interval, Variable};
use rflab_problem::{Condition, Diffusion, Problem};

use crate::equation::Kirchhoff;

/// The fractions of the bounds at which the initial state is looked at. A value that these miss is met by the rows.
const SAMPLES: [f64; 5] = [0.03, 0.27, 0.51, 0.74, 0.96];

/// The same problem, with the diffusion and the gradient of the potential, and with the transform. There is none on a
/// line, which has no corners, nor if the diffusion is not positive for all of the given values of u.
pub fn transformed(problem: &Problem) -> Option<(Problem, Kirchhoff)> {
    let factor = common_factor(&problem.diffusion).filter(|_| problem.domain.dim() > 1)?;
    let (held, initial) = given_values(problem);
    let values = if held.is_empty() { &initial } else { &held };
    let anchor = values.iter().sum::<f64>() / values.len() as f64;
    let transform = Kirchhoff::new(&factor, anchor)?;
    if !held.iter().chain(&initial).all(|&u| transform.holds(Interval::from(u))) {
        return None;
    }
    let factor = transform.factor();
    let of_potential = |formula: &Formula| {
        formula.substituted(|own| Variable::GRADIENT.contains(&own).then(|| &Formula::from(own) / &factor))
    };
    let at_anchor =
        |formula: &Formula| formula.substituted(|own| (own == Variable::U).then(|| anchor.into()));
    let diffusion = problem.clone().map_formulas(at_anchor).diffusion;
    let problem = problem.clone().map_formulas(of_potential).with_diffusion(diffusion);
    let advection = problem.advection.iter().map(|own| Some(&own.to_formula()? / &factor));
    let advection = advection.collect::<Option<Vec<_>>>()?;
    Some((problem.with_advection(advection), transform))
}

/// The function of u that all entries have as a factor, if nothing else in them depends on u or on its gradient.
fn common_factor(diffusion: &Diffusion) -> Option<Formula> {
    let entries = diffusion.fields().iter().filter(|own| !own.is_zero());
    let mut factors =
        entries.map(|own| own.to_formula().filter(|_| !own.uses_gradient())?.factor_in(Variable::U));
    let first = factors.next()??;
    (first.uses(Variable::U) && factors.all(|own| own.as_ref() == Some(&first))).then_some(first)
}

/// Some Dirichlet values, and some of the initial state or the first guess.
fn given_values(problem: &Problem) -> (Vec<f64>, Vec<f64>) {
    let held = problem.domain.pieces().iter().enumerate().filter_map(|(piece, own)| {
        let (x, normal) = own.surface.middle();
        match problem.condition(piece) {
            Ok(Condition::Dirichlet(value)) if !value.uses_solution() => Some(value.on_boundary(x, normal)),
            _ => None,
        }
    });
    let (bounds, inside) = (problem.domain.bounds(), |x| Some(x).filter(|&x| problem.domain.contains(x)));
    let places = SAMPLES.into_iter().flat_map(|x| SAMPLES.map(|y| bounds.at([x, y, (x + y) / 2.0])));
    let initial =
        places.map(|x| problem.initial.at(inside(x).unwrap_or_else(|| problem.domain.nearest(x).x)));
    (held.filter(|own| own.is_finite()).collect(), initial.filter(|own| own.is_finite()).collect())
}
