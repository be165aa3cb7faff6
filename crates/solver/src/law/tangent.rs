//! The linearisation F′(w) v = F′(w) w − F(w) about an iterate w, as an ordinary equation.
//!
//! Its data are closures that look w up. So the patches that refinement makes get the rows of the newest iterate.

use std::collections::HashMap;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::{Arc, Mutex, PoisonError, RwLock};

use rflab_core::Threads;
use rflab_core::dense::Mat;
use rflab_formula::{Formula, Variable};
use rflab_problem::geometry::{Bounds, Point, along, difference};
use rflab_problem::{Condition, Diffusion, Field};

use super::sites::of_part;
use super::{JET, Law, Laws, Relation, at_rest, varies};
use crate::approximation::Local;
use crate::assemble::{Rows, Setup};
use crate::equation::{Equation, Kirchhoff};
use crate::factor::Node;
use crate::functional::{Functional, Kind};
use crate::outcome::Error;

type Jet = [f64; JET.len()];
/// A subdomain, and the bits of a point.
type Key = (Option<usize>, [u64; 3]);

/// What the equation is linearised about.
#[derive(Default)]
struct Iterate {
    /// With none, it is the initial state or the first guess.
    locals: Vec<Local>,
    time: f64,
    /// The equation is that of a backward Euler step from the iterate, of length 1/rate.
    rate: f64,
    /// Each datum asks for the same jet, and many at once cost far less than one by one.
    jets: Mutex<HashMap<Key, Jet>>,
    /// The patch that held the last point. The next one mostly lies there too, which spares a search through all.
    latest: AtomicUsize,
}

impl Iterate {
    /// The first of the patches of a subdomain that are nearest to a point.
    fn patch_at(&self, subdomain: Option<usize>, x: Point) -> Option<&Local> {
        let is_own = |local: &Local| local.region.subdomain == subdomain;
        // A point on a side belongs to two patches, and the choice must not depend on the order of the calls.
        let is_within = |Bounds { min, max }: Bounds| {
            (0..3).all(|axis| min[axis] == max[axis] || min[axis] < x[axis] && x[axis] < max[axis])
        };
        let latest = self.locals.get(self.latest.load(Relaxed));
        latest.filter(|local| is_own(local) && is_within(local.region.bounds)).or_else(|| {
            let own = self.locals.iter().enumerate().filter(|(_, local)| is_own(local));
            let (_, nearest) =
                own.map(|(i, local)| (local.region.gap(x), i)).min_by(|a, b| a.0.total_cmp(&b.0))?;
            self.latest.store(nearest, Relaxed);
            Some(&self.locals[nearest])
        })
    }
}

/// What the closures of one subdomain share.
struct Lookup {
    iterate: Arc<RwLock<Iterate>>,
    subdomain: Option<usize>,
    origin: Point,
    transform: Kirchhoff,
    /// The parts of the jet that any of them needs.
    parts: Vec<usize>,
    initial: Vec<Formula>,
    /// Whether the data of the equation look the iterate up, and whether those of each piece do.
    inside: bool,
    on_pieces: Vec<bool>,
}

impl Lookup {
    /// Notes the jets of a function on one patch, at points relative to the origin.
    fn note(&self, iterate: &Iterate, local: &Local, points: &[Point], threads: Threads) -> Vec<Jet> {
        let functionals: Vec<_> =
            points.iter().flat_map(|&x| self.parts.iter().map(move |&part| of_part(x, part))).collect();
        let values = local.space.apply(&functionals, local.coefficients.as_ref(), threads);
        let mut jets = vec![Jet::default(); points.len()];
        let mut known = iterate.jets.lock().unwrap_or_else(PoisonError::into_inner);
        for ((jet, values), &x) in
            jets.iter_mut().zip(values.col_as_slice(0).chunks(self.parts.len())).zip(points)
        {
            self.parts.iter().zip(values).for_each(|(&part, &value)| jet[part] = value);
            jet[0] = self.transform.solution(jet[0]);
            known.insert((self.subdomain, along(self.origin, 1.0, x).map(f64::to_bits)), *jet);
        }
        jets
    }

