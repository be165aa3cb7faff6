//! The worst error of the strong form over each class of Table 1.

use anyhow::Context;
use rflab_core::dense::{Mat, singular_values};
use rflab_core::statistics::slope;
use rflab_features::{Form, Sampler};
use rflab_lab::prelude::*;
use rflab_pde::problem::{Condition, Problem};
use rflab_pde::variational::{Factor, Functions, Grid, Polynomials, StrongForm, Sums};
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure};

use crate::approximation::laws::{self, Exponent};
use crate::pde::models::{ball, symmetric_operator};
use crate::pde::spaces::{Family, ROUNDING};

const THETA: f64 = 0.5;
const DELTA: f64 = 0.1;

/// The unit ball of a kernel's Hilbert space on (−1, 1)ᵈ, with the sizes M to try.
#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Class {
    name: String,
    dim: usize,
    measure: Measure,
    cut_off: f64,
    sizes: Vec<usize>,
    /// How many draws of N features, and of M features, each size has.
    seeds: [usize; 2],
}

#[derive(Record)]
pub struct Case {
    /// The class of the solutions.
    target_class: String,
    /// The dimension d.
    dim: usize,
    /// The effective dimension M.
    m: usize,
    /// The number of features: Theorem 3.2's N, or M.
    features: usize,
    /// The least worst H² error that any space of dimension M has.
    #[column(digits = 2, floor = 1e-8)]
    width: f64,
    /// What the theorems promise for N features: C × 16√λ × the norm of ℋ^θ → H².
    #[column(digits = 3)]
    bound: f64,
    #[column(skip)]
    place: usize,
}

/// One row for each class, size, number of features and seed.
#[derive(Record)]
struct Listed<'a> {
    #[column(flatten)]
    case: &'a Case,
    /// The repetition of the case, from 0.
    repetition: usize,
    /// The worst H² error over the class.
    #[column(digits = 2, floor = 1e-6)]
    error: f64,
}

/// What keys the random streams of a case: its settings, and no computed number.
#[derive(Record)]
pub struct Key {
    /// The effective dimension M.
    m: usize,
    #[column(skip)]
    case: Case,
}

type Errors = Rows<Key, f64>;

/// The worst errors of one class, from Theorem 3.2's N features and from M features.
pub type Draws = [Errors; 2];

/// The unit ball of ℋᵖ, without the modes that are rounding noise.
fn unit_ball(operator: &KernelOperator, p: f64) -> Result<Sums<Polynomials>> {
    let (basis, mu) = (operator.basis(), operator.eigenvalues());
    let kept: Vec<usize> = (0..mu.len()).filter(|&mode| mu[mode] > 1e-29).collect();
    let modes =
        Mat::from_fn(kept.len(), mu.len(), |i, mode| f64::from(kept[i] == mode) * mu[mode].powf(p / 2.0));
    let terms = Polynomials::new(&ball(basis.dim())?, basis.degree());
    let mut coefficients = Mat::zeros(mu.len(), kept.len());
    for (k, row) in operator.to_coefficients(modes.as_ref()).col_iter().enumerate() {
        let place = terms.position(basis.index(k)).context("the two lists of polynomials differ")?;
        coefficients.row_mut(place).copy_from(row.transpose());
    }
    Ok(Sums { terms, coefficients })
}

fn operator_and_grid(class: &Class) -> Result<(KernelOperator, Grid)> {
    let &Class { dim, measure, cut_off, ref sizes, .. } = class;
    ensure!((1..=2).contains(&dim), "`dim` must be 1 or 2");
    let (widest, most) = [(1000.0, 200), (12.0, 120)][dim - 1];
    let top = if let Measure::Uniform { band } = measure { band } else { cut_off };
    ensure!((1.0..=widest).contains(&top), "the highest frequency must lie between 1 and {widest}");
    ensure!(sizes.len() >= 3 && sizes.is_sorted_by(|a, b| a < b), "`sizes` needs three that ascend");
    ensure!(sizes.iter().all(|&size| size <= most), "`sizes` may reach {most}");
    ensure!(
        !matches!(measure, Measure::Sobolev { s } if s < 4.0),
        "ℋ^θ lies in H² only if `s` is at least 4"
    );
    let kernel = Kernel::new(measure, dim, 1.0)?;
    let operator = KernelOperator::new(kernel, &Resolution::up_to(&kernel, top))?;
    let grid = match dim {
        1 => Grid::new(&ball(1)?, &[operator.basis().degree() + 12])?,
        _ => Family { form: Form::CosSin, band: top, counts: vec![1] }.grid(&ball(2)?, &[])?,
    };
    Ok((operator, grid))
}

/// Theorem 4.2's C, over polynomials.
fn quasi_optimality(problem: &Problem) -> Result<f64> {
    let polynomials = Polynomials::new(&problem.domain, if problem.domain.dim() == 1 { 60 } else { 16 });
    let grid = Grid::resolving(&problem.domain, &[&polynomials])?;
    let loss = StrongForm::new(problem, &grid, 1.5, 1.0)?.norm(&[&polynomials]);
    let [.., norm] = Factor::sobolev(&grid, &[&polynomials]);
    Ok(norm.largest_ratio(&loss)? * loss.largest_ratio(&norm)?)
}

