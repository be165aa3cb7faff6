//! The lowest eigenvalues of L u = λ mass u.
//!
//! | Module | Job |
//! | --- | --- |
//! | `count` | Counts the eigenvalues under a level, on a grid of its own. |
//! | `symmetrise` | Takes the advection out of the operator, where that can be done. |
//! | `slices` | Chooses the shifts, by the counts. |
//! | `select`, `inverse`, `search` | Shift-invert on one level of the solver, and the errors. |
//! | `lowest` | Goes through the slices, and holds each list to the count. |
//! | `recount` | Counts by a second search, where no grid can. |
//! | `functions` | The eigenfunctions. |

mod count;
mod functions;
mod inverse;
mod lowest;
mod recount;
mod search;
mod select;
mod slices;
mod symmetrise;

use std::sync::OnceLock;

use rflab_core::dense::Mat;
use rflab_formula::Formula;
use rflab_problem::geometry::{Point, point};
use rflab_problem::{Field, Problem};

use crate::approximation::{Approximation, Outside};
use crate::boundary_value::solve;
use crate::equation::Equation;
use crate::norms::relative;
use crate::options::Options;
use crate::outcome::{Accuracy, Error, MAX_EIGENVALUES, Shortfall};
use crate::refine::Target;
use crate::retry::best_of;
use crate::survey::Survey;
use functions::{Functions, Group, Potential};
use lowest::{Found, Lowest};
use symmetrise::{Symmetrised, has_symmetric_diffusion, potential_problem, symmetrised};

/// An eigenfunction counts as resolved while the eigenvalues' estimate, times what undoing the symmetrising amplifies,
/// stays under this. With more, pictures are visibly wrong; with less, the problem is solved again for nothing.
const RESOLVED: f64 = 1e-2;
/// The tolerance of ψ. Its error, times its size, is the relative error of the eigenfunctions.
const POTENTIAL_TOLERANCE: f64 = 1e-10;

/// An eigenvalue, and the estimate of its error over its modulus.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Eigenvalue {
    /// The eigenvalue, or its real part.
    pub value: f64,
    /// For an eigenvalue that is zero, the error is divided by the first one that is not.
    pub estimate: f64,
    /// Its imaginary part. Of a conjugate pair, the one with the positive part comes first.
    pub imaginary: f64,
}

impl Eigenvalue {
    /// Whether the two may be equal, within their errors.
    fn meets(&self, other: &Self) -> bool {
        let error = |own: &Self| own.estimate * own.value.hypot(own.imaginary);
        (self.value - other.value).hypot(self.imaginary - other.imaginary) <= error(self) + error(other)
    }
}

/// The lowest eigenvalues with their functions.
#[derive(Clone, Debug)]
pub struct Spectrum {
    /// By ascending real part, and repeated by multiplicity.
    pub eigenvalues: Vec<Eigenvalue>,
    /// Its estimate is the largest of theirs.
    pub accuracy: Accuracy,
    /// Whether an independent count shows that none was skipped. It always does if there is no shortfall.
    pub is_counted: bool,
    /// The problem as it was stated, and its corners.
    equation: Equation,
    tips: Vec<Point>,
    options: Options,
    /// Those of the symmetrised problem, with ∇ψ, if there was one. Otherwise those of the problem.
    approximations: Vec<Approximation>,
    gradient: Option<Vec<Formula>>,
    /// They are made when first asked for, and say whether they are resolved.
    functions: OnceLock<(Functions, bool)>,
    normaliser: OnceLock<Mat<f64>>,
}

impl Spectrum {
    /// Each eigenfunction at points of the closed domain, scaled so that its peak is near +1.
    ///
    /// A conjugate pair has the real and the imaginary part of the first one's function.
    pub fn evaluate(&self, points: &[Point]) -> Result<Vec<Vec<f64>>, Outside> {
        let mut values = self.functions().0.evaluate(points)?;
        values.truncate(self.eigenvalues.len());
        Ok(values)
    }

    /// As [`Self::evaluate`], but with ∫ mass |u|² = 1. The functions of a repeated eigenvalue are orthogonal.
    pub fn normalised(&self, points: &[Point]) -> Result<Vec<Vec<f64>>, Outside> {
        let functions = &self.functions().0;
        let lower =
            self.normaliser.get_or_init(|| functions.normaliser(&self.equation, &self.tips, &self.groups()));
        let mut values = functions.normalised(lower, points)?;
        values.truncate(self.eigenvalues.len());
        Ok(values)
    }

    /// Whether eigenfunctions have been given that may be wrong even in a picture. Under a strong advection, doubles
    /// may hold the eigenvalues and not the functions.
    pub fn gave_unresolved_functions(&self) -> bool {
        self.functions.get().is_some_and(|functions| !functions.1)
    }

    /// The centre of each patch. They crowd where the solver found narrow features, and may lie outside the domain.
    pub fn centres(&self) -> Vec<Point> {
        self.approximations.iter().flat_map(Approximation::centres).collect()
    }

    fn groups(&self) -> Vec<Group> {
        let mut groups = Vec::<Group>::new();
        for (k, own) in self.eigenvalues.iter().enumerate() {
            match groups.last_mut() {
                _ if own.imaginary > 0.0 => groups.push(Group { size: 2, is_complex: true }),
                _ if own.imaginary < 0.0 => {}
                Some(group) if !group.is_complex && own.meets(&self.eigenvalues[k - 1]) => group.size += 1,
                _ => groups.push(Group { size: 1, is_complex: false }),
            }
        }
        groups
    }

