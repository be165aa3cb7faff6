//! `solve`.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::{Result, ensure};
use rflab_input::problem::AnyFile;
use rflab_lab::files;
use rflab_lab::process::{Status, say};
use rflab_pde::geometry::Point;
use rflab_pde::solver::{Measured, solve};

use super::picture::Picture;
use super::report::{Quantity, Report};
use super::{Common, points};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    pub(super) common: Common,
    /// Give u at these points, in the columns `x[,y[,z]]`, or `x1,x2,...` beyond three [default: a grid]
    #[arg(long, value_name = "POINTS.csv")]
    pub(super) at: Option<PathBuf>,
    /// For an evolving problem: give u at these times, unless --at has a column `t` [default: the end]
    #[arg(long, value_name = "T,T...", value_delimiter = ',', allow_hyphen_values = true)]
    pub(super) times: Vec<f64>,
    /// Add the columns `ux[,uy[,uz]]`
    #[arg(long)]
    pub(super) gradient: bool,
    /// Write each `[[quantity]]` to this file, in the columns `name,value,error_estimate`
    #[arg(long, value_name = "Q.csv")]
    pub(super) quantities: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let start = Instant::now();
        let mut task = match AnyFile::read_with(&self.common.problem, &self.common.set)? {
            AnyFile::Low(file) => self.common.task(file, start)?,
            AnyFile::High(file) => return self.solve_high(file, start),
        };
        ensure!(
            self.quantities.is_none() || !task.file.problem.quantities().is_empty(),
            "--quantities needs a [[quantity]] in the problem file"
        );
        if let Some(end) = task.file.end {
            return self.evolve(task, end);
        }
        ensure!(self.times.is_empty(), "--times needs a [time] in the problem file");
        let (common, domain) = (&self.common, task.file.problem.domain.clone());
        let points = points::chosen(self.at.as_deref(), &domain)?;
        let mut solution = task.run(solve)?;
        solution.allow_for_jumps(&points);
        let error =
            task.file.exact.as_ref().map(|exact| solution.compare(&domain, exact, &points)).transpose()?;

        let mut columns = vec![("u".to_owned(), solution.evaluate(&points)?)];
        if self.gradient {
            let gradients = solution.gradient(&points)?;
            columns.extend(gradient_columns(&gradients, domain.dim()));
            if gradients.iter().any(|own| own[0].is_nan()) {
                say("the gradient is left empty at corners where it may be infinite");
            }
        }
        let (header, rows) = points::table(&points, domain.dim(), &columns);
        common.output.write(&header, rows)?;
        let functions = |points: &[Point]| Ok(vec![solution.evaluate(points)?]);
        let (accuracy, centres) = (solution.accuracy, solution.centres());
        let picture = Picture { task: &task, accuracy, functions: &functions, centres, signed: false };
        common.plot.write(|| picture.figure(&common.title(), &["$u$".to_owned()]))?;
        common.vtk.write(&task.file.problem, &["u".to_owned()], functions)?;

        let mut report = Report::new(&task, solution.accuracy);
        if solution.has_free_constant {
            say("u is fixed only up to a constant: this is the solution with mean zero");
            report.mean_zero = Some(true);
        }
        report.error = error;
        self.finish(report, &solution.quantities)
    }

    /// Says and writes the quantities, and then the report.
    pub(super) fn finish(&self, mut report: Report, quantities: &[Measured]) -> Result<Status> {
        report.quantities = quantities.iter().map(Quantity::new).collect();
        report.quantities.iter().for_each(say);
        if let Some(path) = &self.quantities {
            let rows = report.quantities.iter().map(Quantity::cells);
            files::replace(path, &files::csv_bytes(&["name", "value", "error_estimate"], rows)?)?;
        }
        report.finish(self.common.report.as_deref())
    }
}

/// The columns `ux`, `uy` and `uz`, as far as there are coordinates.
pub(super) fn gradient_columns(gradients: &[Point], dim: usize) -> impl Iterator<Item = (String, Vec<f64>)> {
    (0..dim).map(|axis| (format!("u{}", points::AXES[axis]), gradients.iter().map(|own| own[axis]).collect()))
}
