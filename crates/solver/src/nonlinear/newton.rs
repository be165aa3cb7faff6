//! The damped Gauss-Newton iteration on one tree (Deuflhard, *Newton Methods for Nonlinear Problems*, chapters 3 and 4).
//!
//! With the factor of J = F′(u), the step is δ = −J⁺F(u). The damping λ is halved until the next step by the same
//! factor, from u + λδ, is shorter: the natural monotonicity test. Lengths are those of values, never of coefficients.

use rflab_core::dense::Mat;
use rflab_core::progress::time_is_up;

use crate::approximation::Local;
use crate::assemble::{Setup, Site};
use crate::estimate::stability_constant;
use crate::factor::Node;
use crate::functional::Kind;
use crate::law::{Moment, Sites, Tangent};
use crate::norms::{norm, relative};
use crate::outcome::{Error, TRUSTED};

/// The most factorisations. From far above, each step lowers the argument of an exponential by about 1.
const MOST_FACTORS: usize = 60;
/// With a smaller damping the iteration has stalled, as it does where J is singular. A lower one takes longer to fail.
const LEAST_DAMPING: f64 = 1e-3;
/// Steps with the old factor go on while each is this much shorter than the last. A new factor costs dozens of them.
const CONTRACTION: f64 = 0.5;
const MOST_REPLAYS: usize = 25;
/// A step under this many times the fit's residual changes nothing, since the estimate is over ten times that residual.
/// With 0.3, Scherk's surface never converges: each new factor moves the fit by about its residual.
const UNDER_MISFIT: f64 = 5.0;
/// Nor does one under this fraction of the estimate, if a new factor has not shortened it.
const UNDER_ESTIMATE: f64 = 0.1;
/// The steps in pseudo-time: the first rate, over that of diffusion across the domain, its fall, and their number.
/// They end where diffusion through a Biot number of 1e-7 would.
const PSEUDO_TIME: (f64, f64, usize) = (30.0, 5.0, 13);
/// The length of the steps of a second difference, relative to u. Rounding counts by its inverse square.
const DIFFERENCE: f64 = 1e-3;
/// The inverse iterations towards the mode in which J is nearest to singular.
const INVERSE_ITERATIONS: usize = 3;

/// A function on the tree.
#[derive(Clone)]
pub struct State {
    pub coefficients: Vec<Mat<f64>>,
    pub jets: Vec<f64>,
}

impl State {
    pub fn new(sites: &Sites, coefficients: Vec<Mat<f64>>) -> Self {
        Self { jets: sites.jets(&coefficients), coefficients }
    }

    fn towards(&self, sites: &Sites, fraction: f64, other: &Self) -> Self {
        if fraction == 1.0 {
            return other.clone();
        }
        let patches = self.coefficients.iter().zip(&other.coefficients);
        Self::new(sites, patches.map(|(a, b)| a + (b - a) * fraction).collect())
    }
}

pub struct Newton<'a, 'b> {
    pub setup: Setup<'a>,
    pub tangent: &'a Tangent,
    pub sites: &'b Sites<'a>,
    pub tree: &'b mut Node,
    /// The relative length of a step that ends the iteration.
    pub goal: f64,
    /// The operations of its factorisations.
    pub work: f64,
}

impl Newton<'_, '_> {
    pub fn renew(&mut self, state: &State, rate: f64) -> Result<(), Error> {
        self.work += self.tangent.renew(self.setup, self.tree, &state.coefficients, (0.0, rate))?;
        Ok(())
    }

    /// If the old factors have brought the iteration to its end: makes this state the iterate, with no new ones.
    pub fn keep_factors(&mut self, state: &State) -> bool {
        let (.., is_short) = self.step(state, Moment::default());
        if is_short {
            self.tangent.set(Local::all(self.tree, &state.coefficients), 0.0, 0.0);
            self.tree.set_data(self.sites.right_sides(self.tree, &state.jets, Moment::default()));
        }
        is_short
    }

    /// Where a whole step leads, its length, and whether that is short enough to end with.
    fn step(&self, state: &State, moment: Moment) -> (State, f64, bool) {
        let (coefficients, misfit) = self.sites.step(self.tree, &state.jets, moment);
        let next = State::new(self.sites, coefficients);
        let changes = self.sites.values(&next.jets).zip(self.sites.values(&state.jets)).map(|(a, b)| a - b);
        let enough = (self.goal * self.sites.size(&state.jets)).max(UNDER_MISFIT * misfit);
        let is_short = self.sites.distance(&next.jets, &state.jets) <= enough && enough.is_finite();
        let length = relative(norm(changes), 1.0);
        (next, length, is_short)
    }

    /// Whether the step from a state is far under the error of the fit. With many singular functions, each new factor
    /// moves the fit by that much.
    fn is_noise(&self, state: &State, moment: Moment) -> bool {
        let (coefficients, misfit) = self.sites.step(self.tree, &state.jets, moment);
        let distance = self.sites.distance(&self.sites.jets(&coefficients), &state.jets);
        distance <= TRUSTED * self.sites.size(&state.jets)
            && distance <= UNDER_ESTIMATE * stability_constant(self.setup, self.tree, &[]) * misfit
    }

