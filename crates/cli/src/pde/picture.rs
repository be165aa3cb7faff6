//! Functions drawn on their domain: as graphs, as colours, or as colours on a slice.

use anyhow::Result;
use rflab_figures::{Axis, Field, Figure, Panel, Series, verbatim};
use rflab_lab::files::shortest;
use rflab_pde::geometry::points::Grid;
use rflab_pde::geometry::{Point, Surface};
use rflab_pde::problem::Problem;
use rflab_pde::solver::{Accuracy, Outside, TRUSTED};

use super::Task;
use super::peaks::{Functions, Samples};

/// The most functions in one figure.
const MOST_SHOWN: usize = 12;
/// The nodes along each axis of a graph, of a plane domain and of a slice: about one to a pixel or two.
const NODES: [usize; 3] = [4001, 201, 121];
/// The nodes along each axis of a solid, in the search for its slice.
const SOLID_NODES: usize = 21;
/// A peak is marked if the grid misses this fraction of the function's range there.
const NARROW: f64 = 0.02;
/// The most digits of a number in a label.
const LABEL_DIGITS: f64 = 7.0;

/// The values of each of some functions at the given points.
pub type Values = Result<Vec<Vec<f64>>, Outside>;

pub struct Picture<'a> {
    pub task: &'a Task,
    pub accuracy: Accuracy,
    pub functions: Functions<'a>,
    /// The centres of the solver's patches.
    pub centres: Vec<Point>,
    /// Whether the colours are centred on zero.
    pub signed: bool,
}

impl Picture<'_> {
    /// One panel for each label. The title is the user's text.
    pub fn figure(&self, title: &str, labels: &[String]) -> Result<Figure> {
        let domain = &self.task.file.problem.domain;
        let mut grid = Grid::over(domain, NODES);
        let mut title = verbatim(title);
        if labels.len() > MOST_SHOWN {
            title += &format!(", the lowest {MOST_SHOWN}");
        }
        if domain.dim() == 3 {
            let z = self.slice()?;
            (grid.bounds.min[2], grid.bounds.max[2], grid.counts[2]) = (z, z, 1);
            title += &format!(", at $z = {}$", rounded(z, 1e-4));
        }
        let samples = Samples::new(domain, self.functions, grid, &self.centres)?;
        let inside: Vec<_> = grid.nodes().map(|x| domain.contains(x)).collect();
        let columns = if labels.len() == 4 { 2 } else { labels.len().min(3) };
        let mut figure = Figure::new(title)
            .warning(warning(self.accuracy, self.task.file.options.tolerance))
            .columns(columns);
        for (function, label) in labels.iter().enumerate().take(MOST_SHOWN) {
            let mut values = samples.values[function].iter().copied();
            let on_grid: Vec<_> =
                inside.iter().map(|inside| inside.then(|| values.next()).flatten()).collect();
            let extremes = samples.extremes(function)?;
            if domain.dim() == 1 {
                let between = samples.points.iter().copied().zip(samples.values[function].iter().copied());
                let all = grid.nodes().zip(on_grid).filter(|(_, u)| u.is_none());
                let all = all.chain(between.chain(extremes).map(|(x, u)| (x, Some(u))));
                figure = figure.panel(graph(if labels.len() == 1 && !self.signed { "" } else { label }, all));
                continue;
            }
            let (low, high) = range(on_grid.iter().flatten().copied());
            let mut field = self.field(label, grid, on_grid);
            let (least, most) = range(extremes.iter().map(|extreme| extreme.1));
            for (x, value) in extremes {
                // Half a step from its top, a smooth peak has lost a quarter of what it loses in a whole one.
                let missed =
                    (value - high).max(low - value).max(samples.prominence(function, (x, value))? / 4.0);
                if missed > (NARROW * (most - least)).max(self.accuracy.estimate.min(TRUSTED) * value.abs()) {
                    field = field.peak((x[0], x[1]), to_digits(value, self.accuracy.estimate));
                }
            }
            figure = figure.field(field);
        }
        Ok(figure)
    }

    /// The height at which to cut a solid: the middle, unless that misses most of the solution's range.
    fn slice(&self) -> Result<f64> {
        let domain = &self.task.file.problem.domain;
        let solid = Grid::over(domain, [SOLID_NODES; 3]);
        if self.signed {
            // Many eigenfunctions vanish on the middle plane.
            return Ok(solid.bounds.at([0.0, 0.0, 0.6])[2]);
        }
        let (mut plane, middle) = (Grid::over(domain, NODES), solid.bounds.center()[2]);
        (plane.bounds.min[2], plane.bounds.max[2], plane.counts) =
            (middle, middle, [SOLID_NODES, SOLID_NODES, 1]);
        let extremes = |grid| Samples::new(domain, self.functions, grid, &self.centres)?.extremes(0);
        let (low, high) = range(extremes(plane)?.into_iter().map(|extreme| extreme.1));
        let beyond = |value: f64| (value - high).max(low - value);
        let farthest = extremes(solid)?.into_iter().max_by(|a, b| beyond(a.1).total_cmp(&beyond(b.1)));
        // A plane through an extreme on the boundary may only touch the solid.
        let is_inner = |z: f64| (z - middle).abs() < 0.98 * solid.bounds.half_widths()[2];
        let missed = farthest.filter(|(x, value)| beyond(*value) > high - low && is_inner(x[2]));
        Ok(missed.map_or(middle, |(x, _)| x[2]))
    }

    fn field(&self, label: &str, grid: Grid, values: Vec<Option<f64>>) -> Field {
        let [x, y] = [0, 1].map(|axis| (grid.bounds.min[axis], grid.bounds.max[axis]));
        let field = Field::new(label, x, y, grid.counts[0], values);
        let outlines = outlines(&self.task.file.problem, grid.bounds.min[2]);
        let flat = |outline: Vec<Point>| outline.into_iter().map(|[x, y, _]| (x, y));
        outlines
            .into_iter()
            .map(flat)
            .fold(if self.signed { field.diverging() } else { field }, Field::outline)
    }
}

