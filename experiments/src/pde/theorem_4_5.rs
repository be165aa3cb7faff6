//! Theorem 4.5: eigenspaces converge like η, and eigenvalues like η².
//!
//! **Statement.** Let η be the distance of an eigenspace from the trial space. Once that space is rich
//! enough, as many discrete eigenvalues as the multiplicity lie within a constant times η² of the true
//! one, and their eigenfunctions span a space within a constant times η of the eigenspace.
//!
//! **Set-up.** Neumann problems on (−1, 1)², with distances in the energy norm. *Laplace* is −Δ + 1,
//! whose eigenvalue 1 + π²/4 is double. With c = 1 + x² + y², *simple* has A = (2 + sin xy) I and
//! *double* has A = (2 + x²y²) I; their second eigenvalues are studied. The reference is the space of
//! all polynomials of a high degree. Orders are fitted where 1e-6 < η < 1e-2, since rounding lies below
//! and neighbouring eigenvalues interfere above. An order is claimed to its first decimal. The control
//! uses cosines alone, which are even and miss these odd eigenfunctions.

use std::f64::consts::PI;

use anyhow::{Result, ensure};
use rflab_core::Threads;
use rflab_core::dense::Mat;
use rflab_core::random::Stream;
use rflab_core::statistics::{Estimate, largest, slope, smallest};
use rflab_features::{Features, Form};
use rflab_figures::{Axis, Figure, Panel, Series};
use rflab_lab::old::{Accuracy, Claim, Findings, Lab, Profile, Table};
use rflab_pde::problem::{Condition, Diffusion, Field, Problem};
use rflab_pde::variational::{Functions, Grid, Polynomials, WeakForm};
use serde::{Deserialize, Serialize};

use super::models::square;
use super::spaces::{self, Family, range};

rflab_lab::experiment!(old "rfm-theorem-4-5", "theorem_4_5");

const WINDOW: std::ops::Range<f64> = 1e-6..1e-2;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    operators: Vec<Operator>,
    spaces: Vec<Family>,
    degree: usize,
    seeds: usize,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
enum Operator {
    Laplace,
    Simple,
    Double,
}

impl Operator {
    fn name(self) -> String {
        format!("{self:?}").to_lowercase()
    }

    fn multiplicity(self) -> usize {
        if self == Self::Simple { 1 } else { 2 }
    }

    fn problem(self) -> Result<Problem> {
        let problem = Problem::new(square()?).with_boundary(Condition::neumann(0.0));
        let diffusion = match self {
            Self::Laplace => return Ok(problem.with_reaction(1.0)),
            Self::Simple => Field::new(|[x, y, _]| 2.0 + (x * y).sin()),
            Self::Double => Field::new(|[x, y, _]| 2.0 + (x * y).powi(2)),
        };
        let reaction = Field::new(|[x, y, _]| 1.0 + x * x + y * y);
        Ok(problem.with_diffusion(Diffusion::isotropic(diffusion, Vec::new())).with_reaction(reaction))
    }
}

/// An eigenvalue, and a basis of its eigenspace that is orthonormal in the energy norm.
struct Reference<'a> {
    operator: Operator,
    form: WeakForm<'a>,
    value: f64,
    space: Mat<f64>,
}

#[derive(Serialize, Deserialize)]
struct Errors {
    count: usize,
    eta: f64,
    eigenspace: f64,
    /// (λ_RF − λ)/λ, of the highest and the lowest of the group.
    highest: f64,
    lowest: f64,
}

impl<'a> Reference<'a> {
    fn new(operator: Operator, grid: &'a Grid, polynomials: &Mat<f64>) -> Result<Self> {
        let form = WeakForm::new(&operator.problem()?, grid)?;
        let system = form.on(polynomials);
        let pairs = system.eigenpairs(1 + operator.multiplicity())?;
        let space = system.functions(&pairs.coordinates).get(.., 1..) / pairs.values[1].sqrt();
        let value = if operator == Operator::Laplace { 1.0 + PI * PI / 4.0 } else { pairs.values[1] };
        Ok(Self { operator, form, value, space })
    }

