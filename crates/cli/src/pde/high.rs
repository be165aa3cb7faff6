//! `solve`, for a problem with more than three coordinates.

use std::path::Path;
use std::time::Instant;

use anyhow::{Result, ensure};
use rflab_figures::{Field, Figure, verbatim};
use rflab_input::problem::HighFile;
use rflab_lab::process::Status;
use rflab_pde::problem::high::Solid;
use rflab_pde::solver::high::{Solution, solve};

use super::picture::warning;
use super::points;
use super::report::Report;
use super::solve::Arguments;

/// The default points on the line through the centre along each axis.
const ON_AXIS: usize = 21;
/// The nodes along each side of a picture, and those of the outline of a ball.
const NODES: usize = 121;

impl Arguments {
    pub(super) fn solve_high(self, file: HighFile, start: Instant) -> Result<Status> {
        let (solid, options) = (&file.problem.solid, self.common.options(file.options)?);
        ensure!(
            self.times.is_empty() && self.quantities.is_none() && !self.common.vtk.is_wanted(),
            "with more than three coordinates, there is no --times, --quantities or --vtk"
        );
        let (seconds, names) =
            (start.elapsed(), (1..=solid.dim()).map(|k| format!("x{k}")).collect::<Vec<_>>());
        let points =
            self.at.as_deref().map_or_else(|| Ok(on_axes(solid)), |path| read_points(path, solid, &names))?;
        let start = Instant::now();
        let mut solution = solve(&file.problem, &options).map_err(|error| file.locate_failure(&error))?;
        let seconds = (seconds + start.elapsed()).as_secs_f64();
        let error = file.exact.as_ref().map(|exact| solution.compare(exact, &points));

        let along = |axis: usize| points.iter().skip(axis).step_by(solid.dim()).copied().collect();
        let mut columns: Vec<_> = names.iter().cloned().zip((0..solid.dim()).map(along)).collect();
        columns.push(("u".to_owned(), solution.evaluate(&points)));
        if self.gradient {
            let gradients = solution.gradient(&points);
            let component = |(axis, name): (usize, &String)| {
                (format!("u{name}"), gradients.iter().map(|own| own[axis]).collect())
            };
            columns.extend(names.iter().enumerate().map(component));
        }
        let (header, rows) = points::columns(&columns);
        self.common.output.write(&header, rows)?;
        self.common.plot.write(|| {
            let figure = Figure::new(verbatim(&self.common.title()) + ", in a plane through the centre");
            Ok(figure.warning(warning(solution.accuracy, options.tolerance)).field(slice(solid, &solution)))
        })?;
        let mut report = Report::of(&options, seconds, solution.accuracy);
        report.error = error;
        report.finish(self.common.report.as_deref())
    }
}

fn on_axes(solid: &Solid) -> Vec<f64> {
    let point = |axis: usize, k: usize| {
        let level = 2.0 * k as f64 / (ON_AXIS - 1) as f64 - 1.0;
        solid.global(&(0..solid.dim()).map(|own| if own == axis { level } else { 0.0 }).collect::<Vec<_>>())
    };
    (0..solid.dim()).flat_map(|axis| (0..ON_AXIS).flat_map(move |k| point(axis, k))).collect()
}

fn read_points(path: &Path, solid: &Solid, names: &[String]) -> Result<Vec<f64>> {
    let names: Vec<_> = names.iter().map(String::as_str).collect();
    let (table, extra) = (points::read_table(path, &names)?, format!("x{}", solid.dim() + 1));
    if table.has(&extra) {
        return Err(table
            .cell_error(0, &extra, format!("the problem's dimension is only {}", solid.dim()))
            .into());
    }
    let points = table.number_rows(&names)?;
    match points.chunks(solid.dim()).position(|x| !solid.contains(x)) {
        Some(row) => Err(table.row_error(row, "the point is outside the domain").into()),
        None => Ok(points),
    }
}

/// u on the plane of the first two axes.
fn slice(solid: &Solid, solution: &Solution) -> Field {
    let at = |local: [f64; 2]| solid.global(&[&local[..], &vec![0.0; solid.dim() - 2]].concat());
    let level = |k: usize| 2.0 * k as f64 / (NODES - 1) as f64 - 1.0;
    let nodes: Vec<_> = (0..NODES * NODES).flat_map(|k| at([level(k % NODES), level(k / NODES)])).collect();
    let values =
        nodes.chunks(solid.dim()).zip(solution.evaluate(&nodes)).map(|(x, u)| solid.contains(x).then_some(u));
    let [low, high] = [[-1.0; 2], [1.0; 2]].map(at);
    let field =
        Field::new("$u$", (low[0], high[0]), (low[1], high[1]), NODES, values).labels("$x_1$", "$x_2$");
    let outline: Vec<_> = match solid.is_ball() {
        true => (0..NODES).map(|k| (std::f64::consts::PI * level(k)).sin_cos().into()).collect(),
        false => vec![[-1.0, -1.0], [1.0, -1.0], [1.0, 1.0], [-1.0, 1.0]],
    };
    field.outline(outline.into_iter().map(at).map(|x| (x[0], x[1])))
}
