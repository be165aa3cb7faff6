//! Prolate spheroidal wave functions of order zero.
//!
//! ψₙ solves −((1 − x²)ψ′)′ + c²x²ψ = χₙψ on (−1, 1), has unit norm there, and near 0 has the sign of
//! the Legendre polynomial Pₙ. It is also the eigenfunction of the kernel sin(c(x − y))/(π(x − y)) for
//! the eigenvalue μₙ. The method is that of Osipov, Rokhlin and Xiao, *Prolate Spheroidal Wave Functions
//! of Order Zero*: μₙ follows from the first Legendre coefficient of ψₙ.

mod lanes;
mod matrix;
mod twisted;

use std::f64::consts::PI;

use rflab_core::double_double::DoubleDouble;
use rflab_core::progress::{Stage, time_is_up};
use rflab_core::simd::vectorised;
use rflab_core::{Threads, Wide, dense};

use crate::error::{Error, Result, require};
use lanes::{Group, Lanes, WIDTH};
use matrix::{Block, Recurrence, estimate};
use twisted::Twisted;

/// Functions are found in ascending batches of this many, each with work for 64 threads.
const BATCH: usize = 64 * WIDTH;

/// One prolate function.
#[derive(Clone, Debug, PartialEq)]
pub struct Prolate {
    /// χₙ, the eigenvalue of the differential operator.
    pub chi: f64,
    /// μₙ, the fraction of its energy that a function of band c can have in (−1, 1).
    pub mu: Wide,
    /// ψₙ at the points that were asked for.
    pub values: Vec<f64>,
}

impl Prolate {
    /// The largest c.
    pub const MAX_BAND: f64 = 1e5;
    /// The most functions.
    pub const MAX_COUNT: usize = 200_000;

    /// A bound on the relative error of μₙ: one rounding for each Legendre degree, adding up like a random
    /// walk. χₙ and the values of ψₙ are right to the last bit or two.
    pub fn error(c: f64, n: usize) -> f64 {
        2e-15 + 6e-16 * c.hypot(n as f64).sqrt()
    }

    /// The functions n = 0, …, count − 1, with their values at some points of [−1, 1].
    ///
    /// The time is of the order count · √χ · (1 + points), where χ < count² + c². If [`time_is_up`],
    /// only the first functions are given.
    pub fn sequence(c: f64, count: usize, points: &[f64], threads: Threads) -> Result<Vec<Self>> {
        require((1e-100..=Self::MAX_BAND).contains(&c), "c", c, "from 1e-100 to 1e5")?;
        let counts = 1..=Self::MAX_COUNT;
        require(counts.contains(&count), "count", count as f64, format!("from 1 to {}", counts.end()))?;
        points.iter().try_for_each(|&x| require(x.abs() <= 1.0, "x", x, "from -1 to 1"))?;
        let table = (estimate(c, count).sqrt() + 11.0 * c.sqrt()) * points.len() as f64;
        if table > 1e7 || table * count as f64 > 5e10 {
            let size = points.len();
            return Err(Error::TooLarge(format!(
                "{count} functions at {size} points are past the limit: ask for fewer at a time"
            )));
        }

        let recurrence = Recurrence::new(c, count);
        let tables = Tables {
            centre: recurrence.at_centre(),
            points: threads.map(points.len(), |point| recurrence.values(points[point])),
        };
        let blocks = [0, 1].map(|parity| Block::new(c, &recurrence, parity));
        let (stage, mut functions) = (Stage::new("prolate functions", count), Vec::with_capacity(count));
        while functions.len() < count && (functions.is_empty() || !time_is_up()) {
            let (start, batch) = (functions.len(), BATCH.min(count - functions.len()));
            let groups = threads.map(2 * batch.div_ceil(2 * WIDTH), |group| {
                let first = start + group / 2 * 2 * WIDTH + group % 2;
                let last = first + count.saturating_sub(first + 1) / 2 * 2;
                let orders = std::array::from_fn(|lane| (first + 2 * lane).min(last));
                vectorised(
                    #[inline(always)]
                    || solve(c, &blocks[group % 2], orders, &tables),
                )
            });
            let groups: Vec<_> =
                groups.into_iter().collect::<Option<_>>().ok_or(dense::Error::NoConvergence)?;
            functions.extend((0..batch).map(|n| groups[n / (2 * WIDTH) * 2 + n % 2][n / 2 % WIDTH].clone()));
            stage.advance(batch);
        }
        Ok(functions)
    }
}