    fn errors(&self, count: usize, basis: &Mat<f64>) -> Result<Errors> {
        let (form, system) = (&self.form, self.form.on(basis));
        let pairs = system.eigenpairs(1 + self.operator.multiplicity())?;
        let found = system.functions(&pairs.coordinates).get(.., 1..).to_owned();
        let errors = || pairs.values[1..].iter().map(|value| (value - self.value) / self.value);
        Ok(Errors {
            count,
            eta: form.energy_norm(&system.remainders(&self.space)?)?,
            eigenspace: form.energy_norm(&form.on(&found).remainders(&self.space)?)?,
            highest: largest(errors()),
            lowest: smallest(errors()),
        })
    }
}

fn run(Settings { operators, spaces, degree, seeds }: &Settings, lab: &Lab) -> Result<Findings> {
    spaces::check(spaces)?;
    ensure!((16..=64).contains(degree), "`degree` must lie between 16 and 64");
    let (domain, mut nodes) = (square()?, degree + 3);
    for family in spaces {
        nodes = nodes.max(family.grid(&domain, &[])?.counts()[0]);
    }
    ensure!(nodes <= 150, "`band` needs {nodes} nodes along an axis, and the limit is 150");
    let grid = Grid::new(&domain, &[nodes; 2])?;
    let polynomials = Polynomials::new(&domain, *degree).values(grid.points());
    let references = Threads::All.map(operators.len(), |k| Reference::new(operators[k], &grid, &polynomials));
    let references: Vec<Reference> = references.into_iter().collect::<Result<_>>()?;
    // A record has a list of errors for each operator.
    let measure = |spaces: &mut dyn Iterator<Item = (usize, Features)>| {
        let mut lists: Vec<Vec<Errors>> = references.iter().map(|_| Vec::new()).collect();
        for (count, features) in spaces {
            let basis = grid.orthonormalise(&features)?.values;
            for (list, reference) in lists.iter_mut().zip(&references) {
                list.push(reference.errors(count, &basis)?);
            }
        }
        Ok(lists)
    };
    let cosines = |stream: &mut Stream| {
        let frequencies = Features::uniform(Form::CosSin, 2, 4.0, 60, stream).frequencies().to_owned();
        (60, Features::new(Form::Phase, frequencies, vec![0.0; 60]))
    };
    let rich = lab.trials("features", spaces, *seeds, |family, stream| measure(&mut family.draw(stream)));
    let poor = lab.trials("cosines", &[()], *seeds, |(), stream| measure(&mut [cosines(stream)].into_iter()));
    let (rich, poor) = (rich.records()?, poor.flat()?);

    let (mut findings, mut figure, mut rows) = (Findings::new(), Figure::new("RFM Theorem 4.5"), Vec::new());
    for (place, reference) in references.iter().enumerate() {
        for (family, runs) in spaces.iter().zip(&rich) {
            for (repetition, run) in runs.iter().enumerate() {
                rows.extend(run[place].iter().map(|errors| (reference, family, repetition, errors)));
            }
        }
        let runs: Vec<&[Errors]> = rich.iter().flatten().map(|run| &*run[place]).collect();
        findings = findings.claims(claims(reference.operator, &runs, lab.profile())?);
        figure = figure.panel(panel(reference, &runs));
    }
    let missed = range(poor.iter().flatten().flatten().map(|errors| errors.lowest.abs()));
    let statement = "with cosines alone, the relative error of each eigenvalue is at most 1e-3";
    let distance = Accuracy::DigitsAbove(3, 1e-7);
    let table = Table::of("errors", "One row for each operator, form, seed and size.", &rows)
        .exact("operator", "laplace, simple or double", |row| row.0.operator.name())
        .number("eigenvalue", "the reference value λ", Accuracy::Digits(13), |row| row.0.value)
        .exact("form", "the form of the features", |row| row.1.name())
        .exact("repetition", "which draw", |row| row.2)
        .exact("features", "the number N of features", |row| row.3.count)
        .number("eta", "the distance η of the eigenspace from the trial space", distance, |row| row.3.eta)
        .number("eigenspace_error", "its distance from the discrete eigenspace", distance, |row| {
            row.3.eigenspace
        })
        .number("eigenvalue_error", "the largest (λ_RF − λ)/λ", Accuracy::DigitsAbove(3, 1e-13), |row| {
            row.3.highest
        });
    Ok(findings
        .claim(Claim::control("cosines-alone", statement, missed).at_most(1e-3))
        .table(table)
        .figure("Each space drawn, against its distance η from the eigenspace.", figure))
}

