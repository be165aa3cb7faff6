//! The number of negative eigenvalues of a sparse symmetric matrix on a grid: by Sylvester's law of inertia,
//! the negative pivots of its LDLᵀ. The elimination is multifrontal, with planes of the grid as separators.

use rflab_core::Threads;
use rflab_core::dense::{Mat, add_product};

/// A set of at most this many cells is eliminated as one front.
const LEAF: usize = 12;
/// The columns whose updates are applied together, as a matrix product.
const PANEL: usize = 32;
/// The columns of one such product. Narrower ones skip more of the upper triangle, and run slower.
const STRIP: usize = 128;

/// The entries off the diagonal.
#[derive(Default)]
pub struct Stencil {
    /// Each cell's indices along the axes. Those of coupled cells differ by at most 1.
    pub places: Vec<[usize; 3]>,
    /// For each cell, the other cells with their entries. Repeated ones add up.
    pub entries: Vec<Vec<(usize, f64)>>,
}

impl Stencil {
    /// The negative eigenvalues with this diagonal, and the operations that it took.
    pub fn negative_pivots(&self, diagonal: &[f64]) -> (usize, f64) {
        let size = diagonal.len();
        let mut elimination = Elimination {
            stencil: self,
            diagonal,
            states: vec![State::Waiting; size],
            negative: 0,
            work: 0.0,
        };
        elimination.dissect(&mut (0..size).collect::<Vec<_>>());
        (elimination.negative, elimination.work)
    }
}

#[derive(Clone, Copy)]
enum State {
    Waiting,
    InFront(usize),
    Eliminated,
}

struct Elimination<'a> {
    stencil: &'a Stencil,
    diagonal: &'a [f64],
    states: Vec<State>,
    negative: usize,
    work: f64,
}

impl Elimination<'_> {
    /// Eliminates these cells. Gives the cells that they touch, and the lower triangle of the Schur complement on those.
    fn dissect(&mut self, cells: &mut [usize]) -> (Vec<usize>, Mat<f64>) {
        let Stencil { places, entries } = self.stencil;
        let (mut front, mut children) = (cells.to_vec(), Vec::new());
        if cells.len() > LEAF {
            let extent = |axis: usize| {
                let indices = cells.iter().map(|&cell| places[cell][axis]);
                indices.clone().max().unwrap_or(0) - indices.min().unwrap_or(0)
            };
            let axis = (0..3).max_by_key(|&axis| extent(axis)).unwrap_or(0);
            cells.sort_unstable_by_key(|&cell| places[cell][axis]);
            let plane = places[cells[cells.len() / 2]][axis];
            let [start, end] =
                [plane, plane + 1].map(|level| cells.partition_point(|&cell| places[cell][axis] < level));
            front = cells[start..end].to_vec();
            children = vec![self.dissect(&mut cells[..start]), self.dissect(&mut cells[end..])];
        }

        let own = front.len();
        front.iter().enumerate().for_each(|(i, &cell)| self.states[cell] = State::InFront(i));
        let touched = front.iter().flat_map(|&cell| entries[cell].iter().map(|entry| entry.0));
        for cell in
            touched.chain(children.iter().flat_map(|child| child.0.iter().copied())).collect::<Vec<_>>()
        {
            if matches!(self.states[cell], State::Waiting) {
                self.states[cell] = State::InFront(front.len());
                front.push(cell);
            }
        }
        let row = |cell: usize| if let State::InFront(row) = self.states[cell] { Some(row) } else { None };
        let mut matrix = Mat::zeros(front.len(), front.len());
        for (j, &cell) in front[..own].iter().enumerate() {
            matrix[(j, j)] = self.diagonal[cell];
            for &(other, entry) in &entries[cell] {
                row(other).filter(|&i| i > j).into_iter().for_each(|i| matrix[(i, j)] += entry);
            }
        }
        for (cells, update) in children {
            let rows: Vec<_> = cells.into_iter().filter_map(row).collect();
            for (j, &b) in rows.iter().enumerate() {
                for (&a, entry) in rows[j..].iter().zip(&update.col_as_slice(j)[j..]) {
                    matrix[(a.max(b), a.min(b))] += entry;
                }
            }
        }

        self.negative += eliminate(&mut matrix, own);
        let rest = front.split_off(own);
        self.work += ((own + rest.len()).pow(3) - rest.len().pow(3)) as f64 / 3.0;
        front.into_iter().for_each(|cell| self.states[cell] = State::Eliminated);
        rest.iter().for_each(|&cell| self.states[cell] = State::Waiting);
        let update = matrix.submatrix(own, own, rest.len(), rest.len()).to_owned();
        (rest, update)
    }
}

