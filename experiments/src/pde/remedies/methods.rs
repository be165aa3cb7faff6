//! One problem, solved with each remedy and with none.

use std::fmt;

use rflab_core::dense::{Mat, apply};
use rflab_features::{Features, Form};
use rflab_lab::prelude::*;
use rflab_pde::problem::{Condition, Problem};
use rflab_pde::variational::remedies::{Patches, System};
use rflab_pde::variational::{Functions, Grid, MOST_FUNCTIONS};

use super::Settings;
use crate::pde::models::{general_operator, solution, square};
use Method::{Filtering, LocalQr, Partition, Plain, Schwarz, Sketch, WrongSketch};

/// Singular values under this fraction of the largest are rounding noise.
const FLOOR: f64 = 1e-14;

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    Plain,
    Partition,
    Filtering,
    LocalQr,
    Schwarz,
    Sketch,
    WrongSketch,
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.serialize(f)
    }
}

impl Method {
    pub fn title(self) -> &'static str {
        match self {
            Plain => "plain features",
            Partition => "the partition",
            Filtering => "filtering alone",
            LocalQr => "local QR",
            Schwarz => "Schwarz",
            Sketch => "the sketch",
            WrongSketch => "another draw's sketch",
        }
    }

    /// The system that it is applied to.
    pub fn base(self) -> Self {
        if matches!(self, Filtering | LocalQr | Schwarz) { Partition } else { Plain }
    }
}

/// One row for each seed and method.
#[derive(Record, Serialize, Deserialize)]
pub struct Outcome {
    /// The method.
    pub method: Method,
    /// The number of unknowns.
    #[column(digits = 2)]
    pub columns: usize,
    /// The number of singular values above 1e-14 of the largest.
    #[column(digits = 2)]
    pub rank: usize,
    /// The condition number, if it is under 1e14.
    #[column(digits = 2)]
    condition_number: Option<f64>,
    /// The number of LSQR steps.
    #[column(digits = 2)]
    pub steps: usize,
    /// Whether LSQR met its tolerance.
    converged: bool,
    /// The relative L² error that LSQR reaches.
    #[column(digits = 1, floor = 1e-10)]
    pub lsqr_error: f64,
    /// The relative L² error of a direct solve.
    #[column(digits = 1, floor = 1e-10)]
    pub direct_error: f64,
    /// Those above 1e-14, over the largest.
    #[column(skip)]
    pub singular_values: Vec<f64>,
    /// LSQR's steps, each with its error.
    #[column(skip)]
    pub history: Vec<(usize, f64)>,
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
        let singular_values =
            sigma.iter().map(|value| value / sigma[0]).filter(|&value| value > FLOOR).collect_vec();
        let history = descent.iterates.iter().map(|(step, c)| (*step, error(c))).collect_vec();
        let (steps, lsqr_error) = history[history.len() - 1];
        anyhow::Ok(Outcome {
            method,
            columns: sigma.len(),
            rank: singular_values.len(),
            condition_number: singular_values.get(sigma.len() - 1).map(|least| least.recip()),
            steps,
            converged: descent.converged,
            lsqr_error,
            direct_error: error(&direct),
            singular_values,
            history,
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

/// Each trial has an outcome for each [`Method`], in their order.
pub fn trials(lab: &mut Lab, settings: &Settings) -> Result<Rows<(), Outcome>> {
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
    lab.trials("methods", [()], settings.seeds, |(), stream| trial(settings, &problem, &grid, stream))
}
