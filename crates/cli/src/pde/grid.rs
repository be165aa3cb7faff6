//! Even grids over a domain's bounding box.

use rflab_pde::geometry::{Bounds, Domain, Point};

#[derive(Clone, Copy)]
pub struct Grid {
    pub bounds: Bounds,
    /// The nodes along each axis.
    pub counts: [usize; 3],
}

impl Grid {
    /// `counts` has the nodes along each axis for one, two and three dimensions.
    pub fn over(domain: &Domain, counts: [usize; 3]) -> Self {
        let count = |axis: usize| if axis < domain.dim() { counts[domain.dim() - 1] } else { 1 };
        Self { bounds: domain.bounds(), counts: std::array::from_fn(count) }
    }

    /// All nodes, with x running fastest.
    pub fn nodes(self) -> impl Iterator<Item = Point> {
        let Self { bounds: Bounds { min, max }, counts } = self;
        (0..counts.iter().product()).map(move |node: usize| {
            let steps = [node % counts[0], node / counts[0] % counts[1], node / counts[0] / counts[1]];
            // One division, last, gives 0.075 where repeated steps would give 0.07500000000000001.
            self.bounds.clamp(std::array::from_fn(|axis| {
                let (step, last) = (steps[axis] as f64, (counts[axis] - 1).max(1) as f64);
                (min[axis] * (last - step) + max[axis] * step) / last
            }))
        })
    }

    pub fn points_in(self, domain: &Domain) -> Vec<Point> {
        self.nodes().filter(|&x| domain.contains(x)).collect()
    }
}
