//! Even grids over a box: their nodes, and points in their cells.

use rflab_core::random::Stream;

use crate::geometry::{Bounds, Domain, Point, Surface, along, distance, dot};

/// A drawn point lies within this fraction of its cell, around the middle. At 1 two points may coincide, which makes
/// two rows equal. At 0 they form a grid, on which fast waves pass for slow ones.
const JITTER: f64 = 0.5;
/// A domain that fills less of its box than one over this gets fewer points than were asked for. More would take long.
const MOST_CELLS_PER_POINT: usize = 1000;
/// A grid with too few points inside grows by one over this. Larger steps overshoot, and smaller ones take more tries.
const GROWTH: usize = 8;
/// The chords by which a path's length is measured. They give a circle's to 1%.
const CHORDS: u32 = 16;

/// A tensor grid. Its counts are those of nodes or of cells, as each method says.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// The box that it spans.
    pub bounds: Bounds,
    /// The count along each axis.
    pub counts: [usize; 3],
}

impl Grid {
    /// With this count along each axis on which the box has a width.
    pub fn new(bounds: Bounds, count: usize) -> Self {
        Self { bounds, counts: bounds.half_widths().map(|half| if half > 0.0 { count } else { 1 }) }
    }

    /// Over a domain's bounding box. `counts` has the count along each axis for one, two and three dimensions.
    pub fn over(domain: &Domain, counts: [usize; 3]) -> Self {
        Self::new(domain.bounds(), counts[domain.dim() - 1])
    }

    /// The indices of all nodes or cells, with x running fastest.
    pub fn indices(self) -> impl Iterator<Item = [usize; 3]> {
        let [nx, ny, nz] = self.counts;
        (0..nx * ny * nz).map(move |index| [index % nx, index / nx % ny, index / (nx * ny)])
    }

    /// All nodes, from side to side of the box.
    pub fn nodes(self) -> impl Iterator<Item = Point> {
        let Self { bounds: Bounds { min, max }, counts } = self;
        self.indices().map(move |steps| {
            // One division, last, gives 0.075 where repeated steps would give 0.07500000000000001.
            self.bounds.clamp(std::array::from_fn(|axis| {
                let (step, last) = (steps[axis] as f64, (counts[axis] - 1).max(1) as f64);
                (min[axis] * (last - step) + max[axis] * step) / last
            }))
        })
    }

    /// The nodes that lie in the closed domain.
    pub fn points_in(self, domain: &Domain) -> Vec<Point> {
        self.nodes().filter(|&x| domain.contains(x)).collect()
    }

    /// The centre of a cell.
    pub fn center(self, cell: [usize; 3]) -> Point {
        self.bounds.at(std::array::from_fn(|axis| (cell[axis] as f64 + 0.5) / self.counts[axis] as f64))
    }

    /// A random point near the centre of each cell.
    pub fn jittered(self, stream: &mut Stream) -> impl Iterator<Item = Point> {
        self.indices().map(move |cell| {
            self.bounds.at([0, 1, 2].map(|axis| jittered(cell[axis], self.counts[axis], stream)))
        })
    }
}

/// A place along a row of cells of total length 1.
fn jittered(cell: usize, cells: usize, stream: &mut Stream) -> f64 {
    (cell as f64 + 0.5 + JITTER * (stream.uniform() - 0.5)) / cells as f64
}

impl Domain {
    /// At least `count` points inside, one near the middle of each cell of a grid. A domain that fills under a
    /// thousandth of its box gets fewer.
    pub fn jittered_points(&self, count: usize, stream: &mut Stream) -> Vec<Point> {
        let dim = self.dim() as u32;
        let mut cells = (1_usize..).find(|cells| cells.pow(dim) >= count).unwrap_or(1);
        loop {
            let inside: Vec<_> =
                Grid::new(self.bounds(), cells).jittered(stream).filter(|&x| self.encloses(x)).collect();
            if inside.len() >= count || cells.pow(dim) > MOST_CELLS_PER_POINT * count {
                return inside;
            }
            cells += cells.div_ceil(GROWTH);
        }
    }

    /// Random points of the boundary, piece by piece, about `per_side` of them along the domain's longest side.
    pub fn jittered_boundary_points(&self, per_side: usize, stream: &mut Stream) -> Vec<Point> {
        let mut points = Vec::new();
        for piece in self.pieces() {
            match &piece.surface {
                Surface::Face { bounds, .. } => points.extend(Grid::new(*bounds, per_side).jittered(stream)),
                Surface::Path(path) => {
                    let end = |chord: u32| path.at(f64::from(chord) / f64::from(CHORDS)).0;
                    let length: f64 = (0..CHORDS).map(|chord| distance(end(chord), end(chord + 1))).sum();
                    let steps =
                        (per_side as f64 * length / (2.0 * self.bounds().radius())).round().max(1.0) as usize;
                    points.extend((0..steps).map(|step| path.at(jittered(step, steps, stream)).0));
                }
                surface @ (Surface::Wall { .. } | Surface::Cap { .. }) => {
                    points
                        .extend(surface.spread(per_side * per_side, 0, stream).into_iter().map(|own| own.0));
                }
                Surface::Sphere { center, radius, .. } => {
                    let directions = (0..3 * per_side * per_side).map(|_| [(); 3].map(|()| stream.normal()));
                    points.extend(directions.map(|ray| along(*center, radius / dot(ray, ray).sqrt(), ray)));
                }
            }
        }
        points
    }
}
