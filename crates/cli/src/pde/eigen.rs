//! `eigen`.

use anyhow::Result;
use clap::value_parser;
use rflab_lab::files::shortest;
use rflab_lab::process::Status;
use rflab_pde::geometry::Point;
use rflab_pde::solver::{MAX_EIGENVALUES, eigen};

use super::Common;
use super::picture::{Picture, rounded};
use super::report::{Report, finite};

#[derive(clap::Args)]
pub struct Arguments {
    #[command(flatten)]
    common: Common,
    /// How many eigenvalues, from the lowest
    #[arg(long, value_name = "K", value_parser = value_parser!(u16).range(1..=MAX_EIGENVALUES as i64))]
    count: u16,
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let Self { common, count } = self;
        let mut task = common.read()?;
        let spectrum = task.run(|problem, options| eigen(problem, count.into(), options))?;

        let numbered = || (1..).zip(&spectrum.eigenvalues);
        let rows =
            numbered().map(|(k, own)| [format!("{k}"), shortest(own.value), shortest(finite(own.estimate))]);
        common.output.write(&["k", "eigenvalue", "error_estimate"], rows)?;
        let functions = |points: &[Point]| spectrum.evaluate(points);
        let (accuracy, centres) = (spectrum.accuracy, spectrum.centres());
        let picture = Picture { task: &task, accuracy, functions: &functions, centres, signed: true };

        let labels: Vec<_> = numbered()
            .map(|(k, own)| format!("$λ_{{{k}}} ≈ {}$", rounded(own.value, own.estimate)))
            .collect();
        common.plot.write(|| picture.figure(&common.title(), &labels))?;
        let names: Vec<_> = numbered().map(|(k, _)| format!("u_{k}")).collect();
        common.vtk.write(&task.file.problem.domain, &names, functions)?;
        Report::new(&task, spectrum.accuracy).finish(common.report.as_deref())
    }
}
