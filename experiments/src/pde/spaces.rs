//! Trial spaces of uniformly drawn features, as a settings file gives them.

use rflab_core::dense::Mat;
use rflab_features::{Features, Form};
use rflab_lab::prelude::*;
use rflab_pde::geometry::Domain;
use rflab_pde::variational::{Functions, Grid};

/// Errors in H¹ and H² under this are set by the rounding of large coefficients. They end near 1e-10.
pub const ROUNDING: f64 = 1e-8;

/// The most features, and the most entries of their matrix on a grid, that one trial takes.
const MOST_FEATURES: usize = 2000;
const MOST_ENTRIES: usize = 30_000_000;

/// Spaces of growing size in the plane, with frequencies uniform on (−band, band)².
#[derive(Record, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct Family {
    /// The form of the features.
    pub form: Form,
    /// The S of frequencies in (−S, S)².
    pub band: f64,
    #[column(skip)]
    pub counts: Vec<usize>,
}

impl Family {
    pub fn title(&self) -> String {
        let name = match self.form {
            Form::CosSin => "Fourier",
            Form::Phase => "random-phase",
            Form::Tanh => "tanh",
        };
        format!("{name} features, $S = {}$", self.band)
    }

    fn largest(&self) -> usize {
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
    ensure!(families.iter().map(|family| family.form as u8).all_unique(), "`spaces` may hold each form once");
    Ok(())
}
