//! Collocation points, each with the row that it stands for.

use rflab_core::random::Stream;

use crate::geometry::{BoundaryPoint, Bounds, Domain, Point, Surface, along, distance, dot};
use crate::problem::{Error, Problem, Row};

/// A drawn point lies within this fraction of its cell, around the middle.
const JITTER: f64 = 0.5;

/// Points of a domain and of its boundary, with a problem's operator at each.
#[derive(Clone, Debug)]
pub struct Collocation {
    pub(super) problem: Problem,
    pub(super) dim: usize,
    pub(super) sites: Vec<Site>,
}

#[derive(Clone, Copy, Debug)]
pub(super) struct Site {
    pub x: Point,
    pub row: Row,
    /// The piece and the normal, for a point of the boundary.
    pub boundary: Option<BoundaryPoint>,
}

impl Collocation {
    /// No points yet.
    pub fn new(problem: &Problem) -> Self {
        Self { problem: problem.clone(), dim: problem.domain.dim(), sites: Vec::new() }
    }

    /// Adds a row for the equation at x.
    pub fn push_interior(&mut self, x: Point) -> Result<(), Error> {
        self.sites.push(Site { x, row: self.problem.interior_row(x)?, boundary: None });
        Ok(())
    }

    /// Adds a row for the boundary condition at x.
    pub fn push_boundary(&mut self, x: Point) -> Result<(), Error> {
        self.sites.push(Site {
            x,
            row: self.problem.boundary_row(x)?,
            boundary: Some(self.problem.domain.nearest(x)),
        });
        Ok(())
    }

    /// At least `count` interior points, one near the middle of each cell of a grid, and boundary
    /// points at the same spacing. A domain that fills under a thousandth of its box gets fewer.
    pub fn draw(problem: &Problem, count: usize, stream: &mut Stream) -> Result<Self, Error> {
        let (domain, mut points) = (&problem.domain, Self::new(problem));
        let dim = domain.dim() as u32;
        let mut cells = (1_usize..).find(|cells| cells.pow(dim) >= count).unwrap_or(1);
        let inside = loop {
            let inside: Vec<_> =
                grid(domain.bounds(), cells, stream).filter(|&x| domain.encloses(x)).collect();
            if inside.len() >= count || cells.pow(dim) > 1000 * count {
                break inside;
            }
            cells += cells.div_ceil(8);
        };
        inside.into_iter().try_for_each(|x| points.push_interior(x))?;

        let per_side = (count as f64).powf(1.0 / f64::from(dim)).round() as usize;
        for piece in domain.pieces() {
            let on_piece: Vec<Point> = match &piece.surface {
                Surface::Face { bounds, .. } => grid(*bounds, per_side, stream).collect(),
                Surface::Path(path) => {
                    let place = |s: f64| path.at(s).0;
                    let length: f64 = (0..16)
                        .map(f64::from)
                        .map(|i| distance(place(i / 16.0), place((i + 1.0) / 16.0)))
                        .sum();
                    let steps = (per_side as f64 * length / (2.0 * domain.bounds().radius())).round().max(1.0)
                        as usize;
                    (0..steps).map(|step| place(jittered(step, steps, stream))).collect()
                }
                Surface::Sphere { center, radius, .. } => {
                    let directions = (0..3 * per_side * per_side).map(|_| [(); 3].map(|()| stream.normal()));
                    directions.map(|ray| along(*center, radius / dot(ray, ray).sqrt(), ray)).collect()
                }
            };
            on_piece.into_iter().try_for_each(|x| points.push_boundary(x))?;
        }
        Ok(points)
    }

    /// Rows that take a function's values at these points.
    pub fn values_at(domain: &Domain, points: &[Point]) -> Self {
        let sites = points.iter().map(|&x| Site { x, row: Row::VALUE, boundary: None }).collect();
        Self { sites, ..Self::new(&Problem::new(domain.clone())) }
    }

    /// The numbers of interior and of boundary points.
    pub fn counts(&self) -> (usize, usize) {
        let interior = self.sites.iter().filter(|site| site.boundary.is_none()).count();
        (interior, self.sites.len() - interior)
    }
}

/// A place along a row of cells of total length 1.
fn jittered(cell: usize, cells: usize, stream: &mut Stream) -> f64 {
    (cell as f64 + 0.5 + JITTER * (stream.uniform() - 0.5)) / cells as f64
}

/// The indices of a box's cells, with `cells` of them along each axis that it has a width on.
pub(crate) fn cells_of(bounds: Bounds, cells: usize) -> impl Iterator<Item = [usize; 3]> {
    let [nx, ny, nz] = bounds.half_widths().map(|width| if width > 0.0 { cells } else { 1 });
    (0..nx * ny * nz).map(move |index| [index % nx, index / nx % ny, index / (nx * ny)])
}

/// A point in each of those cells.
fn grid(bounds: Bounds, cells: usize, stream: &mut Stream) -> impl Iterator<Item = Point> {
    cells_of(bounds, cells).map(move |place| bounds.at(place.map(|cell| jittered(cell, cells, stream))))
}
