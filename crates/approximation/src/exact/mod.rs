//! The true best approximation on one rule, with as many bits as it takes.

mod lanes;
mod solve;

use rflab_core::precise::{Big, Fixed, Precision};
use rflab_core::{Threads, Wide};
use rflab_formula::Point;

use self::lanes::{Lanes, dot};
use self::solve::{ROUNDING_BITS, Solution, solve};
use crate::norms::{Jet, Norms, Problem};
use crate::refinement::{Fit, check_memory};
use crate::{Error, MAX_BITS, Result, check_time};

/// The bits below the least singular value, and below the error over the coefficients. They leave eight
/// digits after the rounding of the elimination.
const GUARD_BITS: i64 = 52;
/// An error that is still rounding with this many bits more than twice those of the matrix is taken as zero.
const ZERO_BITS: i64 = 512;

/// Starts with `bits`, and leaves there what the next rule should start with. It gives nothing if more
/// bits do not help, as when the rule has too few points to tell the columns apart.
pub(crate) fn fit(problem: &Problem, bits: &mut usize) -> Result<Option<Fit>> {
    let (rows, Problem { target, groups, .. }) = (problem.rows(), problem);
    let mut last_failure = None;
    'precision: while *bits <= MAX_BITS {
        let precision = Precision::bits(*bits);
        // The matrix, and the table of values and derivatives.
        check_memory(rows.len(), groups[0].columns.len(), 3 * precision.bytes())?;
        let (values, twos) = values(problem, &rows, precision)?;
        let mut solved: Vec<(Lanes, Solution)> = Vec::new();
        for (index, group) in groups.iter().enumerate() {
            let mut lanes = Lanes::new(group, target.dim(), target.radius, precision);
            lanes.tabulate(&rows, solved.first().map(|own| &own.0))?;
            let part = |own: &[Big]| match own {
                [here, opposite] => (here + opposite * group.parity()).scaled(-1),
                _ => own[0].clone(),
            };
            match solve(&lanes, &rows, &values.chunks(problem.signs.len()).map(part).collect::<Vec<_>>())? {
                Ok(solution) => solved.push((lanes, solution)),
                Err(step) if step < group.columns.len() && last_failure == Some((index, step)) => {
                    return Ok(None);
                }
                Err(step) => {
                    let factor = 1.25 * group.columns.len() as f64 / step.max(1) as f64;
                    (*bits, last_failure) = ((*bits as f64 * factor.min(3.0)) as usize, Some((index, step)));
                    continue 'precision;
                }
            }
        }

        let solutions = || solved.iter().map(|own| &own.1);
        let extremes = || solutions().flat_map(|own| own.extremes);
        let [largest, least] = [extremes().max_by(Wide::total_cmp), extremes().min_by(Wide::total_cmp)]
            .map(|value| value.expect("a span has a group"));
        let residual = solutions().map(|own| own.residual * own.residual).sum::<Wide>().sqrt();
        let shares = solved.iter().flat_map(|(lanes, own)| own.coefficients.iter().zip(&lanes.group.columns));
        let norm = shares.map(|(own, of)| own.to_wide().powi(2) / of.copies).sum::<Wide>().sqrt();
        let (available, for_matrix) = (precision.get() as i64, GUARD_BITS - least.exponent());
        let error_bits = if residual.is_zero() { available } else { -residual.exponent() };
        let needed = for_matrix.max(GUARD_BITS + error_bits + (norm + 1.0).exponent());
        let is_zero = needed > available && available >= 2 * for_matrix + ZERO_BITS;
        if needed > available && !is_zero {
            *bits = (needed + available / 4) as usize;
            continue;
        }
        *bits = needed.min(available) as usize;

        let rounding = if is_zero { GUARD_BITS } else { ROUNDING_BITS };
        let noise = (norm + 1.0) * Wide::new(problem.volume().sqrt(), twos + rounding - available);
        let norms = if is_zero {
            Norms { l2: Wide::ZERO, h1: Wide::ZERO, max: Wide::ZERO, singular_share: 0.0 }
        } else {
            let sums: Vec<_> =
                solved.iter().map(|(lanes, own)| Sum::new(lanes, own, twos, target.dim())).collect();
            // The formula's own steps may cancel, so it gets the guard twice.
            let formula_bits = (error_bits.max(0) + 2 * GUARD_BITS) as usize;
            problem.norms(|points, signs| {
                Threads::All
                    .map(points.len(), |i| errors(problem, &sums, points[i], signs, formula_bits))
                    .concat()
            })?
        };
        return Ok(Some(Fit {
            norms,
            coefficient_norm: norm * Wide::new(1.0, twos),
            condition: largest / least,
            rank: groups.iter().map(|group| group.columns.len()).sum(),
            noise,
        }));
    }
    Err(Error::Precision)
}

