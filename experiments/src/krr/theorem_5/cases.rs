//! The cases of Theorem 5, their controls, and one trial of each.

use anyhow::{Result, ensure};
use rflab_core::random::Stream;
use rflab_regression::circle::Circle;
use rflab_regression::ridge::{Target, Task, Torus};
use rflab_regression::scales::{Index, penalty};
use serde::{Deserialize, Serialize};

use crate::krr::laws::log_slope;

/// For each size, the parts of the error.
pub type Record = Vec<[f64; 4]>;
pub const RISK: usize = 0;
pub const BIAS: usize = 1;
pub const VARIANCE: usize = 2;
/// The risk with the λₙ of ε > 0.
pub const PAPER_RISK: usize = 3;

/// Small samples are cheap and noisy, so a trial repeats them up to this many points, or times.
const REPEATED: [usize; 2] = [1 << 15, 12];

#[derive(Clone, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Case {
    name: String,
    k: u32,
    s: f64,
    dim: usize,
    phi: Index,
    /// Of the target.
    octaves: usize,
    /// The sizes are 2¹⁰, 2¹², …, up to this power of two.
    log2_points: u32,
}

/// A case or a control, ready to run. Its name alone keys its trials.
#[derive(Serialize)]
pub struct Plan {
    pub name: String,
    /// What a control claims, and of which part of the error.
    #[serde(skip)]
    pub control: Option<(&'static str, usize)>,
    #[serde(skip)]
    pub epsilon: f64,
    #[serde(skip)]
    pub sizes: Vec<usize>,
    /// For each size, λₙ for ε = 0 and for `epsilon`.
    #[serde(skip)]
    pub lambdas: Vec<[f64; 2]>,
    #[serde(skip)]
    phi: Index,
    #[serde(skip)]
    task: Task,
}

/// The cases, then two controls on the first, and one on the first whose density vanishes.
pub fn plans(cases: &[Case]) -> Result<Vec<Plan>> {
    let mut plans = cases.iter().map(|case| Plan::new(case, case.phi, None)).collect::<Result<Vec<_>>>()?;
    let mut control = |case: &Case, name: &str, factor: f64, growth, control| -> Result<()> {
        let case = Case { name: name.into(), log2_points: case.log2_points.min(18), ..case.clone() };
        let target = Index { power: factor * case.phi.power, ..case.phi };
        plans.push(Plan { control: Some(control), ..Plan::new(&case, target, growth)? });
        Ok(())
    };
    control(
        &cases[0],
        "rougher-target",
        0.6,
        None,
        ("the bias follows φ(λₙ) for a target outside the scale of φ", BIAS),
    )?;
    control(
        &cases[0],
        "smoother-target",
        2.0,
        None,
        ("the bias follows φ(λₙ) for a target in the scale of φ²", BIAS),
    )?;
    if let Some(case) = cases.iter().find(|case| case.k > 0) {
        let statement =
            "the variance follows φ(λₙ) under a vanishing density, with Lemma 1's s(n) = n^(2k+1)";
        control(case, "printed-growth", 1.0, Some(f64::from(2 * case.k + 1)), (statement, VARIANCE))?;
    }
    Ok(plans)
}

impl Plan {
    fn new(case: &Case, target: Index, growth: Option<f64>) -> Result<Self> {
        let Case { name, k, s, dim, phi, octaves, log2_points } = case.clone();
        let torus = Torus { circle: Circle { k, s }, dim };
        let task = Task::new(torus, Target::new(torus, target, octaves)?);
        ensure!(k == 0 || dim == 1, "{name}: a density that vanishes needs dim = 1");
        ensure!((14..=26).contains(&log2_points), "{name}: `log2_points` must be from 14 to 26");
        let alpha = dim as f64 * torus.circle.embedding_exponent();
        let is_admissible = alpha < phi.power && phi.power < 1.0 && (0.0..=4.0).contains(&phi.log_power);
        ensure!(
            is_admissible,
            "{name}: φ needs a power between {alpha} and 1 (Assumption 1), and a `log_power` from 0 to 4"
        );
        let (gamma, epsilon) =
            (growth.unwrap_or(torus.circle.growth_exponent()), (0.8 * (phi.power / alpha - 1.0)).min(0.5));
        let sizes: Vec<usize> = (10..=log2_points).step_by(2).map(|bits| 1 << bits).collect();
        let rule = |n: usize, epsilon: f64| {
            penalty(
                n as f64,
                |t| phi.at(t),
                |t| libm::pow(t, alpha * (1.0 + epsilon)),
                |m| libm::pow(m, gamma),
            )
        };
        let lambdas = sizes.iter().map(|&n| [rule(n, 0.0), rule(n, epsilon)]).collect();
        Ok(Self { name, control: None, epsilon, sizes, lambdas, phi, task })
    }

    /// φ(λₙ) at one size, for both ε.
    pub fn bound(&self, size: usize) -> [f64; 2] {
        self.lambdas[size].map(|lambda| self.phi.at(lambda))
    }

    /// The slope of φ(λₙ) in n, for both ε.
    pub fn bound_slopes(&self) -> [f64; 2] {
        [0, 1].map(|rule| {
            log_slope(self.sizes.iter().enumerate().map(|(i, &n)| (n as f64, self.bound(i)[rule])))
        })
    }

    pub fn trial(&self, stream: &mut Stream) -> Result<Record> {
        let at_size = |(&n, lambdas): (&usize, &[f64; 2])| {
            let (repeats, mut means) = ((REPEATED[0] / n).clamp(1, REPEATED[1]), [0.0; 4]);
            for _ in 0..repeats {
                let errors = self.task.errors(n, 1.0, lambdas, stream)?;
                let parts = [errors[0].risk(1.0), errors[0].bias, errors[0].variance, errors[1].risk(1.0)];
                means.iter_mut().zip(parts).for_each(|(mean, part)| *mean += part / repeats as f64);
            }
            Ok(means)
        };
        self.sizes.iter().zip(&self.lambdas).map(at_size).collect()
    }
}
