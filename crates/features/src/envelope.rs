//! A step function over a density of frequencies, to draw proposals from.

use rflab_core::dense::{Mat, MatRef};
use rflab_core::random::Stream;
use rflab_spectra::operator::FrequencyGrid;

use crate::discrete::Discrete;

/// How many points a density is asked for at a time.
const CHUNK: usize = 192;

/// On each cell, the largest value that the density takes at a corner.
///
/// The density must not change when coordinates are swapped or negated, so only the cells whose
/// coordinates ascend are held. They are halves of the operator's cells, which follow the density.
#[derive(Clone, Debug)]
pub struct Envelope {
    dim: usize,
    knots: Vec<f64>,
    /// For each cell, the places of its lower corner among the knots.
    cells: Vec<[u32; 3]>,
    heights: Vec<f64>,
    /// The mass of each cell, with its images under swaps.
    masses: Discrete,
}

impl Envelope {
    /// One envelope for each column of `densities`, which takes frequencies as rows.
    pub fn over(grid: &FrequencyGrid, densities: impl Fn(MatRef<f64>) -> Vec<Vec<f64>>) -> Vec<Self> {
        let dim = grid.nodes().ncols();
        let mut knots = vec![0.0];
        for width in grid.axis().weights.iter().flat_map(|width| [width / 2.0; 2]) {
            knots.push(knots[knots.len() - 1] + width);
        }
        let corners = ascending(dim, knots.len());
        let mut values: Vec<Vec<f64>> = Vec::new();
        for chunk in corners.chunks(CHUNK) {
            // The last knot may lie a rounding error beyond the edge of a band.
            let points = Mat::from_fn(chunk.len(), dim, |i, k| knots[chunk[i][k] as usize] * (1.0 - 1e-12));
            let columns = densities(points.as_ref());
            values.resize(columns.len(), Vec::new());
            values.iter_mut().zip(columns).for_each(|(all, column)| all.extend(column));
        }
        let cells = ascending(dim, knots.len() - 1);
        let envelope = |values: &Vec<f64>| {
            let heights: Vec<f64> = cells.iter().map(|cell| highest_corner(&cell[..dim], values)).collect();
            let masses =
                cells.iter().zip(&heights).map(|(cell, height)| height * volume(&cell[..dim], &knots));
            let masses = Discrete::new(masses);
            Self { dim, knots: knots.clone(), cells: cells.clone(), heights, masses }
        };
        values.iter().map(envelope).collect()
    }

    /// Whether there is anything to draw from.
    pub fn has_mass(&self) -> bool {
        self.masses.total().is_normal()
    }

    /// Draws a frequency into `w`, and returns the height of the envelope there.
    pub fn propose(&self, w: &mut [f64], stream: &mut Stream) -> f64 {
        let cell = self.masses.draw(stream);
        for (w, &place) in w.iter_mut().zip(&self.cells[cell][..self.dim]) {
            *w = stream.sign() * stream.between(self.knots[place as usize], self.knots[place as usize + 1]);
        }
        stream.shuffle(w);
        self.heights[cell]
    }
}

/// All ascending lists of `dim` places below `side`, in the order of [`rank`].
fn ascending(dim: usize, side: usize) -> Vec<[u32; 3]> {
    let mut lists = vec![[side as u32 - 1; 3]];
    for axis in (0..dim).rev() {
        let below = |list: [u32; 3]| {
            (0..=list[axis])
                .map(move |place| std::array::from_fn(|k| if k <= axis { place } else { list[k] }))
        };
        lists = lists.into_iter().flat_map(below).collect();
    }
    lists
}

/// Where an ascending list stands among all of them, by the combinatorial number system.
fn rank([a, b, c]: [usize; 3]) -> usize {
    a + b * (b + 1) / 2 + c * (c + 1) * (c + 2) / 6
}

fn highest_corner(cell: &[u32], values: &[f64]) -> f64 {
    let at = |offsets: usize| {
        let mut corner = [0; 3];
        cell.iter().enumerate().for_each(|(k, &place)| corner[k] = place as usize + (offsets >> k & 1));
        corner[..cell.len()].sort_unstable();
        values[rank(corner)]
    };
    (0..1 << cell.len()).map(at).fold(0.0, f64::max)
}

/// The volume of a cell with its distinct images under swaps, up to a common factor.
fn volume(cell: &[u32], knots: &[f64]) -> f64 {
    let ties: usize = cell.chunk_by(|a, b| a == b).map(|run| (1..=run.len()).product::<usize>()).product();
    cell.iter().map(|&place| knots[place as usize + 1] - knots[place as usize]).product::<f64>() / ties as f64
}
