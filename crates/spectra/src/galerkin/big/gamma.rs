//! The gamma function at any precision.

use rflab_core::precise::Big;

/// Stirling's series, summed where the argument is at least a quarter of the number of bits.
pub struct Gamma {
    /// B₂ₖ / (2k (2k − 1)) for k = 1, 2, …
    coefficients: Vec<Big>,
    start: f64,
}

impl Gamma {
    pub fn new(bits: usize) -> Self {
        // Term k is about (k/(π e x))²ᵏ, so at x = bits/4 this many are enough.
        let count = bits / 8 + 2;
        // Tangent numbers by Brent and Harvey's recurrence, which has no subtraction.
        let mut tangents = vec![Big::new(1.0, bits)];
        for k in 1..count {
            tangents.push(&tangents[k - 1] * k as f64);
        }
        for k in 1..count {
            for j in k..count {
                tangents[j] = &tangents[j - 1] * (j - k) as f64 + &tangents[j] * (j - k + 2) as f64;
            }
        }
        let coefficient = |(k, tangent): (i32, Big)| {
            let odd = f64::from(2 * k - 1) * if k % 2 == 1 { 1.0 } else { -1.0 };
            tangent.scaled(-2 * k) / ((Big::new(1.0, bits).scaled(2 * k) - 1.0) * odd)
        };
        Self { coefficients: (1..).zip(tangents).map(coefficient).collect(), start: bits as f64 / 4.0 }
    }

    /// Γ(x)/√(2π), for x > 0.
    pub fn at(&self, x: &Big) -> Big {
        let (mut x, mut rising) = (x.clone(), Big::new(1.0, x.bits()));
        for _ in 0..(self.start - x.to_f64()).ceil() as usize {
            (rising, x) = (rising * &x, x + 1.0);
        }
        let step = Big::new(1.0, x.bits()) / (&x * &x);
        let series =
            self.coefficients.iter().rev().fold(Big::new(0.0, x.bits()), |sum, term| sum * &step + term);
        ((&x - 0.5) * x.ln() - &x + series / &x).exp() / rising
    }
}
