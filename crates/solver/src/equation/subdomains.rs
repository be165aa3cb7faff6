//! A problem with materials, slits or periodic sides, as one equation for each subdomain.

use rflab_problem::geometry::{Point, Side, distance};
use rflab_problem::{Condition, Error, Problem, Subproblem};

use super::Equation;
use crate::options::Options;

/// The most by which the rows of a subdomain are weighted up. Beyond it, the others' would be lost in rounding.
const MOST_CONTRAST: f64 = 1e12;

/// How a subdomain belongs to the whole.
#[derive(Clone, Debug)]
pub struct Membership {
    /// Its place in [`Equation::subdomains`].
    pub number: usize,
    pub material: Option<usize>,
    /// For each piece of its boundary.
    pub sides: Vec<Side>,
    /// A point well inside it.
    pub inside: Point,
    /// How many times better it conducts than its best way to where u is held. A metal in an insulator takes its
    /// level from the net flux, so a leak in it does that many times the harm.
    pub contrast: f64,
}

impl Equation {
    pub(super) fn divided(problem: &Problem, homogeneous: bool) -> Result<Self, Error> {
        problem.check()?;
        problem.check_linear()?;
        Self::from_parts(problem, problem.subproblems()?, homogeneous)
    }

    /// The equation of a problem that has these subproblems.
    pub fn from_parts(
        problem: &Problem,
        subproblems: Vec<Subproblem>,
        homogeneous: bool,
    ) -> Result<Self, Error> {
        let bounds = problem.domain.bounds();
        let flattened = if subproblems.is_empty() { problem.clone() } else { problem.flattened() };
        let mut whole =
            Self { periodic: problem.periodic(), ..Self::undivided(flattened, bounds, homogeneous)? };
        for (number, Subproblem { problem, sides, material, inside }) in subproblems.into_iter().enumerate() {
            let membership =
                Some(Membership { number, material, sides, inside: whole.local(inside), contrast: 1.0 });
            whole.subdomains.push(Self { membership, ..Self::undivided(problem, bounds, homogeneous)? });
        }
        for (contrast, own) in contrasts(&whole.subdomains).into_iter().zip(&mut whole.subdomains) {
            own.membership.iter_mut().for_each(|own| own.contrast = contrast);
        }
        Ok(whole)
    }

    /// The plain method has one space on all of a domain, unless the problem cannot be stated so.
    pub fn for_method(mut self, problem: &Problem, options: &Options) -> Self {
        if options.plain.is_some() && !problem.needs_subproblems() {
            self.subdomains.clear();
        }
        self
    }

    /// The subdomains, or this equation alone if it has none.
    pub fn parts(&self) -> &[Self] {
        if self.subdomains.is_empty() { std::slice::from_ref(self) } else { &self.subdomains }
    }

    /// The equation on a subdomain. That of a subdomain gives itself.
    pub fn on(&self, subdomain: Option<usize>) -> &Self {
        subdomain.and_then(|number| self.subdomains.get(number)).unwrap_or(self)
    }

    /// Its place among the subdomains, if it is one.
    pub fn number(&self) -> Option<usize> {
        self.membership.as_ref().map(|own| own.number)
    }

    /// The subdomain and the piece that are joined to a piece.
    pub fn twin(&self, piece: usize) -> Option<(usize, usize)> {
        self.membership.as_ref()?.sides[piece].twin
    }

    /// Whether a piece only serves the division, as the extension of a slit does.
    pub fn is_extension(&self, piece: usize) -> bool {
        self.membership.as_ref().is_some_and(|own| own.sides[piece].curve.is_none())
    }

    /// The piece of the whole domain's boundary on which a piece lies.
    pub fn whole_piece(&self, piece: usize) -> Option<usize> {
        self.membership.as_ref().map_or(Some(piece), |own| own.sides[piece].piece)
    }

