//! A region with its trial space, and the factor of its own rows.

use std::sync::Arc;

use rflab_core::Threads;
use rflab_core::dense::staged::{Reflections, absorb};
use rflab_core::dense::{Mat, solve_upper};
use rflab_core::random::Stream;

use super::rows::{Draw, Lengths, Purpose, Rows};
use crate::Error;
use crate::region::Region;
use crate::setting::{Goal, Setting};
use crate::space::{Probe, Resolution, Space};
use rflab_problem::Row;

/// The penalty on each coefficient, relative to its column. It takes the place of a rank decision.
const RIDGE: f64 = 1e-15;

/// The most entries of one patch's matrix.
const MAX_ENTRIES: usize = 40_000_000;

pub struct Patch {
    /// Differs between any two patches, and keys their random numbers.
    pub id: u64,
    pub region: Region,
    pub resolution: Resolution,
    pub space: Arc<Space>,
    pub(super) lengths: Lengths,
    /// R of the equation and the walls. The tail follows the space's columns: the column of a
    /// constant source if u floats, and then the right side.
    pub(super) triangle: Mat<f64>,
    /// The residual of the best fit to the equation alone.
    pub interior_misfit: f64,
    /// The norm of the weighted data.
    pub load: f64,
    /// The operations that the factor took.
    pub work: f64,
    /// For eigenvalues, what it takes to solve for other sources.
    pub(super) replay: Option<Replay>,
}

pub(super) struct Replay {
    pub interior: Rows,
    pub stages: [Reflections; 2],
}

impl Patch {
    /// Draws the space and the points, and factors the rows.
    pub fn new(setting: &Setting, id: u64, region: Region, resolution: Resolution) -> Result<Self, Error> {
        let threads = setting.options.threads;
        let mut stream = Stream::new(setting.options.seed, &["fit", &id.to_string()]);
        let (space, lengths) =
            (Space::new(setting, &region, resolution, &mut stream), Lengths::of(setting, &region));
        let draw = Draw {
            setting,
            region: &region,
            space: &space,
            degree: resolution.degree,
            lengths,
            purpose: Purpose::Fit,
        };
        let [interior, mut walls] = draw.rows(&mut stream)?;
        if interior.probes.is_empty()
            || (interior.probes.len() + walls.probes.len()) * space.columns() > MAX_ENTRIES
        {
            return Err(Error::TooLarge);
        }
        if setting.floating && region.cell.min == setting.domain.bounds().min {
            // One patch pins the free constant.
            walls.push(&lengths, interior.probes[interior.probes.len() / 2].x, (Row::VALUE, 0.0), 1.0);
        }

        let (columns, tail) = (space.columns(), 1 + usize::from(setting.floating));
        let [mut inner, outer] = [&interior, &walls].map(|rows| {
            let mut matrix = space.matrix(&rows.probes, tail, threads);
            matrix.col_as_slice_mut(columns + tail - 1).copy_from_slice(&rows.values);
            matrix
        });
        if setting.floating {
            inner.col_as_slice_mut(columns).copy_from_slice(&interior.weights);
        }
        let size = |j: usize| inner.col(j).norm_l2().hypot(outer.col(j).norm_l2());
        let (last, load) = (columns + tail - 1, size(columns + tail - 1));
        let mut triangle = Mat::zeros(last + 1, last + 1);
        (0..columns).for_each(|j| triangle[(j, j)] = RIDGE * size(j).max(0.3));
        let work = 2.0 * (inner.nrows() + outer.nrows()) as f64 * (columns as f64).powi(2);

        let first = absorb(triangle.as_mut(), inner, threads);
        let interior_misfit = triangle[(last, last)].abs();
        let stages = [first, absorb(triangle.as_mut(), outer, threads)];
        let replay = (setting.goal != Goal::Solution).then_some(Replay { interior, stages });
        Ok(Self {
            id,
            region,
            resolution,
            space: Arc::new(space),
            lengths,
            triangle,
            interior_misfit,
            load,
            work,
            replay,
        })
    }

    pub fn columns(&self) -> usize {
        self.space.columns()
    }

    /// The residual of the best fit to the equation and the walls, whatever the neighbours do.
    pub fn misfit(&self) -> f64 {
        let last = self.triangle.nrows() - 1;
        self.triangle[(last, last)].abs()
    }

    /// The coefficients of that fit.
    pub fn own_fit(&self) -> Mat<f64> {
        let columns = self.columns();
        let mut coefficients = self.triangle.submatrix(0, self.triangle.ncols() - 1, columns, 1).to_owned();
        solve_upper(self.triangle.submatrix(0, 0, columns, columns), coefficients.as_mut(), Threads::One);
        coefficients
    }

    /// For eigenvalues: the root of the volume for which each interior point of the fit stands.
    pub fn root_volumes(&self, setting: &Setting) -> Vec<f64> {
        let half = self.region.bounds.half_widths();
        let volume: f64 = half[..setting.dim()].iter().map(|half| half / setting.radius()).product();
        self.replay
            .iter()
            .flat_map(|replay| &replay.interior.shares)
            .map(|share| share * volume.sqrt())
            .collect()
    }

    /// For eigenvalues: the values of the space's functions at those points.
    pub fn values_at_own_points(&self, threads: Threads) -> Mat<f64> {
        let points = self.replay.iter().flat_map(|replay| &replay.interior.probes);
        self.space.matrix(&points.map(|probe| Probe::value(probe.x)).collect::<Vec<_>>(), 0, threads)
    }
}
