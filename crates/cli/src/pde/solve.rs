//! `solve`.

use std::path::PathBuf;

use anyhow::{Result, ensure};

use rflab_lab::files;
use rflab_lab::process::{Status, say};
use rflab_pde::geometry::Point;
use rflab_pde::solver::solve;

use super::picture::Picture;
use super::report::{Quantity, Report};
use super::{Common, points};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    common: Common,
    /// Give u at these points, in the columns `x[,y[,z]]` [default: a grid over the domain]
    #[arg(long, value_name = "POINTS.csv")]
    at: Option<PathBuf>,
    /// Add the columns `ux[,uy[,uz]]`
    #[arg(long)]
    gradient: bool,
    /// Write each `[[quantity]]` to this file, in the columns `name,value,error_estimate`
    #[arg(long, value_name = "Q.csv")]
    quantities: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let Self { common, at, gradient, quantities } = self;
        let mut task = common.read()?;
        let domain = task.file.problem.domain.clone();
        let points = points::chosen(at.as_deref(), &domain)?;
        ensure!(
            quantities.is_none() || !task.file.problem.quantities().is_empty(),
            "--quantities needs a [[quantity]] in the problem file"
        );
        let mut solution = task.run(solve)?;
        solution.allow_for_jumps(&points);
        let error =
            task.file.exact.as_ref().map(|exact| solution.compare(&domain, exact, &points)).transpose()?;

        let mut columns = vec![("u".to_owned(), solution.evaluate(&points)?)];
        if gradient {
            let gradients = solution.gradient(&points)?;
            let component = |axis: usize| gradients.iter().map(|own| own[axis]).collect();
            columns
                .extend((0..domain.dim()).map(|axis| (format!("u{}", points::AXES[axis]), component(axis))));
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
        report.quantities = solution.quantities.iter().map(Quantity::new).collect();
        report.quantities.iter().for_each(say);
        if let Some(path) = quantities {
            let rows = report.quantities.iter().map(Quantity::cells);
            files::replace(&path, &files::csv_bytes(&["name", "value", "error_estimate"], rows)?)?;
        }
        report.finish(common.report.as_deref())
    }
}
