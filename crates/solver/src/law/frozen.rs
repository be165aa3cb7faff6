//! The data with numbers in place of u and t, so that they can be covered.

use rflab_formula::{Formula, Interval, Variable};
use rflab_problem::cover::{Chart, Cover, NotFinite, Rule};
use rflab_problem::geometry::{Domain, Shape};
use rflab_problem::{Condition, Datum, Problem, Subproblem};

use super::{Law, Laws};
use crate::equation::{Class, Equation, Products};
use crate::outcome::Error;
use crate::survey::Survey;

/// The weights of a mean grow by this much from one term to the next, so that no symmetry cancels a feature.
const UNEVEN: f64 = 0.137;
/// Before u is known, the survey sees the formulas above the initial u, by this fraction of the size that the data
/// suggest. At the initial u itself, often 0, a factor u would hide a feature.
const FIRST_OFFSET: f64 = 0.731;
/// An offset that does not serve is divided by this, so many times at most.
const OFFSET_FALL: (f64, i32) = (42.3, 6);
/// It does not serve if it makes the diffusion or the size of u this many times larger, as cosh(u/1e-5) does. The survey
/// would then neglect features that matter. With less, a mild exponential costs further surveys.
const MOST_DISTORTION: f64 = 100.0;

/// A formula that has the features which this one has for any of some values of its variables: their uneven mean.
pub fn mean_over(formula: &Formula, samples: &[Vec<(Variable, f64)>]) -> Formula {
    if !samples.iter().flatten().any(|own| formula.uses(own.0)) {
        return formula.clone();
    }
    let weight = |k: usize| 1.0 + UNEVEN * k as f64;
    let total: f64 = (0..samples.len()).map(weight).sum();
    let term = |(k, sample): (usize, &Vec<(Variable, f64)>)| {
        let value = |variable| sample.iter().find(|own| own.0 == variable).map(|own| own.1.into());
        &formula.substituted(value) * &(weight(k) / total).into()
    };
    samples.iter().enumerate().map(term).sum()
}

/// Covers a formula on a box of one to three variables, which has the unit cube for its chart. Any other variable gets
/// its value from `fixed`.
pub fn cover_on_box(
    formula: &Formula,
    sides: &[(Variable, Interval)],
    fixed: impl Fn(Variable) -> f64,
    rule: &Rule,
) -> Result<Cover, NotFinite> {
    let field = formula.substituted(|variable| {
        Some(match sides.iter().zip(Variable::COORDINATES).find(|own| own.0.0 == variable) {
            Some(((_, side), x)) => &(&Formula::from(x) * &side.width().into()) + &side.low.into(),
            None => fixed(variable).into(),
        })
    });
    let cube = Domain::of(Shape::Box { min: vec![0.0; sides.len()], max: vec![1.0; sides.len()] });
    let cube = cube.expect("the unit cube is a domain");
    let chart = if sides.len() == 1 { Chart::Interval(0.0, 1.0) } else { Chart::Interior(&cube) };
    Cover::new(&field.into(), &chart, rule)
}

/// The survey before u is known, with the data at these times. `rate` is as for [`Laws::surveyed`].
pub fn survey_blind(
    laws: &Laws,
    times: &[Vec<(Variable, f64)>],
    rate: f64,
    tolerance: f64,
) -> Result<(Equation, Survey), Error> {
    let (initial, bounds) =
        (laws.problem.initial.to_formula().ok_or(Error::Closure)?, laws.problem.domain.bounds());
    let middle = Some(initial.at(bounds.center())).filter(|own| own.is_finite()).unwrap_or(0.0);
    let on_initial =
        laws.surveyed(&|formula| mean_over(&formula.of_function(&initial), times), rate, tolerance);
    let sizes = |survey: &Survey| [survey.solution_size, survey.bulk_diffusion];
    let before = on_initial.as_ref().map_or([0.0; 2], |own| sizes(&own.1));
    let size = Some(before[0].max(middle.abs())).filter(|own| own.is_normal()).unwrap_or(1.0);
    let at = |offset: f64| {
        let slopes = Variable::GRADIENT.map(|own| (own, offset / bounds.radius()));
        let sample = [[&[(Variable::U, middle + offset)], &slopes[..]].concat()];
        let near = laws.surveyed(&|formula| mean_over(&mean_over(formula, &sample), times), rate, tolerance);
        let is_fair = |(now, before): (f64, f64)| before == 0.0 || now <= MOST_DISTORTION * before;
        near.ok().filter(|own| sizes(&own.1).into_iter().zip(before).all(is_fair))
    };
    let offsets = (0..=OFFSET_FALL.1).map(|k| size * FIRST_OFFSET / OFFSET_FALL.0.powi(k));
    let near = offsets.chain([0.0]).filter(|_| laws.problem.is_nonlinear()).find_map(at);
    near.map_or(on_initial, Ok).map_err(|error| match error {
        Error::Problem(rflab_problem::Error::NotFinite { datum: Datum::Source, x, dim })
            if rate > 0.0 && laws.problem.source.constant().is_some() || !initial.at(x).is_finite() =>
        {
            rflab_problem::Error::NotFinite { datum: Datum::Initial, x, dim }.into()
        }
        error if laws.problem.is_nonlinear() => error.at_iterate(),
        error => error,
    })
}

