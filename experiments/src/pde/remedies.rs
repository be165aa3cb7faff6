//! The remedies for ill-conditioning.
//!
//! **Statement.** Section 5 closes with four remedies from the literature. A partition of unity slows
//! the decay of the singular values, and filtering features locally helps further. An overlapping
//! Schwarz preconditioner and a right preconditioner from a random sketch help too.
//!
//! **Set-up.** One Dirichlet problem on (−1, 1)², with the operator and the solution of Theorem 4.2's
//! experiment, collocated at evenly spaced points. The *plain* method has Fourier features on the whole
//! square. *Partition* deals the same frequencies out to overlapping patches, with smooth windows that
//! add up to 1. *Filtering* then keeps the columns of each patch that a pivoted QR finds independent,
//! and *local QR* also makes them orthonormal. *Schwarz* preconditions the partition's system by solves
//! on overlapping blocks of 2 × 2 patches. *Sketch* preconditions the plain system by the pivoted QR of
//! a sparse random sketch. Each remedy is compared with the system that it is applied to, and LSQR has
//! the same budget of steps on each. The control takes its preconditioner from the sketch of another
//! draw of features. Singular values under 1e-14 of the largest are rounding noise, so a condition
//! number of 1e14 is a lower bound.

mod findings;

use anyhow::{Result, ensure};
use rflab_core::dense::{Mat, apply};
use rflab_core::random::Stream;
use rflab_features::{Features, Form};
use rflab_lab::old::{Findings, Lab};
use rflab_pde::problem::{Condition, Problem};
use rflab_pde::variational::remedies::{Patches, System};
use rflab_pde::variational::{Functions, Grid, MOST_FUNCTIONS};
use serde::{Deserialize, Serialize};

use super::models::{general_operator, solution, square};
use Method::{Filtering, LocalQr, Partition, Plain, Schwarz, Sketch, WrongSketch};

rflab_lab::experiment!(old "rfm-remedies", "remedies");

/// Singular values under this share of the largest are not trusted.
const FLOOR: f64 = 1e-14;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct Settings {
    band: f64,
    cells: usize,
    features_per_patch: usize,
    window_width: f64,
    points_per_side: usize,
    penalty: f64,
    filter_cut_off: f64,
    preconditioner_cut_off: f64,
    sketch_rows_per_column: usize,
    tolerance: f64,
    most_steps: usize,
    seeds: usize,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
enum Method {
    Plain,
    Partition,
    Filtering,
    LocalQr,
    Schwarz,
    Sketch,
    WrongSketch,
}

impl Method {
    fn name(self) -> &'static str {
        ["plain", "partition", "filtering", "local-qr", "schwarz", "sketch", "wrong-sketch"][self as usize]
    }
}

#[derive(Serialize, Deserialize)]
struct Outcome {
    method: Method,
    columns: usize,
    /// Those above the floor, over the largest.
    singular_values: Vec<f64>,
    direct_error: f64,
    /// LSQR's steps, each with its error.
    history: Vec<(usize, f64)>,
    converged: bool,
}

impl Outcome {
    fn condition(&self) -> f64 {
        1.0 / self.singular_values.get(self.columns - 1).unwrap_or(&FLOOR)
    }

    fn steps(&self) -> f64 {
        self.history[self.history.len() - 1].0 as f64
    }

    fn error(&self) -> f64 {
        self.history[self.history.len() - 1].1
    }
}

fn trial(settings: &Settings, problem: &Problem, grid: &Grid, stream: &mut Stream) -> Result<Vec<Outcome>> {
    let &Settings { band, cells, features_per_patch: each, preconditioner_cut_off: cut_off, .. } = settings;
    let draw = |count, stream: &mut Stream| Features::uniform(Form::CosSin, 2, band, count, stream);
    let mut same = stream.clone();
    let patches = Patches::new(&problem.domain, cells, settings.window_width, || draw(each, &mut same))?;
    let (global, other) = (draw(cells * cells * each, stream), draw(cells * cells * each, stream));
    let collocate =
        |space: &dyn Functions| System::collocate(problem, space, settings.points_per_side, settings.penalty);
    let (plain, local) = (collocate(&global)?, collocate(&patches)?);
    let sketch_rows = settings.sketch_rows_per_column * global.size();

    let exact = solution().values(grid.points());
    let outcome = |method, system: &System, values: &Mat<f64>| {
        let error = |c: &[f64]| grid.relative_distance(&apply(values.as_ref(), c), exact.col_as_slice(0));
        let ((sigma, direct), descent) =
            (system.factorise()?, system.descend(settings.tolerance, settings.most_steps));
        anyhow::Ok(Outcome {
            method,
            columns: sigma.len(),
            singular_values: sigma
                .iter()
                .map(|value| value / sigma[0])
                .filter(|&value| value > FLOOR)
                .collect(),
            direct_error: error(&direct),
            history: descent.iterates.iter().map(|(step, c)| (*step, error(c))).collect(),
            converged: descent.converged,
        })
    };
    let (waves, windowed) = (global.values(grid.points()), patches.values(grid.points()));
    let (single, filter_cut_off) = (patches.groups(1), settings.filter_cut_off);
    let on_patches = |method, p| outcome(method, &local.preconditioned(p), &windowed);
    let mut sketched = |method, source: &System| {
        outcome(method, &plain.preconditioned(source.sketch(sketch_rows, cut_off, stream)?), &waves)
    };
    Ok(vec![
        outcome(Plain, &plain, &waves)?,
        outcome(Partition, &local, &windowed)?,
        on_patches(Filtering, local.filter(&single, filter_cut_off)?)?,
        on_patches(LocalQr, local.schwarz(&single, filter_cut_off)?)?,
        on_patches(Schwarz, local.schwarz(&patches.groups(2), cut_off)?)?,
        sketched(Sketch, &plain)?,
        sketched(WrongSketch, &collocate(&other)?)?,
    ])
}

fn run(settings: &Settings, lab: &Lab) -> Result<Findings> {
    ensure!(settings.band > 0.0 && settings.band <= 50.0, "`band` must be positive, and at most 50");
    let functions = 2 * settings.cells.pow(2) * settings.features_per_patch;
    ensure!(
        functions <= MOST_FUNCTIONS,
        "the patches hold {functions} functions, and the limit is {MOST_FUNCTIONS}"
    );
    ensure!(settings.sketch_rows_per_column <= 8, "`sketch_rows_per_column` may reach 8");
    for (name, value) in [
        ("filter_cut_off", settings.filter_cut_off),
        ("preconditioner_cut_off", settings.preconditioner_cut_off),
        ("tolerance", settings.tolerance),
    ] {
        ensure!((1e-15..1.0).contains(&value), "`{name}` must be at least 1e-15, and below 1");
    }
    let problem =
        solution().solving(&general_operator(square()?).with_boundary(Condition::dirichlet(0.0)))?;
    let grid = Grid::new(&problem.domain, &[settings.points_per_side.min(100); 2])?;
    let runs = lab
        .trials("remedies", &[()], settings.seeds, |(), stream| trial(settings, &problem, &grid, stream))
        .flat()?;
    Ok(findings::reduce(&runs, lab.profile()))
}
