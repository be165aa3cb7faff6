//! Collocation points, each with the row that it stands for.

use rflab_core::random::Stream;

use crate::geometry::{BoundaryPoint, Domain, Point};
use crate::problem::{Error, Problem, Row};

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
        let per_side = (count as f64).powf(1.0 / domain.dim() as f64).round() as usize;
        domain.jittered_points(count, stream).into_iter().try_for_each(|x| points.push_interior(x))?;
        domain
            .jittered_boundary_points(per_side, stream)
            .into_iter()
            .try_for_each(|x| points.push_boundary(x))?;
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
