//! Distributions on finitely many outcomes.

use rflab_core::random::Stream;

/// The most outcomes for each entry of the guide, in the mean. Their sums fill one line of the cache.
const PER_PART: usize = 8;

/// A distribution on 0, 1, …, drawn by inversion with Chen and Asau's guide table.
#[derive(Clone, Debug)]
pub(crate) struct Discrete {
    sums: Vec<f64>,
    /// For each of some equal parts of the total mass, the first outcome that can lie in it.
    guide: Vec<usize>,
}

impl Discrete {
    pub fn new(masses: impl Iterator<Item = f64>) -> Self {
        let running = |sum: &mut f64, mass: f64| {
            *sum += mass;
            Some(*sum)
        };
        let mut own = Self { sums: masses.scan(0.0, running).collect(), guide: Vec::new() };
        // A power of two, so that a uniform number's part is found without rounding.
        let (parts, mut outcome) = (own.sums.len().div_ceil(PER_PART).next_power_of_two(), 0);
        let first = |part: usize| {
            outcome = own.invert(part as f64 / parts as f64, outcome);
            outcome
        };
        own.guide = (0..parts).map(first).collect();
        own
    }

    pub fn total(&self) -> f64 {
        self.sums[self.sums.len() - 1]
    }

    pub fn draw(&self, stream: &mut Stream) -> usize {
        let fraction = stream.uniform();
        self.invert(fraction, self.guide[(fraction * self.guide.len() as f64) as usize])
    }

    /// The first outcome, from `start` on, whose running sum exceeds this fraction of the total.
    fn invert(&self, fraction: f64, start: usize) -> usize {
        let (mass, last) = (fraction * self.total(), self.sums.len() - 1);
        start + self.sums[start..last].iter().take_while(|&&sum| sum <= mass).count()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_guide_changes_no_draw() {
        let mut stream = Stream::new(1, &["masses"]);
        for count in [1, 2, 7, 64, 1000] {
            // Masses of many sizes, and a third of them zero.
            let mass = |i: usize| if i % 3 == 2 { 0.0 } else { (5.0 * stream.normal()).exp() };
            let own = Discrete::new((0..count).map(mass));
            let [mut guided, mut plain] = [0; 2].map(|_| Stream::new(2, &["draws"]));
            for _ in 0..2000 {
                let mass = plain.uniform() * own.total();
                assert_eq!(own.draw(&mut guided), own.sums.partition_point(|&sum| sum <= mass));
            }
        }
    }
}