/// Legendre polynomials by degree.
struct Tables {
    centre: Vec<DoubleDouble>,
    points: Vec<Vec<DoubleDouble>>,
}

/// The functions of these ascending orders, or `None` if the iteration missed one of them.
#[inline(always)]
fn solve(c: f64, block: &Block, orders: [usize; WIDTH], tables: &Tables) -> Option<Vec<Prolate>> {
    let guesses = Lanes::from_fn(|lane| estimate(c, orders[lane]));
    let twists: [usize; WIDTH] = std::array::from_fn(|lane| block.peak(orders[lane], guesses.0[lane]));
    let window = block.window((guesses.0[0], twists[0]), (guesses.0[WIDTH - 1], twists[WIDTH - 1]))?;
    // About the distance to the next eigenvalue, or χ itself where that is less.
    let scales = Lanes::from_fn(|lane| (c + orders[lane] as f64).min(guesses.0[lane] + c * c));

    // The entries are of size c² and the gaps of size c, so doubles alone would lose log₁₀ c digits.
    let rough = refine(&mut Twisted::new(block, twists, window.clone()), guesses, scales, 1e-4)?;
    let start = DoubleDouble::gather(|lane| DoubleDouble::exact(rough.0[lane]));
    let chi = refine(&mut Twisted::new(block, twists, window.clone()), start, scales, 3e-9)?;
    let mut vectors = Twisted::new(block, twists, 0..window.end);
    let below = vectors.factor(chi).below;
    if (0..WIDTH).any(|lane| below.0[lane] != (orders[lane] / 2) as f64) {
        return None;
    }

    let (centre, first) = (vectors.combine(&tables.centre, &window).high, vectors.first_entries());
    // μ = c |λ|²/2π, where the Fourier eigenvalue λ is √2 v₀/ψ(0), or c √(2/3) v₀/ψ′(0) for odd n.
    let factor = Wide::from(c / PI) * if block.parity == 0 { 1.0 } else { c * c / 3.0 };
    let function = |lane: usize| {
        let mu = factor * (first[lane] / centre.0[lane]).powi(2);
        Prolate { chi: chi.high.0[lane], mu: if mu > Wide::ONE { Wide::ONE } else { mu }, values: vec![] }
    };
    let mut functions: Vec<Prolate> = (0..WIDTH).map(function).collect();
    if !tables.points.is_empty() {
        let squares = vectors.squared_norm(&window);
        let norms = DoubleDouble::gather(|lane| {
            let norm = DoubleDouble { high: squares.high.0[lane], low: squares.low.0[lane] }.sqrt();
            if (centre.0[lane] > 0.0) == (orders[lane] % 4 < 2) { norm } else { -norm }
        });
        for table in &tables.points {
            let values = (vectors.combine(table, &window) / norms).high.0;
            functions.iter_mut().zip(values).for_each(|(function, value)| function.values.push(value));
        }
    }
    Some(functions)
}

/// Rayleigh's iteration, until a step is below `tolerance` · `scales`. What is left is that step squared.
#[inline(always)]
fn refine<T: Group>(vectors: &mut Twisted<T>, mut shifts: T, scales: Lanes, tolerance: f64) -> Option<T> {
    for _ in 0..20 {
        let steps = vectors.factor(shifts).correction;
        // A pivot of exactly zero gives no step: move off it.
        let steps =
            Lanes::from_fn(|lane| if steps.0[lane].is_nan() { 1e-3 * scales.0[lane] } else { steps.0[lane] });
        shifts = shifts + T::gather(|lane| DoubleDouble::exact(steps.0[lane]));
        if (steps / scales).0.iter().all(|step| step.abs() < tolerance) {
            return Some(shifts);
        }
    }
    None
}
