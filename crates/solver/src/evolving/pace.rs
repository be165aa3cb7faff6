//! The longest step that the dynamics allow.
//!
//! An L-stable method damps every mode that its step does not resolve: also one that grows, and one that travels. Two
//! runs would then agree, and both be wrong. So those modes limit the step, whatever the estimate says.

use rflab_formula::{Formula, Variable};

use crate::assemble::Setup;
use crate::factor::Node;
use crate::functional::Kind;
use crate::law::{Law, Laws, Moment, Sites};

/// The longest step, times a rate of growth. At 1 a step errs by 1e-3, and at 4 the stages are singular.
const GROWTH: f64 = 1.0;
/// The longest step, times the frequency of a travelling wave. The run with half the steps then loses 1e-4 of the wave
/// in each, so that it still shows what this one has lost.
const PHASE: f64 = 2.0;
/// A wave that decays by more than e to this power between two outputs is gone in truth too.
const DECAYED: f64 = 25.0;
/// No mode has a lower wavenumber than this, over the domain's radius.
const LEAST_WAVENUMBER: f64 = 1.0;

/// The formulas of one subdomain that set its pace.
struct Rates {
    /// −∂(c u − f)/∂u over the mass: by the maximum principle, no mode grows faster for the equation's sake.
    growth: Formula,
    /// The square of the speed of transport.
    speed: Formula,
    /// The mean of the diffusion's diagonal, and the mass.
    diffusion: Formula,
    mass: Formula,
    /// For each piece, the α of its linearised condition.
    alphas: Vec<Formula>,
}

pub struct Pace(Vec<Rates>);

impl Pace {
    pub fn of(laws: &Laws) -> Self {
        let rates = |law: &Law| {
            let (dim, mass) = (law.problem.domain.dim(), law.equation.formula.derivative(Variable::Ut));
            let (lower, factor) = (&law.transport + &law.kinetics, law.transform.factor());
            let velocity = Variable::GRADIENT.map(|own| &(&lower.derivative(own) * &factor) / &mass);
            let diagonal = (0..dim).filter_map(|i| law.problem.diffusion.entry(i, i)?.to_formula());
            Rates {
                growth: &(&law.kinetics.derivative(Variable::U) * &(-1.0).into()) / &mass,
                speed: velocity.iter().map(|own| own * own).sum(),
                diffusion: &(&diagonal.sum::<Formula>() * &factor) / &(dim as f64).into(),
                alphas: law.conditions.iter().map(|own| own.formula.derivative(Variable::U)).collect(),
                mass,
            }
        };
        Self(laws.parts.iter().map(rates).collect())
    }

    /// For a state with these jets at this time, in a span of this length between outputs.
    pub fn longest_step(
        &self,
        setup: Setup,
        tree: &Node,
        sites: &Sites,
        jets: &[f64],
        [time, span]: [f64; 2],
    ) -> f64 {
        let (moment, radius, mut rate) =
            (Moment { time, ..Moment::default() }, setup.equation.radius(), 0.0f64);
        for (patch, blocks) in tree.patches().into_iter().zip(sites.blocks.chunks(3)) {
            let (rates, fractions) =
                (&self.0[patch.region.subdomain.unwrap_or(0)], &patch.interior.root_fractions);
            let thickness = patch.region.thickness(setup.equation.dim());
            let inside = |formula: &Formula| blocks[0].evaluate(formula, 0..blocks[0].len(), jets, moment);
            // Near a corner a gradient may be unbounded, and yet do little.
            let full = fractions.iter().copied().fold(0.0, f64::max);
            let shares = || fractions.iter().map(|own| (own / full).powi(2));
            if rates.growth.constant().is_none_or(|own| own > 0.0) {
                let growths = inside(&rates.growth).into_iter().zip(shares());
                rate = growths.map(|(growth, share)| growth * share / GROWTH).fold(rate, f64::max);
            }
            if rates.speed.constant() != Some(0.0) {
                let [speeds, diffusions, masses] = [&rates.speed, &rates.diffusion, &rates.mass].map(inside);
                for (i, share) in shares().enumerate() {
                    let surviving = (DECAYED * masses[i] / (diffusions[i] * span)).sqrt();
                    let wavenumber = surviving.min(patch.resolution.degree as f64 / (2.0 * thickness));
                    if wavenumber * radius > LEAST_WAVENUMBER {
                        rate = rate.max(speeds[i].sqrt() * share * wavenumber / PHASE);
                    }
                }
            }
            for (rows, kind) in &blocks[1].runs {
                let Kind::Flux { piece } = *kind else { continue };
                if rates.alphas[piece].constant().is_none_or(|own| own < 0.0) {
                    let [alphas, diffusions, masses] = [&rates.alphas[piece], &rates.diffusion, &rates.mass]
                        .map(|formula| blocks[1].evaluate(formula, rows.clone(), jets, moment));
                    // A gain through the boundary feeds a layer of the depth a/|α|, or all of a thinner domain.
                    let depth = setup.equation.domain.bounds().half_widths()[..setup.equation.dim()].to_vec();
                    let whole: f64 = depth.iter().map(|own| 1.0 / own).sum();
                    let growth =
                        |i: usize| -alphas[i].min(0.0) * (-alphas[i] / diffusions[i] + whole) / masses[i];
                    rate = (0..rows.len()).map(|i| growth(i) / GROWTH).fold(rate, f64::max);
                }
            }
        }
        1.0 / rate
    }
}