/// Eliminates the first columns of a lower triangle, and gives the number of negative pivots.
fn eliminate(matrix: &mut Mat<f64>, count: usize) -> usize {
    let (size, mut negative) = (matrix.nrows(), 0);
    for start in (0..count).step_by(PANEL) {
        let end = count.min(start + PANEL);
        let mut multipliers = Mat::zeros(size, end - start);
        for j in start..end {
            let pivot = matrix[(j, j)];
            negative += usize::from(pivot < 0.0);
            let (column, inverse) =
                (multipliers.col_as_slice_mut(j - start), if pivot == 0.0 { 0.0 } else { 1.0 / pivot });
            column[j..]
                .iter_mut()
                .zip(&matrix.col_as_slice(j)[j..])
                .for_each(|(own, entry)| *own = entry * inverse);
            for k in j + 1..end {
                let factor = matrix[(k, j)];
                matrix.col_as_slice_mut(k)[k..]
                    .iter_mut()
                    .zip(&column[k..])
                    .for_each(|(entry, own)| *entry -= factor * own);
            }
        }
        let (done, mut rest) = matrix.split_at_col_mut(end);
        for first in (end..size).step_by(STRIP) {
            let (height, width) = (size - first, STRIP.min(size - first));
            let panel = done.as_ref().submatrix(first, start, width, end - start).transpose();
            let strip = rest.as_mut().submatrix_mut(first, first - end, height, width);
            add_product(strip, -1.0, multipliers.subrows(first, height), panel, Threads::One);
        }
    }
    negative
}

#[cfg(test)]
mod tests {
    use rflab_core::dense::eigenvalues;
    use rflab_core::random::Stream;

    use super::*;

    #[test]
    fn the_negative_pivots_are_the_negative_eigenvalues() {
        for [nx, ny, nz] in [[1, 1, 1], [40, 1, 1], [17, 13, 1], [7, 7, 8]] {
            let mut stream = Stream::new(nx as u64, &[]);
            let all = (0..nx * ny * nz).map(|k| [k % nx, k / nx % ny, k / nx / ny]);
            let places: Vec<[usize; 3]> =
                all.filter(|&place| place == [0; 3] || stream.uniform() < 0.9).collect();
            let (mut dense, mut entries) =
                (Mat::zeros(places.len(), places.len()), vec![Vec::new(); places.len()]);
            for (i, j) in (0..places.len()).flat_map(|i| (0..=i).map(move |j| (i, j))) {
                if (0..3).all(|axis| places[i][axis].abs_diff(places[j][axis]) <= 1) {
                    let entry = stream.normal();
                    (dense[(i, j)], dense[(j, i)]) = (entry, entry);
                    entries[i].extend((i != j).then_some((j, entry)));
                    entries[j].extend((i != j).then_some((i, entry)));
                }
            }
            let (values, stencil) = (eigenvalues(dense.as_ref()).unwrap(), Stencil { places, entries });
            for level in [-3.0, 0.0, 1.5] {
                let diagonal: Vec<_> = (0..values.len()).map(|i| dense[(i, i)] - level).collect();
                assert_eq!(
                    stencil.negative_pivots(&diagonal).0,
                    values.iter().filter(|value| **value < level).count()
                );
            }
        }
    }
}