    fn jet(&self, iterate: &Iterate, x: Point) -> Jet {
        let key = (self.subdomain, x.map(f64::to_bits));
        if let Some(jet) = iterate.jets.lock().unwrap_or_else(PoisonError::into_inner).get(&key) {
            return *jet;
        }
        let y = difference(x, self.origin);
        match iterate.patch_at(self.subdomain, y) {
            Some(local) => self.note(iterate, local, &[y], Threads::One)[0],
            None => {
                std::array::from_fn(
                    |part| {
                        if self.parts.contains(&part) { self.initial[part].at(x) } else { 0.0 }
                    },
                )
            }
        }
    }

    /// A formula on the iterate, at rest, plus the rate times another.
    fn field_with_rate(self: &Arc<Self>, formula: &Formula, by_rate: &Formula) -> Field {
        let (formula, by_rate, lookup) = (at_rest(formula), at_rest(by_rate), self.clone());
        if !varies(&formula) && by_rate.constant() == Some(0.0) {
            return formula.into();
        }
        let uses = |variable| formula.uses(variable) || by_rate.uses(variable);
        let (needs_potential, needs_jet) =
            (uses(Variable::W), uses(Variable::W) || JET.into_iter().any(uses));
        Field::with_normal(move |x, normal| {
            let iterate = lookup.iterate.read().unwrap_or_else(PoisonError::into_inner);
            let jet = if needs_jet { lookup.jet(&iterate, x) } else { Jet::default() };
            let others = Variable::ALL.into_iter().zip(x.into_iter().chain(normal).chain([iterate.time]));
            let potential = needs_potential.then(|| (Variable::W, lookup.transform.potential(jet[0])));
            let values = || JET.into_iter().zip(jet).chain(others.clone()).chain(potential);
            let stored = if iterate.rate == 0.0 { 0.0 } else { iterate.rate * by_rate.with_values(values()) };
            formula.with_values(values()) + stored
        })
    }

    fn field(self: &Arc<Self>, formula: &Formula) -> Field {
        self.field_with_rate(formula, &0.0.into())
    }

    /// Puts the linearisation of a law in place of an equation's data.
    fn impose(self: &Arc<Self>, law: &Law, equation: &mut Equation) {
        let (dim, relation) = (equation.dim(), &law.equation);
        let (given, problem) = (&law.problem.diffusion, &mut equation.problem);
        let formula = |field: &Field| field.to_formula().unwrap_or(f64::NAN.into());
        let slopes = given.divergence_fields().each_ref().map(formula);
        let divergence = slopes.iter().map(|own| self.field(own)).collect();
        problem.diffusion = match given.fields() {
            [a] if !a.uses_gradient() => Diffusion::isotropic(self.field(&formula(a)), divergence),
            _ => {
                let row = |flux: &Formula| {
                    Variable::GRADIENT[..dim].iter().map(|&own| self.field(&flux.derivative(own))).collect()
                };
                Diffusion::matrix(law.fluxes.iter().map(row).collect(), divergence)
            }
        };
        let by = |variable| relation.formula.derivative(variable);
        problem.advection = std::array::from_fn(|j| self.field(&(&by(Variable::GRADIENT[j]) + &slopes[j])));
        let mass = relation.slope(Variable::Ut);
        problem.mass = self.field(&mass);
        problem.reaction = self.field_with_rate(&relation.slope(Variable::U), &mass);
        problem.source = self.field_with_rate(&relation.right_side(), &(&mass * &Variable::W.into()));
        for (piece, relation) in law.conditions.iter().enumerate() {
            let (slope, right) = (relation.slope(Variable::U), relation.right_side());
            let condition = match law.problem.condition(piece) {
                Ok(Condition::Dirichlet(value)) if !value.uses_solution() => {
                    Condition::Dirichlet(self.field(&formula(value)))
                }
                Ok(Condition::Dirichlet(_)) => Condition::Dirichlet(
                    self.field(&(&Formula::from(Variable::U) - &(&relation.formula / &slope))),
                ),
                _ if slope.constant() == Some(0.0) => Condition::Neumann(self.field(&right)),
                _ => Condition::robin(self.field(&slope), self.field(&right)),
            };
            problem.set_condition(piece, condition);
        }
        (equation.shift, equation.transform) = (0.0, law.transform.clone());
        let terms = |own: &Relation| [own.slope(Variable::U), own.right_side()].map(|own| self.field(&own));
        equation.flux_terms = terms(&law.flux);
        if !law.transform.is_identity() {
            equation.value_terms = terms(&law.value);
        }
    }
}

