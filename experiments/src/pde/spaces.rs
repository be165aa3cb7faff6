//! Trial spaces of uniformly drawn features, as a settings file gives them.

use anyhow::{Result, ensure};
use rflab_core::dense::Mat;
use rflab_core::random::Stream;
use rflab_core::statistics::Estimate;
use rflab_features::{Features, Form};
use rflab_figures::Series;
use rflab_pde::geometry::Domain;
use rflab_pde::variational::{Functions, Grid};
use serde::{Deserialize, Serialize};

/// The most features, and the most entries of their matrix on a grid, that one trial takes.
const MOST_FEATURES: usize = 2000;
const MOST_ENTRIES: usize = 30_000_000;

/// Spaces of growing size in the plane, with frequencies uniform on (−band, band)².
#[derive(Clone, Serialize, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Family {
    pub form: Form,
    pub band: f64,
    pub counts: Vec<usize>,
}

impl Family {
    pub fn name(&self) -> &'static str {
        match self.form {
            Form::CosSin => "cos-sin",
            Form::Phase => "phase",
            Form::Tanh => "tanh",
        }
    }

    pub fn largest(&self) -> usize {
        self.counts[self.counts.len() - 1]
    }

    /// One space for each count. Each begins with the features of the one before.
    pub fn draw(&self, stream: &Stream) -> impl Iterator<Item = (usize, Features)> {
        self.counts
            .iter()
            .map(|&count| (count, Features::uniform(self.form, 2, self.band, count, &mut stream.clone())))
    }

    /// A grid that resolves every draw, and these functions.
    pub fn grid(&self, domain: &Domain, others: &[&dyn Functions]) -> Result<Grid> {
        ensure!(self.band > 0.0, "`band` must be positive");
        ensure!(self.counts.is_sorted_by(|a, b| a < b), "`counts` must ascend");
        ensure!(self.largest() <= MOST_FEATURES, "`counts` may reach {MOST_FEATURES}");
        // The corners of the band vary fastest, and the biases move a tanh's steep part about.
        let corners = Mat::from_fn(10, 2, |i, axis| self.band * [1.0, -1.0][i % 2 * axis]);
        let probe =
            Features::new(self.form, corners, (0..10).map(|i| self.band * f64::from(i / 2) / 4.0).collect());
        let grid = Grid::resolving(domain, &[&[&probe as &dyn Functions], others].concat())?;
        let nodes = grid.points().len();
        ensure!(
            nodes * self.largest() <= MOST_ENTRIES,
            "`band` needs {nodes} nodes: too many for these `counts`"
        );
        Ok(grid)
    }
}

/// Checks that the families can be told apart by their names.
pub fn check(families: &[Family]) -> Result<()> {
    let is_new =
        |(place, family): (usize, &Family)| families[..place].iter().all(|other| other.form != family.form);
    ensure!(families.iter().enumerate().all(is_new), "`spaces` may hold each form once");
    Ok(())
}

/// The range of some measurements.
pub fn range(values: impl IntoIterator<Item = f64>) -> Estimate {
    Estimate::range(&values.into_iter().collect::<Vec<_>>())
}

/// The median at each size, with the range over the seeds as a band.
pub fn spread(label: impl Into<String>, points: impl IntoIterator<Item = (usize, f64)>) -> Series {
    let mut points: Vec<(usize, f64)> = points.into_iter().collect();
    points.sort_by_key(|point| point.0);
    let at_size = |same: &[(usize, f64)]| (same[0].0 as f64, range(same.iter().map(|point| point.1)));
    let ranges: Vec<_> = points.chunk_by(|a, b| a.0 == b.0).map(at_size).collect();
    Series::dots(label, ranges.iter().map(|(x, y)| (*x, y.value)))
        .band(ranges.iter().map(|(x, y)| (*x, y.low, y.high)))
}

/// Each measurement of some trials that give lists, with its case and its repetition.
pub fn rows<'a, Case, Row>(
    cases: &'a [Case],
    records: &'a [Vec<Vec<Row>>],
) -> Vec<(&'a Case, usize, &'a Row)> {
    let runs = cases
        .iter()
        .zip(records)
        .flat_map(|(case, runs)| runs.iter().enumerate().map(move |run| (case, run)));
    runs.flat_map(|(case, (repetition, run))| run.iter().map(move |row| (case, repetition, row))).collect()
}
