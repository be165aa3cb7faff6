//! `solve`.

use std::path::PathBuf;

use anyhow::Result;

use rflab_lab::process::{Status, say};
use rflab_pde::geometry::Point;
use rflab_pde::problem::{Field, Problem};
use rflab_pde::solver::{Solution, solve};

use super::grid::Grid;
use super::picture::Picture;
use super::report::Report;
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
}

impl Arguments {
    pub fn run(self) -> Result<Status> {
        let Self { common, at, gradient } = self;
        let mut task = common.read()?;
        let domain = task.file.problem.domain.clone();
        let points = points::chosen(at.as_deref(), &domain)?;
        let solution = task.run(solve)?;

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
        common.vtk.write(&domain, &["u".to_owned()], functions)?;

        let mut report = Report::new(&task, solution.accuracy);
        if solution.has_free_constant {
            say("u is fixed only up to a constant: this is the solution with mean zero");
            report.mean_zero = Some(true);
        }
        if let Some(exact) = &task.file.exact {
            report.error = Some(true_error(&task.file.problem, &solution, exact, points)?);
        }
        report.finish(common.report.as_deref())
    }
}

/// The largest error over the largest |u|: at these points, on a grid, on the walls and at landmarks.
/// A free constant is not counted as an error.
fn true_error(problem: &Problem, solution: &Solution, exact: &Field, mut points: Vec<Point>) -> Result<f64> {
    let domain = &problem.domain;
    points.extend(Grid::over(domain, [2001, 61, 15]).points_in(domain));
    points.extend(Grid::over(domain, [2, 24, 8]).nodes().map(|x| domain.nearest(x).x));
    points.extend(problem.landmarks.iter().filter(|&&x| domain.contains(x)));
    let (mut low, mut high, mut size) = (f64::MAX, f64::MIN, f64::MIN_POSITIVE);
    for (&x, u) in points.iter().zip(solution.evaluate(&points)?) {
        let right = exact.at(x);
        // At a jump of the boundary values, the rounding of the point decides what u is.
        let step = 8.0 * f64::EPSILON * domain.bounds().reach();
        let moved = |(axis, step): (usize, f64)| {
            exact.at(std::array::from_fn(|i| x[i] + if i == axis { step } else { 0.0 }))
        };
        let mut beside = (0..domain.dim()).flat_map(|axis| [(axis, -step), (axis, step)]).map(moved);
        let is_ambiguous =
            beside.any(|other| (other - right).abs() > (1e-12 * right.abs()).max(0.1 * (u - right).abs()));
        if right.is_finite() && (solution.has_free_constant || !is_ambiguous) {
            (low, high) = (low.min(u - right), high.max(u - right));
            size = size.max(if solution.has_free_constant { u } else { right }.abs());
        }
    }
    Ok(if solution.has_free_constant { (high - low) / 2.0 } else { high.max(-low) }.abs() / size)
}