    /// Iterates from a state about which the tree is linearised, and leaves the tree so. Says whether it converged.
    pub fn converge(&mut self, state: &mut State, moment: Moment) -> Result<bool, Error> {
        let (mut damping, mut last) = (1.0f64, f64::INFINITY);
        for _ in 0..MOST_FACTORS {
            let (whole, length, is_short) = self.step(state, moment);
            let has_stalled = length > CONTRACTION * std::mem::replace(&mut last, length);
            let is_short = is_short || has_stalled && self.is_noise(state, moment);
            if is_short || time_is_up() {
                return Ok(is_short);
            }
            damping = (4.0 * damping).min(1.0);
            *state = loop {
                let trial = state.towards(self.sites, damping, &whole);
                let after = self.step(&trial, moment);
                if length.is_finite() && after.1 <= (1.0 - damping / 4.0) * length {
                    let trial =
                        if damping == 1.0 { self.replay(trial, length, after, moment) } else { trial };
                    match self.renew(&trial, moment.rate) {
                        // A formula has no value there, or the diffusion is not positive.
                        Err(Error::Problem(_)) => self.renew(state, moment.rate)?,
                        other => break other.map(|()| trial)?,
                    }
                }
                damping /= 2.0;
                if damping < LEAST_DAMPING {
                    return Ok(false);
                }
            };
        }
        Ok(false)
    }

    /// Goes on with the old factor for as long as that pays. `length` is that of the step to the state, and `ahead`
    /// the step from it.
    pub fn replay(
        &self,
        mut state: State,
        mut length: f64,
        mut ahead: (State, f64, bool),
        moment: Moment,
    ) -> State {
        for _ in 0..MOST_REPLAYS {
            let (next, own, is_short) = ahead;
            if is_short {
                return next;
            }
            ahead = self.step(&next, moment);
            if own > CONTRACTION * length || ahead.1 > own {
                break;
            }
            (state, length) = (next, own);
        }
        state
    }

    /// Brings a state nearer to the solution, with a factor that was made about another.
    pub fn polish(&self, state: State) -> State {
        let ahead = self.step(&state, Moment::default());
        self.replay(state, f64::MAX, ahead, Moment::default())
    }

    /// Follows the evolution towards a steady state, in ever longer backward Euler steps (Kelley and Keyes, SIAM J.
    /// Numer. Anal. 35, 1998). Their J is regular even where the steady one is not, as with a u⁴ law at u = 0.
    pub fn relax(&mut self, state: &mut State, diffusion_rate: f64) -> Result<bool, Error> {
        let (first, fall, count) = PSEUDO_TIME;
        for rate in (0..count).map(|k| diffusion_rate * first / fall.powi(k as i32)) {
            self.renew(state, rate)?;
            let (before, mut next) = (state.jets.clone(), state.clone());
            if !self.converge(&mut next, Moment { rate, known: &before, ..Moment::default() })? {
                break;
            }
            *state = next;
        }
        self.renew(state, 0.0)?;
        self.converge(state, Moment::default())
    }

    /// Kantorovich's ω = max |J⁺F″(u)[v, v]|, for directions v with a peak of 1: the response to a source, and the mode
    /// that inverse iteration finds from it. At a fold that mode is the null vector.
    pub fn curvature(&self, state: &State) -> f64 {
        let (sites, moment) = (self.sites, Moment::default());
        let step = |jets: &[f64]| sites.jets(&sites.step(self.tree, jets, moment).0);
        let response = |source: &(dyn Fn(Site) -> f64 + Sync)| {
            let right = |site: Site, _| if site.kind() == Kind::Equation { source(site) } else { 0.0 };
            let coefficients = self.tree.coefficients(self.tree.solve(1, right, self.setup.threads));
            let jets = sites.changes(&state.jets, &coefficients);
            let size = sites.size(&jets);
            jets.into_iter().map(|own| own / size).collect::<Vec<_>>()
        };
        // The tilt excites a mode that is odd on a symmetric domain.
        let (center, radius) = (self.setup.equation.domain.bounds().center(), self.setup.equation.radius());
        let first = response(&|site| {
            let x = site.rows.functionals[site.index].x;
            1.0 + (0..3).map(|axis| (x[axis] - center[axis]) / radius / (2 + axis) as f64).sum::<f64>()
        });
        let mode = (0..INVERSE_ITERATIONS).fold(first.clone(), |last, _| {
            response(&|site| sites.blocks[Sites::block_of(site)].values(&last)[site.index])
        });
        let (middle, length) = (step(&state.jets), DIFFERENCE * sites.size(&state.jets));
        let along = |direction: Vec<f64>| {
            let moved =
                |sign: f64| state.jets.iter().zip(&direction).map(|(u, v)| u + sign * length * v).collect();
            let [above, below] = [1.0, -1.0].map(moved).map(|jets: Vec<f64>| step(&jets));
            let mean: Vec<_> = above.iter().zip(below).map(|(a, b)| (a + b) / 2.0).collect();
            relative(2.0 * sites.distance(&mean, &middle) / length, length)
        };
        if length == 0.0 { 0.0 } else { along(first).max(along(mode)) }
    }
}