impl Laws {
    /// The equation with this change to each formula, and its survey. With a rate, it is that of a backward Euler step
    /// of length 1/rate from the initial state.
    pub fn surveyed(
        &self,
        freeze: &dyn Fn(&Formula) -> Formula,
        rate: f64,
        tolerance: f64,
    ) -> Result<(Equation, Survey), Error> {
        let frozen = self.frozen(rate == 0.0, |problem| {
            let problem = problem.map_formulas(freeze);
            let data = [&problem.mass, &problem.reaction, &problem.source, &problem.initial];
            let [Some(mass), Some(reaction), Some(source), Some(initial)] = data.map(|own| own.to_formula())
            else {
                return problem;
            };
            let stored = &mass * &rate.into();
            problem.with_reaction(&reaction + &stored).with_source(&source + &(&stored * &initial))
        })?;
        let survey = Survey::of(&frozen, tolerance)?;
        Ok((frozen, survey))
    }

    fn products(&self) -> Products {
        let mut diffusions = self.parts.iter().flat_map(|law| law.problem.diffusion.fields());
        match self.problem.domain.dim() {
            2 if diffusions.any(|own| own.uses(Variable::U)) => Products::Everywhere,
            2 if self.parts.iter().any(|law| !law.transform.is_identity()) => Products::AtJunctions,
            _ => Products::Nowhere,
        }
    }

    /// The linear equation that `freeze` makes of the problem, with the same subdomains.
    fn frozen(&self, is_steady: bool, freeze: impl Fn(Problem) -> Problem) -> Result<Equation, Error> {
        // The corners of a flux that depends on u are those of a Robin condition.
        let as_robin = |condition: &Condition| match condition {
            Condition::Neumann(value) if value.uses_solution() => Condition::robin(0.0, value.clone()),
            other => other.clone(),
        };
        let freeze = |problem: &Problem| freeze(problem.clone().map_conditions(as_robin));
        let part =
            |(own, law): (&Subproblem, &Law)| Subproblem { problem: freeze(&law.problem), ..own.clone() };
        let parts = self.subproblems.iter().zip(&self.parts).map(part).collect();
        let whole = if self.subproblems.is_empty() { &self.parts[0].problem } else { &self.problem };
        let mut equation = Equation::from_parts(&freeze(whole), parts, false)?;
        let products = self.products();
        // No trial function may be taken to solve an equation that changes.
        let least = |law: &Law| match &law.equation {
            own if is_steady && own.has_fixed_row_at_rest() => Class::Laplace,
            own if own.has_fixed_row() => Class::Helmholtz,
            _ => Class::General,
        };
        equation.class = self.parts.iter().map(least).fold(equation.class, Class::max);
        let own = if equation.subdomains.is_empty() {
            std::slice::from_mut(&mut equation)
        } else {
            &mut equation.subdomains
        };
        for (own, law) in own.iter_mut().zip(&self.parts) {
            (own.class, own.products) = (own.class.max(least(law)), products);
        }
        // The survey passes over constants, and freezing may have made one that is unfit.
        for part in equation.parts() {
            let (problem, x) = (&part.problem, part.global(part.inner_point()));
            problem.interior_row(x).and(problem.source_at(x)).and(problem.mass_at(x))?;
        }
        Ok(equation)
    }
}