    /// As in [`Membership`].
    pub fn contrast(&self) -> f64 {
        self.membership.as_ref().map_or(1.0, |own| own.contrast)
    }

    /// Gives the subdomains the shift, the wells and the tails of the whole.
    pub fn inform_subdomains(&mut self) {
        for own in &mut self.subdomains {
            let is_near = |well: &&super::Well| well.bounds.gap(&own.domain.bounds()) == 0.0;
            own.wells = self.wells.iter().filter(is_near).copied().collect();
            (own.shift, own.tails) = (self.shift, self.tails.clone());
        }
    }

    /// The mean of the diffusion's diagonal, well inside a subdomain.
    pub fn typical_diffusion(&self) -> f64 {
        let x = self.membership.as_ref().map_or(self.domain.bounds().center(), |own| own.inside);
        let matrix = self.problem.diffusion.at(self.global(x), self.dim());
        (0..3).map(|i| matrix[i][i]).sum::<f64>() / self.dim() as f64
    }

    /// The diffusion that would hold u as firmly as a subdomain's own conditions and reaction do.
    fn grounding(&self) -> f64 {
        let of_piece = |piece: usize| {
            let (x, normal) = self.problem.domain.pieces()[piece].surface.middle();
            match self.problem.condition(piece) {
                Ok(Condition::Dirichlet(_)) => f64::INFINITY,
                Ok(Condition::Robin { alpha, .. }) => alpha.on_boundary(x, normal).abs() * self.radius(),
                _ => 0.0,
            }
        };
        let x = self.membership.as_ref().map_or([0.0; 3], |own| self.global(own.inside));
        let by_reaction = self.problem.reaction.at(x).abs() * self.domain.bounds().radius().powi(2);
        (0..self.domain.pieces().len()).map(of_piece).fold(by_reaction, f64::max)
    }

    /// The subdomain that holds a point, or is nearest to it.
    pub fn subdomain_at(&self, x: Point) -> Option<usize> {
        let holds = |own: &Self| own.domain.bounds().contains(x) && own.domain.encloses(x);
        self.subdomains.iter().position(holds).or_else(|| {
            let gaps = self.subdomains.iter().map(|own| distance(own.domain.nearest(x).x, x));
            gaps.enumerate().min_by(|a, b| a.1.total_cmp(&b.1)).map(|own| own.0)
        })
    }
}

/// Each subdomain's diffusion, over the least one along its best path to the ground: a widest-path problem.
fn contrasts(subdomains: &[Equation]) -> Vec<f64> {
    let diffusions: Vec<_> = subdomains.iter().map(Equation::typical_diffusion).collect();
    let mut held: Vec<_> =
        subdomains.iter().zip(&diffusions).map(|(own, a)| a.min(own.grounding())).collect();
    if held.iter().all(|own| *own == 0.0) {
        // The pin of a pure Neumann problem lies in the best conductor.
        let best = (0..held.len()).max_by(|&a, &b| diffusions[a].total_cmp(&diffusions[b]));
        best.into_iter().for_each(|best| held[best] = diffusions[best]);
    }
    let mut pending: Vec<_> = (0..held.len()).collect();
    while let Some(number) = pending.pop() {
        let twins =
            (0..subdomains[number].domain.pieces().len()).filter_map(|piece| subdomains[number].twin(piece));
        for (other, _) in twins {
            if held[number].min(diffusions[other]) > held[other] {
                held[other] = held[number].min(diffusions[other]);
                pending.push(other);
            }
        }
    }
    let ratios: Vec<_> = diffusions.iter().zip(&held).map(|(a, held)| a / held).collect();
    let least = ratios.iter().copied().fold(f64::INFINITY, f64::min);
    ratios
        .iter()
        .map(|ratio| {
            Some(ratio / least).filter(|own| own.is_normal()).unwrap_or(1.0).clamp(1.0, MOST_CONTRAST)
        })
        .collect()
}