/// The formula at each row with each sign, over a power of two that takes it under 1; and that power.
fn values(problem: &Problem, rows: &[(Point, f64)], precision: Precision) -> Result<(Vec<Big>, i64)> {
    let points: Vec<Point> =
        rows.iter().flat_map(|(x, _)| problem.signs.iter().map(|sign| x.map(|x| sign * x))).collect();
    let (formula, mut values) = (&problem.target.formulas[0], Vec::new());
    for points in points.chunks(64) {
        check_time()?;
        let value = |i: usize| formula.precisely(points[i], [0.0; 3], precision.get() + GUARD_BITS as usize);
        values.extend(Threads::All.map(points.len(), value));
    }
    if let Some(i) = values.iter().position(|value| !value.to_f64().is_finite()) {
        return Err(problem.target.not_finite(points[i]));
    }
    let twos = ceiling(&values);
    Ok((values.iter().map(|value| value.scaled(-twos as i32)).collect(), twos))
}

/// The least e for which every number is under 2^e by modulus.
fn ceiling(numbers: &[Big]) -> i64 {
    numbers.iter().map(Big::to_wide).filter(|own| !own.is_zero()).map(Wide::exponent).max().unwrap_or(0)
}

/// One group's part of the approximation.
struct Sum<'a> {
    lanes: &'a Lanes<'a>,
    /// The coefficients of σ, and of σ′ for each derivative, over the power of two beside them.
    factors: Vec<(Vec<Fixed>, i32)>,
}

impl<'a> Sum<'a> {
    fn new(lanes: &'a Lanes<'a>, solution: &Solution, twos: i64, dim: usize) -> Self {
        let factors = |order: usize| {
            let pairs = solution.coefficients.iter().zip(&lanes.group.columns);
            let numbers: Vec<Big> =
                pairs.map(|(own, of)| own * if order == 0 { 1.0 } else { of.k[order - 1] }).collect();
            let scale = ceiling(&numbers) as i32;
            (lanes.precise_blocks(numbers.iter().map(|own| own.scaled(-scale))), scale + twos as i32)
        };
        Self { lanes, factors: (0..=dim).map(factors).collect() }
    }

    /// The value, and then each derivative.
    fn at(&self, x: Point) -> Vec<Big> {
        let blocks: Vec<_> = self.lanes.at(x).collect();
        let sum = |(order, (factors, twos)): (usize, &(Vec<Fixed>, i32))| {
            dot(factors.iter().zip(blocks.iter().map(|own| &own[order.min(1)])), self.lanes.precision)
                .scaled(*twos)
        };
        self.factors.iter().enumerate().map(sum).collect()
    }
}

fn errors(problem: &Problem, sums: &[Sum], x: Point, signs: &[f64], bits: usize) -> Vec<Jet> {
    let parts: Vec<_> = sums.iter().map(|sum| sum.at(x)).collect();
    let error = |sign: f64, order: usize| {
        let Some(formula) = problem.target.formulas.get(order) else { return Wide::ZERO };
        let value = formula.precisely(x.map(|x| sign * x), [0.0; 3], bits);
        let parts = problem.groups.iter().zip(&parts);
        parts.fold(value, |rest, (group, part)| rest - &part[order] * group.reflection(sign)[order]).to_wide()
    };
    signs.iter().map(|&sign| std::array::from_fn(|order| error(sign, order))).collect()
}
