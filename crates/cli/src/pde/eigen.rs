//! `eigen`.

use std::path::PathBuf;

use anyhow::Result;
use clap::value_parser;
use rflab_lab::files::{self, shortest};
use rflab_lab::process::{Status, say};
use rflab_pde::geometry::Point;
use rflab_pde::solver::{Eigenvalue, MAX_EIGENVALUES, eigen};

use super::picture::{Picture, rounded};
use super::report::{Report, finite};
use super::{Common, points};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    common: Common,
    /// How many eigenvalues, from the lowest
    #[arg(long, value_name = "K", value_parser = value_parser!(u16).range(1..=MAX_EIGENVALUES as i64))]
    count: u16,
    /// Write the eigenfunctions to this file, each with ∫ mass u² = 1
    #[arg(long, value_name = "M.csv")]
    modes: Option<PathBuf>,
    /// Give the eigenfunctions at these points, in the columns `x[,y[,z]]` [default: a grid over the domain]
    #[arg(long, value_name = "POINTS.csv", requires = "modes")]
    at: Option<PathBuf>,
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let Self { common, count, modes, at } = self;
        let mut task = common.read()?;
        let domain = task.file.problem.domain.clone();
        let points = modes.as_ref().map(|_| points::chosen(at.as_deref(), &domain)).transpose()?;
        let spectrum = task.run(|problem, options| eigen(problem, count.into(), options))?;

        let numbered = || (1..).zip(&spectrum.eigenvalues);
        let rows = numbered().map(|(k, own)| {
            [format!("{k}"), shortest(own.value), shortest(finite(own.estimate)), shortest(own.imaginary)]
        });
        common.output.write(&["k", "eigenvalue", "error_estimate", "imaginary"], rows)?;
        if let Some((path, points)) = modes.zip(points) {
            let columns: Vec<_> = (1..).map(|k| format!("u{k}")).zip(spectrum.normalised(&points)?).collect();
            let (header, rows) = points::table(&points, domain.dim(), &columns);
            files::replace(&path, &files::csv_bytes(&header, rows)?)?;
        }
        let functions = |points: &[Point]| spectrum.evaluate(points);
        let (accuracy, centres) = (spectrum.accuracy, spectrum.centres());
        let picture = Picture { task: &task, accuracy, functions: &functions, centres, signed: true };

        let labels: Vec<_> = numbered().map(|(k, own)| format!("$λ_{{{k}}} ≈ {}$", label(own))).collect();
        common.plot.write(|| picture.figure(&common.title(), &labels))?;
        let names: Vec<_> = numbered().map(|(k, _)| format!("u_{k}")).collect();
        common.vtk.write(&task.file.problem, &names, functions)?;
        let mut report = Report::new(&task, spectrum.accuracy);
        report.counted = Some(spectrum.is_counted);
        let status = report.finish(common.report.as_deref())?;
        if spectrum.gave_unresolved_functions() {
            say(
                "the eigenfunctions are not to be trusted: the advection is too strong for doubles to hold them",
            );
            return Ok(Status::Inaccurate);
        }
        Ok(status)
    }
}

fn label(&Eigenvalue { value, imaginary, estimate }: &Eigenvalue) -> String {
    let sign = if imaginary < 0.0 { '−' } else { '+' };
    if imaginary == 0.0 {
        rounded(value, estimate)
    } else {
        format!("{} {sign} {}i", rounded(value, estimate), rounded(imaginary.abs(), estimate))
    }
}