/// A picture travels without the command's messages, so it carries its own.
pub fn warning(Accuracy { estimate, shortfall, .. }: Accuracy, tolerance: f64) -> String {
    let error = if estimate > TRUSTED {
        "no digit is trusted".to_owned()
    } else {
        format!("error estimate ${estimate:.1e}$")
    };
    shortfall.map_or_else(String::new, |_| format!("The tolerance ${tolerance:e}$ was not reached: {error}"))
}

/// Where the plane at this height cuts the boundary, as closed curves. Interfaces run there and back, so they hold nothing.
fn outlines(problem: &Problem, z: f64) -> Vec<Vec<Point>> {
    let mut outlines = problem.domain.outlines_at(z);
    for (number, own) in problem.subproblems().unwrap_or_default().iter().enumerate() {
        for (piece, side) in own.problem.domain.pieces().iter().zip(&own.sides) {
            let is_interface = side.piece.is_none() && side.twin.is_some_and(|twin| twin.0 > number);
            let line = match &piece.surface {
                Surface::Path(path) if side.curve.is_some() => path.polyline(),
                Surface::Path(_) => Vec::new(),
                surface => surface.polyline_at(z),
            };
            if is_interface && !line.is_empty() {
                outlines.push(line.iter().chain(line.iter().rev()).copied().collect());
            }
        }
    }
    outlines
}

fn range(values: impl Iterator<Item = f64>) -> (f64, f64) {
    values.fold((f64::INFINITY, f64::NEG_INFINITY), |(low, high), value| (low.min(value), high.max(value)))
}

/// A number to the digits that its relative error leaves.
fn to_digits(value: f64, error: f64) -> f64 {
    let decimals = (-error.log10()).clamp(1.0, LABEL_DIGITS) as usize - 1;
    format!("{value:.decimals$e}").parse().unwrap_or(value)
}

/// A number with this relative error, for a label.
pub fn rounded(value: f64, error: f64) -> String {
    shortest(to_digits(value, error))
}

/// A line for each stretch between holes, where there is no value.
fn graph(label: &str, samples: impl Iterator<Item = (Point, Option<f64>)>) -> Panel {
    let mut points: Vec<_> = samples.map(|([x, ..], u)| (x, u)).collect();
    points.sort_by(|a, b| a.0.total_cmp(&b.0));
    let stretches = points.split(|(_, u)| u.is_none()).filter(|stretch| !stretch.is_empty());
    let lines = stretches
        .map(|stretch| Series::line("", stretch.iter().filter_map(|&(x, u)| Some((x, u?)))).colour(0));
    lines.fold(Panel::new(label, Axis::linear("$x$"), Axis::linear("$u$")), Panel::series)
}
