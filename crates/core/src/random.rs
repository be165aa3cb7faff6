//! Seeded streams of random numbers that are the same on every machine.

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use rand_distr::StandardNormal;
use sha2::{Digest, Sha256};

/// A ChaCha stream that depends on a seed and some labels, and on nothing else.
#[derive(Clone, Debug)]
pub struct Stream(ChaCha8Rng);

impl Stream {
    /// The stream of this seed and these labels. Other labels give an independent stream.
    pub fn new(seed: u64, labels: &[&str]) -> Self {
        let mut key = Sha256::new_with_prefix(seed.to_le_bytes());
        for label in labels {
            key.update((label.len() as u64).to_le_bytes());
            key.update(label);
        }
        Self(ChaCha8Rng::from_seed(key.finalize().into()))
    }

    /// Uniform on [0, 1).
    pub fn uniform(&mut self) -> f64 {
        self.0.random()
    }

    /// Uniform on [low, high).
    pub fn between(&mut self, low: f64, high: f64) -> f64 {
        low + (high - low) * self.uniform()
    }

    /// Normal, with mean 0 and variance 1.
    pub fn normal(&mut self) -> f64 {
        self.0.sample(StandardNormal)
    }

    /// −1 or 1, with equal chances.
    pub fn sign(&mut self) -> f64 {
        if self.0.random() { 1.0 } else { -1.0 }
    }

    /// Uniform on 0..count, drawn at a fixed width so that the word size does not matter.
    pub fn index(&mut self, count: usize) -> usize {
        self.0.random_range(0..count as u64) as usize
    }

    /// Puts the items in a uniformly random order.
    pub fn shuffle<T>(&mut self, items: &mut [T]) {
        for last in (1..items.len()).rev() {
            items.swap(last, self.index(last + 1));
        }
    }
}