fn claims(operator: Operator, runs: &[&[Errors]], profile: Profile) -> Result<Vec<Claim>> {
    let windows: Vec<Vec<&Errors>> =
        runs.iter().map(|run| run.iter().filter(|e| WINDOW.contains(&e.eta)).collect()).collect();
    ensure!(
        windows.iter().all(|run| run.len() >= 2),
        "`counts` must give each draw two spaces with 1e-6 < η < 1e-2"
    );
    let order = |value: fn(&Errors) -> f64| {
        Estimate::bootstrap(&windows, |runs| {
            slope(runs.iter().copied().flatten().map(|e| (e.eta.ln(), value(e).ln())))
        })
    };
    let (of_values, of_spaces) = (order(|e| e.highest), order(|e| e.eigenspace));
    let constant = range(windows.iter().flatten().map(|e| e.highest / (e.eta * e.eta)));
    let below = range(runs.iter().copied().flatten().map(|e| e.lowest));
    let (name, say) = (|stem| format!("{stem}-{}", operator.name()), |text| format!("{operator:?}: {text}"));
    let mut claims = vec![
        Claim::paper(name("eigenspace"), say("the eigenspace's order in η is at least 1"), of_spaces)
            .predicted(1.0)
            .at_least(0.95),
        Claim::paper(name("eigenvalue"), say("the eigenvalues' order in η is at least 2"), of_values)
            .predicted(2.0)
            .at_least(1.95),
        Claim::sharper(name("constant"), say("(λ_RF − λ)/(λη²) is close to 1"), constant).near(1.0, 0.15),
        Claim::control(name("squared"), say("the eigenspace's order in η is at least 2"), of_spaces)
            .at_least(1.95),
    ];
    if profile != Profile::Quick {
        let last = range(runs.iter().filter_map(|run| run.last()).map(|e| e.highest.abs()));
        claims.push(
            Claim::sharper(name("above"), say("(λ_RF − λ)/λ is never negative beyond rounding"), below)
                .at_least(-1e-13),
        );
        claims.push(
            Claim::sharper(name("accuracy"), say("the largest spaces reach a relative error of 1e-13"), last)
                .at_most(1e-13),
        );
    }
    Ok(claims)
}

fn panel(reference: &Reference, runs: &[&[Errors]]) -> Panel {
    let shown = || runs.iter().copied().flatten().filter(|e| e.eta > 1e-7);
    let ends = [smallest(shown().map(|e| e.eta)), largest(shown().map(|e| e.eta))];
    let title = format!("{:?}: λ = {:.6}", reference.operator, reference.value);
    Panel::new(title, Axis::log("η"), Axis::log("error"))
        .series(Series::scatter("eigenspace", shown().map(|e| (e.eta, e.eigenspace))))
        .series(Series::scatter("eigenvalue, relative", shown().map(|e| (e.eta, e.highest.abs()))))
        .series(Series::law("η", ends.map(|eta| (eta, eta))).colour(0))
        .series(Series::law("η²", ends.map(|eta| (eta, eta * eta))).colour(1))
}
