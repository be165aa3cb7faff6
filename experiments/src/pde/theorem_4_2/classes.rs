//! The paper's conclusion: with the features of Theorem 3.2, the error of the PDE follows Table 1.

use anyhow::{Context, Result, ensure};
use rflab_core::dense::Mat;
use rflab_core::statistics::{Estimate, largest, smallest};
use rflab_features::{Form, Law, Sampler};
use rflab_figures::{Axis, Figure, Panel};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Profile, Table, Trials};
use rflab_pde::problem::{Condition, Problem};
use rflab_pde::variational::{Factor, Functions, Grid, Polynomials, StrongForm, Sums};
use rflab_spectra::operator::{KernelOperator, Resolution};
use rflab_spectra::{Kernel, Measure};
use serde::{Deserialize, Serialize};

use crate::approximation::curve::Curve;
use crate::pde::models::{ball, symmetric_operator};
use crate::pde::spaces::{Family, range};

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

/// The worst H² error over the class, from one draw.
#[derive(Serialize, Deserialize)]
pub struct Draw {
    count: usize,
    error: f64,
    /// What the theorems promise for Theorem 3.2's number of features.
    bound: f64,
}

/// One class's draws of Theorem 3.2's N features, and those of M features.
pub type Draws = [Trials<Draw>; 2];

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

pub fn trials(class: &Class, lab: &Lab) -> Result<Draws> {
    let (operator, grid) = operator_and_grid(class).with_context(|| format!("the class `{}`", class.name))?;
    let problem = symmetric_operator(ball(class.dim)?).with_boundary(Condition::dirichlet(0.0));
    let (form, solutions) = (StrongForm::new(&problem, &grid, 1.5, 1.0)?, unit_ball(&operator, 1.0)?);
    let embedding = Factor::sobolev(&grid, &[&unit_ball(&operator, THETA)?])[2].radius()?;
    let constant = quasi_optimality(&problem)? * 16.0 * embedding;
    let penalty = |&size: &usize| operator.penalty_for_dimension(size as f64, THETA, 1.0 - THETA);
    let penalties: Vec<_> = class.sizes.iter().map(penalty).collect::<Result<_, _>>()?;
    let samplers = Sampler::leverages(&operator, &penalties);

    let batch = |label: &str, seeds: usize, count: fn(&Sampler, usize) -> usize| {
        let cases: Vec<_> = class.sizes.iter().copied().enumerate().collect();
        lab.trials(&format!("{} {label}", class.name), &cases, seeds, |&(place, size), stream| {
            let (sampler, count) = (&samplers[place], count(&samplers[place], size));
            let features = sampler.draw(Form::CosSin, count, stream)?.features;
            let basis = grid.orthonormalise(&features)?;
            let functions: [&dyn Functions; 2] = [&basis.independent(&features), &solutions];
            let found = form.norm(&functions).nearest(basis.values.ncols());
            let error = Factor::sobolev(&grid, &functions)[2].error(&found)?;
            Ok(Draw { count, error, bound: constant * sampler.penalty().lambda().sqrt() })
        })
    };
    Ok([
        batch("N", class.seeds[0], |sampler, _| sampler.admissible_count(DELTA)),
        batch("M", class.seeds[1], |_, size| size),
    ])
}

/// What the draws of M features show: the law, and its constant.
fn law_claims(&Class { ref name, dim, measure, .. }: &Class, errors: &Curve, bound: &Curve) -> [Claim; 3] {
    let law = Law::of(measure);
    let wrong = if law == Law::Algebraic { Law::Exponential } else { Law::Algebraic };
    let say = |text: &str| format!("{name}: from M features, {text}");
    let best = |law: Law| say(&format!("the {} law fits best (rival's residual / its own)", law.name()));
    let rate = |text: &str, rate: Estimate| Claim::sharper(format!("rate-{name}"), say(text), rate);
    let (found, promised) = (errors.rate(law, dim), bound.rate(law, dim).value);
    [
        match measure {
            Measure::Sobolev { s } => {
                rate("the exponent is Table 1's (s − 2)/d", found).near((s - 2.0) / dim as f64, 0.25)
            }
            _ => rate("the law's constant over that of the bound is at least 1", found.map(|c| c / promised))
                .at_least(1.0),
        },
        Claim::sharper(format!("law-{name}"), best(law), errors.lead(law, dim)).at_least(1.0),
        Claim::control(format!("wrong-law-{name}"), best(wrong), errors.lead(wrong, dim)).at_least(1.0),
    ]
}

pub fn reduce(mut findings: Findings, classes: &[Class], draws: Vec<Draws>, lab: &Lab) -> Result<Findings> {
    let records = draws.into_iter().map(|[many, few]| Ok([many.records()?, few.records()?]));
    let records: Vec<_> = records.collect::<Result<_>>()?;
    let (mut figure, mut rows) = (Figure::new("RFM Theorem 4.2 with Theorem 3.2"), Vec::new());
    for (class, [many, few]) in classes.iter().zip(&records) {
        let Class { name, sizes, .. } = class;
        let curve =
            |draws, value: fn(&Draw) -> f64| Curve::new(sizes.iter().map(|&m| m as f64), draws, value);
        let (bound, from_many, from_few) =
            (curve(many, |d| d.bound), curve(many, |d| d.error), curve(few, |d| d.error));
        let statement = format!("{name}: from N features, the worst H² error / Table 1's bound is at most 1");
        let ratio = range(many.iter().flatten().map(|d| d.error / d.bound));
        findings = findings.claim(Claim::paper(format!("bound-{name}"), statement, ratio).at_most(1.0));
        if lab.profile() != Profile::Quick {
            findings = findings.claims(law_claims(class, &from_few, &bound));
        }
        let panel = Panel::new(name, Axis::linear("M"), Axis::log("worst error in H²"))
            .series(bound.series("bound for N features", |m| m))
            .series(from_many.series("N features, as in Theorem 3.2", |m| m))
            .series(from_few.series("M features, with Table 1's law fitted", |m| m));
        figure = figure.panel(panel.series(from_few.fitted(Law::of(class.measure), class.dim, |m| m)));
        for (size, draws) in sizes.iter().zip(many).chain(sizes.iter().zip(few)) {
            rows.extend(draws.iter().enumerate().map(|(repetition, draw)| (class, size, repetition, draw)));
        }
    }
    let table = Table::of("classes", "One row for each class, size, number of features and seed.", &rows)
        .exact("target_class", "the class of the solutions", |row| &row.0.name)
        .exact("dim", "the dimension d", |row| row.0.dim)
        .exact("m", "the effective dimension M", |row| row.1)
        .exact("features", "the number of features: Theorem 3.2's N, or M", |row| row.3.count)
        .exact("repetition", "which draw", |row| row.2)
        .number("error", "the worst H² error over the class", Accuracy::DigitsAbove(2, 1e-6), |row| {
            row.3.error
        })
        .number("bound", "the bound on the error from N features", Accuracy::Digits(3), |row| row.3.bound);
    let slack =
        || records.iter().flat_map(|[many, _]| many).flatten().map(|draw| (draw.bound / draw.error).log10());
    let remark = format!(
        "With every constant of the proofs, the bound for a class lies {:.0} to {:.0} decades above the \
         error.",
        smallest(slack()),
        largest(slack())
    );
    let caption =
        "The worst error over each class of solutions: geometric means over the seeds, with their ranges.";
    Ok(findings.table(table).remark(remark).further_figure("classes", caption, figure))
}
