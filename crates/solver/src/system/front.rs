//! The triangular factor at one node of the tree.

use std::sync::OnceLock;

use rflab_core::Threads;
use rflab_core::dense::staged::{Reflections, absorb};
use rflab_core::dense::{Mat, MatRef};

use super::Patch;
use super::sides::Side;
use crate::setting::{Goal, Setting};
use rflab_problem::Error;

/// R on the columns [own unknowns, unknowns shared with the rest of the tree, tail].
pub struct Front {
    pub own: usize,
    /// The shared sides, in the order in which they are eliminated.
    pub shared: Vec<Side>,
    pub triangle: Mat<f64>,
    /// For each half: where its shared and tail columns stand here.
    pub places: [Vec<usize>; 2],
    /// The operations that the factor took.
    pub work: f64,
    /// For eigenvalues.
    pub reflections: Option<Reflections>,
    /// For eigenvalues, at a patch: (Φ R⁻¹)ᵀ at its own points. Solving with R at each step of the
    /// iteration would add new rounding each time, and lose most of the digits.
    pub orthonormal: OnceLock<Mat<f64>>,
}

impl Front {
    /// Adds the rows "trace − unknown = 0" of a patch's sides to its own factor.
    pub fn of_patch(
        setting: &Setting,
        patch: &Patch,
        shared: Vec<Side>,
        threads: Threads,
    ) -> Result<Self, Error> {
        let (mut probes, mut weights) = (Vec::new(), Vec::new());
        for side in &shared {
            let rows = side.rows(setting, patch, side.points)?;
            probes.extend(rows.probes);
            weights.extend(rows.weights);
        }
        let (own, known) = (patch.columns(), patch.triangle.ncols());
        let mut rows = patch.space.matrix(&probes, known - own + weights.len(), threads);
        weights.iter().enumerate().for_each(|(i, weight)| rows[(i, own + i)] = -weight);
        let places: Vec<_> = (0..own).chain(own + weights.len()..rows.ncols()).collect();
        let mut triangle = Mat::zeros(rows.ncols(), rows.ncols());
        for (j, &column) in places.iter().enumerate() {
            (0..=j).for_each(|i| triangle[(places[i], column)] = patch.triangle[(i, j)]);
        }
        Ok(Self::absorbing(setting, own, shared, triangle, rows, [places, Vec::new()], threads))
    }

    /// Joins what two halves left over. Only rows that start in the same column need reflections.
    pub fn of_halves(
        setting: &Setting,
        halves: [&Self; 2],
        own: &[Side],
        shared: Vec<Side>,
        threads: Threads,
    ) -> Self {
        let sides: Vec<_> = own.iter().chain(&shared).collect();
        let count = |sides: &[&Side]| sides.iter().map(|side| 2 * side.points).sum::<usize>();
        let (own, tail) =
            (count(&sides[..own.len()]), count(&sides)..count(&sides) + 1 + usize::from(setting.floating));
        let places = halves.map(|half| {
            let columns = |side: &Side| {
                let start = count(
                    &sides[..sides.iter().position(|other| *other == side).expect("sides pass up the tree")],
                );
                start..start + 2 * side.points
            };
            half.shared.iter().flat_map(columns).chain(tail.clone()).collect::<Vec<_>>()
        });
        let (mut triangle, mut rows) =
            (Mat::zeros(tail.end, tail.end), Mat::zeros(own + tail.len(), tail.end));
        for (second, (half, places)) in [false, true].into_iter().zip(halves.iter().zip(&places)) {
            for (j, &column) in places.iter().enumerate() {
                let (upper, lower) = (triangle.col_as_slice_mut(column), rows.col_as_slice_mut(column));
                for (&row, &entry) in
                    places.iter().zip(&half.triangle.col_as_slice(half.own + j)[half.own..=half.own + j])
                {
                    *match row {
                        _ if second && row < own => &mut lower[row],
                        _ if second && row >= tail.start => &mut lower[own + row - tail.start],
                        _ => &mut upper[row],
                    } = entry;
                }
            }
        }
        Self::absorbing(setting, own, shared, triangle, rows, places, threads)
    }

    fn absorbing(
        setting: &Setting,
        own: usize,
        shared: Vec<Side>,
        mut triangle: Mat<f64>,
        rows: Mat<f64>,
        places: [Vec<usize>; 2],
        threads: Threads,
    ) -> Self {
        let work = 2.0 * rows.nrows() as f64 * (rows.ncols() as f64).powi(2);
        let reflections =
            Some(absorb(triangle.as_mut(), rows, threads)).filter(|_| setting.goal != Goal::Solution);
        Self { own, shared, triangle, places, work, reflections, orthonormal: OnceLock::new() }
    }

    /// The rows of the own unknowns: their triangle, and their coupling to the other columns.
    pub fn blocks(&self) -> (MatRef<'_, f64>, MatRef<'_, f64>) {
        self.triangle.subrows(0, self.own).split_at_col(self.own)
    }
}