pub fn trials(lab: &mut Lab, class: &Class) -> Result<Draws> {
    let (operator, grid) = operator_and_grid(class).with_context(|| format!("the class `{}`", class.name))?;
    let problem = symmetric_operator(ball(class.dim)?).with_boundary(Condition::dirichlet(0.0));
    let (form, solutions) = (StrongForm::new(&problem, &grid, 1.5, 1.0)?, unit_ball(&operator, 1.0)?);
    let widths = singular_values(Factor::sobolev(&grid, &[&solutions])[2].triangle())?;
    let embedding = Factor::sobolev(&grid, &[&unit_ball(&operator, THETA)?])[2].radius()?;
    let constant = quasi_optimality(&problem)? * 16.0 * embedding;
    let penalty = |&size: &usize| operator.penalty_for_dimension(size as f64, THETA, 1.0 - THETA);
    let penalties: Vec<_> = class.sizes.iter().map(penalty).try_collect()?;
    let samplers = Sampler::leverages(&operator, &penalties);

    let mut batch = |label: &str, seeds: usize, count: fn(&Sampler, usize) -> usize| {
        let case = |(place, &m): (usize, &usize)| Case {
            target_class: class.name.clone(),
            dim: class.dim,
            m,
            features: count(&samplers[place], m),
            width: widths.get(m).map_or(ROUNDING, |width| width.max(ROUNDING)),
            bound: constant * samplers[place].penalty().lambda().sqrt(),
            place,
        };
        let keys = class.sizes.iter().enumerate().map(case).map(|case| Key { m: case.m, case });
        lab.unlisted_trials(&format!("{} {label}", class.name), keys, seeds, |Key { case, .. }, stream| {
            let features = samplers[case.place].draw(Form::CosSin, case.features, stream)?.features;
            let basis = grid.orthonormalise(&features)?;
            let functions: [&dyn Functions; 2] = [&basis.independent(&features), &solutions];
            let found = form.norm(&functions).nearest(basis.values.ncols());
            Ok([Factor::sobolev(&grid, &functions)[2].error(&found)?])
        })
    };
    Ok([
        batch("N", class.seeds[0], |sampler, _| sampler.admissible_count(DELTA))?,
        batch("M", class.seeds[1], |_, size| size)?,
    ])
}

pub fn claim(lab: &mut Lab, classes: &[Class], draws: &[Draws]) {
    let rows = draws.iter().flatten().flat_map(|rows| rows.iter());
    lab.table(
        "classes",
        rows.map(|row| Listed { case: &row.case.case, repetition: row.repetition, error: **row }),
    );
    // The Monte Carlo rate, from the width at the class's first size.
    let monte_carlo = |rows: &Errors, case: &Case| {
        rows.case().case.width * (rows.case().case.features as f64 / case.features as f64).sqrt()
    };
    let at_n = |value: &dyn Fn(&Errors, &Case, f64) -> f64| -> Measured {
        draws.iter().map(|[rows, _]| rows.every(|row| value(rows, &row.case.case, **row))).collect()
    };

    let over_bound = at_n(&|_, case, error| error / case.bound);
    lab.paper(
        "class-bounds",
        "in every class, the worst H² error from N features / the theorems' bound",
        &over_bound,
    )
    .at_most(1.0)
    .bound();
    lab.sharper(
        "class-widths",
        "in every class, that error / the width for M dimensions",
        at_n(&|_, case, error| error / case.width),
    )
    .at_most(1.0)
    .stand_in("N^(−1/2)", at_n(&|rows, case, _| monte_carlo(rows, case) / case.width));
    let power = |error: &dyn Fn(&Errors, &Row<Key, f64>) -> f64| -> Measured {
        let fit = |points: &[(f64, f64)]| slope(points.iter().map(|&(width, ln)| (width.ln(), ln)));
        draws
            .iter()
            .map(|[_, rows]| rows.curve(|row| row.case.case.width, |row| error(rows, row)).estimate(fit))
            .collect()
    };
    lab.sharper(
        "class-rates",
        "in every class, the power of the width in the error from only M features",
        power(&|_, row| **row),
    )
    .at_least(0.75)
    .stand_in("N^(−1/2)", power(&|rows, row| monte_carlo(rows, &row.case.case)))
    .needs(Standard);
    lab.remark(format!(
        "The theorems' bound for a class lies {} decades above the error, and exceeds 1 in {:.0}% of the draws.",
        over_bound.map(|ratio| -ratio.log10()).span(2),
        100.0 * draws.iter().flat_map(|[rows, _]| rows.iter()).filter(|row| row.case.case.bound > 1.0).count() as f64
            / draws.iter().map(|[rows, _]| rows.len()).sum::<usize>() as f64,
    ));

    let panel = |(class, [many, few]): (&Class, &Draws)| {
        let m = "effective dimension $M$";
        let x = match class.measure {
            Measure::Sobolev { .. } => Axis::log(m),
            measure => Axis::power(m, Exponent::new(measure, class.dim).printed()),
        };
        let size = |row: &Row<Key, f64>| row.case.m as f64;
        let law =
            |value: fn(&Case) -> f64| many.iter().map(move |row| (size(row), value(&row.case.case))).dedup();
        Panel::new(
            format!("{}, $d = {}$", laws::label(class.measure), class.dim),
            x,
            Axis::log(r"worst $\|u - u_N\|_{H^2}$"),
        )
        .series(many.series("Theorem 3.2's $N$ features", size, |row| row.max(ROUNDING)))
        .series(few.series("$M$ features", size, |row| row.max(ROUNDING)))
        .series(Series::law("width", law(|case| case.width)))
        .series(Series::bound("bound for $N$ features", law(|case| case.bound)))
    };
    let caption = "The worst error over each class: medians over the seeds, with their ranges. Errors under 1e-8 are set by \
                   rounding, and drawn at 1e-8.";
    lab.further_figure("classes", caption, panels(classes.iter().zip(draws).map(panel)));
}