    fn functions(&self) -> &(Functions, bool) {
        self.functions.get_or_init(|| {
            let count = self.groups().iter().map(|group| group.size).sum();
            let functions =
                |approximations, potential| Functions::new(&self.equation, approximations, potential, count);
            let Some(gradient) = &self.gradient else {
                return (functions(self.approximations.clone(), None), true);
            };
            let potential = self.potential(gradient);
            let (is_known, undone) = (potential.is_some(), functions(self.approximations.clone(), potential));
            if is_known && undone.amplification * self.accuracy.estimate <= RESOLVED {
                return (undone, true);
            }
            // Where v is under its own error, it says nothing of u. The problem as it stands may do better.
            match spectrum(self.equation.clone(), None, self.eigenvalues.len(), &self.options) {
                Ok(own)
                    if own.accuracy.estimate <= RESOLVED
                        && own.eigenvalues.iter().zip(&self.eigenvalues).all(|(a, b)| a.meets(b)) =>
                {
                    (functions(own.approximations, None), true)
                }
                _ => (undone, false),
            }
        })
    }

    fn potential(&self, gradient: &[Formula]) -> Option<Potential> {
        if let Some(gradient) = gradient.iter().map(Formula::constant).collect::<Option<Vec<_>>>() {
            return Some(Potential::Linear {
                gradient: point(&gradient),
                origin: self.equation.problem.domain.bounds().center(),
            });
        }
        let options = Options { tolerance: POTENTIAL_TOLERANCE, plain: None, ..self.options };
        let solution = solve(&potential_problem(&self.equation), &options).ok()?;
        (solution.accuracy.estimate <= RESOLVED * RESOLVED).then(|| Potential::Solved(Box::new(solution)))
    }
}

/// The `count` eigenvalues of the problem's operator with the least real parts, with zero in place of its boundary values.
pub fn eigen(problem: &Problem, count: usize, options: &Options) -> Result<Spectrum, Error> {
    options.check()?;
    problem.check_linear()?;
    if !(1..=MAX_EIGENVALUES).contains(&count) {
        return Err(Error::Count);
    }
    let equation = Equation::of_eigenfunctions(problem)?.for_method(problem, options);
    let has_flow = !problem.advection[..equation.dim()].iter().all(Field::is_zero);
    let symmetrised = (has_flow && equation.subdomains.is_empty() && has_symmetric_diffusion(&equation))
        .then(|| symmetrised(&equation))
        .flatten();
    let once = |options: &Options| spectrum(equation.clone(), symmetrised.as_ref(), count, options);
    best_of(problem, options, once, |own| &mut own.accuracy)
}

fn spectrum(
    stated: Equation,
    symmetrised: Option<&Symmetrised>,
    wanted: usize,
    options: &Options,
) -> Result<Spectrum, Error> {
    let changed = symmetrised.map(|own| Equation::of_eigenfunctions(&own.problem)).transpose()?;
    let (equation, dim) = (changed.as_ref().unwrap_or(&stated), stated.dim());
    let survey = Survey::of(equation, options.tolerance)?;
    // Each separate part of a pure Neumann problem has the eigenvalue zero. Any other zero has to show itself.
    let parts = if dim == 1 { stated.domain.parts().len() } else { 1 };
    let lowest = Lowest {
        equation,
        survey: &survey,
        options,
        wanted,
        zeros: if stated.is_pure_neumann() { parts } else { 0 },
    };
    let is_self_adjoint = |own: &Equation| {
        own.problem.advection[..dim].iter().all(Field::is_zero) && has_symmetric_diffusion(own)
    };
    let is_real = dim == 1 && !equation.periodic[0] || equation.parts().iter().all(is_self_adjoint);
    let Found { modes, approximations, shortfall, doubt, doubtful, is_counted } =
        if is_real { lowest.real()? } else { lowest.complex()? };

    // The bound on complex eigenvalues needs the divergence of the advection, which a jump would not have.
    let jumps = !is_real
        && !equation.subdomains.is_empty()
        && !equation.problem.advection.iter().all(Field::has_enclosure);
    let (shortfall, doubt) =
        if jumps { (shortfall.or(Some(Shortfall::Uncounted)), f64::INFINITY) } else { (shortfall, doubt) };

    let eigenvalue = |mode: &search::Mode| {
        let estimate = if doubt.is_finite() { relative(mode.error, mode.unit) } else { doubt };
        Eigenvalue { value: mode.value.re, estimate, imaginary: mode.value.im }
    };
    let eigenvalues: Vec<_> = modes[..wanted].iter().map(eigenvalue).collect();
    let estimate = eigenvalues.iter().map(|own| own.estimate).fold(doubt, f64::max);
    let unresolved = doubtful.filter(|_| estimate > Target::new(options.tolerance).accepted);
    let shortfall =
        shortfall.or(unresolved.map(|(datum, x)| Shortfall::Unresolved { datum, place: equation.place(x) }));
    let largest =
        approximations.iter().map(|own| own.accuracy(estimate, shortfall)).max_by_key(|own| own.features);
    Ok(Spectrum {
        eigenvalues,
        accuracy: largest.expect("there is a first slice"),
        is_counted,
        tips: survey.corners.iter().map(|corner| corner.at).collect(),
        equation: stated,
        options: *options,
        approximations,
        gradient: symmetrised.map(|own| own.gradient.clone()),
        functions: OnceLock::new(),
        normaliser: OnceLock::new(),
    })
}