/// The handle by which the iterate of a linearised equation is replaced.
pub struct Tangent {
    pub equation: Equation,
    iterate: Arc<RwLock<Iterate>>,
    /// For each subdomain.
    lookups: Vec<Arc<Lookup>>,
}

impl Tangent {
    /// About the initial state, on the subdomains of a frozen equation.
    pub fn new(laws: &Laws, mut equation: Equation) -> Self {
        let (iterate, mut lookups) = (Arc::<RwLock<Iterate>>::default(), Vec::new());
        for (number, law) in laws.parts.iter().enumerate() {
            let own =
                if equation.subdomains.is_empty() { &mut equation } else { &mut equation.subdomains[number] };
            let is_needed = |part: &usize| law.relations().any(|own| own.parts.contains(part));
            let lookup = Arc::new(Lookup {
                iterate: iterate.clone(),
                subdomain: own.number(),
                origin: own.origin,
                transform: law.transform.clone(),
                parts: (0..JET.len()).filter(is_needed).collect(),
                initial: law.initial_jet(),
                inside: law.equation.is_nonlinear(),
                on_pieces: law.conditions.iter().map(Relation::is_nonlinear).collect(),
            });
            lookup.impose(law, own);
            lookups.push(lookup);
        }
        Self { equation, iterate, lookups }
    }

    /// Linearises about a function, or with no patches about the initial state. The equation becomes that of a backward
    /// Euler step from it, of length 1/rate.
    pub fn set(&self, locals: Vec<Local>, time: f64, rate: f64) {
        *self.iterate.write().unwrap_or_else(PoisonError::into_inner) =
            Iterate { locals, time, rate, ..Iterate::default() };
    }

    /// Evaluates the iterate on one of its patches beforehand, for the data of these rows.
    pub fn prepare(&self, patch: usize, rows: [&Rows; 2], threads: Threads) {
        let iterate = self.iterate.read().unwrap_or_else(PoisonError::into_inner);
        if let Some(local) = iterate.locals.get(patch) {
            let lookup = &self.lookups[local.region.subdomain.unwrap_or(0)];
            let is_needed = |own: &&Functional| match own.kind {
                Kind::Dirichlet { piece } | Kind::Flux { piece } => lookup.on_pieces[piece],
                _ => lookup.inside || iterate.rate != 0.0,
            };
            let points = rows.into_iter().flat_map(|own| &own.functionals).filter(is_needed).map(|own| own.x);
            lookup.note(&iterate, local, &points.collect::<Vec<_>>(), threads);
        }
    }

    /// As [`Self::set`] for a function on a tree, which is then factored anew. Gives the operations.
    pub fn renew(
        &self,
        setup: Setup,
        tree: &mut Node,
        coefficients: &[Mat<f64>],
        (time, rate): (f64, f64),
    ) -> Result<f64, Error> {
        self.set(Local::all(tree, coefficients), time, rate);
        for (number, patch) in tree.patches().into_iter().enumerate() {
            self.prepare(number, [&patch.interior, &patch.boundary], setup.threads);
        }
        tree.renew(setup)
    }
}
