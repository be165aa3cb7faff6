//! Functions drawn on their domain: as graphs, as colours, or as colours on a slice.

use std::f64::consts::TAU;

use anyhow::Result;
use rflab_figures::{Axis, Field, Figure, Panel, Series};
use rflab_lab::files::shortest;
use rflab_pde::geometry::{Path, Point, Shape, Surface};
use rflab_pde::problem::Problem;
use rflab_pde::solver::Outside;

use super::grid::Grid;

/// The most functions in one figure.
const MOST_SHOWN: usize = 12;

/// The values of each of some functions at the given points.
pub type Values = Result<Vec<Vec<f64>>, Outside>;

pub struct Picture<'a> {
    pub problem: &'a Problem,
    pub functions: &'a dyn Fn(&[Point]) -> Values,
    /// Whether the colours are centred on zero.
    pub signed: bool,
}

impl Picture<'_> {
    /// One panel for each label.
    pub fn figure(&self, title: &str, labels: &[String]) -> Result<Figure> {
        let domain = &self.problem.domain;
        let mut grid = Grid::over(domain, [4001, 201, 121]);
        let mut title = title.to_owned();
        if labels.len() > MOST_SHOWN {
            title += &format!(", the lowest {MOST_SHOWN}");
        }
        if domain.dim() == 3 {
            // Many eigenfunctions vanish on the middle plane.
            let z = grid.bounds.at([0.0, 0.0, if self.signed { 0.6 } else { 0.5 }])[2];
            (grid.bounds.min[2], grid.bounds.max[2], grid.counts[2]) = (z, z, 1);
            title += &format!(", at z = {}", rounded(z));
        }
        let nodes: Vec<_> = grid.nodes().map(|x| domain.contains(x).then_some(x)).collect();
        let values = (self.functions)(&nodes.iter().flatten().copied().collect::<Vec<_>>())?;
        let mut figure = Figure::new(title).columns(if labels.len() == 4 { 2 } else { labels.len().min(3) });
        for (label, values) in labels.iter().zip(values).take(MOST_SHOWN) {
            let mut values = values.into_iter();
            let on_grid: Vec<_> = nodes.iter().map(|node| node.and_then(|_| values.next())).collect();
            figure = match domain.dim() {
                1 => figure.panel(graph(label, grid, &on_grid)),
                _ => figure.field(self.field(label, grid, on_grid)),
            };
        }
        Ok(figure)
    }

    fn field(&self, label: &str, grid: Grid, values: Vec<Option<f64>>) -> Field {
        let [x, y] = [0, 1].map(|axis| (grid.bounds.min[axis], grid.bounds.max[axis]));
        let field = Field::new(label, x, y, grid.counts[0], values);
        let outlines =
            (0..self.problem.domain.parts().len()).filter_map(|part| self.outline(part, grid.bounds.min[2]));
        outlines.fold(if self.signed { field.diverging() } else { field }, Field::outline)
    }

    /// Where the plane at this height cuts a part's boundary.
    fn outline(&self, part: usize, z: f64) -> Option<Vec<(f64, f64)>> {
        let domain = &self.problem.domain;
        let shape = &domain.parts()[part].shape;
        let (bounds, piece) = (shape.bounds(), domain.pieces().iter().find(|piece| piece.part == part)?);
        let turn = || (0..720).map(|step| f64::from(step) / 720.0);
        (bounds.min[2]..=bounds.max[2]).contains(&z).then(|| match (shape, &piece.surface) {
            (Shape::Polygon(vertices), _) => vertices.iter().map(|&[x, y]| (x, y)).collect(),
            (_, Surface::Path(Path::Loop(curve))) => {
                turn().map(|s| curve.at(s)).map(|[x, y, _]| (x, y)).collect()
            }
            (_, Surface::Sphere { center, radius, .. }) => {
                let radius = (radius.powi(2) - (z - center[2]).powi(2)).max(0.0).sqrt();
                turn()
                    .map(|s| (center[0] + radius * (TAU * s).cos(), center[1] + radius * (TAU * s).sin()))
                    .collect()
            }
            _ => [[0.0, 0.0], [1.0, 0.0], [1.0, 1.0], [0.0, 1.0]]
                .map(|[s, t]| bounds.at([s, t, 0.0]))
                .map(|[x, y, _]| (x, y))
                .to_vec(),
        })
    }
}

/// A number for a label, to seven digits.
pub fn rounded(value: f64) -> String {
    shortest(format!("{value:.6e}").parse().unwrap_or(value))
}

/// A line for each stretch between holes.
fn graph(label: &str, grid: Grid, values: &[Option<f64>]) -> Panel {
    let points: Vec<_> = grid.nodes().zip(values).map(|([x, ..], u)| u.map(|u| (x, u))).collect();
    let stretches = points.split(Option::is_none).filter(|stretch| !stretch.is_empty());
    let lines = stretches.map(|stretch| Series::line("", stretch.iter().flatten().copied()).colour(0));
    lines.fold(Panel::new(label, Axis::linear("x"), Axis::linear("u")), Panel::series)
}
