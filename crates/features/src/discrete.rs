//! Distributions on finitely many outcomes.

use rflab_core::random::Stream;

/// A distribution on 0, 1, …, by its running sums.
#[derive(Debug)]
pub(crate) struct Discrete(Vec<f64>);

impl Discrete {
    pub fn new(masses: impl Iterator<Item = f64>) -> Self {
        let running = |sum: &mut f64, mass: f64| {
            *sum += mass;
            Some(*sum)
        };
        Self(masses.scan(0.0, running).collect())
    }

    fn total(&self) -> f64 {
        self.0[self.0.len() - 1]
    }

    pub fn draw(&self, stream: &mut Stream) -> usize {
        let mass = stream.uniform() * self.total();
        self.0.partition_point(|&sum| sum <= mass).min(self.0.len() - 1)
    }
}
