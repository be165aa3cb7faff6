//! Quadrature rules on intervals.

use std::f64::consts::PI;

/// ∫ f ≈ Σ weightsᵢ · f(nodesᵢ), with the nodes ascending.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Rule {
    /// Where f is sampled.
    pub nodes: Vec<f64>,
    /// What each sample counts.
    pub weights: Vec<f64>,
}

impl Rule {
    /// The Gauss–Legendre rule on (−1, 1), exact for degrees below twice the count.
    pub fn gauss(count: usize) -> Self {
        let n = count as f64;
        let mut rule = Self { nodes: vec![0.0; count], weights: vec![0.0; count] };
        for i in 0..count.div_ceil(2) {
            // Newton's method from Tricomi's estimate, in the angle: x = cos θ loses the weights near ±1.
            let estimate = PI * (i as f64 + 0.75) / (n + 0.5);
            let mut angle = ((1.0 - (n - 1.0) / (8.0 * n * n * n)) * estimate.cos()).acos();
            let mut slope = 0.0;
            for _ in 0..4 {
                let value;
                (value, slope) = legendre_in_angle(count, angle);
                angle -= value / slope;
            }
            let node = if 2 * i + 1 == count { 0.0 } else { angle.cos() };
            (rule.nodes[i], rule.nodes[count - 1 - i]) = (-node, node);
            rule.weights[i] = 2.0 / (slope * slope);
            rule.weights[count - 1 - i] = rule.weights[i];
        }
        rule
    }

    /// This rule on (−1, 1), moved to (low, high).
    pub fn on(&self, low: f64, high: f64) -> Self {
        self.on_panels(&[low, high])
    }

    /// This rule on (−1, 1), repeated between each two consecutive edges.
    pub fn on_panels(&self, edges: &[f64]) -> Self {
        let panels = edges.windows(2).map(|ends| ((ends[0] + ends[1]) / 2.0, (ends[1] - ends[0]) / 2.0));
        let (nodes, weights) = panels
            .flat_map(|(middle, half)| self.iter().map(move |(x, w)| (middle + half * x, half * w)))
            .unzip();
        Self { nodes, weights }
    }

    /// Each node with its weight.
    pub fn iter(&self) -> impl ExactSizeIterator<Item = (f64, f64)> + Clone + '_ {
        self.nodes.iter().copied().zip(self.weights.iter().copied())
    }

    /// The rule's value for f.
    pub fn integrate(&self, mut f: impl FnMut(f64) -> f64) -> f64 {
        self.iter().map(|(x, w)| w * f(x)).sum()
    }
}

/// Pₙ(cos θ) and its derivative in θ, by the recurrence for the differences Pₖ − Pₖ₋₁.
fn legendre_in_angle(degree: usize, angle: f64) -> (f64, f64) {
    let gap = 2.0 * (angle / 2.0).sin().powi(2);
    let (mut value, mut difference) = (1.0, 0.0);
    for k in 0..degree {
        let k = k as f64;
        let inverse = 1.0 / (k + 1.0);
        difference = k * inverse * difference - (2.0 * k + 1.0) * inverse * gap * value;
        value += difference;
    }
    (value, degree as f64 * (difference - gap * value) / angle.sin())
}
