//! A search over lengths with low-rank fits, each of which scores every penalty at once.

use super::geometry::Geometry;
use super::{Search, Stage, Trial};
use crate::learn::Error;
use crate::learn::centres::Budget;
use crate::learn::low_rank::LowRank;
use crate::learn::sample::Sample;

/// Lengths lie within these powers of two of the points' spread, and a scan starts at the middle one.
pub(super) const OCTAVES: [f64; 3] = [-30.0, 2.0, 8.0];
/// Centres that leave this share of the kernel unexplained cannot follow a shorter length.
const SATURATED: f64 = 0.3;

pub(super) struct Survey<'a> {
    search: &'a Search<'a>,
    sample: &'a Sample,
    geometry: &'a Geometry,
    rank: usize,
    /// The best trial at each length, with the share of the kernel that its centres leave unexplained.
    pub visited: Vec<(Trial, f64)>,
}

impl<'a> Survey<'a> {
    pub fn new(search: &'a Search, sample: &'a Sample, geometry: &'a Geometry, rank: usize) -> Self {
        Self { search, sample, geometry, rank, visited: Vec::new() }
    }

    pub fn best(&self) -> Trial {
        Trial::best(self.visited.iter().map(|visit| visit.0))
    }

    pub fn shortest(&self) -> f64 {
        self.visited.iter().map(|visit| visit.0.length).fold(f64::INFINITY, f64::min)
    }

    /// Fits at one length, unless that is done already. Returns the unexplained share.
    pub fn visit(&mut self, length: f64) -> Result<f64, Error> {
        if let Some(known) = self.visited.iter().find(|visit| (visit.0.length / length - 1.0).abs() < 1e-9) {
            return Ok(known.1);
        }
        let (search, budget) = (self.search, Budget { rank: self.rank, residual: 0.0 });
        let fit =
            LowRank::new(self.sample, search.kernel(length), budget, search.options.seed, search.threads);
        let stage = Stage { rank: Some(self.rank.min(self.sample.len())), rows: self.sample.rows() as usize };
        self.visited.push((search.sweep(&fit, stage)?.0, fit.centres.residual));
        Ok(fit.centres.residual)
    }

    /// Halves the length from `longest`, down to the spacing of the points or of the centres.
    pub fn scan(&mut self, longest: f64) -> Result<(), Error> {
        if let Some(length) = self.search.options.length_scale {
            return self.visit(length).map(drop);
        }
        let shortest = self.geometry.spacing.max(self.geometry.spread * OCTAVES[0].exp2());
        let mut length = longest;
        while self.visit(length)? < SATURATED && length > shortest / 2.0 {
            length /= 2.0;
        }
        Ok(())
    }

    /// Moves the best length by each ratio in turn, while that gains a thousandth.
    pub fn descend(&mut self, ratios: &[f64]) -> Result<(), Error> {
        if self.search.options.length_scale.is_some() {
            return Ok(());
        }
        let allowed = self.geometry.spacing / 4.0..=self.geometry.spread * OCTAVES[2].exp2();
        for step in ratios.iter().flat_map(|ratio| [1.0 / ratio, *ratio]) {
            loop {
                let before = self.best();
                if allowed.contains(&(before.length * step)) {
                    self.visit(before.length * step)?;
                }
                if self.best().loss >= 0.999 * before.loss {
                    break;
                }
            }
        }
        Ok(())
    }
}
