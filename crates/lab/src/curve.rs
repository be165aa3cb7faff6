//! A positive quantity that is measured at several sizes, with several seeds at each.

use itertools::Itertools;
use rflab_core::statistics::{Estimate, mean, slope};

/// Laws are fitted to the geometric mean over the seeds, and intervals resample the seeds.
#[derive(Clone, Debug)]
pub struct Curve {
    /// Ascending.
    sizes: Vec<f64>,
    /// For each seed, its pairs of a place in `sizes` and a logarithm.
    seeds: Vec<Vec<(usize, f64)>>,
}

impl Curve {
    /// The curve of the triples (repetition, size, ln value).
    pub fn new(points: impl IntoIterator<Item = (usize, f64, f64)>) -> Self {
        let points = points.into_iter().collect_vec();
        let sizes = points.iter().map(|point| point.1).sorted_by(f64::total_cmp).dedup().collect_vec();
        let mut seeds = vec![Vec::new(); points.iter().map(|point| point.0 + 1).max().unwrap_or(0)];
        for (repetition, size, ln) in points {
            seeds[repetition].push((sizes.partition_point(|&other| other < size), ln));
        }
        seeds.retain(|seed| !seed.is_empty());
        Self { sizes, seeds }
    }

    /// The sizes, ascending.
    pub fn sizes(&self) -> &[f64] {
        &self.sizes
    }

    /// The pairs (size, mean of ln value).
    pub fn points(&self) -> Vec<(f64, f64)> {
        self.means(&self.seeds.iter().collect_vec())
    }

    fn means(&self, seeds: &[&Vec<(usize, f64)>]) -> Vec<(f64, f64)> {
        let mut logs = vec![Vec::new(); self.sizes.len()];
        seeds.iter().copied().flatten().for_each(|&(place, ln)| logs[place].push(ln));
        let measured = self.sizes.iter().zip(&logs).filter(|(_, logs)| !logs.is_empty());
        measured.map(|(&size, logs)| (size, mean(logs))).collect()
    }

    /// A statistic of the pairs (size, mean of ln value), with its 95% interval over the seeds.
    pub fn estimate(&self, statistic: impl Fn(&[(f64, f64)]) -> f64) -> Estimate {
        if self.seeds.len() < 2 {
            return Estimate::exact(statistic(&self.points()));
        }
        Estimate::bootstrap(&self.seeds, |seeds| statistic(&self.means(seeds)))
    }

    /// The power p of the law value ∝ sizeᵖ, by least squares in log-log.
    pub fn power(&self) -> Estimate {
        self.estimate(|points| slope(points.iter().map(|&(size, ln)| (size.ln(), ln))))
    }

    /// A stand-in: the same sizes and the same scatter between seeds, about a rival law, which gives
    /// ln value for a size.
    #[must_use]
    pub fn following(&self, ln_law: impl Fn(f64) -> f64) -> Self {
        let shifts = self.points().iter().map(|&(size, ln)| ln_law(size) - ln).collect_vec();
        let shifted = |seed: &Vec<(usize, f64)>| seed.iter().map(|&(k, ln)| (k, ln + shifts[k])).collect();
        Self { sizes: self.sizes.clone(), seeds: self.seeds.iter().map(shifted).collect() }
    }
}
